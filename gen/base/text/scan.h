/* Vectorised scanning, for the loops that see every byte of a capture. The vectors are the compiler's own, so
 * this is SSE2 on x86-64, NEON on arm64, and plain words on a processor that has neither. */
#pragma once

#include "base/str.h"

/* How many bytes the two start with in common. */
size_t fr_common_prefix(fr_str a, fr_str b);
/* How many bytes the two end with in common. */
size_t fr_common_suffix(fr_str a, fr_str b);
