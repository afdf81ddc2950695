#include "read/perf_parse.h"

#include "base/limits.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>

/* A frame's memo is keyed by its line, with the line break and the source line if it has one, and holds its
 * frames: more than one for a->b. A task's holds its thread and its process frame. An event's holds its
 * number. */
enum { FRAME_MEMOS, TASK_MEMOS, EVENT_MEMOS };

typedef struct {
    fr_perf_input *input;
    fr_worker *worker;
    fr_batch *batch;
    fr_str rest;

    /* The sample that is being read. */
    bool open, skipped;
    fr_record record;
    size_t first_frame;
    uint32_t process;
    fr_str own_frame; /* the header's, which counts only if no chain follows */
    bool has_chain;
} parser;

static fr_frame_text frame_text(const fr_perf_input *input, const fr_perf_frame *frame, char address[24])
{
    fr_frame_text text = {frame->symbol, frame->dso, frame->file, frame->line, .style = FR_STYLE_SYMBOL};
    if (frame->inlined)
        text.kind = FR_KIND_INLINED;
    else if (!frame->has_dso && frame->address >> 48 == 0xFFFF)
        text.kind = FR_KIND_KERNEL;
    if (text.symbol.size == 0 && input->map) {
        text.symbol = fr_perf_map_find(input->map, frame->dso, frame->address);
        text.kind = text.symbol.size > 0 ? FR_KIND_JIT : text.kind;
    }
    if (text.symbol.size == 0 && input->blocks.reader->options->addresses)
        text.symbol = (fr_str){address, (size_t)snprintf(address, 24, "0x%" PRIx64, frame->address)};
    return text;
}

static fr_status learn_frame(parser *p, fr_memo **memo, fr_str key)
{
    fr_str rest = key;
    fr_perf_frame frame;
    fr_perf_frame_of(&frame, fr_str_next_line(&rest));
    fr_perf_source_line(&frame, fr_str_next_line(&rest));
    char address[24];
    fr_frame_text text = frame_text(p->input, &frame, address);

    fr_u32s *ids = &p->worker->scratch;
    ids->count = 0;
    fr_str parts = text.symbol;
    for (bool more = true; more; text.style = FR_STYLE_INLINE_PART, text.kind = FR_KIND_INLINED) {
        uint32_t id = 0;
        more = fr_symbol_next_part(&text.symbol, &parts);
        FR_TRY(fr_blocks_add_frame(&p->input->blocks, &id, &text));
        FR_TRY(FR_PUSH(*ids, id));
        if (ids->count > FR_MAX_STACK_DEPTH)
            break;
    }
    return fr_memos_add(&p->worker->memos[FRAME_MEMOS], memo, key, ids->at, ids->count);
}

static inline fr_status add_frames(parser *p, const fr_memo *memo)
{
    fr_u32s *frames = &p->batch->frames;
    if (frames->count - p->first_frame + memo->count > FR_MAX_STACK_DEPTH) {
        p->batch->limit = FR_TOO_DEEP;
        return FR_OVER_LIMIT;
    }
    FR_TRY(FR_RESERVE(*frames, frames->count + memo->count));
    for (uint32_t i = memo->count; i-- > 0;)
        frames->at[frames->count++] = memo->values[i];
    return FR_OK;
}

/* From `start` to the end of the line just taken, and the source line too if one comes next. */
static fr_str take_frame_key(parser *p, const char *start)
{
    fr_str after = p->rest;
    fr_perf_frame unused;
    if (fr_str_starts(after, "  ") && fr_perf_source_line(&unused, fr_str_next_line(&after))) {
        p->rest = after;
        p->batch->line_count++;
    }
    return (fr_str){start, (size_t)(p->rest.at - start)};
}

static fr_status add_frame(parser *p, fr_memo **memo, fr_str key)
{
    *memo = fr_memos_find(&p->worker->memos[FRAME_MEMOS], key);
    if (!*memo)
        FR_TRY(learn_frame(p, memo, key));
    return add_frames(p, *memo);
}

/* The hot loop: frames that start with a tab and have no source line. It stops at anything else. */
static fr_status take_plain_frames(parser *p)
{
    fr_memos *memos = &p->worker->memos[FRAME_MEMOS];
    fr_str rest = p->rest;
    fr_status status = FR_OK;
    for (fr_memo *before = NULL; status == FR_OK && rest.size > 0 && rest.at[0] == '\t';) {
        fr_memo *memo = before ? fr_memo_predict(before, rest) : NULL;
        const char *end = memo ? rest.at + memo->size - 1 : memchr(rest.at, '\n', rest.size);
        if (!end || (end + 1 < rest.at + rest.size && end[1] == ' '))
            break;
        fr_str key = {rest.at, (size_t)(end + 1 - rest.at)};
        if (!memo) {
            fr_perf_frame frame;
            memo = fr_memos_find(memos, key);
            if (!memo && !fr_perf_frame_of(&frame, key))
                break;
            if (!memo)
                FR_TRY(learn_frame(p, &memo, key));
            if (before)
                fr_memo_follow(before, memo);
        }
        __builtin_prefetch(memo->next[0]);
        rest = (fr_str){end + 1, rest.size - key.size};
        p->batch->line_count++;
        p->has_chain = true;
        status = add_frames(p, memo);
        before = memo;
    }
    p->rest = rest;
    return status;
}

