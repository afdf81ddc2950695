#include "compare/match/graph.h"

#include "base/tables/map.h"

fr_status fr_groups_new(fr_groups *out, fr_arena *arena, const uint32_t *keys, size_t count, size_t key_count)
{
    FR_TRY(FR_ARENA_NEW(arena, out->start, key_count + 2));
    FR_TRY(FR_ARENA_NEW(arena, out->at, count));
    for (size_t i = 0; i < count; i++)
        out->start[keys[i] + 2]++;
    for (size_t key = 2; key < key_count + 2; key++)
        out->start[key] += out->start[key - 1];
    for (uint32_t i = 0; i < count; i++)
        out->at[out->start[keys[i] + 1]++] = i;
    return FR_OK;
}

bool fr_is_own_code(const fr_graph *graph, uint32_t function)
{
    const fr_function *facts = fr_graph_function(graph, function);
    return facts->category == FR_CATEGORY_APPLICATION &&
           !(facts->flags & (FR_FUNCTION_UNRESOLVED | FR_FUNCTION_WRAPPER | FR_FUNCTION_ALLOCATOR));
}

bool fr_is_jit(const fr_graph *graph, uint32_t function)
{
    const fr_function *facts = fr_graph_function(graph, function);
    return facts->category <= FR_CATEGORY_RUNTIME && !(facts->flags & FR_FUNCTION_UNRESOLVED) &&
           graph->jit[function];
}

/* A script's calls into native libraries and its runtime are the script's work. */
static fr_work work_in(const fr_graph *graph, uint32_t function, fr_work caller)
{
    const fr_function *facts = fr_graph_function(graph, function);
    fr_work own = fr_is_jit(graph, function)           ? FR_WORK_JIT
                  : facts->kind == FR_KIND_INTERPRETED ? FR_WORK_INTERPRETED
                                                       : FR_WORK_COMPILED;
    /* An interpreter sets a library up as it loads it, and the JVM's classes, which have no files, read the
     * jar. But V8's loader also stands above a library's main work. */
    bool helps_to_load = own == FR_WORK_INTERPRETED || (own == FR_WORK_JIT && facts->file.size == 0);
    if ((facts->flags & FR_FUNCTION_LOADS_CODE) ||
        (caller == FR_WORK_LOADING && helps_to_load && !fr_is_own_code(graph, function)))
        return FR_WORK_LOADING;
    if (fr_is_own_code(graph, function) ||
        (facts->category == FR_CATEGORY_LIBRARY && own != FR_WORK_COMPILED))
        return own;
    if (caller == FR_WORK_LOADING || facts->category == FR_CATEGORY_PROCESS)
        return caller;
    if (facts->category > FR_CATEGORY_RUNTIME)
        return FR_WORK_SYSTEM;
    if (caller == FR_WORK_JIT || caller == FR_WORK_INTERPRETED)
        return caller;
    return facts->category == FR_CATEGORY_RUNTIME ? FR_WORK_SYSTEM : FR_WORK_COMPILED;
}

/* In preorder, a node lies within an earlier one of its kind until that one's subtree ends. */
typedef struct {
    uint32_t function, open_until;
} call_state;

typedef struct {
    uint32_t open_until;
    uint8_t flags;               /* that its nodes and all beneath them get */
    uint8_t work[FR_WORK_KINDS]; /* by its caller's */
    bool skipped;
} function_state;

enum { RECENT_BITS = 14 };

typedef struct {
    fr_graph *graph;
    fr_map ids;
    fr_map_entry *recent; /* of `ids`, by hash: saves most look-ups */
    FR_VEC(call_state) calls;
    function_state *functions;
    bool skip_inlined;
} builder;

static fr_status find_call(builder *self, uint32_t *call, uint32_t caller, uint32_t callee)
{
    uint64_t key = fr_key_of(caller, callee);
    fr_map_entry *recent = &self->recent[key * 0x9E3779B97F4A7C15 >> (64 - RECENT_BITS)];
    if (recent->key != key || recent->value == 0)
        *recent = (fr_map_entry){key, fr_map_get(&self->ids, key)};
    if (recent->value == FR_NONE) {
        recent->value = (uint32_t)self->calls.count;
        FR_TRY(fr_map_set(&self->ids, key, recent->value));
        FR_TRY(FR_PUSH(self->calls, (call_state){callee, 0}));
    }
    *call = recent->value;
    return FR_OK;
}

static fr_status add_node(builder *self, uint32_t node, uint32_t function)
{
    fr_graph *graph = self->graph;
    uint32_t parent = graph->parent[node];
    uint32_t call = graph->call_of[parent];
    if (self->calls.at[call].function != function)
        FR_TRY(find_call(self, &call, self->calls.at[call].function, function));
    function_state *state = &self->functions[function];
    uint8_t flags = state->flags | (graph->flags[parent] & (FR_IN_INTERRUPT | FR_IN_KERNEL));
    /* Without branches, as they would go either way at random. */
    flags |= node >= self->calls.at[call].open_until ? FR_OUTERMOST_CALL : 0;
    flags |= node >= state->open_until ? FR_OUTERMOST_FUNCTION : 0;
    self->calls.at[call].open_until = FR_MAX(self->calls.at[call].open_until, graph->end[node]);
    state->open_until = FR_MAX(state->open_until, graph->end[node]);
    graph->call_of[node] = call;
    graph->flags[node] = flags;
    graph->work[node] = state->work[graph->work[parent]];
    return FR_OK;
}

