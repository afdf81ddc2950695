/* A function that vanishes is renamed if another appears in its place: under the same callers, and with a
 * like name, the same cost or the same callees. Its callees may be renamed too, so this goes on until nothing
 * is found. */
#include "base/sort.h"
#include "base/text/text.h"
#include "compare/analysis.h"

#include <ctype.h>

enum { MOST_CANDIDATES = 256, MOST_ROUNDS = 32, LEAST_SAMPLES = 10 };
/* Costs are the same within so many deviations of counting, and this part of their size. */
static const double SAME_COST_DEVIATIONS = 3;
static const double SAME_COST = 0.05;
/* Names, callers or callees are alike when they share this much. */
static const double ALIKE = 0.6;

typedef struct {
    fr_analysis *analysis;
    uint32_t *same_as; /* for each function */
    double *parts;     /* for each function: its part among the neighbours of the one being tried */
    uint32_t vanished[MOST_CANDIDATES],
        appeared[MOST_CANDIDATES]; /* the largest first; FR_NONE once paired */
    size_t vanished_count, appeared_count;
} renamer;

static double size_of(const fr_analysis *analysis, uint32_t function)
{
    return fr_larger(analysis->functions[function].total);
}

static int compare_sizes(const void *context, uint32_t a, uint32_t b)
{
    return FR_ORDER(size_of(context, b), size_of(context, a));
}

static fr_status list_candidates(renamer *self)
{
    fr_analysis *analysis = self->analysis;
    double least = FR_MAX(analysis->min_change / 4, LEAST_SAMPLES * fr_sample_step(analysis, FR_SIDE_BASE));
    uint32_t *order = NULL;
    size_t count = 0;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, order, analysis->graph->root));
    for (uint32_t function = 0; function < analysis->graph->root; function++) {
        if (size_of(analysis, function) > least && fr_is_one_sided(analysis, function) &&
            !(fr_graph_function(analysis->graph, function)->flags & FR_FUNCTION_UNRESOLVED))
            order[count++] = function;
    }
    fr_sort_ids(order, count, compare_sizes, analysis);
    for (size_t i = 0; i < count; i++) {
        bool is_new = analysis->functions[order[i]].total.head > 0;
        size_t *listed = is_new ? &self->appeared_count : &self->vanished_count;
        if (*listed < MOST_CANDIDATES)
            (is_new ? self->appeared : self->vanished)[(*listed)++] = order[i];
    }
    return FR_OK;
}

/* Adds `sign` times each neighbour's part of the function's cost to `parts`. */
static void spread_parts(renamer *self, uint32_t function, bool callers, double sign)
{
    const fr_graph *graph = self->analysis->graph;
    FR_EACH_IN_GROUP (call, callers ? graph->calls_to : graph->calls_from, function) {
        double *part = &self->parts[self->same_as[(callers ? graph->caller : graph->callee)[*call]]];
        *part = sign *
                (*part + fr_larger(self->analysis->calls[*call].total) / size_of(self->analysis, function));
    }
}

/* The part of their cost that two functions have under the same callers, or in the same callees. */
static double overlap(renamer *self, uint32_t a, uint32_t b, bool callers, size_t *shared)
{
    const fr_graph *graph = self->analysis->graph;
    double sum = 0;
    *shared = 0;
    spread_parts(self, a, callers, 1);
    FR_EACH_IN_GROUP (call, callers ? graph->calls_to : graph->calls_from, b) {
        double part = self->parts[self->same_as[(callers ? graph->caller : graph->callee)[*call]]];
        part = fmin(part, fr_larger(self->analysis->calls[*call].total) / size_of(self->analysis, b));
        sum += part;
        *shared += part > 0.02;
    }
    spread_parts(self, a, callers, 0);
    return sum;
}

static bool cost_agrees(const fr_analysis *analysis, fr_pair cost)
{
    double allowed = SAME_COST_DEVIATIONS * fr_count_deviation(analysis, cost);
    return fabs(fr_delta(cost)) <= allowed + SAME_COST * fr_larger(cost);
}

static bool is_in_word(char c)
{
    return c == '_' || (unsigned char)c >= 0x80 || isalnum((unsigned char)c);
}

/* Without its class, its package and the file that may follow in brackets. */
static fr_str bare_name(fr_str name)
{
    name = fr_str_take(name, fr_str_find(name, " ("));
    return fr_str_skip(name, name.size - fr_span_back(name, is_in_word));
}

/* As load became load_all or loadAll. */
static bool got_a_word(fr_str from, fr_str to)
{
    from = bare_name(from);
    to = bare_name(to);
    char next = fr_char_at(to, from.size);
    return from.size > 0 && fr_str_equal(fr_str_take(to, from.size), from) &&
           (next == '_' || fr_is_upper(next));
}

/* The part of the longer name that both start or end with. A class, a package or a file that they share does
 * not count, and one that was renamed does not count against them. */
