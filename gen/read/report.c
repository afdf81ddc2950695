/* flamereport's own HTML, read for the packed profile in it. docs/report-format.md describes the container.
 */
#include "read/formats.h"

#include "base/text/base64.h"
#include "io/deflate.h"
#include "pack/history.h"
#include "pack/sections.h"

#include <inttypes.h>

/* The best that deflate can do: a section that claims more lies about its size. */
enum { MAX_DEFLATE_RATIO = 1032, PIECE_BYTES = 128 << 10, PAGE_START_BYTES = 8 << 10 };

/* Names and notes in the page are escaped, so they cannot imitate this. */
static const char opening_tag[] = "<script type=\"application/octet-stream\" id=\"profile\">";

#define DAMAGED "; fetch the report again, or make it anew from the capture"

static bool recognise(fr_str head)
{
    return fr_str_has(fr_str_take(head, PAGE_START_BYTES),
                      "<meta name=\"generator\" content=\"flamereport") &&
           fr_str_has(fr_str_take(head, PAGE_START_BYTES), "<html");
}

static fr_status skip_to_profile(fr_reader *reader)
{
    fr_str start;
    FR_TRY(fr_source_peek(reader->source, &start, PAGE_START_BYTES));
    if (fr_str_has(start, "content=\"flamereport trend "))
        return FR_READER_FAIL(
            reader, "a trend's page holds no profile; give the report or the captures that it was made from");
    for (;;) {
        fr_str piece;
        FR_TRY(fr_source_peek(reader->source, &piece, PIECE_BYTES));
        size_t at = fr_str_find(piece, opening_tag);
        if (at != FR_NOT_FOUND) {
            fr_source_skip(reader->source, at + strlen(opening_tag));
            return FR_OK;
        }
        if (piece.size < PIECE_BYTES)
            return FR_READER_FAIL(
                reader, "the page holds no profile, so it was cut short or saved from a browser" DAMAGED);
        fr_source_skip(reader->source, piece.size - strlen(opening_tag));
    }
}

static fr_status decode_profile(fr_reader *reader, fr_buffer *packed)
{
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    for (;;) {
        fr_str piece;
        FR_TRY(fr_source_peek(reader->source, &piece, PIECE_BYTES));
        fr_str text = fr_str_split(piece, '<').before;
        if (text.size == 0)
            return FR_OK;
        if (!fr_base64_decode(packed, &decoder, text))
            return packed->status ?: FR_READER_FAIL(reader, "the report's profile is damaged" DAMAGED);
        fr_source_skip(reader->source, text.size);
    }
}

static fr_status inflate_section(fr_reader *reader, fr_str *out, fr_str name, uint64_t size, fr_str stored)
{
    char *raw = NULL;
    fr_status status = FR_BAD_INPUT;
    if (size / MAX_DEFLATE_RATIO <= stored.size && !out->at)
        status = FR_ARENA_NEW(&reader->arena, raw, (size_t)size) ?: fr_inflate(raw, (size_t)size, stored);
    *out = (fr_str){raw, (size_t)size};
    if (status == FR_BAD_INPUT)
        return FR_READER_FAIL(reader, "the report's section \"%.*s\" is damaged" DAMAGED, FR_STR_ARG(name));
    return status;
}

/* Of several reports that make one run, the first one's counts. */
static fr_status carry_history(fr_reader *reader, uint64_t size, fr_str stored)
{
    fr_str bytes = {0};
    if (!reader->carried || reader->carried->size > 0)
        return FR_OK;
    FR_TRY(inflate_section(reader, &bytes, FR_STR(FR_HISTORY_SECTION), size, stored));
    fr_buffer_add(reader->carried, bytes);
    return reader->carried->status;
}

static fr_status open_sections(fr_reader *reader, fr_str sections[FR_SECTION_COUNT], fr_str rest)
{
    uint64_t version = 0;
    if (!fr_str_cut_prefix(&rest, FR_PACK_MAGIC) || !fr_take_varint(&version, &rest) || version == 0)
        return FR_READER_FAIL(reader, "the report's profile is cut short or damaged" DAMAGED);
    if (version > FR_PACK_VERSION)
        return FR_READER_FAIL(reader, "the report has format version %" PRIu64 "; use a newer flamereport",
                              version);
    for (;;) {
        fr_str name;
        fr_str stored;
        uint64_t required = 0;
        uint64_t size = 0;
        if (!fr_take_sized(&name, &rest) || !fr_take_varint(&required, &rest) ||
            !fr_take_varint(&size, &rest) || !fr_take_sized(&stored, &rest))
            return FR_READER_FAIL(reader, "the report's profile is cut short" DAMAGED);
        if (fr_str_is(name, "end"))
            return FR_OK;
        size_t section = 0;
        while (section < FR_SECTION_COUNT && !fr_str_is(name, fr_section_names[section]))
            section++;
        if (section < FR_SECTION_COUNT)
            FR_TRY(inflate_section(reader, &sections[section], name, size, stored));
        else if (fr_str_is(name, FR_HISTORY_SECTION))
            FR_TRY(carry_history(reader, size, stored));
        else if (required)
            return FR_READER_FAIL(reader,
                                  "the report needs its section \"%.*s\", which this version does not know; "
                                  "use a newer flamereport",
                                  FR_STR_ARG(name));
    }
}

static fr_status read_report(fr_reader *reader)
{
    fr_buffer packed = {0};
    fr_str sections[FR_SECTION_COUNT] = {0};
    fr_status status = skip_to_profile(reader) ?: decode_profile(reader, &packed) ?: open_sections(reader, sections, fr_buffer_str(&packed));
    fr_buffer_free(&packed);
    FR_TRY(status);

    fr_unpacking where = {reader->run, reader->base_run, fr_str_of(reader->name)};
    status = fr_unpack(reader->profile, sections, &where);
    reader->had_two_sides = where.had_base;
    reader->captures_added = true;
    reader->may_be_empty = sections[FR_SECTION_DECLARED].size > 0;
    return status == FR_BAD_INPUT
               ? FR_READER_FAIL(reader, "the report's section \"%s\" is damaged" DAMAGED, where.fault)
               : status;
}

const fr_format fr_format_report = {"report", recognise, read_report};
