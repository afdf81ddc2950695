/* Moments are appended as they come, and compacted when there are too many: equal ones merge, and ticks
 * double until the rest fit. The surplus over the rows only grows with more data, so the final tick size does
 * not depend on the order of the samples or on when compacting happened. */
#include "profile/builder.h"

#include "base/sort.h"

enum { MAX_SURPLUS = 1 << 18, MAX_SHIFT = 63 };

static uint64_t row_of(const fr_moment *moment)
{
    return moment->row;
}

static uint64_t tick_of(const fr_moment *moment)
{
    return moment->tick;
}

/* Sorts by `major`, then by `minor`. */
static fr_status sort_moments(fr_profile *profile, uint64_t (*major)(const fr_moment *),
                              uint64_t (*minor)(const fr_moment *))
{
    size_t count = profile->timeline.count;
    const fr_moment *moments = profile->timeline.at;
    fr_keyed *keys = fr_alloc(count, sizeof *keys);
    if (!keys)
        return FR_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (fr_keyed){major(&moments[i]), i};
    fr_status status = fr_sort_keyed(keys, count);
    /* Each run of one key is mostly in order already, as a row's samples come in order of time. */
    for (size_t start = 0, end = 0; start < count && status == FR_OK; start = end) {
        for (uint64_t key = keys[start].key; end < count && keys[end].key == key; end++)
            keys[end].key = minor(&moments[keys[end].id]);
        status = fr_sort_keyed(keys + start, end - start);
    }

    fr_moment *sorted = status == FR_OK ? fr_alloc(count, sizeof *sorted) : NULL;
    if (sorted) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = moments[keys[i].id];
        fr_free(profile->timeline.at);
        profile->timeline.at = sorted;
        profile->timeline.capacity = count;
    }
    fr_free(keys);
    return sorted ? FR_OK : FR_NO_MEMORY;
}

/* Merges neighbours of one row and tick. */
static void merge_neighbours(fr_profile *profile)
{
    fr_moment *moments = profile->timeline.at;
    size_t kept = 0;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        if (kept > 0 && moments[kept - 1].row == moments[i].row &&
            moments[kept - 1].tick == moments[i].tick) {
            moments[kept - 1].count += moments[i].count;
            moments[kept - 1].value += moments[i].value;
        } else {
            moments[kept++] = moments[i];
        }
    }
    profile->timeline.count = kept;
}

fr_status fr_profile_coarsen(fr_profile *profile, uint32_t tick_shift)
{
    if (tick_shift <= profile->tick_shift)
        return FR_OK;
    if (tick_shift > MAX_SHIFT)
        return fr_over_limit(profile, "its timeline spans more than 64 bits of nanoseconds");
    for (size_t i = 0; i < profile->timeline.count; i++)
        profile->timeline.at[i].tick >>= tick_shift - profile->tick_shift;
    profile->tick_shift = tick_shift;
    return FR_OK;
}

/* How often ticks must double. Two neighbours of one row merge once the bits that they differ in are gone. */
static uint32_t doublings_needed(const fr_profile *profile)
{
    const fr_moment *moments = profile->timeline.at;
    size_t differing_in[64] = {0}; /* by the highest such bit */
    for (size_t i = 1; i < profile->timeline.count; i++) {
        if (moments[i - 1].row == moments[i].row && moments[i - 1].tick != moments[i].tick)
            differing_in[63 - __builtin_clzll(moments[i - 1].tick ^ moments[i].tick)]++;
    }
    uint32_t bits = 64;
    for (size_t surplus = 0; bits > 0 && (surplus += differing_in[bits - 1]) <= MAX_SURPLUS;)
        bits--;
    return bits;
}

static fr_status compact(fr_profile *profile)
{
    FR_TRY(sort_moments(profile, row_of, tick_of));
    FR_TRY(fr_profile_coarsen(profile, profile->tick_shift + doublings_needed(profile)));
    merge_neighbours(profile);
    profile->builder->timeline_limit = profile->timeline.count * 2;
    return FR_OK;
}

fr_status fr_timeline_add(fr_profile *profile, uint32_t row, uint64_t time_ns, uint64_t count, uint64_t value)
{
    if (profile->timeline.count > 0) {
        fr_moment *last = &profile->timeline.at[profile->timeline.count - 1];
        if (last->row == row && last->tick == time_ns >> profile->tick_shift) {
            last->count += count;
            last->value += value;
            return FR_OK;
        }
    }
    if (profile->timeline.count >= FR_MAX(profile->builder->timeline_limit, 2 * MAX_SURPLUS))
        FR_TRY(compact(profile));
    return FR_PUSH(profile->timeline, (fr_moment){time_ns >> profile->tick_shift, count, value, row});
}

fr_status fr_timeline_finish(fr_profile *profile, const uint32_t *new_row)
{
    if (profile->timeline.count > MAX_SURPLUS)
        FR_TRY(compact(profile));
    bool in_order = true;
    fr_moment *moments = profile->timeline.at;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        moments[i].row = new_row[moments[i].row];
        in_order &= i == 0 || moments[i - 1].tick < moments[i].tick;
    }
    if (!in_order)
        FR_TRY(sort_moments(profile, tick_of, row_of));
    merge_neighbours(profile);
    return FR_OK;
}
