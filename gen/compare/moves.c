/* Self cost can move without any change in the work. Inlining moves it between a callee and its callers. A
 * linker folds twin functions into one. A JIT reuses addresses, so perf books one function's samples under
 * another's name. Each leaves two opposite changes side by side in the graph.
 *
 * Such pairs are pooled and tested as one. Nothing is thrown away: what does not cancel is still found. */
#include "base/sort.h"
#include "compare/study.h"

enum { MOST_PARTS = 128, CALLERS_UP = 3 };
/* In standard deviations of counting noise: from where a change may be half of a move. */
static const double NOTABLE = 2;
static const double CLEAR = 3;
/* A call is stray when one side has no more than this part of the other's cost in it. */
static const double STRAY = 0.15;

/* Self cost that changed: that of a stray call, or the rest of a function's. */
typedef struct {
    uint32_t function;
    uint32_t call;                /* FR_NONE for the rest */
    uint32_t callers[CALLERS_UP]; /* where it changed, innermost first */
    bool stray;
    fr_pair cost; /* with all that joined it */
    bool joined;
    uint32_t host; /* the part that it joined, or its own number */
} part;

typedef struct {
    fr_study *study;
    FR_VEC(part) parts;
} mover;

/* The size of a change against counting noise, or against the smallest effect that matters. */
static double deviations(const fr_study *study, fr_pair cost)
{
    double floor = study->min_effect / 8;
    double delta = fabs(fr_delta(cost));
    return delta > 1e-12 * fr_larger(cost)
               ? delta / sqrt(fmax(fr_counting_variance(study, cost), floor * floor))
               : 0;
}

static bool is_stray(fr_pair cost)
{
    return fr_smaller(cost) <= STRAY * fr_larger(cost);
}

static uint32_t main_caller(const fr_study *study, uint32_t function)
{
    uint32_t best = study->graph->root;
    double most = 0;
    FR_EACH_IN_GROUP (call, study->graph->calls_to, function) {
        fr_pair cost = study->calls[*call].total;
        if (cost.base + cost.head > most) {
            most = cost.base + cost.head;
            best = study->graph->caller[*call];
        }
    }
    return best;
}

static fr_status add_part(mover *self, uint32_t function, uint32_t call, uint32_t caller, fr_pair cost)
{
    part added = {function, call, {caller}, is_stray(cost), cost};
    for (size_t i = 1; i < CALLERS_UP; i++)
        added.callers[i] = main_caller(self->study, added.callers[i - 1]);
    return FR_PUSH(self->parts, added);
}

static fr_status split_function(mover *self, uint32_t function)
{
    const fr_study *study = self->study;
    const fr_graph *graph = study->graph;
    fr_pair rest = study->functions[function].self;
    uint32_t caller[2] = {graph->root, graph->root}; /* under which the rest fell, and rose, the most */
    double most[2] = {0, 0};
    FR_EACH_IN_GROUP (call, graph->calls_to, function) {
        fr_pair cost = study->calls[*call].self;
        int rose = fr_delta(cost) > 0;
        if (is_stray(cost) && deviations(study, cost) >= CLEAR) {
            FR_TRY(add_part(self, function, *call, graph->caller[*call], cost));
            rest = fr_pair_minus(rest, cost);
        } else if (fabs(fr_delta(cost)) > most[rose]) {
            most[rose] = fabs(fr_delta(cost));
            caller[rose] = graph->caller[*call];
        }
    }
    if (deviations(study, rest) < NOTABLE)
        return FR_OK;
    return add_part(self, function, FR_NONE, caller[fr_delta(rest) > 0], rest);
}

static int compare_changes(const void *context, uint32_t a, uint32_t b)
{
    const part *parts = context;
    return FR_ORDER(fabs(fr_delta(parts[b].cost)), fabs(fr_delta(parts[a].cost)));
}

