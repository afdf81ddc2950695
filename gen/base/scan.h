/* Vectorised scanning, for the loops that see every byte of a capture. */
#pragma once

#include "base/hash.h"

#if defined(__SSE2__) && !defined(FR_PORTABLE_SCAN)
#include <emmintrin.h>
#define FR_SCAN_SSE2
#endif

/* How many bytes past the end of its text fr_scan_for may read. */
enum { FR_SCAN_SLACK = 128 };

#ifdef FR_SCAN_SSE2
static inline uint64_t fr_scan_16(const char *at, __m128i wanted)
{
    return (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), wanted));
}

static inline uint64_t fr_scan_64(const char *at, __m128i wanted)
{
    return fr_scan_16(at, wanted) | fr_scan_16(at + 16, wanted) << 16 | fr_scan_16(at + 32, wanted) << 32 |
           fr_scan_16(at + 48, wanted) << 48;
}
#endif

/* The offset of the first `byte`, or text.size. Most lines are under 128 bytes, and for those no branch
 * depends on the length, where memchr mispredicts about once a line. */
static inline size_t fr_scan_for(fr_str text, char byte)
{
#ifdef FR_SCAN_SSE2
    __m128i wanted = _mm_set1_epi8(byte);
    for (size_t at = 0; at < text.size; at += 128) {
        uint64_t low = fr_scan_64(text.at + at, wanted);
        uint64_t high = fr_scan_64(text.at + at + 64, wanted);
        uint64_t in_high = -(uint64_t)(low == 0);
        if (low | high)
            return FR_MIN(at + (in_high & 64) + (size_t)__builtin_ctzll(low | (high & in_high)), text.size);
    }
    return text.size;
#else
    const char *found = memchr(text.at, byte, text.size);
    return found ? (size_t)(found - text.at) : text.size;
#endif
}

/* The compiler's own vectors: SSE2 on x86-64, NEON on arm64, and plain words elsewhere. */
typedef uint64_t fr_lanes __attribute__((vector_size(16)));

static inline fr_lanes fr_lanes_differ(const char *a, const char *b)
{
    fr_lanes left;
    fr_lanes right;
    memcpy(&left, a, sizeof left);
    memcpy(&right, b, sizeof right);
    return left ^ right;
}

/* How many bytes the two start with in common. */
static inline size_t fr_common_prefix(fr_str a, fr_str b)
{
    size_t limit = FR_MIN(a.size, b.size);
    size_t at = 0;
    for (; at + 64 <= limit; at += 64) {
        const char *left = a.at + at;
        const char *right = b.at + at;
        fr_lanes any = fr_lanes_differ(left, right) | fr_lanes_differ(left + 16, right + 16) |
                       fr_lanes_differ(left + 32, right + 32) | fr_lanes_differ(left + 48, right + 48);
        if (any[0] | any[1])
            break;
    }
    while (at + 8 <= limit && fr_load_u64(a.at + at) == fr_load_u64(b.at + at))
        at += 8;
    while (at < limit && a.at[at] == b.at[at])
        at++;
    return at;
}
