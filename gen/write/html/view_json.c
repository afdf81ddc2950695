/* The section "view" of the packed profile. assets/viewer/data/view.js gives the types of its members. */
#include "write/writers.h"

#include "base/text/escape.h"
#include "layout/color.h"
#include "write/data/json.h"
#include "write/trend/trend.h"

static void change_scale_members(fr_buffer *out, const fr_view_options *options)
{
    fr_buffer_printf(out, ",\"noiseColor\":\"#%06x\",\"changeScale\":[", (unsigned)FR_NOISE_COLOR);
    for (size_t i = 0; i < FR_CHANGE_STEPS; i++) {
        fr_change_step step = fr_change_step_at(i, options);
        fr_buffer_printf(out, "%s{\"from\":%g,\"more\":\"#%06x\",\"less\":\"#%06x\"}", i ? "," : "",
                         step.from, (unsigned)step.more, (unsigned)step.less);
    }
    fr_buffer_char(out, ']');
}

static const fr_diff *diff_of(const fr_report *report, uint32_t metric)
{
    for (size_t i = 0; report->comparison && i < report->comparison->diffs.count; i++) {
        if (report->comparison->diffs.at[i].metric == metric)
            return &report->comparison->diffs.at[i];
    }
    return NULL;
}

/* A comparison has its own. Otherwise they give the mean of the runs that have the metric. */
static void factors_member(fr_buffer *out, const fr_report *report, uint32_t metric, const fr_run *runs)
{
    const fr_diff *diff = diff_of(report, metric);
    size_t count = report->profile->runs.count;
    double measured = 0;
    for (size_t run = 0; run < count; run++)
        measured += fr_run_declares(&runs[run], metric);
    fr_buffer_text(out, ",\"factors\":[");
    for (size_t run = 0; run < count; run++) {
        double share = fr_run_declares(&runs[run], metric) ? 1 / measured : 0;
        fr_buffer_printf(out, "%s%.17g", run ? "," : "", diff ? diff->factors[run] : share);
    }
    fr_buffer_char(out, ']');
}

static fr_status metrics_member(fr_buffer *out, const fr_report *report)
{
    const fr_profile *profile = report->profile;
    fr_run *runs = NULL; /* in which a metric with rows is declared too */
    FR_TRY(FR_NEW(runs, profile->runs.count));
    for (size_t run = 0; run < profile->runs.count; run++)
        runs[run] = profile->runs.at[run];
    for (size_t i = 0; i < profile->rows.count; i++)
        fr_run_declare(&runs[fr_row_run(profile, &profile->rows.at[i])], profile->rows.at[i].metric);

    fr_buffer_text(out, ",\"metrics\":[");
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        const fr_metric *metric = &profile->metrics.at[i];
        fr_buffer_text(out, i > 0 ? ",{\"label\":" : "{\"label\":");
        bool misnamed = metric->holds_periods && fr_str_is(metric->label, "samples");
        fr_escape_json(out, misnamed ? FR_STR("weight") : fr_metric_title(profile, i));
        fr_json_switch(out, "periods", metric->holds_periods);
        fr_json_switch(out, "memory",
                       fr_metric_is_memory(metric) ||
                           fr_str_starts(fr_profile_string(profile, metric->unit), "bytes"));
        factors_member(out, report, i, runs);
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
    fr_free(runs);
    return FR_OK;
}

fr_status fr_write_view(fr_buffer *out, const fr_report *report)
{
    static const char *const orders[] = {
        [FR_BY_NAME] = "name", [FR_BY_WEIGHT] = "heavy", [FR_BY_TIME] = "time"};
    const fr_profile *profile = report->profile;
    const fr_view_options *view = report->view;
    fr_buffer title = {0};
    fr_report_title(&title, report);
    fr_buffer_printf(out, "{\"metric\":%u", report->metric);
    fr_json_text(out, "title", fr_buffer_str(&title));
    fr_status status = title.status;
    fr_buffer_free(&title);
    FR_TRY(status);
    FR_TRY(metrics_member(out, report));

    fr_json_text(out, "subtitle", fr_profile_label(profile, "subtitle"));
    fr_json_text(out, "commit", fr_short_label(profile, "commit"));
    fr_json_text(out, "baseCommit", fr_short_label(profile, "base commit"));
    fr_json_text(out, "version", FR_STR(FR_VERSION));
    fr_json_text(out, "order", fr_str_of(orders[view->order]));
    fr_json_text(out, "countName", fr_str_of(view->count_name));
    fr_json_text(out, "nameType", fr_str_of(view->name_type));
    fr_json_text(out, "sourceUrl", fr_str_of(report->options->source_url));
    fr_json_switch(out, "inverted", view->inverted);
    fr_json_switch(out, "reverse", view->reverse);
    fr_json_switch(out, "showIdle", view->show_idle);
    fr_json_switch(out, "foldWrappers", view->fold_wrappers);
    fr_buffer_text(out, ",\"advice\":[");
    for (size_t i = 0; i < profile->advice.count; i++) {
        fr_buffer_text(out, i > 0 ? "," : "");
        fr_escape_json(out, profile->advice.at[i]);
    }
    fr_buffer_char(out, ']');
    change_scale_members(out, view);
    fr_buffer_text(out, ",\"diffs\":");
    FR_TRY(fr_write_view_diffs(out, report));
    fr_buffer_text(out, ",\"history\":");
    FR_TRY(fr_write_view_history(out, report));
    fr_buffer_char(out, '}');
    return out->status;
}
