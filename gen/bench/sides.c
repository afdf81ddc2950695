#include "bench/sides.h"

#include "bench/git.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *commit_of(fr_host *host, const char *name)
{
    return name[0] == '-' ? NULL
                          : fr_git_ask(host, ".",
                                       FR_WORDS("rev-parse", "--verify", "--quiet",
                                                fr_host_text(host, "%s^{commit}", name)));
}

static bool is_shallow(fr_host *host)
{
    return fr_str_is(fr_str_of(fr_git_ask(host, ".", FR_WORDS("rev-parse", "--is-shallow-repository"))),
                     "true");
}

static fr_status explain_unknown(fr_host *host, const char *name, bool needs_history)
{
    const char *advice = "check the name, or fetch it";
    fr_str branch = fr_str_of(name);
    fr_str_cut_prefix(&branch, "origin/");
    if (!fr_find_on_path(host, "git"))
        advice = "git is not on the PATH, so only directories can be compared";
    else if (!fr_git_ask(host, ".", FR_WORDS("rev-parse", "--git-dir")))
        advice = "git sees no repository here, so only directories can be compared";
    else if (strstr(name, ".."))
        advice = "write BASE HEAD, or BASE...HEAD with three dots";
    else if (commit_of(host, fr_host_text(host, "origin/%s", name)))
        advice = fr_host_text(host, "the remote has such a branch, so write origin/%s", name);
    else if (is_shallow(host) && strpbrk(name, "~^"))
        advice = "this clone is shallow, so run `git fetch --unshallow` first";
    else if (is_shallow(host))
        advice = fr_host_text(host,
                              "this clone is shallow, so run `git fetch %s origin %s` and give "
                              "FETCH_HEAD, or clone with full history",
                              needs_history ? "--unshallow" : "--depth=1", branch.at);
    return host->status
               ?: FR_FAIL(host->error, FR_BAD_USAGE, "bench: %s is neither a directory nor a commit; %s",
                          name, advice);
}

static fr_status identify(fr_host *host, fr_bench_side *side, const char *name)
{
    char path[PATH_MAX];
    side->name = name;
    side->commit = commit_of(host, name);
    FR_TRY(host->status);
    if (!fr_is_directory(name))
        return side->commit ? FR_OK : explain_unknown(host, name, false);
    if (side->commit)
        return FR_FAIL(host->error, FR_BAD_USAGE,
                       "bench: %s is both a directory and a git ref; write ./%s for the directory, or %s~0 "
                       "for the ref",
                       name, name, name);
    if (!realpath(name, path))
        return fr_host_fail(host, "find", name);
    side->root = side->directory = fr_host_text(host, "%s", path);
    return host->status;
}

/* As in git, a side that is left out is HEAD. A directory, as in "main....", has the history of its HEAD. */
static fr_status identify_range(fr_host *host, fr_sides *sides, const char *range)
{
    fr_bench_side *base = &sides->of[FR_SIDE_BASE];
    fr_bench_side *head = &sides->of[FR_SIDE_HEAD];
    const char *dots = strstr(range, "...");
    if (!dots)
        return FR_FAIL(host->error, FR_BAD_USAGE,
                       "bench: %s is only one side; write BASE HEAD, or BASE...HEAD with three dots", range);
    const char *from = dots > range ? fr_host_text(host, "%.*s", (int)(dots - range), range) : "HEAD";
    const char *start = commit_of(host, from);
    if (!start)
        return explain_unknown(host, from, true);
    FR_TRY(identify(host, head, dots[3] ? dots + 3 : "HEAD"));
    base->commit =
        fr_git_ask(host, head->directory ?: ".", FR_WORDS("merge-base", start, head->commit ?: "HEAD"));
    base->name = base->commit && strcmp(base->commit, start) != 0
                     ? fr_host_text(host, "merge base with %s", from)
                     : from;
    if (base->commit)
        return host->status;
    const char *advice = is_shallow(host) ? "this clone is shallow, so run `git fetch --unshallow` first, or"
                                          : "they share no history, so";
    return host->status
               ?: FR_FAIL(host->error, FR_BAD_USAGE,
                          "bench: %s has no merge base; %s compare the two directly, as in `%s %s`", range,
                          advice, from, head->name);
}

static const char *find_warning(fr_host *host, const fr_sides *sides)
{
    const fr_bench_side *base = &sides->of[FR_SIDE_BASE];
    const fr_bench_side *head = &sides->of[FR_SIDE_HEAD];
    if (!head->commit || !fr_str_is(fr_str_of(commit_of(host, "HEAD")), head->commit))
        return NULL;
    const char *changes = fr_git_ask(host, ".", FR_WORDS("status", "--porcelain", "--untracked-files=no"));
    if (!changes || !changes[0])
        return NULL;
    return fr_host_text(
        host,
        "%s leaves out your uncommitted changes%s; commit them, or give . as head to measure "
        "the working tree",
        head->name, fr_str_is(fr_str_of(base->commit), head->commit) ? ", so both sides are the same" : "");
}

