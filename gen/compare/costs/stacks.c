/* Some stacks, and what they cost in every run. */
#include "compare/analysis.h"

static fr_status list_call(fr_stacks *stacks, const fr_graph *graph, uint32_t call)
{
    uint8_t wanted = stacks->scope == FR_SCOPE_CALL ? FR_OUTERMOST_CALL : FR_OUTERMOST_FUNCTION;
    FR_EACH_IN_GROUP (node, graph->nodes_of_call, call) {
        if (stacks->scope == FR_SCOPE_SELF)
            FR_TRY(FR_PUSH(stacks->spans, (fr_node_span){*node, *node + 1}));
        else if (graph->flags[*node] & wanted)
            FR_TRY(FR_PUSH(stacks->spans, (fr_node_span){*node, graph->end[*node]}));
    }
    return FR_OK;
}

fr_status fr_list_stacks(fr_stacks *stacks, const fr_analysis *analysis)
{
    stacks->spans.count = 0;
    if (stacks->scope == FR_SCOPE_CALL) {
        stacks->cost = analysis->calls[stacks->id].total;
        return list_call(stacks, analysis->graph, stacks->id);
    }
    const fr_tally *tally = &analysis->functions[stacks->id];
    stacks->cost = stacks->scope == FR_SCOPE_SELF ? tally->self : tally->total;
    FR_EACH_IN_GROUP (call, analysis->graph->calls_to, stacks->id)
        FR_TRY(list_call(stacks, analysis->graph, *call));
    return FR_OK;
}

/* A call's move is shared among its nodes, by their cost on the side that gained it. */
static double share_of(double moved, fr_pair node, fr_pair call)
{
    double part = moved > 0 ? node.head : node.base;
    return part > 0 ? moved * part / (moved > 0 ? call.head : call.base) : 0;
}

fr_status fr_share_out(fr_analysis *analysis)
{
    const fr_graph *graph = analysis->graph;
    if (!analysis->moved_before)
        FR_TRY(FR_ARENA_NEW(&analysis->arena, analysis->moved_before, graph->end[0] + 1));
    double moved = 0;
    for (uint32_t node = 0; node < graph->end[0]; node++) {
        uint32_t call = graph->call_of[node];
        if (analysis->moved_total[call] != 0 && (graph->flags[node] & FR_OUTERMOST_CALL))
            moved += share_of(analysis->moved_total[call],
                              fr_span_cost(analysis, (fr_node_span){node, graph->end[node]}),
                              analysis->calls[call].total);
        analysis->moved_before[node + 1] = moved;
    }
    for (size_t i = 0; i < analysis->first_entry[graph->end[0]]; i++) {
        fr_entry *entry = &analysis->entries.at[i];
        uint32_t call = graph->call_of[entry->node];
        uint8_t side = analysis->runs[entry->run].side;
        double value = analysis->claims[entry->node] ? 0 : (double)entry->value * analysis->factor[side];
        fr_pair cost = side == FR_SIDE_BASE ? (fr_pair){.base = value} : (fr_pair){.head = value};
        entry->moved = share_of(analysis->moved_self[call], cost, analysis->calls[call].self);
        entry->floor = (float)analysis->floors[graph->callee[call]];
        entry->work = graph->work[entry->node];
    }
    return FR_OK;
}

static double moved_subtrees(const fr_analysis *analysis, const fr_stacks *stacks)
{
    double moved = 0;
    for (size_t i = 0; i < stacks->spans.count && stacks->scope != FR_SCOPE_SELF; i++) {
        fr_node_span span = stacks->spans.at[i];
        if (span.from < analysis->graph->end[0])
            moved += analysis->moved_before[span.to] - analysis->moved_before[span.from];
    }
    return moved;
}

/* Few nodes cost anything themselves, so they are reached through the entries. Sides alternate there at
 * random, and are told apart by an index rather than a branch. */
fr_status fr_read_stacks(fr_contents *out, const fr_analysis *analysis, const fr_stacks *stacks)
{
    uint32_t own_nodes = analysis->graph->end[0];
    double work[FR_WORK_KINDS][2] = {{0}};
    double floor = 0;
    double moved = moved_subtrees(analysis, stacks);
    *out = (fr_contents){.moved_whole = moved};
    FR_TRY(FR_NEW(out->runs, 2 * (size_t)analysis->run_count));
    for (const fr_node_span *span = stacks->spans.at; span < stacks->spans.at + stacks->spans.count; span++) {
        if (span + 4 < stacks->spans.at + stacks->spans.count)
            __builtin_prefetch(analysis->entries.at + analysis->first_entry[span[4].from]);
        const fr_entry *end = analysis->entries.at + analysis->first_entry[span->to];
        for (const fr_entry *entry = analysis->entries.at + analysis->first_entry[span->from]; entry < end;
             entry++) {
            if (analysis->claims[entry->node])
                continue;
            out->runs[entry->run].cost += (double)entry->value;
            out->runs[entry->run].bursts += (double)entry->uneven * entry->uneven;
            if (span->from >= own_nodes)
                continue;
            uint8_t side = analysis->runs[entry->run].side;
            double cost = (double)entry->value * analysis->factor[side];
            work[entry->work][side] += cost;
            floor += cost * entry->floor;
            moved += entry->moved;
        }
    }
    for (fr_work kind = 0; kind < FR_WORK_KINDS; kind++)
        out->work[kind] = (fr_pair){work[kind][FR_SIDE_BASE], work[kind][FR_SIDE_HEAD]};
    out->moved = moved;
    out->floor = floor > 0 ? floor / (stacks->cost.base + stacks->cost.head) : 0;
    for (size_t i = 0; i < analysis->run_count; i++) {
        const fr_run_facts *run = &analysis->runs[i];
        out->runs[i] = (fr_reading){out->runs[i].cost * run->factor, run->period * run->factor,
                                    out->runs[i].bursts * run->factor * run->factor};
    }
    return FR_OK;
}

fr_status fr_add_past(double *past, const fr_analysis *analysis, const fr_stacks *stacks)
{
    const fr_history *history = analysis->inputs->options->history;
    fr_contents held;
    FR_TRY(fr_read_stacks(&held, analysis, stacks));
    for (size_t point = 0; point < history->points.count; point++) {
        size_t first = analysis->profile->runs.count + history->points.at[point].first_run;
        double sum = 0;
        double runs = 0;
        for (size_t run = first; run < first + history->points.at[point].run_count; run++) {
            sum += analysis->runs[run].side == FR_EARLIER ? held.runs[run].cost : 0;
            runs += analysis->runs[run].side == FR_EARLIER;
        }
        past[point] += runs > 0 ? fr_metric_amount(fr_analysed_metric(analysis), sum / runs) : NAN;
    }
    fr_free(held.runs);
    return FR_OK;
}
