/* A frame as a capture gave it, and the function that it belongs to. */
#pragma once

#include "base/str.h"

/* Kinds, styles and categories are stored in reports by number: see docs/report-format.md. */
typedef enum {
    FR_KIND_UNKNOWN,
    FR_KIND_NATIVE,
    FR_KIND_KERNEL,
    FR_KIND_JIT,
    FR_KIND_INTERPRETED,
    FR_KIND_INLINED,
    FR_KIND_RUNTIME,
    FR_KIND_PROCESS,
    FR_KIND_IDLE,
    FR_KIND_GC,
    FR_KIND_COUNT
} fr_kind;

/* How the symbol is spelt, which decides how it is tidied. */
typedef enum {
    FR_STYLE_VERBATIM,    /* shown whole: pprof, speedscope */
    FR_STYLE_SYMBOL,      /* a linker's or a JIT's, without its +0xOFFSET; empty when unresolved */
    FR_STYLE_PROCESS,     /* a process name */
    FR_STYLE_SCRIPT,      /* from V8's JSON: empty when anonymous; `line` is where it is defined */
    FR_STYLE_DTRACE,      /* as FR_STYLE_SYMBOL, and folded as module`symbol */
    FR_STYLE_FOLDED,      /* as written, perhaps with a suffix such as _[k] */
    FR_STYLE_INLINE_PART, /* b in a symbol a->b */
    FR_STYLE_TYPE,        /* no code, but the class that was allocated or locked; shown whole */
    FR_STYLE_COUNT
} fr_style;

typedef enum {
    FR_CATEGORY_APPLICATION,
    FR_CATEGORY_LIBRARY,
    FR_CATEGORY_RUNTIME,
    FR_CATEGORY_GC,
    FR_CATEGORY_KERNEL,
    FR_CATEGORY_IDLE,
    FR_CATEGORY_PROCESS,
    FR_CATEGORY_COUNT
} fr_category;

enum {
    FR_FUNCTION_UNRESOLVED = 1, /* no symbol: [unknown], a bare address, module+0xoffset */
    FR_FUNCTION_WRAPPER = 2,    /* a library's wrapper around the allocator */
    /* A stack is idle when its leaf is of FR_KIND_IDLE, or when it holds an IDLE_TASK and an IDLE_LOOP, ends
     * in an IDLE_LEAF, and holds no INTERRUPT below the loop. */
    FR_FUNCTION_IDLE_TASK = 4,
    FR_FUNCTION_IDLE_LOOP = 8,
    FR_FUNCTION_IDLE_LEAF = 16,
    FR_FUNCTION_INTERRUPT = 32,
    FR_FUNCTION_JIT_GAP = 64, /* unresolved, in memory where a JIT's map would have named it */
    /* V8's interpreter runs every function in this one frame, unless it is told to give each its own. */
    FR_FUNCTION_V8_INTERPRETER = 128,
    FR_FUNCTION_FOCUSED = 256,       /* --focus chose it just now */
    FR_FUNCTION_ALLOCATOR = 512,     /* part of the allocator itself */
    FR_FUNCTION_PROFILER = 1024,     /* the profiler's own, such as its signal handler */
    FR_FUNCTION_LOADER = 2048,       /* a module loader or an event loop's boilerplate */
    FR_FUNCTION_LOADS_CODE = 4096,   /* of those, the module loaders */
    FR_FUNCTION_KERNEL_ENTRY = 8192, /* all that it calls is the kernel's */
    /* A JIT may compile and inline it, whichever way it ran here: code of V8, the JVM or .NET. */
    FR_FUNCTION_JIT_CODE = 1 << 14,
    FR_FUNCTION_HARD_INTERRUPT = 1 << 15, /* of the INTERRUPTs, those that no system call runs */
    FR_FUNCTION_ANONYMOUS = 1 << 16       /* a script's function without a name */
};

/* A reader sets `kind` only where the capture says so (inlined, process, a kernel address); the rest is
 * worked out from the names on loading. Lines and columns count from 1, and 0 is unknown. */
typedef struct {
    fr_str symbol, module, file;
    uint32_t line, column; /* where the function starts */
    fr_kind kind;
    fr_style style;
    uint32_t at_line; /* the line that was running, or calling. It never tells functions apart. */
    /* What the capture said, when a source map gave the fields above. Otherwise `file` is empty. */
    struct {
        fr_str symbol, file;
        uint32_t line, column;
    } generated;
} fr_frame_text;

/* Frames are one function when name, module and variant agree. */
typedef struct {
    fr_str name;    /* as shown */
    fr_str module;  /* short: a library's file name, an npm package, a Nim module; may be empty */
    fr_str file;    /* may be empty */
    fr_str variant; /* what else tells namesakes apart, such as a script's file and line; never shown */
    uint32_t line;  /* 0 when unknown */
    fr_kind kind;
    fr_category category;
    uint32_t flags;
    uint32_t frame; /* in a profile: the first of its frames */
    fr_str package; /* what --group-by package shows */
} fr_function;
