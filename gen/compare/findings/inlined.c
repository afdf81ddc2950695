/* V8 books some of an inlined function's samples to its host, which then seems to have changed. Their lines
 * tell whose they are. */
#include "profile/derive/inlined.h"

#include "compare/findings/search.h"

fr_status fr_find_inlined_cause(uint32_t *out, fr_analysis *analysis, const fr_stacks *stacks)
{
    const fr_profile *profile = analysis->profile;
    const fr_graph *graph = analysis->graph;
    fr_inputs *inputs = analysis->inputs;
    uint32_t host = fr_stacks_function(graph, stacks);
    double *parts = NULL;
    *out = FR_NONE;
    if (!fr_is_jit(graph, host))
        return FR_OK;
    if (!inputs->line_owners)
        FR_TRY(fr_find_inlined(&inputs->line_owners, &inputs->arena, profile));
    FR_TRY(FR_NEW(parts, graph->function_count));
    for (const fr_node_span *span = stacks->spans.at; span < stacks->spans.at + stacks->spans.count; span++) {
        if (span->from >= graph->end[0])
            continue;
        uint32_t frame = profile->nodes.at[span->from].frame;
        if (inputs->line_owners[frame] != frame)
            parts[inputs->matching.match[profile->function_of[inputs->line_owners[frame]]]] +=
                fr_delta(fr_span_cost(analysis, *span)) / fr_delta(stacks->cost);
    }
    for (uint32_t function = 0; function < graph->root; function++)
        *out = parts[function] > 0.5 && function != host ? function : *out;
    fr_free(parts);
    return FR_OK;
}
