#include "bench/host.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 16 };

/* Nothing ever reads `interrupts`, so the signal stays pending and meets its usual handler afterwards. */
static fr_status hold_signals(fr_host *host)
{
    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < FR_LENGTH(ending); i++) {
        struct sigaction action;
        if (sigaction(ending[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, ending[i]);
    }
    (void)pthread_sigmask(SIG_BLOCK, &set, &host->mask_before);
    host->interrupts = signalfd(-1, &set, SFD_CLOEXEC);

    (void)signal(SIGCHLD, SIG_DFL);
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    (void)pthread_sigmask(SIG_BLOCK, &set, NULL);
    host->child_ends = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    return host->interrupts < 0 || host->child_ends < 0 ? fr_host_fail(host, "watch for", "signals") : FR_OK;
}

fr_status fr_host_open(fr_host *host)
{
    FR_TRY(hold_signals(host));
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    const char *parent = getenv("TMPDIR");
    parent = parent && parent[0] ? parent : "/tmp";
    char path[PATH_MAX + 32];
    if (!realpath(parent, path) || !mkdtemp(strncat(path, "/flamereport-XXXXXX", 31)))
        return fr_host_fail(host, "make a temporary directory in", parent);
    host->scratch = fr_host_text(host, "%s", path);
    if (host->status != FR_OK)
        (void)rmdir(path);
    return host->status;
}

void fr_host_close(fr_host *host)
{
    if (host->scratch)
        fr_remove_tree(host->scratch);
    (void)close(host->interrupts);
    (void)close(host->child_ends);
    fr_arena_free(&host->arena);
    (void)pthread_sigmask(SIG_SETMASK, &host->mask_before, NULL);
}

fr_status fr_host_check(fr_host *host)
{
    struct pollfd interrupt = {host->interrupts, POLLIN};
    return poll(&interrupt, 1, 0) > 0 ? FR_FAIL(host->error, FR_IO_FAILED, "interrupted") : host->status;
}

void fr_host_tell(fr_host *host, fr_news kind, const char *format, ...)
{
    char line[sizeof(fr_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fr_error clean;
    fr_error_set(&clean, "%s", line);
    host->tell(host->tell_context, kind, clean.message);
}

fr_status fr_host_fail(fr_host *host, const char *doing, const char *path)
{
    return host->status
               ?: FR_FAIL(host->error, FR_IO_FAILED, "cannot %s %s: %s", doing, path, strerror(errno));
}

const char *fr_host_text(fr_host *host, const char *format, ...)
{
    char *made = NULL;
    fr_str kept = {0};
    va_list arguments;
    va_start(arguments, format);
    bool failed = vasprintf(&made, format, arguments) < 0;
    va_end(arguments);
    fr_status status = failed ? FR_NO_MEMORY : fr_arena_copy(&host->arena, &kept, fr_str_of(made));
    if (!failed)
        free(made);
    host->status = host->status ?: status;
    return status == FR_OK ? kept.at : "";
}

void fr_host_push(fr_host *host, fr_texts *list, const char *const *texts)
{
    for (; *texts; texts++)
        host->status = host->status ?: FR_PUSH(*list, *texts);
}

fr_status fr_host_make_directory(fr_host *host, const char *path)
{
    return mkdir(path, 0777) == 0 || (errno == EEXIST && fr_is_directory(path))
               ? FR_OK
               : fr_host_fail(host, "make the directory", path);
}

fr_status fr_host_write(fr_host *host, const char *path, fr_str text)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        return fr_host_fail(host, "write", path);
    bool written = text.size == 0 || fwrite(text.at, 1, text.size, file) == text.size;
    return fclose(file) == 0 && written ? FR_OK : fr_host_fail(host, "write", path);
}

fr_str fr_host_read(fr_host *host, const char *path, size_t limit)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FR_STR("");
    off_t end = lseek(fd, 0, SEEK_END);
    size_t size = end > 0 ? FR_MIN((size_t)end, limit) : 0;
    char *bytes = NULL;
    host->status = host->status ?: FR_ARENA_NEW(&host->arena, bytes, size + 1);
    ssize_t got = bytes ? pread(fd, bytes, size, end - (off_t)size) : 0;
    (void)close(fd);
    return got > 0 ? (fr_str){bytes, (size_t)got} : FR_STR("");
}

/* Go's module cache, among others, makes its directories read-only. */
static int allow_writing(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)place;
    if ((kind == FTW_D || kind == FTW_DNR) && (about->st_mode & S_IRWXU) != S_IRWXU)
        (void)chmod(path, S_IRWXU);
    return 0;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

void fr_remove_tree(const char *path)
{
    (void)nftw(path, allow_writing, OPEN_DIRECTORIES, FTW_PHYS | FTW_MOUNT);
    (void)nftw(path, remove_entry, OPEN_DIRECTORIES, FTW_PHYS | FTW_MOUNT | FTW_DEPTH);
}

bool fr_is_directory(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

const char *fr_find_on_path(fr_host *host, const char *program)
{
    for (fr_str rest = fr_str_of(getenv("PATH")); rest.size > 0;) {
        fr_split parts = fr_str_split(rest, ':');
        const char *path = fr_host_text(host, "%.*s/%s", (int)parts.before.size, parts.before.at, program);
        if (access(path, X_OK) == 0)
            return path;
        rest = parts.after;
    }
    return NULL;
}
