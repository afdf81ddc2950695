/* A frame's colour says three things. The family of hues is its category, the hue within the family is its
 * module, and the shade is its name, which sets neighbours apart. */
#include "layout/color.h"

#include "base/number.h"
#include "base/tables/hash.h"
#include "base/text/text.h"

#include <math.h>

/* Hues are in degrees; saturation and lightness are in percent. */
typedef struct {
    double first_hue, last_hue, saturation, darkest, lightest;
} family;

/* In the order of FR_PALETTE_NAMES. */
typedef enum {
    BY_CATEGORY,
    HOT,
    MEM,
    IO,
    WAKEUP,
    CHAIN,
    JAVA,
    JS,
    PERL,
    RED,
    GREEN,
    BLUE,
    AQUA,
    YELLOW,
    PURPLE,
    ORANGE
} palette;

/* Few enough that a picture can draw all thin frames of one colour as one path. */
enum { MODULE_HUES = 7, NAME_HUES = 3, SHADES = 5 };

static const struct {
    const char *name;
    family colors;
} categories[FR_CATEGORY_COUNT] = {
    [FR_CATEGORY_APPLICATION] = {"application", {20, 46, 88, 64, 76}},
    [FR_CATEGORY_LIBRARY] = {"library", {88, 172, 42, 62, 75}},
    [FR_CATEGORY_RUNTIME] = {"runtime", {198, 222, 62, 70, 81}},
    [FR_CATEGORY_GC] = {"garbage collection", {262, 284, 55, 75, 84}},
    [FR_CATEGORY_KERNEL] = {"kernel", {342, 360, 68, 73, 83}},
    [FR_CATEGORY_IDLE] = {"idle", {200, 220, 10, 85, 89}},
    [FR_CATEGORY_PROCESS] = {"process", {210, 230, 14, 70, 79}},
};

static const family plain_palettes[] = {
    [HOT] = {4, 54, 90, 59, 68},     [MEM] = {115, 178, 62, 48, 64},   [IO] = {228, 246, 68, 72, 81},
    [RED] = {354, 366, 84, 65, 74},  [GREEN] = {110, 130, 62, 54, 68}, [BLUE] = {216, 234, 84, 70, 79},
    [AQUA] = {174, 188, 56, 52, 67}, [YELLOW] = {52, 60, 68, 52, 67},  [PURPLE] = {288, 304, 62, 66, 77},
    [ORANGE] = {26, 38, 90, 54, 66},
};

/* Orange against blue, each step darker than the last, stays apart in every kind of colour blindness. The
 * steps are fixed, so a colour means the same in every report. */
static const fr_change_step change_steps[FR_CHANGE_STEPS] = {
    {0.0005, 0xfdd0a8, 0xb5d9f7},
    {0.01, 0xfbb680, 0x95c6f1},
    {0.03, 0xf79a5c, 0x76b1e9},
    {0.1, 0xef7c46, 0x589bdf},
};

static double between(double from, double to, double part)
{
    return from + (to - from) * part;
}

/* `hue` and `shade` run from 0 to 1 across the family. */
static uint32_t color_in(family colors, double hue, double shade)
{
    static const double phases[] = {0, 8, 4}; /* of red, green and blue, in twelfths of a turn */
    double twelfths = between(colors.first_hue, colors.last_hue, hue) / 30;
    double lightness = between(colors.darkest, colors.lightest, shade) / 100;
    double reach = colors.saturation / 100 * FR_MIN(lightness, 1 - lightness);
    uint32_t color = 0;
    for (size_t i = 0; i < FR_LENGTH(phases); i++) {
        double angle = fmod(phases[i] + twelfths, 12);
        double dip = fmax(-1, fmin(fmin(angle - 3, 9 - angle), 1));
        color = color << 8 | (uint32_t)lround(255 * (lightness - reach * dip));
    }
    return color;
}

/* One of `steps` values from 0 to 1. */
static double pick(uint32_t hash, uint32_t steps)
{
    return (double)(hash % steps) / (steps - 1);
}

static bool is_script(const fr_function *function)
{
    return function->kind == FR_KIND_JIT || function->kind == FR_KIND_INTERPRETED;
}

static bool is_java(const fr_function *function)
{
    static const char *const roots[] = {"java", "javax", "jdk", "net", "org", "com", "io", "sun"};
    fr_str name = function->name;
    fr_str_cut_prefix(&name, "L");
    fr_split parts = fr_str_split(fr_str_split(name, '/').before, '.');
    bool in_package = parts.before.size < name.size && FR_MATCHES(parts.before, roots);
    return is_script(function) || in_package || fr_str_has(name, ":::");
}

/* The palettes for one language: it is green, C++ yellow, the kernel orange and the rest red. */
static palette palette_in_language(palette language, const fr_function *function)
{
    fr_str name = function->name;
    if (function->kind == FR_KIND_KERNEL)
        return ORANGE;
    if (language == JAVA && function->kind == FR_KIND_INLINED)
        return AQUA;
    if (language == JAVA && is_java(function))
        return GREEN;
    if (language == JS && (fr_str_has(name, ".js") || (is_script(function) && function->file.size > 0)))
        return GREEN;
    if (fr_str_has(name, "::"))
        return YELLOW;
    if (language == JS && (is_script(function) || function->kind == FR_KIND_RUNTIME || fr_str_has(name, ":")))
        return AQUA;
    return language == PERL && (fr_str_has(name, "Perl") || fr_str_has(name, ".pl")) ? GREEN : RED;
}

