/* Functions are joined in steps, from the strictest key to the loosest. A loose key joins functions only if
 * no run holds two of them: two functions of one name in the same run are different functions, but if they
 * never occur together, they are one function that moved. */
#include "compare/match/match.h"

#include "base/sort.h"
#include "symbols/names/spelling/v8.h"

uint32_t fr_matcher_leader(const fr_matcher *matcher, uint32_t function)
{
    uint32_t *leader = matcher->leader;
    while (leader[function] != function) {
        leader[function] = leader[leader[function]];
        function = leader[function];
    }
    return function;
}

void fr_matcher_join(fr_matcher *matcher, uint32_t a, uint32_t b)
{
    a = fr_matcher_leader(matcher, a);
    b = fr_matcher_leader(matcher, b);
    matcher->leader[FR_MAX(a, b)] = FR_MIN(a, b);
    matcher->runs[FR_MIN(a, b)] |= matcher->runs[FR_MAX(a, b)];
}

bool fr_is_mapped(const fr_matcher *matcher, uint32_t function)
{
    const fr_profile *profile = matcher->profile;
    return profile->frames.at[profile->functions.at[function].frame].generated.file != 0;
}

static fr_status find_runs(fr_matcher *matcher)
{
    const fr_profile *profile = matcher->profile;
    fr_run_set *of_run = NULL;
    fr_run_set *of_node = NULL;
    FR_TRY(FR_ARENA_NEW(matcher->scratch, of_run, profile->runs.count));
    FR_TRY(FR_NEW(of_node, profile->nodes.count));
    uint32_t seen[2] = {0, 0};
    for (size_t run = 0; run < profile->runs.count; run++) {
        fr_side side = profile->runs.at[run].side;
        of_run[run] = (fr_run_set)1 << (seen[side]++ % 32 + (side == FR_SIDE_BASE ? 32 : 0));
    }
    for (size_t i = 0; i < profile->rows.count; i++)
        of_node[profile->rows.at[i].node] |= of_run[fr_row_run(profile, &profile->rows.at[i])];
    for (uint32_t node = (uint32_t)profile->nodes.count - 1; node > 0; node--) {
        of_node[profile->nodes.at[node].parent] |= of_node[node];
        matcher->own_runs[fr_node_function(profile, node)] |= of_node[node];
    }
    fr_free(of_node);
    return FR_OK;
}

typedef enum { BY_PLACE, BY_MODULE, BY_NAME, BY_FAMILY } key_kind;

/* The texts of the keys as numbers, which sort quickly. */
typedef struct {
    uint32_t name, module;
    uint32_t loose; /* FR_NONE when it is the name */
} key_ids;

typedef struct {
    fr_matcher *matcher;
    key_ids *ids;
    uint32_t *order;
    key_kind kind;
} grouping;

static int compare_keys(const void *context, uint32_t a, uint32_t b)
{
    const grouping *by = context;
    const fr_matcher *matcher = by->matcher;
    const key_ids *x = &by->ids[a];
    const key_ids *y = &by->ids[b];
    int order = by->kind == BY_FAMILY ? FR_ORDER(x->loose, y->loose) : FR_ORDER(x->name, y->name);
    if (order || by->kind == BY_NAME)
        return order;
    if (by->kind == BY_FAMILY)
        return FR_ORDER(matcher->file[a], matcher->file[b]);
    order = FR_ORDER(x->module, y->module);
    if (order || by->kind == BY_MODULE)
        return order;
    const fr_match_key *p = &matcher->keys[a];
    const fr_match_key *q = &matcher->keys[b];
    order = FR_ORDER(matcher->file[a], matcher->file[b]);
    order = order ? order : FR_ORDER(p->anonymous, q->anonymous);
    if (order || !p->anonymous)
        return order;
    return p->line != q->line ? FR_ORDER(p->line, q->line) : FR_ORDER(p->column, q->column);
}

static void join_all(fr_matcher *matcher, const uint32_t *group, size_t count)
{
    for (size_t i = 1; i < count; i++)
        fr_matcher_join(matcher, group[0], group[i]);
}

