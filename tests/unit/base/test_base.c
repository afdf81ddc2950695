#include "support.h"

#include "base/number.h"
#include "base/sort.h"
#include "base/tables/fingerprint.h"
#include "base/tables/map.h"
#include "base/text/base64.h"
#include "base/text/escape.h"
#include "base/text/scan.h"
#include "base/text/units.h"

TEST(decimals_are_exact)
{
    static const struct {
        const char *text;
        fr_number_result result;
        const char *written;
    } cases[] = {
        {"12", FR_NUMBER_OK, "12"},
        {"0.250", FR_NUMBER_OK, "0.25"},
        {".5", FR_NUMBER_OK, "0.5"},
        {"1.5e+06", FR_NUMBER_OK, "1500000"},
        {"25E-3", FR_NUMBER_OK, "0.025"},
        {"-0", FR_NUMBER_OK, "0"},
        {"18446744073709551615", FR_NUMBER_OK, "18446744073709551615"},
        {"0.0000000000000000005", FR_NUMBER_OK, "0.000000000000000001"},
        {"18446744073709551616", FR_NUMBER_TOO_BIG},
        {"1e400", FR_NUMBER_TOO_BIG},
        {"-3", FR_NUMBER_NEGATIVE},
        {"", FR_NUMBER_BAD},
        {".", FR_NUMBER_BAD},
        {"1.2.3", FR_NUMBER_BAD},
        {"1e", FR_NUMBER_BAD},
        {"12x", FR_NUMBER_BAD},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_decimal number = {0};
        fr_buffer text = {0};
        assert_int_equal(fr_parse_decimal(&number, fr_str_of(cases[i].text)), cases[i].result);
        fr_buffer_decimal(&text, number);
        if (cases[i].written)
            assert_str(fr_buffer_str(&text), cases[i].written);
        fr_buffer_free(&text);
    }
}

TEST(sizes_take_both_kinds_of_unit)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } cases[] = {{"512", 512}, {"10MiB", 10 << 20}, {"1.5G", 3 << 29}, {"2kB", 2000}, {"7 B", 7}};
    uint64_t bytes = 0;
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        assert_true(fr_parse_size(&bytes, fr_str_of(cases[i].text)));
        assert_int_equal(bytes, cases[i].bytes);
    }
    assert_false(fr_parse_size(&bytes, FR_STR("3iB")) || fr_parse_size(&bytes, FR_STR("-1M")) ||
                 fr_parse_size(&bytes, FR_STR("M")));
}

TEST(figures_read_well)
{
    assert_string_equal(fr_figure_amount(1250000000, FR_STR("nanoseconds")).text, "1.25 s");
    assert_string_equal(fr_figure_amount(999600, FR_STR("nanoseconds")).text, "1.00 ms");
    assert_string_equal(fr_figure_amount(3 << 20, FR_STR("bytes/minute")).text, "3.00 MiB/min");
    assert_string_equal(fr_figure_amount(512, FR_STR("bytes")).text, "512 B");
    assert_string_equal(fr_figure_amount(1234567, FR_STR("count")).text, "1,234,567");
    assert_string_equal(fr_figure_amount(1, FR_STR("samples")).text, "1 sample");
    assert_string_equal(fr_figure_percent(0.049).text, "4.9%");
    assert_string_equal(fr_figure_percent(1e-6).text, "<0.01%");
}

TEST(escapes_leave_only_text)
{
    fr_str hostile = FR_STR("</a>\"'&\\\x1B[2J\xFF\xC2\x9B\xC3\xA9");
    fr_buffer out = {0};
    fr_escape_json(&out, hostile);
    assert_str(fr_buffer_str(&out), "\"\\u003c/a>\\\"'&\\\\\\u001b[2J\xEF\xBF\xBD\\u009b\xC3\xA9\"");
    out.size = 0;
    fr_escape_xml(&out, hostile);
    assert_str(fr_buffer_str(&out),
               "&lt;/a&gt;&quot;&#39;&amp;\\\xEF\xBF\xBD[2J\xEF\xBF\xBD\xEF\xBF\xBD\xC3\xA9");
    fr_buffer_free(&out);
    assert_true(fr_is_web_url(FR_STR("https://example.com/a?b=c")));
    assert_false(fr_is_web_url(FR_STR("javascript:alert(1)")) || fr_is_web_url(FR_STR("http://a\"b")));
}

TEST(base64_round_trips_in_pieces)
{
    char bytes[40];
    uint64_t seed = 1;
    for (size_t size = 0; size < sizeof bytes; size++) {
        fr_buffer text = {0};
        fr_buffer back = {0};
        struct base64_decode_ctx decoder;
        base64_decode_init(&decoder);
        bytes[size] = (char)random_next(&seed);
        fr_base64_encode(&text, (fr_str){bytes, size});
        assert_int_equal(text.size, (size + 2) / 3 * 4);
        for (fr_str rest = fr_buffer_str(&text); rest.size > 0; rest = fr_str_skip(rest, 5))
            assert_true(fr_base64_decode(&back, &decoder, fr_str_take(rest, 5)));
        assert_true(fr_str_equal(fr_buffer_str(&back), (fr_str){bytes, size}));
        assert_false(fr_base64_decode(&back, &decoder, FR_STR("!")));
        fr_buffer_free(&text);
        fr_buffer_free(&back);
    }
}

