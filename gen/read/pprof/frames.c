/* Turns each of a pprof file's locations into frames. */
#include "read/pprof/tables.h"

#include "symbols/names/spelling/folded.h"

#include <inttypes.h>
#include <stdio.h>

/* Many messages may name one large function or mapping, so each is decoded once. */
static fr_status decode_table(fr_pprof *file, fr_pprof_numbers **out, const fr_pprof_table *table)
{
    FR_TRY(FR_ARENA_NEW(&file->reader->arena, *out, table->messages.count));
    for (size_t i = 0; i < table->messages.count; i++)
        FR_TRY(fr_pprof_numbers_of(file, &(*out)[i], table->messages.at[i]));
    return FR_OK;
}

typedef struct {
    fr_pprof *file;
    fr_pprof_numbers *functions, *mappings;
} frame_maker;

/* What a location's frames have in common. */
typedef struct {
    uint64_t address;
    fr_str module;
    uint32_t mapping; /* an index, or FR_NONE */
} location;

static fr_status add_frame(fr_pprof *file, uint32_t *id, const fr_frame_text *frame)
{
    FR_TRY(fr_pprof_spend(file, frame->symbol.size + frame->module.size + frame->file.size));
    return fr_profile_add_frame(file->reader->profile, id, frame);
}

static fr_status describe_function(const frame_maker *maker, fr_frame_text *frame, uint32_t function)
{
    const fr_pprof *file = maker->file;
    const uint64_t *numbers = maker->functions[function].of;
    const char *at = file->functions.messages.at[function].at;
    fr_str system_name = {0};
    FR_TRY(fr_pprof_string(file, &frame->symbol, numbers[FR_PPROF_FUNCTION_NAME], at));
    FR_TRY(fr_pprof_string(file, &system_name, numbers[FR_PPROF_FUNCTION_SYSTEM_NAME], at));
    if (frame->symbol.size == 0)
        frame->symbol = system_name;
    bool is_mangled = fr_str_starts(frame->symbol, "_Z") || fr_str_starts(frame->symbol, "_R");
    frame->style = is_mangled || frame->symbol.size == 0 ? FR_STYLE_SYMBOL : FR_STYLE_VERBATIM;
    if (fr_str_is(system_name, FR_PPROF_PROCESS_MARK)) {
        frame->kind = FR_KIND_PROCESS;
        frame->style = FR_STYLE_PROCESS;
    }
    frame->line =
        numbers[FR_PPROF_FUNCTION_LINE] < UINT32_MAX ? (uint32_t)numbers[FR_PPROF_FUNCTION_LINE] : 0;
    return fr_pprof_string(file, &frame->file, numbers[FR_PPROF_FUNCTION_FILE], at);
}

static bool is_whole_function(const frame_maker *maker, uint32_t function)
{
    static const int fields[] = {FR_PPROF_FUNCTION_NAME, FR_PPROF_FUNCTION_SYSTEM_NAME,
                                 FR_PPROF_FUNCTION_FILE};
    for (size_t i = 0; i < FR_LENGTH(fields) && function != FR_NONE; i++) {
        if (maker->functions[function].of[fields[i]] >= maker->file->strings.count)
            return false;
    }
    return function != FR_NONE;
}

static fr_status add_line_frame(frame_maker *maker, const location *place, fr_str message, bool inlined)
{
    fr_pprof *file = maker->file;
    fr_pprof_numbers line;
    FR_TRY(fr_pprof_numbers_of(file, &line, message));
    uint32_t function = fr_map_get(&file->functions.index_of_id, line.of[FR_PPROF_LINE_FUNCTION]);
    fr_frame_text frame = {.module = place->module, .style = FR_STYLE_SYMBOL};
    if (is_whole_function(maker, function)) {
        frame.kind = inlined ? FR_KIND_INLINED : FR_KIND_UNKNOWN;
        FR_TRY(describe_function(maker, &frame, function));
    } else if (line.of[FR_PPROF_LINE_FUNCTION] != 0 && file->nameless_count++ == 0) {
        file->first_nameless = message.at; /* the id 0 only says that the function is not known */
    }
    uint64_t number = line.of[FR_PPROF_LINE_NUMBER];
    uint32_t id = 0;
    frame.at_line = number > 0 && number < UINT32_MAX ? (uint32_t)number : fr_line_in_name(frame.symbol);
    FR_TRY(add_frame(file, &id, &frame));
    return FR_PUSH(file->frames, id);
}

