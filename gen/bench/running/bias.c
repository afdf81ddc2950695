#include "bench/running/bias.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, READ_BYTES = 64 << 10, TMPFS_TYPE = 0x01021994 };
/* Each is a request to the disk, and a cloud's disk may serve only a few thousand a second. */
enum { MOST_PIECES = 512 };

typedef struct {
    const char *path, *copy_path;
    struct stat about;
    int fd, copy; /* or -1 */
    off_t copied;
} code_file;

typedef FR_VEC(code_file) code_files;

typedef struct {
    code_file *file;
    off_t offset, size;
} piece;

uint32_t fr_draw(uint32_t limit)
{
    uint32_t bits = 0;
    (void)!getrandom(&bits, sizeof bits, 0);
    return bits % limit;
}

void fr_vary_environment(fr_host *host, fr_process *process)
{
    fr_host_push(host, &process->environment,
                 FR_WORDS(fr_host_text(host, "FLAMEREPORT_PADDING=%0*d", (int)fr_draw(PAGE_BYTES), 0)));
}

static bool uses(const fr_watch *watch, fr_str path)
{
    for (size_t i = 0; i < watch->code_files.list.count; i++) {
        if (fr_str_equal(watch->code_files.list.at[i], path))
            return true;
    }
    return false;
}

/* A file system in memory has no disk to drop pages to, so there a file of our own checkouts is copied. */
static void free_pages(fr_host *host, code_file *file, size_t number)
{
    struct statfs system;
    if (fstatfs(file->fd, &system) == 0 && system.f_type == TMPFS_TYPE &&
        fr_str_starts(fr_str_of(file->path), host->scratch)) {
        file->copy_path = fr_host_text(host, "%s/copy%zu", host->scratch, number);
        file->copy = open(file->copy_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    /* The kernel drops only pages that are on the disk. */
    (void)fdatasync(file->fd);
    (void)posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED);
}

static fr_status open_own_files(code_files *out, fr_host *host, const fr_watch *own, const fr_watch *other)
{
    for (size_t i = 0; i < own->code_files.list.count; i++) {
        code_file file = {own->code_files.list.at[i].at, .fd = -1, .copy = -1};
        if (uses(other, fr_str_of(file.path)) || stat(file.path, &file.about) != 0 ||
            !S_ISREG(file.about.st_mode))
            continue;
        FR_TRY(FR_PUSH(*out, file));
        out->at[out->count - 1].fd = open(file.path, O_RDONLY | O_CLOEXEC);
        free_pages(host, &out->at[out->count - 1], out->count);
    }
    return FR_OK;
}

static void load(piece part)
{
    code_file *file = part.file;
    if (file->copy < 0)
        (void)posix_fadvise(file->fd, part.offset, part.size, POSIX_FADV_WILLNEED);
    else if (lseek(file->copy, part.offset, SEEK_SET) == part.offset &&
             sendfile(file->copy, file->fd, &part.offset, (size_t)part.size) == part.size)
        file->copied += part.size;
}

/* The kernel hands out the pages that were just freed, so a file that is read from start to end gets much the
 * same ones every time. */
static fr_status load_in_random_order(const code_files *files)
{
    FR_VEC(piece) pieces = {0};
    off_t total = 0;
    for (size_t i = 0; i < files->count; i++)
        total += files->at[i].about.st_size;
    off_t size = (total / PAGE_BYTES / MOST_PIECES + 1) * PAGE_BYTES;
    fr_status status = FR_OK;
    for (size_t i = 0; i < files->count; i++) {
        code_file *file = &files->at[i];
        for (off_t offset = 0; offset < file->about.st_size && status == FR_OK; offset += size)
            status = FR_PUSH(pieces, (piece){file, offset, FR_MIN(size, file->about.st_size - offset)});
    }
    while (pieces.count > 0) {
        piece *drawn = &pieces.at[fr_draw((uint32_t)pieces.count)];
        load(*drawn);
        *drawn = pieces.at[--pieces.count];
    }
    fr_free(pieces.at);
    return status;
}

/* Reads it, so that the run does not wait for the disk. */
static void finish(const code_file *file)
{
    char bytes[READ_BYTES];
    while (read(file->fd, bytes, sizeof bytes) > 0)
        continue;
    (void)close(file->fd);
    if (file->copy < 0)
        return;
    bool is_whole = file->copied == file->about.st_size && fchmod(file->copy, file->about.st_mode) == 0 &&
                    futimens(file->copy, (struct timespec[]){file->about.st_atim, file->about.st_mtim}) == 0;
    if (close(file->copy) != 0 || !is_whole || rename(file->copy_path, file->path) != 0)
        (void)unlink(file->copy_path);
}

fr_status fr_vary_code_pages(fr_host *host, const fr_watch warm_ups[2])
{
    code_files files = {0};
    fr_status status = open_own_files(&files, host, &warm_ups[0], &warm_ups[1])
                           ?: open_own_files(&files, host, &warm_ups[1], &warm_ups[0])
                           ?: load_in_random_order(&files);
    for (size_t i = 0; i < files.count; i++)
        finish(&files.at[i]);
    fr_free(files.at);
    return status;
}
