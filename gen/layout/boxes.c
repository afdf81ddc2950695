/* The graph grows from the root, a row at a time, and only from boxes that are wide enough to be drawn. So
 * the work follows the picture and not the profile.
 *
 * A box is made of pieces: each is a node, with the range of stacks that pass through it. To grow a box, its
 * pieces take one step, and those that arrive at one function become one child. The views differ only in that
 * step (to the callees, or to the caller) and in whether the pieces are sorted before they are joined. */
#include "layout/boxes.h"

#include "base/sort.h"

/* Bottom-up, every stack is a piece of its own in every row that it reaches. Past MIN_ROWS, rows end after
 * MAX_STEPS more, or a deep recursion that was sampled at every level would take the square of its depth. */
enum { MAX_STEPS = 10000000, MIN_ROWS = 32 };

/* `function` is FR_NONE where stacks end. A flame chart has a gap there. */
typedef struct {
    uint32_t function, node, first, end;
} piece;

typedef struct {
    uint32_t first, end; /* of its pieces */
    fr_weight weight;
} group;

typedef struct {
    FR_VEC(piece) pieces;
    fr_u32s ends; /* for each box of the row: where its pieces end */
} row_pieces;

typedef struct {
    fr_layout *layout;
    const fr_stacks *stacks;
    const fr_view_options *view;
    fr_layout_limits limits;
    row_pieces row, next_row;

    /* Of the box that is growing. */
    FR_VEC(piece) stepped;
    FR_VEC(fr_keyed) piece_order, group_order;
    FR_VEC(group) groups;

    /* For a flame chart: the nodes at depth d are by_depth[depth_starts[d]] and on, in preorder. */
    uint32_t *by_depth, *depth_starts;
    fr_arena arena;
} layout_work;

/* The first position in a sorted range whose value is at least `value`. */
static uint32_t first_from(const uint32_t *values, uint32_t first, uint32_t end, uint32_t value)
{
    if (first == end || values[end - 1] < value)
        return end;
    size_t skipped = 0;
    FR_BISECT(skipped, end - first, values[first + skipped] < value);
    return first + (uint32_t)skipped;
}

static fr_status index_depths(layout_work *graph)
{
    const fr_profile *profile = graph->stacks->profile;
    uint32_t *depths = NULL;
    FR_TRY(FR_ARENA_NEW(&graph->arena, depths, profile->nodes.count));
    FR_TRY(FR_ARENA_NEW(&graph->arena, graph->by_depth, profile->nodes.count));
    FR_TRY(FR_ARENA_NEW(&graph->arena, graph->depth_starts, (size_t)profile->max_depth + 3));
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        depths[node] = depths[profile->nodes.at[node].parent] + 1;
        graph->depth_starts[depths[node] + 2]++;
    }
    for (uint32_t depth = 1; depth <= profile->max_depth + 2; depth++)
        graph->depth_starts[depth] += graph->depth_starts[depth - 1];
    for (uint32_t node = 1; node < profile->nodes.count; node++)
        graph->by_depth[graph->depth_starts[depths[node] + 1]++] = node;
    return FR_OK;
}

/* The root, as `node`, stands for the end of the stacks. */
static fr_status arrive(layout_work *graph, uint32_t node, uint32_t first, uint32_t end)
{
    uint32_t function = node ? fr_stacks_function(graph->stacks, node) : FR_NONE;
    return FR_PUSH(graph->stepped, (piece){function, node, first, end});
}

static fr_status step_to_callees(layout_work *graph, piece from)
{
    const uint32_t *subtree_end = graph->stacks->profile->subtree_end;
    const uint32_t *leaves = graph->stacks->leaves;
    uint32_t first = first_from(leaves, from.first, from.end, from.node + 1);
    for (uint32_t child = from.node + 1; first < from.end; child = subtree_end[child]) {
        uint32_t end = first_from(leaves, first, from.end, subtree_end[child]);
        if (end > first)
            FR_TRY(arrive(graph, child, first, end));
        first = end;
    }
    return FR_OK;
}

