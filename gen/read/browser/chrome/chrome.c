/* Chrome's trace, as DevTools saves it: a list of events, of which a few carry the parts of V8's CPU
 * profiles. All others are dropped as they pass.
 *
 *     trace = [event...] | {"traceEvents": [event...], "metadata": {"startTime": date}}
 */
#include "base/sort.h"
#include "read/browser/chrome/event.h"
#include "read/formats.h"

#include <time.h>

static const char *const signs[] = {"traceEvents", "[.ph", "metadata.cpuThrottling",
                                    "metadata.enhancedTraceVersion", NULL};

enum { MAX_PROFILES = 10000 };

typedef struct {
    uint64_t time_us;
    size_t first, count; /* of its samples */
} chunk;

typedef struct {
    fr_v8_cpu cpu;
    fr_trace_thread thread;
    FR_VEC(chunk) chunks;
    fr_trace_source source;
    bool lacks_times;
} profile;

typedef struct {
    fr_reader *reader;
    fr_json *json;
    fr_v8_frames frames;
    fr_v8_cpu part; /* what the current event carries */
    FR_VEC(profile) profiles;
    fr_strings profile_keys; /* numbered as the profiles are */
    fr_strings thread_keys;
    FR_VEC(fr_str) thread_names;
    fr_buffer key;
} trace;

static bool recognise(fr_str head)
{
    return fr_json_find(head, signs) != FR_NOT_FOUND;
}

/* An index in thread_names. */
static fr_status find_thread(trace *self, uint32_t *index, fr_trace_thread thread)
{
    FR_TRY(fr_strings_add(&self->thread_keys, index, (fr_str){(const char *)&thread, sizeof thread}));
    return *index < self->thread_names.count ? FR_OK : FR_PUSH(self->thread_names, (fr_str){0});
}

static fr_status find_profile(trace *self, profile **out, const fr_trace_event *about)
{
    uint32_t index = 0;
    self->key.size = 0;
    fr_buffer_add(&self->key, (fr_str){(const char *)&about->thread.pid, sizeof about->thread.pid});
    if (about->kind == FR_TRACE_WHOLE_PROFILE)
        fr_buffer_printf(&self->key, "whole %zu", self->profiles.count);
    else
        fr_buffer_add(&self->key, (fr_str){about->id.at, about->id.size});
    FR_TRY(self->key.status ?: fr_strings_add(&self->profile_keys, &index, fr_buffer_str(&self->key)));
    if (index == MAX_PROFILES) {
        self->reader->profile->limit = "the trace holds more than 10,000 CPU profiles";
        return FR_OVER_LIMIT;
    }
    if (index == self->profiles.count)
        FR_TRY(FR_PUSH(self->profiles, (profile){{.tree.frames = &self->frames}, about->thread}));
    *out = &self->profiles.at[index];
    return FR_OK;
}

static fr_status add_chunk(profile *to, const fr_v8_cpu *part, uint64_t time_us)
{
    fr_v8_cpu *cpu = &to->cpu;
    FR_TRY(FR_PUSH(to->chunks, (chunk){time_us, cpu->samples.count, part->samples.count}));
    to->lacks_times |= part->times.count < part->samples.count;
    for (size_t i = 0; i < part->samples.count; i++) {
        FR_TRY(FR_PUSH(cpu->samples, part->samples.at[i]));
        FR_TRY(FR_PUSH(cpu->times, i < part->times.count ? part->times.at[i] : 0));
        FR_TRY(FR_PUSH(cpu->lines, i < part->lines.count ? part->lines.at[i] : 0));
    }
    return fr_v8_tree_append(&cpu->tree, &part->tree);
}

static fr_status use_event(trace *self, const fr_trace_event *one)
{
    uint32_t index = 0;
    profile *target = NULL;
    if (one->kind == FR_TRACE_THREAD_NAME)
        return find_thread(self, &index, one->thread)
                   ?: fr_arena_copy(&self->reader->arena, &self->thread_names.at[index],
                                    (fr_str){one->name.at, one->name.size});
    /* Any program may call an event of its own "Profile". */
    if (one->kind == FR_TRACE_OTHER || (one->kind == FR_TRACE_PROFILE && one->id.size == 0))
        return FR_OK;
    FR_TRY(find_profile(self, &target, one));
    target->source = FR_MAX(target->source, one->source);
    if (one->kind == FR_TRACE_PROFILE) {
        /* Only "ts" is sure to be on the clock of the other events. */
        target->cpu.start = (fr_decimal){one->time_us ?: one->start_us};
        target->thread = one->thread;
        return FR_OK;
    }
    if (one->kind == FR_TRACE_WHOLE_PROFILE) {
        target->cpu.start = self->part.start;
        target->cpu.end = self->part.end;
        target->cpu.nested = self->part.nested;
        target->cpu.times_are_stamps = self->part.times_are_stamps;
    }
    return add_chunk(target, &self->part, one->time_us);
}

static void read_events(trace *self)
{
    fr_trace_event one;
    for (fr_json_array(self->json); fr_json_item(self->json);) {
        fr_trace_event_read(&one, &self->part, self->json);
        if (fr_json_status(self->json) == FR_OK)
            fr_json_keep(self->json, use_event(self, &one));
    }
}

