/* How the graph is shown. None of this changes the data in a report. */
#pragma once

#include "base/buffer.h"
#include "symbols/frame.h"

typedef enum { FR_BY_NAME, FR_BY_WEIGHT, FR_BY_TIME } fr_order;

/* Zeroed, these are the defaults. */
typedef struct {
    bool inverted; /* icicle */
    bool reverse;  /* bottom-up */
    bool show_idle;
    bool fold_wrappers;
    uint32_t order; /* an fr_order */
    const char *count_name, *name_type;
} fr_view_options;

/* As 0xRRGGBB. The same module and name give the same colour in every report. */
uint32_t fr_function_color(const fr_function *function, const fr_view_options *options);

/* Appends the members "noiseColor" and "changeScale" of the viewer's JSON. */
void fr_change_scale_json(fr_buffer *out, const fr_view_options *options);
