/* What the outermost frames of a stack say of its process and thread, in each profiler's spelling. */
#include "filter/threads.h"

#include "base/text/text.h"
#include "symbols/names/spelling/folded.h"

fr_str fr_thread_label_name(fr_str label)
{
    if (fr_str_cut_prefix(&label, "["))
        return fr_str_trim_end(fr_str_take(label, fr_str_find(label, "tid=")));
    return fr_str_starts(label, "thread") ? fr_str_trim_start(fr_str_split(label, ':').after) : FR_STR("");
}

static int64_t id_or_none(uint32_t number, bool found)
{
    return found ? (int64_t)number : FR_NO_ID;
}

static int64_t first_number(fr_str text)
{
    while (text.size > 0 && !fr_is_digit(text.at[0]))
        text = fr_str_skip(text, 1);
    int64_t number = 0;
    bool found =
        !fr_str_starts(text, "0x") && fr_parse_i64(&number, fr_str_take(text, fr_span(text, fr_is_digit)));
    return found ? number : FR_NO_ID;
}

static fr_thread_label thread_label(fr_str text)
{
    fr_str bare = text;
    uint32_t number = 0;
    fr_str_cut_suffix(&bare, "]");
    bool last = fr_str_starts(text, "T") || fr_str_starts(text, "[");
    int64_t tid = first_number(fr_str_split(text, ':').before);
    if (last && fr_cut_number(&bare, "", &number))
        tid = number;
    return (fr_thread_label){fr_thread_label_name(text), FR_NO_ID, tid, .of_thread = true};
}

/* Folded stacks may start with COMM, COMM-PID or COMM-PID/TID. */
fr_thread_label fr_thread_label_of(const fr_filter_plan *plan, uint32_t id)
{
    const fr_function *function = &plan->from->functions.at[id];
    fr_style style = plan->from->frames.at[function->frame].style;
    fr_thread_label found = {function->name, FR_NO_ID, FR_NO_ID};
    if (function->kind != FR_KIND_PROCESS && !(plan->function_plans[id].root && style == FR_STYLE_FOLDED))
        return found;
    if (style != FR_STYLE_PROCESS && fr_is_thread_label(function->name))
        return thread_label(function->name);
    found.of_process = true;
    if (style == FR_STYLE_PROCESS)
        return found;
    if (fr_is_process_label(function->name)) {
        found.name = fr_str_split(fr_str_split(function->name, '"').after, '"').before;
        found.pid = first_number(fr_str_split(function->name, ':').before);
        return found;
    }
    uint32_t pid = 0;
    uint32_t tid = 0;
    fr_str name = function->name;
    bool has_tid = fr_cut_number(&name, "/", &tid);
    bool has_pid = fr_cut_number(&name, "-", &pid);
    if (has_pid || fr_str_cut_suffix(&name, "-?"))
        found = (fr_thread_label){name, id_or_none(pid, has_pid), id_or_none(tid, has_tid), true};
    found.of_thread = true;
    return found;
}
