/* The trend page: the list of changes, a chart of the total and of each function that moved, and under those
 * each change's differential flame graph. See templates/trend.html. */
#include "write/trend/trend.h"

#include "base/text/escape.h"
#include "write/html/html.h"
#include "write/template.h"
#include "write/trend/chart.h"

extern const fr_str fr_asset_trend_template, fr_asset_trend_style;

enum { TITLE_COLUMNS = 500, MOST_CHARTS = 50 };

static void add_paragraph(fr_buffer *out, const char *opening, fr_str spans, const char *closing)
{
    fr_buffer_text(out, opening);
    fr_write_spans(out, spans);
    fr_buffer_text(out, closing);
}

static fr_status fill_title(fr_buffer *out, const void *context)
{
    const fr_trend_words *words = context;
    const fr_history *history = words->trend->history;
    fr_str title = fr_profile_label(words->report->profile, "title");
    fr_str branch = fr_point_label_of(&history->points.at[history->points.count - 1], "branch");
    fr_buffer_text(out, title.size ? "" : branch.size ? "Trend of " : "Trend");
    fr_write_shortened(out, title.size ? title : branch, TITLE_COLUMNS);
    return FR_OK;
}

static void add_messages(fr_buffer *out, const fr_profile *profile)
{
    for (size_t i = 0; i < profile->messages.count; i++) {
        const fr_message *message = &profile->messages.at[i];
        if (message->level == FR_ADVICE)
            continue;
        fr_buffer_text(out, message->level == FR_WARNING ? "<p class=\"message warning\"><b>Warning:</b> "
                                                         : "<p class=\"message\"><b>Filter:</b> ");
        fr_escape_xml(out, fr_profile_string(profile, message->file));
        if (message->line > 0)
            fr_buffer_printf(out, ":%llu", (unsigned long long)message->line);
        fr_buffer_text(out, message->file ? ": " : "");
        fr_escape_xml(out, fr_profile_string(profile, message->text));
        fr_buffer_text(out, "</p>\n");
    }
    for (size_t i = 0; i < profile->advice.count; i++)
        add_paragraph(out, "<p class=\"message\"><b>Advice:</b> ", profile->advice.at[i], "</p>\n");
}

static fr_status fill_heading(fr_buffer *out, const void *context)
{
    const fr_trend_words *words = context;
    const fr_trend *trend = words->trend;
    const fr_profile *profile = words->report->profile;
    fr_str subtitle = fr_profile_label(profile, "subtitle");
    if (subtitle.size) {
        fr_buffer_text(out, "<p class=\"subtitle\">");
        fr_escape_xml(out, subtitle);
        fr_buffer_text(out, "</p>\n");
    }
    fr_verdict mood = trend->changes.count == 0                ? FR_UNCHANGED
                      : trend->changes.at[0].finding.delta > 0 ? FR_REGRESSION
                                                               : FR_IMPROVEMENT;
    fr_buffer_printf(out, "<h2 class=\"verdict %s\">", fr_verdict_name(mood));
    add_paragraph(out, "", words->headline, "</h2>\n");
    add_paragraph(out, "<p class=\"quiet\">", words->summary, "</p>\n");
    add_messages(out, profile);
    FR_TRY(fr_write_notes(out, fr_profile_label(profile, "notes")));
    fr_write_html_table(out, &words->table, SIZE_MAX);
    return FR_OK;
}

static fr_status add_graph(fr_buffer *out, const fr_change_words *one, size_t index, size_t chart)
{
    fr_buffer_printf(
        out, "<section class=\"change\" id=\"change-%zu\"><a class=\"close\" href=\"#chart-%zu\">Close</a>",
        index + 1, chart);
    add_paragraph(out, "<h3>", one->sentence, "</h3>\n");
    add_paragraph(out, "<p class=\"quiet\">", one->window, "</p>\n");
    fr_picture picture;
    fr_status status =
        fr_picture_prepare(&picture, &one->report, false) ?: fr_write_html_graph(out, &picture);
    fr_picture_free(&picture);
    fr_buffer_text(out,
                   "<p class=\"quiet caption\">A frame is as wide as base and head together, on one scale. "
                   "The narrowest are not drawn.</p></section>\n");
    return status;
}

