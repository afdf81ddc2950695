#include "read/pprof/tables.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { FREE_WORK = 64 << 20, WORK_PER_BYTE = 250, TIME_FIELD = 9 };

#define DAMAGED "; the file is damaged, so record or copy it again, in binary mode"

fr_status fr_pprof_fail(const fr_pprof *file, const char *at, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return FR_READER_FAIL(file->reader, "byte %zu%s: %s", (size_t)(at - file->bytes.at) + 1,
                          fr_source_is_compressed(file->reader->source) ? " of the unpacked data" : "", text);
}

fr_status fr_pprof_spend(fr_pprof *file, size_t work)
{
    file->work += work;
    if (file->work <= FREE_WORK + (uint64_t)file->bytes.size * WORK_PER_BYTE)
        return FR_OK;
    fr_reader_set_error(file->reader,
                        "its names and stacks expand to more than the limit of %d times its size",
                        WORK_PER_BYTE);
    return FR_OVER_LIMIT;
}

fr_status fr_pprof_field(const fr_pprof *file, fr_field *out, fr_str *message)
{
    fr_field_result result = fr_take_field(out, message);
    if (result == FR_FIELD_OK)
        return FR_OK;
    if (result == FR_FIELD_CUT_SHORT && message->at + message->size == file->bytes.at + file->bytes.size)
        return fr_pprof_fail(file, message->at,
                             "the pprof data is cut short; let the profiler finish writing, and copy the "
                             "whole file");
    return fr_pprof_fail(file, message->at, "malformed protobuf" DAMAGED);
}

fr_status fr_pprof_numbers_of(const fr_pprof *file, fr_pprof_numbers *out, fr_str message)
{
    *out = (fr_pprof_numbers){0};
    for (fr_field field; message.size > 0;) {
        FR_TRY(fr_pprof_field(file, &field, &message));
        if (field.wire == FR_WIRE_VARINT && field.number < FR_LENGTH(out->of))
            out->of[field.number] = field.value;
    }
    return FR_OK;
}

fr_status fr_pprof_string(const fr_pprof *file, fr_str *out, uint64_t index, const char *at)
{
    if (index >= file->strings.count)
        return fr_pprof_fail(file, at,
                             "string %" PRIu64 " is used, but the table holds only %zu; the file is cut "
                             "short or damaged",
                             index, file->strings.count);
    *out = file->strings.at[index];
    return FR_OK;
}

fr_str fr_pprof_optional_string(fr_pprof *file, uint64_t index)
{
    file->lacks_strings |= index >= file->strings.count;
    return index < file->strings.count ? file->strings.at[index] : FR_STR("");
}

fr_status fr_pprof_repeated(const fr_pprof *file, uint64_t *out, fr_field *field)
{
    const char *at = field->bytes.at;
    if ((field->wire == FR_WIRE_BYTES || field->wire == FR_WIRE_VARINT) && fr_take_varint(out, &field->bytes))
        return FR_OK;
    return fr_pprof_fail(file, at, "malformed list of numbers" DAMAGED);
}

static fr_status add_to_table(fr_pprof *file, fr_pprof_table *table, const char *what, fr_str message)
{
    fr_pprof_numbers numbers;
    FR_TRY(fr_pprof_numbers_of(file, &numbers, message));
    uint64_t id = numbers.of[FR_PPROF_ID];
    if (id != 0 && fr_map_get(&table->index_of_id, id) != FR_NONE)
        return fr_pprof_fail(file, message.at,
                             "a second %s has the id %" PRIu64
                             "; if profiles were joined, give each as a file of its own",
                             what, id);
    FR_TRY(fr_map_set(&table->index_of_id, id, (uint32_t)table->messages.count));
    return FR_PUSH(table->messages, message);
}

