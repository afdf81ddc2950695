/* Compares the base runs of a profile with its head runs. docs/comparing.md explains the method. */
#pragma once

#include "profile/history/history.h"

/* A part of the base total, or a number of bytes. */
typedef struct {
    bool given, in_bytes;
    double amount;
} fr_threshold;

/* Zeroed, these are the defaults. */
typedef struct {
    const char *basis;
    double work[2]; /* by side: how much work one run did; 0 when not given */
    fr_threshold min_change, fail_over;
    bool fail_inconclusive;
    bool normalize, strip_hex; /* two-count folded text */
    const fr_history *history; /* of base's branch, or NULL */
    /* The part of the usual chance of a false finding that this look at growing data may spend; 0 for all. */
    double alarm_share;
} fr_compare_options;

typedef enum { FR_UNCHANGED, FR_REGRESSION, FR_IMPROVEMENT, FR_MIXED, FR_INCONCLUSIVE } fr_verdict;
typedef enum { FR_CHANGED, FR_APPEARED, FR_REMOVED } fr_finding_status;
typedef enum { FR_BASIS_SCALED, FR_BASIS_ABSOLUTE, FR_BASIS_RATE, FR_BASIS_SHARE, FR_BASIS_PER } fr_basis;
typedef enum { FR_EVIDENCE_ASSUMED, FR_EVIDENCE_MEASURED, FR_EVIDENCE_EXACT } fr_noise_evidence;

/* Why a verdict is inconclusive. */
typedef enum {
    FR_NO_DOUBT,
    FR_DOUBT_SYMBOLS_LOST, /* in `doubt_side` */
    FR_DOUBT_EMPTY_SIDE,   /* `doubt_side` is empty, and the other has too few samples to differ from that */
    FR_DOUBT_NO_WORK,      /* `doubt_side` was idle throughout */
    FR_DOUBT_NEAR_MISS,    /* `near_miss` is over the gate */
    FR_DOUBT_TOO_NOISY,    /* `detectable` is too large */
    /* Most functions cost `speed` times as much in head, and the others `other_speed` times. Either can be
     * the machine or the capture's length. */
    FR_DOUBT_TWO_SCALES,
    /* Base has no kernel frames, as with `cycles:u`, and head has too many to leave out: its `kernel`. */
    FR_DOUBT_KERNEL,
    FR_DOUBT_OVERLONG,   /* a run is `overlong`: it could not be cut to the time that the dumps share */
    FR_DOUBT_UNFINISHED, /* too many large stacks differ to test them all */
    FR_DOUBT_NO_SCALE    /* one function is all of the profile, and costs `speed` times as much in head */
} fr_doubt;

/* Why points of a history were set aside. */
typedef enum {
    FR_HISTORY_FITS,
    FR_HISTORY_OTHER_METRIC,
    FR_HISTORY_OTHER_PROGRAM /* or another profiler: most of the cost lies in other functions than base's */
} fr_history_fit;

/* What `bench` measures of a whole run. */
typedef enum { FR_TOTAL_CPU, FR_TOTAL_ELAPSED, FR_TOTAL_PEAK_MEMORY, FR_TOTAL_KINDS } fr_total_kind;

typedef struct {
    fr_total_kind kind;
    double base, head;        /* per run, in nanoseconds or bytes */
    double change, low, high; /* as parts of base */
    double detectable;        /* the smallest change that would be beyond noise */
    bool differs;             /* beyond noise */
} fr_total;

/* What showed a change in the whole program. */
typedef enum { FR_WHOLE_METRIC, FR_WHOLE_CPU, FR_WHOLE_ELAPSED } fr_whole_kind;

