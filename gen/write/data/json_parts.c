#include "write/data/json.h"

#include "base/number.h"
#include "base/text/escape.h"

#include <math.h>

static void add_key(fr_buffer *out, const char *key)
{
    fr_buffer_text(out, ", \"");
    fr_buffer_text(out, key);
    fr_buffer_text(out, "\": ");
}

void fr_json_text(fr_buffer *out, const char *key, fr_str text)
{
    add_key(out, key);
    fr_escape_json(out, text);
}

void fr_json_text_or_null(fr_buffer *out, const char *key, fr_str text)
{
    add_key(out, key);
    if (text.size > 0)
        fr_escape_json(out, text);
    else
        fr_buffer_text(out, "null");
}

void fr_json_count(fr_buffer *out, const char *key, uint64_t number)
{
    add_key(out, key);
    if (number > 0)
        fr_buffer_u64(out, number);
    else
        fr_buffer_text(out, "null");
}

void fr_json_switch(fr_buffer *out, const char *key, bool on)
{
    add_key(out, key);
    fr_buffer_text(out, on ? "true" : "false");
}

void fr_json_number(fr_buffer *out, double value, int digits)
{
    if (!isfinite(value))
        fr_buffer_text(out, "null");
    else if (value == floor(value) && fabs(value) < 1e20)
        fr_buffer_printf(out, "%.0f", value + 0.0);
    else
        fr_buffer_printf(out, "%.*g", digits, value);
}

void fr_json_fraction(fr_buffer *out, const char *key, double value)
{
    add_key(out, key);
    fr_json_number(out, value, 6);
}

void fr_json_amount(fr_buffer *out, const char *key, double value)
{
    add_key(out, key);
    fr_json_number(out, fabs(value) >= 1e9 ? round(value) : value, 12);
}

void fr_json_mean(fr_buffer *out, const fr_metric *metric, uint64_t sum, uint32_t runs)
{
    if (sum % runs == 0)
        fr_buffer_decimal(out, (fr_decimal){sum / runs, metric->scale});
    else
        fr_buffer_printf(out, "%.15g", fr_metric_amount(metric, (double)sum / runs));
}

void fr_json_function(fr_buffer *out, fr_str name, const fr_function *function)
{
    fr_buffer_text(out, "\"name\": ");
    fr_escape_json(out, name);
    fr_json_text_or_null(out, "module", function->module);
    fr_json_text_or_null(out, "file", function->file);
}

static void add_source(fr_buffer *out, const fr_report *report, const fr_source *source)
{
    add_key(out, "source");
    if (source->function == FR_NONE) {
        fr_buffer_text(out, "null");
        return;
    }
    fr_buffer text = {0};
    fr_buffer_text(out, "{\"function\": ");
    fr_escape_json(out, report->comparison->names[source->function]);
    fr_word_file(&text, report, source->file);
    fr_json_text_or_null(out, "file", fr_buffer_str(&text));
    fr_json_count(out, "line", source->line);
    text.size = 0;
    fr_source_url(&text, report, source);
    fr_json_text_or_null(out, "url", fr_buffer_str(&text));
    fr_buffer_char(out, '}');
    out->status = out->status ?: text.status;
    fr_buffer_free(&text);
}

void fr_json_finding(fr_buffer *out, const fr_report *report, const fr_finding *finding,
                     const fr_source *source)
{
    static const fr_function none = {0};
    const fr_str *names = report->comparison->names;
    fr_json_function(out, fr_finding_name(report->comparison, finding),
                     finding->function == FR_NONE ? &none
                                                  : &report->profile->functions.at[finding->function]);
    fr_json_text(out, "status", fr_str_of(fr_finding_status_name(finding->status)));
    fr_json_amount(out, "base", finding->base);
    fr_json_amount(out, "delta", finding->delta);
    fr_json_fraction(out, "change", finding->change);
    fr_json_fraction(out, "low", finding->low);
    fr_json_fraction(out, "high", finding->high);
    fr_json_text_or_null(out, "caller", finding->caller == FR_NONE ? FR_STR("") : names[finding->caller]);
    fr_json_text_or_null(out, "callee", finding->callee == FR_NONE ? FR_STR("") : names[finding->callee]);
    fr_buffer_text(out, ", \"path\": [");
    for (size_t i = 0; i < finding->path_length; i++) {
        fr_buffer_text(out, i ? ", " : "");
        fr_escape_json(out, names[finding->path[i]]);
    }
    fr_buffer_char(out, ']');
    add_source(out, report, source);
}

