/* Turns yajl's callbacks into batches of tokens, so that a format can pull values instead of being pushed
 * them. In a large file, a thread of its own makes the next batches meanwhile. Only this folder uses it. */
#pragma once

#include "read/json/json.h"

#include <pthread.h>
#include <setjmp.h>

typedef struct {
    const char *at;
    uint32_t size;
    uint32_t end : 28; /* the offset in the chunk just after it */
    uint32_t type : 4;
} fr_json_token;

typedef enum {
    FR_TOKENS_MORE,
    FR_TOKENS_COMPLETE,
    FR_TOKENS_CUT_SHORT,
    FR_TOKENS_MALFORMED,
    FR_TOKENS_TOO_LONG
} fr_tokens_state;

typedef struct {
    fr_buffer chunk; /* the input that the tokens came from */
    FR_VEC(fr_json_token) tokens;
    fr_tokens_state state;   /* what follows them */
    size_t stop;             /* how much of the chunk was parsed */
    size_t unfinished_bytes; /* of the token that the chunk ends in */
    char complaint[96];      /* with FR_TOKENS_MALFORMED */
    fr_arena copies;
    fr_status status;
} fr_json_batch;

/* yajl, and where it is in the document. */
typedef struct {
    size_t max_value_bytes; /* below 256 MiB */
    struct yajl_handle_t *handle;
    fr_arena memory;
    jmp_buf out_of_memory;
    fr_json_batch *batch; /* the one that is being filled */
    fr_tokens_state state;
    fr_status status;
    size_t piece_start; /* in the chunk, of the bytes that yajl has now */
    size_t depth, unfinished_bytes;
} fr_json_parser;

/* Gives the batch's chunk its tokens. Once the state is not FR_TOKENS_MORE, there are none. */
void fr_json_parse_chunk(fr_json_parser *parser, fr_json_batch *batch);

enum { FR_JSON_BATCHES = 4, FR_JSON_CHUNK_BYTES = 64 << 10 };

/* Zeroed, with the first three set, it is ready. It must not move. */
typedef struct {
    fr_source *source;
    bool may_use_thread;
    fr_json_parser parser;
    fr_json_batch batches[FR_JSON_BATCHES]; /* a ring */
    size_t read, parsed, taken;             /* batches, since the start */
    fr_status failure;                      /* of reading; it sticks */

    bool has_thread, stopping;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} fr_json_batches;

/* Gives the next batch, which may have no tokens, and lasts until the next call. At the end of the input its
 * chunk is empty. */
const fr_json_batch *fr_json_batches_next(fr_json_batches *batches);
void fr_json_batches_free(fr_json_batches *batches);
