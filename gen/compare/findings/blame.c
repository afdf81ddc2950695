/* Names the function that a developer should open. That is the deepest one that holds the change, unless it
 * is only being used more: a library's function, a shared helper, or the inside of new code. Then it is the
 * caller that uses it. */
#include "base/sort.h"
#include "base/tables/hash.h"
#include "compare/findings/search.h"

enum { MOST_STEPS = 64 };
/* The part of a change that one place must hold to be where the change is. */
static const double MOST_OF_IT = 0.75;
static const double NEARLY_ALL = 0.85;
/* A caller is blamed for a library's function, or for a helper, that is at least this part of its cost, or
 * whose other work changed alike. */
static const double OF_LIBRARY = 0.1;
static const double OF_HELPER = 0.5;

uint32_t fr_call_with_change(const fr_analysis *analysis, const fr_stacks *stacks)
{
    const fr_graph *graph = analysis->graph;
    uint32_t function = fr_stacks_function(graph, stacks);
    double delta = fr_delta(stacks->cost);
    if (stacks->scope == FR_SCOPE_SELF || analysis->diff->empty_side ||
        (fr_is_one_sided(analysis, function) && fr_is_own_code(graph, function)))
        return FR_NONE;
    FR_EACH_IN_GROUP (call, graph->calls_from, function) {
        fr_pair cost = analysis->calls[*call].total;
        if (fr_delta(cost) / delta >= NEARLY_ALL &&
            cost.base + cost.head < stacks->cost.base + stacks->cost.head)
            return *call;
    }
    return FR_NONE;
}

/* The changed stacks, each followed up to a node. */
typedef struct {
    const fr_analysis *analysis;
    fr_keyed *starts; /* room to sort them */
    double *parts;    /* of the change */
    uint32_t *nodes;  /* of the function that is blamed so far */
    size_t count;
    uint32_t function;
} trail;

/* Gives the key under which most of the change lies, that part, and a node that has the key. */
static fr_status largest_group(uint64_t *key, double *part, uint32_t *node, const trail *at)
{
    FR_TRY(fr_sort_keyed(at->starts, at->count));
    *part = -INFINITY;
    for (size_t start = 0, end = 0; start < at->count; start = end) {
        double sum = 0;
        uint32_t first = at->starts[start].id;
        for (; end < at->count && at->starts[end].key == at->starts[start].key; end++)
            sum += at->parts[at->starts[end].id];
        if (sum > *part) {
            *key = at->starts[start].key;
            *part = sum;
            *node = at->nodes[first];
        }
    }
    return FR_OK;
}

/* The nearest node above in another function, or in one of the program's own; the root if that is far. */
static uint32_t node_above(const fr_graph *graph, uint32_t node, bool own)
{
    uint32_t function = fr_graph_function_at(graph, node);
    for (int step = 0; step < MOST_STEPS && node != 0; step++) {
        node = graph->parent[node];
        uint32_t above = fr_graph_function_at(graph, node);
        if (above != function && (!own || fr_is_own_code(graph, above)))
            return node;
    }
    return 0;
}

/* The caller that holds most of the change, or FR_NONE. */
static fr_status find_caller(uint32_t *caller, const trail *at, bool own)
{
    const fr_graph *graph = at->analysis->graph;
    for (uint32_t i = 0; i < at->count; i++) {
        uint32_t node = at->nodes[i];
        at->starts[i] = (fr_keyed){own ? fr_graph_function_at(graph, node_above(graph, node, true))
                                       : graph->caller[graph->call_of[node]],
                                   i};
    }
    uint64_t key = graph->root;
    double part = 0;
    uint32_t node = 0;
    FR_TRY(largest_group(&key, &part, &node, at));
    *caller = part >= MOST_OF_IT ? (uint32_t)key : FR_NONE;
    return FR_OK;
}

static void go_up(trail *at, uint32_t caller, bool own)
{
    for (size_t i = 0; i < at->count; i++)
        at->nodes[i] = node_above(at->analysis->graph, at->nodes[i], own);
    at->function = caller;
}

