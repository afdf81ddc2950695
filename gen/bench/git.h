/* Asking git, and making checkouts that leave no trace in the user's repository. */
#pragma once

#include "bench/running/process.h"

/* What git printed, without the last line break, or NULL when it failed. A failure to run it sticks in
 * host->status. */
const char *fr_git_ask(fr_host *host, const char *directory, const char *const *words);
/* Fills the new directory `path` with a commit of the repository at `top`, and with its submodules. */
fr_status fr_git_check_out(fr_host *host, const char *top, const char *commit, const char *path);
/* Under a hook or "rebase --exec", git's variables would lead a command in a checkout to the user's index. */
void fr_git_forget_repository(fr_host *host, fr_process *process);
/* Whether git ignores the path, or something beneath it. */
bool fr_git_ignores(fr_host *host, const char *directory, const char *path);
