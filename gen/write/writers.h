/* The outputs. A writer appends to a stream and gives its status. */
#pragma once

#include "compare/compare.h"
#include "layout/view.h"
#include "symbols/symbols.h"

typedef struct {
    const char *source_url; /* what the paths of source files are appended to, or NULL */
    fr_texts source_roots;  /* where the checkout was on the machines that built the program */
    bool collapse;          /* folded text has the names of stackcollapse-perf.pl, not the shown ones */
    const char *report_url;
    fr_collapse_marks marks;
    bool with_pid, with_tid, with_addresses, with_source_lines; /* folded text */
    uint32_t limit;                                             /* rows of `top`; 0 for the default */
    uint32_t sort;                                              /* `top`: 0 by self, 1 by total */
    uint32_t jobs;
} fr_write_options;

/* All that a writer needs. Title, subtitle, notes, branch, commit and run are labels of the profile. */
typedef struct {
    const fr_profile *profile;
    const fr_comparison *comparison; /* or NULL */
    uint32_t metric;
    const fr_view_options *view;
    const fr_compare_options *compare;
    const fr_write_options *options;
    fr_error *error;
    const fr_history *history;    /* or NULL */
    const struct fr_trend *trend; /* what `trend` found, or NULL */
} fr_report;

/* `arena` is freed when the writer has returned. */
typedef fr_status fr_writer_fn(fr_buffer *out, const fr_report *report, fr_arena *arena);

fr_writer_fn fr_write_html, fr_write_svg, fr_write_markdown, fr_write_pprof;
fr_writer_fn fr_write_json, fr_write_folded, fr_write_top, fr_write_info;
/* What the terminal shows: the messages, then the verdict or the heaviest functions. */
fr_writer_fn fr_write_text;
/* These need a comparison. */
fr_writer_fn fr_write_diff_json, fr_write_diff_folded, fr_write_verdict_text;

/* Parts that several outputs share. */

/* The whole profile and what the viewer needs beside it, as base64. Before it comes what `write_start`
 * writes, which is made at the same time. */
fr_status fr_write_packed(fr_buffer *out, const fr_report *report, fr_writer_fn *write_start,
                          fr_arena *arena);
/* The JSON that tells the viewer how to start. */
fr_status fr_write_view(fr_buffer *out, const fr_report *report);
/* The JSON array "diffs" of docs/report-format.md, with functions as their `match`. */
fr_status fr_write_view_diffs(fr_buffer *out, const fr_report *report);
/* The title that was given, or one made from the captures' names. Not escaped. */
void fr_report_title(fr_buffer *out, const fr_report *report);
/* A label's value for a line of text: a whole commit id is cut to its first digits. */
fr_str fr_short_label(const fr_profile *profile, const char *key);
/* What to append to source_url for this function, percent-encoded; nothing when it has no place there. */
void fr_report_source_path(fr_buffer *out, const fr_report *report, const fr_function *function);
