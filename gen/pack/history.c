/* The points, and then the sections of their profile as a report's own are packed. */
#include "pack/history.h"

#include "pack/sections.h"
#include "pack/table.h"

bool fr_take_sized(fr_str *out, fr_str *rest)
{
    uint64_t size = 0;
    if (!fr_take_varint(&size, rest) || size > rest->size)
        return false;
    *out = fr_str_take(*rest, (size_t)size);
    *rest = fr_str_skip(*rest, (size_t)size);
    return true;
}

static void pack_points(fr_buffer *out, const fr_history *history)
{
    const fr_point *points = history->points.at;
    fr_buffer_varint(out, history->runs.count);
    FR_PACK_COLUMN(out, history->runs.count, history->runs.at[i].digest);
    FR_PACK_COLUMN(out, history->runs.count, history->runs.at[i].pruned);
    fr_buffer_varint(out, history->points.count);
    FR_PACK_COLUMN(out, history->points.count, points[i].run_count);
    FR_PACK_COLUMN(out, history->points.count, points[i].label_count);
    for (size_t point = 0; point < history->points.count; point++) {
        for (size_t i = 0; i < points[point].label_count; i++) {
            fr_buffer_sized(out, points[point].labels[i].key);
            fr_buffer_sized(out, points[point].labels[i].value);
        }
    }
}

fr_status fr_pack_history(fr_buffer *out, const fr_history *history)
{
    if (!history || history->points.count == 0)
        return FR_OK;
    fr_buffer part = {0};
    fr_status status = FR_OK;
    for (size_t section = 0; section <= FR_SECTION_COUNT && status == FR_OK; section++) {
        part.size = 0;
        if (section == FR_SECTION_COUNT)
            pack_points(&part, history);
        else
            status = fr_pack_section(&part, history->profile, (fr_section)section);
        status = status ?: part.status;
        fr_buffer_sized(out, fr_str_of(section < FR_SECTION_COUNT ? fr_section_names[section] : "points"));
        fr_buffer_sized(out, fr_buffer_str(&part));
    }
    fr_buffer_free(&part);
    return status ?: out->status;
}

static fr_status unpack_point(fr_history *out, fr_point point, fr_str *bytes)
{
    FR_TRY(FR_ARENA_NEW(&out->arena, point.labels, point.label_count));
    for (size_t i = 0; i < point.label_count; i++) {
        fr_point_label *label = &point.labels[i];
        if (!fr_take_sized(&label->key, bytes) || !fr_take_sized(&label->value, bytes))
            return FR_BAD_INPUT;
        FR_TRY(fr_arena_copy(&out->arena, &label->key, label->key));
        FR_TRY(fr_arena_copy(&out->arena, &label->value, label->value));
    }
    return FR_PUSH(out->points, point);
}

static fr_status unpack_points(fr_history *out, fr_str bytes)
{
    fr_table runs = fr_table_open(&bytes, 2);
    fr_table points = fr_table_open(&bytes, 2);
    runs.faulty |= runs.count != out->profile->runs.count;
    while (fr_table_next(&runs)) {
        fr_point_run run = {fr_table_number(&runs, UINT64_MAX)};
        run.pruned = fr_table_number(&runs, 1);
        FR_TRY(FR_PUSH(out->runs, run));
    }
    FR_TRY(fr_table_status(&runs));
    uint32_t next = 0;
    while (fr_table_next(&points)) {
        fr_point point = {next, (uint32_t)fr_table_number(&points, runs.count - next), .carried = true};
        point.label_count = (size_t)fr_table_number(&points, FR_MAX_LABELS);
        points.faulty |= point.run_count == 0;
        next += point.run_count;
        FR_TRY(unpack_point(out, point, &bytes));
    }
    return next == runs.count ? fr_table_status(&points) : FR_BAD_INPUT;
}

fr_status fr_unpack_history(fr_history *out, fr_str bytes, bool keep_metadata, uint32_t jobs)
{
    fr_str sections[FR_SECTION_COUNT] = {0};
    fr_str points = {0};
    while (bytes.size > 0) {
        fr_str name;
        fr_str content;
        if (!fr_take_sized(&name, &bytes) || !fr_take_sized(&content, &bytes))
            return FR_BAD_INPUT;
        for (size_t section = 0; section < FR_SECTION_COUNT; section++) {
            if (fr_str_is(name, fr_section_names[section]))
                sections[section] = content;
        }
        if (fr_str_is(name, "points"))
            points = content;
    }
    fr_unpacking where = {.base_run = FR_NONE};
    FR_TRY(fr_profile_new(&out->profile, keep_metadata));
    FR_TRY(fr_profile_add_run(out->profile, &where.run, FR_SIDE_HEAD));
    FR_TRY(fr_unpack(out->profile, sections, &where));
    FR_TRY(fr_profile_finish(out->profile, jobs));
    return unpack_points(out, points);
}
