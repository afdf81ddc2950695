/* Writes pprof's profile.proto, gzipped. Each line of a function is a location, each module a mapping, and
 * the rows of one stack in one thread are one sample. A diff is written as its head, and several runs as
 * their mean. */
#include "base/tables/map.h"
#include "base/text/utf8.h"
#include "io/deflate.h"
#include "io/pprof_fields.h"
#include "profile/totals.h"
#include "write/writers.h"

#include <stdio.h>

/* A larger profile is several gzip members, which bounds the memory. Not every reader takes those. */
enum { MEMBER_BYTES = 64 << 20 };

/* A sample type. */
typedef struct {
    const fr_metric *metric; /* NULL for the column of sample counts */
    uint64_t divisor;        /* the runs, times what rounds fractions away */
    uint64_t sum, written;   /* so far; rounding the sum instead of each value keeps the total right */
    uint64_t count;
    uint64_t period; /* what a sample weighs on average; 0 when unknown */
    bool keeps_fractions;
} column;

typedef struct {
    const fr_report *report;
    const fr_profile *profile;
    fr_buffer *out;
    fr_buffer plain;          /* not yet compressed */
    fr_buffer message, inner; /* being put together, as a length must go before each */
    fr_status status;
    fr_strings strings, modules;
    fr_arena *arena;
    FR_VEC(column) columns;
    uint32_t *column_of_metric; /* FR_NONE for one that the head lacks */
    uint32_t *location_of;      /* for each frame: its id, or 0 while unused */
    fr_map locations;           /* by function and line, in the order of their ids */
    bool with_counts;           /* column 0 holds the counts of the only metric */
} pprof_writer;

static void keep(pprof_writer *writer, fr_status status)
{
    if (writer->status == FR_OK)
        writer->status = status;
}

static void end_member(pprof_writer *writer)
{
    keep(writer,
         writer->plain.status ?: fr_deflate_as(writer->out, fr_buffer_str(&writer->plain), FR_AS_GZIP));
    writer->plain.size = 0;
}

/* Empties `message`. */
static void put_message(fr_buffer *out, uint32_t field, fr_buffer *message)
{
    fr_put_bytes(out, field, fr_buffer_str(message));
    message->size = 0;
}

static void put_string(pprof_writer *writer, fr_buffer *out, uint32_t field, fr_str text)
{
    uint32_t id = 0;
    keep(writer, fr_strings_add(&writer->strings, &id, text));
    fr_put_number(out, field, id);
}

static fr_status choose_columns(pprof_writer *writer)
{
    const fr_profile *profile = writer->profile;
    column *sums = NULL;
    FR_TRY(FR_ARENA_NEW(writer->arena, sums, profile->metrics.count));
    for (size_t i = 0; i < profile->rows.count; i++) {
        const fr_row *row = &profile->rows.at[i];
        if (fr_row_side(profile, row) == FR_SIDE_HEAD) {
            sums[row->metric].sum += row->value;
            sums[row->metric].count += row->count;
        }
    }
    /* As in Go's CPU profiles, a lone metric brings its sample counts, which a later diff needs. */
    writer->with_counts = profile->metrics.count == 1 && sums[0].count > 0 && sums[0].count <= INT64_MAX &&
                          profile->metrics.at[0].nature == FR_SAMPLED &&
                          !fr_str_is(profile->metrics.at[0].label, "samples");
    FR_TRY(FR_ARENA_NEW(writer->arena, writer->column_of_metric, profile->metrics.count));
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        const fr_metric *metric = &profile->metrics.at[i];
        bool keeps_fractions = fr_str_is(fr_profile_string(profile, metric->unit), "samples");
        fr_run_totals runs;
        FR_TRY(fr_profile_runs(&runs, profile, (fr_selection){i, FR_SIDE_HEAD, true}));
        if (writer->with_counts)
            FR_TRY(FR_PUSH(writer->columns, (column){.divisor = runs.count}));
        column next = {metric, .keeps_fractions = keeps_fractions};
        if (__builtin_mul_overflow(keeps_fractions ? 1 : fr_power_of_ten(metric->scale), runs.count,
                                   &next.divisor))
            next.divisor = UINT64_MAX;
        /* Weights that are called samples have no period to state. */
        if (metric->nature == FR_SAMPLED && sums[i].count > 0 && !keeps_fractions)
            next.period = fr_divide_rounding(sums[i].sum / sums[i].count, fr_power_of_ten(metric->scale));
        bool is_base_only = sums[i].sum == 0 && metric->total > 0 && i != writer->report->metric;
        if (fr_divide_rounding(sums[i].sum, next.divisor) > INT64_MAX)
            return FR_FAIL(writer->report->error, FR_OVER_LIMIT,
                           "the total of %.*s is too large for pprof's 63 bits; choose another output format",
                           FR_STR_ARG(metric->label));
        writer->column_of_metric[i] = is_base_only ? FR_NONE : (uint32_t)writer->columns.count;
        if (!is_base_only)
            FR_TRY(FR_PUSH(writer->columns, next));
    }
    return FR_OK;
}

