/* One chunk of a Flight Recorder file. It describes its own types, and holds all that its events refer to.
 *
 *     chunk      = header event*
 *     event      = size type field*           size counts itself; numbers are varints
 *     metadata   = the event of type 0: a table of strings, and a tree of elements that declares each type
 *     checkpoint = an event of type 1: pools of constants, such as stacks, methods and threads, by key
 *
 * Constants are only located at first. Those that a sample needs are decoded when it does, so the
 * environment, the system properties and the arguments are never looked at. */
#pragma once

#include "base/arena.h"
#include "base/tables/map.h"

enum { FR_JFR_HEADER_BYTES = 68, FR_JFR_METADATA = 0, FR_JFR_CHECKPOINT = 1, FR_JFR_MAX_FIELDS = 256 };

/* Reading past `end`, or anything else that cannot be, sets `bad` and gives zeros from then on. */
typedef struct {
    const char *at, *end;
    bool bad;
} fr_jfr_cursor;

typedef enum {
    FR_JFR_RECORD,
    FR_JFR_VARINT,
    FR_JFR_BYTE,
    FR_JFR_FLOAT,
    FR_JFR_DOUBLE,
    FR_JFR_STRING
} fr_jfr_encoding;

typedef struct {
    fr_str name;
    uint64_t type_id;
    uint32_t type; /* FR_NONE when the metadata lacks it */
    bool pooled;   /* it holds a constant's key */
    bool array;
} fr_jfr_field;

typedef struct {
    fr_str name;
    fr_jfr_encoding encoding;
    uint32_t first_field, field_count;
    bool is_all_varints; /* as frames and samples are, which are most of a file */
    fr_map constants;    /* from a key to an offset */
} fr_jfr_type;

/* It is used again for a later chunk, which mostly declares the same types. */
typedef struct {
    fr_str bytes;       /* with the header */
    fr_str declaration; /* a copy of the metadata that the types come from */
    FR_VEC(fr_jfr_type) types;
    FR_VEC(fr_jfr_field) fields;
    fr_map type_of_id;
    uint32_t string_type;
    fr_arena arena;
} fr_jfr_chunk;

/* For each field: a number, a constant's key, or else the offset of the field. */
typedef struct {
    const fr_jfr_type *type; /* NULL for one that is missing or damaged */
    uint32_t offset;
    uint64_t values[FR_JFR_MAX_FIELDS];
} fr_jfr_record;

/* Seven bits to a byte, but all eight of the ninth. */
static inline uint64_t fr_jfr_varint(fr_jfr_cursor *cursor)
{
    uint64_t value = 0;
    const char *at = cursor->at;
    for (unsigned shift = 0; at < cursor->end; shift += 7) {
        uint64_t byte = (uint8_t)*at++;
        if (byte < 0x80 || shift == 56) {
            cursor->at = at;
            return value | byte << shift;
        }
        value |= (byte & 0x7F) << shift;
    }
    cursor->at = at;
    cursor->bad = true;
    return 0;
}

static inline fr_jfr_cursor fr_jfr_at(const fr_jfr_chunk *chunk, uint64_t offset)
{
    return (fr_jfr_cursor){chunk->bytes.at + offset, chunk->bytes.at + chunk->bytes.size};
}

/* Takes an event off the front, and gives its fields. False at the end, and `bad` if that is in one. */
static inline bool fr_jfr_next_event(fr_jfr_cursor *events, uint64_t *type_id, fr_jfr_cursor *fields)
{
    if (events->at == events->end)
        return false;
    *fields = *events;
    uint64_t size = fr_jfr_varint(fields);
    *type_id = fr_jfr_varint(fields);
    events->bad = fields->bad || size > (uint64_t)(events->end - events->at) ||
                  size < (uint64_t)(fields->at - events->at);
    if (!events->bad)
        fields->end = events->at += size;
    return !events->bad;
}

/* Each takes an event's fields, and gives FR_BAD_INPUT, without a message, when they are damaged. */
fr_status fr_jfr_read_metadata(fr_jfr_chunk *chunk, fr_jfr_cursor fields);
fr_status fr_jfr_read_checkpoint(fr_jfr_chunk *chunk, fr_jfr_cursor fields);
/* Leaves it zeroed but for its bytes. */
void fr_jfr_chunk_free(fr_jfr_chunk *chunk);

void fr_jfr_decode_any(fr_jfr_record *out, const fr_jfr_chunk *chunk, uint32_t type, fr_jfr_cursor *cursor);

static inline void fr_jfr_decode(fr_jfr_record *out, const fr_jfr_chunk *chunk, uint32_t type,
                                 fr_jfr_cursor *cursor)
{
    const fr_jfr_type *about = &chunk->types.at[type];
    if (!about->is_all_varints) {
        fr_jfr_decode_any(out, chunk, type, cursor);
        return;
    }
    fr_jfr_cursor rest = *cursor;
    out->offset = (uint32_t)(rest.at - chunk->bytes.at);
    for (uint32_t i = 0; i < about->field_count; i++)
        out->values[i] = fr_jfr_varint(&rest);
    out->type = rest.bad ? NULL : about;
    *cursor = rest;
}

/* The place of a field among its type's, or FR_NONE. `type` and `name` may be NULL. */
static inline uint32_t fr_jfr_find_field(const fr_jfr_chunk *chunk, const fr_jfr_type *type, const char *name)
{
    for (uint32_t i = 0; type && name && i < type->field_count; i++) {
        if (fr_str_is(chunk->fields.at[type->first_field + i].name, name))
            return i;
    }
    return FR_NONE;
}

/* From here on, a `field` of FR_NONE or a missing record gives 0, FR_NONE or no text. */
static inline uint64_t fr_jfr_number(const fr_jfr_record *record, uint32_t field)
{
    return record->type && field < record->type->field_count ? record->values[field] : 0;
}

/* `otherwise` takes the place of 0. */
double fr_jfr_float(const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field, double otherwise);
/* The offset of the record that a field holds or refers to, or FR_NONE. */
uint32_t fr_jfr_locate(const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field);
void fr_jfr_follow(fr_jfr_record *out, const fr_jfr_chunk *chunk, const fr_jfr_record *record,
                   uint32_t field);
/* Appends, as UTF-8, a field that is a string or a record of just one, such as a symbol. */
void fr_jfr_text(fr_buffer *out, const fr_jfr_chunk *chunk, const fr_jfr_record *record, uint32_t field);
/* Takes a string off the front, and appends it unless `out` is NULL. */
void fr_jfr_take_string(fr_buffer *out, const fr_jfr_chunk *chunk, fr_jfr_cursor *cursor);
