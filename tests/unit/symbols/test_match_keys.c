/* What a function keeps from one build to the next. */
#include "support.h"

#include "symbols/symbols.h"

static fr_arena arena;

static fr_match_key key_of(fr_style style, const char *symbol, const char *module)
{
    fr_frame_text frame = {fr_str_of(symbol), fr_str_of(module), .style = style};
    fr_function function;
    fr_match_key key;
    assert_ok(fr_frame_describe(&function, &arena, &frame, (fr_evidence){0}));
    assert_ok(fr_match_key_of(&key, &arena, &function, &frame));
    return key;
}

TEST(what_varies_is_dropped)
{
    /* The frame, its key, and what a merged function shows if that differs. */
    static const char *const cases[][3] = {
        {"JS:*'fib /ci/41/a.js:3:19_[j]", "fib"},
        {"Builtins_ArrayPush", "ArrayPush", "Builtins_ArrayPush"},
        {"Builtin:ArrayPush", "ArrayPush"},
        {"RegExp.> src: '^a' flags: 'g'", "RegExp: ^a"},
        {"fib (etl.py:5)", "fib", "fib (etl.py)"},
        {"etl.py:fib:5", "fib", "etl.py:fib"},
        {"java/util/HashMap.get:556", "java/util/HashMap.get"},
        {"a::f::h0123456789abcdef", "a::f"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"f.isra.102.part.103.cold", "f"},
        {"f(int) [clone .cold]", "f(int)"},
        {"a::f (.llvm.123)", "a::f"},
        {"f+0x1f", "f"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"memcpy@plt", "memcpy@plt"},
        {"A$$Lambda$201/0x00007f0c34140208.run", "A$$Lambda.run"},
        {"A$$Lambda$5/1234567.run", "A$$Lambda.run"},
        {"jdk.proxy1.$Proxy0.call", "jdk.proxy.$Proxy.call"},
        {"GeneratedMethodAccessor12.invoke", "GeneratedMethodAccessor.invoke"},
        {"A$$Lambda+0x00007f0c34140208.1867750575.run", "A$$Lambda.run"},
        {"LambdaForm$DMH.0x00007f4c30002400.invoke", "LambdaForm$DMH.invoke"},
        {"a/B$HibernateProxy$8ea9geYM.get", "a/B$HibernateProxy$.get"},
        {"a.B$$EnhancerBySpringCGLIB$$1f2e3d4c.get", "a.B$$EnhancerBySpringCGLIB$$.get"},
        {"a.B$MockitoMock$Xy12$auxiliary$Ab34.call", "a.B$MockitoMock$$auxiliary$.call"},
        {"a.B.get(B.java:12)", "a.B.get(B.java)"},
        {"libx.so.1.2`f", "libx.so`f"},
        {"lambda_method41(Closure)", "lambda_method(Closure)"},
        {"void [Shop] Till::Sum()[OptimizedTier1]", "void [Shop] Till::Sum()"},
        {"_app_views_a_html_erb__326549579574780579_16220 - a.html.erb:3", "_app_views_a_html_erb",
         "_app_views_a_html_erb (a.html.erb)"},
        {"block in _app_views_a_html_erb___3337191047346601772_8951", "block in _app_views_a_html_erb"},
        {"#<Class:0x000055d1c0a8>#render", "#<Class>#render"},
        {"julia_step_2_340", "julia_step_2"},
        {"main.f[go.shape.struct { A []int }].func1", "main.f[...].func1"},
        {"main.(*T[go.shape.int,go.shape.string]).Run", "main.(*T[...]).Run"},
        {"_cgo_0a1b2c3d4e5f_Cfunc_sum", "_cgo__Cfunc_sum"},
        {"fold<00000000000011d0>[inline]", "fold"},
        {"lib/kiln.py:5 - glaze", "glaze", "lib/kiln.py:glaze"},
        {"total /srv/cart.php:12", "total", "total (/srv/cart.php)"},
        {"0x7ff1de48d24a (libc.so.6)", "[unknown]", "[libc.so.6]"},
        {"bpf_prog_0a1b2c3d4e5f6071_filter", "bpf_prog__filter"},
        {"jfptr_step_340.1", "jfptr_step"},
        {"julia_step_340.clone_1", "julia_step"},
        {"_app_views_a_erb___3337191047_8951__1204133749", "_app_views_a_erb"},
        {"_run__1204133749__save__callbacks", "_run__save__callbacks"},
        {"a.B$HibernateAccessOptimizer$8ea9geYM.get", "a.B$HibernateAccessOptimizer$.get"},
        {"a/B_Accessor_-1xk3zq.getProperty", "a/B_Accessor_.getProperty"},
        {"B_Accessor_get", "B_Accessor_get"},
        {"libzstd-jni-1.5.1-6931311898282279136.so.Java_f", "libzstd-jni-1.5.1-.so.Java_f"},
        {"snappy-1.1.8-d1f9bd24-4cc8-4571-b71c-1698b83f1af1-libsnappyjava.so.f",
         "snappy-1.1.8-libsnappyjava.so.f"},
        {"void [Shop] Till::Sum()[PreJit-cold]", "void [Shop] Till::Sum()"},
        {"ContainerAb3xK9z\\getMailerService::do", "Container\\getMailerService::do"},
        {"App\\ContainerBuilder\\Step::run", "App\\ContainerBuilder\\Step::run"},
        {"content_65a1b2c3d4e5f6_12345678", "content_"},
        {"content_type", "content_type"},
        {"{closure:/ci/41/a.php:12-15}", "{closure:a.php:12-15}"},
        {"Job@anonymous/ci/41/a.php:3$1f::run", "Job@anonymousa.php:3::run"},
        {"fold<080491d0>", "fold"},
        {"Ring<16777216>", "Ring<16777216>"},
        {"step_2", "step_2"},
        {"addItem__shop_u4", "addItem__shop"},
        {"sha-256", "sha-256"},
        {"kworker/u8:1", "kworker"},
        {"swapper/3", "swapper"},
        {"thread (0x7F3A): writer", "thread: writer"},
        {"process 41:\"python3\"", "process:\"python3\""},
        {"[main tid=7]", "[main]"},
        {"T0:7", "T"},
        {"[perf-41.map]", "[unknown]"},
        {"unix`0xfffffffffb800c86", "[unknown]", "[unix]"},
        {"0x4005BB: main", "main"},
        {"sha256", "sha256"},
        {"phase 2", "phase 2"},
        {"main.f.func1", "main.f.func1"},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++) {
        fr_match_key key = key_of(FR_STYLE_FOLDED, cases[i][0], "");
        assert_str(key.name, cases[i][1]);
        assert_str(key.shown, cases[i][2] ? cases[i][2] : cases[i][1]);
    }
}

