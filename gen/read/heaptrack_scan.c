/* Nine lines in ten are an event of at most eight bytes, which is one machine word. Finding all the line
 * breaks first makes those words independent, so that they are parsed four at a time, without a branch. */
#include "read/heaptrack_scan.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Compiled once more for each processor that it is specialised to. */
#define KERNEL static inline __attribute__((always_inline))

enum { STRIDE = 64, LANES = 4, USUAL_LINES_PER_STRIDE = 10 };

typedef uint64_t words __attribute__((vector_size(LANES * sizeof(uint64_t))));
typedef uint32_t half_words __attribute__((vector_size(LANES * sizeof(uint32_t))));

/* A bit for each of STRIDE bytes. */
KERNEL uint64_t line_breaks(const char *at)
{
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int i = 0; i < STRIDE; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(const void *)(at + i));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n'))) << i;
    }
#else
    for (int i = 0; i < STRIDE; i += 8) {
        uint64_t others = fr_load_text_word(at + i) ^ FR_EVERY_BYTE('\n');
        others |= (others & FR_EVERY_BYTE(0x7F)) + FR_EVERY_BYTE(0x7F);
        bits |= (~others >> 7 & FR_EVERY_BYTE(1)) * 0x0102040810204080U >> 56 << i;
    }
#endif
    return bits;
}

KERNEL void find_lines(fr_heaptrack_lines *lines, size_t size)
{
    const char *text = lines->text;
    uint32_t *next = lines->starts;
    *next++ = 0;
    for (uint32_t offset = 0; offset + STRIDE <= size; offset += STRIDE) {
        uint64_t bits = line_breaks(text + offset);
        uint32_t *end = next + __builtin_popcountll(bits);
        /* A fixed number is written whether they exist or not, since a loop's end would be mispredicted. */
#pragma GCC unroll 10
        for (int i = 0; i < USUAL_LINES_PER_STRIDE; i++, bits &= bits - 1)
            *next++ = offset + 1 + (uint32_t)__builtin_ctzll(bits | (uint64_t)1 << 63);
        for (; bits; bits &= bits - 1)
            *next++ = offset + 1 + (uint32_t)__builtin_ctzll(bits);
        next = end;
    }
    lines->count = (size_t)(next - lines->starts) - 1;
    for (int i = 0; i < LANES; i++)
        next[i] = next[-1];
}

KERNEL void parse_events(uint32_t *events, const char *text, const uint32_t *starts)
{
    half_words from;
    half_words to;
    memcpy(&from, starts, sizeof from);
    memcpy(&to, starts + 1, sizeof to);
    words line = {fr_load_text_word(text + starts[0]), fr_load_text_word(text + starts[1]),
                  fr_load_text_word(text + starts[2]), fr_load_text_word(text + starts[3])};
    words digit_count = __builtin_convertvector(to - from - (uint32_t)(sizeof "+ \n" - 1), words);
    words bits = digit_count * 8 & 63;
    words sign = (line & 0xFFFF) - ('+' | ' ' << 8); /* 2 for '-' */
    words number = line >> 16 << ((64 - bits) & 63) | FR_EVERY_BYTE('0') >> bits;
    words digits = FR_HEX_DIGITS(number);
    /* The last two terms are 0 only for one to six digits. */
    words faults = (FR_HEX_TEXT(digits) ^ number) | (sign & ~(uint64_t)2) | (digit_count - 1) >> 3 |
                   (digit_count + 1) >> 3;
    digits = (digits << 4 | digits >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits << 8 | digits >> 16) & 0x0000FFFF0000FFFFU;
    words event = digits << 17 | digits >> 31 | sign >> 1 | (words)(faults != 0);
    half_words narrow = __builtin_convertvector(event, half_words);
    memcpy(events, &narrow, sizeof narrow);
}

KERNEL void scan(fr_heaptrack_lines *lines, size_t size)
{
    find_lines(lines, size);
    const char *text = lines->text;
    for (size_t i = 0, count = lines->count; i < count; i += LANES)
        parse_events(lines->events + i, text, lines->starts + i);
}

#ifdef __x86_64__
__attribute__((target("avx2,bmi,popcnt"))) static void scan_with_avx2(fr_heaptrack_lines *lines, size_t size)
{
    scan(lines, size);
}
#endif

void fr_heaptrack_scan(fr_heaptrack_lines *lines, fr_str *text)
{
    lines->text = text->at;
    lines->count = 0;
    if (text->size < STRIDE + FR_SCAN_SLACK)
        return;
    size_t size = FR_MIN(text->size - FR_SCAN_SLACK, FR_SCAN_BYTES);
#ifdef __x86_64__
    /* A short rest goes the plain way, which keeps that way tested on every machine. */
    if (size == FR_SCAN_BYTES && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi"))
        scan_with_avx2(lines, size);
    else
#endif
        scan(lines, size);
    lines->events[lines->count] = FR_NOT_AN_EVENT;
    *text = fr_str_skip(*text, lines->starts[lines->count]);
}
