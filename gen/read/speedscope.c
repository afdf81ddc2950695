#include "read/formats.h"

const fr_format fr_format_speedscope = {"speedscope", NULL, NULL};
