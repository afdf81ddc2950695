/* Java Flight Recorder files, as the JDK and async-profiler write them: chunks, which chunk.h describes. Two
 * are held at a time, so that one can be indexed while the samples of the one before it are added. */
#include "read/formats.h"

#include "base/parallel.h"
#include "read/jfr/events.h"

#include <inttypes.h>

enum { FIRST_PEEK_BYTES = 1 << 20, MAX_CHUNK_BYTES = 1 << 30 };

/* Times count from a multiple of this, about 52 days, so that a double holds them and the files of one
 * recording still share a clock. */
static const uint64_t CLOCK_SPAN_NS = (uint64_t)1 << 52;

#define COPY_AGAIN "; copy it again once the recording has ended, or save it with `jcmd PID JFR.dump`"

/* "FLR\0", two versions of 16 bits, and then these in 64 bits each, all big-endian. */
typedef struct {
    uint64_t size, checkpoint_offset, metadata_offset, start_ns, duration_ns, start_ticks, ticks_per_second;
} chunk_header;

typedef struct {
    fr_jfr_chunk chunk;
    chunk_header header;
    size_t size; /* how much of it the file has; 0 when there is no chunk */
    bool is_cut;
    fr_status indexed;
} held_chunk;

typedef struct {
    fr_reader *reader;
    held_chunk current, next;
    bool is_cut;
    uint64_t offset; /* of the current chunk, in the file */
    uint64_t origin_ns, end_ns;
    fr_jfr_state state;
    fr_jfr_frames frames;
    int64_t pid;
    bool saw_truncated;
} jfr_reader;

static bool recognise(fr_str head)
{
    return fr_str_equal(fr_str_take(head, 5), FR_STR("FLR\0\0"));
}

static uint64_t big_endian(const char *at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | (uint8_t)at[i];
    return value;
}

static chunk_header parse_header(const char *at)
{
    uint64_t numbers[7];
    for (size_t i = 0; i < FR_LENGTH(numbers); i++)
        numbers[i] = big_endian(at + 8 + 8 * i, 8);
    return (chunk_header){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6]};
}

/* In growing steps, so that a size that lies costs no memory. */
static fr_status peek(fr_reader *reader, fr_str *bytes, size_t size)
{
    for (size_t step = FIRST_PEEK_BYTES;; step *= 4) {
        FR_TRY(fr_source_peek(reader->source, bytes, FR_MIN(step, size)));
        if (bytes->size < step || bytes->size == size)
            return FR_OK;
    }
}

/* Leaves r->next.size at 0 if no chunk starts there. `head` is what follows the current one. */
static fr_status read_header(jfr_reader *r, fr_str head)
{
    fr_reader *reader = r->reader;
    if (head.size == 0 || r->is_cut)
        return FR_OK;
    if (r->current.size == 0 && !recognise(head))
        return FR_READER_FAIL(reader, "it is no Flight Recorder file; leave out --from");
    r->is_cut = !recognise(head) || head.size < FR_JFR_HEADER_BYTES;
    if (r->is_cut)
        return FR_OK;
    if (head.at[5] != 1 && head.at[5] != 2)
        return FR_READER_FAIL(reader,
                              "the recording has format version %d.%d, and only 1 and 2 can be read; "
                              "record with OpenJDK 8u262 or later",
                              (uint8_t)head.at[5], (int)big_endian(head.at + 6, 2));
    r->next.header = parse_header(head.at);
    if (r->next.header.size > MAX_CHUNK_BYTES) {
        reader->profile->limit = "a chunk of the recording is larger than 1 GiB";
        return FR_OVER_LIMIT;
    }
    r->is_cut = r->next.header.size <= FR_JFR_HEADER_BYTES;
    r->next.size = r->is_cut ? 0 : r->next.header.size;
    return FR_OK;
}

/* Gives both chunks their bytes. The current one's may move. */
static fr_status peek_chunks(jfr_reader *r)
{
    held_chunk *next = &r->next;
    fr_str bytes;
    next->size = 0;
    FR_TRY(fr_source_peek(r->reader->source, &bytes, r->current.size + FR_JFR_HEADER_BYTES));
    FR_TRY(read_header(r, fr_str_skip(bytes, r->current.size)));
    FR_TRY(peek(r->reader, &bytes, r->current.size + next->size));
    r->current.chunk.bytes.at = bytes.at;
    next->chunk.bytes = fr_str_skip(bytes, r->current.size);
    next->is_cut =
        next->size > 0 && (next->chunk.bytes.size < next->size || next->header.checkpoint_offset == 0);
    next->size = next->chunk.bytes.size;
    r->is_cut |= next->is_cut;
    return FR_OK;
}

/* The events are walked, since the header's offsets lead past the end of a chunk that is cut short. Such a
 * chunk has the last metadata that there is, and is ended at its last checkpoint. Gives FR_BAD_INPUT without
 * a message. */
