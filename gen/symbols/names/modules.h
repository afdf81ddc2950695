/* What the path of a program or library says about the code in it. */
#pragma once

#include "symbols/frame.h"

/* [kernel.kallsyms], [ext4], vmlinux or ext4.ko.xz, but not [vdso]. */
bool fr_is_kernel_module(fr_str path);
/* A JIT's list of symbols: perf-PID.map or jitted-PID-N.so. */
bool fr_is_jit_module(fr_str path);
/* Memory with no file behind it, where code can only be a JIT's. */
bool fr_is_anonymous_memory(fr_str path);
bool fr_is_shared_library(fr_str name);

/* The file's name. Empty when it is unknown or only stands for a JIT. */
fr_str fr_module_short(fr_str path);
/* libc for libc.so.6 and libc-2.31.so. */
fr_str fr_module_without_version(fr_str name);
/* Application, library or runtime. */
fr_category fr_module_category(fr_str path);

/* Paths from Windows part their names with a backslash. */
static inline bool fr_is_file_name_char(char c)
{
    return c != '/' && c != '\\';
}
