/* The two styles that people read: roff for the manual page, and Markdown. */
#include "manual.h"

static void add_choices(fr_buffer *out, const fr_option *option, const char *open, const char *close)
{
    const char *separator = ": ";
    for (fr_str rest = fr_str_of(option->choices ?: ""); rest.size > 0; separator = ", ") {
        fr_buffer_printf(out, "%s%s", separator, open);
        fr_buffer_add(out, fr_str_next_word(&rest));
        fr_buffer_text(out, close);
    }
}

/* A bare - is a hyphen to roff, which cannot be pasted into a shell. `Code` becomes bold. */
static void add_roff(fr_buffer *out, const char *text)
{
    bool in_code = false;
    for (; *text; text++) {
        if (*text == '`') {
            in_code = !in_code;
            fr_buffer_text(out, in_code ? "\\fB" : "\\fR");
        } else if (*text == '\\') {
            fr_buffer_text(out, "\\e");
        } else {
            manual_escape(out, (char[]){*text, '\0'}, "-");
        }
    }
}

static void man_command(fr_buffer *out, const fr_command_about *command)
{
    fr_buffer_printf(out, ".TP\n\\fBflamereport%s%s\\fR [\\fIOPTIONS\\fR] \\fI%s\\fR\n",
                     command->name ? " " : "", command->name ?: "", command->operands);
    add_roff(out, command->help);
    fr_buffer_text(out, ".\n");
}

static void man_group(fr_buffer *out, const fr_option_group *group)
{
    fr_buffer_printf(out, ".SS %s\n", group->title);
}

static void man_option(fr_buffer *out, const fr_option *option)
{
    fr_buffer_text(out, ".TP\n");
    if (option->letter)
        fr_buffer_printf(out, "\\fB\\-%c\\fR, ", option->letter);
    fr_buffer_text(out, "\\fB\\-\\-");
    add_roff(out, option->name);
    if (option->alias) {
        fr_buffer_text(out, "\\fR, \\fB\\-\\-");
        add_roff(out, option->alias);
    }
    if (option->argument)
        fr_buffer_printf(out, "\\fR \\fI%s", option->argument);
    fr_buffer_text(out, "\\fR\n");
    add_roff(out, option->help);
    add_choices(out, option, "\\fB", "\\fR");
    fr_buffer_text(out, ".\n");
}

/* An option in running text becomes code. */
static void add_markdown(fr_buffer *out, const char *text)
{
    const char *separator = "";
    for (fr_str rest = fr_str_of(text); rest.size > 0; separator = " ") {
        fr_str word = fr_str_next_word(&rest);
        fr_buffer_text(out, separator);
        size_t code = 0;
        if (fr_str_starts(word, "--")) {
            code = strspn(word.at, "-abcdefghijklmnopqrstuvwxyz");
            fr_buffer_printf(out, "`%.*s`", (int)code, word.at);
        }
        for (size_t i = code; i < word.size; i++)
            manual_escape(out, (char[]){word.at[i], '\0'}, "\\|*_[]<");
    }
}

static void markdown_command(fr_buffer *out, const fr_command_about *command)
{
    if (command == fr_commands)
        fr_buffer_text(out, "\n| Command | What it does |\n|---|---|\n");
    fr_buffer_printf(out, "| `flamereport%s%s [OPTIONS] %s` | ", command->name ? " " : "",
                     command->name ?: "", command->operands);
    add_markdown(out, command->help);
    fr_buffer_text(out, " |\n");
}

static void markdown_group(fr_buffer *out, const fr_option_group *group)
{
    fr_buffer_printf(out, "\n### %s\n\n| Option | Meaning |\n|---|---|\n", group->title);
}

static void markdown_option(fr_buffer *out, const fr_option *option)
{
    fr_buffer_text(out, "| ");
    if (option->letter)
        fr_buffer_printf(out, "`-%c`, ", option->letter);
    fr_buffer_printf(out, "`--%s%s", option->name, option->argument ? " " : "");
    manual_escape(out, option->argument ?: "", "|");
    if (option->alias)
        fr_buffer_printf(out, "`, `--%s", option->alias);
    fr_buffer_text(out, "` | ");
    add_markdown(out, option->help);
    add_choices(out, option, "`", "`");
    fr_buffer_text(out, " |\n");
}

const manual_style manual_man = {"man", man_command, man_group, man_option};
const manual_style manual_markdown = {"markdown", markdown_command, markdown_group, markdown_option};