static fr_status add_chart(fr_buffer *out, const fr_trend_words *words, const fr_series *series,
                           size_t number)
{
    const fr_trend *trend = words->trend;
    fr_buffer name = {0};
    fr_word_series(&name, trend, series);
    fr_buffer_printf(out, "<h2 id=\"chart-%zu\">", number);
    add_paragraph(out, "", fr_buffer_str(&name), "</h2>\n");
    fr_status status = name.status;
    fr_buffer_free(&name);
    fr_write_chart(out, words, series);
    for (size_t i = 0; i < FR_MIN(trend->changes.count, FR_MOST_GRAPHS) && status == FR_OK; i++) {
        if (trend->changes.at[i].series->function == series->function)
            status = add_graph(out, &words->changes[i], i, number);
    }
    return status;
}

static bool has_chart(const fr_trend *trend, size_t change)
{
    for (size_t i = 0; i < change; i++) {
        if (trend->changes.at[i].series->function == trend->changes.at[change].series->function)
            return true;
    }
    return trend->changes.at[change].series->function == FR_NONE;
}

static fr_status fill_charts(fr_buffer *out, const void *context)
{
    const fr_trend_words *words = context;
    const fr_trend *trend = words->trend;
    FR_TRY(add_chart(out, words, &trend->series[0], 0));
    fr_buffer_text(out,
                   "<p class=\"quiet caption\">A dot is a point, and the band is where 19 in 20 lie while "
                   "nothing changes.");
    fr_buffer_text(out, trend->changes.count
                            ? " Click a change for its flame graph. Functions are drawn with all "
                              "points on one scale, as a comparison sees them.</p>\n"
                            : "</p>\n");
    for (size_t i = 0, charts = 0; i < trend->changes.count && charts < MOST_CHARTS; i++) {
        if (!has_chart(trend, i))
            FR_TRY(add_chart(out, words, trend->changes.at[i].series, ++charts));
    }
    return FR_OK;
}

static fr_status tabulate_points(fr_cell_table *table, fr_arena *arena, const fr_trend_words *words)
{
    const fr_trend *trend = words->trend;
    fr_table_add_column(table, (fr_column){"total", "Total", true});
    fr_table_add_column(table, (fr_column){"runs", "Runs", true});
    fr_table_add_column(table, (fr_column){"point", "Point"});
    for (size_t i = 0; i < trend->history->points.count; i++) {
        fr_cell *row = NULL;
        fr_buffer text = {0};
        double total = trend->series[0].values[i];
        FR_TRY(fr_table_add_row(&row, table, arena));
        fr_buffer_text(&text, total >= 0
                                  ? fr_metric_figure(trend->history->profile, trend->metric, total).text
                                  : "set aside");
        FR_TRY(fr_arena_keep(arena, &row[0].text, &text));
        fr_buffer_u64(&text, trend->history->points.at[i].run_count);
        FR_TRY(fr_arena_keep(arena, &row[1].text, &text));
        fr_code_span(&text, words->points[i].name, FR_NAME_LIMIT);
        FR_TRY(fr_arena_keep(arena, &row[2].text, &text));
        row[2].url = words->points[i].url;
    }
    return FR_OK;
}

static fr_status fill_points(fr_buffer *out, const void *context)
{
    fr_arena arena = {0};
    fr_cell_table table = {0};
    fr_status status = tabulate_points(&table, &arena, context);
    fr_buffer_text(out, "<details><summary>All points</summary>\n");
    if (status == FR_OK)
        fr_write_html_table(out, &table, SIZE_MAX);
    fr_buffer_text(out, "</details>\n");
    fr_arena_free(&arena);
    return status;
}

/* In the list, a change's figure leads to its graph. */
static fr_status link_changes(fr_trend_words *words, fr_arena *arena)
{
    for (size_t i = 0; i < FR_MIN(words->table.row_count, FR_MOST_GRAPHS); i++) {
        fr_buffer url = {0};
        fr_buffer_printf(&url, "#change-%zu", i + 1);
        FR_TRY(fr_arena_keep(arena, &words->table.rows[i][0].url, &url));
    }
    return FR_OK;
}

fr_status fr_write_trend_html(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_slot slots[] = {
        {"version", .text = FR_STR(FR_VERSION)},
        {"style", .text = fr_asset_trend_style},
        {"title", fill_title},
        {"heading", fill_heading},
        {"charts", fill_charts},
        {"points", fill_points},
    };
    fr_trend_words words;
    FR_TRY(fr_word_trend(&words, arena, report, report->trend));
    FR_TRY(link_changes(&words, arena));
    return fr_template_fill(out, fr_asset_trend_template, slots, FR_LENGTH(slots), &words);
}
