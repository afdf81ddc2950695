/* A capture that was printed in CI and saved from the log has a time in front of every line:
 *
 *     2025-03-01T10:15:30.1234567Z main;work 12        GitHub, Azure, docker logs -t
 *     [2025-03-01T10:15:30.123Z] main;work 12          Jenkins
 *
 * Left there, it would pass for part of the first frame's name. */
#include "io/stage.h"

enum { SNIFFED_BYTES = 4096, MAX_STAMP_BYTES = 48 };

typedef struct {
    fr_stage stage;
    bool in_line;
} log_stage;

/* The length of the time and the space after it, or 0. */
static size_t stamp_size(fr_str line)
{
    static const char shape[] = "0000-00-00T00:00:00";
    fr_str rest = fr_str_take(line, MAX_STAMP_BYTES);
    bool bracketed = fr_str_cut_prefix(&rest, "[");
    for (const char *wanted = shape; *wanted; wanted++, rest = fr_str_skip(rest, 1)) {
        if (rest.size == 0 || (*wanted == '0' ? !fr_is_digit(rest.at[0]) : rest.at[0] != *wanted))
            return 0;
    }
    while (rest.size > 0 && rest.at[0] && strchr("0123456789.:+-Z", rest.at[0]))
        rest = fr_str_skip(rest, 1);
    if (bracketed && !fr_str_cut_prefix(&rest, "]"))
        return 0;
    bool ended = fr_str_cut_prefix(&rest, " ") || rest.size == 0 || fr_is_blank(rest.at[0]);
    return ended ? (size_t)(rest.at - line.at) : 0;
}

static fr_status fill(fr_stage *stage, char *into, size_t size, size_t *got)
{
    log_stage *log = (log_stage *)stage;
    fr_str bytes;
    if (!log->in_line) {
        FR_TRY(fr_stage_some(stage->below, &bytes, MAX_STAMP_BYTES));
        fr_stage_skip(stage->below, stamp_size(bytes));
    }
    FR_TRY(fr_stage_some(stage->below, &bytes, 1));
    fr_split line = fr_str_split(fr_str_take(bytes, size), '\n');
    *got = line.before.size + line.found;
    if (*got > 0)
        memcpy(into, bytes.at, *got);
    fr_stage_skip(stage->below, *got);
    log->in_line = !line.found;
    return FR_OK;
}

/* Every line must have one: a few log lines above the data are the readers' to skip. */
fr_status fr_stage_add_log_cleaning(fr_stage **top)
{
    fr_str rest;
    FR_TRY(fr_stage_peek(*top, &rest, SNIFFED_BYTES));
    size_t stamped = 0;
    while (rest.size > 0) {
        fr_str line = fr_str_next_line(&rest);
        bool maybe_cut =
            rest.size == 0 && stamped > 0 && line.size < MAX_STAMP_BYTES && line.at + line.size == rest.at;
        if (stamp_size(line) == 0 && line.size > 0 && !maybe_cut)
            return FR_OK;
        stamped += line.size > 0;
    }
    if (stamped > 0) {
        FR_TRY(fr_stage_push(top, sizeof(log_stage)));
        (*top)->fill = fill;
    }
    return FR_OK;
}
