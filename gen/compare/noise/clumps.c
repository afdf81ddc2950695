/* On a busy machine, a profiler that samples by the clock takes many samples of a program that stands still.
 * Time slices show that, and so do pairs. Without them it shows as functions that differ by more than their
 * counts allow, in both directions, and then a sample is taken to weigh more. */
#include "base/sort.h"
#include "compare/analysis.h"
#include "compare/noise/series.h"

enum { LEAST_SAMPLES = 10, LEAST_FUNCTIONS = 10 };
/* Counting leaves a tenth of the functions beyond 1.3 deviations on each side, and seldom beyond this. */
static const double USUAL_TAIL = 1.5;
/* Clumps spread the middle third of the functions too, and real changes in a few do not. So the tail is taken
 * for at most this many times its width, which counting makes 0.86. */
static const double OF_MIDDLE = 2.5;
/* This part of a function's cost is its own stray. */
static const double USUAL_STRAY = 0.05;

/* For each function of both sides that has enough samples: its change in self cost, in deviations. */
static fr_status list_changes(double *out, size_t *count, fr_analysis *analysis, double ratio)
{
    const fr_graph *graph = analysis->graph;
    fr_pair step = {fr_sample_step(analysis, FR_SIDE_BASE), fr_sample_step(analysis, FR_SIDE_HEAD) / ratio};
    fr_pair *costs = NULL;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, costs, graph->function_count));
    for (size_t i = 0; i < analysis->first_entry[graph->end[0]]; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        fr_pair *cost = &costs[fr_graph_function_at(graph, entry->node)];
        uint8_t side = analysis->runs[entry->run].side;
        double value =
            graph->work[entry->node] == FR_WORK_LOADING ? 0 : (double)entry->value * analysis->factor[side];
        fr_pair_add(cost, side == FR_SIDE_BASE ? (fr_pair){.base = value} : (fr_pair){.head = value / ratio});
    }
    for (const fr_pair *cost = costs; cost < costs + graph->root; cost++) {
        if (fr_smaller(*cost) > 0 && cost->base + cost->head >= LEAST_SAMPLES * fr_larger(step))
            out[(*count)++] =
                fr_delta(*cost) / hypot(sqrt(fr_count_variance(cost->base, step.base, cost->head, step.head)),
                                        USUAL_STRAY * fr_smaller(*cost));
    }
    return FR_OK;
}

fr_status fr_weigh_clumps(bool *clumped, fr_analysis *analysis, double ratio)
{
    double *changes = NULL;
    uint32_t *order = NULL;
    size_t count = 0;
    if (analysis->exact || analysis->sides.paired || analysis->profile->timeline.count > 0 ||
        analysis->diff->basis != FR_BASIS_SCALED)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, changes, analysis->graph->root));
    FR_TRY(list_changes(changes, &count, analysis, ratio));
    if (count < LEAST_FUNCTIONS)
        return FR_OK;
    FR_TRY(fr_sort_order(&order, &analysis->arena, count, fr_compare_doubles, changes));
    size_t tenth = (count + 4) / 10;
    double tail = fmin(-changes[order[tenth]], changes[order[count - 1 - tenth]]);
    tail = fmin(tail, OF_MIDDLE * (changes[order[count - 1 - count / 3]] - changes[order[count / 3]]));
    *clumped = tail > USUAL_TAIL;
    /* Clumps differ much in size, so the tail is taken for one deviation. */
    double clump = *clumped ? tail * tail : 1;
    for (size_t run = 0; run < analysis->run_count; run++)
        analysis->runs[run].period *= clump;
    for (size_t side = 0; side < 2; side++)
        analysis->period[side] *= clump;
    return FR_OK;
}
