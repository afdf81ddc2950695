#include "io/output.h"

#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_ATTEMPTS = 1000, MAX_LINKS = 40 };

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

fr_status fr_output_fail(const fr_output *output, int cause, fr_error *error)
{
    const char *hint = "";
    if (cause == ENOENT)
        hint = "; create its directory first";
    else if (cause == ENOSPC || cause == EDQUOT)
        hint = "; free some space, or write elsewhere";
    else if (cause == EACCES || cause == EROFS || cause == EISDIR)
        hint = "; choose another path with -o";
    return FR_FAIL(error, FR_IO_FAILED, "%s: cannot write it: %s%s",
                   is_standard_output(output->path) ? "standard output" : output->path, strerror(cause),
                   hint);
}

static int directory_size(const char *path)
{
    return (int)(fr_str_basename(fr_str_of(path)).at - path);
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* The descriptor that a path such as /dev/fd/3 names, or -1. */
static int descriptor_named(const char *path)
{
    char folder[PATH_MAX];
    uint64_t number = 0;
    (void)snprintf(folder, sizeof folder, "%.*s.", directory_size(path), path);
    bool is_own = fr_parse_u64(&number, fr_str_basename(fr_str_of(path))) && number <= INT_MAX &&
                  (is_same_file(folder, "/proc/self/fd") || is_same_file(folder, "/proc/thread-self/fd"));
    return is_own ? (int)number : -1;
}

/* Unlike realpath, this follows a link to a file that does not exist yet, and stops at a descriptor, whose
 * file may be a log that is being appended to. Returns an errno value. */
static int follow_links(char target[PATH_MAX], const char *path)
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int step = 0; step < MAX_LINKS; step++) {
        char link[PATH_MAX];
        ssize_t size = readlink(target, link, sizeof link);
        if (size <= 0 || descriptor_named(target) >= 0)
            return 0;
        int kept = link[0] == '/' ? 0 : directory_size(target);
        if (kept + size >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + kept, link, (size_t)size);
        target[kept + size] = '\0';
    }
    return ELOOP;
}

static int copy_descriptor(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

/* A file that is opened while a standard stream is closed takes its number, and would get its text too. */
static fr_status leave_standard_streams(fr_output *output, fr_error *error)
{
    int low = output->fd;
    if (low > STDERR_FILENO)
        return FR_OK;
    output->fd = copy_descriptor(low);
    fr_status status = output->fd >= 0 ? FR_OK : fr_output_fail(output, errno, error);
    close(low);
    return status;
}

/* Returns an errno value. */
static int open_temporary(fr_output *output)
{
    int cause = EEXIST;
    for (int attempt = 0; cause == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        if (snprintf(output->temporary, PATH_MAX, "%.*s.flamereport-%ld-%d", directory_size(output->target),
                     output->target, (long)getpid(), attempt) >= PATH_MAX)
            return ENAMETOOLONG;
        /* No signal may come between making the file and noting that it is there. */
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        output->fd = open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        cause = errno;
        output->has_temporary = output->fd >= 0;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        if (output->fd >= 0)
            return 0;
    }
    return cause;
}

fr_status fr_output_open(fr_output *output, const char *path, fr_error *error)
{
    output->path = path;
    output->fd = -1;
    struct stat old;
    int cause = is_standard_output(path) ? 0 : follow_links(output->target, path);
    int given = is_standard_output(path) ? STDOUT_FILENO : cause == 0 ? descriptor_named(output->target) : -1;
    bool exists = given < 0 && stat(path, &old) == 0;
    if (given >= 0 || (exists && !S_ISREG(old.st_mode))) {
        output->fd = exists ? open(path, O_WRONLY | O_CLOEXEC) : copy_descriptor(given);
        return output->fd >= 0 ? leave_standard_streams(output, error) : fr_output_fail(output, errno, error);
    }
    cause = cause ?: exists && access(path, W_OK) != 0 ? errno : open_temporary(output);
    if (cause != 0)
        return fr_output_fail(output, cause, error);
    if (exists)
        fchmod(output->fd, old.st_mode & 0777);
    return leave_standard_streams(output, error);
}

int fr_output_write(void *context, const void *bytes, size_t size)
{
    const fr_output *output = context;
    for (fr_str rest = {bytes, size}; rest.size > 0;) {
        ssize_t written = write(output->fd, rest.at, rest.size);
        if (written >= 0)
            rest = fr_str_skip(rest, (size_t)written);
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = output->fd, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

fr_status fr_output_close(fr_output *output, fr_error *error)
{
    int fd = output->fd;
    output->fd = -1;
    return close(fd) == 0 || errno == EINTR ? FR_OK : fr_output_fail(output, errno, error);
}

static const char *backup_path(char out[PATH_MAX + 8], const fr_output *output)
{
    (void)snprintf(out, PATH_MAX + 8, "%s-old", output->temporary);
    return out;
}

fr_status fr_output_commit(fr_output *output, bool revocably, fr_error *error)
{
    char backup[PATH_MAX + 8];
    if (!output->has_temporary)
        return FR_OK;
    /* A second name leaves the old file in its place meanwhile, but not every file system has them. */
    output->has_backup = revocably && (link(output->target, backup_path(backup, output)) == 0 ||
                                       rename(output->target, backup) == 0);
    if ((revocably && !output->has_backup && errno != ENOENT) ||
        rename(output->temporary, output->target) != 0)
        return fr_output_fail(output, errno, error);
    output->has_temporary = false;
    output->is_new = revocably && !output->has_backup;
    return FR_OK;
}

void fr_output_settle(fr_output *output, bool revoke)
{
    char backup[PATH_MAX + 8];
    backup_path(backup, output);
    if (revoke && output->is_new)
        unlink(output->target);
    if (output->has_backup && (!revoke || rename(backup, output->target) == 0))
        unlink(backup);
}

void fr_output_discard(fr_output *output)
{
    if (output->path && output->fd >= 0)
        close(output->fd);
    output->fd = -1;
    if (output->has_temporary)
        unlink(output->temporary);
    output->has_temporary = false;
}
