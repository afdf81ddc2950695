/* What a capture holds, for the terminal. */
#include "write/writers.h"

#include "base/sort.h"
#include "base/tables/map.h"
#include "base/text/escape.h"
#include "base/text/units.h"
#include "write/terminal/terminal.h"

#include <inttypes.h>

enum { DEFAULT_PROCESSES = 10, SHARE_COLUMNS = 6 };

/* Threads with one name and process id. */
typedef struct {
    const fr_thread *first;
    uint64_t value;
    size_t threads;
} process;

static void start_line(fr_buffer *out, const char *heading)
{
    fr_buffer_printf(out, "%-10s", heading);
}

static void write_text(fr_buffer *out, const char *heading, fr_str text)
{
    if (text.size == 0)
        return;
    start_line(out, heading);
    fr_escape_plain(out, text);
    fr_buffer_char(out, '\n');
}

static void write_capture(fr_buffer *out, const fr_profile *profile, const fr_capture *capture)
{
    write_text(out, "capture", fr_profile_string(profile, capture->file));
    write_text(out, "in report", capture->report);
    write_text(out, "format", fr_profile_string(profile, capture->format));
    write_text(out, "command", fr_profile_string(profile, capture->command));
    write_text(out, "host", fr_profile_string(profile, capture->host));
    if (capture->duration_ns > 0)
        write_text(out, "duration",
                   fr_str_of(fr_figure_amount((double)capture->duration_ns, FR_STR("nanoseconds")).text));
    fr_buffer_char(out, '\n');
}

static int by_value(const void *context, uint32_t a, uint32_t b)
{
    const process *processes = context;
    return FR_ORDER(processes[b].value, processes[a].value);
}

static fr_status group_threads(process *processes, fr_map *seen, fr_arena *arena, const fr_report *report)
{
    const fr_profile *profile = report->profile;
    uint32_t *process_of = NULL;
    FR_TRY(FR_ARENA_NEW(arena, process_of, profile->threads.count));
    for (size_t i = 0; i < profile->threads.count; i++) {
        const fr_thread *thread = &profile->threads.at[i];
        uint64_t key = fr_key_of(thread->name, (uint32_t)thread->pid);
        process_of[i] = FR_MIN(fr_map_get(seen, key), (uint32_t)seen->entries.count);
        FR_TRY(fr_map_set(seen, key, process_of[i]));
        if (processes[process_of[i]].threads++ == 0)
            processes[process_of[i]].first = thread;
    }
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        processes[process_of[row->thread]].value += row->metric == report->metric ? row->value : 0;
    }
    return FR_OK;
}

static void write_process(fr_buffer *out, const fr_profile *profile, const process *one, uint64_t whole)
{
    fr_terminal_cell(out, fr_figure_percent(whole ? (double)one->value / (double)whole : 0).text,
                     SHARE_COLUMNS);
    fr_buffer_text(out, "  ");
    fr_escape_plain(out,
                    one->first->name ? fr_profile_string(profile, one->first->name) : FR_STR("(no name)"));
    if (one->first->pid != FR_NO_ID)
        fr_buffer_printf(out, ", pid %" PRId64, one->first->pid);
    if (one->threads > 1)
        fr_buffer_printf(out, ", %zu threads", one->threads);
    else if (one->first->tid != FR_NO_ID)
        fr_buffer_printf(out, ", thread %" PRId64, one->first->tid);
    fr_buffer_char(out, '\n');
}

static fr_status write_processes(fr_buffer *out, const fr_report *report, fr_map *seen, fr_arena *arena)
{
    const fr_profile *profile = report->profile;
    process *processes = NULL;
    uint32_t *order = NULL;
    FR_TRY(FR_ARENA_NEW(arena, processes, profile->threads.count));
    FR_TRY(group_threads(processes, seen, arena, report));
    size_t count = seen->entries.count;
    const fr_thread *first = profile->threads.at;
    if (count == 0 || (count == 1 && first->name == 0 && first->pid == FR_NO_ID && first->tid == FR_NO_ID))
        return FR_OK;
    FR_TRY(fr_sort_order(&order, arena, count, by_value, processes));
    size_t shown = FR_MIN(count, report->options->limit ?: DEFAULT_PROCESSES);
    for (size_t i = 0; i < shown; i++) {
        start_line(out, i == 0 ? "processes" : "");
        write_process(out, profile, &processes[order[i]], profile->metrics.at[report->metric].total);
    }
    if (shown < count)
        fr_buffer_printf(out, "%-10sand %zu more; --limit shows them\n", "", count - shown);
    return FR_OK;
}

fr_status fr_write_info(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_profile *profile = report->profile;
    for (size_t i = 0; i < profile->captures.count; i++)
        write_capture(out, profile, &profile->captures.at[i]);
    for (size_t i = 0; i < profile->labels.count; i++) {
        const fr_label *label = &profile->labels.at[i];
        fr_str key = fr_profile_string(profile, label->key);
        if (label->value == 0 || fr_str_is(key, "notes"))
            continue;
        start_line(out, "label");
        fr_escape_plain(out, key);
        fr_buffer_text(out, ": ");
        fr_escape_plain(out, fr_profile_string(profile, label->value));
        fr_buffer_char(out, '\n');
    }
    if (profile->runs.count > 1)
        fr_buffer_printf(out, "%-10s%zu\n", "runs", profile->runs.count);
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        start_line(out, i == 0 ? "metrics" : "");
        FR_TRY(fr_terminal_metric(out, profile, i));
        fr_buffer_text(out, i == report->metric && profile->metrics.count > 1 ? " (shown first)\n" : "\n");
    }
    fr_buffer_printf(out, "%-10s%s functions, %s nodes, %s deep\n", "tree",
                     fr_figure_count((double)profile->functions.count).text,
                     fr_figure_count((double)profile->nodes.count - 1).text,
                     fr_figure_count(profile->max_depth).text);

    fr_map seen = {0};
    fr_status status = write_processes(out, report, &seen, arena);
    fr_map_free(&seen);
    fr_terminal_filters(out, profile);
    fr_terminal_messages(out, profile, true);
    return status ?: out->status;
}
