/* From a chunk's events to samples. */
#pragma once

#include "read/jfr/stacks.h"

/* What the chunk's header says of time. */
typedef struct {
    uint64_t start_ns; /* on the profile's clock */
    uint64_t start_ticks;
    double tick_ns;
} fr_jfr_clock;

/* What async-profiler was asked for. Only the first chunk of its recording says so. */
typedef struct {
    fr_measure_kind sample_measure; /* of its event */
    bool also_wall;
    uint64_t interval_ns, wall_interval_ns;
} fr_jfr_settings;

#define FR_JFR_USUAL_SETTINGS ((fr_jfr_settings){FR_MEASURES_PROCESSOR})

/* From the first to the last sample, by the JDK or async-profiler and by Datadog. */
typedef struct {
    uint64_t from_ns[2], to_ns[2];
} fr_jfr_coverage;

/* What one chunk hands on to the next. */
typedef struct {
    fr_jfr_settings settings; /* a chunk that has some replaces them */
    fr_jfr_coverage samples, allocations;
    uint64_t lost;    /* samples that are damaged, or whose stack the chunk lacks */
    uint64_t doubled; /* samples of a time that the other profiler covers */
} fr_jfr_state;

fr_status fr_jfr_read_events(fr_jfr_stacks *stacks, fr_jfr_clock clock, fr_jfr_state *state);
