/* Files that people bring and that are no capture we read. Each is refused by name, with a way to convert it,
 * instead of being taken for folded text in which no line makes sense. */
#include "base/text/text.h"
#include "read/formats.h"
#include "read/json/json.h"

#define VIA_SPEEDSCOPE "open it in speedscope, export it from there, and give the exported file"
#define UNPACK(command) "unpack it with \"" command "\" and give the capture inside"

typedef struct {
    const char *what, *advice;
    /* One of these recognises it. */
    fr_str magic;
    size_t magic_offset;
    const char *json_signs[5];
    bool (*test)(fr_str head);
} foreign_format;

static bool has_line_starting(fr_str head, const char *prefix, size_t lines)
{
    for (; lines > 0 && head.size > 0; lines--) {
        if (fr_str_starts(fr_str_next_line(&head), prefix))
            return true;
    }
    return false;
}

static bool is_callgrind(fr_str head)
{
    return fr_str_starts(head, "# callgrind format") ||
           (has_line_starting(head, "events: ", 40) && has_line_starting(head, "fn=", 200));
}

static bool is_mac_sample(fr_str head)
{
    return has_line_starting(head, "Analysis of sampling ", 5) && has_line_starting(head, "Call graph:", 60);
}

static bool is_v8_log(fr_str head)
{
    return fr_str_starts(head, "v8-version,") || fr_str_starts(head, "shared-library,");
}

static bool starts_with_tag(fr_str head, const char *lower, const char *upper)
{
    head = fr_str_trim_start(head);
    return fr_str_starts(head, lower) || fr_str_starts(head, upper);
}

static bool is_svg(fr_str head)
{
    return starts_with_tag(head, "<svg ", "<!DOCTYPE svg") ||
           (starts_with_tag(head, "<?xml ", "<?XML ") && fr_str_has(head, "<svg"));
}

static bool is_html(fr_str head)
{
    return starts_with_tag(head, "<!doctype html", "<!DOCTYPE html") ||
           starts_with_tag(head, "<html", "<!DOCTYPE HTML");
}

static bool is_perf_report(fr_str head)
{
    return has_line_starting(head, "# Samples: ", 200) &&
           (has_line_starting(head, "# Overhead ", 200) || has_line_starting(head, "# Children ", 200));
}

static bool is_bcc_wakeups(fr_str head)
{
    return has_line_starting(head, "    waker:           ", 400) &&
           has_line_starting(head, "    target:          ", 800);
}

static bool is_bcc_memleak(fr_str head)
{
    return fr_str_has(fr_str_take(head, 1000), " stacks with outstanding allocations:");
}

static bool is_prometheus(fr_str head)
{
    return has_line_starting(head, "# HELP ", 5) && has_line_starting(head, "# TYPE ", 10);
}

static bool is_async_profiler_text(fr_str head)
{
    return has_line_starting(head, "--- Execution profile ---", 10);
}

static bool is_pprof_report(fr_str head)
{
    return has_line_starting(head, "Type: ", 5) &&
           (has_line_starting(head, "Showing nodes accounting for ", 12) ||
            has_line_starting(head, "-----------+---", 12));
}

static size_t count_of(fr_str line, char c)
{
    size_t count = 0;
    for (size_t i = 0; i < line.size; i++)
        count += line.at[i] == c;
    return count;
}

/* A heading that ends in no number, and rows with just as many fields. */
static bool is_table(fr_str head)
{
    enum { ROWS = 20 };
    fr_str heading = fr_str_trim_end(fr_str_next_line(&head));
    if (fr_is_digit(fr_char_at(heading, heading.size - 1)) || fr_str_starts(heading, "#") ||
        fr_str_starts(heading, "{") || memchr(heading.at, 0, heading.size))
        return false;
    for (const char *separator = ",\t;"; *separator; separator++) {
        size_t fields = count_of(heading, *separator);
        size_t rows = 0;
        size_t alike = 0;
        for (fr_str rest = head, row; fields >= 2 && rows < ROWS && (row = fr_str_next_line(&rest)).size > 0;
             rows++)
            alike += count_of(row, *separator) == fields;
        if (rows >= 2 && alike == rows && (*separator != ';' || fr_str_has(head, "; ")))
            return true;
    }
    return false;
}

static bool is_ftrace(fr_str head)
{
    return fr_str_starts(head, "# tracer: ") ||
           (has_line_starting(head, "cpus=", 3) && fr_str_has(head, "] "));
}

static bool is_perf_stat(fr_str head)
{
    return has_line_starting(head, " Performance counter stats for ", 10) && !fr_has_char(head, '\t') &&
           !fr_has_char(head, ';');
}

static bool is_gprof(fr_str head)
{
    return fr_str_starts(head, "Flat profile:") || fr_str_equal(fr_str_take(head, 6), FR_STR("gmon\1\0"));
}

static bool is_thread_dump(fr_str head)
{
    return has_line_starting(head, "Full thread dump ", 10);
}

static bool is_gdb(fr_str head)
{
    return has_line_starting(head, "#0  ", 100) && has_line_starting(head, "#1  0x", 100);
}

