/* An anonymous function is known by its place, and edits move that. The named functions of its file show how
 * far: it should have moved as its neighbours did. Its column and its caller settle the rest. */
#include "base/sort.h"
#include "compare/match/match.h"

enum {
    WINDOW = 24, /* how many of head's functions on each side of the expected place are tried */
    /* What speaks for a pair, and how much of it is needed. */
    AS_EXPECTED = 4,
    SAME_CALLER = 2,
    SAME_COLUMN = 1,
    SAME_RANK = 1,
    BEST_SCORE = AS_EXPECTED + SAME_CALLER + SAME_COLUMN + SAME_RANK,
    ENOUGH = 3
};

typedef struct {
    fr_matcher *matcher;
    uint32_t *caller;   /* for an anonymous leader: the named function above its largest subtree */
    uint32_t *on_head;  /* for a named leader: one of its functions from head */
    fr_u32s base, head; /* the unmatched ones of one file, in order */
    fr_u32s anchors;    /* base's named functions in that file that head has too */
    FR_VEC(fr_keyed) pairs;
} aligner;

static int compare_places(const void *context, uint32_t a, uint32_t b)
{
    const fr_matcher *matcher = context;
    int order = FR_ORDER(matcher->file[a], matcher->file[b]);
    return order ? order : FR_ORDER(fr_key_place(&matcher->keys[a]), fr_key_place(&matcher->keys[b]));
}

static bool is_unmatched(const fr_matcher *matcher, uint32_t function)
{
    return matcher->keys[function].anonymous && matcher->leader[function] == function &&
           !fr_on_both_sides(matcher->runs[function]);
}

static fr_status find_callers(aligner *self)
{
    const fr_matcher *matcher = self->matcher;
    const fr_profile *profile = matcher->profile;
    uint32_t *largest = NULL;
    FR_TRY(FR_ARENA_NEW(matcher->scratch, largest, matcher->count));
    for (uint32_t node = 1; node < profile->nodes.count; node++) {
        uint32_t function = fr_node_function(profile, node);
        if (!matcher->keys[function].anonymous)
            continue;
        function = fr_matcher_leader(matcher, function);
        if (profile->subtree_end[node] - node <= largest[function])
            continue;
        largest[function] = profile->subtree_end[node] - node;
        self->caller[function] = FR_NONE;
        uint32_t above = profile->nodes.at[node].parent;
        for (int steps = 0; above && steps < WINDOW; steps++, above = profile->nodes.at[above].parent) {
            uint32_t caller = fr_node_function(profile, above);
            if (!matcher->keys[caller].anonymous && matcher->file[caller]) {
                self->caller[function] = fr_matcher_leader(matcher, caller);
                break;
            }
        }
    }
    return FR_OK;
}

/* Where `key` would be in head if it moved with that anchor. */
static int64_t moved_with(const aligner *self, const fr_match_key *key, size_t anchor)
{
    const fr_matcher *matcher = self->matcher;
    if (anchor >= self->anchors.count)
        return fr_key_place(key);
    uint32_t named = self->anchors.at[anchor];
    const fr_match_key *from = &matcher->keys[named];
    const fr_match_key *to = &matcher->keys[self->on_head[fr_matcher_leader(matcher, named)]];
    return fr_moved_place(key, from, to);
}

