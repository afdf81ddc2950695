#include "read/formats.h"

const fr_format fr_format_heaptrack = {"heaptrack", NULL, NULL};
