/* perf's binary recordings. The names of the events and the build ids come last in a file, so one that
 * arrives through a pipe or in an archive is first copied to a file that has no name. What `perf record -o -`
 * writes has them first, and is read as it comes. */
#include "base/text/text.h"
#include "read/formats.h"
#include "read/perfdata/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_BYTES = 256 << 10 };

typedef struct {
    fr_recording recording;
    int fd;
    bool is_copy;
} input;

static bool recognise(fr_str head)
{
    static const char *const magics[] = {"PERFILE2*", "2ELIFREP*", "PERFFILE*"};
    return FR_MATCHES(head, magics);
}

static fr_status fail_to_copy(fr_reader *reader)
{
    fr_reader_set_error(reader, "cannot copy the recording to a temporary file (TMPDIR says where): %s",
                        strerror(errno));
    return FR_IO_FAILED;
}

static fr_status copy_recording(input *in)
{
    fr_reader *reader = in->recording.reader;
    const char *directory = getenv("TMPDIR");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/flamereport-XXXXXX", directory && *directory ? directory : "/tmp");
    in->is_copy = true;
    in->fd = mkostemp(path, O_CLOEXEC);
    if (in->fd < 0 || unlink(path) != 0)
        return fail_to_copy(reader);
    for (;;) {
        fr_str bytes;
        FR_TRY(fr_source_peek(reader->source, &bytes, COPY_BYTES));
        if (bytes.size == 0)
            return lseek(in->fd, 0, SEEK_SET) == 0 ? FR_OK : fail_to_copy(reader);
        ssize_t written = write(in->fd, bytes.at, bytes.size);
        if (written < 0 && errno != EINTR)
            return fail_to_copy(reader);
        fr_source_skip(reader->source, written > 0 ? (size_t)written : 0);
    }
}

static fr_status open_recording(input *in)
{
    const fr_reader *reader = in->recording.reader;
    /* A path such as /dev/stdin or /dev/fd/5 would mean another file to perf. */
    fr_str path = fr_str_of(reader->path);
    if (path.size > 0 && !fr_str_is(path, "-") && !fr_str_starts(path, "/dev/std") &&
        !fr_str_has(path, "/fd/") && !fr_source_is_compressed(reader->source))
        in->fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    return in->fd >= 0 ? FR_OK : copy_recording(in);
}

/* perf's own words for these faults, when it has any, do not name the cause. */
static fr_status leave_to_perf(input *in)
{
    fr_reader *reader = in->recording.reader;
    if (in->recording.is_unfinished)
        return FR_READER_FAIL(reader, FR_UNFINISHED "; stop it with Ctrl-C or SIGINT");
    if (in->recording.is_cut)
        return FR_READER_FAIL(reader,
                              "this perf recording is cut short, so \"perf script\" cannot read it; copy "
                              "the whole file");
    if (in->fd < 0)
        FR_TRY(open_recording(in));
    return fr_recording_read_by_perf(reader, in->is_copy ? in->fd : -1);
}

static fr_status read_input(input *in)
{
    fr_reader *reader = in->recording.reader;
    fr_str head;
    FR_TRY(fr_source_peek(reader->source, &head, FR_PIPE_HEADER_BYTES));
    if (head.size < FR_PIPE_HEADER_BYTES)
        return FR_READER_FAIL(reader, FR_CUT_IN_HEADER);
    if (fr_load_u64(head.at + sizeof(uint64_t)) == FR_PIPE_HEADER_BYTES)
        FR_TRY(fr_recording_read_pipe(&in->recording));
    else
        FR_TRY(open_recording(in) ?: fr_recording_read_file(&in->recording, in->fd));
#ifdef FR_HAVE_ELFUTILS
    if (!in->recording.needs_perf) {
        fr_source *copy = NULL;
        if (in->is_copy)
            FR_TRY(fr_source_new_fd(&copy, in->fd, reader->name, reader->error));
        fr_status status = fr_recording_read_samples(&in->recording, copy ?: reader->source);
        fr_source_free(copy);
        return status;
    }
#endif
    return leave_to_perf(in);
}

static fr_status read_perf_data(fr_reader *reader)
{
    input in = {{reader}, -1};
    fr_status status = read_input(&in);
    fr_recording_free(&in.recording);
    if (in.fd >= 0)
        (void)close(in.fd);
    return status;
}

const fr_format fr_format_perf_data = {"perf", recognise, read_perf_data};
