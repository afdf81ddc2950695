/* Where rows give no count, the weights tell it. Folded text and its like call their weights "samples", and
 * perf's collapsers write periods there. */
#include "profile/derive/period.h"

#include "base/sort.h"
#include "profile/builder.h"

#include <math.h>

/* Weights that add up to this are hardly sample counts: it is three hours at 1,000 a second. */
static const double TOO_MANY_SAMPLES = 1e7;
/* Allocators sample every so many bytes. A larger block is one sample, yet it is certain to be seen. */
static const double LONGEST_BYTE_INTERVAL = 2 << 20;
enum { SHORTEST_PERIOD = 1000, ROWS_TO_JUDGE_BY = 1024, ENOUGH_ROWS = 50, ENOUGH_SIZES = 8, FEW_SAMPLES = 4 };

typedef struct {
    double value, count, smallest; /* of the rows that have a count */
    double uncounted;              /* the value of the others */
    size_t uncounted_rows, seen;
    fr_keyed *weights; /* some of theirs */
    size_t weight_count;
} run_sums;

static bool is_in_counts(const fr_profile *profile, uint32_t metric)
{
    fr_str unit = fr_profile_string(profile, profile->metrics.at[metric].unit);
    return fr_str_is(unit, "samples") || fr_str_is(unit, "count");
}

/* Most stacks of a real profile are seen once, so a period shows as a common divisor or, if it varies, as the
 * size of the small weights. */
static double guess_period(const fr_profile *profile, uint32_t metric, const run_sums *run)
{
    double one = 1 / fr_metric_amount(&profile->metrics.at[metric], 1);
    size_t count = run->weight_count;
    uint64_t divisor = 0;
    size_t sizes = 0;
    for (size_t i = 0; i < count; i++) {
        divisor = fr_common_divisor(run->weights[i].key, divisor);
        sizes += i == 0 || run->weights[i].key != run->weights[i - 1].key;
    }
    size_t tenth = count / 10;
    double small = (double)run->weights[tenth].key;
    if (count >= ENOUGH_ROWS && run->weights[count / 5].key == divisor &&
        run->weights[count - 1].key > divisor)
        return (double)divisor;
    /* In a short capture, small counts still repeat. */
    if ((double)divisor >= SHORTEST_PERIOD * one && sizes >= ENOUGH_SIZES && 3 * sizes <= 2 * count &&
        run->weights[tenth].key <= FEW_SAMPLES * divisor)
        return (double)divisor;
    if (is_in_counts(profile, metric) &&
        (run->uncounted < TOO_MANY_SAMPLES * one || small < SHORTEST_PERIOD * one))
        return count >= ENOUGH_ROWS ? fmin(small, one) : one;
    return (double)divisor >= SHORTEST_PERIOD * one ? (double)divisor : small;
}

static bool takes_part(const fr_row *row, uint32_t metric)
{
    return row->metric == metric && !row->idle && row->value > 0;
}

static fr_status pick_weights(run_sums *runs, fr_arena *scratch, const fr_profile *profile, uint32_t metric)
{
    bool any = false;
    for (size_t i = 0; i < profile->runs.count; i++) {
        if (runs[i].uncounted > runs[i].value) {
            FR_TRY(FR_ARENA_NEW(scratch, runs[i].weights, FR_MIN(runs[i].uncounted_rows, ROWS_TO_JUDGE_BY)));
            any = true;
        }
    }
    for (size_t i = 0; any && i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        run_sums *run = &runs[fr_row_run(profile, row)];
        if (!takes_part(row, metric) || row->count > 0 || !run->weights)
            continue;
        /* Evenly spaced among the run's rows. */
        if (run->seen++ * ROWS_TO_JUDGE_BY >= run->weight_count * run->uncounted_rows)
            run->weights[run->weight_count++].key = row->value;
    }
    return FR_OK;
}

fr_status fr_find_periods(double *periods, fr_arena *scratch, const fr_profile *profile, uint32_t metric)
{
    bool bytes = fr_str_starts(fr_profile_string(profile, profile->metrics.at[metric].unit), "bytes");
    run_sums *runs = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, runs, profile->runs.count));
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        if (!takes_part(row, metric))
            continue;
        run_sums *run = &runs[fr_row_run(profile, row)];
        double value = (double)row->value;
        if (row->count > 0 && (run->count == 0 || value < run->smallest * (double)row->count))
            run->smallest = value / (double)row->count;
        *(row->count > 0 ? &run->value : &run->uncounted) += value;
        run->count += (double)row->count;
        run->uncounted_rows += row->count == 0;
    }
    FR_TRY(pick_weights(runs, scratch, profile, metric));
    for (size_t i = 0; i < profile->runs.count; i++) {
        run_sums *run = &runs[i];
        periods[i] = bytes || run->count == 0 ? run->smallest : run->value / run->count;
        if (run->weights) {
            FR_TRY(fr_sort_keyed(run->weights, run->weight_count));
            periods[i] = guess_period(profile, metric, run);
        }
        if (bytes)
            periods[i] = fmin(periods[i], LONGEST_BYTE_INTERVAL);
    }
    return FR_OK;
}

fr_status fr_derive_periods(fr_profile *profile, fr_arena *scratch)
{
    double *periods = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, periods, profile->runs.count));
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        fr_metric *metric = &profile->metrics.at[i];
        metric->period = 1;
        if (metric->nature == FR_EXACT || metric->count > 0)
            continue;
        FR_TRY(fr_find_periods(periods, scratch, profile, i));
        for (size_t run = 0; run < profile->runs.count; run++)
            metric->period = fmax(metric->period, periods[run]);
        metric->holds_periods = fr_str_is(fr_profile_string(profile, metric->unit), "samples") &&
                                fr_metric_amount(metric, metric->period) > 1;
    }
    return FR_OK;
}
