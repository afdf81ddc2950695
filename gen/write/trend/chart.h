/* One series as an inline SVG, coloured by attributes so that it shows where styles are blocked. */
#pragma once

#include "write/words/trend.h"

/* A page draws the graphs of this many changes, and only their marks are links. */
enum { FR_MOST_GRAPHS = 30 };

void fr_write_chart(fr_buffer *out, const fr_trend_words *words, const fr_series *series);