static bool is_ghc_profile(fr_str head)
{
    return fr_str_has(fr_str_take(head, 200), " Time and Allocation Profiling Report");
}

static bool is_disassembly(fr_str head)
{
    return has_line_starting(head, "Disassembly of section ", 10) ||
           fr_str_has(fr_str_take(head, 200), "Source code & Disassembly of ");
}

/* line = (address | blanks) " " letter " " name */
static bool is_symbol_line(fr_str line)
{
    size_t width = FR_MAX(fr_span(line, fr_is_hex) + 1, fr_span(line, fr_is_blank));
    return (width == 9 || width == 17) && fr_is_letter(fr_char_at(line, width)) &&
           fr_char_at(line, width + 1) == ' ';
}

/* By its first lines. Fewer than two show nothing. */
static bool is_symbol_list(fr_str head)
{
    size_t count = 0;
    for (; count < 5 && head.size > 0; count++) {
        if (!is_symbol_line(fr_str_next_line(&head)))
            return false;
    }
    return count >= 2;
}

static bool is_systemtap(fr_str head)
{
    fr_str line = fr_str_next_line(&head);
    return fr_str_cut_prefix(&line, " 0x") &&
           fr_str_starts(fr_str_skip(line, fr_span(line, fr_is_hex)), " : ");
}

static bool is_go_text(fr_str head)
{
    return fr_str_starts(head, "goroutine profile: total ") ||
           fr_str_starts(head, "threadcreate profile: total ") ||
           (fr_str_starts(head, "goroutine ") &&
            fr_str_ends(fr_str_next_line(&(fr_str){head.at, head.size}), "]:")) ||
           fr_str_starts(head, "--- mutex:") || fr_str_starts(head, "--- contention:");
}

static bool is_go_trace(fr_str head)
{
    return fr_str_starts(head, "go 1.") && fr_str_has(fr_str_take(head, 16), " trace");
}

static bool is_austin_binary(fr_str head)
{
    return fr_str_starts(head, "MOJ") && head.size > 3 && (unsigned char)head.at[3] < '\t';
}

/* Log lines in JSON may stand above a text capture, so the whole head must be JSON: one value, which may be
 * spread over lines, or one on each line. */
static bool is_only_json(fr_str head)
{
    head = fr_str_trim(head);
    if (fr_str_is(head, "{}") || fr_str_is(head, "[]"))
        return true;
    if (fr_json_find(head, NULL) != 0)
        return false;
    fr_str first = fr_str_trim(fr_str_next_line(&head));
    if (!fr_str_ends(first, "}"))
        return true;
    while (head.size > 0) {
        fr_str line = fr_str_trim(fr_str_next_line(&head));
        if (line.size > 0 && !fr_str_starts(line, "{\""))
            return false;
    }
    return true;
}

#define MAGIC(bytes) .magic = {bytes, sizeof(bytes) - 1}

