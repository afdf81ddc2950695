#include "compare/trend/window.h"

#include "base/sort.h"
#include "profile/build.h"

enum {
    MOST_POINTS = 20, /* on a side */
    FEW_POINTS = 4    /* a side keeps this many if it can, even past another function's change */
};

bool fr_bounds_equal(fr_bounds a, fr_bounds b)
{
    return memcmp(a.from, b.from, sizeof a.from) == 0 && memcmp(a.to, b.to, sizeof a.to) == 0 &&
           a.left_out == b.left_out;
}

fr_bounds fr_bounds_of(const fr_trend_work *work, const fr_shift *shift)
{
    uint32_t start = shift->at - FR_MIN(shift->at, MOST_POINTS);
    uint32_t end = FR_MIN((uint32_t)work->trend->points_used, shift->until + MOST_POINTS);
    /* A series' own shifts end a level sooner, and even less clear ones, as when this one is reverted. */
    double least_own = FR_MIN(FR_CLEAR_STRENGTH, shift->strength) * 0.6;
    for (size_t i = 0; i < work->shifts.count && work->shifts.at[i].strength >= least_own; i++) {
        const fr_shift *other = &work->shifts.at[i];
        uint32_t gap = other->series == shift->series ? 0 : FEW_POINTS;
        if (other == shift || (gap > 0 && other->strength < FR_CLEAR_STRENGTH))
            continue;
        if (other->at < shift->at && (gap == 0 || other->until + gap <= shift->at))
            start = FR_MAX(start, FR_MIN(other->until, shift->at - 1));
        if (other->at > shift->at && (gap == 0 || other->at >= shift->until + gap))
            end = FR_MIN(end, FR_MAX(other->at, shift->until + 1));
    }
    /* A creep may leave no level to compare, and then its ends serve. */
    uint32_t reach = (shift->until - shift->at) / 3;
    uint32_t wanted = FR_MAX(FEW_POINTS, FR_MIN(reach, MOST_POINTS));
    uint32_t base_end = FR_MAX(shift->at, FR_MIN(start + wanted, shift->at + reach));
    uint32_t head_start = FR_MIN(shift->until, FR_MAX(end - FR_MIN(end, wanted), shift->until - reach));
    return (fr_bounds){{[FR_SIDE_BASE] = start, [FR_SIDE_HEAD] = head_start},
                       {[FR_SIDE_BASE] = base_end, [FR_SIDE_HEAD] = end},
                       shift->left_out};
}

static fr_status add_side(fr_window *window, uint32_t *runs, const fr_trend_work *work,
                          const fr_bounds *places, fr_side side)
{
    const fr_history *history = work->trend->history;
    window->first[side] = work->points[places->from[side]];
    window->last[side] = work->points[places->to[side] - 1];
    for (uint32_t place = places->from[side]; place < places->to[side]; place++) {
        const fr_point *point = &history->points.at[work->points[place]];
        if (places->left_out && places->left_out[place] && places->to[side] - places->from[side] > 2)
            continue;
        for (uint32_t run = point->first_run; run < point->first_run + point->run_count; run++) {
            if (work->run_counts[run])
                FR_TRY(fr_profile_add_run(window->profile, &runs[run], side));
            window->pruned |= work->run_counts[run] && history->runs.at[run].pruned;
        }
    }
    return FR_OK;
}

static fr_status fill(fr_window *window, uint32_t *runs, const fr_trend_work *work, const fr_bounds *places)
{
    const fr_profile *from = work->trend->history->profile;
    memset(runs, 0xFF, from->runs.count * sizeof *runs);
    FR_TRY(fr_profile_new(&window->profile, true));
    FR_TRY(add_side(window, runs, work, places, FR_SIDE_BASE));
    FR_TRY(add_side(window, runs, work, places, FR_SIDE_HEAD));
    FR_TRY(fr_copy_runs(window->profile, &(fr_run_copy){from, runs}));
    return fr_profile_finish(window->profile, 1);
}

