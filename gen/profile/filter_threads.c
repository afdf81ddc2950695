/* --process and --thread. A capture names them in its list of threads, or only in its outermost frames.
 *
 * perf records the name of each thread and none for a process, so a process is named after its first thread.
 */
#include "profile/filter_plan.h"

#include "base/number.h"
#include "base/sort.h"
#include "base/text.h"
#include "symbols/folded_name.h"

enum { MAX_LISTED = 12 };

static uint64_t weight_of(const fr_row *row)
{
    return row->count ? row->count : row->value;
}

static void add_saturating(uint64_t *sum, uint64_t value)
{
    if (!fr_add_checked(sum, value))
        *sum = UINT64_MAX;
}

/* Rows are in the order of their nodes, so the root of their stacks only moves on. */
static void find_roots(fr_filter_plan *plan, uint64_t *weights)
{
    const fr_profile *from = plan->from;
    uint32_t root = 1;
    for (size_t i = 0; i < from->rows.count; i++) {
        const fr_row *row = &from->rows.at[i];
        add_saturating(&weights[row->thread], weight_of(row));
        if (!row->node)
            continue;
        while (from->subtree_end[root] <= row->node)
            root = from->subtree_end[root];
        if (from->frames.at[from->nodes.at[root].frame].style == FR_STYLE_PROCESS)
            plan->thread_plans[row->thread].root = root;
    }
}

/* Threads are sorted by run, pid and tid. One that changed its name, as exec does, is listed under each. */
static void find_main_threads(fr_filter_plan *plan, const uint64_t *weights)
{
    const fr_thread *threads = plan->from->threads.at;
    uint32_t count = (uint32_t)plan->from->threads.count;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t main = first;
        for (;
             end < count && threads[end].run == threads[first].run && threads[end].pid == threads[first].pid;
             end++) {
            bool same = threads[end].tid == threads[main].tid;
            if (same ? weights[end] > weights[main] : threads[end].tid == threads[end].pid)
                main = end;
        }
        for (uint32_t i = first; i < end; i++)
            plan->thread_plans[i].main = threads[i].pid == FR_NO_ID            ? FR_NONE
                                         : threads[i].tid == threads[main].tid ? i
                                                                               : main;
    }
}

/* As it was recorded, or as its process frame shows it. */
static bool name_matches(const fr_filter_plan *plan, const fr_patterns *set, uint32_t thread)
{
    const fr_profile *from = plan->from;
    uint32_t root = plan->thread_plans[thread].root;
    return fr_patterns_match(set, fr_profile_string(from, from->threads.at[thread].name)) ||
           (root && fr_patterns_match(set, from->functions.at[fr_node_function(from, root)].name));
}

static void mark_thread(fr_filter_plan *plan, uint32_t id)
{
    const fr_thread *thread = &plan->from->threads.at[id];
    fr_thread_plan *chosen = &plan->thread_plans[id];
    /* Of perf's lone id, nothing says whether it is the thread's or the process's. */
    if (fr_patterns_have_id(&plan->processes, thread->pid == FR_NO_ID ? thread->tid : thread->pid) ||
        name_matches(plan, &plan->processes, chosen->main == FR_NONE ? id : chosen->main))
        chosen->marks |= FR_MARK_PROCESS;
    if (fr_patterns_have_id(&plan->threads, thread->tid) || name_matches(plan, &plan->threads, id))
        chosen->marks |= FR_MARK_THREAD;
}

fr_str fr_thread_label_name(fr_str label)
{
    if (fr_str_cut_prefix(&label, "["))
        return fr_str_trim_end(fr_str_take(label, fr_str_find(label, "tid=")));
    return fr_str_starts(label, "thread") ? fr_str_trim_start(fr_str_split(label, ':').after) : FR_STR("");
}

typedef struct {
    fr_str name;
    int64_t pid, tid;
    bool of_process, of_thread;
} label;

static int64_t id_or_none(uint32_t number, bool found)
{
    return found ? (int64_t)number : FR_NO_ID;
}

