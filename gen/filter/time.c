/* --time FROM..TO. Each run has its own clock, and starts at its first sample. */
#include "filter/plan.h"

#include "base/number.h"

fr_status fr_time_range_parse(fr_time_range *out, const char *text, fr_error *error)
{
    *out = (fr_time_range){0, UINT64_MAX};
    if (!text)
        return FR_OK;
    fr_str whole = fr_str_of(text);
    size_t dots = fr_str_find(whole, "..");
    fr_str from = fr_str_take(whole, dots);
    fr_str to = fr_str_skip(whole, from.size + 2);
    if (dots == FR_NOT_FOUND || whole.size == 2 || (from.size && !fr_parse_duration(&out->from_ns, from)) ||
        (to.size && !fr_parse_duration(&out->to_ns, to)))
        return FR_FAIL(
            error, FR_BAD_USAGE,
            "--time: expected FROM..TO with units (ns, us, ms, s, m or h), such as 2s..10s, 500ms.. "
            "or ..1m, not '%.300s'",
            text);
    if (out->from_ns >= out->to_ns)
        return FR_FAIL(error, FR_BAD_USAGE, "--time: '%.300s' does not end after it starts", text);
    return FR_OK;
}

static uint32_t run_of(const fr_profile *profile, const fr_moment *moment)
{
    return fr_row_run(profile, &profile->rows.at[moment->row]);
}

static fr_status refuse_untimed(const fr_filter_plan *plan, uint32_t run)
{
    fr_str file = FR_STR("the capture");
    for (size_t i = plan->from->captures.count; i-- > 0;) {
        if (plan->from->captures.at[i].run == run)
            file = fr_profile_string(plan->from, plan->from->captures.at[i].file);
    }
    return FR_FAIL(plan->error, FR_BAD_INPUT,
                   "%.*s: --time needs the time of each sample, which this capture does not have; record in "
                   "a format that has times",
                   FR_STR_ARG(file));
}

fr_status fr_filter_plan_time(fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    if (!plan->options->time)
        return FR_OK;
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->first_tick, from->runs.count));
    for (size_t run = 0; run < from->runs.count; run++)
        plan->first_tick[run] = UINT64_MAX;
    for (size_t i = from->timeline.count; i-- > 0;)
        plan->first_tick[run_of(from, &from->timeline.at[i])] = from->timeline.at[i].tick;
    for (size_t i = 0; i < from->rows.count; i++) {
        uint32_t run = fr_row_run(from, &from->rows.at[i]);
        if (plan->takes[run] && (plan->first_tick[run] == UINT64_MAX || from->runs.at[run].order_only))
            return refuse_untimed(plan, run);
    }
    return FR_OK;
}

static uint64_t offset_ns(const fr_filter_plan *plan, const fr_moment *moment)
{
    return (moment->tick - plan->first_tick[run_of(plan->from, moment)]) << plan->from->tick_shift;
}

bool fr_filter_keeps_moment(const fr_filter_plan *plan, const fr_moment *moment)
{
    if (!plan->options->time)
        return true;
    uint64_t offset = offset_ns(plan, moment);
    return offset >= plan->range.from_ns && offset < plan->range.to_ns;
}

uint64_t fr_filter_time_span_ns(const fr_filter_plan *plan, fr_side side)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < plan->from->timeline.count; i++) {
        const fr_moment *moment = &plan->from->timeline.at[i];
        if (plan->from->runs.at[run_of(plan->from, moment)].side == side)
            longest = FR_MAX(longest, offset_ns(plan, moment));
    }
    return longest;
}
