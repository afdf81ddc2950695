/* The text that `perf script` prints. Each event is a metric, and a sample weighs its period. */
#include "read/formats.h"

#include "base/tables/map.h"
#include "base/text/text.h"
#include "profile/path.h"
#include "read/perf/events.h"
#include "read/perf/parse.h"
#include "read/perfdata/frame_pointers.h"

enum {
    REMEMBERED_THREADS = 16,
    ENOUGH_TO_KNOW_ROOTS = 20,
    MANY_BACKWARD_STEPS = 20,
    FRAMES_PER_CACHE_LINE = 16
};

typedef struct {
    fr_perf_input input;
    fr_perf_events events;
    fr_map metrics; /* by event and whether it has periods */
    uint64_t last_key;
    uint32_t last_metric;
    fr_path paths[REMEMBERED_THREADS]; /* by thread: consecutive samples of one share most of their stack */
    fr_u32s stack;
    uint64_t first_ns, last_ns, samples, lost;
    uint64_t previous_ns, backward_steps;
} perf_reader;

static fr_status find_metric(perf_reader *perf, const fr_record *record)
{
    bool has_period = record->fields[FR_PERF_FLAGS] & FR_PERF_HAS_PERIOD;
    uint64_t key = fr_key_of(record->fields[FR_PERF_EVENT], has_period);
    if (key == perf->last_key)
        return FR_OK;
    perf->last_key = key;
    perf->last_metric = fr_map_get(&perf->metrics, key);
    if (perf->last_metric != FR_NONE)
        return FR_OK;
    fr_blocks_lock(&perf->input.blocks);
    fr_status status =
        fr_perf_add_event(&perf->events, &perf->last_metric,
                          perf->input.events.list.at[record->fields[FR_PERF_EVENT]], has_period);
    fr_blocks_unlock(&perf->input.blocks);
    return status ?: fr_map_set(&perf->metrics, key, perf->last_metric);
}

/* A file cut between two lines looks whole. Its last chain then starts at a function that no other starts at.
 */
static fr_status check_last_sample(perf_reader *perf, const fr_path *path, size_t nodes_before)
{
    bool new_root = path->nodes.count < 2 || path->nodes.at[1] >= nodes_before;
    if (!new_root || perf->samples < ENOUGH_TO_KNOW_ROOTS)
        return FR_OK;
    return fr_reader_advise(perf->input.blocks.reader,
                            "the last sample has no blank line after it and starts where no "
                            "other does, so the file may have been cut short");
}

static fr_status commit(fr_blocks *blocks, const fr_record *record, const uint32_t *frames)
{
    perf_reader *perf = (perf_reader *)blocks;
    fr_profile *profile = blocks->reader->profile;
    if (record->fields[FR_PERF_FLAGS] & FR_PERF_LOST) {
        fr_add_checked(&perf->lost, record->values[0].digits);
        return FR_OK;
    }
    FR_TRY(find_metric(perf, record));
    if (perf->last_metric == FR_PERF_LEFT_OUT)
        return FR_OK;

    fr_path *path = &perf->paths[record->fields[FR_PERF_THREAD] % REMEMBERED_THREADS];
    size_t count = record->frame_count;
    /* The next samples' frames may still be in another core's cache. */
    for (size_t i = 0; i < count; i += FRAMES_PER_CACHE_LINE)
        __builtin_prefetch(frames + 2 * count + i);
    size_t shared = 0;
    size_t nodes_before = profile->nodes.count;
    while (shared < FR_MIN(count, path->frames.count) &&
           path->frames.at[shared] == frames[count - 1 - shared])
        shared++;
    FR_TRY(FR_RESERVE(perf->stack, count - shared));
    for (size_t i = shared; i < count; i++)
        perf->stack.at[i - shared] = frames[count - 1 - i];
    FR_TRY(fr_path_turn(path, profile, shared, perf->stack.at, count - shared));
    if (record->fields[FR_PERF_FLAGS] & FR_PERF_UNTERMINATED)
        FR_TRY(check_last_sample(perf, path, nodes_before));

    if (record->time_ns != FR_NO_TIME) {
        perf->backward_steps += record->time_ns < perf->previous_ns;
        perf->previous_ns = record->time_ns;
        perf->first_ns = FR_MIN(perf->first_ns, record->time_ns);
        perf->last_ns = FR_MAX(perf->last_ns, record->time_ns);
    }
    perf->samples++;
    return fr_profile_add_sample(profile,
                                 &(fr_sample){fr_path_end(path), record->fields[FR_PERF_THREAD],
                                              perf->last_metric, 1, record->values[0], record->time_ns});
}

