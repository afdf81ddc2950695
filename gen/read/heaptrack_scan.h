/* Splits heaptrack's text into lines and parses its allocations and frees, many at a time. */
#pragma once

#include "base/str.h"

enum { FR_SCAN_BYTES = 4096, FR_SCAN_SLACK = 32 };

/* Stands for a line that is anything but "+ ENTRY" or "- ENTRY", with up to six lower-case digits. */
#define FR_NOT_AN_EVENT UINT32_MAX

typedef struct {
    const char *text;
    size_t count;
    uint32_t starts[FR_SCAN_BYTES + FR_SCAN_SLACK]; /* of each line, and of what follows the last */
    uint32_t events[FR_SCAN_BYTES +
                    FR_SCAN_SLACK]; /* the entry, doubled, plus 1 for a free; then FR_NOT_AN_EVENT */
} fr_heaptrack_lines;

/* Takes whole lines off the front: none if the first is long or the text is short. At least FR_SCAN_SLACK
 * bytes of the text are left, so that a word can be loaded from anywhere in a line. */
void fr_heaptrack_scan(fr_heaptrack_lines *lines, fr_str *text);

/* The next two work on a 64-bit word, or a vector of them, whose eight bytes are text with the first lowest.
 */
#define FR_EVERY_BYTE(byte) (0x0101010101010101U * (uint64_t)(byte))
/* The value of each byte as a hex digit. */
#define FR_HEX_DIGITS(text)                                                                                 \
    ((((text)&FR_EVERY_BYTE(0x0F)) + ((text) >> 6 & FR_EVERY_BYTE(1)) + ((text) >> 3 & FR_EVERY_BYTE(8))) & \
     FR_EVERY_BYTE(0x0F))
/* Those written out in lower case. The text was valid if this gives it back. */
#define FR_HEX_TEXT(digits)          \
    ((digits) + FR_EVERY_BYTE('0') + \
     ('a' - '0' - 10) * (((digits) + FR_EVERY_BYTE(6)) >> 4 & FR_EVERY_BYTE(1)))

static inline uint64_t fr_load_text_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}