static palette plain_palette(palette chosen, const fr_function *function)
{
    if (chosen == JAVA || chosen == JS || chosen == PERL)
        return palette_in_language(chosen, function);
    if (chosen == CHAIN)
        return fr_str_ends(function->name, "_[w]") ? AQUA : BLUE;
    return chosen == WAKEUP ? AQUA : chosen;
}

uint32_t fr_function_color(const fr_function *function, const fr_view_options *options)
{
    /* Off-CPU tools part the kernel's stack from the user's, and a waker's from a sleeper's, with these. */
    if (fr_str_is(function->name, "-") || fr_str_is(function->name, "--"))
        return fr_category_color(FR_CATEGORY_PROCESS);

    uint32_t by_name = fr_hash_stable(fr_str_take(function->name, 512));
    double shade = pick(by_name >> 16, SHADES);
    double hue = pick(by_name, MODULE_HUES);
    if (options->palette != BY_CATEGORY)
        return color_in(plain_palettes[plain_palette((palette)options->palette, function)], hue, shade);

    family colors = categories[function->category].colors;
    if (function->module.size > 0) {
        double by_module = pick(fr_hash_stable(fr_str_take(function->module, 512)), MODULE_HUES);
        hue = between(by_module, pick(by_name, NAME_HUES), 0.3);
    }
    if (function->flags & FR_FUNCTION_UNRESOLVED)
        colors.saturation /= 3;
    return color_in(colors, hue, shade);
}

uint32_t fr_category_color(fr_category category)
{
    return color_in(categories[category].colors, 0.5, 0.5);
}

const char *fr_category_name(fr_category category)
{
    return categories[category].name;
}

fr_change_step fr_change_step_at(size_t step, const fr_view_options *options)
{
    fr_change_step found = change_steps[step];
    return options->negate ? (fr_change_step){found.from, found.less, found.more} : found;
}

uint32_t fr_change_color(double change, const fr_view_options *options)
{
    uint32_t color = FR_NOISE_COLOR;
    for (size_t i = 0; i < FR_CHANGE_STEPS && fabs(change) >= change_steps[i].from; i++) {
        fr_change_step step = fr_change_step_at(i, options);
        color = change > 0 ? step.more : step.less;
    }
    return color;
}

bool fr_parse_background(fr_background *out, fr_str text)
{
    static const struct {
        const char *name;
        uint32_t bottom;
    } gradients[] = {{"yellow", 0xf3efc2},
                     {"blue", 0xdfe5fb},
                     {"green", 0xdff5e1},
                     {"grey", 0xe6e7e9},
                     {"gray", 0xe6e7e9}};
    for (size_t i = 0; i < FR_LENGTH(gradients); i++) {
        if (fr_str_is(text, gradients[i].name)) {
            *out = (fr_background){true, 0xf7f7f7, gradients[i].bottom};
            return true;
        }
    }
    uint64_t color = 0;
    if (!fr_str_cut_prefix(&text, "#") || text.size != 6 || !fr_str_all(text, fr_is_hex) ||
        !fr_parse_hex(&color, text))
        return false;
    *out = (fr_background){true, (uint32_t)color, (uint32_t)color};
    return true;
}

fr_background fr_view_background(const fr_view_options *options)
{
    fr_background background = {false, 0xffffff, 0xffffff};
    uint32_t chosen = options->palette;
    if (options->background.given)
        return options->background;
    if (chosen == MEM)
        fr_parse_background(&background, FR_STR("green"));
    else if (chosen == IO || chosen == WAKEUP || chosen == CHAIN)
        fr_parse_background(&background, FR_STR("blue"));
    else if (chosen != BY_CATEGORY)
        fr_parse_background(&background, chosen >= RED ? FR_STR("grey") : FR_STR("yellow"));
    return background;
}

static double luminance(uint32_t color)
{
    static const double weights[] = {0.0722, 0.7152, 0.2126}; /* blue, green, red */
    double sum = 0;
    for (size_t i = 0; i < FR_LENGTH(weights); i++, color >>= 8) {
        double level = (color & 0xFF) / 255.0;
        sum += weights[i] * (level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4));
    }
    return sum;
}

double fr_color_contrast(uint32_t a, uint32_t b)
{
    double ratio = (luminance(a) + 0.05) / (luminance(b) + 0.05);
    return FR_MAX(ratio, 1 / ratio);
}

void fr_buffer_color(fr_buffer *out, uint32_t color)
{
    char text[7] = {'#'};
    for (size_t i = 6; i > 0; i--, color >>= 4)
        text[i] = "0123456789abcdef"[color & 0xF];
    fr_buffer_add(out, (fr_str){text, sizeof text});
}
