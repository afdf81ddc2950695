/* Figures of whole runs: what `bench` measured, and the speed of all the code. They are tested by their
 * logarithms, as a machine that is slower multiplies them. */
#include "base/sort.h"
#include "compare/analysis.h"

/* The chance of any false finding in a comparison, and the part of it that goes to each test here. */
static const double FALSE_ALARMS = 0.005;
static const double WHOLE_SHARE = 0.2;

/* How far a whole run usually strays: alone, under live traffic, or beside its pair on one core; and how far
 * two builds differ anyway, when their runs took turns and when nothing is known of their order. */
static const double RUN_STRAY = 0.02;
static const double LOAD_STRAY = 0.15;
static const double TOGETHER_STRAY = 0.006;
static const double PAIRED_BIAS = 0.002;
static const double UNPAIRED_BIAS = 0.01;

double fr_alarm_chance(const fr_compare_options *options)
{
    return FALSE_ALARMS * (options->alarm_share > 0 ? options->alarm_share : 1);
}

static int compare_rounds(const void *context, uint32_t a, uint32_t b)
{
    const fr_run *runs = context;
    return FR_ORDER(runs[a].round, runs[b].round);
}

fr_status fr_list_sides(fr_sides *out, fr_arena *arena, const fr_profile *profile, const bool *wanted)
{
    const fr_run *runs = profile->runs.at;
    *out = (fr_sides){0};
    for (size_t side = 0; side < 2; side++) {
        FR_TRY(FR_ARENA_NEW(arena, out->ids[side], profile->runs.count));
        for (uint32_t run = 0; run < profile->runs.count; run++) {
            if (runs[run].side == side && (!wanted || wanted[run]))
                out->ids[side][out->counts[side]++] = run;
        }
        fr_sort_ids(out->ids[side], out->counts[side], compare_rounds, runs);
    }
    out->paired = out->counts[0] == out->counts[1];
    for (size_t i = 0; i < out->counts[0] && out->paired; i++)
        out->paired =
            runs[out->ids[0][i]].round > 0 && runs[out->ids[0][i]].round == runs[out->ids[1][i]].round;
    return FR_OK;
}

typedef struct {
    const fr_inputs *inputs;
    const fr_sides *sides;
    double *figures; /* for each run */
    double bias;     /* beside the usual */
    bool live;
} whole_runs;

/* Leaves *out without a change if a figure is missing. One run a side never differs. */
static fr_status test_figures(fr_total *out, fr_arena *scratch, whole_runs runs)
{
    const fr_sides *sides = runs.sides;
    fr_reading *readings[2];
    double means[2] = {0, 0};
    *out = (fr_total){0};
    for (size_t side = 0; side < 2; side++) {
        FR_TRY(FR_ARENA_NEW(scratch, readings[side], sides->counts[side]));
        for (size_t i = 0; i < sides->counts[side]; i++)
            means[side] += log(runs.figures[sides->ids[side][i]]) / (double)sides->counts[side];
        if (!isfinite(means[side]) || sides->counts[side] == 0)
            return FR_OK;
        /* Around 1, so that a stray is a part of the figure. */
        for (size_t i = 0; i < sides->counts[side]; i++)
            readings[side][i].cost = 1 + log(runs.figures[sides->ids[side][i]]) - means[side];
    }
    bool together = sides->paired && runs.inputs->profile->runs.at[sides->ids[0][0]].together;
    fr_noise noise;
    fr_estimate_noise(
        &noise, &(fr_noise_question){.base = {readings[FR_SIDE_BASE], sides->counts[FR_SIDE_BASE]},
                                     .head = {readings[FR_SIDE_HEAD], sides->counts[FR_SIDE_HEAD]},
                                     .paired = sides->paired,
                                     .prior = {together    ? TOGETHER_STRAY
                                               : runs.live ? LOAD_STRAY
                                                           : RUN_STRAY},
                                     .bias = hypot(sides->paired ? PAIRED_BIAS : UNPAIRED_BIAS, runs.bias)});
    double shift = means[FR_SIDE_HEAD] - means[FR_SIDE_BASE];
    double margin = fr_noise_margin(&noise, FR_OUTSIDE_INTERVAL);
    *out = (fr_total){
        .base = exp(means[FR_SIDE_BASE]),
        .head = exp(means[FR_SIDE_HEAD]),
        .change = expm1(shift),
        .low = expm1(shift - margin),
        .high = expm1(shift + margin),
        .detectable = expm1(fr_noise_margin(&noise, WHOLE_SHARE * fr_alarm_chance(runs.inputs->options)))};
    out->differs = fr_is_repeated(sides) && fabs(shift) > log1p(out->detectable);
    return FR_OK;
}

static double measured(const fr_run *run, fr_total_kind kind)
{
    if (kind == FR_TOTAL_ELAPSED)
        return run->together ? 0 : (double)run->elapsed_ns;
    return (double)(kind == FR_TOTAL_CPU ? run->cpu_ns : run->peak_bytes);
}

