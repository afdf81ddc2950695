#include "read/stream/blocks.h"

#include "base/parallel.h"
#include "read/stream/cutter.h"

enum {
    /* Larger blocks repeat more of their own lines, and an unpacker's window changes cores less often. Beyond
     * this they gain nothing. */
    BLOCK_BYTES = (1 << 20) - FR_STAGGER_BYTES,
    BATCHES_PER_JOB = 4
};

typedef struct {
    fr_batch batch;
    fr_status status;
    bool ready, unreadable;
} slot;

typedef struct {
    fr_blocks *blocks;
    fr_cutter cutter;
    size_t parser_jobs; /* the job after them, if any, is there to commit */

    pthread_mutex_t order;
    pthread_cond_t advanced;
    size_t committed;
    size_t parsers; /* that have not ended */
    bool committing, has_committer;
    bool committer_waits;
    fr_block handed_over; /* to the committer, which was waiting */
    uint64_t lines_before;
    _Atomic fr_status status;

    slot *slots;
    size_t slot_count;
} pipeline;

void fr_blocks_lock(fr_blocks *blocks)
{
    fr_spin_lock(&blocks->names);
}

void fr_blocks_unlock(fr_blocks *blocks)
{
    pthread_mutex_unlock(&blocks->names);
}

fr_status fr_blocks_add_frame(fr_blocks *blocks, uint32_t *id, const fr_frame_text *frame)
{
    fr_blocks_lock(blocks);
    fr_status status = fr_profile_add_frame(blocks->reader->profile, id, frame);
    fr_blocks_unlock(blocks);
    return status;
}

fr_status fr_batch_warn(fr_batch *batch, const char *text, bool is_cut)
{
    return FR_PUSH(batch->records, (fr_record){.warning = text, .is_cut = is_cut, .line = batch->line_count});
}

static fr_status commit_batch(pipeline *line, const slot *done)
{
    fr_blocks *blocks = line->blocks;
    fr_reader *reader = blocks->reader;
    const uint32_t *frames = done->batch.frames.at;
    for (size_t i = 0; i < done->batch.records.count; i++) {
        const fr_record *record = &done->batch.records.at[i];
        reader->line = line->lines_before + record->line;
        if (record->warning) {
            fr_blocks_lock(blocks);
            fr_status status = record->is_cut ? fr_reader_cut_short(reader, record->warning)
                                              : fr_reader_warn(reader, "%s", record->warning);
            fr_blocks_unlock(blocks);
            FR_TRY(status);
        } else {
            FR_TRY(blocks->commit(blocks, record, frames));
            frames = record->frame_count ? frames + record->frame_count : frames;
        }
    }
    line->lines_before += done->batch.line_count;
    reader->line = line->lines_before;
    if (done->batch.limit) {
        fr_blocks_lock(blocks);
        reader->profile->limit = done->batch.limit;
        fr_blocks_unlock(blocks);
    }
    if (done->unreadable) {
        fr_spin_lock(&line->cutter.lock);
        *reader->error = line->cutter.error;
        pthread_mutex_unlock(&line->cutter.lock);
    }
    return done->status;
}

/* With `order` held. */
static void commit_what_is_ready(pipeline *line)
{
    for (slot *next = NULL;
         !line->committing && (next = &line->slots[line->committed % line->slot_count])->ready;) {
        line->committing = true;
        pthread_mutex_unlock(&line->order);
        if (line->status == FR_OK && !line->blocks->stopped)
            line->status = commit_batch(line, next);
        fr_spin_lock(&line->order);
        line->committing = next->ready = false;
        line->committed++;
        pthread_cond_broadcast(&line->advanced);
    }
}

static slot *await_slot(pipeline *line, size_t number)
{
    fr_spin_lock(&line->order);
    while (number >= line->committed + line->slot_count) {
        if (!line->has_committer)
            commit_what_is_ready(line);
        else if (line->committer_waits && line->slots[line->committed % line->slot_count].ready)
            pthread_cond_broadcast(&line->advanced);
        if (number >= line->committed + line->slot_count)
            pthread_cond_wait(&line->advanced, &line->order);
    }
    pthread_mutex_unlock(&line->order);
    return &line->slots[number % line->slot_count];
}

static void parse_block(pipeline *line, fr_worker *worker, const fr_block *next, slot *into)
{
    fr_batch *batch = &into->batch;
    batch->records.count = batch->frames.count = 0;
    batch->line_count = next->status == FR_OK ? 0 : next->lines;
    batch->limit = next->limit;
    into->unreadable = next->status != FR_OK;
    into->status = next->status ?: fr_memos_prepare(&worker->memos)
                   ?: line->blocks->parse(line->blocks, worker, fr_buffer_str(&next->text), next->ending, batch);
}

