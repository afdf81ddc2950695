#include "symbols/names/roles.h"

#include "base/text/text.h"
#include "symbols/names/spelling/python.h"

bool fr_is_operator_new(fr_str symbol)
{
    static const char *const mangled[] = {"_Znwm*", "_Znam*", "_Znwj*", "_Znaj*"};
    if (!fr_str_cut_prefix(&symbol, "operator new"))
        return FR_MATCHES(symbol, mangled);
    fr_str_cut_prefix(&symbol, "[]");
    return symbol.size == 0 || symbol.at[0] == '(' || symbol.at[0] == '@';
}

bool fr_is_allocator_entry(fr_str symbol)
{
    static const char *const prefixes[] = {"je_", "_rjem_", "tc_", "__libc_"};
    static const char *const entries[] = {
        "malloc",   "calloc",         "realloc",     "reallocarray",     "mallocx",     "rallocx",
        "xallocx",  "aligned_alloc",  "valloc",      "pvalloc",          "new",         "newarray",
        "memalign", "posix_memalign", "new_nothrow", "newarray_nothrow", "new_aligned", "newarray_aligned"};
    if (fr_is_operator_new(symbol))
        return true;
    bool prefixed = false;
    symbol = fr_str_split(fr_str_take(symbol, 64), '@').before;
    for (size_t i = 0; i < FR_LENGTH(prefixes) && !prefixed; i++)
        prefixed = fr_str_cut_prefix(&symbol, prefixes[i]);
    /* Only tcmalloc's tc_new is one: a bare "new" is a Rust or Nim constructor. */
    return FR_MATCHES(symbol, entries) && (prefixed || !fr_str_starts(symbol, "new"));
}

bool fr_is_in_allocator(const fr_frame_text *frame)
{
    static const char *const libraries[] = {"libjemalloc*", "libtcmalloc*", "vgpreload_*"};
    static const char *const insides[] = {"je_prof_*",          "_rjem_je_*",       "prof_backtrace*",
                                          "je_malloc_default*", "tcmalloc::*",      "_ZN8tcmalloc*",
                                          "MallocHook::*",      "_ZN10MallocHook*", "<dhat::Alloc *"};
    return FR_MATCHES(fr_str_basename(frame->module), libraries) ||
           fr_str_ends(frame->file, "vg_replace_malloc.c") || FR_MATCHES(frame->symbol, insides) ||
           fr_is_allocator_entry(frame->symbol);
}

/* The rest of glibc's, jemalloc's, tcmalloc's, mimalloc's, Rust's and Go's. */
static const char *const allocators[] = {"free",
                                         "cfree",
                                         "cfree@*",
                                         "operator delete*",
                                         "__libc_free",
                                         "__GI___libc_malloc",
                                         "__GI___libc_calloc",
                                         "__GI___libc_realloc",
                                         "__GI___libc_free",
                                         "_int_malloc",
                                         "_int_free*",
                                         "_int_realloc",
                                         "_int_memalign",
                                         "malloc_consolidate",
                                         "unlink_chunk*",
                                         "sysmalloc",
                                         "tcache_get*",
                                         "tcache_put*",
                                         "_rjem_*",
                                         "je_malloc*",
                                         "je_arena_*",
                                         "je_tcache_*",
                                         "je_free*",
                                         "je_sdallocx*",
                                         "imalloc",
                                         "imalloc_body",
                                         "tc_free",
                                         "tc_delete*",
                                         "mi_malloc*",
                                         "mi_free*",
                                         "_mi_*",
                                         "__rust_alloc*",
                                         "__rust_realloc",
                                         "__rust_dealloc",
                                         "__rdl_*",
                                         "__rg_*",
                                         "__rustc::__rust_*",
                                         "__rustc::__rdl_*",
                                         "tikv_jemalloc*",
                                         "<tikv_jemalloc*",
                                         "<jemallocator::*",
                                         "runtime.mallocgc*"};

static const char *const profilers[] = {
    /* A signal's way to its handler */
    "__restore_rt", "__sigtramp", "_sigtramp", "__kernel_rt_sigreturn",
    /* pprof-rs, jemalloc and gperftools */
    "perf_signal_handler", "_perf_signal_handler", "pprof::*", "<pprof::*", "backtrace::backtrace::*",
    "_Unwind_Backtrace", "jemalloc_pprof::*", "prof_backtrace*", "prof_alloc_prep*", "prof_tctx_*",
    "je_prof_*", "_rjem_je_prof_*", "CpuProfiler::*", "ProfileHandler::*", "HeapProfileTable::*",
    "GetStackTrace*",
    /* The processes through which py-spy follows a command of `bench` */
    "*:\"py-spy\"", "*:\"exe\"",
    /* Go, the JVM and V8 */
    "runtime/pprof.*", "runtime.sigprof*", "runtime.mProf_*", "runtime.profilealloc", "jdk.jfr.internal.*",
    "jdk/jfr/internal/*", "one.profiler.*", "one/profiler/*", "v8::internal::CpuProfiler::*",
    "v8::internal::SamplingEventsProcessor::*", "v8::internal::SamplingHeapProfiler::*",
    /* dotnet-trace ends each stack in what its thread was doing. */
    "CPU_TIME", "UNMANAGED_CODE_TIME", "BLOCKED_TIME"};
