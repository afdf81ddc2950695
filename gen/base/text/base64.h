/* Base64 with padding, as a browser's atob() reads it. */
#pragma once

#include "base/buffer.h"

#include <nettle/base64.h>

void fr_base64_encode(fr_buffer *out, fr_str bytes);
/* Adds a piece's bytes; base64_decode_init() sets the decoder up. Gives false if the text is not Base64. */
bool fr_base64_decode(fr_buffer *out, struct base64_decode_ctx *decoder, fr_str text);
