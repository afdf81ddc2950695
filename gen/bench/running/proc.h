/* What /proc says about the processes below one of ours. */
#pragma once

#include "base/buffer.h"
#include "base/vec.h"

#include <sys/types.h>

typedef FR_VEC(pid_t) fr_pids;

/* Replaces *out with the children of `root`, their children and so on, parents first. */
fr_status fr_proc_descendants(fr_pids *out, pid_t root);
/* Adds its threads to *out. Each has a /proc/ID of its own, though that is not listed. */
fr_status fr_proc_threads(fr_pids *out, pid_t pid);
/* Replaces *out with the file /proc/PID/NAME, which is empty once the process is gone. */
fr_str fr_proc_read(fr_buffer *out, pid_t pid, const char *name);
/* The file name of the program that it runs, in `out`. */
fr_str fr_proc_program(fr_buffer *out, pid_t pid);
/* Whether one of its threads has a processor or is in line for one. */
bool fr_proc_is_running(fr_buffer *scratch, pid_t pid);
