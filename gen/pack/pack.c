#include "pack/sections.h"

const char *const fr_section_names[FR_SECTION_COUNT] = {
    "strings",  "frames", "tree",     "metrics", "runs",  "threads",  "rows",    "captures",
    "messages", "labels", "timeline", "heap",    "sizes", "declared", "settings"};

#define COLUMN(vec, field) FR_PACK_COLUMN(out, profile->vec.count, profile->vec.at[i].field)
#define STEP_COLUMN(vec, field) \
    FR_PACK_COLUMN(out, profile->vec.count, profile->vec.at[i].field - (i ? profile->vec.at[i - 1].field : 0))

void fr_pack_strings(fr_buffer *out, const fr_str *strings, size_t count)
{
    fr_buffer_varint(out, count);
    FR_PACK_COLUMN(out, count, strings[i].size);
    for (size_t i = 0; i < count; i++)
        fr_buffer_add(out, strings[i]);
}

/* Nodes that each call the next, down to a leaf. The root counts as path 0, which is not stored. */
typedef struct {
    uint32_t first, depth; /* of its first node */
    uint32_t caller;       /* the path that holds that node's parent */
} path;

static fr_status pack_tree(fr_buffer *out, const fr_profile *profile)
{
    const fr_node *nodes = profile->nodes.at;
    uint32_t count = (uint32_t)profile->nodes.count;
    FR_VEC(path) paths = {0};
    FR_TRY(FR_PUSH(paths, (path){0}));
    fr_status status = FR_OK;
    for (uint32_t first = 1, end = 1; first < count && status == FR_OK; first = end) {
        uint32_t parent = nodes[first].parent;
        uint32_t caller = (uint32_t)paths.count - 1;
        while (paths.at[caller].first > parent)
            caller = paths.at[caller].caller;
        path next = {first, paths.at[caller].depth + (parent - paths.at[caller].first) + 1, caller};
        status = FR_PUSH(paths, next);
        for (end++; end < count && nodes[end].parent == end - 1;)
            end++;
    }
    size_t stored = paths.count - 1;
    fr_buffer_varint(out, stored);
    FR_PACK_COLUMN(out, stored, paths.at[i + 1].depth - 1);
    FR_PACK_COLUMN(out, stored, (i + 1 < stored ? paths.at[i + 2].first : count) - paths.at[i + 1].first);
    fr_free(paths.at);
    fr_buffer_varint(out, count - 1);
    FR_PACK_COLUMN(out, count - 1, nodes[i + 1].frame);
    return status;
}

static void pack_stacks(fr_buffer *out, const fr_profile *profile, fr_section section)
{
    if (section == FR_SECTION_FRAMES) {
        fr_buffer_varint(out, profile->frames.count);
        COLUMN(frames, symbol);
        COLUMN(frames, module);
        COLUMN(frames, file);
        COLUMN(frames, line);
        COLUMN(frames, column);
        COLUMN(frames, kind);
        COLUMN(frames, style);
        COLUMN(frames, at_line);
        COLUMN(frames, generated.symbol);
        COLUMN(frames, generated.file);
        COLUMN(frames, generated.line);
        COLUMN(frames, generated.column);
    } else if (section == FR_SECTION_THREADS) {
        fr_buffer_varint(out, profile->threads.count);
        COLUMN(threads, run);
        FR_PACK_COLUMN(out, profile->threads.count, (uint64_t)profile->threads.at[i].pid + 1);
        FR_PACK_COLUMN(out, profile->threads.count, (uint64_t)profile->threads.at[i].tid + 1);
        COLUMN(threads, name);
    } else if (section == FR_SECTION_ROWS) {
        fr_buffer_varint(out, profile->rows.count);
        STEP_COLUMN(rows, node);
        COLUMN(rows, thread);
        COLUMN(rows, metric);
        COLUMN(rows, count);
        COLUMN(rows, value);
    }
}

