/* Comparing bytes 16 at a time, for the loops that see every byte of a capture. The vector types are the
 * compiler's own, so this is SSE2 on x86-64, NEON on arm64, and plain words elsewhere. */
#pragma once

#include "base/hash.h"

typedef uint64_t fr_lanes __attribute__((vector_size(16)));

static inline fr_lanes fr_lanes_differ(const char *a, const char *b)
{
    fr_lanes left;
    fr_lanes right;
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    return left ^ right;
}

static inline bool fr_lanes_any(fr_lanes lanes)
{
    return (lanes[0] | lanes[1]) != 0;
}

/* As memcmp() == 0, but inlined and with one branch on the outcome, which suits lines of about 100 bytes. */
static inline bool fr_bytes_equal(const char *a, const char *b, size_t size)
{
    if (size < 32)
        return size < 16
                   ? memcmp(a, b, size) == 0
                   : !fr_lanes_any(fr_lanes_differ(a, b) | fr_lanes_differ(a + size - 16, b + size - 16));
    fr_lanes differences =
        fr_lanes_differ(a + size - 32, b + size - 32) | fr_lanes_differ(a + size - 16, b + size - 16);
    for (size_t at = 0; at + 32 < size && !fr_lanes_any(differences); at += 32)
        differences = fr_lanes_differ(a + at, b + at) | fr_lanes_differ(a + at + 16, b + at + 16);
    return !fr_lanes_any(differences);
}

/* How many bytes the two start with in common. */
static inline size_t fr_common_prefix(fr_str a, fr_str b)
{
    size_t limit = FR_MIN(a.size, b.size);
    size_t at = 0;
    for (; at + 64 <= limit; at += 64) {
        const char *left = a.at + at;
        const char *right = b.at + at;
        if (fr_lanes_any(fr_lanes_differ(left, right) | fr_lanes_differ(left + 16, right + 16) |
                         fr_lanes_differ(left + 32, right + 32) | fr_lanes_differ(left + 48, right + 48)))
            break;
    }
    while (at + 8 <= limit && fr_load_u64(a.at + at) == fr_load_u64(b.at + at))
        at += 8;
    while (at < limit && a.at[at] == b.at[at])
        at++;
    return at;
}