static void write_type(pprof_writer *writer, uint32_t field, const column *type)
{
    const fr_metric *metric = type->metric;
    fr_str name = metric ? metric->label : FR_STR("samples");
    fr_str unit = metric ? fr_profile_string(writer->profile, metric->unit) : FR_STR("samples");
    char fraction[32];
    if (metric && metric->scale > 0 && type->keeps_fractions) {
        (void)snprintf(fraction, sizeof fraction, FR_PPROF_FRACTION_UNIT "%u samples", metric->scale);
        unit = fr_str_of(fraction);
    }
    put_string(writer, &writer->message, FR_PPROF_TYPE_NAME, name);
    put_string(writer, &writer->message, FR_PPROF_TYPE_UNIT,
               fr_str_is(unit, "samples") && fr_str_is(name, "samples") ? FR_STR("count") : unit);
    put_message(&writer->plain, field, &writer->message);
}

static void write_sample_type(pprof_writer *writer, const column *type)
{
    const fr_metric *metric = type->metric;
    write_type(writer, FR_PPROF_SAMPLE_TYPE, type);
    if (metric == &writer->profile->metrics.at[writer->report->metric]) {
        write_type(writer, FR_PPROF_PERIOD_TYPE, type);
        fr_put_number(&writer->plain, FR_PPROF_PERIOD, type->period <= INT64_MAX ? type->period : 0);
        put_string(writer, &writer->plain, FR_PPROF_DEFAULT_TYPE, metric->label);
    }
    if (metric && metric->nature == FR_EXACT) {
        fr_buffer_text(&writer->inner, FR_PPROF_EXACT_COMMENT);
        fr_buffer_add(&writer->inner, metric->label);
        put_string(writer, &writer->plain, FR_PPROF_COMMENT, fr_buffer_str(&writer->inner));
        writer->inner.size = 0;
    }
}

static uint32_t add_location(pprof_writer *writer, uint32_t frame)
{
    const fr_profile *profile = writer->profile;
    uint32_t function = profile->function_of[frame];
    uint64_t key =
        fr_key_of(function, profile->frames.at[frame].at_line ?: profile->functions.at[function].line);
    uint32_t id = FR_MIN(fr_map_get(&writer->locations, key), (uint32_t)writer->locations.entries.count + 1);
    keep(writer, fr_map_set(&writer->locations, key, id));
    return id;
}

/* Ids go to locations as they are met, so that the unused get none. */
static void put_stack(pprof_writer *writer, uint32_t node)
{
    const fr_profile *profile = writer->profile;
    for (; node != 0; node = profile->nodes.at[node].parent) {
        uint32_t frame = profile->nodes.at[node].frame;
        if (writer->location_of[frame] == 0)
            writer->location_of[frame] = add_location(writer, frame);
        fr_buffer_varint(&writer->inner, writer->location_of[frame]);
    }
    if (writer->inner.size > 0)
        put_message(&writer->message, FR_PPROF_SAMPLE_LOCATION, &writer->inner);
}

/* As text: pprof takes a numeric label for a size, and drops one that is 0. */
static void put_label(pprof_writer *writer, const char *key, fr_str text)
{
    if (text.size == 0)
        return;
    put_string(writer, &writer->inner, FR_PPROF_LABEL_KEY, fr_str_of(key));
    put_string(writer, &writer->inner, FR_PPROF_LABEL_TEXT, text);
    put_message(&writer->message, FR_PPROF_SAMPLE_LABEL, &writer->inner);
}

