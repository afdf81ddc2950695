/* The graph's rectangles, in weights and rows. Turning those into pixels is the writer's job. */
#pragma once

#include "layout/stacks.h"

typedef struct {
    uint32_t function; /* FR_NONE for the root */
    uint32_t parent, row;
    fr_weight start; /* what lies to its left; each side apart, so that either can be drawn alone */
    fr_weight weight;
} fr_box;

typedef struct {
    uint64_t min_width; /* as a weight */
    uint32_t max_rows;  /* the root's included */
    size_t max_boxes;   /* the other two are tightened until there are no more; 0 for any number */
} fr_layout_limits;

typedef struct {
    FR_VEC(fr_box) boxes; /* row by row, from left to right; the first is the root */
    uint32_t rows;
    uint64_t min_width;
    bool too_narrow, too_deep; /* why frames were left out, if any were */
} fr_layout;

/* Release the layout even after a failure. */
fr_status fr_layout_build(fr_layout *out, const fr_stacks *stacks, const fr_view_options *view,
                          fr_layout_limits limits);
/* Takes out the boxes that are narrower or deeper. The root stays. */
fr_status fr_layout_prune(fr_layout *layout, uint64_t min_width, uint32_t max_rows);
void fr_layout_free(fr_layout *layout);
