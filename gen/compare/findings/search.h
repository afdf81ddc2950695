/* What the steps of the search for findings share. */
#pragma once

#include "compare/analysis.h"

enum { FR_MOST_FINDINGS = 100 };

typedef struct {
    fr_scope scope;
    uint32_t id;
    float rank, size; /* floats, so that rounding does not decide between those that hold the same stacks */
} fr_candidate;

typedef struct {
    fr_analysis *analysis;
    FR_VEC(fr_candidate) candidates;
    fr_stacks stacks, narrower;
    bool *stale;     /* for each call: whether a finding of this round took some of its cost */
    uint8_t *walked; /* for each node: the last round in which it and its callers were made stale */
    uint8_t round;
    size_t visits_left; /* bounds the work on deep trees, where every caller is a candidate */
    double wanted;      /* 0, or a change that the clock has shown and no finding explains */
    double *pasts[FR_MOST_FINDINGS + 1];
    double intervals[FR_MOST_FINDINGS + 1], margins[FR_MOST_FINDINGS + 1];
} fr_search;

/* search.c */
fr_status fr_search_functions(fr_search *self);
/* Lists and tests the stacks. *found says whether their change is one to report. */
fr_status fr_try_stacks(fr_search *self, fr_test *out, bool *found, fr_stacks *stacks);
bool fr_is_large_enough(const fr_analysis *analysis, double change, fr_pair cost);
/* Notes that the change in `stacks` is no finding, though counting does not explain it. */
void fr_note_miss(const fr_search *self, const fr_test *result);

/* rest.c: what no function explains. */
fr_status fr_test_the_rest(fr_search *self);

/* list.c */
/* Claims `stacks` for a finding. */
fr_status fr_add_finding(fr_search *self, fr_finding found, const fr_test *test);
/* Their change as a part of base's total, and in stored values as `head`. */
fr_total fr_sum_findings(const fr_search *self);
fr_status fr_publish_findings(fr_search *self);

/* blame.c */
/* Gives the callee's call that holds nearly all of the stacks' change, or FR_NONE. */
uint32_t fr_call_with_change(const fr_analysis *analysis, const fr_stacks *stacks);
/* Fills in who changed, how, and the path to it. */
fr_status fr_blame(fr_finding *finding, fr_analysis *analysis, const fr_stacks *stacks);

/* inlined.c: gives the function that changed the stacks' one by being inlined in it, or FR_NONE. */
fr_status fr_find_inlined_cause(uint32_t *out, fr_analysis *analysis, const fr_stacks *stacks);
