/* The two kinds of event that describe a chunk: its metadata and its checkpoints. */
#include "read/jfr/chunk.h"

#include "base/number.h"

/* root, metadata, class, field, annotation: a few more are allowed for. */
enum { MAX_ELEMENT_DEPTH = 16 };

typedef FR_VEC(fr_str) string_table;

/* The attributes that matter to us, of a "class" or a "field". */
typedef struct {
    fr_str kind, name;
    uint64_t id, type_id;
    bool pooled, array;
} element;

static fr_str take_entry(fr_jfr_cursor *cursor, const string_table *strings)
{
    uint64_t index = fr_jfr_varint(cursor);
    cursor->bad |= index >= strings->count;
    return cursor->bad ? (fr_str){0} : strings->at[index];
}

/* element = kind count (key value)* count element* */
static element take_element(fr_jfr_cursor *cursor, const string_table *strings)
{
    element e = {take_entry(cursor, strings)};
    for (uint64_t left = fr_jfr_varint(cursor); left > 0 && !cursor->bad; left--) {
        fr_str key = take_entry(cursor, strings);
        fr_str value = take_entry(cursor, strings);
        if (fr_str_is(key, "name"))
            e.name = value;
        if (fr_str_is(key, "id") || fr_str_is(key, "class"))
            (void)fr_parse_u64(fr_str_is(key, "id") ? &e.id : &e.type_id, value);
        e.pooled |= fr_str_is(key, "constantPool") && fr_str_is(value, "true");
        e.array |= fr_str_is(key, "dimension") && !fr_str_is(value, "0");
    }
    return e;
}

static fr_jfr_encoding encoding_of(fr_str type)
{
    static const struct {
        const char *name;
        fr_jfr_encoding encoding;
    } plain[] = {{"long", FR_JFR_VARINT}, {"int", FR_JFR_VARINT},    {"short", FR_JFR_VARINT},
                 {"char", FR_JFR_VARINT}, {"byte", FR_JFR_BYTE},     {"boolean", FR_JFR_BYTE},
                 {"float", FR_JFR_FLOAT}, {"double", FR_JFR_DOUBLE}, {"java.lang.String", FR_JFR_STRING}};
    for (size_t i = 0; i < FR_LENGTH(plain); i++) {
        if (fr_str_is(type, plain[i].name))
            return plain[i].encoding;
    }
    return FR_JFR_RECORD;
}

static fr_status declare(fr_jfr_chunk *chunk, const element *e)
{
    if (fr_str_is(e->kind, "class")) {
        fr_jfr_encoding encoding = encoding_of(e->name);
        if (encoding == FR_JFR_STRING)
            chunk->string_type = (uint32_t)chunk->types.count;
        FR_TRY(fr_map_set(&chunk->type_of_id, e->id, (uint32_t)chunk->types.count));
        return FR_PUSH(chunk->types, (fr_jfr_type){e->name, encoding, (uint32_t)chunk->fields.count});
    }
    if (!fr_str_is(e->kind, "field") || chunk->types.count == 0)
        return FR_OK;
    /* An application's own event may have more fields, but we never decode one. */
    fr_jfr_type *type = &chunk->types.at[chunk->types.count - 1];
    if (type->field_count == FR_JFR_MAX_FIELDS || type->encoding != FR_JFR_RECORD)
        return FR_OK;
    type->field_count++;
    return FR_PUSH(chunk->fields, (fr_jfr_field){e->name, e->type_id, FR_NONE, e->pooled, e->array});
}

static fr_status read_elements(fr_jfr_chunk *chunk, fr_jfr_cursor *cursor, const string_table *strings)
{
    uint64_t left[MAX_ELEMENT_DEPTH] = {1};
    for (size_t depth = 0; !cursor->bad;) {
        if (left[depth] == 0) {
            if (depth-- == 0)
                return FR_OK;
            continue;
        }
        left[depth]--;
        element e = take_element(cursor, strings);
        FR_TRY(declare(chunk, &e));
        if (++depth == MAX_ELEMENT_DEPTH)
            break;
        left[depth] = fr_jfr_varint(cursor);
    }
    return FR_BAD_INPUT;
}