static fr_status collect_field(fr_pprof *file, const fr_field *field)
{
    if (field->number <= FR_PPROF_STRING && field->wire != FR_WIRE_BYTES)
        return fr_pprof_fail(file, field->bytes.at, "field %" PRIu64 " has the wrong type" DAMAGED,
                             field->number);
    switch (field->number) {
    case FR_PPROF_SAMPLE_TYPE:
        return FR_PUSH(file->sample_types, field->bytes);
    case FR_PPROF_MAPPING:
        return add_to_table(file, &file->mappings, "mapping", field->bytes);
    case FR_PPROF_LOCATION:
        return add_to_table(file, &file->locations, "location", field->bytes);
    case FR_PPROF_FUNCTION:
        return add_to_table(file, &file->functions, "function", field->bytes);
    case FR_PPROF_STRING:
        return FR_PUSH(file->strings, field->bytes);
    default:
        return FR_OK;
    }
}

static fr_status read_comments(fr_pprof *file, fr_field field)
{
    while (field.bytes.size > 0) {
        uint64_t index = 0;
        FR_TRY(fr_pprof_repeated(file, &index, &field));
        FR_TRY(FR_PUSH(file->comments, fr_pprof_optional_string(file, index)));
    }
    return FR_OK;
}

/* These fields may name strings, so they wait until the table is complete. */
static fr_status read_setting(fr_pprof *file, const fr_field *field)
{
    fr_pprof_numbers type;
    switch (field->number) {
    case FR_PPROF_DURATION:
        file->duration_ns = field->value <= INT64_MAX ? field->value : 0;
        return FR_OK;
    case TIME_FIELD:
        file->start_ns = field->value <= INT64_MAX ? field->value : 0;
        return FR_OK;
    case FR_PPROF_PERIOD:
        file->period = field->value <= INT64_MAX ? field->value : 0;
        return FR_OK;
    case FR_PPROF_PERIOD_TYPE:
        FR_TRY(fr_pprof_numbers_of(file, &type, field->bytes));
        file->period_unit = fr_pprof_optional_string(file, type.of[FR_PPROF_TYPE_UNIT]);
        file->period_type = fr_pprof_optional_string(file, type.of[FR_PPROF_TYPE_NAME]);
        return FR_OK;
    case FR_PPROF_DEFAULT_TYPE:
        file->default_type = fr_pprof_optional_string(file, field->value);
        return FR_OK;
    case FR_PPROF_COMMENT:
        return read_comments(file, *field);
    default:
        return FR_OK;
    }
}

/* Older releases of Pyroscope's .NET profiler give their functions no ids. Each has that of the location in
 * its place. */
static fr_status lend_ids(fr_pprof *file)
{
    fr_pprof_table *functions = &file->functions;
    const fr_map *locations = &file->locations.index_of_id;
    if (functions->index_of_id.entries.count != 1 || fr_map_get(&functions->index_of_id, 0) == FR_NONE ||
        functions->messages.count != file->locations.messages.count)
        return FR_OK;
    for (size_t i = 0; i < locations->entries.count; i++)
        FR_TRY(fr_map_set(&functions->index_of_id, locations->entries.at[i].key,
                          locations->entries.at[i].value));
    return FR_OK;
}

fr_status fr_pprof_load(fr_pprof *file)
{
    fr_field field;
    for (fr_str rest = file->bytes; rest.size > 0;) {
        FR_TRY(fr_pprof_field(file, &field, &rest));
        FR_TRY(collect_field(file, &field));
    }
    if (file->sample_types.count == 0)
        return FR_READER_FAIL(file->reader, "there is no sample type, so this is no pprof profile");
    if (file->strings.count > 0 && file->strings.at[0].size > 0)
        return fr_pprof_fail(file, file->strings.at[0].at, "the first string is not empty" DAMAGED);
    for (fr_str rest = file->bytes; rest.size > 0;) {
        FR_TRY(fr_pprof_field(file, &field, &rest));
        FR_TRY(read_setting(file, &field));
    }
    return lend_ids(file) ?: fr_pprof_add_frames(file);
}

static void free_table(fr_pprof_table *table)
{
    fr_free(table->messages.at);
    fr_map_free(&table->index_of_id);
}

void fr_pprof_free(fr_pprof *file)
{
    fr_free(file->strings.at);
    fr_free(file->sample_types.at);
    fr_free(file->comments.at);
    free_table(&file->mappings);
    free_table(&file->locations);
    free_table(&file->functions);
    fr_free(file->frames.at);
    fr_free(file->first_frame.at);
}
