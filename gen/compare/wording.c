/* The verdict in one sentence. */
#include "compare/wording.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "compare/study.h"

#include <stdio.h>

static size_t longest_backticks(fr_str text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.at[i] == '`' ? run + 1 : 0;
        longest = FR_MAX(longest, run);
    }
    return longest;
}

static void add_fence(fr_buffer *out, size_t length)
{
    while (length-- > 0)
        fr_buffer_char(out, '`');
}

void fr_code_span(fr_buffer *out, fr_str text, size_t limit)
{
    fr_str end = {0};
    size_t length = fr_utf8_length(text);
    if (length > limit) {
        end = fr_str_skip(text, fr_utf8_take(text, length - limit / 3).size);
        text = fr_utf8_take(text, limit - limit / 3 - 1);
    }
    if (text.size == 0)
        text = FR_STR(" ");
    size_t fence = 1 + FR_MAX(longest_backticks(text), longest_backticks(end));
    /* A parser takes one space off each end, if both have one. */
    const char *pad = fence > 1 || (text.size > 1 && text.at[0] == ' ') ? " " : "";
    add_fence(out, fence);
    fr_buffer_text(out, pad);
    fr_escape_plain(out, text);
    fr_buffer_text(out, length > limit ? "\xE2\x80\xA6" : "");
    fr_escape_plain(out, end);
    fr_buffer_text(out, pad);
    add_fence(out, fence);
}

fr_figure fr_metric_figure(const fr_profile *profile, uint32_t metric, double amount)
{
    fr_str unit = fr_profile_string(profile, profile->metrics.at[metric].unit);
    bool plain = fr_str_is(unit, "bytes/minute") || (unit.size <= 20 && fr_str_all(unit, fr_is_letter));
    return fr_figure_amount(fabs(amount) >= 100 ? round(amount) : amount, plain ? unit : FR_STR(""));
}

fr_figure fr_diff_figure(const fr_profile *profile, const fr_diff *diff, double amount)
{
    return diff->periods ? fr_figure_count(round(amount)) : fr_metric_figure(profile, diff->metric, amount);
}

static fr_figure with_sign(fr_figure figure, double value)
{
    fr_figure out;
    (void)snprintf(out.text, sizeof out.text, "%s%.90s", value > 0 ? "+" : value < 0 ? "-" : "", figure.text);
    return out;
}

fr_figure fr_figure_change(double fraction)
{
    return with_sign(fr_figure_percent(fabs(fraction)), fraction);
}

static fr_figure interval(double low, double high, bool signs)
{
    fr_figure out = {""};
    int decimals = fmax(fabs(low), fabs(high)) < 0.01 ? 2 : 1;
    if (low < high)
        (void)snprintf(out.text, sizeof out.text, signs ? "%+.*f to %+.*f" : "%.*f to %.*f", decimals,
                       low * 100, decimals, high * 100);
    return out;
}

fr_figure fr_figure_interval(const fr_finding *finding)
{
    return interval(finding->low, finding->high, true);
}

fr_figure fr_figure_finding(const fr_profile *profile, const fr_diff *diff, const fr_finding *finding)
{
    if (isnan(finding->change))
        return with_sign(fr_diff_figure(profile, diff, fabs(finding->delta)), finding->delta);
    return fr_figure_change(finding->change);
}

static void add_name(fr_buffer *out, const char *before, const fr_comparison *comparison, uint32_t function)
{
    fr_buffer_text(out, before);
    fr_code_span(out, comparison->names[function], FR_NAME_LIMIT);
}

void fr_word_culprit(fr_buffer *out, const fr_comparison *comparison, const fr_finding *finding)
{
    static const char *const statuses[] = {
        [FR_CHANGED] = "", [FR_APPEARED] = " (new)", [FR_REMOVED] = " (removed)"};
    if (finding->function == FR_NONE) {
        fr_buffer_text(out, "the whole program");
        return;
    }
    add_name(out, "", comparison, finding->function);
    fr_buffer_text(out, statuses[finding->status]);
    if (finding->callee != FR_NONE && finding->status == FR_CHANGED)
        add_name(out, ", in its calls to ", comparison, finding->callee);
    if (finding->caller != FR_NONE)
        add_name(out, ", only when called from ", comparison, finding->caller);
}

