/* Finds the changes, one cause at a time. The candidate that changed the most for its size is tried first. It
 * claims its stacks, and the sums are made again without them, so its callers and callees are not blamed for
 * the same thing. */
#include "compare/findings/search.h"
#include "base/sort.h"

enum { MOST_ROUNDS = 12, VISITS_PER_NODE = 64, LEAST_VISITS = 1 << 26 };
/* Once the clock has shown a change, the only question is where. The likeliest place is named if it holds
 * half of the change, and chance gives such a place less often than this. */
static const double CHANCE_TO_NAME = 0.1;
/* A caller that holds the same change comes later and says less, so a near miss must be this much larger to
 * replace another. */
static const double LARGER_MISS = 1.25;

bool fr_is_large_enough(const fr_analysis *analysis, double change, fr_pair cost)
{
    double rounding = 1e-12 * fr_larger(cost); /* sums of equal figures can differ in their last bits */
    return fabs(change) > rounding && fabs(change) + rounding >= analysis->min_change;
}

static fr_status consider(fr_search *self, fr_scope scope, uint32_t id, fr_pair cost)
{
    const fr_analysis *analysis = self->analysis;
    if (!fr_is_large_enough(analysis, fr_delta(cost), cost))
        return FR_OK;
    double noise = hypot(fr_count_deviation(analysis, cost), analysis->bias * fr_smaller(cost));
    double least = fabs(fr_delta(cost)) - FR_NOTABLE_DEVIATIONS * noise;
    if (least <= 0)
        return FR_OK;
    double size = cost.base + cost.head;
    return FR_PUSH(self->candidates, (fr_candidate){scope, id, (float)(least / size), (float)size});
}

static fr_status list_candidates(fr_search *self)
{
    const fr_analysis *analysis = self->analysis;
    const fr_graph *graph = analysis->graph;
    /* Against an empty side all callers changed in step, and the outermost would take the blame. */
    bool callers_tell = !analysis->diff->empty_side;
    self->candidates.count = 0;
    for (uint32_t function = 0; function < graph->root; function++) {
        const fr_tally *tally = &analysis->functions[function];
        FR_TRY(consider(self, FR_SCOPE_SELF, function, tally->self));
        if ((callers_tell || (fr_graph_function(graph, function)->flags & FR_FUNCTION_FOCUSED)) &&
            fr_larger(fr_pair_minus(tally->total, tally->self)) > 0)
            FR_TRY(consider(self, FR_SCOPE_FUNCTION, function, tally->total));
    }
    for (uint32_t call = 1; call < graph->call_count && callers_tell; call++) {
        fr_pair cost = analysis->calls[call].total;
        if (fr_larger(fr_pair_minus(analysis->functions[graph->callee[call]].total, cost)) > 0)
            FR_TRY(consider(self, FR_SCOPE_CALL, call, cost));
    }
    return FR_OK;
}

static int compare_candidates(const void *context, uint32_t a, uint32_t b)
{
    const fr_candidate *x = (const fr_candidate *)context + a;
    const fr_candidate *y = (const fr_candidate *)context + b;
    return FR_ORDER(y->rank, x->rank) ?: FR_ORDER(x->size, y->size) ?: FR_ORDER(x->scope, y->scope);
}

static bool is_stale(const fr_search *self, const fr_candidate *one)
{
    if (one->scope == FR_SCOPE_CALL)
        return self->stale[one->id];
    FR_EACH_IN_GROUP (call, self->analysis->graph->calls_to, one->id) {
        if (self->stale[*call])
            return true;
    }
    return false;
}

fr_status fr_try_stacks(fr_search *self, fr_test *out, bool *found, fr_stacks *stacks)
{
    fr_analysis *analysis = self->analysis;
    FR_TRY(fr_list_stacks(stacks, analysis));
    size_t visits = analysis->run_count;
    for (size_t i = 0; i < stacks->spans.count; i++)
        visits += 1 + analysis->first_entry[stacks->spans.at[i].to] -
                  analysis->first_entry[stacks->spans.at[i].from];
    self->visits_left -= FR_MIN(self->visits_left, visits);
    FR_TRY(fr_test_stacks(out, analysis, stacks));
    double change = fr_delta(stacks->cost) - out->moved;
    double chance = analysis->chance;
    if (self->wanted != 0 && change / self->wanted >= 0.5)
        chance *= CHANCE_TO_NAME / fr_alarm_chance(&(fr_compare_options){0});
    *found = out->chance < chance && !out->one_end && fr_is_large_enough(analysis, change, stacks->cost);
    return FR_OK;
}

/* The largest rise is kept, or else the largest fall. A slow start is usual, and puts only a gate in doubt.
 */
