/* Fitting text into a number of columns. East Asian characters and emoji take two. The work follows the
 * columns, not the text, which may be megabytes long. */
#pragma once

#include "base/str.h"

#define FR_ELLIPSIS "\xE2\x80\xA6"

/* When `cut`, an ellipsis belongs between the two. */
typedef struct {
    fr_str start, end;
    bool cut;
} fr_shortened;

/* Keeps both ends: the start says whose function it is, and the end which. `columns` is at least 1. */
fr_shortened fr_shorten(fr_str text, size_t columns);
/* The longest start of the text that fits. */
fr_str fr_take_columns(fr_str text, size_t columns);
/* Takes one line of a paragraph off the front, breaking at a space where there is one. */
fr_str fr_take_wrapped(fr_str *rest, size_t columns);