/* "base" and "head" are equally long, and the length of a path can bias a run. */
static fr_status check_out(fr_host *host, fr_bench_side *side, const char *top, const char *inside)
{
    fr_host_tell(host, FR_NEWS_STEP, "Checking out %s at %.10s", fr_side_title(host, side), side->commit);
    side->root = fr_host_text(host, "%s/%s", host->scratch, side->role);
    side->directory = fr_host_text(host, "%s%s", side->root, inside);
    FR_TRY(fr_git_check_out(host, top, side->commit, side->root));
    return fr_is_directory(side->directory)
               ? FR_OK
               : FR_FAIL(host->error, FR_BAD_USAGE,
                         "bench: %s lacks the directory %s that you are in; run bench from one that both "
                         "sides have",
                         fr_side_title(host, side), inside + 1);
}

static fr_status check_out_commits(fr_host *host, fr_sides *sides)
{
    const char *top = fr_git_ask(host, ".", FR_WORDS("rev-parse", "--show-toplevel"));
    fr_str prefix = fr_str_of(fr_git_ask(host, ".", FR_WORDS("rev-parse", "--show-prefix")));
    const char *inside =
        fr_str_cut_suffix(&prefix, "/") ? fr_host_text(host, "/%.*s", (int)prefix.size, prefix.at) : "";
    top = top ?: fr_git_ask(host, ".", FR_WORDS("rev-parse", "--absolute-git-dir")) ?: ".";
    sides->repository = top;
    for (int i = FR_SIDE_BASE; i >= FR_SIDE_HEAD; i--) {
        fr_bench_side *side = &sides->of[i];
        fr_str root = fr_str_of(side->root);
        if (side->commit)
            FR_TRY(check_out(host, side, top, inside));
        else if (fr_str_cut_suffix(&root, inside))
            side->root = fr_host_text(host, "%.*s", (int)root.size, root.at);
    }
    return host->status;
}

fr_status fr_sides_prepare(fr_sides *out, fr_host *host, const fr_texts *names)
{
    fr_bench_side *base = &out->of[FR_SIDE_BASE];
    fr_bench_side *head = &out->of[FR_SIDE_HEAD];
    base->role = "base";
    head->role = "head";
    FR_TRY(names->count == 1 ? identify_range(host, out, names->at[0])
                             : identify(host, base, names->at[0]) ?: identify(host, head, names->at[1]));
    out->warning = find_warning(host, out);
    if (out->warning)
        fr_host_tell(host, FR_NEWS_STEP, "Note: %s", out->warning);
    return base->commit || head->commit ? check_out_commits(host, out) : host->status;
}

fr_process fr_side_process(fr_host *host, const fr_bench_side *side)
{
    fr_process process = {.directory = side->directory,
                          .log = fr_host_text(host, "%s/%s.log", host->scratch, side->role)};
    fr_git_forget_repository(host, &process);
    fr_host_push(host, &process.environment, FR_WORDS(fr_host_text(host, "PWD=%s", side->directory)));
    if (side->temporary)
        fr_host_push(host, &process.environment, FR_WORDS(fr_host_text(host, "TMPDIR=%s", side->temporary)));
    return process;
}

const char *fr_side_title(fr_host *host, const fr_bench_side *side)
{
    return fr_host_text(host, "%s (%s)", side->role, side->name);
}

const char *fr_side_program(fr_host *host, const fr_bench_side *side, const char *name)
{
    if (!strchr(name, '/'))
        return fr_find_on_path(host, name) ?: name;
    return name[0] == '/' ? name : fr_host_text(host, "%s/%s", side->directory, name);
}

/* Words are split at blanks, for the sake of `sh -c "node bench.js"`. */
const char *fr_side_missing_file(fr_host *host, const fr_bench_side *side, const char *directory,
                                 const char *const *command)
{
    for (; *command; command++) {
        for (fr_str rest = fr_str_of(*command), word; (word = fr_str_next_word(&rest)).size > 0;) {
            const char *name = fr_host_text(host, "%.*s", (int)word.size, word.at);
            if (access(fr_host_text(host, "%s/%s", directory, name), F_OK) == 0 &&
                access(fr_host_text(host, "%s/%s", side->directory, name), F_OK) != 0)
                return name;
        }
    }
    return NULL;
}
