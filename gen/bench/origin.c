#include "bench/origin.h"

#include "base/tables/strings.h"
#include "base/text/text.h"
#include "symbols/symbols.h"

#include <unistd.h>

/* Two copies are compared by this much of their ends. */
enum { COMPARED_BYTES = 1 << 20, ROOTS = 3 };

typedef struct {
    fr_host *host;
    const char *roots[ROOTS]; /* the side's own comes first; the last may be NULL */
    fr_str redacted[ROOTS];   /* as frames spell them, without a home directory */
    const char *const *command;
    fr_strings seen;
    bool ran_own;
    const char *named, *borrowed;
} finder;

/* The innermost root that holds the path, or ROOTS. Leaves the path below that. */
static size_t cut_root(const finder *self, fr_str *path)
{
    size_t found = ROOTS;
    fr_str whole = *path;
    for (size_t i = 0; i < 2 * (size_t)ROOTS; i++) {
        fr_str root = i % 2 ? self->redacted[i / 2] : fr_str_of(self->roots[i / 2]);
        fr_str rest = fr_str_skip(whole, root.size);
        if (root.size > 0 && fr_str_equal(fr_str_take(whole, root.size), root) &&
            fr_str_cut_prefix(&rest, "/") && rest.size < path->size) {
            *path = rest;
            found = i / 2;
        }
    }
    return found;
}

static bool is_named(const char *const *command, const char *path)
{
    while (*command && !strstr(*command, path))
        command++;
    return *command;
}

static fr_status look_at(finder *self, fr_str path)
{
    fr_host *host = self->host;
    uint32_t id = 0;
    size_t known = self->seen.list.count;
    fr_str_cut_prefix(&path, "file://");
    FR_TRY(fr_strings_add(&self->seen, &id, path));
    size_t root = id < known ? ROOTS : cut_root(self, &path);
    self->ran_own |= root == 0;
    if (root == 0 || root == ROOTS)
        return FR_OK;
    const char *ran = fr_host_text(host, "%s/%.*s", self->roots[root], FR_STR_ARG(path));
    const char *own = fr_host_text(host, "%s/%.*s", self->roots[0], FR_STR_ARG(path));
    if (access(own, F_OK) == 0 &&
        !fr_str_equal(fr_host_read(host, ran, COMPARED_BYTES), fr_host_read(host, own, COMPARED_BYTES)))
        *(is_named(self->command, ran) ? &self->named : &self->borrowed) = ran;
    return FR_OK;
}

const char *fr_find_borrowed_file(fr_host *host, const fr_profile *profile, const fr_sides *sides,
                                  fr_side side, const char *const *command)
{
    finder self = {
        host, {sides->of[side].root, sides->of[!side].root, sides->repository}, .command = command};
    fr_arena arena = {0};
    fr_status status = FR_OK;
    for (size_t i = 0; i < ROOTS && status == FR_OK; i++) {
        self.redacted[i] = fr_str_of(self.roots[i]);
        status = fr_text_redact(&self.redacted[i], &arena);
    }
    for (uint32_t i = 0; i < profile->frames.count && status == FR_OK && !self.borrowed; i++) {
        /* A compiler's cache can leave another checkout's paths in a program, so its own path decides. */
        fr_frame_text frame = fr_profile_frame(profile, i);
        status = look_at(&self, fr_has_char(frame.module, '/') ? frame.module : frame.file);
    }
    host->status = host->status ?: status;
    fr_strings_free(&self.seen);
    fr_arena_free(&arena);
    return self.borrowed ?: self.ran_own ? NULL : self.named;
}
