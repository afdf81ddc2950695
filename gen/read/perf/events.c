#include "read/perf/events.h"

#include "base/text/text.h"
#include "base/text/units.h"
#include "read/measures.h"

static bool is_modifier(char c)
{
    return c && strchr("ukhGHIpPSDeWbRX", c);
}

static fr_str without_modifiers(fr_str event)
{
    fr_split colon = fr_str_split_last(event, ':');
    return colon.found && fr_str_all(colon.after, is_modifier) ? colon.before : event;
}

fr_str fr_perf_event_name(fr_str event)
{
    static const char *const switches[] = {"inherit",      "no-inherit", "overwrite",
                                           "no-overwrite", "percore",    "aux-output"};
    event = without_modifiers(event);
    fr_split open = fr_str_split(event, '/');
    fr_split close = fr_str_split_last(open.after, '/');
    if (!close.found)
        return event;

    fr_str name = open.before;
    for (fr_split term = {.after = close.before}; term.after.size > 0;) {
        term = fr_str_split(term.after, ',');
        if (fr_str_starts(term.before, "event=") || fr_str_starts(term.before, "config="))
            return fr_str_take(event, event.size - close.after.size);
        if (term.before.size > 0 && !fr_str_has(term.before, "=") && !FR_MATCHES(term.before, switches))
            name = term.before;
    }
    return without_modifiers(name);
}

/* A hybrid processor has one event for each kind of core: cpu_core/cycles/ and cpu_atom/cycles/. */
static bool differ_only_in_core(fr_str a, fr_str b)
{
    fr_split first = fr_str_split(a, '/');
    fr_split second = fr_str_split(b, '/');
    return first.found && fr_str_equal(first.after, second.after);
}

static fr_metric_text metric_of(fr_str name, bool has_period, uint32_t rank)
{
    static const char *const clocks[] = {"cpu-clock", "task-clock", "offcpu-time"};
    const char *unit = !has_period ? "samples" : FR_MATCHES(name, clocks) ? "nanoseconds" : "count";
    fr_metric_text text = {name.size > 0 ? name : FR_STR("samples"), fr_str_of(unit), FR_SAMPLED, rank};
    if (name.size > 0)
        text.measure = fr_measure_named(name) ?: FR_MEASURES_EVENTS;
    return text;
}

fr_status fr_perf_add_event(fr_perf_events *events, uint32_t *metric, fr_str spelling, bool has_period)
{
    fr_reader *reader = events->reader;
    fr_metric_text text =
        metric_of(fr_perf_event_name(spelling), has_period, (uint32_t)events->metrics.count);
    const char *wanted = reader->options->event_filter;
    *metric = FR_PERF_LEFT_OUT;
    if (!wanted || fr_str_is(text.name, wanted) || fr_str_is(spelling, wanted)) {
        FR_TRY(fr_profile_add_metric(reader->profile, metric, &text));
        events->kept++;
    }
    for (size_t i = 0; i < events->metrics.count && *metric != FR_PERF_LEFT_OUT; i++) {
        fr_str other = events->spellings.list.at[i];
        if (events->metrics.at[i] != *metric)
            continue;
        if (!fr_str_equal(other, spelling) && !differ_only_in_core(other, spelling))
            FR_TRY(fr_reader_advise(reader,
                                    "the events %.*s and %.*s are added up as one metric; --event-filter "
                                    "with either spelling keeps them apart",
                                    FR_STR_ARG(other), FR_STR_ARG(spelling)));
        break;
    }
    uint32_t id = 0;
    FR_TRY(fr_strings_append(&events->spellings, &id, spelling));
    return FR_PUSH(events->metrics, *metric);
}

static fr_status fail_on_filter(const fr_perf_events *events)
{
    fr_reader *reader = events->reader;
    fr_buffer names = {0};
    for (size_t i = 0; i < events->metrics.count; i++) {
        fr_buffer_text(&names, i > 0 ? ", " : "");
        fr_buffer_add(&names, events->spellings.list.at[i]);
    }
    reader->line = 0;
    fr_status status =
        names.status
            ?: FR_READER_FAIL(reader, "it has no event %s; give --event-filter one of: %.*s",
                              reader->options->event_filter, FR_STR_ARG(fr_buffer_str(&names)));
    fr_buffer_free(&names);
    return status;
}

/* Which event is sampled first is chance, so processor time goes before it. `collapse` keeps to the first,
 * as stackcollapse-perf.pl does. */
fr_status fr_perf_finish_events(fr_perf_events *events)
{
    if (events->kept == 0)
        return events->metrics.count > 0 ? fail_on_filter(events) : FR_OK;
    fr_metric *chosen = NULL;
    for (size_t i = 0; i < events->metrics.count; i++) {
        if (events->metrics.at[i] == FR_PERF_LEFT_OUT)
            continue;
        fr_metric *metric = &events->reader->profile->metrics.at[events->metrics.at[i]];
        if (!chosen || (metric->measure == FR_MEASURES_PROCESSOR &&
                        chosen->measure != FR_MEASURES_PROCESSOR && !events->reader->options->verbatim))
            chosen = metric;
    }
    if (chosen)
        chosen->preferred = true;
    return FR_OK;
}

void fr_perf_events_free(fr_perf_events *events)
{
    fr_strings_free(&events->spellings);
    fr_free(events->metrics.at);
}

/* `perf record -F 99 -g ./app --key=1` is about ./app. Empty when perf ran no command. */
static fr_str recorded_command(fr_str rest)
{
    static const char *const with_value[] = {
        "--call-graph",    "--clockid",  "--count",         "--cpu",      "--delay",    "--event",
        "--filter",        "--freq",     "--mmap-pages",    "--output",   "--pid",      "--tid",
        "--uid",           "--cgroup",   "--branch-filter", "--max-size", "--realtime", "--control",
        "--switch-output", "--affinity", "--synth"};
    rest = fr_str_skip(rest, fr_str_find(rest, " record "));
    fr_str_next_word(&rest);
    while (fr_str_starts(rest = fr_str_trim_start(rest), "-")) {
        fr_str option = fr_str_next_word(&rest);
        if (fr_str_is(option, "--"))
            break;
        size_t letter = 1;
        while (letter < option.size && !strchr("-cCDeFGjkmoprtu", option.at[letter]))
            letter++;
        if (letter + 1 == option.size || FR_MATCHES(option, with_value))
            fr_str_next_word(&rest);
    }
    return rest;
}

fr_status fr_perf_set_command(fr_reader *reader, fr_str line)
{
    return fr_reader_set_command(reader, reader->options->keep_metadata ? line : recorded_command(line));
}

fr_status fr_perf_warn_of_lost(fr_reader *reader, uint64_t lost, uint64_t samples)
{
    if (lost == 0)
        return FR_OK;
    fr_buffer text = {0};
    fr_buffer_printf(
        &text,
        "perf lost %s of its records while recording (%s of %s), so busy moments count too little; "
        "record at a lower rate (-F) or with a larger buffer (-m 16M)",
        fr_figure_percent((double)lost / ((double)lost + (double)samples)).text,
        fr_figure_count((double)lost).text, fr_figure_count((double)lost + (double)samples).text);
    fr_status status = text.status
                           ?: fr_profile_add_message(reader->profile, FR_WARNING, fr_str_of(reader->name), 0,
                                                     fr_buffer_str(&text));
    fr_buffer_free(&text);
    return status;
}
