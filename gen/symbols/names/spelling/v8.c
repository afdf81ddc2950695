/* name = prefix ":" [mark] function " " file [":" line [":" column]]
 * Both the function ("get size") and the file may hold spaces, and either may be empty. */
#include "symbols/names/spelling/v8.h"

#include "base/text/text.h"
#include "symbols/names/modules.h"

enum { LONGEST_PREFIX = sizeof "InterpretedFunction:" - 1 };

static bool take_prefix(fr_v8_code *code, fr_str *symbol)
{
    static const char *const functions[] = {"JS",   "LazyCompile", "Function",
                                            "Eval", "Script",      "InterpretedFunction"};
    static const char *const builtins[] = {"Builtin", "BytecodeHandler", "Stub",         "Handler", "LoadIC",
                                           "StoreIC", "KeyedLoadIC",     "KeyedStoreIC", "CallIC"};
    if (!fr_is_upper(fr_char_at(*symbol, 0)))
        return false;
    if (fr_str_cut_prefix(symbol, "RegExp.> src: '") || fr_str_cut_prefix(symbol, "RegExp.< src: '")) {
        *code = FR_V8_REGEXP;
        *symbol = fr_str_take(*symbol, fr_str_find(*symbol, "' flags: '"));
        return true;
    }
    fr_split prefix = fr_str_split(fr_str_take(*symbol, LONGEST_PREFIX), ':');
    fr_str rest = fr_str_skip(*symbol, prefix.before.size + 1);
    if (!prefix.found || fr_str_starts(rest, ":")) /* Script::Run is C++ */
        return false;
    if (FR_MATCHES(prefix.before, functions))
        *code = FR_V8_FUNCTION;
    else if (FR_MATCHES(prefix.before, builtins))
        *code = FR_V8_BUILTIN;
    else if (fr_str_is(prefix.before, "RegExp"))
        *code = FR_V8_REGEXP;
    else
        return false;
    *symbol = rest;
    return true;
}

bool fr_is_v8_name(fr_str symbol)
{
    fr_v8_code code = FR_V8_FUNCTION;
    return take_prefix(&code, &symbol);
}

static bool starts_location(fr_str text)
{
    static const char *const starts[] = {"/*",     "~*",      "node:*",    "file:*",
                                         "http:*", "https:*", "webpack:*", "native *"};
    return FR_MATCHES(text, starts) || fr_str_starts(fr_str_skip(text, 1), ":\\");
}

/* At the first space that a path evidently follows, or else at the last. */
static void split_location(fr_v8_name *out, fr_str text)
{
    out->name = text;
    for (fr_split rest = fr_str_split(text, ' '); rest.found; rest = fr_str_split(rest.after, ' ')) {
        out->name = fr_str_take(text, text.size - rest.after.size - 1);
        out->location = rest.after;
        if (starts_location(rest.after))
            break;
    }
    out->file = out->location = fr_script_path(out->location);
    uint32_t last = 0;
    if (fr_cut_number(&out->file, ":", &last) && fr_cut_number(&out->file, ":", &out->line))
        out->column = last;
    else
        out->line = last;
}

bool fr_v8_parse(fr_v8_name *out, fr_str symbol)
{
    fr_v8_code code = FR_V8_FUNCTION;
    if (!take_prefix(&code, &symbol))
        return false;
    *out = (fr_v8_name){
        .code = code, .kind = code == FR_V8_BUILTIN ? FR_KIND_RUNTIME : FR_KIND_JIT, .name = symbol};
    if (code != FR_V8_FUNCTION)
        return true;
    char mark = fr_char_at(symbol, 0);
    if (mark == '~' || mark == '^' || mark == '+' || mark == '*')
        symbol = fr_str_skip(symbol, fr_char_at(symbol, 1) == '\'' ? 2 : 1);
    if (mark == '~')
        out->kind = FR_KIND_INTERPRETED;
    split_location(out, symbol);
    return true;
}

fr_str fr_script_path(fr_str url)
{
    fr_str_cut_prefix(&url, "file://");
    return url;
}

/* What follows the last node_modules: packages nest, and pnpm keeps them under node_modules/.pnpm. */
static fr_str npm_package(fr_str path)
{
    fr_str package = {0};
    for (fr_split rest = fr_str_split(path, '_'); rest.found; rest = fr_str_split(rest.after, '_')) {
        fr_str inside = rest.after;
        if (fr_str_ends(rest.before, "node") &&
            (fr_str_cut_prefix(&inside, "modules/") || fr_str_cut_prefix(&inside, "modules\\")))
            package = inside;
    }
    size_t size = fr_span(package, fr_is_file_name_char);
    if (fr_str_starts(package, "@"))
        size += 1 + fr_span(fr_str_skip(package, size + 1), fr_is_file_name_char);
    return fr_str_take(package, size);
}

fr_str fr_script_module(fr_str path)
{
    /* Before version 16, Node named its own scripts without a prefix. */
    static const char *const own[] = {"node:*",
                                      "internal/*",
                                      "native *",
                                      "_http_*",
                                      "_stream_*",
                                      "_tls_*",
                                      "_linklist.js",
                                      "assert.js",
                                      "async_hooks.js",
                                      "bootstrap_node.js",
                                      "buffer.js",
                                      "child_process.js",
                                      "console.js",
                                      "crypto.js",
                                      "dns.js",
                                      "domain.js",
                                      "events.js",
                                      "fs.js",
                                      "http.js",
                                      "https.js",
                                      "module.js",
                                      "net.js",
                                      "node.js",
                                      "path.js",
                                      "querystring.js",
                                      "stream.js",
                                      "string_decoder.js",
                                      "timers.js",
                                      "tty.js",
                                      "url.js",
                                      "util.js",
                                      "vm.js",
                                      "zlib.js"};
    if (!fr_str_starts(path, "/") && FR_MATCHES(path, own))
        return FR_STR("node");
    static const char *const of_browser[] = {"resource:*", "chrome:*", "moz-src:*", "jar:file:*",
                                             "self-hosted"};
    static const char *const of_extension[] = {"chrome-extension:*", "moz-extension:*"};
    return FR_MATCHES(path, of_browser)     ? FR_STR("browser")
           : FR_MATCHES(path, of_extension) ? FR_STR("extension")
                                            : npm_package(path);
}
