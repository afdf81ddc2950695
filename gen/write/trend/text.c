/* A trend for the terminal, and as Markdown. */
#include "write/trend/trend.h"

#include "base/text/escape.h"
#include "write/markdown/markdown.h"
#include "write/terminal/terminal.h"
#include "write/words/trend.h"

enum { MOST_ROWS = 50 };

fr_status fr_write_trend_summary(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_trend_words words;
    FR_TRY(fr_word_trend(&words, arena, report, report->trend));
    fr_escape_plain(out, words.headline);
    fr_buffer_char(out, '\n');
    fr_terminal_table(out, &words.table, SIZE_MAX);
    fr_buffer_char(out, '\n');
    fr_escape_plain(out, words.summary);
    fr_buffer_char(out, '\n');
    fr_terminal_filters(out, report->profile);
    return out->status;
}

fr_status fr_write_trend_text(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_terminal_messages(out, report->profile, true);
    return fr_write_trend_summary(out, report, arena);
}

fr_status fr_write_trend_markdown(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_page page = {.report = report, .arena = arena};
    fr_trend_words words;
    FR_TRY(fr_word_trend(&words, arena, report, report->trend));
    fr_page_paragraph(&page, "<!-- flamereport trend -->\n\n### ", words.headline);
    if (words.table.row_count > 0)
        fr_page_end_list(&page, fr_page_table(&page, &words.table, 0, MOST_ROWS), words.table.row_count,
                         "changes");
    fr_page_paragraph(&page, "", words.summary);
    fr_page_context(&page);
    fr_page_warnings(&page);
    return fr_page_finish(out, &page, FR_OK);
}