static const char *const profiler_modules[] = {"libasyncProfiler*", "libheaptrack_*", "libprofiler.*"};

static const char *const loader_files[] = {"node:internal/modules/*",   "node:internal/bootstrap/*",
                                           "internal/modules/*",        "internal/bootstrap/*",
                                           "*/kernel_require.rb",       "*/kernel_require.rb>",
                                           "*/composer/ClassLoader.php"};
static const char *const loaders[] = {"_dl_*",
                                      "dl_main",
                                      "dl_open_worker*",
                                      "do_lookup_x",
                                      "check_match",
                                      "elf_machine_rela*",
                                      "elf_dynamic_do_Rela",
                                      "[ld-linux*",
                                      "PyImport_*",
                                      "java/lang/ClassLoader.*",
                                      "java.lang.ClassLoader.*",
                                      "java/net/URLClassLoader*",
                                      "java.net.URLClassLoader*",
                                      "java/security/SecureClassLoader.*",
                                      "java.security.SecureClassLoader.*",
                                      "jdk/internal/loader/*",
                                      "jdk.internal.loader.*",
                                      "Composer\\Autoload\\*"};

/* What starts a program or a thread, and what calls its callbacks. */
static const char *const dispatcher_files[] = {"node:internal/main/*",
                                               "node:internal/process/task_queues",
                                               "node:internal/process/execution",
                                               "node:internal/process/pre_execution",
                                               "node:internal/timers",
                                               "node:internal/async_hooks",
                                               "node:async_hooks",
                                               "node:diagnostics_channel",
                                               "node:events",
                                               "internal/main/*",
                                               "internal/timers.js",
                                               "internal/process/task_queues.js",
                                               "*asyncio/base_events.py",
                                               "*asyncio/events.py",
                                               "*asyncio/runners.py"};
static const char *const dispatchers[] = {"_start",
                                          "__libc_start_*",
                                          "start_thread",
                                          "clone3",
                                          "__clone*",
                                          "__GI___clone*",
                                          "thread_start",
                                          "_pthread_start",
                                          "std::rt::lang_start*",
                                          "std::sys::backtrace::__rust_begin_short_backtrace*",
                                          "std::sys_common::backtrace::__rust_begin_short_backtrace*",
                                          "runtime.main",
                                          "runtime.goexit",
                                          "java/lang/Thread.run*",
                                          "java.lang.Thread.run*",
                                          "java/util/concurrent/ThreadPoolExecutor.runWorker",
                                          "java.util.concurrent.ThreadPoolExecutor.runWorker",
                                          "java/util/concurrent/ThreadPoolExecutor$Worker.run",
                                          "java.util.concurrent.ThreadPoolExecutor$Worker.run",
                                          "Py_BytesMain",
                                          "Py_RunMain",
                                          "pymain_*",
                                          "uv_run",
                                          "uv__io_poll",
                                          "uv__run_*",
                                          "node::Start",
                                          "node::NodeMainInstance::Run",
                                          "node::SpinEventLoop*",
                                          "node::InternalMakeCallback",
                                          "node::InternalCallbackScope::*"};

/* A module of Python's is frozen, installed or given by a short path, so these go by its package. */
static uint32_t python_flags(fr_str name, fr_str file)
{
    static const char *const importers[] = {"site", "zipimport", "_distutils_hack", "_virtualenv"};
    static const char *const of_importlib[] = {"<frozen *", "*importlib/__init__.py",
                                               "*importlib/_bootstrap*", "*importlib/util.py"};
    static const char *const starters[] = {"_bootstrap", "_bootstrap_inner", "run",  "_worker",
                                           "_launch",    "spawn_main",       "_main"};
    static const char *const with_workers[] = {"threading", "concurrent", "multiprocessing"};
    fr_str package = fr_python_package(file, false);
    if (FR_MATCHES(package, importers) || (fr_str_is(package, "importlib") && FR_MATCHES(file, of_importlib)))
        return FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE;
    /* Some profilers put the class before a method. */
    fr_split method = fr_str_split_last(name, '.');
    bool starts =
        FR_MATCHES(package, with_workers) && FR_MATCHES(method.found ? method.after : name, starters);
    return starts || fr_str_is(package, "runpy") ? FR_FUNCTION_LOADER : 0;
}

uint32_t fr_role_flags(fr_str name, fr_str module, fr_str file)
{
    static const char *const scripts[] = {"*.py", "*.rb", "*.php", "*js", "*.ts", "*.lua"};
    /* A script may call a function of its own `free`. */
    bool by_name = !FR_MATCHES(file, scripts);
    uint32_t flags = python_flags(name, file);
    if (by_name && (FR_MATCHES(name, allocators) || fr_is_in_allocator(&(fr_frame_text){name, module, file})))
        flags |= FR_FUNCTION_ALLOCATOR;
    if (by_name && (FR_MATCHES(name, profilers) || FR_MATCHES(module, profiler_modules)))
        flags |= FR_FUNCTION_PROFILER;
    if ((by_name && FR_MATCHES(name, loaders)) || FR_MATCHES(file, loader_files))
        flags |= FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE;
    else if ((by_name && FR_MATCHES(name, dispatchers)) || FR_MATCHES(file, dispatcher_files))
        flags |= FR_FUNCTION_LOADER;
    return flags;
}
