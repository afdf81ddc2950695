/* Cost can move without any change in the work, and then leaves two opposite changes side by side:
 *
 * - A function gets another caller: a wrapper is added, its caller is inlined, or unwinding fails.
 * - Inlining moves self cost between a function and its callers.
 * - A function runs under another's name: a linker folds twins, or a JIT reuses an address.
 *
 * Each call is told how much of its change that explains. What is left is still found. */
#include "base/sort.h"
#include "compare/analysis.h"

enum { MOST_CHANGES = 128, CALLERS_UP = 3, LIBRARY_DEPTH = 32 };
/* A call came or went when one side has no more than this part of the other's cost in it. */
static const double TRACE = 0.15;
/* Of two changes, the smaller is taken for chance when it is under this part of the larger, and not sure. */
static const double LEAST_MATCH = 0.3;
/* A function that a compiler inlined keeps no more than this part of its cost. */
static const double INLINED = 0.4;

/* A large compiled function changes by this part of its cost anyway, which would explain any small callee. */
static const double HOST_STRAY = 0.03;

static bool is_notable(const fr_analysis *analysis, uint32_t function, fr_pair cost, double change)
{
    double stray =
        analysis->exact || fr_is_jit(analysis->graph, function) ? 0 : HOST_STRAY * fr_smaller(cost);
    return fabs(change) > FR_NOTABLE_DEVIATIONS * hypot(fr_count_deviation(analysis, cost), stray);
}

static bool came_or_went(fr_pair cost)
{
    return fr_smaller(cost) <= TRACE * fr_larger(cost);
}

/* A compiler decides once whether a call is inlined. A JIT decides anew all through a run. */
static bool may_shift(const fr_analysis *analysis, uint32_t call)
{
    return came_or_went(analysis->calls[call].total) ||
           fr_is_jit(analysis->graph, analysis->graph->caller[call]);
}

static double change_left(const fr_analysis *analysis, uint32_t call)
{
    return fr_delta(analysis->calls[call].total) - analysis->moved_self[call];
}

/* A call has moved as far as the function's other calls went the opposite way, if it or they may shift. */
static void find_new_callers(fr_analysis *analysis, uint32_t function)
{
    const fr_graph *graph = analysis->graph;
    double all = 0;
    double shifting = 0;
    FR_EACH_IN_GROUP (call, graph->calls_to, function) {
        all += change_left(analysis, *call);
        shifting += may_shift(analysis, *call) ? change_left(analysis, *call) : 0;
    }
    FR_EACH_IN_GROUP (call, graph->calls_to, function) {
        double own = change_left(analysis, *call);
        double others = may_shift(analysis, *call) ? all - own : shifting;
        if (own * others < 0)
            analysis->moved_total[*call] = copysign(fmin(fabs(own), fabs(others)), own);
    }
}

/* Calls that came or went whole hang in trees from a host that stayed. */
typedef struct {
    uint32_t *host_of; /* for each node in such a tree: 1 + its host */
    double *changes;   /* for each host: of its trees; then the part of that which moved */
} loose_trees;

static void find_loose_trees(loose_trees trees, const fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    for (uint32_t node = 1; node < graph->end[0]; node++) {
        uint32_t call = graph->call_of[node];
        fr_pair cost = analysis->calls[call].total;
        if (call == 0 || !came_or_went(cost) || fabs(analysis->moved_total[call]) > fabs(fr_delta(cost)) / 2)
            continue;
        trees.host_of[node] = trees.host_of[graph->parent[node]] ?: 1 + graph->caller[call];
        trees.changes[trees.host_of[node] - 1] +=
            fr_delta(fr_span_cost(analysis, (fr_node_span){node, node + 1}));
    }
}

/* Gives the part of its trees' change that the host's own cost took up. */
static double move_to_host(fr_analysis *analysis, uint32_t host, double change)
{
    fr_pair self = analysis->functions[host].self;
    double own = fr_delta(self);
    if (change == 0 || -own / change < LEAST_MATCH || fr_is_jit(analysis->graph, host) ||
        !is_notable(analysis, host, self, own))
        return 0;
    double moved = fmin(fabs(own), fabs(change));
    FR_EACH_IN_GROUP (call, analysis->graph->calls_to, host)
        analysis->moved_self[*call] += fr_delta(analysis->calls[*call].self) * moved / fabs(own);
    return moved / fabs(change);
}

