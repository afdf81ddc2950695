#include "pack/sections.h"

#include "base/limits.h"
#include "base/text/text.h"
#include "pack/table.h"
#include "profile/builder.h"
#include "profile/path.h"

/* Every use of a string hashes it again, so a small file could ask for hours of work. */
#define MAX_TEXT_BYTES ((uint64_t)2 << 30)

enum { KEPT = 1, DROPPED = 2, SETTING_BYTES = 256 };

/* Each list gives our number for one of the report's. Runs and threads that are dropped have FR_NONE. */
typedef struct {
    fr_profile *profile;
    fr_unpacking *where;
    FR_VEC(fr_str) strings;
    fr_u32s frames, nodes, metrics, scales, runs, threads, captures, stack;
    FR_VEC(fr_sample) rows; /* what the timeline has not yet accounted for */
    fr_path path;
    uint8_t *file_uses; /* for each string: whether it names a KEPT capture, a DROPPED one, or both */
    uint64_t text_bytes;
    uint32_t last_text;
    bool has_settings;
} unpacker;

static fr_str text_field(unpacker *u, fr_table *table)
{
    u->last_text = fr_table_index(table, u->strings.count);
    fr_str text = u->strings.at[u->last_text];
    u->text_bytes += text.size;
    table->faulty |= u->text_bytes > MAX_TEXT_BYTES;
    return text;
}

static uint32_t mapped_field(fr_table *table, const fr_u32s *ours)
{
    uint32_t index = fr_table_index(table, ours->count);
    return table->faulty ? FR_NONE : ours->at[index];
}

static fr_status unpack_strings(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 1);
    while (fr_table_next(&table)) {
        size_t size = (size_t)fr_table_number(&table, FR_MIN(bytes.size, FR_MAX_LINE_BYTES));
        FR_TRY(FR_PUSH(u->strings, fr_str_take(bytes, size)));
        bytes = fr_str_skip(bytes, size);
    }
    FR_TRY(FR_NEW(u->file_uses, u->strings.count));
    return u->strings.count > 0 ? fr_table_status(&table) : FR_BAD_INPUT;
}

static fr_status unpack_frames(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open_grown(&bytes, 7, 5);
    while (fr_table_next(&table)) {
        uint32_t id = 0;
        fr_frame_text frame = {.symbol = text_field(u, &table)};
        frame.module = text_field(u, &table);
        frame.file = text_field(u, &table);
        frame.line = (uint32_t)fr_table_number(&table, UINT32_MAX);
        frame.column = (uint32_t)fr_table_number(&table, UINT32_MAX);
        frame.kind = (fr_kind)fr_table_index(&table, FR_KIND_COUNT);
        frame.style = (fr_style)fr_table_index(&table, FR_STYLE_COUNT);
        frame.at_line = (uint32_t)fr_table_number(&table, UINT32_MAX);
        frame.generated.symbol = text_field(u, &table);
        frame.generated.file = text_field(u, &table);
        frame.generated.line = (uint32_t)fr_table_number(&table, UINT32_MAX);
        frame.generated.column = (uint32_t)fr_table_number(&table, UINT32_MAX);
        FR_TRY(fr_profile_add_frame(u->profile, &id, &frame));
        FR_TRY(FR_PUSH(u->frames, id));
    }
    return fr_table_status(&table);
}