fr_status fr_window_new(fr_window **out, const fr_trend_work *work, const fr_bounds *places)
{
    fr_trend *trend = work->trend;
    uint32_t *runs = NULL;
    FR_TRY(FR_ARENA_NEW(&trend->arena, *out, 1));
    FR_TRY(FR_PUSH(trend->windows, *out));
    fr_status status = FR_NEW(runs, trend->history->runs.count) ?: fill(*out, runs, work, places);
    fr_free(runs);
    return status;
}

fr_status fr_window_compare(fr_comparison **out, const fr_trend_work *work, const fr_window *window,
                            double alarm_share)
{
    const fr_trend *trend = work->trend;
    const fr_compare_options *given = work->options;
    fr_compare_options options = {
        .basis = given->basis, .min_change = given->min_change, .alarm_share = alarm_share};
    uint32_t metric = fr_profile_same_metric(window->profile, trend->history->profile, trend->metric);
    return fr_comparison_new(out, window->profile, metric, &options, work->error);
}

/* A window's functions are some of the history's, which are in the order of their names. */
uint32_t fr_function_in_history(const fr_trend *trend, const fr_window *window, uint32_t function)
{
    const fr_profile *profile = trend->history->profile;
    const fr_function *wanted = &window->profile->functions.at[function];
    size_t low = 0;
    FR_BISECT(low, profile->functions.count,
              fr_str_compare(profile->functions.at[low].name, wanted->name) < 0);
    uint32_t found = FR_NONE;
    for (; low < profile->functions.count && fr_str_equal(profile->functions.at[low].name, wanted->name);
         low++) {
        const fr_function *one = &profile->functions.at[low];
        if (found == FR_NONE ||
            (fr_str_equal(one->module, wanted->module) && fr_str_equal(one->variant, wanted->variant)))
            found = (uint32_t)low;
    }
    return found;
}

bool fr_finding_names(const fr_trend *trend, const fr_window *window, const fr_finding *finding,
                      uint32_t function)
{
    if (finding->function == FR_NONE || function == FR_NONE)
        return finding->function == function;
    return fr_function_in_history(trend, window, finding->function) == function ||
           (finding->callee != FR_NONE && fr_function_in_history(trend, window, finding->callee) == function);
}

bool fr_finding_lies_in(const fr_trend *trend, const fr_window *window, const fr_finding *finding,
                        uint32_t function)
{
    for (size_t i = 0; i < finding->path_length && function != FR_NONE; i++) {
        if (fr_function_in_history(trend, window, finding->path[i]) == function)
            return true;
    }
    return fr_finding_names(trend, window, finding, function);
}

void fr_stretch_to_whole(fr_finding *finding, const fr_shift *shift, const fr_bounds *places)
{
    double progress[2] = {0, 0};
    for (int side = 0; side < 2; side++) {
        for (uint32_t place = places->from[side]; place < places->to[side]; place++)
            progress[side] += fr_shift_progress(shift->at, shift->until, place);
        progress[side] /= places->to[side] - places->from[side];
    }
    double stretch = 1 / (progress[FR_SIDE_HEAD] - progress[FR_SIDE_BASE]);
    finding->delta *= stretch;
    finding->base = FR_MAX(finding->base - finding->delta * progress[FR_SIDE_BASE], 0);
    finding->change *= stretch;
    finding->low *= stretch;
    finding->high *= stretch;
}

void fr_window_clear(fr_window *window)
{
    fr_comparison_free(window->comparison);
    fr_profile_free(window->profile);
}

bool fr_change_meets(const fr_trend_work *work, const fr_change *change, const fr_shift *shift)
{
    uint32_t before = work->points[shift->at - FR_MIN(shift->at, FR_NEAR)];
    uint32_t after = work->points[FR_MIN(shift->until + FR_NEAR, work->trend->points_used - 1)];
    return change->at <= after && change->until >= before && change->finding.delta * shift->size > 0;
}
