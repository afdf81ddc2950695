/* A map from 64-bit keys to 32-bit values. A zeroed map is empty. */
#pragma once

#include "base/tables/index.h"
#include "base/vec.h"

typedef struct {
    uint64_t key;
    uint32_t value;
} fr_map_entry;

typedef struct {
    FR_VEC(fr_map_entry) entries; /* in the order of their arrival */
    fr_index index;
} fr_map;

/* FR_NONE when the key is absent. */
uint32_t fr_map_get(const fr_map *map, uint64_t key);
fr_status fr_map_set(fr_map *map, uint64_t key, uint32_t value);
/* Leaves it empty, and keeps its memory. */
void fr_map_clear(fr_map *map);
void fr_map_free(fr_map *map);

static inline uint64_t fr_key_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}
