/* What one run can tell about its own noise: samples that come in bursts vary more than their count says. */
#include "compare/analysis.h"

enum { SLICES = 16 };
/* Sixteen slices measure counting noise only roughly, so this much of it is taken off their variance. */
static const double COUNTING_ALLOWANCE = 1.6;
/* In a program that runs to its end, a large burst is a phase that every run has. So bursts add no more
 * variance than counting this part of all samples would. */
static const double LARGEST_BURST = 0.15;
/* Under live traffic, a few bursts say little about how many there might have been. */
static const double UNSEEN_BURSTS = 1.5;

struct fr_slices {
    uint64_t first_tick, last_tick;
    double all[SLICES], own[SLICES];
};

static size_t slice_of(const fr_slices *run, uint64_t tick)
{
    double part = (double)(tick - run->first_tick) / ((double)(run->last_tick - run->first_tick) + 1);
    return FR_MIN((size_t)(part * SLICES), SLICES - 1);
}

static fr_status group_moments(fr_inputs *inputs)
{
    const fr_profile *profile = inputs->profile;
    uint32_t *rows = NULL;
    FR_TRY(FR_NEW(rows, profile->timeline.count));
    for (size_t i = 0; i < profile->timeline.count; i++)
        rows[i] = profile->timeline.at[i].row;
    fr_status status =
        fr_groups_new(&inputs->moments, &inputs->arena, rows, profile->timeline.count, profile->rows.count);
    fr_free(rows);
    return status;
}

static fr_status slice_runs(fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    if (!analysis->inputs->moments.at)
        FR_TRY(group_moments(analysis->inputs));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->slices, profile->runs.count));
    for (size_t run = 0; run < profile->runs.count; run++)
        analysis->slices[run].first_tick = UINT64_MAX;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < profile->timeline.count; i++) {
            const fr_moment *moment = &profile->timeline.at[i];
            const fr_row *row = &profile->rows.at[moment->row];
            fr_slices *run = &analysis->slices[fr_row_run(profile, row)];
            if (pass == 0) {
                run->first_tick = FR_MIN(run->first_tick, moment->tick);
                run->last_tick = FR_MAX(run->last_tick, moment->tick);
            } else if (row->metric == analysis->diff->metric && !row->idle) {
                run->all[slice_of(run, moment->tick)] += (double)moment->value;
            }
        }
    }
    return FR_OK;
}

static void add_span(const fr_analysis *analysis, fr_node_span span)
{
    for (uint32_t i = analysis->first_entry[span.from]; i < analysis->first_entry[span.to]; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        if (analysis->claims[entry->node])
            continue;
        fr_slices *run = &analysis->slices[entry->run];
        FR_EACH_IN_GROUP (at, analysis->inputs->moments, entry->row) {
            const fr_moment *moment = &analysis->profile->timeline.at[*at];
            run->own[slice_of(run, moment->tick)] += (double)moment->value;
        }
    }
}

/* Steps between neighbouring slices show bursts, and hardly show a trend such as warming up. */
static double burst_variance(const fr_analysis *analysis, const fr_run_facts *run, const fr_slices *slices)
{
    double cost = 0;
    for (size_t i = 0; i < SLICES; i++)
        cost += slices->own[i];
    /* With a basis that keeps changes in load, a burst of everything is noise too. */
    fr_basis basis = analysis->diff->basis;
    bool keeps_load = analysis->live && (basis == FR_BASIS_ABSOLUTE || basis == FR_BASIS_RATE);
    double share = keeps_load ? 0 : cost / (run->total + run->untested);
    double steps = 0;
    double largest = 0;
    for (size_t i = 1; i < SLICES; i++) {
        double step = slices->own[i] - slices->own[i - 1] - share * (slices->all[i] - slices->all[i - 1]);
        steps += step * step;
        largest = fmax(largest, step * step);
    }
    /* A burst goes up and down again. One step alone is the start or the end of a phase. */
    steps -= analysis->live ? 0 : largest;
    double variance = steps / 2 * SLICES / (SLICES - 1) - COUNTING_ALLOWANCE * cost * run->period;
    return fmax(analysis->live ? UNSEEN_BURSTS * variance
                               : fmin(variance, LARGEST_BURST * run->total * run->period),
                0);
}

fr_status fr_add_bursts(fr_reading *runs, fr_analysis *analysis, const fr_stacks *stacks)
{
    const fr_profile *profile = analysis->profile;
    if (analysis->exact || profile->timeline.count == 0)
        return FR_OK;
    if (!analysis->slices)
        FR_TRY(slice_runs(analysis));
    for (size_t i = 0; i < stacks->spans.count; i++) {
        if (stacks->spans.at[i].from < profile->nodes.count)
            add_span(analysis, stacks->spans.at[i]);
    }
    for (size_t i = 0; i < profile->runs.count; i++) {
        const fr_run_facts *run = &analysis->runs[i];
        if (run->total > 0 && !profile->runs.at[i].order_only)
            runs[i].bursts += burst_variance(analysis, run, &analysis->slices[i]) * run->factor * run->factor;
        memset(analysis->slices[i].own, 0, sizeof analysis->slices[i].own);
    }
    return FR_OK;
}
