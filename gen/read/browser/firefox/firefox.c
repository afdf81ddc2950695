/* The Firefox Profiler's two forms: the raw one that Gecko writes, and the processed one that its page saves
 * and that samply writes.
 *
 *     file    = profile | {"profile": profile}             the second from Firefox's older DevTools
 *     profile = {"meta", "libs", "shared": {tables}, "threads": [thread...], "processes": [profile...]}
 *     thread  = {"name", "pid", "tid", "samples", tables}
 *     tables  = "stackTable", "frameTable", "funcTable", "resourceTable", "sources", and the strings
 *
 * Versions differ in where the tables stand and in which columns they have, so both are taken as they come
 * and no version number is read. A thread is added and freed as soon as all that it needs has been seen. */
#include "read/browser/firefox/profile.h"
#include "read/formats.h"

static const char *const signs[] = {"meta.preprocessedProfileVersion",
                                    "meta.stackwalk",
                                    "threads.stackTable",
                                    "shared.stackTable",
                                    "libs.breakpadId",
                                    "profile.stackwalk",
                                    NULL};

enum { MAX_NESTING = 8 };

/* A profile whose object is still open. */
typedef struct {
    fr_gecko_process process;
    FR_VEC(fr_gecko_thread) waiting;
    bool has_meta, has_libs, has_shared;
    bool is_listing; /* the profile that is open within it is one of its "processes" */
} open_process;

typedef struct {
    fr_reader *reader;
    fr_json *json;
    open_process open[MAX_NESTING];
    size_t depth;
    fr_gecko_summary summary;
} parser;

static bool recognise(fr_str head)
{
    return fr_json_find(head, signs) != FR_NOT_FOUND;
}

static bool is_ready(const open_process *open, const fr_gecko_thread *thread)
{
    return open->has_meta && (open->has_libs || thread->own.libs.count > 0) &&
           (open->has_shared || thread->own.strings.count > 0);
}

static void read_threads(parser *self, open_process *open)
{
    fr_json *json = self->json;
    for (fr_json_array(json); fr_json_item(json);) {
        if (fr_json_peek(json) == FR_JSON_STRING) {
            fr_json_skip(json);
            fr_json_keep(json, fr_reader_warn(self->reader,
                                              "skipped a process in the form that Firefox wrote until 2017"));
            continue;
        }
        fr_gecko_thread thread = {.pid = FR_NO_ID, .tid = FR_NO_ID};
        fr_gecko_thread_read(&thread, json);
        bool is_whole = fr_json_status(json) == FR_OK;
        if (is_whole && is_ready(open, &thread))
            fr_json_keep(json, fr_gecko_add_thread(self->reader, &open->process, &thread, &self->summary));
        else if (is_whole && fr_json_keep(json, FR_PUSH(open->waiting, thread)))
            continue;
        fr_gecko_thread_free(&thread);
    }
}

static void read_categories(fr_gecko_process *process, fr_json *json)
{
    for (fr_json_array(json); fr_json_item(json);) {
        fr_gecko_category category = FR_GECKO_OTHER;
        fr_json_object(json);
        for (fr_str key; fr_json_member(json, &key);) {
            bool is_name = fr_str_is(key, "name");
            fr_str text = fr_json_any_text(json);
            if (is_name)
                category = fr_str_is(text, "Idle")      ? FR_GECKO_IDLE
                           : fr_str_is(text, "GC / CC") ? FR_GECKO_GC
                           : fr_str_is(text, "Kernel")  ? FR_GECKO_KERNEL
                                                        : FR_GECKO_OTHER;
        }
        process->is_browser |= category == FR_GECKO_GC;
        fr_json_keep(json, FR_PUSH(process->categories, category));
    }
}

static void read_meta(fr_gecko_process *process, fr_json *json)
{
    fr_json_object(json);
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "startTime")) {
            double start = fr_json_any_number(json);
            process->start_ms = start > 0 && start < FR_GECKO_MAX_MS ? start : 0;
        } else if (fr_str_is(key, "categories")) {
            read_categories(process, json);
        } else if (fr_str_is(key, "toolkit")) {
            process->is_browser |= fr_json_any_text(json).size > 0;
        } else {
            fr_json_skip(json);
        }
    }
}

