#include "read/memo.h"

enum { MAX_BYTES = 24 << 20 };

fr_memo *fr_memos_find(const fr_memos *memos, fr_str text)
{
    fr_probe probe = fr_index_probe(&memos->index, fr_hash_str(text));
    for (uint32_t id = 0; fr_index_next(&memos->index, &probe, &id);) {
        fr_memo *memo = memos->memos.at[id];
        if (memo->size == text.size && fr_memo_starts(memo, text))
            return memo;
    }
    return NULL;
}

fr_status fr_memos_add(fr_memos *memos, fr_memo **out, fr_str text, const uint32_t *values, size_t count)
{
    size_t bytes = sizeof(fr_memo) + count * sizeof *values + text.size;
    fr_memo *memo = fr_arena_alloc(&memos->arena, 1, bytes);
    if (!memo)
        return FR_NO_MEMORY;
    memo->size = (uint32_t)text.size;
    memo->count = (uint32_t)count;
    if (count > 0)
        memcpy(memo->values, values, count * sizeof *values);
    if (text.size > 0)
        memcpy(memo->values + count, text.at, text.size);
    memos->bytes += bytes;
    *out = memo;
    FR_TRY(FR_PUSH(memos->memos, memo));
    return fr_index_add(&memos->index, fr_hash_str(text), (uint32_t)memos->memos.count - 1);
}

void fr_memos_trim(fr_memos *memos)
{
    if (memos->bytes > MAX_BYTES)
        fr_memos_free(memos);
}

void fr_memos_free(fr_memos *memos)
{
    fr_free(memos->memos.at);
    fr_index_free(&memos->index);
    fr_arena_free(&memos->arena);
    *memos = (fr_memos){0};
}
