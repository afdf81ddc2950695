/* Spots the usual recording mistakes in the figures of the default metric. */
#include "profile/builder.h"

#include "base/text/units.h"
#include "profile/totals.h"

/* With fewer, a function at 10% of the total is known only to within about 6 points. */
enum { ENOUGH_SAMPLES = 100 };
#define MANY_UNKNOWN 0.3
#define MANY_JIT_GAPS 0.05
#define MUCH_INTERPRETING 0.01

typedef struct {
    double total, samples, chainless, unknown, jit_gaps, interpreted;
    bool counted; /* every row has a sample count */
} tally;

/* A linker's symbol, right under its process but for what was inlined into it. */
static bool lacks_call_chain(const fr_profile *profile, uint32_t node)
{
    fr_node leaf = profile->nodes.at[node];
    while (leaf.parent != 0 && profile->frames.at[leaf.frame].kind == FR_KIND_INLINED)
        leaf = profile->nodes.at[leaf.parent];
    return leaf.parent != 0 && profile->frames.at[leaf.frame].style == FR_STYLE_SYMBOL &&
           profile->frames.at[profile->nodes.at[leaf.parent].frame].kind == FR_KIND_PROCESS;
}

static uint32_t flags_of(const fr_profile *profile, uint32_t node)
{
    return node ? profile->functions.at[fr_node_function(profile, node)].flags : 0;
}

static tally tally_rows(const fr_profile *profile, uint32_t metric)
{
    tally sums = {.counted = true};
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        if (row->metric != metric || row->idle)
            continue;
        double value = (double)row->value;
        uint32_t flags = flags_of(profile, row->node);
        uint32_t caller = profile->nodes.at[row->node].parent;
        sums.total += value;
        sums.samples += (double)row->count;
        sums.counted &= row->count > 0;
        sums.chainless += lacks_call_chain(profile, row->node) ? value : 0;
        sums.interpreted += flags_of(profile, caller) & FR_FUNCTION_V8_INTERPRETER ? value : 0;
        sums.unknown += flags & FR_FUNCTION_UNRESOLVED ? value : 0;
        sums.jit_gaps += flags & FR_FUNCTION_JIT_GAP ? value : 0;
    }
    return sums;
}

/* `figure` goes between the two texts. */
static fr_status advise(fr_profile *profile, const char *before, fr_figure figure, const char *after)
{
    fr_buffer text = {0};
    fr_str kept = {0};
    fr_buffer_printf(&text, "%s%s%s", before, figure.text, after);
    return fr_arena_keep(&profile->arena, &kept, &text) ?: FR_PUSH(profile->advice, kept);
}

static fr_status advise_on_figures(fr_profile *profile)
{
    bool filtered = fr_profile_is_filtered(profile);
    uint32_t id = fr_profile_default_metric(profile);
    const fr_metric *metric = &profile->metrics.at[id];
    tally sums = tally_rows(profile, id);
    fr_str unit = fr_profile_string(profile, metric->unit);
    /* The readers of allocation dumps know better what would help, and say so themselves. */
    if (sums.total == 0 || metric->nature == FR_EXACT || fr_metric_is_memory(metric) ||
        fr_str_is(unit, "bytes"))
        return FR_OK;

    /* Where some samples have a chain, the reader can tell why the others lack one. */
    if (!filtered && sums.chainless == sums.total)
        FR_TRY(advise(profile, "", fr_figure_percent(sums.chainless / sums.total),
                      " of the samples have no call chain; have the profiler record it, as `perf record -g` "
                      "does, and build with -fno-omit-frame-pointer or record with `--call-graph dwarf`"));
    if (sums.jit_gaps > MANY_JIT_GAPS * sums.total)
        FR_TRY(advise(
            profile, "", fr_figure_percent(sums.jit_gaps / sums.total),
            " of the samples end in JIT code that has no name; have the runtime write /tmp/perf-PID.map "
            "(`node --perf-basic-prof`, `java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit`), and "
            "pass it with --perf-map if "
            "perf cannot see it"));
    if (sums.interpreted > MUCH_INTERPRETING * sums.total)
        FR_TRY(advise(
            profile, "", fr_figure_percent(sums.interpreted / sums.total),
            " of the samples are in interpreted JavaScript, which shows only as InterpreterEntryTrampoline; "
            "start Node with --interpreted-frames-native-stack to see its names"));
    if (sums.unknown - sums.jit_gaps > MANY_UNKNOWN * sums.total)
        FR_TRY(advise(
            profile, "", fr_figure_percent(sums.unknown / sums.total),
            " of the samples end in [unknown] frames; keep the binaries unstripped or install their debug "
            "symbols, and resolve names on the machine that recorded"));

    double samples = sums.counted ? sums.samples : fr_metric_amount(metric, sums.total);
    bool known = sums.counted || (metric->scale == 0 && fr_str_is(unit, "samples"));
    if (known && samples < ENOUGH_SAMPLES)
        FR_TRY(advise(profile, "with only ", fr_figure_amount(samples, FR_STR("samples")),
                      " the widths are rough; record for longer or at a higher rate"));
    return FR_OK;
}

static bool mixes_unlike_captures(const fr_profile *profile)
{
    const fr_capture *captures = profile->captures.at;
    for (size_t i = 1; i < profile->captures.count && profile->metrics.count > 1; i++) {
        if (captures[i].run == captures[i - 1].run && captures[i].format != captures[i - 1].format)
            return true;
    }
    return false;
}

fr_status fr_derive_advice(fr_profile *profile)
{
    bool *said = NULL;
    FR_TRY(FR_ARENA_NEW(&profile->arena, said, profile->strings.list.count));
    for (size_t i = 0; i < profile->messages.count; i++) {
        const fr_message *message = &profile->messages.at[i];
        if (message->level == FR_ADVICE && !said[message->text]) {
            said[message->text] = true;
            FR_TRY(FR_PUSH(profile->advice, fr_profile_string(profile, message->text)));
        }
    }
    if (mixes_unlike_captures(profile))
        FR_TRY(FR_PUSH(profile->advice, FR_STR("the captures are of different formats, and only like metrics "
                                               "add up; `info` lists the metrics, and --metric picks one")));
    return profile->metrics.count > 0 ? advise_on_figures(profile) : FR_OK;
}
