#include "bench/runs.h"

#include "base/text/text.h"
#include "bench/origin.h"
#include "bench/profilers.h"

#include <inttypes.h>
#include <unistd.h>

/* With no profiler, the run is one sample that has no stack. */
static fr_status add_total(fr_profile *profile, uint32_t run, const fr_measurement *measurement, bool memory)
{
    fr_metric_text time = {FR_STR("cpu"), FR_STR("nanoseconds"), .measure = FR_MEASURES_PROCESSOR};
    fr_metric_text peak = {FR_STR("peak"), FR_STR("bytes"), FR_EXACT, .measure = FR_MEASURES_PEAK};
    fr_sample sample = {.value = {FR_MAX(memory ? measurement->peak_bytes : measurement->cpu_ns, 1)},
                        .time_ns = FR_NO_TIME};
    FR_TRY(fr_profile_add_metric(profile, &sample.metric, memory ? &peak : &time));
    FR_TRY(fr_profile_add_thread(profile, &sample.thread, run, FR_NO_ID, FR_NO_ID, FR_STR("")));
    FR_TRY(fr_profile_add_sample(profile, &sample));
    return fr_profile_add_capture(
        profile, &(fr_capture_text){run, .format = FR_STR("totals"), .duration_ns = measurement->elapsed_ns});
}

/* A process or thread too short-lived to leave a sample costs the run nothing, so long as another has some.
 */
static fr_status read_captures(fr_job *job, fr_reader reader, const char *directory)
{
    fr_texts paths = {0};
    fr_status status = fr_list_captures(&paths, &job->arena, directory, &job->error);
    if (status == FR_BAD_INPUT)
        fr_error_set(&job->error, "it wrote no capture");
    fr_status unusable = FR_OK;
    for (size_t i = 0; i < paths.count && status == FR_OK; i++) {
        uint64_t before = job->profile->samples_added;
        status = fr_read_path(reader, paths.at[i], NULL);
        if (status == FR_BAD_INPUT && job->profile->samples_added == before) {
            unusable = status;
            status = FR_OK;
        }
    }
    fr_free(paths.at);
    return status ?: job->profile->captures.count > 0 ? FR_OK : unusable;
}

/* Neither the command's arguments nor our temporary names belong in a report. */
static fr_status rename_captures(fr_profile *profile, const fr_run_source *source)
{
    uint32_t name = 0;
    uint32_t program = 0;
    FR_TRY(fr_profile_add_string(profile, &name, fr_str_of(source->name)));
    FR_TRY(fr_profile_add_string(profile, &program, fr_str_basename(fr_str_of(source->command[0]))));
    for (size_t i = 0; i < profile->captures.count; i++) {
        profile->captures.at[i].file = name;
        profile->captures.at[i].command = program;
    }
    for (size_t i = 0; i < profile->messages.count; i++)
        profile->messages.at[i].file = 0;
    return FR_OK;
}

static void remove_jit_maps(fr_host *host, const fr_profile *profile)
{
    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.at[i].pid > 0)
            (void)unlink(fr_host_text(host, "/tmp/perf-%" PRId64 ".map", profile->threads.at[i].pid));
    }
}

static fr_status read_run(fr_bench_run *run, fr_job *job, fr_host *host, const fr_run_source *source)
{
    fr_profile *profile = job->profile;
    fr_reader reader = fr_job_reader(job, profile);
    reader.is_compared = true;
    FR_TRY(fr_profile_add_run(profile, &reader.run, FR_SIDE_HEAD));
    FR_TRY(source->directory
               ? read_captures(job, reader, source->directory)
               : add_total(profile, reader.run, &run->measurement, fr_asks_for_memory(source->options)));
    FR_TRY(rename_captures(profile, source));
    FR_TRY(fr_profile_finish(profile, job->options.read.jobs));
    const char *borrowed =
        run->round > 1 ? NULL
                       : fr_find_borrowed_file(host, profile, source->sides, run->side, source->command);
    if (borrowed)
        return FR_FAIL(
            &job->error, FR_BAD_USAGE,
            "bench: %s ran %s, and not its own version of that; let the command load the code from its "
            "current directory, and not by an absolute path or from an installed copy",
            fr_side_title(host, &source->sides->of[run->side]), borrowed);
    if (source->has_jit_maps)
        remove_jit_maps(host, profile);
    for (fr_section section = 0; section < FR_SECTION_COUNT; section++)
        FR_TRY(fr_pack_section(&run->sections[section], profile, section));
    return FR_OK;
}

fr_status fr_bench_run_read(fr_bench_run *run, fr_host *host, const fr_run_source *source)
{
    fr_job *job = NULL;
    FR_TRY(fr_job_new(&job, source->options));
    job->options.read.progress = NULL;
    job->options.read.format = NULL;
    fr_status status = read_run(run, job, host, source);
    if (status != FR_OK && job->error.message[0])
        *host->error = job->error;
    fr_job_free(job);
    return status;
}

static bool is_in_figure(char c)
{
    return fr_is_digit(c) || c == '.' || c == ',';
}

static bool differ_only_in_figures(fr_str a, fr_str b)
{
    for (;; a = fr_str_skip(a, 1), b = fr_str_skip(b, 1)) {
        a = fr_str_skip(a, fr_span(a, is_in_figure));
        b = fr_str_skip(b, fr_span(b, is_in_figure));
        if (a.size == 0 || b.size == 0 || a.at[0] != b.at[0])
            return a.size == 0 && b.size == 0;
    }
}

/* Every run of a program gets the same advice, each with figures of its own. */
static void drop_repeated_advice(fr_profile *profile)
{
    size_t kept = 0;
    for (size_t i = 0; i < profile->messages.count; i++) {
        fr_message next = profile->messages.at[i];
        bool repeats = false;
        for (size_t j = 0; j < kept && next.level == FR_ADVICE && !repeats; j++)
            repeats = differ_only_in_figures(fr_profile_string(profile, next.text),
                                             fr_profile_string(profile, profile->messages.at[j].text));
        if (!repeats)
            profile->messages.at[kept++] = next;
    }
    profile->messages.count = kept;
}

static fr_status load(fr_profile *profile, const fr_bench_run *run)
{
    fr_str sections[FR_SECTION_COUNT];
    for (size_t i = 0; i < FR_SECTION_COUNT; i++)
        sections[i] = fr_buffer_str(&run->sections[i]);
    fr_unpacking where = {.base_run = FR_NONE};
    FR_TRY(fr_profile_add_run(profile, &where.run, run->side));
    FR_TRY(fr_unpack(profile, sections, &where));
    fr_run *added = &profile->runs.at[where.run];
    added->round = run->round;
    added->together = run->together;
    added->cpu_ns = run->measurement.cpu_ns;
    added->elapsed_ns = run->measurement.elapsed_ns;
    added->peak_bytes = run->measurement.peak_bytes;
    return FR_OK;
}

fr_status fr_bench_runs_load(fr_job *job, const fr_bench_runs *runs)
{
    job->loading.roles = 1U << FR_BASE | 1U << FR_HEAD;
    for (size_t i = 0; i < runs->count; i++)
        FR_TRY(load(job->profile, &runs->at[i]));
    drop_repeated_advice(job->profile);
    return FR_OK;
}

void fr_bench_runs_cut(fr_bench_runs *runs, size_t count)
{
    for (; runs->count > count; runs->count--) {
        for (size_t i = 0; i < FR_SECTION_COUNT; i++)
            fr_buffer_free(&runs->at[runs->count - 1].sections[i]);
    }
}
