#include "read/text/folded_dialect.h"

#include "base/text/text.h"
#include "symbols/names/spelling/folded.h"

#include <math.h>
#include <time.h>

enum { ENOUGH_LINES = 200 };

fr_number_result fr_folded_take_count(fr_decimal *count, fr_str *line, fr_folded_dialect dialect)
{
    fr_str text = fr_str_trim_end(*line);
    size_t start = text.size;
    while (start > 0 && !fr_is_blank(text.at[start - 1]) && text.at[start - 1] != ';')
        start--;
    if (start == 0 || text.at[start - 1] == ';')
        return FR_NUMBER_BAD;
    fr_str word = fr_str_skip(text, start);
    /* austin's full mode gives time,idle,bytes. */
    if (dialect.line_is_sample)
        word = fr_str_split(word, ',').before;
    *line = fr_str_take(text, start);
    return fr_parse_decimal(count, word);
}

bool fr_folded_is_ignored(fr_str line)
{
    return fr_str_starts(line, "#") || fr_str_trim_start(line).size == 0;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_clock(fr_str word)
{
    return fr_is_digit(fr_char_at(word, word.at[0] == '[')) &&
           fr_has_char(fr_str_split(word, ':').after, ':');
}

/* A log's line may have a semicolon anywhere, but its time comes first. */
static bool starts_with_clock(fr_str line)
{
    fr_str rest = fr_is_process_label(line) ? FR_STR("") : fr_str_split(line, ';').before;
    for (fr_str word; (word = fr_str_next_word(&rest)).size > 0 && rest.size > 0;) {
        if (is_clock(word))
            return true;
    }
    return false;
}

/* A lone frame may have blanks in it, but no options, no clock time and no run of plain words. */
static bool is_prose(fr_str text)
{
    static const char *const levels[] = {"[INFO*",    "[WARN*",  "[DEBUG*", "[ERROR*",     "INFO *",
                                         "WARNING *", "DEBUG *", "ERROR *", "exit status", "exit code"};
    static const char *const endings[] = {"*:", "* =", "*,"};
    static const char *const of_code[] = {":*", "*operator*", "*(*", "*::*", "* - *"};
    size_t plain_words = 0;
    fr_str rest = text;
    for (fr_str word; (word = fr_str_next_word(&rest)).size > 0;) {
        bool is_option =
            word.at[0] == '-' && (fr_char_at(word, 1) == '-' || fr_is_letter(fr_char_at(word, 1)));
        if ((is_option && word.at > text.at) || is_clock(word))
            return true;
        plain_words += word.at > text.at && fr_str_all(word, is_lower);
    }
    return FR_MATCHES(text, levels) || ((plain_words >= 2 || FR_MATCHES(text, endings)) &&
                                        !FR_MATCHES(text, of_code) && text.at[0] != '[');
}

bool fr_folded_is_log_line(fr_str stack)
{
    static const char *const prompts[] = {"+ *", "++ *", "+++ *", "$ *", "> *"};
    char first = fr_char_at(stack, 0);
    if ((first == '+' || first == '$' || first == '>') && stack.size > 2 && FR_MATCHES(stack, prompts))
        return !fr_is_digit(stack.at[2]) && stack.at[2] != '(';
    /* zsh's trace: +script:3> command */
    fr_str lead = first == '+' ? fr_str_split(stack, ' ').before : FR_STR("");
    if (fr_str_cut_suffix(&lead, ">") && fr_cut_number(&lead, ":", NULL))
        return true;
    /* In a sentence, a blank follows a semicolon. */
    fr_split parts = fr_str_split(stack, ';');
    return (!parts.found || fr_str_starts(parts.after, " ")) && is_prose(fr_str_trim(stack)) &&
           !fr_is_process_label(fr_str_trim(stack));
}

/* Without a semicolon anywhere, any table or list of figures ends its lines in a number. */
static bool is_lone_frame(fr_str name)
{
    static const char *const of_tables[] = {"*\t*", "*  *", "*=\"*", "*|*"};
    fr_decimal number;
    name = fr_str_trim(name);
    if (fr_parse_decimal(&number, fr_str_split_last(name, ' ').after) == FR_NUMBER_OK)
        name = fr_str_split_last(name, ' ').before; /* the first of two counts */
    bool has_fields = fr_has_char(name, ',') && !fr_has_char(name, '(') && !fr_has_char(name, '<');
    bool has_columns = fr_parse_decimal(&number, fr_str_split_last(name, ' ').after) == FR_NUMBER_OK ||
                       (fr_is_digit(fr_char_at(name, 0)) && !fr_str_starts(name, "0x"));
    return !has_fields && !has_columns && !FR_MATCHES(name, of_tables);
}

static fr_str whole_lines(fr_str head)
{
    fr_split parts = fr_str_split_last(head, '\n');
    return head.size >= FR_HEAD_BYTES && head.size % FR_HEAD_BYTES == 0
               ? fr_str_take(head, parts.found ? parts.before.size : 0)
               : head;
}

/* Most lines end in a count, or at least most of those from the first stack on, as a long log may come first.
 */
bool fr_folded_recognise(fr_str head)
{
    size_t lines = 0;
    size_t counted = 0;
    size_t stacks = 0;
    fr_folded_dialect dialect = {.line_is_sample = fr_str_starts(head, "# austin")};
    for (fr_str rest = whole_lines(head); rest.size > 0 && counted < ENOUGH_LINES;) {
        fr_str line = fr_str_next_line(&rest);
        fr_decimal count;
        if (fr_folded_is_ignored(line))
            continue;
        if (memchr(line.at, 0, line.size) && counted == 0)
            return false;
        bool has_count = fr_folded_take_count(&count, &line, dialect) != FR_NUMBER_BAD &&
                         !fr_folded_is_log_line(line) && !starts_with_clock(line);
        bool is_stack = has_count && fr_has_char(line, ';');
        has_count = is_stack || (has_count && (stacks > 0 || is_lone_frame(line)));
        if (is_stack && stacks++ == 0)
            lines = counted = 0;
        lines++;
        counted += has_count;
    }
    return counted > 0 && (stacks > 0 ? counted * 4 >= lines : counted * 2 > lines);
}

/* The value after "key": in gProfiler's one line of JSON. */
static fr_str json_value(fr_str json, const char *quoted_key)
{
    size_t at = fr_str_find(json, quoted_key);
    fr_str rest = fr_str_trim_start(fr_str_split(fr_str_skip(json, at), ':').after);
    return fr_str_cut_prefix(&rest, "\"") ? fr_str_split(rest, '"').before : rest;
}

/* 2025-03-01T10:15:30.123456 as seconds, or 0. */
static double seconds_of(fr_str stamp)
{
    char text[20] = "";
    struct tm parts = {0};
    double fraction = 0;
    if (stamp.size < sizeof text - 1)
        return 0;
    memcpy(text, stamp.at, sizeof text - 1);
    if (!strptime(text, "%Y-%m-%dT%H:%M:%S", &parts))
        return 0;
    fr_str rest = fr_str_split(fr_str_skip(stamp, sizeof text - 1), '+').before;
    return (double)timegm(&parts) +
           (fr_parse_double(&fraction, rest) && fraction >= 0 && fraction < 1 ? fraction : 0);
}

static fr_status read_gprofiler_header(fr_folded_dialect *dialect, fr_reader *reader, fr_str json)
{
    bool indexed = fr_str_starts(json_value(json, "\"application_metadata_enabled\""), "true");
    dialect->has_index = indexed && !reader->options->verbatim;
    if (fr_str_has(json, "\"containers\""))
        dialect->process_column = indexed && !dialect->has_index ? 3 : 2;
    double start = seconds_of(json_value(json, "\"start_time\""));
    double end = seconds_of(json_value(json, "\"end_time\""));
    if (start > 0 && end > start && end - start < 1e9)
        reader->capture.duration_ns = (uint64_t)((end - start) * 1e9);
    if (start > 0 && start < 9e9)
        reader->capture.start_ns = (uint64_t)round(start * 1e6) * 1000;
    return fr_reader_set_host(reader, fr_str_take(json_value(json, "\"hostname\""), 255));
}

static void read_austin_mode(fr_folded_dialect *dialect, fr_str mode)
{
    bool of_memory = fr_str_starts(mode, "memory");
    dialect->unit = of_memory ? "bytes" : "microseconds";
    dialect->measure = of_memory                    ? FR_MEASURES_ALLOCATED
                       : fr_str_starts(mode, "cpu") ? FR_MEASURES_PROCESSOR
                                                    : FR_MEASURES_WALL;
}

fr_status fr_folded_dialect_of(fr_folded_dialect *out, fr_reader *reader)
{
    fr_str head;
    FR_TRY(fr_source_peek(reader->source, &head, FR_HEAD_BYTES));
    *out = (fr_folded_dialect){.unit = "samples", .may_have_two_counts = true};
    if (fr_str_starts(head, "# {"))
        FR_TRY(read_gprofiler_header(out, reader, fr_str_split(head, '\n').before));
    for (fr_str rest = whole_lines(head); rest.size > 0 && out->may_have_two_counts;) {
        fr_str line = fr_str_next_line(&rest);
        fr_decimal count;
        out->line_is_sample |= fr_str_starts(line, "# austin");
        if (out->line_is_sample && fr_str_cut_prefix(&line, "# mode: "))
            read_austin_mode(out, line);
        else if (!fr_folded_is_ignored(line) && rest.size > 0 &&
                 fr_folded_take_count(&count, &line, *out) == FR_NUMBER_OK)
            out->may_have_two_counts = fr_folded_take_count(&count, &line, *out) == FR_NUMBER_OK;
    }
    return FR_OK;
}
