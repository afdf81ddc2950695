/* A raw frame is one text, which the processed form has taken apart into a function, a script and a library.
 *
 *     0x7f32088c6ca0                        native, with no name yet
 *     name (in library) [+ offset]          native
 *     name (url:line[:column])[[source]]    JavaScript
 *     url[:line[:column]][[source]]         JavaScript with no name, or a script's top level
 *     anything else                         a label that Gecko put on the stack, such as "Reflow URL"
 */
#include "read/browser/firefox/profile.h"

#include "base/sort.h"
#include "base/text/text.h"
#include "symbols/maps/paths.h"

#include <inttypes.h>
#include <stdio.h>

enum { LIBRARY_RESOURCE = 1 };

static fr_str string_at(const fr_gecko_view *view, uint32_t index)
{
    return index < view->strings->strings.count ? view->strings->strings.at[index] : (fr_str){0};
}

static uint32_t line_at(const fr_gecko_table *table, int column, uint32_t row)
{
    uint32_t line = fr_gecko_index(table, column, row);
    return line < INT32_MAX ? line : 0;
}

fr_gecko_category fr_gecko_frame_category(const fr_gecko_view *view, uint32_t row,
                                          fr_gecko_category inherited)
{
    uint32_t category = fr_gecko_index(&view->tables->frames, FR_FRAME_CATEGORY, row);
    return category < view->process->categories.count ? view->process->categories.at[category] : inherited;
}

/* Gives the address within the library. */
static uint64_t locate_address(fr_frame_text *out, const fr_gecko_tables *tables, uint64_t address)
{
    size_t after = 0;
    FR_BISECT(after, tables->libs.count, tables->libs.at[after].start <= address);
    const fr_gecko_lib *lib = after > 0 ? &tables->libs.at[after - 1] : NULL;
    if (!lib || address >= lib->end)
        return address;
    out->module = lib->path;
    return address - lib->start + lib->offset;
}

static bool split_native(fr_frame_text *out, fr_str text)
{
    size_t at = fr_str_find(text, " (in ");
    fr_split library =
        fr_str_split(fr_str_skip(text, at == FR_NOT_FOUND ? text.size : at + strlen(" (in ")), ')');
    if (library.found) {
        out->symbol = fr_str_take(text, at);
        out->module = library.before;
    }
    return library.found;
}

/* A script that another one loaded reads "loader -> script". */
static fr_str real_script(fr_str url)
{
    for (size_t at = 0; (at = fr_str_find(url, " -> ")) != FR_NOT_FOUND;)
        url = fr_str_skip(url, at + strlen(" -> "));
    return url;
}

static bool split_script(fr_frame_text *out, fr_str text)
{
    fr_str rest = text;
    if (fr_str_cut_suffix(&rest, "]") && fr_cut_number(&rest, "[", NULL))
        text = rest;
    size_t open = fr_str_ends(text, ")") ? fr_str_find(text, " (") : FR_NOT_FOUND;
    fr_str name = fr_str_take(text, open == FR_NOT_FOUND ? 0 : open);
    fr_str url = open == FR_NOT_FOUND ? text : fr_str_skip(fr_str_take(text, text.size - 1), open + 2);
    uint32_t numbers[2] = {1, 1};
    int count = 0;
    while (count < 2 && fr_cut_number(&url, ":", &numbers[count]))
        count++;
    bool is_url = fr_url_scheme(url).size > 0 && fr_str_has(url, "/") && !fr_has_char(real_script(url), ' ');
    if (name.size > 0 ? count == 0 : !is_url && (count < 2 || fr_has_char(url, ' ')))
        return false;
    out->symbol = name;
    out->file = real_script(url);
    out->line = numbers[count == 2];
    out->column = count == 1 ? 0 : numbers[0];
    out->style = FR_STYLE_SCRIPT;
    return true;
}

/* What a label is about may be private: a page, a file or an extension's id. */
static fr_str without_address(fr_str label)
{
    static const char *const addresses[] = {"*/*", "*\\*", "*@*", "*blob:*", "*data:*", "*about:*"};
    fr_str rest = label;
    fr_str_next_word(&rest);
    for (fr_str kept = fr_str_take(label, label.size - rest.size), word;
         (word = fr_str_next_word(&rest)).size; kept = fr_str_take(label, label.size - rest.size)) {
        if (FR_MATCHES(word, addresses))
            return kept;
    }
    return label;
}

static void split_location(fr_frame_text *out, const fr_gecko_view *view, fr_str text)
{
    if (split_native(out, text) || split_script(out, text))
        return;
    out->style = FR_STYLE_VERBATIM;
    if (!view->process->is_browser)
        return;
    out->kind = FR_KIND_RUNTIME;
    out->symbol = view->reader->options->keep_metadata ? text : without_address(text);
}

/* Symbol servers give "hg:REPOSITORY:PATH:REVISION", and the same for git. */
static fr_str without_revision(fr_str file)
{
    if (!fr_str_starts(file, "hg:") && !fr_str_starts(file, "git:"))
        return file;
    fr_split path = fr_str_split_last(fr_str_split(fr_str_split(file, ':').after, ':').after, ':');
    return path.found ? path.before : file;
}

