#include "read/formats.h"

const fr_format fr_format_foreign = {"foreign", NULL, NULL};
