/* The verdict in one sentence. */
#include "write/words/verdict.h"

#include <math.h>

/* Folded text does not say what it counted, and most of it is from profilers of time. */
static bool measures_time(const fr_verdict_words *words)
{
    const fr_profile *profile = words->report->profile;
    const fr_metric *metric = &profile->metrics.at[words->diff->metric];
    fr_str unit = fr_profile_string(profile, metric->unit);
    return metric->measure == FR_MEASURES_PROCESSOR || metric->measure == FR_MEASURES_WALL ||
           fr_unit_seconds(unit) > 0 ||
           (metric->measure == FR_MEASURES_UNKNOWN && fr_str_is(unit, "samples"));
}

static void add_metric(fr_buffer *out, const fr_verdict_words *words)
{
    fr_code_span(out, fr_metric_title(words->report->profile, words->diff->metric), FR_NAME_LIMIT);
}

/* "4.9% (3.6 to 6.2)", "12% (3.4 MiB)" or "3.4 MiB", for all findings together. */
static void add_net_size(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    fr_figure amount = fr_diff_figure(words->report, diff, fabs(diff->net_delta));
    if (diff->base_total <= 0) {
        fr_buffer_text(out, amount.text);
        return;
    }
    fr_figure range = diff->net_delta > 0 ? fr_figure_range(diff->net_low, diff->net_high, false)
                                          : fr_figure_range(-diff->net_high, fmin(-diff->net_low, 1), false);
    fr_buffer_printf(out, "%s (%s)", fr_figure_percent(fabs(fr_net_change(diff))).text,
                     range.text[0] ? range.text : amount.text);
}

static void add_direction(fr_buffer *out, const fr_verdict_words *words, bool capital)
{
    static const char *const directions[2][2] = {{"faster", "Faster"}, {"slower", "Slower"}};
    bool more = words->diff->net_delta > 0;
    if (measures_time(words)) {
        fr_buffer_printf(out, "%s by ", directions[more][capital]);
    } else {
        add_metric(out, words);
        fr_buffer_text(out, more ? " up by " : " down by ");
    }
    add_net_size(out, words);
}

/* With no line to show, the caller is the next best way to find the place. */
static void add_caller(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_report *report = words->report;
    const fr_finding *first = words->diff->findings.at;
    const fr_source *source = words->sources;
    bool calls_out = source->callee != FR_NONE &&
                     report->profile->functions.at[source->callee].category != FR_CATEGORY_APPLICATION;
    bool names_another = calls_out || first->many_callers || first->caller != FR_NONE ||
                         (first->callee != FR_NONE && first->status == FR_CHANGED) ||
                         (source->function != FR_NONE && source->function != first->function);
    if (first->path_length < 2 || names_another || source->file.size > 0)
        return;
    uint32_t caller = first->path[first->path_length - 2];
    const fr_function *facts = &report->profile->functions.at[caller];
    if (facts->kind != FR_KIND_PROCESS && !(facts->flags & FR_FUNCTION_LOADER))
        fr_word_name(out, ", called from ", report->comparison, caller);
}

static void word_change(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    add_direction(out, words, true);
    fr_buffer_text(out, ": ");
    fr_word_culprit_at(out, words->report, diff->findings.at, words->sources);
    add_caller(out, words);
    if (diff->findings.count > 1)
        fr_buffer_printf(out, ", and %zu more", diff->findings.count - 1);
}

static void add_part(fr_buffer *out, const char *before, const fr_verdict_words *words, size_t index)
{
    const fr_finding *finding = &words->diff->findings.at[index];
    fr_buffer_printf(out, "%s%s in ", before, fr_figure_finding(words->report, words->diff, finding).text);
    fr_word_culprit(out, words->report, finding, &words->sources[index]);
}

static void word_mixed(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    size_t opposite = 0;
    while (opposite + 1 < diff->findings.count &&
           (diff->findings.at[opposite].delta > 0) == (diff->findings.at[0].delta > 0))
        opposite++;
    fr_buffer_text(out, diff->net_delta == 0 ? "Mixed, with no net change" : "Mixed, on balance ");
    if (diff->net_delta != 0)
        add_direction(out, words, false);
    add_part(out, ": ", words, 0);
    add_part(out, "; ", words, opposite);
    if (diff->findings.count > 2)
        fr_buffer_printf(out, "; and %zu more", diff->findings.count - 2);
}

static void word_doubt(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    const char *side = fr_side_name(diff->doubt_side);
    fr_buffer_text(out, "Inconclusive: ");
    switch (diff->doubt) {
    case FR_DOUBT_SYMBOLS_LOST:
        fr_buffer_printf(out, "symbols are missing in %s", side);
        break;
    case FR_DOUBT_EMPTY_SIDE:
        fr_buffer_printf(out, "%s is empty, and the other side has too few samples to tell", side);
        break;
    case FR_DOUBT_NO_WORK:
        fr_buffer_printf(out, "%s did no work", side);
        break;
    case FR_DOUBT_NEAR_MISS:
        fr_buffer_printf(out, "noise may hide %s in ",
                         words->report->compare->fail_over.given ? "a change over the limit"
                                                                 : "a large change");
        fr_word_name(out, "", words->report->comparison, diff->near_miss.function);
        break;
    case FR_DOUBT_TWO_SCALES:
    case FR_DOUBT_NO_SCALE:
        fr_buffer_text(out,
                       "a change in the code cannot be told from one in the machine or the capture's length");
        break;
    case FR_DOUBT_KERNEL:
        fr_buffer_text(out, "only head recorded the kernel, and much of its cost is there");
        break;
    case FR_DOUBT_OVERLONG:
        fr_buffer_text(out, "the dumps differ in length; `--whole-dumps` compares them all the same");
        break;
    case FR_DOUBT_UNFINISHED:
        fr_buffer_text(out, "too many deep stacks differ to test them all; `--focus` narrows the search");
        break;
    default:
        fr_buffer_printf(out, "%sa change under %s would not show",
                         diff->findings.count == 0 ? "nothing was found, but " : "",
                         fr_figure_percent(diff->detectable).text);
    }
}

static void word_no_change(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    fr_figure least = fr_figure_percent(diff->detectable);
    if (diff->evidence == FR_EVIDENCE_EXACT || !measures_time(words)) {
        fr_buffer_text(out, "No change in ");
        add_metric(out, words);
        if (diff->detectable > 0)
            fr_buffer_printf(out, " of %s or more", least.text);
    } else {
        fr_buffer_text(out, "No change beyond noise");
        if (diff->detectable > 0 && diff->near_miss.change == 0)
            fr_buffer_printf(out, "; one of about %s would have shown", least.text);
    }
}

void fr_word_headline(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    if (diff->verdict == FR_INCONCLUSIVE)
        word_doubt(out, words);
    else if (diff->verdict == FR_MIXED)
        word_mixed(out, words);
    else if (diff->findings.count > 0)
        word_change(out, words);
    else
        word_no_change(out, words);
    if (diff->mostly_idle)
        fr_buffer_printf(out, "; busy %s of the time in base, %s in head",
                         fr_figure_percent(diff->sides[FR_SIDE_BASE].busy).text,
                         fr_figure_percent(diff->sides[FR_SIDE_HEAD].busy).text);
}
