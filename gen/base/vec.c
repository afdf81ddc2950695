#include "base/vec.h"

void *fr_vec_grow(void *block, size_t *capacity, size_t wanted, size_t item_size)
{
    /* Items are numbered in 32 bits everywhere, and FR_NONE is taken. */
    const size_t most = FR_NONE - 1;
    size_t roomy = FR_MAX(wanted, FR_MIN(*capacity * 2 + 8, most));
    void *grown = wanted <= most ? fr_realloc(block, roomy, item_size) : NULL;
    if (!grown)
        return block;
    *capacity = roomy;
    return grown;
}
