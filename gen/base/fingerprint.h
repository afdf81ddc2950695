/* A fingerprint stands in for a text, so that a table need neither keep the text nor compare it.
 *
 * It is the NH construction: the sum of the 128-bit products of pairs of keyed words, which is a universal
 * hash. The keys are random for each process. Two texts agree in the 96 bits that tables keep by chance
 * alone, which for a million distinct lines is about once in 10^17 runs; and whatever the texts, two of them
 * do so with a probability of at most about 2^-64. */
#pragma once

#include "base/hash.h"

typedef struct {
    uint64_t high;
    uint32_t low;
} fr_fingerprint;

__extension__ typedef unsigned __int128 fr_u128;

enum { FR_FINGERPRINT_STRIDE = 128 };

/* `size` is at least 16. Pieces past the end fall back onto the last one, so no branch depends on the size.
 */
static inline fr_u128 fr_fingerprint_stride(const char *text, size_t from, size_t size)
{
    fr_u128 sum = 0;
#pragma GCC unroll 8
    for (size_t piece = 0; piece < FR_FINGERPRINT_STRIDE / 16; piece++) {
        const char *at = text + FR_MIN(from + piece * 16, size - 16);
        sum += (fr_u128)(fr_load_u64(at) + fr_hash_keys[2 * piece + 4]) *
               (fr_load_u64(at + 8) + fr_hash_keys[2 * piece + 5]);
    }
    return sum;
}

/* Two rounds of a Feistel network: every bit reaches both halves, and no two values become one. */
static inline fr_u128 fr_fingerprint_stir(fr_u128 sum)
{
    uint64_t high = (uint64_t)(sum >> 64) ^ fr_hash_fold((uint64_t)sum, fr_hash_keys[0]);
    return (fr_u128)high << 64 | ((uint64_t)sum ^ fr_hash_fold(high, fr_hash_keys[1]));
}

/* Equal texts with different salts get different fingerprints. */
static inline fr_fingerprint fr_fingerprint_of(fr_str text, uint32_t salt)
{
    char padded[16];
    fr_u128 sum = (fr_u128)(text.size + fr_hash_keys[2]) * (salt + fr_hash_keys[3]);
    if (text.size < sizeof padded) {
        memset(padded, 0, sizeof padded);
        if (text.size > 0)
            memcpy(padded, text.at, text.size);
        text = (fr_str){padded, sizeof padded};
    }
    for (size_t from = 0; from < text.size; from += FR_FINGERPRINT_STRIDE)
        sum = fr_fingerprint_stir(sum + fr_fingerprint_stride(text.at, from, text.size));
    return (fr_fingerprint){(uint64_t)(sum >> 64), (uint32_t)sum};
}
