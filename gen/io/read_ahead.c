/* A thread that keeps a ring of chunks filled from the stage below, so that unpacking overlaps parsing. */
#include "io/stage.h"

#include <pthread.h>

enum { CHUNKS = 15, CHUNK_BYTES = 256 << 10 };

typedef struct {
    fr_stage stage;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started, stopping, finished;
    fr_status status;
    fr_error error; /* the thread words its failure here, as the reader may be wording one of its own */
    fr_error *readers_error;
    size_t filled, emptied; /* chunks, since the start */
    size_t taken;           /* bytes of the oldest chunk */
    size_t sizes[CHUNKS];
    char chunks[CHUNKS][CHUNK_BYTES];
} ahead_stage;

static void *produce(void *argument)
{
    ahead_stage *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->stopping && !ahead->finished) {
        if (ahead->filled - ahead->emptied == CHUNKS) {
            pthread_cond_wait(&ahead->changed, &ahead->lock);
            continue;
        }
        size_t slot = ahead->filled % CHUNKS;
        pthread_mutex_unlock(&ahead->lock);
        fr_status status =
            fr_stage_read(ahead->stage.below, ahead->chunks[slot], CHUNK_BYTES, &ahead->sizes[slot]);
        pthread_mutex_lock(&ahead->lock);
        ahead->status = status;
        ahead->finished = status != FR_OK || ahead->sizes[slot] == 0;
        ahead->filled += !ahead->finished;
        pthread_cond_signal(&ahead->changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

static fr_status fill(fr_stage *stage, char *into, size_t size, size_t *got)
{
    ahead_stage *ahead = (ahead_stage *)stage;
    if (!ahead->started)
        return fr_stage_read(stage->below, into, size, got);
    pthread_mutex_lock(&ahead->lock);
    while (ahead->filled == ahead->emptied && !ahead->finished)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    bool ready = ahead->filled > ahead->emptied;
    pthread_mutex_unlock(&ahead->lock);
    *got = 0;
    if (!ready && ahead->status != FR_OK)
        *ahead->readers_error = ahead->error;
    if (!ready)
        return ahead->status;

    size_t slot = ahead->emptied % CHUNKS;
    *got = FR_MIN(size, ahead->sizes[slot] - ahead->taken);
    memcpy(into, ahead->chunks[slot] + ahead->taken, *got);
    ahead->taken += *got;
    if (ahead->taken == ahead->sizes[slot]) {
        ahead->taken = 0;
        pthread_mutex_lock(&ahead->lock);
        ahead->emptied++;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
    }
    return FR_OK;
}

static void release(fr_stage *stage)
{
    ahead_stage *ahead = (ahead_stage *)stage;
    if (!ahead->started)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);
}

fr_status fr_stage_add_read_ahead(fr_stage **top)
{
    FR_TRY(fr_stage_push(top, sizeof(ahead_stage)));
    ahead_stage *ahead = (ahead_stage *)*top;
    /* What was peeked at moves up with the top, so that the reader can still skip it. */
    fr_stage *below = ahead->stage.below;
    ahead->stage.held = below->held;
    ahead->stage.held_from = below->held_from;
    below->held = (fr_buffer){0};
    below->held_from = 0;
    ahead->stage.fill = fill;
    ahead->stage.release = release;
    ahead->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ahead->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    ahead->readers_error = below->origin->error;
    below->origin->error = &ahead->error;
    ahead->started = pthread_create(&ahead->thread, NULL, produce, ahead) == 0;
    if (!ahead->started)
        below->origin->error = ahead->readers_error;
    return FR_OK;
}
