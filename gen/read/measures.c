#include "read/measures.h"

/* perf's events, and the sample types of the profilers that write pprof. */
static const struct {
    const char *names; /* parted by spaces */
    fr_measure_kind measure;
} known[] = {
    {"cpu cpu-time cpu-samples cpu-clock task-clock cycles cpu-cycles cpu_cycles ref-cycles cycles-t",
     FR_MEASURES_PROCESSOR},
    {"wall wall-time wall-samples wallclock", FR_MEASURES_WALL},
    {"offcpu-time off_cpu delay lock-time lock_time lock-acquire-wait", FR_MEASURES_WAITING},
    {"inuse_space inuse_objects heap-space heap-live-size heap-live-samples inuse-space inuse-objects "
     "space objects live",
     FR_MEASURES_LIVE},
    {"peak", FR_MEASURES_PEAK},
    {"leaked", FR_MEASURES_LEAKED},
    {"allocated allocations temporary alloc_space alloc_objects alloc-space alloc-size alloc-samples "
     "alloc_size alloc_samples "
     "alloc_in_new_tlab_bytes alloc_in_new_tlab_objects alloc_outside_tlab_bytes alloc_outside_tlab_objects",
     FR_MEASURES_ALLOCATED},
    {"contentions lock_count goroutine threadcreate exception exception-samples copies copied page-faults "
     "faults minor-faults "
     "major-faults context-switches cs cpu-migrations instructions branches branch-misses cache-references "
     "cache-misses",
     FR_MEASURES_EVENTS},
};

fr_measure_kind fr_measure_named(fr_str name)
{
    for (size_t i = 0; i < FR_LENGTH(known); i++) {
        for (fr_str rest = fr_str_of(known[i].names); rest.size > 0;) {
            if (fr_str_equal(fr_str_next_word(&rest), name))
                return known[i].measure;
        }
    }
    return FR_MEASURES_UNKNOWN;
}

void fr_state_measures(fr_profile *profile)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        fr_metric *metric = &profile->metrics.at[i];
        if (metric->measure == FR_MEASURES_UNKNOWN)
            metric->measure = fr_measure_named(fr_profile_string(profile, metric->name));
    }
}
