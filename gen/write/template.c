#include "write/template.h"

/* Takes "name}}" off the front. */
static const fr_slot *take_slot(fr_str *rest, const fr_slot *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fr_str after = *rest;
        if (fr_str_cut_prefix(&after, slots[i].name) && fr_str_cut_prefix(&after, "}}")) {
            *rest = after;
            return &slots[i];
        }
    }
    return NULL;
}

fr_status fr_template_fill(fr_buffer *out, fr_str text, const fr_slot *slots, size_t count,
                           const void *context)
{
    for (size_t start = 0; (start = fr_str_find(text, "{{")) != FR_NOT_FOUND;) {
        fr_buffer_add(out, fr_str_take(text, start));
        text = fr_str_skip(text, start + 2);
        const fr_slot *slot = take_slot(&text, slots, count);
        if (slot && slot->write)
            FR_TRY(slot->write(out, context));
        else
            fr_buffer_add(out, slot ? slot->text : FR_STR("{{"));
    }
    fr_buffer_add(out, text);
    return out->status;
}
