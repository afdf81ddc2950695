#include "base/buffer.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

enum { DRAIN_FROM = 128 << 10 };

static void drain(fr_buffer *buffer, fr_str bytes)
{
    if (buffer->status != FR_OK || bytes.size == 0)
        return;
    buffer->drain_errno = buffer->drain(buffer->drain_context, bytes.at, bytes.size);
    if (buffer->drain_errno != 0)
        buffer->status = FR_IO_FAILED;
}

fr_status fr_buffer_flush(fr_buffer *buffer)
{
    if (buffer->drain) {
        drain(buffer, fr_buffer_str(buffer));
        buffer->size = 0;
    }
    return buffer->status;
}

char *fr_buffer_room(fr_buffer *buffer, size_t size)
{
    if (size > buffer->capacity - buffer->size && buffer->capacity >= DRAIN_FROM)
        fr_buffer_flush(buffer);
    if (buffer->status != FR_OK)
        return NULL;
    if (size > buffer->capacity - buffer->size || !buffer->at) {
        size_t capacity = FR_MAX(buffer->size + size, buffer->capacity * 2 + 256);
        char *grown = size < SIZE_MAX / 2 ? fr_realloc(buffer->at, capacity, 1) : NULL;
        if (!grown) {
            buffer->status = FR_NO_MEMORY;
            return NULL;
        }
        buffer->at = grown;
        buffer->capacity = capacity;
    }
    return buffer->at + buffer->size;
}

void fr_buffer_add(fr_buffer *buffer, fr_str bytes)
{
    if (buffer->drain && bytes.size >= DRAIN_FROM) {
        fr_buffer_flush(buffer);
        drain(buffer, bytes);
        return;
    }
    char *room = bytes.size ? fr_buffer_room(buffer, bytes.size) : NULL;
    if (room) {
        memcpy(room, bytes.at, bytes.size);
        buffer->size += bytes.size;
    }
}

void fr_buffer_u64(fr_buffer *buffer, uint64_t value)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    fr_buffer_add(buffer, (fr_str){digits + start, sizeof digits - start});
}

void fr_buffer_varint(fr_buffer *buffer, uint64_t value)
{
    if (buffer->capacity - buffer->size >= FR_MAX_VARINT_BYTES || fr_buffer_room(buffer, FR_MAX_VARINT_BYTES))
        buffer->size = (size_t)(fr_put_varint(buffer->at + buffer->size, value) - buffer->at);
}

void fr_buffer_sized(fr_buffer *buffer, fr_str bytes)
{
    fr_buffer_varint(buffer, bytes.size);
    fr_buffer_add(buffer, bytes);
}

void fr_buffer_printf(fr_buffer *buffer, const char *format, ...)
{
    size_t wanted = 256;
    for (char *room = NULL; (room = fr_buffer_room(buffer, wanted));) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf(room, wanted, format, arguments);
        va_end(arguments);
        if (size < 0) {
            buffer->status = FR_NO_MEMORY;
        } else if ((size_t)size < wanted) {
            buffer->size += (size_t)size;
            return;
        }
        wanted = (size_t)size + 1;
    }
}

void fr_buffer_free(fr_buffer *buffer)
{
    fr_free(buffer->at);
    *buffer = (fr_buffer){0};
}
