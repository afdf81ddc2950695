/* Groups the lines of a block of perf script into samples. */
#include "read/perf/chain.h"

#include "read/perf/events.h"

typedef struct {
    fr_perf_input *input;
    fr_worker *worker;
    fr_batch *batch;
    fr_perf_chains *chains;
    fr_str rest;
    const char *suspect_until; /* the lines before this are to be taken one by one */

    /* The sample that is being read. */
    bool open, skipped;
    fr_record record;
    size_t first_frame;
    uint32_t process;
    fr_str own_frame; /* the header's, which counts only if no chain follows */
    bool has_chain;
} parser;

/* From `start` to the end of the line just taken, and the source line too if one comes next. */
static fr_str take_frame_key(parser *p, const char *start)
{
    fr_str after = p->rest;
    fr_perf_frame unused = {0};
    if (fr_str_starts(after, "  ") && fr_perf_source_line(&unused, fr_str_next_line(&after))) {
        p->rest = after;
        p->batch->line_count++;
    }
    return (fr_str){start, (size_t)(p->rest.at - start)};
}

/* The fast way, for frames that start with a tab and have no source line. */
static fr_status take_chain(parser *p)
{
    size_t before = p->rest.size;
    if (p->rest.at >= p->suspect_until && fr_str_starts(p->rest, "\t"))
        FR_TRY(fr_perf_add_chain(p->chains, &p->rest, &p->suspect_until));
    p->has_chain |= p->rest.size < before;
    return FR_OK;
}

static fr_status find_task(parser *p, uint32_t *memo, fr_str text)
{
    fr_fingerprint key = fr_fingerprint_of(text, FR_TASK_MEMO);
    *memo = fr_memos_find(&p->worker->memos, key);
    if (*memo != FR_NONE)
        return FR_OK;
    fr_blocks *blocks = &p->input->blocks;
    fr_perf_task task = fr_perf_task_of(text);
    uint32_t values[2] = {0, FR_NONE};
    if (task.comm.size > 0) {
        fr_frame_text frame = {.symbol = task.comm, .kind = FR_KIND_PROCESS, .style = FR_STYLE_PROCESS};
        FR_TRY(fr_blocks_add_frame(blocks, &values[1], &frame));
    }
    fr_blocks_lock(blocks);
    fr_status status = fr_profile_add_thread(blocks->reader->profile, &values[0], blocks->reader->run,
                                             task.pid, task.tid, task.comm);
    fr_blocks_unlock(blocks);
    return status ?: fr_memos_add(&p->worker->memos, memo, key, values, FR_LENGTH(values));
}

static fr_status find_event(parser *p, uint32_t *event, fr_str text)
{
    fr_fingerprint key = fr_fingerprint_of(text, FR_EVENT_MEMO);
    *event = fr_memos_find(&p->worker->memos, key);
    if (*event != FR_NONE)
        return FR_OK;
    fr_blocks_lock(&p->input->blocks);
    fr_status status = fr_strings_add(&p->input->events, event, text);
    fr_blocks_unlock(&p->input->blocks);
    return status ?: fr_memos_alias(&p->worker->memos, key, *event);
}

/* "PERF_RECORD_LOST lost 17" */
static fr_status note_lost(parser *p, fr_str tail)
{
    fr_record record = {.line = p->batch->line_count, .fields[FR_PERF_FLAGS] = FR_PERF_LOST};
    if (!fr_parse_u64(&record.values[0].digits, fr_str_split_last(fr_str_trim_end(tail), ' ').after))
        record.values[0].digits = 1;
    return FR_PUSH(p->batch->records, record);
}

static fr_status open_sample(parser *p, const fr_perf_header *header)
{
    p->open = true;
    p->has_chain = false;
    p->first_frame = p->batch->frames.count;
    p->own_frame = (fr_str){0};
    p->skipped = !fr_perf_is_sample(header);
    if (p->skipped)
        return fr_str_starts(header->event, "PERF_RECORD_LOST") ? note_lost(p, header->tail) : FR_OK;

    uint32_t memo = 0;
    uint32_t event = 0;
    size_t count = 0;
    FR_TRY(find_task(p, &memo, header->task));
    FR_TRY(find_event(p, &event, header->event));
    const uint32_t *task = fr_memo_values(&p->worker->memos, &memo, &count);
    p->process = task[count - 1];
    p->record = (fr_record){.line = p->batch->line_count,
                            .fields = {task[0], event, header->has_period ? FR_PERF_HAS_PERIOD : 0},
                            .values = {{header->has_period ? header->period : 1, 0}},
                            .time_ns = header->has_time && fr_perf_is_time(header->time_ns) ? header->time_ns
                                                                                            : FR_NO_TIME};
    fr_str frame = fr_str_starts(p->rest, "\t") ? (fr_str){0} : fr_perf_tail_frame(header->tail);
    if (frame.size > 0)
        p->own_frame = take_frame_key(p, frame.at);
    return FR_OK;
}

static void drop_sample(parser *p)
{
    if (p->open)
        p->batch->frames.count = p->first_frame;
    p->open = false;
}

