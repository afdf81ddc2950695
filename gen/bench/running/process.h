/* Running commands, each under a meter (meter.h). None is left when a call returns. */
#pragma once

#include "bench/host.h"
#include "bench/running/meter.h"
#include "bench/running/watch.h"

typedef struct {
    fr_texts command;
    fr_texts around;      /* a profiler's words, which the meter's follow */
    fr_texts beside;      /* a profiler's words, which a process id follows */
    fr_texts environment; /* KEY=VALUE sets, and KEY alone unsets */
    const char *directory;
    const char *log;    /* the file for what it prints */
    const char *input;  /* the file for standard input, or NULL for none */
    const char *output; /* a file for standard output alone, or NULL */
    fr_watch *watch;    /* or NULL */
    bool has_jvm;
    bool counts_waiting; /* its profiler takes samples while it waits for the core, too */

    bool measured; /* false when the profiler around it never started it */
    fr_measurement result;

    /* The rest belongs to process.c. */
    pid_t pid, group;
    int socket;
    bool ready;
} fr_process;

/* Starts them at the same moment, on `core` or FR_ANY_CORE, and waits for all. A command's failure is none of
 * this function's. */
fr_status fr_process_run(fr_host *host, fr_process *processes, size_t count, int core);
bool fr_process_succeeded(const fr_process *process);
/* Such as "exit status 3". */
const char *fr_process_ending(fr_host *host, const fr_process *process);
/* Shows the user the end of its log. */
void fr_process_show_log(fr_host *host, const fr_process *process, fr_news kind);
void fr_process_free(fr_process *process);
