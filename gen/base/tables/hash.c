#include "base/tables/hash.h"

#include <sys/auxv.h>

uint64_t fr_hash_keys[14];

/* The kernel hands every process sixteen random bytes. */
__attribute__((constructor)) static void draw_keys(void)
{
    uint64_t seed[2];
    memcpy(seed, (const void *)getauxval(AT_RANDOM), sizeof seed); /* NOLINT(performance-no-int-to-ptr) */
    for (size_t i = 0; i < FR_LENGTH(fr_hash_keys); i++) {
        seed[0] += 0x9E3779B97F4A7C15;
        fr_hash_keys[i] = fr_hash_fold(seed[0], seed[0] ^ seed[1]);
    }
}

/* FNV-1a, stirred at the end because its low bits are weak. */
uint32_t fr_hash_stable(fr_str text)
{
    uint64_t hash = 0xCBF29CE484222325;
    for (size_t i = 0; i < text.size; i++)
        hash = (hash ^ (uint8_t)text.at[i]) * 0x100000001B3;
    return (uint32_t)fr_hash_fold(hash, 0x9E3779B97F4A7C15);
}
