#include "io/stage.h"

#include "base/memory.h"
#include "io/source.h"

enum { CHUNK_BYTES = (128 << 10) - FR_STAGGER_BYTES };

fr_status fr_stage_push(fr_stage **top, size_t size)
{
    fr_stage *stage = fr_alloc_zero(1, size);
    if (!stage)
        return FR_NO_MEMORY;
    stage->below = *top;
    stage->origin = *top ? (*top)->origin : NULL;
    *top = stage;
    return FR_OK;
}

void fr_stage_free(fr_stage *stage)
{
    while (stage) {
        fr_stage *below = stage->below;
        if (stage->release)
            stage->release(stage);
        fr_buffer_free(&stage->held);
        fr_free(stage);
        stage = below;
    }
}

static fr_str held(const fr_stage *stage)
{
    return fr_str_skip(fr_buffer_str(&stage->held), stage->held_from);
}

static fr_status fill_up(fr_stage *stage, char *into, size_t size, size_t *got)
{
    while (*got < size && !stage->ended) {
        size_t more = 0;
        FR_TRY(stage->fill(stage, into + *got, size - *got, &more));
        stage->ended = more == 0;
        *got += more;
    }
    return FR_OK;
}

fr_status fr_stage_read(fr_stage *stage, char *into, size_t size, size_t *got)
{
    fr_str ready = fr_str_take(held(stage), size);
    if (ready.size > 0)
        memcpy(into, ready.at, ready.size);
    stage->held_from += ready.size;
    *got = ready.size;
    return fill_up(stage, into, size, got);
}

fr_status fr_stage_peek(fr_stage *stage, fr_str *out, size_t size)
{
    fr_str ready = held(stage);
    if (ready.size < size && !stage->ended) {
        if (stage->held_from > 0)
            memmove(stage->held.at, ready.at, ready.size);
        stage->held.size = ready.size;
        stage->held_from = 0;
        if (!fr_buffer_room(&stage->held, size - ready.size))
            return FR_NO_MEMORY;
        FR_TRY(fill_up(stage, stage->held.at, size, &stage->held.size));
    }
    *out = fr_str_take(held(stage), size);
    return FR_OK;
}

fr_status fr_stage_some(fr_stage *stage, fr_str *out, size_t least)
{
    *out = held(stage);
    return out->size >= least ? FR_OK : fr_stage_peek(stage, out, FR_MAX(least, CHUNK_BYTES));
}

void fr_stage_skip(fr_stage *stage, size_t size)
{
    stage->held_from += size;
}

fr_status fr_stage_skip_padding(fr_stage *stage, fr_str *out, size_t least)
{
    for (size_t size = 1; size > 0; fr_stage_skip(stage, size)) {
        FR_TRY(fr_stage_some(stage, out, least));
        for (size = 0; size < out->size && (out->at[size] == 0 || fr_is_blank(out->at[size]));)
            size++;
    }
    return FR_OK;
}
