/* One run of each side, and what follows when one fails. The blame is found by elimination: a round that
 * failed together is tried in turns, and a run that failed under a profiler is tried without. */
#include "bench/session.h"

#include "bench/git.h"
#include "bench/running/bias.h"
#include "bench/running/core.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A sampler can miss a short program now and then. */
enum { TRIES_TO_RECORD = 3 };

typedef enum { WENT_WELL, COMMAND_FAILED, NOT_RECORDED } outcome;

typedef struct {
    fr_process processes[2]; /* in the order of starting */
    fr_side sides[2];
    outcome outcome;
    size_t culprit;
} attempt;

static fr_process command_process(fr_session *s, fr_side side)
{
    fr_host *host = &s->host;
    fr_process process = fr_side_process(host, &s->sides.of[side]);
    fr_host_push(host, &process.command, s->command);
    /* Opened anew, so that each run reads it from its start. */
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode))
        process.input = fr_host_text(host, "/proc/%d/fd/0", (int)getpid());
    fr_vary_environment(host, &process);
    fr_prepare_go(&process, host, &s->warm_ups[side]);
    return process;
}

static const char *hint_for(fr_session *s, fr_side side, const char *const *command)
{
    fr_host *host = &s->host;
    const fr_bench_side *failed = &s->sides.of[side];
    const char *missing = fr_side_missing_file(host, failed, s->sides.of[!side].directory, command);
    if (missing && !fr_git_ignores(host, s->sides.of[!side].directory, missing))
        return fr_host_text(host,
                            "; %s lacks %s, which %s has: add the benchmark to %s first, or keep it outside "
                            "both, and let it load your code from the current directory",
                            failed->role, missing, s->sides.of[!side].role, failed->role);
    missing = failed->commit ? fr_side_missing_file(host, failed, ".", command) : NULL;
    if (missing)
        return fr_host_text(host, "; its checkout lacks %s: commit that, or make it with --build", missing);
    if (strpbrk(command[0], " =") && access(fr_side_program(host, failed, command[0]), F_OK) != 0)
        return "; no shell reads the words after --, so write -- sh -c 'COMMAND'";
    if (failed->commit && !s->options->bench.build && fr_git_ignores(host, ".", "."))
        return "; a checkout lacks what git ignores, such as installed packages, so make that with --build";
    return side == FR_SIDE_BASE && !s->candidate_count
               ? "; it works on head, so if the benchmark is new, add it to base first"
               : "";
}

static fr_status blame(fr_session *s, fr_side side, const fr_process *process, const char *what,
                       const char *hint)
{
    fr_host *host = &s->host;
    const char *title = fr_side_title(host, &s->sides.of[side]);
    fr_host_tell(host, FR_NEWS_TROUBLE, "The last output of the %s on %s:", what, title);
    fr_process_show_log(host, process, FR_NEWS_TROUBLE);
    return FR_FAIL(host->error, FR_BAD_USAGE, "bench: the %s failed on %s: %s%s", what, title,
                   fr_process_ending(host, process), hint);
}

fr_status fr_session_build(fr_session *s, fr_side side)
{
    fr_host *host = &s->host;
    fr_host_tell(host, FR_NEWS_STEP, "Building %s", fr_side_title(host, &s->sides.of[side]));
    fr_process process = fr_side_process(host, &s->sides.of[side]);
    const char *const *command = FR_WORDS("sh", "-c", s->options->bench.build);
    fr_host_push(host, &process.command, command);
    fr_status status = fr_process_run(host, &process, 1, FR_ANY_CORE);
    if (status == FR_OK && !fr_process_succeeded(&process))
        status = blame(s, side, &process, "build", hint_for(s, side, command));
    fr_process_free(&process);
    return status;
}

/* With no profiler, and nothing beside it, a failure is the command's own. */
static fr_status run_plainly(fr_session *s, fr_side side, fr_watch *watch, fr_measurement *out)
{
    fr_process process = command_process(s, side);
    process.watch = watch;
    fr_status status = fr_process_run(&s->host, &process, 1, FR_ANY_CORE);
    if (status == FR_OK && !fr_process_succeeded(&process))
        status = blame(s, side, &process, "command", hint_for(s, side, s->command));
    *out = process.result;
    fr_process_free(&process);
    return status;
}

fr_status fr_session_warm_up(fr_session *s, fr_side side, uint64_t *elapsed_ns)
{
    fr_host *host = &s->host;
    fr_measurement measurement;
    fr_host_tell(host, FR_NEWS_STEP, "Warming up %s", fr_side_title(host, &s->sides.of[side]));
    FR_TRY(run_plainly(s, side, &s->warm_ups[side], &measurement));
    *elapsed_ns = measurement.elapsed_ns;
    /* A program may end before it is seen. */
    uint32_t id = 0;
    char program[PATH_MAX];
    return realpath(fr_side_program(host, &s->sides.of[side], s->command[0]), program)
               ? fr_strings_add(&s->warm_ups[side].code_files, &id, fr_str_of(program))
               : FR_OK;
}