/* Another anonymous function may have moved to the very place, so across the sides the neighbours decide. */
static void join_same_place(fr_matcher *matcher, const uint32_t *group, size_t count)
{
    bool by_side =
        matcher->keys[group[0]].anonymous && matcher->keys[group[0]].line && matcher->file[group[0]];
    for (size_t i = 0; i < count; i++)
        by_side = by_side && !fr_on_both_sides(matcher->runs[group[i]]);
    uint32_t first[2] = {FR_NONE, FR_NONE};
    for (size_t i = 0; i < count; i++) {
        uint32_t *leader = &first[by_side && (matcher->own_runs[group[i]] & FR_BASE_RUNS)];
        *leader = *leader == FR_NONE ? group[i] : *leader;
        fr_matcher_join(matcher, *leader, group[i]);
    }
}

static void join_if_apart(fr_matcher *matcher, const uint32_t *group, size_t count)
{
    fr_run_set seen = 0;
    for (size_t i = 0; i < count; i++) {
        if (seen & matcher->runs[group[i]])
            return;
        seen |= matcher->runs[group[i]];
    }
    join_all(matcher, group, count);
}

/* Closures of one function, in the order of their names. When one vanishes and another appears they were
 * renumbered, and so were all that lie between the two. */
static void join_renumbered(fr_matcher *matcher, const uint32_t *group, size_t count)
{
    size_t first = count;
    size_t last = 0;
    fr_run_set unmatched = 0;
    for (size_t i = 0; i < count; i++) {
        if (fr_on_both_sides(matcher->runs[group[i]]))
            continue;
        unmatched |= matcher->runs[group[i]];
        first = FR_MIN(first, i);
        last = i;
    }
    if (fr_on_both_sides(unmatched))
        join_all(matcher, group + first, last - first + 1);
}

static bool takes_part(const grouping *by, uint32_t function)
{
    const fr_matcher *matcher = by->matcher;
    const fr_match_key *key = &matcher->keys[function];
    if (by->kind == BY_PLACE)
        return true;
    return matcher->leader[function] == function && !key->anonymous &&
           (by->kind != BY_FAMILY || by->ids[function].loose != FR_NONE);
}

static fr_status join_groups(grouping *by, key_kind kind,
                             void (*join)(fr_matcher *, const uint32_t *, size_t))
{
    uint32_t *order = by->order;
    size_t count = 0;
    by->kind = kind;
    for (uint32_t function = 0; function < by->matcher->count; function++) {
        if (takes_part(by, function))
            order[count++] = function;
    }
    fr_sort_ids(order, count, compare_keys, by);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && compare_keys(by, order[start], order[end]) == 0)
            end++;
        if (end - start > 1)
            join(by->matcher, order + start, end - start);
    }
    return FR_OK;
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const fr_match_key *keys = context;
    return fr_str_compare(keys[a].name, keys[b].name);
}

/* Functions are in the order of their shown names, so sorting their keys is quicker than hashing them. */
static fr_status number_names(grouping *by)
{
    const fr_matcher *matcher = by->matcher;
    for (uint32_t i = 0; i < matcher->count; i++)
        by->order[i] = i;
    fr_sort_ids(by->order, matcher->count, compare_names, matcher->keys);
    for (uint32_t i = 1; i < matcher->count; i++) {
        bool same = compare_names(matcher->keys, by->order[i - 1], by->order[i]) == 0;
        by->ids[by->order[i]].name = same ? by->ids[by->order[i - 1]].name : i;
    }
    return FR_OK;
}

static fr_status number_keys(grouping *by, fr_strings *texts)
{
    for (uint32_t function = 0; function < by->matcher->count; function++) {
        const fr_match_key *key = &by->matcher->keys[function];
        key_ids *ids = &by->ids[function];
        FR_TRY(fr_strings_add(texts, &ids->module, key->module));
        ids->loose = FR_NONE;
        if (!fr_str_equal(key->loose, key->name))
            FR_TRY(fr_strings_add(texts, &ids->loose, key->loose));
    }
    return number_names(by);
}

static fr_status join_by_keys(fr_matcher *matcher)
{
    grouping by = {.matcher = matcher};
    FR_TRY(FR_ARENA_NEW(matcher->scratch, by.ids, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, by.order, matcher->count));
    fr_strings texts = {0};
    fr_status status = number_keys(&by, &texts);
    fr_strings_free(&texts);
    FR_TRY(status);
    FR_TRY(join_groups(&by, BY_PLACE, join_same_place));
    FR_TRY(join_groups(&by, BY_MODULE, join_if_apart));
    FR_TRY(join_groups(&by, BY_NAME, join_if_apart));
    return join_groups(&by, BY_FAMILY, join_renumbered);
}

