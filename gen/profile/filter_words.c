#include "profile/filter_words.h"

#include "base/sort.h"
#include "base/units.h"
#include "profile/build.h"
#include "profile/totals.h"
#include "symbols/symbols.h"

enum { MAX_LISTED_FUNCTIONS = 8 };

static fr_status add_note(fr_profile *to, const char *option, const char *value)
{
    fr_buffer text = {0};
    fr_arena arena = {0};
    fr_buffer_printf(&text, "--%s%s%s", option, value ? " " : "", value ? value : "");
    fr_str note = fr_buffer_str(&text);
    fr_status status = text.status == FR_OK ? fr_text_redact(&note, &arena) : text.status;
    if (status == FR_OK)
        status = fr_profile_add_message(to, FR_FILTER_NOTE, FR_STR(""), 0, note);
    fr_buffer_free(&text);
    fr_arena_free(&arena);
    return status;
}

static fr_status add_notes(fr_profile *to, const char *option, const fr_texts *values)
{
    for (size_t i = 0; i < values->count; i++)
        FR_TRY(add_note(to, option, values->at[i]));
    return FR_OK;
}

fr_status fr_filter_add_notes(fr_profile *to, const fr_filter_plan *plan)
{
    const fr_filter_options *options = plan->options;
    FR_TRY(add_notes(to, "process", &options->processes));
    FR_TRY(add_notes(to, "thread", &options->threads));
    FR_TRY(add_notes(to, "focus", &options->focus));
    FR_TRY(add_notes(to, "ignore", &options->ignore));
    FR_TRY(add_notes(to, "hide", &options->hide));
    FR_TRY(add_notes(to, "hide-module", &options->hide_module));
    if (options->thread_mode)
        FR_TRY(add_note(to, "threads", options->thread_mode));
    if (options->group_by)
        FR_TRY(add_note(to, "group-by", options->group_by));
    if (options->time)
        FR_TRY(add_note(to, "time", options->time));
    if (options->fold_recursion)
        FR_TRY(add_note(to, "fold-recursion", NULL));
    return options->merge_variants ? add_note(to, "merge-variants", NULL) : FR_OK;
}

static fr_status list_functions(fr_buffer *out, fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    fr_cost *costs = NULL;
    uint32_t *order = NULL;
    FR_TRY(
        fr_profile_costs(&costs, &plan->arena, from, (fr_selection){fr_profile_default_metric(from)}, NULL));
    FR_TRY(fr_sort_order(&order, &plan->arena, from->functions.count, fr_costs_by_self, costs));
    for (size_t i = 0; i < FR_MIN(from->functions.count, MAX_LISTED_FUNCTIONS); i++) {
        fr_buffer_text(out, i ? ", " : "");
        fr_buffer_add(out, fr_str_take(from->functions.at[order[i]].name, 80));
    }
    return out->status;
}

/* The filters in the order in which a sample meets them. */
typedef enum { NO_SAMPLES, AT_PROCESS, AT_THREAD, AT_TIME, AT_FOCUS, AT_IGNORE, KEPT } stage;

static stage stage_reached(const fr_filter_plan *plan, const fr_row *row, bool in_time)
{
    unsigned obstacle = fr_filter_obstacle(plan, fr_filter_row_marks(plan, row));
    if (obstacle == FR_MARK_PROCESS)
        return AT_PROCESS;
    if (obstacle == FR_MARK_THREAD)
        return AT_THREAD;
    if (!in_time)
        return AT_TIME;
    return obstacle == FR_MARK_FOCUS ? AT_FOCUS : obstacle ? AT_IGNORE : KEPT;
}

static void add_option(fr_buffer *out, const char *option, const fr_texts *values)
{
    for (size_t i = 0; i < values->count; i++)
        fr_buffer_printf(out, "--%s '%.100s' ", option, values->at[i]);
}

static bool matches_a_function(const fr_filter_plan *plan, unsigned mark)
{
    for (size_t i = 0; i < plan->from->functions.count; i++) {
        if (plan->function_plans[i].marks & mark)
            return true;
    }
    return false;
}

static fr_status explain(fr_buffer *out, fr_filter_plan *plan, stage stopped, fr_side side, const char *where)
{
    const fr_filter_options *options = plan->options;
    if (stopped == AT_PROCESS || stopped == AT_THREAD) {
        bool process = stopped == AT_PROCESS;
        add_option(out, process ? "process" : "thread", process ? &options->processes : &options->threads);
        fr_buffer_printf(out, "matches nothing in %s; its %s are: ", where,
                         process ? "processes" : "threads");
        return fr_filter_list_threads(out, plan, side, process);
    }
    if (stopped == AT_TIME) {
        fr_figure span = fr_figure_amount((double)fr_filter_time_span_ns(plan, side), FR_STR("nanoseconds"));
        fr_buffer_printf(out, "--time %s leaves nothing of %s, whose samples span %s", options->time, where,
                         span.text);
    } else if (stopped == AT_IGNORE) {
        add_option(out, "ignore", &options->ignore);
        fr_buffer_printf(out, "drops every stack of %s; to drop frames and keep their cost, use --hide",
                         where);
    } else if (matches_a_function(plan, FR_MARK_FOCUS)) {
        add_option(out, "focus", &options->focus);
        fr_buffer_printf(
            out, "matches a function, but not in the chosen stacks of %s; try one of its callers", where);
    } else {
        add_option(out, "focus", &options->focus);
        fr_buffer_text(out, "matches no function; the costliest are: ");
        return list_functions(out, plan);
    }
    return out->status;
}

static fr_status refuse(fr_filter_plan *plan, stage stopped, fr_side side, bool is_diff)
{
    fr_buffer text = {0};
    const char *where = !is_diff ? "the capture" : side == FR_SIDE_BASE ? "the base" : "the head";
    fr_status status = explain(&text, plan, stopped, side, where);
    if (status == FR_OK)
        status = FR_FAIL(plan->error, FR_BAD_INPUT, "%.*s", (int)text.size, text.at);
    fr_buffer_free(&text);
    return status;
}

fr_status fr_filter_require_samples(fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    stage furthest[] = {NO_SAMPLES, NO_SAMPLES};
    bool timed = plan->options->time != NULL;
    for (size_t i = 0; i < (timed ? from->timeline.count : from->rows.count); i++) {
        const fr_row *row = &from->rows.at[timed ? from->timeline.at[i].row : i];
        stage reached =
            stage_reached(plan, row, !timed || fr_filter_keeps_moment(plan, &from->timeline.at[i]));
        fr_side side = fr_row_side(from, row);
        furthest[side] = FR_MAX(furthest[side], reached);
    }

    for (fr_side side = FR_SIDE_HEAD; side <= FR_SIDE_BASE; side++) {
        if (furthest[side] != NO_SAMPLES && furthest[side] != KEPT)
            return refuse(plan, furthest[side], side, furthest[FR_SIDE_BASE] != NO_SAMPLES);
    }
    return FR_OK;
}
