/* A heaptrack dump as it is held while reading. heaptrack.c fills this from the lines, heaptrack_events.c
 * counts allocations and frees, and heaptrack_profile.c turns the result into a profile.
 *
 * Strings, ips and traces are numbered from 1, so each table starts with an empty item. */
#pragma once

#include "read/heap_history.h"
#include "read/heaptrack_scan.h"

/* One function at an ip. */
typedef struct {
    uint32_t function, file, line;
} fr_heaptrack_part;

typedef struct {
    uint64_t address;
    uint32_t module;
    uint32_t first_part, part_count; /* innermost first, and never none */
} fr_heaptrack_ip;

typedef struct {
    uint32_t ip, parent;
} fr_heaptrack_trace;

/* All the allocations of one size from one trace. */
typedef struct {
    uint64_t size;
    uint64_t allocations, temporary, live;
    /* The peak moves too often to copy every entry each time. An entry whose `peak_seen` is not the current
     * peak has not changed since that was reached, and `live` is its share. Otherwise `live_at_peak` is. */
    uint64_t live_at_peak, peak_seen;
    uint32_t trace;
    bool changed; /* since the last mark */
} fr_heaptrack_entry;

typedef struct {
    uint64_t live;
    uint32_t entry;
} fr_heaptrack_before;

typedef struct {
    uint64_t live_bytes, peak_bytes;
    uint64_t last_entry; /* of an allocation that nothing has followed yet, or 0 */
} fr_heaptrack_totals;

typedef struct {
    fr_reader *reader;
    uint64_t version;
    FR_VEC(fr_str) strings;
    FR_VEC(fr_heaptrack_part) parts;
    FR_VEC(fr_heaptrack_ip) ips;
    FR_VEC(fr_heaptrack_trace) traces;
    FR_VEC(fr_heaptrack_entry) entries;
    fr_texts suppressions; /* embedded in the dump */

    fr_heaptrack_totals totals;
    FR_VEC(fr_heaptrack_before) changed;
    fr_heap_history history; /* by entry */
    uint64_t now_ns, peak_ns, dated_peak_bytes;
    uint64_t page_size, most_pages;
    bool in_command, ended, stopped;

    /* File version 0 names pointers and has no entries. */
    fr_map pointers, sizes, entry_of;
    uint64_t last_pointer;
} fr_heaptrack;

/* Reads plain `+`, `-`, `t` and `a` lines, which are nearly all, and gives the first line that is something
 * else or is wrong. */
size_t fr_heaptrack_read_run(fr_heaptrack *dump, const fr_heaptrack_lines *lines, size_t from);
fr_status fr_heaptrack_add_entry(fr_heaptrack *dump, uint64_t size, uint64_t trace);
fr_status fr_heaptrack_count(fr_heaptrack *dump, uint64_t entry, bool is_free);
fr_status fr_heaptrack_allocate_pointer(fr_heaptrack *dump, uint64_t size, uint64_t trace, uint64_t pointer);
fr_status fr_heaptrack_free_pointer(fr_heaptrack *dump, uint64_t pointer);
fr_status fr_heaptrack_set_clock(fr_heaptrack *dump, uint64_t time_ns);
/* Brings the history up to the last event. */
fr_status fr_heaptrack_end_events(fr_heaptrack *dump);

/* Releases the large tables as it goes. */
fr_status fr_heaptrack_publish(fr_heaptrack *dump);
