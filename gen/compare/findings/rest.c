/* A change in the whole program, which no function explains. */
#include "compare/findings/search.h"

static const fr_finding whole_program = {FR_NONE, FR_NONE, FR_NONE};

/* An exact change that is too small to report still counts for the gate, so it is reported if it decides. */
static fr_status test_the_total(fr_search *self)
{
    fr_analysis *analysis = self->analysis;
    fr_test result;
    bool found = false;
    self->stacks.scope = FR_SCOPE_FUNCTION;
    self->stacks.id = analysis->graph->root;
    FR_TRY(fr_try_stacks(self, &result, &found, &self->stacks));
    double known = fr_sum_findings(self).head;
    found |=
        analysis->exact && result.chance < analysis->chance &&
        fr_is_over_gate(analysis, known) != fr_is_over_gate(analysis, known + fr_delta(self->stacks.cost));
    if (found)
        return fr_add_finding(self, whole_program, &result);
    fr_note_miss(self, &result);
    return FR_OK;
}

/* Under `scaled` the rest is the scale itself, which only repeated runs can test. */
static fr_status test_the_scale(fr_search *self)
{
    fr_analysis *analysis = self->analysis;
    fr_diff *diff = analysis->diff;
    double whole = analysis->total[FR_SIDE_BASE];
    bool clocked = fr_measured_total(analysis, FR_TOTAL_CPU);
    fr_total speed;
    fr_total waiting;
    FR_TRY(fr_test_speed(&speed, analysis, fr_sum_findings(self)));
    if (speed.differs && clocked) {
        self->wanted = speed.change * whole;
        FR_TRY(fr_search_functions(self));
        FR_TRY(fr_test_speed(&speed, analysis, fr_sum_findings(self)));
    }
    FR_TRY(fr_test_waiting(&waiting, analysis));
    speed = speed.differs ? speed : (fr_total){0};
    waiting = waiting.differs ? waiting : (fr_total){0};
    double rest = fr_span_cost(analysis, (fr_node_span){0, analysis->graph->end[0]}).base;
    double size = clocked ? whole : rest;
    self->stacks.spans.count = 0;
    self->stacks.cost = (fr_pair){rest, rest + speed.change * size + waiting.change * whole};
    if (!fr_is_large_enough(analysis, fr_delta(self->stacks.cost), self->stacks.cost))
        return FR_OK;
    fr_finding finding = whole_program;
    finding.whole = fabs(waiting.change) > fabs(speed.change) ? FR_WHOLE_ELAPSED
                    : clocked                                 ? FR_WHOLE_CPU
                                                              : FR_WHOLE_METRIC;
    /* The change is real, so pictures show it. */
    diff->scale *= 1 + speed.change;
    for (size_t run = 0; run < analysis->profile->runs.count; run++)
        analysis->factors[run] *= analysis->profile->runs.at[run].side == FR_SIDE_HEAD ? 1 + speed.change : 1;
    double interval = hypot((speed.high - speed.low) * size, (waiting.high - waiting.low) * whole) / 2;
    return fr_add_finding(self, finding, &(fr_test){.interval = interval});
}

fr_status fr_test_the_rest(fr_search *self)
{
    const fr_diff *diff = self->analysis->diff;
    if (diff->basis == FR_BASIS_SCALED && !diff->empty_side)
        return test_the_scale(self);
    return diff->basis == FR_BASIS_SHARE ? FR_OK : test_the_total(self);
}