static int64_t first_number(fr_str text)
{
    while (text.size > 0 && !fr_is_digit(text.at[0]))
        text = fr_str_skip(text, 1);
    int64_t number = 0;
    bool found =
        !fr_str_starts(text, "0x") && fr_parse_i64(&number, fr_str_take(text, fr_span(text, fr_is_digit)));
    return found ? number : FR_NO_ID;
}

static label thread_label(fr_str text)
{
    fr_str bare = text;
    uint32_t number = 0;
    fr_str_cut_suffix(&bare, "]");
    bool last = fr_str_starts(text, "T") || fr_str_starts(text, "[");
    int64_t tid = first_number(fr_str_split(text, ':').before);
    if (last && fr_cut_number(&bare, "", &number))
        tid = number;
    return (label){fr_thread_label_name(text), FR_NO_ID, tid, .of_thread = true};
}

/* What a function says of a process or a thread. Folded stacks may start with COMM, COMM-PID or COMM-PID/TID.
 */
static label label_of(const fr_filter_plan *plan, uint32_t id)
{
    const fr_function *function = &plan->from->functions.at[id];
    fr_style style = plan->from->frames.at[function->frame].style;
    label found = {function->name, FR_NO_ID, FR_NO_ID};
    if (function->kind != FR_KIND_PROCESS && !(plan->function_plans[id].root && style == FR_STYLE_FOLDED))
        return found;
    if (style != FR_STYLE_PROCESS && fr_is_thread_label(function->name))
        return thread_label(function->name);
    found.of_process = true;
    if (style == FR_STYLE_PROCESS)
        return found;
    if (fr_is_process_label(function->name)) {
        found.name = fr_str_split(fr_str_split(function->name, '"').after, '"').before;
        found.pid = first_number(fr_str_split(function->name, ':').before);
        return found;
    }
    uint32_t pid = 0;
    uint32_t tid = 0;
    fr_str name = function->name;
    bool has_tid = fr_cut_number(&name, "/", &tid);
    bool has_pid = fr_cut_number(&name, "-", &pid);
    if (has_pid || fr_str_cut_suffix(&name, "-?"))
        found = (label){name, id_or_none(pid, has_pid), id_or_none(tid, has_tid), true};
    found.of_thread = true;
    return found;
}

static void mark_label(fr_filter_plan *plan, uint32_t id)
{
    label found = label_of(plan, id);
    fr_str whole = plan->from->functions.at[id].name;
    if (found.of_process &&
        (fr_patterns_have_id(&plan->processes, found.pid) ||
         fr_patterns_match(&plan->processes, found.name) || fr_patterns_match(&plan->processes, whole)))
        plan->function_plans[id].marks |= FR_MARK_PROCESS;
    if (found.of_thread &&
        (fr_patterns_have_id(&plan->threads, found.tid) || fr_patterns_match(&plan->threads, found.name) ||
         fr_patterns_match(&plan->threads, whole)))
        plan->function_plans[id].marks |= FR_MARK_THREAD;
}

fr_status fr_filter_choose_threads(fr_filter_plan *plan)
{
    const fr_profile *from = plan->from;
    uint64_t *weights = NULL;
    FR_TRY(FR_ARENA_NEW(&plan->arena, weights, from->threads.count));
    FR_TRY(FR_ARENA_NEW(&plan->arena, plan->thread_plans, from->threads.count));
    find_roots(plan, weights);
    find_main_threads(plan, weights);
    for (uint32_t id = 0; id < from->threads.count; id++)
        mark_thread(plan, id);
    for (uint32_t node = 1; node < from->nodes.count; node = from->subtree_end[node])
        plan->function_plans[fr_node_function(from, node)].root = true;
    for (uint32_t id = 0; id < from->functions.count; id++)
        mark_label(plan, id);
    return FR_OK;
}

typedef struct {
    const fr_filter_plan *plan;
    bool processes;
    fr_strings names;
    FR_VEC(uint64_t) weights;
    fr_arena arena;
} tally;

