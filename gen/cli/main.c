/* The command: it owns the files, the terminal and the exit code. */
#include "bench/bench.h"
#include "bench/running/meter.h"
#include "cli/context.h"
#include "cli/help.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "write/terminal/terminal.h"
#include "write/trend/trend.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_DONE = 0, EXIT_GATE_FAILED = 1, EXIT_UNUSABLE = 2 };

typedef struct {
    fr_arguments arguments;
    fr_outputs outputs;
    fr_progress progress;
    fr_job *job;
    fr_error error;
} invocation;

/* Prints the text and frees it. */
static fr_status print(FILE *stream, fr_buffer *text, fr_error *error)
{
    fr_status status = text->status;
    if (status == FR_OK && text->size > 0 &&
        (fwrite(text->at, 1, text->size, stream) < text->size || fflush(stream) != 0))
        status = FR_FAIL(error, FR_IO_FAILED, "cannot write to the terminal or pipe");
    fr_buffer_free(text);
    return status;
}

static fr_status print_help(invocation *s)
{
    fr_buffer text = {0};
    if (s->arguments.help)
        fr_help_write(&text);
    else
        fr_buffer_printf(&text, "flamereport %s\n", fr_version());
    return print(stdout, &text, &s->error);
}

static fr_status read_inputs(invocation *s)
{
    const fr_arguments *arguments = &s->arguments;
    for (size_t i = 0; i < arguments->inputs.count; i++) {
        s->progress.input = i;
        FR_TRY(fr_job_read_file(s->job, arguments->inputs.at[i].role, arguments->inputs.at[i].path));
    }
    if (arguments->command == FR_BENCH)
        return fr_bench(s->job, &(fr_bench_request){arguments->sides, arguments->program, arguments->options,
                                                    fr_progress_news, &s->progress});
    fr_progress_step(&s->progress, arguments->command == FR_DIFF ? "Comparing" : "Summing");
    return fr_job_finish(s->job);
}

static fr_status start_job(invocation *s)
{
    fr_arguments *arguments = &s->arguments;
    for (size_t i = 0; i < arguments->inputs.count; i++) {
        if (strcmp(arguments->inputs.at[i].path, "-") == 0 && isatty(STDIN_FILENO))
            return FR_FAIL(&s->error, FR_BAD_USAGE,
                           "no capture was given, and standard input is a terminal; try "
                           "`flamereport CAPTURE -o report.html`, or --help");
    }
    s->progress = fr_progress_start(!arguments->quiet, arguments->inputs.count);
    arguments->options->read.progress = fr_progress_reading;
    arguments->options->read.progress_context = &s->progress;
    FR_TRY(fr_context_add_source_root(arguments->options));
    FR_TRY(fr_outputs_open(&s->outputs, arguments, &s->error));
    FR_TRY(fr_job_new(&s->job, arguments->options));
    return fr_context_add_labels(s->job);
}

/* Whether this writer's text lands where the messages do, which then need not repeat it. */
static bool is_among_messages(const fr_outputs *outputs, fr_writer_fn *writer)
{
    struct stat err;
    struct stat out;
    for (size_t i = 0; i < outputs->count && fstat(STDERR_FILENO, &err) == 0; i++) {
        const fr_target *target = &outputs->targets[i];
        if (target->writer == writer && fstat(target->file.fd, &out) == 0 && out.st_dev == err.st_dev &&
            out.st_ino == err.st_ino)
            return true;
    }
    return false;
}

/* Everything that can fail comes before the outputs are put in place, so that exit 2 always means no change.
 */
static fr_status make_outputs(invocation *s, fr_buffer *messages, fr_buffer *verdict)
{
    const fr_arguments *arguments = &s->arguments;
    fr_status status = read_inputs(s);
    /* An inconclusive verdict or a failed gate is said even with --quiet. */
    const fr_comparison *comparison = status == FR_OK ? s->job->comparison : NULL;
    bool all_is_said = is_among_messages(&s->outputs, fr_write_text);
    if (comparison && !all_is_said &&
        (!arguments->quiet || comparison->gate_failed || comparison->chosen->verdict == FR_INCONCLUSIVE))
        status = fr_job_run_writer(s->job, fr_write_verdict_text, verdict);
    if (status == FR_OK && s->job->history.trend && !arguments->quiet &&
        !is_among_messages(&s->outputs, fr_write_trend_text))
        status = fr_job_run_writer(s->job, fr_write_trend_summary, verdict);
    if (status != FR_OK) {
        s->error = s->job->error;
        return status;
    }
    if (!all_is_said && !is_among_messages(&s->outputs, fr_write_info))
        fr_terminal_messages(messages, s->job->profile, !arguments->quiet);
    if (s->outputs.chosen_path && !arguments->quiet)
        fr_buffer_printf(messages, "Wrote %s\n", s->outputs.chosen_path);
    FR_TRY(messages->status);
    if (s->outputs.uses_stdout)
        fr_progress_clear(&s->progress);
    fr_progress_step(&s->progress, "Writing");
    return fr_outputs_write(&s->outputs, s->job, &s->error);
}

static fr_status run(invocation *s, int count, char **words)
{
    FR_TRY(fr_arguments_parse(&s->arguments, count, words, &s->error));
    if (s->arguments.help || s->arguments.version)
        return print_help(s);
    FR_TRY(start_job(s));

    fr_buffer messages = {0};
    fr_buffer verdict = {0};
    fr_status status = make_outputs(s, &messages, &verdict);
    fr_progress_clear(&s->progress);
    if (status != FR_OK)
        messages.size = verdict.size = 0;
    fr_error unheard;
    print(stderr, &messages, &unheard);
    print(stderr, &verdict, &unheard);
    return status;
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], FR_METER_WORD) == 0)
        fr_meter_main(words + 2);
    invocation s = {.error = {"out of memory; give it more, or raise --max-memory"}};
    int code = EXIT_UNUSABLE;
    fr_status status = run(&s, count, words);
    if (status == FR_OK)
        code = s.job && fr_job_gate_failed(s.job) ? EXIT_GATE_FAILED : EXIT_DONE;
    else
        (void)fprintf(stderr, "%s%s\n", status == FR_BAD_USAGE ? "flamereport: " : "", s.error.message);
    fr_outputs_close(&s.outputs);
    fr_job_free(s.job);
    fr_arguments_free(&s.arguments);
    return code;
}
