/* Each point is read, filtered and cut down by itself, so that a long history takes little more memory than
 * its largest capture. */
#include "api/job.h"

#include "compare/match/history.h"
#include "compare/trend/trend.h"
#include "pack/history.h"
#include "read/settle.h"

/* Of a point that is only in memory. Pruning to this many moves no cost by more than about 0.02% of the
 * total. */
enum { MOST_STACKS = 10000 };

static fr_status new_part(fr_job *job, fr_history **out)
{
    FR_TRY(FR_PUSH(job->history.parts, (fr_history){0}));
    *out = &job->history.parts.at[job->history.parts.count - 1];
    return FR_OK;
}

/* A filter may find nothing in an old point. That point stays as it is, and no comparison uses it. */
static fr_status filter_point(fr_job *job, fr_profile **profile)
{
    fr_error *failure = &job->history.filter_failure;
    failure->message[0] = 0;
    fr_status status = fr_profile_filter(profile, &job->options.filter, job->options.read.jobs, failure);
    return status == FR_NO_MEMORY ? status : FR_OK;
}

static fr_status add_carried(fr_job *job, const char *name, fr_str section)
{
    const fr_read_options *options = &job->options.read;
    fr_history *part = NULL;
    if (section.size == 0)
        return FR_OK;
    FR_TRY(new_part(job, &part));
    fr_status status = fr_unpack_history(part, section, options->keep_metadata, options->jobs);
    if (status == FR_BAD_INPUT || status == FR_OVER_LIMIT)
        return FR_FAIL(&job->error, FR_BAD_INPUT,
                       "%s: the report's history is damaged; fetch the report again", name);
    return status ?: filter_point(job, &part->profile);
}

/* A report's warnings were given when it was made. */
static fr_status pass_warnings(fr_job *job, const fr_profile *point)
{
    if (point->captures.count > 0 && point->captures.at[0].report.size > 0)
        return FR_OK;
    for (size_t i = 0; i < point->messages.count; i++) {
        const fr_message *message = &point->messages.at[i];
        if (message->level == FR_WARNING)
            FR_TRY(fr_profile_add_message(job->profile, FR_WARNING, fr_profile_string(point, message->file),
                                          message->line, fr_profile_string(point, message->text)));
    }
    return FR_OK;
}

static fr_status add_point(fr_job *job, fr_profile **profile, fr_buffer *carried, const char *name,
                           const fr_str *bytes)
{
    fr_history *part = NULL;
    FR_TRY(fr_filter_check(&job->options.filter, &job->error));
    FR_TRY(fr_profile_new(profile, job->options.read.keep_metadata));
    fr_reader reader = fr_job_reader(job, *profile);
    reader.carried = carried;
    reader.is_compared = true;
    FR_TRY(fr_profile_add_run(*profile, &reader.run, FR_SIDE_HEAD));
    FR_TRY(bytes ? fr_read_bytes(reader, name, *bytes, NULL) : fr_read_path(reader, name, NULL));
    FR_TRY(add_carried(job, name, fr_buffer_str(carried)));
    FR_TRY(fr_settle_captures(reader, NULL));
    FR_TRY(fr_profile_finish(*profile, job->options.read.jobs));
    FR_TRY(pass_warnings(job, *profile));
    FR_TRY(filter_point(job, profile));
    FR_TRY(new_part(job, &part));
    FR_TRY(fr_history_from_profile(part, *profile));
    return part->profile->rows.count > MOST_STACKS ? fr_history_narrow(part, NULL, MOST_STACKS) : FR_OK;
}

fr_status fr_job_add_point(fr_job *job, const char *name, const fr_str *bytes)
{
    fr_profile *profile = NULL;
    fr_buffer carried = {0};
    fr_status status = add_point(job, &profile, &carried, name, bytes);
    if (status == FR_OVER_LIMIT && profile && profile->limit && !job->error.message[0])
        fr_error_set(&job->error, "%s: %s, which is past the limit", name, profile->limit);
    fr_profile_free(profile);
    fr_buffer_free(&carried);
    return status;
}