static fr_status unpack_tree(unpacker *u, fr_str bytes)
{
    fr_table paths = fr_table_open(&bytes, 2);
    fr_table frames = fr_table_open(&bytes, 1);
    FR_TRY(FR_PUSH(u->nodes, 0));
    while (fr_table_next(&paths)) {
        size_t start = (size_t)fr_table_number(&paths, u->path.nodes.count);
        size_t length = (size_t)fr_table_number(&paths, FR_MAX_STACK_DEPTH);
        FR_TRY(FR_RESERVE(u->stack, length));
        for (size_t i = 0; i < length; i++) {
            if (!fr_table_next(&frames) || (u->stack.at[i] = mapped_field(&frames, &u->frames)) == FR_NONE)
                return FR_BAD_INPUT;
        }
        FR_TRY(fr_path_turn(&u->path, u->profile, start, u->stack.at, length));
        FR_TRY(FR_RESERVE(u->nodes, u->nodes.count + length));
        for (size_t i = 0; i < length; i++)
            u->nodes.at[u->nodes.count++] = u->path.nodes.at[start + i];
    }
    return frames.done == frames.count ? fr_table_status(&paths) ?: fr_table_status(&frames) : FR_BAD_INPUT;
}

static fr_status unpack_metrics(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open_grown(&bytes, 6, 1);
    table.faulty |= table.count > FR_MAX_METRICS;
    while (fr_table_next(&table)) {
        uint32_t id = 0;
        fr_metric_text metric = {.name = text_field(u, &table)};
        metric.unit = text_field(u, &table);
        uint32_t scale = (uint32_t)fr_table_number(&table, FR_MAX_SCALE);
        metric.nature = (fr_nature)fr_table_number(&table, FR_EXACT);
        metric.rank = (uint32_t)fr_table_number(&table, UINT32_MAX);
        metric.preferred = fr_table_number(&table, 1);
        metric.measure = (fr_measure_kind)fr_table_index(&table, FR_MEASURE_COUNT);
        FR_TRY(fr_profile_add_metric(u->profile, &id, &metric));
        FR_TRY(FR_PUSH(u->metrics, id));
        FR_TRY(FR_PUSH(u->scales, scale));
    }
    return fr_table_status(&table);
}

/* A run that already holds something is no longer the one that was timed. */
static void unpack_run(fr_run *run, fr_table *table, bool is_fresh)
{
    run->round = (uint32_t)fr_table_number(table, UINT32_MAX) * is_fresh;
    run->together = fr_table_number(table, 1) && is_fresh;
    run->cpu_ns = fr_table_number(table, UINT64_MAX) * is_fresh;
    run->elapsed_ns = fr_table_number(table, UINT64_MAX) * is_fresh;
    run->peak_bytes = fr_table_number(table, UINT64_MAX) * is_fresh;
    run->overlong = fr_table_number(table, 1);
    run->lacks_settings = table->width == 1;
}

static uint32_t first_capture_of(const fr_profile *profile, uint32_t run)
{
    for (uint32_t i = 0; i < profile->captures.count; i++) {
        if (profile->captures.at[i].run == run)
            return i;
    }
    return FR_NONE;
}

/* What relates the sides of a report means nothing once its base is dropped. */
static fr_status place_runs(unpacker *u, fr_table table, fr_side side)
{
    fr_profile *profile = u->profile;
    uint32_t next = side == FR_SIDE_HEAD ? u->where->run : u->where->base_run;
    for (size_t i = 0; fr_table_next(&table); i++) {
        fr_run unused;
        if (fr_table_number(&table, FR_SIDE_BASE) != side || next == FR_NONE) {
            unpack_run(&unused, &table, false);
            continue;
        }
        if (next == profile->runs.count)
            FR_TRY(fr_profile_add_run(profile, &next,
                                      side == FR_SIDE_HEAD ? profile->runs.at[u->where->run].side : side));
        fr_run *run = &profile->runs.at[next];
        unpack_run(run, &table, first_capture_of(profile, next) == FR_NONE);
        run->round *= u->where->base_run != FR_NONE;
        run->overlong &= u->where->base_run != FR_NONE;
        u->runs.at[i] = next;
        next = side == FR_SIDE_HEAD ? next + 1 : (uint32_t)profile->runs.count;
    }
    return fr_table_status(&table);
}

