/* Turns the frame lines of a block of perf script into the frames of its batch, innermost first. */
#pragma once

#include "read/perf/parse.h"

/* The salts of a worker's memos. */
enum { FR_LINE_MEMO, FR_PLACE_MEMO, FR_TASK_MEMO, FR_EVENT_MEMO };

enum { FR_PERF_LINES = 1 << 14 };

typedef struct {
    uint32_t end;    /* in the block */
    uint32_t origin; /* the listed line that it repeats, or itself; 0 for the text between two chains */
} fr_perf_line;

typedef struct {
    fr_perf_input *input;
    fr_worker *worker;
    fr_batch *batch;
    fr_str block;
    uint32_t count;
    fr_perf_line lines[FR_PERF_LINES]; /* the block's latest */
    uint32_t memos[FR_PERF_LINES];     /* of those that are their own origin */
    uint16_t latest[1 << 13];          /* by the hash of its start: the last line that was looked for */
} fr_perf_chains;

void fr_perf_chains_start(fr_perf_chains *chains, fr_perf_input *input, fr_worker *worker, fr_batch *batch,
                          fr_str block);

/* `lines` is one frame, and its source line if it has one. */
fr_status fr_perf_add_frame(fr_perf_chains *chains, fr_str lines);

/* Takes some frames that start with a tab and have no source line off the rest of the block, and counts their
 * lines in the batch. *seen_until lies further on if it stopped at a line that is no frame. */
fr_status fr_perf_add_chain(fr_perf_chains *chains, fr_str *rest, const char **seen_until);
