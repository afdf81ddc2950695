#include "read/formats.h"

const fr_format fr_format_perf_data = {"perf_data", NULL, NULL};
