/* Sorts everything that hangs on the tree or describes the recording. Strings are in order by now, so their
 * numbers compare as their texts do. */
#include "profile/builder.h"

#include "base/limits.h"
#include "base/map.h"
#include "base/sort.h"

#define COMPARATOR(name, type, order)                                     \
    static int name(const void *context, uint32_t first, uint32_t second) \
    {                                                                     \
        const type *a = (const type *)context + first;                    \
        const type *b = (const type *)context + second;                   \
        return order;                                                     \
    }
#define BY(field) FR_ORDER_BY(a, b, field)

COMPARATOR(compare_runs, fr_run, -BY(side))
COMPARATOR(compare_metrics, fr_metric, BY(rank) ?: BY(name) ?: BY(unit))
COMPARATOR(compare_threads, fr_thread, BY(run) ?: BY(pid) ?: BY(tid) ?: BY(name))
COMPARATOR(compare_captures, fr_capture, BY(run) ?: BY(file) ?: BY(format) ?: BY(command) ?: BY(host) ?: BY(duration_ns) ?: BY(cut_short))
COMPARATOR(compare_messages, fr_message, BY(level) ?: BY(file) ?: BY(line) ?: BY(text))
COMPARATOR(compare_labels, fr_label, BY(key))
COMPARATOR(compare_points, fr_heap_point, BY(run) ?: BY(time_ns) ?: BY(node))
COMPARATOR(compare_bins, fr_size_bin, BY(run) ?: BY(node) ?: BY(size_class))

/* `new_number`, unless NULL, gets where each item went. */
static fr_status sort_items(uint32_t **new_number, fr_arena *scratch, void *items, size_t item_size,
                            size_t count, fr_compare_ids_fn *compare)
{
    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, scratch, count, compare, items));
    if (new_number) {
        FR_TRY(FR_ARENA_NEW(scratch, *new_number, count));
        for (uint32_t i = 0; i < count; i++)
            (*new_number)[order[i]] = i;
    }
    return fr_permute(items, item_size, order, count);
}

#define SORT(new_number, vec, compare) \
    sort_items(new_number, scratch, (vec).at, sizeof *(vec).at, (vec).count, compare)
#define RENUMBER(vec, field, table)          \
    for (size_t i = 0; i < (vec).count; i++) \
    (vec).at[i].field = (table)[(vec).at[i].field]

typedef uint64_t key_fn(const void *item);

/* Sorts large tables in linear time: by one key, and its equals by the other. Gives the former numbers. */
static fr_status order_by_keys(uint32_t **order, fr_arena *scratch, void *items, size_t item_size,
                               size_t count, key_fn *major, key_fn *minor)
{
    fr_keyed *keys = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, *order, count));
    FR_TRY(FR_NEW(keys, count + 1));
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (fr_keyed){major((char *)items + i * item_size), i};
    fr_status status = fr_sort_keyed(keys, count);
    for (size_t from = 0, to = 0; from < count && status == FR_OK; from = to) {
        for (uint64_t key = keys[from].key; to < count && keys[to].key == key; to++)
            keys[to].key = minor((char *)items + keys[to].id * item_size);
        status = fr_sort_keyed(keys + from, to - from);
    }
    for (size_t i = 0; i < count; i++)
        (*order)[i] = keys[i].id;
    fr_free(keys);
    return status ?: fr_permute(items, item_size, *order, count);
}

static uint64_t row_node(const void *row)
{
    return ((const fr_row *)row)->node;
}
static uint64_t row_rest(const void *row)
{
    return fr_key_of(((const fr_row *)row)->thread, ((const fr_row *)row)->metric);
}
static uint64_t bin_node(const void *bin)
{
    return fr_key_of(((const fr_size_bin *)bin)->run, ((const fr_size_bin *)bin)->node);
}
static uint64_t bin_class(const void *bin)
{
    return ((const fr_size_bin *)bin)->size_class;
}

static fr_status order_rows(fr_profile *profile, fr_arena *scratch)
{
    size_t count = profile->rows.count;
    uint32_t *order = NULL;
    uint32_t *new_row = NULL;
    FR_TRY(order_by_keys(&order, scratch, profile->rows.at, sizeof *profile->rows.at, count, row_node,
                         row_rest));
    FR_TRY(FR_ARENA_NEW(scratch, new_row, count));
    for (uint32_t i = 0; i < count; i++)
        new_row[order[i]] = i;
    return fr_timeline_finish(profile, new_row);
}

static fr_status merge_equals(fr_profile *profile)
{
    size_t kept = 0;
    for (uint32_t i = 0; i < profile->messages.count; i++) {
        if (kept == 0 || compare_messages(profile->messages.at, (uint32_t)kept - 1, i) != 0)
            profile->messages.at[kept++] = profile->messages.at[i];
    }
    profile->messages.count = kept;

    bool fits = true;
    fr_heap_point *points = profile->heap.at;
    kept = 0;
    for (uint32_t i = 0; i < profile->heap.count; i++) {
        if (kept == 0 || compare_points(points, (uint32_t)kept - 1, i) != 0)
            points[kept++] = points[i];
        else
            fits &= fr_add_checked(&points[kept - 1].bytes, points[i].bytes);
    }
    profile->heap.count = kept;

    fr_size_bin *bins = profile->sizes.at;
    kept = 0;
    for (uint32_t i = 0; i < profile->sizes.count; i++) {
        if (kept == 0 || compare_bins(bins, (uint32_t)kept - 1, i) != 0)
            bins[kept++] = bins[i];
        else
            fits &= fr_add_checked(&bins[kept - 1].count, bins[i].count) &&
                    fr_add_checked(&bins[kept - 1].bytes, bins[i].bytes);
    }
    profile->sizes.count = kept;
    return fits ? FR_OK : fr_over_limit(profile, FR_TOO_HEAVY);
}

fr_status fr_order_records(fr_profile *profile, fr_arena *scratch, const uint32_t *new_node)
{
    uint32_t *new_run = NULL;
    uint32_t *new_metric = NULL;
    uint32_t *new_thread = NULL;
    FR_TRY(SORT(&new_run, profile->runs, compare_runs));
    RENUMBER(profile->threads, run, new_run);
    RENUMBER(profile->captures, run, new_run);
    RENUMBER(profile->heap, run, new_run);
    RENUMBER(profile->sizes, run, new_run);
    FR_TRY(SORT(&new_metric, profile->metrics, compare_metrics));
    FR_TRY(SORT(&new_thread, profile->threads, compare_threads));
    RENUMBER(profile->rows, metric, new_metric);
    RENUMBER(profile->rows, thread, new_thread);
    RENUMBER(profile->rows, node, new_node);
    RENUMBER(profile->heap, node, new_node);
    RENUMBER(profile->sizes, node, new_node);

    FR_TRY(order_rows(profile, scratch));
    FR_TRY(SORT(NULL, profile->captures, compare_captures));
    FR_TRY(SORT(NULL, profile->messages, compare_messages));
    FR_TRY(SORT(NULL, profile->labels, compare_labels));
    FR_TRY(SORT(NULL, profile->heap, compare_points));
    uint32_t *order = NULL;
    FR_TRY(order_by_keys(&order, scratch, profile->sizes.at, sizeof *profile->sizes.at, profile->sizes.count,
                         bin_node, bin_class));
    return merge_equals(profile);
}
