/* What a reader should know beside the verdict: how its figures came about, and what it could not see. Each
 * function here writes one remark, or nothing. */
#include "write/words/verdict.h"

#include <math.h>

/* Advice on recording more aims at no coarser result than this. */
static const double USEFUL_CHANGE = 0.05;
/* Smaller differences and shares are not worth a sentence. */
static const double NOTABLE_SPEED = 0.02, NOTABLE_INTERRUPTS = 0.04, NOTABLE_REST = 0.001;

static const fr_finding *whole_program_finding(const fr_diff *diff)
{
    for (size_t i = 0; i < diff->findings.count; i++) {
        if (diff->findings.at[i].function == FR_NONE)
            return &diff->findings.at[i];
    }
    return NULL;
}

static bool was_compared(const fr_diff *diff)
{
    return diff->doubt != FR_DOUBT_SYMBOLS_LOST && diff->doubt != FR_DOUBT_NO_WORK && !diff->empty_side &&
           !diff->no_stacks;
}

/* Leads from the totals as they were recorded to the headline's figure. */
static void total_change(fr_buffer *out, const fr_verdict_words *words)
{
    static const char *const reasons[] = {[FR_BASIS_SCALED] =
                                              "to cancel the machine's speed and the capture's length",
                                          [FR_BASIS_ABSOLUTE] = "to compare with base's",
                                          [FR_BASIS_RATE] = "to compare costs per second",
                                          [FR_BASIS_SHARE] = "to compare costs as parts of the whole",
                                          [FR_BASIS_PER] = "to compare costs per unit of work"};
    const fr_report *report = words->report;
    const fr_diff *diff = words->diff;
    if (diff->no_stacks) {
        fr_buffer_text(
            out, "No stacks were recorded, so only whole runs were compared, and no function is named.");
        return;
    }
    fr_buffer_printf(out, "In total, %s in base and %s in head%s",
                     fr_diff_figure(report, diff, diff->base_total).text,
                     fr_diff_figure(report, diff, diff->head_total).text,
                     report->profile->runs.count > 2 ? " per run" : "");
    if (diff->base_total > 0)
        fr_buffer_printf(out, " (%s)", fr_figure_change(diff->head_total / diff->base_total - 1).text);
    fr_buffer_text(out, diff->has_idle ? ", without idle time." : ".");
    if (diff->base_total <= 0)
        return;
    double rescaled = diff->head_total * diff->scale / diff->base_total - 1;
    if (fr_is_rescaled(diff)) {
        fr_buffer_printf(out, " Head is rescaled by %.4g %s", diff->scale, reasons[diff->basis]);
        if (diff->basis != FR_BASIS_SHARE)
            fr_buffer_printf(out, ", which makes that %s", fr_figure_change(rescaled).text);
        fr_buffer_char(out, '.');
    }
    if (diff->findings.count > 0 && fabs(rescaled - fr_net_change(diff)) >= NOTABLE_REST)
        fr_buffer_printf(out, " The verdict and the gate count only the findings, %s; the rest is %s.",
                         fr_figure_change(fr_net_change(diff)).text,
                         diff->evidence == FR_EVIDENCE_EXACT ? "in smaller changes"
                                                             : "noise, or changes too small to tell from it");
}

static void noise_assumed(fr_buffer *out, const fr_verdict_words *words)
{
    if (words->diff->evidence == FR_EVIDENCE_ASSUMED && was_compared(words->diff))
        fr_buffer_text(out, "The noise was assumed. To measure it, run `flamereport bench BASE HEAD -- "
                            "COMMAND`, or give several runs to `--base` and `--head`.");
}

static void runs_pinned(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_profile *profile = words->report->profile;
    bool together = false;
    for (size_t i = 0; i < profile->runs.count; i++)
        together |= profile->runs.at[i].together;
    if (together)
        fr_buffer_text(out, "The sides ran together, pinned to one core. Waiting does not show that way, and "
                            "a runtime may choose another garbage collector there.");
}

static void odd_base(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_finding *odd = &words->diff->odd_base;
    if (odd->change == 0)
        return;
    fr_word_name(out, "", words->report->comparison, odd->function);
    fr_buffer_printf(out,
                     " differs from base by %s of the total. That is no finding: head agrees with the "
                     "history, and base is the odd one out.",
                     fr_figure_change(odd->change).text);
}

static void slow_start(fr_buffer *out, const fr_verdict_words *words)
{
    if (words->diff->loading.change != 0)
        fr_buffer_printf(
            out,
            "Loading code changed by %s of the total. That is no finding, as a cold disk can do as "
            "much. `flamereport bench` warms both sides up, and can tell.",
            fr_figure_change(words->diff->loading.change).text);
}

static void noise_measured(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    uint32_t base = diff->sides[FR_SIDE_BASE].runs;
    uint32_t head = diff->sides[FR_SIDE_HEAD].runs;
    if (diff->evidence != FR_EVIDENCE_MEASURED)
        return;
    fr_buffer_text(out, "The noise was measured on ");
    if (diff->pairs > 1)
        fr_buffer_printf(out, "%u pairs of runs", diff->pairs);
    else if (base + head > 2)
        fr_buffer_printf(out, "%u run%s of base and %u of head", base, base == 1 ? "" : "s", head);
    if (diff->history_used > 0)
        fr_buffer_printf(out, "%s%u point%s of history", base + head > 2 ? ", and " : "", diff->history_used,
                         diff->history_used == 1 ? "" : "s");
    fr_buffer_char(out, '.');
}

