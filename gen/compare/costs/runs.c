/* What each run holds in one metric, and which of its rows are tested. */
#include "base/text/units.h"
#include "compare/analysis.h"
#include "profile/derive/period.h"

/* A sample that weighs this many usual ones stands for time that the profiler missed, and says little about
 * its own stack. */
static const double OUTSIZE = 30;
static const double NOTABLE_SAMPLE = 0.02; /* of the total: from here the user is told */
/* A side with this many samples in the kernel shows that the other, with none, did not record them. */
static const double KERNEL_SAMPLES = 50;
/* A program is mostly idle when it is busy for less than this. Without idle samples, waiting for a core on a
 * crowded machine looks like waiting for work, so it takes more. */
static const double MOSTLY_IDLE = 0.6;
static const double MOSTLY_OFF_CORE = 0.25;

/* The compared profile or its history. */
typedef struct {
    const fr_profile *profile;
    uint32_t metric; /* FR_NONE if it lacks this one */
    uint32_t first_node, first_run;
} source;

static fr_status start_runs(fr_analysis *analysis, source from)
{
    const fr_profile *profile = from.profile;
    fr_run_facts *runs = analysis->runs + from.first_run;
    double *periods = NULL;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, periods, profile->runs.count));
    if (!analysis->exact && from.metric != FR_NONE)
        FR_TRY(fr_find_periods(periods, &analysis->arena, profile, from.metric));
    for (size_t i = 0; i < profile->runs.count; i++) {
        bool declared = from.metric != FR_NONE && fr_run_declares(&profile->runs.at[i], from.metric);
        runs[i] = (fr_run_facts){declared ? FR_EARLIER : FR_LEFT_OUT, .period = periods[i]};
    }
    for (size_t i = 0; i < profile->captures.count; i++) {
        fr_run_facts *run = &runs[profile->captures.at[i].run];
        run->seconds = fmax(run->seconds, (double)profile->captures.at[i].duration_ns / 1e9);
    }
    return FR_OK;
}

/* Interrupts strike any function, and in bursts. The kernel is left out if only one side recorded it. */
static uint8_t find_untested(fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    double kernel[2] = {0, 0};
    double samples = 0;
    if (analysis->exact)
        return 0;
    for (size_t i = 0; i < profile->rows.count && !(kernel[0] > 0 && kernel[1] > 0); i++) {
        const fr_row *row = &profile->rows.at[i];
        if ((analysis->graph->flags[row->node] & FR_IN_KERNEL) && row->metric == analysis->diff->metric &&
            !row->idle) {
            kernel[fr_row_side(profile, row)] += (double)row->value;
            samples += (double)row->count;
        }
    }
    if ((kernel[0] > 0 && kernel[1] > 0) || samples < KERNEL_SAMPLES || fr_profile_is_filtered(profile))
        return FR_IN_INTERRUPT;
    for (int side = 0; side < 2; side++)
        analysis->diff->sides[side].kernel = kernel[side];
    return FR_IN_INTERRUPT | FR_IN_KERNEL;
}

/* Events such as waits differ in weight, and a few heavy ones are less sure than many light ones. */
static double unevenness(const fr_row *row, double period)
{
    double value = (double)row->value;
    return row->count > 0 && period > 0 ? sqrt(fmax(value * (value / (double)row->count - period), 0)) : 0;
}

