/* Nine lines in ten are an event of at most eight bytes, which is one machine word. With AVX2, all the line
 * breaks of a chunk are found first. That makes those words independent, so that they are parsed eight at a
 * time, without a branch. It takes a fifth off the processor time of a whole report. */
#include "read/heap/heaptrack/scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A line is looked at only if this much text follows its start, so that no load needs a check. */
enum { SLACK = 32 };

#define EVERY_BYTE(byte) (0x0101010101010101U * (uint64_t)(byte))
/* The top bit of each byte says whether it is in the range, provided that no byte is above 127. */
#define WITHIN(text, low, high) (((text) + EVERY_BYTE(0x80 - (low))) & ~((text) + EVERY_BYTE(0x7F - (high))))

/* Eight bytes of text, the first lowest. */
static inline uint64_t load_word(const char *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* Reads one to seven lower-case hex digits that `stop` follows. Gives what comes after that, or NULL. */
static inline const char *take_hex(uint32_t *value, const char *at, char stop)
{
    uint64_t text = load_word(at);
    uint64_t others = (~(WITHIN(text, '0', '9') | WITHIN(text, 'a', 'f')) | text) & EVERY_BYTE(0x80);
    if (others == 0 || (others & 0x80))
        return NULL;
    int length = __builtin_ctzll(others) / 8;
    text <<= 64 - 8 * length;
    uint64_t digits = (text & EVERY_BYTE(0x0F)) + 9 * (text >> 6 & EVERY_BYTE(1));
    digits = (digits << 4 | digits >> 8) & 0x00FF00FF00FF00FFU;
    digits = (digits << 8 | digits >> 16) & 0x0000FFFF0000FFFFU;
    *value = (uint32_t)(digits << 16 | digits >> 32);
    return at[length] == stop ? at + length + 1 : NULL;
}

/* Gives the next line, or NULL if this one has to stay text. `extras` has room. */
static inline const char *scan_line(uint32_t *word, fr_u32s *extras, const char *line)
{
    bool is_event = line[0] == '+' || line[0] == '-';
    uint32_t number = 0;
    if (line[1] != ' ' || !(is_event || line[0] == 't' || line[0] == 'a'))
        return NULL;
    const char *next = take_hex(&number, line + 2, is_event ? '\n' : ' ');
    if (is_event) {
        *word = 2 * number + (line[0] == '-');
        return *word <= FR_SCANNED_NUMBER ? next : NULL;
    }
    *word = (line[0] == 't' ? FR_SCANNED_TRACE : FR_SCANNED_ENTRY) | number;
    next = next ? take_hex(&extras->at[extras->count], next, '\n') : NULL;
    extras->count += next != NULL;
    return next;
}

/* `extras` has room. */
static uint32_t keep_text(fr_u32s *extras, const char *line, size_t size)
{
    extras->at[extras->count + fr_scanned_extras(size) - 1] = 0;
    memcpy(extras->at + extras->count, line, size);
    extras->count += fr_scanned_extras(size);
    return FR_SCANNED_TEXT | (uint32_t)size;
}

static fr_status scan_first_line(fr_u32s *lines, fr_u32s *extras, fr_str *text, bool quick)
{
    uint32_t word = 0;
    FR_TRY(FR_RESERVE(*extras, extras->count + 1));
    const char *next = quick && text->size >= SLACK ? scan_line(&word, extras, text->at) : NULL;
    if (!next) {
        next = fr_str_split(*text, '\n').after.at;
        FR_TRY(FR_RESERVE(*extras, extras->count + fr_scanned_extras((size_t)(next - text->at))));
        word = keep_text(extras, text->at, (size_t)(next - text->at));
    }
    *text = fr_str_skip(*text, (size_t)(next - text->at));
    return FR_PUSH(*lines, word);
}

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

enum { CHUNK_BYTES = 4096, STRIDE = 64, USUAL_LINES_PER_STRIDE = 9, GROUP = 8 };

/* For each whole line and for what follows the last: its first eight bytes, and where it starts. */
typedef struct {
    uint64_t words[CHUNK_BYTES + SLACK];
    uint32_t starts[CHUNK_BYTES + SLACK];
} chunk;

WITH_AVX2 static inline __m256i load_vector(const void *at)
{
    return _mm256_loadu_si256(at);
}

WITH_AVX2 static inline uint64_t line_breaks(const char *at)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load_vector(at), _mm256_set1_epi8('\n')));
}

