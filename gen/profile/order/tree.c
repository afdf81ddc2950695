/* Renumbers the nodes in preorder without walking the tree. A node's number is its parent's, plus one, plus
 * the sizes of its earlier siblings; and as parents come before children, each of those is one linear pass.
 */
#include "profile/builder.h"

#include "base/sort.h"
#include "base/tables/map.h"

enum { LOOK_AHEAD = 32 };

typedef FR_VEC(fr_keyed) keyed_list;

fr_status fr_tree_measure(uint32_t **sizes, uint32_t **used_frames, fr_arena *scratch,
                          const fr_profile *profile)
{
    FR_TRY(FR_ARENA_NEW(scratch, *used_frames, profile->frames.count));
    FR_TRY(FR_ARENA_NEW(scratch, *sizes, profile->nodes.count));
    uint32_t *size = *sizes;
    uint32_t *used = *used_frames;
    const fr_node *nodes = profile->nodes.at;
    size[0] = 1;
    for (size_t i = 0; i < profile->rows.count; i++)
        size[profile->rows.at[i].node] = 1;
    for (size_t i = 0; i < profile->heap.count; i++)
        size[profile->heap.at[i].node] = 1;
    for (size_t i = 0; i < profile->sizes.count; i++)
        size[profile->sizes.at[i].node] = 1;
    for (size_t node = profile->nodes.count - 1; node > 0; node--) {
        __builtin_prefetch(&size[nodes[node - FR_MIN(node, LOOK_AHEAD)].parent]);
        uint32_t *above = &size[nodes[node].parent];
        if (size[node] > 0) {
            *above = FR_MAX(*above, 1) + size[node];
            used[nodes[node].frame] = 1;
        }
    }
    return FR_OK;
}

/* For each node that has siblings, the sizes of the earlier ones. */
static fr_status offset_siblings(uint32_t *offsets, keyed_list *siblings, const fr_profile *profile,
                                 const uint32_t *sizes, const uint32_t *new_frame)
{
    const fr_node *nodes = profile->nodes.at;
    size_t count = profile->nodes.count;
    for (uint32_t node = 1; node < count; node++) {
        __builtin_prefetch(&sizes[nodes[FR_MIN(node + LOOK_AHEAD, count - 1)].parent]);
        /* Written in any case, since the test cannot be predicted. */
        FR_TRY(FR_RESERVE(*siblings, siblings->count + 1));
        siblings->at[siblings->count].id = node;
        siblings->count += (sizes[node] > 0) & (sizes[node] + 1 != sizes[nodes[node].parent]);
    }
    for (size_t i = 0; i < siblings->count; i++) {
        fr_node node = nodes[siblings->at[i].id];
        siblings->at[i].key = fr_key_of(node.parent, new_frame[node.frame]);
    }
    FR_TRY(fr_sort_keyed(siblings->at, siblings->count));
    for (size_t i = 1; i < siblings->count; i++) {
        const fr_keyed *before = &siblings->at[i - 1];
        if (before->key >> 32 == siblings->at[i].key >> 32)
            offsets[siblings->at[i].id] = offsets[before->id] + sizes[before->id];
    }
    return FR_OK;
}

fr_status fr_tree_number(uint32_t **new_node, fr_arena *scratch, const fr_profile *profile,
                         const uint32_t *sizes, const uint32_t *new_frame)
{
    const fr_node *nodes = profile->nodes.at;
    size_t count = profile->nodes.count;
    FR_TRY(FR_ARENA_NEW(scratch, *new_node, count));
    uint32_t *number = *new_node;
    keyed_list siblings = {0};
    fr_status status = offset_siblings(number, &siblings, profile, sizes, new_frame);
    fr_free(siblings.at);
    for (size_t node = 1; node < count; node++) {
        __builtin_prefetch(&number[nodes[FR_MIN(node + LOOK_AHEAD, count - 1)].parent]);
        number[node] += number[nodes[node].parent] + 1;
    }
    return status;
}

fr_status fr_tree_order(fr_profile *profile, const uint32_t *sizes, const uint32_t *new_node,
                        const uint32_t *new_frame)
{
    size_t count = profile->nodes.count;
    fr_node *old = profile->nodes.at;
    fr_node *ordered = NULL;
    FR_TRY(FR_NEW(ordered, sizes[0]));
    ordered[0] = old[0];
    /* An old node's depth takes the place of its frame, once that is copied. */
    uint32_t deepest = old[0].frame = 0;
    for (size_t node = 1; node < count; node++) {
        if (sizes[node] == 0)
            continue;
        ordered[new_node[node]] = (fr_node){new_node[old[node].parent], new_frame[old[node].frame]};
        old[node].frame = old[old[node].parent].frame + 1;
        deepest = FR_MAX(deepest, old[node].frame);
    }
    fr_free(old);
    profile->nodes.at = ordered;
    profile->nodes.count = profile->nodes.capacity = sizes[0];
    profile->max_depth = deepest;

    /* Only now, as the run's memory is at its peak while there are two trees. */
    FR_TRY(FR_NEW(profile->subtree_end, sizes[0]));
    for (size_t node = 0; node < count; node++) {
        if (sizes[node] > 0)
            profile->subtree_end[new_node[node]] = new_node[node] + sizes[node];
    }
    return FR_OK;
}
