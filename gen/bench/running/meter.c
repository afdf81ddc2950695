#include "bench/running/meter.h"

#include "base/number.h"
#include "bench/running/core.h"
#include "bench/running/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* After SIGTERM, a JVM or a Node server needs a moment to write its profile. */
static const uint64_t GRACE_NS = 3000000000;
enum { RECHECK_MS = 5, JVM_LOOK_MS = 100, MAX_PROFILER_WORDS = 32, EXIT_CANNOT_RUN = 127 };

typedef struct {
    pid_t command;
    int signals;
    uint64_t started_ns;
    fr_measurement result;
} meter;

uint64_t fr_now_ns(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static _Noreturn void become(char **words)
{
    execvp(words[0], words);
    (void)fprintf(stderr, "cannot run %s: %s\n", words[0], strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

/* A session of its own keeps a script's "kill 0" among the script's processes. */
static _Noreturn void become_command(char **words, int core)
{
    sigset_t none;
    sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
    (void)setsid();
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (core != FR_ANY_CORE && !fr_core_pin(core)) {
        perror("cannot keep the command on one core");
        _exit(EXIT_CANNOT_RUN);
    }
    become(words);
}

/* Gives whether any child is left. */
static bool reap(meter *m)
{
    for (;;) {
        int ending = 0;
        pid_t ended = waitpid(-1, &ending, WNOHANG);
        if (ended <= 0)
            return ended == 0;
        if (ended == m->command) {
            m->result.elapsed_ns = fr_now_ns() - m->started_ns;
            m->result.ending = ending;
            m->command = 0;
        }
    }
}

static void wait_for_command(meter *m, fr_meter_start start)
{
    struct pollfd events[] = {{m->signals, POLLIN}, {FR_METER_SOCKET, POLLIN}};
    bool moves_compilers = start.has_jvm && start.core != FR_ANY_CORE;
    while (reap(m) && m->command) {
        struct signalfd_siginfo signal = {.ssi_signo = SIGCHLD};
        if (moves_compilers)
            fr_core_send_compilers_away(getpid(), start.core);
        if (poll(events, FR_LENGTH(events), moves_compilers ? JVM_LOOK_MS : -1) > 0 && events[0].revents)
            (void)!read(m->signals, &signal, sizeof signal);
        if (events[1].revents || signal.ssi_signo != SIGCHLD)
            return;
    }
}

static void end_the_rest(meter *m)
{
    fr_pids left = {0};
    uint64_t deadline = fr_now_ns() + GRACE_NS;
    for (bool asked = false; reap(m); asked = true) {
        bool is_late = fr_now_ns() > deadline;
        if ((!asked || is_late) && fr_proc_descendants(&left, getpid()) == FR_OK) {
            size_t signalled = 0;
            for (size_t i = 0; i < left.count; i++)
                signalled += kill(left.at[i], is_late ? SIGKILL : SIGTERM) == 0;
            /* What sudo started is beyond our reach. */
            if (is_late && signalled == 0)
                break;
        }
        (void)poll(NULL, 0, RECHECK_MS);
    }
    fr_free(left.at);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static _Noreturn void measure(char **command)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTERM);
    (void)sigprocmask(SIG_BLOCK, &watched, NULL);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    meter m = {.signals = signalfd(-1, &watched, SFD_CLOEXEC)};
    fr_meter_start start;
    if (m.signals < 0 || send(FR_METER_SOCKET, "", 1, MSG_NOSIGNAL) != 1 ||
        recv(FR_METER_SOCKET, &start, sizeof start, 0) != sizeof start)
        _exit(EXIT_CANNOT_RUN);

    m.started_ns = fr_now_ns();
    m.command = fork();
    if (m.command == 0)
        become_command(command, start.core);
    if (m.command < 0) {
        perror("cannot start a process");
        _exit(EXIT_CANNOT_RUN);
    }
    wait_for_command(&m, start);
    end_the_rest(&m);

    struct rusage usage = {0};
    (void)getrusage(RUSAGE_CHILDREN, &usage);
    m.result.cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    m.result.peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
    (void)send(FR_METER_SOCKET, &m.result, sizeof m.result, MSG_NOSIGNAL);
    _exit(0);
}

/* Gives 0 if the meter ends first. */
static pid_t wait_for_python(pid_t meter_pid)
{
    fr_pids pids = {0};
    fr_buffer name = {0};
    uint64_t started_ns = fr_now_ns();
    while (waitpid(meter_pid, NULL, WNOHANG) == 0 && fr_proc_descendants(&pids, meter_pid) == FR_OK) {
        for (size_t i = 0; i < pids.count; i++) {
            if (fr_runtime_of(fr_proc_program(&name, pids.at[i])) == FR_RUNTIME_PYTHON)
                return pids.at[i];
        }
        (void)poll(NULL, 0, fr_watch_pause_ms(fr_now_ns() - started_ns));
    }
    return 0;
}

/* py-spy stops once no Python is left, as between two lines of a script. So an idle one stays until the meter
 * ends, which closes `meter_lives`. */
static void keep_a_python_running(pid_t model, int meter_lives)
{
    char program[32];
    (void)snprintf(program, sizeof program, "/proc/%d/exe", (int)model);
    char *path = realpath(program, NULL);
    if (path && fork() == 0) {
        (void)dup2(meter_lives, STDIN_FILENO);
        become((char *[]){path, "-I", "-S", "-c", "import posix; posix.read(0, 1)", NULL});
    }
    free(path);
}

/* Under Yama's usual setting a process may read only those below it, so the profiler takes the place of the
 * meter's parent. py-spy gives up on a process that is not Python yet, which is why it comes late. */
static _Noreturn void become_profiler(char **words, size_t count, pid_t meter_pid, int meter_lives)
{
    pid_t python = wait_for_python(meter_pid);
    if (python == 0) {
        (void)fputs("no Python process was seen\n", stderr);
        _exit(0);
    }
    char pid[16];
    char *profiler[MAX_PROFILER_WORDS + 2] = {0};
    bool follows_all = false;
    for (size_t i = 0; i < count; i++) {
        profiler[i] = words[i];
        follows_all |= strcmp(words[i], "--subprocesses") == 0;
    }
    if (follows_all)
        keep_a_python_running(python, meter_lives);
    (void)snprintf(pid, sizeof pid, "%d", (int)(follows_all ? getpid() : python));
    profiler[count] = pid;
    /* If it waited for a core, it would make up for the wait with many samples of one stack. */
    fr_core_ask_short_turns();
    /* On a pinned program's core it reads a stack at rest. From another, the stack changes under it. */
    cpu_set_t cores;
    if (sched_getaffinity(python, sizeof cores, &cores) == 0)
        (void)sched_setaffinity(0, sizeof cores, &cores);
    become(profiler);
}

void fr_meter_main(char **words)
{
    uint64_t count = 0;
    size_t given = 0;
    while (words[given])
        given++;
    if (!fr_parse_u64(&count, fr_str_of(words[0])) || count > MAX_PROFILER_WORDS || count + 1 >= given ||
        fcntl(FR_METER_SOCKET, F_SETFD, FD_CLOEXEC) != 0) {
        (void)fputs("flamereport: " FR_METER_WORD " is for `flamereport bench` alone\n", stderr);
        _exit(2);
    }
    (void)prctl(PR_SET_NAME, "bench");
    int meter_lives[2];
    pid_t meter_pid = count == 0 ? 0 : pipe2(meter_lives, O_CLOEXEC) == 0 ? fork() : -1;
    if (meter_pid == 0)
        measure(words + 1 + count);
    if (meter_pid < 0)
        _exit(EXIT_CANNOT_RUN);
    (void)close(FR_METER_SOCKET);
    become_profiler(words + 1, (size_t)count, meter_pid, meter_lives[0]);
}
