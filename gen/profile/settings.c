/* The options that a profile has been through. */
#include "profile/builder.h"

#include "base/buffer.h"
#include "base/sort.h"

const char *fr_setting_option(fr_setting_name name)
{
    static const char *const options[FR_SETTING_COUNT] = {"process",
                                                          "thread",
                                                          "focus",
                                                          "ignore",
                                                          "hide",
                                                          "hide-module",
                                                          "threads",
                                                          "group-by",
                                                          "time",
                                                          "fold-recursion",
                                                          "merge-variants",
                                                          "suppressions",
                                                          "no-suppressions",
                                                          "metric",
                                                          "basis",
                                                          "per",
                                                          "min-change"};
    return options[name];
}

fr_status fr_profile_add_setting(fr_profile *profile, uint32_t run, fr_setting_name name, fr_str value)
{
    fr_setting setting = {run, name};
    FR_TRY(fr_profile_add_private_text(profile, &setting.value, value));
    FR_TRY(FR_PUSH(profile->settings, setting));
    if (name >= FR_FILTER_SETTINGS)
        return FR_OK;
    fr_buffer note = {0};
    fr_buffer_printf(&note, "--%s%s", fr_setting_option(name), value.size > 0 ? " " : "");
    fr_buffer_add(&note, fr_profile_string(profile, setting.value));
    fr_status status =
        note.status ?: fr_profile_add_message(profile, FR_FILTER_NOTE, FR_STR(""), 0, fr_buffer_str(&note));
    fr_buffer_free(&note);
    return status;
}

static bool has_setting_among(const fr_profile *profile, fr_setting_name first, fr_setting_name last)
{
    for (size_t i = 0; i < profile->settings.count; i++) {
        if (profile->settings.at[i].name >= first && profile->settings.at[i].name <= last)
            return true;
    }
    return false;
}

bool fr_profile_is_filtered(const fr_profile *profile)
{
    return has_setting_among(profile, FR_SET_PROCESS, FR_FILTER_SETTINGS - 1);
}

bool fr_profile_lacks_stacks(const fr_profile *profile)
{
    return has_setting_among(profile, FR_SET_FOCUS, FR_SET_IGNORE);
}

fr_settings fr_run_settings(const fr_profile *profile, uint32_t run, fr_setting_name first,
                            fr_setting_name end)
{
    const fr_setting *all = profile->settings.at;
    size_t start = 0;
    FR_BISECT(start, profile->settings.count,
              all[start].run < run || (all[start].run == run && all[start].name < first));
    size_t count = 0;
    while (start + count < profile->settings.count && all[start + count].run == run &&
           all[start + count].name < end)
        count++;
    return (fr_settings){profile, count > 0 ? all + start : NULL, count};
}

bool fr_settings_have(fr_settings settings, fr_setting_name name, fr_str value)
{
    for (size_t i = 0; i < settings.count; i++) {
        if (settings.at[i].name == name &&
            fr_str_equal(fr_profile_string(settings.profile, settings.at[i].value), value))
            return true;
    }
    return false;
}

const fr_setting *fr_settings_missing(fr_settings these, fr_settings from)
{
    size_t other = 0;
    for (const fr_setting *setting = these.at; these.count > 0 && setting < these.at + these.count;
         setting++) {
        int order = 1;
        for (; other < from.count && order > 0; other++)
            order = FR_ORDER(setting->name, from.at[other].name)
                        ?: fr_str_compare(fr_profile_string(these.profile, setting->value),
                                          fr_profile_string(from.profile, from.at[other].value));
        if (order != 0)
            return setting;
    }
    return NULL;
}
