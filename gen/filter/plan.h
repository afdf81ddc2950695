/* What the files of the filter share. Each decides once for a function or a thread, one pass over the tree
 * carries those decisions down the stacks, and then what is left is copied into a new profile. */
#pragma once

#include "base/buffer.h"
#include "filter/filter.h"
#include "filter/pattern.h"

/* A node has the marks of all the functions in its stack, and a row has those of its thread too. */
enum {
    FR_MARK_PROCESS = 1, /* --process chose it */
    FR_MARK_THREAD = 2,
    FR_MARK_FOCUS = 4,
    FR_MARK_IGNORE = 8,
    FR_MARK_IDLE_SIGN_LOST = 16 /* a frame by which an idle stack is known is hidden or renamed */
};

typedef enum {
    FR_THREADS_AS_RECORDED,
    FR_THREADS_MERGED,
    FR_THREADS_APART,
    FR_THREADS_GROUPED
} fr_thread_mode;

typedef struct {
    uint8_t marks;
    bool root; /* some stack starts with it */
    bool hidden;
    bool replaced;   /* by the `frame` of its leader */
    bool folds;      /* into a caller that has the same leader */
    uint32_t leader; /* the first of the functions that become one with it */
    fr_frame_text frame;
} fr_function_plan;

typedef struct {
    uint8_t marks;
    uint32_t root; /* a node: the process frame that its stacks start with, or 0 */
    uint32_t main; /* the thread that its process is named after, or FR_NONE when that is not known */
    bool reframed; /* its stacks start with the two frames below, in place of their own */
    fr_frame_text process_frame, thread_frame; /* one with no symbol is left out */
} fr_thread_plan;

typedef struct {
    uint64_t from_ns, to_ns; /* to_ns is UINT64_MAX for an open end */
} fr_time_range;

/* The filters in the order in which a sample meets them. Those before FR_AT_FOCUS choose a part of the
 * recording, and the others a part of the program. */
typedef enum {
    FR_NO_SAMPLES,
    FR_AT_PROCESS,
    FR_AT_THREAD,
    FR_AT_TIME,
    FR_AT_FOCUS,
    FR_AT_IGNORE,
    FR_KEPT
} fr_filter_stage;

typedef struct {
    fr_filter_stage furthest; /* that any of its samples gets */
    fr_run measured;          /* declares the metrics in which --focus or --ignore dropped a stack */
} fr_run_reach;

typedef struct {
    const fr_profile *from;
    const fr_filter_options *options;
    fr_error *error;
    fr_arena arena;

    fr_patterns processes, threads, focus, ignore, hide, hide_module;
    fr_thread_mode thread_mode;
    fr_time_range range;

    fr_function_plan *function_plans;
    fr_thread_plan *thread_plans;
    uint8_t *node_marks;
    uint32_t *stand_in;   /* for each node: itself, or the ancestor that takes its place */
    uint64_t *first_tick; /* for each run, under --time */
    bool *takes;          /* for each run: whether this plan is for it */
    fr_run_reach *reach;
} fr_filter_plan;

/* functions.c: patterns, variants and groups. */
fr_status fr_filter_plan_functions(fr_filter_plan *plan);

/* threads.c: --process and --thread. */
fr_status fr_filter_choose_threads(fr_filter_plan *plan);

/* pools.c: --threads. */
fr_status fr_filter_plan_thread_frames(fr_filter_plan *plan);

/* time.c */
fr_status fr_time_range_parse(fr_time_range *out, const char *text, fr_error *error);
fr_status fr_filter_plan_time(fr_filter_plan *plan);
bool fr_filter_keeps_moment(const fr_filter_plan *plan, const fr_moment *moment);
/* From the first timed sample of a run to its last, for the longest run of a side. */
uint64_t fr_filter_time_span_ns(const fr_filter_plan *plan, fr_side side);

/* settings.c: records the filters in every run. */
fr_status fr_filter_add_settings(fr_profile *to, const fr_filter_plan *plan);

/* copy.c: starts a new profile with the same runs, metrics and captures, under the same numbers. */
fr_status fr_filter_copy_context(fr_profile *to, const fr_profile *from);
/* Adds what is left of the plan's runs. */
fr_status fr_filter_copy(fr_profile *to, const fr_filter_plan *plan);

static inline unsigned fr_filter_row_marks(const fr_filter_plan *plan, const fr_row *row)
{
    return plan->node_marks[row->node] | plan->thread_plans[row->thread].marks;
}

/* The first mark that a stack lacks or must not have, or 0 when it stays. */
static inline unsigned fr_filter_obstacle(const fr_filter_plan *plan, unsigned marks)
{
    if (plan->options->processes.count && !(marks & FR_MARK_PROCESS))
        return FR_MARK_PROCESS;
    if (plan->options->threads.count && !(marks & FR_MARK_THREAD))
        return FR_MARK_THREAD;
    if (plan->options->focus.count && !(marks & FR_MARK_FOCUS))
        return FR_MARK_FOCUS;
    return marks & FR_MARK_IGNORE;
}
