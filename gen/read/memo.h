/* What a piece of text turned out to mean, so that each distinct line is parsed once. A capture of five
 * million lines has some fifty thousand distinct ones. Each thread has memos of its own. A zeroed table is
 * empty. */
#pragma once

#include "base/arena.h"
#include "base/index.h"
#include "base/scan.h"
#include "base/vec.h"

typedef struct fr_memo fr_memo;
struct fr_memo {
    /* The texts that followed this one most recently. Stacks repeat, so one of them usually comes next, and
     * then there is no line end to find and nothing to hash. */
    fr_memo *next[2];
    uint32_t size;  /* of the text, which follows the values */
    uint32_t count; /* of the values */
    uint32_t values[];
};

typedef struct {
    FR_VEC(fr_memo *) memos;
    fr_index index;
    fr_arena arena;
    size_t bytes;
} fr_memos;

/* NULL when the text is new. */
fr_memo *fr_memos_find(const fr_memos *memos, fr_str text);
fr_status fr_memos_add(fr_memos *memos, fr_memo **out, fr_str text, const uint32_t *values, size_t count);
/* Forgets everything if the table has grown large, as it does when addresses never repeat. */
void fr_memos_trim(fr_memos *memos);
void fr_memos_free(fr_memos *memos);

static inline const char *fr_memo_text(const fr_memo *memo)
{
    return (const char *)(memo->values + memo->count);
}

static inline bool fr_memo_starts(const fr_memo *memo, fr_str text)
{
    return memo && memo->size <= text.size && fr_bytes_equal(fr_memo_text(memo), text.at, memo->size);
}

static inline void fr_memo_follow(fr_memo *before, fr_memo *memo)
{
    if (before->next[0] != memo) {
        before->next[1] = before->next[0];
        before->next[0] = memo;
    }
}

/* The successor of `before` with which the text starts, or NULL. Memos must end in a separator for this. */
static inline fr_memo *fr_memo_predict(fr_memo *before, fr_str text)
{
    if (fr_memo_starts(before->next[0], text))
        return before->next[0];
    fr_memo *second = before->next[1];
    if (!fr_memo_starts(second, text))
        return NULL;
    fr_memo_follow(before, second);
    return second;
}
