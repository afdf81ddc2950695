/* Where in their files functions start, and where an edit moves them. */
#include "base/sort.h"
#include "compare/match/match.h"

int64_t fr_key_place(const fr_match_key *key)
{
    return (int64_t)((uint64_t)FR_MIN(key->line, 1U << 28) << 32 | key->column);
}

size_t fr_find_place(const fr_match_key *keys, const fr_u32s *functions, int64_t place)
{
    size_t index = 0;
    FR_BISECT(index, functions->count, fr_key_place(&keys[functions->at[index]]) < place);
    return index;
}

int64_t fr_moved_place(const fr_match_key *key, const fr_match_key *from, const fr_match_key *to)
{
    int64_t columns = (int64_t)to->column - from->column;
    return fr_key_place(key) + fr_key_place(to) - fr_key_place(from) -
           (from->line == key->line ? 0 : columns);
}
