/* Memory for objects that die together. A zeroed arena is empty. */
#pragma once

#include "base/buffer.h"
#include "base/memory.h"

typedef struct fr_arena_block fr_arena_block;
typedef struct {
    fr_arena_block *blocks;
    char *next;
    size_t left, block_size;
} fr_arena;

/* Zeroed, aligned to 16 bytes, and NULL only on failure. */
void *fr_arena_alloc(fr_arena *arena, size_t count, size_t size);
/* A realloc for libraries that take an allocator. `block` is NULL, or came from here. A fresh one is zeroed.
 */
void *fr_arena_realloc(fr_arena *arena, void *block, size_t size);
/* The copy has a NUL after its last byte. */
fr_status fr_arena_copy(fr_arena *arena, fr_str *out, fr_str text);
/* Copies what a buffer holds, unless it has failed, and frees it either way. */
fr_status fr_arena_keep(fr_arena *arena, fr_str *out, fr_buffer *text);
/* Leaves the arena empty and usable. */
void fr_arena_free(fr_arena *arena);

#define FR_ARENA_NEW(arena, pointer, count) \
    (((pointer) = fr_arena_alloc(arena, count, sizeof *(pointer))) ? FR_OK : FR_NO_MEMORY)
