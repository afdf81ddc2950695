/* For the few inputs that cannot be understood in one pass. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"

/* Appends all that is left of the source. */
static inline fr_status fr_read_whole(fr_buffer *out, fr_source *source)
{
    const size_t step = 256 << 10;
    for (size_t got = step; got == step; out->size += got) {
        char *room = fr_buffer_room(out, step);
        if (!room)
            return out->status;
        FR_TRY(fr_source_read(source, room, step, &got));
    }
    return FR_OK;
}