/* A compiler may inline many small functions, several calls deep, of which none stands out alone. */
static fr_status find_inlined_trees(fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    loose_trees trees;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, trees.host_of, graph->end[0]));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, trees.changes, graph->function_count));
    find_loose_trees(trees, analysis);
    for (uint32_t host = 0; host <= graph->root; host++)
        trees.changes[host] = move_to_host(analysis, host, trees.changes[host]);
    for (uint32_t node = 1; node < graph->end[0]; node++) {
        if (trees.host_of[node] && trees.changes[trees.host_of[node] - 1] > 0)
            analysis->moved_self[graph->call_of[node]] +=
                trees.changes[trees.host_of[node] - 1] *
                fr_delta(fr_span_cost(analysis, (fr_node_span){node, node + 1}));
    }
    return FR_OK;
}

/* A call's change in self cost. */
typedef struct {
    uint32_t call, function;
    uint32_t callers[CALLERS_UP]; /* innermost first */
    uint32_t user;                /* the nearest of the program's own functions, which may be itself */
    double size, left;
    bool rose, came_or_went, sure;
} change;

typedef struct {
    fr_analysis *analysis;
    FR_VEC(change) changes;
    FR_VEC(fr_keyed) matches;
} mover;

/* It is judged first by what both sides agree on. */
uint32_t fr_main_caller(const fr_analysis *analysis, uint32_t function)
{
    uint32_t best = analysis->graph->root;
    double most = 0;
    FR_EACH_IN_GROUP (call, analysis->graph->calls_to, function) {
        fr_pair cost = analysis->calls[*call].total;
        double weight = fr_smaller(cost) + TRACE * fr_larger(cost);
        if (weight > most) {
            most = weight;
            best = analysis->graph->caller[*call];
        }
    }
    return best;
}

static int compare_sizes(const void *context, uint32_t a, uint32_t b)
{
    const change *changes = context;
    return FR_ORDER(changes[b].size, changes[a].size);
}

static fr_status list_changes(mover *self)
{
    fr_analysis *analysis = self->analysis;
    const fr_graph *graph = analysis->graph;
    for (uint32_t call = 1; call < graph->call_count; call++) {
        const fr_tally *tally = &analysis->calls[call];
        double delta = fr_delta(tally->self) - analysis->moved_self[call];
        if (analysis->moved_total[call] * delta > 0)
            delta *= 1 - fmin(analysis->moved_total[call] / fr_delta(tally->total), 1);
        double size = fabs(delta);
        if (size <= analysis->min_change / 4 || !is_notable(analysis, graph->callee[call], tally->self, size))
            continue;
        change one = {call, graph->callee[call], {graph->caller[call]}, .size = size, size, delta > 0};
        one.came_or_went = came_or_went(tally->self);
        one.sure = size > FR_SURE_DEVIATIONS * fr_count_deviation(analysis, tally->self);
        FR_TRY(FR_PUSH(self->changes, one));
    }
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, &analysis->arena, self->changes.count, compare_sizes, self->changes.at));
    FR_TRY(fr_permute(self->changes.at, sizeof *self->changes.at, order, self->changes.count));
    self->changes.count = FR_MIN(self->changes.count, MOST_CHANGES);
    for (size_t i = 0; i < self->changes.count; i++) {
        change *one = &self->changes.at[i];
        for (size_t up = 1; up < CALLERS_UP; up++)
            one->callers[up] = fr_main_caller(analysis, one->callers[up - 1]);
        one->user = one->function;
        for (size_t up = 0; up < LIBRARY_DEPTH && !fr_is_own_code(graph, one->user); up++)
            one->user = up == 0 ? one->callers[0] : fr_main_caller(analysis, one->user);
    }
    return FR_OK;
}

/* Whether a JIT runs both. Code runs on its own before it is inlined, so what one side lacks is new or gone,
 * unless it is a library's. */
static bool is_jit_choice(const fr_analysis *analysis, uint32_t callee, uint32_t caller)
{
    return fr_is_jit(analysis->graph, callee) && fr_is_jit(analysis->graph, caller) &&
           !(fr_is_one_sided(analysis, callee) && fr_is_own_code(analysis->graph, callee));
}

/* Inlining across several calls leaves little of those in between. Repeated runs show a JIT's whims as noise,
 * but a large caller that changed is compiled anew, and may take in more of its callees in every run. */
