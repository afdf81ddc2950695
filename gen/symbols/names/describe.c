/* From a frame to its function. Each style of spelling has its own way there. */
#include "symbols/symbols.h"

#include "base/text/text.h"
#include "symbols/names/classify.h"
#include "symbols/names/modules.h"
#include "symbols/names/roles.h"
#include "symbols/names/running.h"
#include "symbols/names/spelling/demangle.h"
#include "symbols/names/spelling/folded.h"
#include "symbols/names/spelling/nim.h"
#include "symbols/names/spelling/python.h"
#include "symbols/names/spelling/signature.h"
#include "symbols/names/spelling/v8.h"

void fr_evidence_add(fr_evidence *evidence, const fr_frame_text *frame)
{
    static const char *const of_jvm[] = {"java/*",  "java.*",  "jdk/*", "jdk.*",
                                         "*[]_[i]", "*[]_[k]", "*_[0]", "*_[1]"};
    evidence->nim |= fr_str_starts(frame->symbol, "NimMain") || fr_str_ends(frame->file, ".nim");
    /* Only the JVM's recorder gives a frame a tier and no file. */
    evidence->jvm |= frame->style == FR_STYLE_VERBATIM && !frame->file.size &&
                     (frame->kind == FR_KIND_INTERPRETED || frame->kind == FR_KIND_JIT) &&
                     fr_is_jvm_method(frame->symbol);
    /* No function of the kernel is called shop.Order or Shop$Order. */
    fr_str name = frame->symbol;
    evidence->jvm |= FR_MATCHES(name, of_jvm) ||
                     (fr_str_cut_suffix(&name, "_[k]") &&
                      (fr_has_char(name, '.') || fr_has_char(name, '$')) && fr_is_jvm_class(name));
}

static size_t replace_spaces(char *out, fr_str name)
{
    for (size_t i = 0; i < name.size; i++)
        out[i] = (char)(name.at[i] == ' ' ? '_' : name.at[i]);
    return name.size;
}

static void mark_process(fr_function *out)
{
    out->kind = FR_KIND_PROCESS;
    out->category = FR_CATEGORY_PROCESS;
    out->variant = FR_STR("process");
    out->flags = fr_is_idle_task(out->name) ? FR_FUNCTION_IDLE_TASK : 0;
}

static void mark_kernel(fr_function *out, fr_str name)
{
    out->kind = FR_KIND_KERNEL;
    out->category = FR_CATEGORY_KERNEL;
    out->variant = FR_STR("kernel");
    out->flags |= fr_kernel_flags(name);
}

/* DTrace stacks have no process, and start in unix`idle when there is nothing to do. */
static bool mark_dtrace_kernel(fr_function *out, fr_str module, fr_str name)
{
    static const char *const kernels[] = {"unix", "genunix", "kernel", "mach_kernel"};
    if (!FR_MATCHES(module, kernels))
        return false;
    mark_kernel(out, name);
    if (fr_str_is(name, "idle"))
        out->flags |= FR_FUNCTION_IDLE_TASK | FR_FUNCTION_IDLE_LOOP | FR_FUNCTION_IDLE_LEAF;
    return true;
}

static void mark_unresolved(fr_function *out, fr_str module_path)
{
    out->flags |= FR_FUNCTION_UNRESOLVED;
    if (fr_is_jit_module(module_path) || fr_is_anonymous_memory(module_path))
        out->flags |= FR_FUNCTION_JIT_GAP;
}

static void mark_script(fr_function *out, fr_str path)
{
    out->file = path;
    out->module = fr_script_module(path);
    out->category = fr_str_is(out->module, "node") || fr_str_is(out->module, "browser") ? FR_CATEGORY_RUNTIME
                    : out->module.size > 0                                              ? FR_CATEGORY_LIBRARY
                                           : FR_CATEGORY_APPLICATION;
    out->flags |= fr_role_flags(FR_STR(""), FR_STR(""), path);
    if (fr_str_is(out->name, "__webpack_require__"))
        out->flags |= FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE;
    if (out->category == FR_CATEGORY_APPLICATION &&
        (out->flags & FR_FUNCTION_LOADER || fr_is_library_script(path)))
        out->category = FR_CATEGORY_LIBRARY;
}

