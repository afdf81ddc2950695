/* What the viewer knows of a comparison: `Diff` in assets/viewer/data/view.js. Functions are given as their
 * `match`, and every sentence and cell comes worded. */
#include "base/text/escape.h"
#include "write/data/json.h"

static void add_function(fr_buffer *out, const char *before, uint32_t function)
{
    fr_buffer_text(out, before);
    if (function == FR_NONE)
        fr_buffer_text(out, "null");
    else
        fr_buffer_u64(out, function);
}

/* Empties `text`. */
static void add_worded(fr_buffer *out, const char *key, fr_buffer *text)
{
    fr_json_text(out, key, fr_buffer_str(text));
    out->status = out->status ?: text->status;
    fr_buffer_free(text);
}

static void add_series(fr_buffer *out, const fr_cell *cell)
{
    fr_buffer_text(out, ", \"series\": [");
    for (size_t i = 0; i < cell->points; i++) {
        fr_buffer_text(out, i ? "," : "");
        fr_json_number(out, cell->series[i], 6);
    }
    fr_buffer_char(out, ']');
}

static void add_cell(fr_buffer *out, const fr_cell *cell)
{
    fr_buffer text = {0};
    fr_cell_text(&text, cell);
    fr_buffer_printf(out, "{\"bar\": %.3g", cell->bar);
    add_worded(out, "text", &text);
    if (cell->url.size > 0)
        fr_json_text(out, "url", cell->url);
    if (cell->points > 0)
        add_series(out, cell);
    fr_buffer_char(out, '}');
}

static void add_table(fr_buffer *out, const char *key, const fr_cell_table *table)
{
    fr_buffer_printf(out, ", \"%s\": %s", key, table->row_count ? "{\"columns\": [" : "null");
    if (table->row_count == 0)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        fr_buffer_printf(out, "%s{\"key\": \"%s\", \"title\": \"%s\", \"figure\": %s}", i ? ", " : "",
                         table->columns[i].key, table->columns[i].title,
                         table->columns[i].figure ? "true" : "false");
    fr_buffer_text(out, "], \"rows\": [");
    for (size_t row = 0; row < table->row_count; row++) {
        fr_buffer_text(out, row ? ", [" : "[");
        for (size_t i = 0; i < table->column_count; i++) {
            fr_buffer_text(out, i ? ", " : "");
            add_cell(out, &table->rows[row][i]);
        }
        fr_buffer_char(out, ']');
    }
    fr_buffer_text(out, "]}");
}

static void add_finding(fr_buffer *out, const fr_verdict_words *words, size_t index)
{
    const fr_finding *finding = &words->diff->findings.at[index];
    const fr_source *source = &words->sources[index];
    fr_figure interval = fr_figure_interval(finding);
    add_function(out, "{\"function\": ", finding->function);
    add_function(out, ", \"caller\": ", finding->caller);
    fr_json_amount(out, "delta", finding->delta);
    fr_buffer text = {0};
    fr_buffer_text(&text, fr_figure_finding(words->report, words->diff, finding).text);
    if (interval.text[0])
        fr_buffer_printf(&text, " (%s)", interval.text);
    fr_buffer_text(&text, " in ");
    fr_word_culprit(&text, words->report, finding, source);
    add_worded(out, "summary", &text);
    if (source->function == FR_NONE) {
        fr_buffer_text(out, ", \"source\": null}");
        return;
    }
    add_function(out, ", \"source\": {\"function\": ", source->function);
    fr_json_count(out, "line", source->line);
    fr_buffer_text(out, "}}");
}

static void add_diff(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    fr_buffer_printf(out, "{\"metric\": %u, \"gateFailed\": %s, \"cautions\": %zu, \"inView\": %zu",
                     diff->metric, words->gate.size > 0 && diff->gate_failed ? "true" : "false",
                     words->caution_count, words->in_view_end - words->caution_count);
    fr_json_verdict(out, words);
    fr_json_text(out, "gate", words->gate);
    add_table(out, "table", &words->findings);
    add_table(out, "totals", &words->totals);
    fr_json_amount(out, "baseTotal", diff->base_total);
    fr_buffer_text(out, ", \"findings\": [");
    for (size_t i = 0; i < diff->findings.count; i++) {
        fr_buffer_text(out, i ? ", " : "");
        add_finding(out, words, i);
    }
    fr_buffer_text(out, "]}");
}

fr_status fr_write_view_diffs(fr_buffer *out, const fr_report *report)
{
    const fr_comparison *comparison = report->comparison;
    fr_buffer_char(out, '[');
    for (size_t i = 0; comparison && i < comparison->diffs.count; i++) {
        fr_arena arena = {0};
        fr_verdict_words words;
        fr_status status = fr_word_verdict(&words, &arena, report, &comparison->diffs.at[i]);
        fr_buffer_text(out, i ? ", " : "");
        if (status == FR_OK)
            add_diff(out, &words);
        fr_arena_free(&arena);
        FR_TRY(status);
    }
    fr_buffer_char(out, ']');
    return out->status;
}
