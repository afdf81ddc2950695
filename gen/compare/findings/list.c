/* The list of findings: what each claims, their figures and their order. */
#include "base/sort.h"
#include "compare/findings/search.h"

static void claim(fr_search *self, uint8_t mark)
{
    fr_analysis *analysis = self->analysis;
    const fr_graph *graph = analysis->graph;
    for (size_t i = 0; i < self->stacks.spans.count; i++) {
        fr_node_span span = self->stacks.spans.at[i];
        for (uint32_t node = span.from; node < span.to; node++) {
            self->stale[graph->call_of[node]] = true;
            analysis->claims[node] = analysis->claims[node] ? analysis->claims[node] : mark;
        }
        for (uint32_t node = span.from; self->walked[node] != self->round; node = graph->parent[node]) {
            self->walked[node] = self->round;
            self->stale[graph->call_of[node]] = true;
        }
    }
}

/* A function is blamed once for each direction. */
fr_status fr_add_finding(fr_search *self, fr_finding found, const fr_test *test)
{
    fr_analysis *analysis = self->analysis;
    fr_diff *diff = analysis->diff;
    double delta = fr_delta(self->stacks.cost) - test->moved;
    size_t index = 0;
    while (index < diff->findings.count && !(diff->findings.at[index].function == found.function &&
                                             diff->findings.at[index].delta * delta > 0))
        index++;
    if (index == diff->findings.count)
        FR_TRY(FR_PUSH(diff->findings, found));
    fr_finding *finding = &diff->findings.at[index];
    finding->many_callers |= found.many_callers || finding->caller != found.caller;
    finding->caller = finding->caller == found.caller ? found.caller : FR_NONE;
    finding->callee = finding->callee == found.callee ? found.callee : FR_NONE;
    finding->base += self->stacks.cost.base + test->moved;
    finding->delta += delta;
    self->intervals[index] = hypot(self->intervals[index], test->interval);
    self->margins[index] = hypot(self->margins[index], test->margin);
    if (diff->history_used > 0 && self->stacks.spans.count > 0) {
        finding->past_count = diff->history_used + diff->history_set_aside;
        if (!self->pasts[index])
            FR_TRY(
                FR_ARENA_NEW(&analysis->inputs->comparison->arena, self->pasts[index], finding->past_count));
        finding->past = self->pasts[index];
        FR_TRY(fr_add_past(self->pasts[index], analysis, &self->stacks));
    }
    claim(self, (uint8_t)(index + 1));
    return FR_OK;
}

fr_total fr_sum_findings(const fr_search *self)
{
    const fr_diff *diff = self->analysis->diff;
    double whole = self->analysis->total[FR_SIDE_BASE];
    double sum = 0;
    double interval = 0;
    for (size_t i = 0; i < diff->findings.count; i++) {
        sum += diff->findings.at[i].delta;
        interval = hypot(interval, self->intervals[i]);
    }
    return (fr_total){.head = sum,
                      .change = sum / whole,
                      .low = (sum - interval) / whole,
                      .high = (sum + interval) / whole};
}

/* By the least that each change can be, so that a large but shaky one does not lead. */
static int compare_findings(const void *context, uint32_t a, uint32_t b)
{
    const fr_search *self = context;
    const fr_finding *findings = self->analysis->diff->findings.at;
    return FR_ORDER(findings[a].function == FR_NONE, findings[b].function == FR_NONE)
               ?: FR_ORDER(fabs(findings[b].delta) - self->margins[b],
                           fabs(findings[a].delta) - self->margins[a]);
}

static void set_figures(fr_finding *finding, const fr_analysis *analysis, double interval)
{
    double whole = analysis->total[FR_SIDE_BASE] > 0 ? analysis->total[FR_SIDE_BASE] : NAN;
    finding->change = finding->delta / whole;
    finding->low = finding->change - interval / whole;
    if (finding->low < -1 && finding->change >= -1)
        finding->low = -1;
    finding->high = finding->change + interval / whole;
    finding->base = fr_metric_amount(fr_analysed_metric(analysis), finding->base);
    finding->delta = fr_metric_amount(fr_analysed_metric(analysis), finding->delta);
}

fr_status fr_publish_findings(fr_search *self)
{
    fr_analysis *analysis = self->analysis;
    fr_diff *diff = analysis->diff;
    uint32_t *order = NULL;
    uint32_t final_mark[FR_MOST_FINDINGS + 2] = {0};
    if (diff->findings.count == 0)
        return FR_OK;
    fr_total net = fr_sum_findings(self);
    diff->net_delta = fr_metric_amount(fr_analysed_metric(analysis), net.head);
    diff->net_low = analysis->total[FR_SIDE_BASE] > 0 ? fmax(net.low, fmin(net.change, -1)) : NAN;
    diff->net_high = analysis->total[FR_SIDE_BASE] > 0 ? net.high : NAN;
    FR_TRY(fr_sort_order(&order, &analysis->arena, diff->findings.count, compare_findings, self));
    for (uint32_t i = 0; i < diff->findings.count; i++) {
        set_figures(&diff->findings.at[i], analysis, self->intervals[i]);
        final_mark[order[i] + 1] = i + 1;
    }
    FR_TRY(fr_permute(diff->findings.at, sizeof *diff->findings.at, order, diff->findings.count));
    const fr_finding *last = &diff->findings.at[diff->findings.count - 1];
    if (last->function == FR_NONE && last->whole != FR_WHOLE_ELAPSED)
        final_mark[0] = (uint32_t)diff->findings.count;
    for (size_t i = 0; i < analysis->first_entry[analysis->graph->end[0]]; i++) {
        const fr_entry *entry = &analysis->entries.at[i];
        analysis->inputs->marks[entry->row] = final_mark[analysis->claims[entry->node]];
    }
    return FR_OK;
}
