/* The input formats, in the order in which they are tried. */
#pragma once

#include "read/reader.h"

extern const fr_format fr_format_report, fr_format_perf_data, fr_format_cpuprofile, fr_format_heapprofile,
    fr_format_speedscope, fr_format_dhat, fr_format_heaptrack, fr_format_jemalloc, fr_format_gperftools,
    fr_format_massif, fr_format_pprof, fr_format_jfr, fr_format_chrome, fr_format_firefox, fr_format_foreign,
    fr_format_bcc, fr_format_bpftrace, fr_format_perf, fr_format_dtrace, fr_format_folded;

/* NULL when there is none. */
const fr_format *fr_format_named(const char *name);
const fr_format *fr_format_recognise(fr_str head);

/* fr_format_foreign has no `read`. These take a head that it recognised. */
bool fr_foreign_is_unknown_json(fr_str head);
fr_status fr_foreign_refuse(fr_reader *reader, fr_str head);
