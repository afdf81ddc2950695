/* Templates are text with {{slots}}. What goes into a slot is never searched for more. */
#pragma once

#include "base/buffer.h"

/* Filled by `write`, or without that by `text` as it is. */
typedef struct {
    const char *name;
    fr_status (*write)(fr_buffer *out, const void *context);
    fr_str text;
} fr_slot;

/* A name that is not among the slots stays as it is. */
fr_status fr_template_fill(fr_buffer *out, fr_str text, const fr_slot *slots, size_t count,
                           const void *context);
