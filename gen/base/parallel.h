/* Work on several threads. */
#pragma once

#include "base/status.h"

typedef fr_status fr_task_fn(void *context, size_t task);

/* Runs tasks 0 to count - 1, started in that order, on up to `jobs` threads of which the caller's is one.
 * If threads cannot be made, fewer do the work. Gives the failure of the lowest task that failed. */
fr_status fr_parallel_for(uint32_t jobs, size_t count, fr_task_fn *run, void *context);

/* How many threads the process may keep busy. */
uint32_t fr_processor_count(void);