static fr_status close_sample(parser *p)
{
    if (!p->open || p->skipped) {
        drop_sample(p);
        return FR_OK;
    }
    p->open = false;
    if (!p->has_chain && p->own_frame.size > 0)
        FR_TRY(fr_perf_add_frame(p->chains, p->own_frame));
    if (p->process != FR_NONE)
        FR_TRY(FR_PUSH(p->batch->frames, p->process));
    p->record.frame_count = (uint32_t)(p->batch->frames.count - p->first_frame);
    return FR_PUSH(p->batch->records, p->record);
}

static fr_status take_frame(parser *p, fr_str line)
{
    fr_perf_layout layout = p->input->layout;
    if (layout.flat)
        FR_TRY(close_sample(p));
    if (!p->open && layout.headerless)
        FR_TRY(open_sample(p, &(fr_perf_header){0}));
    if (!p->open) {
        FR_TRY(fr_batch_warn(p->batch, "skipped a frame that has no sample header above it", false));
        take_frame_key(p, line.at);
        return FR_OK;
    }
    p->has_chain = true;
    return fr_perf_add_frame(p->chains, take_frame_key(p, line.at));
}

/* A last line without a line break counts only if it is plainly complete. Without DSOs that cannot be seen,
 * and a frame is believed if the file's earlier ones had none either. */
static bool is_cut(const parser *p, fr_perf_line_kind kind, const fr_perf_header *header, fr_str line)
{
    if (kind == FR_PERF_BLANK || kind == FR_PERF_COMMENT)
        return line.size > 0 && kind == FR_PERF_BLANK && p->open;
    if (kind == FR_PERF_HEADER && p->input->layout.frameless)
        return header->event.size == 0 || fr_str_trim(header->tail).size == 0;
    fr_perf_frame frame;
    if (kind == FR_PERF_JUNK ||
        !fr_perf_frame_of(&frame, kind == FR_PERF_FRAME ? line : fr_perf_tail_frame(header->tail)))
        return true;
    if (!frame.has_dso)
        return !p->input->layout.lacks_dsos;
    return fr_str_is(frame.dso, "deleted") || fr_str_is(frame.dso, "anonymous namespace") ||
           fr_str_has(frame.symbol, " (/");
}

static fr_status take_line(parser *p, bool *cut)
{
    fr_str line = fr_str_next_line(&p->rest);
    bool whole = p->rest.size > 0 || p->rest.at[-1] == '\n';
    fr_perf_header header;
    p->batch->line_count++;
    fr_perf_line_kind kind = fr_perf_classify(&header, p->input->layout, line, p->rest, p->open);
    *cut = !whole && is_cut(p, kind, &header, line);
    if (kind == FR_PERF_BLANK || kind == FR_PERF_HEADER || (*cut && !p->has_chain && p->own_frame.size > 0))
        FR_TRY(*cut && kind == FR_PERF_BLANK && p->own_frame.size == 0 ? FR_OK : close_sample(p));
    if (*cut)
        return FR_OK;
    if (kind == FR_PERF_HEADER)
        return open_sample(p, &header);
    if (kind == FR_PERF_FRAME)
        return take_frame(p, line);
    return kind == FR_PERF_JUNK
               ? fr_batch_warn(p->batch, "skipped a line that is neither a sample header nor a frame", false)
               : FR_OK;
}

fr_status fr_perf_parse(fr_blocks *blocks, fr_worker *worker, fr_str text, fr_ending ending, fr_batch *batch)
{
    fr_perf_chains chains;
    parser p = {(fr_perf_input *)blocks, worker, batch, &chains, text, text.at};
    fr_perf_chains_start(&chains, p.input, worker, batch, text);
    bool cut = false;
    while (p.rest.size > 0) {
        FR_TRY(take_line(&p, &cut));
        if (p.open)
            FR_TRY(take_chain(&p));
    }
    /* A chain is written innermost first, so one that is cut has lost its callers and would be drawn wrongly.
     */
    if (cut || (ending == FR_BREAKS_OFF && p.own_frame.size == 0))
        drop_sample(&p);
    if (cut)
        return fr_batch_warn(batch, "the file stops in the middle of a line, so its last sample was left out",
                             true);
    if (ending == FR_ENDS_HERE && p.has_chain)
        p.record.fields[FR_PERF_FLAGS] |= FR_PERF_UNTERMINATED;
    return close_sample(&p);
}

/* After a blank line or before a header, the parser's state is known whatever came earlier. */
size_t fr_perf_border(const fr_blocks *blocks, fr_str lines)
{
    fr_perf_layout layout = ((const fr_perf_input *)blocks)->layout;
    for (size_t end = lines.size; end > 0;) {
        fr_split parts = fr_str_split_last(fr_str_take(lines, end - 1), '\n');
        size_t start = parts.found ? parts.before.size + 1 : 0;
        fr_str rest = fr_str_skip(lines, start);
        fr_str line = fr_str_next_line(&rest);
        fr_perf_header header;
        fr_perf_line_kind kind = FR_PERF_JUNK;
        /* Whether a line without a time is a header can depend on the next one, which must be there. */
        if (fr_str_trim_start(line).size == 0 || (line.at[0] != '\t' && rest.size > 0))
            kind = fr_perf_classify(&header, layout, line, rest, true);
        if (kind == FR_PERF_BLANK)
            return end;
        if (kind == FR_PERF_HEADER || (kind == FR_PERF_FRAME && layout.flat))
            return start;
        end = start;
    }
    return 0;
}
