/* The JSON of a single profile. docs/json.md lists the fields. */
#include "write/data/json.h"

#include "base/number.h"
#include "base/text/escape.h"

typedef struct {
    fr_run_totals runs;
    fr_cost *functions;
} metric_costs;

static void write_metric(fr_buffer *out, const fr_profile *profile, uint32_t id, fr_run_totals runs)
{
    const fr_metric *metric = &profile->metrics.at[id];
    uint64_t busy = fr_profile_total(profile, (fr_selection){id, FR_SIDE_HEAD, false}, NULL);
    fr_buffer_text(out, id ? ",\n  {\"name\": " : "\n  {\"name\": ");
    fr_escape_json(out, metric->label);
    fr_json_text(out, "unit", fr_profile_string(profile, metric->unit));
    fr_buffer_text(out, ", \"total\": ");
    fr_json_mean(out, metric, metric->total, runs.count);
    fr_buffer_text(out, ", \"idle\": ");
    fr_json_mean(out, metric, metric->total - busy, runs.count);
    fr_json_count(out, "samples", fr_divide_rounding(metric->count, runs.count));
    fr_json_count(out, "runs", runs.count);
    fr_buffer_text(out, ", \"lowest\": ");
    fr_json_mean(out, metric, runs.low, 1);
    fr_buffer_text(out, ", \"highest\": ");
    fr_json_mean(out, metric, runs.high, 1);
    fr_buffer_char(out, '}');
}

static void write_costs(fr_buffer *out, const fr_profile *profile, const metric_costs *costs, size_t function,
                        bool self)
{
    fr_buffer_text(out, self ? ", \"self\": {" : ", \"total\": {");
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const fr_cost *cost = &costs[i].functions[function];
        fr_buffer_text(out, i > 0 ? ", " : "");
        fr_escape_json(out, profile->metrics.at[i].label);
        fr_buffer_text(out, ": ");
        fr_json_mean(out, &profile->metrics.at[i], self ? cost->self : cost->total, costs[i].runs.count);
    }
    fr_buffer_char(out, '}');
}

static void write_function(fr_buffer *out, const fr_profile *profile, const metric_costs *costs, size_t id)
{
    static const char *const kinds[FR_KIND_COUNT] = {"unknown", "native",  "kernel",  "jit",  "interpreted",
                                                     "inlined", "runtime", "process", "idle", "gc"};
    static const char *const categories[FR_CATEGORY_COUNT] = {"application", "library", "runtime", "gc",
                                                              "kernel",      "idle",    "process"};
    const fr_function *function = &profile->functions.at[id];
    fr_buffer_text(out, id ? ",\n  {" : "\n  {");
    fr_json_function(out, function->name, function);
    fr_json_count(out, "line", function->line);
    fr_json_text(out, "kind", fr_str_of(kinds[function->kind]));
    fr_json_text(out, "category", fr_str_of(categories[function->category]));
    write_costs(out, profile, costs, id, true);
    write_costs(out, profile, costs, id, false);
    fr_buffer_char(out, '}');
}

fr_status fr_write_json(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_profile *profile = report->profile;
    metric_costs *costs = NULL;
    FR_TRY(FR_ARENA_NEW(arena, costs, profile->metrics.count));
    fr_buffer_text(out, "{\"schema\": 1, \"kind\": \"profile\"");
    fr_json_text(out, "metric", profile->metrics.at[report->metric].label);
    fr_buffer_text(out, ",\n \"captures\": ");
    fr_json_captures(out, profile, FR_SIDE_HEAD);
    fr_buffer_text(out, ",\n \"metrics\": [");
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        fr_selection selection = {i, FR_SIDE_HEAD, true};
        FR_TRY(fr_profile_runs(&costs[i].runs, profile, selection));
        FR_TRY(fr_profile_costs(&costs[i].functions, arena, profile, selection, NULL));
        write_metric(out, profile, i, costs[i].runs);
    }
    fr_buffer_text(out, "],\n \"functions\": [");
    for (size_t i = 0; i < profile->functions.count && out->status == FR_OK; i++)
        write_function(out, profile, costs, i);
    fr_buffer_char(out, ']');
    fr_json_messages(out, profile, NULL, 0);
    fr_buffer_text(out, "}\n");
    return out->status;
}
