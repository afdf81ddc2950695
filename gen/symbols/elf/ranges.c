/* elfutils' own searches go through every symbol for every address. */
#include "symbols/elf/ranges.h"

#include "base/sort.h"

void fr_elf_ranges_link(fr_elf_ranges *ranges)
{
    for (uint32_t i = 0; i < ranges->count; i++) {
        uint32_t outer = i > 0 ? i - 1 : FR_NONE;
        while (outer != FR_NONE && ranges->at[outer].end <= ranges->at[i].end)
            outer = ranges->at[outer].outer;
        ranges->at[i].outer = outer;
    }
}

static fr_status reorder(fr_elf_ranges *ranges, fr_arena *arena)
{
    fr_keyed *starts = NULL;
    uint32_t *order = NULL;
    FR_TRY(FR_ARENA_NEW(arena, starts, ranges->count));
    FR_TRY(FR_ARENA_NEW(arena, order, ranges->count));
    for (uint32_t i = 0; i < ranges->count; i++)
        starts[i] = (fr_keyed){ranges->at[i].start, i};
    FR_TRY(fr_sort_keyed(starts, ranges->count));
    for (size_t i = 0; i < ranges->count; i++)
        order[i] = starts[i].id;
    return fr_permute(ranges->at, sizeof *ranges->at, order, ranges->count);
}

fr_status fr_elf_ranges_sort(fr_elf_ranges *ranges)
{
    size_t sorted = 1;
    while (sorted < ranges->count && ranges->at[sorted - 1].start <= ranges->at[sorted].start)
        sorted++;
    fr_arena arena = {0};
    fr_status status = sorted < ranges->count ? reorder(ranges, &arena) : FR_OK;
    fr_arena_free(&arena);
    fr_elf_ranges_link(ranges);
    return status;
}

const fr_elf_range *fr_elf_ranges_find(const fr_elf_ranges *ranges, uint64_t address)
{
    size_t after = 0;
    FR_BISECT(after, ranges->count, ranges->at[after].start <= address);
    uint32_t found = after > 0 ? (uint32_t)after - 1 : FR_NONE;
    while (found != FR_NONE && address >= ranges->at[found].end)
        found = ranges->at[found].outer;
    return found == FR_NONE ? NULL : &ranges->at[found];
}
