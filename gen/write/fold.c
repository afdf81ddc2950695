/* Many frames can have one name, so the stacks are merged in a second profile whose frames are the names.
 * That also sorts them. Its two threads are the two sides. */
#include "write/fold.h"

#include "base/utf8.h"
#include "profile/build.h"
#include "profile/totals.h"

#include <inttypes.h>

typedef struct {
    const fr_report *report;
    fr_profile *named;
    uint32_t *name_of;   /* for each frame, or FR_NONE until needed */
    uint32_t *unwrapped; /* or NULL */
    fr_arena arena;
    fr_u32s stack;
    fr_buffer text, clean;
} folder;

static void add_collapsed(fr_buffer *out, fr_frame_text frame, const fr_write_options *options)
{
    fr_str address = frame.symbol;
    bool by_address =
        frame.style == FR_STYLE_SYMBOL && fr_str_cut_prefix(&address, "0x") && fr_str_all(address, fr_is_hex);
    if (by_address && options->with_addresses) {
        fr_str module = frame.module.size && !fr_str_is(frame.module, "[unknown]")
                            ? fr_str_basename(frame.module)
                            : FR_STR("unknown");
        fr_buffer_printf(out, "[%.*s <%.*s>]", FR_STR_ARG(module), FR_STR_ARG(address));
    } else {
        fr_frame_collapse(out, &frame, options->marks);
    }
}

static void add_frame_name(fr_buffer *out, const fr_report *report, uint32_t id)
{
    const fr_profile *profile = report->profile;
    const fr_write_options *options = report->options;
    fr_frame_text frame = fr_profile_frame(profile, id);
    uint32_t function = profile->function_of[id];
    bool as_collapsed =
        options->collapse || options->marks.kernel || options->marks.jit || frame.style == FR_STYLE_FOLDED;
    if (report->comparison)
        fr_buffer_add(out, report->comparison->names[report->comparison->match[function]]);
    else if (as_collapsed)
        add_collapsed(out, frame, options);
    else
        fr_buffer_add(out, profile->functions.at[function].name);
    if (options->with_source_lines && frame.file.size > 0 && frame.line > 0) {
        fr_buffer_char(out, ':');
        fr_buffer_add(out, frame.file);
        fr_buffer_printf(out, ":%" PRIu32, frame.line);
    }
}

static void add_id(fr_buffer *out, char separator, int64_t id)
{
    fr_buffer_char(out, separator);
    if (id == FR_NO_ID)
        fr_buffer_char(out, '?');
    else
        fr_buffer_u64(out, (uint64_t)id);
}

/* Other bytes pass, UTF-8 or not, but none that would end the name or the line, or that a terminal would act
 * on. */
static fr_status intern_text(folder *f, uint32_t *name)
{
    f->clean.size = 0;
    for (fr_str rest = fr_buffer_str(&f->text); rest.size > 0;) {
        const char *start = rest.at;
        uint32_t code = fr_utf8_next(&rest);
        if (code == ';' || (code != '\t' && fr_is_control(code)))
            fr_buffer_char(&f->clean, code == ';' ? ':' : '?');
        else
            fr_buffer_add(&f->clean, (fr_str){start, (size_t)(rest.at - start)});
    }
    f->text.size = 0;
    fr_frame_text frame = {.symbol = f->clean.size ? fr_buffer_str(&f->clean) : FR_STR("[unknown]")};
    return f->text.status ?: f->clean.status ?: fr_profile_add_frame(f->named, name, &frame);
}

static fr_status name_frame(folder *f, uint32_t *name, uint32_t frame, const fr_thread *thread)
{
    const fr_write_options *options = f->report->options;
    if ((options->with_pid || options->with_tid) &&
        f->report->profile->frames.at[frame].style == FR_STYLE_PROCESS) {
        add_frame_name(&f->text, f->report, frame);
        add_id(&f->text, '-', thread->pid);
        if (options->with_tid)
            add_id(&f->text, '/', thread->tid);
        return intern_text(f, name);
    }
    if (f->name_of[frame] == FR_NONE) {
        add_frame_name(&f->text, f->report, frame);
        FR_TRY(intern_text(f, &f->name_of[frame]));
    }
    *name = f->name_of[frame];
    return FR_OK;
}

