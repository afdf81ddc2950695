#include "read/json/tokens.h"

#include <stdio.h>
#include <yajl/yajl_parse.h>

/* How much yajl gets before we look again whether it is in a list of numbers. */
enum { PIECE_BYTES = 1024 };

/* yajl never checks for NULL, so a failed allocation jumps out of it; the arena then frees all that it held.
 */
static void *parser_realloc(void *context, void *block, size_t size)
{
    fr_json_parser *parser = context;
    void *grown = fr_arena_realloc(&parser->memory, block, size);
    if (!grown)
        longjmp(parser->out_of_memory, 1);
    return grown;
}

static void *parser_alloc(void *context, size_t size)
{
    return parser_realloc(context, NULL, size);
}

static void parser_free(void *context, void *block)
{
    (void)context;
    (void)block;
}

/* Like every callback, gives 0 to stop the parser. */
static inline int push(fr_json_parser *parser, fr_json_type type, fr_str text)
{
    size_t end = parser->piece_start + yajl_get_bytes_consumed(parser->handle);
    fr_json_token token = {text.at, (uint32_t)text.size, end & 0xFFFFFFF, type & 0xF};
    parser->status = FR_PUSH(parser->batch->tokens, token);
    return parser->status == FR_OK;
}

/* A text with escapes, or one that spans two chunks, is in a buffer that yajl uses again. */
static inline int push_text(fr_json_parser *parser, fr_json_type type, fr_str text)
{
    if (text.size > parser->max_value_bytes) {
        parser->state = FR_TOKENS_TOO_LONG;
        return 0;
    }
    if ((uintptr_t)text.at - (uintptr_t)parser->batch->chunk.at >= parser->batch->chunk.size)
        parser->status = fr_arena_copy(&parser->batch->copies, &text, text);
    return parser->status == FR_OK && push(parser, type, text);
}

static int on_null(void *context)
{
    return push(context, FR_JSON_NULL, (fr_str){0});
}

static int on_boolean(void *context, int value)
{
    return push(context, value ? FR_JSON_TRUE : FR_JSON_FALSE, (fr_str){0});
}

static int on_number(void *context, const char *at, size_t size)
{
    return push_text(context, FR_JSON_NUMBER, (fr_str){at, size});
}

static int on_string(void *context, const unsigned char *at, size_t size)
{
    return push_text(context, FR_JSON_STRING, (fr_str){(const char *)at, size});
}

static int on_key(void *context, const unsigned char *at, size_t size)
{
    return push_text(context, FR_JSON_KEY, (fr_str){(const char *)at, size});
}

static int on_object(void *context)
{
    ((fr_json_parser *)context)->depth++;
    return push(context, FR_JSON_OBJECT, (fr_str){0});
}

static int on_array(void *context)
{
    ((fr_json_parser *)context)->depth++;
    return push(context, FR_JSON_ARRAY, (fr_str){0});
}

static int on_close(void *context)
{
    fr_json_parser *parser = context;
    if (--parser->depth == 0)
        parser->state = FR_TOKENS_COMPLETE;
    return push(parser, FR_JSON_CLOSE, (fr_str){0}) && parser->depth > 0;
}

static void start_parser(fr_json_parser *parser)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_number, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    yajl_alloc_funcs memory = {parser_alloc, parser_realloc, parser_free, parser};
    parser->handle = yajl_alloc(&callbacks, &memory, parser);
    yajl_config(parser->handle, yajl_dont_validate_strings, 1);
}

/* yajl words it as "lexical error: invalid char in json text.\n". */
static void note_complaint(fr_json_parser *parser)
{
    fr_str text = fr_str_trim(fr_str_of((const char *)yajl_get_error(parser->handle, 0, NULL, 0)));
    text = fr_str_trim(fr_str_split(text, ':').after);
    fr_str_cut_suffix(&text, ".");
    (void)snprintf(parser->batch->complaint, sizeof parser->batch->complaint, "%.*s", FR_STR_ARG(text));
    parser->state = FR_TOKENS_MALFORMED;
}

/* Whether the comma before batch->stop follows a number or a null in an array. */
static bool is_in_list(const fr_json_batch *batch)
{
    if (batch->tokens.count < 2 || batch->stop == batch->chunk.size)
        return false;
    const fr_json_token *last = &batch->tokens.at[batch->tokens.count - 1];
    return (last->type == FR_JSON_NUMBER || last->type == FR_JSON_NULL) &&
           (size_t)last->end + 1 == batch->stop && last[-1].type != FR_JSON_KEY;
}

