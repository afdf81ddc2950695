#include "api/options/options.h"

#include "base/number.h"

const fr_option_group *const fr_option_groups[] = {
    &fr_output_option_group, &fr_input_option_group, &fr_filter_option_group, &fr_compare_option_group,
    &fr_bench_option_group,  &fr_heap_option_group,  &fr_view_option_group,   NULL};

const fr_option *fr_option_find(fr_str name)
{
    for (const fr_option_group *const *group = fr_option_groups; *group; group++) {
        for (size_t i = 0; i < (*group)->count; i++) {
            const fr_option *option = &(*group)->options[i];
            if (fr_str_is(name, option->name) || (option->alias && fr_str_is(name, option->alias)) ||
                (option->letter && name.size == 1 && name.at[0] == option->letter))
                return option;
        }
    }
    return NULL;
}

fr_status fr_options_new(fr_options **out)
{
    return FR_NEW(*out, 1);
}

static void *field_of(fr_options *options, const fr_option *option)
{
    return (char *)options + option->offset;
}

void fr_options_free(fr_options *options)
{
    if (!options)
        return;
    for (const fr_option_group *const *group = fr_option_groups; *group; group++) {
        for (size_t i = 0; i < (*group)->count; i++) {
            if ((*group)->options[i].type != FR_OPTION_TEXTS)
                continue;
            fr_texts *texts = field_of(options, &(*group)->options[i]);
            fr_free(texts->at);
            texts->at = NULL;
        }
    }
    fr_free(options->read.heap.suppressions.at);
    fr_arena_free(&options->arena);
    fr_free(options);
}

const char *fr_options_error(const fr_options *options)
{
    return options->error.message;
}

uint32_t fr_choice_position(const char *choices, const char *value)
{
    fr_str rest = fr_str_of(choices);
    for (uint32_t position = 0; rest.size > 0; position++) {
        if (fr_str_is(fr_str_next_word(&rest), value))
            return position;
    }
    return FR_NONE;
}

static fr_status expected(fr_options *options, const char *what)
{
    return FR_FAIL(&options->error, FR_BAD_USAGE, "expected %s", what);
}

static fr_status store(fr_options *options, const fr_option *option, const char *value)
{
    void *field = field_of(options, option);
    fr_str text = fr_str_of(value);
    uint64_t count = 0;
    double number = 0;
    if (option->most > 0 &&
        !(fr_parse_double(&number, text) && number >= option->least && number <= option->most))
        return FR_FAIL(&options->error, FR_BAD_USAGE, "expected a number from %.7g to %.7g", option->least,
                       option->most);
    switch (option->type) {
    case FR_OPTION_SWITCH:
        *(bool *)field = !fr_str_is(text, "false");
        return FR_OK;
    case FR_OPTION_TEXT:
        *(const char **)field = value;
        return FR_OK;
    case FR_OPTION_TEXTS:
        return FR_PUSH(*(fr_texts *)field, value);
    case FR_OPTION_CHOICE:
        *(uint32_t *)field = fr_choice_position(option->choices, value);
        return FR_OK;
    case FR_OPTION_COUNT:
        if (!fr_parse_u64(&count, text) || count == 0 || count > INT32_MAX)
            return expected(options, "a whole number above 0");
        *(uint32_t *)field = (uint32_t)count;
        return FR_OK;
    case FR_OPTION_NUMBER:
        if (!fr_parse_double(&number, text) || !(number > 0))
            return expected(options, "a number above 0");
        *(double *)field = number;
        return FR_OK;
    case FR_OPTION_SIZE:
        return fr_parse_size(field, text) ? FR_OK : expected(options, "a size such as 512MiB");
    case FR_OPTION_CUSTOM:
        break;
    }
    if (!option->set || (!option->argument && fr_str_is(text, "false")))
        return FR_OK;
    return option->set(options, option->argument ? value : NULL);
}

static fr_status set(fr_options *options, const fr_option *option, const char *value)
{
    if (option->refusal && (option->argument || !fr_str_is(fr_str_of(value), "false")))
        return FR_FAIL(&options->error, FR_BAD_USAGE, "%s", option->refusal);
    if (option->argument && !value)
        return expected(options, option->argument);
    if (!option->argument && value && fr_choice_position("true false", value) == FR_NONE)
        return expected(options, "no value");
    if (option->choices && option->type != FR_OPTION_CUSTOM &&
        fr_choice_position(option->choices, value) == FR_NONE)
        return FR_FAIL(&options->error, FR_BAD_USAGE, "expected one of: %s", option->choices);
    fr_str copy = {0};
    if (value)
        FR_TRY(fr_arena_copy(&options->arena, &copy, fr_str_of(value)));
    /* A list may have a setter too, which then only checks each value. */
    if (option->type == FR_OPTION_TEXTS && option->set)
        FR_TRY(option->set(options, copy.at));
    return store(options, option, copy.at);
}

fr_status fr_options_set(fr_options *options, const char *name, const char *value)
{
    const fr_option *option = fr_option_find(fr_str_of(name));
    if (!option)
        return FR_FAIL(&options->error, FR_BAD_USAGE, "--%s: no such option; --help lists them", name);
    fr_status status = set(options, option, value);
    if (status == FR_NO_MEMORY)
        fr_error_set(&options->error, "out of memory");
    if (status != FR_OK)
        fr_error_set(&options->error, "--%s%s%.80s: %s", option->name, value ? " " : "", value ? value : "",
                     options->error.message);
    return status;
}