static fr_status unpack_runs(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open_grown(&bytes, 1, 6);
    table.faulty |= table.count > FR_MAX_RUNS;
    bool has_side[2] = {false, false};
    for (fr_table sides = table; fr_table_next(&sides);) {
        has_side[fr_table_number(&sides, FR_SIDE_BASE)] = true;
        FR_TRY(FR_PUSH(u->runs, FR_NONE));
    }
    u->where->had_base = has_side[FR_SIDE_BASE];
    return has_side[FR_SIDE_HEAD] ? place_runs(u, table, FR_SIDE_HEAD) ?: place_runs(u, table, FR_SIDE_BASE)
                                  : FR_BAD_INPUT;
}

static fr_status unpack_threads(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 4);
    while (fr_table_next(&table)) {
        uint32_t run = mapped_field(&table, &u->runs);
        int64_t pid = (int64_t)(fr_table_number(&table, (uint64_t)INT64_MAX + 1) - 1);
        int64_t tid = (int64_t)(fr_table_number(&table, (uint64_t)INT64_MAX + 1) - 1);
        fr_str name = text_field(u, &table);
        uint32_t id = FR_NONE;
        if (run != FR_NONE)
            FR_TRY(fr_profile_add_thread(u->profile, &id, run, pid, tid, name));
        FR_TRY(FR_PUSH(u->threads, id));
    }
    return fr_table_status(&table);
}

static fr_status unpack_rows(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 5);
    for (size_t node = 0; fr_table_next(&table);) {
        node += fr_table_index(&table, u->nodes.count - node);
        fr_sample row = {
            .node = u->nodes.at[node], .thread = mapped_field(&table, &u->threads), .time_ns = FR_NO_TIME};
        uint32_t metric = fr_table_index(&table, u->metrics.count);
        row.count = fr_table_number(&table, UINT64_MAX);
        row.value.digits = fr_table_number(&table, UINT64_MAX);
        FR_TRY(fr_table_status(&table));
        row.metric = u->metrics.at[metric];
        row.value.scale = u->scales.at[metric];
        FR_TRY(FR_PUSH(u->rows, row));
    }
    return fr_table_status(&table);
}

static fr_status unpack_captures(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open_grown(&bytes, 7, 3);
    while (fr_table_next(&table)) {
        fr_capture_text capture = {.run = mapped_field(&table, &u->runs), .report = u->where->report};
        capture.file = text_field(u, &table);
        u->file_uses[u->last_text] |= capture.run == FR_NONE ? DROPPED : KEPT;
        capture.format = text_field(u, &table);
        capture.command = text_field(u, &table);
        capture.host = text_field(u, &table);
        capture.duration_ns = fr_table_number(&table, UINT64_MAX);
        capture.cut_short = fr_table_number(&table, 1);
        capture.start_ns = fr_table_number(&table, UINT64_MAX);
        capture.opening_size = (uint32_t)fr_table_number(&table, FR_OPENING_BYTES);
        capture.opening_crc = (uint32_t)fr_table_number(&table, UINT32_MAX);
        FR_TRY(FR_PUSH(u->captures, capture.run == FR_NONE ? FR_NONE : (uint32_t)u->profile->captures.count));
        if (capture.run != FR_NONE)
            FR_TRY(fr_profile_add_capture(u->profile, &capture));
    }
    return fr_table_status(&table);
}

/* Version 1 kept a filter only as its note: "--NAME" or "--NAME VALUE". */
static fr_status add_setting_from_note(unpacker *u, fr_str note)
{
    fr_split parts = fr_str_split(fr_str_skip(note, FR_MIN(note.size, 2)), ' ');
    fr_setting_name name = 0;
    while (name < FR_FILTER_SETTINGS && !fr_str_is(parts.before, fr_setting_option(name)))
        name++;
    u->text_bytes += (note.size + SETTING_BYTES) * u->runs.count;
    if (name == FR_FILTER_SETTINGS || u->text_bytes > MAX_TEXT_BYTES)
        return FR_BAD_INPUT;
    for (size_t i = 0; i < u->runs.count; i++) {
        if (u->runs.at[i] != FR_NONE)
            FR_TRY(fr_profile_add_setting(u->profile, u->runs.at[i], name, parts.after));
    }
    return FR_OK;
}

