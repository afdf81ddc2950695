/* The JSON of a comparison. docs/json.md lists the fields. */
#include "base/text/escape.h"
#include "write/data/json.h"

#include <math.h>

static const fr_side sides_in_order[] = {FR_SIDE_BASE, FR_SIDE_HEAD};

static void add_findings(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    fr_buffer_text(out, ",\n \"findings\": [");
    for (size_t i = 0; i < diff->findings.count; i++) {
        fr_buffer_text(out, i ? ",\n  {" : "\n  {");
        fr_json_finding(out, words->report, &diff->findings.at[i], &words->sources[i]);
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
}

static void add_totals(fr_buffer *out, const fr_comparison *comparison)
{
    static const char *const names[] = {
        [FR_TOTAL_CPU] = "cpu", [FR_TOTAL_ELAPSED] = "elapsed", [FR_TOTAL_PEAK_MEMORY] = "peak_memory"};
    fr_buffer_text(out, ",\n \"totals\": [");
    for (size_t i = 0; i < comparison->total_count; i++) {
        const fr_total *total = &comparison->totals[i];
        fr_buffer_printf(out, "%s\n  {\"name\": \"%s\", \"unit\": \"%s\"", i ? "," : "", names[total->kind],
                         fr_total_unit(total->kind));
        fr_json_amount(out, "base", round(total->base));
        fr_json_amount(out, "head", round(total->head));
        fr_json_fraction(out, "change", total->change);
        fr_json_fraction(out, "low", total->low);
        fr_json_fraction(out, "high", total->high);
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
}

static void add_cost(fr_buffer *out, const char *before, const fr_report *report, fr_side side, uint64_t sum)
{
    const fr_diff *diff = report->comparison->chosen;
    fr_buffer_text(out, before);
    fr_json_mean(out, &report->profile->metrics.at[diff->metric], sum, diff->sides[side].runs);
}

static void add_side(fr_buffer *out, const fr_report *report, fr_side side)
{
    const fr_diff *diff = report->comparison->chosen;
    const fr_side_facts *facts = &diff->sides[side];
    fr_buffer_printf(out, ",\n \"%s\": {\"captures\": ", fr_side_name(side));
    fr_json_captures(out, report->profile, side);
    add_cost(out, ", \"total\": ", report, side,
             fr_profile_total(report->profile, (fr_selection){diff->metric, side}, NULL));
    fr_json_amount(out, "runs", facts->runs);
    fr_json_amount(out, "samples", round(facts->samples));
    fr_json_fraction(out, "busy", facts->busy);
    fr_json_fraction(out, "unresolved", facts->unresolved_frames);
    fr_json_fraction(out, "unresolved_leaves", facts->unresolved_leaves);
    fr_buffer_char(out, '}');
}

static fr_status add_functions(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    const fr_profile *profile = report->profile;
    const fr_comparison *comparison = report->comparison;
    fr_cost *costs[2] = {NULL, NULL};
    for (size_t i = 0; i < 2; i++) {
        fr_selection selection = {comparison->chosen->metric, sides_in_order[i], .with_idle = true};
        FR_TRY(fr_profile_costs(&costs[i], arena, profile, selection, comparison->match));
    }
    const char *separator = "\n  {";
    fr_buffer_text(out, ",\n \"functions\": [");
    for (uint32_t function = 0; function < profile->functions.count; function++) {
        if (comparison->match[function] != function)
            continue;
        fr_buffer_text(out, separator);
        separator = ",\n  {";
        fr_json_function(out, comparison->names[function], &profile->functions.at[function]);
        for (size_t i = 0; i < 2; i++) {
            add_cost(out, i ? ", \"head\": {\"self\": " : ", \"base\": {\"self\": ", report,
                     sides_in_order[i], costs[i][function].self);
            add_cost(out, ", \"total\": ", report, sides_in_order[i], costs[i][function].total);
            fr_buffer_char(out, '}');
        }
        fr_buffer_char(out, '}');
    }
    fr_buffer_char(out, ']');
    return FR_OK;
}

fr_status fr_write_diff_json(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    static const char *const evidence[] = {[FR_EVIDENCE_ASSUMED] = "assumed",
                                           [FR_EVIDENCE_MEASURED] = "measured",
                                           [FR_EVIDENCE_EXACT] = "exact"};
    const fr_profile *profile = report->profile;
    const fr_diff *diff = report->comparison->chosen;
    const fr_metric *metric = &profile->metrics.at[diff->metric];
    fr_verdict_words words;
    FR_TRY(fr_word_verdict(&words, arena, report, diff));
    fr_buffer_text(out, "{\"schema\": 1, \"kind\": \"diff\"");
    fr_json_text(out, "metric", metric->label);
    fr_json_text(out, "unit", fr_profile_string(profile, metric->unit));
    fr_json_switch(out, "gate_failed", diff->gate_failed);
    fr_json_text(out, "evidence", fr_str_of(evidence[diff->evidence]));
    fr_json_verdict(out, &words);
    add_findings(out, &words);
    add_totals(out, report->comparison);
    add_side(out, report, FR_SIDE_BASE);
    add_side(out, report, FR_SIDE_HEAD);
    FR_TRY(add_functions(out, report, arena));
    fr_json_messages(out, profile, words.remarks, words.caution_count);
    fr_buffer_text(out, "}\n");
    return out->status;
}
