/* Where a run has no source map for a script, its functions have only their generated names and places. They
 * are paired with the generated names and places of the runs that have the map, or with the other side's if
 * none has. A minifier deals out its short names anew in every build, but keeps the order of the code, so an
 * edit moves whole stretches of functions by the same distance. That speaks louder than a short name. */
#include "base/sort.h"
#include "compare/match/match.h"
#include "symbols/maps/function.h"

enum {
    WINDOW = 12, /* how many functions on each side of the expected place are tried, and how many namesakes */
    NEIGHBOURS = 3, /* on each side */
    /* What speaks for a pair, and how much of it is needed. */
    SAME_LONG_NAME = 6,
    SAME_SHORT_NAME = 3,
    MOVED_AS_THE_LAST = 3,
    NEIGHBOUR_MOVED_ALIKE = 2,
    SAME_COLUMN = 1,
    FAR_AWAY = 2, /* speaks against it */
    BEST_SCORE = SAME_LONG_NAME + MOVED_AS_THE_LAST + 2 * NEIGHBOURS * NEIGHBOUR_MOVED_ALIKE + SAME_COLUMN,
    ENOUGH = 3,
    CERTAIN = 5
};

typedef struct {
    fr_matcher *matcher;
    fr_u32s bare, partners; /* of one script, by place */
    fr_u32s by_name;        /* the partners */
    FR_VEC(fr_keyed) pairs;
    fr_match_key last_from, last_to; /* the latest pair that was certain */
} pairing;

static int compare_places(const void *context, uint32_t a, uint32_t b)
{
    const fr_matcher *matcher = context;
    return FR_ORDER(matcher->generated_file[a], matcher->generated_file[b])
               ?: FR_ORDER(fr_key_place(&matcher->generated[a]), fr_key_place(&matcher->generated[b]));
}

static int compare_names(const void *context, uint32_t a, uint32_t b)
{
    const fr_match_key *keys = context;
    return fr_str_compare(keys[a].name, keys[b].name);
}

/* V8 joins several into one, as in "a.size". */
static bool has_short_name(const fr_match_key *key)
{
    fr_split parts = fr_str_split_last(key->name, '.');
    return (parts.found ? parts.after : key->name).size <= FR_MINIFIED_NAME;
}

/* Whether the names differ at most in parts that a minifier may have chosen. */
static bool may_be_same(const fr_match_key *a, const fr_match_key *b)
{
    fr_split x = {.after = a->name, .found = true};
    fr_split y = {.after = b->name, .found = true};
    while (x.found && y.found) {
        x = fr_str_split(x.after, '.');
        y = fr_str_split(y.after, '.');
        if (FR_MAX(x.before.size, y.before.size) > FR_MINIFIED_NAME && !fr_str_equal(x.before, y.before))
            return false;
    }
    return x.found == y.found;
}

static bool has_partner_at(const pairing *self, const fr_match_key *key, int64_t place)
{
    const fr_match_key *keys = self->matcher->generated;
    size_t found = fr_find_place(keys, &self->partners, place);
    return found < self->partners.count && fr_key_place(&keys[self->partners.at[found]]) == place &&
           may_be_same(key, &keys[self->partners.at[found]]);
}

static int score_of(const pairing *self, size_t rank, const fr_match_key *other)
{
    const fr_match_key *keys = self->matcher->generated;
    const fr_match_key *key = &keys[self->bare.at[rank]];
    if (!may_be_same(key, other))
        return 0;
    int score = key->column == other->column ? SAME_COLUMN : 0;
    if (!key->anonymous && !has_short_name(key))
        score += SAME_LONG_NAME;
    else if (!key->anonymous && fr_str_equal(key->name, other->name))
        score += SAME_SHORT_NAME;
    if (fr_moved_place(key, &self->last_from, &self->last_to) == fr_key_place(other))
        score += MOVED_AS_THE_LAST;
    for (size_t i = rank - FR_MIN(rank, NEIGHBOURS); i <= rank + NEIGHBOURS && i < self->bare.count; i++) {
        const fr_match_key *neighbour = &keys[self->bare.at[i]];
        if (i != rank && has_partner_at(self, neighbour, fr_moved_place(neighbour, key, other)))
            score += NEIGHBOUR_MOVED_ALIKE;
    }
    return score;
}

static size_t first_namesake(const pairing *self, uint32_t function)
{
    size_t index = 0;
    FR_BISECT(index, self->by_name.count,
              compare_names(self->matcher->generated, self->by_name.at[index], function) < 0);
    return index;
}

