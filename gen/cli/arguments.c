#include "cli/arguments.h"

#include "write/formats.h"

#include <getopt.h>

const fr_command_about fr_commands[FR_COMMAND_COUNT] = {
    {NULL, "CAPTURE...", "Make a report; - or no capture is standard input"},
    {"diff", "BASE HEAD", "Compare two captures, or repeated runs: --base RUN... --head RUN..."},
    {"bench", "BASE HEAD -- COMMAND...", "Run, record and compare two directories or git refs, or A...B"},
    {"trend", "POINT...", "Find where a history of captures or reports stepped, oldest first"},
    {"top", "CAPTURE...", "Print the heaviest functions"},
    {"info", "CAPTURE...", "Print the format, command, metrics, processes, duration and warnings"},
    {"collapse", "CAPTURE...", "Print folded stacks, named as stackcollapse-perf.pl names them"},
};

enum { OUTPUT, FORMAT, BASE, HEAD, HISTORY, QUIET, HELP, VERSION };

static const fr_option rows[] = {
    [OUTPUT] = {"output", "FILE",
                "Write here, in the format of its extension; may repeat (default: standard output)",
                .letter = 'o'},
    [FORMAT] = {"format", "NAME", "The output format (default: html)", .choices = FR_OUTPUT_FORMAT_NAMES},
    [BASE] = {"base", "RUN...", "diff: runs of the baseline, each a file, a directory or a report"},
    [HEAD] = {"head", "RUN...", "diff: runs to compare with them"},
    [HISTORY] = {"history", "POINT...",
                 "Earlier runs of base's branch, oldest first; a report carries them on"},
    [QUIET] = {"quiet", NULL, "Print only warnings and errors", .letter = 'q'},
    [HELP] = {"help", NULL, "Print this help", .letter = 'h'},
    [VERSION] = {"version", NULL, "Print the version"},
};

const fr_option_group fr_command_option_group = {"The command", rows, FR_LENGTH(rows)};

typedef struct {
    fr_arguments *out;
    fr_role role; /* of the words up to the next option */
    fr_error *error;
    fr_buffer letters; /* these two describe the options to getopt */
    FR_VEC(struct option) names;
} parser;

/* What getopt gives for an operand, and the least that it gives for a long name. */
enum { OPERAND = 1, LONG_NAME = 256 };

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

static const fr_option *find_own(fr_str name)
{
    for (size_t i = 0; i < FR_LENGTH(rows); i++) {
        if (fr_str_is(name, rows[i].name) || (name.size == 1 && name.at[0] == rows[i].letter))
            return &rows[i];
    }
    return NULL;
}

static bool takes_captures(const fr_option *option)
{
    return option == &rows[BASE] || option == &rows[HEAD] || option == &rows[HISTORY];
}

static fr_status apply_own(parser *p, const fr_option *option, const char *value)
{
    fr_arguments *out = p->out;
    if (!option->argument && value)
        return FR_FAIL(p->error, FR_BAD_USAGE, "--%s: expected no value", option->name);
    if (option->argument && (!value || !value[0]))
        return FR_FAIL(p->error, FR_BAD_USAGE, "--%s: expected %s", option->name, option->argument);
    if (option->choices && fr_choice_position(option->choices, value) == FR_NONE)
        return FR_FAIL(p->error, FR_BAD_USAGE, "--%s %s: expected one of: %s", option->name, value,
                       option->choices);
    out->quiet |= option == &rows[QUIET];
    out->help |= option == &rows[HELP];
    out->version |= option == &rows[VERSION];
    if (option == &rows[FORMAT])
        out->format = value;
    if (option == &rows[OUTPUT])
        return FR_PUSH(out->outputs, value);
    if (!takes_captures(option))
        return FR_OK;
    p->role = option == &rows[BASE] ? FR_BASE : option == &rows[HEAD] ? FR_HEAD : FR_HISTORY;
    return FR_PUSH(out->inputs, (fr_input){p->role, value});
}

