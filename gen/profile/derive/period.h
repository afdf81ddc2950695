/* The one rule for what a sample weighs. */
#pragma once

#include "profile/profile.h"

/* Gives each run the value of one of its samples in a sampled metric, or 0 if it has none. */
fr_status fr_find_periods(double *periods, fr_arena *scratch, const fr_profile *profile, uint32_t metric);
