/* From the captures as read to a profile that is labelled, filtered and, if it has two sides, compared. */
#include "api/job.h"

#include "api/stored.h"
#include "read/settle.h"

static bool has_label(const fr_profile *profile, fr_str key)
{
    for (size_t i = 0; i < profile->labels.count; i++) {
        if (fr_str_equal(fr_profile_string(profile, profile->labels.at[i].key), key))
            return true;
    }
    return false;
}

static fr_status set_labels(fr_profile *profile, const fr_texts *pairs, bool replace)
{
    for (size_t i = 0; i < pairs->count; i++) {
        fr_split pair = fr_str_split(fr_str_of(pairs->at[i]), '=');
        if (replace || !has_label(profile, pair.before))
            FR_TRY(fr_profile_set_label(profile, pair.before, pair.after));
    }
    return FR_OK;
}

static fr_status label(fr_job *job)
{
    const char *const keys[] = {"title", "subtitle", "notes"};
    const char *const values[] = {job->options.title, job->options.subtitle, job->options.notes};
    for (size_t i = 0; i < FR_LENGTH(keys); i++) {
        if (values[i])
            FR_TRY(fr_profile_set_label(job->profile, fr_str_of(keys[i]), fr_str_of(values[i])));
    }
    FR_TRY(set_labels(job->profile, &job->context, false));
    return set_labels(job->profile, &job->options.labels, true);
}

fr_status fr_job_choose_metric(fr_job *job, const fr_profile *profile)
{
    const char *name = job->options.metric;
    job->metric =
        name ? fr_profile_find_metric(profile, fr_str_of(name)) : fr_profile_default_metric(profile);
    if (job->metric != FR_NONE)
        return FR_OK;
    fr_buffer names = {0};
    for (size_t i = 0; i < profile->metrics.count; i++) {
        fr_buffer_text(&names, i > 0 ? ", " : "");
        fr_buffer_add(&names, profile->metrics.at[i].label);
    }
    fr_status status =
        names.status
            ?: FR_FAIL(&job->error, FR_BAD_USAGE, "--metric %s: no such metric; use one of: %.*s", name,
                       FR_STR_ARG(fr_buffer_str(&names)));
    fr_buffer_free(&names);
    return status;
}

static fr_status conclude(fr_job *job)
{
    const fr_options *options = &job->options;
    bool compares =
        job->loading.roles == (1U << FR_BASE | 1U << FR_HEAD) || job->loading.roles == 1U << FR_BOTH;
    if (job->loading.roles == 0 && job->history.parts.count > 0)
        return label(job) ?: fr_job_conclude_trend(job);
    if (!compares && job->loading.roles != 1U << FR_SINGLE)
        return FR_FAIL(&job->error, FR_BAD_USAGE,
                       job->loading.roles ? "a comparison needs both a base and a head"
                                          : "no capture was read");
    fr_reader reader = fr_job_reader(job, job->profile);
    reader.is_compared = compares;
    /* The sides of a diff report were settled when it was made. */
    FR_TRY(fr_settle_captures(reader,
                              compares && job->loading.roles != 1U << FR_BOTH ? &job->loading.files : NULL));
    if (compares)
        FR_TRY(fr_keep_diff_options(&job->options, job->profile, &job->arena, &job->error));
    FR_TRY(label(job));
    FR_TRY(fr_profile_finish(job->profile, options->read.jobs));
    if (compares)
        FR_TRY(fr_require_alike_sides(job->profile, &options->filter, &job->error));
    FR_TRY(fr_profile_filter(&job->profile, &options->filter, options->read.jobs, &job->error));
    FR_TRY(fr_job_choose_metric(job, job->profile));
    FR_TRY(fr_job_finish_history(job));
    if (options->view.order == FR_BY_TIME && job->profile->timeline.count == 0)
        FR_TRY(FR_PUSH(job->profile->advice,
                       FR_STR("the capture has no times, so it cannot be drawn as a flame chart")));
    if (!compares)
        return FR_OK;
    FR_TRY(fr_comparison_new(&job->comparison, job->profile, options->metric ? job->metric : FR_NONE,
                             &options->compare, &job->error));
    job->metric = job->comparison->chosen->metric;
    return FR_OK;
}

fr_status fr_job_conclude(fr_job *job)
{
    fr_status status = conclude(job);
    if (status == FR_OVER_LIMIT && job->profile && job->profile->limit)
        fr_error_set(&job->error, "%s: %s, which is past the limit",
                     job->loading.only_input ?: "the captures", job->profile->limit);
    return status;
}