/* Fills in all but the first, and gives the number of whole lines. */
WITH_AVX2 static inline size_t find_lines(chunk *lines, const char *text, size_t size)
{
    size_t count = 0;
    for (uint32_t offset = 0; offset + STRIDE <= size; offset += STRIDE) {
        uint64_t bits = line_breaks(text + offset) | line_breaks(text + offset + STRIDE / 2) << STRIDE / 2;
        size_t end = count + (size_t)__builtin_popcountll(bits);
        /* A fixed number is written whether they exist or not, since a loop's end would be mispredicted. */
#pragma GCC unroll 9
        for (size_t i = 1; i <= USUAL_LINES_PER_STRIDE; i++, bits = _blsr_u64(bits)) {
            uint64_t start = offset + 1 + _tzcnt_u64(bits);
            /* Or GCC gathers these into vectors, which is slower. */
            *(volatile uint32_t *)&lines->starts[count + i] = (uint32_t)start;
            *(volatile uint64_t *)&lines->words[count + i] = load_word(text + start);
        }
        for (count += USUAL_LINES_PER_STRIDE; bits; bits = _blsr_u64(bits)) {
            lines->starts[++count] = offset + 1 + (uint32_t)_tzcnt_u64(bits);
            lines->words[count] = load_word(text + lines->starts[count]);
        }
        count = end;
    }
    return count;
}

/* Each lane starts with hex digits, and `unused` says how many bits follow those. Gives the upper four
 * digits' value in the lower half of the lane, and the others' in the upper half. */
WITH_AVX2 static inline __m256i parse_hex(__m256i *faults, __m256i lanes, __m256i unused)
{
    const __m256i hex = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)"0123456789abcdef"));
    __m256i text = _mm256_sllv_epi64(lanes, unused);
    __m256i nines = _mm256_and_si256(_mm256_cmpgt_epi8(text, _mm256_set1_epi8('9')), _mm256_set1_epi8(9));
    __m256i digits = _mm256_add_epi8(_mm256_and_si256(text, _mm256_set1_epi8(0x0F)), nines);
    /* The digits were valid if writing them out gives the text back. */
    *faults = _mm256_srlv_epi64(_mm256_xor_si256(_mm256_shuffle_epi8(hex, digits), text), unused);
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(0x0110)),
                             _mm256_set1_epi32(0x00010100));
}

/* Four lines. Each gives its word in the lower half of its lane, or all bits set if it is no event of up to
 * six digits. */
WITH_AVX2 static inline __m256i parse_events(const uint64_t *words, __m128i unused)
{
    __m256i line = load_vector(words);
    __m256i faults;
    __m256i halves = parse_hex(&faults, _mm256_srli_epi64(line, 16), _mm256_cvtepu32_epi64(unused));
    /* 0 for "+ " and 2 for "- ". */
    __m256i sign = _mm256_sub_epi64(_mm256_and_si256(line, _mm256_set1_epi64x(0xFFFF)),
                                    _mm256_set1_epi64x('+' | ' ' << 8));
    faults = _mm256_or_si256(faults, _mm256_andnot_si256(_mm256_set1_epi64x(2), sign));
    __m256i event = _mm256_or_si256(_mm256_slli_epi64(halves, 17), _mm256_srli_epi64(halves, 31));
    event = _mm256_or_si256(event, _mm256_srli_epi64(sign, 1));
    return _mm256_or_si256(
        event, _mm256_xor_si256(_mm256_cmpeq_epi64(faults, _mm256_setzero_si256()), _mm256_set1_epi8(-1)));
}

/* What scan_line does for a `t` line, in a third of the instructions. */
WITH_AVX2 static inline bool parse_trace(uint32_t *word, uint32_t *parent, const char *line, uint64_t size)
{
    __m128i rest = _mm_loadu_si128((const void *)(line + 2));
    uint64_t first = _tzcnt_u32((uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(rest, _mm_set1_epi8(' '))));
    uint64_t second = size - first - (sizeof "t  \n" - 1);
    if (memcmp(line, "t ", 2) != 0 || first - 1 >= 7 || second - 1 >= 7)
        return false;
    __m128i lanes = _mm_unpacklo_epi64(rest, _mm_loadu_si128((const void *)(line + first + 3)));
    __m128i unused = _mm_set_epi64x((int64_t)(64 - 8 * second), (int64_t)(64 - 8 * first));
    __m256i faults;
    __m128i halves = _mm256_castsi256_si128(
        parse_hex(&faults, _mm256_zextsi128_si256(lanes), _mm256_zextsi128_si256(unused)));
    __m128i numbers = _mm_or_si128(_mm_slli_epi64(halves, 16), _mm_srli_epi64(halves, 32));
    *word = FR_SCANNED_TRACE | (uint32_t)_mm_cvtsi128_si32(numbers);
    *parent = (uint32_t)_mm_extract_epi32(numbers, 2);
    return _mm_testz_si128(_mm256_castsi256_si128(faults), _mm256_castsi256_si128(faults));
}

