#include "symbols/names/modules.h"

#include "base/text/text.h"

bool fr_is_kernel_module(fr_str path)
{
    static const char *const user[] = {"[unknown]", "[vdso*",  "[vsyscall]", "[vectors]",
                                       "[heap]",    "[stack*", "[anon*",     "[JIT*"};
    static const char *const images[] = {"vmlinux*", "*.ko", "*.ko.xz", "*.ko.gz", "*.ko.zst"};
    if (fr_str_starts(path, "["))
        return fr_str_ends(path, "]") && !FR_MATCHES(path, user);
    return FR_MATCHES(fr_str_basename(path), images);
}

bool fr_is_jit_module(fr_str path)
{
    fr_str name = fr_str_basename(path);
    if (fr_str_cut_prefix(&name, "perf-"))
        return fr_str_cut_suffix(&name, ".map") && fr_str_all(name, fr_is_digit);
    return fr_str_starts(name, "jitted-") && fr_str_ends(name, ".so");
}

bool fr_is_anonymous_memory(fr_str path)
{
    static const char *const names[] = {"//anon*",         "[anon*",   "[JIT*",
                                        "/anon_hugepage*", "/memfd:*", "/dev/zero*"};
    return FR_MATCHES(path, names);
}

fr_str fr_module_short(fr_str path)
{
    fr_str_cut_suffix(&path, " (deleted)");
    fr_str name = fr_str_basename(path);
    return fr_str_is(name, "[unknown]") || fr_is_jit_module(name) ? FR_STR("") : name;
}

static bool is_version_char(char c)
{
    return fr_is_digit(c) || c == '.';
}

bool fr_is_shared_library(fr_str name)
{
    static const char *const endings[] = {"*.so", "*.so.*", "*.dylib", "*.dll", "*.node"};
    return FR_MATCHES(name, endings);
}

fr_str fr_module_without_version(fr_str name)
{
    enum { SHORTEST_HASH = 8, UUID_NODE_DIGITS = 12 };
    if (fr_str_starts(name, "vmlinux") || fr_str_starts(name, "[kernel."))
        return FR_STR("[kernel.kallsyms]");
    bool library = fr_is_shared_library(name);
    fr_str stem = library ? fr_str_take(name, fr_str_find(name, ".so.")) : name;
    if (library && !fr_str_cut_suffix(&stem, ".so"))
        fr_str_cut_suffix(&stem, ".dylib");
    stem = fr_str_take(stem, fr_str_find(stem, ".cpython-"));

    /* The JVM unpacks libraries under names such as snappy-1.1.8-UUID-libsnappyjava and
     * librocksdbjni4153728190. */
    fr_split last = fr_str_split_last(stem, '-');
    fr_str node = fr_str_split_last(last.before, '-').after;
    size_t number = fr_span_back(stem, fr_is_digit);
    if (library && node.size == UUID_NODE_DIGITS && fr_str_all(node, fr_is_hex))
        stem = last.after;
    else if (library && number >= SHORTEST_HASH && !fr_str_all(last.after, fr_is_hex))
        stem.size -= number;
    else if (last.found && last.after.size >= SHORTEST_HASH && fr_str_all(last.after, fr_is_hex))
        stem = last.before;
    /* python3.11 and app-1.2 have versions; libx264 and cc1 do not. */
    fr_str bare = fr_str_take(stem, stem.size - fr_span_back(stem, is_version_char));
    if (fr_str_cut_suffix(&bare, "-") || fr_str_cut_suffix(&bare, "-v") ||
        fr_has_char(fr_str_skip(stem, bare.size), '.'))
        stem = bare;
    return stem.size > 0 ? stem : name;
}

fr_category fr_module_category(fr_str path)
{
    static const char *const runtimes[] = {
        "node",        "nodejs",    "libnode.*",  "libv8*",     "deno",     "bun",      "java",
        "libjvm.*",    "libjava.*", "libjli.*",   "python",     "python2*", "python3*", "libpython*",
        "pypy*",       "libpypy*",  "php",        "php5*",      "php7*",    "php8*",    "php-fpm*",
        "php-cgi*",    "libphp*",   "opcache.so", "ruby",       "ruby2*",   "ruby3*",   "libruby*",
        "perl",        "libperl*",  "luajit*",    "libluajit*", "beam.smp", "dotnet",   "libcoreclr.*",
        "libclrjit.*", "ld-linux*", "ld-2.*",     "dyld",       "julia",    "libjulia*"};
    static const char *const installed[] = {
        "/usr/lib*",  "/lib*",        "/usr/local/lib*",  "/nix/store/*",        "/System/*",
        "*/usr/lib*", "*-packages/*", "*/node_modules/*", "*/x86_64-linux-gnu/*"};
    static const char *const system[] = {"libc.*",  "libc-*",     "libm.*",      "libpthread*", "libstdc++*",
                                         "libc++*", "libgcc_s*",  "libsystem_*", "libdyld*",    "ld-musl*",
                                         "[vdso*",  "[vsyscall]", "linux-vdso*"};
    fr_str name = fr_module_short(path);
    if (FR_MATCHES(name, runtimes))
        return FR_CATEGORY_RUNTIME;
    /* A library beside the program is taken for a part of it. */
    if (FR_MATCHES(name, system) ||
        (fr_is_shared_library(name) && (name.size == path.size || FR_MATCHES(path, installed))))
        return FR_CATEGORY_LIBRARY;
    return FR_CATEGORY_APPLICATION;
}
