#include "read/formats.h"

const fr_format fr_format_heapprofile = {"heapprofile", NULL, NULL};
