/* How the graph is shown. None of this changes the data in a report. */
#pragma once

#include "base/buffer.h"
#include "symbols/frame.h"

typedef enum { FR_BY_NAME, FR_BY_WEIGHT, FR_BY_TIME } fr_order;

/* The values of `palette`, in order. All but the first are flamegraph.pl's. */
#define FR_PALETTE_NAMES \
    "category hot mem io wakeup chain java js perl red green blue aqua yellow purple orange"

typedef struct {
    enum { FR_WIDTH_UNSET, FR_WIDTH_PIXELS, FR_WIDTH_PERCENT } unit;
    double amount;
} fr_min_width;

/* A gradient. Colours are 0xRRGGBB. */
typedef struct {
    bool given;
    uint32_t top, bottom;
} fr_background;

/* Zeroed, these are the defaults. */
typedef struct {
    bool inverted; /* icicle */
    bool reverse;  /* bottom-up */
    bool show_idle;
    bool fold_wrappers;
    bool negate;      /* a diff's two hues change places */
    uint32_t order;   /* an fr_order */
    uint32_t palette; /* a position in FR_PALETTE_NAMES */
    const char *count_name, *name_type;

    uint32_t width, row_height; /* in pixels */
    fr_min_width min_width;
    const char *font_type;
    double font_size;
    double font_width; /* of a character, as a part of font_size */
    double total;      /* what the full width stands for, in the metric's unit */
    double factor;     /* multiplies the figures that are shown */
    fr_background background;
} fr_view_options;
