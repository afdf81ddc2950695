#include "read/formats.h"

const fr_format fr_format_dtrace = {"dtrace", NULL, NULL};
