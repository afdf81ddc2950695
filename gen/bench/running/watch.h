/* What a command turns out to be, from looking at its processes now and then while it warms up. */
#pragma once

#include "base/tables/strings.h"
#include "bench/running/proc.h"

typedef enum {
    FR_RUNTIME_NATIVE,
    FR_RUNTIME_NODE,
    FR_RUNTIME_PYTHON,
    FR_RUNTIME_JAVA,
    FR_RUNTIME_LAUNCHER /* a shell, a wrapper or a package manager, which only starts the program */
} fr_runtime;

typedef struct {
    pid_t pid;
    fr_runtime runtime; /* when it was last seen */
    uint64_t running_ns;
} fr_seen_process;

/* A zeroed one has seen nothing. */
typedef struct {
    FR_VEC(fr_seen_process) processes;
    fr_strings code_files; /* the programs and libraries that they had mapped */
    uint32_t python_minor; /* as in 3.12, or 0 */
    uint64_t watched_ns;
    uint64_t waiting_ns; /* in which no thread wanted a processor */
} fr_watch;

/* By a program's file name. */
fr_runtime fr_runtime_of(fr_str program);
/* Looks come often at first, so that a short command is seen, and then ever more rarely. */
int fr_watch_pause_ms(uint64_t age_ns);
/* What is below `meter` now stands for the last `span_ns`. */
fr_status fr_watch_look(fr_watch *watch, pid_t meter, uint64_t span_ns);
/* The one that did most of the work. */
fr_runtime fr_watch_runtime(const fr_watch *watch);
size_t fr_watch_count(const fr_watch *watch, fr_runtime runtime);
void fr_watch_free(fr_watch *watch);