TEST(the_loose_name_has_no_ordinals)
{
    static const char *const cases[][2] = {
        {"A.lambda$main$0", "A.lambda$main$"},
        {"main.f.func12", "main.f.func"},
        {"main.f.gowrap2", "main.f.gowrap"},
        {"a::f::{closure#0}", "a::f::{closure#}"},
        {"f::{lambda(int)#1}::operator()", "f::{lambda(int)#}::operator()"},
        {"Shop.Till+<Sum>d__12.MoveNext", "Shop.Till+<Sum>d__.MoveNext"},
        {"shop.core$total$fn__41.invoke", "shop.core$total$fn__.invoke"},
        {"{closure:/ci/a.php:12-15}", "{closure:a.php:}"},
        {"run<(lambda at /ci/a.cc:3:14)>", "run<(lambda at a.cc::)>"},
        {"DynamicClass.Regex12_Scan", "DynamicClass.Regex_Scan"},
        {"sha256", "sha256"}};
    for (size_t i = 0; i < FR_LENGTH(cases); i++)
        assert_str(key_of(FR_STYLE_SYMBOL, cases[i][0], "/app").loose, cases[i][1]);
}

TEST(modules_lose_their_versions)
{
    static const char *const cases[][2] = {
        {"/lib/libc.so.6", "libc"},
        {"/lib/libc-2.31.so", "libc"},
        {"/lib/libx264.so.164", "libx264"},
        {"/usr/bin/python3.11", "python"},
        {"/target/deps/words-1a2b3c4d5e6f7a8b", "words"},
        {"/opt/app-v1.2", "app"},
        {"/boot/vmlinux-6.1.0", "[kernel.kallsyms]"},
        {"/tmp/jitted-41-9.so", ""},
        {"/tmp/librocksdbjni4153728190.so", "librocksdbjni"},
        {"/tmp/libzstd-jni-1.5.1-6931311898282279136.so", "libzstd-jni"},
        {"/tmp/sqlite-3.36-d1f9bd24-4cc8-4571-b71c-1698b83f1af1-libsqlitejdbc.so", "libsqlitejdbc"},
        {"/bin/cc1", "cc1"}};
    for (size_t i = 0; i < FR_LENGTH(cases); i++)
        assert_str(key_of(FR_STYLE_SYMBOL, "f", cases[i][0]).module, cases[i][1]);
}

TEST(an_anonymous_function_keeps_its_place)
{
    fr_match_key key = key_of(FR_STYLE_SYMBOL, "JS:~ file:///ci/a.js:12:7", "/tmp/perf-1.map");
    assert_true(key.anonymous);
    assert_str(key.file, "/ci/a.js");
    assert_int_equal(key.line, 12);
    assert_int_equal(key.column, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_varies_is_dropped),
        cmocka_unit_test(the_loose_name_has_no_ordinals),
        cmocka_unit_test(modules_lose_their_versions),
        cmocka_unit_test(an_anonymous_function_keeps_its_place),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fr_arena_free(&arena);
    return failures;
}
