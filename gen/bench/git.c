/* A checkout is a repository of its own that borrows the user's objects, settings and tags. A worktree would
 * be recorded in the user's repository, and a clone of a shallow one would lack a commit that no branch
 * holds. */
#include "bench/git.h"

#include <unistd.h>

enum { SHA256_DIGITS = 64 };

typedef struct {
    const char *top, *commit, *path;
} checkout;

typedef FR_VEC(checkout) checkouts;

void fr_git_forget_repository(fr_host *host, fr_process *process)
{
    fr_host_push(host, &process->environment,
                 FR_WORDS("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX",
                          "GIT_OBJECT_DIRECTORY"));
}

static bool run_git(fr_host *host, fr_str *output, const char *directory, const char *const *words)
{
    fr_process git = {.directory = directory,
                      .log = fr_host_text(host, "%s/git.log", host->scratch),
                      .output = fr_host_text(host, "%s/git.out", host->scratch)};
    fr_git_forget_repository(host, &git);
    fr_host_push(host, &git.command, FR_WORDS("git", "--no-optional-locks"));
    fr_host_push(host, &git.command, words);
    fr_status status = fr_process_run(host, &git, 1, FR_ANY_CORE);
    host->status = host->status ?: status;
    bool succeeded = host->status == FR_OK && fr_process_succeeded(&git);
    *output = succeeded ? fr_host_read(host, git.output, SIZE_MAX) : FR_STR("");
    fr_process_free(&git);
    return succeeded;
}

const char *fr_git_ask(fr_host *host, const char *directory, const char *const *words)
{
    fr_str output;
    if (!run_git(host, &output, directory, words))
        return NULL;
    fr_str_cut_suffix(&output, "\n");
    return fr_host_text(host, "%.*s", (int)output.size, output.at);
}

static fr_status demand(fr_host *host, fr_str *output, const char *directory, const char *const *words)
{
    if (run_git(host, output, directory, words))
        return FR_OK;
    FR_TRY(host->status);
    fr_process_show_log(host, &(fr_process){.log = fr_host_text(host, "%s/git.log", host->scratch)},
                        FR_NEWS_TROUBLE);
    return FR_FAIL(host->error, FR_BAD_USAGE,
                   "bench: `git %s` failed while making a checkout; mend what it says above, or check the "
                   "sides out yourself and give their directories",
                   words[0]);
}

static fr_status write_into(fr_host *host, const checkout *c, const char *name, fr_str text)
{
    return text.size == 0 ? FR_OK
                          : fr_host_write(host, fr_host_text(host, "%s/.git/%s", c->path, name), text);
}

/* The user's settings name the remotes that a partial clone, LFS and submodules fetch from. */
static fr_status borrow(fr_host *host, const checkout *c)
{
    fr_str found;
    FR_TRY(demand(host, &found, c->top, FR_WORDS("rev-parse", "--git-common-dir")));
    fr_str_cut_suffix(&found, "\n");
    bool absolute = fr_str_starts(found, "/");
    const char *common = fr_host_text(host, "%s%s%.*s", absolute ? "" : c->top, absolute ? "" : "/",
                                      (int)found.size, found.at);
    FR_TRY(write_into(host, c, "objects/info/alternates",
                      fr_str_of(fr_host_text(host, "%s/objects\n", common))));
    FR_TRY(write_into(host, c, "shallow",
                      fr_host_read(host, fr_host_text(host, "%s/shallow", common), SIZE_MAX)));
    FR_TRY(demand(host, &found, c->top,
                  FR_WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")));
    FR_TRY(write_into(host, c, "packed-refs", found));
    FR_TRY(demand(host, &found, c->path,
                  FR_WORDS("config", "include.path", fr_host_text(host, "%s/config", common))));
    return write_into(host, c, "config",
                      FR_STR("[core]\n\tbare = false\n\tsparseCheckout = false\n\tfsmonitor = false\n"
                             "\thooksPath = /dev/null\n[submodule]\n\trecurse = false\n[gc]\n\tauto = 0\n"));
}

/* The user's own copy of a submodule is used when it has the commit. Otherwise git fetches it. */
static fr_status add_submodule(fr_host *host, checkouts *queue, const checkout *parent, fr_str commit,
                               fr_str place)
{
    checkout inner = {fr_host_text(host, "%s/%.*s", parent->top, (int)place.size, place.at),
                      fr_host_text(host, "%.*s", (int)commit.size, commit.at),
                      fr_host_text(host, "%s/%.*s", parent->path, (int)place.size, place.at)};
    if (access(fr_host_text(host, "%s/.git", inner.top), F_OK) == 0 &&
        fr_git_ask(host, inner.top, FR_WORDS("cat-file", "-e", inner.commit)))
        return FR_PUSH(*queue, inner);
    fr_str unused;
    return demand(host, &unused, parent->path,
                  FR_WORDS("submodule", "update", "--init", "--recursive", "--", inner.path));
}

/* entry = mode " " object " " stage TAB path NUL, where the mode 160000 is a submodule's. */
static fr_status add_submodules(fr_host *host, checkouts *queue, const checkout *parent)
{
    if (access(fr_host_text(host, "%s/.gitmodules", parent->path), F_OK) != 0)
        return FR_OK;
    fr_str entries;
    FR_TRY(demand(host, &entries, parent->path, FR_WORDS("ls-files", "--stage", "-z")));
    while (entries.size > 0) {
        fr_split next = fr_str_split(entries, '\0');
        fr_split entry = fr_str_split(next.before, '\t');
        if (fr_str_cut_prefix(&entry.before, "160000 "))
            FR_TRY(add_submodule(host, queue, parent, fr_str_next_word(&entry.before), entry.after));
        entries = next.after;
    }
    return FR_OK;
}

static fr_status check_out(fr_host *host, checkouts *queue, checkout c)
{
    fr_str unused;
    const char *hash = strlen(c.commit) == SHA256_DIGITS ? "--object-format=sha256" : NULL;
    FR_TRY(fr_host_make_directory(host, c.path));
    FR_TRY(demand(host, &unused, c.path, FR_WORDS("init", "--quiet", "--template=", hash)));
    FR_TRY(borrow(host, &c));
    FR_TRY(demand(host, &unused, c.path, FR_WORDS("checkout", "--quiet", "--detach", c.commit)));
    return add_submodules(host, queue, &c);
}

fr_status fr_git_check_out(fr_host *host, const char *top, const char *commit, const char *path)
{
    checkouts queue = {0};
    fr_status status = FR_PUSH(queue, (checkout){top, commit, path});
    for (size_t i = 0; i < queue.count && status == FR_OK; i++)
        status = check_out(host, &queue, queue.at[i]);
    fr_free(queue.at);
    return status;
}

bool fr_git_ignores(fr_host *host, const char *directory, const char *path)
{
    const char *ignored = fr_git_ask(
        host, directory,
        FR_WORDS("ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "--", path));
    return ignored && ignored[0];
}
