/* Whose code a run ran. An absolute path or an installed package can lead both sides to the same code, which
 * would pass any gate. */
#pragma once

#include "bench/sides.h"

/* Gives a file that `side` took from the other side or from the user's tree, though its own copy differs; or
 * NULL. A benchmark that the command names may come from there, if it ran some of the side's code. */
const char *fr_find_borrowed_file(fr_host *host, const fr_profile *profile, const fr_sides *sides,
                                  fr_side side, const char *const *command);
