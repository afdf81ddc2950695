/* On a busy machine, a profiler that samples by the clock takes many samples of a program that stands still.
 * Then most functions differ from run to run by more than their counts allow, and a sample is taken to weigh
 * more. */
#include "base/sort.h"
#include "compare/analysis.h"
#include "compare/noise/series.h"

enum { LEAST_SAMPLES = 10, LEAST_FUNCTIONS = 10, MOST_FUNCTIONS = 1000 };
/* Counting leaves a tenth of the functions beyond 1.3 deviations on each side, and seldom beyond this. */
static const double USUAL_TAIL = 1.5;
/* Clumps spread the middle third of the functions too, and real changes in a few do not. So the tail is taken
 * for at most this many times its width, which counting makes 0.86. */
static const double OF_MIDDLE = 2.5;
/* Repeated runs seldom give the middle function this many times the variance of counting by chance. */
static const double USUAL_VARIANCE = 1.5;

/* The functions that both sides have, with enough samples. Their self costs are on base's scale. */
typedef struct {
    const fr_analysis *analysis;
    uint32_t *number; /* for each function: 0, or 1 + its index here */
    fr_pair *means;
    double *costs;  /* by function, then run */
    double *values; /* room for one each */
    size_t count;
    fr_pair step; /* what a sample adds to a mean */
} sampled;

static double scaled_cost(const fr_analysis *analysis, const fr_entry *entry)
{
    bool loads = analysis->graph->work[entry->node] == FR_WORK_LOADING;
    return loads ? 0 : (double)entry->value / analysis->runs[entry->run].speed;
}

static fr_status list_functions(sampled *self, fr_arena *arena)
{
    const fr_analysis *analysis = self->analysis;
    const fr_graph *graph = analysis->graph;
    const fr_entry *end = analysis->entries.at + analysis->first_entry[graph->end[0]];
    size_t runs = analysis->profile->runs.count;
    FR_TRY(FR_ARENA_NEW(arena, self->means, graph->function_count));
    FR_TRY(FR_ARENA_NEW(arena, self->number, graph->function_count));
    for (const fr_entry *entry = analysis->entries.at; entry < end; entry++) {
        uint8_t side = analysis->runs[entry->run].side;
        fr_pair *mean = &self->means[fr_graph_function_at(graph, entry->node)];
        *(side == FR_SIDE_BASE ? &mean->base : &mean->head) +=
            scaled_cost(analysis, entry) * analysis->factor[side];
    }
    for (uint32_t function = 0; function < graph->root && self->count < MOST_FUNCTIONS; function++) {
        fr_pair mean = self->means[function];
        if (fr_smaller(mean) > 0 && mean.base + mean.head >= LEAST_SAMPLES * fr_larger(self->step)) {
            self->means[self->count] = mean;
            self->number[function] = (uint32_t)++self->count;
        }
    }
    FR_TRY(FR_ARENA_NEW(arena, self->values, self->count));
    FR_TRY(FR_ARENA_NEW(arena, self->costs, self->count * runs));
    for (const fr_entry *entry = analysis->entries.at; entry < end; entry++) {
        uint32_t number = self->number[fr_graph_function_at(graph, entry->node)];
        if (number > 0)
            self->costs[(number - 1) * runs + entry->run] += scaled_cost(analysis, entry);
    }
    return FR_OK;
}

/* From how far the sides differ, in both directions. Clumps differ much in size, so the tail counts as one
 * deviation. */
static fr_status clump_between_sides(double *out, const sampled *self, fr_arena *arena)
{
    double *changes = self->values;
    size_t count = self->count;
    uint32_t *order = NULL;
    for (size_t i = 0; i < count; i++) {
        fr_pair mean = self->means[i];
        double counting = fr_count_variance(mean.base, self->step.base, mean.head, self->step.head);
        changes[i] = fr_delta(mean) / hypot(sqrt(counting), FR_USUAL_STRAY * fr_smaller(mean));
    }
    FR_TRY(fr_sort_order(&order, arena, count, fr_compare_doubles, changes));
    size_t tenth = (count + 4) / 10;
    double tail = fmin(-changes[order[tenth]], changes[order[count - 1 - tenth]]);
    tail = fmin(tail, OF_MIDDLE * (changes[order[count - 1 - count / 3]] - changes[order[count / 3]]));
    *out = fmax(*out, tail > USUAL_TAIL ? tail * tail : 1);
    return FR_OK;
}

/* From how far the runs of each side differ. One function's few runs may agree by chance, and those of all do
 * not. */
static fr_status clump_within_sides(double *out, const sampled *self, fr_arena *arena)
{
    const fr_analysis *analysis = self->analysis;
    const fr_sides *sides = &analysis->sides;
    uint32_t *order = NULL;
    for (size_t i = 0; i < self->count; i++) {
        double squares = 0;
        double counting = 0;
        for (size_t side = 0; side < 2; side++) {
            double mean = side == FR_SIDE_BASE ? self->means[i].base : self->means[i].head;
            double freedom = 1 - 1 / (double)sides->counts[side];
            for (const uint32_t *run = sides->ids[side]; run < sides->ids[side] + sides->counts[side];
                 run++) {
                squares += pow(self->costs[i * analysis->profile->runs.count + *run] - mean, 2) -
                           freedom * pow(FR_USUAL_STRAY * mean, 2);
                counting += freedom * mean * analysis->runs[*run].period / analysis->runs[*run].speed;
            }
        }
        self->values[i] = squares / counting;
    }
    FR_TRY(fr_sort_order(&order, arena, self->count, fr_compare_doubles, self->values));
    double middle = self->values[order[self->count / 2]];
    *out = fmax(*out, middle > USUAL_VARIANCE ? middle : 1);
    return FR_OK;
}

fr_status fr_weigh_clumps(fr_analysis *analysis, double ratio)
{
    bool repeated = fr_is_repeated(&analysis->sides);
    sampled self = {analysis, .step = {fr_sample_step(analysis, FR_SIDE_BASE),
                                       fr_sample_step(analysis, FR_SIDE_HEAD) / ratio}};
    analysis->clump = 1;
    /* Time slices and pairs tell more than the difference between the sides does. */
    bool by_sides = analysis->profile->timeline.count == 0 && !analysis->sides.paired;
    if (analysis->exact || analysis->diff->basis != FR_BASIS_SCALED || !(repeated || by_sides))
        return FR_OK;
    FR_TRY(list_functions(&self, &analysis->arena));
    if (self.count < LEAST_FUNCTIONS)
        return FR_OK;
    if (repeated)
        FR_TRY(clump_within_sides(&analysis->clump, &self, &analysis->arena));
    if (by_sides)
        FR_TRY(clump_between_sides(&analysis->clump, &self, &analysis->arena));
    for (size_t run = 0; run < analysis->run_count; run++)
        analysis->runs[run].period *= analysis->clump;
    for (size_t side = 0; side < 2; side++)
        analysis->period[side] *= analysis->clump;
    return FR_OK;
}
