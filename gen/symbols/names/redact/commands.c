/* Arguments hold keys and passwords, so of a command line only the program's name is kept. */
#include "symbols/names/redact/edit.h"

#include "symbols/names/modules.h"
#include "symbols/names/spelling/folded.h"
#include "symbols/symbols.h"

static bool is_argument_char(char c)
{
    return c && !fr_is_blank(c);
}

/* A word of a shell, in which quotes hold blanks. */
static size_t argument_size(fr_str text)
{
    size_t size = 0;
    for (char quote = 0; size < text.size && (quote || is_argument_char(text.at[size])); size++) {
        char c = text.at[size];
        if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = (char)(quote ? 0 : c);
    }
    return size;
}

fr_str fr_command_program(fr_str command_line)
{
    fr_str rest = fr_str_trim_start(command_line);
    while (fr_char_at(rest, fr_span(rest, fr_is_word_char)) == '=') /* KEY=value program */
        rest = fr_str_trim_start(fr_str_skip(rest, argument_size(rest)));
    fr_str path = fr_str_take(rest, fr_span(rest, is_argument_char));
    if (fr_str_starts(rest, "\"") || fr_str_starts(rest, "'")) {
        fr_split quoted = fr_str_split(fr_str_skip(rest, 1), rest.at[0]);
        /* Quotes around a whole command line are not those of a path with a space in it. */
        bool one_path = quoted.found && !fr_str_has(quoted.before, " -") && !fr_str_has(quoted.before, " /");
        path = one_path ? quoted.before : fr_str_skip(path, 1);
    }
    fr_str name = fr_str_skip(path, path.size - fr_span_back(path, fr_is_file_name_char));
    return fr_str_take(name, fr_span(name, is_argument_char));
}

/* Keeps the program of the command line that runs from `at` to `end`. */
static void edit_command(fr_edit *edit, size_t at, size_t end, const char *closing)
{
    fr_str program = fr_command_program(fr_str_skip(fr_str_take(edit->text, end), at));
    size_t size = 0;
    while (size < program.size && !fr_is_one_of(program.at[size], "=\"'`)>"))
        size++;
    size_t from = size ? (size_t)(program.at - edit->text.at) : at;
    fr_edit_replace(edit, at, from, "");
    fr_edit_replace(edit, from + size, edit->text.size, closing);
}

/* py-spy's process 41:"python3 etl.py --key=k", and gProfiler's appid: python: etl.py (/srv/etl.py) */
static void edit_labelled_command(fr_edit *edit)
{
    fr_str command = fr_str_split(edit->text, ':').after;
    bool quoted = fr_str_cut_prefix(&command, "\"");
    fr_str after_runtime = command;
    if (quoted)
        fr_str_cut_suffix(&command, "\"");
    else if (fr_str_ends(fr_str_next_word(&after_runtime), ":"))
        command = after_runtime;
    command = quoted ? command : fr_str_trim_start(command);
    size_t at = (size_t)(command.at - edit->text.at);
    edit_command(edit, at, at + command.size, quoted ? "\"" : "");
}

static const char *const paths[] = {"/*", "./*", "../*", "~/*"};
static const char *const scripts[] = {"*.py",  "*.rb",  "*.js",  "*.mjs", "*.php",
                                      "*.jar", "*.dll", "*.exe", "*.sh"};

static bool is_argument(fr_str word)
{
    size_t key = fr_span(word, fr_is_word_char);
    return fr_str_is(word, "Args:") || (key > 0 && fr_char_at(word, key) == '=') ||
           (word.at[0] == '-' && (fr_is_letter(fr_char_at(word, 1)) || fr_char_at(word, 1) == '-'));
}

void fr_edit_task_arguments(fr_edit *edit)
{
    static const char *const labels[] = {"process *", "appid: *"};
    fr_str name = edit->text;
    if (FR_MATCHES(name, labels) && fr_is_process_label(name)) {
        edit_labelled_command(edit);
        return;
    }
    if (fr_str_starts(name, "[") && fr_str_cut_suffix(&name, "]"))
        fr_cut_number(&name, " tid=", NULL);
    bool is_title = fr_str_has(name, "rofile for "); /* "CPU profile for etl --key=k" */
    bool program_is_next = false;
    bool past_program = false;
    size_t kept = 0;
    for (fr_str rest = name, word; (word = fr_str_next_word(&rest)).size > 0; kept = name.size - rest.size) {
        bool is_id =
            word.at[0] == '(' && fr_str_all(fr_str_skip(fr_str_take(word, word.size - 1), 1), fr_is_digit);
        if (!is_id && (past_program || (is_argument(word) && (kept > 0 || rest.size > 0)))) {
            fr_edit_replace(edit, kept, name.size, "");
            return;
        }
        past_program |= program_is_next || FR_MATCHES(word, paths) || FR_MATCHES(word, scripts);
        program_is_next = fr_str_is(word, "Program:") || (is_title && fr_str_is(word, "for"));
    }
}

/* A path and an option, or an interpreter and what it is given. */
static bool is_command_line(fr_str text)
{
    fr_str program = fr_str_next_word(&text);
    fr_str next = fr_str_next_word(&text);
    if (!next.size)
        return false;
    if (is_argument(next) && FR_MATCHES(program, paths))
        return true;
    return (is_argument(next) || FR_MATCHES(next, scripts)) &&
           fr_module_category(program) == FR_CATEGORY_RUNTIME;
}

void fr_edit_stray_arguments(fr_edit *edit)
{
    fr_str text = edit->text;
    size_t at =
        fr_has_char(text, '-') && !fr_str_starts(text, "RegExp") ? fr_str_find(text, " --") : FR_NOT_FOUND;
    if (fr_str_starts(text, "+ ") && !fr_str_starts(text, "+ (") && !fr_str_starts(text, "+ - ") &&
        !fr_str_starts(text, "+ ["))
        edit_command(edit, 2, text.size, ""); /* a shell's trace, and not Ruby's method + */
    else if (fr_has_char(text, ' ') && is_command_line(text))
        fr_edit_task_arguments(edit);
    else if (at != FR_NOT_FOUND && fr_is_letter(fr_char_at(text, at + 3)))
        fr_edit_replace(edit, at, text.size, "");
}
