#include "read/v8/tree.h"

#include "base/limits.h"

#include <inttypes.h>

/* What fr_v8_node.node holds before it is a node. */
#define UNLINKED FR_NONE
#define ON_PATH (FR_NONE - 1)

/* A node whose object is still open. In the older layout the frame's fields stand on the node itself, on
 * either side of its children. */
typedef struct {
    uint32_t index;
    bool has_frame;
    fr_v8_open_frame frame;
} open_node;

typedef FR_VEC(open_node) open_nodes;

static void enter_node(fr_v8_tree *tree, fr_json *json, open_nodes *path)
{
    if (path->count > FR_MAX_STACK_DEPTH)
        fr_json_fail(json, FR_TOO_DEEP ", which is past the limit");
    fr_json_object(json);
    fr_v8_node node = {.place = fr_json_here(json),
                       .parent = path->count ? path->at[path->count - 1].index : FR_NONE,
                       .node = UNLINKED};
    open_node open = {.index = (uint32_t)tree->nodes.count, .frame = fr_v8_frame_open(tree->frames)};
    if (fr_json_keep(json, FR_PUSH(tree->nodes, node)))
        fr_json_keep(json, FR_PUSH(*path, open));
}

static void leave_node(fr_v8_tree *tree, fr_json *json, const open_node *open)
{
    if (!open->has_frame)
        fr_json_fail(json, "a node has neither \"callFrame\" nor \"functionName\"; is this a V8 profile?");
    fr_json_keep(json, fr_v8_frame_close(tree->frames, &tree->nodes.at[open->index].frame, &open->frame));
}

static void read_ticks(fr_v8_tree *tree, fr_json *json, fr_v8_node *node)
{
    uint64_t sum = 0;
    node->first_tick = (uint32_t)tree->ticks.count;
    for (fr_json_array(json); fr_json_item(json);) {
        fr_v8_tick tick = {0};
        fr_json_object(json);
        for (fr_str key; fr_json_member(json, &key);) {
            if (fr_str_is(key, "line"))
                tick.line = fr_v8_read_position(json, 1);
            else if (!fr_str_is(key, "ticks"))
                fr_json_skip(json);
            else if (!fr_add_checked(&sum, fr_json_u64(json)) || sum > UINT32_MAX)
                fr_json_fail(json, "a node's positionTicks add up to more than 32 bits can hold");
        }
        tick.until = (uint32_t)sum;
        fr_json_keep(json, FR_PUSH(tree->ticks, tick));
    }
    node->tick_count = (uint32_t)tree->ticks.count - node->first_tick;
}

static void read_link(fr_v8_tree *tree, fr_json *json, uint32_t from, bool to_parent)
{
    fr_v8_link link = {fr_json_u64(json), from, to_parent};
    fr_json_keep(json, FR_PUSH(tree->links, link));
}

/* Goes on through a list of children. Gives true at one that is a nested node, and false at the end. */
static bool next_nested_child(fr_v8_tree *tree, fr_json *json, uint32_t index)
{
    while (fr_json_item(json)) {
        if (fr_json_peek(json) == FR_JSON_OBJECT)
            return true;
        read_link(tree, json, index, false);
    }
    return false;
}

/* Goes on through a node's members. Gives true at a nested node, and false at the end. */
static bool read_members(fr_v8_tree *tree, fr_json *json, open_node *open)
{
    fr_v8_node *node = &tree->nodes.at[open->index];
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "id")) {
            node->id = fr_json_u64(json);
            node->has_id = true;
        } else if (fr_str_is(key, "callFrame")) {
            open->has_frame = true;
            for (fr_json_object(json); fr_json_member(json, &key);)
                fr_v8_frame_read_field(tree->frames, json, &open->frame, key, 0);
        } else if (fr_str_is(key, "hitCount") || fr_str_is(key, "selfSize")) {
            node->weight = fr_json_u64(json);
        } else if (fr_str_is(key, "positionTicks")) {
            read_ticks(tree, json, node);
        } else if (fr_str_is(key, "children")) {
            fr_json_array(json);
            if (next_nested_child(tree, json, open->index))
                return true;
        } else if (fr_str_is(key, "parent")) {
            if (fr_json_peek(json) == FR_JSON_NULL)
                fr_json_skip(json);
            else
                read_link(tree, json, open->index, true);
        } else {
            /* Lines and columns count from 0 in a callFrame, and from 1 in the older layout. */
            open->has_frame = open->has_frame || fr_str_is(key, "functionName");
            fr_v8_frame_read_field(tree->frames, json, &open->frame, key, 1);
        }
    }
    return false;
}