/* It stands where the allocator would, and is no code of anyone's. */
static void mark_type(fr_function *out)
{
    out->kind = FR_KIND_UNKNOWN;
    out->category = FR_CATEGORY_LIBRARY;
    out->flags = FR_FUNCTION_ALLOCATOR;
}

/* Sets the kind where the reader has not, and then all that follows from it and from `name`. */
static void classify(fr_function *out, fr_str name, fr_str module_path)
{
    if (out->kind == FR_KIND_UNKNOWN && module_path.size > 0 && !fr_str_is(module_path, "[unknown]"))
        out->kind = fr_is_kernel_module(module_path) ? FR_KIND_KERNEL
                    : fr_is_jit_module(module_path)  ? FR_KIND_JIT
                                                     : FR_KIND_NATIVE;
    if (out->kind == FR_KIND_KERNEL) {
        mark_kernel(out, name);
    } else if (out->kind == FR_KIND_IDLE || fr_str_is(name, "(idle)")) {
        out->kind = FR_KIND_IDLE;
        out->category = FR_CATEGORY_IDLE;
    } else if (out->kind == FR_KIND_GC) {
        out->category = FR_CATEGORY_GC;
    } else if (out->kind == FR_KIND_RUNTIME) {
        out->category = FR_CATEGORY_RUNTIME;
    } else {
        if (out->kind == FR_KIND_UNKNOWN || out->kind == FR_KIND_INLINED)
            out->flags |= fr_kernel_flags(name);
        fr_classify_code(out, name, module_path);
    }
}

/* V8's JSON. */
static fr_status describe_script(fr_function *out, fr_arena *arena, const fr_frame_text *frame)
{
    if (!out->name.size)
        out->name = FR_STR(FR_ANONYMOUS);
    if (!frame->file.size) {
        /* What has no script is built in, unless it is code given to eval or a regular expression. */
        if (!frame->line && frame->symbol.size > 0 && !fr_str_starts(out->name, "RegExp:"))
            out->category = FR_CATEGORY_RUNTIME;
        if (fr_str_starts(frame->symbol, "("))
            classify(out, out->name, frame->module);
    } else {
        mark_script(out, fr_script_path(frame->file));
    }
    out->variant = out->file;
    if (!frame->line)
        return FR_OK;
    /* Spelt as perf's locations are. A minified script has all its functions on one line. */
    char digits[24];
    size_t at = sizeof digits;
    const uint32_t numbers[] = {frame->column, frame->line};
    for (size_t i = !frame->column; i < FR_LENGTH(numbers); i++) {
        for (uint32_t rest = numbers[i]; rest; rest /= 10)
            digits[--at] = (char)('0' + rest % 10);
        digits[--at] = ':';
    }
    return fr_join(&out->variant, arena, out->file, (fr_str){digits + at, sizeof digits - at}, FR_STR(""));
}

static void mark_v8(fr_function *out, const fr_v8_name *v8)
{
    out->kind = v8->kind;
    out->line = v8->line;
    mark_script(out, v8->file);
    if (v8->code == FR_V8_BUILTIN)
        out->category = FR_CATEGORY_RUNTIME;
}

static fr_status describe_v8(fr_function *out, fr_arena *arena, const fr_v8_name *v8)
{
    out->name = v8->name.size > 0 ? v8->name : FR_STR(FR_ANONYMOUS);
    mark_v8(out, v8);
    out->variant = v8->location;
    if (v8->code == FR_V8_BUILTIN)
        out->module = FR_STR("v8");
    return v8->code == FR_V8_REGEXP ? fr_join(&out->name, arena, FR_STR("RegExp: "), v8->name, FR_STR(""))
                                    : FR_OK;
}

static void mark_interpreted(fr_function *out)
{
    static const char *const scripts[] = {"*.py", "*.rb", "*.php", "*.lua", "<frozen *"};
    if (!FR_MATCHES(out->file, scripts))
        return;
    if (out->kind == FR_KIND_UNKNOWN)
        out->kind = FR_KIND_INTERPRETED;
    if (!out->module.size)
        out->module = fr_python_package(out->file, false);
}

