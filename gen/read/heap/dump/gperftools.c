/* The heap profile of gperftools, which Go's text profiles and jemalloc 3 share. After the header
 * "heap profile: COUNTS @ KIND", each stack is a line "COUNTS @ 0xADDRESS ...". Go follows it with its
 * frames, as "#  0xADDRESS  FUNCTION+0xOFFSET  FILE:LINE" with tabs. dump.h describes the rest. */
#include "base/text/units.h"
#include "read/formats.h"
#include "read/heap/dump/dump.h"

typedef struct {
    fr_dump_counts header;
    uint64_t listed_bytes;
    bool is_exact;
    bool in_stack, has_go_frames; /* about the last line of counts */
    fr_strings go_frames;
    fr_u32s place_of_go_frame;
} gperftools;

static bool take_counts(fr_dump_counts *counts, fr_str *line)
{
    return fr_dump_take_counts(counts, line) && fr_str_is(fr_str_next_word(line), "@");
}

static bool is_stack(fr_str line)
{
    fr_dump_counts counts;
    return take_counts(&counts, &line);
}

static bool recognise(fr_str head)
{
    return fr_heap_has_header(head, fr_dump_is_gperftools_header) || fr_heap_has_header(head, is_stack) ||
           fr_heap_dump_is_symbolized(head);
}

static fr_status read_header(fr_heap_dump *dump, void *state, fr_str line)
{
    gperftools *g = state;
    line = fr_str_split(line, ':').after;
    if (!take_counts(&g->header, &line))
        return FR_READER_FAIL(dump->reader,
                              "expected \"heap profile: N: BYTES [N: BYTES] @ KIND\"; the file is damaged");
    fr_split kind = fr_str_split(fr_str_trim(line), '/');
    if (kind.found && !fr_parse_u64(&dump->rate, kind.after))
        return FR_READER_FAIL(dump->reader, "expected the sampling rate after \"/\"; the file is damaged");
    g->is_exact = fr_str_is(kind.before, "heapprofile");
    /* Go writes twice its rate, and names its frames. */
    if (kind.found && fr_str_is(kind.before, "heap")) {
        dump->rate /= 2;
        dump->needs_no_map = true;
    } else if (!g->is_exact) {
        /* tcmalloc's samples of the live heap fill the brackets with the same figures again. */
        dump->lacks_allocated = g->header.allocated.bytes == g->header.in_use.bytes;
    }
    return FR_OK;
}

static fr_status add_go_place(fr_heap_dump *dump, gperftools *g, fr_str text)
{
    fr_split columns = fr_str_split(text, '\t');
    fr_split location = fr_str_split_last(fr_str_trim(columns.after), ':');
    uint64_t line = 0;
    fr_frame_text frame = {.symbol = fr_str_split_last(columns.before, '+').before, .file = location.before};
    if (fr_parse_u64(&line, location.after) && line <= UINT32_MAX)
        frame.line = (uint32_t)line;
    fr_dump_place place = {0};
    FR_TRY(fr_dump_add_frame(dump, &place, &frame));
    FR_TRY(FR_PUSH(g->place_of_go_frame, (uint32_t)dump->places.count));
    return FR_PUSH(dump->places, place);
}

/* These take the place of the stack's addresses. Go leaves its allocator's frames out of them. */
static fr_status read_go_frame(fr_heap_dump *dump, gperftools *g, fr_str line)
{
    fr_str address = fr_str_next_word(&line);
    uint32_t id = 0;
    if (!g->in_stack || !fr_str_starts(address, "0x"))
        return FR_OK;
    line = fr_str_trim(line);
    FR_TRY(fr_strings_add(&g->go_frames, &id, line.size > 0 ? line : address));
    if (id == g->place_of_go_frame.count)
        FR_TRY(add_go_place(dump, g, g->go_frames.list.at[id]));
    fr_dump_stack *stack = &dump->stacks.at[dump->stacks.count - 1];
    if (!g->has_go_frames) {
        dump->locations.count = stack->first;
        stack->depth = 0;
        g->has_go_frames = true;
    }
    stack->depth++;
    return FR_PUSH(dump->locations, g->place_of_go_frame.at[id]);
}

static fr_status read_line(fr_heap_dump *dump, void *state, fr_str line)
{
    gperftools *g = state;
    fr_dump_counts counts;
    if (fr_str_cut_prefix(&line, "#"))
        return read_go_frame(dump, g, line);
    g->in_stack = false;
    g->has_go_frames = false;
    if (!take_counts(&counts, &line))
        return fr_reader_warn(dump->reader, "skipped a line that is no stack with its counts");
    g->listed_bytes = FR_MIN(g->listed_bytes + counts.in_use.bytes, FR_HEAP_MAX_BYTES);
    return fr_dump_add_stack(dump, &g->in_stack, line, counts);
}

/* gperftools writes into a buffer of fixed size, and leaves out the smallest stacks when that is full. */
static fr_status check_total(fr_heap_dump *dump, void *state)
{
    const gperftools *g = state;
    bool must_add_up = g->is_exact || dump->stacks.count == 0;
    if (!must_add_up || g->listed_bytes == g->header.in_use.bytes || dump->reader->capture.cut_short)
        return FR_OK;
    return fr_reader_warn(
        dump->reader, "the stacks hold %s bytes where the header says %s, so %s",
        fr_figure_count((double)g->listed_bytes).text, fr_figure_count((double)g->header.in_use.bytes).text,
        g->listed_bytes < g->header.in_use.bytes ? "some are missing" : "the file is damaged");
}

static fr_status read_gperftools(fr_reader *reader)
{
    static const fr_dump_dialect dialect = {"\"heap profile: ...\"", fr_dump_is_gperftools_header,
                                            read_header, read_line, check_total};
    gperftools g = {0};
    fr_status status = fr_heap_dump_read(reader, &dialect, &g);
    fr_strings_free(&g.go_frames);
    fr_free(g.place_of_go_frame.at);
    return status;
}

const fr_format fr_format_gperftools = {"gperftools", recognise, read_gperftools};
