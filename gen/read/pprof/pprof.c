/* pprof's profile.proto, from Go and from most continuous profilers. Samples name locations, functions and
 * strings that mostly come later, so the file is held in memory and its samples are read last. */
#include "base/text/text.h"
#include "io/whole.h"
#include "read/formats.h"
#include "read/measures.h"
#include "read/pprof/metrics.h"

typedef struct {
    int64_t pid, tid;
    fr_str thread_name;
    bool is_base; /* pprof -diff_base stores the baseline's samples negated, under a label */
} sample_labels;

typedef struct {
    fr_pprof file;
    fr_pprof_column *columns;
    /* The sample that is being read. */
    FR_VEC(uint64_t) values, locations;
    sample_labels labels;
    /* The one before: its locations from the root, and the node after each. */
    FR_VEC(fr_map_entry) path;
    /* A writer that adds samples up never repeats a stack with its labels. */
    bool seeks_repeats;
    uint64_t key; /* of the sample that is being read: a hash of all but its values */
    fr_map keys;
    size_t record_count, stray_count;
    const char *first_stray; /* a sample with a location that is not there */
} pprof_reader;

/* Profile's messages have few fields, and none of a fixed size. */
static bool is_plausible_message(fr_str message)
{
    fr_field field;
    bool plausible = message.size > 0;
    while (plausible && message.size > 0)
        plausible = fr_take_field(&field, &message) == FR_FIELD_OK && field.number <= 10 &&
                    (field.wire == FR_WIRE_VARINT || field.wire == FR_WIRE_BYTES);
    return plausible;
}

/* There is no magic number, and the head may hold only a few kinds of field, so each that fits adds points.
 * Stopping as soon as there are enough lets a damaged file through to a message that says where. */
static bool recognise(fr_str head)
{
    enum { ENOUGH = 3 };
    int points = 0;
    for (fr_field field; points < ENOUGH && fr_take_field(&field, &head) == FR_FIELD_OK;) {
        if (field.number > FR_PPROF_DEFAULT_TYPE + 1 ||
            (field.number <= FR_PPROF_STRING && field.wire != FR_WIRE_BYTES))
            return false;
        bool is_type = field.number == FR_PPROF_SAMPLE_TYPE || field.number == FR_PPROF_PERIOD_TYPE;
        if (field.number == FR_PPROF_STRING)
            points += field.bytes.size == 0 ? ENOUGH : 0;
        else if ((is_type || field.number < FR_PPROF_STRING) && is_plausible_message(field.bytes))
            points += is_type && field.bytes.size <= 12 && field.bytes.at[0] == FR_PPROF_TYPE_NAME << 3
                          ? ENOUGH
                          : 1;
        else if (field.number < FR_PPROF_STRING && field.bytes.size > 0)
            return false;
    }
    return points >= ENOUGH;
}

static fr_status read_label(pprof_reader *pprof, fr_str message)
{
    static const char *const name_keys[] = {"thread", "thread_name", "thread name", "thread.name", "comm"};
    static const char *const tid_keys[] = {"tid", "thread_id", "thread id", "thread.id"};
    fr_pprof_numbers label;
    FR_TRY(fr_pprof_numbers_of(&pprof->file, &label, message));
    fr_str key = fr_pprof_optional_string(&pprof->file, label.of[FR_PPROF_LABEL_KEY]);
    fr_str text = fr_pprof_optional_string(&pprof->file, label.of[FR_PPROF_LABEL_TEXT]);
    uint64_t id = label.of[FR_PPROF_LABEL_NUMBER];
    bool is_id = (text.size == 0 || (text.size < 20 && fr_parse_u64(&id, text))) && id <= INT64_MAX - 1;
    if (fr_str_is(key, "pprof::base"))
        pprof->labels.is_base = true;
    else if (fr_str_is(key, "pid") && is_id)
        pprof->labels.pid = (int64_t)id;
    else if (FR_MATCHES(key, tid_keys) && is_id)
        pprof->labels.tid = (int64_t)id;
    else if (FR_MATCHES(key, name_keys))
        pprof->labels.thread_name = fr_str_take(text, 256);
    return FR_OK;
}

static fr_status read_sample_field(pprof_reader *pprof, fr_field field, bool with_stack)
{
    if (pprof->seeks_repeats && field.number != FR_PPROF_SAMPLE_VALUE)
        pprof->key = fr_hash_pair(pprof->key, fr_hash_str(field.bytes));
    if (field.number == FR_PPROF_SAMPLE_LABEL)
        return read_label(pprof, field.bytes);
    bool is_value = field.number == FR_PPROF_SAMPLE_VALUE;
    while (field.bytes.size > 0 && (is_value || (with_stack && field.number == FR_PPROF_SAMPLE_LOCATION))) {
        uint64_t number = 0;
        FR_TRY(fr_pprof_repeated(&pprof->file, &number, &field));
        FR_TRY(is_value ? FR_PUSH(pprof->values, number) : FR_PUSH(pprof->locations, number));
    }
    return FR_OK;
}

