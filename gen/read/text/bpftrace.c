/* bpftrace's maps by stack, as in @[kstack, ustack, comm] = count().
 *
 *     @[
 *         vfs_read+153            a stack starts on a new line, leaf first, and may be empty
 *     ,
 *         read+18
 *         main+40
 *     , cat]: 3                   the parts of the key are joined by commas
 *
 * A key may also be a tuple, (a, b), or a record, { .k = a, .c = b }.
 */
#include "base/text/text.h"
#include "read/formats.h"
#include "read/text/aggregation.h"
#include "symbols/names/classify.h"

typedef struct {
    fr_aggregation map;
    fr_strings names;   /* of the maps that have stacks */
    fr_buffer name;     /* of the open record's map */
    size_t stack_start; /* in map.stack, of the key's latest stack */
    bool in_record, in_histogram;
    bool has_stack; /* the open record has one, perhaps empty */
} bpftrace_reader;

/* Takes "@name[" off the front, and gives "@name". */
static bool cut_map_name(fr_str *name, fr_str *line)
{
    if (!fr_str_starts(*line, "@"))
        return false;
    size_t size = 1 + fr_span(fr_str_skip(*line, 1), fr_is_word_char);
    *name = fr_str_take(*line, size);
    *line = fr_str_skip(*line, size);
    return fr_str_cut_prefix(line, "[");
}

static bool recognise(fr_str head)
{
    for (fr_str name; head.size > 0;) {
        fr_str line = fr_str_trim(fr_str_next_line(&head));
        if (cut_map_name(&name, &line) && (line.size == 0 || fr_str_is(line, "(") || fr_str_ends(line, ",") ||
                                           fr_str_ends(line, " =") || fr_str_has(line, "]: ")))
            return true;
    }
    return false;
}

/* Takes "@file:line" off the end. A symbol's version has an @ too, and a path may. */
static void cut_place(fr_frame_text *out, fr_str *text)
{
    fr_str rest = *text;
    uint32_t line = 0;
    if (!fr_cut_number(&rest, ":", &line))
        return;
    size_t chosen = FR_NOT_FOUND;
    for (size_t at = 0; at < rest.size; at++) {
        if (rest.at[at] != '@')
            continue;
        fr_str before = fr_str_take(rest, at);
        bool is_sure = fr_char_at(rest, at + 1) == '/' || fr_cut_number(&before, "+", NULL);
        chosen = is_sure || chosen == FR_NOT_FOUND ? at : chosen;
        if (is_sure)
            break;
    }
    if (chosen == FR_NOT_FOUND || chosen == 0)
        return;
    out->file = fr_str_skip(rest, chosen + 1);
    out->at_line = line;
    *text = fr_str_take(rest, chosen);
}

/* frame = [address " "] ["[inlined] "] (symbol ["+" offset] ["@" file ":" line] | "0x" address) [" (" dso
 * ")"] Only the perf mode has the address in front and the DSO. The raw mode has only the address, without
 * 0x. */
static void parse_frame(fr_frame_text *out, fr_str line)
{
    *out = (fr_frame_text){.style = FR_STYLE_SYMBOL};
    fr_split address = fr_str_split(line, ' ');
    if (address.found && address.before.size >= 4 && fr_str_all(address.before, fr_is_hex)) {
        if (address.before.size == 16 && fr_str_starts(address.before, "ffff"))
            out->kind = FR_KIND_KERNEL;
        fr_split module = fr_str_split_brackets(fr_str_trim_start(address.after));
        line = module.before;
        if (fr_str_is(module.after, "inlined"))
            out->kind = FR_KIND_INLINED;
        else
            out->module = module.after;
    }
    bool is_raw = line.size >= 6 && fr_str_all(line, fr_is_hex) && !fr_str_all(line, fr_is_letter);
    if (is_raw || fr_str_is(line, "<unwind failure>"))
        return;
    if (fr_str_cut_prefix(&line, "[inlined] "))
        out->kind = FR_KIND_INLINED;
    cut_place(out, &line);
    fr_cut_number(&line, "+", NULL);
    out->symbol = line;
}

/* Different maps hold different things, which must not be added. The first is "samples". */
static fr_status close_record(bpftrace_reader *bpf, fr_str total)
{
    bpf->in_record = false;
    bpf->in_histogram = total.size == 0;
    if (!bpf->has_stack) {
        fr_aggregation_drop(&bpf->map);
        return bpf->in_histogram ? FR_OK
                                 : fr_reader_warn(bpf->map.reader, "skipped a map entry that has no stack; "
                                                                   "put kstack or ustack in its key");
    }
    fr_metric_text metric = {FR_STR("samples"), FR_STR("samples"), FR_SAMPLED};
    if (fr_str_all(total, fr_is_digit))
        FR_TRY(fr_strings_add(&bpf->names, &metric.rank, fr_buffer_str(&bpf->name)));
    if (metric.rank > 0) {
        metric.name = bpf->names.list.at[metric.rank];
        metric.unit = FR_STR("count");
    }
    return fr_aggregation_close(&bpf->map, &metric, total);
}

