/* The functions that cost most themselves, among stacks that were collected for a graph. */
#pragma once

#include "layout/stacks.h"

enum { FR_HEAVIEST_LIMIT = 25 };

typedef struct {
    uint32_t function;
    fr_weight self;
    fr_weight total; /* a stack counts once, however often the function recurs in it */
} fr_heavy_function;

typedef struct {
    fr_heavy_function at[FR_HEAVIEST_LIMIT];
    size_t count;
} fr_heaviest;

/* The stacks must be in the order of the tree. */
fr_status fr_heaviest_find(fr_heaviest *out, const fr_stacks *stacks);
