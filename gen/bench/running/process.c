#include "bench/running/process.h"

#include "bench/running/core.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_AT_ONCE = 2, LOG_BYTES = 16 << 10, LOG_LINES = 30, RECHECK_MS = 500 };

/* How long a profiler may take to finish its file, and how long anything may take to stop when told. */
static const uint64_t FINISHING_NS = 60000000000, STOPPING_NS = 5000000000;

typedef struct {
    fr_host *host;
    fr_process *processes;
    size_t count;
    int core;
    bool started, stopping;
    uint64_t started_ns, looked_ns, deadline_ns;
} group;

static bool redirect(int fd, const char *path, int flags)
{
    int opened = open(path, flags, 0600);
    return opened == fd || (opened >= 0 && dup2(opened, fd) == fd && close(opened) == 0);
}

/* In a session of its own, so that Ctrl-C reaches bench alone, and nothing can ask the terminal for input. */
static _Noreturn void become(const fr_process *process, char *const *words, int socket)
{
    sigset_t none;
    sigemptyset(&none);
    (void)setsid();
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_DFL);
    for (size_t i = 0; i < process->environment.count; i++) {
        const char *entry = process->environment.at[i];
        (void)(strchr(entry, '=') ? putenv((char *)entry) : unsetenv(entry));
    }
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
    int moved = fcntl(socket, F_DUPFD_CLOEXEC, FR_METER_SOCKET + 1);
    if (redirect(STDERR_FILENO, process->log, flags) &&
        redirect(STDIN_FILENO, process->input ?: "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, process->output ?: process->log, flags) &&
        dup2(moved, FR_METER_SOCKET) >= 0 && chdir(process->directory) == 0 &&
        sigprocmask(SIG_SETMASK, &none, NULL) == 0)
        execvp(words[0], words);
    (void)fprintf(stderr, "cannot run %s in %s: %s\n", words[0], process->directory, strerror(errno));
    _exit(127);
}

static void append(fr_host *host, fr_texts *words, const fr_texts *more)
{
    for (size_t i = 0; i < more->count; i++)
        fr_host_push(host, words, FR_WORDS(more->at[i]));
}

