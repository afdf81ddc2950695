/* What the printed maps of DTrace, bpftrace and bcc share: a record is some keys, frames a line each from the
 * leaf down, and a total. Each distinct line is parsed once. */
#pragma once

#include "read/reader.h"

/* Fills in a frame from its trimmed line, which it may point into. */
typedef void fr_frame_parser_fn(fr_frame_text *out, fr_str line);

typedef struct {
    uint32_t line;
    bool in_kernel;
} fr_stack_line;

typedef struct {
    fr_reader *reader;
    fr_frame_parser_fn *parse;
    fr_strings lines;
    fr_u32s frames;              /* of all distinct lines, each line's outermost first */
    fr_u32s kernel_frames;       /* the same, as the kernel's */
    fr_u32s line_end;            /* for each distinct line: where its frames end */
    fr_u32s keys;                /* of the open record: frames */
    FR_VEC(fr_stack_line) stack; /* of the open record, leaf first */
    fr_str process;              /* of the open record: its first key that is no number */
    int64_t pid, tid;            /* of the open record */
    bool totals_are_counts;      /* otherwise they may be sums, and the number of samples is not known */
} fr_aggregation;

static inline fr_aggregation fr_aggregation_of(fr_reader *reader, fr_frame_parser_fn *parse)
{
    return (fr_aggregation){reader, parse, .pid = FR_NO_ID, .tid = FR_NO_ID};
}

fr_status fr_aggregation_add_frame(fr_aggregation *map, fr_str line);
/* A plain part of the key, such as a process name. These become the outermost frames. */
fr_status fr_aggregation_add_key(fr_aggregation *map, fr_str text);
/* Adds the open record, and starts the next. A total that is no number of 0 or more only warns. */
fr_status fr_aggregation_close(fr_aggregation *map, const fr_metric_text *metric, fr_str total);
/* Forgets the open record. */
void fr_aggregation_drop(fr_aggregation *map);
void fr_aggregation_free(fr_aggregation *map);

static inline bool fr_aggregation_is_open(const fr_aggregation *map)
{
    return map->stack.count > 0 || map->keys.count > 0;
}
