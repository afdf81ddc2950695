/* The profilers that bench can drive, and which one suits a command. */
#pragma once

#include "api/options/options.h"
#include "bench/running/process.h"

/* What a profiler is told about one run. */
typedef struct {
    fr_host *host;
    const fr_watch *warm_up;
    const char *directory; /* for its captures */
    bool is_kept;
} fr_recording;

typedef struct {
    const char *name; /* for --profiler */
    const char *title;
    const char *program; /* that must be on the PATH, or NULL */
    const char *remedy;  /* what to install or allow */
    /* Changes a process so that it is recorded. NULL for no profiler at all. */
    fr_status (*prepare)(fr_process *process, const fr_recording *recording);
    bool distorts; /* the command's time and memory so much that they are measured in a run without it */
} fr_profiler;

extern const fr_profiler fr_perf_profiler;

enum { FR_MAX_CANDIDATES = 3 };

/* Changes a process whose warm-up ran the `go` command, whatever the profiler. */
void fr_prepare_go(fr_process *process, fr_host *host, const fr_watch *warm_up);
/* Why it cannot record the program at this path, in words that follow its title, or NULL. */
const char *fr_profiler_obstacle(const fr_profiler *profiler, fr_host *host, const char *program);
/* Whether the metric or the gate is one of memory. */
bool fr_asks_for_memory(const fr_options *options);
/* Best first. Unless the user named one, the last is "none". Gives how many there are. */
size_t fr_profiler_candidates(const fr_profiler *out[FR_MAX_CANDIDATES], const fr_options *options,
                              const char *program, const fr_watch *warm_up);
