/* Rates are high, since naming a change of 1% takes tens of thousands of samples. Both sides pay for them. */
#include "bench/profilers.h"

#include "base/text/text.h"

#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* assets/bench/node-preload.js */
extern const fr_str fr_asset_node_preload;

enum { FIRST_PYTHON_WITH_PERF = 12 };

/* Ours come first, so that the user's own win. */
static void add_to_variable(fr_process *process, fr_host *host, const char *name, const char *words)
{
    fr_host_push(host, &process->environment,
                 FR_WORDS(fr_host_text(host, "%s=%s %s", name, words, getenv(name) ?: "")));
}

static fr_status write_once(const char **path, fr_host *host, const char *name, fr_str text)
{
    *path = fr_host_text(host, "%s/%s", host->scratch, name);
    return access(*path, F_OK) == 0 ? FR_OK : fr_host_write(host, *path, text);
}

static fr_status prepare_node(fr_process *process, const fr_recording *recording)
{
    fr_host *host = recording->host;
    const char *preload = NULL;
    FR_TRY(write_once(&preload, host, "flamereport-preload.cjs", fr_asset_node_preload));
    add_to_variable(process, host, "NODE_OPTIONS", fr_host_text(host, "--require \"%s\"", preload));
    fr_host_push(host, &process->environment,
                 FR_WORDS(fr_host_text(host, "FLAMEREPORT_PROFILES=%s", recording->directory)));
    return FR_OK;
}

/* `go run` and `go test` would strip their program, and delete it before its addresses are named. `go test`
 * would also answer from its cache. */
void fr_prepare_go(fr_process *process, fr_host *host, const fr_watch *warm_up)
{
    const fr_strings *files = &warm_up->code_files;
    for (size_t i = 0; i < files->list.count; i++) {
        if (fr_str_ends(files->list.at[i], "/bin/go")) {
            add_to_variable(process, host, "GOFLAGS", "-work -ldflags=-s=false -count=1");
            fr_host_push(host, &process->environment,
                         FR_WORDS(fr_host_text(host, "GOTMPDIR=%s", host->scratch)));
            return;
        }
    }
}

static bool may_sample_kernel(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof event, .config = PERF_COUNT_SW_CPU_CLOCK, .disabled = 1};
    int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return fd >= 0 && close(fd) == 0;
}

/* A timer is the one event that virtual machines have. Two perfs' buffers must fit in what a user may lock.
 * Watching for BPF events costs a second a run. So can copying the programs to perf's cache, which only a
 * capture that outlasts them needs. For an ordinary user perf leaves out the kernel's samples by itself, but
 * still asks for the kernel's frames, which newer kernels refuse. */
static fr_status prepare_perf(fr_process *process, const fr_recording *recording)
{
    fr_host *host = recording->host;
    fr_host_push(
        host, &process->around,
        FR_WORDS("perf", "record", "-e", "cpu-clock", "-F", "3989", "-g", "-m", "64", "--no-bpf-event"));
    if (!may_sample_kernel())
        fr_host_push(host, &process->around, FR_WORDS("--user-callchains"));
    if (!recording->is_kept)
        fr_host_push(host, &process->around, FR_WORDS("--no-buildid", "--no-buildid-cache"));
    fr_host_push(host, &process->around,
                 FR_WORDS("-o", fr_host_text(host, "%s/perf.data", recording->directory), "--"));
    fr_host_push(host, &process->environment, FR_WORDS("PYTHONPERFSUPPORT=1"));
    return FR_OK;
}

/* Pausing the program for each sample would make it wait for the other side's turn on the core. */
static fr_status prepare_py_spy(fr_process *process, const fr_recording *recording)
{
    fr_host *host = recording->host;
    process->counts_waiting = true;
    fr_host_push(host, &process->beside,
                 FR_WORDS("py-spy", "record", "--format", "speedscope", "--rate", "1000", "--nonblocking",
                          "--full-filenames", "--output",
                          fr_host_text(host, "%s/py-spy.json", recording->directory)));
    if (fr_watch_count(recording->warm_up, FR_RUNTIME_PYTHON) > 1)
        fr_host_push(host, &process->beside, FR_WORDS("--subprocesses"));
    fr_host_push(host, &process->beside, FR_WORDS("--pid"));
    return FR_OK;
}

/* The JDK's own settings record hundreds of events, the environment among them. Without DebugNonSafepoints, a
 * compiled method's cost goes to whatever lies at the next safepoint. */
static fr_status prepare_jfr(fr_process *process, const fr_recording *recording)
{
    fr_host *host = recording->host;
    const char *settings = NULL;
    process->has_jvm = true;
    FR_TRY(
        write_once(&settings, host, "samples.jfc",
                   FR_STR("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                          "<configuration version=\"2.0\"><event name=\"jdk.ExecutionSample\">\n"
                          "<setting name=\"enabled\">true</setting><setting name=\"period\">1 ms</setting>\n"
                          "</event></configuration>\n")));
    add_to_variable(process, host, "JAVA_TOOL_OPTIONS",
                    fr_host_text(host,
                                 "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints "
                                 "-XX:FlightRecorderOptions=stackdepth=1024 "
                                 "\"-XX:StartFlightRecording=settings=%s,dumponexit=true,filename=%s\"",
                                 settings, recording->directory));
    return FR_OK;
}