/* Lists the likely partners of one of base's functions, to be sorted best first. */
static fr_status propose(aligner *self, size_t rank)
{
    const fr_matcher *matcher = self->matcher;
    uint32_t function = self->base.at[rank];
    const fr_match_key *key = &matcher->keys[function];
    size_t next = fr_find_place(matcher->keys, &self->anchors, fr_key_place(key));
    int64_t with_next = moved_with(self, key, next);
    int64_t with_previous = next > 0 ? moved_with(self, key, next - 1) : with_next;
    size_t middle = fr_find_place(matcher->keys, &self->head, with_previous);
    size_t end = FR_MIN(middle + WINDOW, self->head.count);
    for (size_t i = middle - FR_MIN(middle, WINDOW); i < end; i++) {
        const fr_match_key *other = &matcher->keys[self->head.at[i]];
        int64_t place = fr_key_place(other);
        int score = (place == with_previous || place == with_next ? AS_EXPECTED : 0) +
                    (self->caller[function] == self->caller[self->head.at[i]] ? SAME_CALLER : 0) +
                    (key->column == other->column ? SAME_COLUMN : 0) +
                    (self->base.count == self->head.count && i == rank ? SAME_RANK : 0);
        if (score < ENOUGH)
            continue;
        uint64_t distance = self->base.count == self->head.count ? FR_MAX(i, rank) - FR_MIN(i, rank)
                                                                 : FR_MAX(i, middle) - FR_MIN(i, middle);
        uint64_t merit = (uint64_t)(BEST_SCORE - score) << 8 | FR_MIN(distance, 255);
        FR_TRY(FR_PUSH(self->pairs, (fr_keyed){merit << 32 | function, self->head.at[i]}));
    }
    return FR_OK;
}

static fr_status align_file(aligner *self, const uint32_t *functions, size_t count)
{
    fr_matcher *matcher = self->matcher;
    self->base.count = self->head.count = self->anchors.count = self->pairs.count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t function = functions[i];
        bool on_base = matcher->own_runs[function] & FR_BASE_RUNS;
        fr_u32s *list = on_base ? &self->base : &self->head;
        if (is_unmatched(matcher, function))
            FR_TRY(FR_PUSH(*list, function));
        else if (on_base && self->on_head[fr_matcher_leader(matcher, function)] != FR_NONE)
            FR_TRY(FR_PUSH(self->anchors, function));
    }
    for (size_t rank = 0; rank < self->base.count; rank++)
        FR_TRY(propose(self, rank));
    FR_TRY(fr_sort_keyed(self->pairs.at, self->pairs.count));
    for (size_t i = 0; i < self->pairs.count; i++) {
        uint32_t base = (uint32_t)self->pairs.at[i].key;
        uint32_t head = self->pairs.at[i].id;
        if (is_unmatched(matcher, base) && is_unmatched(matcher, head))
            fr_matcher_join(matcher, base, head);
    }
    return FR_OK;
}

static fr_status align(aligner *self)
{
    const fr_matcher *matcher = self->matcher;
    uint32_t *order = NULL;
    size_t count = 0;
    FR_TRY(FR_ARENA_NEW(matcher->scratch, order, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, self->caller, matcher->count));
    FR_TRY(FR_ARENA_NEW(matcher->scratch, self->on_head, matcher->count));
    memset(self->on_head, 0xFF, matcher->count * sizeof *self->on_head);
    for (uint32_t i = 0; i < matcher->count; i++) {
        const fr_match_key *key = &matcher->keys[i];
        if (!matcher->file[i] || !key->line)
            continue;
        order[count++] = i;
        if (!key->anonymous && (matcher->own_runs[i] & FR_HEAD_RUNS))
            self->on_head[fr_matcher_leader(matcher, i)] = i;
    }
    FR_TRY(find_callers(self));
    fr_sort_ids(order, count, compare_places, matcher);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && matcher->file[order[end]] == matcher->file[order[start]])
            end++;
        FR_TRY(align_file(self, order + start, end - start));
    }
    return FR_OK;
}

fr_status fr_match_anonymous(fr_matcher *matcher)
{
    fr_run_set unmatched = 0;
    for (uint32_t i = 0; i < matcher->count; i++)
        unmatched |= is_unmatched(matcher, i) ? matcher->runs[i] : 0;
    if (!fr_on_both_sides(unmatched))
        return FR_OK;
    aligner self = {.matcher = matcher};
    fr_status status = align(&self);
    fr_free(self.base.at);
    fr_free(self.head.at);
    fr_free(self.anchors.at);
    fr_free(self.pairs.at);
    return status;
}
