#include "read/formats.h"

const fr_format fr_format_jemalloc = {"jemalloc", NULL, NULL};
