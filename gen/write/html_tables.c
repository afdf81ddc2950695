/* The page's two tables. They are laid out by attributes, so that they read well with style sheets blocked.
 */
#include "base/escape.h"
#include "layout/heaviest.h"
#include "layout/label.h"
#include "write/html.h"

#define TABLE "<table cellpadding=\"4\">\n"
#define FIGURE_CELL "<td align=\"right\" nowrap>"

enum { MAX_FINDINGS = 20, NAME_COLUMNS = 120, PATH_NAME_COLUMNS = 40, PATH_CALLERS = 4 };

static void write_heads(fr_buffer *out, const char *const *figures, size_t count, const fr_picture *picture,
                        const char *last)
{
    fr_str name_type = fr_str_of(picture->view->name_type ? picture->view->name_type : "Function");
    fr_str_cut_suffix(&name_type, ":");
    fr_buffer_text(out, TABLE "<tr>");
    for (size_t i = 0; i < count; i++)
        fr_buffer_printf(out, "<th align=\"right\">%s</th>", figures[i]);
    fr_buffer_text(out, "<th align=\"left\">");
    fr_write_shortened(out, name_type, NAME_COLUMNS);
    fr_buffer_printf(out, "</th><th align=\"left\">%s</th></tr>\n", last);
}

static void write_name(fr_buffer *out, const fr_picture *picture, uint32_t function, size_t columns)
{
    fr_buffer_text(out, "<code>");
    fr_write_shortened(out, fr_picture_name(picture, function), columns);
    fr_buffer_text(out, "</code>");
}

/* The nearest callers, outermost first. */
static void write_callers(fr_buffer *out, const fr_picture *picture, const fr_finding *finding)
{
    size_t end = finding->path_length ? finding->path_length - 1 : 0;
    size_t first = end > PATH_CALLERS ? end - PATH_CALLERS : 0;
    fr_buffer_text(out, first > 0 ? FR_ELLIPSIS : "");
    for (size_t i = first; i < end; i++) {
        fr_buffer_text(out, i > 0 ? " \xE2\x80\xBA " : "");
        write_name(out, picture, finding->path[i], PATH_NAME_COLUMNS);
    }
}

static void write_finding(fr_buffer *out, const fr_picture *picture, const fr_finding *finding)
{
    fr_buffer_printf(out, "<tr>" FIGURE_CELL "<b class=\"%s\">", finding->delta > 0 ? "more" : "less");
    fr_write_signed_percent(out, finding->change);
    fr_buffer_text(out, "</b></td>" FIGURE_CELL);
    fr_write_interval(out, finding);
    fr_buffer_text(out, "</td>" FIGURE_CELL);
    fr_write_signed_amount(out, picture, finding->delta);
    fr_buffer_text(out, "</td><td>");
    write_name(out, picture, finding->function, NAME_COLUMNS);
    if (finding->status != FR_CHANGED)
        fr_buffer_text(out, finding->status == FR_APPEARED ? " <i>new</i>" : " <i>removed</i>");
    if (finding->caller != FR_NONE) {
        fr_buffer_text(out, " under ");
        write_name(out, picture, finding->caller, PATH_NAME_COLUMNS);
    }
    fr_buffer_text(out, "</td><td class=\"quiet\">");
    write_callers(out, picture, finding);
    fr_buffer_text(out, "</td></tr>\n");
}

fr_status fr_write_findings_table(fr_buffer *out, const fr_picture *picture)
{
    static const char *const figures[] = {"Change", "Interval", "Per run"};
    size_t count = picture->diff ? picture->diff->findings.count : 0;
    if (count == 0)
        return FR_OK;
    write_heads(out, figures, FR_LENGTH(figures), picture, "Called from");
    for (size_t i = 0; i < FR_MIN(count, MAX_FINDINGS); i++)
        write_finding(out, picture, &picture->diff->findings.at[i]);
    fr_buffer_text(out, "</table>\n");
    if (count > MAX_FINDINGS)
        fr_buffer_printf(out, "<p class=\"quiet\">and %zu more</p>\n", count - MAX_FINDINGS);
    return FR_OK;
}

static void write_figure(fr_buffer *out, fr_figure figure)
{
    fr_buffer_text(out, FIGURE_CELL);
    fr_escape_xml(out, fr_str_of(figure.text));
    fr_buffer_text(out, "</td>");
}

/* In a diff, base and head; otherwise the amount and its share of `all`. */
static void write_weight(fr_buffer *out, const fr_picture *picture, fr_weight weight, uint64_t all)
{
    if (picture->diff)
        write_figure(out, fr_picture_weight(picture, weight.base));
    write_figure(out, fr_picture_weight(picture, weight.head));
    if (!picture->diff)
        write_figure(out, fr_figure_percent((double)weight.head / (double)all));
}

static fr_status write_functions(fr_buffer *out, const fr_picture *picture, const fr_stacks *stacks)
{
    static const char *const figures[] = {"Self", "%", "Total", "%"};
    static const char *const diff_figures[] = {"Self, base", "Self, head", "Total, base", "Total, head"};
    uint64_t all = FR_MAX(picture->whole, stacks->sums[stacks->count].head);
    fr_heaviest heaviest;
    FR_TRY(fr_heaviest_find(&heaviest, stacks));
    if (heaviest.count == 0)
        return FR_OK;
    fr_buffer_text(out, "<h2>Top functions</h2>\n");
    write_heads(out, picture->diff ? diff_figures : figures, FR_LENGTH(figures), picture, "Module");
    for (size_t i = 0; i < heaviest.count; i++) {
        const fr_function *function = &picture->profile->functions.at[heaviest.at[i].function];
        fr_buffer_text(out, "<tr>");
        write_weight(out, picture, heaviest.at[i].self, all);
        write_weight(out, picture, heaviest.at[i].total, all);
        fr_buffer_text(out, "<td>");
        write_name(out, picture, heaviest.at[i].function, NAME_COLUMNS);
        fr_buffer_text(out, "</td><td class=\"quiet\">");
        fr_write_shortened(out, function->module.size ? function->module : fr_str_basename(function->file),
                           PATH_NAME_COLUMNS);
        fr_buffer_text(out, "</td></tr>\n");
    }
    fr_buffer_text(out, "</table>\n");
    return FR_OK;
}

fr_status fr_write_functions_table(fr_buffer *out, const fr_picture *picture)
{
    if (!picture->stacks.by_time)
        return write_functions(out, picture, &picture->stacks);

    fr_view_options by_name = *picture->view;
    by_name.order = FR_BY_NAME;
    fr_stacks stacks;
    fr_status status = fr_stacks_collect(&stacks, picture->profile, picture->metric, NULL, NULL, &by_name);
    if (status == FR_OK)
        status = write_functions(out, picture, &stacks);
    fr_stacks_free(&stacks);
    return status;
}