/* Nothing says which stack is the kernel's, but on Linux that one starts at one of a few entry points. */
static void end_stack(bpftrace_reader *bpf)
{
    fr_aggregation *map = &bpf->map;
    size_t end = map->stack.count;
    fr_frame_text outermost = {0};
    if (end > bpf->stack_start)
        parse_frame(&outermost, map->lines.list.at[map->stack.at[end - 1].line]);
    bool in_kernel = fr_kernel_flags(outermost.symbol) & FR_FUNCTION_KERNEL_ENTRY;
    for (; bpf->stack_start < end; bpf->stack_start++)
        map->stack.at[bpf->stack_start].in_kernel = in_kernel;
}

/* Without the brackets of a tuple or a record, and the name of a record's field. A process may be called
 * (sd-pam). */
static fr_str plain_key(fr_str key)
{
    enum { DEEPEST_NESTING = 4 };
    for (int depth = 0; depth < DEEPEST_NESTING; depth++) {
        key = fr_str_trim(key);
        bool is_enclosed = fr_str_has(key, "(") && fr_str_has(key, ")");
        if (!is_enclosed && !fr_str_cut_prefix(&key, "("))
            fr_str_cut_suffix(&key, ")");
        if (!fr_str_cut_prefix(&key, "{ ") && (fr_str_is(key, "}") || fr_str_ends(key, " }")))
            key.size--;
        fr_str rest = fr_str_skip(key, 1 + fr_span(fr_str_skip(key, 1), fr_is_word_char));
        if (fr_str_starts(key, ".") && fr_str_cut_prefix(&rest, " ="))
            key = rest;
    }
    return fr_str_trim(key);
}

/* The text between two stacks, or at either end of the key. An empty part is where a stack stands. */
static fr_status read_key_text(bpftrace_reader *bpf, fr_str text)
{
    end_stack(bpf);
    fr_split end = fr_str_split_last(text, ']');
    bool closes = end.found && fr_str_cut_prefix(&end.after, ":");
    fr_split parts = {.after = closes ? end.before : text, .found = true};
    while (parts.found) {
        parts = fr_str_split(parts.after, ',');
        fr_str key = plain_key(parts.before);
        bpf->has_stack = bpf->has_stack || key.size == 0;
        if (key.size > 0)
            FR_TRY(fr_aggregation_add_key(&bpf->map, key));
    }
    return closes ? close_record(bpf, fr_str_trim(end.after)) : FR_OK;
}

static fr_status open_record(bpftrace_reader *bpf, fr_str name, fr_str rest)
{
    if (bpf->in_record)
        FR_TRY(fr_reader_warn(bpf->map.reader, "skipped the stack above, which has no \"]: COUNT\""));
    fr_aggregation_drop(&bpf->map);
    bpf->in_record = true;
    bpf->has_stack = false;
    bpf->stack_start = 0;
    bpf->name.size = 0;
    fr_buffer_add(&bpf->name, name);
    FR_TRY(bpf->name.status);
    return read_key_text(bpf, rest);
}

static fr_status skip_line(bpftrace_reader *bpf, fr_str text)
{
    if (fr_str_starts(text, "@") && !bpf->map.reader->line_is_whole && !fr_str_has(text, ": "))
        return fr_reader_cut_short(bpf->map.reader, "the file is cut short: it ends in the name of a map");
    if (fr_str_starts(text, "@")) {
        bpf->in_histogram = fr_str_ends(text, ":");
        return FR_OK;
    }
    fr_str_cut_prefix(&text, "^C");
    if (text.size == 0 || fr_str_starts(text, "Attaching ") || fr_str_starts(text, "Attached ") ||
        (bpf->in_histogram && fr_str_ends(text, "|")))
        return FR_OK;
    if (fr_str_starts(text, "Lost "))
        return fr_reader_warn(bpf->map.reader, "bpftrace lost events here");
    return fr_reader_warn(bpf->map.reader, "skipped a line that is part of no map");
}

static fr_status read_line(bpftrace_reader *bpf, fr_str line)
{
    fr_str text = fr_str_trim(line);
    fr_str rest = text;
    fr_str name;
    if (cut_map_name(&name, &rest))
        return open_record(bpf, name, rest);
    if (text.size == 0 || !bpf->in_record)
        return skip_line(bpf, text);
    if (strchr(",])}", text.at[0]))
        return read_key_text(bpf, text);
    return fr_aggregation_add_frame(&bpf->map, text);
}

static fr_status read_lines(bpftrace_reader *bpf)
{
    fr_reader *reader = bpf->map.reader;
    for (fr_str line; fr_reader_next_line(reader, &line);)
        FR_TRY(read_line(bpf, line));
    FR_TRY(reader->status);
    if (bpf->in_record)
        return fr_reader_cut_short(reader, "the file is cut short: its last stack has no count");
    return FR_OK;
}

static fr_status read_bpftrace(fr_reader *reader)
{
    bpftrace_reader bpf = {fr_aggregation_of(reader, parse_frame)};
    fr_status status = read_lines(&bpf);
    fr_aggregation_free(&bpf.map);
    fr_strings_free(&bpf.names);
    fr_buffer_free(&bpf.name);
    return status;
}

const fr_format fr_format_bpftrace = {"bpftrace", recognise, read_bpftrace};
