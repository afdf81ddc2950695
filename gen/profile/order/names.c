/* Drops the strings and frames that nothing uses, and sorts the rest. */
#include "profile/builder.h"

#include "base/sort.h"

/* Gives what a field that names this string should hold. */
typedef uint32_t string_visitor(uint32_t id, void *table);

static uint32_t mark(uint32_t id, void *used)
{
    ((uint32_t *)used)[id] = 1;
    return id;
}

static uint32_t renumber(uint32_t id, void *new_string)
{
    return ((const uint32_t *)new_string)[id];
}

#define VISIT(vec, field)                           \
    for (size_t i = 0; i < profile->vec.count; i++) \
    profile->vec.at[i].field = visit(profile->vec.at[i].field, table)

static void visit_strings(fr_profile *profile, string_visitor *visit, uint32_t *table)
{
    VISIT(frames, symbol);
    VISIT(frames, module);
    VISIT(frames, file);
    VISIT(frames, generated.symbol);
    VISIT(frames, generated.file);
    VISIT(metrics, name);
    VISIT(metrics, unit);
    VISIT(threads, name);
    VISIT(captures, file);
    VISIT(captures, format);
    VISIT(captures, command);
    VISIT(captures, host);
    VISIT(messages, file);
    VISIT(messages, text);
    VISIT(settings, value);
    VISIT(labels, key);
    VISIT(labels, value);
}

static int compare_strings(const void *context, uint32_t a, uint32_t b)
{
    const fr_str *strings = context;
    return fr_str_compare(strings[a], strings[b]);
}

static fr_status order_strings(fr_profile *profile, fr_arena *scratch)
{
    fr_strings *strings = &profile->strings;
    uint32_t *table = NULL;
    uint32_t *order = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, table, strings->list.count));
    FR_TRY(FR_ARENA_NEW(scratch, order, strings->list.count));
    table[0] = 1;
    visit_strings(profile, mark, table);
    uint32_t count = 0;
    for (uint32_t id = 0; id < strings->list.count; id++) {
        if (table[id])
            order[count++] = id;
    }
    fr_sort_ids(order, count, compare_strings, strings->list.at);
    for (uint32_t i = 0; i < count; i++)
        table[order[i]] = i;
    visit_strings(profile, renumber, table);

    fr_str *sorted = NULL;
    FR_TRY(FR_NEW(sorted, count));
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = strings->list.at[order[i]];
    fr_free(strings->list.at);
    strings->list.at = sorted;
    strings->list.count = strings->list.capacity = count;
    fr_index_free(&strings->index);
    return FR_OK;
}

static int compare_frames(const void *context, uint32_t first, uint32_t second)
{
    const fr_frame *a = (const fr_frame *)context + first;
    const fr_frame *b = (const fr_frame *)context + second;
    return FR_ORDER_BY(a, b, symbol) ?: FR_ORDER_BY(a, b, module) ?: FR_ORDER_BY(a, b, file) ?: FR_ORDER_BY(a, b, line)
           ?: FR_ORDER_BY(a, b, column) ?: FR_ORDER_BY(a, b, kind) ?: FR_ORDER_BY(a, b, style) ?: FR_ORDER_BY(a, b, at_line)
           ?: FR_ORDER_BY(a, b, generated.symbol) ?: FR_ORDER_BY(a, b, generated.file)
           ?: FR_ORDER_BY(a, b, generated.line) ?: FR_ORDER_BY(a, b, generated.column);
}

/* Threads without rows go too, or a filtered report would still name them. */
static fr_status drop_unused_threads(fr_profile *profile, fr_arena *scratch)
{
    uint32_t *table = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, table, profile->threads.count));
    for (size_t i = 0; i < profile->rows.count; i++)
        table[profile->rows.at[i].thread] = 1;
    uint32_t kept = 0;
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (table[i]) {
            table[i] = kept;
            profile->threads.at[kept++] = profile->threads.at[i];
        }
    }
    profile->threads.count = kept;
    for (size_t i = 0; i < profile->rows.count; i++)
        profile->rows.at[i].thread = table[profile->rows.at[i].thread];
    return FR_OK;
}

fr_status fr_order_names(uint32_t *table, fr_arena *scratch, fr_profile *profile)
{
    uint32_t *former = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, former, profile->frames.count));
    uint32_t kept = 0;
    for (uint32_t id = 0; id < profile->frames.count; id++) {
        if (table[id]) {
            former[kept] = id;
            profile->frames.at[kept++] = profile->frames.at[id];
        }
    }
    profile->frames.count = kept;
    FR_TRY(drop_unused_threads(profile, scratch));
    FR_TRY(order_strings(profile, scratch));

    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, scratch, kept, compare_frames, profile->frames.at));
    for (uint32_t i = 0; i < kept; i++)
        table[former[order[i]]] = i;
    return fr_permute(profile->frames.at, sizeof(fr_frame), order, kept);
}
