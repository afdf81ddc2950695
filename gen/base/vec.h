/* Growable arrays. A zeroed one is empty; release it with fr_free(vec.at). */
#pragma once

#include "base/memory.h"

#define FR_VEC(type)                                               \
    struct {                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count, capacity;                                    \
    }

typedef FR_VEC(uint32_t) fr_u32s;
typedef FR_VEC(const char *) fr_texts;

/* Returns the block, perhaps moved. On failure *capacity stays below `wanted`. */
void *fr_vec_grow(void *block, size_t *capacity, size_t wanted, size_t item_size);

/* Makes room for `wanted` items in all, and gives a status. Arguments are evaluated more than once. */
#define FR_RESERVE(vec, wanted)                                                            \
    ((wanted) <= (vec).capacity ||                                                         \
             ((vec).at = fr_vec_grow((vec).at, &(vec).capacity, wanted, sizeof *(vec).at), \
              (wanted) <= (vec).capacity)                                                  \
         ? FR_OK                                                                           \
         : FR_NO_MEMORY)

/* Appends one item and gives a status. */
#define FR_PUSH(vec, ...)                                                \
    (FR_RESERVE(vec, (vec).count + 1) == FR_OK                           \
         ? ((vec).at[(vec).count] = (__VA_ARGS__), (vec).count++, FR_OK) \
         : FR_NO_MEMORY)