void fr_word_rename(fr_buffer *out, const fr_comparison *comparison, fr_rename rename)
{
    add_name(out, "", comparison, rename.base);
    add_name(out, " was taken to be renamed ", comparison, rename.head);
    fr_buffer_char(out, '.');
}

void fr_word_gate(fr_buffer *out, const fr_profile *profile, const fr_diff *diff,
                  const fr_compare_options *options)
{
    fr_threshold gate = options->fail_over;
    if (diff->verdict == FR_INCONCLUSIVE) {
        fr_buffer_text(out, diff->gate_failed ? "The gate failed: the verdict is inconclusive.\n" : "");
    } else if (gate.given) {
        fr_finding net = {.delta = diff->net_delta, .change = NAN};
        if (!gate.in_bytes && diff->base_total > 0)
            net.change = diff->net_delta / diff->base_total;
        fr_figure limit =
            gate.in_bytes ? fr_diff_figure(profile, diff, gate.amount) : fr_figure_percent(gate.amount);
        fr_buffer_printf(out, "The gate %s: the findings add up to %s, and the limit is %s.\n",
                         diff->gate_failed ? "failed" : "passed", fr_figure_finding(profile, diff, &net).text,
                         limit.text);
    }
}

static bool measures_time(const fr_study *study)
{
    static const char *const names[] = {"samples", "cycles", "cpu-cycles", "cpu-clock", "task-clock"};
    const fr_metric *metric = fr_study_metric(study);
    return fr_unit_seconds(fr_profile_string(study->profile, metric->unit)) > 0 ||
           fr_str_is_any(fr_profile_string(study->profile, metric->name), names, FR_LENGTH(names));
}

/* "4.9% (3.6 to 6.2)", "12% (3.4 MiB)" or "3.4 MiB", for all findings together. */
static void add_net_size(fr_buffer *out, const fr_study *study)
{
    const fr_diff *diff = study->diff;
    fr_figure amount = fr_diff_figure(study->profile, diff, fabs(diff->net_delta));
    if (diff->base_total <= 0) {
        fr_buffer_text(out, amount.text);
        return;
    }
    double margin = 0;
    for (size_t i = 0; i < diff->findings.count; i++)
        margin = hypot(margin, diff->findings.at[i].high - diff->findings.at[i].change);
    double size = fabs(diff->net_delta) / diff->base_total;
    fr_figure range =
        interval(size - margin, diff->net_delta < 0 ? fmin(size + margin, 1) : size + margin, false);
    fr_buffer_printf(out, "%s (%s)", fr_figure_percent(size).text, range.text[0] ? range.text : amount.text);
}

static void add_direction(fr_buffer *out, const fr_study *study, bool capital)
{
    static const char *const words[2][2] = {{"faster", "Faster"}, {"slower", "Slower"}};
    bool more = study->diff->net_delta > 0;
    if (measures_time(study)) {
        fr_buffer_printf(out, "%s by ", words[more][capital]);
    } else {
        fr_code_span(out, fr_metric_title(study->profile, study->diff->metric), FR_NAME_LIMIT);
        fr_buffer_text(out, more ? " up by " : " down by ");
    }
    add_net_size(out, study);
}

