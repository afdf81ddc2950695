/* --help, made from the option tables. */
#pragma once

#include "base/buffer.h"

void fr_help_write(fr_buffer *out);
