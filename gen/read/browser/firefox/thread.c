/* Reads a thread, and the tables that it has or shares. */
#include "read/browser/firefox/profile.h"

void fr_gecko_tables_free(fr_gecko_tables *tables)
{
    fr_gecko_table *const all[] = {&tables->stacks,    &tables->frames,  &tables->funcs,
                                   &tables->resources, &tables->sources, &tables->originals};
    for (size_t i = 0; i < FR_LENGTH(all); i++)
        fr_gecko_table_free(all[i]);
    fr_free(tables->strings.at);
    for (size_t i = 0; i < tables->libs.count; i++)
        fr_elf_free(tables->libs.at[i].elf);
    fr_free(tables->libs.at);
    fr_free(tables->frame_lists.at);
    fr_arena_free(&tables->arena);
}

void fr_gecko_thread_free(fr_gecko_thread *thread)
{
    fr_gecko_tables_free(&thread->own);
    fr_gecko_table_free(&thread->samples);
}

static fr_str keep_text(fr_json *json, fr_arena *arena)
{
    fr_str kept = {0};
    fr_json_keep(json, fr_arena_copy(arena, &kept, fr_json_any_text(json)));
    return kept;
}

static uint64_t read_address(fr_json *json)
{
    uint64_t address = 0;
    return fr_parse_u64(&address, fr_json_any_text(json)) ? address : 0;
}

void fr_gecko_read_libs(fr_gecko_tables *tables, fr_json *json)
{
    for (bool entered = fr_json_enter_if(json, FR_JSON_ARRAY); entered && fr_json_item(json);) {
        fr_gecko_lib lib = {0};
        fr_str name = {0};
        fr_json_object(json);
        for (fr_str key; fr_json_member(json, &key);) {
            if (fr_str_is(key, "path"))
                lib.path = keep_text(json, &tables->arena);
            else if (fr_str_is(key, "name"))
                name = keep_text(json, &tables->arena);
            else if (fr_str_is(key, "codeId"))
                lib.code_id = keep_text(json, &tables->arena);
            else if (fr_str_is(key, "start"))
                lib.start = read_address(json);
            else if (fr_str_is(key, "end"))
                lib.end = read_address(json);
            else if (fr_str_is(key, "offset"))
                lib.offset = read_address(json);
            else
                fr_json_skip(json);
        }
        lib.path = lib.path.size > 0 ? lib.path : name;
        fr_json_keep(json, FR_PUSH(tables->libs, lib));
    }
}

void fr_gecko_tables_read_member(fr_gecko_tables *tables, fr_json *json, fr_str key)
{
    static const char *const stacks[] = {"frame", "prefix", "prefixOffset", NULL};
    static const char *const frames[] = {"location",         "func", "line", "category", "inlineDepth", "lib",
                                         "originalLocation", NULL};
    static const char *const funcs[] = {"name",   "isJS",       "resource",     "fileName",
                                        "source", "lineNumber", "columnNumber", "originalLocation",
                                        NULL};
    static const char *const resources[] = {"lib", "name", "type", NULL};
    static const char *const sources[] = {"filename", NULL};
    static const char *const originals[] = {"source", "line", "column", NULL};
    /* They were made for the tables as they were. */
    tables->added_stacks = NULL;
    if (fr_str_is(key, "stackTable")) {
        fr_gecko_table_read(&tables->stacks, json, stacks);
    } else if (fr_str_is(key, "frameTable")) {
        fr_gecko_table_read(&tables->frames, json, frames);
    } else if (fr_str_is(key, "funcTable")) {
        fr_gecko_table_read(&tables->funcs, json, funcs);
    } else if (fr_str_is(key, "resourceTable")) {
        fr_gecko_table_read(&tables->resources, json, resources);
    } else if (fr_str_is(key, "sources")) {
        fr_gecko_table_read(&tables->sources, json, sources);
    } else if (fr_str_is(key, "sourceLocationTable")) {
        fr_gecko_table_read(&tables->originals, json, originals);
    } else if (fr_str_is(key, "stringArray") || fr_str_is(key, "stringTable")) {
        for (fr_json_array(json); fr_json_item(json);) {
            fr_str text = keep_text(json, &tables->arena);
            fr_json_keep(json, FR_PUSH(tables->strings, text));
        }
    } else if (fr_str_is(key, "libs")) {
        fr_gecko_read_libs(tables, json);
    } else {
        fr_json_skip(json);
    }
}

/* samply tells two owners of one id apart as "41" and "41.1", and Chrome's threads become "41:7". */
static int64_t read_id(fr_json *json)
{
    fr_str text = fr_str_split(fr_json_any_text(json), '.').before;
    fr_split parts = fr_str_split(text, ':');
    int64_t id = 0;
    return fr_parse_i64(&id, parts.found ? parts.after : text) ? id : FR_NO_ID;
}

void fr_gecko_thread_read(fr_gecko_thread *thread, fr_json *json)
{
    static const char *const samples[] = {"stack", "time", "timeDeltas", "weight", "threadCPUDelta", NULL};
    fr_json_object(json);
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "samples"))
            fr_gecko_table_read(&thread->samples, json, samples);
        else if (fr_str_is(key, "name"))
            thread->name = keep_text(json, &thread->own.arena);
        else if (fr_str_is(key, "processName"))
            thread->process_name = keep_text(json, &thread->own.arena);
        else if (fr_str_is(key, "pid"))
            thread->pid = read_id(json);
        else if (fr_str_is(key, "tid"))
            thread->tid = read_id(json);
        else
            fr_gecko_tables_read_member(&thread->own, json, key);
    }
}