static fr_status note_generated(fr_matcher *matcher, uint32_t function, const fr_frame_text *frame)
{
    bool is_mapped = fr_is_mapped(matcher, function);
    if (!is_mapped && frame->style != FR_STYLE_SCRIPT && !fr_is_v8_name(frame->symbol))
        return FR_OK;
    if (!matcher->generated) {
        FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->generated, matcher->count));
        FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->generated_file, matcher->count));
    }
    bool anonymous = frame->generated.symbol.size == 0;
    matcher->generated[function] =
        !is_mapped ? matcher->keys[function]
                   : (fr_match_key){.name = anonymous ? FR_STR(FR_ANONYMOUS) : frame->generated.symbol,
                                    .file = fr_script_path(frame->generated.file),
                                    .line = frame->generated.line,
                                    .column = frame->generated.column,
                                    .anonymous = anonymous};
    return FR_OK;
}

static fr_status start(fr_matcher *matcher, fr_arena *arena)
{
    const fr_profile *profile = matcher->profile;
    FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->keys, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->own_runs, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->file, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->leader, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, matcher->runs, matcher->count));
    FR_TRY(find_runs(matcher));
    for (uint32_t i = 0; i < matcher->count; i++) {
        const fr_function *function = &profile->functions.at[i];
        fr_frame_text frame = fr_profile_frame(profile, function->frame);
        FR_TRY(fr_match_key_of(&matcher->keys[i], arena, function, &frame));
        FR_TRY(note_generated(matcher, i, &frame));
        matcher->leader[i] = i;
        matcher->runs[i] = matcher->own_runs[i];
    }
    return FR_OK;
}

/* How well a function stands for those that it matches. */
static int merit_of(const fr_matcher *matcher, uint32_t function)
{
    return 2 * fr_is_mapped(matcher, function) + ((matcher->own_runs[function] & FR_HEAD_RUNS) != 0);
}

static fr_status publish(fr_matching *out, fr_arena *arena, const fr_matcher *matcher)
{
    FR_TRY(FR_ARENA_NEW(arena, out->match, matcher->count));
    FR_TRY(FR_ARENA_NEW(arena, out->names, matcher->count));
    FR_TRY(FR_ARENA_NEW(arena, out->runs, matcher->count));
    FR_TRY(FR_ARENA_NEW(arena, out->jit, matcher->count));
    /* A leader is the first of its functions. Its entry holds the choice until the last loop. */
    for (uint32_t i = 0; i < matcher->count; i++) {
        uint32_t leader = fr_matcher_leader(matcher, i);
        if (i == leader || merit_of(matcher, i) > merit_of(matcher, out->match[leader]))
            out->match[leader] = i;
    }
    for (uint32_t i = 0; i < matcher->count; i++) {
        uint32_t leader = fr_matcher_leader(matcher, i);
        uint32_t chosen = out->match[leader];
        out->match[i] = chosen;
        out->runs[i] = matcher->runs[leader];
        out->jit[chosen] |= (matcher->profile->functions.at[i].flags & FR_FUNCTION_JIT_CODE) != 0;
        out->names[i] = matcher->keys[chosen].shown;
    }
    return FR_OK;
}

static fr_status match(fr_matching *out, fr_arena *arena, fr_matcher *matcher)
{
    FR_TRY(start(matcher, arena));
    FR_TRY(fr_match_files(matcher));
    FR_TRY(fr_match_generated(matcher));
    FR_TRY(join_by_keys(matcher));
    FR_TRY(fr_match_anonymous(matcher));
    return publish(out, arena, matcher);
}

fr_status fr_match_functions(fr_matching *out, fr_arena *arena, const fr_profile *profile)
{
    fr_arena scratch = {0};
    fr_matcher matcher = {
        .profile = profile, .scratch = &scratch, .count = (uint32_t)profile->functions.count};
    fr_status status = match(out, arena, &matcher);
    fr_arena_free(&scratch);
    return status;
}
