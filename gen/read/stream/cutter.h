/* Cuts a source into numbered blocks of whole records, for threads that each take the next. */
#pragma once

#include "read/stream/blocks.h"

typedef struct {
    fr_buffer text;
    size_t number;
    fr_status status;
    fr_ending ending;
    uint32_t lines; /* counted only while a block grows; on failure, the line at fault */
    const char *limit;
    size_t unread; /* bytes of the text that are still to come, from `place` in the file */
    uint64_t place;
} fr_block;

typedef struct {
    fr_blocks *blocks;
    size_t block_bytes;
    pthread_mutex_t lock;
    fr_buffer carry; /* the start of the next block */
    size_t taken;    /* blocks */
    bool exhausted;
    fr_error error; /* of a block that could not be read */
} fr_cutter;

/* Fills `next`, keeping its buffer. False when there is nothing more. */
bool fr_cutter_take(fr_cutter *cutter, fr_block *next);

/* For locks that are held for microseconds, where sleeping would cost more than that. */
static inline void fr_spin_lock(pthread_mutex_t *mutex)
{
    enum { SPINS = 4000 };
    for (int spin = 0; spin < SPINS; spin++) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
#if defined(__x86_64__)
        __builtin_ia32_pause();
#endif
    }
    pthread_mutex_lock(mutex);
}
