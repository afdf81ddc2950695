/* Palettes and the scale of a diff. */
#include "support.h"

#include "layout/color.h"

#include <math.h>

/* WCAG's level AA for small text. */
#define READABLE 4.5

static const fr_view_options defaults = {0};

TEST(labels_are_readable_on_every_colour)
{
    uint64_t random = 1;
    fr_view_options view = {0};
    for (fr_str names = FR_STR(FR_PALETTE_NAMES); fr_str_next_word(&names).size > 0; view.palette++) {
        for (size_t i = 0; i < 3000; i++) {
            uint64_t bytes = random_next(&random);
            fr_function function = {.name = {(const char *)&bytes, 4},
                                    .module = {(const char *)&bytes + 4, random_below(&random, 4)},
                                    .kind = (fr_kind)random_below(&random, FR_KIND_COUNT),
                                    .category = (fr_category)random_below(&random, FR_CATEGORY_COUNT),
                                    .flags = random_below(&random, 2)};
            assert_true(fr_color_contrast(fr_function_color(&function, &view), FR_INK) >= READABLE);
        }
    }
    assert_int_equal(view.palette, 16);
}

TEST(a_colour_follows_from_module_and_name_alone)
{
    fr_function function = {
        .name = FR_STR("parse"), .module = FR_STR("libjson.so"), .category = FR_CATEGORY_LIBRARY};
    fr_function moved = function;
    moved.file = FR_STR("other.c");
    moved.line = moved.frame = 7;
    assert_int_equal(fr_function_color(&function, &defaults), fr_function_color(&moved, &defaults));
    moved.module = FR_STR("libyaml.so");
    assert_int_not_equal(fr_function_color(&function, &defaults), fr_function_color(&moved, &defaults));
}

/* How far apart two colours are once red and green look the same. */
static int blue_against_yellow(uint32_t color)
{
    return (int)(color & 0xFF) - (int)((color >> 16) + (color >> 8 & 0xFF)) / 2;
}

TEST(the_diff_scale_darkens_outwards_and_needs_no_red_or_green)
{
    fr_change_step before = {0, 0xffffff, 0xffffff};
    for (size_t i = 0; i < FR_CHANGE_STEPS; i++) {
        fr_change_step step = fr_change_step_at(i, &defaults);
        assert_true(step.from > before.from);
        assert_true(fr_color_contrast(step.more, FR_INK) < fr_color_contrast(before.more, FR_INK));
        assert_true(fr_color_contrast(step.less, FR_INK) < fr_color_contrast(before.less, FR_INK));
        assert_true(fr_color_contrast(step.more, FR_INK) >= READABLE);
        assert_true(fr_color_contrast(step.less, FR_INK) >= READABLE);
        assert_true(blue_against_yellow(step.more) < -40 && blue_against_yellow(step.less) > 40);

        assert_int_equal(fr_change_color(step.from, &defaults), step.more);
        assert_int_equal(fr_change_color(-step.from, &defaults), step.less);
        assert_int_equal(fr_change_color(step.from, &(fr_view_options){.negate = true}), step.less);
        assert_int_equal(fr_change_color(step.from * 0.99, &defaults), i ? before.more : FR_NOISE_COLOR);
        before = step;
    }
    assert_int_equal(fr_change_color(NAN, &defaults), FR_NOISE_COLOR);
    assert_int_equal(fr_change_color(INFINITY, &defaults), before.more);
}

TEST(a_background_is_a_name_or_six_hexadecimal_digits)
{
    static const char *const refused[] = {"", "red", "#fff", "#0x1234", "#12345g", "#1234567", "102030"};
    fr_background background = {0};
    for (size_t i = 0; i < FR_LENGTH(refused); i++)
        assert_false(fr_parse_background(&background, fr_str_of(refused[i])));
    assert_true(fr_parse_background(&background, FR_STR("#10aB30")));
    assert_true(background.given && background.top == 0x10ab30 && background.bottom == 0x10ab30);
    assert_true(fr_parse_background(&background, FR_STR("blue")));
    assert_int_not_equal(background.top, background.bottom);
}

TEST(the_java_palette_knows_packages_by_their_whole_first_part)
{
    const fr_view_options java = {.palette = 6};
    fr_function in_package = {.name = FR_STR("com/acme/Cart.add")};
    fr_function native = {.name = FR_STR("compute.constprop.0")};
    uint32_t green = fr_function_color(&in_package, &java);
    uint32_t red = fr_function_color(&native, &java);
    assert_true((green >> 8 & 0xFF) > green >> 16);
    assert_true(red >> 16 > (red >> 8 & 0xFF));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_are_readable_on_every_colour),
        cmocka_unit_test(a_colour_follows_from_module_and_name_alone),
        cmocka_unit_test(the_diff_scale_darkens_outwards_and_needs_no_red_or_green),
        cmocka_unit_test(a_background_is_a_name_or_six_hexadecimal_digits),
        cmocka_unit_test(the_java_palette_knows_packages_by_their_whole_first_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