static const char *run_name(fr_session *s, fr_side side, uint32_t round)
{
    return fr_host_text(&s->host, "%s/%03u", s->sides.of[side].role, round);
}

static const char *run_directory(fr_session *s, fr_side side, uint32_t round)
{
    return fr_host_text(&s->host, "%s/%s", s->captures, run_name(s, side, round));
}

static void start_again(fr_session *s)
{
    for (uint32_t round = 1; round <= fr_session_rounds(s) + 1; round++) {
        fr_remove_tree(run_directory(s, FR_SIDE_BASE, round));
        fr_remove_tree(run_directory(s, FR_SIDE_HEAD, round));
    }
    fr_bench_runs_cut(&s->runs, 0);
}

/* `cause` may hold paths, so the report does without it. */
static fr_status give_up_profiler(fr_session *s, const char *fault, const char *cause)
{
    fr_host *host = &s->host;
    const fr_profiler *profiler = s->candidates[0];
    const char *why = fr_host_text(host, "%s %s%s%s", profiler->title, fault, cause[0] ? ": " : "", cause);
    const char *metric = s->options->metric;
    if (s->candidate_count == 1 || (s->candidate_count == 2 && metric && strcmp(metric, "peak") != 0))
        return FR_FAIL(host->error, FR_BAD_USAGE, "bench: %s; %s", why, profiler->remedy);
    fr_host_tell(host, FR_NEWS_STEP, "%s", why);
    for (size_t i = 1; i < s->candidate_count; i++)
        s->candidates[i - 1] = s->candidates[i];
    s->candidate_count--;
    if (s->candidates[0]->prepare)
        fr_host_push(host, &s->advice,
                     FR_WORDS(fr_host_text(host, "%s %s; %s", profiler->title, fault, profiler->remedy)));
    else
        fr_host_push(host, &s->warnings,
                     FR_WORDS(fr_host_text(host, "%s %s, so only totals were compared; to see functions, %s",
                                           profiler->title, fault, profiler->remedy)));
    start_again(s);
    return host->status;
}

fr_status fr_session_choose_profiler(fr_session *s)
{
    const char *program = fr_side_program(&s->host, &s->sides.of[FR_SIDE_HEAD], s->command[0]);
    for (const char *obstacle = NULL; (obstacle = fr_profiler_obstacle(s->candidates[0], &s->host, program));)
        FR_TRY(give_up_profiler(s, obstacle, ""));
    fr_host_tell(&s->host, FR_NEWS_STEP, "Recording with %s, %s", s->candidates[0]->title,
                 s->together ? "both sides at once on one core" : "the sides in turns");
    return FR_OK;
}

static fr_recording recording_of(fr_session *s, fr_side side, uint32_t round)
{
    return (fr_recording){&s->host, &s->warm_ups[side], run_directory(s, side, round),
                          s->options->bench.keep != NULL};
}

static fr_status prepare(fr_session *s, attempt *a, size_t i, uint32_t round)
{
    fr_recording recording = recording_of(s, a->sides[i], round);
    fr_process_free(&a->processes[i]);
    a->processes[i] = command_process(s, a->sides[i]);
    if (!s->candidates[0]->prepare)
        return FR_OK;
    fr_remove_tree(recording.directory);
    FR_TRY(fr_host_make_directory(&s->host, recording.directory));
    return s->candidates[0]->prepare(&a->processes[i], &recording);
}

static fr_status read_side(fr_session *s, attempt *a, size_t i, uint32_t round, bool together)
{
    const fr_profiler *profiler = s->candidates[0];
    fr_side side = a->sides[i];
    fr_recording recording = recording_of(s, side, round);
    FR_TRY(FR_PUSH(s->runs, (fr_bench_run){side, round, together, a->processes[i].result}));
    fr_bench_run *run = &s->runs.at[s->runs.count - 1];
    fr_run_source source = {s->options,
                            &s->sides,
                            profiler->prepare ? recording.directory : NULL,
                            run_name(s, side, round),
                            s->command,
                            profiler == &fr_perf_profiler && s->warm_ups[side].python_minor &&
                                !recording.is_kept};
    fr_status status = fr_bench_run_read(run, &s->host, &source);
    if (!recording.is_kept)
        fr_remove_tree(recording.directory);
    if (status == FR_BAD_INPUT) {
        a->outcome = NOT_RECORDED;
        a->culprit = i;
        return FR_OK;
    }
    FR_TRY(status);
    return profiler->distorts ? run_plainly(s, side, NULL, &run->measurement) : FR_OK;
}

