#include "read/jfr/stacks.h"

#include "base/text/text.h"

/* A class file holds a line number in 16 bits. */
enum { MAX_LINE = 0xFFFF, MISSING = FR_NONE - 1, RECENT_FRAMES = 1 << 13 };

static inline uint32_t field_of(const fr_jfr_stacks *s, const fr_jfr_record *record, const char *name)
{
    return fr_jfr_find_field(s->chunk, record->type, name);
}

static fr_str text_of(fr_buffer *out, const fr_jfr_stacks *s, const fr_jfr_record *record, const char *name)
{
    out->size = 0;
    fr_jfr_text(out, s->chunk, record, field_of(s, record, name));
    return fr_buffer_str(out);
}

/* The JVM names a class that it generates after its address or hash, which no other process shares:
 * Shop$$Lambda$14+0x00007f0c34140208.1915058446, LambdaForm$MH/1234567. */
static fr_str without_identity(fr_str name)
{
    size_t lambda = fr_str_find(name, "$$Lambda");
    if (lambda != FR_NOT_FOUND)
        return fr_str_take(name, lambda + strlen("$$Lambda"));
    static const char *const marks[] = {"+0x", "/0x", ".0x"};
    for (size_t i = 0; i < FR_LENGTH(marks); i++)
        name = fr_str_take(name, fr_str_find(name, marks[i]));
    (void)(fr_cut_number(&name, "/", NULL) || fr_cut_number(&name, ".", NULL));
    return name;
}

/* java/util/HashMap, [Ljava/lang/String; and [[I become java.util.HashMap, java.lang.String[] and int[][]. */
static void add_class_name(fr_buffer *out, const fr_jfr_stacks *s, fr_str name)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const primitives[] = {"byte", "char", "double", "float",
                                             "int",  "long", "short",  "boolean"};
    size_t dimensions = 0;
    while (fr_str_cut_prefix(&name, "["))
        dimensions++;
    const char *letter = dimensions > 0 && name.size == 1 && name.at[0] ? strchr(letters, name.at[0]) : NULL;
    if (letter)
        name = fr_str_of(primitives[letter - letters]);
    else if (dimensions > 0 && fr_str_cut_suffix(&name, ";"))
        fr_str_cut_prefix(&name, "L");
    name = s->reader->options->verbatim ? name : without_identity(name);
    for (size_t i = 0; i < name.size; i++)
        fr_buffer_char(out, (char)(name.at[i] == '/' ? '.' : name.at[i]));
    for (; dimensions > 0; dimensions--)
        fr_buffer_text(out, "[]");
}

static fr_status kind_of(fr_jfr_stacks *s, fr_kind *kind, const fr_jfr_record *frame, uint32_t field)
{
    static const struct {
        const char *name;
        fr_kind kind;
    } kinds[] = {{"Interpreted", FR_KIND_INTERPRETED},
                 {"JIT compiled", FR_KIND_JIT},
                 {"C1 compiled", FR_KIND_JIT},
                 {"Inlined", FR_KIND_INLINED},
                 {"Native", FR_KIND_NATIVE},
                 {"C++", FR_KIND_NATIVE},
                 {"Kernel", FR_KIND_KERNEL}};
    uint64_t key = fr_jfr_number(frame, field);
    uint32_t known = fr_map_get(&s->kind_of, key);
    if (known != FR_NONE) {
        *kind = known;
        return FR_OK;
    }
    s->name.size = 0;
    fr_jfr_text(&s->name, s->chunk, frame, field);
    *kind = FR_KIND_UNKNOWN;
    for (size_t i = 0; i < FR_LENGTH(kinds); i++)
        *kind = fr_str_is(fr_buffer_str(&s->name), kinds[i].name) ? kinds[i].kind : *kind;
    return s->name.status ?: fr_map_set(&s->kind_of, key, *kind);
}

/* spelling = "J" class NUL name, or "N" library NUL name. async-profiler gives machine code a descriptor that
 * no method can have, and its library for a class. */
static fr_status spelling_of(fr_jfr_stacks *s, uint32_t *id, const fr_jfr_record *frame, uint32_t field)
{
    uint32_t offset = fr_jfr_locate(s->chunk, frame, field);
    *id = fr_map_get(&s->spelling_of, offset);
    if (*id != FR_NONE)
        return FR_OK;
    fr_jfr_record method;
    fr_jfr_record class;
    fr_jfr_follow(&method, s->chunk, frame, field);
    fr_jfr_follow(&class, s->chunk, &method, field_of(s, &method, "type"));
    bool is_java = !fr_str_ends(text_of(&s->name, s, &method, "descriptor"), ")L;");
    s->name.size = 0;
    fr_buffer_char(&s->name, is_java ? 'J' : 'N');
    fr_jfr_text(&s->name, s->chunk, &class, field_of(s, &class, "name"));
    fr_buffer_char(&s->name, '\0');
    fr_jfr_text(&s->name, s->chunk, &method, field_of(s, &method, "name"));
    FR_TRY(s->name.status ?: fr_strings_add(&s->known->spellings, id, fr_buffer_str(&s->name)));
    return fr_map_set(&s->spelling_of, offset, *id);
}

