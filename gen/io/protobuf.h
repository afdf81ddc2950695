/* Protobuf's wire format: a message is a run of fields, each a varint (number << 3 | wire type) and a value.
 */
#pragma once

#include "base/number.h"

enum { FR_WIRE_VARINT = 0, FR_WIRE_FIXED64 = 1, FR_WIRE_BYTES = 2, FR_WIRE_FIXED32 = 5 };

typedef struct {
    uint64_t number;
    uint32_t wire;
    uint64_t value; /* of a varint */
    fr_str bytes;   /* the value as it is stored, without a length */
} fr_field;

typedef enum { FR_FIELD_OK, FR_FIELD_CUT_SHORT, FR_FIELD_MALFORMED } fr_field_result;

static inline fr_field_result fr_take_field_varint(uint64_t *out, fr_str *rest)
{
    fr_str before = *rest;
    if (fr_take_varint(out, rest))
        return FR_FIELD_OK;
    return before.size < 10 ? FR_FIELD_CUT_SHORT : FR_FIELD_MALFORMED;
}

/* Takes a field off the front. On failure *message stays as it was. */
static inline fr_field_result fr_take_field(fr_field *out, fr_str *message)
{
    fr_str rest = *message;
    uint64_t tag = 0;
    fr_field_result result = fr_take_field_varint(&tag, &rest);
    *out = (fr_field){tag >> 3, tag & 7};
    if (result != FR_FIELD_OK)
        return result;
    uint64_t size = out->wire == FR_WIRE_FIXED64 ? 8 : 4;
    if (out->wire == FR_WIRE_VARINT) {
        fr_str after = rest;
        result = fr_take_field_varint(&out->value, &after);
        size = rest.size - after.size;
    } else if (out->wire == FR_WIRE_BYTES) {
        result = fr_take_field_varint(&size, &rest);
    } else if (out->wire != FR_WIRE_FIXED64 && out->wire != FR_WIRE_FIXED32) {
        result = FR_FIELD_MALFORMED;
    }
    if (out->number == 0)
        return FR_FIELD_MALFORMED;
    if (result != FR_FIELD_OK || size > rest.size)
        return result == FR_FIELD_OK ? FR_FIELD_CUT_SHORT : result;
    out->bytes = fr_str_take(rest, size);
    *message = fr_str_skip(rest, size);
    return FR_FIELD_OK;
}

/* A field whose value is 0 is left out. */
static inline void fr_put_number(fr_buffer *out, uint32_t field, uint64_t value)
{
    if (value == 0)
        return;
    fr_buffer_varint(out, field << 3 | FR_WIRE_VARINT);
    fr_buffer_varint(out, value);
}

static inline void fr_put_bytes(fr_buffer *out, uint32_t field, fr_str bytes)
{
    fr_buffer_varint(out, field << 3 | FR_WIRE_BYTES);
    fr_buffer_sized(out, bytes);
}
