/* For the few inputs that cannot be understood in one pass. */
#pragma once

#include "base/buffer.h"
#include "io/source.h"

/* Appends all that is left of the source. */
fr_status fr_read_whole(fr_buffer *out, fr_source *source);
/* The same for a file that goes with a capture, which `what` names in a message, as in "perf map". */
fr_status fr_read_side_file(fr_buffer *out, const char *path, const char *what, fr_error *error);