/* A method that the chunk lacks, as the JDK's sometimes do, becomes a frame with no name. */
static fr_status add_frame(fr_jfr_stacks *s, uint32_t *id, fr_str spelling, fr_frame_text frame)
{
    fr_split parts = fr_str_split(fr_str_skip(spelling, 1), '\0');
    s->name.size = 0;
    if (spelling.at[0] == 'J' && parts.before.size > 0) {
        add_class_name(&s->name, s, parts.before);
        fr_buffer_char(&s->name, '.');
    } else {
        /* Where a library has no symbol, async-profiler gives the library's path for a name. */
        bool is_path = fr_str_starts(parts.after, "/");
        frame.module = is_path ? parts.after : parts.before;
        frame.style = FR_STYLE_SYMBOL;
        parts.after = is_path ? FR_STR("") : parts.after;
    }
    fr_buffer_add(&s->name, parts.after);
    FR_TRY(s->name.status);
    frame.symbol = fr_buffer_str(&s->name);
    fr_str_cut_suffix(&frame.symbol, "_[k]");
    return fr_profile_add_frame(s->reader->profile, id, &frame);
}

typedef struct {
    uint32_t method, line, kind;
} frame_fields;

static fr_status frame_of(fr_jfr_stacks *s, uint32_t *id, const fr_jfr_record *frame, frame_fields fields)
{
    uint64_t line = (uint32_t)fr_jfr_number(frame, fields.line);
    fr_frame_text text = {.at_line = line <= MAX_LINE ? (uint32_t)line : 0};
    FR_TRY(kind_of(s, &text.kind, frame, fields.kind));
    uint32_t spelling = 0;
    FR_TRY(spelling_of(s, &spelling, frame, fields.method));
    uint64_t key = fr_key_of(spelling, text.at_line << 8 | text.kind);
    *id = fr_map_get(&s->known->frame_of, key);
    if (*id != FR_NONE)
        return FR_OK;
    FR_TRY(add_frame(s, id, s->known->spellings.list.at[spelling], text));
    return fr_map_set(&s->known->frame_of, key, *id);
}

static fr_status recall_frame(fr_jfr_stacks *s, uint32_t *id, const fr_jfr_record *frame, frame_fields fields)
{
    fr_jfr_recent key = {fr_jfr_number(frame, fields.method), fr_jfr_number(frame, fields.kind),
                         (uint32_t)fr_jfr_number(frame, fields.line)};
    fr_jfr_recent *slot = &s->recent[fr_hash_pair(key.method, key.kind << 32 | key.line) % RECENT_FRAMES];
    if (slot->frame == 0 || slot->method != key.method || slot->kind != key.kind || slot->line != key.line) {
        FR_TRY(frame_of(s, id, frame, fields));
        *slot = key;
        slot->frame = *id + 1;
    }
    *id = slot->frame - 1;
    return FR_OK;
}

/* Leaves the frames in s->path, innermost first. */
static fr_status read_frames(fr_jfr_stacks *s, const fr_jfr_record *stack, uint32_t list)
{
    s->path.count = 0;
    const fr_jfr_field *field = &s->chunk->fields.at[stack->type->first_field + list];
    const fr_jfr_type *type = &s->chunk->types.at[field->type];
    frame_fields fields = {fr_jfr_find_field(s->chunk, type, "method"),
                           fr_jfr_find_field(s->chunk, type, "lineNumber"),
                           fr_jfr_find_field(s->chunk, type, "type")};
    fr_jfr_cursor cursor = fr_jfr_at(s->chunk, stack->values[list]);
    uint64_t count = fr_jfr_varint(&cursor);
    if (count > FR_MAX_STACK_DEPTH) {
        s->reader->profile->limit = FR_TOO_DEEP;
        return FR_OVER_LIMIT;
    }
    if (!s->recent)
        FR_TRY(FR_NEW(s->recent, RECENT_FRAMES));
    fr_jfr_record frame;
    for (uint32_t id = 0; count > 0; count--) {
        fr_jfr_decode(&frame, s->chunk, field->type, &cursor);
        FR_TRY(recall_frame(s, &id, &frame, fields));
        FR_TRY(FR_PUSH(s->path, id));
    }
    return FR_OK;
}