static fr_status list_parts(mover *self)
{
    fr_study *study = self->study;
    for (uint32_t function = 0; function < study->graph->root; function++) {
        if (fr_larger(study->functions[function].self) > study->min_effect / 4)
            FR_TRY(split_function(self, function));
    }
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, &study->arena, self->parts.count, compare_changes, self->parts.at));
    FR_TRY(fr_permute(self->parts.at, sizeof *self->parts.at, order, self->parts.count));
    self->parts.count = FR_MIN(self->parts.count, MOST_PARTS);
    for (uint32_t i = 0; i < self->parts.count; i++)
        self->parts.at[i].host = i;
    return FR_OK;
}

/* Whether `callee` can have been inlined into `caller`. A compiler that inlines across several calls leaves
 * none of them behind; a JIT does it for only part of a run. */
static bool may_inline(const fr_study *study, const part *callee, const part *caller)
{
    for (size_t i = 0; i < CALLERS_UP; i++) {
        if (callee->callers[i] == caller->function)
            return true;
        if (!study->jit && !(callee->stray && is_stray(study->functions[callee->callers[i]].total)))
            return false;
    }
    return false;
}

/* Whether a stray call names a function that the other side knows well, but elsewhere. */
static bool is_misplaced(const fr_study *study, const part *one)
{
    return one->stray && !is_stray(study->functions[one->function].total);
}

static bool are_neighbours(const fr_study *study, const part *a, const part *b)
{
    return a->callers[0] == b->callers[0] || (is_misplaced(study, a) && a->callers[1] == b->callers[0]) ||
           (is_misplaced(study, b) && b->callers[1] == a->callers[0]);
}

/* JIT code runs on its own before it is inlined, so what one side never shows is most likely new. */
static bool seems_new(const fr_study *study, const part *callee, const part *caller, double ratio)
{
    return study->jit && fr_is_one_sided(study, callee->function) &&
           (callee->callers[0] != caller->function || ratio < 0.7);
}

/* Above 0 if two opposite changes can be one move; higher is likelier. `large` changed more. */
static double as_move(const fr_study *study, const part *large, const part *small)
{
    double ratio = -fr_delta(small->cost) / fr_delta(large->cost);
    if (!(ratio > 0))
        return 0;
    fr_pair both = large->cost;
    fr_pair_add(&both, small->cost);
    double noise = fr_model_variance(study, large->cost) + fr_model_variance(study, small->cost);
    bool cancels = ratio >= 0.5 && fabs(fr_delta(both)) <= fmax(CLEAR * sqrt(noise), study->min_effect / 2);
    bool clear = deviations(study, small->cost) >= CLEAR;
    bool any_stray = large->stray || small->stray;
    bool misplaced = study->jit && (is_misplaced(study, large) || is_misplaced(study, small));

    bool possible = false;
    if ((may_inline(study, large, small) && !seems_new(study, large, small, ratio)) ||
        (may_inline(study, small, large) && !seems_new(study, small, large, 1)))
        possible = cancels || (clear && (any_stray || (study->jit && ratio >= 0.4)));
    else if (study->jit)
        possible = are_neighbours(study, large, small) &&
                   ((any_stray && cancels) || (misplaced && clear && ratio >= 0.4));
    else
        possible = large->callers[0] == small->callers[0] && cancels && large->stray && small->stray;
    if (!possible)
        return large->function == small->function ? ratio / 4 : 0;
    /* Large moves go first, so that noise does not take their halves. */
    return (ratio + cancels + 0.25 * misplaced) * sqrt(fabs(fr_delta(small->cost)));
}

/* A function that is inlined for part of a run changes in its own frame and in its caller's alike. */
static double as_one_change(const fr_study *study, const part *callee, const part *caller)
{
    double ratio = fr_delta(callee->cost) / fr_delta(caller->cost);
    if (ratio < 1.0 / 3 || !may_inline(study, callee, caller) || !fr_is_jit(study, callee->function) ||
        !fr_is_jit(study, caller->function) || is_misplaced(study, callee) ||
        deviations(study, caller->cost) < CLEAR ||
        !fr_is_significant(study, callee->cost, fr_model_variance(study, callee->cost)))
        return 0;
    return fabs(fr_delta(callee->cost));
}

