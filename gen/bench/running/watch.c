#include "bench/running/watch.h"

#include "base/number.h"
#include "base/text/text.h"

enum { SHORTEST_PAUSE_MS = 2, LONGEST_PAUSE_MS = 200, PAUSES_IN_AGE = 30 };

fr_runtime fr_runtime_of(fr_str program)
{
    static const char *const launchers[] = {
        "sh",     "bash",   "dash",  "zsh",     "busybox", "make",    "env",     "time",   "timeout",
        "nice",   "ionice", "chrt",  "taskset", "numactl", "setarch", "prlimit", "stdbuf", "nohup",
        "setsid", "flock",  "xargs", "sudo",    "cargo",   "go",      "ctest",   "just"};
    static const char *const nodes[] = {"node", "nodejs"};
    if (FR_MATCHES(program, nodes))
        return FR_RUNTIME_NODE;
    if (fr_str_is(program, "java"))
        return FR_RUNTIME_JAVA;
    if (fr_str_cut_prefix(&program, "python"))
        return program.size == 0 || fr_is_digit(program.at[0]) ? FR_RUNTIME_PYTHON : FR_RUNTIME_NATIVE;
    return FR_MATCHES(program, launchers) ? FR_RUNTIME_LAUNCHER : FR_RUNTIME_NATIVE;
}

int fr_watch_pause_ms(uint64_t age_ns)
{
    return (int)FR_MAX(FR_MIN(age_ns / 1000000 / PAUSES_IN_AGE, LONGEST_PAUSE_MS), SHORTEST_PAUSE_MS);
}

/* npm writes a title such as "npm run bench" over its arguments. The others are Node's first argument. */
static bool is_package_manager(fr_str arguments)
{
    static const char *const names[] = {"npm",   "npm *", "npm-cli.js", "npx",      "npx-cli.js",
                                        "yarn*", "pnpm*", "pnpx*",      "corepack*"};
    fr_split first = fr_str_split(arguments, '\0');
    return FR_MATCHES(first.before, names) ||
           FR_MATCHES(fr_str_basename(fr_str_split(first.after, '\0').before), names);
}

static fr_runtime identify(fr_watch *watch, fr_buffer *scratch, pid_t pid)
{
    fr_str program = fr_proc_program(scratch, pid);
    fr_runtime runtime = fr_runtime_of(program);
    uint64_t minor = 0;
    if (fr_str_cut_prefix(&program, "python3.") &&
        fr_parse_u64(&minor, fr_str_take(program, fr_span(program, fr_is_digit))))
        watch->python_minor = (uint32_t)minor;
    return runtime == FR_RUNTIME_NODE && is_package_manager(fr_proc_read(scratch, pid, "cmdline"))
               ? FR_RUNTIME_LAUNCHER
               : runtime;
}

/* line = range " " "r-xp" " " offset " " device " " inode spaces path */
static fr_status note_code_files(fr_watch *watch, fr_str maps)
{
    while (maps.size > 0) {
        fr_str line = fr_str_next_line(&maps);
        fr_str_next_word(&line);
        size_t path = fr_str_find(line, " /");
        uint32_t id = 0;
        if (fr_char_at(line, 3) == 'x' && path != FR_NOT_FOUND)
            FR_TRY(fr_strings_add(&watch->code_files, &id, fr_str_skip(line, path + 1)));
    }
    return FR_OK;
}

static fr_status look_at(fr_watch *watch, fr_buffer *scratch, pid_t pid, uint64_t running_ns)
{
    /* A process that has ended no longer says what it was. */
    if (fr_proc_program(scratch, pid).size == 0)
        return FR_OK;
    size_t after = watch->processes.count;
    while (after > 0 && watch->processes.at[after - 1].pid != pid)
        after--;
    if (after == 0) {
        FR_TRY(FR_PUSH(watch->processes, (fr_seen_process){pid}));
        after = watch->processes.count;
    }
    watch->processes.at[after - 1].runtime = identify(watch, scratch, pid);
    watch->processes.at[after - 1].running_ns += running_ns;
    return note_code_files(watch, fr_proc_read(scratch, pid, "maps"));
}

fr_status fr_watch_look(fr_watch *watch, pid_t meter, uint64_t span_ns)
{
    fr_pids pids = {0};
    fr_buffer scratch = {0};
    bool any_running = fr_proc_is_running(&scratch, meter);
    fr_status status = fr_proc_descendants(&pids, meter);
    for (size_t i = 0; i < pids.count && status == FR_OK; i++) {
        bool running = fr_proc_is_running(&scratch, pids.at[i]);
        any_running |= running;
        status = look_at(watch, &scratch, pids.at[i], running ? span_ns : 0);
    }
    watch->watched_ns += span_ns;
    watch->waiting_ns += any_running || pids.count == 0 ? 0 : span_ns;
    fr_free(pids.at);
    fr_buffer_free(&scratch);
    return status;
}

fr_runtime fr_watch_runtime(const fr_watch *watch)
{
    uint64_t weights[FR_RUNTIME_LAUNCHER + 1] = {0};
    for (size_t i = 0; i < watch->processes.count; i++)
        weights[watch->processes.at[i].runtime] += watch->processes.at[i].running_ns + 1;
    fr_runtime most = FR_RUNTIME_NATIVE;
    for (fr_runtime runtime = FR_RUNTIME_NATIVE; runtime < FR_RUNTIME_LAUNCHER; runtime++)
        most = weights[runtime] > weights[most] ? runtime : most;
    return most;
}

size_t fr_watch_count(const fr_watch *watch, fr_runtime runtime)
{
    size_t count = 0;
    for (size_t i = 0; i < watch->processes.count; i++)
        count += watch->processes.at[i].runtime == runtime;
    return count;
}

void fr_watch_free(fr_watch *watch)
{
    fr_free(watch->processes.at);
    fr_strings_free(&watch->code_files);
}