static fr_status spawn(fr_host *host, fr_process *process, bool shares_core)
{
    /* This link holds even when a build replaces the file that we were started from. */
    const char *self = fr_host_text(host, "/proc/%d/exe", (int)getpid());
    fr_texts words = {0};
    append(host, &words, &process->around);
    fr_host_push(host, &words,
                 FR_WORDS(self, FR_METER_WORD, fr_host_text(host, "%zu", process->beside.count)));
    append(host, &words, &process->beside);
    append(host, &words, &process->command);
    int ends[2];
    fr_status status = host->status ?: FR_PUSH(words, NULL);
    if (status == FR_OK && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        status = fr_host_fail(host, "start", "a process");
    if (status == FR_OK) {
        pid_t pid = fork();
        if (pid == 0 && shares_core)
            fr_core_ask_short_turns();
        if (pid == 0)
            become(process, (char *const *)words.at, ends[1]);
        status = pid < 0 ? fr_host_fail(host, "start", "a process") : FR_OK;
        process->pid = process->group = FR_MAX(pid, 0);
        process->socket = ends[0];
        (void)close(ends[1]);
    }
    fr_free(words.at);
    return status;
}

static void hang_up(fr_process *process)
{
    if (process->socket >= 0)
        (void)close(process->socket);
    process->socket = -1;
}

/* Takes what its meter has said, and notes its end. The meter speaks last, so that is heard first. */
static void listen_to(fr_process *process)
{
    bool ended = process->pid > 0 && waitpid(process->pid, NULL, WNOHANG) != 0;
    process->pid = ended ? 0 : process->pid;
    while (process->socket >= 0) {
        ssize_t size = recv(process->socket, &process->result, sizeof process->result, MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN)
            return;
        process->ready |= size == 1;
        process->measured = size == sizeof process->result;
        if (size != 1)
            hang_up(process);
    }
}

static void start_when_ready(group *g)
{
    for (size_t i = 0; i < g->count; i++) {
        if (g->processes[i].socket >= 0 && !g->processes[i].ready)
            return;
    }
    fr_meter_start start = {g->core, g->processes[0].has_jvm};
    for (size_t i = 0; i < g->count; i++)
        (void)send(g->processes[i].socket, &start, sizeof start, MSG_NOSIGNAL);
    g->started = true;
    g->started_ns = g->looked_ns = fr_now_ns();
}

/* The meters answer once all that they started is gone, so they are still heard. */
static void stop(group *g)
{
    for (size_t i = 0; i < g->count; i++)
        (void)shutdown(g->processes[i].socket, SHUT_WR);
    g->stopping = true;
    g->deadline_ns = fr_now_ns() + STOPPING_NS;
}

/* Gives whether anything is left to wait for. */
static bool take_stock(group *g)
{
    bool measuring = false;
    bool alive = false;
    for (size_t i = 0; i < g->count; i++) {
        fr_process *process = &g->processes[i];
        listen_to(process);
        if (g->deadline_ns && fr_now_ns() > g->deadline_ns) {
            hang_up(process);
            if (process->pid > 0)
                (void)kill(-process->pid, SIGKILL);
        }
        measuring |= process->socket >= 0;
        alive |= process->pid > 0;
    }
    if (!measuring && !g->deadline_ns)
        g->deadline_ns = fr_now_ns() + FINISHING_NS;
    return measuring || alive;
}

/* The side that ends last would get half the samples for its remaining work. So bench takes the other's
 * turns. */
static bool stands_in(const group *g)
{
    return g->processes[0].counts_waiting &&
           (g->processes[0].measured || g->processes[g->count - 1].measured);
}

static uint64_t pause_ns(const group *g)
{
    if (g->started && g->core != FR_ANY_CORE && !g->deadline_ns)
        return stands_in(g) ? 0 : FR_NUDGE_NS;
    bool is_watching = g->started && g->processes[0].watch;
    return 1000000 * (uint64_t)(is_watching ? fr_watch_pause_ms(fr_now_ns() - g->started_ns) : RECHECK_MS);
}

static void wait_for_news(const group *g)
{
    struct pollfd events[MAX_AT_ONCE + 2] = {{g->host->child_ends, POLLIN},
                                             {g->stopping ? -1 : g->host->interrupts, POLLIN}};
    for (size_t i = 0; i < g->count; i++)
        events[i + 2] = (struct pollfd){g->processes[i].socket, POLLIN};
    struct signalfd_siginfo heard;
    if (ppoll(events, g->count + 2, &(struct timespec){.tv_nsec = (long)pause_ns(g)}, NULL) > 0 &&
        events[0].revents)
        (void)!read(g->host->child_ends, &heard, sizeof heard);
}

static fr_status look(group *g)
{
    const fr_process *first = &g->processes[0];
    if (!first->watch || !g->started || first->socket < 0)
        return FR_OK;
    uint64_t before_ns = g->looked_ns;
    g->looked_ns = fr_now_ns();
    return fr_watch_look(first->watch, first->pid, g->looked_ns - before_ns);
}

fr_status fr_process_run(fr_host *host, fr_process *processes, size_t count, int core)
{
    group g = {host, processes, FR_MIN(count, MAX_AT_ONCE), core};
    fr_status status = fr_host_check(host);
    for (size_t i = 0; i < g.count; i++) {
        processes[i].socket = -1;
        processes[i].ready = processes[i].measured = false;
        status = status ?: spawn(host, &processes[i], core != FR_ANY_CORE);
    }
    cpu_set_t cores_before;
    bool is_pinned = core != FR_ANY_CORE && fr_core_join(&cores_before, core);
    while (take_stock(&g)) {
        status = status ?: fr_host_check(host) ?: look(&g);
        if (status != FR_OK && !g.stopping)
            stop(&g);
        if (!g.started && !g.stopping)
            start_when_ready(&g);
        wait_for_news(&g);
    }
    if (is_pinned)
        (void)sched_setaffinity(0, sizeof cores_before, &cores_before);
    /* A meter whose parent was a profiler has come to us. */
    for (size_t i = 0; i < g.count; i++) {
        while (processes[i].measured && processes[i].beside.count > 0 &&
               waitpid(-processes[i].group, NULL, 0) > 0)
            continue;
    }
    return status;
}

bool fr_process_succeeded(const fr_process *process)
{
    return process->measured && process->result.ending == 0;
}

const char *fr_process_ending(fr_host *host, const fr_process *process)
{
    int ending = process->result.ending;
    if (!process->measured)
        return "it could not be started";
    return WIFEXITED(ending)
               ? fr_host_text(host, "exit status %d", WEXITSTATUS(ending))
               : fr_host_text(host, "signal %d, %s", WTERMSIG(ending), strsignal(WTERMSIG(ending)));
}

/* Each line is marked, so that CI takes none of them for a command. */
void fr_process_show_log(fr_host *host, const fr_process *process, fr_news kind)
{
    fr_str log = fr_str_trim_end(fr_host_read(host, process->log, LOG_BYTES));
    size_t start = log.size;
    for (size_t lines = 0; start > 0; start--) {
        if (log.at[start - 1] == '\n' && ++lines == LOG_LINES)
            break;
    }
    for (log = fr_str_skip(log, start); log.size > 0;) {
        fr_str line = fr_str_next_line(&log);
        char *shown = (char *)fr_host_text(host, "  | %.*s", FR_STR_ARG(line));
        for (char *tab = shown; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        fr_host_tell(host, kind, "%s", shown);
    }
}

void fr_process_free(fr_process *process)
{
    fr_free(process->command.at);
    fr_free(process->around.at);
    fr_free(process->beside.at);
    fr_free(process->environment.at);
    *process = (fr_process){0};
}
