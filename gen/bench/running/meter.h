/* The meter is this program, started again to be the parent of one command:
 *
 *     bench -> [perf] -> meter -> command
 *
 * It sits inside the profiler, so the profiler's own time and memory are not in its figures. It adopts
 * whatever the command leaves behind and ends it, also when bench itself is killed. On a socket it says that
 * it is ready, gets an fr_meter_start, and answers with an fr_measurement. When the socket closes, it stops.
 */
#pragma once

#include "base/status.h"

/* flamereport --bench-meter COUNT [a profiler's COUNT words] COMMAND...
 * That profiler is started, with a process id as its last word, once Python runs in the command. */
#define FR_METER_WORD "--bench-meter"

enum { FR_METER_SOCKET = 3, FR_ANY_CORE = -1 };

typedef struct {
    int core;
    bool has_jvm; /* whose compilers need not share that core */
} fr_meter_start;

typedef struct {
    int ending;          /* as wait() gives it */
    uint64_t cpu_ns;     /* of all its processes */
    uint64_t elapsed_ns; /* until the first one ended */
    uint64_t peak_bytes; /* resident, of the largest one */
} fr_measurement;

/* `words` are those after FR_METER_WORD. */
_Noreturn void fr_meter_main(char **words);
uint64_t fr_now_ns(void);