/* Nothing is read between the two runs, so that they meet much the same machine. */
static fr_status try_round(fr_session *s, attempt *a, bool together)
{
    size_t runs_before = s->runs.count;
    uint32_t round = fr_session_rounds(s) + 1;
    FR_TRY(prepare(s, a, 0, round) ?: prepare(s, a, 1, round));
    FR_TRY(fr_vary_code_pages(&s->host, s->warm_ups));
    if (together)
        FR_TRY(fr_process_run(&s->host, a->processes, 2, fr_core_numbered((round - 1) / 2)));
    for (a->culprit = 0; a->culprit < 2; a->culprit++) {
        fr_process *process = &a->processes[a->culprit];
        if (!together)
            FR_TRY(fr_process_run(&s->host, process, 1, FR_ANY_CORE));
        if (!fr_process_succeeded(process)) {
            a->outcome = process->measured ? COMMAND_FAILED : NOT_RECORDED;
            fr_error_set(s->host.error, "it did not run the command");
            return FR_OK;
        }
    }
    a->outcome = WENT_WELL;
    size_t base = a->sides[0] == FR_SIDE_BASE ? 0 : 1;
    FR_TRY(read_side(s, a, base, round, together));
    if (a->outcome == WENT_WELL)
        FR_TRY(read_side(s, a, !base, round, together));
    if (a->outcome != WENT_WELL)
        fr_bench_runs_cut(&s->runs, runs_before);
    return FR_OK;
}

static fr_status give_up_together(fr_session *s)
{
    const char *warning = "the command failed with both sides running at once and worked alone, so they took "
                          "turns; it may share a port, a lock or a file, so leave out --together";
    fr_host_tell(&s->host, FR_NEWS_STEP, "The command works only alone; starting again in turns");
    fr_host_push(&s->host, &s->warnings, FR_WORDS(warning));
    s->together = false;
    start_again(s);
    return s->host.status;
}

static fr_status judge_empty_recording(fr_session *s, const attempt *a)
{
    fr_host *host = &s->host;
    fr_host_tell(host, FR_NEWS_STEP, "The last output under %s on %s:", s->candidates[0]->title,
                 fr_side_title(host, &s->sides.of[a->sides[a->culprit]]));
    fr_process_show_log(host, &a->processes[a->culprit], FR_NEWS_STEP);
    FR_TRY(give_up_profiler(s, "recorded nothing", fr_host_text(host, "%s", host->error->message)));
    return fr_session_choose_profiler(s);
}

/* The profiler is to blame only if the command fails under it every time, and works without it. */
static fr_status judge_failed_command(fr_session *s, attempt *a)
{
    fr_host *host = &s->host;
    fr_side side = a->sides[a->culprit];
    fr_status failure = blame(s, side, &a->processes[a->culprit], "command", "");
    if (!s->candidates[0]->prepare || s->runs.count > 0)
        return failure;
    fr_error first_error = *host->error;
    fr_host_tell(host, FR_NEWS_TROUBLE, "Trying again, with and without %s", s->candidates[0]->title);
    FR_TRY(try_round(s, a, false));
    *host->error = first_error;
    if (a->outcome != COMMAND_FAILED)
        return failure;
    fr_measurement unused;
    FR_TRY(run_plainly(s, a->sides[a->culprit], NULL, &unused));
    FR_TRY(give_up_profiler(s, "made the command fail", ""));
    return fr_session_choose_profiler(s);
}

static fr_status play(fr_session *s, attempt *a)
{
    FR_TRY(try_round(s, a, s->together));
    for (int tries = 1; a->outcome == NOT_RECORDED && tries < TRIES_TO_RECORD; tries++)
        FR_TRY(try_round(s, a, s->together));
    if (a->outcome == COMMAND_FAILED && s->together) {
        FR_TRY(try_round(s, a, false));
        if (a->outcome == WENT_WELL)
            return give_up_together(s);
    }
    if (a->outcome == NOT_RECORDED && s->candidates[0]->prepare)
        return judge_empty_recording(s, a);
    return a->outcome == WENT_WELL ? FR_OK : judge_failed_command(s, a);
}

/* In every two rounds each side goes first once. Which one begins is drawn, so that nothing periodic on the
 * machine can favour it. */
fr_status fr_session_play_round(fr_session *s)
{
    s->first = fr_session_rounds(s) % 2 == 0 ? fr_draw(2) : !s->first;
    attempt a = {.sides = {s->first, !s->first}};
    fr_status status = play(s, &a);
    fr_process_free(&a.processes[0]);
    fr_process_free(&a.processes[1]);
    return status;
}
