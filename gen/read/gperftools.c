#include "read/formats.h"

const fr_format fr_format_gperftools = {"gperftools", NULL, NULL};