static fr_status decode_sample(pprof_reader *pprof, fr_str message, bool with_stack)
{
    const char *start = message.at;
    pprof->values.count = pprof->locations.count = pprof->key = 0;
    pprof->labels = (sample_labels){FR_NO_ID, FR_NO_ID};
    for (fr_field field; message.size > 0;) {
        FR_TRY(fr_pprof_field(&pprof->file, &field, &message));
        FR_TRY(read_sample_field(pprof, field, with_stack));
    }
    if (pprof->values.count != pprof->file.sample_types.count)
        return fr_pprof_fail(&pprof->file, start, "a sample has %zu values, but there are %zu sample types",
                             pprof->values.count, pprof->file.sample_types.count);
    for (size_t i = 0; i < pprof->values.count && pprof->labels.is_base; i++)
        pprof->values.at[i] = -pprof->values.at[i];
    return FR_OK;
}

static fr_status inspect_values(pprof_reader *pprof, fr_str message)
{
    FR_TRY(decode_sample(pprof, message, false));
    for (size_t i = 0; i < pprof->values.count; i++) {
        fr_pprof_column *column = &pprof->columns[i];
        uint64_t value = pprof->values.at[i];
        column->has_negatives |= value > INT64_MAX;
        column->value_count += value > 0;
        if (column->divisor != 1)
            column->divisor = fr_common_divisor(value, column->divisor);
    }
    pprof->record_count++;
    return pprof->seeks_repeats ? fr_map_set(&pprof->keys, pprof->key, 0) : FR_OK;
}

/* Neighbouring samples often share their callers, so the walk starts where they part. *node is
 * FR_NONE if a location is not there. */
static fr_status find_node(pprof_reader *pprof, uint32_t *node)
{
    fr_pprof *file = &pprof->file;
    size_t depth = pprof->locations.count;
    size_t shared = 0;
    while (shared < FR_MIN(depth, pprof->path.count) &&
           pprof->path.at[shared].key == pprof->locations.at[depth - 1 - shared])
        shared++;
    *node = shared > 0 ? pprof->path.at[shared - 1].value : 0;
    for (pprof->path.count = shared; pprof->path.count < depth;) {
        uint64_t id = pprof->locations.at[depth - 1 - pprof->path.count];
        uint32_t index = fr_map_get(&file->locations.index_of_id, id);
        if (index == FR_NONE) {
            *node = FR_NONE;
            break;
        }
        const uint32_t *first = &file->first_frame.at[index];
        FR_TRY(fr_pprof_spend(file, first[1] - first[0]));
        FR_TRY(fr_profile_add_path(file->reader->profile, node, &file->frames.at[first[0]],
                                   first[1] - first[0]));
        FR_TRY(FR_PUSH(pprof->path, (fr_map_entry){id, *node}));
    }
    return FR_OK;
}

static fr_status add_sample(pprof_reader *pprof, fr_str message)
{
    fr_reader *reader = pprof->file.reader;
    const sample_labels *labels = &pprof->labels;
    FR_TRY(decode_sample(pprof, message, true));
    reader->had_two_sides |= labels->is_base;
    uint32_t run = labels->is_base ? reader->base_run : reader->run;
    if (run == FR_NONE)
        return FR_OK;
    fr_sample sample = {.time_ns = FR_NO_TIME};
    FR_TRY(find_node(pprof, &sample.node));
    if (sample.node == FR_NONE) {
        pprof->first_stray = pprof->stray_count++ ? pprof->first_stray : message.at;
        return FR_OK;
    }
    FR_TRY(fr_profile_add_thread(reader->profile, &sample.thread, run, labels->pid, labels->tid,
                                 labels->thread_name));
    for (size_t i = 0; i < pprof->values.count; i++) {
        const fr_pprof_column *column = &pprof->columns[i];
        uint64_t value = fr_pprof_magnitude(pprof->values.at[i]);
        if (column->metric == FR_NONE || value == 0)
            continue;
        sample.metric = pprof->values.at[i] > INT64_MAX ? column->freed_metric : column->metric;
        sample.value = (fr_decimal){value, column->scale};
        sample.count = fr_pprof_count(column, pprof->values.at, value);
        FR_TRY(fr_profile_add_sample(reader->profile, &sample));
    }
    return FR_OK;
}

static fr_status for_each_sample(pprof_reader *pprof, fr_status (*visit)(pprof_reader *, fr_str))
{
    fr_field field;
    for (fr_str rest = pprof->file.bytes; rest.size > 0;) {
        FR_TRY(fr_pprof_field(&pprof->file, &field, &rest));
        if (field.number == FR_PPROF_SAMPLE)
            FR_TRY(visit(pprof, field.bytes));
    }
    return FR_OK;
}

/* What can fall as well as rise. */
static bool is_level(const fr_pprof_column *column)
{
    return column->of_heap || fr_measure_named(column->text.name) == FR_MEASURES_LIVE ||
           fr_str_is(column->text.name, "goroutine");
}

/* Go's heap?seconds=30 says how each stack's memory changed, and goroutine?seconds=30 its goroutines. What
 * grew keeps its name, as it does in such a profile where nothing shrank. */
