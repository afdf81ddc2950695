#include "base/text/scan.h"

#include "base/tables/hash.h"

typedef signed char lanes __attribute__((vector_size(16)));
typedef uint64_t words __attribute__((vector_size(16)));

enum { STEP = 4 * sizeof(lanes) };

static lanes load(const char *at)
{
    lanes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static bool any(lanes bytes)
{
    return (((words)bytes)[0] | ((words)bytes)[1]) != 0;
}

static inline bool step_differs(const char *a, const char *b)
{
    return any((load(a) ^ load(b)) | (load(a + 16) ^ load(b + 16)) | (load(a + 32) ^ load(b + 32)) |
               (load(a + 48) ^ load(b + 48)));
}

size_t fr_common_prefix(fr_str a, fr_str b)
{
    size_t limit = FR_MIN(a.size, b.size);
    size_t same = 0;
    while (same + STEP <= limit && !step_differs(a.at + same, b.at + same))
        same += STEP;
    while (same + 8 <= limit && fr_load_u64(a.at + same) == fr_load_u64(b.at + same))
        same += 8;
    while (same < limit && a.at[same] == b.at[same])
        same++;
    return same;
}

size_t fr_common_suffix(fr_str a, fr_str b)
{
    size_t limit = FR_MIN(a.size, b.size);
    size_t same = 0;
    while (same + STEP <= limit && !step_differs(a.at + a.size - same - STEP, b.at + b.size - same - STEP))
        same += STEP;
    while (same + 8 <= limit &&
           fr_load_u64(a.at + a.size - same - 8) == fr_load_u64(b.at + b.size - same - 8))
        same += 8;
    while (same < limit && a.at[a.size - same - 1] == b.at[b.size - same - 1])
        same++;
    return same;
}
