#include "filter/filter.h"

#include "filter/words.h"
#include "profile/build.h"

static bool is_asked_for(const fr_filter_options *options)
{
    return options->processes.count || options->threads.count || options->focus.count ||
           options->ignore.count || options->hide.count || options->hide_module.count ||
           options->thread_mode || options->group_by || options->time || options->fold_recursion ||
           options->merge_variants;
}

static fr_status read_options(fr_filter_plan *plan)
{
    const fr_filter_options *options = plan->options;
    fr_str mode = fr_str_of(options->thread_mode);
    plan->thread_mode = fr_str_is(mode, "merged")    ? FR_THREADS_MERGED
                        : fr_str_is(mode, "apart")   ? FR_THREADS_APART
                        : fr_str_is(mode, "grouped") ? FR_THREADS_GROUPED
                                                     : FR_THREADS_AS_RECORDED;
    FR_TRY(fr_patterns_compile(&plan->processes, &options->processes, true, "process", plan->error));
    FR_TRY(fr_patterns_compile(&plan->threads, &options->threads, true, "thread", plan->error));
    FR_TRY(fr_patterns_compile(&plan->focus, &options->focus, false, "focus", plan->error));
    FR_TRY(fr_patterns_compile(&plan->ignore, &options->ignore, false, "ignore", plan->error));
    FR_TRY(fr_patterns_compile(&plan->hide, &options->hide, false, "hide", plan->error));
    FR_TRY(fr_patterns_compile(&plan->hide_module, &options->hide_module, false, "hide-module", plan->error));
    return fr_time_range_parse(&plan->range, options->time, plan->error);
}

static void free_plan(fr_filter_plan *plan)
{
    fr_patterns *sets[] = {&plan->processes, &plan->threads, &plan->focus,
                           &plan->ignore,    &plan->hide,    &plan->hide_module};
    for (size_t i = 0; i < FR_LENGTH(sets); i++)
        fr_patterns_free(sets[i]);
    fr_arena_free(&plan->arena);
}

fr_status fr_filter_check(const fr_filter_options *options, fr_error *error)
{
    fr_filter_plan plan = {.options = options, .error = error};
    fr_status status = read_options(&plan);
    free_plan(&plan);
    return status;
}

/* A parent comes before its children, so one pass settles every stack. */
static fr_status plan_nodes(fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->node_marks, from->nodes.count));
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->stand_in, from->nodes.count));
    for (uint32_t node = 1; node < from->nodes.count; node++) {
        const fr_function_plan *function = &plan->function_plans[fr_node_function(from, node)];
        uint32_t parent = from->nodes.at[node].parent;
        uint32_t caller = plan->stand_in[parent];
        bool repeats = function->folds && caller &&
                       plan->function_plans[fr_node_function(from, caller)].leader == function->leader;
        plan->node_marks[node] = plan->node_marks[parent] | function->marks;
        plan->stand_in[node] = function->hidden || repeats ? caller : node;
    }
    return FR_OK;
}

static fr_filter_stage stage_reached(const fr_filter_plan *plan, const fr_row *row, const fr_moment *moment)
{
    unsigned obstacle = fr_filter_obstacle(plan, fr_filter_row_marks(plan, row));
    if (obstacle == FR_MARK_PROCESS)
        return FR_AT_PROCESS;
    if (obstacle == FR_MARK_THREAD)
        return FR_AT_THREAD;
    if (moment && !fr_filter_keeps_moment(plan, moment))
        return FR_AT_TIME;
    return obstacle == FR_MARK_FOCUS ? FR_AT_FOCUS : obstacle ? FR_AT_IGNORE : FR_KEPT;
}

static void mark_focused(fr_profile *filtered, const fr_patterns *focus)
{
    for (size_t i = 0; i < filtered->functions.count; i++) {
        if (fr_patterns_match(focus, filtered->functions.at[i].name))
            filtered->functions.at[i].flags |= FR_FUNCTION_FOCUSED;
    }
}

/* Follows every sample once, for all who need to know how far each run gets. */
static fr_status follow_samples(fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->reach, from->runs.count));
    for (size_t i = 0; i < (plan->options->time ? from->timeline.count : from->rows.count); i++) {
        const fr_moment *moment = plan->options->time ? &from->timeline.at[i] : NULL;
        const fr_row *row = &from->rows.at[moment ? moment->row : i];
        uint32_t run = fr_row_run(from, row);
        fr_filter_stage reached = plan->takes[run] ? stage_reached(plan, row, moment) : FR_KEPT;
        plan->reach[run].furthest = FR_MAX(plan->reach[run].furthest, reached);
        if (reached == FR_AT_FOCUS || reached == FR_AT_IGNORE)
            fr_run_declare(&plan->reach[run].measured, row->metric);
    }
    return FR_OK;
}

static fr_status make_plan(fr_filter_plan *plan)
{
    FR_TRY(read_options(plan));
    FR_TRY(fr_filter_plan_time(plan));
    FR_TRY(fr_filter_plan_functions(plan));
    FR_TRY(fr_filter_choose_threads(plan));
    FR_TRY(fr_filter_plan_thread_frames(plan));
    FR_TRY(plan_nodes(plan));
    return follow_samples(plan);
}

/* `rest` is a plan with no filter, for the runs that have been through these. */
static fr_status apply(fr_profile **out, fr_filter_plan *plan, fr_filter_plan *rest)
{
    const fr_profile *from = plan->from;
    bool any_done = false;
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->takes, from->runs.count));
    FR_TRY(FR_ARENA_NEW(&plan->arena, rest->takes, from->runs.count));
    for (uint32_t run = 0; run < from->runs.count; run++) {
        fr_filter_past past = FR_NEVER_FILTERED;
        FR_TRY(fr_filter_past_of(&past, from, run, plan->options));
        rest->takes[run] = past == FR_FILTERED_ALIKE;
        plan->takes[run] = !rest->takes[run];
        any_done |= rest->takes[run];
    }
    FR_TRY(make_plan(plan));
    FR_TRY(fr_filter_require_samples(plan));
    /* What was to be redacted has been. */
    FR_TRY(fr_profile_new(out, true));
    FR_TRY(fr_filter_copy_context(*out, from));
    FR_TRY(fr_filter_copy(*out, plan));
    if (any_done)
        FR_TRY(make_plan(rest) ?: fr_filter_copy(*out, rest));
    return fr_filter_add_settings(*out, plan);
}

fr_status fr_profile_filter(fr_profile **profile, const fr_filter_options *options, uint32_t jobs,
                            fr_error *error)
{
    if (!is_asked_for(options))
        return FR_OK;
    fr_filter_plan plan = {*profile, options, error};
    static const fr_filter_options none;
    fr_filter_plan rest = {*profile, &none, error};
    fr_profile *filtered = NULL;
    fr_status status = apply(&filtered, &plan, &rest);
    free_plan(&rest);
    fr_arena_free(&plan.arena);
    if (status == FR_OK)
        status = fr_profile_finish(filtered, jobs);
    if (status == FR_OK)
        mark_focused(filtered, &plan.focus);
    free_plan(&plan);
    if (status == FR_OVER_LIMIT && filtered && filtered->limit)
        fr_error_set(error, "the filtered profile is too large: %s", filtered->limit);
    fr_profile_free(status == FR_OK ? *profile : filtered);
    if (status == FR_OK)
        *profile = filtered;
    return status;
}
