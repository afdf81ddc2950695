/* From findings to a verdict, and the reasons to give none. */
#include "base/sort.h"
#include "compare/study.h"

/* Shifts in the unresolved part: one that counts if named code vanished to match, and one that always does.
 */
static const double SUSPECT_SHIFT = 0.1;
static const double LARGE_SHIFT = 0.3;
/* A function of typical size is no larger than this part of the total. */
static const double LARGEST_TYPICAL = 0.05;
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

/* Costs by what is known of their function. */
typedef struct {
    fr_pair all, unresolved;
    fr_pair one_sided; /* named, and only on one side */
} census;

static void add_to_census(census *counts, const fr_study *study, uint32_t function, fr_pair cost)
{
    fr_pair_add(&counts->all, cost);
    if (fr_study_function(study, function)->flags & FR_FUNCTION_UNRESOLVED)
        fr_pair_add(&counts->unresolved, cost);
    else if (fr_is_one_sided(study, function))
        fr_pair_add(&counts->one_sided, cost);
}

static fr_pair parts_of(fr_pair some, fr_pair all)
{
    return (fr_pair){all.base > 0 ? some.base / all.base : NAN, all.head > 0 ? some.head / all.head : NAN};
}

/* The unresolved part also shifts when named code comes or goes, so the unresolved cost itself must have
 * moved. Gives by how much, or 0 unless its part shifted by `least_shift`. */
static double unresolved_move(const census *counts, double least_shift)
{
    double shift = fr_delta(parts_of(counts->unresolved, counts->all));
    double moved = fr_delta(counts->unresolved);
    return fabs(shift) >= least_shift && moved / shift >= fr_smaller(counts->all) / 2 ? moved : 0;
}

static bool lost_symbols(const census *counts)
{
    double moved = unresolved_move(counts, SUSPECT_SHIFT);
    return moved != 0 && (moved > 0 ? counts->one_sided.base : counts->one_sided.head) >= fabs(moved) / 3;
}

void fr_check_symbols(fr_study *study)
{
    census leaves = {0};
    census frames = {0};
    for (uint32_t function = 0; function < study->graph->root; function++) {
        add_to_census(&leaves, study, function, study->functions[function].self);
        if (fr_study_function(study, function)->kind != FR_KIND_PROCESS)
            add_to_census(&frames, study, function, study->functions[function].total);
    }
    fr_pair of_leaves = parts_of(leaves.unresolved, leaves.all);
    fr_pair of_frames = parts_of(frames.unresolved, frames.all);
    fr_side_facts *sides = study->diff->sides;
    sides[FR_SIDE_BASE].unresolved_leaves = of_leaves.base;
    sides[FR_SIDE_HEAD].unresolved_leaves = of_leaves.head;
    sides[FR_SIDE_BASE].unresolved_frames = of_frames.base;
    sides[FR_SIDE_HEAD].unresolved_frames = of_frames.head;
    /* An exact figure can shift a long way for real, as when the one leak in a stripped library is fixed. */
    study->symbols_lost = lost_symbols(&leaves) || lost_symbols(&frames) ||
                          (!study->exact && unresolved_move(&leaves, LARGE_SHIFT) != 0);
    study->symbols_lost_in = fr_delta(of_leaves) + fr_delta(of_frames) > 0 ? FR_SIDE_HEAD : FR_SIDE_BASE;
    fr_pair alone = parts_of(leaves.one_sided, leaves.all);
    study->shared = 1 - (isnan(alone.base + alone.head) ? 0 : fr_smaller(alone));
}

static int compare_self(const void *context, uint32_t a, uint32_t b)
{
    const fr_tally *functions = context;
    return FR_ORDER(functions[a].self.base, functions[b].self.base);
}

/* For a typical function: half of base's cost lies in smaller ones. */
fr_status fr_find_detectable(fr_study *study)
{
    double whole = study->total[FR_SIDE_BASE];
    double typical = 0;
    uint32_t *order = NULL;
    size_t count = 0;
    FR_TRY(FR_ARENA_NEW(&study->arena, order, study->graph->function_count));
    for (uint32_t function = 0; function < study->graph->function_count && !study->exact; function++) {
        if (study->functions[function].self.base > 0)
            order[count++] = function;
    }
    FR_TRY(fr_sort_ids(order, count, compare_self, study->functions));
    double left = (whole - study->interrupts[FR_SIDE_BASE]) / 2;
    for (size_t i = 0; i < count && left > 0; i++) {
        typical = study->functions[order[i]].self.base;
        left -= typical;
    }
    double growth = fr_detectable_growth(study, fmin(typical, LARGEST_TYPICAL * whole));
    study->diff->detectable = whole > 0 ? growth / whole : NAN;
    return FR_OK;
}

bool fr_too_little_against_nothing(const fr_study *study)
{
    return study->ground->has_empty_side && !study->exact && study->total[0] + study->total[1] > 0;
}

static fr_verdict verdict_of(const fr_study *study, double gate)
{
    const fr_diff *diff = study->diff;
    bool more = false;
    bool less = false;
    if (study->symbols_lost)
        return FR_INCONCLUSIVE;
    for (size_t i = 0; i < diff->findings.count; i++)
        *(diff->findings.at[i].delta > 0 ? &more : &less) = true;
    if (more || less)
        return more && less ? FR_MIXED : more ? FR_REGRESSION : FR_IMPROVEMENT;
    if (fr_lacks_work(study) || fr_too_little_against_nothing(study))
        return FR_INCONCLUSIVE;
    if (study->near_miss.delta > gate)
        return FR_INCONCLUSIVE;
    double blind = fmax(BLIND * study->total[FR_SIDE_BASE], study->min_effect);
    return diff->detectable * study->total[FR_SIDE_BASE] > fmin(blind, gate) * (1 + 1e-9) ? FR_INCONCLUSIVE
                                                                                          : FR_UNCHANGED;
}

void fr_judge(fr_study *study)
{
    const fr_compare_options *options = study->ground->options;
    const fr_metric *metric = fr_study_metric(study);
    fr_diff *diff = study->diff;
    double gate = fr_gate_value(study);
    for (size_t i = 0; i < diff->findings.count; i++)
        diff->net_delta += diff->findings.at[i].delta;
    diff->verdict = verdict_of(study, gate);
    diff->gate_failed = diff->verdict == FR_INCONCLUSIVE
                            ? options->fail_inconclusive
                            : fr_is_over_gate(study, diff->net_delta / fr_metric_amount(metric, 1));
}