/* Folded and verbatim names are shown whole, but their text still says what they are. */
static void describe_whole(fr_function *out, const fr_frame_text *frame)
{
    fr_str name = out->name;
    fr_str module_path = frame->module;
    fr_v8_name v8;
    if (fr_v8_parse(&v8, name)) {
        mark_v8(out, &v8);
        return;
    }
    if (fr_is_process_label(name) || (frame->style == FR_STYLE_FOLDED && fr_is_idle_task(name))) {
        mark_process(out);
        return;
    }
    fr_located_name located;
    if (fr_split_located_frame(&located, name, frame->file)) {
        name = located.function;
        out->line = located.line ?: out->line;
        if (fr_str_is(located.file, "kernel"))
            out->kind = FR_KIND_KERNEL;
        else if (!frame->file.size)
            out->file = located.file;
    }
    /* py-spy --native gives a library where it knows no source file. */
    if (!module_path.size &&
        (fr_is_shared_library(out->file) || (name.size < out->name.size && located.in_module))) {
        module_path = out->file;
        out->module = fr_module_short(module_path);
        out->file = out->variant = FR_STR("");
    }
    name = fr_without_jeprof_marks(name);
    fr_str named_module;
    if (fr_is_unresolved_name(&named_module, name) ||
        (out->module.size > 0 && fr_str_starts(fr_str_skip(name, out->module.size), "+0x"))) {
        module_path = module_path.size > 0 ? module_path : named_module;
        mark_unresolved(out, module_path);
    }
    fr_split scoped = fr_str_split(name, '`');
    if (scoped.found) {
        if (mark_dtrace_kernel(out, scoped.before, scoped.after))
            return;
        module_path = scoped.before;
        name = scoped.after;
    }
    mark_interpreted(out);
    classify(out, name, module_path);
    if (fr_str_ends(out->file, "js") || fr_str_ends(out->file, ".ts"))
        mark_script(out, fr_script_path(out->file));
}

/* Ljava/io/File;::exists and Ljava/io/File;.exists become java/io/File.exists. */
static size_t tidy_jvm_descriptor(char *out, fr_str name)
{
    fr_split parts = fr_str_split(fr_str_skip(name, 1), ';');
    size_t size = parts.before.size;
    memmove(out, parts.before.at, size);
    if (fr_str_cut_prefix(&parts.after, "::") || fr_str_cut_prefix(&parts.after, "."))
        out[size++] = '.';
    memmove(out + size, parts.after.at, parts.after.size);
    return size + parts.after.size;
}

static fr_status tidy_symbol(fr_str *name, fr_arena *arena, bool jit)
{
    FR_TRY(fr_demangle(name, arena));
    if (fr_has_char(*name, '(')) {
        /* The JVM's own map has "long Bank.audit(int)". */
        bool method = jit && fr_str_ends(*name, ")");
        FR_TRY(fr_rewrite(name, arena, fr_cut_arguments));
        if (method && fr_has_char(*name, '.'))
            *name = fr_without_return_type(*name);
    }
    if (fr_str_starts(*name, "L") &&
        (fr_is_jvm_descriptor(*name) || fr_str_has(*name, ";::") || fr_str_has(*name, ";.")))
        return fr_rewrite(name, arena, tidy_jvm_descriptor);
    return fr_drop_rust_hashes(name, arena);
}

static fr_status name_after_module(fr_function *out, fr_arena *arena, fr_str module_path)
{
    fr_str_cut_suffix(&module_path, " (deleted)");
    out->name = module_path.size > 0 ? fr_str_basename(module_path) : FR_STR("[unknown]");
    return fr_str_starts(out->name, "[") ? FR_OK
                                         : fr_join(&out->name, arena, FR_STR("["), out->name, FR_STR("]"));
}