/* In time order the stacks of one callee are scattered, so each run of them is looked up. */
static fr_status step_to_callees_in_time(layout_work *graph, piece from, uint32_t depth)
{
    const uint32_t *subtree_end = graph->stacks->profile->subtree_end;
    const uint32_t *leaves = graph->stacks->leaves;
    for (uint32_t first = from.first, end = 0; first < from.end; first = end) {
        uint32_t child = 0;
        end = first + 1;
        if (leaves[first] != from.node) {
            const uint32_t *starts = &graph->depth_starts[depth];
            child = graph->by_depth[first_from(graph->by_depth, starts[0], starts[1], leaves[first] + 1) - 1];
            while (end < from.end && leaves[end] >= child && leaves[end] < subtree_end[child])
                end++;
        }
        FR_TRY(arrive(graph, child, first, end));
    }
    return FR_OK;
}

/* `row` is the one that is stepped into. */
static fr_status step(layout_work *graph, piece from, uint32_t row)
{
    if (!graph->view->reverse)
        return graph->stacks->by_time ? step_to_callees_in_time(graph, from, row)
                                      : step_to_callees(graph, from);
    if (row > 1)
        return arrive(graph, graph->stacks->profile->nodes.at[from.node].parent, from.first, from.end);
    for (uint32_t i = from.first; i < from.end; i++)
        FR_TRY(arrive(graph, graph->stacks->leaves[i], i, i + 1));
    return FR_OK;
}

static piece piece_at(const layout_work *graph, size_t position)
{
    return graph->stepped.at[graph->piece_order.at[position].id];
}

static fr_status sort_pieces(layout_work *graph)
{
    FR_TRY(FR_RESERVE(graph->piece_order, graph->stepped.count));
    for (uint32_t i = 0; i < graph->stepped.count; i++)
        graph->piece_order.at[i] = (fr_keyed){graph->stepped.at[i].function, i};
    return graph->stacks->by_time ? FR_OK : fr_sort_keyed(graph->piece_order.at, graph->stepped.count);
}

static fr_status join_pieces(layout_work *graph)
{
    graph->groups.count = 0;
    for (uint32_t i = 0; i < graph->stepped.count; i++) {
        piece next = piece_at(graph, i);
        if (i == 0 || piece_at(graph, i - 1).function != next.function)
            FR_TRY(FR_PUSH(graph->groups, (group){.first = i}));
        group *last = &graph->groups.at[graph->groups.count - 1];
        last->weight = fr_weight_add(last->weight, fr_stacks_weight(graph->stacks, next.first, next.end));
        last->end = i + 1;
    }
    return FR_OK;
}

static fr_status sort_groups(layout_work *graph)
{
    FR_TRY(FR_RESERVE(graph->group_order, graph->groups.count));
    for (uint32_t i = 0; i < graph->groups.count; i++) {
        const group *next = &graph->groups.at[i];
        bool ends = piece_at(graph, next->first).function == FR_NONE;
        graph->group_order.at[i] =
            (fr_keyed){ends ? UINT64_MAX : UINT64_MAX - fr_weight_width(next->weight), i};
    }
    return graph->view->order == FR_BY_WEIGHT ? fr_sort_keyed(graph->group_order.at, graph->groups.count)
                                              : FR_OK;
}

static fr_status place(layout_work *graph, fr_box box, const group *from)
{
    fr_layout *layout = graph->layout;
    if (fr_weight_width(box.weight) < layout->min_width) {
        layout->too_narrow = true;
    } else if (box.row >= graph->limits.max_rows) {
        layout->too_deep = true;
    } else {
        row_pieces *next = &graph->next_row;
        for (uint32_t i = from->first; i < from->end; i++)
            FR_TRY(FR_PUSH(next->pieces, piece_at(graph, i)));
        FR_TRY(FR_PUSH(next->ends, (uint32_t)next->pieces.count));
        FR_TRY(FR_PUSH(layout->boxes, box));
        layout->rows = box.row + 1;
    }
    return FR_OK;
}

static fr_status grow_box(layout_work *graph, uint32_t parent, const piece *pieces, size_t count)
{
    fr_box child = graph->layout->boxes.at[parent];
    child.parent = parent;
    child.row++;
    graph->stepped.count = 0;
    for (size_t i = 0; i < count; i++)
        FR_TRY(step(graph, pieces[i], child.row));
    FR_TRY(sort_pieces(graph));
    FR_TRY(join_pieces(graph));
    FR_TRY(sort_groups(graph));
    for (size_t i = 0; i < graph->groups.count; i++) {
        const group *next = &graph->groups.at[graph->group_order.at[i].id];
        child.function = piece_at(graph, next->first).function;
        child.weight = next->weight;
        if (child.function != FR_NONE)
            FR_TRY(place(graph, child, next));
        child.start = fr_weight_add(child.start, child.weight);
    }
    return FR_OK;
}

