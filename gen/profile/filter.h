/* Filters remove or regroup data. Each one applied is recorded as a message of FR_FILTER_NOTE. */
#pragma once

#include "profile/profile.h"

/* Zeroed, these change nothing. */
typedef struct {
    fr_texts focus;
} fr_filter_options;

/* When a filter is asked for, replaces the finished *profile with a new finished one. */
fr_status fr_profile_filter(fr_profile **profile, const fr_filter_options *options, uint32_t jobs,
                            fr_error *error);