void fr_json_verdict(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    const fr_str *names = words->report->comparison->names;
    fr_json_text(out, "verdict", fr_str_of(fr_verdict_name(diff->verdict)));
    fr_json_text(out, "headline", words->headline);
    fr_json_text(out, "basis", fr_str_of(fr_basis_name(diff->basis)));
    fr_json_amount(out, "scale", diff->scale);
    fr_json_fraction(out, "detectable", diff->detectable);
    fr_buffer_text(out, ",\n \"remarks\": [");
    for (size_t i = 0; i < words->remark_count; i++) {
        fr_buffer_text(out, i ? ",\n  " : "\n  ");
        fr_escape_json(out, words->remarks[i]);
    }
    fr_buffer_text(out, "],\n \"renames\": [");
    for (size_t i = 0; i < diff->renames.count; i++) {
        fr_buffer_text(out, i ? ",\n  {\"base\": " : "\n  {\"base\": ");
        fr_escape_json(out, names[diff->renames.at[i].base]);
        fr_json_text(out, "head", names[diff->renames.at[i].head]);
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
}

/* Opens an object in an array, with a first member that is text. */
static void start_item(fr_buffer *out, size_t *written, const char *key, fr_str text)
{
    fr_buffer_printf(out, "%s\n  {\"%s\": ", (*written)++ ? "," : "", key);
    if (text.size > 0)
        fr_escape_json(out, text);
    else
        fr_buffer_text(out, "null");
}

void fr_json_captures(fr_buffer *out, const fr_profile *profile, fr_side side)
{
    const fr_str *strings = profile->strings.list.at;
    size_t written = 0;
    size_t run = 0;
    uint32_t last_run = FR_NONE;
    fr_buffer_char(out, '[');
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_capture *capture = &profile->captures.at[i];
        bool stored = capture->report.size > 0;
        if (profile->runs.at[capture->run].side != side)
            continue;
        run += last_run != FR_NONE && capture->run != last_run;
        last_run = capture->run;
        start_item(out, &written, "file", stored ? capture->report : strings[capture->file]);
        if (stored) {
            fr_buffer_text(out, ", \"format\": \"report\", \"original\": {\"file\": ");
            fr_escape_json(out, strings[capture->file]);
        }
        fr_json_text_or_null(out, "format", strings[capture->format]);
        fr_buffer_printf(out, "%s, \"run\": %zu", stored ? "}" : "", run);
        fr_json_text_or_null(out, "command", strings[capture->command]);
        fr_json_text_or_null(out, "host", strings[capture->host]);
        fr_json_count(out, "duration_ns", capture->duration_ns);
        fr_buffer_printf(out, ", \"cut_short\": %s}", capture->cut_short ? "true" : "false");
    }
    fr_buffer_char(out, ']');
}

static void add_level(fr_buffer *out, const fr_profile *profile, fr_level level)
{
    size_t written = 0;
    for (size_t i = 0; i < profile->messages.count; i++) {
        const fr_message *message = &profile->messages.at[i];
        if (message->level != level)
            continue;
        if (level == FR_WARNING) {
            start_item(out, &written, "file", fr_profile_string(profile, message->file));
            fr_json_count(out, "line", message->line);
            fr_json_text_or_null(out, "message", fr_profile_string(profile, message->text));
        } else {
            start_item(out, &written, "message", fr_profile_string(profile, message->text));
        }
        fr_buffer_char(out, '}');
    }
}

void fr_json_messages(fr_buffer *out, const fr_profile *profile, const fr_str *cautions, size_t caution_count)
{
    fr_buffer_text(out, ",\n \"warnings\": [");
    add_level(out, profile, FR_WARNING);
    fr_buffer_text(out, "],\n \"advice\": [");
    for (size_t i = 0; i < caution_count + profile->advice.count;) {
        fr_str text = i < caution_count ? cautions[i] : profile->advice.at[i - caution_count];
        start_item(out, &i, "message", text);
        fr_buffer_char(out, '}');
    }
    fr_buffer_text(out, "],\n \"filters\": [");
    add_level(out, profile, FR_FILTER_NOTE);
    fr_buffer_text(out, "],\n \"labels\": {");
    for (size_t i = 0, written = 0; i < profile->labels.count; i++) {
        if (profile->labels.at[i].value == 0)
            continue;
        fr_buffer_text(out, written++ ? ", " : "");
        fr_escape_json(out, fr_profile_string(profile, profile->labels.at[i].key));
        fr_buffer_text(out, ": ");
        fr_escape_json(out, fr_profile_string(profile, profile->labels.at[i].value));
    }
    fr_buffer_char(out, '}');
}