static bool has_too_many(const layout_work *graph)
{
    return graph->limits.max_boxes > 0 && graph->layout->boxes.count > graph->limits.max_boxes;
}

/* Stops early when there are too many boxes. */
static fr_status grow_rows(layout_work *graph)
{
    fr_layout *layout = graph->layout;
    const fr_stacks *stacks = graph->stacks;
    *layout = (fr_layout){{layout->boxes.at, 0, layout->boxes.capacity}, 1, layout->min_width};
    graph->next_row.pieces.count = graph->next_row.ends.count = 0;
    FR_TRY(FR_PUSH(layout->boxes, (fr_box){.function = FR_NONE, .weight = stacks->sums[stacks->count]}));
    FR_TRY(FR_PUSH(graph->next_row.pieces, (piece){.end = (uint32_t)stacks->count}));
    FR_TRY(FR_PUSH(graph->next_row.ends, 1));

    size_t steps = 0;
    for (uint32_t box = 0; box < layout->boxes.count && !has_too_many(graph);) {
        row_pieces row = graph->next_row;
        graph->next_row = graph->row;
        graph->row = row;
        steps += row.pieces.count;
        if (steps > MAX_STEPS + MIN_ROWS * stacks->count)
            graph->limits.max_rows = layout->rows;
        graph->next_row.pieces.count = graph->next_row.ends.count = 0;
        for (uint32_t i = 0, first = 0; i < row.ends.count; first = row.ends.at[i++])
            FR_TRY(grow_box(graph, box++, row.pieces.at + first, row.ends.at[i] - first));
    }
    return FR_OK;
}

static fr_status grow(layout_work *graph)
{
    fr_layout *layout = graph->layout;
    if (graph->stacks->by_time && !graph->view->reverse)
        FR_TRY(index_depths(graph));
    FR_TRY(grow_rows(graph));
    while (has_too_many(graph) && layout->min_width <= UINT64_MAX / 2) {
        uint32_t rows_that_fit = layout->rows - 1;
        layout->min_width *= 2;
        FR_TRY(grow_rows(graph));
        /* Where the wider boxes all end lower anyway, cutting rows shows more. */
        if (!has_too_many(graph) && layout->rows < rows_that_fit) {
            layout->min_width /= 2;
            graph->limits.max_rows = rows_that_fit;
            return grow_rows(graph);
        }
    }
    return FR_OK;
}

fr_status fr_layout_build(fr_layout *out, const fr_stacks *stacks, const fr_view_options *view,
                          fr_layout_limits limits)
{
    *out = (fr_layout){.min_width = FR_MAX(limits.min_width, 1)};
    layout_work graph = {.layout = out, .stacks = stacks, .view = view, .limits = limits};
    fr_status status = grow(&graph);
    void *scratch[] = {graph.row.pieces.at,    graph.row.ends.at, graph.next_row.pieces.at,
                       graph.next_row.ends.at, graph.stepped.at,  graph.piece_order.at,
                       graph.group_order.at,   graph.groups.at};
    for (size_t i = 0; i < FR_LENGTH(scratch); i++)
        fr_free(scratch[i]);
    fr_arena_free(&graph.arena);
    return status;
}

fr_status fr_layout_prune(fr_layout *layout, uint64_t min_width, uint32_t max_rows)
{
    uint32_t *moved_to = NULL;
    FR_TRY(FR_NEW(moved_to, layout->boxes.count));
    uint32_t kept = 1;
    for (size_t i = 1; i < layout->boxes.count; i++) {
        fr_box box = layout->boxes.at[i];
        if (fr_weight_width(box.weight) < min_width) {
            layout->too_narrow = true;
        } else if (box.row >= max_rows) {
            layout->too_deep = true;
        } else {
            box.parent = moved_to[box.parent];
            moved_to[i] = kept;
            layout->boxes.at[kept++] = box;
        }
    }
    fr_free(moved_to);
    layout->boxes.count = kept;
    layout->min_width = FR_MAX(layout->min_width, min_width);
    uint32_t rows = layout->boxes.at[kept - 1].row + 1;
    layout->too_deep = layout->too_deep && rows >= FR_MIN(layout->rows, max_rows);
    layout->rows = rows;
    return FR_OK;
}

void fr_layout_free(fr_layout *layout)
{
    fr_free(layout->boxes.at);
    *layout = (fr_layout){0};
}
