#include "api/options.h"

static const fr_option rows[] = {
    {"focus", "REGEX", "Keep only the stacks that hold a matching function", FR_FIELD(TEXTS, filter.focus)},
};

const fr_option_group fr_filter_option_group = {"Choosing what to see", rows, FR_LENGTH(rows)};
