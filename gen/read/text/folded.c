/* Folded stacks: "main;work 12". A file has two counts a line, baseline and profile, only if every line has,
 * since "main;phase 2 7" is otherwise the leaf "phase 2". While that is open, lines wait with both readings.
 */
#include "read/formats.h"

#include "base/limits.h"
#include "base/text/scan.h"
#include "profile/path.h"
#include "read/stream/blocks.h"
#include "read/text/folded_dialect.h"
#include "symbols/names/spelling/folded.h"

/* A record's frames are the callers that it does not share with the record before. These are its fields. */
enum { SHARED_CALLERS, LEAF, LEAF_BEFORE_TWO_COUNTS };
#define NO_FRAME FR_NONE
#define DEEPER (SIZE_MAX - 1) /* a column in which no process stands */
#define ONE_COUNT (FR_NONE - 1)

/* Lines are this far apart on the timeline when their order is wanted. */
enum { LINE_NS = 1 << 10 };

typedef struct {
    uint32_t caller, leaves[2];
    fr_decimal values[2];
    uint64_t line;
} waiting_line;

typedef struct {
    fr_blocks blocks;
    fr_folded_dialect dialect;
    uint32_t metric, thread;
    fr_path path;
    bool undecided;
    FR_VEC(waiting_line) waiting;
} folded_reader;

typedef struct {
    folded_reader *folded;
    fr_memos *memos;
    fr_batch *batch;
    fr_str previous; /* the callers of the line before, each with its semicolon */
    fr_u32s *ends;   /* where each of those ends */
} parser;

/* An empty name is no frame. */
static inline fr_status find_frame(parser *p, uint32_t *id, fr_str name, fr_kind kind)
{
    *id = NO_FRAME;
    if (name.size == 0)
        return FR_OK;
    fr_fingerprint key = fr_fingerprint_of(name, kind);
    *id = fr_memos_find(p->memos, key);
    if (*id != FR_NONE)
        return FR_OK;
    FR_TRY(fr_blocks_add_frame(
        &p->folded->blocks, id,
        &(fr_frame_text){
            .symbol = name, .kind = kind, .style = FR_STYLE_FOLDED, .at_line = fr_line_in_name(name)}));
    return fr_memos_alias(p->memos, key, *id);
}

/* gProfiler's process name comes after a container's, which may be empty, and perhaps after an index. */
static fr_kind kind_at(const parser *p, size_t column, fr_str name)
{
    if (column == 0 && p->folded->dialect.process_column == 0 && fr_is_numbered_root(name))
        return FR_KIND_PROCESS;
    return column + 1 == p->folded->dialect.process_column ? FR_KIND_PROCESS : FR_KIND_UNKNOWN;
}

/* py-spy's `process 41:"python -c a; b"` is one frame, and so is async-profiler's `[a;b tid=7]`, or the rest
 * of the label would escape redaction. */
static size_t frame_size(fr_str rest, size_t column)
{
    const char *found = memchr(rest.at, ';', rest.size);
    size_t size = found ? (size_t)(found - rest.at) : rest.size;
    if (column == 0 && rest.at[0] == '[' && rest.at[size - 1] != ']') {
        fr_str label = fr_str_take(rest, FR_MIN(fr_str_find(rest, "];"), rest.size - 1) + 1);
        return fr_is_thread_label(label) ? label.size : size;
    }
    if (rest.at[0] != 'p' || !fr_str_starts(rest, "process ") || !fr_str_has(fr_str_take(rest, size), ":\""))
        return size;
    size_t end = fr_str_find(rest, "\";");
    return end == FR_NOT_FOUND ? rest.size : end + 1;
}

/* Folded files are usually sorted, so most of a line is the same as the line before, and is only compared.
 * Leaves the last frame in *stack. */
