/* One cost over many runs, in their order. */
#pragma once

#include "compare/noise/estimate.h"
#include "profile/profile.h"

typedef struct {
    double factor; /* puts the run's values on the scale of the others; 0 if it lacks the metric */
    double period; /* the value of one sample; 0 for an exact metric */
} fr_run_scale;

/* Fills in an entry for each run, by the default basis of a diff. */
fr_status fr_scale_runs(fr_run_scale *out, const fr_profile *profile, uint32_t metric);

/* What a diff assumes of a function's own cost, when the whole profile costs `total`. */
fr_prior fr_usual_prior(const fr_function *function, double total);

/* For fr_sort_order. */
static inline int fr_compare_doubles(const void *values, uint32_t a, uint32_t b)
{
    return FR_ORDER(((const double *)values)[a], ((const double *)values)[b]);
}

enum { FR_MOST_LEVELS = 12 };

/* Splits a series where its cost stepped and stayed, and gives the number of levels. One odd run is no level.
 * The last `kept` runs stay together, and may be a level however few they are. */
size_t fr_find_levels(fr_readings levels[FR_MOST_LEVELS], fr_readings series, size_t kept, fr_prior prior);