/* Lists the likely partners of a bare function, to be sorted best first. */
static fr_status propose(pairing *self, size_t rank)
{
    const fr_match_key *keys = self->matcher->generated;
    uint32_t function = self->bare.at[rank];
    uint32_t tried[3 * WINDOW];
    size_t count = 0;
    size_t middle = fr_find_place(keys, &self->partners,
                                  fr_moved_place(&keys[function], &self->last_from, &self->last_to));
    for (size_t i = middle - FR_MIN(middle, WINDOW); i < FR_MIN(middle + WINDOW, self->partners.count); i++)
        tried[count++] = self->partners.at[i];
    size_t near = count;
    for (size_t first = first_namesake(self, function), i = first;
         i < FR_MIN(first + WINDOW, self->by_name.count); i++)
        tried[count++] = self->by_name.at[i];

    uint32_t best = FR_NONE;
    for (int best_score = CERTAIN - 1; count > 0; count--) {
        uint32_t other = tried[count - 1];
        int score = score_of(self, rank, &keys[other]) - (count > near ? FAR_AWAY : 0);
        if (score >= ENOUGH)
            FR_TRY(FR_PUSH(self->pairs, (fr_keyed){(uint64_t)(BEST_SCORE - score) << 32 | function, other}));
        best = score > best_score ? other : best;
        best_score = FR_MAX(best_score, score);
    }
    if (best != FR_NONE) {
        self->last_from = keys[function];
        self->last_to = keys[best];
    }
    return FR_OK;
}

/* The bare one takes its partner's key, so that the later steps keep them together and show the real name. A
 * bundle's top level is one bare function, and one for each source once it is mapped. */
static void join_if_free(fr_matcher *matcher, uint32_t bare, uint32_t partner)
{
    const fr_match_key *key = &matcher->generated[bare];
    bool is_top_level = key->anonymous && key->line == 1 && key->column == 1 &&
                        fr_key_place(&matcher->generated[partner]) == fr_key_place(key);
    uint32_t leader = fr_matcher_leader(matcher, bare);
    bool is_free = matcher->runs[leader] == matcher->own_runs[bare] &&
                   !(matcher->runs[leader] & matcher->runs[fr_matcher_leader(matcher, partner)]);
    if (!is_free && !is_top_level)
        return;
    fr_matcher_join(matcher, bare, partner);
    matcher->keys[bare] = matcher->keys[partner];
    matcher->file[bare] = matcher->file[partner];
}

static fr_status sort_out(pairing *self, const uint32_t *functions, size_t count)
{
    const fr_matcher *matcher = self->matcher;
    fr_run_set with_map = 0;
    bool is_minified = false;
    for (size_t i = 0; i < count; i++) {
        const fr_match_key *key = &matcher->generated[functions[i]];
        with_map |= fr_is_mapped(matcher, functions[i]) ? matcher->own_runs[functions[i]] : 0;
        is_minified |= has_short_name(key) && key->column > FR_MINIFIED_COLUMN;
    }
    self->bare.count = self->partners.count = self->by_name.count = self->pairs.count = 0;
    for (size_t i = 0; i < count && (with_map || is_minified); i++) {
        fr_run_set runs = matcher->own_runs[functions[i]];
        if (with_map ? fr_is_mapped(matcher, functions[i]) : !(runs & FR_BASE_RUNS)) {
            FR_TRY(FR_PUSH(self->partners, functions[i]));
            FR_TRY(FR_PUSH(self->by_name, functions[i]));
        } else if (with_map ? runs & ~with_map : !(runs & FR_HEAD_RUNS)) {
            FR_TRY(FR_PUSH(self->bare, functions[i]));
        }
    }
    return FR_OK;
}

static int compare_names_and_places(const void *context, uint32_t a, uint32_t b)
{
    const fr_matcher *matcher = context;
    return compare_names(matcher->generated, a, b) ?: compare_places(matcher, a, b);
}

static fr_status pair_script(pairing *self, const uint32_t *functions, size_t count)
{
    FR_TRY(sort_out(self, functions, count));
    if (self->bare.count == 0 || self->partners.count == 0)
        return FR_OK;
    fr_sort_ids(self->by_name.at, self->by_name.count, compare_names_and_places, self->matcher);
    self->last_from = self->last_to = (fr_match_key){0};
    for (size_t rank = 0; rank < self->bare.count; rank++)
        FR_TRY(propose(self, rank));
    FR_TRY(fr_sort_keyed(self->pairs.at, self->pairs.count));
    for (size_t i = 0; i < self->pairs.count; i++)
        join_if_free(self->matcher, (uint32_t)self->pairs.at[i].key, self->pairs.at[i].id);
    return FR_OK;
}

static fr_status pair_scripts(pairing *self)
{
    const fr_matcher *matcher = self->matcher;
    uint32_t *order = NULL;
    size_t count = 0;
    FR_TRY(FR_ARENA_NEW(matcher->scratch, order, matcher->count));
    for (uint32_t i = 0; i < matcher->count; i++) {
        if (matcher->generated_file[i] && matcher->generated[i].line)
            order[count++] = i;
    }
    fr_sort_ids(order, count, compare_places, matcher);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && matcher->generated_file[order[end]] == matcher->generated_file[order[start]])
            end++;
        FR_TRY(pair_script(self, order + start, end - start));
    }
    return FR_OK;
}

fr_status fr_match_generated(fr_matcher *matcher)
{
    pairing self = {.matcher = matcher};
    fr_status status = matcher->generated ? pair_scripts(&self) : FR_OK;
    fr_free(self.bare.at);
    fr_free(self.partners.at);
    fr_free(self.by_name.at);
    fr_free(self.pairs.at);
    return status;
}