/* It follows only the process that it starts, so it goes inside the meter. With a display, it would open its
 * viewer afterwards and wait. */
static fr_status prepare_heaptrack(fr_process *process, const fr_recording *recording)
{
    fr_host *host = recording->host;
    fr_texts words = {0};
    fr_host_push(host, &words,
                 FR_WORDS("heaptrack", "-o", fr_host_text(host, "%s/heaptrack", recording->directory)));
    for (size_t i = 0; i < process->command.count; i++)
        fr_host_push(host, &words, FR_WORDS(process->command.at[i]));
    fr_free(process->command.at);
    process->command = words;
    fr_host_push(host, &process->environment, FR_WORDS("DISPLAY", "WAYLAND_DISPLAY"));
    return FR_OK;
}

const fr_profiler fr_perf_profiler = {
    "perf", "perf", "perf",
    "install perf (linux-perf or linux-tools), and allow it with `sudo sysctl kernel.perf_event_paranoid=1`",
    prepare_perf};
static const fr_profiler node = {
    "node", "Node's profiler", NULL,
    "let the command pass NODE_OPTIONS and FLAMEREPORT_PROFILES on to Node, and end it with no SIGKILL",
    prepare_node};
static const fr_profiler py_spy = {
    "py-spy", "py-spy", "py-spy",
    "run `pip install py-spy`, allow it ptrace, and let the command work for half a second or more",
    prepare_py_spy};
static const fr_profiler jfr = {
    "jfr", "Java Flight Recorder", NULL,
    "use a JDK that has Flight Recorder, and let the command pass JAVA_TOOL_OPTIONS on", prepare_jfr};
static const fr_profiler heaptrack = {
    "heaptrack",       "heaptrack",
    "heaptrack",       "install heaptrack, and name a dynamically linked program, not a script",
    prepare_heaptrack, .distorts = true};
static const fr_profiler none = {"none", "no profiler"};

static const fr_profiler *profiler_named(const char *name)
{
    static const fr_profiler *const all[] = {&node, &fr_perf_profiler, &py_spy, &jfr, &heaptrack, &none};
    for (size_t i = 0; i < FR_LENGTH(all); i++) {
        if (strcmp(all[i]->name, name) == 0)
            return all[i];
    }
    return NULL;
}

/* A shell, a wrapper, or a file that begins "#!/bin/sh" or "#!/usr/bin/env node". */
static bool is_launcher(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    if (file) {
        (void)!fgets(line, sizeof line, file);
        (void)fclose(file);
    }
    fr_str rest = fr_str_trim_end(fr_str_of(line));
    fr_str program = fr_str_cut_prefix(&rest, "#!") ? fr_str_next_word(&rest) : fr_str_of(path);
    return fr_runtime_of(fr_str_basename(program)) == FR_RUNTIME_LAUNCHER;
}

const char *fr_profiler_obstacle(const fr_profiler *profiler, fr_host *host, const char *program)
{
    if (profiler->program && !fr_find_on_path(host, profiler->program))
        return "is not on the PATH";
    /* It would record the shell, and find that unchanged. */
    return profiler == &heaptrack && is_launcher(program) ? "cannot follow a script or a wrapper" : NULL;
}

bool fr_asks_for_memory(const fr_options *options)
{
    static const char *const metrics[] = {"peak",        "leaked",    "allocated",
                                          "allocations", "temporary", "growth"};
    return options->metric ? FR_MATCHES(fr_str_of(options->metric), metrics)
                           : options->compare.fail_over.in_bytes || options->compare.min_change.in_bytes;
}

size_t fr_profiler_candidates(const fr_profiler *out[FR_MAX_CANDIDATES], const fr_options *options,
                              const char *program, const fr_watch *warm_up)
{
    static const fr_profiler *const usual[] = {[FR_RUNTIME_NATIVE] = &fr_perf_profiler,
                                               [FR_RUNTIME_NODE] = &node,
                                               [FR_RUNTIME_PYTHON] = &py_spy,
                                               [FR_RUNTIME_JAVA] = &jfr};
    if (options->bench.profiler) {
        out[0] = profiler_named(options->bench.profiler);
        return 1;
    }
    fr_runtime runtime = fr_runtime_of(fr_str_basename(fr_str_of(program)));
    if (runtime == FR_RUNTIME_NATIVE || runtime == FR_RUNTIME_LAUNCHER)
        runtime = fr_watch_runtime(warm_up);
    size_t count = 0;
    out[count++] = fr_asks_for_memory(options) ? &heaptrack : usual[runtime];
    if (out[0] == &py_spy && warm_up->python_minor >= FIRST_PYTHON_WITH_PERF)
        out[count++] = &fr_perf_profiler;
    out[count++] = &none;
    return count;
}
