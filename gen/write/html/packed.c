/* The packed profile of an HTML report: what was recorded, then what the viewer would otherwise have to
 * derive. flamereport never reads the derived sections back, so they may change in any release. They are laid
 * out as docs/report-format.md lays out the others, and `$` marks an index into `names`.
 *
 *   names       A string table, in valid UTF-8.
 *   functions   A table of name$, module$, file$, line, kind, category, flags, colour as 0xRRGGBB, link$,
 *               package$, and its name$ in base if it was renamed. They are in the order in which a graph
 *               by name shows them. `link` is a path to append to the source URL.
 *               Then a table with a row for each frame: its function, which in a diff stands for its
 *               matches too; the line that ran; and, for base's rows, where that line is in head, or 0.
 *   marks       A table with a row for each of `rows`: idle (0 or 1), and 0 or 1 + the index of its
 *               finding among those of its metric.
 *   view        JSON, from view_json.c. */
#include "write/writers.h"

#include "base/parallel.h"
#include "base/text/base64.h"
#include "base/text/escape.h"
#include "compare/findings/source.h"
#include "io/deflate.h"
#include "layout/color.h"
#include "pack/history.h"
#include "pack/sections.h"
#include "write/trend/trend.h"
#include "write/words/pieces.h"

enum { NAMES = FR_SECTION_COUNT, FUNCTIONS, MARKS, VIEW, HISTORY, END, SECTION_COUNT };
enum { PARALLEL_FROM_NODES = 10000, STORED_FLAGS = FR_FUNCTION_UNRESOLVED | FR_FUNCTION_WRAPPER };

typedef struct {
    fr_buffer stored;
    size_t raw_size;
} section;

typedef struct {
    const fr_report *report;
    fr_writer_fn *write_start;
    fr_arena *arena; /* for that alone */
    fr_buffer start;
    section sections[SECTION_COUNT];
} packing;

typedef struct {
    uint32_t name, module, file, link, package;
    uint32_t former_name; /* in base, if it was renamed */
    uint32_t drawn_as;    /* the function that stands for it */
} function_texts;

static fr_status add_name(fr_strings *names, fr_buffer *scratch, uint32_t *id, fr_str text)
{
    scratch->size = 0;
    fr_escape_plain(scratch, text);
    return scratch->status ?: fr_strings_add(names, id, fr_buffer_str(scratch));
}

/* As a finding's source gives it. */
static fr_status add_file(fr_strings *names, fr_buffer *scratch, uint32_t *id, const fr_report *report,
                          fr_str file)
{
    fr_buffer path = {0};
    fr_word_file(&path, report, file);
    fr_status status = path.status ?: add_name(names, scratch, id, fr_buffer_str(&path));
    fr_buffer_free(&path);
    return status;
}

static fr_status name_functions(function_texts *texts, fr_strings *names, fr_buffer *scratch,
                                const fr_report *report)
{
    uint32_t empty = 0;
    FR_TRY(fr_strings_add(names, &empty, FR_STR("")));
    for (size_t i = 0; i < report->profile->functions.count; i++) {
        const fr_function *function = &report->profile->functions.at[i];
        bool renamed = report->comparison && report->comparison->match[i] == i;
        scratch->size = 0;
        fr_escape_plain(scratch, renamed ? report->comparison->names[i] : function->name);
        /* Functions are in the order of their names, so equal names are neighbours. */
        texts[i].name = i > 0 ? texts[i - 1].name : empty;
        if (!fr_str_equal(names->list.at[texts[i].name], fr_buffer_str(scratch)))
            FR_TRY(scratch->status ?: fr_strings_append(names, &texts[i].name, fr_buffer_str(scratch)));
        FR_TRY(add_name(names, scratch, &texts[i].module, function->module));
        FR_TRY(add_file(names, scratch, &texts[i].file, report, function->file));
        FR_TRY(add_name(names, scratch, &texts[i].package, function->package));
        scratch->size = 0;
        fr_report_source_path(scratch, report, function);
        FR_TRY(scratch->status ?: fr_strings_add(names, &texts[i].link, fr_buffer_str(scratch)));
    }
    return FR_OK;
}