static void read_metadata(trace *self)
{
    for (fr_str key; fr_json_member(self->json, &key);) {
        fr_short_text date = {0};
        struct tm parts = {0};
        if (fr_str_is(key, "startTime"))
            fr_short_text_read(&date, self->json);
        else
            fr_json_skip(self->json);
        if (date.size < sizeof date.at && strptime(date.at, "%Y-%m-%dT%H:%M:%S", &parts) &&
            parts.tm_year >= 70)
            self->reader->capture.start_ns = (uint64_t)timegm(&parts) * 1000000000;
    }
}

static void read_document(trace *self)
{
    if (fr_json_peek(self->json) == FR_JSON_ARRAY) {
        read_events(self);
        return;
    }
    fr_json_object(self->json);
    for (fr_str key; fr_json_member(self->json, &key);) {
        if (fr_str_is(key, "traceEvents"))
            read_events(self);
        else if (!fr_str_is(key, "metadata"))
            fr_json_skip(self->json);
        else if (fr_json_enter_if(self->json, FR_JSON_OBJECT))
            read_metadata(self);
    }
}

static int compare_chunks(const void *context, uint32_t a, uint32_t b)
{
    const chunk *chunks = context;
    return FR_ORDER(chunks[a].time_us, chunks[b].time_us);
}

/* A trace's events are in no promised order, and each sample's time counts from the one before. */
static fr_status order_samples(profile *one, fr_arena *arena)
{
    fr_v8_cpu *cpu = &one->cpu;
    uint32_t *chunks = NULL;
    uint32_t *order = NULL;
    size_t count = 0;
    FR_TRY(fr_sort_order(&chunks, arena, one->chunks.count, compare_chunks, one->chunks.at));
    while (count < one->chunks.count && chunks[count] == count)
        count++;
    if (count == one->chunks.count || cpu->samples.count == 0)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(arena, order, cpu->samples.count));
    count = 0;
    for (size_t i = 0; i < one->chunks.count; i++) {
        for (size_t j = 0; j < one->chunks.at[chunks[i]].count; j++)
            order[count++] = (uint32_t)(one->chunks.at[chunks[i]].first + j);
    }
    FR_TRY(fr_permute(cpu->samples.at, sizeof *cpu->samples.at, order, count));
    FR_TRY(fr_permute(cpu->times.at, sizeof *cpu->times.at, order, count));
    return fr_permute(cpu->lines.at, sizeof *cpu->lines.at, order, count);
}

/* A page may profile itself while it is traced, and both then sample the same work. */
static bool is_sampled_twice(const trace *self, const profile *one)
{
    for (size_t i = 0; i < self->profiles.count && one->source != FR_SOURCE_TRACE; i++) {
        const profile *other = &self->profiles.at[i];
        if (other->source < one->source && other->cpu.samples.count > 0 &&
            other->thread.pid == one->thread.pid && other->thread.tid == one->thread.tid)
            return true;
    }
    return false;
}

static fr_status add_profile(trace *self, profile *one)
{
    fr_reader *reader = self->reader;
    uint32_t index = 0;
    uint32_t thread = 0;
    if (is_sampled_twice(self, one))
        return fr_reader_warn(reader,
                              "skipped a second profile of a thread, which the page or a debugger asked for");
    FR_TRY(order_samples(one, &reader->arena));
    one->cpu.times.count = one->lacks_times ? 0 : one->cpu.times.count;
    FR_TRY(find_thread(self, &index, one->thread));
    FR_TRY(fr_profile_add_thread(reader->profile, &thread, reader->run, one->thread.pid, one->thread.tid,
                                 self->thread_names.at[index]));
    return fr_v8_cpu_add(&one->cpu, thread);
}

static fr_status read_trace(trace *self)
{
    FR_TRY(fr_json_new(&self->json, self->reader, signs));
    read_document(self);
    if (fr_json_is_cut_short(self->json) && self->profiles.count > 0)
        FR_TRY(
            fr_reader_cut_short(self->reader, "the trace is cut short, so its last samples may be missing"));
    else
        FR_TRY(fr_json_finish(self->json));
    if (self->profiles.count == 0)
        return FR_READER_FAIL(
            self->reader, "this Chrome trace has no samples from V8; record in DevTools' Performance panel "
                          "with JavaScript samples on, or with the category "
                          "disabled-by-default-v8.cpu_profiler. Other traces can be opened in speedscope "
                          "and exported from there");
    for (size_t i = 0; i < self->profiles.count; i++)
        FR_TRY(add_profile(self, &self->profiles.at[i]));
    return FR_OK;
}

static fr_status read_chrome(fr_reader *reader)
{
    trace self = {reader, .frames.reader = reader, .part.tree.frames = &self.frames};
    fr_status status = read_trace(&self);
    for (size_t i = 0; i < self.profiles.count; i++) {
        fr_v8_cpu_free(&self.profiles.at[i].cpu);
        fr_free(self.profiles.at[i].chunks.at);
    }
    fr_free(self.profiles.at);
    fr_strings_free(&self.profile_keys);
    fr_strings_free(&self.thread_keys);
    fr_free(self.thread_names.at);
    fr_buffer_free(&self.key);
    fr_v8_cpu_free(&self.part);
    fr_v8_frames_free(&self.frames);
    fr_json_free(self.json);
    return status;
}

const fr_format fr_format_chrome = {"chrome", recognise, read_chrome};