static double as_move_into_larger(const fr_study *study, const part *host, const part *guest)
{
    return fabs(fr_delta(host->cost)) >= fabs(fr_delta(guest->cost)) ? as_move(study, host, guest) : 0;
}

/* Once a move cancels, what is left of it is noise and explains nothing more. */
static bool is_open(const fr_study *study, const part *one, uint32_t index)
{
    double delta = fr_delta(one->cost);
    return one->host == index && deviations(study, one->cost) >= NOTABLE &&
           (!one->joined || delta * delta >= NOTABLE * NOTABLE * fr_model_variance(study, one->cost));
}

/* Joins the pair that rates highest, and says whether there was one. */
static bool join_best(mover *self, double (*rate)(const fr_study *, const part *host, const part *guest))
{
    part *open[MOST_PARTS];
    size_t count = 0;
    for (uint32_t i = 0; i < self->parts.count; i++) {
        if (is_open(self->study, &self->parts.at[i], i))
            open[count++] = &self->parts.at[i];
    }
    part *host = NULL;
    part *guest = NULL;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < count; j++) {
            double value = i == j ? 0 : rate(self->study, open[i], open[j]);
            if (value > most) {
                most = value;
                host = open[i];
                guest = open[j];
            }
        }
    }
    if (!host)
        return false;
    fr_pair_add(&host->cost, guest->cost);
    guest->host = host->host;
    host->joined = guest->joined = true;
    return true;
}

static uint32_t final_host(const part *parts, uint32_t index)
{
    while (parts[index].host != index)
        index = parts[index].host;
    return index;
}

/* A stray call that others joined gets a pool of its own, apart from the rest of its function. */
static fr_status assign_pools(mover *self)
{
    fr_study *study = self->study;
    const fr_graph *graph = study->graph;
    const part *parts = self->parts.at;
    uint32_t *pool_of_rest = NULL;

    study->pool_count = graph->function_count + (uint32_t)self->parts.count;
    FR_TRY(FR_ARENA_NEW(&study->arena, study->pool_of, graph->call_count));
    FR_TRY(FR_ARENA_NEW(&study->arena, study->pool_function, study->pool_count));
    FR_TRY(FR_ARENA_NEW(&study->arena, pool_of_rest, graph->function_count));
    for (uint32_t function = 0; function < graph->function_count; function++)
        study->pool_function[function] = pool_of_rest[function] = function;
    for (uint32_t i = 0; i < self->parts.count; i++) {
        study->pool_function[graph->function_count + i] = parts[i].function;
    }
    for (uint32_t i = 0; i < self->parts.count; i++) {
        if (parts[i].joined && parts[i].call == FR_NONE)
            pool_of_rest[parts[i].function] = graph->function_count + final_host(parts, i);
    }
    for (uint32_t call = 0; call < graph->call_count; call++)
        study->pool_of[call] = pool_of_rest[graph->callee[call]];
    for (uint32_t i = 0; i < self->parts.count; i++) {
        if (parts[i].call != FR_NONE)
            study->pool_of[parts[i].call] =
                parts[i].joined ? graph->function_count + final_host(parts, i) : parts[i].function;
    }
    return fr_groups_new(&study->pool_calls, &study->arena, study->pool_of, graph->call_count,
                         study->pool_count);
}

static fr_status pool_moves(mover *self)
{
    FR_TRY(list_parts(self));
    while (join_best(self, as_move_into_larger))
        continue;
    while (self->study->jit && join_best(self, as_one_change))
        continue;
    return assign_pools(self);
}

fr_status fr_pool_moves(fr_study *study)
{
    mover self = {.study = study};
    fr_status status = pool_moves(&self);
    fr_free(self.parts.at);
    return status;
}