/* A stack that was too deep has lost its outer frames, and must not pass for one that starts there. */
static fr_status add_stack(fr_jfr_stacks *s, uint32_t *node, const fr_jfr_record *stack)
{
    uint32_t list = field_of(s, stack, "frames");
    const fr_jfr_field *field =
        list == FR_NONE ? NULL : &s->chunk->fields.at[stack->type->first_field + list];
    *node = MISSING;
    if (!field || !field->array || field->pooled || field->type == FR_NONE)
        return FR_OK;
    FR_TRY(read_frames(s, stack, list));
    if (fr_jfr_number(stack, field_of(s, stack, "truncated"))) {
        uint32_t id = 0;
        s->saw_truncated = true;
        FR_TRY(fr_profile_add_frame(s->reader->profile, &id,
                                    &(fr_frame_text){FR_STR("(truncated)"), .kind = FR_KIND_RUNTIME}));
        FR_TRY(FR_PUSH(s->path, id));
    }
    for (size_t i = 0, j = s->path.count; i + 1 < j; i++, j--) {
        uint32_t outer = s->path.at[j - 1];
        s->path.at[j - 1] = s->path.at[i];
        s->path.at[i] = outer;
    }
    *node = 0;
    return fr_profile_add_path(s->reader->profile, node, s->path.at, s->path.count);
}

fr_status fr_jfr_node(fr_jfr_stacks *stacks, uint32_t *node, const fr_jfr_record *event, uint32_t field)
{
    uint32_t offset = fr_jfr_locate(stacks->chunk, event, field);
    *node = offset != FR_NONE             ? fr_map_get(&stacks->node_of, offset)
            : fr_jfr_number(event, field) ? MISSING
                                          : 0;
    if (*node == FR_NONE) {
        fr_jfr_record stack;
        fr_jfr_follow(&stack, stacks->chunk, event, field);
        FR_TRY(add_stack(stacks, node, &stack));
        FR_TRY(fr_map_set(&stacks->node_of, offset, *node));
    }
    *node = *node == MISSING ? FR_NONE : *node;
    return FR_OK;
}

fr_status fr_jfr_thread(fr_jfr_stacks *stacks, uint32_t *thread, const fr_jfr_record *event, uint32_t field)
{
    uint32_t offset = fr_jfr_locate(stacks->chunk, event, field);
    *thread = fr_map_get(&stacks->thread_of, offset);
    if (*thread != FR_NONE)
        return FR_OK;
    fr_jfr_record about;
    fr_jfr_follow(&about, stacks->chunk, event, field);
    fr_str name = text_of(&stacks->name, stacks, &about, "javaName");
    name = name.size > 0 ? name : text_of(&stacks->name, stacks, &about, "osName");
    FR_TRY(stacks->name.status);
    /* A virtual thread has no id with the system. */
    int64_t tid = (int64_t)fr_jfr_number(&about, field_of(stacks, &about, "osThreadId"));
    FR_TRY(fr_profile_add_thread(stacks->reader->profile, thread, stacks->reader->run, stacks->pid,
                                 tid > 0 ? tid : FR_NO_ID, name));
    return fr_map_set(&stacks->thread_of, offset, *thread);
}

fr_status fr_jfr_class_frame(fr_jfr_stacks *stacks, uint32_t *frame, const fr_jfr_record *event,
                             uint32_t field)
{
    uint32_t offset = fr_jfr_locate(stacks->chunk, event, field);
    *frame = fr_map_get(&stacks->class_frame_of, offset);
    if (*frame != FR_NONE || offset == FR_NONE)
        return FR_OK;
    fr_jfr_record class;
    fr_jfr_follow(&class, stacks->chunk, event, field);
    stacks->name.size = 0;
    add_class_name(&stacks->name, stacks, text_of(&stacks->owner, stacks, &class, "name"));
    FR_TRY(stacks->name.status ?: stacks->owner.status);
    if (stacks->name.size == 0)
        return FR_OK;
    FR_TRY(fr_profile_add_frame(stacks->reader->profile, frame,
                                &(fr_frame_text){fr_buffer_str(&stacks->name), .style = FR_STYLE_TYPE}));
    return fr_map_set(&stacks->class_frame_of, offset, *frame);
}

void fr_jfr_stacks_free(fr_jfr_stacks *stacks)
{
    fr_map *maps[] = {&stacks->node_of, &stacks->thread_of, &stacks->class_frame_of, &stacks->spelling_of,
                      &stacks->kind_of};
    for (size_t i = 0; i < FR_LENGTH(maps); i++)
        fr_map_free(maps[i]);
    fr_free(stacks->recent);
    fr_free(stacks->path.at);
    fr_buffer_free(&stacks->name);
    fr_buffer_free(&stacks->owner);
}