static const foreign_format formats[] = {
    {"austin's binary MOJO format", "convert it with \"mojo2austin FILE out.austin\"",
     .test = is_austin_binary},
    {"a program or library, not a capture of one",
     "record it with \"perf record -g PROGRAM\", or pass it with --binary to name a heap dump's addresses",
     MAGIC("\177ELF")},
    {"a zip archive", UNPACK("unzip"), MAGIC("PK\3\4")},
    {"a tar archive", UNPACK("tar -xf"), MAGIC("ustar\0"), 257},
    {"a tar archive", UNPACK("tar -xf"), MAGIC("ustar  \0"), 257},
    {"a 7-Zip archive", UNPACK("7z x"), MAGIC("7z\xBC\xAF\x27\x1C")},
    {"compressed with xz", "unpack it on the way: \"xz -dc FILE | flamereport\"", MAGIC("\3757zXZ\0")},
    {"compressed with bzip2", "unpack it on the way: \"bzip2 -dc FILE | flamereport\"", MAGIC("1AY&SY"), 4},
    {"compressed with lz4", "unpack it on the way: \"lz4 -dc FILE | flamereport\"", MAGIC("\4\x22\x4D\x18")},
    {"a gperftools CPU profile", "convert it with \"pprof -proto PROGRAM FILE > out.pb.gz\"",
     MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0")},
    {"a .NET trace", "convert it with \"dotnet-trace convert --format speedscope FILE\"", MAGIC("Nettrace")},
    {"a Java heap dump, which has objects but no allocation stacks",
     "record with async-profiler's \"asprof -e alloc -o collapsed\"", MAGIC("JAVA PROFILE 1.0")},
    {"the output of Python's cProfile, which has calls but no whole stacks",
     "record with \"py-spy record -f speedscope\"", MAGIC("\xFB\x29\x03")},
    {"a Go execution trace", "take a profile out of it with \"go tool trace -pprof=sched FILE > out.pb.gz\"",
     .test = is_go_trace},
    {"a Go profile in its text form", "fetch it without \"?debug=\"", .test = is_go_text},
    {"a Git LFS pointer, not the capture itself", "fetch the capture with \"git lfs pull\"",
     MAGIC("version https://git-lfs")},
    {"the output of macOS's \"sample\"", "fold it with FlameGraph's stackcollapse-sample.awk",
     .test = is_mac_sample},
    {"bpftrace's JSON", "run bpftrace without \"-f json\"", .json_signs = {"data.probes"}},
    {"a V8 heap snapshot, which has objects but no allocation stacks",
     "record with \"node --heap-prof\", or with \"Allocation sampling\" in Chrome",
     .json_signs = {"snapshot.node_fields"}},
    {"a preprocessed V8 log", VIA_SPEEDSCOPE "; or record with \"node --cpu-prof\"",
     .json_signs = {"code.timestamp", "ticks.tm"}},
    {"a V8 log, from \"node --prof\"", "record with \"node --cpu-prof\" instead", .test = is_v8_log},
    {"a callgrind profile, which has calls but no whole stacks",
     VIA_SPEEDSCOPE " for an estimate; or record with \"perf record -g\"", .test = is_callgrind},
    {"the output of \"perf report\"", "give perf.data itself, or the output of \"perf script\"",
     .test = is_perf_report},
    {"the default output of bcc's offwaketime or wakeuptime",
     "run the tool again with -f, which folds its stacks", .test = is_bcc_wakeups},
    {"the output of bcc's memleak, which lists only the largest stacks", "record with \"heaptrack\"",
     .test = is_bcc_memleak},
    {"async-profiler's summary", "record with \"-o collapsed\" or \"-o jfr\"",
     .test = is_async_profiler_text},
    {"a report that pprof printed", "give the profile itself", .test = is_pprof_report},
    {"a list of Prometheus metrics", "fetch a profile, as from /debug/pprof/profile", .test = is_prometheus},
    {"the output of \"perf stat\", which has totals but no stacks", "record with \"perf record -g\"",
     .test = is_perf_stat},
    {"a trace from ftrace", "record the same events with \"perf record -g -e EVENT\"", .test = is_ftrace},
    {"a gprof profile, which has calls but no whole stacks", "record with \"perf record -g\"",
     .test = is_gprof},
    {"a Java thread dump", "fold a series of them with FlameGraph's stackcollapse-jstack.pl",
     .test = is_thread_dump},
    {"a backtrace from gdb", "fold a series of them with FlameGraph's stackcollapse-gdb.pl", .test = is_gdb},
    {"a GHC profile", "fold it with \"inferno-collapse-ghcprof\"", .test = is_ghc_profile},
    {"SystemTap's output", "fold it with FlameGraph's stackcollapse-stap.pl", .test = is_systemtap},
    {"a disassembly, as from objdump or \"perf annotate\"",
     "give perf.data itself, or the output of \"perf script\"", .test = is_disassembly},
    {"a list of symbols, as from nm or /proc/kallsyms", "give a capture, as from \"perf record -g\"",
     .test = is_symbol_list},
    {"an Android method trace", "open it in the Firefox Profiler, download it from there, and give that file",
     MAGIC("SLOW\xF3\0")},
    {"a memray capture", "record with \"heaptrack\" for a file that can be read", MAGIC("memray\0")},
    {"an SQLite database", "export folded stacks or pprof from the tool that wrote it",
     MAGIC("SQLite format 3\0")},
    {"a PNG picture", "give the capture that it was drawn from", MAGIC("\x89PNG")},
    {"a table, such as a CSV export", "turn its stacks and weights into folded lines, as in \"main;work 12\"",
     .test = is_table},
    {"an SVG picture, such as a finished flame graph", "give the capture that it was drawn from",
     .test = is_svg},
    {"a web page, but no flamereport report",
     "give the capture that it was made from, or check that a download gave the file itself",
     .test = is_html},
    {"JSON, but not a profile from V8, Chrome or Firefox, a speedscope file or DHAT's output",
     "convert it to one of those or to folded stacks; flamereport reads its own HTML back, but not its JSON",
     .test = is_only_json}};

static bool matches(const foreign_format *format, fr_str head)
{
    if (format->test)
        return format->test(head);
    if (format->json_signs[0])
        return fr_json_find(head, format->json_signs) != FR_NOT_FOUND;
    return fr_str_equal(fr_str_take(fr_str_skip(head, format->magic_offset), format->magic.size),
                        format->magic);
}

static const foreign_format *find_format(fr_str head)
{
    for (size_t i = 0; i < FR_LENGTH(formats); i++) {
        if (matches(&formats[i], head))
            return &formats[i];
    }
    return NULL;
}

static bool recognise(fr_str head)
{
    return find_format(head) != NULL;
}

bool fr_foreign_is_unknown_json(fr_str head)
{
    return find_format(head)->test == is_only_json;
}

fr_status fr_foreign_refuse(fr_reader *reader, fr_str head)
{
    const foreign_format *format = find_format(head);
    return FR_READER_FAIL(reader, "this is %s; %s", format->what, format->advice);
}

const fr_format fr_format_foreign = {"foreign", recognise, NULL};
