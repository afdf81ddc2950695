/* One event of Chrome's trace.
 *
 *     event = {"name": name, "pid": n, "tid": n, "ts": us, "id": id, "args": {...}}
 *
 *     thread_name   args.name
 *     Profile       starts the profile with this pid and id, on the thread that it samples
 *     ProfileChunk  args.data has the next cpuProfile.nodes, cpuProfile.samples, timeDeltas and lines; it is
 *                   written by the profiler's own thread
 *     CpuProfile    args.data.cpuProfile is a whole profile, in older traces
 */
#pragma once

#include "read/v8/cpu.h"

typedef enum {
    FR_TRACE_OTHER,
    FR_TRACE_THREAD_NAME,
    FR_TRACE_PROFILE,
    FR_TRACE_CHUNK,
    FR_TRACE_WHOLE_PROFILE
} fr_trace_kind;

/* Who asked for a profile, in the order in which DevTools prefers them. */
typedef enum { FR_SOURCE_TRACE, FR_SOURCE_DEBUGGER, FR_SOURCE_PAGE } fr_trace_source;

typedef struct {
    int64_t pid, tid;
} fr_trace_thread;

typedef struct {
    char at[256];
    size_t size;
} fr_short_text;

typedef struct {
    fr_trace_kind kind;
    fr_trace_thread thread;
    uint64_t time_us;
    uint64_t start_us;
    fr_trace_source source;
    fr_short_text id, name;
} fr_trace_event;

/* `part` gets what the event has of a CPU profile, and loses what it held. */
void fr_trace_event_read(fr_trace_event *out, fr_v8_cpu *part, fr_json *json);
/* Takes any value, and keeps the start of its text. */
void fr_short_text_read(fr_short_text *out, fr_json *json);