/* Whether the caller's own total shows the change plainly, and is not just the whole program's. */
static bool shows_it(const fr_analysis *analysis, uint32_t caller, fr_pair cost, double least_part)
{
    if (caller == FR_NONE || !fr_is_own_code(analysis->graph, caller))
        return false;
    fr_pair total = analysis->functions[caller].total;
    double part = fr_larger(cost) / fr_larger(total);
    double of_change = fr_delta(total) / fr_delta(cost);
    bool changed_alike = of_change * part >= MOST_OF_IT;
    return of_change >= 0.5 && (part >= least_part || changed_alike) &&
           (analysis->diff->empty_side || fr_smaller(total) <= NEARLY_ALL * fr_smaller(analysis->whole));
}

/* Whether other callers use the function enough to show that it did not change for them. */
static bool only_under(const fr_analysis *analysis, uint32_t function, uint32_t caller, bool self)
{
    const fr_graph *graph = analysis->graph;
    fr_pair here = {0};
    fr_pair others = {0};
    FR_EACH_IN_GROUP (call, graph->calls_to, function) {
        const fr_tally *tally = &analysis->calls[*call];
        fr_pair_add(graph->caller[*call] == caller ? &here : &others, self ? tally->self : tally->total);
    }
    if (caller >= graph->root || fr_smaller(others) <= fr_smaller(here) / 3 || fr_larger(here) == 0)
        return false;
    double expected = fr_delta(here) / fr_larger(here) * fr_larger(others);
    return fr_delta(others) / expected < 0.5 &&
           fabs(expected) > FR_SURE_DEVIATIONS * fr_count_deviation(analysis, others);
}

/* The same stack has other nodes on the other side, so stacks are told apart by a hash of their functions. */
static fr_status hash_paths(fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->path_hashes, graph->end[0]));
    for (uint32_t node = 1; node < graph->end[0]; node++) {
        uint64_t above = analysis->path_hashes[graph->parent[node]];
        analysis->path_hashes[node] =
            graph->flags[node] & FR_SKIPPED
                ? above
                : fr_hash_fold(above + fr_graph_function_at(graph, node) + 1, 0x9E3779B97F4A7C15);
    }
    return FR_OK;
}

/* The functions of the stack that changed the most. */
static fr_status set_path(fr_finding *finding, fr_analysis *analysis, const trail *at)
{
    const fr_graph *graph = analysis->graph;
    if (!analysis->path_hashes)
        FR_TRY(hash_paths(analysis));
    size_t count = 0;
    for (uint32_t i = 0; i < at->count; i++) {
        if (fr_graph_function_at(graph, at->nodes[i]) == at->function)
            at->starts[count++] = (fr_keyed){analysis->path_hashes[at->nodes[i]], i};
    }
    trail ends = *at;
    uint64_t key = 0;
    double part = 0;
    uint32_t last = 0;
    ends.count = count;
    FR_TRY(largest_group(&key, &part, &last, &ends));
    for (uint32_t node = last; node; node = graph->parent[node])
        finding->path_length += !(graph->flags[node] & FR_SKIPPED);
    bool inlined = finding->function != at->function;
    uint32_t *path = NULL;
    finding->path_length += inlined;
    FR_TRY(FR_ARENA_NEW(&analysis->inputs->comparison->arena, path, finding->path_length));
    finding->path = path;
    path += finding->path_length;
    if (inlined)
        *--path = finding->function;
    for (uint32_t node = last; node; node = graph->parent[node]) {
        if (!(graph->flags[node] & FR_SKIPPED))
            *--path = fr_graph_function_at(graph, node);
    }
    return FR_OK;
}

/* Whether callers other than this one have a fair part of the function's cost. */
static bool is_shared(const fr_analysis *analysis, uint32_t function, uint32_t caller)
{
    fr_pair others = {0};
    FR_EACH_IN_GROUP (call, analysis->graph->calls_to, function) {
        if (analysis->graph->caller[*call] != caller)
            fr_pair_add(&others, analysis->calls[*call].total);
    }
    return fr_smaller(others) > fr_larger(analysis->functions[function].total) / 3;
}

static bool is_focused(const trail *at)
{
    return fr_graph_function(at->analysis->graph, at->function)->flags & FR_FUNCTION_FOCUSED;
}

