/* Whole streams in memory. libdeflate packs, being several times as fast as zlib. zlib unpacks, here and in
 * gunzip.c, since only it can stream. */
#pragma once

#include "base/buffer.h"

typedef enum { FR_AS_ZLIB, FR_AS_GZIP } fr_wrapping;

fr_status fr_deflate_as(fr_buffer *out, fr_str bytes, fr_wrapping wrapping);
/* FR_BAD_INPUT unless the zlib stream is sound and holds exactly `size` bytes. */
fr_status fr_inflate(char *out, size_t size, fr_str stream);
