#include "base/tables/map.h"

static fr_map_entry *find(const fr_map *map, uint64_t key)
{
    fr_probe probe = fr_index_probe(&map->index, fr_hash_pair(key, 0));
    for (uint32_t id = 0; fr_index_next(&map->index, &probe, &id);) {
        if (map->entries.at[id].key == key)
            return &map->entries.at[id];
    }
    return NULL;
}

uint32_t fr_map_get(const fr_map *map, uint64_t key)
{
    const fr_map_entry *entry = find(map, key);
    return entry ? entry->value : FR_NONE;
}

fr_status fr_map_set(fr_map *map, uint64_t key, uint32_t value)
{
    fr_map_entry *entry = find(map, key);
    if (entry) {
        entry->value = value;
        return FR_OK;
    }
    FR_TRY(FR_PUSH(map->entries, (fr_map_entry){key, value}));
    return fr_index_add(&map->index, fr_hash_pair(key, 0), (uint32_t)map->entries.count - 1);
}

void fr_map_clear(fr_map *map)
{
    if (map->index.count > 0)
        memset(map->index.slots, 0, ((size_t)map->index.mask + 1) * sizeof *map->index.slots);
    map->entries.count = map->index.count = 0;
}

void fr_map_free(fr_map *map)
{
    fr_free(map->entries.at);
    fr_index_free(&map->index);
    *map = (fr_map){0};
}
