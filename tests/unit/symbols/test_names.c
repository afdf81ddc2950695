/* From a frame to its shown name, its folded name and its classification. */
#include "support.h"

#include "symbols/symbols.h"

#define SYMBOL FR_STYLE_SYMBOL
#define FOLDED FR_STYLE_FOLDED
#define JIT_MAP "/tmp/perf-41.map"
#define KERNEL "[kernel.kallsyms]"

static fr_arena arena;

static fr_frame_text frame_of(fr_style style, const char *symbol, const char *module, const char *file)
{
    return (fr_frame_text){fr_str_of(symbol), fr_str_of(module), fr_str_of(file), .style = style};
}

enum { RUNNING = FR_FUNCTION_JIT_CODE | FR_FUNCTION_HARD_INTERRUPT | FR_FUNCTION_ANONYMOUS };

static fr_function describe(fr_frame_text frame, bool nim)
{
    fr_function function;
    assert_ok(fr_frame_describe(&function, &arena, &frame, (fr_evidence){nim}));
    return function;
}

static void check_folded(fr_frame_text frame, fr_collapse_marks marks, const char *expected)
{
    fr_buffer out = {0};
    fr_frame_collapse(&out, &frame, marks);
    assert_str(fr_buffer_str(&out), expected);
    fr_buffer_free(&out);
}

