/* The passes over a private text. Each finds one kind of thing, and fields.c says which a field gets. */
#pragma once

#include "base/text/text.h"

/* A text with some ranges replaced, from left to right. Nothing is copied until the first of them. */
typedef struct {
    fr_str text;
    size_t done;
    bool changed;
    fr_buffer out;
} fr_edit;

static inline void fr_edit_replace(fr_edit *edit, size_t from, size_t to, const char *with)
{
    if (fr_str_is(fr_str_skip(fr_str_take(edit->text, to), from), with))
        return;
    fr_buffer_add(&edit->out, fr_str_skip(fr_str_take(edit->text, from), edit->done));
    fr_buffer_text(&edit->out, with);
    edit->done = to;
    edit->changed = true;
}

static inline bool fr_is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

/* A home directory becomes ~, and a directory that is named after a user says "user". */
void fr_edit_homes(fr_edit *edit);

/* A URL loses its host, parameters, query and fragment, and a data: URL its content. In the first, a URL
 * runs to the end of the text; in the second, to a line and column there; in the third, to a blank. */
void fr_edit_urls_in_location(fr_edit *edit);
void fr_edit_urls_in_symbol(fr_edit *edit);
void fr_edit_urls_in_message(fr_edit *edit);

/* Whatever may be a machine's name or address becomes "host". */
void fr_edit_likely_hosts(fr_edit *edit);
/* The same in a name that may be a function's, and so only on better evidence. */
void fr_edit_sure_hosts(fr_edit *edit);

/* The name of a thread or process ends at its program. */
void fr_edit_task_arguments(fr_edit *edit);
/* A name that is no function's, but a line of a script, ends before its arguments. */
void fr_edit_stray_arguments(fr_edit *edit);
