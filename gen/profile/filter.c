#include "profile/filter.h"

fr_status fr_profile_filter(fr_profile **profile, const fr_filter_options *options, uint32_t jobs,
                            fr_error *error)
{
    (void)profile;
    (void)jobs;
    return options->focus.count ? FR_FAIL(error, FR_BAD_USAGE, "--focus is not built yet") : FR_OK;
}