static void enter_process(parser *self)
{
    if (self->depth == MAX_NESTING)
        fr_json_fail(self->json, "processes are nested deeper than the limit of %d levels", MAX_NESTING);
    else
        self->open[self->depth++] = (open_process){0};
    fr_json_object(self->json);
}

/* A file that is cut short still gives the threads whose tables it has. */
static fr_status leave_process(parser *self)
{
    open_process *open = &self->open[--self->depth];
    fr_status status = FR_OK;
    for (size_t i = 0; i < open->waiting.count; i++) {
        fr_gecko_thread *thread = &open->waiting.at[i];
        bool is_usable =
            fr_json_status(self->json) == FR_OK ||
            (fr_json_is_cut_short(self->json) && (open->has_shared || thread->own.strings.count > 0));
        if (is_usable && status == FR_OK)
            status = fr_gecko_add_thread(self->reader, &open->process, thread, &self->summary);
        fr_gecko_thread_free(thread);
    }
    fr_free(open->waiting.at);
    fr_gecko_tables_free(&open->process.shared);
    fr_free(open->process.categories.at);
    return status;
}

static void read_process_member(parser *self, open_process *open, fr_str key)
{
    fr_json *json = self->json;
    if (fr_str_is(key, "threads")) {
        read_threads(self, open);
    } else if (fr_str_is(key, "meta")) {
        read_meta(&open->process, json);
        open->has_meta = true;
    } else if (fr_str_is(key, "libs")) {
        fr_gecko_read_libs(&open->process.shared, json);
        open->has_libs = true;
    } else if (fr_str_is(key, "shared")) {
        for (fr_json_object(json); fr_json_member(json, &key);)
            fr_gecko_tables_read_member(&open->process.shared, json, key);
        open->has_shared = fr_json_status(json) == FR_OK;
    } else if (fr_str_is(key, "profile") && fr_json_peek(json) == FR_JSON_OBJECT) {
        open->is_listing = false;
        enter_process(self);
    } else if (fr_str_is(key, "processes")) {
        open->is_listing = true;
        fr_json_array(json);
        if (fr_json_item(json))
            enter_process(self);
    } else {
        fr_json_skip(json);
    }
}

static fr_status read_processes(parser *self)
{
    fr_status status = FR_OK;
    for (enter_process(self); self->depth > 0;) {
        fr_str key;
        if (fr_json_member(self->json, &key)) {
            read_process_member(self, &self->open[self->depth - 1], key);
            continue;
        }
        fr_status left = leave_process(self);
        status = status ?: left;
        if (fr_json_keep(self->json, left) && self->depth > 0 && self->open[self->depth - 1].is_listing &&
            fr_json_item(self->json))
            enter_process(self);
    }
    return status;
}

static fr_status read_file(parser *self)
{
    fr_reader *reader = self->reader;
    uint64_t samples_before = reader->profile->samples_added;
    FR_TRY(read_processes(self));
    if (fr_json_is_cut_short(self->json) && reader->profile->samples_added > samples_before)
        FR_TRY(fr_reader_cut_short(reader, "the file is cut short, so some threads may be missing"));
    else
        FR_TRY(fr_json_finish(self->json));
    reader->capture.duration_ns = self->summary.last_ns - self->summary.first_ns;
    reader->capture.start_ns = self->summary.is_dated ? self->summary.first_ns : 0;
    if (!self->summary.has_addresses)
        return FR_OK;
    return fr_reader_advise(
        reader,
        "some libraries' frames have only addresses; give the recorded builds with --binary, or "
        "open the profile in the Firefox Profiler (\"samply load FILE\" does) and save it from there");
}

static fr_status read_firefox(fr_reader *reader)
{
    parser *self = NULL;
    FR_TRY(FR_ARENA_NEW(&reader->arena, self, 1));
    self->reader = reader;
    fr_status status = fr_json_new(&self->json, reader, signs) ?: read_file(self);
    fr_json_free(self->json);
    return status;
}

const fr_format fr_format_firefox = {"firefox", recognise, read_firefox};
