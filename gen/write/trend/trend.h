/* The outputs that show a history. */
#pragma once

#include "write/writers.h"

/* These need report->trend. The report's profile then holds only labels and messages. */
fr_writer_fn fr_write_trend_html, fr_write_trend_markdown, fr_write_trend_json;
/* The second leaves out the messages. */
fr_writer_fn fr_write_trend_text, fr_write_trend_summary;

/* The section FR_HISTORY_SECTION of an HTML report, before compression; nothing when it has no history. */
fr_status fr_write_history_section(fr_buffer *out, const fr_report *report);
/* The JSON member "history" of the viewer's data, or null. docs/report-format.md describes it. */
fr_status fr_write_view_history(fr_buffer *out, const fr_report *report);
