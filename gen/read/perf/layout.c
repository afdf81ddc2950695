#include "read/perf/layout.h"

enum { ENOUGH_LINES = 400 };

/* Of the lines at the start of a file. */
typedef struct {
    size_t timed, with_fields, untimed, one_liners, own_frames, frames, frames_with_dso, tabbed_frames, gaps,
        counts;
} line_counts;

/* Pasted files lose the tab, so a frame without one needs a DSO, or an indent and no look of a header. */
static bool is_frame(fr_perf_frame *frame, fr_str line)
{
    if (!fr_perf_frame_of(frame, line))
        return false;
    if (line.at[0] == '\t')
        return true;
    fr_perf_header header;
    fr_str rest = line;
    fr_str_next_word(&rest);
    /* A process may be called "dd" or "cc1": then the real frame comes later in the line. */
    if (fr_perf_timed_header(&header, line) ||
        (fr_perf_tail_frame(rest).size > 0 && fr_perf_tail_frame(rest).size < rest.size))
        return false;
    return frame->has_dso || (line.at[0] == ' ' && fr_str_trim(rest).size > 0);
}

static bool is_untimed_header(fr_perf_header *header, fr_perf_layout layout, fr_str line, fr_str rest,
                              bool in_chain)
{
    fr_perf_untimed_header(header, line);
    if (!fr_perf_is_sample(header))
        return true;
    bool has_id = fr_perf_task_of(header->task).has_id;
    fr_perf_frame frame;
    fr_str next = fr_str_next_line(&rest);
    bool chain_follows = is_frame(&frame, next);
    bool own_frame = fr_perf_frame_of(&frame, fr_perf_tail_frame(header->tail));
    /* Files of different layouts can be joined, but in the middle of a chain this is a log line. */
    if (layout.timed)
        return has_id && !in_chain && (chain_follows || (own_frame && frame.has_dso));
    if (layout.headerless || (line.at[0] == '#' && !has_id))
        return false;
    return own_frame ||
           (has_id &&
            (header->event.size > 0 || chain_follows || (next.size == 0 && fr_str_ends(line, " ")))) ||
           (chain_follows && !in_chain);
}

fr_perf_line_kind fr_perf_classify(fr_perf_header *header, fr_perf_layout layout, fr_str line, fr_str rest,
                                   bool in_chain)
{
    fr_perf_frame frame;
    if (fr_str_trim_start(line).size == 0)
        return FR_PERF_BLANK;
    if (line.at[0] != '\t' && fr_perf_timed_header(header, line)) {
        /* A process name has at most 15 bytes, which tells it from a comment that quotes a time. */
        if (line.at[0] != '#' || fr_perf_task_of(header->task).comm.size <= 15)
            return FR_PERF_HEADER;
    }
    if (in_chain && line.at[0] != '\t' && !layout.flat && fr_str_trim(fr_perf_without_extras(line)).size == 0)
        return FR_PERF_BLANK;
    if (fr_perf_is_listing(line))
        return FR_PERF_COMMENT;
    if (is_frame(&frame, line))
        return FR_PERF_FRAME;
    if (line.at[0] != '\t' && !fr_str_starts(line, "# ") &&
        is_untimed_header(header, layout, line, rest, in_chain))
        return FR_PERF_HEADER;
    return line.at[0] == '#' ? FR_PERF_COMMENT : FR_PERF_JUNK;
}

static bool ends_in_count(fr_str line)
{
    fr_split parts = fr_str_split_last(fr_str_trim_end(line), ' ');
    return parts.found && fr_str_all(parts.after, fr_is_digit);
}

static line_counts count_lines(fr_str rest)
{
    line_counts seen = {0};
    bool in_chain = false;
    while (rest.size > 0 && seen.timed + seen.untimed + seen.frames < ENOUGH_LINES) {
        fr_str line = fr_str_next_line(&rest);
        fr_perf_header header;
        fr_perf_frame frame = {0};
        fr_perf_line_kind kind = fr_perf_classify(&header, (fr_perf_layout){0}, line, rest, in_chain);
        if (kind == FR_PERF_HEADER) {
            bool own_frame = fr_perf_frame_of(&frame, fr_perf_tail_frame(header.tail));
            seen.one_liners += own_frame && !header.has_time && frame.symbol.size > 0 && !ends_in_count(line);
            seen.own_frames += own_frame;
            seen.timed += header.has_time;
            seen.with_fields +=
                header.has_time &&
                (header.event.size > 0) + header.has_period + fr_perf_task_of(header.task).has_id >= 2;
            seen.untimed += !header.has_time;
        } else if (kind == FR_PERF_FRAME) {
            fr_perf_frame_of(&frame, line);
            seen.frames++;
            seen.tabbed_frames += line.at[0] == '\t' && !ends_in_count(line);
        }
        seen.frames_with_dso += frame.has_dso;
        seen.gaps += kind == FR_PERF_BLANK && in_chain && rest.size > 0;
        seen.counts +=
            kind != FR_PERF_COMMENT && ends_in_count(line) && !(kind == FR_PERF_HEADER && header.has_time);
        if (kind != FR_PERF_JUNK && kind != FR_PERF_COMMENT)
            in_chain = kind != FR_PERF_BLANK;
        if (seen.counts > ENOUGH_LINES)
            break;
    }
    return seen;
}

bool fr_perf_recognise(fr_str head)
{
    line_counts seen = count_lines(head);
    /* Logs have times too, as the JVM's "12.345: [GC". */
    size_t headers = seen.frames + seen.own_frames > 0 ? seen.timed : seen.with_fields;
    size_t signs = headers + FR_MAX(seen.tabbed_frames + seen.one_liners, seen.frames_with_dso);
    /* Headers without a time may end in a number, but each of those has frames. */
    return signs > 0 && signs * 4 >= seen.counts;
}

fr_perf_layout fr_perf_layout_of(fr_str head)
{
    line_counts seen = count_lines(head);
    fr_perf_layout layout = {.timed = seen.timed > 0 && seen.timed >= seen.untimed,
                             .frameless = seen.frames + seen.own_frames == 0,
                             .lacks_dsos = seen.frames_with_dso == 0 && seen.frames + seen.own_frames > 1};
    /* A log line above the first frame looks like a header, and a real one stands above every chain. */
    layout.headerless = seen.timed == 0 && seen.frames > 0 && seen.untimed * 2 <= seen.gaps;
    layout.flat = layout.headerless && seen.tabbed_frames == 0 && seen.gaps == 0;
    return layout;
}
