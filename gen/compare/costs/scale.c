/* Puts every run on base's scale, by the chosen basis. */
#include "base/text/units.h"
#include "compare/costs/ratio.h"

static const char *const basis_names[] = {"scaled", "absolute", "rate", "share", "per"};

const char *fr_basis_name(fr_basis basis)
{
    return basis_names[basis];
}

/* Memory does not depend on the machine's speed, so it compares as it is even when it was sampled. */
static fr_basis choose_basis(const fr_analysis *analysis)
{
    const fr_compare_options *options = analysis->inputs->options;
    fr_measure_kind measure = fr_analysed_metric(analysis)->measure;
    if (options->work[FR_SIDE_BASE] > 0)
        return FR_BASIS_PER;
    for (size_t i = 0; options->basis && i < FR_LENGTH(basis_names); i++) {
        if (strcmp(options->basis, basis_names[i]) == 0)
            return (fr_basis)i;
    }
    bool memory =
        fr_is_in_bytes(analysis->profile, analysis->diff->metric) ||
        (measure >= FR_MEASURES_LIVE && measure <= FR_MEASURES_ALLOCATED &&
         !fr_str_is(fr_profile_string(analysis->profile, fr_analysed_metric(analysis)->unit), "samples"));
    return analysis->exact || memory ? FR_BASIS_ABSOLUTE : FR_BASIS_SCALED;
}

static fr_status check_durations(const fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_run_facts *run = &analysis->runs[profile->captures.at[i].run];
        if (run->side != FR_LEFT_OUT && run->seconds <= 0)
            return FR_FAIL(analysis->error, FR_BAD_INPUT,
                           "%.*s: --basis rate needs the capture's duration, and it has none; give the "
                           "seconds as --per BASE,HEAD",
                           FR_STR_ARG(fr_profile_string(profile, profile->captures.at[i].file)));
    }
    return FR_OK;
}

/* Each run is held against the mean of its own side, and a history's against base. Then the sides meet. */
static fr_status find_speeds(fr_ratio *sides, fr_analysis *analysis)
{
    fr_parts parts;
    double *means[2];
    FR_TRY(fr_split_costs(&parts, analysis));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, means[0], parts.count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, means[1], parts.count));
    for (size_t run = 0; run < analysis->run_count; run++) {
        uint8_t side = analysis->runs[run].side;
        for (size_t i = 0; i < parts.count && side < FR_EARLIER; i++)
            means[side][i] += parts.costs[run * parts.count + i] * analysis->factor[side];
    }
    fr_part_costs mean[2] = {{means[0], fr_sample_step(analysis, 0)},
                             {means[1], fr_sample_step(analysis, 1)}};
    FR_TRY(fr_common_ratio(sides, mean[FR_SIDE_BASE], mean[FR_SIDE_HEAD], parts.count));
    for (size_t i = 0; i < analysis->run_count; i++) {
        fr_run_facts *run = &analysis->runs[i];
        fr_ratio own;
        FR_TRY(fr_common_ratio(&own, mean[run->side == FR_SIDE_HEAD ? FR_SIDE_HEAD : FR_SIDE_BASE],
                               (fr_part_costs){parts.costs + i * parts.count, run->period}, parts.count));
        run->speed = own.ratio * (run->side == FR_SIDE_HEAD ? sides->ratio : 1);
    }
    return FR_OK;
}

static void overrule_speed(fr_analysis *analysis, double speed)
{
    for (size_t i = 0; i < analysis->run_count; i++)
        analysis->runs[i].speed *= analysis->runs[i].side == FR_SIDE_HEAD ? speed / analysis->diff->speed : 1;
    analysis->diff->speed = speed;
    analysis->diff->other_speed = 0;
    analysis->lone = false;
}

/* The least part of base's processor time that its samples stand for. A package manager's time, or a
 * runtime's start, has none. */
static double sampled_part(const fr_analysis *analysis, const fr_total *cpu)
{
    const fr_metric *metric = fr_analysed_metric(analysis);
    double unit = fr_unit_seconds(fr_profile_string(analysis->profile, metric->unit));
    double seconds = 0;
    for (size_t i = 0; i < analysis->sides.counts[FR_SIDE_BASE]; i++) {
        const fr_run_facts *run = &analysis->runs[analysis->sides.ids[FR_SIDE_BASE][i]];
        double busy = run->total + run->untested;
        seconds += unit > 0 ? fr_metric_amount(metric, busy) * unit
                            : run->seconds * busy / fmax(busy + run->idle, 1);
    }
    return seconds > 0 ? fmin(1e9 * seconds * analysis->factor[FR_SIDE_BASE] / cpu->base, 1) : 1;
}