static void pack_context(fr_buffer *out, const fr_profile *profile, fr_section section)
{
    if (section == FR_SECTION_METRICS) {
        fr_buffer_varint(out, profile->metrics.count);
        COLUMN(metrics, name);
        COLUMN(metrics, unit);
        COLUMN(metrics, scale);
        COLUMN(metrics, nature);
        COLUMN(metrics, rank);
        COLUMN(metrics, preferred);
        COLUMN(metrics, measure);
    } else if (section == FR_SECTION_RUNS) {
        fr_buffer_varint(out, profile->runs.count);
        COLUMN(runs, side);
        COLUMN(runs, round);
        COLUMN(runs, together);
        COLUMN(runs, cpu_ns);
        COLUMN(runs, elapsed_ns);
        COLUMN(runs, peak_bytes);
        COLUMN(runs, overlong);
    } else if (section == FR_SECTION_CAPTURES) {
        fr_buffer_varint(out, profile->captures.count);
        COLUMN(captures, run);
        COLUMN(captures, file);
        COLUMN(captures, format);
        COLUMN(captures, command);
        COLUMN(captures, host);
        COLUMN(captures, duration_ns);
        COLUMN(captures, cut_short);
        COLUMN(captures, start_ns);
        COLUMN(captures, opening_size);
        COLUMN(captures, opening_crc);
    } else if (section == FR_SECTION_MESSAGES) {
        fr_buffer_varint(out, profile->messages.count);
        COLUMN(messages, level);
        COLUMN(messages, file);
        COLUMN(messages, line);
        COLUMN(messages, text);
    } else if (section == FR_SECTION_LABELS) {
        fr_buffer_varint(out, profile->labels.count);
        COLUMN(labels, key);
        COLUMN(labels, value);
    }
}

static void pack_optional(fr_buffer *out, const fr_profile *profile, fr_section section)
{
    if (section == FR_SECTION_TIMELINE && profile->timeline.count > 0) {
        fr_buffer_varint(out, profile->tick_shift);
        fr_buffer_varint(out, profile->timeline.count);
        STEP_COLUMN(timeline, tick);
        COLUMN(timeline, row);
        COLUMN(timeline, count);
        COLUMN(timeline, value);
        fr_buffer_varint(out, profile->runs.count);
        COLUMN(runs, order_only);
    } else if (section == FR_SECTION_HEAP && profile->heap.count > 0) {
        fr_buffer_varint(out, profile->heap.count);
        COLUMN(heap, run);
        COLUMN(heap, time_ns);
        COLUMN(heap, node);
        COLUMN(heap, bytes);
        COLUMN(heap, capture);
    } else if (section == FR_SECTION_SIZES && profile->sizes.count > 0) {
        fr_buffer_varint(out, profile->sizes.count);
        COLUMN(sizes, run);
        COLUMN(sizes, node);
        COLUMN(sizes, size_class);
        COLUMN(sizes, count);
        COLUMN(sizes, bytes);
    } else if (section == FR_SECTION_SETTINGS && profile->settings.count > 0) {
        fr_buffer_varint(out, profile->settings.count);
        COLUMN(settings, run);
        COLUMN(settings, name);
        COLUMN(settings, value);
    }
}

static void pack_declared(fr_buffer *out, const fr_profile *profile)
{
    enum { COUNTING, RUNS, METRICS };
    size_t count = 0;
    for (int pass = COUNTING; pass <= METRICS; pass++) {
        for (uint32_t run = 0; run < profile->runs.count; run++) {
            for (uint32_t metric = 0; metric < profile->metrics.count; metric++) {
                if (!fr_run_declares(&profile->runs.at[run], metric))
                    continue;
                if (pass == COUNTING)
                    count++;
                else
                    fr_buffer_varint(out, pass == RUNS ? run : metric);
            }
        }
        if (pass == COUNTING && count > 0)
            fr_buffer_varint(out, count);
    }
}

fr_status fr_pack_section(fr_buffer *out, const fr_profile *profile, fr_section section)
{
    if (section == FR_SECTION_STRINGS)
        fr_pack_strings(out, profile->strings.list.at, profile->strings.list.count);
    if (section == FR_SECTION_TREE)
        FR_TRY(pack_tree(out, profile));
    if (section == FR_SECTION_DECLARED)
        pack_declared(out, profile);
    pack_stacks(out, profile, section);
    pack_context(out, profile, section);
    pack_optional(out, profile, section);
    return out->status;
}