void fr_note_miss(const fr_search *self, const fr_test *result)
{
    const fr_analysis *analysis = self->analysis;
    const fr_stacks *stacks = &self->stacks;
    double whole = analysis->total[FR_SIDE_BASE];
    double change = (fr_delta(stacks->cost) - result->moved) / whole;
    fr_finding *miss = result->odd_base                           ? &analysis->diff->odd_base
                       : result->loading && isinf(analysis->gate) ? &analysis->diff->loading
                                                                  : &analysis->diff->near_miss;
    if (!result->counted || whole <= 0 ||
        fabs(change) <= fmin(2 * analysis->diff->detectable, analysis->gate / whole))
        return;
    uint32_t function = fr_stacks_function(analysis->graph, stacks);
    if (miss->change == 0 || (change > 0 && miss->change < 0) || change / miss->change > LARGER_MISS)
        *miss = (fr_finding){function == analysis->graph->root ? FR_NONE : function, .change = change,
                             .high = change + result->interval / whole};
}

/* A callee that holds nearly all of the change takes the candidate's place, so the figures are its own. */
static fr_status narrow(fr_search *self, fr_test *result)
{
    while (self->visits_left > 0) {
        fr_test narrower;
        bool found = false;
        self->narrower.scope = FR_SCOPE_CALL;
        self->narrower.id = fr_call_with_change(self->analysis, &self->stacks);
        if (self->narrower.id == FR_NONE || self->stale[self->narrower.id])
            break;
        FR_TRY(fr_try_stacks(self, &narrower, &found, &self->narrower));
        if (!found)
            break;
        fr_stacks wider = self->stacks;
        self->stacks = self->narrower;
        self->narrower = wider;
        *result = narrower;
    }
    return FR_OK;
}

static fr_status try_candidate(fr_search *self, const fr_candidate *one, bool *any)
{
    fr_test result;
    bool found = false;
    self->stacks.scope = one->scope;
    self->stacks.id = one->id;
    FR_TRY(fr_try_stacks(self, &result, &found, &self->stacks));
    if (!found) {
        fr_note_miss(self, &result);
        return FR_OK;
    }
    fr_finding finding = {0};
    fr_pair wide = self->stacks.cost;
    FR_TRY(narrow(self, &result));
    FR_TRY(fr_blame(&finding, self->analysis, &self->stacks));
    /* If the rest of the candidate plainly changed too, it would come back as a second finding. */
    fr_pair rest = fr_pair_minus(wide, self->stacks.cost);
    if (!self->analysis->exact && fr_delta(rest) * fr_delta(wide) > 0 &&
        fabs(fr_delta(rest)) > FR_SURE_DEVIATIONS * fr_count_deviation(self->analysis, rest)) {
        self->stacks.scope = one->scope;
        self->stacks.id = one->id;
        FR_TRY(fr_try_stacks(self, &result, &found, &self->stacks));
    }
    *any = true;
    self->wanted = 0;
    return fr_add_finding(self, finding, &result);
}

/* A candidate whose sums a finding has changed waits for the next round. */
static fr_status search_round(fr_search *self, bool *found)
{
    fr_analysis *analysis = self->analysis;
    uint32_t *order = NULL;
    analysis->diff->near_miss = analysis->diff->odd_base = analysis->diff->loading = (fr_finding){0};
    FR_TRY(list_candidates(self));
    FR_TRY(fr_sort_order(&order, &analysis->arena, self->candidates.count, compare_candidates,
                         self->candidates.at));
    memset(self->stale, 0, analysis->graph->call_count * sizeof *self->stale);
    for (size_t i = 0; i < self->candidates.count && self->visits_left > 0; i++) {
        const fr_candidate *one = &self->candidates.at[order[i]];
        if (analysis->diff->findings.count < FR_MOST_FINDINGS && !is_stale(self, one))
            FR_TRY(try_candidate(self, one, found));
    }
    if (!*found)
        return FR_OK;
    FR_TRY(fr_tally_costs(analysis));
    return fr_share_out(analysis);
}

fr_status fr_search_functions(fr_search *self)
{
    for (bool found = true; found && self->round < MOST_ROUNDS;) {
        found = false;
        self->round++;
        FR_TRY(search_round(self, &found));
    }
    return FR_OK;
}

static fr_status search(fr_search *self)
{
    fr_analysis *analysis = self->analysis;
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self->stale, analysis->graph->call_count));
    FR_TRY(FR_ARENA_NEW(&analysis->arena, self->walked, analysis->graph->node_count));
    FR_TRY(fr_search_functions(self));
    if (fr_depends_on_scale(analysis)) {
        analysis->diff->findings.count = 0;
        return FR_OK;
    }
    FR_TRY(fr_test_the_rest(self));
    if (self->visits_left == 0)
        analysis->diff->doubt = FR_DOUBT_UNFINISHED;
    return fr_publish_findings(self);
}

fr_status fr_search_findings(fr_analysis *analysis)
{
    fr_search self = {analysis,
                      .visits_left = LEAST_VISITS + VISITS_PER_NODE * (size_t)analysis->graph->node_count};
    fr_status status = search(&self);
    fr_free(self.candidates.at);
    fr_free(self.stacks.spans.at);
    fr_free(self.narrower.spans.at);
    return status;
}
