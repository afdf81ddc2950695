#include "read/formats.h"

const fr_format fr_format_bpftrace = {"bpftrace", NULL, NULL};