/* The speed nearest to `likeliest` at which the samples change by what the clock has shown. */
static double speed_by_clock(double likeliest, double sampled, double change, double part)
{
    double ends[2] = {sampled / (1 + change), sampled / fmax(1 + change / part, 0)};
    return fmin(fmax(likeliest, fmin(ends[0], ends[1])), fmax(ends[0], ends[1]));
}

/* When two ratios fit, repeated runs can show that the larger change is in the code, and not the machine.
 * And no ratio may make a change larger than the clock has shown it. */
static fr_status settle_speed(fr_analysis *analysis, fr_ratio sides)
{
    fr_diff *diff = analysis->diff;
    diff->speed = sides.ratio;
    if (diff->basis != FR_BASIS_SCALED || diff->empty_side)
        return FR_OK;
    analysis->bias = sides.lone ? 0 : sides.deviation;
    analysis->spread = sides.spread;
    analysis->lone = sides.lone;
    diff->other_speed = sides.lone ? 1 : sides.other;
    if (diff->no_stacks)
        return FR_OK;
    const fr_total *cpu = fr_measured_total(analysis, FR_TOTAL_CPU);
    double sampled = analysis->total[FR_SIDE_HEAD] / analysis->total[FR_SIDE_BASE];
    fr_total speed;
    FR_TRY(fr_test_speed(&speed, analysis, (fr_total){0}));
    /* What the runs did not measure as time, such as another rate of sampling, is still cancelled. */
    double rescaled = sampled / sides.ratio - 1;
    double part = cpu ? sampled_part(analysis, cpu) : 1;
    bool overstated = cpu && (cpu->change > 0 ? rescaled * part > cpu->high : rescaled * part < cpu->low);
    if (cpu && cpu->differs && sampled > 0 && (diff->other_speed > 0 || overstated))
        overrule_speed(analysis, speed_by_clock(diff->other_speed > 0 ? diff->other_speed : sides.ratio,
                                                sampled, cpu->change, part));
    else if (diff->other_speed > 0 && speed.differs && speed.change * log(sides.ratio) > 0)
        overrule_speed(analysis, sides.lone ? sides.ratio / (1 + speed.change) : sides.other);
    return FR_OK;
}

/* What the basis divides a run by. A history does not say how much work its runs did. */
static double size_of(const fr_analysis *analysis, const fr_run_facts *run)
{
    const double *work = analysis->inputs->options->work;
    switch (analysis->diff->basis) {
    case FR_BASIS_SCALED:
        return run->speed;
    case FR_BASIS_RATE:
        return run->seconds;
    case FR_BASIS_SHARE:
        return run->total;
    case FR_BASIS_PER:
        return run->side < FR_EARLIER ? work[run->side] : work[FR_SIDE_BASE] * run->speed;
    default:
        return 1;
    }
}

static fr_status set_factors(fr_analysis *analysis)
{
    fr_diff *diff = analysis->diff;
    double mean[2] = {0, 0};
    for (const fr_run_facts *run = analysis->runs; run < analysis->runs + analysis->run_count; run++) {
        if (run->side < FR_EARLIER)
            mean[run->side] += size_of(analysis, run) * analysis->factor[run->side];
    }
    diff->scale = mean[0] > 0 && mean[1] > 0 ? mean[FR_SIDE_BASE] / mean[FR_SIDE_HEAD] : 1;
    if (diff->basis == FR_BASIS_SCALED)
        diff->scale = 1 / diff->speed;
    analysis->factor[FR_SIDE_HEAD] *= diff->scale;
    for (fr_run_facts *run = analysis->runs; run < analysis->runs + analysis->run_count; run++) {
        bool head = run->side == FR_SIDE_HEAD;
        double size = size_of(analysis, run);
        double usual = mean[head ? FR_SIDE_HEAD : FR_SIDE_BASE];
        run->factor = (size > 0 && usual > 0 ? usual / size : 1) * (head ? diff->scale : 1);
    }
    FR_TRY(
        FR_ARENA_NEW(&analysis->inputs->comparison->arena, analysis->factors, analysis->profile->runs.count));
    for (size_t run = 0; run < analysis->profile->runs.count; run++)
        analysis->factors[run] = analysis->factor[analysis->profile->runs.at[run].side];
    diff->factors = analysis->factors;
    return FR_OK;
}

fr_status fr_find_scale(fr_analysis *analysis)
{
    fr_ratio sides;
    analysis->diff->basis = choose_basis(analysis);
    if (analysis->diff->basis == FR_BASIS_RATE)
        FR_TRY(check_durations(analysis));
    FR_TRY(find_speeds(&sides, analysis));
    FR_TRY(fr_weigh_clumps(analysis, sides.ratio));
    if (analysis->clump > 1)
        FR_TRY(find_speeds(&sides, analysis));
    FR_TRY(settle_speed(analysis, sides));
    return set_factors(analysis);
}
