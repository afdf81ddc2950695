/* A source is a stack of stages, each of which turns the bytes of the one below into its own. */
#pragma once

#include "base/buffer.h"

/* What all the stages of one source share. */
typedef struct {
    const char *name;
    fr_error *error;
    const char *_Atomic damage;
    _Atomic bool trailed; /* something that is not compressed follows the compressed data */
} fr_origin;

/* A stage's own struct starts with this one. */
typedef struct fr_stage fr_stage;
struct fr_stage {
    /* Gives at least one byte, or none at the end. */
    fr_status (*fill)(fr_stage *stage, char *into, size_t size, size_t *got);
    void (*release)(fr_stage *stage); /* may be NULL */
    fr_stage *below;
    fr_origin *origin;
    fr_buffer held; /* bytes that were peeked at */
    size_t held_from;
    bool ended;
};

/* Puts a zeroed stage of `size` bytes on top. */
fr_status fr_stage_push(fr_stage **top, size_t size);
/* Frees the stages below it too. */
void fr_stage_free(fr_stage *stage);

/* As the functions of the same names in source.h. */
fr_status fr_stage_read(fr_stage *stage, char *into, size_t size, size_t *got);
fr_status fr_stage_peek(fr_stage *stage, fr_str *out, size_t size);
void fr_stage_skip(fr_stage *stage, size_t size);
/* Peeks at whatever is at hand, reading only if that is less than `least`. */
fr_status fr_stage_some(fr_stage *stage, fr_str *out, size_t least);

/* Between two parts of a compressed stream: drops the zeros and blanks that tapes and uploaders add, and
 * peeks at `least` bytes of what follows. */
fr_status fr_stage_skip_padding(fr_stage *stage, fr_str *out, size_t least);

/* Each of these looks at the top stage, and pushes what it needs. */
fr_status fr_stage_add_gunzip(fr_stage **top);
fr_status fr_stage_add_unzstd(fr_stage **top);
fr_status fr_stage_add_decoding(fr_stage **top);
fr_status fr_stage_add_log_cleaning(fr_stage **top);
fr_status fr_stage_add_read_ahead(fr_stage **top);

#define FR_STREAM_CUT "the compressed data stops midway, so the file was cut short"
