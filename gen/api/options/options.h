/* Every option, described once. Parsing, --help, the manual page and the completions all come from here. */
#pragma once

#include "api/options/bench.h"
#include "filter/filter.h"
#include "read/reader.h"
#include "write/writers.h"

/* Zeroed, these are the defaults. */
struct fr_options {
    fr_read_options read;
    fr_filter_options filter;
    fr_compare_options compare;
    fr_view_options view;
    fr_write_options write;
    fr_bench_options bench;
    const char *metric, *title, *subtitle, *notes;
    fr_texts labels;
    bool repeats;
    uint64_t max_memory;

    fr_arena arena; /* owns the texts */
    fr_error error;
};

/* The type of the field. */
typedef enum {
    FR_OPTION_SWITCH, /* bool */
    FR_OPTION_TEXT,   /* const char *; with `choices`, one of those */
    FR_OPTION_TEXTS,  /* fr_texts: it may repeat */
    FR_OPTION_CHOICE, /* uint32_t: its position in `choices` */
    FR_OPTION_COUNT,  /* uint32_t, at least 1 */
    FR_OPTION_NUMBER, /* double, above 0 */
    FR_OPTION_SIZE,   /* uint64_t, in bytes */
    FR_OPTION_CUSTOM  /* whatever `set` does, if anything */
} fr_option_type;

typedef struct {
    const char *name;     /* without dashes */
    const char *argument; /* such as "FILE"; NULL for a switch */
    const char *help;     /* one line without a full stop; NULL hides the option */
    fr_option_type type;
    size_t offset;
    const char *choices; /* parted by spaces */
    /* `value` lives as long as the options, and is NULL when there is no `argument`. To refuse it, give
     * FR_FAIL(&options->error, FR_BAD_USAGE, "expected ..."): the option's name is put in front. */
    fr_status (*set)(fr_options *options, const char *value);
    double least, most;  /* of a count or a number, unless zeroed */
    const char *refusal; /* for a flag of FlameGraph that has no place here: what to do instead */
    const char *alias;   /* another long name */
    char letter;         /* a short name */
} fr_option;

#define FR_FIELD(kind, field) .type = FR_OPTION_##kind, .offset = offsetof(fr_options, field)
#define FR_SETTER(function) .type = FR_OPTION_CUSTOM, .set = (function)

typedef struct {
    const char *title;
    const fr_option *options;
    size_t count;
} fr_option_group;

extern const fr_option_group fr_input_option_group, fr_heap_option_group, fr_filter_option_group,
    fr_compare_option_group, fr_view_option_group, fr_output_option_group, fr_bench_option_group;

/* All of the above, then NULL. */
extern const fr_option_group *const fr_option_groups[];

/* By name, alias or letter; NULL when there is none. */
const fr_option *fr_option_find(fr_str name);
/* Where `value` stands among words parted by spaces, or FR_NONE. */
uint32_t fr_choice_position(const char *choices, const char *value);
/* A `set` for a list of files or directories. */
fr_status fr_option_check_readable(fr_options *options, const char *path);