static fr_status index_chunk(fr_jfr_chunk *chunk, const chunk_header *header, bool is_cut)
{
    fr_jfr_cursor events = fr_jfr_at(chunk, FR_JFR_HEADER_BYTES);
    fr_jfr_cursor fields;
    fr_jfr_cursor metadata = {0};
    FR_VEC(fr_jfr_cursor) checkpoints = {0};
    fr_status status = FR_OK;
    for (uint64_t id = 0; status == FR_OK && fr_jfr_next_event(&events, &id, &fields);) {
        bool is_past_stated =
            metadata.at && !is_cut && (uint64_t)(metadata.at - chunk->bytes.at) > header->metadata_offset;
        metadata = id == FR_JFR_METADATA && !is_past_stated ? fields : metadata;
        status = id == FR_JFR_CHECKPOINT ? FR_PUSH(checkpoints, fields) : FR_OK;
    }
    if (status == FR_OK && (!metadata.at || checkpoints.count == 0 || (events.bad && !is_cut)))
        status = FR_BAD_INPUT;
    status = status ?: fr_jfr_read_metadata(chunk, metadata);
    /* When a key comes twice the earlier value holds, as in the JDK's own parser. */
    for (size_t i = checkpoints.count; i > 0 && status == FR_OK; i--)
        status = fr_jfr_read_checkpoint(chunk, checkpoints.at[i - 1]);
    if (status == FR_OK && is_cut)
        chunk->bytes.size = (size_t)(checkpoints.at[checkpoints.count - 1].end - chunk->bytes.at);
    fr_free(checkpoints.at);
    return status;
}

static fr_jfr_clock note_times(jfr_reader *r, const chunk_header *header)
{
    fr_capture *capture = &r->reader->capture;
    if (r->offset == 0)
        r->origin_ns = header->start_ns - header->start_ns % CLOCK_SPAN_NS;
    uint64_t end_ns = header->start_ns;
    (void)fr_add_checked(&end_ns, header->duration_ns);
    r->end_ns = FR_MAX(r->end_ns, end_ns);
    capture->start_ns = capture->start_ns ? FR_MIN(capture->start_ns, header->start_ns) : header->start_ns;
    capture->duration_ns = r->end_ns - capture->start_ns;
    return (fr_jfr_clock){FR_MAX(header->start_ns, r->origin_ns) - r->origin_ns, header->start_ticks,
                          1e9 / (double)header->ticks_per_second};
}

static fr_status read_samples(jfr_reader *r)
{
    fr_jfr_stacks stacks = {r->reader, &r->current.chunk, &r->frames, r->pid};
    fr_status status = fr_jfr_read_events(&stacks, note_times(r, &r->current.header), &r->state);
    r->pid = stacks.pid;
    r->saw_truncated |= stacks.saw_truncated;
    fr_jfr_stacks_free(&stacks);
    return status;
}

/* A chunk that cannot be read costs its own samples alone, unless it is the first and last. */
static fr_status use_current(jfr_reader *r)
{
    if (r->current.indexed != FR_BAD_INPUT)
        return r->current.indexed ?: read_samples(r);
    if (!r->current.is_cut)
        return fr_reader_warn(r->reader, "the chunk at byte %" PRIu64 " is damaged, and was left out",
                              r->offset);
    return r->offset > 0
               ? FR_OK
               : FR_READER_FAIL(r->reader,
                                "the recording is cut short before the names of its methods" COPY_AGAIN);
}

static fr_status run_task(void *context, size_t task)
{
    jfr_reader *r = context;
    held_chunk *next = &r->next;
    if (task == 0)
        return r->current.size > 0 ? use_current(r) : FR_OK;
    if (next->size > 0)
        next->indexed = next->header.ticks_per_second > 0
                            ? index_chunk(&next->chunk, &next->header, next->is_cut)
                            : FR_BAD_INPUT;
    return FR_OK;
}

static fr_status read_chunks(jfr_reader *r)
{
    fr_reader *reader = r->reader;
    do {
        FR_TRY(peek_chunks(r));
        FR_TRY(fr_parallel_for(r->current.size > 0 && r->next.size > 0 ? reader->options->jobs : 1, 2,
                               run_task, r));
        fr_source_skip(reader->source, r->current.size);
        r->offset += r->current.size;
        held_chunk used = r->current;
        r->current = r->next;
        r->next = used;
    } while (r->current.size > 0);
    if (!r->is_cut)
        return FR_OK;
    reader->stopped_early = true;
    return r->offset == 0
               ? FR_READER_FAIL(reader, "the recording is cut short at its start" COPY_AGAIN)
               : fr_reader_cut_short(reader, "the recording is cut short, or was still being written");
}

static fr_status read_jfr(fr_reader *reader)
{
    jfr_reader r = {reader, .state = {FR_JFR_USUAL_SETTINGS}, .pid = FR_NO_ID};
    fr_status status = read_chunks(&r);
    fr_jfr_chunk_free(&r.current.chunk);
    fr_jfr_chunk_free(&r.next.chunk);
    fr_strings_free(&r.frames.spellings);
    fr_map_free(&r.frames.frame_of);
    FR_TRY(status);
    if (r.state.lost > 0)
        FR_TRY(fr_reader_warn(reader,
                              "%" PRIu64 " %s left out, being damaged or without the stack that it names",
                              r.state.lost, r.state.lost == 1 ? "event was" : "events were each"));
    if (r.state.doubled > 0)
        FR_TRY(fr_reader_warn(reader,
                              "the JDK and Datadog both sampled the same time, so %" PRIu64
                              " events of the one that comes second were left out",
                              r.state.doubled));
    if (r.saw_truncated)
        FR_TRY(fr_reader_advise(reader, "stacks that were too deep stand under (truncated); record with "
                                        "-XX:FlightRecorderOptions=stackdepth=1024"));
    return fr_reader_set_command(reader, FR_STR("java"));
}

const fr_format fr_format_jfr = {"jfr", recognise, read_jfr};
