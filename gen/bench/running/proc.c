#include "bench/running/proc.h"

#include "base/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_BYTES = 4096, PROC_PATH_BYTES = 320 };

typedef struct {
    pid_t pid, parent;
} family_link;

fr_str fr_proc_read(fr_buffer *out, pid_t pid, const char *name)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    out->size = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    for (char *room = NULL; fd >= 0 && (room = fr_buffer_room(out, PIECE_BYTES));) {
        ssize_t got = read(fd, room, PIECE_BYTES);
        if (got <= 0)
            break;
        out->size += (size_t)got;
    }
    if (fd >= 0)
        (void)close(fd);
    return fr_buffer_str(out);
}

fr_str fr_proc_program(fr_buffer *out, pid_t pid)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    out->size = 0;
    char *room = fr_buffer_room(out, PATH_MAX);
    ssize_t size = room ? readlink(path, room, PATH_MAX) : 0;
    out->size = size > 0 ? (size_t)size : 0;
    return fr_str_basename(fr_buffer_str(out));
}

/* stat = pid " (" name ") " state " " parent ..., and a name may hold brackets itself. */
static fr_str after_name(fr_str stat)
{
    return fr_str_split_last(stat, ')').after;
}

fr_status fr_proc_threads(fr_pids *out, pid_t pid)
{
    char path[PROC_PATH_BYTES];
    (void)snprintf(path, sizeof path, "/proc/%d/task", (int)pid);
    DIR *threads = opendir(path);
    fr_status status = FR_OK;
    uint64_t thread = 0;
    for (const struct dirent *entry = NULL; threads && status == FR_OK && (entry = readdir(threads));) {
        if (fr_parse_u64(&thread, fr_str_of(entry->d_name)))
            status = FR_PUSH(*out, (pid_t)thread);
    }
    if (threads)
        (void)closedir(threads);
    return status;
}

bool fr_proc_is_running(fr_buffer *scratch, pid_t pid)
{
    fr_pids threads = {0};
    bool running = fr_proc_threads(&threads, pid) != FR_OK;
    for (size_t i = 0; i < threads.count && !running; i++)
        running = fr_str_starts(after_name(fr_proc_read(scratch, threads.at[i], "stat")), " R");
    fr_free(threads.at);
    return running;
}

static family_link link_of(fr_buffer *scratch, const char *name)
{
    uint64_t pid = 0;
    uint64_t parent = 0;
    if (!fr_parse_u64(&pid, fr_str_of(name)))
        return (family_link){0};
    fr_str fields = after_name(fr_proc_read(scratch, (pid_t)pid, "stat"));
    fr_str_next_word(&fields);
    return fr_parse_u64(&parent, fr_str_next_word(&fields)) ? (family_link){(pid_t)pid, (pid_t)parent}
                                                            : (family_link){0};
}

fr_status fr_proc_descendants(fr_pids *out, pid_t root)
{
    FR_VEC(family_link) links = {0};
    fr_buffer scratch = {0};
    fr_status status = FR_OK;
    DIR *all = opendir("/proc");
    for (const struct dirent *entry = NULL; all && status == FR_OK && (entry = readdir(all));) {
        family_link link = link_of(&scratch, entry->d_name);
        if (link.parent > 0)
            status = FR_PUSH(links, link);
    }
    if (all)
        (void)closedir(all);

    out->count = 0;
    for (size_t done = 0; done <= out->count && status == FR_OK; done++) {
        pid_t parent = done == 0 ? root : out->at[done - 1];
        for (size_t i = 0; i < links.count && status == FR_OK; i++) {
            if (links.at[i].parent != parent)
                continue;
            links.at[i].parent = 0;
            status = FR_PUSH(*out, links.at[i].pid);
        }
    }
    fr_free(links.at);
    fr_buffer_free(&scratch);
    return status;
}
