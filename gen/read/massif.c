#include "read/formats.h"

const fr_format fr_format_massif = {"massif", NULL, NULL};
