/* Matches the functions once, then compares each metric that both sides have. */
#include "compare/analysis.h"
#include "compare/match/history.h"
#include "compare/noise/series.h"

/* Beside the chosen one. Each takes its own passes over the tree. */
enum { MOST_OTHER_METRICS = 16 };

static fr_status check_options(const fr_compare_options *options, const fr_profile *profile, uint32_t metric,
                               fr_error *error)
{
    const fr_metric *facts = &profile->metrics.at[metric];
    if (options->basis && options->work[FR_SIDE_BASE] > 0)
        return FR_FAIL(error, FR_BAD_USAGE, "--per is a basis of its own; leave out --basis");
    if ((options->fail_over.in_bytes || options->min_change.in_bytes) && !fr_is_in_bytes(profile, metric))
        return FR_FAIL(error, FR_BAD_USAGE,
                       "--%s is a size, but the metric %.*s is not in bytes; give a percentage, as in 5%%",
                       options->fail_over.in_bytes ? "fail-over" : "min-change", FR_STR_ARG(facts->label));
    return FR_OK;
}

static fr_status build_graph(fr_inputs *inputs)
{
    const fr_profile *profile = inputs->profile;
    const fr_history *history = inputs->options->history;
    FR_TRY(fr_match_functions(&inputs->matching, &inputs->comparison->arena, profile));
    if (history && history->profile) {
        uint32_t *same_as = NULL;
        FR_TRY(fr_match_history(&same_as, &inputs->arena, history->profile, profile, inputs->matching.match));
        inputs->history = (fr_graph_tree){history->profile, same_as};
    }
    return fr_graph_new(&inputs->graph, &inputs->arena, (fr_graph_tree){profile, inputs->matching.match},
                        inputs->history, inputs->matching.jit);
}

static fr_status scale_runs(fr_analysis *analysis, const bool *has_metric)
{
    FR_TRY(fr_gather_runs(analysis, has_metric));
    FR_TRY(fr_check_history(analysis));
    return fr_find_scale(analysis);
}

static fr_status compare_metric(fr_analysis *analysis, const bool *has_metric)
{
    FR_TRY(scale_runs(analysis, has_metric));
    FR_TRY(fr_tally_costs(analysis));
    fr_set_limits(analysis);
    fr_check_symbols(analysis);
    FR_TRY(fr_join_renames(analysis));
    FR_TRY(fr_find_moves(analysis));
    FR_TRY(fr_find_floors(analysis));
    FR_TRY(fr_share_out(analysis));
    FR_TRY(fr_find_detectable(analysis));
    if (analysis->diff->doubt == FR_NO_DOUBT)
        FR_TRY(fr_search_findings(analysis));
    fr_judge(analysis);
    return FR_OK;
}

static void free_analysis(fr_analysis *analysis)
{
    fr_free(analysis->entries.at);
    fr_arena_free(&analysis->arena);
}

static fr_status compare(fr_inputs *inputs, uint32_t chosen, fr_error *error)
{
    const fr_profile *profile = inputs->profile;
    fr_comparison *comparison = inputs->comparison;
    bool *has = NULL;
    FR_TRY(fr_find_metrics(&has, &inputs->arena, profile));
    FR_TRY(fr_choose_metric(&chosen, profile, has, error));
    FR_TRY(check_options(inputs->options, profile, chosen, error));
    FR_TRY(build_graph(inputs));
    FR_TRY(fr_compare_totals(inputs));
    FR_TRY(FR_ARENA_NEW(&comparison->arena, inputs->marks, profile->rows.count));
    FR_TRY(FR_ARENA_NEW(&comparison->arena, comparison->diffs.at, profile->metrics.count));
    comparison->match = inputs->matching.match;
    comparison->names = inputs->matching.names;
    comparison->marks = inputs->marks;
    for (uint32_t metric = 0, others = 0; metric < profile->metrics.count; metric++) {
        if (metric != chosen && (others >= MOST_OTHER_METRICS || !fr_is_shared_metric(profile, has, metric)))
            continue;
        others += metric != chosen;
        fr_diff *diff = &comparison->diffs.at[comparison->diffs.count++];
        diff->metric = metric;
        fr_analysis analysis = {inputs, profile, &inputs->graph, diff, error};
        fr_status status = compare_metric(&analysis, has + metric * profile->runs.count);
        free_analysis(&analysis);
        FR_TRY(status);
        if (metric == chosen) {
            comparison->chosen = diff;
            comparison->gate_failed = diff->gate_failed;
        }
    }
    return FR_OK;
}

fr_status fr_comparison_new(fr_comparison **out, const fr_profile *profile, uint32_t metric,
                            const fr_compare_options *options, fr_error *error)
{
    FR_TRY(FR_NEW(*out, 1));
    fr_inputs inputs = {profile, options, *out};
    fr_status status = compare(&inputs, metric, error);
    fr_arena_free(&inputs.arena);
    if (status != FR_OK) {
        fr_comparison_free(*out);
        *out = NULL;
    }
    return status;
}

void fr_comparison_free(fr_comparison *comparison)
{
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->diffs.count; i++) {
        fr_free(comparison->diffs.at[i].findings.at);
        fr_free(comparison->diffs.at[i].renames.at);
    }
    fr_arena_free(&comparison->arena);
    fr_free(comparison);
}

static fr_status scale_series(fr_run_scale *out, fr_analysis *analysis)
{
    const fr_profile *profile = analysis->profile;
    bool *has = NULL;
    FR_TRY(fr_find_metrics(&has, &analysis->arena, profile));
    FR_TRY(build_graph(analysis->inputs));
    FR_TRY(scale_runs(analysis, has + analysis->diff->metric * profile->runs.count));
    for (size_t i = 0; i < profile->runs.count; i++) {
        const fr_run_facts *run = &analysis->runs[i];
        out[i] = run->side == FR_LEFT_OUT ? (fr_run_scale){0} : (fr_run_scale){run->factor, run->period};
    }
    return FR_OK;
}

fr_status fr_scale_runs(fr_run_scale *out, const fr_profile *profile, uint32_t metric)
{
    fr_comparison comparison = {0};
    fr_inputs inputs = {profile, &(fr_compare_options){0}, &comparison};
    fr_analysis analysis = {&inputs, profile, &inputs.graph, &(fr_diff){.metric = metric}};
    fr_status status = scale_series(out, &analysis);
    free_analysis(&analysis);
    fr_arena_free(&inputs.arena);
    fr_arena_free(&comparison.arena);
    return status;
}