void fr_v8_tree_read(fr_v8_tree *tree, fr_json *json, bool is_list)
{
    open_nodes path = {0};
    if (is_list)
        fr_json_array(json);
    bool at_node = !is_list || fr_json_item(json);
    while (fr_json_status(json) == FR_OK && (at_node || path.count > 0)) {
        if (at_node)
            enter_node(tree, json, &path);
        if (path.count == 0)
            break;
        at_node = read_members(tree, json, &path.at[path.count - 1]);
        if (at_node)
            continue;
        leave_node(tree, json, &path.at[--path.count]);
        at_node = path.count > 0 ? next_nested_child(tree, json, path.at[path.count - 1].index)
                                 : is_list && fr_json_item(json);
    }
    fr_free(path.at);
}

fr_status fr_v8_tree_append(fr_v8_tree *tree, const fr_v8_tree *part)
{
    uint32_t first_node = (uint32_t)tree->nodes.count;
    for (size_t i = 0; i < part->nodes.count; i++) {
        fr_v8_node node = part->nodes.at[i];
        node.parent += node.parent == FR_NONE ? 0 : first_node;
        node.first_tick += (uint32_t)tree->ticks.count;
        FR_TRY(FR_PUSH(tree->nodes, node));
    }
    for (size_t i = 0; i < part->links.count; i++) {
        fr_v8_link link = part->links.at[i];
        link.from += first_node;
        FR_TRY(FR_PUSH(tree->links, link));
    }
    for (size_t i = 0; i < part->ticks.count; i++)
        FR_TRY(FR_PUSH(tree->ticks, part->ticks.at[i]));
    return FR_OK;
}

uint32_t fr_v8_tree_find(const fr_v8_tree *tree, uint64_t id)
{
    if (id < tree->small_id_count)
        return tree->index_of_small_id[id] - 1;
    return fr_map_get(&tree->index_of_id, id);
}

/* V8 numbers its nodes from 1, so a plain table takes nearly every id. */
static fr_status index_ids(fr_v8_tree *tree)
{
    FR_TRY(FR_NEW(tree->index_of_small_id, tree->nodes.count * 2 + 1));
    tree->small_id_count = tree->nodes.count * 2 + 1;
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const fr_v8_node *node = &tree->nodes.at[i];
        if (!node->has_id)
            continue;
        if (fr_v8_tree_find(tree, node->id) != FR_NONE)
            return fr_json_fail_at(tree->frames->reader, node->place, "a second node has the id %" PRIu64,
                                   node->id);
        if (node->id < tree->small_id_count)
            tree->index_of_small_id[node->id] = i + 1;
        else
            FR_TRY(fr_map_set(&tree->index_of_id, node->id, i));
    }
    return FR_OK;
}

