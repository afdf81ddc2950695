#include "base/sort.h"

#include <stdlib.h>

enum { RADIX_FROM = 48, WIDE_FROM = 1 << 12, NARROW_BITS = 8, WIDE_BITS = 11 };

typedef struct {
    fr_compare_ids_fn *compare;
    const void *context;
} id_order;

static int compare_ids(const void *a, const void *b, void *context)
{
    const id_order *order = context;
    uint32_t x = *(const uint32_t *)a;
    uint32_t y = *(const uint32_t *)b;
    return order->compare(order->context, x, y) ?: FR_ORDER(x, y);
}

void fr_sort_ids(uint32_t *ids, size_t count, fr_compare_ids_fn *compare, const void *context)
{
    if (count > 1)
        qsort_r(ids, count, sizeof *ids, compare_ids, &(id_order){compare, context});
}

fr_status fr_sort_order(uint32_t **out, fr_arena *arena, size_t count, fr_compare_ids_fn *compare,
                        const void *context)
{
    FR_TRY(FR_ARENA_NEW(arena, *out, count));
    for (size_t i = 0; i < count; i++)
        (*out)[i] = (uint32_t)i;
    fr_sort_ids(*out, count, compare, context);
    return FR_OK;
}

static void insertion_sort_keyed(fr_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        fr_keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void radix_pass(fr_keyed *to, const fr_keyed *from, size_t count, int shift, uint64_t mask)
{
    uint32_t starts[(1 << WIDE_BITS) + 1];
    memset(starts, 0, (mask + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift & mask) + 1]++;
    for (size_t digit = 1; digit <= mask; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[from[i].key >> shift & mask]++] = from[i];
}

fr_status fr_sort_keyed(fr_keyed *items, size_t count)
{
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted || count < RADIX_FROM) {
        insertion_sort_keyed(items, sorted ? 0 : count);
        return FR_OK;
    }
    fr_keyed *spare = fr_alloc(count, sizeof *spare);
    if (!spare)
        return FR_NO_MEMORY;
    bool in_spare = false;
    uint64_t mask = (1U << (count < WIDE_FROM ? NARROW_BITS : WIDE_BITS)) - 1;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        radix_pass(in_spare ? items : spare, in_spare ? spare : items, count, shift, mask);
        in_spare = !in_spare;
        varying &= ~(mask << shift);
    }
    if (in_spare)
        memcpy(items, spare, count * sizeof *items);
    fr_free(spare);
    return FR_OK;
}

static inline __attribute__((always_inline)) void gather(char *to, const char *from, size_t item_size,
                                                         const uint32_t *order, size_t count)
{
    enum { LOOK_AHEAD = 16 };
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(from + order[FR_MIN(i + LOOK_AHEAD, count - 1)] * item_size);
        memcpy(to + i * item_size, from + order[i] * item_size, item_size);
    }
}

void *fr_permuted(const void *items, size_t item_size, const uint32_t *order, size_t count)
{
    /* The size of all the large tables' items. With it as a constant, no copy is a call. */
    enum { USUAL_SIZE = 32 };
    char *copy = fr_alloc(count, item_size);
    if (copy && item_size == USUAL_SIZE)
        gather(copy, items, USUAL_SIZE, order, count);
    else if (copy)
        gather(copy, items, item_size, order, count);
    return copy;
}

fr_status fr_permute(void *items, size_t item_size, const uint32_t *order, size_t count)
{
    if (count < 2)
        return FR_OK;
    void *copy = fr_permuted(items, item_size, order, count);
    if (!copy)
        return FR_NO_MEMORY;
    memcpy(items, copy, count * item_size);
    fr_free(copy);
    return FR_OK;
}