TEST(symbols_are_tidied)
{
    /* NULL is the symbol itself. */
    static const struct {
        const char *symbol, *shown, *folded;
    } cases[] = {
        {"main"},
        {"Table::find(int) const", "Table::find", "Table::find"},
        {"apply<void (int)>(long)", "apply<void (int)>", "apply<void (int)>"},
        {"run(int)::{lambda(int)#1}::operator()(int) const", "run::{lambda(int)#1}::operator()",
         "run::{lambda(int)#1}::operator()"},
        {"A::get() const::Local::f()", "A::get::Local::f", "A::get::Local::f"},
        {"ns::(anonymous namespace)::f(int)", "ns::(anonymous namespace)::f", "ns::(anonymous namespace)::f"},
        {"operator<<(Out&, int)", "operator<<", "operator<<"},
        {"Ptr::operator->()", "Ptr::operator->", "Ptr::operator->"},
        {"main.(*Server).Run"},
        {"Script::Run(int)", "Script::Run", "Script::Run"},
        {"f.isra.0"},
        {"_ZN5Table4findEi", "Table::find"},
        {"__ZN5Table4findEi", "Table::find"},
        {"_ZN5Table4findEi@plt", "Table::find@plt"},
        {"_ZNSt6vectorIiSaIiEE12emplace_backIJiEEEvDpOT_",
         "std::vector<int, std::allocator<int> >::emplace_back<int>"},
        {"_Z"},
        {"_Rubbish"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.123", "core::fmt::write"},
        {"_RNvNtCs1234_5words4text5split", "words::text::split"},
        {"core[c1f1a4ba060b9bfa]::fmt::write", "core::fmt::write"},
        {"_$LT$a..B$u20$as$u20$c..D$GT$::f::h0123456789abcdef", "<a::B as c::D>::f", "<a::B as c::D>::f"},
        {"<[u8; 32] as Digest>::digest", NULL, "<[u8: 32] as Digest>::digest"},
        {"Lshop/Basket;::total", "shop/Basket.total", "shop/Basket:::total"},
        {"long Bank.audit(int)", "Bank.audit", "long Bank.audit"},
        {"JS:*fib /app/a.js:3:19", "fib"},
        {"JS:+'get size /my app (2)/a.js:3:19", "get size"},
        {"LazyCompile:~ /app/a.js:3", "(anonymous)"},
        {"Builtin:ArrayPush", "ArrayPush"},
        {"RegExp:^(a|b)", "RegExp: ^(a|b)"},
        {"RegExp.> src: '^a' flags: 'g'", "RegExp: ^a"},
        {"py::parse:/app/etl.py", "parse"},
        {"camlLwt__bind_1394"},
        {"two\nlines", NULL, "two lines"},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_frame_text frame = frame_of(SYMBOL, cases[i].symbol, JIT_MAP, "");
        assert_str(describe(frame, false).name, cases[i].shown ? cases[i].shown : cases[i].symbol);
        check_folded(frame, (fr_collapse_marks){0}, cases[i].folded ? cases[i].folded : cases[i].symbol);
    }
}

TEST(each_style_has_its_spelling)
{
    static const struct {
        fr_style style;
        const char *symbol, *module, *shown, *folded;
    } cases[] = {
        {SYMBOL, "", "/lib/libc.so.6", "[libc.so.6]", "[libc.so.6]"},
        {SYMBOL, "", "[vdso]", "[vdso]", "[[vdso]]"},
        {SYMBOL, "", "[unknown]", "[unknown]", "[unknown]"},
        {SYMBOL, "", "", "[unknown]", "[unknown]"},
        {SYMBOL, "schedule", KERNEL, "schedule", "schedule_[k]"},
        {SYMBOL, "ext4_read", "/lib/modules/ext4.ko.xz", "ext4_read", "ext4_read_[k]"},
        {SYMBOL, "call_stub", JIT_MAP, "call_stub", "call_stub_[j]"},
        {FR_STYLE_INLINE_PART, "La/B;::c", JIT_MAP, "a/B.c", "a/B:::c_[i]"},
        {FR_STYLE_PROCESS, "io pool;3", "", "io_pool;3", "io_pool:3"},
        {FR_STYLE_DTRACE, "Compile::Optimize()", "libjvm.dylib", "Compile::Optimize",
         "libjvm.dylib`Compile::Optimize"},
        {FR_STYLE_SCRIPT, "", "", "(anonymous)", "(anonymous)"},
        {FR_STYLE_VERBATIM, "f(int)_[k]", "", "f(int)_[k]", "f(int)_[k]"},
        {FOLDED, "f(int)_[k]", "", "f(int)", "f(int)_[k]"},
        {FOLDED, "_[k]", "", "_[k]", "_[k]"},
        {FOLDED, "JS:*f /a.js:1:2", "", "JS:*f /a.js:1:2", "JS:*f /a.js:1:2"},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_frame_text frame = frame_of(cases[i].style, cases[i].symbol, cases[i].module, "");
        assert_str(describe(frame, false).name, cases[i].shown);
        check_folded(frame, (fr_collapse_marks){true, true}, cases[i].folded);
    }
}

TEST(inlined_parts_are_split)
{
    static const char *const cases[][2] = {{"a->b->c", "a|b|c"},
                                           {"P::operator->", "P::operator->"},
                                           {"P::operator->*(int)", "P::operator->*(int)"},
                                           {"f<fn() -> u8>", "f<fn() -> u8>"},
                                           {"RegExp:a->b", "RegExp:a->b"},
                                           {"a->", "a->"},
                                           {"->a", "->a"}};
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_buffer joined = {0};
        fr_str rest = fr_str_of(cases[i][0]);
        fr_str part;
        for (bool more = true; more;) {
            more = fr_symbol_next_part(&part, &rest);
            fr_buffer_add(&joined, part);
            fr_buffer_text(&joined, more ? "|" : "");
        }
        assert_str(fr_buffer_str(&joined), cases[i][1]);
        fr_buffer_free(&joined);
    }
}

TEST(nim_needs_evidence)
{
    static const char *const cases[][3] = {
        {"addItem__my95shop_4", "addItem", "my_shop"},
        {"addItem__my95shop_u4", "addItem", "my_shop"},
        {"add__stdZenumutils_62", "add", "std/enumutils"},
        {"eqdestroy___system_u7", "=destroy", "system"},
        {"X5BX5Deq___pureZtables_9", "[]=", "pure/tables"},
        {"dollar___shop_3", "$", "shop"},
        {"attemptseq___shop_3", "attempts=", "shop"},
        {"colonanonymous___shop_3", ":anonymous", "shop"},
        {"poll__OOZOOZOnimbleZpkgsZchronosZloop_12", "poll", "pkgs/chronos/loop"},
        {"_ZN7my_shop10eqdestroy_Ei", "=destroy", "my_shop"},
        {"nsuSplitChar", "nsuSplitChar", "app"},
        {"std::terminate()", "std::terminate", "app"},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_function function = describe(frame_of(SYMBOL, cases[i][0], "/opt/app", ""), true);
        assert_str(function.name, cases[i][1]);
        assert_str(function.module, cases[i][2]);
    }
    fr_evidence evidence = {0};
    fr_frame_text frame = frame_of(SYMBOL, cases[0][0], "/opt/app", "");
    fr_evidence_add(&evidence, &frame);
    assert_str(describe(frame, evidence.nim).name, cases[0][0]);
    frame.symbol = FR_STR("NimMainModule");
    fr_evidence_add(&evidence, &frame);
    assert_true(evidence.nim);
}

