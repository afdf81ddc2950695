/* Adding nodes. Most are made right after their parent, as part of a new path. Those are found by looking at
 * the next node, which is in the cache already, and only the others go into the index. */
#include "profile/path.h"

#include "base/limits.h"
#include "profile/builder.h"

static inline uint32_t find_child(const fr_profile *profile, uint32_t parent, uint32_t frame)
{
    const fr_node *nodes = profile->nodes.at;
    if (parent + 1 == profile->nodes.count)
        return FR_NONE;
    if (nodes[parent + 1].frame == frame && nodes[parent + 1].parent == parent)
        return parent + 1;
    const fr_index *children = &profile->builder->children;
    fr_probe probe = fr_index_probe(children, fr_hash_pair(parent, frame));
    for (uint32_t id = 0; fr_index_next(children, &probe, &id);) {
        if (nodes[id].frame == frame && nodes[id].parent == parent)
            return id;
    }
    return FR_NONE;
}

/* `trail`, unless NULL, gets the node of each frame. */
static inline fr_status descend(fr_profile *profile, uint32_t *node, const uint32_t *frames, size_t count,
                                uint32_t *trail)
{
    uint32_t parent = *node;
    size_t done = 0;
    for (uint32_t child = 0; done < count && (child = find_child(profile, parent, frames[done])) != FR_NONE;
         done++) {
        parent = child;
        if (trail)
            trail[done] = child;
    }
    if (done < count) {
        uint32_t id = (uint32_t)profile->nodes.count;
        FR_TRY(FR_RESERVE(profile->nodes, id + count - done));
        if (parent + 1 != id)
            FR_TRY(fr_index_add(&profile->builder->children, fr_hash_pair(parent, frames[done]), id));
        for (; done < count; done++, parent = id++) {
            profile->nodes.at[id] = (fr_node){parent, frames[done]};
            if (trail)
                trail[done] = id;
        }
        profile->nodes.count = id;
    }
    *node = parent;
    return FR_OK;
}

fr_status fr_profile_add_path(fr_profile *profile, uint32_t *node, const uint32_t *frames, size_t count)
{
    return count > FR_MAX_STACK_DEPTH ? fr_over_limit(profile, FR_TOO_DEEP)
                                      : descend(profile, node, frames, count, NULL);
}

void fr_profile_expect_child(const fr_profile *profile, uint32_t parent, uint32_t frame)
{
    const fr_index *children = &profile->builder->children;
    __builtin_prefetch(&profile->nodes.at[parent + 1]);
    if (children->slots)
        __builtin_prefetch(&children->slots[fr_index_probe(children, fr_hash_pair(parent, frame)).position]);
}

fr_status fr_profile_add_node(fr_profile *profile, uint32_t *id, uint32_t parent, uint32_t frame)
{
    *id = parent;
    return descend(profile, id, &frame, 1, NULL);
}

fr_status fr_path_turn(fr_path *path, fr_profile *profile, size_t keep, const uint32_t *frames, size_t count)
{
    path->frames.count = path->nodes.count = keep;
    if (count == 0)
        return FR_OK;
    if (keep + count > FR_MAX_STACK_DEPTH)
        return fr_over_limit(profile, FR_TOO_DEEP);
    FR_TRY(FR_RESERVE(path->frames, keep + count));
    FR_TRY(FR_RESERVE(path->nodes, keep + count));
    uint32_t node = fr_path_end(path);
    FR_TRY(descend(profile, &node, frames, count, path->nodes.at + keep));
    memcpy(path->frames.at + keep, frames, count * sizeof *frames);
    path->frames.count = path->nodes.count = keep + count;
    return FR_OK;
}

void fr_path_free(fr_path *path)
{
    fr_free(path->frames.at);
    fr_free(path->nodes.at);
    *path = (fr_path){0};
}
