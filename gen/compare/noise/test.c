/* Tests the change in some stacks: puts their costs in groups of runs, and asks the noise estimate. */
#include "compare/analysis.h"
#include "compare/noise/series.h"

/* Code that is inlined also runs faster or slower. Unless runs show that, a move explains more than its size.
 */
static const double MOVE_ALLOWANCE = 1.5;
/* A cost is absent from a run that has less than this part of what every other has, and that part is so many
 * samples. */
static const double ABSENT = 0.15;
static const double ABSENT_SAMPLES = 6;
/* What slows the loading of code slows the rest of the start too. So it explains a cost that is under this
 * part on the other side, up to this part of its own change. */
static const double START_RATIO = 0.4;
static const double START_PART = 0.07;
/* A capture with more of its cost in loading code is a benchmark of that. */
static const double MOSTLY_LOADING = 0.8;
/* With so few points, a change that only an odd base explains still leaves the gate in doubt. */
enum { FEW_POINTS = 2 };
/* Noise seldom takes so many steps one way and none back. */
enum { STEPS_OF_GROWTH = 4 };

typedef struct {
    fr_noise sides; /* of head against base */
    fr_noise level; /* of head against base and the history's last level, if there is a history */
    /* Base's one run is either odd or the start of a level. Then `level` is the one before it. */
    bool base_is_alone;
} estimates;

/* A profiler that books a function to its caller for a whole run has no reading of it. */
static void drop_absent(fr_reading *runs, size_t *count, fr_readings other)
{
    size_t lowest = 0;
    double next = INFINITY;
    for (size_t i = 0; i < *count; i++)
        lowest = runs[i].cost < runs[lowest].cost ? i : lowest;
    for (size_t i = 0; i < *count; i++)
        next = i == lowest ? next : fmin(next, runs[i].cost);
    for (size_t i = 0; i < other.count; i++)
        next = fmin(next, other.at[i].cost);
    if (*count > 2 && runs[lowest].cost < ABSENT * next &&
        ABSENT * next > ABSENT_SAMPLES * runs[lowest].sample)
        runs[lowest] = runs[--*count];
}

/* An exact figure that grows or shrinks from commit to commit shows changes in the code, and no noise. */
static bool only_creeps(const fr_reading *series, size_t count)
{
    size_t steps[2] = {0, 0};
    for (size_t i = 1; i < count; i++)
        steps[series[i].cost > series[i - 1].cost] += series[i].cost != series[i - 1].cost;
    return FR_MIN(steps[0], steps[1]) == 0 && steps[0] + steps[1] >= STEPS_OF_GROWTH;
}

static void estimate(estimates *out, const fr_analysis *analysis, const fr_contents *held, fr_prior prior)
{
    const fr_sides *sides = &analysis->sides;
    fr_reading *series = held->runs + analysis->run_count;
    size_t earlier = 0;
    for (size_t run = analysis->profile->runs.count; run < analysis->run_count; run++) {
        if (analysis->runs[run].side == FR_EARLIER)
            series[earlier++] = held->runs[run];
    }
    earlier = analysis->exact && only_creeps(series, earlier) ? 0 : earlier;
    size_t count = earlier;
    for (int side = FR_SIDE_BASE; side >= FR_SIDE_HEAD; side--) {
        for (size_t i = 0; i < sides->counts[side]; i++)
            series[count++] = held->runs[sides->ids[side][i]];
    }
    size_t bases = sides->counts[FR_SIDE_BASE];
    fr_readings levels[FR_MOST_LEVELS];
    fr_noise_question question = {.base = {series + earlier, bases},
                                  .head = {series + earlier + bases, sides->counts[FR_SIDE_HEAD]},
                                  .paired = sides->paired,
                                  .others = levels,
                                  .prior = prior,
                                  .bias = analysis->exact ? 0 : analysis->bias};
    out->level.count = 0;
    if (!sides->paired && earlier == 0 && !analysis->exact) {
        drop_absent(series, &question.base.count, question.head);
        drop_absent(series + bases, &question.head.count, question.base);
    }
    if (earlier > 0) {
        size_t found = fr_find_levels(levels, (fr_readings){series, earlier + bases}, bases, prior);
        bool apart = levels[found - 1].count == bases;
        out->base_is_alone = apart && bases == 1;
        fr_noise_question of_level = question;
        of_level.other_count = found - 1 - out->base_is_alone;
        of_level.base = levels[of_level.other_count];
        /* One earlier run cannot make base the odd one. */
        if (!sides->paired && earlier > 1)
            fr_estimate_noise(&out->level, &of_level);
        levels[found - 1].count -= bases;
        question.other_count = found - apart;
    }
    fr_estimate_noise(&out->sides, &question);
}

/* What is left of a change in the direction of `sign`, once moves have explained what they can. */
static double unexplained(const fr_analysis *analysis, double change, double moved, double sign)
{
    return sign * change -
           fmax(sign * moved, 0) * (analysis->diff->evidence == FR_EVIDENCE_ASSUMED ? MOVE_ALLOWANCE : 1);
}

