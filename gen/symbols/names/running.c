#include "symbols/names/running.h"

#include "base/text/text.h"
#include "symbols/names/modules.h"
#include "symbols/names/spelling/demangle.h"
#include "symbols/names/spelling/v8.h"

static bool is_class_char(char c)
{
    return c != '.' && c != '/';
}

bool fr_is_jvm_method(fr_str name)
{
    name = fr_str_split(name, '(').before;
    fr_split method = fr_str_split_last(name, '.');
    if (!method.found || fr_str_has(name, "::") || fr_is_digit(fr_char_at(method.after, 0)) ||
        fr_is_clone_word(method.after))
        return false;
    fr_str owner = method.before;
    return fr_has_char(owner, '$') ||
           fr_is_upper(fr_char_at(owner, owner.size - fr_span_back(owner, is_class_char)));
}

/* Module!Class.Method. Native code has no dot after its module. */
static bool is_managed(fr_str name)
{
    fr_str method = fr_str_split(fr_str_split(name, '(').before, '!').after;
    return fr_has_char(method, '.') && !fr_str_has(method, "::") && !fr_has_char(method, ' ');
}

static bool is_jit_code(const fr_function *function, const fr_frame_text *frame, bool in_jvm)
{
    if (function->kind == FR_KIND_JIT || (frame->style == FR_STYLE_SCRIPT && frame->file.size > 0))
        return true;
    if (function->kind == FR_KIND_INLINED && fr_is_jit_module(frame->module))
        return true;
    bool is_whole = frame->style == FR_STYLE_FOLDED || frame->style == FR_STYLE_VERBATIM;
    if (!is_whole || function->flags & (FR_FUNCTION_ALLOCATOR | FR_FUNCTION_UNRESOLVED) ||
        function->kind == FR_KIND_PROCESS || function->kind == FR_KIND_KERNEL)
        return false;
    return is_managed(function->name) || (in_jvm && frame->kind != FR_KIND_NATIVE && !function->module.size &&
                                          (!function->file.size || function->kind != FR_KIND_INTERPRETED) &&
                                          fr_is_jvm_method(function->name));
}

/* A soft interrupt that a system call runs is the caller's own work. Folded stacks do not tell the kernel's
 * functions from a program's own check_interrupt. */
static bool is_hard_interrupt(const fr_function *function)
{
    fr_str name = function->name;
    if (!(function->flags & FR_FUNCTION_INTERRUPT) || fr_str_has(name, "softirq"))
        return false;
    return function->kind == FR_KIND_KERNEL ||
           (function->kind == FR_KIND_UNKNOWN &&
            (!fr_str_ends(name, "_interrupt") || fr_str_starts(name, "asm_") || fr_str_has(name, "apic_")));
}

uint32_t fr_running_flags(const fr_function *function, const fr_frame_text *frame, bool in_jvm)
{
    fr_v8_name v8;
    bool of_v8 = fr_v8_parse(&v8, frame->style == FR_STYLE_FOLDED ? function->name : frame->symbol) &&
                 v8.code == FR_V8_FUNCTION;
    bool is_anonymous = of_v8 ? v8.name.size == 0
                              : fr_str_starts(function->name, "(anonymous") &&
                                    !fr_str_starts(function->name, "(anonymous namespace)");
    return (of_v8 || is_jit_code(function, frame, in_jvm) ? FR_FUNCTION_JIT_CODE : 0U) |
           (is_hard_interrupt(function) ? FR_FUNCTION_HARD_INTERRUPT : 0U) |
           (is_anonymous ? FR_FUNCTION_ANONYMOUS : 0U);
}