static void put_id_label(pprof_writer *writer, const char *key, int64_t id)
{
    char text[24];
    if (id != FR_NO_ID && snprintf(text, sizeof text, "%lld", (long long)id) > 0)
        put_label(writer, key, fr_str_of(text));
}

/* Each thread's labels are encoded once, and then copied into its samples. */
static fr_status encode_labels(pprof_writer *writer, fr_str **out)
{
    const fr_profile *profile = writer->profile;
    FR_TRY(FR_ARENA_NEW(writer->arena, *out, profile->threads.count));
    for (size_t i = 0; i < profile->threads.count; i++) {
        const fr_thread *thread = &profile->threads.at[i];
        if (profile->runs.at[thread->run].side != FR_SIDE_HEAD)
            continue;
        put_id_label(writer, "pid", thread->pid);
        put_id_label(writer, "tid", thread->tid);
        put_label(writer, "thread", fr_profile_string(profile, thread->name));
        FR_TRY(fr_arena_copy(writer->arena, &(*out)[i], fr_buffer_str(&writer->message)));
        writer->message.size = 0;
    }
    return FR_OK;
}

static void write_sample(pprof_writer *writer, uint32_t node, fr_str labels)
{
    put_stack(writer, node);
    for (size_t i = 0; i < writer->columns.count; i++) {
        column *type = &writer->columns.at[i];
        uint64_t due = fr_divide_rounding(type->sum, type->divisor);
        fr_buffer_varint(&writer->inner, due - type->written);
        type->written = due;
    }
    put_message(&writer->message, FR_PPROF_SAMPLE_VALUE, &writer->inner);
    fr_buffer_add(&writer->message, labels);
    put_message(&writer->plain, FR_PPROF_SAMPLE, &writer->message);
    if (writer->plain.size >= MEMBER_BYTES)
        end_member(writer);
}

static fr_status write_samples(pprof_writer *writer)
{
    const fr_profile *profile = writer->profile;
    fr_str *labels = NULL;
    FR_TRY(encode_labels(writer, &labels));
    FR_TRY(FR_ARENA_NEW(writer->arena, writer->location_of, profile->frames.count));
    for (size_t i = 0; i < profile->rows.count && writer->status == FR_OK; i++) {
        const fr_row *row = &profile->rows.at[i];
        if (fr_row_side(profile, row) != FR_SIDE_HEAD)
            continue;
        if (writer->column_of_metric[row->metric] != FR_NONE)
            writer->columns.at[writer->column_of_metric[row->metric]].sum += row->value;
        if (writer->with_counts)
            writer->columns.at[0].sum += row->count;
        if (i + 1 == profile->rows.count || row[1].node != row->node || row[1].thread != row->thread)
            write_sample(writer, row->node, labels[row->thread]);
    }
    return FR_OK;
}

/* Gives the mapping's id, or 0 for no module. Saying that it has functions keeps pprof from looking for the
 * binary. */
static uint32_t write_mapping(pprof_writer *writer, fr_str module)
{
    size_t known = writer->modules.list.count;
    uint32_t index = 0;
    if (module.size == 0)
        return 0;
    keep(writer, fr_strings_add(&writer->modules, &index, module));
    if (index == known) {
        fr_put_number(&writer->message, FR_PPROF_ID, index + 1);
        put_string(writer, &writer->message, FR_PPROF_MAPPING_FILE, module);
        fr_put_number(&writer->message, FR_PPROF_MAPPING_HAS_FUNCTIONS, 1);
        put_message(&writer->plain, FR_PPROF_MAPPING, &writer->message);
    }
    return index + 1;
}

static void write_function(pprof_writer *writer, uint32_t id, const fr_function *function)
{
    fr_put_number(&writer->message, FR_PPROF_ID, id);
    /* Few functions share a name, and the table may hold one twice. */
    uint32_t name = 0;
    keep(writer, fr_strings_append(&writer->strings, &name, function->name));
    fr_put_number(&writer->message, FR_PPROF_FUNCTION_NAME, name);
    if (function->kind == FR_KIND_PROCESS)
        put_string(writer, &writer->message, FR_PPROF_FUNCTION_SYSTEM_NAME, FR_STR(FR_PPROF_PROCESS_MARK));
    put_string(writer, &writer->message, FR_PPROF_FUNCTION_FILE, function->file);
    fr_put_number(&writer->message, FR_PPROF_FUNCTION_LINE, function->line);
    put_message(&writer->plain, FR_PPROF_FUNCTION, &writer->message);
}

