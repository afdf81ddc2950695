/* The plan: sides, builds, warm-ups, and then rounds until the answer is clear or the budget is spent. */
#include "bench/bench.h"

#include "base/text/units.h"
#include "bench/session.h"
#include "bench/stopping.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static const uint64_t USUAL_BUDGET_NS = 60000000000;
/* A warm-up waited if it did so for this long, and for this part of its time. Less may be a cold disk. */
static const uint64_t NOTABLE_WAIT_NS = 30000000;
static const double NOTABLE_WAIT_PART = 0.1;

typedef struct {
    uint64_t deadline_ns;
    uint64_t began_ns; /* the first of the rounds that count */
    uint32_t next_look;
    double alarm_share; /* of the last look */
    double spent;       /* by all early looks */
} schedule;

static fr_figure seconds(double nanoseconds)
{
    return fr_figure_amount(nanoseconds, FR_STR("nanoseconds"));
}

static fr_status make_capture_directories(fr_session *s)
{
    fr_host *host = &s->host;
    const char *place = s->options->bench.keep ?: fr_host_text(host, "%s/captures", host->scratch);
    char path[PATH_MAX];
    FR_TRY(fr_host_make_directory(host, place));
    if (!realpath(place, path))
        return fr_host_fail(host, "find", place);
    s->captures = fr_host_text(host, "%s", path);
    for (const char *const *role = FR_WORDS("base", "head"); *role; role++) {
        const char *directory = fr_host_text(host, "%s/%s", path, *role);
        if (access(directory, F_OK) == 0 && rmdir(directory) != 0)
            return FR_FAIL(host->error, FR_BAD_USAGE,
                           "--keep %s: it already holds %s; remove that, or name another directory", place,
                           *role);
        FR_TRY(fr_host_make_directory(host, directory));
    }
    return FR_OK;
}

/* Both roots come before the user's, so that a side inside the working directory is its own top. */
static fr_status add_source_roots(fr_session *s, fr_job *job)
{
    fr_texts *roots = &s->options->write.source_roots;
    size_t given = roots->count;
    FR_TRY(fr_options_set(s->options, "source-root", s->sides.of[FR_SIDE_HEAD].root));
    FR_TRY(fr_options_set(s->options, "source-root", s->sides.of[FR_SIDE_BASE].root));
    const char *added[] = {roots->at[given], roots->at[given + 1]};
    memmove(roots->at + 2, roots->at, given * sizeof *roots->at);
    memcpy(roots->at, added, sizeof added);
    job->options.read.source_roots = job->options.write.source_roots = *roots;
    return FR_OK;
}

static fr_status set_up(fr_session *s, fr_job *job, const fr_texts *names)
{
    fr_host *host = &s->host;
    FR_TRY(fr_host_open(host));
    FR_TRY(fr_filter_check(&job->options.filter, host->error));
    FR_TRY(make_capture_directories(s));
    FR_TRY(fr_sides_prepare(&s->sides, host, names));
    FR_TRY(add_source_roots(s, job));
    fr_host_push(host, &s->warnings, FR_WORDS(s->sides.warning));
    /* Head comes first, here and in warming up, so that a failure on base can be told from one of both. */
    for (fr_side side = FR_SIDE_HEAD; side <= FR_SIDE_BASE; side++) {
        fr_bench_side *one = &s->sides.of[side];
        one->temporary = s->together ? fr_host_text(host, "%s/%s.tmp", host->scratch, one->role) : NULL;
        if (one->temporary)
            FR_TRY(fr_host_make_directory(host, one->temporary));
        if (s->options->bench.build)
            FR_TRY(fr_session_build(s, side));
    }
    return FR_OK;
}

static fr_status warm_up(fr_session *s, uint64_t budget_ns)
{
    uint64_t head_ns = 0;
    uint64_t base_ns = 0;
    FR_TRY(fr_session_warm_up(s, FR_SIDE_HEAD, &head_ns));
    FR_TRY(fr_session_warm_up(s, FR_SIDE_BASE, &base_ns));
    s->candidate_count =
        fr_profiler_candidates(s->candidates, s->options, s->command[0], &s->warm_ups[FR_SIDE_HEAD]);
    FR_TRY(fr_session_choose_profiler(s));
    uint64_t round_ns = head_ns + base_ns;
    if (round_ns * (FR_LEAST_ROUNDS + 1) > budget_ns)
        fr_host_tell(&s->host, FR_NEWS_STEP,
                     "This will pass the budget: a comparison takes at least %d rounds, about %s from now",
                     FR_LEAST_ROUNDS, seconds((double)round_ns * FR_LEAST_ROUNDS).text);
    return FR_OK;
}