static void word_change(fr_buffer *out, const fr_study *study)
{
    const fr_diff *diff = study->diff;
    const fr_comparison *comparison = study->ground->comparison;
    const fr_finding *first = diff->findings.at;
    add_direction(out, study, true);
    fr_buffer_text(out, ": ");
    fr_word_culprit(out, comparison, first);
    if (first->path_length > 1 && first->caller == FR_NONE &&
        (first->callee == FR_NONE || first->status != FR_CHANGED)) {
        uint32_t caller = first->path[first->path_length - 2];
        if (fr_study_function(study, caller)->kind != FR_KIND_PROCESS)
            add_name(out, ", called from ", comparison, caller);
    }
    if (diff->findings.count > 1)
        fr_buffer_printf(out, ", and %zu more", diff->findings.count - 1);
}

static void word_mixed(fr_buffer *out, const fr_study *study)
{
    const fr_diff *diff = study->diff;
    const fr_finding *first = diff->findings.at;
    const fr_finding *opposite = first;
    while ((opposite->delta > 0) == (first->delta > 0))
        opposite++;
    fr_buffer_text(out, diff->net_delta == 0 ? "Mixed, with no net change" : "Mixed, on balance ");
    if (diff->net_delta != 0)
        add_direction(out, study, false);
    fr_buffer_printf(out, ": %s in ", fr_figure_finding(study->profile, diff, first).text);
    fr_word_culprit(out, study->ground->comparison, first);
    fr_buffer_printf(out, "; %s in ", fr_figure_finding(study->profile, diff, opposite).text);
    fr_word_culprit(out, study->ground->comparison, opposite);
    if (diff->findings.count > 2)
        fr_buffer_printf(out, "; and %zu more", diff->findings.count - 2);
}

static void word_no_change(fr_buffer *out, const fr_study *study)
{
    const fr_diff *diff = study->diff;
    fr_figure least = fr_figure_percent(diff->detectable);
    if (study->symbols_lost) {
        fr_buffer_printf(out, "Inconclusive: symbols are missing in %s",
                         study->symbols_lost_in == FR_SIDE_HEAD ? "head" : "base");
    } else if (diff->verdict == FR_INCONCLUSIVE) {
        bool no_work = diff->base_total <= 0 || diff->head_total <= 0;
        if (fr_too_little_against_nothing(study))
            fr_buffer_printf(out, "Inconclusive: %s is empty, and the other side has too few samples to tell",
                             diff->base_total <= 0 ? "base" : "head");
        else if (no_work)
            fr_buffer_printf(out, "Inconclusive: %s did no work", diff->base_total <= 0 ? "base" : "head");
        else if (study->near_miss.delta > fr_gate_value(study))
            add_name(out, "Inconclusive: noise may hide a change over the limit in ",
                     study->ground->comparison, study->near_miss.function);
        else
            fr_buffer_printf(out, "Inconclusive: nothing was found, but a change under %s would not show",
                             least.text);
    } else if (study->exact || !measures_time(study)) {
        fr_buffer_text(out, "No change in ");
        fr_code_span(out, fr_metric_title(study->profile, study->diff->metric), FR_NAME_LIMIT);
        if (diff->detectable > 0)
            fr_buffer_printf(out, " of %s or more", least.text);
    } else {
        fr_buffer_text(out, "No change beyond noise");
        if (diff->detectable > 0 && study->near_miss.delta == 0)
            fr_buffer_printf(out, "; one of about %s would have shown", least.text);
    }
}

fr_status fr_keep_sentence(fr_str *out, fr_study *study, fr_buffer *text)
{
    return fr_arena_keep(&study->ground->comparison->arena, out, text);
}

fr_status fr_word_headline(fr_study *study)
{
    fr_diff *diff = study->diff;
    fr_buffer text = {0};
    if (diff->verdict == FR_MIXED)
        word_mixed(&text, study);
    else if (diff->findings.count > 0)
        word_change(&text, study);
    else
        word_no_change(&text, study);
    if (study->live)
        fr_buffer_printf(&text, "; busy %s to %s", fr_figure_percent(diff->sides[FR_SIDE_BASE].busy).text,
                         fr_figure_percent(diff->sides[FR_SIDE_HEAD].busy).text);
    return fr_keep_sentence(&diff->headline, study, &text);
}
