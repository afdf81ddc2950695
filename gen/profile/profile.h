/* The one model: readers add to it (build.h), fr_profile_finish puts it in order, and all else only reads it.
 *
 * The fields below describe a finished profile. Its order is that of docs/report-format.md, and depends only
 * on what was added, not on when. Fields that name a text are indices into `strings`; 0 is the empty one.
 * No metric's total passes 64 bits, so sums of rows need no check. */
#pragma once

#include "base/limits.h"
#include "base/tables/strings.h"
#include "symbols/frame.h"

#define FR_NO_ID (-1)

/* Of a heap dump, this much holds load addresses and clock readings that no second run repeats. */
enum { FR_OPENING_BYTES = 1 << 20 };

typedef struct {
    uint32_t symbol, module, file, line, column;
    uint16_t kind, style;
    uint32_t at_line;
    struct {
        uint32_t symbol, file, line, column;
    } generated;
} fr_frame;

/* Node 0 is the root. It has no frame, and is its own parent. Every other node comes after its parent. */
typedef struct {
    uint32_t parent, frame;
} fr_node;

typedef enum { FR_SAMPLED, FR_EXACT } fr_nature;

/* Stored in reports by number. */
typedef enum {
    FR_MEASURES_UNKNOWN,
    FR_MEASURES_PROCESSOR, /* time on a processor, or its cycles */
    FR_MEASURES_WALL,      /* time that passes, whether it works or waits */
    FR_MEASURES_WAITING,   /* time off the processor, or at a lock */
    FR_MEASURES_LIVE,      /* memory that is held at one moment */
    FR_MEASURES_PEAK,      /* the same, at the moment when it is most */
    FR_MEASURES_LEAKED,    /* the same, at the end */
    FR_MEASURES_ALLOCATED, /* memory that was asked for, freed or not */
    FR_MEASURES_EVENTS,    /* how often something else happened */
    FR_MEASURE_COUNT
} fr_measure_kind;

typedef struct {
    uint32_t name, unit;
    uint32_t scale; /* a value stands for value / 10^scale units */
    fr_nature nature;
    uint32_t rank;
    bool preferred;
    fr_measure_kind measure;
    uint64_t total;     /* over all runs */
    uint64_t count;     /* of samples, over all runs */
    fr_str label;       /* unique: the name, or "name (unit)" when two metrics share it */
    double period;      /* the value of one sample, in rows that give no count */
    bool holds_periods; /* its unit says "samples", but its values are no counts */
} fr_metric;

typedef enum { FR_SIDE_HEAD, FR_SIDE_BASE } fr_side;

typedef struct {
    fr_side side;
    bool order_only; /* its ticks on the timeline give an order, and are no times */
    /* A bit for each metric that it measured even if it has no rows there, as with a run without leaks. */
    uint64_t declared[FR_MAX_METRICS / 64];

    /* What `bench` knows of it; otherwise 0. The runs of one round are a pair. */
    uint32_t round;
    bool together; /* it shared one core with the other side's run */
    uint64_t cpu_ns, elapsed_ns, peak_bytes;

    /* It is compared with a dump that was cut off sooner, and could not be shortened to match. */
    bool overlong;
    /* It comes from a report of version 1, which states only its filters. Never stored. */
    bool lacks_settings;
} fr_run;

typedef struct {
    int64_t pid, tid; /* or FR_NO_ID */
    uint32_t run, name;
} fr_thread;

/* What the stack that ends at `node` cost itself. */
typedef struct {
    uint32_t node, thread, metric;
    bool idle;
    uint64_t count; /* the independent samples behind it; 0 when the capture does not say */
    uint64_t value;
} fr_row;

/* A row's share of the 2^tick_shift nanoseconds from tick << tick_shift. */
typedef struct {
    uint64_t tick, count, value;
    uint32_t row;
} fr_moment;

typedef struct {
    uint32_t run, file, format, command, host;
    bool cut_short;
    uint64_t duration_ns; /* 0 when unknown */
    uint64_t start_ns;    /* since 1970, in UTC; 0 when unknown */
    /* A checksum of its first bytes, to tell two copies of a growing file from two recordings; or 0. */
    uint32_t opening_size, opening_crc;
    fr_str report; /* the report that it was read from just now, if any; never stored */
} fr_capture;

/* A filter note is a filter among the settings, as it is typed. It is there to be shown. */
typedef enum { FR_WARNING, FR_ADVICE, FR_FILTER_NOTE, FR_LEVEL_COUNT } fr_level;

typedef struct {
    fr_level level;
    uint32_t file, text;
    uint64_t line; /* 0 when it is about no line */
} fr_message;

/* The options that shape a profile's data or its verdict. Stored in reports by number. */
typedef enum {
    FR_SET_PROCESS,
    FR_SET_THREAD,
    FR_SET_FOCUS,
    FR_SET_IGNORE,
    FR_SET_HIDE,
    FR_SET_HIDE_MODULE,
    FR_SET_THREADS,
    FR_SET_GROUP_BY,
    FR_SET_TIME,
    FR_SET_FOLD_RECURSION,
    FR_SET_MERGE_VARIANTS,
    FR_FILTER_SETTINGS, /* those above are the filters */
    FR_SET_SUPPRESSIONS = FR_FILTER_SETTINGS,
    FR_SET_NO_SUPPRESSIONS,
    FR_DATA_SETTINGS, /* those above change a run's data, and the rest say how a diff report was compared */
    FR_SET_METRIC = FR_DATA_SETTINGS,
    FR_SET_BASIS,
    FR_SET_PER,
    FR_SET_MIN_CHANGE,
    FR_SETTING_COUNT
} fr_setting_name;