/* plain = "-"? ("0" | [1-9][0-9]*) ("." [0-9]+)? | "null"
 * Gives its end, or `at` if there is none. A comma is sure to come. */
static inline const char *pass_plain(const char *at)
{
    const char *first = at + (*at == '-');
    const char *end = first;
    while (fr_is_digit(*end))
        end++;
    if (end == first || (*first == '0' && end > first + 1))
        return strncmp(at, "null", 4) == 0 ? at + 4 : at;
    if (*end == '.' && fr_is_digit(end[1])) {
        for (end += 2; fr_is_digit(*end);)
            end++;
    }
    return end;
}

/* Most of a profile is long lists of plain numbers, and those are taken past yajl. After each comma it would
 * be waiting for an item as it is now, so it can go on from any of them. */
static fr_status take_list(fr_json_batch *batch)
{
    const char *chunk = batch->chunk.at;
    const char *at = chunk + batch->stop;
    size_t size = FR_MIN(batch->chunk.size - batch->stop, FR_JSON_CHUNK_BYTES);
    const char *last_comma = memrchr(at, ',', size);
    FR_TRY(FR_RESERVE(batch->tokens, batch->tokens.count + size / 2));
    fr_json_token *token = batch->tokens.at + batch->tokens.count;
    for (const char *end = NULL; last_comma && at < last_comma && (end = pass_plain(at)) > at && *end == ',';
         at = end + 1)
        *token++ = (fr_json_token){at, (uint32_t)(end - at), (size_t)(end - chunk) & 0xFFFFFFF,
                                   *at == 'n' ? FR_JSON_NULL : FR_JSON_NUMBER};
    batch->tokens.count = (size_t)(token - batch->tokens.at);
    batch->stop = (size_t)(at - chunk);
    return FR_OK;
}

/* A piece ends after a comma, or with the chunk. Gives whether all is still well. */
static bool parse_piece(fr_json_parser *parser, fr_json_batch *batch, size_t least)
{
    fr_str rest = fr_str_skip(fr_buffer_str(&batch->chunk), batch->stop);
    size_t size = rest.size - fr_str_split(fr_str_skip(rest, least), ',').after.size;
    parser->piece_start = batch->stop;
    yajl_status result = yajl_parse(parser->handle, (const unsigned char *)rest.at, size);
    batch->stop += result == yajl_status_ok ? size : FR_MIN(size, yajl_get_bytes_consumed(parser->handle));
    if (result == yajl_status_error)
        note_complaint(parser);
    return result == yajl_status_ok;
}

static fr_status parse_pieces(fr_json_parser *parser, fr_json_batch *batch)
{
    for (size_t least = PIECE_BYTES; batch->stop < batch->chunk.size;) {
        size_t before = batch->tokens.count;
        if (!parse_piece(parser, batch, least))
            break;
        /* yajl scans an unfinished string again with every piece. */
        least = batch->tokens.count > before ? PIECE_BYTES : batch->chunk.size;
        if (is_in_list(batch))
            FR_TRY(take_list(batch));
    }
    return parser->status;
}

static fr_status parse_chunk(fr_json_parser *parser, fr_json_batch *batch)
{
    if (setjmp(parser->out_of_memory))
        return FR_NO_MEMORY;
    if (!parser->handle)
        start_parser(parser);
    return parse_pieces(parser, batch);
}

void fr_json_parse_chunk(fr_json_parser *parser, fr_json_batch *batch)
{
    fr_arena_free(&batch->copies);
    batch->tokens.count = batch->stop = 0;
    parser->batch = batch;
    parser->status = parser->status ?: batch->status;
    /* yajl is not told of the end: it would take half a number for a whole one. */
    if (parser->state == FR_TOKENS_MORE && batch->chunk.size == 0)
        parser->state = FR_TOKENS_CUT_SHORT;
    if (parser->state == FR_TOKENS_MORE && parser->status == FR_OK)
        parser->status = parse_chunk(parser, batch);
    parser->unfinished_bytes = batch->tokens.count || parser->state != FR_TOKENS_MORE
                                   ? 0
                                   : parser->unfinished_bytes + batch->chunk.size;
    if (parser->unfinished_bytes > parser->max_value_bytes)
        parser->state = FR_TOKENS_TOO_LONG;
    batch->unfinished_bytes = parser->unfinished_bytes;
    batch->state = parser->state;
    batch->status = parser->status;
}
