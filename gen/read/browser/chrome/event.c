/* Keys are mostly sorted, so "args" is read before the event's name is known, and without trust in its types.
 */
#include "read/browser/chrome/event.h"

static uint64_t read_time(fr_json *json)
{
    double time = fr_json_any_number(json);
    return time > 0 && time < 0x1p53 ? (uint64_t)time : 0;
}

static int64_t read_id(fr_json *json)
{
    double id = fr_json_any_number(json);
    return id >= 0 && id < 0x1p53 ? (int64_t)id : FR_NO_ID;
}

void fr_short_text_read(fr_short_text *out, fr_json *json)
{
    fr_str text = fr_str_take(fr_json_any_text(json), sizeof out->at);
    out->size = text.size;
    memcpy(out->at, text.at, text.size);
}

static void read_lines(fr_v8_cpu *part, fr_json *json)
{
    part->lines.count = 0;
    for (bool entered = fr_json_enter_if(json, FR_JSON_ARRAY); entered && fr_json_item(json);) {
        uint64_t line = read_time(json);
        fr_json_keep(json, FR_PUSH(part->lines, line < INT32_MAX ? (uint32_t)line : 0));
    }
}

static void read_data(fr_trace_event *out, fr_v8_cpu *part, fr_json *json)
{
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "cpuProfile")) {
            for (fr_json_object(json); fr_json_member(json, &key);)
                fr_v8_cpu_read_member(part, json, key);
        } else if (fr_str_is(key, "timeDeltas")) {
            fr_v8_cpu_read_member(part, json, key);
        } else if (fr_str_is(key, "lines")) {
            read_lines(part, json);
        } else if (fr_str_is(key, "startTime")) {
            out->start_us = read_time(json);
        } else if (fr_str_is(key, "source")) {
            fr_str source = fr_json_any_text(json);
            out->source = fr_str_is(source, "Inspector")       ? FR_SOURCE_DEBUGGER
                          : fr_str_is(source, "SelfProfiling") ? FR_SOURCE_PAGE
                                                               : FR_SOURCE_TRACE;
        } else {
            fr_json_skip(json);
        }
    }
}

static void read_arguments(fr_trace_event *out, fr_v8_cpu *part, fr_json *json)
{
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "name"))
            fr_short_text_read(&out->name, json);
        else if (!fr_str_is(key, "data"))
            fr_json_skip(json);
        else if (fr_json_enter_if(json, FR_JSON_OBJECT))
            read_data(out, part, json);
    }
}

static fr_trace_kind kind_named(fr_str name)
{
    return fr_str_is(name, "ProfileChunk")  ? FR_TRACE_CHUNK
           : fr_str_is(name, "thread_name") ? FR_TRACE_THREAD_NAME
           : fr_str_is(name, "Profile")     ? FR_TRACE_PROFILE
           : fr_str_is(name, "CpuProfile")  ? FR_TRACE_WHOLE_PROFILE
                                            : FR_TRACE_OTHER;
}

void fr_trace_event_read(fr_trace_event *out, fr_v8_cpu *part, fr_json *json)
{
    out->kind = FR_TRACE_OTHER;
    out->thread = (fr_trace_thread){FR_NO_ID, FR_NO_ID};
    out->time_us = out->start_us = out->id.size = out->name.size = 0;
    out->source = FR_SOURCE_TRACE;
    fr_v8_cpu_clear(part);
    fr_json_object(json);
    for (fr_str key; fr_json_member(json, &key);) {
        if (fr_str_is(key, "name"))
            out->kind = kind_named(fr_json_any_text(json));
        else if (fr_str_is(key, "pid"))
            out->thread.pid = read_id(json);
        else if (fr_str_is(key, "tid"))
            out->thread.tid = read_id(json);
        else if (fr_str_is(key, "ts"))
            out->time_us = read_time(json);
        else if (fr_str_is(key, "id"))
            fr_short_text_read(&out->id, json);
        else if (!fr_str_is(key, "args"))
            fr_json_skip(json);
        else if (fr_json_enter_if(json, FR_JSON_OBJECT))
            read_arguments(out, part, json);
    }
}