static fr_status unpack_messages(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 4);
    while (fr_table_next(&table)) {
        fr_level level = (fr_level)fr_table_index(&table, FR_LEVEL_COUNT);
        fr_str file = text_field(u, &table);
        bool dropped = u->file_uses[u->last_text] == DROPPED;
        uint64_t line = fr_table_number(&table, UINT64_MAX);
        fr_str text = text_field(u, &table);
        if (level == FR_FILTER_NOTE && !u->has_settings)
            FR_TRY(add_setting_from_note(u, text));
        if (level != FR_FILTER_NOTE && !dropped)
            FR_TRY(fr_profile_add_message(u->profile, level, file, line, text));
    }
    return fr_table_status(&table);
}

/* A baseline's labels say where it came from and nothing more; and without its base, a diff loses those. */
static fr_status unpack_labels(unpacker *u, fr_str bytes)
{
    static const char *const of_base[] = {"base branch", "base commit", "base run"};
    bool is_base = u->profile->runs.at[u->where->run].side == FR_SIDE_BASE;
    fr_table table = fr_table_open(&bytes, 2);
    table.faulty |= table.count > FR_MAX_LABELS;
    while (fr_table_next(&table)) {
        fr_str key = text_field(u, &table);
        fr_str value = text_field(u, &table);
        if (!is_base && (u->where->base_run != FR_NONE || !FR_MATCHES(key, of_base)))
            FR_TRY(fr_profile_merge_label(u->profile, key, value));
        for (size_t i = 0; is_base && i < FR_LENGTH(of_base); i++) {
            if (fr_str_is(key, of_base[i] + strlen("base ")))
                FR_TRY(fr_profile_merge_label(u->profile, fr_str_of(of_base[i]), value));
        }
    }
    return fr_table_status(&table);
}

static fr_status add_sample(unpacker *u, const fr_sample *sample)
{
    return sample->thread == FR_NONE ? FR_OK : fr_profile_add_sample(u->profile, sample);
}

static fr_status unpack_order_only(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 1);
    table.faulty |= table.count != u->runs.count;
    for (size_t i = 0; fr_table_next(&table); i++) {
        if (fr_table_number(&table, 1) && u->runs.at[i] != FR_NONE)
            u->profile->runs.at[u->runs.at[i]].order_only = true;
    }
    return fr_table_status(&table);
}

static fr_status unpack_timeline(unpacker *u, fr_str bytes)
{
    uint64_t shift = 0;
    if (!fr_take_varint(&shift, &bytes) || shift < FR_FINEST_TICK_SHIFT || shift > 63)
        return FR_BAD_INPUT;
    FR_TRY(fr_profile_coarsen(u->profile, (uint32_t)shift));
    fr_table table = fr_table_open(&bytes, 4);
    for (uint64_t tick = 0; fr_table_next(&table);) {
        tick += fr_table_number(&table, (UINT64_MAX >> shift) - tick);
        uint32_t index = fr_table_index(&table, u->rows.count);
        FR_TRY(fr_table_status(&table));
        fr_sample *row = &u->rows.at[index];
        fr_sample moment = *row;
        moment.time_ns = tick << shift;
        moment.count = fr_table_number(&table, row->count);
        moment.value.digits = fr_table_number(&table, row->value.digits);
        row->count -= moment.count;
        row->value.digits -= moment.value.digits;
        FR_TRY(add_sample(u, &moment));
    }
    return fr_table_status(&table) ?: unpack_order_only(u, bytes);
}