static fr_status add_tree(builder *self, fr_graph_tree tree, uint32_t first)
{
    fr_graph *graph = self->graph;
    const fr_profile *profile = tree.profile;
    graph->parent[first] = first;
    graph->end[first] = first + (uint32_t)profile->nodes.count;
    graph->flags[first] = FR_OUTERMOST_CALL | FR_OUTERMOST_FUNCTION;
    graph->work[first] = FR_WORK_SYSTEM;
    self->calls.at[0].open_until = self->functions[graph->root].open_until = graph->end[first];
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        fr_node place = profile->nodes.at[node];
        uint32_t function = tree.same_as[profile->function_of[place.frame]];
        function = function == FR_NONE ? graph->root + 1 : function;
        bool skipped = self->functions[function].skipped ||
                       (self->skip_inlined && profile->frames.at[place.frame].kind == FR_KIND_INLINED);
        if (skipped)
            function = self->calls.at[graph->call_of[first + place.parent]].function;
        graph->parent[first + node] = first + place.parent;
        graph->end[first + node] = first + profile->subtree_end[node];
        FR_TRY(add_node(self, first + node, function));
        graph->flags[first + node] |= skipped ? FR_SKIPPED : 0;
    }
    return FR_OK;
}

/* One way of reading a capture shows inlined functions and another does not. Then they stay in their hosts.
 */
static bool one_side_shows_inlining(const fr_profile *profile)
{
    bool shows[2] = {false, false};
    uint32_t node = 1;
    uint32_t inlined_until = 0;
    for (size_t i = 0; i < profile->rows.count && !(shows[0] && shows[1]); i++) {
        const fr_row *row = &profile->rows.at[i];
        for (; node <= row->node; node++) {
            if (profile->frames.at[profile->nodes.at[node].frame].kind == FR_KIND_INLINED)
                inlined_until = FR_MAX(inlined_until, profile->subtree_end[node]);
        }
        if (row->node < inlined_until)
            shows[fr_row_side(profile, row)] = true;
    }
    return shows[0] != shows[1];
}

static fr_status start(builder *self, fr_arena *arena)
{
    fr_graph *graph = self->graph;
    FR_TRY(FR_NEW(self->functions, graph->function_count));
    FR_TRY(FR_NEW(self->recent, 1 << RECENT_BITS));
    for (uint32_t i = 0; i < graph->function_count; i++) {
        const fr_function *facts = fr_graph_function(graph, i);
        function_state *state = &self->functions[i];
        state->flags = (uint8_t)((facts->flags & FR_FUNCTION_HARD_INTERRUPT ? FR_IN_INTERRUPT : 0) |
                                 (facts->category == FR_CATEGORY_KERNEL ? FR_IN_KERNEL : 0));
        state->skipped = facts->flags & FR_FUNCTION_PROFILER;
        for (int caller = 0; caller < FR_WORK_KINDS; caller++)
            state->work[caller] = (uint8_t)work_in(graph, i, (fr_work)caller);
    }
    FR_TRY(FR_ARENA_NEW(arena, graph->parent, graph->node_count));
    FR_TRY(FR_ARENA_NEW(arena, graph->end, graph->node_count));
    FR_TRY(FR_ARENA_NEW(arena, graph->call_of, graph->node_count));
    FR_TRY(FR_ARENA_NEW(arena, graph->flags, graph->node_count));
    FR_TRY(FR_ARENA_NEW(arena, graph->work, graph->node_count));
    FR_TRY(fr_map_set(&self->ids, fr_key_of(graph->root, graph->root), 0));
    return FR_PUSH(self->calls, (call_state){graph->root, 0});
}

static fr_status list_calls(const builder *self, fr_arena *arena)
{
    fr_graph *graph = self->graph;
    graph->call_count = (uint32_t)self->calls.count;
    FR_TRY(FR_ARENA_NEW(arena, graph->caller, graph->call_count));
    FR_TRY(FR_ARENA_NEW(arena, graph->callee, graph->call_count));
    for (uint32_t call = 0; call < graph->call_count; call++) {
        graph->caller[call] = (uint32_t)(self->ids.entries.at[call].key >> 32);
        graph->callee[call] = (uint32_t)self->ids.entries.at[call].key;
    }
    FR_TRY(fr_groups_new(&graph->calls_to, arena, graph->callee, graph->call_count, graph->function_count));
    FR_TRY(fr_groups_new(&graph->calls_from, arena, graph->caller, graph->call_count, graph->function_count));
    return fr_groups_new(&graph->nodes_of_call, arena, graph->call_of, graph->node_count, graph->call_count);
}

static fr_status build(builder *self, fr_arena *arena, fr_graph_tree sides, fr_graph_tree history)
{
    FR_TRY(start(self, arena));
    FR_TRY(add_tree(self, sides, 0));
    if (history.profile)
        FR_TRY(add_tree(self, history, (uint32_t)sides.profile->nodes.count));
    return list_calls(self, arena);
}

fr_status fr_graph_new(fr_graph *out, fr_arena *arena, fr_graph_tree sides, fr_graph_tree history,
                       const bool *jit)
{
    uint32_t functions = (uint32_t)sides.profile->functions.count;
    size_t nodes = sides.profile->nodes.count + (history.profile ? history.profile->nodes.count : 0);
    *out = (fr_graph){sides.profile, functions, functions + 2, .node_count = (uint32_t)nodes, .jit = jit};
    builder self = {out, .skip_inlined = one_side_shows_inlining(sides.profile)};
    fr_status status = build(&self, arena, sides, history);
    fr_map_free(&self.ids);
    fr_free(self.calls.at);
    fr_free(self.functions);
    fr_free(self.recent);
    return status;
}
