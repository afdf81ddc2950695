/* The filters as settings of the runs that they were applied to. */
#include "filter/plan.h"

#include "base/text/text.h"
#include "profile/build.h"
#include "symbols/symbols.h"

typedef struct {
    fr_setting_name name;
    fr_str value;
} given_filter;

typedef struct {
    FR_VEC(given_filter) list;
    fr_arena arena;
} given_filters;

static fr_texts one_or_none(const char **value)
{
    return (fr_texts){value, *value != NULL};
}

static fr_status list_filters(given_filters *out, fr_filter_options options)
{
    const char *switches[] = {options.fold_recursion ? "" : NULL, options.merge_variants ? "" : NULL};
    const fr_texts values[FR_FILTER_SETTINGS] = {options.processes,
                                                 options.threads,
                                                 options.focus,
                                                 options.ignore,
                                                 options.hide,
                                                 options.hide_module,
                                                 one_or_none(&options.thread_mode),
                                                 one_or_none(&options.group_by),
                                                 one_or_none(&options.time),
                                                 one_or_none(&switches[0]),
                                                 one_or_none(&switches[1])};
    for (fr_setting_name name = 0; name < FR_FILTER_SETTINGS; name++) {
        for (size_t i = 0; i < values[name].count; i++) {
            fr_str value = fr_str_of(values[name].at[i]);
            FR_TRY(fr_text_redact(&value, &out->arena));
            FR_TRY(FR_PUSH(out->list, (given_filter){name, value}));
        }
    }
    return FR_OK;
}

static void free_filters(given_filters *given)
{
    fr_free(given->list.at);
    fr_arena_free(&given->arena);
}

static bool is_given(const given_filters *given, const fr_profile *profile, const fr_setting *setting)
{
    for (size_t i = 0; i < given->list.count; i++) {
        if (given->list.at[i].name == setting->name &&
            fr_str_equal(given->list.at[i].value, fr_profile_string(profile, setting->value)))
            return true;
    }
    return false;
}

/* Whether the stored settings are just the given ones from `first` up to `end`. */
static bool are_given(const given_filters *given, fr_settings stored, fr_setting_name first,
                      fr_setting_name end)
{
    bool same = true;
    for (size_t i = 0; i < stored.count; i++)
        same &= is_given(given, stored.profile, &stored.at[i]);
    for (size_t i = 0; i < given->list.count; i++) {
        const given_filter *one = &given->list.at[i];
        same &= one->name < first || one->name >= end || fr_settings_have(stored, one->name, one->value);
    }
    return same;
}

/* Two patterns of --process, --thread or --focus keep what either matches. In two passes they keep what both
 * match, so the second is recorded as another value, or the run would pass for one that had them together. */
static fr_status add_setting(fr_profile *to, const fr_profile *from, uint32_t run, given_filters *given,
                             given_filter one)
{
    fr_settings earlier = fr_run_settings(from, run, one.name, one.name + 1);
    if (one.name <= FR_SET_FOCUS && earlier.count > 0 && !are_given(given, earlier, one.name, one.name + 1))
        FR_TRY(fr_join(&one.value, &given->arena, one.value, FR_STR(" (in a later pass)"), FR_STR("")));
    return fr_profile_add_setting(to, run, one.name, one.value);
}

fr_status fr_filter_add_settings(fr_profile *to, const fr_filter_plan *plan)
{
    given_filters given = {0};
    fr_status status = list_filters(&given, *plan->options);
    for (uint32_t run = 0; run < to->runs.count; run++) {
        for (size_t i = 0; i < given.list.count && status == FR_OK; i++)
            status = add_setting(to, plan->from, run, &given, given.list.at[i]);
    }
    free_filters(&given);
    return status;
}

static bool is_one_report(const fr_profile *profile, uint32_t run)
{
    const fr_str *report = NULL;
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_capture *capture = &profile->captures.at[i];
        if (capture->run == run && report && !fr_str_equal(*report, capture->report))
            return false;
        report = capture->run == run ? &capture->report : report;
    }
    return true;
}

fr_status fr_filter_past_of(fr_filter_past *out, const fr_profile *profile, uint32_t run,
                            const fr_filter_options *options)
{
    fr_settings stored = fr_run_settings(profile, run, 0, FR_FILTER_SETTINGS);
    *out = FR_NEVER_FILTERED;
    if (stored.count == 0)
        return FR_OK;
    given_filters given = {0};
    fr_status status = list_filters(&given, *options);
    size_t shared = 0;
    for (size_t i = 0; i < stored.count; i++)
        shared += is_given(&given, profile, &stored.at[i]);
    bool alike = are_given(&given, stored, 0, FR_FILTER_SETTINGS) && is_one_report(profile, run);
    *out = alike ? FR_FILTERED_ALIKE : shared > 0 ? FR_FILTERED_PARTLY : FR_FILTERED_OTHERWISE;
    free_filters(&given);
    return status;
}
