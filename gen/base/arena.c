#include "base/arena.h"

struct fr_arena_block {
    _Alignas(16) fr_arena_block *next;
};

enum { FIRST_BLOCK = 8 << 10, LARGEST_BLOCK = (2 << 20) - 64, ALIGNMENT = 16 };

/* Under AddressSanitizer each array gets a block of its own, so that overruns show. */
#if defined(__SANITIZE_ADDRESS__) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
enum { OWN_BLOCK_FROM = 0 };
#else
enum { OWN_BLOCK_FROM = 4 << 10 };
#endif

static char *add_block(fr_arena *arena, size_t size)
{
    fr_arena_block *block = fr_alloc_zero(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->next = arena->blocks;
    arena->blocks = block;
    return (char *)(block + 1);
}

static char *take(fr_arena *arena, size_t size, size_t alignment)
{
    size_t padding = -(uintptr_t)arena->next & (alignment - 1);
    if (!arena->next || size + padding > arena->left) {
        if (size + 1 > OWN_BLOCK_FROM)
            return add_block(arena, size);
        size_t block_size = FR_MIN(FR_MAX(arena->block_size * 2, FIRST_BLOCK), LARGEST_BLOCK);
        char *fresh = add_block(arena, block_size);
        if (!fresh)
            return NULL;
        arena->next = fresh;
        arena->left = arena->block_size = block_size;
        padding = 0;
    }
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->left -= size + padding;
    return start;
}

void *fr_arena_alloc(fr_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    return take(arena, bytes, ALIGNMENT);
}

/* Nothing is given back and libraries grow in small steps, so a block doubles. Its room is noted before it.
 */
void *fr_arena_realloc(fr_arena *arena, void *block, size_t size)
{
    size_t room = 0;
    if (block)
        memcpy(&room, (char *)block - ALIGNMENT, sizeof room);
    if (block && size <= room)
        return block;
    size_t new_room = FR_MAX(size, room * 2);
    char *grown = new_room < SIZE_MAX / 2 ? fr_arena_alloc(arena, new_room + ALIGNMENT, 1) : NULL;
    if (!grown)
        return NULL;
    memcpy(grown, &new_room, sizeof new_room);
    if (block)
        memcpy(grown + ALIGNMENT, block, room);
    return grown + ALIGNMENT;
}

fr_status fr_arena_copy(fr_arena *arena, fr_str *out, fr_str text)
{
    char *copy = take(arena, text.size + 1, 1);
    if (!copy)
        return FR_NO_MEMORY;
    if (text.size > 0)
        memcpy(copy, text.at, text.size);
    *out = (fr_str){copy, text.size};
    return FR_OK;
}

fr_status fr_arena_keep(fr_arena *arena, fr_str *out, fr_buffer *text)
{
    fr_status status = text->status ?: fr_arena_copy(arena, out, fr_buffer_str(text));
    fr_buffer_free(text);
    return status;
}

void fr_arena_free(fr_arena *arena)
{
    while (arena->blocks) {
        fr_arena_block *next = arena->blocks->next;
        fr_free(arena->blocks);
        arena->blocks = next;
    }
    *arena = (fr_arena){0};
}