static fr_status add_row(folder *f, const fr_row *row)
{
    const fr_profile *profile = f->report->profile;
    bool leaf_first = f->report->view->reverse;
    uint32_t *start = f->stack.at + (leaf_first ? 0 : profile->max_depth);
    size_t count = 0;
    for (uint32_t node = f->unwrapped ? f->unwrapped[row->node] : row->node; node != 0;
         node = profile->nodes.at[node].parent, count++) {
        uint32_t *name = leaf_first ? start + count : --start;
        FR_TRY(name_frame(f, name, profile->nodes.at[node].frame, &profile->threads.at[row->thread]));
    }
    fr_sample sample = {
        .thread = fr_row_side(profile, row), .value.digits = row->value, .time_ns = FR_NO_TIME};
    FR_TRY(fr_profile_add_path(f->named, &sample.node, start, count));
    return fr_profile_add_sample(f->named, &sample);
}

static fr_status merge_by_name(folder *f)
{
    const fr_profile *profile = f->report->profile;
    uint32_t id = 0;
    FR_TRY(fr_profile_new(&f->named, true));
    FR_TRY(fr_profile_add_metric(f->named, &id, &(fr_metric_text){.nature = FR_EXACT}));
    for (fr_side side = FR_SIDE_HEAD; side <= FR_SIDE_BASE; side++) {
        FR_TRY(fr_profile_add_run(f->named, &id, side));
        FR_TRY(fr_profile_add_thread(f->named, &id, id, FR_NO_ID, FR_NO_ID, FR_STR("")));
    }
    FR_TRY(FR_RESERVE(f->stack, profile->max_depth + 1));
    if (f->report->view->fold_wrappers)
        FR_TRY(fr_profile_unwrap(&f->unwrapped, &f->arena, profile));
    FR_TRY(FR_ARENA_NEW(&f->arena, f->name_of, profile->frames.count));
    memset(f->name_of, 0xFF, profile->frames.count * sizeof *f->name_of);
    for (size_t i = 0; i < profile->rows.count; i++) {
        if (profile->rows.at[i].metric == f->report->metric)
            FR_TRY(add_row(f, &profile->rows.at[i]));
    }
    return fr_profile_finish(f->named, f->report->options->jobs);
}

static fr_str name_at(const fr_profile *named, uint32_t node)
{
    return fr_profile_string(named, named->frames.at[named->nodes.at[node].frame].symbol);
}

/* The text always holds the current stack with a semicolon after each name. */
static fr_status visit_stacks(const fr_profile *named, fr_buffer *text, fr_stack_fn *visit, void *context)
{
    size_t next_row = 0;
    for (uint32_t node = 0; node < named->nodes.count; node++) {
        if (node > 0) {
            for (uint32_t open = node - 1; open != named->nodes.at[node].parent;
                 open = named->nodes.at[open].parent)
                text->size -= name_at(named, open).size + 1;
            fr_buffer_add(text, name_at(named, node));
            fr_buffer_char(text, ';');
            FR_TRY(text->status);
        }
        uint64_t sums[2] = {0};
        for (; next_row < named->rows.count && named->rows.at[next_row].node == node; next_row++)
            sums[fr_row_side(named, &named->rows.at[next_row])] += named->rows.at[next_row].value;
        if (sums[0] > 0 || sums[1] > 0)
            visit(context, (fr_str){text->at, text->size - (node > 0)}, sums);
    }
    return FR_OK;
}

fr_status fr_fold(const fr_report *report, fr_stack_fn *visit, void *context)
{
    folder f = {.report = report};
    fr_status status = merge_by_name(&f) ?: visit_stacks(f.named, &f.text, visit, context);
    fr_profile_free(f.named);
    fr_arena_free(&f.arena);
    fr_free(f.stack.at);
    fr_buffer_free(&f.text);
    fr_buffer_free(&f.clean);
    return status;
}