TEST(scans_find_a_difference_at_every_offset)
{
    enum { SIZE = 200 };
    char plain[SIZE];
    char other[SIZE];
    memset(plain, '\t', SIZE);
    plain[SIZE - 1] = '\n';
    for (size_t at = 1; at < SIZE - 2; at++) {
        memcpy(other, plain, SIZE);
        other[at] = '\n';
        assert_int_equal(fr_common_prefix((fr_str){plain, SIZE}, (fr_str){other, SIZE}), at);
        assert_int_equal(fr_common_suffix((fr_str){plain, SIZE}, (fr_str){other, SIZE}), SIZE - 1 - at);
    }
}

TEST(fingerprints_see_every_byte_and_the_size)
{
    enum { SIZE = 250 };
    char text[SIZE] = {0};
    fr_map seen = {0};
    uint32_t count = 0;
    for (size_t size = 0; size < SIZE; size++) {
        for (size_t at = 0; at <= size; at++) {
            text[at] = 1;
            assert_ok(fr_map_set(&seen, fr_fingerprint_of((fr_str){text, size}, 0).high, count++));
            assert_ok(fr_map_set(&seen, fr_fingerprint_of((fr_str){text, size}, 1).high, count++));
            text[at] = 0;
        }
    }
    assert_int_equal(seen.entries.count, count);
    fr_map_free(&seen);
}

static int by_key(const void *context, uint32_t a, uint32_t b)
{
    const fr_keyed *items = context;
    return FR_ORDER(items[a].key, items[b].key);
}

TEST(both_sorts_are_stable_and_agree)
{
    enum { MOST = 700 };
    uint64_t seed = 2;
    for (uint32_t count = 0; count < MOST; count += 13) {
        fr_keyed items[MOST];
        fr_arena arena = {0};
        uint32_t *order = NULL;
        for (uint32_t i = 0; i < count; i++)
            items[i] = (fr_keyed){random_next(&seed) & 0x8300000000101003, i};
        assert_ok(fr_sort_order(&order, &arena, count, by_key, items));
        assert_ok(fr_sort_keyed(items, count));
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(items[i].id, order[i]);
            assert_true(i == 0 || items[i - 1].key < items[i].key ||
                        (items[i - 1].key == items[i].key && order[i - 1] < order[i]));
        }
        fr_arena_free(&arena);
    }
}

TEST(bisecting_finds_both_ends_of_equal_items)
{
    static const int items[] = {1, 1, 3, 5, 5, 5, 6};
    for (size_t count = 0; count <= FR_LENGTH(items); count++) {
        for (int wanted = 0; wanted <= 7; wanted++) {
            size_t below = 0;
            size_t equal = 0;
            for (size_t i = 0; i < count; i++) {
                below += items[i] < wanted;
                equal += items[i] == wanted;
            }
            size_t found;
            FR_BISECT(found, count, items[found] < wanted);
            assert_int_equal(found, below);
            FR_BISECT(found, count, items[found] <= wanted);
            assert_int_equal(found, below + equal);
        }
    }
}

TEST(growing_keeps_the_bytes_and_the_budget)
{
    uint64_t before = fr_memory_in_use();
    fr_u32s numbers = {0};
    fr_status status = FR_OK;
    fr_memory_set_budget(before + (20 << 20));
    for (uint32_t i = 0; status == FR_OK; i++)
        status = FR_PUSH(numbers, i);
    fr_memory_set_budget(0);
    assert_int_equal(status, FR_NO_MEMORY);
    assert_in_range(numbers.count, 2 << 20, 5 << 20);
    size_t wrong = 0;
    for (size_t i = 0; i < numbers.count; i++)
        wrong += numbers.at[i] != i;
    assert_int_equal(wrong, 0);
    fr_free(numbers.at);
    assert_int_equal(fr_memory_in_use(), before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_are_exact),
        cmocka_unit_test(sizes_take_both_kinds_of_unit),
        cmocka_unit_test(figures_read_well),
        cmocka_unit_test(escapes_leave_only_text),
        cmocka_unit_test(base64_round_trips_in_pieces),
        cmocka_unit_test(scans_find_a_difference_at_every_offset),
        cmocka_unit_test(fingerprints_see_every_byte_and_the_size),
        cmocka_unit_test(both_sorts_are_stable_and_agree),
        cmocka_unit_test(bisecting_finds_both_ends_of_equal_items),
        cmocka_unit_test(growing_keeps_the_bytes_and_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