static void free_parts(fr_job_history *history)
{
    while (history->parts.count > 0)
        fr_history_clear(&history->parts.at[--history->parts.count]);
}

fr_status fr_job_join_points(fr_job *job)
{
    fr_job_history *history = &job->history;
    if (history->parts.count == 1)
        history->joined = history->parts.at[--history->parts.count];
    if (history->parts.count == 0)
        return FR_OK;
    fr_status status = fr_history_join(&history->joined, history->parts.at, history->parts.count);
    if (status == FR_OVER_LIMIT)
        fr_error_set(&job->error, "the history: %s, which is past the limit; give fewer points",
                     history->joined.profile->limit ?: "it is too large");
    free_parts(history);
    return status;
}

/* Whether one of the job's own runs is this one. Exact figures repeat from commit to commit. */
static bool is_own_run(const fr_profile *profile, const uint64_t *digests, const fr_point *point,
                       uint64_t digest)
{
    for (size_t run = 0; run < profile->runs.count; run++) {
        if (digests[run] != digest)
            continue;
        fr_str own =
            fr_profile_label(profile, profile->runs.at[run].side == FR_SIDE_BASE ? "base commit" : "commit");
        fr_str commit = fr_point_label_of(point, "commit");
        if (own.size == 0 || commit.size == 0 || fr_str_equal(own, commit))
            return true;
    }
    return false;
}

fr_status fr_job_advise_set_aside(fr_job *job, size_t count, const char *why)
{
    if (count == 0)
        return FR_OK;
    fr_str advice;
    fr_buffer text = {0};
    fr_buffer_printf(&text, "the history's points that %s were set aside (%zu of them)", why, count);
    FR_TRY(fr_arena_keep(&job->arena, &advice, &text));
    return FR_PUSH(job->profile->advice, advice);
}

/* A run would hide its own noise if it stood in the history too. A comparison also does without the points
 * that were filtered otherwise than base, but a report that only carries them on keeps them. */
static fr_status leave_out_unfit(fr_job *job)
{
    fr_history *history = &job->history.joined;
    bool compares = job->profile->runs.at[0].side == FR_SIDE_BASE;
    uint64_t *digests = NULL;
    bool *wanted = NULL;
    bool all = true;
    size_t unlike = 0;
    FR_TRY(fr_digest_runs(&digests, &job->arena, job->profile));
    FR_TRY(fr_history_shaped_like(&wanted, &job->arena, history, job->profile, 0));
    for (size_t i = 0; i < history->points.count; i++) {
        const fr_point *point = &history->points.at[i];
        unlike += compares && !wanted[point->first_run];
        for (uint32_t run = point->first_run; run < point->first_run + point->run_count; run++) {
            wanted[run] = (wanted[run] || !compares) &&
                          !is_own_run(job->profile, digests, point, history->runs.at[run].digest);
            all &= wanted[run];
        }
    }
    FR_TRY(fr_job_advise_set_aside(job, unlike, "were filtered otherwise than base"));
    return all ? FR_OK : fr_history_narrow(history, wanted, SIZE_MAX);
}

fr_status fr_job_finish_history(fr_job *job)
{
    fr_history *history = &job->history.joined;
    FR_TRY(add_carried(job, job->loading.carrier, fr_buffer_str(&job->loading.carried)));
    FR_TRY(fr_job_join_points(job));
    if (history->profile)
        FR_TRY(leave_out_unfit(job));
    job->options.compare.history = history->profile ? history : NULL;
    return FR_OK;
}

void fr_job_free_history(fr_job *job)
{
    fr_trend_free(job->history.trend);
    free_parts(&job->history);
    fr_free(job->history.parts.at);
    fr_history_clear(&job->history.joined);
}
