/* Three things keep most lines from being parsed. Most repeat a run of lines that came earlier in the block,
 * and are only compared with those, as a compressor would. The others are looked up in the memos. And a new
 * line is often an old place at another offset. */
#include "read/perf/chain.h"

#include "base/limits.h"
#include "base/tables/map.h"
#include "base/text/scan.h"
#include "symbols/symbols.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    ADDRESS_BYTES = 24,
    /* The 16 bytes before this column are the end of a line's address and the start of its symbol. */
    KEY_END = 24,
    /* How many lines are fingerprinted before they are looked up. */
    NEW_LINES = 128
};

static fr_frame_text frame_text(const fr_perf_input *input, const fr_perf_frame *frame,
                                char address[ADDRESS_BYTES])
{
    fr_frame_text text = {frame->symbol, frame->dso, frame->file, .style = FR_STYLE_SYMBOL,
                          .at_line = frame->line};
    if (frame->inlined)
        text.kind = FR_KIND_INLINED;
    else if (!frame->has_dso && frame->address >> 48 == 0xFFFF)
        text.kind = FR_KIND_KERNEL;
    if (text.symbol.size == 0) {
        text.symbol = fr_perf_map_find(input->map, frame->dso, frame->address);
        text.kind = text.symbol.size > 0 ? FR_KIND_JIT : text.kind;
    }
    if (text.symbol.size == 0 && input->blocks.reader->options->addresses)
        text.symbol =
            (fr_str){address, (size_t)snprintf(address, ADDRESS_BYTES, "0x%" PRIx64, frame->address)};
    return text;
}

static fr_fingerprint place_of(const fr_frame_text *text)
{
    fr_fingerprint symbol = fr_fingerprint_of(text->symbol, text->kind);
    fr_fingerprint module = fr_fingerprint_of(text->module, text->at_line);
    fr_fingerprint file = text->file.size ? fr_fingerprint_of(text->file, 0) : (fr_fingerprint){0};
    uint64_t words[] = {symbol.high, module.high, file.high, fr_key_of(symbol.low, module.low), file.low};
    return fr_fingerprint_of((fr_str){(const char *)words, sizeof words}, FR_PLACE_MEMO);
}

/* A symbol a->b is more than one frame. */
static fr_status learn_place(fr_perf_chains *chains, uint32_t *memo, fr_frame_text text, fr_fingerprint place)
{
    fr_u32s *ids = &chains->worker->scratch[0];
    fr_str parts = text.symbol;
    ids->count = 0;
    for (bool more = true; more && ids->count <= FR_MAX_STACK_DEPTH;) {
        uint32_t id = 0;
        more = fr_symbol_next_part(&text.symbol, &parts);
        FR_TRY(fr_blocks_add_frame(&chains->input->blocks, &id, &text));
        FR_TRY(FR_PUSH(*ids, id));
        text.style = FR_STYLE_INLINE_PART;
        text.kind = FR_KIND_INLINED;
    }
    return fr_memos_add(&chains->worker->memos, memo, place, ids->at, ids->count);
}

/* Leaves *memo at FR_NONE if the line is no frame. */
static fr_status learn_line(fr_perf_chains *chains, uint32_t *memo, fr_str lines, fr_fingerprint key)
{
    fr_perf_frame frame;
    fr_str line = fr_str_next_line(&lines);
    if (fr_perf_is_listing(line) ||
        !fr_perf_frame_of(&frame, fr_str_starts(line, "\t") ? line : fr_perf_without_extras(line)))
        return FR_OK;
    if (lines.size > 0)
        fr_perf_source_line(&frame, fr_str_next_line(&lines));
    char address[ADDRESS_BYTES];
    fr_frame_text text = frame_text(chains->input, &frame, address);
    fr_fingerprint place = place_of(&text);
    *memo = fr_memos_find(&chains->worker->memos, place);
    if (*memo == FR_NONE)
        FR_TRY(learn_place(chains, memo, text, place));
    return fr_memos_alias(&chains->worker->memos, key, *memo);
}

/* *memo is FR_NONE if the line is no frame. */
static inline fr_status find_line(fr_perf_chains *chains, uint32_t *memo, fr_str lines, fr_fingerprint key)
{
    *memo = fr_memos_find(&chains->worker->memos, key);
    return *memo == FR_NONE ? learn_line(chains, memo, lines, key) : FR_OK;
}

static fr_status add_memo(fr_perf_chains *chains, uint32_t memo)
{
    size_t count = 0;
    const uint32_t *ids = fr_memo_values(&chains->worker->memos, &memo, &count);
    while (count > 0)
        FR_TRY(FR_PUSH(chains->batch->frames, ids[--count]));
    return FR_OK;
}

