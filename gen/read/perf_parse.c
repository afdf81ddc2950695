#include "read/perf_parse.h"

#include "base/limits.h"
#include "base/map.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>

/* The salts of the memos. A line, with its line break and its source line if it has one, gives its frames:
 * more than one for a->b. Lines that differ only in address and offset share a place, which gives the same. A
 * task gives its thread and its process frame, and an event its number. */
enum { LINE_MEMO, PLACE_MEMO, TASK_MEMO, EVENT_MEMO };

/* How many lines are fingerprinted before they are looked up. */
enum { RUN_LINES = 128 };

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

static fr_status intern_parts(parser *p, fr_frame_text text)
{
    fr_u32s *ids = &p->worker->scratch;
    fr_str parts = text.symbol;
    ids->count = 0;
    for (bool more = true; more && ids->count <= FR_MAX_STACK_DEPTH;) {
        uint32_t id = 0;
        more = fr_symbol_next_part(&text.symbol, &parts);
        FR_TRY(fr_blocks_add_frame(&p->input->blocks, &id, &text));
        FR_TRY(FR_PUSH(*ids, id));
        text.style = FR_STYLE_INLINE_PART;
        text.kind = FR_KIND_INLINED;
    }
    return FR_OK;
}

static fr_fingerprint place_of(const fr_frame_text *text)
{
    fr_fingerprint parts[] = {fr_fingerprint_of(text->symbol, text->kind), fr_fingerprint_of(text->module, 0),
                              text->file.size ? fr_fingerprint_of(text->file, text->line)
                                              : (fr_fingerprint){0, text->line}};
    uint64_t words[] = {parts[0].high, parts[1].high, parts[2].high, fr_key_of(parts[0].low, parts[1].low),
                        parts[2].low};
    return fr_fingerprint_of((fr_str){(const char *)words, sizeof words}, PLACE_MEMO);
}

/* Leaves *memo at FR_NONE if the line is no frame. */
static fr_status learn_line(parser *p, uint32_t *memo, fr_str lines, fr_fingerprint key)
{
    fr_memos *memos = &p->worker->memos;
    fr_perf_frame frame;
    if (!fr_perf_frame_of(&frame, fr_str_next_line(&lines)))
        return FR_OK;
    if (lines.size > 0)
        fr_perf_source_line(&frame, fr_str_next_line(&lines));
    char address[24];
    fr_frame_text text = frame_text(p->input, &frame, address);
    fr_fingerprint place = place_of(&text);
    *memo = fr_memos_find(memos, place);
    if (*memo == FR_NONE) {
        FR_TRY(intern_parts(p, text));
        FR_TRY(fr_memos_add(memos, memo, place, p->worker->scratch.at, p->worker->scratch.count));
    }
    return fr_memos_alias(memos, key, *memo);
}

static fr_status add_frames(parser *p, uint32_t memo)
{
    fr_u32s *frames = &p->batch->frames;
    size_t count = 0;
    const uint32_t *ids = fr_memo_values(&p->worker->memos, &memo, &count);
    if (frames->count - p->first_frame + count > FR_MAX_STACK_DEPTH) {
        p->batch->limit = FR_TOO_DEEP;
        return FR_OVER_LIMIT;
    }
    FR_TRY(FR_RESERVE(*frames, frames->count + count + RUN_LINES));
    while (count > 0)
        frames->at[frames->count++] = ids[--count];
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

static fr_status add_frame(parser *p, fr_str lines)
{
    fr_fingerprint key = fr_fingerprint_of(lines, LINE_MEMO);
    uint32_t memo = fr_memos_find(&p->worker->memos, key);
    if (memo == FR_NONE)
        FR_TRY(learn_line(p, &memo, lines, key));
    return memo == FR_NONE ? FR_OK : add_frames(p, memo);
}

/* Whole lines that start with a tab and have no source line after them. */
typedef struct {
    size_t count;
    const char *starts[RUN_LINES + 1];
    fr_fingerprint keys[RUN_LINES];
} plain_run;

static void find_plain_run(plain_run *run, fr_str rest, const fr_memos *memos)
{
    size_t count = 0;
    for (; count < RUN_LINES && rest.size > 0 && rest.at[0] == '\t'; count++) {
        size_t size = fr_scan_for(rest, '\n') + 1;
        if (size > rest.size || (size < rest.size && rest.at[size] == ' '))
            break;
        run->starts[count] = rest.at;
        run->keys[count] = fr_fingerprint_of((fr_str){rest.at, size}, LINE_MEMO);
        fr_memos_prefetch(memos, run->keys[count]);
        rest = (fr_str){rest.at + size, rest.size - size};
    }
    run->starts[count] = rest.at;
    run->count = count;
}

/* Stops at a line that is no frame. */
static fr_status add_plain_run(parser *p, const plain_run *run, size_t *done)
{
    fr_u32s *frames = &p->batch->frames;
    FR_TRY(FR_RESERVE(*frames, frames->count + RUN_LINES));
    for (size_t i = 0; i < run->count; *done = ++i) {
        uint32_t memo = fr_memos_find(&p->worker->memos, run->keys[i]);
        if (memo < FR_MEMO_LIST) {
            frames->at[frames->count++] = memo;
            continue;
        }
        if (memo == FR_NONE)
            FR_TRY(learn_line(p, &memo,
                              (fr_str){run->starts[i], (size_t)(run->starts[i + 1] - run->starts[i])},
                              run->keys[i]));
        if (memo == FR_NONE)
            break;
        FR_TRY(add_frames(p, memo));
    }
    return FR_OK;
}

/* The hot loop. It leaves whatever is not plain to take_line. */
static fr_status take_plain_frames(parser *p)
{
    for (size_t done = RUN_LINES; done == RUN_LINES;) {
        plain_run run;
        done = 0;
        find_plain_run(&run, p->rest, &p->worker->memos);
        fr_status status = add_plain_run(p, &run, &done);
        p->rest = fr_str_skip(p->rest, (size_t)(run.starts[done] - p->rest.at));
        p->batch->line_count += (uint32_t)done;
        p->has_chain |= done > 0;
        FR_TRY(status);
    }
    return FR_OK;
}

static fr_status find_task(parser *p, uint32_t *memo, fr_str text)
{
    fr_fingerprint key = fr_fingerprint_of(text, TASK_MEMO);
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
    fr_fingerprint key = fr_fingerprint_of(text, EVENT_MEMO);
    *event = fr_memos_find(&p->worker->memos, key);
    if (*event != FR_NONE)
        return FR_OK;
    fr_str name = fr_perf_event_name(text);
    fr_blocks_lock(&p->input->blocks);
    fr_status status = fr_strings_add(&p->input->events, event, name.size ? name : FR_STR("samples"));
    fr_blocks_unlock(&p->input->blocks);
    return status ?: fr_memos_alias(&p->worker->memos, key, *event);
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
    p->open = false;
    if (!p->has_chain && p->own_frame.size > 0)
        FR_TRY(add_frame(p, p->own_frame));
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
    return add_frame(p, take_frame_key(p, line.at));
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
