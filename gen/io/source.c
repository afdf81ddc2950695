#include "io/source.h"

#include "base/memory.h"
#include "io/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* A .gz that was compressed again on its way is real. More layers than this are a trap. */
enum { MAX_PACKINGS = 3, PIPE_BYTES = 1 << 20 };

typedef struct {
    fr_stage stage;
    int fd; /* -1 for bytes in memory */
    fr_str bytes;
    uint64_t done, total;
    fr_progress_fn *progress;
    void *progress_context;
} raw_stage;

struct fr_source {
    fr_origin origin;
    fr_stage *top;
    raw_stage *raw;
    bool compressed, reads_ahead;
};

static fr_status fill_from_bytes(fr_stage *stage, char *into, size_t size, size_t *got)
{
    raw_stage *raw = (raw_stage *)stage;
    *got = FR_MIN(size, raw->bytes.size);
    if (*got > 0)
        memcpy(into, raw->bytes.at, *got);
    raw->bytes = fr_str_skip(raw->bytes, *got);
    return FR_OK;
}

static void count_read(raw_stage *raw, size_t size)
{
    raw->done += size;
    if (raw->progress)
        raw->progress(raw->progress_context, raw->done, raw->total);
}

static fr_status fill_from_fd(fr_stage *stage, char *into, size_t size, size_t *got)
{
    raw_stage *raw = (raw_stage *)stage;
    ssize_t count = 0;
    while ((count = read(raw->fd, into, size)) < 0) {
        if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = raw->fd, .events = POLLIN}, 1, -1);
        else if (errno != EINTR)
            return FR_FAIL(stage->origin->error, FR_IO_FAILED, "%s: cannot read it: %s", stage->origin->name,
                           strerror(errno));
    }
    *got = (size_t)count;
    /* Files in /sys state a size that they never reach, so only a size that changed counts. */
    struct stat now;
    if (count == 0 && raw->done < raw->total && fstat(raw->fd, &now) == 0 &&
        (uint64_t)now.st_size < raw->total)
        stage->origin->damage = "the file shrank while it was being read";
    count_read(raw, *got);
    return FR_OK;
}

static fr_status stack_stages(fr_source *source, raw_stage raw)
{
    FR_TRY(fr_stage_push(&source->top, sizeof raw));
    source->raw = (raw_stage *)source->top;
    *source->raw = raw;
    source->top->origin = &source->origin;
    for (int layer = 0; layer < MAX_PACKINGS; layer++) {
        const fr_stage *before = source->top;
        FR_TRY(fr_stage_add_gunzip(&source->top));
        if (source->top == before)
            FR_TRY(fr_stage_add_unzstd(&source->top));
        if (source->top == before)
            break;
        source->compressed = true;
    }
    FR_TRY(fr_stage_add_decoding(&source->top));
    return fr_stage_add_log_cleaning(&source->top);
}

static fr_status source_new(fr_source **out, raw_stage raw, const char *name, fr_error *error)
{
    FR_TRY(FR_NEW(*out, 1));
    (*out)->origin.name = name;
    (*out)->origin.error = error;
    fr_status status = stack_stages(*out, raw);
    if (status != FR_OK) {
        fr_source_free(*out);
        *out = NULL;
    }
    return status;
}

fr_status fr_source_new_fd(fr_source **out, int fd, const char *name, fr_error *error)
{
    struct stat about = {0};
    bool regular = fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
    /* With the default of 64 KiB, both ends of a pipe spend their time waking each other. */
    if (S_ISFIFO(about.st_mode))
        fcntl(fd, F_SETPIPE_SZ, PIPE_BYTES);
    raw_stage raw = {.stage.fill = fill_from_fd, .fd = fd, .total = regular ? (uint64_t)about.st_size : 0};
    return source_new(out, raw, name, error);
}

fr_status fr_source_new_bytes(fr_source **out, fr_str bytes, const char *name, fr_error *error)
{
    return source_new(out, (raw_stage){.stage.fill = fill_from_bytes, .fd = -1, .bytes = bytes}, name, error);
}

void fr_source_free(fr_source *source)
{
    if (source)
        fr_stage_free(source->top);
    fr_free(source);
}

fr_status fr_source_read(fr_source *source, char *into, size_t size, size_t *got)
{
    return fr_stage_read(source->top, into, size, got);
}

fr_status fr_source_peek(fr_source *source, fr_str *out, size_t size)
{
    return fr_stage_peek(source->top, out, size);
}

void fr_source_skip(fr_source *source, size_t size)
{
    fr_stage_skip(source->top, size);
}

bool fr_source_read_at(const fr_source *source, char *into, size_t size, uint64_t place)
{
    for (ssize_t count = 0; size > 0; into += count, place += count, size -= count) {
        if ((count = pread(source->raw->fd, into, size, (off_t)place)) <= 0)
            return false;
    }
    return true;
}

bool fr_source_look_ahead(const fr_source *source, char *into, size_t size, size_t distance)
{
    const fr_stage *top = source->top;
    return top == &source->raw->stage && source->raw->total > 0 && top->held_from == top->held.size &&
           fr_source_read_at(source, into, size, lseek(source->raw->fd, 0, SEEK_CUR) + distance);
}

uint64_t fr_source_pass(fr_source *source, size_t size)
{
    count_read(source->raw, size);
    return lseek(source->raw->fd, (off_t)size, SEEK_CUR) - size;
}

const char *fr_source_damage(const fr_source *source)
{
    return source->origin.damage;
}

bool fr_source_is_trailed(const fr_source *source)
{
    return source->origin.trailed;
}

bool fr_source_is_compressed(const fr_source *source)
{
    return source->compressed;
}

bool fr_source_is_pipe(const fr_source *source)
{
    return source->raw->fd >= 0 && source->raw->total == 0;
}

fr_error *fr_source_swap_error(fr_source *source, fr_error *error)
{
    fr_error *former = source->origin.error;
    source->origin.error = error;
    return former;
}

void fr_source_read_ahead(fr_source *source)
{
    /* Not on a pipe, where the thread could still be waiting for input when the reader gives up. */
    if (source->compressed && source->raw->total > 0 && !source->reads_ahead && !source->top->ended)
        source->reads_ahead = fr_stage_add_read_ahead(&source->top) == FR_OK;
}

void fr_source_watch(fr_source *source, fr_progress_fn *progress, void *context)
{
    source->raw->progress = progress;
    source->raw->progress_context = context;
}
