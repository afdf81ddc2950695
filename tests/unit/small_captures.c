#include "small_captures.h"

#include "support.h"

#include <stdio.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

const char *const input_formats[] = {"perf",       "folded",      "dtrace", "bpftrace",   "bcc",
                                     "heaptrack",  "massif",      "dhat",   "jemalloc",   "gperftools",
                                     "cpuprofile", "heapprofile", "pprof",  "speedscope", "chrome",
                                     "firefox",    "jfr",         "report", NULL};

static void visit_packed(small_capture capture, void (*visit)(const small_capture *capture))
{
    char packed[16 << 10];
    z_stream stream = {.next_in = (const Bytef *)capture.bytes.at,
                       .avail_in = (uInt)capture.bytes.size,
                       .next_out = (Bytef *)packed,
                       .avail_out = sizeof packed};
    assert_int_equal(deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(deflateEnd(&stream), Z_OK);
    visit(&(small_capture){"capture.gz", capture.format, {packed, stream.total_out}, true});

    size_t size = ZSTD_compress(packed, sizeof packed, capture.bytes.at, capture.bytes.size, 1);
    assert_false(ZSTD_isError(size));
    visit(&(small_capture){"capture.zst", capture.format, {packed, size}, true});
}

/* The others are a raw dump, which is always refused, and the insides of reports. */
static bool is_capture(const char *format, fr_str name)
{
    return strcmp(format, "report") == 0 ? fr_str_ends(name, ".html") : !fr_str_is(name, "raw.txt");
}

void for_each_small_capture(const char *format, void (*visit)(const small_capture *capture))
{
    char directory[4096];
    fr_texts paths = {0};
    fr_arena arena = {0};
    fr_error error;
    size_t visited = 0;
    (void)snprintf(directory, sizeof directory, "%s/tests/fuzz/seeds/%s", FR_SOURCE_DIR, format);
    assert_ok(fr_list_captures(&paths, &arena, directory, &error));
    for (size_t i = 0; i < paths.count; i++) {
        fr_str name = fr_str_basename(fr_str_of(paths.at[i]));
        if (!is_capture(format, name))
            continue;
        fr_buffer bytes = {0};
        read_project_file(&bytes, paths.at[i] + strlen(FR_SOURCE_DIR "/"));
        small_capture capture = {name.at, format, fr_buffer_str(&bytes)};
        visit(&capture);
        if (visited++ == 0)
            visit_packed(capture, visit);
        fr_buffer_free(&bytes);
    }
    assert_true(visited > 0);
    fr_free(paths.at);
    fr_arena_free(&arena);
}
