#include "read/formats.h"

/* Folded stacks come last, because lines of many formats end in a number. */
static const fr_format *const formats[] = {
    &fr_format_report,      &fr_format_perf_data, &fr_format_jfr,      &fr_format_cpuprofile,
    &fr_format_heapprofile, &fr_format_chrome,    &fr_format_firefox,  &fr_format_speedscope,
    &fr_format_dhat,        &fr_format_heaptrack, &fr_format_jemalloc, &fr_format_gperftools,
    &fr_format_massif,      &fr_format_pprof,     &fr_format_bcc,      &fr_format_foreign,
    &fr_format_bpftrace,    &fr_format_perf,      &fr_format_dtrace,   &fr_format_folded};

const fr_format *fr_format_named(const char *name)
{
    for (size_t i = 0; i < FR_LENGTH(formats); i++) {
        /* perf.data shares the name "perf" with perf's text, and is told apart by its magic number. */
        if (formats[i]->read && formats[i] != &fr_format_perf_data && strcmp(formats[i]->name, name) == 0)
            return formats[i];
    }
    return NULL;
}

const fr_format *fr_format_recognise(fr_str head)
{
    for (size_t i = 0; i < FR_LENGTH(formats); i++) {
        if (formats[i]->recognise(head))
            return formats[i];
    }
    return NULL;
}