static fr_status count_in(tally *list, fr_str name, int64_t id, uint64_t weight)
{
    if (!weight || (!name.size && id == FR_NO_ID))
        return FR_OK;
    fr_buffer text = {0};
    fr_buffer_add(&text, fr_str_take(name, 60));
    if (id != FR_NO_ID)
        fr_buffer_printf(&text, name.size ? " (%lld)" : "%lld", (long long)id);
    uint32_t entry = 0;
    fr_status status =
        text.status == FR_OK ? fr_strings_add(&list->names, &entry, fr_buffer_str(&text)) : text.status;
    fr_buffer_free(&text);
    FR_TRY(status);
    if (entry == list->weights.count)
        FR_TRY(FR_PUSH(list->weights, 0));
    add_saturating(&list->weights.at[entry], weight);
    return FR_OK;
}

static fr_status count_threads(tally *list, const uint64_t *weights)
{
    const fr_profile *from = list->plan->from;
    for (uint32_t id = 0; id < from->threads.count; id++) {
        uint32_t main = list->plan->thread_plans[id].main;
        const fr_thread *thread = &from->threads.at[list->processes && main != FR_NONE ? main : id];
        int64_t number = list->processes && thread->pid != FR_NO_ID ? thread->pid : thread->tid;
        FR_TRY(count_in(list, fr_profile_string(from, thread->name), number, weights[id]));
    }
    return FR_OK;
}

static fr_status count_labels(tally *list, uint64_t *node_weights)
{
    const fr_profile *from = list->plan->from;
    for (uint32_t node = (uint32_t)from->nodes.count; node-- > 1;) {
        add_saturating(&node_weights[from->nodes.at[node].parent], node_weights[node]);
        uint32_t id = fr_node_function(from, node);
        if (from->functions.at[id].kind != FR_KIND_PROCESS && from->nodes.at[node].parent != 0)
            continue;
        label found = label_of(list->plan, id);
        if (list->processes ? found.of_process : found.of_thread)
            FR_TRY(count_in(list, found.name, list->processes ? found.pid : found.tid, node_weights[node]));
    }
    return FR_OK;
}

static int heavier_first(const void *context, uint32_t a, uint32_t b)
{
    const uint64_t *weights = context;
    return FR_ORDER(weights[b], weights[a]);
}

static fr_status write_list(fr_buffer *out, tally *list, fr_side side)
{
    const fr_profile *from = list->plan->from;
    uint64_t *thread_weights = NULL;
    uint64_t *node_weights = NULL;
    FR_TRY(FR_ARENA_NEW(&list->arena, thread_weights, from->threads.count));
    FR_TRY(FR_ARENA_NEW(&list->arena, node_weights, from->nodes.count));
    for (size_t i = 0; i < from->rows.count; i++) {
        const fr_row *row = &from->rows.at[i];
        bool in_process =
            fr_filter_obstacle(list->plan, fr_filter_row_marks(list->plan, row)) != FR_MARK_PROCESS;
        if (fr_row_side(from, row) == side && (list->processes || in_process)) {
            add_saturating(&thread_weights[row->thread], weight_of(row));
            add_saturating(&node_weights[row->node], weight_of(row));
        }
    }
    FR_TRY(count_threads(list, thread_weights));
    if (!list->weights.count)
        FR_TRY(count_labels(list, node_weights));

    uint32_t *order = NULL;
    FR_TRY(fr_sort_order(&order, &list->arena, list->weights.count, heavier_first, list->weights.at));
    for (size_t i = 0; i < FR_MIN(list->weights.count, MAX_LISTED); i++) {
        fr_buffer_text(out, i ? ", " : "");
        fr_buffer_add(out, list->names.list.at[order[i]]);
    }
    if (list->weights.count > MAX_LISTED)
        fr_buffer_printf(out, " and %zu more", list->weights.count - MAX_LISTED);
    fr_buffer_text(out, list->weights.count ? "" : "none");
    return out->status;
}

fr_status fr_filter_list_threads(fr_buffer *out, const fr_filter_plan *plan, fr_side side, bool processes)
{
    tally list = {plan, processes};
    fr_status status = write_list(out, &list, side);
    fr_strings_free(&list.names);
    fr_free(list.weights.at);
    fr_arena_free(&list.arena);
    return status;
}
