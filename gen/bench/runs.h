/* Finished runs. Each capture is read once, while its side's programs and source maps are in place, and kept
 * packed, from where every look at the rounds takes it. */
#pragma once

#include "api/job.h"
#include "bench/sides.h"
#include "pack/sections.h"

typedef struct {
    fr_side side;
    uint32_t round;
    bool together;
    fr_measurement measurement;
    fr_buffer sections[FR_SECTION_COUNT];
} fr_bench_run;

typedef FR_VEC(fr_bench_run) fr_bench_runs;

typedef struct {
    const fr_options *options;
    const fr_sides *sides;
    const char *directory;      /* of its captures, or NULL when it was not profiled */
    const char *name;           /* for the captures in the report */
    const char *const *command; /* of which the report gets only the program's name */
    bool has_jit_maps;          /* that bench asked for, and so removes */
} fr_run_source;

/* Set the run's other fields first. FR_BAD_INPUT means that the profiler left nothing of use. */
fr_status fr_bench_run_read(fr_bench_run *run, fr_host *host, const fr_run_source *source);
/* Adds them to a job that has read nothing but a history. */
fr_status fr_bench_runs_load(fr_job *job, const fr_bench_runs *runs);
/* Keeps the first `count`. */
void fr_bench_runs_cut(fr_bench_runs *runs, size_t count);
