/* The state of one metric's comparison, and its steps in the order in which compare.c takes them.
 *
 * Costs here are in the metric's stored values. A pair holds them per run, with head on base's scale. */
#pragma once

#include "compare/compare.h"
#include "compare/match/graph.h"
#include "compare/match/match.h"
#include "compare/noise/estimate.h"

#include <math.h>

/* Intervals are of 95%. */
#define FR_OUTSIDE_INTERVAL 0.05
/* Counting alone does not make a change of so many deviations, and seldom makes one of so many. */
#define FR_SURE_DEVIATIONS 4
#define FR_NOTABLE_DEVIATIONS 2
/* Where many functions are weighed at once, each is allowed to stray by this part of its cost. */
#define FR_USUAL_STRAY 0.05

typedef struct {
    double base, head;
} fr_pair;

static inline double fr_delta(fr_pair cost)
{
    return cost.head - cost.base;
}

static inline double fr_larger(fr_pair cost)
{
    return FR_MAX(cost.base, cost.head);
}

static inline double fr_smaller(fr_pair cost)
{
    return FR_MIN(cost.base, cost.head);
}

static inline void fr_pair_add(fr_pair *sum, fr_pair cost)
{
    sum->base += cost.base;
    sum->head += cost.head;
}

static inline fr_pair fr_pair_minus(fr_pair a, fr_pair b)
{
    return (fr_pair){FR_MAX(a.base - b.base, 0), FR_MAX(a.head - b.head, 0)};
}

typedef struct {
    fr_pair self, total;
} fr_tally;

/* The runs of each side, by round. */
typedef struct {
    uint32_t *ids[2];
    size_t counts[2];
    bool paired;
} fr_sides;

static inline bool fr_is_repeated(const fr_sides *sides)
{
    return sides->counts[FR_SIDE_BASE] > 1 && sides->counts[FR_SIDE_HEAD] > 1;
}

/* What all metrics share. */
typedef struct {
    const fr_profile *profile;
    const fr_compare_options *options;
    fr_comparison *comparison;
    fr_matching matching;
    fr_graph_tree history;
    fr_graph graph;
    fr_arena arena;
    uint32_t *marks;
    uint32_t *line_owners; /* from fr_find_inlined; NULL until it is needed */
    fr_groups moments;     /* the timeline by row; empty until it is needed */
} fr_inputs;

/* Beside the two sides. */
enum { FR_EARLIER = 2, FR_LEFT_OUT };

/* The profile's runs come first, and then the history's. */
typedef struct {
    uint8_t side;
    double total; /* of what is tested */
    double untested, idle;
    double seconds; /* 0 when unknown */
    double period;  /* what one sample weighs; 0 for an exact metric */
    double speed;   /* what most functions cost in it, against the mean of base */
    double factor;  /* puts its values on base's scale */
} fr_run_facts;

/* A row that is tested. */
typedef struct {
    uint32_t node, run, row;
    float uneven; /* the deviation that uneven samples add to its count's */
    uint64_t value;
    /* From fr_share_out, as tests read many entries and their nodes lie far apart. */
    double moved; /* its part of its call's `moved_self` */
    float floor;  /* its function's */
    uint8_t work;
} fr_entry;

typedef struct {
    uint32_t from, to; /* nodes */
} fr_node_span;

typedef struct fr_slices fr_slices;