fr_status fr_perf_add_frame(fr_perf_chains *chains, fr_str lines)
{
    uint32_t memo = 0;
    FR_TRY(find_line(chains, &memo, lines, fr_fingerprint_of(lines, FR_LINE_MEMO)));
    return memo == FR_NONE ? FR_OK : add_memo(chains, memo);
}

static void forget_lines(fr_perf_chains *chains)
{
    chains->count = 0;
    memset(chains->latest, 0, sizeof chains->latest);
}

void fr_perf_chains_start(fr_perf_chains *chains, fr_perf_input *input, fr_worker *worker, fr_batch *batch,
                          fr_str block)
{
    chains->input = input;
    chains->worker = worker;
    chains->batch = batch;
    chains->block = block;
    forget_lines(chains);
}

/* Lists the lines from `first` on again, as far as the text at `at` has them and the byte that follows. */
static inline uint32_t repeat_lines(fr_perf_chains *chains, uint32_t count, uint32_t first, uint32_t at)
{
    fr_perf_line *lines = chains->lines;
    uint32_t start = lines[first - 1].end;
    fr_str text = {chains->block.at + at, chains->block.size - at};
    size_t limit = start + fr_common_prefix((fr_str){chains->block.at + start, text.size}, text);
    for (; lines[first].end < limit && lines[first].origin && count < FR_PERF_LINES; first++)
        lines[count++] = (fr_perf_line){lines[first].end + (at - start), lines[first].origin};
    return count;
}

typedef struct {
    fr_fingerprint key;
    uint32_t line;
} new_line;

/* Lists the lines that start at `at`, and gives how many of them repeat no earlier one. */
static size_t list_lines(fr_perf_chains *chains, new_line fresh[NEW_LINES], uint32_t at)
{
    const char *text = chains->block.at;
    size_t size = chains->block.size;
    size_t found = 0;
    uint32_t count = chains->count;
    chains->lines[count++] = (fr_perf_line){at, 0};
    while (at + KEY_END < size && text[at] == '\t' && count < FR_PERF_LINES && found < NEW_LINES) {
        uint64_t hash = fr_hash_16(text + at + KEY_END - 16, fr_hash_keys[0], fr_hash_keys[1]);
        uint16_t *latest = &chains->latest[hash % FR_LENGTH(chains->latest)];
        uint32_t line = count;
        if (*latest)
            count = repeat_lines(chains, count, *latest, at);
        if (count == line) {
            const char *last = memchr(text + at, '\n', size - at - 1);
            if (!last || last[1] == ' ')
                break;
            uint32_t end = (uint32_t)(last + 1 - text);
            fresh[found] = (new_line){fr_fingerprint_of((fr_str){text + at, end - at}, FR_LINE_MEMO), line};
            fr_memos_prefetch(&chains->worker->memos, fresh[found++].key);
            chains->lines[count++] = (fr_perf_line){end, line};
        }
        *latest = (uint16_t)line;
        at = chains->lines[count - 1].end;
    }
    chains->count = count;
    return found;
}

/* Moves *line on to the end of the list, or to one that is no frame. */
static fr_status add_listed(fr_perf_chains *chains, size_t *line)
{
    fr_u32s *frames = &chains->batch->frames;
    for (size_t end = chains->count; *line < end; ++*line) {
        FR_TRY(FR_RESERVE(*frames, frames->count + end - *line));
        uint32_t *next = frames->at + frames->count;
        uint32_t memo = FR_NONE;
        size_t at = *line;
        for (; at < end && (memo = chains->memos[chains->lines[at].origin]) < FR_MEMO_LIST; at++)
            *next++ = memo;
        frames->count += at - *line;
        *line = at;
        if (at == end || memo == FR_NONE)
            break;
        FR_TRY(add_memo(chains, memo));
    }
    return FR_OK;
}

fr_status fr_perf_add_chain(fr_perf_chains *chains, fr_str *rest, const char **seen_until)
{
    const char *text = chains->block.at;
    const fr_perf_line *lines = chains->lines;
    new_line fresh[NEW_LINES];
    if (chains->count + NEW_LINES > FR_PERF_LINES)
        forget_lines(chains);
    size_t first = chains->count + 1;
    size_t found = list_lines(chains, fresh, (uint32_t)(rest->at - text));
    for (const new_line *next = fresh; next < fresh + found; next++) {
        uint32_t start = lines[next->line - 1].end;
        fr_str line = {text + start, lines[next->line].end - start};
        FR_TRY(find_line(chains, &chains->memos[next->line], line, next->key));
    }
    size_t end = first;
    FR_TRY(add_listed(chains, &end));
    chains->batch->line_count += (uint32_t)(end - first);
    *rest = fr_str_skip(chains->block, lines[end - 1].end);
    *seen_until = text + lines[chains->count - 1].end;
    return FR_OK;
}
