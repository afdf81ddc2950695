/* The JSON of a trend. docs/json.md lists the fields. */
#include "write/trend/trend.h"

#include "base/text/escape.h"
#include "write/data/json.h"
#include "write/words/trend.h"

static void add_point(fr_buffer *out, const fr_trend_words *words, size_t index)
{
    const fr_history *history = words->trend->history;
    const fr_point *point = &history->points.at[index];
    fr_buffer_text(out, index ? ",\n  {\"file\": " : "\n  {\"file\": ");
    fr_escape_json(out, fr_point_file(history, point));
    fr_buffer_text(out, ", \"labels\": {");
    for (size_t i = 0; i < point->label_count; i++) {
        fr_buffer_text(out, i ? ", " : "");
        fr_escape_json(out, point->labels[i].key);
        fr_buffer_text(out, ": ");
        fr_escape_json(out, point->labels[i].value);
    }
    fr_buffer_char(out, '}');
    fr_json_amount(out, "total", words->trend->series[0].values[index]);
    fr_json_count(out, "runs", point->run_count);
    fr_json_text_or_null(out, "url", words->points[index].url);
    fr_buffer_char(out, '}');
}

fr_status fr_write_trend_json(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_trend *trend = report->trend;
    const fr_profile *profile = trend->history->profile;
    const fr_metric *metric = &profile->metrics.at[trend->metric];
    fr_trend_words words;
    FR_TRY(fr_word_trend(&words, arena, report, trend));
    fr_buffer_text(out, "{\"schema\": 1, \"kind\": \"trend\"");
    fr_json_text(out, "metric", metric->label);
    fr_json_text(out, "unit", fr_profile_string(profile, metric->unit));
    fr_json_text(out, "headline", words.headline);
    fr_buffer_text(out, ",\n \"points\": [");
    for (size_t i = 0; i < trend->history->points.count; i++)
        add_point(out, &words, i);
    fr_buffer_text(out, "],\n \"changes\": [");
    for (size_t i = 0; i < trend->changes.count; i++) {
        const fr_change_words *one = &words.changes[i];
        fr_buffer_printf(out, "%s\n  {\"kind\": \"%s\", \"at\": %u, \"until\": %u, ", i ? "," : "",
                         fr_change_kind(one->change), one->change->at, one->change->until);
        fr_json_finding(out, &one->report, &one->change->finding, &one->source);
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
    fr_json_messages(out, report->profile, NULL, 0);
    fr_buffer_text(out, "}\n");
    return out->status;
}