typedef struct {
    fr_inputs *inputs;
    const fr_profile *profile;
    const fr_graph *graph; /* that of the inputs, or one in which renamed functions are joined */
    fr_diff *diff;
    fr_error *error;
    fr_arena arena;

    /* From fr_gather_runs. Arrays of two are by side. */
    fr_run_facts *runs;
    uint32_t run_count;
    fr_sides sides;
    FR_VEC(fr_entry) entries; /* by node */
    uint32_t *first_entry;    /* for each node, and one more */
    bool exact;
    bool live;        /* mostly idle, so its work depends on the traffic */
    double total[2];  /* per run, with what is not tested */
    double period[2]; /* the mean of its runs' */
    double factor[2]; /* from the sum of its runs to a pair */

    /* From fr_tally_costs, over what no finding has claimed. */
    fr_tally *functions, *calls;
    uint64_t (*before)[2]; /* for each entry and side: the cost of all earlier entries */
    fr_pair loading;       /* what loading code costs */
    uint8_t *claims;       /* for each node: 0, or 1 + the index of its finding */

    /* From fr_find_scale. */
    double bias;     /* how unsure it is, as a part of any cost */
    double spread;   /* how far functions lie from it beyond counting noise, as a part of their cost */
    double clump;    /* how many samples count as one; the periods include it */
    bool lone;       /* one function decided the scale */
    double *factors; /* the diff's */

    /* From fr_set_limits. */
    fr_pair whole;     /* of all that is tested */
    double chance;     /* of a false finding that one test may have */
    double min_change; /* that is reported */
    double gate;       /* infinite when there is none */

    /* From fr_find_moves. For each call: how much of its change only came from, or went to, another place. */
    double *moved_self, *moved_total;
    double *moved_before; /* from fr_share_out; for each node: the earlier nodes' parts of `moved_total` */

    /* From fr_find_floors. For each function of a JIT: it strays as if it cost this much more. */
    double *floors;

    /* NULL until they are needed. */
    fr_slices *slices;
    uint64_t *path_hashes;
} fr_analysis;

static inline const fr_metric *fr_analysed_metric(const fr_analysis *analysis)
{
    return &analysis->profile->metrics.at[analysis->diff->metric];
}

static inline bool fr_is_in_bytes(const fr_profile *profile, uint32_t metric)
{
    return fr_str_starts(fr_profile_string(profile, profile->metrics.at[metric].unit), "bytes");
}

/* What one sample adds to a side of a pair. */
static inline double fr_sample_step(const fr_analysis *analysis, fr_side side)
{
    return analysis->period[side] * analysis->factor[side];
}

/* The deviation of a change that comes from counting samples. */
static inline double fr_count_deviation(const fr_analysis *analysis, fr_pair cost)
{
    return sqrt(fr_count_variance(cost.base, fr_sample_step(analysis, FR_SIDE_BASE), cost.head,
                                  fr_sample_step(analysis, FR_SIDE_HEAD)));
}

/* Whether only one side has the function, in any metric. */
static inline bool fr_is_one_sided(const fr_analysis *analysis, uint32_t function)
{
    return function < analysis->graph->root && !fr_on_both_sides(analysis->inputs->matching.runs[function]) &&
           fr_smaller(analysis->functions[function].total) == 0;
}

/* metric.c */
/* *out tells, by metric and then by run, whether the run has the metric. */
fr_status fr_find_metrics(bool **out, fr_arena *arena, const fr_profile *profile);
bool fr_is_shared_metric(const fr_profile *profile, const bool *has, uint32_t metric);
/* *metric is FR_NONE unless the user chose one. */
fr_status fr_choose_metric(uint32_t *metric, const fr_profile *profile, const bool *has, fr_error *error);

/* costs/runs.c. `has_metric` has an entry for each of the profile's runs. */
fr_status fr_gather_runs(fr_analysis *analysis, const bool *has_metric);

/* costs/tally.c */
fr_status fr_tally_costs(fr_analysis *analysis);

/* Of the profile's own nodes. */
static inline fr_pair fr_span_cost(const fr_analysis *analysis, fr_node_span span)
{
    const uint64_t *from = analysis->before[analysis->first_entry[span.from]];
    const uint64_t *to = analysis->before[analysis->first_entry[span.to]];
    return (fr_pair){(double)(to[FR_SIDE_BASE] - from[FR_SIDE_BASE]) * analysis->factor[FR_SIDE_BASE],
                     (double)(to[FR_SIDE_HEAD] - from[FR_SIDE_HEAD]) * analysis->factor[FR_SIDE_HEAD]};
}

/* costs/earlier.c: leaves out the runs of a history that are of something else than base. */
fr_status fr_check_history(fr_analysis *analysis);

/* costs/scale.c */
fr_status fr_find_scale(fr_analysis *analysis);

/* match/renames.c: lists them, and joins them in the graph. */
fr_status fr_join_renames(fr_analysis *analysis);

/* costs/moves.c */
fr_status fr_find_moves(fr_analysis *analysis);
/* The caller under which a function costs the most. */
uint32_t fr_main_caller(const fr_analysis *analysis, uint32_t function);

/* costs/stacks.c */
typedef enum { FR_SCOPE_SELF, FR_SCOPE_CALL, FR_SCOPE_FUNCTION } fr_scope;