static fr_status add_change(fr_reader *reader, fr_pprof_column *column)
{
    fr_metric_text freed = column->text;
    freed.preferred = false;
    freed.measure = fr_str_is(freed.name, "goroutine") ? FR_MEASURES_EVENTS : FR_MEASURES_LIVE;
    FR_TRY(fr_join(&freed.name, &reader->arena, freed.name, FR_STR("_lost"), FR_STR("")));
    FR_TRY(fr_profile_add_metric(reader->profile, &column->metric, &column->text));
    FR_TRY(fr_profile_add_metric(reader->profile, &column->freed_metric, &freed));
    return fr_reader_advise(reader, "this profile is a change: the metrics that end in _lost hold the stacks "
                                    "that shrank, and the others those that grew");
}

/* Any other difference has no width to draw. Dropping only its negative values would show a growth that never
 * was. */
static fr_status add_metrics(pprof_reader *pprof)
{
    fr_reader *reader = pprof->file.reader;
    size_t added = 0;
    for (size_t i = 0; i < pprof->file.sample_types.count; i++) {
        fr_pprof_column *column = &pprof->columns[i];
        column->metric = FR_NONE;
        added += !column->has_negatives || is_level(column);
        if (column->has_negatives && is_level(column))
            FR_TRY(add_change(reader, column));
        else if (column->has_negatives)
            FR_TRY(
                fr_reader_warn(reader,
                               "left out the sample type %.*s, which has negative values; to see a change, "
                               "give both profiles to \"flamereport diff\"",
                               FR_STR_ARG(column->text.name)));
        else
            FR_TRY(fr_profile_add_metric(reader->profile, &column->metric, &column->text));
    }
    if (added == 0)
        return FR_READER_FAIL(reader, "every sample type has negative values, as in a difference of two "
                                      "profiles; give those two to \"flamereport diff BASE HEAD\"");
    return FR_OK;
}

/* Zeros in other columns may be something that was not recorded, or only on the other side of a diff. */
static void declare_metrics(const pprof_reader *pprof)
{
    fr_reader *reader = pprof->file.reader;
    for (size_t i = 0; i < pprof->file.sample_types.count; i++) {
        const fr_pprof_column *column = &pprof->columns[i];
        bool exact = column->text.nature == FR_EXACT && !reader->had_two_sides;
        if (column->metric == FR_NONE || !(column->of_heap || exact))
            continue;
        reader->may_be_empty = true;
        fr_run_declare(&reader->profile->runs.at[reader->run], column->metric);
        if (reader->had_two_sides && reader->base_run != FR_NONE)
            fr_run_declare(&reader->profile->runs.at[reader->base_run], column->metric);
    }
}

static fr_status judge_strays(const pprof_reader *pprof)
{
    if (pprof->stray_count > pprof->record_count / 2)
        return fr_pprof_fail(
            &pprof->file, pprof->first_stray,
            "most samples name a location that is not there; the file is cut short or damaged");
    if (pprof->file.lacks_strings)
        FR_TRY(fr_reader_warn(
            pprof->file.reader,
            "a label, a library or a setting names a string that is not there, and was left out"));
    return pprof->stray_count == 0
               ? FR_OK
               : fr_reader_warn(pprof->file.reader,
                                "left out %zu of its %zu records, which name a location that is not there",
                                pprof->stray_count, pprof->record_count);
}

static fr_status read_profile(pprof_reader *pprof)
{
    FR_TRY(fr_pprof_load(&pprof->file));
    FR_TRY(fr_pprof_columns(&pprof->file, &pprof->columns));
    pprof->seeks_repeats = fr_pprof_lacks_counts(&pprof->file, pprof->columns);
    FR_TRY(for_each_sample(pprof, inspect_values));
    fr_pprof_revise_counts(&pprof->file, pprof->columns,
                           pprof->seeks_repeats && pprof->keys.entries.count * 10 <= pprof->record_count * 9);
    pprof->seeks_repeats = false;
    FR_TRY(add_metrics(pprof));
    if (pprof->file.unnamed_count > pprof->file.locations.messages.count / 2)
        FR_TRY(fr_reader_advise(pprof->file.reader, "most locations have only an address; name them with "
                                                    "\"pprof -proto PROGRAM FILE > named.pb.gz\""));
    pprof->file.reader->capture.duration_ns = pprof->file.duration_ns;
    pprof->file.reader->capture.start_ns = pprof->file.start_ns;
    FR_TRY(for_each_sample(pprof, add_sample));
    declare_metrics(pprof);
    return judge_strays(pprof);
}

static fr_status read_pprof(fr_reader *reader)
{
    fr_buffer bytes = {0};
    fr_status status = fr_read_whole(&bytes, reader->source);
    pprof_reader pprof = {.file = {reader, fr_buffer_str(&bytes)}};
    if (status == FR_OK)
        status = read_profile(&pprof);
    fr_pprof_free(&pprof.file);
    fr_free(pprof.values.at);
    fr_free(pprof.locations.at);
    fr_free(pprof.path.at);
    fr_map_free(&pprof.keys);
    fr_buffer_free(&bytes);
    return status;
}

const fr_format fr_format_pprof = {"pprof", recognise, read_pprof};
