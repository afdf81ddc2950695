#include "read/stream/cutter.h"

#include "base/limits.h"

enum {
    /* Enough to hold a border, even between perf's stacks of 127 frames. */
    END_BYTES = 16 << 10,
    MAX_RECORD_BYTES = 512 << 20,
    /* A frame may take two lines. With more lines than this and no border, there is no record to keep whole.
     */
    MAX_RECORD_LINES = 2 * FR_MAX_STACK_DEPTH + 16
};

static fr_status check_size(fr_block *next)
{
    next->lines = 0;
    for (fr_str rest = fr_buffer_str(&next->text); rest.size > 0;) {
        next->lines++;
        if (fr_str_next_line(&rest).size > FR_MAX_LINE_BYTES) {
            next->limit = FR_TOO_LONG;
            return FR_OVER_LIMIT;
        }
    }
    if (next->text.size <= MAX_RECORD_BYTES)
        return FR_OK;
    next->lines = 1;
    next->limit = "one sample takes more than 512 MiB";
    return FR_OVER_LIMIT;
}

static fr_str whole_lines(fr_str text)
{
    fr_split parts = fr_str_split_last(text, '\n');
    return fr_str_take(text, parts.found ? parts.before.size + 1 : 0);
}

/* Gives how many bytes are whole records; 0 if none is known to be. */
static size_t find_border(const fr_blocks *blocks, fr_str lines)
{
    return blocks->border ? blocks->border(blocks, lines) : lines.size;
}

/* Copying a plain file is a third of the work. So only the block's end is read in turn, to find the border.
 */
static bool reserve_block(fr_cutter *cutter, fr_block *next)
{
    fr_source *source = cutter->blocks->reader->source;
    char *room = fr_buffer_room(&next->text, cutter->block_bytes + END_BYTES);
    if (!room || next->text.size > END_BYTES ||
        !fr_source_look_ahead(source, room, END_BYTES, cutter->block_bytes))
        return false;
    fr_str lines = whole_lines(fr_str_split((fr_str){room, END_BYTES}, '\n').after);
    size_t border = find_border(cutter->blocks, lines);
    if (border == 0)
        return false;
    next->unread = cutter->block_bytes + (size_t)(lines.at - room) + border;
    next->place = fr_source_pass(source, next->unread);
    return true;
}

static fr_status read_reserved(fr_cutter *cutter, fr_block *next)
{
    const fr_reader *reader = cutter->blocks->reader;
    if (fr_source_read_at(reader->source, next->text.at + next->text.size, next->unread, next->place)) {
        next->text.size += next->unread;
        return FR_OK;
    }
    fr_spin_lock(&cutter->lock);
    fr_error_set(&cutter->error, "%s: cannot read all of it; was it changed meanwhile?", reader->name);
    pthread_mutex_unlock(&cutter->lock);
    return FR_IO_FAILED;
}

static fr_status read_block(fr_cutter *cutter, fr_block *next)
{
    fr_source *source = cutter->blocks->reader->source;
    fr_buffer *text = &next->text;
    text->size = 0;
    fr_buffer_add(text, fr_buffer_str(&cutter->carry));
    cutter->carry.size = 0;
    if (reserve_block(cutter, next))
        return FR_OK;
    for (;;) {
        size_t wanted = FR_MAX(cutter->block_bytes, text->size / 2);
        size_t got = 0;
        char *room = fr_buffer_room(text, wanted);
        FR_TRY(room ? fr_source_read(source, room, wanted, &got) : FR_NO_MEMORY);
        text->size += got;
        if (text->size > MAX_RECORD_LINES)
            FR_TRY(check_size(next));
        if (got < wanted) {
            next->ending = fr_source_damage(source) ? FR_BREAKS_OFF : FR_ENDS_HERE;
            text->size = next->ending == FR_BREAKS_OFF ? whole_lines(fr_buffer_str(text)).size : text->size;
            return FR_OK;
        }
        fr_str lines = whole_lines(fr_buffer_str(text));
        size_t border = find_border(cutter->blocks, lines);
        if (border == 0 && next->lines > MAX_RECORD_LINES)
            border = lines.size;
        if (border > 0) {
            fr_buffer_add(&cutter->carry, fr_str_skip(fr_buffer_str(text), border));
            text->size = border;
            return cutter->carry.status;
        }
    }
}

bool fr_cutter_take(fr_cutter *cutter, fr_block *next)
{
    /* Spinning would take the processor from the program that fills the pipe. */
    if (fr_source_is_pipe(cutter->blocks->reader->source))
        pthread_mutex_lock(&cutter->lock);
    else
        fr_spin_lock(&cutter->lock);
    bool goes_on = !cutter->exhausted;
    if (goes_on) {
        *next = (fr_block){.text = next->text, .number = cutter->taken++};
        next->status = read_block(cutter, next);
        cutter->exhausted = next->status != FR_OK || next->ending != FR_MORE_FOLLOWS;
    }
    pthread_mutex_unlock(&cutter->lock);
    if (goes_on && next->unread > 0)
        next->status = read_reserved(cutter, next);
    return goes_on;
}
