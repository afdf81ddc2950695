/* The grammar of one line of `perf script`. Any field may be absent:
 *
 *     header = [VM:N] [VCPU:N] [COMM] [PID/TID or one id] [[CPU]] [MISC] [DATE TIME] [SECS.FRAC:] [PERIOD]
 *              [EVENT:] [free text] [frame] [extras]
 *     frame  = HEXADDR [SYMBOL[+0xOFFSET]] [(DSO[+0xOFFSET])]
 *     source = two spaces, then FILE:LINE or DSO[HEXADDR], then perhaps " (inlined)" [extras]
 *     extras = [registers] [branches] [instruction] [its assembly] [physical address] [page sizes] [IPC]
 *
 * After a call chain, the extras stand in the line that would otherwise be blank.
 */
#pragma once

#include "base/str.h"

typedef struct {
    fr_str task; /* all that comes before the time: COMM and the ids */
    fr_str event;
    fr_str tail; /* all that follows the event */
    uint64_t time_ns, period;
    bool has_time, has_period;
} fr_perf_header;

typedef struct {
    fr_str comm;
    int64_t pid, tid; /* -1 when absent */
    bool has_id;
} fr_perf_task;

typedef struct {
    uint64_t address;
    fr_str symbol; /* without its offset; empty when unknown */
    fr_str dso, file;
    uint32_t line;
    bool has_dso, inlined;
} fr_perf_frame;

/* False unless the line has a time. */
bool fr_perf_timed_header(fr_perf_header *out, fr_str line);
/* Almost any line can be read so, and the caller must judge by what was found and by the lines around. */
void fr_perf_untimed_header(fr_perf_header *out, fr_str line);
/* False for the records of --show-task-events and the like, and for the lines of -F +metric. */
bool fr_perf_is_sample(const fr_perf_header *header);
fr_perf_task fr_perf_task_of(fr_str task);
/* The frame that ends a header's tail, or an empty text. */
fr_str fr_perf_tail_frame(fr_str tail);

bool fr_perf_frame_of(fr_perf_frame *out, fr_str line);
/* Adds a source line to its frame. False if it is none. */
bool fr_perf_source_line(fr_perf_frame *frame, fr_str line);

/* The text before its extras. */
fr_str fr_perf_without_extras(fr_str text);
/* A line of source code, instructions, BPF output or namespaces: -F +srccode, +brstackinsn and the like. */
bool fr_perf_is_listing(fr_str line);
