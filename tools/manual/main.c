/* manual STYLE INPUT OUTPUT copies a file, and renews what stands between a comment that says
 * "generated: commands" or "generated: options" and the next that says "generated: end". */
#include "manual.h"

#include <stdio.h>
#include <stdlib.h>

void manual_escape(fr_buffer *out, const char *text, const char *special)
{
    for (; *text; text++) {
        fr_buffer_text(out, strchr(special, *text) ? "\\" : "");
        fr_buffer_char(out, *text);
    }
}

static void add_group(fr_buffer *out, const manual_style *style, const fr_option_group *group)
{
    if (style->group)
        style->group(out, group);
    for (size_t i = 0; i < group->count; i++) {
        if (group->options[i].help)
            style->option(out, &group->options[i]);
    }
}

/* False when the line starts no generated part. */
static bool add_part(fr_buffer *out, const manual_style *style, const char *line)
{
    if (strstr(line, "generated: commands")) {
        for (size_t i = 0; i < FR_COMMAND_COUNT; i++)
            style->command(out, &fr_commands[i]);
        return true;
    }
    if (!strstr(line, "generated: options"))
        return false;
    add_group(out, style, &fr_command_option_group);
    for (const fr_option_group *const *group = fr_option_groups; *group; group++)
        add_group(out, style, *group);
    return true;
}

/* Both of these give what went wrong, or NULL. */
static const char *renew(fr_buffer *out, const manual_style *style, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return "cannot read the input";
    char *line = NULL;
    size_t capacity = 0;
    bool in_part = false;
    while (getline(&line, &capacity, file) > 0) {
        if (in_part && !strstr(line, "generated: end"))
            continue;
        fr_buffer_text(out, line);
        in_part = add_part(out, style, line);
    }
    free(line);
    bool complete = feof(file) && out->status == FR_OK;
    (void)fclose(file);
    if (!complete)
        return "cannot read all of the input";
    return in_part ? "a generated part has no end" : NULL;
}

static const char *save(const fr_buffer *text, const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return "cannot create the output";
    bool written = fwrite(text->at, 1, text->size, file) == text->size;
    return fclose(file) == 0 && written ? NULL : "cannot write the output";
}

int main(int count, char **words)
{
    static const manual_style *const styles[] = {&manual_man, &manual_markdown, &manual_bash, &manual_zsh};
    const char *problem = "usage: manual man|markdown|bash|zsh INPUT OUTPUT";
    fr_buffer text = {0};
    for (size_t i = 0; count == 4 && i < FR_LENGTH(styles); i++) {
        if (strcmp(words[1], styles[i]->name) == 0)
            problem = renew(&text, styles[i], words[2]) ?: save(&text, words[3]);
    }
    fr_buffer_free(&text);
    if (problem)
        (void)fprintf(stderr, "manual: %s\n", problem);
    return problem ? EXIT_FAILURE : EXIT_SUCCESS;
}
