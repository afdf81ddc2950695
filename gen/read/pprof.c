#include "read/formats.h"

const fr_format fr_format_pprof = {"pprof", NULL, NULL};
