/* How a function runs, which decides how far its cost strays from one run to the next. */
#pragma once

#include "symbols/frame.h"

/* FR_FUNCTION_JIT_CODE, _HARD_INTERRUPT and _ANONYMOUS, for a function that is otherwise described. */
uint32_t fr_running_flags(const fr_function *function, const fr_frame_text *frame, bool in_jvm);
/* Whether a name is spelt as Class.method is, perhaps with a package, arguments or a line. */
bool fr_is_jvm_method(fr_str name);