#define IS(kind, category) FR_KIND_##kind, FR_CATEGORY_##category

TEST(functions_are_classified)
{
    enum { UNRESOLVED = FR_FUNCTION_UNRESOLVED, WRAPPER = FR_FUNCTION_WRAPPER };
    static const struct {
        fr_style style;
        const char *symbol, *module, *file;
        fr_kind kind;
        fr_category category;
        uint32_t flags;
        const char *short_module;
    } cases[] = {
        {SYMBOL, "parse", "/opt/app (deleted)", "", IS(NATIVE, APPLICATION), 0, "app"},
        {SYMBOL, "parse", "/opt/app/libown.so", "", IS(NATIVE, APPLICATION), 0, "libown.so"},
        {SYMBOL, "sort.part.0", "/opt/app", "", IS(NATIVE, APPLICATION)},
        {SYMBOL, "inflate", "/usr/lib/libz.so.1", "", IS(NATIVE, LIBRARY), 0, "libz.so.1"},
        {SYMBOL, "", "[vdso]", "", IS(NATIVE, LIBRARY), UNRESOLVED},
        {SYMBOL, "", JIT_MAP, "", IS(JIT, APPLICATION), UNRESOLVED | FR_FUNCTION_JIT_GAP, ""},
        {SYMBOL, "0x7f3a", "/opt/app", "", IS(NATIVE, APPLICATION), UNRESOLVED},
        {FR_STYLE_VERBATIM, "app+0x1f", "/opt/app", "", IS(NATIVE, APPLICATION), UNRESOLVED},
        {SYMBOL, "void std::vector<int>::_M_realloc_insert<int>(int&&)", "/opt/app", "", IS(NATIVE, LIBRARY),
         WRAPPER},
        {SYMBOL, "std::string render<int>(int)", "/opt/app", "", IS(NATIVE, APPLICATION)},
        {SYMBOL, "allocate", "/opt/app", "/usr/include/c++/12/bits/new_allocator.h", IS(NATIVE, LIBRARY),
         WRAPPER},
        {SYMBOL, "alloc::raw_vec::finish_grow", "/opt/app", "", IS(NATIVE, LIBRARY), WRAPPER},
        {SYMBOL, "<T as alloc::string::ToString>::to_string", "/opt/app", "", IS(NATIVE, LIBRARY), WRAPPER},
        {SYMBOL, "<words::Bag as core::clone::Clone>::clone", "/opt/app", "", IS(NATIVE, APPLICATION)},
        {SYMBOL, "<alloc::vec::Vec<T> as words::Digest>::digest", "/opt/app", "", IS(NATIVE, APPLICATION)},
        {SYMBOL, "allocImpl__system_1725", "/opt/app", "", IS(RUNTIME, RUNTIME), WRAPPER, "system"},
        {SYMBOL, "newSeqPayload", "/opt/app", "", IS(RUNTIME, RUNTIME), WRAPPER},
        {SYMBOL, "collectCycles__system_3", "/opt/app", "", IS(GC, GC), WRAPPER},
        {SYMBOL, "enlarge__shop_934", "/opt/app", "/usr/lib/nim/lib/pure/collections/tables.nim",
         IS(NATIVE, LIBRARY), WRAPPER},
        {SYMBOL, "JS:~f /app/a.js:1:1", JIT_MAP, "", IS(INTERPRETED, APPLICATION), 0, ""},
        {SYMBOL, "JS:^f /a/node_modules/x/node_modules/@s/p/i.js:1", JIT_MAP, "", IS(JIT, LIBRARY), 0,
         "@s/p"},
        {SYMBOL, "JS:*emit node:events:1:1", JIT_MAP, "", IS(JIT, RUNTIME), FR_FUNCTION_LOADER, "node"},
        {SYMBOL, "uv_run", "/usr/bin/node", "", IS(RUNTIME, RUNTIME), FR_FUNCTION_LOADER},
        {SYMBOL, "v8::internal::Scavenger::Process", "/usr/bin/node", "", IS(GC, GC)},
        {FR_STYLE_SCRIPT, "(garbage collector)", "", "", IS(GC, GC)},
        {FR_STYLE_SCRIPT, "(program)", "", "", IS(RUNTIME, RUNTIME)},
        {FR_STYLE_SCRIPT, "(idle)", "", "", IS(IDLE, IDLE)},
        {FR_STYLE_SCRIPT, "get", "", "file:///a/node_modules/express/i.js", IS(UNKNOWN, LIBRARY), 0,
         "express"},
        {SYMBOL, "int java.lang.String.length()", JIT_MAP, "", IS(JIT, LIBRARY)},
        {SYMBOL, "java.lang.String Bank.name()", JIT_MAP, "", IS(JIT, APPLICATION)},
        {SYMBOL, "Interpreter", JIT_MAP, "", IS(INTERPRETED, RUNTIME)},
        {SYMBOL, "itable stub", JIT_MAP, "", IS(RUNTIME, RUNTIME)},
        {SYMBOL, "G1RemSet::scan", "/jdk/lib/server/libjvm.so", "", IS(GC, GC)},
        {SYMBOL, "zend_gc_collect_cycles", "/usr/bin/php8.2", "", IS(GC, GC)},
        {SYMBOL, "gc_collect_main", "/usr/bin/python3.11", "", IS(GC, GC)},
        {SYMBOL, "gc_content", "/opt/app", "", IS(NATIVE, APPLICATION)},
        {FR_STYLE_VERBATIM, "runtime.gcBgMarkWorker", "/opt/app", "", IS(GC, GC)},
        {FR_STYLE_VERBATIM, "runtime.growslice", "/opt/app", "", IS(RUNTIME, RUNTIME), WRAPPER},
        {FR_STYLE_VERBATIM, "net/http.(*conn).serve", "/opt/app", "", IS(NATIVE, LIBRARY)},
        {FOLDED, "main", "", "", IS(UNKNOWN, APPLICATION)},
        {FOLDED, "java/util/HashMap.get_[j]", "", "", IS(JIT, LIBRARY)},
        {FOLDED, "<module> (etl.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "decode (json/decoder.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0, "json"},
        {FOLDED, "get (/v/site-packages/requests/api.py:7)", "", "", IS(INTERPRETED, LIBRARY), 0, "requests"},
        {FOLDED, "_split (textwrap.py:173)", "", "", IS(INTERPRETED, LIBRARY), 0, "textwrap"},
        {FOLDED, "parse (re/_parser.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0, "re"},
        {FOLDED, "parse (email\\parser.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0, "email"},
        {FOLDED, "wrap (C:\\Python312\\Lib\\textwrap.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0, "textwrap"},
        {FOLDED, "wrap (/usr/lib64/python3.9/textwrap.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0,
         "textwrap"},
        {FOLDED, "where (certifi/core.py:5)", "", "", IS(INTERPRETED, LIBRARY), 0, "certifi"},
        {FOLDED, "put (./queue.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "put (/srv/queue.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "put (shop/queue.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "put (queue/worker.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "send (email.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "parse (parser.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "fill (text.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "build (/srv/site.py:5)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "addpackage (<frozen site>:186)", "", "", IS(INTERPRETED, LIBRARY),
         FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE},
        {FOLDED, "addpackage (site.py:186)", "", "", IS(INTERPRETED, LIBRARY),
         FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE},
        {FOLDED, "import_module (importlib/__init__.py:126)", "", "", IS(INTERPRETED, LIBRARY),
         FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE},
        {FOLDED, "files (importlib/resources/_common.py:22)", "", "", IS(INTERPRETED, LIBRARY)},
        {FOLDED, "_run_code (runpy.py:86)", "", "", IS(INTERPRETED, LIBRARY), FR_FUNCTION_LOADER},
        {FOLDED, "_run_code (<frozen runpy>:86)", "", "", IS(INTERPRETED, LIBRARY), FR_FUNCTION_LOADER},
        {FOLDED, "_bootstrap (threading.py:995)", "", "", IS(INTERPRETED, LIBRARY), FR_FUNCTION_LOADER},
        {FOLDED, "wait (threading.py:320)", "", "", IS(INTERPRETED, LIBRARY)},
        {FOLDED, "/app/etl.py:fib:5", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "thread (5073): writer", "", "", IS(PROCESS, PROCESS)},
        {FOLDED, "[main tid=7]", "", "", IS(PROCESS, PROCESS)},
        {FOLDED, "[libc.so.6]", "", "", IS(NATIVE, LIBRARY), UNRESOLVED},
        {FOLDED, "[Symbol.iterator]", "", "", IS(UNKNOWN, APPLICATION)},
        {FOLDED, "genunix`fop_read", "", "", IS(KERNEL, KERNEL)},
        {FOLDED, "swapper/3", "", "", IS(PROCESS, PROCESS), FR_FUNCTION_IDLE_TASK},
        {FOLDED, "default_idle", "", "", IS(UNKNOWN, APPLICATION), FR_FUNCTION_IDLE_LEAF},
        {SYMBOL, "do_idle", KERNEL, "", IS(KERNEL, KERNEL), FR_FUNCTION_IDLE_LOOP | FR_FUNCTION_IDLE_LEAF},
        {SYMBOL, "pv_native_safe_halt", KERNEL, "", IS(KERNEL, KERNEL), FR_FUNCTION_IDLE_LEAF},
        {SYMBOL, "asm_sysvec_apic_timer_interrupt", KERNEL, "", IS(KERNEL, KERNEL),
         FR_FUNCTION_INTERRUPT | FR_FUNCTION_KERNEL_ENTRY},
        {FR_STYLE_SCRIPT, "Module._load", "", "node:internal/modules/cjs/loader", IS(UNKNOWN, RUNTIME),
         FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE},
        {FOLDED, "_find_and_load (<frozen importlib._bootstrap>:1178)", "", "", IS(INTERPRETED, LIBRARY),
         FR_FUNCTION_LOADER | FR_FUNCTION_LOADS_CODE},
        {FOLDED, "_start<0000000000001050>", "", "", IS(UNKNOWN, LIBRARY), FR_FUNCTION_LOADER},
        {FR_STYLE_VERBATIM, "_perf_signal_handler", "/opt/app", "", IS(NATIVE, LIBRARY),
         FR_FUNCTION_PROFILER},
        {FR_STYLE_VERBATIM, "UNMANAGED_CODE_TIME", "", "", IS(UNKNOWN, LIBRARY), FR_FUNCTION_PROFILER},
        {FR_STYLE_VERBATIM, "_rjem_malloc", "/opt/app", "", IS(NATIVE, LIBRARY), FR_FUNCTION_ALLOCATOR},
        {FR_STYLE_TYPE, "shop.Order", "", "", IS(UNKNOWN, LIBRARY), FR_FUNCTION_ALLOCATOR},
        {FOLDED, "free (pool.py:3)", "", "", IS(INTERPRETED, APPLICATION)},
        {FOLDED, "memcpy", "", "", IS(UNKNOWN, LIBRARY)},
        {FOLDED, "deflate (libz.so.1.2.13)", "", "", IS(NATIVE, LIBRARY), 0, "libz.so.1.2.13"},
        {FOLDED, "0x55d1 (python3.11)", "", "", IS(RUNTIME, RUNTIME), UNRESOLVED},
        {FOLDED, "concat [c function] - (unknown)", "", "", IS(RUNTIME, RUNTIME)},
        {FOLDED, "io/shop/Cart.add", "", "", IS(UNKNOWN, APPLICATION)},
        {FOLDED, "io/netty/Channel.write", "", "", IS(UNKNOWN, LIBRARY)},
        {FOLDED, "shop/Cart$HibernateProxy$8ea9geYM.add", "", "", IS(UNKNOWN, LIBRARY)},
        {FOLDED, "System!Buffer.Memmove", "", "", IS(UNKNOWN, LIBRARY)},
        {FOLDED, "io.Copy", "", "", IS(UNKNOWN, LIBRARY)},
        {FOLDED, "lend (library/books.py:3)", "", "", IS(INTERPRETED, APPLICATION)},
        {SYMBOL, "core::Engine::step", "/opt/app", "engine.cpp", IS(NATIVE, APPLICATION)},
        {FR_STYLE_VERBATIM, "github.com/a/b.F", "/opt/app", "github.com/a/b@v1.2.0/f.go",
         IS(NATIVE, LIBRARY)},
        {SYMBOL, "do_idle", "/opt/app", "", IS(NATIVE, APPLICATION)},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_function function =
            describe(frame_of(cases[i].style, cases[i].symbol, cases[i].module, cases[i].file), true);
        if (function.kind != cases[i].kind || function.category != cases[i].category ||
            (function.flags & ~(uint32_t)RUNNING) != cases[i].flags)
            fail_msg("'%s' has kind %d, category %d, flags %u", cases[i].symbol, function.kind,
                     function.category, function.flags);
        if (cases[i].short_module)
            assert_str(function.module, cases[i].short_module);
    }
}

TEST(how_a_function_runs_is_flagged)
{
    enum { JIT = FR_FUNCTION_JIT_CODE };
    /* Each is in a profile that also has a frame of the JVM. */
    static const struct {
        fr_style style;
        const char *symbol;
        uint32_t flags;
        fr_kind kind;
    } cases[] = {{FR_STYLE_VERBATIM, "shop.Cart.add", JIT, FR_KIND_INLINED},
                 {FR_STYLE_VERBATIM, "Main.main", JIT, FR_KIND_INTERPRETED},
                 {FR_STYLE_VERBATIM, "java.lang.Object.wait", 0, FR_KIND_NATIVE},
                 {FOLDED, "shop/Cart.add", JIT},
                 {FOLDED, "shop/Cart.add:12_[i]", JIT},
                 {FOLDED, "shop/Cart$$Lambda$1.0x0008.run_[0]", JIT},
                 {FOLDED, "shop.Order_[i]"},
                 {FOLDED, "JavaCalls::call"},
                 {FOLDED, "Inflate.cold"},
                 {FOLDED, "Shop (Main.py:3)"},
                 {FOLDED, "Shop!Shop.Till.Sum(int32)", JIT},
                 {FOLDED, "ntdll!RtlAllocateHeap"},
                 {FOLDED, "valid! - a.rb:3"},
                 {SYMBOL, "py::Shop.total:/a.py"},
                 {SYMBOL, "LazyCompile:~f /a.js:1", JIT},
                 {FOLDED, "JS:~ /a.js:1:2", JIT | FR_FUNCTION_ANONYMOUS},
                 {SYMBOL, "(anonymous namespace)::f"},
                 {FOLDED, "asm_sysvec_apic_timer_interrupt", FR_FUNCTION_HARD_INTERRUPT},
                 {FOLDED, "__do_softirq"}};
    fr_evidence evidence = {0};
    fr_evidence_add(&evidence, &(fr_frame_text){FR_STR("Main.main"), .kind = FR_KIND_INTERPRETED});
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_frame_text frame = {fr_str_of(cases[i].symbol), .kind = cases[i].kind, .style = cases[i].style};
        fr_function function;
        assert_ok(fr_frame_describe(&function, &arena, &frame, evidence));
        if ((function.flags & RUNNING) != cases[i].flags)
            fail_msg("'%s' has flags %u", cases[i].symbol, function.flags);
    }
}

static bool same_function(fr_frame_text first, fr_frame_text second)
{
    fr_function a = describe(first, false);
    fr_function b = describe(second, false);
    return fr_str_equal(a.name, b.name) && fr_str_equal(a.module, b.module) &&
           fr_str_equal(a.variant, b.variant);
}

TEST(tiers_merge_and_namesakes_do_not)
{
    fr_frame_text hot = frame_of(SYMBOL, "JS:* /a.js:3:19", JIT_MAP, "");
    assert_true(same_function(hot, frame_of(SYMBOL, "JS:~ file:///a.js:3:19", "/tmp/perf-42.map", "")));
    assert_true(
        same_function(hot, (fr_frame_text){.file = FR_STR("file:///a.js"), 3, 19, .style = FR_STYLE_SCRIPT}));
    assert_false(same_function(hot, frame_of(SYMBOL, "JS:* /a.js:4:19", JIT_MAP, "")));
    assert_false(same_function(frame_of(FOLDED, "read", "", ""), frame_of(FOLDED, "read_[k]", "", "")));
    assert_true(same_function(frame_of(FOLDED, "read_[i]", "", ""), frame_of(FOLDED, "read_[j]", "", "")));
    assert_false(same_function(frame_of(SYMBOL, "dd", "", ""), frame_of(FR_STYLE_PROCESS, "dd", "", "")));
    assert_true(same_function(frame_of(SYMBOL, "f", "/app", "a.c"), frame_of(SYMBOL, "f", "/app", "a.h")));
}

/* Each type is a pair of the one before, so the name doubles with every few bytes. */
static void add_doubling_types(fr_buffer *name)
{
    fr_buffer_text(name, "1aIiiE");
    for (const char *digit = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        fr_buffer_printf(name, "S0_IS%c_S%c_E", *digit, *digit);
}

static void check_shown_raw(fr_buffer *name)
{
    fr_frame_text frame = {fr_buffer_str(name), .style = SYMBOL};
    assert_true(fr_str_equal(describe(frame, false).name, frame.symbol));
    fr_buffer_free(name);
}

TEST(names_that_explode_are_shown_raw)
{
    fr_buffer name = {0};
    fr_buffer_text(&name, "_Z1fI");
    add_doubling_types(&name);
    fr_buffer_text(&name, "Evv");
    check_shown_raw(&name);

    fr_buffer_text(&name, "_Z1fIDpFv");
    add_doubling_types(&name);
    fr_buffer_text(&name, "EEvv");
    check_shown_raw(&name);

    /* Rust's tuples nest in place, and B refers back to the inner one by its offset. */
    enum { LEVELS = 50 };
    static const char base62[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    fr_buffer_text(&name, "_RINvC1a1f");
    for (int i = 0; i < LEVELS; i++)
        fr_buffer_char(&name, 'T');
    fr_buffer_char(&name, 'l');
    for (int i = LEVELS; i > 0; i--)
        fr_buffer_printf(&name, "B%c_E", base62[7 + i]);
    fr_buffer_char(&name, 'E');
    check_shown_raw(&name);
}

/* A rule that took quadratic time would not finish these. */
TEST(huge_names_pass_through_every_rule)
{
    static const char *const starts[] = {"", "_ZN", "JS:*", "<", "process 1:\"", "http://"};
    static const char *const pieces[] = {"a",      "(",     "()::", " ",  "1",        "[1", "$u",
                                         "/home/", ".cold", "://",  "->", "/Users/ ", "_",  "$0x"};
    for (size_t i = 0; i < FR_LENGTH(starts) * FR_LENGTH(pieces); i++) {
        fr_buffer name = {0};
        fr_buffer folded = {0};
        fr_buffer_text(&name, starts[i % FR_LENGTH(starts)]);
        while (name.size < (i ? 200000U : 5000000U))
            fr_buffer_text(&name, pieces[i / FR_LENGTH(starts)]);
        for (int whole = 0; whole < 2; whole++) {
            fr_frame_text frame = {fr_buffer_str(&name), .style = whole ? FOLDED : SYMBOL};
            fr_match_key key;
            assert_ok(fr_frame_redact(&frame, &arena));
            fr_function function = describe(frame, true);
            assert_ok(fr_match_key_of(&key, &arena, &function, &frame));
            fr_frame_collapse(&folded, &frame, (fr_collapse_marks){0});
            assert_true(function.name.size > 0 && key.name.size > 0 && folded.size > 0);
            assert_true(i || function.name.size == name.size);
        }
        fr_buffer_free(&name);
        fr_buffer_free(&folded);
        fr_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_are_tidied),
        cmocka_unit_test(each_style_has_its_spelling),
        cmocka_unit_test(inlined_parts_are_split),
        cmocka_unit_test(nim_needs_evidence),
        cmocka_unit_test(functions_are_classified),
        cmocka_unit_test(how_a_function_runs_is_flagged),
        cmocka_unit_test(tiers_merge_and_namesakes_do_not),
        cmocka_unit_test(names_that_explode_are_shown_raw),
        cmocka_unit_test(huge_names_pass_through_every_rule),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fr_arena_free(&arena);
    return failures;
}
