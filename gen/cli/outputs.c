#include "cli/outputs.h"

#include "write/formats.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static fr_outputs *_Atomic watched;

static void on_signal(int number)
{
    static const char message[] = "\nflamereport: interrupted; no output file was changed\n";
    fr_outputs *outputs = watched;
    for (size_t i = 0; outputs && i < outputs->count; i++)
        fr_output_discard(&outputs->targets[i].file);
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    (void)raise(number);
}

static void watch_signals(fr_outputs *outputs)
{
    watched = outputs;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND};
    for (size_t i = 0; i < FR_LENGTH(ending_signals); i++) {
        struct sigaction before;
        if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], &action, NULL);
    }
    /* These two then come back from write() as errors, which can be worded. */
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static bool identify(struct stat *out, const char *path, int standard_fd)
{
    return (strcmp(path, "-") == 0 ? fstat(standard_fd, out) : stat(path, out)) == 0;
}

static fr_status refuse_if_same(const struct stat *output, const char *input_path, fr_error *error)
{
    struct stat input;
    if (!identify(&input, input_path, STDIN_FILENO) || input.st_dev != output->st_dev ||
        input.st_ino != output->st_ino)
        return FR_OK;
    return FR_FAIL(error, FR_BAD_USAGE,
                   "%s: this input is also an output, and would be lost; write somewhere else with -o",
                   strcmp(input_path, "-") == 0 ? "stdin" : input_path);
}

static fr_status refuse_if_read(const struct stat *output, const char *input_path, fr_error *error)
{
    struct stat input;
    if (stat(input_path, &input) != 0 || !S_ISDIR(input.st_mode))
        return refuse_if_same(output, input_path, error);
    fr_texts parts = {0};
    fr_arena paths = {0};
    fr_status status = fr_list_captures(&parts, &paths, input_path, error);
    for (size_t i = 0; i < parts.count && status == FR_OK; i++)
        status = refuse_if_same(output, parts.at[i], error);
    fr_free(parts.at);
    fr_arena_free(&paths);
    return status;
}

/* A report that carries its history on may replace a file of that history. */
static fr_status protect_inputs(const char *path, const fr_arguments *arguments, bool carries_history,
                                fr_error *error)
{
    struct stat output;
    if (!identify(&output, path, STDOUT_FILENO) || !S_ISREG(output.st_mode))
        return FR_OK;
    for (size_t i = 0; i < arguments->inputs.count; i++) {
        const fr_input *input = &arguments->inputs.at[i];
        if (input->role != FR_HISTORY || !carries_history)
            FR_TRY(refuse_if_read(&output, input->path, error));
    }
    for (size_t i = 0; i < arguments->side_files.count; i++)
        FR_TRY(refuse_if_same(&output, arguments->side_files.at[i], error));
    return FR_OK;
}

/* --format decides for a lone output. Among several, it is for those whose extension says nothing. */
static const fr_output_format *choose_format(const char *path, const fr_arguments *arguments)
{
    const fr_output_format *asked = arguments->format ? fr_output_format_named(arguments->format) : NULL;
    const fr_output_format *implied = fr_output_format_of(path);
    return arguments->outputs.count > 1 ? implied ?: asked : asked ?: implied;
}

static fr_status open_target(fr_outputs *outputs, fr_target *target, const char *path,
                             const fr_arguments *arguments, fr_error *error)
{
    static fr_writer_fn *const own_text[FR_COMMAND_COUNT] = {
        [FR_TOP] = fr_write_top, [FR_INFO] = fr_write_info, [FR_COLLAPSE] = fr_write_folded};
    const fr_output_format *format = choose_format(path, arguments);
    target->writer = own_text[arguments->command];
    if (target->writer && format == fr_output_format_named("text"))
        format = NULL; /* a command's own text is what the terminal shows */
    if (!format && !target->writer && (strcmp(path, "-") == 0 || fr_str_starts(fr_str_of(path), "/dev/")))
        format = fr_output_format_named("html");
    if (format)
        target->writer = arguments->command == FR_DIFF || arguments->command == FR_BENCH ? format->write_diff
                                                                                         : format->write;
    if (format && arguments->command == FR_TREND && !(target->writer = format->write_trend))
        return FR_FAIL(error, FR_BAD_USAGE, "%s: a trend has no such form; use html, md, text or json",
                       format->name);
    if (!target->writer)
        return FR_FAIL(error, FR_BAD_USAGE,
                       "%s: its extension names no format; use .html .svg .md .txt .json .folded or .pb.gz, "
                       "or give --format",
                       path);
    /* `collapse` keeps names as they are, which no report may do unasked. */
    if (arguments->command == FR_COLLAPSE && target->writer != fr_write_folded)
        return FR_FAIL(error, FR_BAD_USAGE,
                       "collapse writes only folded text; leave the command out to get another format");

    if (arguments->outputs.count == 0 && format && !format->suits_terminal && isatty(STDOUT_FILENO)) {
        fr_str extensions = fr_str_of(format->extensions);
        fr_str usual = fr_str_next_word(&extensions);
        (void)snprintf(target->default_path, sizeof target->default_path, "flamereport%.*s",
                       FR_STR_ARG(usual));
        path = outputs->chosen_path = target->default_path;
    }
    outputs->uses_stdout |= strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
    FR_TRY(protect_inputs(path, arguments, arguments->command == FR_REPORT && target->writer == fr_write_html,
                          error));
    return fr_output_open(&target->file, path, error);
}

fr_status fr_outputs_open(fr_outputs *outputs, const fr_arguments *arguments, fr_error *error)
{
    size_t count = FR_MAX(arguments->outputs.count, 1);
    FR_TRY(FR_NEW(outputs->targets, count));
    outputs->count = count;
    watch_signals(outputs);
    for (size_t i = 0; i < count; i++)
        FR_TRY(open_target(outputs, &outputs->targets[i],
                           arguments->outputs.count ? arguments->outputs.at[i] : "-", arguments, error));
    return FR_OK;
}

static fr_status write_target(fr_target *target, fr_job *job, fr_error *error)
{
    fr_buffer stream = {.drain = fr_output_write, .drain_context = &target->file};
    fr_status status = fr_job_run_writer(job, target->writer, &stream);
    if (stream.drain_errno != 0)
        status = fr_output_fail(&target->file, stream.drain_errno, error);
    else if (status != FR_OK)
        *error = job->error;
    fr_buffer_free(&stream);
    return status ?: fr_output_close(&target->file, error);
}

fr_status fr_outputs_write(fr_outputs *outputs, fr_job *job, fr_error *error)
{
    for (size_t i = 0; i < outputs->count; i++)
        FR_TRY(write_target(&outputs->targets[i], job, error));
    /* From here the work is as good as done, and stopping would leave only some outputs replaced. */
    for (size_t i = 0; i < FR_LENGTH(ending_signals); i++)
        (void)signal(ending_signals[i], SIG_IGN);
    fr_status status = FR_OK;
    for (size_t i = 0; i < outputs->count && status == FR_OK; i++)
        status = fr_output_commit(&outputs->targets[i].file, i + 1 < outputs->count, error);
    for (size_t i = outputs->count; i-- > 0;)
        fr_output_settle(&outputs->targets[i].file, status != FR_OK);
    return status;
}

void fr_outputs_close(fr_outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        fr_output_discard(&outputs->targets[i].file);
    watched = NULL;
    fr_free(outputs->targets);
}
