/* The two styles that shells read. */
#include "manual.h"

static bool takes(const fr_option *option, const char *argument)
{
    return option->argument && strcmp(option->argument, argument) == 0;
}

static bool takes_file(const fr_option *option)
{
    return takes(option, "FILE") || takes(option, "RUN...");
}

static void bash_command(fr_buffer *out, const fr_command_about *command)
{
    if (command->name)
        fr_buffer_printf(out, "        %s\n", command->name);
}

/* A row of the associative array that flamereport.bash describes. */
static void bash_option(fr_buffer *out, const fr_option *option)
{
    const char *value = option->choices ?: "<text>";
    if (!option->argument)
        value = "";
    else if (takes_file(option))
        value = "<file>";
    else if (takes(option, "DIR"))
        value = "<directory>";
    fr_buffer_printf(out, "        [--%s]='%s'\n", option->name, value);
    if (option->letter)
        fr_buffer_printf(out, "        [-%c]='%s'\n", option->letter, value);
}

/* Inside single quotes. */
static void add_zsh(fr_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fr_buffer_text(out, "'\\''");
        else
            manual_escape(out, (char[]){*text, '\0'}, "\\[]:");
    }
}

static void zsh_command(fr_buffer *out, const fr_command_about *command)
{
    if (!command->name)
        return;
    fr_buffer_printf(out, "  '%s:", command->name);
    add_zsh(out, command->help);
    fr_buffer_text(out, "'\n");
}

/* A specification for _arguments: *--name=[help]:ARGUMENT:action, where * lets it repeat. */
static void zsh_option(fr_buffer *out, const fr_option *option)
{
    const char *equals = option->argument ? "=" : "";
    fr_buffer_text(out, strstr(option->help, "may repeat") || takes_file(option) ? "  \\*" : "  ");
    if (option->letter)
        fr_buffer_printf(out, "{-%c%s,--%s%s}'[", option->letter, option->argument ? "+" : "", option->name,
                         equals);
    else
        fr_buffer_printf(out, "'--%s%s[", option->name, equals);
    add_zsh(out, option->help);
    fr_buffer_char(out, ']');
    if (option->choices)
        fr_buffer_printf(out, ":%s:(%s)", option->argument, option->choices);
    else if (takes_file(option) || takes(option, "DIR"))
        fr_buffer_printf(out, ":%s:_files%s", option->argument, takes_file(option) ? "" : " -/");
    else if (option->argument)
        fr_buffer_printf(out, ":%s: ", option->argument);
    fr_buffer_text(out, "'\n");
}

const manual_style manual_bash = {"bash", bash_command, NULL, bash_option};
const manual_style manual_zsh = {"zsh", zsh_command, NULL, zsh_option};
