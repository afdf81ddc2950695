/* DTrace's aggregations by stack, as in @[execname, ustack()] = count().
 *
 *     CPU     ID                    FUNCTION:NAME       headings and probe lines are skipped
 *       0  64091                        :tick-60s
 *
 *       bash                                            a plain key, if there is one
 *                   libc.so.1`read+0xa                  frames, leaf first
 *                                                       a blank line parts two stacks of one key
 *                   bash`main+0x1f
 *                    12                                 the total closes the record
 */
#include "read/formats.h"
#include "read/text/aggregation.h"
#include "symbols/names/spelling/signature.h"

enum { KEY_INDENT = 2, LONG_STACK_BYTES = 128 << 10 };

typedef struct {
    fr_aggregation map;
    fr_buffer held; /* a line that is a key if deeper lines follow, and otherwise a frame */
    bool in_histogram;
} dtrace_reader;

static const fr_metric_text samples = {{"samples", 7}, {"samples", 7}, FR_SAMPLED};

static bool is_integer(fr_str text)
{
    fr_str_cut_prefix(&text, "-");
    return fr_str_all(text, fr_is_digit);
}

/* Other frames exist, from language helpers, but every real stack has some of these. */
static bool is_native_frame(fr_str text)
{
    fr_str word = fr_str_next_word(&text);
    uint64_t address = 0;
    if (fr_str_starts(word, "0x") && text.size == 0)
        return fr_parse_hex(&address, word);
    return fr_str_split(word, '`').found && word.at[0] != '`';
}

static bool is_heading(fr_str text)
{
    return fr_str_is(fr_str_next_word(&text), "CPU") && fr_str_is(fr_str_next_word(&text), "ID") &&
           fr_str_is(fr_str_next_word(&text), "FUNCTION:NAME");
}

static bool is_probe_line(fr_str text)
{
    fr_str cpu = fr_str_next_word(&text);
    fr_str id = fr_str_next_word(&text);
    return is_integer(cpu) && is_integer(id) && fr_str_split(fr_str_next_word(&text), ':').found;
}

/* A key that follows the stack shares its line with the total. */
static bool is_key_and_total(fr_str text, fr_split *parts)
{
    *parts = fr_str_split_last(text, ' ');
    return parts->found && fr_str_ends(parts->before, "  ") && is_integer(parts->after);
}

static bool recognise(fr_str head)
{
    bool after_frame = false;
    size_t stack_bytes = 0;
    for (fr_split parts; head.size > 0;) {
        fr_str line = fr_str_next_line(&head);
        fr_str text = fr_str_trim(line);
        if (memchr(line.at, 0, line.size))
            return false;
        if (is_heading(text) || (after_frame && (is_integer(text) || is_key_and_total(text, &parts))))
            return true;
        /* Text that was folded from DTrace has the same names, but a count at the end of each line. */
        if (is_integer(fr_str_split_last(text, ' ').after))
            after_frame = false;
        else if (is_native_frame(text))
            after_frame = true;
        stack_bytes = after_frame && text.at != line.at ? stack_bytes + line.size : 0;
    }
    /* The first stack can be so long that its total lies beyond the head. */
    return stack_bytes >= LONG_STACK_BYTES;
}

/* frame = [module "`"] symbol ["+0x" offset] */
static void parse_frame(fr_frame_text *out, fr_str line)
{
    line = fr_without_offset(line);
    fr_split parts = fr_str_split(line, '`');
    *out = (fr_frame_text){.symbol = parts.found ? parts.after : line, .style = FR_STYLE_DTRACE};
    if (parts.found)
        out->module = parts.before;
}

/* Several keys on one line are padded apart. */
static fr_status add_keys(fr_aggregation *map, fr_str text)
{
    while ((text = fr_str_trim(text)).size > 0) {
        fr_str key = fr_str_take(text, fr_str_find(text, "  "));
        FR_TRY(fr_aggregation_add_key(map, key));
        text = fr_str_skip(text, key.size);
    }
    return FR_OK;
}

