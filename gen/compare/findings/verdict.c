/* The limits that a change must pass, and from findings to a verdict or the reason to give none. */
#include "base/sort.h"
#include "compare/analysis.h"

/* Defaults of --min-change. */
static const double SAMPLED_MIN_CHANGE = 0.005;
static const double EXACT_MIN_CHANGE = 0.01;
/* Small functions stray without limit. So in few samples the default is this many deviations of counting all.
 */
static const double WHOLE_DEVIATIONS = 0.85;
/* The chance of a false finding is shared among the functions that have so many samples. */
enum { SAMPLES_TO_TEST = 16, FEWEST_TESTS = 20 };
/* What would have shown is judged by a few functions near this part of the total, the program's own first. */
enum { TYPICAL_FUNCTIONS = 5, CANDIDATES = 20, FAR_FROM_TYPICAL = 5 };
static const double TYPICAL_PART = 0.03;
/* Captures that cannot show a change of this size say nothing. */
static const double BLIND = 0.2;

const char *fr_verdict_name(fr_verdict verdict)
{
    static const char *const names[] = {"unchanged", "regression", "improvement", "mixed", "inconclusive"};
    return names[verdict];
}

const char *fr_finding_status_name(fr_finding_status status)
{
    static const char *const names[] = {"changed", "new", "removed"};
    return names[status];
}

fr_str fr_finding_name(const fr_comparison *comparison, const fr_finding *finding)
{
    return finding->function == FR_NONE ? FR_STR("(whole program)") : comparison->names[finding->function];
}

/* In stored values. A size says nothing about a metric that is not in bytes. */
static double threshold_value(const fr_analysis *analysis, fr_threshold threshold, double otherwise)
{
    if (!threshold.given ||
        (threshold.in_bytes && !fr_is_in_bytes(analysis->profile, analysis->diff->metric)))
        return otherwise;
    return threshold.amount * (threshold.in_bytes ? 1 / fr_metric_amount(fr_analysed_metric(analysis), 1)
                                                  : analysis->total[FR_SIDE_BASE]);
}

bool fr_is_over_gate(const fr_analysis *analysis, double change)
{
    return change > analysis->gate * (1 + 1e-9);
}

/* A gate can see all that it is asked to stop, as far as the samples allow. */
static double usual_min_change(const fr_analysis *analysis, fr_pair total)
{
    double part = analysis->exact ? EXACT_MIN_CHANGE : SAMPLED_MIN_CHANGE;
    double usual = fmin(part * (total.base > 0 ? total.base : total.head), analysis->gate);
    double base_step = fr_sample_step(analysis, FR_SIDE_BASE) / (1 + analysis->diff->history_used);
    double step = (base_step + fr_sample_step(analysis, FR_SIDE_HEAD)) / 2;
    /* Pairs are made to find small changes, and their clumps are well measured. */
    step /= analysis->sides.paired ? analysis->clump : 1;
    return analysis->diff->no_stacks ? usual : fmax(usual, WHOLE_DEVIATIONS * sqrt(fr_smaller(total) * step));
}

void fr_set_limits(fr_analysis *analysis)
{
    const fr_compare_options *options = analysis->inputs->options;
    fr_diff *diff = analysis->diff;
    fr_pair total = {analysis->total[FR_SIDE_BASE], analysis->total[FR_SIDE_HEAD] * diff->scale};
    analysis->whole = analysis->functions[analysis->graph->root].total;
    analysis->gate = threshold_value(analysis, options->fail_over, INFINITY);
    analysis->min_change = threshold_value(analysis, options->min_change, usual_min_change(analysis, total));
    diff->min_change = analysis->min_change / total.base;

    double least = fmax(analysis->min_change, SAMPLES_TO_TEST * fr_sample_step(analysis, FR_SIDE_BASE));
    size_t tests = 0;
    for (uint32_t function = 0; function < analysis->graph->root; function++)
        tests += fr_larger(analysis->functions[function].self) >= least;
    analysis->chance = fr_alarm_chance(options) / (double)FR_MAX(tests, FEWEST_TESTS);

    bool repeated = diff->sides[0].runs + diff->sides[1].runs > 2 || diff->history_used > 0;
    diff->evidence = repeated          ? FR_EVIDENCE_MEASURED
                     : analysis->exact ? FR_EVIDENCE_EXACT
                                       : FR_EVIDENCE_ASSUMED;
    /* With no work on one side there is nothing to scale by. An empty side needs no scale. */
    diff->doubt_side = total.base <= 0 ? FR_SIDE_BASE : FR_SIDE_HEAD;
    if (diff->basis == FR_BASIS_SCALED && (diff->empty_side ? fr_larger(total) : fr_smaller(total)) == 0 &&
        !fr_measured_total(analysis, FR_TOTAL_CPU))
        diff->doubt = FR_DOUBT_NO_WORK;
    for (size_t run = 0; run < analysis->profile->runs.count; run++)
        diff->doubt = analysis->profile->runs.at[run].overlong ? FR_DOUBT_OVERLONG : diff->doubt;
}

/* Keeps `count` values in descending order of their keys. */
static void insert(fr_keyed *largest, size_t count, fr_keyed one)
{
    for (size_t i = 0; i < count; i++) {
        if (one.key > largest[i].key) {
            fr_keyed displaced = largest[i];
            largest[i] = one;
            one = displaced;
        }
    }
}

