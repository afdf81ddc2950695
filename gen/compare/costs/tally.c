/* Sums by call and by function. Running sums over the preorder give any subtree's cost in one subtraction. */
#include "compare/analysis.h"

static void run_sums(fr_analysis *analysis, uint32_t entries)
{
    uint64_t sums[2] = {0, 0};
    for (uint32_t i = 0; i < entries; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        sums[analysis->runs[entry->run].side] += analysis->claims[entry->node] ? 0 : entry->value;
        memcpy(analysis->before[i + 1], sums, sizeof sums);
    }
}

fr_status fr_tally_costs(fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    uint32_t nodes = graph->end[0];
    /* Joining functions never adds a call, so the first graph's counts are enough. */
    if (!analysis->calls) {
        FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->before, analysis->first_entry[nodes] + 1));
        FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->functions, graph->function_count));
        FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->calls, graph->call_count));
    } else {
        memset(analysis->functions, 0, graph->function_count * sizeof *analysis->functions);
        memset(analysis->calls, 0, graph->call_count * sizeof *analysis->calls);
    }
    analysis->loading = (fr_pair){0};
    run_sums(analysis, analysis->first_entry[nodes]);
    for (uint32_t node = 0; node < nodes; node++) {
        fr_pair total = fr_span_cost(analysis, (fr_node_span){node, graph->end[node]});
        if (total.base + total.head == 0) {
            node = graph->end[node] - 1;
            continue;
        }
        uint32_t call = graph->call_of[node];
        if (analysis->first_entry[node + 1] > analysis->first_entry[node]) {
            fr_pair self = fr_span_cost(analysis, (fr_node_span){node, node + 1});
            fr_pair_add(&analysis->calls[call].self, self);
            if (graph->work[node] == FR_WORK_LOADING)
                fr_pair_add(&analysis->loading, self);
        }
        if (graph->flags[node] & FR_OUTERMOST_CALL)
            fr_pair_add(&analysis->calls[call].total, total);
        if (graph->flags[node] & FR_OUTERMOST_FUNCTION)
            fr_pair_add(&analysis->functions[graph->callee[call]].total, total);
    }
    for (uint32_t call = 0; call < graph->call_count; call++)
        fr_pair_add(&analysis->functions[graph->callee[call]].self, analysis->calls[call].self);
    return FR_OK;
}