static double name_likeness(fr_str a, fr_str b)
{
    if (bare_name(a).size > 0 && fr_str_equal(bare_name(a), bare_name(b)))
        return 1;
    if (got_a_word(a, b) || got_a_word(b, a))
        return ALIKE;
    size_t shorter = FR_MIN(a.size, b.size);
    size_t start = 0;
    size_t end = 0;
    size_t before = 0;
    size_t after = 0;
    for (; start < shorter && a.at[start] == b.at[start]; start++)
        before = is_in_word(a.at[start]) ? before : start + 1;
    for (; start + end < shorter && a.at[a.size - 1 - end] == b.at[b.size - 1 - end]; end++)
        after = is_in_word(a.at[a.size - 1 - end]) ? after : end + 1;
    size_t longer = FR_MAX(a.size, b.size) - before - after;
    return longer > 0 ? (double)(start - before + end - after) / (double)longer : 1;
}

/* Above 0 if `head` can be `base` under a new name; higher is likelier. */
static double likeness(renamer *self, uint32_t base, uint32_t head)
{
    const fr_analysis *analysis = self->analysis;
    const fr_tally *from = &analysis->functions[base];
    const fr_tally *to = &analysis->functions[head];
    fr_pair total = {from->total.base, to->total.head};
    double closeness = fr_smaller(total) / fr_larger(total);
    size_t shared = 0;
    const fr_str *names = analysis->inputs->matching.names;
    double name = name_likeness(names[base], names[head]);
    if ((closeness < 0.4 && name < ALIKE) || overlap(self, base, head, true, &shared) < ALIKE)
        return 0;
    double callees = overlap(self, base, head, false, &shared);
    bool processes = fr_graph_function(analysis->graph, base)->kind == FR_KIND_PROCESS &&
                     fr_graph_function(analysis->graph, head)->kind == FR_KIND_PROCESS;
    bool same_cost =
        cost_agrees(analysis, total) && cost_agrees(analysis, (fr_pair){from->self.base, to->self.head});
    bool same_work = callees >= ALIKE &&
                     (shared >= 2 || processes || to->total.head > 0.9 * analysis->total[FR_SIDE_BASE]);
    return same_cost || same_work || name >= ALIKE ? 2 * name + closeness + callees : 0;
}

static fr_status record(fr_analysis *analysis, uint32_t base, uint32_t head)
{
    const fr_str *names = analysis->inputs->matching.names;
    return fr_str_equal(names[base], names[head]) ? FR_OK
                                                  : FR_PUSH(analysis->diff->renames, (fr_rename){base, head});
}

static fr_status pair_up(renamer *self, size_t *found)
{
    for (size_t i = 0; i < self->vanished_count; i++) {
        uint32_t base = self->vanished[i];
        uint32_t *best = NULL;
        double best_likeness = 0;
        for (size_t j = 0; j < self->appeared_count && base != FR_NONE; j++) {
            double value = self->appeared[j] == FR_NONE ? 0 : likeness(self, base, self->appeared[j]);
            if (value > best_likeness) {
                best_likeness = value;
                best = &self->appeared[j];
            }
        }
        if (best) {
            FR_TRY(record(self->analysis, base, *best));
            self->same_as[base] = *best;
            self->vanished[i] = *best = FR_NONE;
            ++*found;
        }
    }
    return FR_OK;
}

static fr_status join_in(fr_graph_tree *tree, const renamer *self)
{
    uint32_t *same_as = NULL;
    FR_TRY(FR_ARENA_NEW(&self->analysis->arena, same_as, tree->profile->functions.count));
    for (size_t i = 0; i < tree->profile->functions.count; i++)
        same_as[i] = tree->same_as[i] == FR_NONE ? FR_NONE : self->same_as[tree->same_as[i]];
    tree->same_as = same_as;
    return FR_OK;
}

static fr_status rebuild_graph(const renamer *self)
{
    fr_analysis *analysis = self->analysis;
    const fr_matching *matching = &analysis->inputs->matching;
    fr_graph_tree sides = {analysis->profile, matching->match};
    fr_graph_tree history = analysis->inputs->history;
    fr_graph *graph = NULL;
    FR_TRY(join_in(&sides, self));
    if (history.profile)
        FR_TRY(join_in(&history, self));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, graph, 1));
    FR_TRY(fr_graph_new(graph, &analysis->arena, sides, history, matching->jit));
    analysis->graph = graph;
    return fr_tally_costs(analysis);
}

fr_status fr_join_renames(fr_analysis *analysis)
{
    renamer self = {.analysis = analysis};
    if (analysis->diff->doubt != FR_NO_DOUBT)
        return FR_OK;
    FR_TRY(list_candidates(&self));
    if (self.vanished_count == 0 || self.appeared_count == 0)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self.same_as, analysis->graph->function_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self.parts, analysis->graph->function_count));
    for (uint32_t function = 0; function < analysis->graph->function_count; function++)
        self.same_as[function] = function;
    size_t found = 0;
    for (size_t round = 0, before = SIZE_MAX; round < MOST_ROUNDS && found != before; round++) {
        before = found;
        FR_TRY(pair_up(&self, &found));
    }
    return found ? rebuild_graph(&self) : FR_OK;
}
