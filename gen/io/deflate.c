#include "io/deflate.h"

#ifdef FR_HAVE_LIBDEFLATE
#include <libdeflate.h>

/* The best compression that takes no noticeable time, for small sections and for large ones. */
enum { SMALL_BYTES = 32 << 10, SMALL_LEVEL = 6, LARGE_LEVEL = 1 };

fr_status fr_deflate(fr_buffer *out, fr_str bytes)
{
    struct libdeflate_compressor *compressor =
        libdeflate_alloc_compressor(bytes.size < SMALL_BYTES ? SMALL_LEVEL : LARGE_LEVEL);
    if (!compressor)
        return FR_NO_MEMORY;
    size_t bound = libdeflate_zlib_compress_bound(compressor, bytes.size);
    char *room = fr_buffer_room(out, bound);
    if (room)
        out->size += libdeflate_zlib_compress(compressor, bytes.at ? bytes.at : "", bytes.size, room, bound);
    libdeflate_free_compressor(compressor);
    return out->status;
}

fr_status fr_inflate(char *out, size_t size, fr_str stream)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return FR_NO_MEMORY;
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decompressor, stream.at, stream.size, out, size, NULL);
    libdeflate_free_decompressor(decompressor);
    return result == LIBDEFLATE_SUCCESS ? FR_OK : FR_BAD_INPUT;
}
#else
#include <zlib.h>

enum { LEVEL = 4 };

fr_status fr_deflate(fr_buffer *out, fr_str bytes)
{
    uLongf size = compressBound(bytes.size);
    char *room = fr_buffer_room(out, size);
    if (!room || compress2((Bytef *)room, &size, (const Bytef *)bytes.at, bytes.size, LEVEL) != Z_OK)
        return FR_NO_MEMORY;
    out->size += size;
    return FR_OK;
}

fr_status fr_inflate(char *out, size_t size, fr_str stream)
{
    uLongf got = size;
    int result = uncompress((Bytef *)out, &got, (const Bytef *)stream.at, stream.size);
    if (result == Z_MEM_ERROR)
        return FR_NO_MEMORY;
    return result == Z_OK && got == size ? FR_OK : FR_BAD_INPUT;
}
#endif
