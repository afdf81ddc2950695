#include "bench/running/core.h"

#include "base/text/text.h"
#include "bench/running/proc.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { TURN_NS = 300000 };

/* The kernel's struct sched_attr, which most C libraries lack. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
} scheduling;

int fr_core_numbered(uint32_t number)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return sched_getcpu();
    int core = -1;
    for (uint32_t left = number % (uint32_t)CPU_COUNT(&allowed) + 1; left > 0;) {
        core++;
        left -= CPU_ISSET(core, &allowed) != 0;
    }
    return core;
}

bool fr_core_pin(int core)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    return sched_setaffinity(0, sizeof cores, &cores) == 0;
}

/* Linux heeds this from 6.12 on, and needs no privilege for it. */
void fr_core_ask_short_turns(void)
{
    scheduling now = {0};
    if (syscall(SYS_sched_getattr, 0, &now, sizeof now, 0) == 0 && now.policy == SCHED_OTHER) {
        now.runtime_ns = TURN_NS;
        (void)syscall(SYS_sched_setattr, 0, &now, 0);
    }
}

bool fr_core_join(cpu_set_t *before, int core)
{
    return sched_getaffinity(0, sizeof *before, before) == 0 && fr_core_pin(core);
}

void fr_core_send_compilers_away(pid_t root, int core)
{
    static const char *const compilers[] = {"C1 CompilerThre*", "C2 CompilerThre*"};
    cpu_set_t others;
    if (sched_getaffinity(0, sizeof others, &others) != 0)
        return;
    CPU_CLR(core, &others);
    fr_pids processes = {0};
    fr_pids threads = {0};
    fr_buffer name = {0};
    fr_status status = fr_proc_descendants(&processes, root);
    for (size_t i = 0; i < processes.count; i++)
        status = status ?: fr_proc_threads(&threads, processes.at[i]);
    for (size_t i = 0; i < threads.count; i++) {
        if (FR_MATCHES(fr_proc_read(&name, threads.at[i], "comm"), compilers))
            (void)sched_setaffinity(threads.at[i], sizeof others, &others);
    }
    fr_free(processes.at);
    fr_free(threads.at);
    fr_buffer_free(&name);
}