/* An option that was applied to a run, now or before it was stored. */
typedef struct {
    uint32_t run;
    fr_setting_name name;
    uint32_t value; /* empty for a switch */
} fr_setting;

typedef struct {
    uint32_t key, value;
} fr_label;

typedef struct {
    uint32_t run, node; /* node 0 stands for all sites that have no entry of their own */
    uint64_t time_ns, bytes;
    uint32_t capture; /* each dump of a run has a chart of its own */
} fr_heap_point;

typedef struct {
    uint32_t run, node;
    uint32_t size_class; /* the number of bits in the size */
    uint64_t count, bytes;
} fr_size_bin;

typedef struct fr_builder fr_builder;

typedef struct {
    fr_strings strings;
    FR_VEC(fr_frame) frames;
    FR_VEC(fr_node) nodes; /* in preorder */
    FR_VEC(fr_metric) metrics;
    FR_VEC(fr_run) runs;
    FR_VEC(fr_thread) threads;
    FR_VEC(fr_row) rows;        /* by node, thread, metric */
    FR_VEC(fr_moment) timeline; /* by tick, row */
    uint32_t tick_shift;
    FR_VEC(fr_capture) captures;
    FR_VEC(fr_message) messages;
    FR_VEC(fr_setting) settings; /* by run, name, value */
    FR_VEC(fr_label) labels;
    FR_VEC(fr_heap_point) heap;
    FR_VEC(fr_size_bin) sizes;

    /* Derived by fr_profile_finish. */
    FR_VEC(fr_function) functions; /* by name, module, variant */
    uint32_t *function_of;         /* for each frame */
    uint32_t *subtree_end;         /* node n's subtree is the nodes from n up to subtree_end[n] */
    uint32_t max_depth;
    FR_VEC(fr_str) advice; /* the readers' and what the figures suggest */

    fr_arena arena;
    uint64_t samples_added;
    fr_builder *builder; /* NULL once finished */
    const char *limit;   /* which limit was passed, after FR_OVER_LIMIT */
} fr_profile;

void fr_profile_free(fr_profile *profile);

static inline fr_str fr_profile_string(const fr_profile *profile, uint32_t id)
{
    return profile->strings.list.at[id];
}

/* `node` is not the root. */
static inline uint32_t fr_node_function(const fr_profile *profile, uint32_t node)
{
    return profile->function_of[profile->nodes.at[node].frame];
}

static inline uint32_t fr_row_run(const fr_profile *profile, const fr_row *row)
{
    return profile->threads.at[row->thread].run;
}

static inline fr_side fr_row_side(const fr_profile *profile, const fr_row *row)
{
    return profile->runs.at[fr_row_run(profile, row)].side;
}

static inline bool fr_run_declares(const fr_run *run, uint32_t metric)
{
    return run->declared[metric / 64] >> metric % 64 & 1;
}

static inline void fr_run_declare(fr_run *run, uint32_t metric)
{
    run->declared[metric / 64] |= (uint64_t)1 << metric % 64;
}

fr_frame_text fr_profile_frame(const fr_profile *profile, uint32_t frame);
/* The value of a label such as "title" or "branch", or an empty text. */
fr_str fr_profile_label(const fr_profile *profile, const char *key);
/* By label, or failing that by name. FR_NONE when there is none. */
uint32_t fr_profile_find_metric(const fr_profile *profile, fr_str name);
uint32_t fr_profile_default_metric(const fr_profile *profile);
/* What to call a metric: its label, unless that would mislead, as "leaked" does in a dump that was cut short.
 */
fr_str fr_metric_title(const fr_profile *profile, uint32_t metric);
/* A value, or a sum of values, in the metric's unit. */
double fr_metric_amount(const fr_metric *metric, double value);
/* The longest of the run's captures; 0 when unknown. */
uint64_t fr_run_duration_ns(const fr_profile *profile, uint32_t run);

/* The option's name, without dashes. */
const char *fr_setting_option(fr_setting_name name);
bool fr_profile_is_filtered(const fr_profile *profile);
/* Whether --focus or --ignore chose its stacks. */
bool fr_profile_lacks_stacks(const fr_profile *profile);

/* Some settings of one run of a finished profile. */
typedef struct {
    const fr_profile *profile;
    const fr_setting *at;
    size_t count;
} fr_settings;

/* Those with names from `first` up to `end`, such as 0 and FR_DATA_SETTINGS. */
fr_settings fr_run_settings(const fr_profile *profile, uint32_t run, fr_setting_name first,
                            fr_setting_name end);
bool fr_settings_have(fr_settings settings, fr_setting_name name, fr_str value);
/* The first of `these` that `from` lacks, or NULL. They may be of different profiles. */
const fr_setting *fr_settings_missing(fr_settings these, fr_settings from);

static inline bool fr_settings_equal(fr_settings a, fr_settings b)
{
    return a.count == b.count && !fr_settings_missing(a, b);
}
