/* What bcc's profile, offcputime and stackcount print without -f.
 *
 *     Sampling at 49 Hertz of all threads ...     the banner tells the tool, and so what is counted
 *         vfs_read+0x99 [kernel]                  frames, leaf first; address, offset and module are optional
 *         --                                      with -d, between the kernel's stack and the user's
 *         read+0x12 [libc.so.6]
 *         -                dd (4200)              in stackcount "dd [4200]", or nothing
 *             40
 */
#include "base/text/text.h"
#include "read/formats.h"
#include "read/text/aggregation.h"
#include "symbols/names/classify.h"
#include "symbols/names/spelling/signature.h"

typedef enum { PROFILE, OFFCPUTIME, STACKCOUNT, UNKNOWN_TOOL } tool;

typedef struct {
    fr_aggregation map;
    tool tool;
    bool has_kernel_end; /* the open record had its "--" */
} bcc_reader;

static tool tool_of(fr_str banner)
{
    if (fr_str_starts(banner, "Sampling at "))
        return PROFILE;
    if (fr_str_starts(banner, "Tracing off-CPU time (us) "))
        return OFFCPUTIME;
    return fr_str_starts(banner, "Tracing ") && fr_str_has(banner, " functions for \"") ? STACKCOUNT
                                                                                        : UNKNOWN_TOOL;
}

/* Takes the id off the line that names the task, and leaves the name. */
static bool cut_task(fr_str *text, uint32_t *id, tool from)
{
    fr_str rest = *text;
    bool found = from == STACKCOUNT ? fr_str_cut_suffix(&rest, "]") && fr_cut_number(&rest, " [", id)
                                    : fr_str_cut_prefix(&rest, "-               ") &&
                                          fr_str_cut_suffix(&rest, ")") && fr_cut_number(&rest, " (", id);
    *text = found ? fr_str_trim(rest) : *text;
    return found;
}

static bool recognise(fr_str head)
{
    enum { ENOUGH_LINES = 1000 };
    bool after_banner = false;
    for (size_t lines = 0; lines < ENOUGH_LINES && head.size > 0; lines++) {
        fr_str line = fr_str_next_line(&head);
        fr_str text = fr_str_trim(line);
        if (cut_task(&text, NULL, UNKNOWN_TOOL) ||
            (after_banner && text.at > line.at && fr_str_all(text, fr_is_digit)))
            return true;
        after_banner |= tool_of(text) != UNKNOWN_TOOL;
    }
    return false;
}

/* Under Python 3, some versions print names as b'name'. */
static fr_str without_quotes(fr_str text)
{
    fr_str inside = text;
    return fr_str_cut_prefix(&inside, "b'") && fr_str_cut_suffix(&inside, "'") ? inside : text;
}

/* frame = [["0x"] address " "] symbol ["+0x" offset] [" [" module "]"] */
static void parse_frame(fr_frame_text *out, fr_str line)
{
    enum { ADDRESS_COLUMNS = 16 };
    *out = (fr_frame_text){.style = FR_STYLE_SYMBOL};
    fr_str address = line;
    fr_str_cut_prefix(&address, "0x");
    if (fr_char_at(address, ADDRESS_COLUMNS) == ' ' &&
        fr_str_all(fr_str_trim_end(fr_str_take(address, ADDRESS_COLUMNS)), fr_is_hex))
        line = fr_str_trim(fr_str_skip(address, ADDRESS_COLUMNS));
    line = without_quotes(line);
    fr_split module = fr_str_split_last(line, '[');
    if (fr_str_cut_suffix(&module.before, " ") && fr_str_cut_suffix(&module.after, "]") &&
        !fr_str_starts(module.after, "clone ")) {
        line = module.before;
        out->module = fr_str_is(module.after, "kernel") ? FR_STR("[kernel.kallsyms]") : module.after;
    }
    out->symbol = fr_without_offset(line);
}

static void mark_kernel(fr_aggregation *map, size_t count)
{
    for (size_t i = 0; i < count; i++)
        map->stack.at[i].in_kernel = true;
}

/* Without -d, the kernel's stack ends at the last frame that is known to be the kernel's. */
static void find_kernel(fr_aggregation *map)
{
    for (size_t count = map->stack.count; count > 0; count--) {
        fr_frame_text frame;
        parse_frame(&frame, map->lines.list.at[map->stack.at[count - 1].line]);
        if (fr_str_is(frame.module, "[kernel.kallsyms]") ||
            fr_kernel_flags(frame.symbol) & FR_FUNCTION_KERNEL_ENTRY) {
            mark_kernel(map, count);
            return;
        }
    }
}

static fr_status close_record(bcc_reader *bcc, fr_str total)
{
    fr_metric_text metric = {FR_STR("samples"), FR_STR("samples"), FR_SAMPLED};
    if (bcc->tool == OFFCPUTIME)
        metric = (fr_metric_text){FR_STR("offcpu-time"), FR_STR("microseconds"), FR_SAMPLED};
    else if (bcc->tool == STACKCOUNT)
        metric = (fr_metric_text){FR_STR("calls"), FR_STR("count"), FR_EXACT, .measure = FR_MEASURES_EVENTS};
    if (!bcc->has_kernel_end)
        find_kernel(&bcc->map);
    bcc->has_kernel_end = false;
    bcc->map.totals_are_counts = bcc->tool == PROFILE || bcc->tool == STACKCOUNT;
    return fr_aggregation_close(&bcc->map, &metric, total);
}

static fr_status read_unindented(bcc_reader *bcc, fr_str text)
{
    if (tool_of(text) != UNKNOWN_TOOL)
        bcc->tool = tool_of(text);
    return fr_str_starts(text, "WARNING: ")
               ? fr_reader_warn(bcc->map.reader, "bcc lost some stacks; record with a larger "
                                                 "--stack-storage-size or --hash-storage-size")
               : FR_OK;
}

static fr_status read_line(bcc_reader *bcc, fr_str line)
{
    fr_aggregation *map = &bcc->map;
    fr_str text = fr_str_trim(line);
    uint32_t id = 0;
    if (text.size == 0 && fr_aggregation_is_open(map) && map->reader->line_is_whole) {
        fr_aggregation_drop(map);
        return fr_reader_warn(map->reader, "skipped the stack above, which has no count");
    }
    if (text.size == 0 || text.at == line.at)
        return read_unindented(bcc, text);
    if (fr_str_all(text, fr_is_digit))
        return close_record(bcc, text);
    if (fr_str_is(text, "--")) {
        mark_kernel(map, map->stack.count);
        bcc->has_kernel_end = true;
        return FR_OK;
    }
    if (!cut_task(&text, &id, bcc->tool))
        return fr_aggregation_add_frame(map, text);
    *(bcc->tool == OFFCPUTIME ? &map->tid : &map->pid) = id;
    return fr_aggregation_add_key(map, without_quotes(text));
}

static fr_status read_lines(bcc_reader *bcc)
{
    fr_reader *reader = bcc->map.reader;
    for (fr_str line; fr_reader_next_line(reader, &line);)
        FR_TRY(read_line(bcc, line));
    FR_TRY(reader->status);
    return fr_aggregation_is_open(&bcc->map)
               ? fr_reader_cut_short(reader, "the file is cut short: its last stack has no count")
               : FR_OK;
}

static fr_status read_bcc(fr_reader *reader)
{
    bcc_reader bcc = {fr_aggregation_of(reader, parse_frame), UNKNOWN_TOOL};
    fr_status status = read_lines(&bcc);
    fr_aggregation_free(&bcc.map);
    return status;
}

const fr_format fr_format_bcc = {"bcc", recognise, read_bcc};
