#include "api/job.h"

fr_reader fr_job_reader(fr_job *job, fr_profile *profile)
{
    return (fr_reader){
        .profile = profile, .options = &job->options.read, .error = &job->error, .base_run = FR_NONE};
}

static fr_status start_run(fr_job *job, fr_role role, fr_reader *reader)
{
    fr_profile *profile = job->profile;
    uint32_t roles = job->loading.roles | 1U << role;
    if (role > FR_BOTH ||
        (job->loading.roles != 0 && roles != 1U << FR_SINGLE && (roles & ~(1U << FR_BASE | 1U << FR_HEAD))))
        return FR_FAIL(&job->error, FR_BAD_USAGE,
                       "a job takes single captures, base and head captures, or one that holds both");
    /* Before the first capture, so that a bad pattern costs no waiting. */
    if (job->loading.roles == 0)
        FR_TRY(fr_filter_check(&job->options.filter, &job->error));
    job->loading.roles = roles;
    *reader = fr_job_reader(job, profile);
    reader->is_compared = role != FR_SINGLE;
    reader->carried =
        role != FR_SINGLE && role != FR_HEAD && job->loading.carried.size == 0 ? &job->loading.carried : NULL;
    if (role == FR_BOTH)
        FR_TRY(fr_profile_add_run(profile, &reader->base_run, FR_SIDE_BASE));
    if (role == FR_SINGLE && !job->options.repeats && profile->runs.count > 0)
        return FR_OK;
    fr_status status =
        fr_profile_add_run(profile, &reader->run, role == FR_BASE ? FR_SIDE_BASE : FR_SIDE_HEAD);
    return status == FR_OVER_LIMIT
               ? FR_FAIL(&job->error, status, "%s; merge some of them first", profile->limit)
               : status;
}

fr_status fr_job_load(fr_job *job, fr_role role, const char *path)
{
    fr_reader reader;
    bool skips = false;
    job->loading.only_input = job->loading.roles == 0 ? path : NULL;
    job->loading.carrier = job->loading.carried.size > 0 ? job->loading.carrier : path;
    FR_TRY(fr_skip_if_read(&skips, job->profile, role == FR_BASE ? FR_SIDE_BASE : FR_SIDE_HEAD, path,
                           &job->loading.files));
    return skips && role != FR_BOTH ? FR_OK : start_run(job, role, &reader) ?: fr_read_path(reader, path, &job->loading.files);
}

fr_status fr_job_load_bytes(fr_job *job, fr_role role, const char *name, fr_str bytes)
{
    fr_reader reader;
    job->loading.only_input = NULL;
    job->loading.carrier = job->loading.carried.size > 0 ? job->loading.carrier : "the baseline";
    return start_run(job, role, &reader) ?: fr_read_bytes(reader, name, bytes, &job->loading.files);
}