static fr_status unpack_heap(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open_grown(&bytes, 4, 1);
    while (fr_table_next(&table)) {
        fr_heap_point point = {.run = mapped_field(&table, &u->runs)};
        point.time_ns = fr_table_number(&table, UINT64_MAX);
        point.node = mapped_field(&table, &u->nodes);
        point.bytes = fr_table_number(&table, UINT64_MAX);
        point.capture = mapped_field(&table, &u->captures);
        if (table.width == 4 && point.run != FR_NONE)
            point.capture = first_capture_of(u->profile, point.run);
        table.faulty |= point.run != FR_NONE && point.capture == FR_NONE;
        if (point.run != FR_NONE && !table.faulty)
            FR_TRY(fr_profile_add_heap_point(u->profile, point));
    }
    return fr_table_status(&table);
}

static fr_status unpack_sizes(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 5);
    while (fr_table_next(&table)) {
        fr_size_bin bin = {.run = mapped_field(&table, &u->runs)};
        bin.node = mapped_field(&table, &u->nodes);
        bin.size_class = (uint32_t)fr_table_number(&table, 64);
        bin.count = fr_table_number(&table, UINT64_MAX);
        bin.bytes = fr_table_number(&table, UINT64_MAX);
        if (bin.run != FR_NONE && !table.faulty)
            FR_TRY(fr_profile_add_size_bin(u->profile, bin));
    }
    return fr_table_status(&table);
}

static fr_status unpack_declared(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 2);
    while (fr_table_next(&table)) {
        uint32_t run = mapped_field(&table, &u->runs);
        uint32_t metric = mapped_field(&table, &u->metrics);
        if (run != FR_NONE && !table.faulty)
            fr_run_declare(&u->profile->runs.at[run], metric);
    }
    return fr_table_status(&table);
}

/* How a diff was compared says nothing of its head alone. */
static fr_status unpack_settings(unpacker *u, fr_str bytes)
{
    fr_table table = fr_table_open(&bytes, 3);
    while (fr_table_next(&table)) {
        uint32_t run = mapped_field(&table, &u->runs);
        fr_setting_name name = (fr_setting_name)fr_table_index(&table, FR_SETTING_COUNT);
        fr_str value = text_field(u, &table);
        if (run != FR_NONE && !table.faulty && (name < FR_DATA_SETTINGS || u->where->base_run != FR_NONE))
            FR_TRY(fr_profile_add_setting(u->profile, run, name, value));
    }
    return fr_table_status(&table);
}

static fr_status unpack(unpacker *u, const fr_str sections[FR_SECTION_COUNT])
{
    static fr_status (*const steps[FR_SECTION_COUNT])(unpacker *, fr_str) = {
        unpack_strings,  unpack_frames, unpack_tree,     unpack_metrics,  unpack_runs,
        unpack_threads,  unpack_rows,   unpack_captures, unpack_messages, unpack_labels,
        unpack_timeline, unpack_heap,   unpack_sizes,    unpack_declared, unpack_settings};
    for (size_t section = 0; section < FR_SECTION_COUNT; section++) {
        u->where->fault = fr_section_names[section];
        if (section < FR_FIRST_OPTIONAL_SECTION || sections[section].size > 0)
            FR_TRY(steps[section](u, sections[section]));
    }
    for (size_t i = 0; i < u->rows.count; i++)
        FR_TRY(add_sample(u, &u->rows.at[i]));
    return FR_OK;
}

fr_status fr_unpack(fr_profile *profile, const fr_str sections[FR_SECTION_COUNT], fr_unpacking *where)
{
    unpacker u = {.profile = profile, .where = where, .has_settings = sections[FR_SECTION_SETTINGS].size > 0};
    fr_status status = unpack(&u, sections);
    void *lists[] = {u.strings.at, u.frames.at,  u.nodes.at,    u.metrics.at, u.scales.at,
                     u.runs.at,    u.threads.at, u.captures.at, u.stack.at,   u.rows.at};
    for (size_t i = 0; i < FR_LENGTH(lists); i++)
        fr_free(lists[i]);
    fr_free(u.file_uses);
    fr_path_free(&u.path);
    return status;
}
