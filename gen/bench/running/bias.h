/* Two copies of one program can differ by a few percent in every round, from where their code lies in
 * physical memory or from the size of their environment. Pairs would take that for a change. So each round
 * draws both anew, and the difference becomes noise, which pairs do measure. */
#pragma once

#include "bench/running/process.h"

/* A number below `limit`. */
uint32_t fr_draw(uint32_t limit);
/* Gives the process an environment of some other size. */
void fr_vary_environment(fr_host *host, fr_process *process);
/* Moves the code files that only one side uses to other pages of memory. `warm_ups` is by side. */
fr_status fr_vary_code_pages(fr_host *host, const fr_watch warm_ups[2]);