static fr_status learn_task(parser *p, fr_memo **memo, fr_str key)
{
    fr_blocks *blocks = &p->input->blocks;
    fr_perf_task task = fr_perf_task_of(key);
    uint32_t values[2] = {0, FR_NONE};
    if (task.comm.size > 0) {
        fr_frame_text frame = {.symbol = task.comm, .kind = FR_KIND_PROCESS, .style = FR_STYLE_PROCESS};
        FR_TRY(fr_blocks_add_frame(blocks, &values[1], &frame));
    }
    fr_blocks_lock(blocks);
    fr_status status = fr_profile_add_thread(blocks->reader->profile, &values[0], blocks->reader->run,
                                             task.pid, task.tid, task.comm);
    fr_blocks_unlock(blocks);
    return status ?: fr_memos_add(&p->worker->memos[TASK_MEMOS], memo, key, values, FR_LENGTH(values));
}

static fr_status learn_event(parser *p, fr_memo **memo, fr_str key)
{
    uint32_t event = 0;
    fr_str name = fr_perf_event_name(key);
    fr_blocks_lock(&p->input->blocks);
    fr_status status = fr_strings_add(&p->input->events, &event, name.size ? name : FR_STR("samples"));
    fr_blocks_unlock(&p->input->blocks);
    return status ?: fr_memos_add(&p->worker->memos[EVENT_MEMOS], memo, key, &event, 1);
}

static fr_status open_sample(parser *p, const fr_perf_header *header)
{
    p->open = true;
    p->has_chain = false;
    p->first_frame = p->batch->frames.count;
    p->own_frame = (fr_str){0};
    p->skipped = fr_str_starts(header->event, "PERF_RECORD_");
    if (p->skipped)
        return FR_OK;

    fr_memo *task = fr_memos_find(&p->worker->memos[TASK_MEMOS], header->task);
    fr_memo *event = fr_memos_find(&p->worker->memos[EVENT_MEMOS], header->event);
    if (!task)
        FR_TRY(learn_task(p, &task, header->task));
    if (!event)
        FR_TRY(learn_event(p, &event, header->event));
    p->process = task->values[1];
    p->record = (fr_record){
        .line = p->batch->line_count,
        .fields = {task->values[0], event->values[0], header->has_period ? FR_PERF_HAS_PERIOD : 0},
        .values = {{header->has_period ? header->period : 1, 0}},
        .time_ns = header->has_time ? header->time_ns : FR_NO_TIME};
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
    fr_memo *memo = NULL;
    p->open = false;
    if (!p->has_chain && p->own_frame.size > 0)
        FR_TRY(add_frame(p, &memo, p->own_frame));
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
    fr_memo *memo = NULL;
    p->has_chain = true;
    return add_frame(p, &memo, take_frame_key(p, line.at));
}

/* A last line without a line break counts only if it is plainly complete. */
static bool is_cut(const parser *p, fr_perf_line_kind kind, const fr_perf_header *header, fr_str line)
{
    fr_perf_frame frame;
    if (kind == FR_PERF_BLANK || kind == FR_PERF_COMMENT)
        return line.size > 0 && kind == FR_PERF_BLANK && p->open;
    if (kind == FR_PERF_JUNK ||
        !fr_perf_frame_of(&frame, kind == FR_PERF_FRAME ? line : fr_perf_tail_frame(header->tail)))
        return kind == FR_PERF_JUNK || p->input->layout.has_dsos;
    return p->input->layout.has_dsos && !frame.has_dso;
}

static fr_status take_line(parser *p, bool *cut)
{
    bool whole = memchr(p->rest.at, '\n', p->rest.size) != NULL;
    fr_str line = fr_str_next_line(&p->rest);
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
    parser p = {.input = (fr_perf_input *)blocks, .worker = worker, .batch = batch, .rest = text};
    bool cut = false;
    while (p.rest.size > 0) {
        FR_TRY(take_line(&p, &cut));
        if (p.open)
            FR_TRY(take_plain_frames(&p));
    }
    /* A chain is written innermost first, so one that is cut has lost its callers and would be drawn wrongly.
     */
    if (cut || (ending == FR_BREAKS_OFF && p.own_frame.size == 0))
        drop_sample(&p);
    if (cut)
        return fr_batch_warn(batch, "the file stops in the middle of a line, so its last sample was left out",
                             true);
    if (ending == FR_ENDS_HERE && p.own_frame.size == 0)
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
