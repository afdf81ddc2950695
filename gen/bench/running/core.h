/* Sharing one core between the sides.
 *
 * The kernel lets a process keep a core until the next tick, up to 10 ms away, unless something wakes there.
 * A profiler that samples by the clock then sees the side that waits many times at one spot, and learns
 * little. So the sides ask for short turns, and bench joins them on their core and wakes every FR_NUDGE_NS.
 */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { FR_NUDGE_NS = 500000 };

/* Goes round the cores that we may use, so that no one's quirks count for much. */
int fr_core_numbered(uint32_t number);
/* These two hold for the calling thread, and for all that it starts. */
bool fr_core_pin(int core);
void fr_core_ask_short_turns(void);
/* Pins the calling thread, and gives the cores that it had. */
bool fr_core_join(cpu_set_t *before, int core);
/* Sends the compiler threads of every JVM below `root` from `core` to the caller's other cores, if it has
 * any. In a run of seconds they work as long as the program does, and Flight Recorder takes no sample of
 * them. */
void fr_core_send_compilers_away(pid_t root, int core);