/* Stacks that may hold a change: those that end in a function, or all beneath a call or a function. */
typedef struct {
    fr_scope scope;
    uint32_t id;
    fr_pair cost;
    FR_VEC(fr_node_span) spans;
} fr_stacks;

static inline uint32_t fr_stacks_function(const fr_graph *graph, const fr_stacks *stacks)
{
    return stacks->scope == FR_SCOPE_CALL ? graph->callee[stacks->id] : stacks->id;
}

/* What they hold, of what no finding has claimed. */
typedef struct {
    fr_reading *runs; /* for each run, and then room for as many; release it with fr_free */
    fr_pair work[FR_WORK_KINDS];
    double moved;
    double moved_whole; /* the part of that which is whole calls, with all beneath them */
    double floor;       /* the mean of their functions' */
} fr_contents;

/* Hands moves and floors down to nodes and entries. It follows each fr_tally_costs. */
fr_status fr_share_out(fr_analysis *analysis);
/* Fills in the cost and the spans, from the scope and the id. */
fr_status fr_list_stacks(fr_stacks *stacks, const fr_analysis *analysis);
fr_status fr_read_stacks(fr_contents *out, const fr_analysis *analysis, const fr_stacks *stacks);
/* Adds their cost at each point of the history to `past`. */
fr_status fr_add_past(double *past, const fr_analysis *analysis, const fr_stacks *stacks);

/* noise/clumps.c: raises the periods if samples came many at a time. Most functions cost `ratio` times as
 * much in head. */
fr_status fr_weigh_clumps(fr_analysis *analysis, double ratio);

/* noise/priors.c */
fr_status fr_find_floors(fr_analysis *analysis);
fr_prior fr_prior_of(const fr_analysis *analysis, const fr_contents *held, fr_pair cost);

/* noise/test.c */
typedef struct {
    double moved;    /* the part of the change that moves explain */
    double margin;   /* what noise passes with the analysis's chance */
    double interval; /* half of the 95% interval */
    double chance;   /* that noise and moves alone made the change */
    bool one_end;    /* they hold one end of a large move, and a finding would leave the other unexplained */
    bool counted;    /* counting and moves do not explain it */
    bool loading;    /* most of the change is in loading code, before the real work */
    bool odd_base;   /* head agrees with the history, and base does not */
} fr_test;

fr_status fr_test_stacks(fr_test *out, fr_analysis *analysis, const fr_stacks *stacks);
/* By how much they would have to grow to be found; NAN if they are mostly the program's start. */
fr_status fr_least_growth(double *out, const fr_analysis *analysis, const fr_stacks *stacks);

/* noise/slices.c: adds to each of the profile's runs the variance that the stacks' bursts show. */
fr_status fr_add_bursts(fr_reading *runs, fr_analysis *analysis, const fr_stacks *stacks);

/* noise/whole.c */
/* `wanted` has an entry for each run, or is NULL for all. */
fr_status fr_list_sides(fr_sides *out, fr_arena *arena, const fr_profile *profile, const bool *wanted);
/* Fills in the comparison's totals. */
fr_status fr_compare_totals(fr_inputs *inputs);
/* One of the comparison's totals, if the analysed costs are a part of that time; otherwise NULL. */
const fr_total *fr_measured_total(const fr_analysis *analysis, fr_total_kind kind);
/* Tests whether repeated runs differ in speed beyond what was `found` in functions. */
fr_status fr_test_speed(fr_total *out, fr_analysis *analysis, fr_total found);
/* Tests whether pairs differ in elapsed time by more than their processor time explains. */
fr_status fr_test_waiting(fr_total *out, fr_analysis *analysis);
/* The chance of any false finding that the comparison may have. */
double fr_alarm_chance(const fr_compare_options *options);

/* findings/symbols.c: also sets the doubt if one side lost them. */
void fr_check_symbols(fr_analysis *analysis);

/* findings/search.c */
fr_status fr_search_findings(fr_analysis *analysis);

/* findings/verdict.c */
void fr_set_limits(fr_analysis *analysis);
fr_status fr_find_detectable(fr_analysis *analysis);
bool fr_is_over_gate(const fr_analysis *analysis, double change);
/* Sets the doubt if the findings so far would be others on a scale that fits too. */
bool fr_depends_on_scale(fr_analysis *analysis);
void fr_judge(fr_analysis *analysis);