/* Fractions are of the base total, and NAN when that is 0. Functions are given as their `match`. */
typedef struct {
    uint32_t function; /* FR_NONE for a change that is spread over the whole program */
    uint32_t caller;   /* FR_NONE unless the change is under this caller only */
    uint32_t callee;   /* FR_NONE unless the change lies in this helper, which the function calls */
    fr_finding_status status;
    double base, delta; /* in the metric's unit, per run: what the changed stacks cost, and how much more */
    double change, low, high;
    const uint32_t *path; /* functions, from the root */
    size_t path_length;
    bool many_callers;   /* the change lies under several callers, and `path` shows only one */
    fr_whole_kind whole; /* when `function` is FR_NONE */
    /* What `base` was at each point of the history, oldest first, on the same scale. NAN where not known. */
    const double *past;
    size_t past_count;
} fr_finding;

typedef struct {
    uint32_t base, head;
} fr_rename;

/* What one side holds in one metric. NAN stands for what is not known. */
typedef struct {
    uint32_t runs;
    double samples;           /* per run, without idle time; NAN for an exact metric */
    double busy;              /* the part of the time in which it worked */
    double unresolved_frames; /* the part of all frames that has no name, weighted by cost */
    double unresolved_leaves; /* the part of the cost whose innermost frame has no name */
    double period;            /* what one sample weighs, in the metric's unit */
    double interrupts;        /* the part of the total that interrupts took, and that was not tested */
    double kernel;            /* the same for the kernel, when the other side has no kernel frames */
} fr_side_facts;

/* The comparison in one metric. */
typedef struct {
    uint32_t metric;
    fr_verdict verdict;
    fr_basis basis;
    FR_VEC(fr_finding) findings;
    FR_VEC(fr_rename) renames;
    const double *factors;         /* for each run: makes its figures per run, on base's scale */
    double base_total, head_total; /* in the metric's unit, per run, without idle time */
    double scale, detectable;
    double net_delta; /* of the findings */
    fr_side_facts sides[2];
    bool gate_failed;
    fr_noise_evidence evidence;
    fr_doubt doubt;
    fr_side doubt_side;
    double min_change;     /* the smallest change that is reported, as a part of the base total */
    double speed;          /* what most functions cost in head, against base; 1 when unknown */
    double shared;         /* the smaller of the sides' parts that lie in functions of both */
    uint32_t run_left_out; /* the first run that lacks this metric, or FR_NONE */
    bool has_idle;         /* the totals leave out idle time */
    bool mostly_idle;      /* so its work depends on the traffic */
    bool no_stacks;        /* there are only the totals of runs */
    bool empty_side;       /* a side has no rows at all */
    fr_finding near_miss;  /* the largest change that noise may explain, unless its `change` is 0 */
    fr_finding odd_base;   /* a change that is none, as head agrees with the history and base does not */
    fr_finding loading;    /* a change in loading code that a cold disk may explain */
    double other_speed;
    double net_low, net_high;                 /* the 95% interval of net_delta, as parts of the base total */
    uint32_t pairs;                           /* of runs that were compared as pairs */
    uint32_t history_used, history_set_aside; /* points */
    fr_history_fit history_fit;               /* of those set aside */
    double outsize_sample; /* the part of a side's total that one sample holds, if far more than the others */
} fr_diff;

typedef struct {
    FR_VEC(fr_diff) diffs; /* of metrics that both sides have: the chosen one and up to 16 others */
    const fr_diff *chosen; /* the one that gives the verdict */
    const uint32_t *match; /* for each function: the one that stands for it and its matches on both sides */
    const fr_str *names;   /* for each function that stands for others: the name to show */
    const uint32_t *marks; /* for each row: 0, or 1 + the index of its finding in its metric's diff */
    fr_total totals[FR_TOTAL_KINDS]; /* those that every run has */
    size_t total_count;
    bool gate_failed;
    fr_arena arena;
} fr_comparison;

/* `metric` is FR_NONE unless the user chose one. The profile must outlive *out. */
fr_status fr_comparison_new(fr_comparison **out, const fr_profile *profile, uint32_t metric,
                            const fr_compare_options *options, fr_error *error);
void fr_comparison_free(fr_comparison *comparison);

const char *fr_verdict_name(fr_verdict verdict);
const char *fr_basis_name(fr_basis basis);
const char *fr_finding_status_name(fr_finding_status status);
fr_str fr_finding_name(const fr_comparison *comparison, const fr_finding *finding);