static fr_status describe_nim(fr_function *out, fr_arena *arena)
{
    /* C++ in the same program must keep its namespaces. */
    bool scoped = fr_has_char(out->name, ':');
    if (out->category != FR_CATEGORY_APPLICATION && !fr_str_ends(out->file, ".nim") &&
        (scoped || out->file.size > 0))
        return FR_OK;
    if (scoped && out->file.size > 0 && !fr_str_ends(out->file, ".nim") && !fr_str_ends(out->file, ".nim.c"))
        return FR_OK;
    fr_nim_name nim;
    FR_TRY(fr_nim_decode(&nim, arena, out->name));
    if (fr_str_is(nim.name, ":anonymous"))
        out->variant = out->name;
    out->name = nim.name;
    if (nim.module.size > 0)
        out->module = nim.module;
    fr_classify_nim(out, nim.module);
    return FR_OK;
}

static fr_status describe_symbol(fr_function *out, fr_arena *arena, const fr_frame_text *frame,
                                 fr_evidence evidence)
{
    fr_v8_name v8;
    if (fr_v8_parse(&v8, out->name))
        return describe_v8(out, arena, &v8);
    fr_located_name python;
    if (!out->name.size || fr_str_is(out->name, "[unknown]")) {
        mark_unresolved(out, frame->module);
        FR_TRY(name_after_module(out, arena, frame->module));
    } else if (fr_str_starts(out->name, "0x") || fr_str_starts(out->name, "??")) {
        mark_unresolved(out, frame->module);
    } else if (fr_str_starts(out->name, "py::") && fr_split_located_name(&python, out->name)) {
        *out = (fr_function){python.function, fr_python_package(python.file, false), python.file, python.file,
                             .kind = FR_KIND_INTERPRETED};
        classify(out, out->name, FR_STR(""));
        return FR_OK;
    } else {
        FR_TRY(tidy_symbol(&out->name, arena, !out->module.size && frame->module.size > 0));
    }
    if (frame->style == FR_STYLE_DTRACE && mark_dtrace_kernel(out, frame->module, out->name))
        return FR_OK;
    classify(out, out->name, frame->module);
    if (frame->style == FR_STYLE_INLINE_PART && out->kind != FR_KIND_KERNEL)
        out->kind = FR_KIND_INLINED;
    return evidence.nim && out->kind != FR_KIND_KERNEL ? describe_nim(out, arena) : FR_OK;
}

static fr_status describe(fr_function *out, fr_arena *arena, const fr_frame_text *frame, fr_evidence evidence)
{
    *out = (fr_function){.name = frame->symbol,
                         .module = fr_module_short(frame->module),
                         .file = frame->file,
                         .line = frame->line,
                         .kind = frame->kind};
    if (!out->module.size)
        out->variant = frame->file;
    if (frame->style == FR_STYLE_PROCESS || frame->kind == FR_KIND_PROCESS) {
        if (!out->name.size)
            out->name = FR_STR("[unknown]");
        mark_process(out);
        bool spaced = frame->style == FR_STYLE_PROCESS && fr_has_char(out->name, ' ');
        return spaced ? fr_rewrite(&out->name, arena, replace_spaces) : FR_OK;
    }
    if (frame->style == FR_STYLE_TYPE && frame->symbol.size > 0) {
        mark_type(out);
        return FR_OK;
    }
    if (frame->style == FR_STYLE_SCRIPT)
        return describe_script(out, arena, frame);
    if (!frame->symbol.size || (frame->style != FR_STYLE_FOLDED && frame->style != FR_STYLE_VERBATIM))
        return describe_symbol(out, arena, frame, evidence);
    fr_kind marked = frame->style == FR_STYLE_FOLDED ? fr_cut_kind_suffix(&out->name) : FR_KIND_UNKNOWN;
    if (out->kind == FR_KIND_UNKNOWN)
        out->kind = marked;
    if (evidence.jvm && (marked == FR_KIND_INLINED || marked == FR_KIND_KERNEL) && fr_is_jvm_class(out->name))
        mark_type(out);
    else
        describe_whole(out, frame);
    return FR_OK;
}

fr_status fr_frame_describe(fr_function *out, fr_arena *arena, const fr_frame_text *frame,
                            fr_evidence evidence)
{
    FR_TRY(describe(out, arena, frame, evidence));
    out->flags |= fr_running_flags(out, frame, evidence.jvm);
    return FR_OK;
}
