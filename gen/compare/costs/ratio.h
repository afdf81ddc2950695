/* What most functions cost in one run against another. It is a weighted median, so the few that really
 * changed do not move it, however large they are. */
#pragma once

#include "compare/analysis.h"

/* The cost of each run in parts that can change on their own. */
typedef struct {
    size_t count;
    double *costs; /* by run, then part */
} fr_parts;

/* The costs of the parts in one run, or their means over several. */
typedef struct {
    const double *costs;
    double step; /* what one sample adds */
} fr_part_costs;

typedef struct {
    double ratio;
    double deviation; /* of its logarithm */
    double spread;    /* how far the parts lie from it beyond counting noise, relative to their cost */
    double other;     /* a second ratio that many parts agree on, and that is nearer to 1; or 0 */
    bool lone;        /* one part decided it */
} fr_ratio;

fr_status fr_split_costs(fr_parts *out, fr_analysis *analysis);
fr_status fr_common_ratio(fr_ratio *out, fr_part_costs from, fr_part_costs to, size_t count);
