/* What the files of this folder share while a profile is being built and finished. */
#pragma once

#include "profile/build.h"

enum { FR_FINEST_TICK_SHIFT = 10 };

struct fr_builder {
    fr_index frames, children, threads, rows;
    fr_u32s scale_ceilings; /* for each metric: the finest scale that its total can afford */
    size_t sorted_rows;     /* the first rows came in order, so they are searched and not indexed */
    size_t timeline_limit;  /* compact it when it grows to this */
    uint64_t frame_bytes;
    bool keep_metadata;
    bool rounded; /* said on finishing, as other threads may be adding strings until then */
};

void fr_builder_free(fr_builder *builder);

static inline fr_status fr_over_limit(fr_profile *profile, const char *limit)
{
    profile->limit = limit;
    return FR_OVER_LIMIT;
}

/* weights.c: finds or adds the row for a sample's node, thread and metric. */
fr_status fr_find_row(fr_profile *profile, uint32_t *id, const fr_sample *sample);
/* Follows the metrics to new numbers. */
void fr_renumber_declared(fr_profile *profile, const uint32_t *new_metric);

/* timeline.c */
fr_status fr_timeline_add(fr_profile *profile, uint32_t row, uint64_t time_ns, uint64_t count,
                          uint64_t value);
/* Brings it within its size, renumbers its rows, and sorts it by tick. */
fr_status fr_timeline_finish(fr_profile *profile, const uint32_t *new_row);

typedef struct {
    uint32_t *frame, *node, *run, *metric, *thread;
} fr_new_numbers;

/* The steps of fr_profile_finish, in order. Arrays named new_x map old numbers to new ones. */

/* For each node, how many nodes of its subtree are worth keeping; for each frame, whether one of those has
 * it. */
fr_status fr_tree_measure(uint32_t **sizes, uint32_t **used_frames, fr_arena *scratch,
                          const fr_profile *profile);
/* Turns `table` from used_frames into new_frame. */
fr_status fr_order_names(uint32_t *table, fr_arena *scratch, fr_profile *profile);
/* The number of a node that is not kept means nothing. */
fr_status fr_tree_number(uint32_t **new_node, fr_arena *scratch, const fr_profile *profile,
                         const uint32_t *sizes, const uint32_t *new_frame);
/* The small tables. Adds the numbers of runs, metrics and threads. */
fr_status fr_order_context(fr_profile *profile, fr_arena *scratch, fr_new_numbers *numbers);
/* With their timeline. */
fr_status fr_order_rows(fr_profile *profile, const fr_new_numbers *numbers);
fr_status fr_order_bins(fr_profile *profile, const fr_new_numbers *numbers);
fr_status fr_tree_order(fr_profile *profile, const uint32_t *sizes, const uint32_t *new_node,
                        const uint32_t *new_frame);
fr_status fr_derive_functions(fr_profile *profile);
fr_status fr_derive_idle(fr_profile *profile, fr_arena *scratch);
fr_status fr_derive_periods(fr_profile *profile, fr_arena *scratch);
fr_status fr_derive_advice(fr_profile *profile);
