/* What the filter's files about processes and threads share. */
#pragma once

#include "base/number.h"
#include "filter/plan.h"

typedef struct {
    fr_str name;
    int64_t pid, tid; /* or FR_NO_ID */
    bool of_process, of_thread;
} fr_thread_label;

/* labels.c: what a function says of a process or a thread. */
fr_thread_label fr_thread_label_of(const fr_filter_plan *plan, uint32_t id);
/* The name that a frame such as "thread (7): writer" gives its thread; may be empty. */
fr_str fr_thread_label_name(fr_str label);

/* listing.c: appends the processes or the threads of one side, busiest first. */
fr_status fr_filter_list_threads(fr_buffer *out, const fr_filter_plan *plan, fr_side side, bool processes);

/* Only for telling which thread is busier: it mixes all metrics. */
static inline uint64_t fr_row_weight(const fr_row *row)
{
    return row->count ? row->count : row->value;
}

static inline void fr_add_saturating(uint64_t *sum, uint64_t value)
{
    if (!fr_add_checked(sum, value))
        *sum = UINT64_MAX;
}
