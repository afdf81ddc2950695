/* The summary of a comparison: the verdict and findings in view, and the rest folded away. */
#include "write/markdown/markdown.h"
#include "write/words/verdict.h"

enum { FINDINGS_IN_VIEW = 10, MOST_FINDINGS = 60, PATHS_IN_VIEW = 3, MOST_METRICS = 16 };

static void add_verdict(fr_page *page, const fr_verdict_words *words)
{
    static const char *const openings[] = {[FR_UNCHANGED] = "### \xE2\x9A\xAA ",
                                           [FR_REGRESSION] = "### \xF0\x9F\x94\xBA ",
                                           [FR_IMPROVEMENT] = "### \xE2\x9C\x85 ",
                                           [FR_MIXED] = "### \xF0\x9F\x94\xB6 ",
                                           [FR_INCONCLUSIVE] = "### \xE2\x9D\x93 "};
    fr_page_paragraph(page, openings[words->diff->verdict], words->headline);
    if (words->gate.size > 0)
        fr_page_paragraph(page, "", words->gate);
    for (size_t i = 0; i < words->caution_count; i++)
        fr_page_paragraph(page, "> **Caution.** ", words->remarks[i]);
}

static fr_status add_paths(fr_page *page, const fr_diff *diff)
{
    size_t shown = 0;
    for (size_t i = 0; i < diff->findings.count && fr_page_has_room(page, shown, PATHS_IN_VIEW); i++) {
        uint32_t *path = NULL;
        size_t length = 0;
        FR_TRY(fr_shown_path(&path, &length, page->arena, page->report->profile, &diff->findings.at[i]));
        if (length < 2)
            continue;
        fr_buffer_text(&page->text, shown++ ? "- " : "Call paths:\n\n- ");
        fr_page_path(page, page->report->comparison->names, path, length);
        fr_buffer_char(&page->text, '\n');
    }
    fr_buffer_text(&page->text, shown ? "\n" : "");
    return FR_OK;
}

static fr_status add_other_metrics(fr_page *page)
{
    const fr_report *report = page->report;
    const fr_comparison *comparison = report->comparison;
    size_t shown = 0;
    fr_page_open_details(page, "Other metrics");
    for (size_t i = 0; i < comparison->diffs.count && fr_page_has_room(page, shown, MOST_METRICS); i++) {
        fr_verdict_words other;
        if (&comparison->diffs.at[i] == comparison->chosen)
            continue;
        shown++;
        FR_TRY(fr_word_verdict(&other, page->arena, report, &comparison->diffs.at[i]));
        fr_buffer_text(&page->text, "- ");
        fr_code_span(&page->text, fr_metric_title(report->profile, other.diff->metric), FR_NAME_LIMIT);
        fr_buffer_text(&page->text, ": ");
        fr_buffer_add(&page->text, other.headline);
        fr_buffer_char(&page->text, '\n');
    }
    fr_page_end_list(page, shown, comparison->diffs.count - 1, "metrics");
    fr_page_close_details(page);
    return FR_OK;
}

static void add_method(fr_page *page, const fr_verdict_words *words)
{
    size_t count = words->remark_count - words->in_view_end;
    size_t shown = 0;
    fr_page_open_details(page, "How it was compared");
    for (; fr_page_has_room(page, shown, count); shown++) {
        fr_buffer_text(&page->text, "- ");
        fr_buffer_add(&page->text, words->remarks[words->in_view_end + shown]);
        fr_buffer_char(&page->text, '\n');
    }
    fr_page_end_list(page, shown, count, "remarks");
    fr_page_close_details(page);
}

fr_status fr_page_diff(fr_page *page)
{
    const fr_comparison *comparison = page->report->comparison;
    fr_verdict_words words;
    FR_TRY(fr_word_verdict(&words, page->arena, page->report, comparison->chosen));
    size_t findings = words.findings.row_count;
    add_verdict(page, &words);
    fr_page_context(page);
    size_t shown = fr_page_table(page, &words.findings, 0, FINDINGS_IN_VIEW);
    fr_buffer_text(&page->text, findings > 0 ? "\n" : "");
    FR_TRY(add_paths(page, words.diff));
    fr_page_table(page, &words.totals, 0, FR_TOTAL_KINDS);
    fr_buffer_text(&page->text, words.totals.row_count > 0 ? "\n" : "");
    for (size_t i = words.caution_count; i < words.in_view_end; i++)
        fr_page_paragraph(page, "", words.remarks[i]);
    fr_page_warnings(page);
    if (shown < findings) {
        fr_page_open_details(page, "More findings");
        fr_page_end_list(page, fr_page_table(page, &words.findings, shown, MOST_FINDINGS), findings,
                         "findings");
        fr_page_close_details(page);
    }
    if (comparison->diffs.count > 1)
        FR_TRY(add_other_metrics(page));
    if (words.remark_count > words.in_view_end)
        add_method(page, &words);
    return FR_OK;
}
