/* The place where bench works: a temporary directory, the user's ear, and signals held back until it is tidy.
 */
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#include <signal.h>

typedef enum {
    FR_NEWS_STATE,  /* what goes on now; the next news replaces it */
    FR_NEWS_STEP,   /* worth a line that stays */
    FR_NEWS_TROUBLE /* to be shown even with --quiet */
} fr_news;

/* `line` is one line, safe for a terminal. */
typedef void fr_news_fn(void *context, fr_news kind, const char *line);

typedef struct {
    fr_news_fn *tell;
    void *tell_context;
    fr_error *error;
    const char *scratch; /* the directory */
    int interrupts;      /* can be read once a signal has asked us to end */
    int child_ends;      /* can be read once a child has ended */
    sigset_t mask_before;
    fr_arena arena;
    fr_status status; /* of fr_host_text and fr_host_push: the first failure sticks */
} fr_host;

/* Set `tell` and `error` first. Close it whatever the result. */
fr_status fr_host_open(fr_host *host);
/* Removes the directory. A signal that was held back then takes effect. */
void fr_host_close(fr_host *host);
/* Fails once a signal has come, or memory has run out. */
fr_status fr_host_check(fr_host *host);

void fr_host_tell(fr_host *host, fr_news kind, const char *format, ...) FR_PRINTF(3, 4);
/* "cannot DOING PATH: " and errno's words. */
fr_status fr_host_fail(fr_host *host, const char *doing, const char *path);

/* Lives as long as the host. Empty on failure. */
const char *fr_host_text(fr_host *host, const char *format, ...) FR_PRINTF(2, 3);
/* Appends texts, up to a NULL. */
void fr_host_push(fr_host *host, fr_texts *list, const char *const *texts);
#define FR_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

fr_status fr_host_make_directory(fr_host *host, const char *path);
/* Appends to the file, which is made if need be. */
fr_status fr_host_write(fr_host *host, const char *path, fr_str text);
/* The last `limit` bytes of a file, with a NUL after them. Empty when there is no such file. */
fr_str fr_host_read(fr_host *host, const char *path, size_t limit);
void fr_remove_tree(const char *path);
bool fr_is_directory(const char *path);
/* Where a shell would find it, or NULL. */
const char *fr_find_on_path(fr_host *host, const char *program);