static fr_status follow_link(fr_v8_tree *tree, const fr_v8_link *link)
{
    fr_v8_node *from = &tree->nodes.at[link->from];
    uint32_t other = fr_v8_tree_find(tree, link->other_id);
    /* Some exporters give the root the parent 0. */
    if (other == FR_NONE && link->to_parent && link->other_id == 0)
        return FR_OK;
    if (other == FR_NONE) {
        from->lost_parent |= link->to_parent;
        return fr_reader_warn(tree->frames->reader,
                              "node %" PRIu64 " has the %s %" PRIu64 ", but no node has that id%s", from->id,
                              link->to_parent ? "parent" : "child", link->other_id,
                              link->to_parent ? ", so its callers are unknown" : "");
    }
    fr_v8_node *child = &tree->nodes.at[link->to_parent ? link->from : other];
    uint32_t parent = link->to_parent ? other : link->from;
    if (child->parent != FR_NONE && child->parent != parent)
        return fr_json_fail_at(tree->frames->reader, from->place,
                               "node %" PRIu64 " has two parents, %" PRIu64 " and %" PRIu64
                               ", so the nodes form a cycle or a graph, not a tree",
                               child->id, tree->nodes.at[child->parent].id, tree->nodes.at[parent].id);
    child->parent = parent;
    return FR_OK;
}

/* Goes down from *node, which is the caller's. */
static fr_status add_node(const fr_v8_tree *tree, uint32_t *node, const fr_v8_node *next, uint32_t at_line)
{
    fr_profile *profile = tree->frames->reader->profile;
    uint32_t frame = 0;
    if (next->lost_parent && next->parent == FR_NONE) {
        FR_TRY(fr_profile_add_frame(profile, &frame, &(fr_frame_text){.style = FR_STYLE_SYMBOL}));
        FR_TRY(fr_profile_add_node(profile, node, *node, frame));
    }
    if (next->frame == FR_NONE)
        return FR_OK;
    FR_TRY(fr_v8_frame_add(tree->frames, &frame, next->frame, at_line));
    return fr_profile_add_node(profile, node, *node, frame);
}

fr_status fr_v8_tree_node_at(const fr_v8_tree *tree, uint32_t *node, uint32_t index, uint32_t at_line)
{
    const fr_v8_node *leaf = &tree->nodes.at[index];
    *node = leaf->node;
    if (at_line == 0)
        return FR_OK;
    *node = leaf->parent == FR_NONE ? 0 : tree->nodes.at[leaf->parent].node;
    return add_node(tree, node, leaf, at_line);
}

/* Climbs to the first node that is in the profile already, and adds the rest on the way back. */
static fr_status add_with_callers(fr_v8_tree *tree, uint32_t index, fr_u32s *path)
{
    fr_v8_node *nodes = tree->nodes.at;
    for (; index != FR_NONE && nodes[index].node == UNLINKED; index = nodes[index].parent) {
        FR_TRY(FR_PUSH(*path, index));
        nodes[index].node = ON_PATH;
    }
    if (index != FR_NONE && nodes[index].node == ON_PATH)
        return fr_json_fail_at(tree->frames->reader, nodes[index].place,
                               "node %" PRIu64 " is its own caller, so the nodes form a cycle, not a tree",
                               nodes[index].id);
    uint32_t node = index == FR_NONE ? 0 : nodes[index].node;
    while (path->count > 0) {
        fr_v8_node *next = &nodes[path->at[--path->count]];
        FR_TRY(add_node(tree, &node, next, 0));
        next->node = node;
    }
    return FR_OK;
}

fr_status fr_v8_tree_link(fr_v8_tree *tree)
{
    FR_TRY(index_ids(tree));
    for (size_t i = 0; i < tree->links.count; i++)
        FR_TRY(follow_link(tree, &tree->links.at[i]));
    fr_free(tree->links.at);
    memset(&tree->links, 0, sizeof tree->links);
    fr_u32s path = {0};
    fr_status status = FR_OK;
    for (uint32_t i = 0; i < tree->nodes.count && status == FR_OK; i++)
        status = add_with_callers(tree, i, &path);
    fr_free(path.at);
    return status;
}

void fr_v8_tree_free(fr_v8_tree *tree)
{
    fr_free(tree->nodes.at);
    fr_free(tree->links.at);
    fr_free(tree->ticks.at);
    fr_free(tree->index_of_small_id);
    fr_map_free(&tree->index_of_id);
}
