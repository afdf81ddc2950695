#include "layout/heaviest.h"

static void offer(fr_heaviest *list, fr_heavy_function candidate)
{
    size_t place = list->count;
    while (place > 0 && fr_weight_width(list->at[place - 1].self) < fr_weight_width(candidate.self))
        place--;
    if (place == FR_HEAVIEST_LIMIT)
        return;
    list->count = FR_MIN(list->count + 1, FR_HEAVIEST_LIMIT);
    memmove(&list->at[place + 1], &list->at[place], (list->count - 1 - place) * sizeof candidate);
    list->at[place] = candidate;
}

static fr_status choose(fr_heaviest *list, const fr_stacks *stacks)
{
    fr_weight *selves = NULL;
    FR_TRY(FR_NEW(selves, stacks->profile->functions.count + 1));
    for (size_t i = 0; i < stacks->count; i++) {
        if (stacks->leaves[i] != 0) {
            fr_weight *self = &selves[fr_stacks_function(stacks, stacks->leaves[i])];
            *self = fr_weight_add(*self, fr_stacks_weight(stacks, i, i + 1));
        }
    }
    for (uint32_t function = 0; function < stacks->profile->functions.count; function++) {
        if (fr_weight_width(selves[function]) > 0)
            offer(list, (fr_heavy_function){function, selves[function]});
    }
    fr_free(selves);
    return FR_OK;
}

/* `places` has for each frame 0, or 1 + its function's place in the list. */
static void sum_totals(fr_heaviest *list, const fr_stacks *stacks, const uint8_t *places)
{
    const fr_profile *profile = stacks->profile;
    uint32_t counted_up_to[FR_HEAVIEST_LIMIT] = {0};
    size_t first = 0;
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        uint8_t place = places[profile->nodes.at[node].frame];
        if (place-- == 0 || node < counted_up_to[place])
            continue;
        counted_up_to[place] = profile->subtree_end[node];
        while (first < stacks->count && stacks->leaves[first] < node)
            first++;
        size_t end = first;
        while (end < stacks->count && stacks->leaves[end] < counted_up_to[place])
            end++;
        list->at[place].total = fr_weight_add(list->at[place].total, fr_stacks_weight(stacks, first, end));
    }
}

fr_status fr_heaviest_find(fr_heaviest *out, const fr_stacks *stacks)
{
    const fr_profile *profile = stacks->profile;
    out->count = 0;
    FR_TRY(choose(out, stacks));

    uint8_t *places = NULL;
    FR_TRY(FR_NEW(places, profile->frames.count + profile->functions.count + 1));
    uint8_t *function_places = places + profile->frames.count;
    for (size_t i = 0; i < out->count; i++)
        function_places[out->at[i].function] = (uint8_t)(i + 1);
    for (size_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t function = profile->function_of[frame];
        places[frame] = function_places[stacks->match ? stacks->match[function] : function];
    }
    sum_totals(out, stacks, places);
    fr_free(places);
    return FR_OK;
}
