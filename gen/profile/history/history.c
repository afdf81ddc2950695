#include "profile/history/history.h"

#include "base/text/text.h"
#include "profile/build.h"

void fr_history_clear(fr_history *history)
{
    fr_profile_free(history->profile);
    fr_free(history->points.at);
    fr_free(history->runs.at);
    fr_arena_free(&history->arena);
    *history = (fr_history){0};
}

fr_str fr_point_label_of(const fr_point *point, const char *key)
{
    for (size_t i = 0; i < point->label_count; i++) {
        if (fr_str_is(point->labels[i].key, key))
            return point->labels[i].value;
    }
    return FR_STR("");
}

fr_str fr_point_file(const fr_history *history, const fr_point *point)
{
    const fr_profile *profile = history->profile;
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_capture *capture = &profile->captures.at[i];
        if (capture->run == point->first_run)
            return capture->report.size ? capture->report : fr_profile_string(profile, capture->file);
    }
    return FR_STR("");
}

uint32_t fr_profile_same_metric(const fr_profile *profile, const fr_profile *other, uint32_t metric)
{
    fr_metric_text wanted = fr_profile_metric(other, metric);
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        fr_metric_text one = fr_profile_metric(profile, i);
        if (fr_str_equal(one.name, wanted.name) && fr_str_equal(one.unit, wanted.unit))
            return i;
    }
    return FR_NONE;
}

static uint64_t mix(uint64_t value)
{
    return fr_hash_fold(value ^ 0xD1B7429EC3586FA3, 0x9E3779B97F4A7C15);
}

/* Sums, so that neither the order of the rows nor how they are split by line or thread matters. */
fr_status fr_digest_runs(uint64_t **out, fr_arena *arena, const fr_profile *profile)
{
    uint64_t *names = NULL;
    FR_TRY(FR_ARENA_NEW(arena, *out, profile->runs.count));
    FR_TRY(FR_ARENA_NEW(arena, names, profile->functions.count));
    for (size_t i = 0; i < profile->functions.count; i++)
        names[i] = mix(fr_hash_stable(profile->functions.at[i].name));
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        uint64_t name = row->node ? names[fr_node_function(profile, row->node)] : 1;
        (*out)[fr_row_run(profile, row)] += name * row->value;
    }
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_capture *capture = &profile->captures.at[i];
        fr_str file = fr_str_basename(fr_profile_string(profile, capture->file));
        (*out)[capture->run] += mix(fr_hash_stable(file) + capture->duration_ns);
    }
    return FR_OK;
}

fr_status fr_history_add_point(fr_history *history, const fr_point *like)
{
    fr_point point = {(uint32_t)history->runs.count, .label_count = like->label_count,
                      .carried = like->carried};
    FR_TRY(FR_ARENA_NEW(&history->arena, point.labels, like->label_count));
    for (size_t i = 0; i < like->label_count; i++) {
        FR_TRY(fr_arena_copy(&history->arena, &point.labels[i].key, like->labels[i].key));
        FR_TRY(fr_arena_copy(&history->arena, &point.labels[i].value, like->labels[i].value));
    }
    return FR_PUSH(history->points, point);
}

static fr_status add_run(fr_history *history, uint32_t *id, fr_point_run facts)
{
    if (!history->profile)
        FR_TRY(fr_profile_new(&history->profile, true));
    FR_TRY(fr_profile_add_run(history->profile, id, FR_SIDE_HEAD));
    history->points.at[history->points.count - 1].run_count++;
    return FR_PUSH(history->runs, facts);
}

/* What is written on a page, and where a baseline came from, say nothing of the commit. */
static fr_status take_labels(fr_point *point, fr_arena *arena, const fr_profile *profile)
{
    static const char *const of_page[] = {"title", "subtitle", "notes"};
    FR_TRY(FR_ARENA_NEW(arena, point->labels, profile->labels.count));
    for (size_t i = 0; i < profile->labels.count; i++) {
        fr_point_label label = {fr_profile_string(profile, profile->labels.at[i].key),
                                fr_profile_string(profile, profile->labels.at[i].value)};
        if (label.value.size && !FR_MATCHES(label.key, of_page) && !fr_str_starts(label.key, "base "))
            point->labels[point->label_count++] = label;
    }
    return FR_OK;
}