static bool is_finding(const fr_comparison *comparison, uint32_t function)
{
    for (size_t i = 0; i < comparison->diffs.count; i++) {
        const fr_diff *diff = &comparison->diffs.at[i];
        for (size_t j = 0; j < diff->findings.count; j++) {
            if (diff->findings.at[j].function == function)
                return true;
        }
    }
    return false;
}

/* A renamed function is one box with both sides in it, unless another metric has a finding by its old name.
 */
static void join_matches(function_texts *texts, const fr_report *report)
{
    const fr_comparison *comparison = report->comparison;
    size_t count = report->profile->functions.count;
    for (uint32_t i = 0; i < count; i++)
        texts[i].drawn_as = i;
    if (!comparison)
        return;
    for (size_t i = 0; i < comparison->chosen->renames.count; i++) {
        fr_rename rename = comparison->chosen->renames.at[i];
        texts[rename.head].former_name = texts[rename.base].name;
        if (!is_finding(comparison, rename.base))
            texts[rename.base].drawn_as = rename.head;
    }
    for (size_t i = 0; i < count; i++)
        texts[i].drawn_as = texts[comparison->match[i]].drawn_as;
}

static void pack_function_table(fr_buffer *out, const function_texts *texts, const fr_report *report)
{
    const fr_profile *profile = report->profile;
    const fr_function *functions = profile->functions.at;
    size_t count = profile->functions.count;
    fr_buffer_varint(out, count);
    FR_PACK_COLUMN(out, count, texts[i].name);
    FR_PACK_COLUMN(out, count, texts[i].module);
    FR_PACK_COLUMN(out, count, texts[i].file);
    FR_PACK_COLUMN(out, count, functions[i].line);
    FR_PACK_COLUMN(out, count, functions[i].kind);
    FR_PACK_COLUMN(out, count, functions[i].category);
    FR_PACK_COLUMN(out, count, functions[i].flags & STORED_FLAGS);
    FR_PACK_COLUMN(out, count, fr_function_color(&functions[i], report->view));
    FR_PACK_COLUMN(out, count, texts[i].link);
    FR_PACK_COLUMN(out, count, texts[i].package);
    FR_PACK_COLUMN(out, count, texts[i].former_name);
}

static fr_status pack_frame_table(fr_buffer *out, const function_texts *texts, const fr_report *report)
{
    const fr_profile *profile = report->profile;
    fr_arena arena = {0};
    uint32_t *head_line = NULL;
    fr_status status =
        report->comparison ? fr_align_lines(&head_line, &arena, profile, report->comparison) : FR_OK;
    fr_buffer_varint(out, profile->frames.count);
    FR_PACK_COLUMN(out, profile->frames.count, texts[profile->function_of[i]].drawn_as);
    FR_PACK_COLUMN(out, profile->frames.count, fr_running_line(profile, (uint32_t)i));
    FR_PACK_COLUMN(out, profile->frames.count, head_line ? head_line[i] : 0);
    fr_arena_free(&arena);
    return status;
}

static fr_status store(section *into, fr_buffer *raw)
{
    into->raw_size = raw->size;
    fr_status status = raw->status ?: fr_deflate_as(&into->stored, fr_buffer_str(raw), FR_AS_ZLIB);
    raw->size = 0;
    return status;
}

/* Fills NAMES and FUNCTIONS. */
static fr_status pack_functions(packing *work, fr_buffer *raw)
{
    fr_strings names = {0};
    function_texts *texts = NULL;
    fr_status status = FR_NEW(texts, work->report->profile->functions.count)
                           ?: name_functions(texts, &names, raw, work->report);
    raw->size = 0;
    if (status == FR_OK) {
        fr_pack_strings(raw, names.list.at, names.list.count);
        status = store(&work->sections[NAMES], raw);
        join_matches(texts, work->report);
        pack_function_table(raw, texts, work->report);
        status = status ?: pack_frame_table(raw, texts, work->report);
    }
    fr_strings_free(&names);
    fr_free(texts);
    return status;
}