static fr_status find_detectable(fr_analysis *analysis, fr_stacks *stacks)
{
    double whole = analysis->total[FR_SIDE_BASE];
    fr_keyed typical[CANDIDATES] = {{0}};
    fr_keyed margins[TYPICAL_FUNCTIONS] = {{0}};
    for (uint32_t function = 0; function <= analysis->graph->root; function++) {
        double part = analysis->functions[function].total.base / whole;
        double likeness = fmin(part / TYPICAL_PART, TYPICAL_PART / part) *
                          (fr_is_own_code(analysis->graph, function) ? 1 : TYPICAL_PART);
        if (part > 0)
            insert(typical, FR_LENGTH(typical), (fr_keyed){1 + (uint64_t)(1e9 * likeness), function});
    }
    size_t count = 0;
    uint64_t least = 0; /* set by the most typical one */
    for (size_t i = 0; i < FR_LENGTH(typical) && count < TYPICAL_FUNCTIONS && typical[i].key > least; i++) {
        double growth = 0;
        stacks->id = typical[i].id;
        FR_TRY(fr_list_stacks(stacks, analysis));
        FR_TRY(fr_least_growth(&growth, analysis, stacks));
        if (isnan(growth))
            continue;
        least = count++ ? least : typical[i].key / FAR_FROM_TYPICAL;
        insert(margins, TYPICAL_FUNCTIONS, (fr_keyed){(uint64_t)(1e9 * fmin(growth / whole, 1e9))});
    }
    uint64_t median = margins[count / 2].key;
    analysis->diff->detectable = fmax((double)median / 1e9, analysis->diff->min_change);
    return FR_OK;
}

fr_status fr_find_detectable(fr_analysis *analysis)
{
    fr_stacks stacks = {FR_SCOPE_FUNCTION};
    const fr_total *cpu = fr_measured_total(analysis, FR_TOTAL_CPU);
    analysis->diff->detectable = NAN;
    if (analysis->diff->no_stacks && cpu) {
        analysis->diff->detectable = fmax(cpu->detectable, analysis->diff->min_change);
        return FR_OK;
    }
    fr_status status = analysis->total[FR_SIDE_BASE] > 0 ? find_detectable(analysis, &stacks) : FR_OK;
    fr_free(stacks.spans.at);
    return status;
}

bool fr_depends_on_scale(fr_analysis *analysis)
{
    fr_diff *diff = analysis->diff;
    for (size_t i = 0; i < diff->findings.count && diff->other_speed > 0 && !analysis->lone; i++) {
        if (diff->findings.at[i].delta * log(diff->speed) < 0)
            diff->doubt = FR_DOUBT_TWO_SCALES;
    }
    return diff->doubt == FR_DOUBT_TWO_SCALES;
}

/* Whether the captures may hide a rise that, with the findings, would pass the gate or be very large. */
static fr_doubt find_doubt(const fr_analysis *analysis)
{
    const fr_diff *diff = analysis->diff;
    double whole = analysis->total[FR_SIDE_BASE];
    double limit = fmin(fmax(BLIND, diff->min_change), analysis->gate / whole) * (1 + 1e-9);
    double gained = diff->net_delta < 0 ? -diff->net_high : 0;
    bool found = diff->findings.count > 0;
    if (!found && diff->empty_side && !analysis->exact && whole + analysis->total[FR_SIDE_HEAD] > 0)
        return FR_DOUBT_EMPTY_SIDE;
    if (diff->sides[FR_SIDE_HEAD].kernel > limit)
        return FR_DOUBT_KERNEL;
    if (diff->near_miss.change > limit && diff->near_miss.high - gained > limit)
        return FR_DOUBT_NEAR_MISS;
    if (!found && analysis->lone && !fr_measured_total(analysis, FR_TOTAL_CPU) &&
        diff->speed - 1 > fmin(limit, diff->detectable))
        return FR_DOUBT_NO_SCALE;
    return diff->detectable - gained > limit && (!found || isfinite(analysis->gate)) ? FR_DOUBT_TOO_NOISY
                                                                                     : FR_NO_DOUBT;
}

void fr_judge(fr_analysis *analysis)
{
    fr_diff *diff = analysis->diff;
    bool more = false;
    bool less = false;
    for (size_t i = 0; i < diff->findings.count; i++)
        *(diff->findings.at[i].delta > 0 ? &more : &less) = true;
    diff->gate_failed =
        fr_is_over_gate(analysis, diff->net_delta / fr_metric_amount(fr_analysed_metric(analysis), 1));
    if (diff->doubt == FR_NO_DOUBT && !diff->gate_failed && !(more && isinf(analysis->gate)))
        diff->doubt = find_doubt(analysis);
    diff->verdict = more                         ? (less ? FR_MIXED : FR_REGRESSION)
                    : diff->doubt != FR_NO_DOUBT ? FR_INCONCLUSIVE
                    : less                       ? FR_IMPROVEMENT
                                                 : FR_UNCHANGED;
    diff->gate_failed |= diff->doubt != FR_NO_DOUBT && analysis->inputs->options->fail_inconclusive;
}
