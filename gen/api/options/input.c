#include "api/options/options.h"

static const fr_option rows[] = {
    {"from", "NAME", "The input format, which is otherwise recognised by content",
     FR_FIELD(TEXT, read.format),
     .choices = "perf folded dtrace bpftrace bcc heaptrack massif dhat jemalloc gperftools cpuprofile "
                "heapprofile chrome firefox pprof jfr speedscope report"},
    {"metric", "NAME", "The metric to show or compare; `info` lists them", FR_FIELD(TEXT, metric)},
    {"repeats", NULL, "Keep the captures apart as runs, for a later diff; figures are then the mean of a run",
     FR_FIELD(SWITCH, repeats)},
    {"event-filter", "EVENT", "Read only this event of a perf capture", FR_FIELD(TEXT, read.event_filter)},
    {"perf-map", "FILE", "Name the JIT frames that perf left unknown; may repeat",
     FR_FIELD(TEXTS, read.perf_maps)},
    {"source-map", "PATH", "A source map, or a directory of them, for scripts that have moved; may repeat",
     FR_FIELD(TEXTS, read.source_maps), .set = fr_option_check_readable},
    {"addrs", NULL, "Tell unknown perf frames apart by their address", FR_FIELD(SWITCH, read.addresses)},
    {"srcline", NULL, "Add source lines to the names in folded output", FR_FIELD(SWITCH, read.source_lines)},
    {"keep-metadata", NULL, "Keep command lines, host names and home directories in the output",
     FR_FIELD(SWITCH, read.keep_metadata)},
    {"jobs", "N", "How many threads to use (default: one for each processor, up to 8)",
     FR_FIELD(COUNT, read.jobs), .letter = 'j'},
    {"max-memory", "SIZE", "Give up beyond this much memory (default: 80% of the machine's or container's)",
     FR_FIELD(SIZE, max_memory)},
};

const fr_option_group fr_input_option_group = {"Reading", rows, FR_LENGTH(rows)};