/* It may start late, or only after the parsers have ended if no thread could be made. */
static void commit_all(pipeline *line, fr_worker *worker)
{
    fr_spin_lock(&line->order);
    line->has_committer = true;
    for (commit_what_is_ready(line); line->parsers > 0; commit_what_is_ready(line)) {
        line->committer_waits = true;
        pthread_cond_wait(&line->advanced, &line->order);
        if (!line->committer_waits) {
            slot *into = &line->slots[line->handed_over.number % line->slot_count];
            pthread_mutex_unlock(&line->order);
            parse_block(line, worker, &line->handed_over, into);
            fr_spin_lock(&line->order);
            into->ready = true;
        }
        line->committer_waits = false;
    }
    pthread_mutex_unlock(&line->order);
}

/* Gives the block to a committer that has nothing to do, and takes that one's empty buffer. */
static bool hand_over(pipeline *line, fr_block *next)
{
    fr_spin_lock(&line->order);
    bool waits = line->committer_waits;
    if (waits) {
        fr_block empty = line->handed_over;
        line->handed_over = *next;
        *next = empty;
        line->committer_waits = false;
        pthread_cond_broadcast(&line->advanced);
    }
    pthread_mutex_unlock(&line->order);
    return waits;
}

/* The profile's tables stay in one core's cache if one thread commits. Without a committer that is the first,
 * and the others step in only where they would have to wait. */
static void parse_all(pipeline *line, fr_worker *worker, bool is_first)
{
    fr_block next = {0};
    while (line->status == FR_OK && !line->blocks->stopped && fr_cutter_take(&line->cutter, &next)) {
        slot *into = await_slot(line, next.number);
        if (hand_over(line, &next))
            continue;
        parse_block(line, worker, &next, into);
        fr_spin_lock(&line->order);
        into->ready = true;
        if (is_first && !line->has_committer)
            commit_what_is_ready(line);
        pthread_mutex_unlock(&line->order);
    }
    fr_buffer_free(&next.text);
    fr_spin_lock(&line->order);
    commit_what_is_ready(line);
    line->parsers--;
    pthread_cond_broadcast(&line->advanced);
    pthread_mutex_unlock(&line->order);
}

static fr_status work(void *context, size_t job)
{
    pipeline *line = context;
    fr_worker worker = {0};
    if (job == line->parser_jobs)
        commit_all(line, &worker);
    else
        parse_all(line, &worker, job == 0);
    fr_memos_free(&worker.memos);
    for (size_t i = 0; i < FR_LENGTH(worker.scratch); i++)
        fr_free(worker.scratch[i].at);
    return FR_OK;
}

fr_status fr_blocks_read(fr_blocks *blocks)
{
    const fr_read_options *options = blocks->reader->options;
    fr_reader_return_unread(blocks->reader);
    pipeline line = {.blocks = blocks,
                     .cutter = {blocks, options->block_bytes ?: BLOCK_BYTES, PTHREAD_MUTEX_INITIALIZER},
                     .lines_before = blocks->reader->line,
                     .order = PTHREAD_MUTEX_INITIALIZER,
                     .advanced = PTHREAD_COND_INITIALIZER};
    fr_str head;
    size_t least_bytes = FR_MIN(line.cutter.block_bytes, FR_HEAD_BYTES);
    FR_TRY(fr_source_peek(blocks->reader->source, &head, least_bytes));
    uint32_t jobs = head.size < least_bytes ? 1 : FR_MAX(options->jobs, 1);
    blocks->names = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    /* A pipe holds one block. With a committer to take blocks over, somebody is nearly always emptying it. */
    line.parser_jobs = line.parsers =
        jobs - ((blocks->commits_apart || fr_source_is_pipe(blocks->reader->source)) && jobs > 1);
    line.slot_count = jobs * BATCHES_PER_JOB;
    FR_TRY(FR_NEW(line.slots, line.slot_count));

    fr_error *usual_error = fr_source_swap_error(blocks->reader->source, &line.cutter.error);
    fr_parallel_for(jobs, jobs, work, &line);
    fr_source_swap_error(blocks->reader->source, usual_error);
    blocks->reader->stopped_early = blocks->stopped;
    for (size_t i = 0; i < line.slot_count; i++) {
        fr_free(line.slots[i].batch.records.at);
        fr_free(line.slots[i].batch.frames.at);
    }
    fr_free(line.slots);
    fr_buffer_free(&line.cutter.carry);
    fr_buffer_free(&line.handed_over.text);
    return line.status;
}
