#include "base/text/base64.h"

void fr_base64_encode(fr_buffer *out, fr_str bytes)
{
    size_t size = BASE64_ENCODE_RAW_LENGTH(bytes.size);
    char *room = fr_buffer_room(out, size);
    if (!room || size == 0)
        return;
    base64_encode_raw(room, bytes.size, (const uint8_t *)bytes.at);
    out->size += size;
}

bool fr_base64_decode(fr_buffer *out, struct base64_decode_ctx *decoder, fr_str text)
{
    size_t size = BASE64_DECODE_LENGTH(text.size);
    uint8_t *room = (uint8_t *)fr_buffer_room(out, size);
    if (!room || !base64_decode_update(decoder, &size, room, text.size, text.at))
        return false;
    out->size += size;
    return true;
}
