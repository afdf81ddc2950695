/* The options for allocation dumps. Files that they name are checked at once, so that a typing mistake does
 * not turn into a report without symbols or suppressions. */
#include "api/options/options.h"

#include "read/heap/suppress.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SUPPRESSION_BYTES = 16 << 20 };

static fr_status cannot_read(fr_options *options, const char *path)
{
    return FR_FAIL(&options->error, FR_BAD_USAGE, "cannot read %s: %s", path, strerror(errno));
}

fr_status fr_option_check_readable(fr_options *options, const char *path)
{
    return access(path, R_OK) == 0 ? FR_OK : cannot_read(options, path);
}

static fr_status set_sysroot(fr_options *options, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return cannot_read(options, path);
    if (!S_ISDIR(about.st_mode))
        return FR_FAIL(&options->error, FR_BAD_USAGE, "expected a directory; give one file with --binary");
    options->read.heap.sysroot = path;
    return FR_OK;
}

static fr_status add_patterns(fr_options *options, fr_source *source)
{
    fr_heap_options *heap = &options->read.heap;
    fr_str text;
    FR_TRY(fr_source_peek(source, &text, MAX_SUPPRESSION_BYTES + 1));
    if (text.size > MAX_SUPPRESSION_BYTES)
        return FR_FAIL(&options->error, FR_BAD_USAGE, "expected a file of at most 16 MiB");
    while (text.size > 0) {
        fr_str pattern;
        fr_suppression_line kind = fr_suppression_parse(&pattern, fr_str_next_line(&text));
        heap->ignored_suppressions += kind == FR_SUPPRESSION_INVALID;
        if (kind == FR_SUPPRESSION_PATTERN)
            FR_TRY(fr_arena_copy(&options->arena, &pattern, pattern)
                       ?: FR_PUSH(heap->suppressions, pattern.at));
    }
    return FR_OK;
}

static fr_status add_suppressions(fr_options *options, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return cannot_read(options, path);
    fr_source *source = NULL;
    fr_status status = fr_source_new_fd(&source, fd, path, &options->error);
    if (status == FR_OK)
        status = add_patterns(options, source);
    fr_source_free(source);
    close(fd);
    return status;
}

static const fr_option rows[] = {
    {"binary", "FILE",
     "A program, library, debug file or directory with symbols for perf.data or a heap dump",
     FR_FIELD(TEXTS, read.heap.binaries), .set = fr_option_check_readable},
    {"sysroot", "DIR", "A copy of the recording machine's files, to find its programs and libraries in",
     FR_SETTER(set_sysroot)},
    {"suppressions", "FILE", "Leaks to leave out, one leak:PATTERN to a line", FR_SETTER(add_suppressions)},
    {"no-suppressions", NULL, "Keep the leaks that heaptrack or the recorded program would suppress",
     FR_FIELD(SWITCH, read.heap.no_suppressions)},
    {"whole-dumps", NULL, "Compare cut-off heaptrack dumps whole, and not over their common time",
     FR_FIELD(SWITCH, read.heap.whole_dumps)},
};

const fr_option_group fr_heap_option_group = {"Symbols and allocation dumps", rows, FR_LENGTH(rows)};
