/* Sorts everything that hangs on the tree or describes the recording. Strings are in order by now, so their
 * numbers compare as their texts do. */
#include "profile/builder.h"

#include "base/limits.h"
#include "base/sort.h"
#include "base/tables/map.h"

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
COMPARATOR(compare_captures, fr_capture, BY(run) ?: BY(file) ?: BY(format) ?: BY(command) ?: BY(host) ?: BY(duration_ns) ?: BY(cut_short) ?: BY(start_ns) ?: BY(opening_crc))
COMPARATOR(compare_messages, fr_message, BY(level) ?: BY(file) ?: BY(line) ?: BY(text))
COMPARATOR(compare_settings, fr_setting, BY(run) ?: BY(name) ?: BY(value))
COMPARATOR(compare_labels, fr_label, BY(key))
COMPARATOR(compare_points, fr_heap_point, BY(run) ?: BY(capture) ?: BY(time_ns) ?: BY(node))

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

/* `keys` stay beside their rows. `spare` is overwritten. */
static fr_status sort_rows_of_node(fr_row *rows, fr_keyed *keys, uint32_t *spare, size_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        spare[i] = keys[i].id;
        keys[i].id = i;
    }
    FR_TRY(fr_sort_keyed(keys, count));
    for (size_t i = 0; i < count; i++) {
        keys[i].key = keys[i].id;
        keys[i].id = spare[keys[i].id];
    }
    for (size_t i = 0; i < count; i++)
        spare[i] = (uint32_t)keys[i].key;
    return fr_permute(rows, sizeof *rows, spare, count);
}

/* Leaves in `order` where each row went. */
static fr_status sort_rows(fr_profile *profile, fr_keyed *keys, uint32_t *order)
{
    size_t count = profile->rows.count;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (fr_keyed){profile->rows.at[i].node, i};
    FR_TRY(fr_sort_keyed(keys, count));
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].id;
    fr_row *rows = fr_permuted(profile->rows.at, sizeof *rows, order, count);
    if (!rows)
        return FR_NO_MEMORY;
    fr_free(profile->rows.at);
    profile->rows.at = rows;
    profile->rows.capacity = count;

    /* The rows of one node are few, and mostly in order already. */
    for (size_t from = 0, to = 0; from < count; from = to) {
        bool sorted = true;
        for (; to < count && rows[to].node == rows[from].node; to++) {
            keys[to].key = fr_key_of(rows[to].thread, rows[to].metric);
            sorted &= to == from || keys[to - 1].key < keys[to].key;
        }
        if (!sorted)
            FR_TRY(sort_rows_of_node(rows + from, keys + from, order + from, to - from));
    }
    for (uint32_t i = 0; i < count; i++)
        order[keys[i].id] = i;
    return FR_OK;
}

#define DROP_REPEATS(vec, compare)                                            \
    do {                                                                      \
        size_t kept_ = 0;                                                     \
        for (uint32_t i = 0; i < (vec).count; i++) {                          \
            if (kept_ == 0 || compare((vec).at, (uint32_t)kept_ - 1, i) != 0) \
                (vec).at[kept_++] = (vec).at[i];                              \
        }                                                                     \
        (vec).count = kept_;                                                  \
    } while (0)

static fr_status merge_equals(fr_profile *profile)
{
    DROP_REPEATS(profile->messages, compare_messages);
    DROP_REPEATS(profile->settings, compare_settings);

    bool fits = true;
    fr_heap_point *points = profile->heap.at;
    size_t kept = 0;
    for (uint32_t i = 0; i < profile->heap.count; i++) {
        if (kept == 0 || compare_points(points, (uint32_t)kept - 1, i) != 0)
            points[kept++] = points[i];
        else
            fits &= fr_add_checked(&points[kept - 1].bytes, points[i].bytes);
    }
    profile->heap.count = kept;
    return fits ? FR_OK : fr_over_limit(profile, FR_TOO_HEAVY);
}

static fr_status sort_bins(fr_profile *profile, fr_keyed *keys, uint32_t *order)
{
    enum { CLASS_BITS = 7 };
    size_t count = profile->sizes.count;
    fr_size_bin *bins = profile->sizes.at;
    for (uint32_t i = 0; i < count; i++)
        keys[i] = (fr_keyed){fr_key_of(bins[i].run, bins[i].node) << CLASS_BITS | bins[i].size_class, i};
    FR_TRY(fr_sort_keyed(keys, count));
    for (size_t i = 0; i < count; i++)
        order[i] = keys[i].id;
    FR_TRY(fr_permute(bins, sizeof *bins, order, count));

    bool fits = true;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || keys[i - 1].key != keys[i].key)
            bins[kept++] = bins[i];
        else
            fits &= fr_add_checked(&bins[kept - 1].count, bins[i].count) &&
                    fr_add_checked(&bins[kept - 1].bytes, bins[i].bytes);
    }
    profile->sizes.count = kept;
    return fits ? FR_OK : fr_over_limit(profile, FR_TOO_HEAVY);
}

fr_status fr_order_bins(fr_profile *profile, const fr_new_numbers *numbers)
{
    RENUMBER(profile->sizes, run, numbers->run);
    RENUMBER(profile->sizes, node, numbers->node);
    fr_keyed *keys = NULL;
    uint32_t *order = NULL;
    size_t count = profile->sizes.count;
    fr_status status = FR_NEW(keys, count) ?: FR_NEW(order, count) ?: sort_bins(profile, keys, order);
    fr_free(keys);
    fr_free(order);
    return status;
}

fr_status fr_order_rows(fr_profile *profile, const fr_new_numbers *numbers)
{
    size_t count = profile->rows.count;
    for (size_t i = 0; i < count; i++) {
        fr_row *row = &profile->rows.at[i];
        row->node = numbers->node[row->node];
        row->thread = numbers->thread[row->thread];
        row->metric = numbers->metric[row->metric];
    }
    fr_keyed *keys = NULL;
    uint32_t *order = NULL;
    fr_status status = FR_NEW(keys, count) ?: FR_NEW(order, count) ?: sort_rows(profile, keys, order);
    fr_free(keys);
    status = status ?: fr_timeline_finish(profile, order);
    fr_free(order);
    return status;
}

fr_status fr_order_context(fr_profile *profile, fr_arena *scratch, fr_new_numbers *numbers)
{
    uint32_t *new_capture = NULL;
    FR_TRY(SORT(&numbers->run, profile->runs, compare_runs));
    RENUMBER(profile->threads, run, numbers->run);
    RENUMBER(profile->captures, run, numbers->run);
    RENUMBER(profile->settings, run, numbers->run);
    RENUMBER(profile->heap, run, numbers->run);
    FR_TRY(SORT(&numbers->metric, profile->metrics, compare_metrics));
    fr_renumber_declared(profile, numbers->metric);
    FR_TRY(SORT(&numbers->thread, profile->threads, compare_threads));
    RENUMBER(profile->heap, node, numbers->node);
    FR_TRY(SORT(&new_capture, profile->captures, compare_captures));
    for (size_t i = 0; i < profile->heap.count && profile->captures.count > 0; i++)
        profile->heap.at[i].capture = new_capture[profile->heap.at[i].capture];
    FR_TRY(SORT(NULL, profile->messages, compare_messages));
    FR_TRY(SORT(NULL, profile->settings, compare_settings));
    FR_TRY(SORT(NULL, profile->labels, compare_labels));
    FR_TRY(SORT(NULL, profile->heap, compare_points));
    return merge_equals(profile);
}
