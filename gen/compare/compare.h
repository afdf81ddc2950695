/* Compares the base runs of a profile with its head runs. */
#pragma once

#include "profile/profile.h"

/* Zeroed, these are the defaults. */
typedef struct {
    const char *basis;
} fr_compare_options;

typedef enum { FR_UNCHANGED, FR_REGRESSION, FR_IMPROVEMENT, FR_MIXED, FR_INCONCLUSIVE } fr_verdict;
typedef enum { FR_CHANGED, FR_APPEARED, FR_REMOVED } fr_finding_status;

/* Fractions are of the base total, and NAN when that is 0. */
typedef struct {
    uint32_t function;
    uint32_t caller; /* FR_NONE unless the change is under this caller only */
    fr_finding_status status;
    double delta; /* in the metric's unit, per run */
    double change, low, high;
    const uint32_t *path; /* functions, from the root */
    size_t path_length;
} fr_finding;

/* The comparison in one metric. */
typedef struct {
    uint32_t metric;
    fr_verdict verdict;
    fr_str headline; /* names stand in Markdown code spans; the rest is plain text */
    FR_VEC(fr_str) remarks;
    FR_VEC(fr_finding) findings;
    const double *factors;         /* for each run: makes its figures per run, on base's scale */
    double base_total, head_total; /* in the metric's unit, per run, without idle time */
    double scale, detectable;
} fr_diff;

typedef struct {
    FR_VEC(fr_diff) diffs; /* one for each metric that both sides have */
    const fr_diff *chosen; /* the one that gives the verdict */
    const uint32_t *match; /* for each function: the one that stands for it and its matches on both sides */
    const fr_str *names;   /* for each function that stands for others: the name to show */
    const uint32_t *marks; /* for each row: 0, or 1 + the index of its finding in its metric's diff */
    bool gate_failed;
    fr_arena arena;
} fr_comparison;

/* `metric` is FR_NONE unless the user chose one. The profile must outlive *out. */
fr_status fr_comparison_new(fr_comparison **out, const fr_profile *profile, uint32_t metric,
                            const fr_compare_options *options, fr_error *error);
void fr_comparison_free(fr_comparison *comparison);
const char *fr_verdict_name(fr_verdict verdict);