/* "2026-03-01 10:15:30.123456 = 1772360130.123456 (TOD) = 615.726492000 (monotonic)". The other dates in
 * perf's text are in a time zone that it does not name. */
static uint64_t reference_time_ns(fr_str line)
{
    fr_str rest = fr_str_split(line, '=').after;
    fr_split parts = fr_str_split(fr_str_next_word(&rest), '.');
    uint32_t microseconds = 0;
    uint64_t seconds = 0;
    fr_cut_number(&parts.after, "", &microseconds);
    return fr_parse_u64(&seconds, parts.before) && seconds < INT64_MAX / 1000000000
               ? seconds * 1000000000 + (uint64_t)microseconds * 1000
               : 0;
}

/* What --header prints: "# key : value". */
static fr_status read_preamble(fr_reader *reader, fr_str head)
{
    while (head.size > 0 && head.at[0] != '\t') {
        fr_str line = fr_str_trim_end(fr_str_next_line(&head));
        if (fr_str_cut_prefix(&line, "# hostname : "))
            FR_TRY(fr_reader_set_host(reader, line));
        else if (fr_str_cut_prefix(&line, "# cmdline : "))
            FR_TRY(fr_perf_set_command(reader, line));
        else if (fr_str_cut_prefix(&line, "# reference time: "))
            reader->capture.start_ns = reference_time_ns(line);
    }
    return FR_OK;
}

/* perf prints samples in order of time, and joining files takes only a few steps back. */
static fr_status find_duration(const perf_reader *perf)
{
    fr_reader *reader = perf->input.blocks.reader;
    if (perf->backward_steps > MANY_BACKWARD_STEPS && perf->backward_steps > perf->samples / 4)
        return fr_reader_advise(reader, "the samples' times keep going back, so the timeline means nothing; "
                                        "run `perf script` without --deltatime");
    if (perf->last_ns > perf->first_ns)
        reader->capture.duration_ns = perf->last_ns - perf->first_ns;
    return FR_OK;
}

static fr_status read_samples(perf_reader *perf)
{
    fr_reader *reader = perf->input.blocks.reader;
    fr_str head;
    FR_TRY(fr_source_peek(reader->source, &head, FR_HEAD_BYTES));
    perf->input.layout = fr_perf_layout_of(head);
    FR_TRY(read_preamble(reader, head));
    FR_TRY(fr_perf_map_load(&perf->input.map, &reader->options->perf_maps, reader->error));
    size_t first_row = reader->profile->rows.count;
    FR_TRY(fr_blocks_read(&perf->input.blocks));
    if (!perf->input.layout.lacks_dsos)
        FR_TRY(fr_perf_advise_on_frame_pointers(reader, first_row));
    FR_TRY(find_duration(perf));
    FR_TRY(fr_perf_warn_of_lost(reader, perf->lost, perf->samples));
    return fr_perf_finish_events(&perf->events);
}

static fr_status read_perf(fr_reader *reader)
{
    perf_reader perf = {.input.blocks = {reader, fr_perf_border, fr_perf_parse, commit},
                        .events = {reader},
                        .last_key = UINT64_MAX,
                        .first_ns = UINT64_MAX};
    fr_status status = read_samples(&perf);
    for (size_t i = 0; i < REMEMBERED_THREADS; i++)
        fr_path_free(&perf.paths[i]);
    fr_free(perf.stack.at);
    fr_map_free(&perf.metrics);
    fr_perf_events_free(&perf.events);
    fr_strings_free(&perf.input.events);
    fr_perf_map_free(perf.input.map);
    return status;
}

const fr_format fr_format_perf = {"perf", fr_perf_recognise, read_perf};
