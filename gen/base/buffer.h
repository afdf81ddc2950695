/* Bytes being put together. The first failure sticks, so a writer appends freely and checks `status` once.
 * A zeroed buffer is empty. With `drain` set it is a stream: it hands its bytes on and stays small. */
#pragma once

#include "base/str.h"

typedef struct {
    char *at;
    size_t size, capacity;
    fr_status status;
    fr_write_fn *drain;
    void *drain_context;
    int drain_errno;
} fr_buffer;

/* Room for `size` bytes at the end, or NULL. Add what you use of it to buffer->size. */
char *fr_buffer_room(fr_buffer *buffer, size_t size);
void fr_buffer_add(fr_buffer *buffer, fr_str bytes);
void fr_buffer_u64(fr_buffer *buffer, uint64_t value);
/* Unsigned LEB128, as in protobuf. */
void fr_buffer_varint(fr_buffer *buffer, uint64_t value);
/* The size as a varint, then the bytes. */
void fr_buffer_sized(fr_buffer *buffer, fr_str bytes);
/* The job sets the C locale for its thread, so "%f" is safe. */
void fr_buffer_printf(fr_buffer *buffer, const char *format, ...) FR_PRINTF(2, 3);
/* Hands what a stream holds to its drain, and gives the status. */
fr_status fr_buffer_flush(fr_buffer *buffer);
/* Leaves it zeroed. */
void fr_buffer_free(fr_buffer *buffer);

static inline void fr_buffer_text(fr_buffer *buffer, const char *text)
{
    fr_buffer_add(buffer, fr_str_of(text));
}

static inline void fr_buffer_char(fr_buffer *buffer, char c)
{
    if (buffer->size < buffer->capacity || fr_buffer_room(buffer, 1))
        buffer->at[buffer->size++] = c;
}

enum { FR_MAX_VARINT_BYTES = 10 };

/* Gives the place after it. */
static inline char *fr_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

static inline fr_str fr_buffer_str(const fr_buffer *buffer)
{
    return (fr_str){buffer->at, buffer->size};
}
