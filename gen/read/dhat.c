#include "read/formats.h"

const fr_format fr_format_dhat = {"dhat", NULL, NULL};
