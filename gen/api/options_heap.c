#include "api/options.h"

static const fr_option rows[] = {
    {"binary", "FILE", "Where to find symbols for a capture that holds only addresses",
     FR_FIELD(TEXTS, read.heap.binaries)},
};

const fr_option_group fr_heap_option_group = {"Allocation dumps", rows, FR_LENGTH(rows)};