static fr_status apply_library(parser *p, const fr_option *option, const char *value)
{
    /* With `diff` forgotten, the captures would be added up and the gate would always pass. */
    if (p->out->command != FR_DIFF && p->out->command != FR_BENCH &&
        fr_str_starts(fr_str_of(option->name), "fail-"))
        return FR_FAIL(p->error, FR_BAD_USAGE,
                       "--%s belongs to `flamereport diff`, with diff as the first argument", option->name);
    const fr_option_group *bench = &fr_bench_option_group;
    for (size_t i = 0; i < bench->count && p->out->command != FR_BENCH; i++) {
        if (option == &bench->options[i])
            return FR_FAIL(p->error, FR_BAD_USAGE, "--%s belongs to `flamereport bench`", option->name);
    }
    fr_status status = fr_options_set(p->out->options, option->name, value);
    if (status != FR_OK)
        return FR_FAIL(p->error, status, "%s", fr_options_error(p->out->options));
    bool names_file = option->argument && fr_choice_position("FILE PATH", option->argument) != FR_NONE;
    return names_file ? FR_PUSH(p->out->side_files, value) : FR_OK;
}

static fr_status describe_option(parser *p, const fr_option *option)
{
    int takes = option->argument ? required_argument : no_argument;
    if (option->letter)
        fr_buffer_printf(&p->letters, "%c%s", option->letter, option->argument ? ":" : "");
    FR_TRY(FR_PUSH(p->names, (struct option){option->name, takes, NULL, LONG_NAME + (int)p->names.count}));
    return option->alias ? FR_PUSH(p->names, (struct option){option->alias, takes, NULL,
                                                             LONG_NAME + (int)p->names.count})
                         : FR_OK;
}

static fr_status describe_options(parser *p)
{
    /* Operands come in their order, and a missing value is told from an unknown option. */
    fr_buffer_text(&p->letters, "-:");
    for (size_t i = 0; i < FR_LENGTH(rows); i++)
        FR_TRY(describe_option(p, &rows[i]));
    for (const fr_option_group *const *group = fr_option_groups; *group; group++) {
        for (size_t i = 0; i < (*group)->count; i++)
            FR_TRY(describe_option(p, &(*group)->options[i]));
    }
    fr_buffer_char(&p->letters, '\0');
    return p->letters.status ?: FR_PUSH(p->names, (struct option){0});
}

/* `code` is getopt's for the option in `word`. A switch that was given a value comes as an error. */
static fr_status take_option(parser *p, int code, const char *word)
{
    fr_split typed = fr_str_split(fr_str_of(word + 1 + (word[1] == '-')), '=');
    const char *value = code == '?' ? typed.after.at : code == ':' ? NULL : optarg;
    char letter = (char)(code == ':' ? optopt : code);
    bool is_long = code == '?' || (code == ':' ? optopt : code) >= LONG_NAME;
    /* Looking up what was typed, and not what getopt took it for, refuses abbreviations. */
    fr_str name = is_long ? typed.before : (fr_str){&letter, 1};
    const fr_option *own = find_own(name);
    const fr_option *option = own ?: fr_option_find(name);
    if (!option)
        return FR_FAIL(p->error, FR_BAD_USAGE, "%s: no such option; --help lists them", word);
    p->role = FR_SINGLE;
    return own ? apply_own(p, own, takes_captures(own) && value && is_option(value) ? NULL : value)
               : apply_library(p, option, value);
}

/* One dash will do before a long name, as in FlameGraph's scripts. `words` start with one to skip. */
static fr_status take_words(parser *p, int count, char **words)
{
    fr_arguments *out = p->out;
    optind = 0;
    for (int at = 1, code = 0;
         (code = getopt_long_only(count, words, p->letters.at, p->names.at, NULL)) != -1; at = optind) {
        if (code != OPERAND)
            FR_TRY(take_option(p, code, words[at]));
        else if (out->command == FR_BENCH && p->role == FR_SINGLE)
            FR_TRY(FR_PUSH(out->sides, optarg));
        else
            FR_TRY(FR_PUSH(out->inputs, (fr_input){p->role, optarg}));
    }
    if (out->command == FR_BENCH)
        out->program = words + optind;
    for (int i = optind; !out->program && i < count; i++)
        FR_TRY(FR_PUSH(out->inputs, (fr_input){FR_SINGLE, words[i]}));
    return FR_OK;
}