static fr_status take_callers(parser *p, fr_record *record, fr_str *stack)
{
    size_t same = fr_common_prefix(p->previous, *stack);
    fr_u32s *ends = p->ends;
    while (ends->count > 0 && ends->at[ends->count - 1] > same)
        ends->count--;
    if (ends->count < p->folded->dialect.process_column)
        ends->count = 0;
    record->fields[SHARED_CALLERS] = (uint32_t)ends->count;
    p->previous = *stack;

    fr_str rest = fr_str_skip(*stack, ends->count ? ends->at[ends->count - 1] : 0);
    size_t column = ends->count;
    for (size_t size = 0; rest.size > 0 && (size = frame_size(rest, column)) < rest.size; column++) {
        uint32_t id = 0;
        FR_TRY(find_frame(p, &id, (fr_str){rest.at, size}, kind_at(p, column, (fr_str){rest.at, size})));
        rest = fr_str_skip(rest, size + 1);
        if (id == NO_FRAME)
            continue;
        if (ends->count == FR_MAX_STACK_DEPTH) {
            p->batch->limit = FR_TOO_DEEP;
            return FR_OVER_LIMIT;
        }
        FR_TRY(FR_PUSH(*ends, (uint32_t)(stack->size - rest.size)));
        FR_TRY(FR_PUSH(p->batch->frames, id));
        record->frame_count++;
    }
    *stack = rest;
    return FR_OK;
}

static fr_status parse_line(parser *p, fr_str line, bool whole)
{
    fr_folded_dialect dialect = p->folded->dialect;
    fr_record record = {
        .line = p->batch->line_count, .is_cut = !whole, .fields[LEAF_BEFORE_TWO_COUNTS] = ONE_COUNT};
    switch (fr_folded_take_count(&record.values[0], &line, dialect)) {
    case FR_NUMBER_OK:
        break;
    case FR_NUMBER_BAD:
        return whole ? fr_batch_warn(p->batch,
                                     "skipped a line with no count at its end, as in \"main;work 12\"", false)
                     : fr_batch_warn(p->batch, "the last line has no count, so the file was cut short", true);
    case FR_NUMBER_NEGATIVE:
        return fr_batch_warn(p->batch, "skipped a line whose count is negative", false);
    case FR_NUMBER_TOO_BIG:
        p->batch->limit = "a count does not fit in 64 bits";
        return FR_OVER_LIMIT;
    }
    if (fr_folded_is_log_line(line))
        return fr_batch_warn(
            p->batch, "skipped a line that ends in a number, but reads as a log line and not as a stack",
            false);
    /* Joining files puts a byte order mark in the middle, and pasting indents them. */
    fr_str_cut_prefix(&line, "\xEF\xBB\xBF");
    while (line.size > 1 && fr_is_blank(line.at[0]) &&
           !(dialect.may_have_two_counts && fr_is_digit(line.at[1])))
        line = fr_str_skip(line, 1);
    fr_split index = dialect.has_index ? fr_str_split(line, ';') : (fr_split){0};
    if (index.found && fr_str_all(index.before, fr_is_digit))
        line = index.after;

    const char *start = line.at;
    FR_TRY(take_callers(p, &record, &line));
    size_t column = line.at == start ? 0 : DEEPER;
    FR_TRY(find_frame(p, &record.fields[LEAF], fr_str_trim_end(line),
                      kind_at(p, column, fr_str_trim_end(line))));
    if (dialect.may_have_two_counts &&
        fr_folded_take_count(&record.values[1], &line, dialect) == FR_NUMBER_OK)
        FR_TRY(find_frame(p, &record.fields[LEAF_BEFORE_TWO_COUNTS], fr_str_trim_end(line),
                          kind_at(p, column, fr_str_trim_end(line))));
    return FR_PUSH(p->batch->records, record);
}

static fr_status parse(fr_blocks *blocks, fr_worker *worker, fr_str text, fr_ending ending, fr_batch *batch)
{
    (void)ending;
    parser p = {(folded_reader *)blocks, &worker->memos, batch, .ends = &worker->scratch[0]};
    p.ends->count = 0;
    bool last_is_whole = fr_str_ends(text, "\n");
    while (text.size > 0) {
        fr_str line = fr_str_next_line(&text);
        batch->line_count++;
        if (!fr_folded_is_ignored(line))
            FR_TRY(parse_line(&p, line, text.size > 0 || last_is_whole));
    }
    return FR_OK;
}

