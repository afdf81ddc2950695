/* jemalloc's heap profile. After "heap_v2/RATE", each stack is a line "@ 0xADDRESS ...", then its counts over
 * all threads, "t*: COUNTS", then the same for each thread. The counts above the first stack are not the
 * stacks' sum. dump.h describes the rest. */
#include "read/formats.h"
#include "read/heap/dump/dump.h"

typedef enum { BETWEEN_STACKS, AWAITING_COUNTS, SKIPPING } position;

static bool is_total(fr_str line)
{
    fr_dump_counts counts;
    return fr_str_cut_prefix(&line, "t*:") && fr_dump_take_counts(&counts, &line);
}

static bool recognise(fr_str head)
{
    /* The table of symbols may fill the head, and is then taken for jeprof's. */
    if (fr_heap_dump_is_symbolized(head))
        return !fr_str_has(head, "\nheap profile:");
    return fr_heap_has_header(head, fr_dump_is_jemalloc_header) || fr_heap_has_header(head, is_total);
}

static fr_status read_header(fr_heap_dump *dump, void *state, fr_str line)
{
    *(position *)state = SKIPPING;
    if (!fr_parse_u64(&dump->rate, fr_str_split(line, '/').after))
        return FR_READER_FAIL(dump->reader,
                              "expected the sampling rate after \"heap_v2/\"; the file is damaged");
    return FR_OK;
}

static fr_status end_stack(fr_heap_dump *dump, void *state)
{
    if (*(position *)state != AWAITING_COUNTS)
        return FR_OK;
    dump->stacks.count--;
    return fr_reader_warn(dump->reader, "skipped a stack that has no counts");
}

static fr_status read_line(fr_heap_dump *dump, void *state, fr_str line)
{
    position *at = state;
    fr_dump_counts counts = {0};
    if (fr_str_cut_prefix(&line, "@")) {
        bool added = false;
        FR_TRY(end_stack(dump, at));
        FR_TRY(fr_dump_add_stack(dump, &added, line, counts));
        *at = added ? AWAITING_COUNTS : SKIPPING;
        return FR_OK;
    }
    if (fr_str_cut_prefix(&line, "t*:") && fr_dump_take_counts(&counts, &line)) {
        position was = *at;
        *at = BETWEEN_STACKS;
        if (was == AWAITING_COUNTS)
            dump->stacks.at[dump->stacks.count - 1].counts = counts;
        return was == BETWEEN_STACKS ? fr_reader_warn(dump->reader, "skipped counts that have no stack")
                                     : FR_OK;
    }
    if (fr_str_starts(line, "#") || (line.size > 1 && line.at[0] == 't' && fr_is_digit(line.at[1])))
        return FR_OK;
    return fr_reader_warn(dump->reader, "skipped a line that is not jemalloc's");
}

static fr_status read_jemalloc(fr_reader *reader)
{
    static const fr_dump_dialect dialect = {"jemalloc's \"heap_v2/RATE\"", fr_dump_is_jemalloc_header,
                                            read_header, read_line, end_stack};
    position at = SKIPPING;
    return fr_heap_dump_read(reader, &dialect, &at);
}

const fr_format fr_format_jemalloc = {"jemalloc", recognise, read_jemalloc};