static fr_status look(fr_session *s, bool *clear)
{
    fr_job *job = NULL;
    FR_TRY(fr_job_new(&job, s->options));
    job->options.compare.alarm_share = FR_EARLY_ALARM_SHARE;
    fr_status status = fr_bench_runs_load(job, &s->runs) ?: fr_job_finish(job);
    if (status == FR_OK)
        *clear = fr_answer_is_clear(job);
    else if (job->error.message[0])
        *s->host.error = job->error;
    fr_job_free(job);
    return status;
}

static double round_ns(const fr_session *s, const schedule *plan)
{
    return (double)(fr_now_ns() - plan->began_ns) / fr_session_rounds(s);
}

/* This figure is only for the waiting user. The verdict's comes from gen/compare. */
static void tell_progress(fr_session *s, const schedule *plan)
{
    uint32_t rounds = fr_session_rounds(s);
    double sums[2] = {0};
    bool memory = fr_asks_for_memory(s->options);
    for (size_t i = 0; i < s->runs.count; i++) {
        const fr_measurement *measured = &s->runs.at[i].measurement;
        sums[s->runs.at[i].side] += (double)(memory ? measured->peak_bytes : measured->cpu_ns);
    }
    double left_ns = fmax((double)plan->deadline_ns - (double)fr_now_ns(),
                          (FR_LEAST_ROUNDS - (double)rounds) * round_ns(s, plan));
    fr_host_tell(&s->host, FR_NEWS_STATE, "Round %u: %s %+.1f%% so far, up to %.0f s to go", rounds,
                 memory ? "peak memory" : "processor time",
                 100 * (sums[FR_SIDE_HEAD] / fmax(sums[FR_SIDE_BASE], 1) - 1), fmax(left_ns, 0) / 1e9);
}

/* Rounds come in twos. Two more are played if at least one of them fits. */
static fr_status decide(fr_session *s, schedule *plan, bool *done)
{
    uint32_t rounds = fr_session_rounds(s);
    if (rounds < FR_LEAST_ROUNDS || rounds % 2 != 0)
        return FR_OK;
    *done = rounds >= FR_MOST_ROUNDS || (double)fr_now_ns() + round_ns(s, plan) > (double)plan->deadline_ns;
    plan->alarm_share = 1 - plan->spent;
    if (*done || rounds < plan->next_look)
        return FR_OK;
    plan->next_look = fr_next_look(rounds);
    plan->alarm_share = FR_EARLY_ALARM_SHARE;
    plan->spent += FR_EARLY_ALARM_SHARE;
    return look(s, done);
}

static fr_status play_rounds(fr_session *s, schedule *plan)
{
    for (bool done = false; !done;) {
        if (s->runs.count == 0)
            *plan = (schedule){plan->deadline_ns, fr_now_ns()};
        FR_TRY(fr_session_play_round(s));
        if (s->runs.count > 0)
            tell_progress(s, plan);
        FR_TRY(decide(s, plan, &done));
    }
    fr_host_tell(&s->host, FR_NEWS_STEP, "Stopped after %u rounds: %s", fr_session_rounds(s),
                 plan->alarm_share == FR_EARLY_ALARM_SHARE ? "the answer is clear"
                 : fr_session_rounds(s) == FR_MOST_ROUNDS  ? "that is the most"
                                                           : "the budget is spent");
    return FR_OK;
}

