/* The two things that are compared: each a directory, used in place, or a commit, checked out for the while.
 */
#pragma once

#include "bench/running/process.h"
#include "profile/profile.h"

typedef struct {
    const char *role;      /* "base" or "head" */
    const char *name;      /* as the user would say it */
    const char *commit;    /* or NULL for a directory */
    const char *root;      /* the top of its sources, as an absolute path */
    const char *directory; /* where its commands run */
    const char *temporary; /* its TMPDIR, or NULL to leave that alone */
} fr_bench_side;

typedef struct {
    fr_bench_side of[2];    /* by fr_side */
    const char *repository; /* the top of the user's tree, if a side is a commit; or NULL */
    const char *warning;    /* about what is left out, or NULL */
} fr_sides;

/* `names` holds BASE and HEAD, or one A...B. */
fr_status fr_sides_prepare(fr_sides *out, fr_host *host, const fr_texts *names);
/* A process in the side's directory, with its log. Add the command, and free it. */
fr_process fr_side_process(fr_host *host, const fr_bench_side *side);
/* "base (main)". */
const char *fr_side_title(fr_host *host, const fr_bench_side *side);
/* The path of what a command's first word starts there. */
const char *fr_side_program(fr_host *host, const fr_bench_side *side, const char *name);
/* After a failure: a file that the command names, and that `side` lacks though `directory` has it, or NULL.
 */
const char *fr_side_missing_file(fr_host *host, const fr_bench_side *side, const char *directory,
                                 const char *const *command);
