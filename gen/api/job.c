#include "api/job.h"

#include "base/limits.h"
#include "base/parallel.h"
#include "base/text/units.h"
#include "write/formats.h"

/* Reading is serial, so more threads than this only cost memory. */
enum { MAX_DEFAULT_JOBS = 8 };

const char *fr_version(void)
{
    return FR_VERSION;
}

static fr_status start(fr_job *job)
{
    fr_options *options = &job->options;
    if (options->max_memory)
        fr_memory_set_budget(options->max_memory);
    options->read.jobs = options->read.jobs ? FR_MIN(options->read.jobs, FR_MAX_JOBS)
                                            : FR_MIN(fr_processor_count(), MAX_DEFAULT_JOBS);
    options->write.jobs = options->read.jobs;
    options->write.with_addresses = options->read.addresses;
    options->write.with_source_lines = options->read.source_lines;
    options->read.line_order = options->view.order == FR_BY_TIME;
    options->read.source_roots = options->write.source_roots;
    job->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return job->c_locale ? fr_profile_new(&job->profile, options->read.keep_metadata) : FR_NO_MEMORY;
}

fr_status fr_job_new(fr_job **out, const fr_options *options)
{
    FR_TRY(FR_NEW(*out, 1));
    if (options)
        (*out)->options = *options;
    fr_status status = start(*out);
    if (status != FR_OK) {
        fr_job_free(*out);
        *out = NULL;
    }
    return status;
}

void fr_job_free(fr_job *job)
{
    if (!job)
        return;
    fr_comparison_free(job->comparison);
    fr_profile_free(job->profile);
    fr_job_free_history(job);
    fr_files_read_free(&job->loading.files);
    fr_buffer_free(&job->loading.carried);
    fr_free(job->context.at);
    fr_arena_free(&job->arena);
    if (job->c_locale)
        freelocale(job->c_locale);
    fr_free(job);
}

/* Every public step runs between these two, in the C locale whatever the caller's is. */
static fr_status enter(fr_job *job, locale_t *callers, bool finished)
{
    FR_TRY(job->failure);
    if (job->finished != finished)
        return FR_FAIL(&job->error, FR_BAD_USAGE, "read the captures, finish the job once, then write");
    *callers = uselocale(job->c_locale);
    return FR_OK;
}

static fr_status leave(fr_job *job, locale_t callers, const char *name, fr_status status)
{
    if (status == FR_NO_MEMORY)
        fr_error_set(&job->error, "%s%sout of memory (the budget is %s); give it more, or raise --max-memory",
                     name ? name : "", name ? ": " : "",
                     fr_figure_amount((double)fr_memory_budget(), FR_STR("bytes")).text);
    if (!job->finished)
        job->failure = status;
    uselocale(callers);
    return status;
}

static fr_status read_file(fr_job *job, fr_role role, const char *path)
{
    fr_str kept;
    FR_TRY(fr_arena_copy(&job->arena, &kept, fr_str_of(path)));
    return role == FR_HISTORY ? fr_job_add_point(job, kept.at, NULL) : fr_job_load(job, role, kept.at);
}

fr_status fr_job_read_file(fr_job *job, fr_role role, const char *path)
{
    locale_t callers = NULL;
    FR_TRY(enter(job, &callers, false));
    return leave(job, callers, path, read_file(job, role, path));
}

fr_status fr_job_read_bytes(fr_job *job, fr_role role, const char *name, const void *bytes, size_t size)
{
    locale_t callers = NULL;
    FR_TRY(enter(job, &callers, false));
    fr_str text = {bytes, size};
    return leave(job, callers, name,
                 role == FR_HISTORY ? fr_job_add_point(job, name, &text)
                                    : fr_job_load_bytes(job, role, name, text));
}

fr_status fr_job_finish(fr_job *job)
{
    locale_t callers = NULL;
    FR_TRY(enter(job, &callers, false));
    fr_status status = fr_job_conclude(job);
    job->finished = status == FR_OK;
    return leave(job, callers, job->loading.only_input, status);
}

fr_status fr_job_run_writer(fr_job *job, fr_writer_fn *writer, fr_buffer *out)
{
    locale_t callers = NULL;
    FR_TRY(enter(job, &callers, true));
    const fr_options *options = &job->options;
    fr_report report = {job->profile,   job->comparison,          job->metric,
                        &options->view, &options->compare,        &options->write,
                        &job->error,    options->compare.history, job->history.trend};
    fr_arena arena = {0};
    fr_status status = writer(out, &report, &arena) ?: fr_buffer_flush(out);
    fr_arena_free(&arena);
    return leave(job, callers, NULL, status);
}

fr_status fr_job_write(fr_job *job, const char *format, fr_write_fn *write, void *context)
{
    const fr_output_format *found = fr_output_format_named(format);
    if (!found)
        return FR_FAIL(&job->error, FR_BAD_USAGE,
                       "%s: no such output format; use one of: " FR_OUTPUT_FORMAT_NAMES, format);
    fr_writer_fn *writer = job->history.trend ? found->write_trend
                           : job->comparison  ? found->write_diff
                                              : found->write;
    if (!writer)
        return FR_FAIL(&job->error, FR_BAD_USAGE, "%s: a trend has no such form; use html, md, text or json",
                       format);
    fr_buffer out = {.drain = write, .drain_context = context};
    fr_status status = fr_job_run_writer(job, writer, &out);
    if (out.drain_errno != 0)
        fr_error_set(&job->error, "cannot write the output: %s", strerror(out.drain_errno));
    fr_buffer_free(&out);
    return status;
}

const char *fr_job_verdict(const fr_job *job)
{
    return job->finished && job->comparison ? fr_verdict_name(job->comparison->chosen->verdict) : NULL;
}

int fr_job_gate_failed(const fr_job *job)
{
    return job->finished && job->comparison && job->comparison->gate_failed;
}

const char *fr_job_error(const fr_job *job)
{
    return job->error.message;
}