/* From code that is only being used more, up to its user. A library's nameless insides are the library's. */
static fr_status go_to_user(trail *at, const fr_stacks *stacks)
{
    const fr_analysis *analysis = at->analysis;
    const fr_graph *graph = analysis->graph;
    bool own = fr_is_own_code(graph, at->function);
    uint32_t caller = FR_NONE;
    if (analysis->diff->empty_side && is_focused(at))
        return FR_OK;
    FR_TRY(find_caller(&caller, at, false));
    if (caller != FR_NONE && (fr_graph_function(graph, at->function)->flags & FR_FUNCTION_UNRESOLVED) &&
        fr_graph_function(graph, caller)->category == FR_CATEGORY_LIBRARY) {
        go_up(at, caller, false);
    } else if (own) {
        if (shows_it(analysis, caller, stacks->cost, OF_HELPER) &&
            only_under(analysis, at->function, caller, stacks->scope == FR_SCOPE_SELF))
            go_up(at, caller, false);
    } else {
        FR_TRY(find_caller(&caller, at, true));
        if (shows_it(analysis, caller, stacks->cost, OF_LIBRARY))
            go_up(at, caller, true);
    }
    return FR_OK;
}

/* A wrapper that took over another's calls is no new work. */
static bool is_new_work(const fr_analysis *analysis, uint32_t function)
{
    FR_EACH_IN_GROUP (call, analysis->graph->calls_from, function) {
        fr_pair callee = analysis->functions[analysis->graph->callee[*call]].total;
        if (fabs(analysis->moved_total[*call]) >
            fmax(FR_SURE_DEVIATIONS * fr_count_deviation(analysis, callee), fr_smaller(callee) / 2))
            return false;
    }
    return fr_is_one_sided(analysis, function);
}

/* Callers only seem new if the other side is empty, or if --focus dropped their other stacks. */
static fr_status go_to_top_of_new_code(uint32_t *caller, trail *at, fr_pair cost)
{
    const fr_analysis *analysis = at->analysis;
    FR_TRY(find_caller(caller, at, false));
    for (int step = 0; step < MOST_STEPS && !analysis->diff->empty_side && !is_focused(at) &&
                       shows_it(analysis, *caller, cost, OF_HELPER) && is_new_work(analysis, *caller);
         step++) {
        go_up(at, *caller, false);
        FR_TRY(find_caller(caller, at, false));
    }
    return FR_OK;
}

static fr_status blame(fr_finding *finding, fr_analysis *analysis, const fr_stacks *stacks, trail *at)
{
    uint32_t deepest = at->function;
    uint32_t inlined = FR_NONE;
    uint32_t caller = FR_NONE;
    FR_TRY(fr_find_inlined_cause(&inlined, analysis, stacks));
    if (inlined != FR_NONE) {
        bool helper = is_shared(analysis, inlined, deepest);
        *finding = (fr_finding){helper ? deepest : inlined, FR_NONE, helper ? inlined : FR_NONE};
    } else {
        FR_TRY(go_to_user(at, stacks));
        FR_TRY(go_to_top_of_new_code(&caller, at, stacks->cost));
        *finding = (fr_finding){at->function, FR_NONE, at->function == deepest ? FR_NONE : deepest};
        finding->many_callers = caller == FR_NONE;
        if (only_under(analysis, at->function, caller,
                       stacks->scope == FR_SCOPE_SELF && at->function == deepest))
            finding->caller = caller;
    }
    if (fr_is_one_sided(analysis, finding->function))
        finding->status = fr_delta(stacks->cost) > 0 ? FR_APPEARED : FR_REMOVED;
    return set_path(finding, analysis, at);
}

fr_status fr_blame(fr_finding *finding, fr_analysis *analysis, const fr_stacks *stacks)
{
    trail at = {analysis, .function = fr_stacks_function(analysis->graph, stacks)};
    FR_TRY(FR_ARENA_NEW(&analysis->arena, at.starts, stacks->spans.count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, at.parts, stacks->spans.count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, at.nodes, stacks->spans.count));
    for (const fr_node_span *span = stacks->spans.at; span < stacks->spans.at + stacks->spans.count; span++) {
        if (span->from >= analysis->graph->end[0])
            continue;
        at.parts[at.count] = fr_delta(fr_span_cost(analysis, *span)) / fr_delta(stacks->cost);
        at.nodes[at.count++] = span->from;
    }
    return blame(finding, analysis, stacks, &at);
}