static void warn_of_waiting(fr_session *s)
{
    fr_host *host = &s->host;
    for (size_t side = 0; side < 2; side++) {
        const fr_watch *watch = &s->warm_ups[side];
        double part = (double)watch->waiting_ns / (double)FR_MAX(watch->watched_ns, 1);
        if (watch->waiting_ns >= NOTABLE_WAIT_NS && part >= NOTABLE_WAIT_PART) {
            fr_host_push(
                host, &s->warnings,
                FR_WORDS(fr_host_text(host,
                                      "%s spent %.0f%% of its warm-up waiting, and --together cannot "
                                      "see a change in waiting; leave it out to compare elapsed time",
                                      s->sides.of[side].role, 100 * part)));
            return;
        }
    }
}

/* A directory's path is the user's own business. */
static fr_str public_name(const fr_bench_side *side)
{
    fr_str name = fr_str_of(side->name);
    bool is_hash = side->commit && fr_str_is(name, side->commit);
    return is_hash        ? fr_str_take(name, 10)
           : side->commit ? name
                          : fr_str_basename(fr_str_of(side->directory));
}

static fr_status describe(fr_session *s, fr_profile *profile)
{
    const fr_bench_side *head = &s->sides.of[FR_SIDE_HEAD];
    const fr_bench_side *base = &s->sides.of[FR_SIDE_BASE];
    fr_str head_name = public_name(head);
    fr_str base_name = public_name(base);
    const char *title =
        fr_host_text(&s->host, "%.*s against %.*s", FR_STR_ARG(head_name), FR_STR_ARG(base_name));
    const char *subtitle =
        fr_host_text(&s->host, "%u rounds with %s", fr_session_rounds(s), s->candidates[0]->title);
    FR_TRY(fr_profile_set_label(profile, FR_STR("title"), fr_str_of(title)));
    FR_TRY(fr_profile_set_label(profile, FR_STR("subtitle"), fr_str_of(subtitle)));
    if (head->commit)
        FR_TRY(fr_profile_set_label(profile, FR_STR("commit"), fr_str_of(head->commit)));
    if (base->commit)
        FR_TRY(fr_profile_set_label(profile, FR_STR("base commit"), fr_str_of(base->commit)));
    if (s->together)
        warn_of_waiting(s);
    for (size_t i = 0; i < s->warnings.count; i++)
        FR_TRY(fr_profile_add_message(profile, FR_WARNING, FR_STR(""), 0, fr_str_of(s->warnings.at[i])));
    for (size_t i = 0; i < s->advice.count; i++)
        FR_TRY(fr_profile_add_message(profile, FR_ADVICE, FR_STR(""), 0, fr_str_of(s->advice.at[i])));
    return fr_host_check(&s->host);
}

static fr_status conclude(fr_session *s, fr_job *job, double alarm_share)
{
    job->options.compare.alarm_share = alarm_share;
    FR_TRY(fr_bench_runs_load(job, &s->runs));
    FR_TRY(describe(s, job->profile));
    FR_TRY(fr_job_finish(job));
    if (s->options->bench.together || fr_asks_for_memory(s->options) || !fr_noise_limits_answer(job))
        return FR_OK;
    return FR_PUSH(job->profile->advice,
                   FR_STR("noise between the turns limits what can be seen; if the command computes and "
                          "shares no port, lock or file, add --together, or else raise --budget"));
}

static fr_status run(fr_session *s, fr_job *job, const fr_texts *names)
{
    FR_TRY(set_up(s, job, names));
    uint64_t budget_ns = s->options->bench.budget_ns ?: USUAL_BUDGET_NS;
    schedule plan = {fr_now_ns() + budget_ns};
    FR_TRY(warm_up(s, budget_ns));
    FR_TRY(play_rounds(s, &plan));
    return conclude(s, job, plan.alarm_share);
}

fr_status fr_bench(fr_job *job, const fr_bench_request *request)
{
    fr_session s = {.host = {request->tell, request->tell_context, &job->error},
                    .options = request->options,
                    .command = (const char *const *)request->command,
                    .together = request->options->bench.together};
    fr_error_set(&job->error, "out of memory");
    fr_status status = run(&s, job, &request->sides);
    fr_bench_runs_cut(&s.runs, 0);
    fr_free(s.runs.at);
    fr_free(s.warnings.at);
    fr_free(s.advice.at);
    fr_watch_free(&s.warm_ups[0]);
    fr_watch_free(&s.warm_ups[1]);
    fr_host_close(&s.host);
    return status;
}