static void even_change(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    const fr_finding *whole = whole_program_finding(diff);
    if (whole && whole->whole == FR_WHOLE_ELAPSED) {
        fr_buffer_text(out, "The elapsed time changed by more than the processor time explains. Look for "
                            "waiting: a sleep, a lock, input or output.");
        return;
    }
    if (diff->no_stacks)
        return;
    if (whole && whole->whole == FR_WHOLE_CPU) {
        fr_buffer_text(out, "The processor time changed by more than any one function explains. Look for "
                            "what all the code shares, such as compiler flags or the runtime's version.");
        return;
    }
    if (diff->basis != FR_BASIS_SCALED || diff->doubt == FR_DOUBT_TWO_SCALES ||
        diff->doubt == FR_DOUBT_NO_SCALE || diff->empty_side ||
        (fabs(diff->speed - 1) < NOTABLE_SPEED && !whole))
        return;
    fr_buffer_printf(out, "Most functions cost %s %s in head. ",
                     fr_figure_percent(fabs(diff->speed - 1)).text, diff->speed > 1 ? "more" : "less");
    if (whole)
        fr_buffer_printf(out,
                         "The runs agree on it, so it is a finding, provided that both sides had the same %s "
                         "on the same machine.",
                         diff->mostly_idle ? "load" : "work");
    else if (diff->evidence == FR_EVIDENCE_MEASURED)
        fr_buffer_text(out, "The runs do not show that to be more than chance, so it was cancelled.");
    else
        fr_buffer_text(out, "That was cancelled as machine speed, duration or sampling rate: only repeated "
                            "runs can tell it from a change in all the code.");
}

static void add_samples(fr_buffer *out, const char *before, const fr_side_facts *side)
{
    fr_buffer_text(out, before);
    if (side->runs > 1)
        fr_buffer_printf(out, "%u runs of ", side->runs);
    fr_buffer_text(out, fr_figure_count(round(side->samples)).text);
}

/* Counting noise falls with the square root of the samples. */
static void sensitivity(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    if (isnan(diff->sides[FR_SIDE_BASE].samples) || !(diff->detectable > 0) || !was_compared(diff))
        return;
    add_samples(out, "With ", &diff->sides[FR_SIDE_BASE]);
    add_samples(out, " samples against ", &diff->sides[FR_SIDE_HEAD]);
    fr_buffer_printf(out, ", a change in one function shows from about %s of the total.",
                     fr_figure_percent(diff->detectable).text);
    if (diff->detectable <= diff->min_change * 1.001) {
        fr_buffer_text(out, " That is the minimum; `--min-change` lowers it.");
        return;
    }
    double wanted = fmax(fmin(diff->detectable / 2, USEFUL_CHANGE), diff->min_change);
    double gate = fr_gate_fraction(words);
    if (gate < diff->detectable && gate > 0)
        wanted = gate;
    const fr_side_facts *fewer = &diff->sides[diff->sides[1].runs < diff->sides[0].runs];
    double runs = ceil(pow(diff->detectable / wanted, 2) * fewer->runs - 1e-9);
    fr_buffer_printf(out, " About %s such runs a side, or %s samples, would show %s.",
                     fr_figure_count(runs).text, fr_figure_count(runs * round(fewer->samples)).text,
                     fr_figure_percent(wanted).text);
}

static void periods(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    if (words->report->profile->metrics.at[diff->metric].holds_periods)
        fr_buffer_printf(out,
                         "The weights look like periods, not counts: one sample was taken to weigh %s in "
                         "base and %s in head.",
                         fr_figure_count(diff->sides[FR_SIDE_BASE].period).text,
                         fr_figure_count(diff->sides[FR_SIDE_HEAD].period).text);
}

static void unresolved(fr_buffer *out, const fr_verdict_words *words)
{
    const fr_diff *diff = words->diff;
    if (diff->doubt != FR_DOUBT_SYMBOLS_LOST &&
        diff->sides[0].unresolved_frames + diff->sides[1].unresolved_frames > 0)
        fr_word_unresolved(out, diff);
}

static void interrupts(fr_buffer *out, const fr_verdict_words *words)
{
    double base = words->diff->sides[FR_SIDE_BASE].interrupts;
    double head = words->diff->sides[FR_SIDE_HEAD].interrupts;
    if (base + head >= NOTABLE_INTERRUPTS)
        fr_buffer_printf(
            out, "Interrupts took %s of base and %s of head. They are in the totals, but were not tested.",
            fr_figure_percent(base).text, fr_figure_percent(head).text);
}

static fr_status add_renames(fr_verdict_words *words, fr_arena *arena)
{
    const fr_diff *diff = words->diff;
    size_t shown = FR_MIN(diff->renames.count, FR_MOST_RENAMES);
    for (size_t i = 0; i < shown; i++) {
        fr_buffer text = {0};
        fr_word_name(&text, "", words->report->comparison, diff->renames.at[i].base);
        fr_word_name(&text, " was taken to be renamed ", words->report->comparison, diff->renames.at[i].head);
        fr_buffer_char(&text, '.');
        if (i + 1 == shown && diff->renames.count > shown)
            fr_buffer_printf(&text, " The JSON lists %zu more renames.", diff->renames.count - shown);
        FR_TRY(fr_arena_keep(arena, &words->remarks[words->remark_count++], &text));
    }
    return FR_OK;
}

fr_status fr_word_remarks(fr_verdict_words *words, fr_arena *arena)
{
    static fr_remark_fn *const in_view[] = {total_change, noise_assumed, runs_pinned, odd_base, slow_start};
    static fr_remark_fn *const method[] = {noise_measured, even_change, sensitivity,
                                           periods,        unresolved,  interrupts};
    FR_TRY(fr_add_remarks(words, arena, in_view, FR_LENGTH(in_view)));
    words->in_view_end = words->remark_count;
    FR_TRY(fr_add_remarks(words, arena, method, FR_LENGTH(method)));
    return add_renames(words, arena);
}