static fr_status from_profile(fr_history *out, fr_arena *scratch, const fr_profile *profile)
{
    fr_point point = {0};
    uint64_t *digests = NULL;
    uint32_t *runs = NULL;
    FR_TRY(take_labels(&point, scratch, profile));
    FR_TRY(fr_history_add_point(out, &point));
    FR_TRY(fr_digest_runs(&digests, scratch, profile));
    FR_TRY(FR_ARENA_NEW(scratch, runs, profile->runs.count));
    for (size_t run = 0; run < profile->runs.count; run++) {
        runs[run] = FR_NONE;
        if (profile->runs.at[run].side == FR_SIDE_HEAD)
            FR_TRY(add_run(out, &runs[run], (fr_point_run){digests[run]}));
    }
    FR_TRY(fr_copy_runs(out->profile, &(fr_run_copy){profile, runs}));
    return fr_profile_finish(out->profile, 1);
}

fr_status fr_history_from_profile(fr_history *out, const fr_profile *profile)
{
    fr_arena scratch = {0};
    fr_status status = from_profile(out, &scratch, profile);
    fr_arena_free(&scratch);
    return status;
}

static fr_status select_runs(fr_history *out, fr_arena *scratch, const fr_history *from, const bool *wanted,
                             size_t most_stacks)
{
    uint32_t *runs = NULL;
    size_t *most = NULL;
    bool *pruned = NULL;
    FR_TRY(FR_ARENA_NEW(scratch, runs, from->runs.count));
    FR_TRY(FR_ARENA_NEW(scratch, most, from->runs.count));
    FR_TRY(FR_ARENA_NEW(scratch, pruned, from->runs.count));
    for (size_t i = 0; i < from->points.count; i++) {
        const fr_point *point = &from->points.at[i];
        uint32_t end = point->first_run + point->run_count;
        size_t taken = 0;
        for (uint32_t run = point->first_run; run < end; run++) {
            runs[run] = FR_NONE;
            if (wanted && !wanted[run])
                continue;
            if (taken++ == 0)
                FR_TRY(fr_history_add_point(out, point));
            FR_TRY(add_run(out, &runs[run], from->runs.at[run]));
        }
        /* The runs of a point share most of their stacks, so each costs less room than the first. */
        for (uint32_t run = point->first_run; run < end; run++)
            most[run] = runs[run] == FR_NONE ? SIZE_MAX : taken > 1 ? most_stacks / 2 : most_stacks;
    }
    if (!out->profile)
        return FR_OK;
    fr_row *rows = NULL;
    size_t count = 0;
    FR_TRY(fr_prune_rows(&rows, &count, pruned, scratch, from->profile, most));
    for (size_t run = 0; run < from->runs.count; run++) {
        if (pruned[run])
            out->runs.at[runs[run]].pruned = true;
    }
    FR_TRY(fr_copy_runs(out->profile, &(fr_run_copy){from->profile, runs, NULL, rows, count}));
    return fr_profile_finish(out->profile, 1);
}

static fr_status select_into(fr_history *out, const fr_history *from, const bool *wanted, size_t most_stacks)
{
    fr_arena scratch = {0};
    fr_status status = select_runs(out, &scratch, from, wanted, most_stacks);
    fr_arena_free(&scratch);
    return status;
}

fr_status fr_history_narrow(fr_history *history, const bool *wanted, size_t most_stacks)
{
    fr_history selected = {0};
    fr_status status = select_into(&selected, history, wanted, most_stacks);
    fr_history_clear(history);
    *history = selected;
    return status;
}

fr_status fr_history_shorten(fr_history *out, const fr_history *from)
{
    bool *wanted = NULL;
    FR_TRY(FR_NEW(wanted, from->runs.count));
    for (size_t i = from->points.count - FR_MIN(from->points.count, FR_KEPT_POINTS); i < from->points.count;
         i++) {
        const fr_point *point = &from->points.at[i];
        for (uint32_t back = 1; back <= FR_MIN(point->run_count, FR_KEPT_RUNS); back++)
            wanted[point->first_run + point->run_count - back] = true;
    }
    fr_status status = select_into(out, from, wanted, FR_KEPT_STACKS);
    fr_free(wanted);
    return status;
}

bool fr_history_is_short(const fr_history *history)
{
    bool is_short = history->points.count <= FR_KEPT_POINTS;
    for (size_t i = 0; i < history->points.count; i++)
        is_short &= history->points.at[i].carried && history->points.at[i].run_count <= FR_KEPT_RUNS;
    return is_short;
}

fr_status fr_history_shaped_like(bool **out, fr_arena *arena, const fr_history *history,
                                 const fr_profile *profile, uint32_t run)
{
    fr_settings wanted = fr_run_settings(profile, run, 0, FR_DATA_SETTINGS);
    FR_TRY(FR_ARENA_NEW(arena, *out, history->runs.count));
    for (uint32_t i = 0; i < history->runs.count; i++)
        (*out)[i] = fr_settings_equal(fr_run_settings(history->profile, i, 0, FR_DATA_SETTINGS), wanted);
    return FR_OK;
}
