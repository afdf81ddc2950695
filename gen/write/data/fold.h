/* The stacks of a report as text, "main;work", for folded output. */
#pragma once

#include "base/number.h"
#include "write/writers.h"

/* `sums` is by fr_side, at the metric's scale. */
typedef void fr_stack_fn(void *context, fr_str stack, const uint64_t sums[2]);

/* Visits each distinct stack of the report's metric once, sorted frame by frame. Idle stacks are among them.
 */
fr_status fr_fold(const fr_report *report, fr_arena *arena, fr_stack_fn *visit, void *context);
/* A sum times a factor, as a count to write. A mean of few samples keeps two decimals. */
fr_decimal fr_fold_count(fr_decimal sum, double factor);

/* A line that starts with # is a comment, and JavaScript's private methods start so. */
static inline void fr_fold_start_line(fr_buffer *out, fr_str stack)
{
    fr_buffer_text(out, fr_str_starts(stack, "#") ? " " : "");
    fr_buffer_add(out, stack);
}
