/* Metrics and rows. A metric's values share one decimal scale: the finest that was given, unless the total
 * would then pass 64 bits. */
#include "profile/builder.h"

#include "base/limits.h"
#include "base/sort.h"
#include "base/tables/map.h"

/* Rounding beyond this many decimals only removes the noise of a producer's floating point. */
enum { HARMLESS_SCALE = 6 };

fr_status fr_profile_add_metric(fr_profile *profile, uint32_t *id, const fr_metric_text *metric)
{
    fr_metric fresh = {.nature = metric->nature,
                       .rank = metric->rank,
                       .preferred = metric->preferred,
                       .measure = metric->measure};
    FR_TRY(fr_profile_add_string(profile, &fresh.name, metric->name));
    FR_TRY(fr_profile_add_string(profile, &fresh.unit, metric->unit));
    for (*id = 0; *id < profile->metrics.count; (*id)++) {
        fr_metric *old = &profile->metrics.at[*id];
        if (old->name == fresh.name && old->unit == fresh.unit) {
            old->rank = FR_MIN(old->rank, fresh.rank);
            old->measure = FR_MAX(old->measure, fresh.measure);
            old->preferred |= fresh.preferred;
            old->nature = fresh.nature == FR_SAMPLED ? FR_SAMPLED : old->nature;
            return FR_OK;
        }
    }
    if (*id == FR_MAX_METRICS)
        return fr_over_limit(profile, "there are more than 1,024 metrics");
    FR_TRY(FR_PUSH(profile->builder->scale_ceilings, FR_MAX_SCALE));
    return FR_PUSH(profile->metrics, fresh);
}

fr_metric_text fr_profile_metric(const fr_profile *profile, uint32_t metric)
{
    const fr_metric *stored = &profile->metrics.at[metric];
    return (fr_metric_text){fr_profile_string(profile, stored->name),
                            fr_profile_string(profile, stored->unit),
                            stored->nature,
                            stored->rank,
                            stored->preferred,
                            stored->measure};
}

/* A weight never becomes nothing, or its stack would be lost. */
static uint64_t round_weight(uint64_t value, uint64_t divisor)
{
    return FR_MAX(fr_divide_rounding(value, divisor), value > 0);
}

void fr_renumber_declared(fr_profile *profile, const uint32_t *new_metric)
{
    for (size_t i = 0; i < profile->runs.count; i++) {
        fr_run *run = &profile->runs.at[i];
        fr_run old = *run;
        memset(run->declared, 0, sizeof run->declared);
        for (uint32_t metric = 0; metric < profile->metrics.count; metric++) {
            if (fr_run_declares(&old, metric))
                fr_run_declare(run, new_metric[metric]);
        }
    }
}

/* Moves the decimal point by one place. Moments round down, so that they never outweigh their row. */
static void shift_point(fr_profile *profile, uint32_t id, bool finer)
{
    fr_metric *metric = &profile->metrics.at[id];
    metric->scale = finer ? metric->scale + 1 : metric->scale - 1;
    metric->total = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        fr_row *row = &profile->rows.at[i];
        if (row->metric == id) {
            row->value = finer ? row->value * 10 : round_weight(row->value, 10);
            metric->total += row->value;
        }
    }
    for (size_t i = 0; i < profile->timeline.count; i++) {
        fr_moment *moment = &profile->timeline.at[i];
        if (profile->rows.at[moment->row].metric == id)
            moment->value = finer ? moment->value * 10 : moment->value / 10;
    }
}

static void lower_ceiling(fr_profile *profile, uint32_t id, uint32_t ceiling)
{
    profile->builder->scale_ceilings.at[id] = ceiling;
    profile->builder->rounded |= ceiling < HARMLESS_SCALE;
}

/* Gives the value at the metric's scale, which is changed as needed, and adds it to the metric's total. */
static fr_status admit(fr_profile *profile, uint32_t id, fr_decimal given, uint64_t *value)
{
    fr_metric *metric = &profile->metrics.at[id];
    while (metric->scale < FR_MIN(given.scale, profile->builder->scale_ceilings.at[id])) {
        if (metric->total > UINT64_MAX / 10)
            lower_ceiling(profile, id, metric->scale);
        else
            shift_point(profile, id, true);
    }
    for (;;) {
        bool fits = true;
        if (given.scale > metric->scale)
            *value = round_weight(given.digits, fr_power_of_ten(given.scale - metric->scale));
        else
            fits = !__builtin_mul_overflow(given.digits, fr_power_of_ten(metric->scale - given.scale), value);
        if (fits && fr_add_checked(&metric->total, *value))
            return FR_OK;
        if (metric->scale == 0)
            return fr_over_limit(profile, FR_TOO_HEAVY);
        shift_point(profile, id, false);
        lower_ceiling(profile, id, metric->scale);
    }
}

static int compare_to_row(const fr_sample *sample, const fr_row *row)
{
    return FR_ORDER_BY(sample, row, node) ?: FR_ORDER_BY(sample, row, thread) ?: FR_ORDER_BY(sample, row, metric);
}

static bool find_sorted_row(const fr_profile *profile, uint32_t *id, const fr_sample *sample)
{
    size_t count = profile->builder->sorted_rows;
    size_t found = 0;
    FR_BISECT(found, count, compare_to_row(sample, &profile->rows.at[found]) > 0);
    *id = (uint32_t)found;
    return found < count && compare_to_row(sample, &profile->rows.at[found]) == 0;
}

fr_status fr_find_row(fr_profile *profile, uint32_t *id, const fr_sample *sample)
{
    fr_builder *builder = profile->builder;
    fr_row fresh = {.node = sample->node, .thread = sample->thread, .metric = sample->metric};
    uint32_t count = (uint32_t)profile->rows.count;
    if (builder->sorted_rows == count &&
        (count == 0 || compare_to_row(sample, &profile->rows.at[count - 1]) > 0)) {
        FR_TRY(FR_PUSH(profile->rows, fresh));
        *id = (uint32_t)builder->sorted_rows++;
        return FR_OK;
    }
    uint64_t hash = fr_hash_pair(fr_key_of(sample->node, sample->thread), sample->metric);
    for (fr_probe probe = fr_index_probe(&builder->rows, hash); fr_index_next(&builder->rows, &probe, id);) {
        if (compare_to_row(sample, &profile->rows.at[*id]) == 0)
            return FR_OK;
    }
    if (find_sorted_row(profile, id, sample))
        return FR_OK;
    *id = count;
    FR_TRY(FR_PUSH(profile->rows, fresh));
    return fr_index_add(&builder->rows, hash, *id);
}

fr_status fr_profile_add_sample(fr_profile *profile, const fr_sample *sample)
{
    if (sample->count == 0 && sample->value.digits == 0)
        return FR_OK;
    uint64_t value = 0;
    uint32_t row = 0;
    profile->samples_added++;
    if (!fr_add_checked(&profile->metrics.at[sample->metric].count, sample->count))
        return fr_over_limit(profile, FR_TOO_HEAVY);
    FR_TRY(admit(profile, sample->metric, sample->value, &value));
    FR_TRY(fr_find_row(profile, &row, sample));
    profile->rows.at[row].count += sample->count;
    profile->rows.at[row].value += value;
    return sample->time_ns == FR_NO_TIME
               ? FR_OK
               : fr_timeline_add(profile, row, sample->time_ns, sample->count, value);
}
