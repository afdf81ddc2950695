/* Values, decoded as the chunk's own metadata describes them. */
#include "read/jfr/chunk.h"

#include "base/text/utf8.h"

#include <endian.h>

/* The JDK's records nest three deep. No name in a class file is longer than MAX_TEXT. */
enum { MAX_NESTING = 16, MAX_TEXT = 65535 };
enum { STRING_NULL, STRING_EMPTY, STRING_POOLED, STRING_UTF8, STRING_UTF16, STRING_LATIN1 };

static fr_str take_bytes(fr_jfr_cursor *cursor, uint64_t size)
{
    fr_str bytes = {cursor->at, (size_t)FR_MIN(size, (uint64_t)(cursor->end - cursor->at))};
    cursor->bad |= bytes.size < size;
    cursor->at += bytes.size;
    return bytes;
}

static uint8_t take_byte(fr_jfr_cursor *cursor)
{
    fr_str byte = take_bytes(cursor, 1);
    return byte.size ? (uint8_t)byte.at[0] : 0;
}

/* Most of a file is stacks, which must be passed over to find the next. Each byte below 0x80 ends a varint,
 * so eight bytes are counted at once. */
static void skip_varints(fr_jfr_cursor *cursor, uint64_t count)
{
    while (count > 0 && !cursor->bad) {
        bool has_word = count >= 8 && cursor->end - cursor->at >= 8;
        uint64_t ends = has_word ? ~le64toh(fr_load_u64(cursor->at)) & 0x8080808080808080 : 0;
        if (ends == 0) {
            fr_jfr_varint(cursor);
            count--;
        } else {
            cursor->at += 8 - __builtin_clzll(ends) / 8;
            count -= (ends >> 7) * 0x0101010101010101 >> 56;
        }
    }
}

static void add_character(fr_buffer *out, uint32_t code)
{
    char bytes[4];
    if (code < 0x80)
        fr_buffer_char(out, (char)code);
    else
        fr_buffer_add(
            out, (fr_str){bytes, fr_utf8_encode(bytes, code >= 0xD800 && code < 0xE000 ? 0xFFFD : code)});
}

static void take_characters(fr_buffer *out, fr_jfr_cursor *cursor, bool utf16)
{
    uint32_t high = 0;
    uint64_t count = fr_jfr_varint(cursor);
    if (!out && utf16)
        skip_varints(cursor, count);
    else if (!out)
        take_bytes(cursor, count);
    for (uint64_t i = 0; out && i < count && !cursor->bad; i++) {
        uint32_t unit = utf16 ? (uint16_t)fr_jfr_varint(cursor) : take_byte(cursor);
        bool is_high = unit >> 10 == 0xD800 >> 10;
        if (i < MAX_TEXT && !is_high)
            add_character(out, high && unit >> 10 == 0xDC00 >> 10
                                   ? 0x10000 + (high & 0x3FF) * 0x400 + (unit & 0x3FF)
                                   : unit);
        high = is_high ? unit : 0;
    }
}

/* Gives true and a key for a string that lies in the pool. */
static bool take_own_string(fr_buffer *out, fr_jfr_cursor *cursor, uint64_t *key)
{
    uint8_t encoding = take_byte(cursor);
    if (encoding == STRING_POOLED)
        *key = fr_jfr_varint(cursor);
    if (encoding == STRING_UTF16 || encoding == STRING_LATIN1)
        take_characters(out, cursor, encoding == STRING_UTF16);
    fr_str bytes = encoding == STRING_UTF8 ? take_bytes(cursor, fr_jfr_varint(cursor)) : (fr_str){0};
    if (out)
        fr_buffer_add(out, fr_str_take(bytes, MAX_TEXT));
    cursor->bad |= encoding > STRING_LATIN1;
    return encoding == STRING_POOLED;
}

void fr_jfr_take_string(fr_buffer *out, const fr_jfr_chunk *chunk, fr_jfr_cursor *cursor)
{
    uint64_t key = 0;
    if (!take_own_string(out, cursor, &key) || !out || chunk->string_type == FR_NONE)
        return;
    uint32_t offset = fr_map_get(&chunk->types.at[chunk->string_type].constants, key);
    if (offset != FR_NONE) {
        fr_jfr_cursor pooled = fr_jfr_at(chunk, offset);
        take_own_string(out, &pooled, &key);
    }
}

static void skip_plain(fr_jfr_cursor *cursor, fr_jfr_encoding encoding)
{
    uint64_t key = 0;
    if (encoding == FR_JFR_VARINT)
        fr_jfr_varint(cursor);
    else if (encoding == FR_JFR_STRING)
        take_own_string(NULL, cursor, &key);
    else
        take_bytes(cursor, encoding == FR_JFR_BYTE ? 1 : encoding == FR_JFR_FLOAT ? 4 : 8);
}

