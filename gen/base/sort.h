/* Stable sorts, so that no output depends on the C library. */
#pragma once

#include "base/arena.h"

typedef int fr_compare_ids_fn(const void *context, uint32_t a, uint32_t b);

typedef struct {
    uint64_t key;
    uint32_t id;
} fr_keyed;

fr_status fr_sort_ids(uint32_t *ids, size_t count, fr_compare_ids_fn *compare, const void *context);
/* Gives the numbers from 0 to count - 1, sorted. */
fr_status fr_sort_order(uint32_t **out, fr_arena *arena, size_t count, fr_compare_ids_fn *compare,
                        const void *context);
/* Ascending by key, in linear time. */
fr_status fr_sort_keyed(fr_keyed *items, size_t count);
/* A new array whose item i is items[order[i]], or NULL. */
void *fr_permuted(const void *items, size_t item_size, const uint32_t *order, size_t count);
/* The same in place. */
fr_status fr_permute(void *items, size_t item_size, const uint32_t *order, size_t count);
