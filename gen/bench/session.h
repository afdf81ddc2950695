/* All that one `flamereport bench` knows, shared by bench.c, which plans the rounds, and round.c. */
#pragma once

#include "bench/profilers.h"
#include "bench/runs.h"

typedef struct {
    fr_host host;
    fr_options *options;
    const char *const *command;
    fr_sides sides;
    fr_watch warm_ups[2]; /* by side */
    const char *captures; /* the directory that holds base/001 and so on */

    /* These may give way when a round fails. The runs so far are then dropped, being of another kind. */
    bool together;
    const fr_profiler *candidates[FR_MAX_CANDIDATES]; /* the first is in use */
    size_t candidate_count;

    fr_bench_runs runs; /* base's and head's, round by round */
    fr_side first;      /* in the last round */
    fr_texts warnings, advice;
} fr_session;

static inline uint32_t fr_session_rounds(const fr_session *s)
{
    return (uint32_t)(s->runs.count / 2);
}

/* round.c */
fr_status fr_session_build(fr_session *s, fr_side side);
fr_status fr_session_warm_up(fr_session *s, fr_side side, uint64_t *elapsed_ns);
/* Drops the candidates that cannot work, and says which one is left. */
fr_status fr_session_choose_profiler(fr_session *s);
/* Adds a round to the runs, unless it has to drop them all and start again in another way. */
fr_status fr_session_play_round(fr_session *s);
