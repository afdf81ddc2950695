#include "profile/edit/units.h"

#include "profile/builder.h"

#include <strings.h>

fr_unit fr_unit_of(fr_str name)
{
    /* In pprof, a kilobyte has 1,024 bytes. */
    static const struct {
        const char *name, *symbol;
        fr_unit unit;
    } units[] = {{"nanosecond", "ns", {FR_OF_TIME, 1}},
                 {"microsecond", "us", {FR_OF_TIME, 1000}},
                 {"millisecond", "ms", {FR_OF_TIME, 1000000}},
                 {"second", "s", {FR_OF_TIME, 1000000000}},
                 {"minute", "min", {FR_OF_TIME, 60000000000}},
                 {"hour", "hrs", {FR_OF_TIME, 3600000000000}},
                 {"byte", "B", {FR_OF_MEMORY, 1}},
                 {"kilobyte", "kB", {FR_OF_MEMORY, 1 << 10}},
                 {"megabyte", "MB", {FR_OF_MEMORY, 1 << 20}},
                 {"gigabyte", "GB", {FR_OF_MEMORY, 1 << 30}}};
    for (size_t i = 0; i < FR_LENGTH(units); i++) {
        size_t size = strlen(units[i].name);
        bool fits = name.size == size || (name.size == size + 1 && (name.at[size] | 32) == 's');
        if ((fits && strncasecmp(name.at, units[i].name, size) == 0) || fr_str_is(name, units[i].symbol))
            return units[i].unit;
    }
    return (fr_unit){FR_OF_OTHER, 1};
}

/* Where a metric's values go, and what they are multiplied by. */
typedef struct {
    uint32_t metric, scale;
    uint64_t factor;
} conversion;

static fr_status add_converted(fr_profile *profile, const conversion *conversions, fr_row row,
                               uint64_t time_ns)
{
    conversion to = conversions[row.metric];
    fr_sample sample = {row.node, row.thread, to.metric, row.count, {0, to.scale}, time_ns};
    if (__builtin_mul_overflow(row.value, to.factor, &sample.value.digits))
        return fr_over_limit(profile, FR_TOO_HEAVY);
    return fr_profile_add_sample(profile, &sample);
}

/* Rows are found by their metric, so they are all added anew. `old` holds what was taken out of the profile.
 */
static fr_status add_again(fr_profile *profile, fr_profile *old, const uint32_t *finest, fr_arena *scratch)
{
    conversion *conversions = NULL;
    uint32_t *new_metric = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, conversions, old->metrics.count));
    FR_TRY(FR_ARENA_NEW(scratch, new_metric, old->metrics.count));
    for (uint32_t i = 0; i < old->metrics.count; i++) {
        fr_metric_text text = fr_profile_metric(old, i);
        uint64_t size = fr_unit_of(text.unit).size;
        text.unit = fr_profile_metric(old, finest[i]).unit;
        FR_TRY(fr_profile_add_metric(profile, &new_metric[i], &text));
        conversions[i] =
            (conversion){new_metric[i], old->metrics.at[i].scale, size / fr_unit_of(text.unit).size};
    }
    fr_renumber_declared(old, new_metric);
    for (size_t i = 0; i < old->timeline.count; i++) {
        const fr_moment *moment = &old->timeline.at[i];
        fr_row *row = &old->rows.at[moment->row];
        fr_row part = *row;
        row->count -= part.count = FR_MIN(moment->count, row->count);
        row->value -= part.value = FR_MIN(moment->value, row->value);
        FR_TRY(add_converted(profile, conversions, part, moment->tick << old->tick_shift));
    }
    for (size_t i = 0; i < old->rows.count; i++)
        FR_TRY(add_converted(profile, conversions, old->rows.at[i], FR_NO_TIME));
    return FR_OK;
}

static bool is_finer(const fr_profile *profile, uint32_t metric, uint32_t than)
{
    fr_metric_text a = fr_profile_metric(profile, metric);
    fr_metric_text b = fr_profile_metric(profile, than);
    fr_unit ours = fr_unit_of(a.unit);
    fr_unit theirs = fr_unit_of(b.unit);
    return ours.dimension != FR_OF_OTHER && ours.dimension == theirs.dimension &&
           (FR_ORDER(ours.size, theirs.size) ?: fr_str_compare(a.unit, b.unit)) < 0;
}

fr_status fr_profile_merge_units(fr_profile *profile)
{
    uint32_t finest[FR_MAX_METRICS];
    bool any = false;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        finest[i] = i;
        for (uint32_t other = 0; other < profile->metrics.count; other++) {
            if (profile->metrics.at[other].name == profile->metrics.at[i].name &&
                is_finer(profile, other, finest[i]))
                finest[i] = other;
        }
        any |= finest[i] != i;
    }
    if (!any)
        return FR_OK;

    fr_profile old = *profile;
    fr_builder *builder = profile->builder;
    memset(&profile->metrics, 0, sizeof profile->metrics);
    memset(&profile->rows, 0, sizeof profile->rows);
    memset(&profile->timeline, 0, sizeof profile->timeline);
    builder->scale_ceilings.count = builder->sorted_rows = 0;
    fr_index_free(&builder->rows);
    fr_arena scratch = {0};
    fr_status status = add_again(profile, &old, finest, &scratch);
    fr_arena_free(&scratch);
    fr_free(old.metrics.at);
    fr_free(old.rows.at);
    fr_free(old.timeline.at);
    return status;
}
