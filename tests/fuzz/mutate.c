/* Changes that libFuzzer's own seldom make: a whole number becomes one at an edge, or a whole line moves. */
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

/* Returns the new size, or 0 if there is no room. `with` may lie in the input. */
static size_t replace(uint8_t *data, size_t size, size_t capacity, size_t start, size_t end, fr_str with)
{
    char copy[256];
    size_t changed = size - (end - start) + with.size;
    if (changed > capacity || with.size > sizeof copy)
        return 0;
    memcpy(copy, with.at, with.size);
    memmove(data + start + with.size, data + end, size - end);
    memcpy(data + start, copy, with.size);
    return changed;
}

static void add_edge(fr_buffer *out, uint64_t *dice)
{
    static const char *const oddities[] = {"-1",
                                           "1e308",
                                           "-1e308",
                                           "1e-320",
                                           "0.000000000000000001",
                                           "18446744073709551616",
                                           "18446744073.709551615"};
    static const int bits[] = {0, 1, 3, 16, 31, 32, 44, 48, 53, 62, 63, 63};
    uint64_t value = ((uint64_t)1 << bits[fuzz_draw(dice, FR_LENGTH(bits))]) * (1 + fuzz_draw(dice, 2));
    value -= fuzz_draw(dice, 2);
    if (fuzz_input_is_binary)
        fr_buffer_varint(out, value);
    else if (fuzz_draw(dice, 6) == 0)
        fr_buffer_text(out, oddities[fuzz_draw(dice, FR_LENGTH(oddities))]);
    else if (fuzz_draw(dice, 3) == 0)
        fr_buffer_printf(out, "%llx", (unsigned long long)value);
    else
        fr_buffer_u64(out, value);
}

/* The first number from `at` on. */
static fr_str number_from(fr_str input, size_t at)
{
    size_t end = at;
    if (fuzz_input_is_binary) {
        while (end + 1 < input.size && (uint8_t)input.at[end] >= 0x80)
            end++;
        return (fr_str){input.at + at, end + 1 - at};
    }
    while (end < input.size && !fr_is_digit(input.at[end]))
        end++;
    for (at = end; at > 0 && fr_is_digit(input.at[at - 1]);)
        at--;
    while (end < input.size && fr_is_digit(input.at[end]))
        end++;
    return (fr_str){input.at + at, end - at};
}

/* With its line break. */
static fr_str line_around(fr_str input, size_t at)
{
    fr_split before = fr_str_split_last(fr_str_take(input, at), '\n');
    fr_str rest = fr_str_skip(input, before.found ? before.before.size + 1 : 0);
    fr_split line = fr_str_split(rest, '\n');
    return fr_str_take(rest, line.before.size + line.found);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    enum { EDGE, EDGE_AGAIN, COPY_LINE, DROP_LINE, WAYS = 10 };
    uint64_t dice = seed;
    uint32_t way = fuzz_draw(&dice, WAYS);
    if (size == 0 || way > (fuzz_input_is_binary ? EDGE_AGAIN : DROP_LINE))
        return LLVMFuzzerMutate(data, size, capacity);

    fr_str input = {(const char *)data, size};
    fr_str old = (way <= EDGE_AGAIN ? number_from : line_around)(input, fuzz_draw(&dice, size));
    size_t start = (size_t)(old.at - input.at);
    fr_buffer edge = {0};
    fr_str with = FR_STR("");
    if (way <= EDGE_AGAIN) {
        add_edge(&edge, &dice);
        with = fr_buffer_str(&edge);
    } else if (way == COPY_LINE) {
        with = line_around(input, fuzz_draw(&dice, size));
        old.size = 0;
    }
    size_t changed = replace(data, size, capacity, start, start + old.size, with);
    fr_buffer_free(&edge);
    return changed ?: LLVMFuzzerMutate(data, size, capacity);
}
