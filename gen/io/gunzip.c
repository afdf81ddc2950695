/* gzip, of one member or several. ISA-L unpacks about three times as fast as zlib, so it is used if present.
 */
#include "io/stage.h"

#include <limits.h>

#ifdef FR_HAVE_ISAL
#include <isa-l/igzip_lib.h>
typedef struct inflate_state inflater;
#else
#define ZLIB_CONST
#include <zlib.h>
typedef z_stream inflater;
#endif

typedef enum { GOING, MEMBER_ENDED, DAMAGED, STARVED } outcome;

typedef struct {
    fr_stage stage;
    bool in_member;
    inflater state;
} gzip_stage;

#ifdef FR_HAVE_ISAL
static bool start_member(inflater *state)
{
    isal_inflate_init(state);
    state->crc_flag = ISAL_GZIP;
    return true;
}

static outcome advance(inflater *state)
{
    if (isal_inflate(state) < 0)
        return DAMAGED;
    return state->block_state == ISAL_BLOCK_FINISH ? MEMBER_ENDED : GOING;
}

static void release(fr_stage *stage)
{
    (void)stage;
}
#else
static bool start_member(inflater *state)
{
    return (state->state ? inflateReset(state) : inflateInit2(state, 16 + MAX_WBITS)) == Z_OK;
}

static outcome advance(inflater *state)
{
    int result = inflate(state, Z_NO_FLUSH);
    if (result == Z_OK || result == Z_BUF_ERROR)
        return GOING;
    if (result == Z_STREAM_END)
        return MEMBER_ENDED;
    return result == Z_MEM_ERROR ? STARVED : DAMAGED;
}

static void release(fr_stage *stage)
{
    inflateEnd(&((gzip_stage *)stage)->state);
}
#endif

static bool is_gzip(fr_str head)
{
    return fr_str_starts(head, "\x1F\x8B");
}

static fr_status fill(fr_stage *stage, char *into, size_t size, size_t *got)
{
    gzip_stage *gzip = (gzip_stage *)stage;
    for (*got = 0; *got == 0;) {
        /* ISA-L loses its place in a header that comes in pieces, so a member starts with plenty at hand. */
        fr_str input;
        FR_TRY(gzip->in_member ? fr_stage_some(stage->below, &input, 1)
                               : fr_stage_skip_padding(stage->below, &input, 4096));
        if (!gzip->in_member && !is_gzip(input)) {
            stage->origin->trailed |= input.size > 0;
            return FR_OK;
        }
        if (!gzip->in_member && !start_member(&gzip->state))
            return FR_NO_MEMORY;

        gzip->state.next_in = (uint8_t *)input.at;
        gzip->state.avail_in = (uint32_t)input.size;
        gzip->state.next_out = (uint8_t *)into;
        gzip->state.avail_out = (uint32_t)FR_MIN(size, INT_MAX);
        outcome result = advance(&gzip->state);
        if (result == STARVED)
            return FR_NO_MEMORY;
        if (result == DAMAGED)
            return FR_FAIL(stage->origin->error, FR_BAD_INPUT,
                           "%s: the gzip data is damaged; copy the file again, in binary mode",
                           stage->origin->name);
        fr_stage_skip(stage->below, input.size - gzip->state.avail_in);
        *got = (size_t)((char *)gzip->state.next_out - into);
        gzip->in_member = result == GOING;
        if (gzip->in_member && input.size == 0 && *got == 0) {
            stage->origin->damage = FR_STREAM_CUT;
            break;
        }
    }
    return FR_OK;
}

fr_status fr_stage_add_gunzip(fr_stage **top)
{
    fr_str head;
    FR_TRY(fr_stage_peek(*top, &head, 4));
    if (!is_gzip(head))
        return FR_OK;
    FR_TRY(fr_stage_push(top, sizeof(gzip_stage)));
    (*top)->fill = fill;
    (*top)->release = release;
    return FR_OK;
}
