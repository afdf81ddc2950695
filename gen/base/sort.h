/* Sorts that leave no tie to the C library, and a search of what is sorted. */
#pragma once

#include "base/arena.h"

typedef int fr_compare_ids_fn(const void *context, uint32_t a, uint32_t b);

typedef struct {
    uint64_t key;
    uint32_t id;
} fr_keyed;

/* Of equal ones, the smaller id comes first. */
void fr_sort_ids(uint32_t *ids, size_t count, fr_compare_ids_fn *compare, const void *context);
/* Gives the numbers from 0 to count - 1, sorted. */
fr_status fr_sort_order(uint32_t **out, fr_arena *arena, size_t count, fr_compare_ids_fn *compare,
                        const void *context);
/* Ascending by key, in linear time. Equal ones keep their order. */
fr_status fr_sort_keyed(fr_keyed *items, size_t count);
/* A new array whose item i is items[order[i]], or NULL. */
void *fr_permuted(const void *items, size_t item_size, const uint32_t *order, size_t count);
/* The same in place. */
fr_status fr_permute(void *items, size_t item_size, const uint32_t *order, size_t count);

/* Sets the size_t `index` to the first number below `count` for which `is_before` is false, or to `count`.
 * `is_before` is an expression in `index`, true for some first items and for none after them:
 *     FR_BISECT(after, table.count, table.at[after].start <= address); */
#define FR_BISECT(index, count, is_before)                \
    do {                                                  \
        size_t fr_low = 0;                                \
        for (size_t fr_end = (count); fr_low < fr_end;) { \
            (index) = fr_low + (fr_end - fr_low) / 2;     \
            if (is_before)                                \
                fr_low = (index) + 1;                     \
            else                                          \
                fr_end = (index);                         \
        }                                                 \
        (index) = fr_low;                                 \
    } while (0)