/* A history is the better measure of what the cost was, but head must differ from base too. */
static double chance_of(const fr_analysis *analysis, const estimates *noise, const fr_test *test,
                        double delta)
{
    double sign = delta > 0 ? 1 : -1;
    double chance = fr_noise_chance(
        &noise->sides, unexplained(analysis, noise->sides.head - noise->sides.base, test->moved, sign));
    if (noise->level.count == 0 || chance > FR_OUTSIDE_INTERVAL)
        return chance;
    double change = unexplained(analysis, noise->level.head - noise->level.base, test->moved, sign);
    return fmax(fr_noise_chance(&noise->level, change), noise->base_is_alone ? chance : 0);
}

/* In a program that runs to its end, a burst of compiled code is a phase that every run has. So is any burst
 * that repeated runs agree on. */
static bool may_burst(const fr_analysis *analysis, const fr_contents *held, fr_pair cost)
{
    return analysis->live || (!fr_is_repeated(&analysis->sides) &&
                              fr_larger(held->work[FR_WORK_COMPILED]) < fr_larger(cost) / 2);
}

/* Whether a cost, of which this part is loading code, is mostly a start before the real work. */
static bool is_start(const fr_analysis *analysis, double loading)
{
    return loading > 0.5 && fr_smaller(analysis->loading) < MOSTLY_LOADING * fr_smaller(analysis->whole);
}

static fr_status test_contents(fr_test *out, fr_analysis *analysis, const fr_stacks *stacks,
                               fr_contents *held)
{
    double delta = fr_delta(stacks->cost);
    double sign = delta > 0 ? 1 : -1;
    double uneven = 0;
    for (size_t run = 0; run < analysis->profile->runs.count; run++)
        uneven +=
            held->runs[run].bursts / pow(analysis->diff->sides[analysis->profile->runs.at[run].side].runs, 2);
    double loading = fr_delta(held->work[FR_WORK_LOADING]);
    if (analysis->diff->evidence == FR_EVIDENCE_ASSUMED &&
        fr_smaller(stacks->cost) < START_RATIO * fr_larger(stacks->cost))
        held->moved += sign * START_PART * fmax(sign * (fr_delta(analysis->loading) - loading), 0);
    fr_prior prior = fr_prior_of(analysis, held, stacks->cost);
    estimates noise;
    *out = (fr_test){.moved = sign * fmin(fmax(sign * held->moved, 0), fabs(delta))};
    out->one_end = fabs(held->moved_whole) >= analysis->min_change && held->moved_whole != 0;
    out->loading = is_start(analysis, loading / delta);
    estimate(&noise, analysis, held, prior);
    out->chance = chance_of(analysis, &noise, out, delta);
    /* Bursts take long to find. They only widen assumed noise, but may explain how far runs strayed. */
    double in_reach =
        analysis->diff->evidence == FR_EVIDENCE_ASSUMED ? analysis->chance : FR_OUTSIDE_INTERVAL;
    if (out->chance < in_reach && may_burst(analysis, held, stacks->cost)) {
        FR_TRY(fr_add_bursts(held->runs, analysis, stacks));
        estimate(&noise, analysis, held, prior);
        out->chance = chance_of(analysis, &noise, out, delta);
    }
    out->counted = unexplained(analysis, delta, out->moved, sign) >
                   FR_SURE_DEVIATIONS * hypot(fr_count_deviation(analysis, stacks->cost), sqrt(uneven));
    if (out->counted || out->chance < FR_OUTSIDE_INTERVAL) {
        out->interval = fr_noise_margin(&noise.sides, FR_OUTSIDE_INTERVAL);
        out->margin = fr_noise_margin(noise.level.count > 0 ? &noise.level : &noise.sides, analysis->chance);
    }
    out->odd_base = analysis->diff->history_used > FEW_POINTS && noise.level.count > 0 &&
                    fabs(noise.level.head - noise.level.base) < fabs(delta) / 2;
    return FR_OK;
}

fr_status fr_test_stacks(fr_test *out, fr_analysis *analysis, const fr_stacks *stacks)
{
    fr_contents held;
    FR_TRY(fr_read_stacks(&held, analysis, stacks));
    fr_status status = test_contents(out, analysis, stacks, &held);
    fr_free(held.runs);
    return status;
}

/* Noise grows with the cost, so head's runs are moved up to the last answer a few times. */
fr_status fr_least_growth(double *out, const fr_analysis *analysis, const fr_stacks *stacks)
{
    fr_contents held;
    estimates noise;
    FR_TRY(fr_read_stacks(&held, analysis, stacks));
    fr_prior prior = fr_prior_of(analysis, &held, stacks->cost);
    double shift = -fr_delta(stacks->cost);
    bool loads = is_start(analysis, fr_larger(held.work[FR_WORK_LOADING]) / fr_larger(stacks->cost));
    *out = loads ? NAN : 0;
    for (int step = 0; step < 4 && !loads; step++) {
        for (size_t i = 0; i < analysis->sides.counts[FR_SIDE_HEAD]; i++) {
            fr_reading *run = &held.runs[analysis->sides.ids[FR_SIDE_HEAD][i]];
            run->cost = fmax(run->cost + shift, step == 0 ? run->sample : 0);
        }
        estimate(&noise, analysis, &held, prior);
        shift = fr_noise_margin(noise.level.count > 0 ? &noise.level : &noise.sides, analysis->chance) - *out;
        *out += shift;
    }
    fr_free(held.runs);
    return FR_OK;
}
