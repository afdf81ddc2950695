/* What is assumed about noise before any run has shown it. These are medians: the estimate allows for the few
 * functions that stray twenty times as far. */
#include "compare/analysis.h"
#include "compare/noise/series.h"

/* `floor` is a part of the total. Some costs stray as if they were that much larger: a collector runs when it
 * sees fit, and a disk may be cold. */
static const fr_prior priors[FR_WORK_KINDS] = {
    [FR_WORK_COMPILED] = {.stray = 0.007},
    [FR_WORK_INTERPRETED] = {.stray = 0.01},
    [FR_WORK_JIT] = {.stray = 0.018},
    [FR_WORK_SYSTEM] = {.stray = 0.07, .floor = 0.02},
    [FR_WORK_LOADING] = {.stray = 0.15, .floor = 0.03},
};
/* Where most functions lie far from the scale, the usual stray is at least this part of how far. The wider
 * priors allow for that already. */
static const double OF_SPREAD = 0.25;
/* An exact figure can vary too, as threads interleave. */
static const double EXACT_STRAY = 0.002;
/* A JIT takes a while to settle on callbacks and library code, which counts for less in a long run. Under
 * live traffic it never does. These are in deviations of counting all samples. */
static const double CALLBACK_FLOOR = 1.7;
static const double LIVE_CALLBACK_FLOOR = 5;
/* A JIT decides for each caller whether to inline a helper, and may then drop its work. So a helper strays
 * with this part of its self cost and of its callers', where the rest of it hides. */
static const double HELPER_FLOOR = 0.25;
/* A helper has at least this part of its cost away from its main caller. */
static const double SHARED = 0.1;

static fr_prior work_prior(fr_work work, double total)
{
    return (fr_prior){priors[work].stray, priors[work].floor * total};
}

fr_prior fr_usual_prior(const fr_function *function, double total)
{
    fr_work work = function->category > FR_CATEGORY_LIBRARY ? FR_WORK_SYSTEM
                   : function->kind == FR_KIND_NATIVE       ? FR_WORK_COMPILED
                                                            : FR_WORK_JIT;
    return work_prior(function->flags & FR_FUNCTION_LOADS_CODE ? FR_WORK_LOADING : work, total);
}

/* A sample taken before a function has set up its frame shows it under its caller's caller. That is no other
 * caller. */
static double helper_floor(const fr_analysis *analysis, uint32_t function)
{
    const fr_graph *graph = analysis->graph;
    double total = fr_larger(analysis->functions[function].total);
    uint32_t usual = fr_main_caller(analysis, function);
    uint32_t above = fr_main_caller(analysis, usual);
    double elsewhere = 0;
    double hosts = 0;
    FR_EACH_IN_GROUP (call, graph->calls_to, function) {
        uint32_t caller = graph->caller[*call];
        double cost = fr_larger(analysis->calls[*call].total);
        elsewhere += caller == usual || caller == above ? 0 : cost;
        if (fr_is_jit(graph, caller) && cost > SHARED * SHARED * total)
            hosts += fr_smaller(analysis->functions[caller].self);
    }
    return elsewhere > SHARED * total ? HELPER_FLOOR * (fr_larger(analysis->functions[function].self) + hosts)
                                      : 0;
}

fr_status fr_find_floors(fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->floors, graph->function_count));
    for (uint32_t function = 0; function < graph->root && !analysis->exact; function++) {
        if (!fr_is_jit(graph, function) || fr_is_one_sided(analysis, function))
            continue;
        if (!fr_is_own_code(graph, function) ||
            (fr_graph_function(graph, function)->flags & FR_FUNCTION_ANONYMOUS))
            analysis->floors[function] = (analysis->live ? LIVE_CALLBACK_FLOOR : CALLBACK_FLOOR) *
                                         sqrt(analysis->total[FR_SIDE_BASE] * analysis->period[FR_SIDE_BASE]);
        if (fr_larger(analysis->functions[function].total) > analysis->min_change / 4)
            analysis->floors[function] += helper_floor(analysis, function);
    }
    return FR_OK;
}

/* Kinds of work stray apart from each other. One that is hardly there has no floor to speak of. */
fr_prior fr_prior_of(const fr_analysis *analysis, const fr_contents *held, fr_pair cost)
{
    if (analysis->exact) {
        fr_str unit = fr_profile_string(analysis->profile, fr_analysed_metric(analysis)->unit);
        /* An amount per minute still varies with the machine's speed. */
        if (fr_str_ends(unit, "/minute"))
            return priors[FR_WORK_COMPILED];
        return (fr_prior){analysis->diff->evidence == FR_EVIDENCE_MEASURED ? EXACT_STRAY : 0};
    }
    double variance = 0;
    double floor = 0;
    for (fr_work work = 0; work < FR_WORK_KINDS && fr_larger(cost) > 0; work++) {
        fr_pair part = held->work[work];
        fr_prior prior = work_prior(work, analysis->total[FR_SIDE_BASE]);
        double own_floor =
            (work == FR_WORK_JIT ? held->floor : prior.floor) * fmin(fr_larger(part) / fr_larger(cost), 1);
        if (work == FR_WORK_COMPILED || work == FR_WORK_INTERPRETED)
            prior.stray = fmax(prior.stray, OF_SPREAD * analysis->spread);
        variance += pow(prior.stray, 2) * (part.base + own_floor) * (part.head + own_floor);
        floor += own_floor;
    }
    /* What only one side has still strays among that side's runs. */
    double size = (cost.base + floor) * (cost.head + floor);
    return (fr_prior){size > 0 ? sqrt(variance / size) : priors[FR_WORK_JIT].stray, floor};
}