static fr_status read_strings(fr_jfr_chunk *chunk, fr_jfr_cursor *cursor, string_table *strings)
{
    fr_buffer text = {0};
    fr_status status = FR_OK;
    for (uint64_t left = fr_jfr_varint(cursor); left > 0 && !cursor->bad && status == FR_OK; left--) {
        fr_str kept = {0};
        text.size = 0;
        fr_jfr_take_string(&text, chunk, cursor);
        status = text.status ?: fr_arena_copy(&chunk->arena, &kept, fr_buffer_str(&text)) ?: FR_PUSH(*strings, kept);
    }
    fr_buffer_free(&text);
    return status;
}

static bool is_all_varints(const fr_jfr_chunk *chunk, const fr_jfr_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        const fr_jfr_field *field = &chunk->fields.at[type->first_field + i];
        bool is_number = field->type != FR_NONE && chunk->types.at[field->type].encoding == FR_JFR_VARINT;
        if (field->array || !(field->pooled || is_number))
            return false;
    }
    return type->field_count > 0;
}

/* fields = time duration id count string* element */
fr_status fr_jfr_read_metadata(fr_jfr_chunk *chunk, fr_jfr_cursor fields)
{
    for (int i = 0; i < 3; i++)
        fr_jfr_varint(&fields);
    fr_str declaration = {fields.at, (size_t)(fields.end - fields.at)};
    if (declaration.size > 0 && fr_str_equal(declaration, chunk->declaration)) {
        for (size_t i = 0; i < chunk->types.count; i++)
            fr_map_clear(&chunk->types.at[i].constants);
        return FR_OK;
    }
    fr_jfr_chunk_free(chunk);
    chunk->string_type = FR_NONE;
    string_table strings = {0};
    fr_status status = read_strings(chunk, &fields, &strings) ?: read_elements(chunk, &fields, &strings);
    fr_free(strings.at);
    FR_TRY(status);
    for (size_t i = 0; i < chunk->fields.count; i++)
        chunk->fields.at[i].type = fr_map_get(&chunk->type_of_id, chunk->fields.at[i].type_id);
    for (size_t i = 0; i < chunk->types.count; i++)
        chunk->types.at[i].is_all_varints = is_all_varints(chunk, &chunk->types.at[i]);
    return fr_arena_copy(&chunk->arena, &chunk->declaration, declaration);
}

/* fields = time duration previous flags count (type count (key value)*)* */
fr_status fr_jfr_read_checkpoint(fr_jfr_chunk *chunk, fr_jfr_cursor fields)
{
    for (int i = 0; i < 4; i++)
        fr_jfr_varint(&fields);
    fr_jfr_record value;
    for (uint64_t pools = fr_jfr_varint(&fields); pools > 0 && !fields.bad; pools--) {
        uint32_t type = fr_map_get(&chunk->type_of_id, fr_jfr_varint(&fields));
        if (type == FR_NONE)
            return FR_BAD_INPUT;
        fr_map *constants = &chunk->types.at[type].constants;
        for (uint64_t left = fr_jfr_varint(&fields); left > 0 && !fields.bad; left--) {
            uint64_t key = fr_jfr_varint(&fields);
            fr_jfr_decode(&value, chunk, type, &fields);
            if (value.type)
                FR_TRY(fr_map_set(constants, key, value.offset));
        }
    }
    return fields.bad ? FR_BAD_INPUT : FR_OK;
}

void fr_jfr_chunk_free(fr_jfr_chunk *chunk)
{
    for (size_t i = 0; i < chunk->types.count; i++)
        fr_map_free(&chunk->types.at[i].constants);
    fr_free(chunk->types.at);
    fr_free(chunk->fields.at);
    fr_map_free(&chunk->type_of_id);
    fr_arena_free(&chunk->arena);
    *chunk = (fr_jfr_chunk){chunk->bytes};
}