/* A record without fields is refused, so every value takes a byte or more and no count can keep us long. */
static void skip_field(const fr_jfr_chunk *chunk, fr_jfr_cursor *cursor, const fr_jfr_field *field)
{
    struct {
        const fr_jfr_field *next, *end;
        uint64_t values_left; /* of the field before `next` */
    } open[MAX_NESTING];
    size_t depth = 0;
    open[0].next = field, open[0].end = field + 1, open[0].values_left = 0;
    while (!cursor->bad) {
        if (open[depth].values_left == 0) {
            if (open[depth].next < open[depth].end)
                open[depth].values_left = (open[depth].next++)->array ? fr_jfr_varint(cursor) : 1;
            else if (depth-- == 0)
                return;
            continue;
        }
        open[depth].values_left--;
        field = open[depth].next - 1;
        const fr_jfr_type *type = field->type == FR_NONE ? NULL : &chunk->types.at[field->type];
        if (field->pooled) {
            fr_jfr_varint(cursor);
        } else if (type && type->encoding != FR_JFR_RECORD) {
            skip_plain(cursor, type->encoding);
        } else if (type && type->is_all_varints) {
            skip_varints(cursor, (FR_MIN(open[depth].values_left, UINT32_MAX) + 1) * type->field_count);
            open[depth].values_left = 0;
        } else if (type && type->field_count > 0 && ++depth < MAX_NESTING) {
            open[depth].next = &chunk->fields.at[type->first_field];
            open[depth].end = open[depth].next + type->field_count;
            open[depth].values_left = 0;
        } else {
            cursor->bad = true;
        }
    }
}

void fr_jfr_decode_any(fr_jfr_record *out, const fr_jfr_chunk *chunk, uint32_t type, fr_jfr_cursor *cursor)
{
    out->type = &chunk->types.at[type];
    out->offset = (uint32_t)(cursor->at - chunk->bytes.at);
    if (out->type->encoding != FR_JFR_RECORD)
        skip_plain(cursor, out->type->encoding);
    for (uint32_t i = 0; i < out->type->field_count && !cursor->bad; i++) {
        const fr_jfr_field *field = &chunk->fields.at[out->type->first_field + i];
        fr_jfr_encoding encoding = field->array             ? FR_JFR_RECORD
                                   : field->pooled          ? FR_JFR_VARINT
                                   : field->type == FR_NONE ? FR_JFR_RECORD
                                                            : chunk->types.at[field->type].encoding;
        if (encoding == FR_JFR_VARINT || encoding == FR_JFR_BYTE) {
            out->values[i] = encoding == FR_JFR_VARINT ? fr_jfr_varint(cursor) : take_byte(cursor);
        } else {
            out->values[i] = (uint64_t)(cursor->at - chunk->bytes.at);
            skip_field(chunk, cursor, field);
        }
    }
    if (cursor->bad)
        out->type = NULL;
}

double fr_jfr_float(const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field, double otherwise)
{
    fr_jfr_record value;
    fr_jfr_follow(&value, chunk, record, field);
    if (!value.type || value.type->encoding != FR_JFR_FLOAT)
        return otherwise;
    union {
        uint32_t bits;
        float number;
    } cell;
    memcpy(&cell, chunk->bytes.at + value.offset, sizeof cell);
    cell.bits = be32toh(cell.bits);
    return cell.number;
}

uint32_t fr_jfr_locate(const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field)
{
    if (!record->type || field >= record->type->field_count)
        return FR_NONE;
    const fr_jfr_field *about = &chunk->fields.at[record->type->first_field + field];
    if (about->type == FR_NONE || about->array)
        return FR_NONE;
    const fr_jfr_type *type = &chunk->types.at[about->type];
    if (about->pooled)
        return fr_map_get(&type->constants, record->values[field]);
    return type->encoding == FR_JFR_VARINT || type->encoding == FR_JFR_BYTE ? FR_NONE
                                                                            : (uint32_t)record->values[field];
}

void fr_jfr_follow(fr_jfr_record *out, const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field)
{
    uint32_t offset = fr_jfr_locate(chunk, record, field);
    if (offset == FR_NONE) {
        out->type = NULL;
        return;
    }
    fr_jfr_cursor cursor = fr_jfr_at(chunk, offset);
    fr_jfr_decode(out, chunk, chunk->fields.at[record->type->first_field + field].type, &cursor);
}

void fr_jfr_text(fr_buffer *out, const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field)
{
    fr_jfr_record value;
    fr_jfr_follow(&value, chunk, record, field);
    if (value.type && value.type->field_count == 1)
        fr_jfr_follow(&value, chunk, &value, 0);
    if (value.type && value.type->encoding == FR_JFR_STRING) {
        fr_jfr_cursor cursor = fr_jfr_at(chunk, value.offset);
        fr_jfr_take_string(out, chunk, &cursor);
    }
}