static fr_status assign_roles(fr_arguments *out, fr_error *error)
{
    size_t counts[FR_HISTORY + 1] = {0};
    size_t from_stdin = 0;
    for (size_t i = 0; i < out->inputs.count; i++) {
        counts[out->inputs.at[i].role]++;
        from_stdin += strcmp(out->inputs.at[i].path, "-") == 0;
    }
    if (from_stdin > 1)
        return FR_FAIL(error, FR_BAD_USAGE, "-: standard input can be read only once");
    bool has_sides = counts[FR_BASE] + counts[FR_HEAD] > 0;
    if (out->command != FR_DIFF && has_sides)
        return FR_FAIL(error, FR_BAD_USAGE,
                       "--base and --head belong to `flamereport diff`, with diff as the first argument");
    if (out->command == FR_BENCH)
        return out->program && *out->program && out->sides.count > 0 && out->sides.count <= 2
                   ? FR_OK
                   : FR_FAIL(error, FR_BAD_USAGE,
                             "bench: expected BASE HEAD or BASE...HEAD, then -- and the command, as in "
                             "`flamereport bench main...HEAD -- node bench.js`");
    if (out->command == FR_TREND) {
        for (size_t i = 0; i < out->inputs.count; i++)
            out->inputs.at[i].role = FR_HISTORY;
        return out->inputs.count > 0
                   ? FR_OK
                   : FR_FAIL(error, FR_BAD_USAGE, "trend: expected captures or reports, oldest first");
    }
    if (out->command != FR_DIFF && counts[FR_SINGLE] == 0 && counts[FR_HISTORY] > 0)
        return FR_FAIL(
            error, FR_BAD_USAGE,
            "--history took every capture; put the newest one, or - for standard input, before it");
    if (out->command != FR_DIFF)
        return counts[FR_SINGLE] > 0 ? FR_OK : FR_PUSH(out->inputs, (fr_input){FR_SINGLE, "-"});

    if (has_sides && counts[FR_SINGLE] > 0)
        return FR_FAIL(
            error, FR_BAD_USAGE,
            "diff: a capture stands apart from --base and --head; put each right after one of them");
    if (has_sides ? counts[FR_BASE] == 0 || counts[FR_HEAD] == 0
                  : counts[FR_SINGLE] == 0 || counts[FR_SINGLE] > 2)
        return FR_FAIL(error, FR_BAD_USAGE,
                       "diff: expected BASE HEAD, or repeated runs as --base RUN... --head RUN...");
    fr_role next = counts[FR_SINGLE] == 1 ? FR_BOTH : FR_BASE;
    for (size_t i = 0; i < out->inputs.count; i++) {
        if (out->inputs.at[i].role == FR_SINGLE)
            out->inputs.at[i].role = next++;
    }
    return FR_OK;
}

fr_status fr_arguments_parse(fr_arguments *out, int count, char **words, fr_error *error)
{
    *out = (fr_arguments){0};
    FR_TRY(fr_options_new(&out->options));
    for (fr_command command = FR_DIFF; count > 1 && command < FR_COMMAND_COUNT; command++) {
        if (strcmp(words[1], fr_commands[command].name) == 0)
            out->command = command;
    }
    int skipped = out->command != FR_REPORT;
    parser p = {out, FR_SINGLE, error};
    fr_status status = describe_options(&p) ?: take_words(&p, count - skipped, words + skipped);
    fr_buffer_free(&p.letters);
    fr_free(p.names.at);
    FR_TRY(status);
    if (out->command == FR_COLLAPSE)
        out->options->read.keep_metadata = out->options->read.verbatim = out->options->write.collapse = true;
    return out->help || out->version ? FR_OK : assign_roles(out, error);
}

void fr_arguments_free(fr_arguments *arguments)
{
    fr_options_free(arguments->options);
    fr_free(arguments->inputs.at);
    fr_free(arguments->sides.at);
    fr_free(arguments->outputs.at);
    fr_free(arguments->side_files.at);
}