static fr_str library_of(fr_gecko_lib **out, const fr_gecko_view *view, uint32_t row, uint32_t func)
{
    const fr_gecko_tables *tables = view->tables;
    uint32_t resource = fr_gecko_index(&tables->funcs, FR_FUNC_RESOURCE, func);
    uint32_t lib = fr_gecko_index(&tables->frames, FR_FRAME_LIB, row);
    if (lib == FR_NONE)
        lib = fr_gecko_index(&tables->resources, FR_RESOURCE_LIB, resource);
    *out = lib < view->libs->libs.count ? &view->libs->libs.at[lib] : NULL;
    if (*out)
        return (*out)->path;
    bool is_library = fr_gecko_index(&tables->resources, FR_RESOURCE_TYPE, resource) == LIBRARY_RESOURCE;
    return string_at(view,
                     is_library ? fr_gecko_index(&tables->resources, FR_RESOURCE_NAME, resource) : FR_NONE);
}

static void describe_function(fr_frame_text *out, fr_gecko_lib **lib, const fr_gecko_view *view, uint32_t row,
                              uint32_t func)
{
    const fr_gecko_table *funcs = &view->tables->funcs;
    uint32_t file = fr_gecko_index(funcs, FR_FUNC_FILE, func);
    if (file == FR_NONE)
        file = fr_gecko_index(&view->process->shared.sources, FR_SOURCE_FILE,
                              fr_gecko_index(funcs, FR_FUNC_SOURCE, func));
    out->file = without_revision(string_at(view, file));
    out->line = line_at(funcs, FR_FUNC_LINE, func);
    out->column = line_at(funcs, FR_FUNC_COLUMN, func);
    if (fr_gecko_index(funcs, FR_FUNC_IS_JS, func) == 1 && out->file.size > 0) {
        out->style = FR_STYLE_SCRIPT;
        out->symbol = fr_str_starts(out->symbol, "(root scope) ") ? FR_STR("") : out->symbol;
        return;
    }
    out->module = library_of(lib, view, row, func);
    uint32_t depth = fr_gecko_index(&view->tables->frames, FR_FRAME_INLINE_DEPTH, row);
    out->kind = depth != FR_NONE && depth > 0 ? FR_KIND_INLINED : FR_KIND_UNKNOWN;
}

/* A line of another source, which was inlined, is left out. */
static void take_original_place(fr_frame_text *out, const fr_gecko_view *view, uint32_t row, uint32_t func)
{
    const fr_gecko_tables *shared = &view->process->shared;
    const fr_gecko_table *places = &shared->originals;
    uint32_t start = fr_gecko_index(&view->tables->funcs, FR_FUNC_ORIGINAL, func);
    uint32_t running = fr_gecko_index(&view->tables->frames, FR_FRAME_ORIGINAL, row);
    uint32_t source = fr_gecko_index(places, FR_ORIGINAL_SOURCE, start);
    fr_str file = string_at(view, fr_gecko_index(&shared->sources, FR_SOURCE_FILE, source));
    if (file.size == 0)
        return;
    out->file = file;
    out->line = line_at(places, FR_ORIGINAL_LINE, start);
    out->column = line_at(places, FR_ORIGINAL_COLUMN, start);
    out->at_line = fr_gecko_index(places, FR_ORIGINAL_SOURCE, running) == source
                       ? line_at(places, FR_ORIGINAL_LINE, running)
                       : 0;
}

bool fr_gecko_read_frame(fr_gecko_frame *out, const fr_gecko_view *view, uint32_t row)
{
    const fr_gecko_tables *tables = view->tables;
    uint32_t func = fr_gecko_index(&tables->frames, FR_FRAME_FUNC, row);
    uint32_t name = func == FR_NONE ? fr_gecko_index(&tables->frames, FR_FRAME_LOCATION, row)
                                    : fr_gecko_index(&tables->funcs, FR_FUNC_NAME, func);
    if (name >= view->strings->strings.count)
        return false;
    fr_frame_text *text = &out->text;
    *out = (fr_gecko_frame){{.symbol = string_at(view, name), .style = FR_STYLE_SYMBOL}};
    if (func != FR_NONE)
        describe_function(text, &out->lib, view, row, func);

    out->is_address = fr_str_starts(text->symbol, "0x") && fr_parse_hex(&out->address, text->symbol);
    if (out->is_address) {
        out->address = func == FR_NONE ? locate_address(text, view->libs, out->address) : out->address;
        int size = snprintf(out->spelt, sizeof out->spelt, "0x%" PRIx64, out->address);
        text->symbol = (fr_str){out->spelt, view->reader->options->addresses ? (size_t)size : 0};
    } else if (text->module.size + text->file.size == 0) {
        split_location(text, view, text->symbol);
    }
    text->at_line = text->file.size > 0 ? line_at(&tables->frames, FR_FRAME_LINE, row) : 0;
    take_original_place(text, view, row, func);

    static const fr_kind kinds[] = {
        [FR_GECKO_IDLE] = FR_KIND_IDLE, [FR_GECKO_GC] = FR_KIND_GC, [FR_GECKO_KERNEL] = FR_KIND_KERNEL};
    fr_gecko_category category = fr_gecko_frame_category(view, row, FR_GECKO_OTHER);
    if (text->style != FR_STYLE_SCRIPT && category != FR_GECKO_OTHER)
        text->kind = kinds[category];
    return true;
}