static fr_status write_locations(pprof_writer *writer)
{
    uint32_t *function_ids = NULL;
    uint32_t functions = 0;
    FR_TRY(FR_ARENA_NEW(writer->arena, function_ids, writer->profile->functions.count));
    for (size_t i = 0; i < writer->locations.entries.count; i++) {
        fr_map_entry location = writer->locations.entries.at[i];
        const fr_function *function = &writer->profile->functions.at[location.key >> 32];
        uint32_t *id = &function_ids[location.key >> 32];
        if (*id == 0)
            write_function(writer, *id = ++functions, function);
        uint32_t mapping = write_mapping(writer, function->module);
        fr_put_number(&writer->message, FR_PPROF_ID, location.value);
        fr_put_number(&writer->message, FR_PPROF_LOCATION_MAPPING, mapping);
        fr_put_number(&writer->inner, FR_PPROF_LINE_FUNCTION, *id);
        fr_put_number(&writer->inner, FR_PPROF_LINE_NUMBER, (uint32_t)location.key);
        put_message(&writer->message, FR_PPROF_LOCATION_LINE, &writer->inner);
        put_message(&writer->plain, FR_PPROF_LOCATION, &writer->message);
    }
    return FR_OK;
}

/* Protobuf's strings must be UTF-8, and parsers other than Go's check that. */
static void write_string(pprof_writer *writer, fr_str text)
{
    while (text.size > 0) {
        fr_str before = text;
        bool is_bad = fr_utf8_next(&text) == FR_BAD_UTF8;
        fr_buffer_add(&writer->message,
                      is_bad ? FR_STR(FR_REPLACEMENT) : fr_str_take(before, before.size - text.size));
    }
    put_message(&writer->plain, FR_PPROF_STRING, &writer->message);
}

/* When head's first capture started, and how long its runs took on average. */
static void write_times(pprof_writer *writer)
{
    const fr_profile *profile = writer->profile;
    uint64_t start = UINT64_MAX;
    double duration = 0;
    uint32_t runs = 0;
    for (size_t i = 0; i < profile->captures.count; i++) {
        const fr_capture *capture = &profile->captures.at[i];
        if (profile->runs.at[capture->run].side == FR_SIDE_HEAD && capture->start_ns > 0)
            start = FR_MIN(start, capture->start_ns);
    }
    for (uint32_t run = 0; run < profile->runs.count; run++) {
        if (profile->runs.at[run].side == FR_SIDE_HEAD)
            duration += ((double)fr_run_duration_ns(profile, run) - duration) / ++runs;
    }
    fr_put_number(&writer->plain, FR_PPROF_TIME, start <= INT64_MAX ? start : 0);
    fr_put_number(&writer->plain, FR_PPROF_DURATION, duration < 0x1p63 ? (uint64_t)duration : 0);
}

static fr_status write_profile(pprof_writer *writer)
{
    uint32_t empty = 0;
    FR_TRY(fr_strings_add(&writer->strings, &empty, FR_STR("")));
    FR_TRY(choose_columns(writer));
    for (size_t i = 0; i < writer->columns.count; i++)
        write_sample_type(writer, &writer->columns.at[i]);
    FR_TRY(write_samples(writer));
    FR_TRY(write_locations(writer));
    write_times(writer);
    for (size_t i = 0; i < writer->strings.list.count; i++)
        write_string(writer, writer->strings.list.at[i]);

    end_member(writer);
    keep(writer, writer->out->status);
    keep(writer, writer->message.status);
    keep(writer, writer->inner.status);
    return writer->status;
}

fr_status fr_write_pprof(fr_buffer *out, const fr_report *report, fr_arena *arena)
{
    pprof_writer writer = {.report = report, .profile = report->profile, .out = out, .arena = arena};
    fr_status status = write_profile(&writer);
    fr_buffer_free(&writer.plain);
    fr_buffer_free(&writer.message);
    fr_buffer_free(&writer.inner);
    fr_strings_free(&writer.strings);
    fr_strings_free(&writer.modules);
    fr_free(writer.columns.at);
    fr_map_free(&writer.locations);
    return status;
}