/* Gives a bit for each line that is no event. */
WITH_AVX2 static inline uint32_t parse_group(uint32_t *out, const chunk *lines, size_t first)
{
    __m256i sizes =
        _mm256_sub_epi32(load_vector(lines->starts + first + 1), load_vector(lines->starts + first));
    /* Of the eight bytes for digits. With no digit, or over seven, one that is wrong is left in use. */
    __m256i unused = _mm256_sub_epi32(_mm256_set1_epi32(8 + sizeof "+ \n" - 1), sizes);
    __m256i usable = _mm256_cmpgt_epi32(_mm256_set1_epi32(8), unused);
    unused = _mm256_slli_epi32(_mm256_and_si256(_mm256_max_epi32(unused, _mm256_setzero_si256()), usable), 3);
    __m256i low = parse_events(lines->words + first, _mm256_castsi256_si128(unused));
    __m256i high = parse_events(lines->words + first + GROUP / 2, _mm256_extracti128_si256(unused, 1));
    __m256 mixed =
        _mm256_shuffle_ps(_mm256_castsi256_ps(low), _mm256_castsi256_ps(high), _MM_SHUFFLE(2, 0, 2, 0));
    __m256i events = _mm256_permute4x64_epi64(_mm256_castps_si256(mixed), _MM_SHUFFLE(3, 1, 2, 0));
    _mm256_storeu_si256((void *)out, events);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(events));
}

/* Takes the chunk's whole lines off the text. Both lists have room for a word for each byte. */
WITH_AVX2 static void scan_chunk(fr_u32s *lines, fr_u32s *extras, fr_str *text)
{
    chunk found;
    uint64_t others[CHUNK_BYTES / 64] = {0}; /* a bit for each line */
    size_t size = FR_MIN(text->size - SLACK, CHUNK_BYTES);
    found.starts[0] = 0;
    found.words[0] = load_word(text->at);
    size_t count = find_lines(&found, text->at, size);
    for (size_t i = 1; i <= GROUP; i++)
        found.words[count + i] = found.starts[count + i] = 0;
    uint32_t *out = lines->at + lines->count;
    for (size_t i = 0; i < count; i += GROUP)
        ((uint8_t *)others)[i / GROUP] = (uint8_t)parse_group(out + i, &found, i);
    for (size_t first = 0; first < count; first += 64) {
        uint64_t bits = _bzhi_u64(others[first / 64], FR_MIN(count - first, 64));
        for (; bits; bits = _blsr_u64(bits)) {
            size_t i = first + _tzcnt_u64(bits);
            const char *line = text->at + found.starts[i];
            size_t length = found.starts[i + 1] - found.starts[i];
            if (parse_trace(&out[i], &extras->at[extras->count], line, length))
                extras->count++;
            else if (!scan_line(&out[i], extras, line))
                out[i] = keep_text(extras, line, length);
        }
    }
    lines->count += count;
    *text = fr_str_skip(*text, found.starts[count]);
}

/* Stops at a long line, and short of the end. That rest keeps the plainer ways tested on every machine. */
static fr_status scan_chunks(fr_u32s *lines, fr_u32s *extras, fr_str *text)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return FR_OK;
    for (size_t before = 0; text->size >= 2 * STRIDE + SLACK && text->size != before;) {
        before = text->size;
        FR_TRY(FR_RESERVE(*lines, lines->count + CHUNK_BYTES + SLACK));
        FR_TRY(FR_RESERVE(*extras, extras->count + CHUNK_BYTES + SLACK));
        scan_chunk(lines, extras, text);
    }
    return FR_OK;
}
#endif

fr_status fr_heaptrack_scan(fr_u32s *lines, fr_u32s *extras, fr_str text, bool quick)
{
    while (text.size > 0) {
#ifdef __x86_64__
        if (quick)
            FR_TRY(scan_chunks(lines, extras, &text));
#endif
        FR_TRY(scan_first_line(lines, extras, &text, quick));
    }
    for (int i = 0; i < FR_SCAN_PADDING; i++)
        FR_TRY(FR_PUSH(*lines, FR_SCANNED_TEXT) ?: FR_PUSH(*extras, FR_SCANNED_TEXT));
    return FR_OK;
}