static fr_status add_rows(fr_analysis *analysis, source from, uint8_t untested)
{
    const fr_profile *profile = from.profile;
    if (from.metric == FR_NONE)
        return FR_OK;
    bool bytes = fr_is_in_bytes(profile, from.metric);
    double rescale = fr_metric_amount(&profile->metrics.at[from.metric], 1) /
                     fr_metric_amount(fr_analysed_metric(analysis), 1);
    for (uint32_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        if (row->metric != from.metric)
            continue;
        fr_entry entry = {from.first_node + row->node, from.first_run + fr_row_run(profile, row), i};
        fr_run_facts *run = &analysis->runs[entry.run];
        entry.value = rescale == 1 ? row->value : (uint64_t)fmin((double)row->value * rescale + 0.5, 0x1p63);
        run->side = FR_EARLIER;
        if (row->idle) {
            run->idle += (double)entry.value;
        } else if (analysis->graph->flags[entry.node] & untested) {
            run->untested += (double)entry.value;
        } else {
            run->total += (double)entry.value;
            entry.uneven = bytes ? 0 : (float)(unevenness(row, run->period) * rescale);
            FR_TRY(FR_PUSH(analysis->entries, entry));
        }
    }
    for (size_t i = 0; i < profile->runs.count; i++)
        analysis->runs[from.first_run + i].period *= rescale;
    return FR_OK;
}

static fr_status index_entries(fr_analysis *analysis)
{
    uint32_t nodes = analysis->graph->node_count;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->first_entry, nodes + 1));
    for (uint32_t node = 0, entry = 0; node <= nodes; node++) {
        while (entry < analysis->entries.count && analysis->entries.at[entry].node < node)
            entry++;
        analysis->first_entry[node] = entry;
    }
    return FR_OK;
}

/* A row hides such a sample among its others, and the timeline does not. */
static void find_outsize_samples(fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->timeline.count; i++) {
        const fr_moment *moment = &profile->timeline.at[i];
        const fr_row *row = &profile->rows.at[moment->row];
        const fr_run_facts *run = &analysis->runs[fr_row_run(profile, row)];
        double value = (double)moment->value;
        if (row->metric != analysis->diff->metric || moment->count == 0 ||
            value < (OUTSIZE + 2 * (double)moment->count) * run->period)
            continue;
        for (uint32_t at = analysis->first_entry[row->node]; at < analysis->first_entry[row->node + 1];
             at++) {
            fr_entry *entry = &analysis->entries.at[at];
            if (entry->row != moment->row)
                continue;
            entry->uneven = (float)hypot(entry->uneven, value);
            if (value > NOTABLE_SAMPLE * run->total)
                analysis->diff->outsize_sample = fmax(analysis->diff->outsize_sample, value / run->total);
        }
    }
}

static void sum_side(fr_analysis *analysis, fr_side side)
{
    const fr_metric *metric = fr_analysed_metric(analysis);
    fr_side_facts *facts = &analysis->diff->sides[side];
    fr_run_facts sum = {0};
    double samples = 0;
    for (size_t i = 0; i < analysis->profile->runs.count; i++) {
        const fr_run_facts *run = &analysis->runs[i];
        if (run->side != side)
            continue;
        facts->runs++;
        sum.total += run->total + run->untested;
        sum.untested += run->untested;
        sum.idle += run->idle;
        sum.seconds += run->seconds > 0 ? run->seconds : NAN;
        samples += run->period > 0 ? (run->total + run->untested) / run->period : 0;
    }
    double runs = FR_MAX(facts->runs, 1);
    double unit = fr_unit_seconds(fr_profile_string(analysis->profile, metric->unit));
    analysis->factor[side] = 1 / runs;
    analysis->total[side] = sum.total / runs;
    analysis->period[side] = samples > 0 ? sum.total / samples : 0;
    analysis->diff->has_idle |= sum.idle > 0;
    facts->samples = analysis->exact ? NAN : samples / runs;
    facts->interrupts = facts->kernel > 0 ? 0 : sum.untested / sum.total;
    facts->kernel = facts->kernel > 0 ? facts->kernel / sum.total : 0;
    /* From idle samples if there are any, or else from the time that the samples cover. */
    facts->busy = sum.idle > 0                  ? sum.total / (sum.total + sum.idle)
                  : unit > 0 && sum.seconds > 0 ? fr_metric_amount(metric, sum.total) * unit / sum.seconds
                                                : NAN;
    if (analysis->exact || analysis->diff->empty_side)
        facts->busy = NAN;
}