static void pack_marks(fr_buffer *out, const fr_report *report)
{
    size_t count = report->profile->rows.count;
    fr_buffer_varint(out, count);
    FR_PACK_COLUMN(out, count, report->profile->rows.at[i].idle);
    FR_PACK_COLUMN(out, count, report->comparison ? report->comparison->marks[i] : 0);
}

/* The long ones come first, so that no thread is left with one at the end. */
static size_t section_in_turn(size_t turn)
{
    static const size_t longest[] = {FR_SECTION_TREE, FR_SECTION_ROWS, FR_SECTION_SIZES, FUNCTIONS,
                                     FR_SECTION_TIMELINE};
    uint32_t left = (1U << SECTION_COUNT) - 1;
    size_t number = 0;
    for (size_t i = 0; i <= turn; i++) {
        number = i < FR_LENGTH(longest) ? longest[i] : (size_t)__builtin_ctz(left);
        left &= ~(1U << number);
    }
    return number;
}

/* The page's start, and then the sections. */
static fr_status pack_one(void *context, size_t task)
{
    packing *work = context;
    if (task == 0)
        return work->write_start(&work->start, work->report, work->arena);
    size_t number = section_in_turn(task - 1);
    fr_buffer raw = {0};
    fr_status status = FR_OK;
    if (number < FR_SECTION_COUNT)
        status = fr_pack_section(&raw, work->report->profile, (fr_section)number);
    else if (number == FUNCTIONS)
        status = pack_functions(work, &raw);
    else if (number == MARKS)
        pack_marks(&raw, work->report);
    else if (number == VIEW)
        status = fr_write_view(&raw, work->report);
    else if (number == HISTORY)
        status = fr_write_history_section(&raw, work->report);
    if (status == FR_OK && (raw.size > 0 || raw.status != FR_OK || number == END))
        status = store(&work->sections[number], &raw);
    fr_buffer_free(&raw);
    return status;
}

static void join_sections(fr_buffer *out, const packing *work)
{
    static const char *const derived_names[] = {"names", "functions",        "marks",
                                                "view",  FR_HISTORY_SECTION, "end"};
    fr_buffer_text(out, FR_PACK_MAGIC);
    fr_buffer_varint(out, FR_PACK_VERSION);
    for (size_t number = 0; number < SECTION_COUNT; number++) {
        const section *one = &work->sections[number];
        const char *name =
            number < FR_SECTION_COUNT ? fr_section_names[number] : derived_names[number - NAMES];
        if (one->stored.size == 0)
            continue;
        fr_buffer_sized(out, fr_str_of(name));
        fr_buffer_varint(out, number < FR_FIRST_OPTIONAL_SECTION);
        fr_buffer_varint(out, one->raw_size);
        fr_buffer_sized(out, fr_buffer_str(&one->stored));
    }
}

fr_status fr_write_packed(fr_buffer *out, const fr_report *report, fr_writer_fn *write_start, fr_arena *arena)
{
    packing work = {report, write_start, arena};
    fr_buffer joined = {0};
    uint32_t jobs =
        FR_MIN(report->options->jobs, report->profile->nodes.count < PARALLEL_FROM_NODES ? 2 : SECTION_COUNT);
    fr_status status = fr_parallel_for(jobs, SECTION_COUNT + 1, pack_one, &work);
    if (status == FR_OK) {
        join_sections(&joined, &work);
        fr_buffer_add(out, fr_buffer_str(&work.start));
        fr_base64_encode(out, fr_buffer_str(&joined));
        status = work.start.status ?: joined.status ?: out->status;
    }
    for (size_t number = 0; number < SECTION_COUNT; number++)
        fr_buffer_free(&work.sections[number].stored);
    fr_buffer_free(&work.start);
    fr_buffer_free(&joined);
    return status;
}
