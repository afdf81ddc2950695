/* Whole zlib streams in memory, through libdeflate where the build has it. */
#pragma once

#include "base/buffer.h"

fr_status fr_deflate(fr_buffer *out, fr_str bytes);
/* FR_BAD_INPUT unless the stream is sound and holds exactly `size` bytes. */
fr_status fr_inflate(char *out, size_t size, fr_str stream);