static void state_sides(fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    const fr_metric *metric = fr_analysed_metric(analysis);
    fr_diff *diff = analysis->diff;
    bool has_rows[2] = {false, false}; /* every thread has some */
    for (size_t i = 0; i < profile->threads.count; i++)
        has_rows[profile->runs.at[profile->threads.at[i].run].side] = true;
    diff->no_stacks = profile->nodes.count == 1 && profile->rows.count > 0;
    diff->empty_side = !has_rows[FR_SIDE_BASE] || !has_rows[FR_SIDE_HEAD];
    sum_side(analysis, FR_SIDE_BASE);
    sum_side(analysis, FR_SIDE_HEAD);
    /* A run with no samples would have had ones like the others'. */
    double usual = analysis->exact ? 0 : fmax(fmax(analysis->period[0], analysis->period[1]), 1);
    for (size_t i = 0; i < analysis->run_count; i++)
        analysis->runs[i].period = analysis->runs[i].period > 0 ? analysis->runs[i].period : usual;
    double busy = (diff->sides[0].busy + diff->sides[1].busy) / 2;
    /* A benchmark that waits still does the same work in every run. */
    analysis->live = !analysis->sides.paired && busy < (diff->has_idle ? MOSTLY_IDLE : MOSTLY_OFF_CORE);
    /* Stacks that fill little of the time are tested as a live server's are, but say nothing of how busy the
     * whole program was. */
    diff->mostly_idle = analysis->live && !fr_profile_lacks_stacks(profile);
    for (int side = 0; side < 2; side++) {
        analysis->period[side] = analysis->period[side] > 0 ? analysis->period[side] : usual;
        diff->sides[side].period = fr_metric_amount(metric, analysis->period[side]);
        diff->sides[side].busy = fr_profile_lacks_stacks(profile) ? NAN : diff->sides[side].busy;
    }
    diff->base_total = fr_metric_amount(metric, analysis->total[FR_SIDE_BASE]);
    diff->head_total = fr_metric_amount(metric, analysis->total[FR_SIDE_HEAD]);
}

fr_status fr_gather_runs(fr_analysis *analysis, const bool *has_metric)
{
    const fr_profile *profile = analysis->profile;
    const fr_profile *history = analysis->inputs->history.profile;
    const fr_metric *metric = fr_analysed_metric(analysis);
    uint32_t own_runs = (uint32_t)profile->runs.count;
    analysis->exact = metric->nature == FR_EXACT;
    analysis->run_count = own_runs + (history ? (uint32_t)history->runs.count : 0);
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->runs, analysis->run_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->claims, analysis->graph->node_count));
    FR_TRY(FR_RESERVE(analysis->entries, 1)); /* so that even none have an address to count from */
    uint8_t untested = find_untested(analysis);
    source sources[2] = {{profile, analysis->diff->metric}};
    if (history)
        sources[1] = (source){history, fr_profile_same_metric(history, profile, analysis->diff->metric),
                              analysis->graph->end[0], own_runs};
    for (size_t i = 0; i < 2 && sources[i].profile; i++) {
        FR_TRY(start_runs(analysis, sources[i]));
        FR_TRY(add_rows(analysis, sources[i], untested));
    }
    analysis->diff->run_left_out = FR_NONE;
    for (uint32_t run = own_runs; run-- > 0;) {
        analysis->runs[run].side = has_metric[run] ? (uint8_t)profile->runs.at[run].side : FR_LEFT_OUT;
        analysis->diff->run_left_out = has_metric[run] ? analysis->diff->run_left_out : run;
    }
    FR_TRY(fr_list_sides(&analysis->sides, &analysis->arena, profile, has_metric));
    analysis->diff->pairs = analysis->sides.paired ? (uint32_t)analysis->sides.counts[0] : 0;
    FR_TRY(index_entries(analysis));
    if (metric->measure == FR_MEASURES_PROCESSOR)
        find_outsize_samples(analysis);
    state_sides(analysis);
    return FR_OK;
}
