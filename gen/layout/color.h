/* Colours, as 0xRRGGBB. Every frame's colour is light enough to carry FR_INK. */
#pragma once

#include "layout/view.h"

enum { FR_INK = 0x16181d, FR_NOISE_COLOR = 0xd7d9dd, FR_ROOT_COLOR = 0xd3d6dc, FR_CHANGE_STEPS = 4 };

/* As 0xRRGGBB. The same module and name give the same colour in every report. */
uint32_t fr_function_color(const fr_function *function, const fr_view_options *options);

/* A change of at least `from`, as a fraction of the base total. */
typedef struct {
    double from;
    uint32_t more, less;
} fr_change_step;

fr_change_step fr_change_step_at(size_t step, const fr_view_options *options);
/* FR_NOISE_COLOR below the first step, and for NAN. */
uint32_t fr_change_color(double change, const fr_view_options *options);

/* The middle of the category's hues in the default palette, for a legend. */
uint32_t fr_category_color(fr_category category);
const char *fr_category_name(fr_category category);

/* "#rrggbb", or the name of one of flamegraph.pl's gradients. */
bool fr_parse_background(fr_background *out, fr_str text);
/* The one that was asked for, or else the one that goes with the palette. */
fr_background fr_view_background(const fr_view_options *options);

/* WCAG's ratio: 1 for equal colours, 21 for black and white. */
double fr_color_contrast(uint32_t a, uint32_t b);
/* "#rrggbb" */
void fr_buffer_color(fr_buffer *out, uint32_t color);
