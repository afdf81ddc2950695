/* The verdict for a terminal: the sentence, the tables, and the remarks. */
#include "write/words/verdict.h"
#include "write/terminal/terminal.h"

enum { DEFAULT_ROWS = 20 };

static void add_line(fr_buffer *out, const char *before, fr_str text)
{
    fr_buffer_text(out, before);
    fr_buffer_add(out, text);
    fr_buffer_char(out, '\n');
}

fr_status fr_write_verdict_text(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_verdict_words words;
    FR_TRY(fr_word_verdict(&words, arena, report, report->comparison->chosen));
    add_line(out, "", words.headline);
    fr_terminal_table(out, &words.findings, report->options->limit ?: DEFAULT_ROWS);
    fr_terminal_table(out, &words.totals, FR_TOTAL_KINDS);
    fr_buffer_char(out, '\n');
    for (size_t i = 0; i < words.remark_count; i++)
        add_line(out, i < words.caution_count ? "CAUTION: " : "", words.remarks[i]);
    fr_terminal_filters(out, report->profile);
    /* Last, where the end of a failed job's log shows it. */
    if (words.gate.size > 0)
        add_line(out, "", words.gate);
    return out->status;
}

fr_status fr_write_text(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    fr_terminal_messages(out, report->profile, true);
    return report->comparison ? fr_write_verdict_text(out, report, arena) : fr_write_top(out, report, arena);
}
