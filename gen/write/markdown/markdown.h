/* A Markdown summary that fits a pull request comment. Whatever comes from a capture stands in a code span.
 *
 * Lists stop when the page is full, and say what they left out. No row is longer than a few names of limited
 * length, so the room that is kept free always holds the last row and the closing lines. */
#pragma once

#include "write/words/table.h"
#include "write/writers.h"

enum { FR_LONGEST_URL = 2000 };

typedef struct {
    fr_buffer text;
    const fr_report *report;
    fr_arena *arena;
} fr_page;

/* Whether a list that has `shown` rows, of at most `most`, may have another. */
bool fr_page_has_room(const fr_page *page, size_t shown, size_t most);
void fr_page_paragraph(fr_page *page, const char *before, fr_str text);
/* Ends a list, with a line such as "Left out: 3 of 63 findings." if it was cut. */
void fr_page_end_list(fr_page *page, size_t shown, size_t count, const char *what);
/* Writes the heading and the rows from `from` up to `most`. Gives the number of the first that it did not. */
size_t fr_page_table(fr_page *page, const fr_cell_table *table, size_t from, size_t most);
/* Appends "](address)". */
void fr_page_end_link(fr_page *page, fr_str url);
void fr_page_path(fr_page *page, const fr_str *names, const uint32_t *path, size_t length);
void fr_page_open_details(fr_page *page, const char *summary);
void fr_page_close_details(fr_page *page);
/* The title, labels and links. */
void fr_page_context(fr_page *page);
void fr_page_warnings(fr_page *page);

/* Ends the page with its captures, filters and advice, and moves it to `out` unless `status` is a failure. */
fr_status fr_page_finish(fr_buffer *out, fr_page *page, fr_status status);

fr_status fr_page_diff(fr_page *page);
fr_status fr_page_profile(fr_page *page);
