/* The manual page, the completions and the option reference all come from the program's own tables. */
#pragma once

#include "cli/arguments.h"

/* One kind of file: how it writes a command, the start of a group of options, and an option. */
typedef struct {
    const char *name;
    void (*command)(fr_buffer *out, const fr_command_about *command);
    void (*group)(fr_buffer *out, const fr_option_group *group); /* or NULL */
    void (*option)(fr_buffer *out, const fr_option *option);
} manual_style;

extern const manual_style manual_man, manual_markdown, manual_bash, manual_zsh;

/* Adds the text with a backslash before each of the `special` characters. */
void manual_escape(fr_buffer *out, const char *text, const char *special);