fr_status fr_compare_totals(fr_inputs *inputs)
{
    const fr_profile *profile = inputs->profile;
    fr_comparison *comparison = inputs->comparison;
    fr_sides sides;
    whole_runs runs = {inputs, &sides};
    FR_TRY(fr_list_sides(&sides, &inputs->arena, profile, NULL));
    FR_TRY(FR_ARENA_NEW(&inputs->arena, runs.figures, profile->runs.count));
    for (fr_total_kind kind = 0; kind < FR_TOTAL_KINDS; kind++) {
        fr_total *total = &comparison->totals[comparison->total_count];
        for (size_t run = 0; run < profile->runs.count; run++)
            runs.figures[run] = measured(&profile->runs.at[run], kind);
        FR_TRY(test_figures(total, &inputs->arena, runs));
        total->kind = kind;
        comparison->total_count += total->base > 0;
    }
    return FR_OK;
}

const fr_total *fr_measured_total(const fr_analysis *analysis, fr_total_kind kind)
{
    const fr_comparison *comparison = analysis->inputs->comparison;
    fr_measure_kind measure = fr_analysed_metric(analysis)->measure;
    if (measure > FR_MEASURES_WALL || fr_is_in_bytes(analysis->profile, analysis->diff->metric) ||
        fr_profile_is_filtered(analysis->profile) || analysis->diff->basis != FR_BASIS_SCALED)
        return NULL;
    for (size_t i = 0; i < comparison->total_count; i++) {
        if (comparison->totals[i].kind == kind)
            return &comparison->totals[i];
    }
    return NULL;
}

/* What a run's functions mostly cost: per second if it is live, and otherwise in all. Where a sample has no
 * length, the time that the run took tells it, so that sampling faster is not slower. */
static double speed_of(const fr_analysis *analysis, const fr_run_facts *run)
{
    bool in_samples =
        fr_str_is(fr_profile_string(analysis->profile, fr_analysed_metric(analysis)->unit), "samples");
    double all = run->total + run->untested + run->idle;
    if (run->total <= 0)
        return 0;
    if (analysis->live)
        return run->speed / (run->idle > 0 || run->seconds <= 0 ? all : run->seconds);
    return in_samples && run->seconds > 0 ? run->speed * run->seconds / all : run->speed;
}

fr_status fr_test_speed(fr_total *out, fr_analysis *analysis, fr_total found)
{
    const fr_profile *profile = analysis->profile;
    const fr_total *cpu = fr_measured_total(analysis, FR_TOTAL_CPU);
    whole_runs runs = {analysis->inputs, &analysis->sides};
    FR_TRY(FR_ARENA_NEW(&analysis->arena, runs.figures, profile->runs.count));
    for (size_t i = 0; i < profile->runs.count; i++) {
        const fr_run *run = &profile->runs.at[i];
        runs.figures[i] = cpu ? (double)run->cpu_ns / (run->side == FR_SIDE_HEAD ? 1 + found.change : 1)
                              : speed_of(analysis, &analysis->runs[i]);
    }
    runs.live = analysis->live && !cpu;
    runs.bias = cpu ? (found.high - found.low) / 4 : 1 / sqrt(fmax(analysis->diff->sides[0].samples, 1));
    FR_TRY(test_figures(out, &analysis->arena, runs));
    if (cpu) {
        /* Samples can overstate a change. The clock then overrules nothing, as it names no function. */
        out->differs &= cpu->differs && cpu->change * out->change > 0;
        out->change *= 1 + found.change;
        out->low *= 1 + found.change;
        out->high *= 1 + found.change;
    }
    return FR_OK;
}

/* A run that is slower on the processor takes longer too. Taking that off leaves a steadier figure. */
fr_status fr_test_waiting(fr_total *out, fr_analysis *analysis)
{
    const fr_run *all = analysis->profile->runs.at;
    const fr_total *elapsed = fr_measured_total(analysis, FR_TOTAL_ELAPSED);
    whole_runs runs = {analysis->inputs, &analysis->sides};
    *out = (fr_total){0};
    if (!elapsed || !analysis->sides.paired)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, runs.figures, analysis->profile->runs.count));
    for (size_t i = 0; i < analysis->sides.counts[0]; i++) {
        const fr_run *base = &all[analysis->sides.ids[FR_SIDE_BASE][i]];
        const fr_run *head = &all[analysis->sides.ids[FR_SIDE_HEAD][i]];
        double cores = fmax((double)base->cpu_ns / (double)base->elapsed_ns, 1);
        double working = ((double)head->cpu_ns - (double)base->cpu_ns) / cores;
        runs.figures[base - all] = (double)base->elapsed_ns;
        runs.figures[head - all] = fmax((double)head->elapsed_ns - working, 1);
    }
    FR_TRY(test_figures(out, &analysis->arena, runs));
    out->kind = FR_TOTAL_ELAPSED;
    /* The time beside the processor's may be waiting for a core, which grows with the work. And in a program
     * that uses several cores, the added work may use one. */
    const fr_total *cpu = fr_measured_total(analysis, FR_TOTAL_CPU);
    double queued =
        cpu && cpu->change * out->change > 0 ? cpu->change * fabs(1 - cpu->base / elapsed->base) : 0;
    out->differs &=
        elapsed->change / out->change >= 0.5 && fabs(out->change) - fabs(queued) > out->detectable;
    out->change -= queued;
    return FR_OK;
}
