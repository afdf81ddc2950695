/* What becomes of each function: which patterns match it, and which others it merges with. */
#include "filter/plan.h"

#include "symbols/names/groups.h"
#include "symbols/symbols.h"

typedef struct {
    fr_filter_plan *plan;
    fr_buffer key; /* what the functions of one group share */
    fr_strings keys;
    fr_u32s leaders;  /* for each key */
    size_t ungrouped; /* functions for which --group-by has no group */
    size_t grouped;
} merging;

static fr_status join_group(merging *job, uint32_t id, const fr_frame_text *frame)
{
    uint32_t group = 0;
    FR_TRY(job->key.status);
    FR_TRY(fr_strings_add(&job->keys, &group, fr_buffer_str(&job->key)));
    if (group == job->leaders.count)
        FR_TRY(FR_PUSH(job->leaders, id));
    fr_function_plan *planned = &job->plan->function_plans[id];
    planned->leader = job->leaders.at[group];
    planned->replaced = true;
    planned->frame = *frame;
    return FR_OK;
}

/* A frame that is shown as key->shown, and is otherwise what the function was. */
static fr_frame_text variant_frame(const fr_function *function, fr_frame_text frame, const fr_match_key *key)
{
    if (key->line && frame.style != FR_STYLE_SCRIPT)
        return (fr_frame_text){key->anonymous ? FR_STR("") : key->shown,
                               .file = key->file,
                               .line = key->line,
                               .column = key->column,
                               .kind = function->kind,
                               .style = FR_STYLE_SCRIPT};
    if (fr_str_equal(key->shown, function->name))
        return frame;
    frame.symbol = key->shown;
    frame.kind = function->kind;
    if (function->flags & FR_FUNCTION_UNRESOLVED)
        frame.style = FR_STYLE_VERBATIM;
    return frame;
}

static fr_status merge_variant(merging *job, uint32_t id, fr_str *shown)
{
    const fr_function *function = &job->plan->from->functions.at[id];
    fr_frame_text frame = fr_profile_frame(job->plan->from, function->frame);
    fr_match_key key;
    FR_TRY(fr_match_key_of(&key, &job->plan->arena, function, &frame));
    *shown = key.shown;
    job->key.size = 0;
    fr_buffer_sized(&job->key, key.name);
    fr_buffer_sized(&job->key, key.module);
    /* The file of a native function is only that of one of its lines. */
    fr_buffer_sized(&job->key, key.module.size && !function->variant.size ? FR_STR("") : key.file);
    fr_buffer_varint(&job->key, function->kind == FR_KIND_KERNEL || function->kind == FR_KIND_PROCESS
                                    ? function->kind
                                    : 0);
    fr_buffer_varint(&job->key, key.anonymous ? (uint64_t)key.line << 32 | key.column : 0);
    frame = variant_frame(function, frame, &key);
    return join_group(job, id, &frame);
}

static fr_status merge_into_group(merging *job, uint32_t id)
{
    const fr_function *function = &job->plan->from->functions.at[id];
    fr_function_plan *planned = &job->plan->function_plans[id];
    fr_frame_text frame = fr_profile_frame(job->plan->from, function->frame);
    bool by_package = strcmp(job->plan->options->group_by, "package") == 0;
    fr_frame_text group;
    FR_TRY(fr_group_frame(&group, &job->plan->arena, function, &frame, by_package));
    job->grouped += group.symbol.size > 0;
    job->ungrouped += group.symbol.size == 0;
    if (!group.symbol.size && function->kind == FR_KIND_INLINED) {
        planned->hidden = true; /* its code is in its caller's module */
        return FR_OK;
    }
    if (!group.symbol.size)
        group.symbol = FR_STR("(other)");
    job->key.size = 0;
    fr_buffer_char(&job->key, 0); /* no variant's name is empty */
    fr_buffer_sized(&job->key, group.symbol);
    fr_buffer_sized(&job->key, group.module.size || group.style == FR_STYLE_SCRIPT ? FR_STR("") : group.file);
    planned->folds = true;
    return join_group(job, id, &group);
}

static bool either_matches(const fr_patterns *set, fr_str name, fr_str merged_name)
{
    return fr_patterns_match(set, name) ||
           (!fr_str_equal(name, merged_name) && fr_patterns_match(set, merged_name));
}

static fr_status plan_function(merging *job, uint32_t id)
{
    fr_filter_plan *plan = job->plan;
    const fr_function *function = &plan->from->functions.at[id];
    fr_function_plan *planned = &plan->function_plans[id];
    bool is_code = function->kind != FR_KIND_PROCESS && function->kind != FR_KIND_IDLE;
    bool grouped = plan->options->group_by && is_code && fr_is_groupable(function);
    fr_str merged_name = function->name;
    planned->leader = id;
    planned->folds = plan->options->fold_recursion && is_code;
    if (grouped)
        FR_TRY(merge_into_group(job, id));
    else if (plan->options->merge_variants)
        FR_TRY(merge_variant(job, id, &merged_name));
    if (grouped && planned->replaced)
        merged_name = planned->frame.symbol;

    if (either_matches(&plan->focus, function->name, merged_name))
        planned->marks |= FR_MARK_FOCUS;
    if (either_matches(&plan->ignore, function->name, merged_name))
        planned->marks |= FR_MARK_IGNORE;
    if (either_matches(&plan->hide, function->name, merged_name) ||
        fr_patterns_match(&plan->hide_module, function->module))
        planned->hidden = true;
    uint32_t idle_signs = FR_FUNCTION_IDLE_TASK | FR_FUNCTION_IDLE_LOOP | FR_FUNCTION_IDLE_LEAF;
    if ((planned->hidden || grouped) && (function->kind == FR_KIND_IDLE || function->flags & idle_signs))
        planned->marks |= FR_MARK_IDLE_SIGN_LOST;
    return FR_OK;
}

fr_status fr_filter_plan_functions(fr_filter_plan *plan)
{
    merging job = {plan};
    fr_status status = FR_ARENA_NEW(&plan->arena, plan->function_plans, plan->from->functions.count);
    for (uint32_t id = 0; id < plan->from->functions.count && status == FR_OK; id++)
        status = plan_function(&job, id);
    fr_buffer_free(&job.key);
    fr_strings_free(&job.keys);
    fr_free(job.leaders.at);
    if (status == FR_OK && job.ungrouped && !job.grouped)
        return FR_FAIL(
            plan->error, FR_BAD_INPUT,
            "--group-by %s: no frame names a module, a file or a package; if this is folded text, give "
            "the capture that it was made from",
            plan->options->group_by);
    return status;
}
