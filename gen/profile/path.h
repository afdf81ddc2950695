/* A way down the tree of a profile that is being built. Consecutive stacks mostly share their callers, and a
 * path lets each start where it parts from the last. A zeroed path is at the root. */
#pragma once

#include "profile/profile.h"

typedef struct {
    fr_u32s frames, nodes; /* outermost first */
} fr_path;

/* Goes back up to depth `keep`, and from there down through `frames`, adding the nodes that are missing. */
fr_status fr_path_turn(fr_path *path, fr_profile *profile, size_t keep, const uint32_t *frames, size_t count);
void fr_path_free(fr_path *path);

static inline uint32_t fr_path_end(const fr_path *path)
{
    return path->nodes.count ? path->nodes.at[path->nodes.count - 1] : 0;
}