static bool may_inline(const fr_analysis *analysis, const change *callee, const change *caller)
{
    bool by_jit = is_jit_choice(analysis, callee->function, caller->function);
    fr_pair cost = analysis->calls[callee->call].self;
    fr_pair host = analysis->calls[caller->call].self;
    bool may_be_partial =
        by_jit && (!fr_is_repeated(&analysis->sides) || (caller->rose && host.base > INLINED * host.head));
    if (!may_be_partial && fr_smaller(cost) > INLINED * fr_larger(cost))
        return false;
    /* The JVM, whose methods have no files, inlines a library many calls deep. */
    if (by_jit && callee->came_or_went && callee->user == caller->function &&
        fr_graph_function(analysis->graph, callee->function)->file.size == 0)
        return true;
    for (size_t up = 0; up < CALLERS_UP; up++) {
        if (callee->callers[up] == caller->function)
            return true;
        if (!by_jit && !fr_is_one_sided(analysis, callee->callers[up]))
            return false;
    }
    return false;
}

/* Whether a script's namesake, or a function that is known elsewhere, took the other's place. V8's own
 * profiler follows code as it moves, and a map of addresses does not. */
static bool may_stand_for(const fr_analysis *analysis, const change *named, const change *other)
{
    const fr_function *facts = fr_graph_function(analysis->graph, named->function);
    const fr_str *names = analysis->inputs->matching.names;
    if (named->callers[0] != other->callers[0])
        return false;
    if (fr_str_equal(names[named->function], names[other->function]) &&
        fr_is_jit(analysis->graph, named->function))
        return true;
    if (fr_is_one_sided(analysis, named->function) ||
        named->callers[0] == fr_main_caller(analysis, named->function))
        return false;
    if (named->came_or_went && other->came_or_went)
        return true;
    return fr_is_jit(analysis->graph, named->function) &&
           analysis->profile->frames.at[facts->frame].style != FR_STYLE_SCRIPT;
}

/* A JIT compiles a library's functions into one body, and may book an instruction there to any of them. */
static bool may_trade(const fr_analysis *analysis, const change *one, const change *other)
{
    return one->user == other->user && one->user != one->function && other->user != other->function &&
           (one->came_or_went || other->came_or_went) && fr_is_jit(analysis->graph, one->function) &&
           fr_is_jit(analysis->graph, other->function);
}

/* Changes of like size go first. */
static fr_status list_matches(mover *self)
{
    const fr_analysis *analysis = self->analysis;
    for (uint32_t i = 0; i < self->changes.count; i++) {
        for (uint32_t j = i + 1; j < self->changes.count; j++) {
            const change *large = &self->changes.at[i];
            const change *small = &self->changes.at[j];
            if (large->rose == small->rose || (small->size < LEAST_MATCH * large->size && !small->sure))
                continue;
            if (may_trade(analysis, large, small) || may_inline(analysis, large, small) ||
                may_inline(analysis, small, large) || may_stand_for(analysis, large, small) ||
                may_stand_for(analysis, small, large))
                FR_TRY(FR_PUSH(self->matches, (fr_keyed){(uint64_t)(1e6 * large->size / small->size),
                                                         i * MOST_CHANGES + j}));
        }
    }
    return fr_sort_keyed(self->matches.at, self->matches.count);
}

static void find_all_new_callers(fr_analysis *analysis, bool jit)
{
    const uint32_t *start = analysis->graph->calls_to.start;
    for (uint32_t function = 0; function < analysis->graph->root; function++) {
        if (start[function + 1] - start[function] > 1 && fr_is_jit(analysis->graph, function) == jit)
            find_new_callers(analysis, function);
    }
}

/* A JIT's function that is rarer under one caller is more likely inlined there than called from elsewhere. */
static fr_status find_moves(mover *self)
{
    fr_analysis *analysis = self->analysis;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->moved_self, analysis->graph->call_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->moved_total, analysis->graph->call_count));
    find_all_new_callers(analysis, false);
    FR_TRY(find_inlined_trees(analysis));
    FR_TRY(list_changes(self));
    FR_TRY(list_matches(self));
    for (size_t i = 0; i < self->matches.count; i++) {
        change *ends[2] = {&self->changes.at[self->matches.at[i].id / MOST_CHANGES],
                           &self->changes.at[self->matches.at[i].id % MOST_CHANGES]};
        double moved = fmin(ends[0]->left, ends[1]->left);
        for (size_t end = 0; end < 2; end++) {
            ends[end]->left -= moved;
            analysis->moved_self[ends[end]->call] += ends[end]->rose ? moved : -moved;
        }
    }
    find_all_new_callers(analysis, true);
    return FR_OK;
}

fr_status fr_find_moves(fr_analysis *analysis)
{
    mover self = {.analysis = analysis};
    fr_status status = find_moves(&self);
    fr_free(self.changes.at);
    fr_free(self.matches.at);
    return status;
}