static fr_status add_line(folded_reader *folded, uint32_t thread, uint32_t caller, uint32_t leaf,
                          fr_decimal value)
{
    fr_reader *reader = folded->blocks.reader;
    fr_sample sample = {
        caller,         thread,
        folded->metric, folded->dialect.line_is_sample,
        value,          reader->options->line_order ? reader->profile->samples_added * LINE_NS : FR_NO_TIME};
    if (reader->options->line_order)
        reader->profile->runs.at[reader->profile->threads.at[thread].run].order_only = true;
    if (leaf != NO_FRAME)
        FR_TRY(fr_profile_add_node(reader->profile, &sample.node, caller, leaf));
    return fr_profile_add_sample(reader->profile, &sample);
}

/* `base_thread` is FR_NONE to drop the first of two counts. */
static fr_status decide(folded_reader *folded, bool two_counts, uint32_t base_thread)
{
    fr_reader *reader = folded->blocks.reader;
    uint64_t current = reader->line;
    folded->undecided = false;
    for (size_t i = 0; i < folded->waiting.count; i++) {
        const waiting_line *line = &folded->waiting.at[i];
        reader->line = line->line;
        FR_TRY(add_line(folded, folded->thread, line->caller, line->leaves[two_counts], line->values[0]));
        if (base_thread != FR_NONE)
            FR_TRY(add_line(folded, base_thread, line->caller, line->leaves[two_counts], line->values[1]));
    }
    reader->line = current;
    return FR_OK;
}

static fr_status commit(fr_blocks *blocks, const fr_record *record, const uint32_t *frames)
{
    folded_reader *folded = (folded_reader *)blocks;
    const uint32_t *fields = record->fields;
    FR_TRY(fr_path_turn(&folded->path, blocks->reader->profile, fields[SHARED_CALLERS], frames,
                        record->frame_count));
    uint32_t caller = fr_path_end(&folded->path);
    if (folded->undecided && fields[LEAF_BEFORE_TWO_COUNTS] != ONE_COUNT)
        return FR_PUSH(folded->waiting, (waiting_line){caller,
                                                       {fields[LEAF], fields[LEAF_BEFORE_TWO_COUNTS]},
                                                       {record->values[0], record->values[1]},
                                                       blocks->reader->line});
    if (folded->undecided && record->is_cut && folded->waiting.count > 1) {
        fr_blocks_lock(blocks);
        fr_status status = fr_reader_cut_short(
            blocks->reader, "the last line lacks its second count, so the file was cut short");
        fr_blocks_unlock(blocks);
        return status;
    }
    if (folded->undecided)
        FR_TRY(decide(folded, false, FR_NONE));
    return add_line(folded, folded->thread, caller, fields[LEAF], record->values[0]);
}

static fr_status read_lines(folded_reader *folded)
{
    fr_reader *reader = folded->blocks.reader;
    FR_TRY(fr_folded_dialect_of(&folded->dialect, reader));
    folded->undecided = folded->dialect.may_have_two_counts;
    fr_metric_text metric = {FR_STR("samples"), fr_str_of(folded->dialect.unit), FR_SAMPLED,
                             .preferred = true, .measure = folded->dialect.measure};
    FR_TRY(fr_profile_add_metric(reader->profile, &folded->metric, &metric));
    FR_TRY(fr_reader_only_thread(reader, &folded->thread));
    FR_TRY(fr_blocks_read(&folded->blocks));
    if (!folded->undecided)
        return FR_OK;

    uint32_t base_thread = FR_NONE;
    reader->had_two_sides = true;
    if (reader->base_run != FR_NONE) {
        fr_run_declare(&reader->profile->runs.at[reader->run], folded->metric);
        fr_run_declare(&reader->profile->runs.at[reader->base_run], folded->metric);
        FR_TRY(fr_profile_add_thread(reader->profile, &base_thread, reader->base_run, FR_NO_ID, FR_NO_ID,
                                     FR_STR("")));
    }
    return decide(folded, true, base_thread);
}

static fr_status read_folded(fr_reader *reader)
{
    folded_reader folded = {.blocks = {reader, .parse = parse, .commit = commit}};
    fr_status status = read_lines(&folded);
    fr_path_free(&folded.path);
    fr_free(folded.waiting.at);
    return status;
}

const fr_format fr_format_folded = {"folded", fr_folded_recognise, read_folded};