/* An offset in the file, unlike the address, is the same in the next run. */
static fr_status add_address_frame(frame_maker *maker, const location *place)
{
    fr_pprof *file = maker->file;
    fr_frame_text frame = {.module = place->module, .style = FR_STYLE_SYMBOL};
    uint64_t address = place->address;
    char name[24];
    file->unnamed_count++;
    if (place->mapping != FR_NONE) {
        const uint64_t *mapping = maker->mappings[place->mapping].of;
        address += mapping[FR_PPROF_MAPPING_OFFSET] - mapping[FR_PPROF_MAPPING_START];
    }
    if (file->reader->options->addresses && snprintf(name, sizeof name, "0x%" PRIx64, address) > 0)
        frame.symbol = fr_str_of(name);
    uint32_t id = 0;
    FR_TRY(add_frame(file, &id, &frame));
    return FR_PUSH(file->frames, id);
}

static fr_status describe_location(const frame_maker *maker, location *out, fr_str message)
{
    fr_pprof *file = maker->file;
    fr_pprof_numbers numbers;
    FR_TRY(fr_pprof_numbers_of(file, &numbers, message));
    uint64_t mapping = numbers.of[FR_PPROF_LOCATION_MAPPING];
    *out = (location){numbers.of[FR_PPROF_LOCATION_ADDRESS],
                      .mapping = fr_map_get(&file->mappings.index_of_id, mapping)};
    /* pprof itself takes a mapping that is missing for none, and some profilers rely on that. */
    if (out->mapping != FR_NONE)
        out->module = fr_pprof_optional_string(file, maker->mappings[out->mapping].of[FR_PPROF_MAPPING_FILE]);
    return FR_OK;
}

/* A location's lines are stored innermost first, and all but the last are inlined. */
static fr_status add_location_frames(frame_maker *maker, fr_str message, fr_pprof_texts *lines)
{
    location place;
    FR_TRY(describe_location(maker, &place, message));
    lines->count = 0;
    for (fr_field field; message.size > 0;) {
        FR_TRY(fr_pprof_field(maker->file, &field, &message));
        if (field.number == FR_PPROF_LOCATION_LINE)
            FR_TRY(FR_PUSH(*lines, field.bytes));
    }
    for (size_t i = lines->count; i-- > 0;)
        FR_TRY(add_line_frame(maker, &place, lines->at[i], i + 1 < lines->count));
    if (lines->count == 0)
        FR_TRY(add_address_frame(maker, &place));
    return FR_PUSH(maker->file->first_frame, (uint32_t)maker->file->frames.count);
}

static fr_status add_frames(fr_pprof *file)
{
    frame_maker maker = {file};
    FR_TRY(decode_table(file, &maker.functions, &file->functions));
    FR_TRY(decode_table(file, &maker.mappings, &file->mappings));
    fr_pprof_texts lines = {0};
    fr_status status = FR_PUSH(file->first_frame, 0);
    for (size_t i = 0; i < file->locations.messages.count && status == FR_OK; i++)
        status = add_location_frames(&maker, file->locations.messages.at[i], &lines);
    fr_free(lines.at);
    return status;
}

fr_status fr_pprof_add_frames(fr_pprof *file)
{
    FR_TRY(add_frames(file));
    if (file->nameless_count > file->frames.count / 2)
        return fr_pprof_fail(
            file, file->first_nameless,
            "most locations name a function or a string that is not there; the file is cut short or damaged");
    return file->nameless_count == 0 ? FR_OK
                                     : fr_reader_warn(file->reader,
                                                      "%zu of its frames name a function or a string that is "
                                                      "not there, and are shown as unknown",
                                                      file->nameless_count);
}
