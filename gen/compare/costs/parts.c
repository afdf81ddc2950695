/* A stack's cost belongs to the innermost function of the program's own. An interpreter, an allocator or a
 * signal handler ends every stack, and would otherwise be the only part. Not all of those are known by name,
 * so a function that holds much of the cost hands it on to its callers too. Loading code has a speed of its
 * own, and is in no part. */
#include "compare/costs/ratio.h"

enum { MOST_HANDOVERS = 6, PART_SAMPLES = 20, MOST_PARTS = 500 };
static const double LARGE_PART = 0.2;

typedef struct {
    fr_analysis *analysis;
    bool *keeps;     /* for each function: whether it keeps the cost beneath it */
    uint32_t *owner; /* for each node */
    double *costs;   /* for each function: what it owns on both sides */
} splitter;

static uint32_t part_at(const splitter *self, uint32_t node)
{
    const fr_graph *graph = self->analysis->graph;
    return self->owner[node] == graph->root ? fr_graph_function_at(graph, node) : self->owner[node];
}

/* Says whether a function gave up its cost. */
static bool assign_owners(splitter *self, double whole)
{
    const fr_analysis *analysis = self->analysis;
    const fr_graph *graph = analysis->graph;
    for (uint32_t node = 0; node < graph->node_count; node++) {
        uint32_t function = fr_graph_function_at(graph, node);
        bool owns = self->keeps[function] || graph->parent[node] == node;
        self->owner[node] = owns ? function : self->owner[graph->parent[node]];
    }
    memset(self->costs, 0, graph->function_count * sizeof *self->costs);
    for (size_t i = 0; i < analysis->first_entry[graph->end[0]]; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        if (graph->work[entry->node] != FR_WORK_LOADING)
            self->costs[part_at(self, entry->node)] +=
                (double)entry->value * analysis->factor[analysis->runs[entry->run].side];
    }
    bool gave_up = false;
    for (uint32_t function = 0; function < graph->root; function++) {
        if (self->keeps[function] && self->costs[function] > LARGE_PART * whole) {
            self->keeps[function] = false;
            gave_up = true;
        }
    }
    return gave_up;
}

fr_status fr_split_costs(fr_parts *out, fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    splitter self = {.analysis = analysis};
    uint32_t *part_of = NULL;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self.keeps, graph->function_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self.owner, graph->node_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self.costs, graph->function_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, part_of, graph->function_count));
    for (uint32_t function = 0; function < graph->root; function++)
        self.keeps[function] = fr_is_own_code(graph, function);
    double whole = analysis->total[0] + analysis->total[1];
    for (int round = 0; assign_owners(&self, whole) && round < MOST_HANDOVERS; round++)
        continue;

    /* The small ones are part 0 together. */
    double least = fmax(whole / MOST_PARTS, PART_SAMPLES * (analysis->period[0] + analysis->period[1]));
    out->count = 1;
    for (uint32_t function = 0; function < graph->root; function++)
        part_of[function] = self.costs[function] > least ? (uint32_t)out->count++ : 0;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, out->costs, out->count * analysis->run_count));
    for (size_t i = 0; i < analysis->entries.count; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        if (graph->work[entry->node] != FR_WORK_LOADING)
            out->costs[entry->run * out->count + part_of[part_at(&self, entry->node)]] +=
                (double)entry->value;
    }
    return FR_OK;
}
