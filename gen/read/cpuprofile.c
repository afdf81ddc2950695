#include "read/formats.h"

const fr_format fr_format_cpuprofile = {"cpuprofile", NULL, NULL};
