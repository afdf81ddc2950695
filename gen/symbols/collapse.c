/* Frames as folded text names them. These names must equal those of the established collapsers, so that old
 * and new files compare: they keep much that the shown names lose. */
#include "symbols/symbols.h"

#include "symbols/demangle.h"
#include "symbols/modules.h"
#include "symbols/signature.h"
#include "symbols/text.h"
#include "symbols/v8.h"

static void add_symbol(fr_buffer *out, fr_str symbol)
{
    char *room = fr_buffer_room(out, symbol.size);
    if (!room)
        return;
    fr_str name = {room, symbol.size};
    if (fr_has_char(symbol, '(') && fr_is_signature(symbol))
        name.size = fr_cut_arguments(room, symbol);
    else
        memcpy(room, symbol.at, symbol.size);
    if (fr_has_rust_hash(name))
        name.size = fr_decode_rust(room, name);
    if (fr_is_jvm_descriptor(name))
        memmove(room, room + 1, --name.size);
    out->size += name.size;
}

static void add_unresolved(fr_buffer *out, fr_str module)
{
    bool known = module.size > 0 && !fr_str_is(module, "[unknown]");
    fr_buffer_char(out, '[');
    fr_buffer_add(out, known ? fr_str_basename(module) : FR_STR("unknown"));
    fr_buffer_char(out, ']');
}

static void add_name(fr_buffer *out, const fr_frame_text *frame)
{
    if (frame->style == FR_STYLE_DTRACE && frame->module.size > 0) {
        fr_buffer_add(out, frame->module);
        fr_buffer_char(out, '`');
    }
    bool tidied = frame->style == FR_STYLE_SYMBOL || frame->style == FR_STYLE_INLINE_PART ||
                  frame->style == FR_STYLE_DTRACE;
    if (frame->style == FR_STYLE_SCRIPT && !frame->symbol.size)
        fr_buffer_text(out, FR_ANONYMOUS);
    else if (!frame->symbol.size || (tidied && fr_str_is(frame->symbol, "[unknown]")))
        add_unresolved(out, frame->module);
    else if (tidied)
        add_symbol(out, frame->symbol);
    else
        fr_buffer_add(out, frame->symbol);
}

void fr_frame_collapse(fr_buffer *out, const fr_frame_text *frame, fr_collapse_marks marks)
{
    size_t start = out->size;
    if (out->drain) {
        /* A stream may hand its bytes on at any addition, so the name is put together apart from it. */
        fr_buffer name = {0};
        add_name(&name, frame);
        char *room = name.status == FR_OK ? fr_buffer_room(out, name.size) : NULL;
        start = out->size;
        if (room && name.size) {
            memcpy(room, name.at, name.size);
            out->size += name.size;
        }
        out->status = out->status == FR_OK ? name.status : out->status;
        fr_buffer_free(&name);
    } else {
        add_name(out, frame);
    }
    for (size_t i = start; i < out->size; i++) {
        char *c = &out->at[i];
        if (*c == ';')
            *c = ':';
        else if (*c == '\n' || *c == '\r')
            *c = ' ';
        if (*c == ' ' && frame->style == FR_STYLE_PROCESS)
            *c = '_';
    }
    if (frame->style == FR_STYLE_INLINE_PART)
        fr_buffer_text(out, "_[i]");
    else if (marks.kernel && fr_is_kernel_module(frame->module))
        fr_buffer_text(out, "_[k]");
    else if (marks.jit && fr_is_jit_module(frame->module))
        fr_buffer_text(out, "_[j]");
}
