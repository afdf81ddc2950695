/* Many frames can have one name, so the stacks are merged again in a tree of names. */
#include "write/data/fold.h"

#include "base/sort.h"
#include "base/text/utf8.h"
#include "profile/build.h"
#include "profile/totals.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    uint64_t sums[2];
    uint32_t first_child, next_sibling; /* in the order of their names; 0 for none */
} branch;

typedef struct {
    const fr_report *report;
    fr_strings names;
    fr_profile *tree;        /* only its nodes are used, with numbers of `names` for frames */
    FR_VEC(branch) branches; /* for each of those nodes */
    uint32_t *name_of;       /* for each frame, or FR_NONE until needed */
    uint32_t *unwrapped;     /* or NULL */
    fr_arena *arena;
    fr_u32s stack;
    fr_buffer text, clean;
} folding;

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
    uint32_t line = frame.at_line ?: frame.line;
    if (options->with_source_lines && frame.file.size > 0 && line > 0) {
        fr_buffer_char(out, ':');
        fr_buffer_add(out, frame.file);
        fr_buffer_printf(out, ":%" PRIu32, line);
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
static fr_status intern_text(folding *f, uint32_t *name)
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
    fr_str clean = f->clean.size ? fr_buffer_str(&f->clean) : FR_STR("[unknown]");
    return f->text.status ?: f->clean.status ?: fr_strings_add(&f->names, name, clean);
}

static fr_status name_frame(folding *f, uint32_t *name, uint32_t frame, const fr_thread *thread)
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

static fr_status add_row(folding *f, const fr_row *row)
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
    uint32_t leaf = 0;
    FR_TRY(fr_profile_add_path(f->tree, &leaf, start, count));
    while (f->branches.count < f->tree->nodes.count)
        FR_TRY(FR_PUSH(f->branches, (branch){0}));
    f->branches.at[leaf].sums[fr_row_side(profile, row)] += row->value;
    return FR_OK;
}

static fr_status merge_by_name(folding *f)
{
    const fr_profile *profile = f->report->profile;
    FR_TRY(fr_profile_new(&f->tree, true));
    FR_TRY(FR_PUSH(f->branches, (branch){0}));
    FR_TRY(FR_RESERVE(f->stack, profile->max_depth + 1));
    if (f->report->view->fold_wrappers)
        FR_TRY(fr_profile_unwrap(&f->unwrapped, f->arena, profile));
    FR_TRY(FR_ARENA_NEW(f->arena, f->name_of, profile->frames.count));
    memset(f->name_of, 0xFF, profile->frames.count * sizeof *f->name_of);
    for (size_t i = 0; i < profile->rows.count; i++) {
        if (profile->rows.at[i].metric == f->report->metric)
            FR_TRY(add_row(f, &profile->rows.at[i]));
    }
    return FR_OK;
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const fr_str *names = context;
    return fr_str_compare(names[a], names[b]);
}

/* Each node goes to the front of its parent's children, from the last name to the first. */
static fr_status link_by_name(folding *f)
{
    const fr_node *nodes = f->tree->nodes.at;
    uint32_t *order = NULL;
    uint32_t *last_with_name = NULL;
    FR_TRY(fr_sort_order(&order, f->arena, f->names.list.count, compare_names, f->names.list.at));
    FR_TRY(FR_ARENA_NEW(f->arena, last_with_name, f->names.list.count));
    /* Until then, next_sibling chains the nodes of one name. */
    for (uint32_t node = 1; node < f->branches.count; node++) {
        f->branches.at[node].next_sibling = last_with_name[nodes[node].frame];
        last_with_name[nodes[node].frame] = node;
    }
    for (size_t i = f->names.list.count; i-- > 0;) {
        for (uint32_t node = last_with_name[order[i]], next = 0; node != 0; node = next) {
            uint32_t *first = &f->branches.at[nodes[node].parent].first_child;
            next = f->branches.at[node].next_sibling;
            f->branches.at[node].next_sibling = *first;
            *first = node;
        }
    }
    return FR_OK;
}

/* The text always holds the current stack with a semicolon after each name. */
static fr_status visit_stacks(folding *f, fr_stack_fn *visit, void *context)
{
    const fr_node *nodes = f->tree->nodes.at;
    const fr_str *names = f->names.list.at;
    fr_buffer *text = &f->text;
    for (uint32_t node = 0;;) {
        const branch *here = &f->branches.at[node];
        if (here->sums[0] > 0 || here->sums[1] > 0)
            visit(context, (fr_str){text->at, text->size - (node > 0)}, here->sums);
        uint32_t next = here->first_child;
        for (; next == 0 && node != 0; node = nodes[node].parent) {
            text->size -= names[nodes[node].frame].size + 1;
            next = f->branches.at[node].next_sibling;
        }
        if (next == 0)
            return FR_OK;
        node = next;
        fr_buffer_add(text, names[nodes[node].frame]);
        fr_buffer_char(text, ';');
        FR_TRY(text->status);
    }
}

fr_status fr_fold(const fr_report *report, fr_arena *arena, fr_stack_fn *visit, void *context)
{
    folding f = {.report = report, .arena = arena};
    fr_status status = merge_by_name(&f) ?: link_by_name(&f) ?: visit_stacks(&f, visit, context);
    fr_profile_free(f.tree);
    fr_strings_free(&f.names);
    fr_free(f.branches.at);
    fr_free(f.stack.at);
    fr_buffer_free(&f.text);
    fr_buffer_free(&f.clean);
    return status;
}

fr_decimal fr_fold_count(fr_decimal sum, double factor)
{
    double value = (double)sum.digits * factor;
    if (factor == 1)
        return sum;
    if (value < 1e6 && sum.scale + 2 <= FR_MAX_SCALE)
        return (fr_decimal){(uint64_t)round(value * 100), sum.scale + 2};
    return (fr_decimal){(uint64_t)round(value), sum.scale};
}
