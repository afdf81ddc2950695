/* A capture's bytes, from a file, a pipe or memory: unpacked, and rid of what saving did to the text
 * (decode.c and log_lines.c say what). */
#pragma once

#include "base/str.h"

/* AMD's processors copy 15 times slower to a place a few bytes further into its page than the source. Reads
 * that are this much short of a whole number of pages do not stay in that step with their source. */
enum { FR_STAGGER_BYTES = 320 };

typedef struct fr_source fr_source;

typedef void fr_progress_fn(void *context, uint64_t done_bytes, uint64_t total_bytes);

/* `name` starts each message, and must outlive the source, as must `error`. The caller closes `fd`. */
fr_status fr_source_new_fd(fr_source **out, int fd, const char *name, fr_error *error);
fr_status fr_source_new_bytes(fr_source **out, fr_str bytes, const char *name, fr_error *error);
void fr_source_free(fr_source *source);

/* Fills `into`, stopping short only at the end. */
fr_status fr_source_read(fr_source *source, char *into, size_t size, size_t *got);
/* Shows what comes next without taking it: `size` bytes or all that is left. Valid until the next call. */
fr_status fr_source_peek(fr_source *source, fr_str *out, size_t size);
/* Drops bytes that were just peeked at. */
void fr_source_skip(fr_source *source, size_t size);

/* Several threads can read a plain file at once. This copies the bytes that lie `distance` ahead, and is
 * false if they are not all there or the source is any other. */
bool fr_source_look_ahead(const fr_source *source, char *into, size_t size, size_t distance);
/* After that has worked: passes over bytes, and gives the place from which any thread may read them. */
uint64_t fr_source_pass(fr_source *source, size_t size);
/* False if they are no longer there. */
bool fr_source_read_at(const fr_source *source, char *into, size_t size, uint64_t place);

/* Once the end is reached: why it came early, such as a compressed stream that stops midway; else NULL. */
const char *fr_source_damage(const fr_source *source);
/* Once the end is reached: whether bytes after the compressed data were left out. */
bool fr_source_is_trailed(const fr_source *source);
bool fr_source_is_compressed(const fr_source *source);
bool fr_source_is_pipe(const fr_source *source);

/* Words failures in `error` from now on, for a thread that reads while another may be failing too. Gives the
 * one that was used so far. */
fr_error *fr_source_swap_error(fr_source *source, fr_error *error);
/* From here on a thread of its own unpacks ahead of the reader. Does nothing for plain input. */
void fr_source_read_ahead(fr_source *source);
/* `total_bytes` is 0 for a pipe. Called from any thread, one at a time. */
void fr_source_watch(fr_source *source, fr_progress_fn *progress, void *context);