static fr_status release_held(dtrace_reader *dtrace, size_t next_indent)
{
    fr_str text = fr_buffer_str(&dtrace->held);
    dtrace->held.size = 0;
    if (text.size == 0)
        return FR_OK;
    return next_indent > KEY_INDENT ? add_keys(&dtrace->map, text)
                                    : fr_aggregation_add_frame(&dtrace->map, text);
}

static fr_status skip_unindented(dtrace_reader *dtrace, fr_str text)
{
    if (fr_str_starts(text, "dtrace:") && fr_str_has(text, " drop"))
        return fr_reader_warn(dtrace->map.reader,
                              "DTrace dropped data here; record with a larger buffer, as in -x aggsize=64m");
    return FR_OK;
}

static fr_status start_histogram(dtrace_reader *dtrace)
{
    dtrace->in_histogram = true;
    fr_aggregation_drop(&dtrace->map);
    return fr_reader_warn(dtrace->map.reader, "skipped a histogram; aggregate with count() or sum()");
}

static fr_status read_line(dtrace_reader *dtrace, fr_str line)
{
    fr_aggregation *map = &dtrace->map;
    size_t indent = line.size - fr_str_trim_start(line).size;
    fr_str text = fr_str_trim(line);
    fr_split parts;
    dtrace->in_histogram = dtrace->in_histogram && fr_str_split(text, '|').found;
    if (text.size == 0 || dtrace->in_histogram)
        return FR_OK;
    if (is_integer(text) && (indent > 0 || fr_aggregation_is_open(map))) {
        FR_TRY(release_held(dtrace, indent));
        return fr_aggregation_close(map, &samples, text);
    }
    if (is_native_frame(text) && text.at[0] != '#') {
        FR_TRY(release_held(dtrace, indent));
        return fr_aggregation_add_frame(map, text);
    }
    if (indent == 0 || is_probe_line(text) || is_heading(text))
        return skip_unindented(dtrace, text);
    FR_TRY(release_held(dtrace, indent));
    if (fr_str_starts(text, "value ") && fr_str_has(text, "- Distribution -"))
        return start_histogram(dtrace);
    if (is_key_and_total(text, &parts)) {
        if (map->stack.count == 0) {
            fr_aggregation_drop(map);
            return fr_reader_warn(map->reader, "skipped a total that has no stack");
        }
        FR_TRY(add_keys(map, parts.before));
        return fr_aggregation_close(map, &samples, parts.after);
    }
    if (indent > KEY_INDENT && !is_integer(fr_str_split(text, ' ').before))
        return fr_aggregation_add_frame(map, text);
    if (indent > KEY_INDENT)
        return add_keys(map, text);
    fr_buffer_add(&dtrace->held, text);
    return dtrace->held.status;
}

static fr_status read_lines(dtrace_reader *dtrace)
{
    fr_reader *reader = dtrace->map.reader;
    for (fr_str line; fr_reader_next_line(reader, &line);)
        FR_TRY(read_line(dtrace, line));
    FR_TRY(reader->status);
    if (dtrace->map.lines.list.count == 0)
        return FR_READER_FAIL(reader,
                              "there is no DTrace stack in it; aggregate as in @[ustack()] = count()");
    if (dtrace->map.stack.count > 0 || (dtrace->held.size > 0 && !reader->line_is_whole))
        return fr_reader_cut_short(reader, "the file is cut short: its last stack has no total");
    return FR_OK;
}

static fr_status read_dtrace(fr_reader *reader)
{
    dtrace_reader dtrace = {fr_aggregation_of(reader, parse_frame)};
    fr_status status = read_lines(&dtrace);
    fr_aggregation_free(&dtrace.map);
    fr_buffer_free(&dtrace.held);
    return status;
}

const fr_format fr_format_dtrace = {"dtrace", recognise, read_dtrace};
