/* From a chunk's constants to the profile's nodes and threads. Each is worked out once. */
#pragma once

#include "read/jfr/chunk.h"
#include "read/reader.h"

/* What outlasts a chunk, since the next one brings the same methods under other keys. */
typedef struct {
    fr_strings spellings;
    fr_map frame_of; /* by a spelling's id, a line and a kind */
} fr_jfr_frames;

/* A frame as the chunk spells it, and what it became. */
typedef struct {
    uint64_t method, kind;
    uint32_t line;
    uint32_t frame; /* plus 1 */
} fr_jfr_recent;

typedef struct {
    fr_reader *reader;
    const fr_jfr_chunk *chunk;
    fr_jfr_frames *known;
    int64_t pid;
    bool saw_truncated;
    fr_map node_of, thread_of, class_frame_of; /* by a constant's offset */
    fr_map spelling_of;                        /* by a method's offset */
    fr_map kind_of;                            /* by a frame type's key */
    fr_jfr_recent *recent;                     /* by hash; a frame takes the place of another */
    fr_u32s path;
    fr_buffer name, owner;
} fr_jfr_stacks;

/* Each takes a field of an event. */

/* The root for an event without a stack. FR_NONE when the chunk lacks the stack. */
fr_status fr_jfr_node(fr_jfr_stacks *stacks, uint32_t *node, const fr_jfr_record *event, uint32_t field);
fr_status fr_jfr_thread(fr_jfr_stacks *stacks, uint32_t *thread, const fr_jfr_record *event, uint32_t field);
/* A frame for the class that was allocated or locked, or FR_NONE. */
fr_status fr_jfr_class_frame(fr_jfr_stacks *stacks, uint32_t *frame, const fr_jfr_record *event,
                             uint32_t field);
void fr_jfr_stacks_free(fr_jfr_stacks *stacks);
