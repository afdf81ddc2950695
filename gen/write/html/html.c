/* The HTML report: a plain form that needs neither scripts nor style sheets, the packed profile, and the
 * viewer that replaces the one with a drawing of the other. See templates/report.html. */
#include "write/html/html.h"

#include "base/text/escape.h"
#include "write/assets.h"
#include "write/template.h"

enum { TITLE_COLUMNS = 300, GRAPH_PADDING = 4 };

void fr_write_spans(fr_buffer *out, fr_str text)
{
    while (text.size > 0) {
        bool is_code = false;
        fr_str span = fr_take_span(&text, &is_code);
        fr_buffer_text(out, is_code ? "<code>" : "");
        fr_escape_xml(out, span);
        fr_buffer_text(out, is_code ? "</code>" : "");
    }
}

static void write_line(fr_buffer *out, const fr_picture *picture, fr_picture_line line)
{
    static const char *const openings[] = {
        [FR_LINE_SUBTITLE] = "<p class=\"subtitle\">",
        [FR_LINE_CAUTION] = "<p class=\"message warning\"><b>Caution:</b> ",
        [FR_LINE_SUMMARY] = "<p class=\"quiet\">",
        [FR_LINE_FILTER] = "<p class=\"message\"><b>Filter:</b> ",
        [FR_LINE_WARNING] = "<p class=\"message warning\"><b>Warning:</b> ",
        [FR_LINE_ADVICE] = "<p class=\"message\"><b>Advice:</b> ",
        [FR_LINE_RESULT] = "<p>",
        [FR_LINE_CAPTION] = "<p class=\"quiet caption\">",
        [FR_LINE_REMARK] = "<p>",
    };
    if (line.role == FR_LINE_VERDICT)
        fr_buffer_printf(out, "<h2 class=\"verdict %s\">", fr_verdict_name(picture->diff->verdict));
    else if (line.role == FR_LINE_GATE)
        fr_buffer_printf(out, "<p class=\"message gate %s\">",
                         picture->diff->gate_failed ? "regression" : "passed");
    else
        fr_buffer_text(out, openings[line.role]);
    if (fr_line_has_spans(line))
        fr_write_spans(out, line.text);
    else
        fr_escape_xml(out, line.text);

    fr_str run = fr_profile_label(picture->profile, "run");
    if (line.role == FR_LINE_SUMMARY && fr_is_web_url(run)) {
        fr_buffer_text(out, " \xC2\xB7 <a href=\"");
        fr_escape_xml(out, run);
        fr_buffer_text(out, "\">CI run</a>");
    }
    fr_buffer_text(out, line.role == FR_LINE_VERDICT ? "</h2>\n" : "</p>\n");
}

static void write_lines(fr_buffer *out, const fr_picture *picture, fr_line_role first, fr_line_role last)
{
    for (const fr_picture_line *line = NULL; (line = fr_picture_next_line(picture, line, first, last));)
        write_line(out, picture, *line);
}

fr_status fr_write_html_graph(fr_buffer *out, const fr_picture *picture)
{
    fr_buffer legend = {0};
    double top = fr_write_legend(&legend, picture, 0) + GRAPH_PADDING;
    double height = top + picture->layout.rows * picture->row_height + GRAPH_PADDING;
    fr_buffer_printf(out, "<svg width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"", picture->width,
                     height, picture->width, height);
    fr_buffer_text(out, " font-family=\"sans-serif\" role=\"img\" aria-label=\"Flame graph\">\n");
    fr_buffer_add(out, fr_buffer_str(&legend));
    fr_status status = legend.status;
    fr_buffer_free(&legend);
    FR_TRY(status);
    FR_TRY(fr_write_frames(out, picture, top));
    fr_buffer_text(out, "</svg>\n");
    return FR_OK;
}

static fr_status fill_title(fr_buffer *out, const void *context)
{
    const fr_picture *picture = context;
    fr_write_shortened(out, picture->title, TITLE_COLUMNS);
    return FR_OK;
}

static fr_status fill_heading(fr_buffer *out, const void *context)
{
    write_lines(out, context, FR_LINE_SUBTITLE, FR_LINE_ADVICE);
    return FR_OK;
}

static fr_status fill_notes(fr_buffer *out, const void *context)
{
    const fr_picture *picture = context;
    return fr_write_notes(out, fr_profile_label(picture->profile, "notes"));
}

static fr_status fill_findings(fr_buffer *out, const void *context)
{
    const fr_picture *picture = context;
    fr_write_html_table(out, &picture->verdict.findings, FR_PICTURE_FINDINGS);
    fr_write_html_table(out, &picture->verdict.totals, FR_TOTAL_KINDS);
    write_lines(out, picture, FR_LINE_RESULT, FR_LINE_RESULT);
    return FR_OK;
}

static fr_status fill_graph(fr_buffer *out, const void *context)
{
    FR_TRY(fr_write_html_graph(out, context));
    write_lines(out, context, FR_LINE_CAPTION, FR_LINE_CAPTION);
    write_lines(out, context, FR_LINE_REMARK, FR_LINE_REMARK);
    return FR_OK;
}

static fr_status fill_functions(fr_buffer *out, const void *context)
{
    return fr_write_functions_table(out, context);
}

/* What follows the profile is constant, and needs no picture. */
static fr_status fill_page(fr_buffer *out, fr_str part, const fr_picture *picture)
{
    const fr_slot slots[] = {
        {"version", .text = FR_STR(FR_VERSION)},
        {"viewer_hash", .text = fr_asset_viewer_hash},
        {"style", .text = fr_asset_html_style},
        {"viewer", .text = fr_asset_viewer_script},
        {"title", fill_title},
        {"heading", fill_heading},
        {"notes", fill_notes},
        {"findings", fill_findings},
        {"graph", fill_graph},
        {"functions", fill_functions},
    };
    return fr_template_fill(out, part, slots, FR_LENGTH(slots), picture);
}

#define PROFILE_SLOT "{{profile}}"

static fr_status write_start(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    (void)arena;
    fr_str start = fr_str_take(fr_asset_html_template, fr_str_find(fr_asset_html_template, PROFILE_SLOT));
    fr_picture picture;
    fr_status status = fr_picture_prepare(&picture, report, false) ?: fill_page(out, start, &picture);
    fr_picture_free(&picture);
    return status;
}

fr_status fr_write_html(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    size_t end = fr_str_find(fr_asset_html_template, PROFILE_SLOT) + strlen(PROFILE_SLOT);
    return fr_write_packed(out, report, write_start, arena)
               ?: fill_page(out, fr_str_skip(fr_asset_html_template, end), NULL);
}
