/* What must not reach a report. */
#include "support.h"

#include "symbols/symbols.h"

static fr_arena arena;

static fr_str redacted(fr_str symbol)
{
    fr_frame_text frame = {symbol, .style = FR_STYLE_FOLDED};
    assert_ok(fr_frame_redact(&frame, &arena));
    return frame.symbol;
}

TEST(private_parts_go)
{
    /* NULL is the text itself. */
    static const char *const cases[][2] = {
        {"/home/ann/src/a.c", "~/src/a.c"},
        {"/home/ann", "~"},
        {"/root/.cargo/x.rs", "~/.cargo/x.rs"},
        {"/Users/Ann Lee/a.js", "~/a.js"},
        {"C:\\Users\\ann\\a.js", "~\\a.js"},
        {"file:///C:/Users/ann/a.js", "file://~/a.js"},
        {"/proc/41/root/home/ann/app", "/proc/41/root~/app"},
        {"JS:*f file:///home/ann/a.js:1:2", "JS:*f file://~/a.js:1:2"},
        {"f (/home/ann/a.py:3)", "f (~/a.py:3)"},
        {"no /home/ann/a or /home/bo/b", "no ~/a or ~/b"},
        {"/app/home/index.js"},
        {"com/shop/home/Page.show"},
        {"/rootfs/bin/sh"},
        {"https://ann:pw@db.corp:8443/js/a.js?key=k#top", "https://host/js/a.js"},
        {"JS:~f http://10.0.0.1/a.js?v=1:12:7", "JS:~f http://host/a.js:12:7"},
        {"webpack://shop/./src/a.js"},
        {"RegExp:^https?://[^/]+"},
        {"process 41:\"/home/ann/v/bin/python3 etl.py --key=k\"", "process 41:\"python3\""},
        {"process 41:\"python3 -c import os", "process 41:\"python3\""},
        {"appid: python: etl.py --key=k (/srv/etl.py)", "appid: python: etl.py"},
        {"appid: java: /home/ann/shop.jar", "appid: java: shop.jar"},
        {"process data"},
        {"f__OOZOOZhomeZannZlibZm_3", "f__OOZOOZhomeZuserZlibZm_3"},
        {"JS:*f data:text/javascript,const K = 'k'; f():1:20", "JS:*f data:text/javascript:1:20"},
        {"f (https://a.corp/a.js?cb=f(1)&key=k:3:4)_[j]", "f (https://host/a.js:3:4)_[j]"},
        {"f (https://a.corp/a.js?cb=f(1))", "f (https://host/a.js)"},
        {"JS:~f https://a.corp/reset/5ecret:3:4", "JS:~f https://host/:3:4"},
        {"Process64 dotnet (41) Args: shop.dll Password=k", "Process64 dotnet (41)"},
        {"Process64 shop.exe (41) (41) Args: secret", "Process64 shop.exe (41) (41)"},
        {"Process shop (41) Args: secret", "Process shop (41)"},
        {"[RMI TCP Connection(3)-10.1.2.3 tid=4]", "[RMI TCP Connection(3)-host tid=4]"},
        {"[OkHttp https://a.corp/x?key=k tid=4]", "[OkHttp https://host/x tid=4]"},
        {"RMI TCP Connection(3)-10.1.2.3", "RMI TCP Connection(3)-host"},
        {"main-SendThread(zk1.corp.example:2181)", "main-SendThread(host:2181)"},
        {"thread (7): worker ann@shop.com", "thread (7): worker host"},
        {"+ ./bench secret --workers", "+ bench"},
        {"./bench --token k", "./bench"},
        {"+ [c function] - (unknown)"},
        {"call - /gems/rack-2.2.6.4/lib/a.rb:80"},
        {"valid? - a.rb:3"},
        {"Socket.io:123"},
        {"main.f.func1.2.3.4.5"},
        {"data::Table::find"},
        {"RegExp:\\.js?x"},
        {"T0:4100"},
        /* A thread's name with nothing around it. */
        {"OkHttp api.internal.example.com", "OkHttp host"},
        {"ClientPool-db1.corp:5432", "host:5432"},
        {"main-SendThread(zk1:2181)", "main-SendThread(host:2181)"},
        {"worker (db1.corp:5432)", "worker (host:5432)"},
        {"elasticsearch[node7][search][T#1]", "elasticsearch[host][search][T#1]"},
        {"RMI TCP Connection(3)-2001:db8:0:0:0:0:0:1", "RMI TCP Connection(3)-host"},
        {"Connection to nn1/10.1.2.3:8020", "Connection to host/host:8020"},
        {"<module> (gunicorn:2048)"},
        {"~f node:fs:2048:3"},
        {"void b2::add(int)"},
        {"void shop.net(int)"},
        {"get node_modules/socket.io/a"},
        {"gopkg.in/a-b.io/c.F"},
        {"python3 etl.py secret", "python3 etl.py"},
        {"/opt/etl -pSecret", "/opt/etl"},
        {"java -Dkey=k Main", "java"},
        {"node - a.rb:3"},
        {"php /srv/a.php:3"},
        {"class@anonymous/home/ann/a.php:3$0::f", "class@anonymous~/a.php:3$0::f"},
        {"f@/home/ann/a.js:3", "f@~/a.js:3"},
        {"_/home/ann/shop.F", "_~/shop.F"},
        {"__home_ann__gem_views_a_erb__1_2", "__home_user__gem_views_a_erb__1_2"},
        {"block in ___sers_ann_views_a_erb__1_2", "block in ___sers_user_views_a_erb__1_2"},
        {"_app_views__home_page_html_erb__1_2"},
        {"Shop::Cart#total=(x)"},
    };
    for (size_t i = 0; i < FR_LENGTH(cases); i++)
        assert_str(redacted(fr_str_of(cases[i][0])), cases[i][1] ? cases[i][1] : cases[i][0]);
}

static void assert_redacts(fr_status (*redact)(fr_str *, fr_arena *), const char *const (*cases)[2],
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fr_str text = fr_str_of(cases[i][0]);
        for (int round = 0; round < 2; round++) {
            assert_ok(redact(&text, &arena));
            assert_str(text, cases[i][1] ? cases[i][1] : cases[i][0]);
        }
    }
}

TEST(a_location_keeps_only_the_path_of_its_file)
{
    static const char *const cases[][2] = {
        {"c:\\users\\ann\\a.js", "~\\a.js"},
        {"D:\\Users\\Ann O'Lee\\a.js", "~\\a.js"},
        {"C:\\\\Users\\\\ann\\\\a.js", "~\\\\a.js"},
        {"C:\\Documents and Settings\\ann\\a.js", "~\\a.js"},
        {"\\\\?\\C:\\Users\\ann\\a.js", "~\\a.js"},
        {"\\Device\\HarddiskVolume3\\Users\\ann\\a.dll", "~\\a.dll"},
        {"file:///c%3A/Users/ann/a.js", "file://~/a.js"},
        {"C:%5CUsers%5Cann%5Ca.js", "~%5Ca.js"},
        {"/c/Users/ann/a.js", "~/a.js"},
        {"/cygdrive/d/Users/ann/a.js", "~/a.js"},
        {"/mnt/d/Users/ann/a.js", "~/a.js"},
        {"/run/desktop/mnt/host/c/Users/ann/a.js", "~/a.js"},
        {"/host_mnt/Users/ann/a.js", "~/a.js"},
        {"\\\\wsl$\\Ubuntu\\home\\ann\\a.js", "~\\a.js"},
        {"//wsl.localhost/Ubuntu-22.04/home/ann/a.js", "~/a.js"},
        {"file://wsl.localhost/Ubuntu/home/ann/a.js", "file://host/~/a.js"},
        {"\\\\files.corp\\src\\a.js", "\\\\host\\src\\a.js"},
        {"\\\\files.corp\\home\\ann\\a.js", "~\\a.js"},
        {"/System/Volumes/Data/Users/ann/a.js", "~/a.js"},
        {"/Volumes/Macintosh HD/Users/ann/a.js", "~/a.js"},
        {"/home/users/ann/a.c", "~/a.c"},
        {"/home2/ann/a.c", "~/a.c"},
        {"../../home/ann/a.c", "../..~/a.c"},
        {"/var/lib/docker/overlay2/1f/merged/home/ann/app", "/var/lib/docker/overlay2/1f/merged~/app"},
        {"/home/ann/.cache/bazel/_bazel_ann/1f/a.js", "~/.cache/bazel/_bazel_user/1f/a.js"},
        {"/private/var/tmp/_bazel_ann/1f/a.js", "/private/var/tmp/_bazel_user/1f/a.js"},
        {"/tmp/pytest-of-ann/a.py", "/tmp/pytest-of-user/a.py"},
        {"/media/ann/disk/a.c", "/media/user/disk/a.c"},
        {"@m..@s..@shome@sann@sa.nim.c", "@m..@s..@shome@suser@sa.nim.c"},
        {"jar:file:/home/ann/a.jar!/A.class", "jar:file:~/a.jar!/A.class"},
        {"http://localhost:3000/_nuxt/Users/ann/app/a.ts", "http://host/_nuxt/~/app/a.ts"},
        {"https://shop.corp/orders/ann.html", "https://host/"},
        {"https://shop.corp/users/ann@corp.com", "https://host/"},
        {"/home/CORP/ann/a.js", "~/a.js"},
        {"/home/corp.example.com/ann/a.js", "~/a.js"},
        {"/home/ann.lee/shop/a.js", "~/shop/a.js"},
        {"http://localhost:5173/@fs/Users/ann/a.ts?t=1", "http://host/@fs/~/a.ts"},
        {"../home/page.js"},
        {"/app/src/users/list/a.js"},
        {"/app/Controllers/Users/Admin/Show.php"},
        {"https://host/users/list/a.js"},
        {"data:text/javascript;base64,S0VZ", "data:text/javascript"},
        {"data:,key", "data:"},
        {"javascript:f('key')", "javascript:"},
        {"blob:https://a.corp/5ecret", "blob:"},
        {"file:///app/a.mjs?key=k", "file:///app/a.mjs"},
        {"/app/a.mjs?key=k", "/app/a.mjs"},
        {"webpack://shop/./a.js?key=k", "webpack://shop/./a.js"},
        {"https://a.corp/a.js?q=o'neil (1)&key=k", "https://host/a.js"},
        {"https://a.corp/a.js;jsessionid=k", "https://host/a.js"},
        {"https://[2001:db8::1]:8443/a.js#key", "https://host/a.js"},
        {"https://a.corp/proxy/https://b.corp/a.js", "https://host/proxy/https://host/a.js"},
        {"https://a.corp/orders/ann", "https://host/"},
        {"https://host/app/(shop)/page.js"},
        {"/src/C#/what?/a.cs"},
        {"moz-extension://0a1b2c3d-1111-2222-3333-444455556666/a.js", "moz-extension://host/a.js"},
        {"chrome-extension://abcdefghijklmnopabcdefghijklmnop/a.js", "chrome-extension://host/a.js"},
        {"https://ann:se/cret@a.corp/a.js", "https://host/a.js"},
        {"https://a.corp:8443/@scope/a.js", "https://host/@scope/a.js"},
        {"https://a.corp/~ann/a.js", "https://host/~user/a.js"},
        {"vscode-remote://ssh-remote+db7/home/ann/a.js", "vscode-remote://host/~/a.js"},
        {"webpack://shop//home/ann/a.js", "webpack://shop/~/a.js"},
        {"pptr:f(file%3A%2F%2F%2Fhome%2Fann%2Fa.js)", "pptr:f(file%3A~%2Fa.js)"},
        {"data:x-shop/script,key", "data:x-shop/script"},
        {"/app/a.js#key=k", "/app/a.js"},
        {"/app/page?a[b]=k", "/app/page"},
        {"\\\\?\\UNC\\files\\src\\a.js", "\\\\?\\UNC\\host\\src\\a.js"},
        {"file://///files/src/a.js", "file://///host/src/a.js"},
        {"C:\\DOCUME~1\\ann\\a.js", "~\\a.js"},
        {"/usr/local/google/home/ann/a.c", "~/a.c"},
        {"/data2/users/ann/a.c", "~/a.c"},
        {"/afs/site.org/user/a/ann/a.c", "~/a.c"},
        {"/user/list/a.js"},
        {"/home/ann/.cache/x/home/ann/a.py", "~/.cache/x/~/a.py"},
        {"/tmp/torchinductor_ann/a.py", "/tmp/torchinductor_user/a.py"},
        /* What version 0.1 left of two queries. */
        {"https://host/a.js)&key=k", "https://host/a.js"},
        {"https://host/b.js'neil&key=k", "https://host/b.js"},
    };
    assert_redacts(fr_location_redact, cases, FR_LENGTH(cases));
}

TEST(a_thread_loses_hosts_and_arguments)
{
    static const char *const cases[][2] = {
        {"cluster-ClusterId{value='1'}-db7.corp.example:27017", "cluster-ClusterId{value='1'}-host:27017"},
        {"http-nio-10.0.0.1-8080-exec-1", "http-nio-host-8080-exec-1"},
        {"AMQP Connection 10.0.0.1:5672", "AMQP Connection host:5672"},
        {"RMI TCP Connection(3)-2001:db8:0:0:0:0:0:1", "RMI TCP Connection(3)-host"},
        {"client [fe80::1]:443", "client [host]:443"},
        {"main-SendThread(zk1:2181)", "main-SendThread(host:2181)"},
        {"OkHttp api.shop.com", "OkHttp host"},
        {"sync db1.shop.de-7", "sync host-7"},
        {"elasticsearch[ip-10-1-2-3][search]", "elasticsearch[host][search]"},
        {"qtp1-45 - /orders?key=k", "qtp1-45 - /orders"},
        {"/home/ann/bin/etl secret", "~/bin/etl"},
        {"node -e key", "node"},
        {"CPU profile for etl secret", "CPU profile for etl"},
        {"OkHttp db7 Writer", "OkHttp host Writer"},
        {"OkHttp shop.de", "OkHttp host"},
        {"celery@db7", "host"},
        {"IPC Client (1) connection to nn1/10.1.2.3:8020 from ann",
         "IPC Client (1) connection to host/host:8020 from host"},
        {"OkHttp ConnectionPool"},
        {"qtp1-45-acceptor-0@1a2b-ServerConnector"},
        {"Binder:4100_2"},
        {"kworker/u16:100"},
        {"python3.11"},
        {"beam.smp"},
        {"com.example.shop"},
        {"org.shop.Listener#0-0-C-1"},
        {"GC Thread#0"},
        {"wait for lock now"},
    };
    assert_redacts(fr_task_redact, cases, FR_LENGTH(cases));
}

TEST(a_message_keeps_its_words)
{
    static const char *const cases[][2] = {
        {"no map for https://a.corp/a.js?cb=f(1)&key=k; pass one", "no map for https://host/a.js; pass one"},
        {"see \"/Users/ann\" or /tmp/x", "see \"~\" or /tmp/x"},
        {"record with --call-graph dwarf; is a.js there?"},
    };
    assert_redacts(fr_text_redact, cases, FR_LENGTH(cases));
}

TEST(redacting_twice_changes_nothing)
{
    static const char *const pieces[] = {
        "/home/",   "/Users/",    "\\Users\\", "/root",   "/proc/1",  "C:",      "ann",        "/",
        "\\",       " ",          "http://",   "file://", "@",        "?",       ":1",         ":",
        "\"",       "'",          ")",         "(",       "=",        "~",       "process 1:", "appid: ",
        "OOZhomeZ", "Z",          "data:,",    "a.js",    "10.1.2.3", ".com",    ":80",        "[",
        " tid=1]",  "Process64 ", " --k",      "+ ",      "%2F",      "_bazel_", ";",          "-",
        "OkHttp ",  "#",          "python3 ",  "//",      "a/",       "__home_"};
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        fr_buffer text = {0};
        for (uint32_t left = 1 + random_below(&seed, 8); left > 0; left--)
            fr_buffer_text(&text, pieces[random_below(&seed, FR_LENGTH(pieces))]);
        fr_str once = redacted(fr_buffer_str(&text));
        fr_str twice = redacted(once);
        if (!fr_str_equal(once, twice))
            fail_msg("%.*s gave %.*s, then %.*s", FR_STR_ARG(text), FR_STR_ARG(once), FR_STR_ARG(twice));
        fr_buffer_free(&text);
        fr_arena_free(&arena);
    }
}

TEST(a_command_line_gives_its_program)
{
    static const char *const cases[][2] = {
        {"/opt/app/server --key=k", "server"}, {"  ./app", "app"},
        {"TOKEN=t/x A=1 node a.js", "node"},   {"\"C:\\Program Files\\node.exe\" a.js", "node.exe"},
        {"'app --config /etc/secret'", "app"}, {"", ""}};
    for (size_t i = 0; i < FR_LENGTH(cases); i++)
        assert_str(fr_command_program(fr_str_of(cases[i][0])), cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(private_parts_go),
        cmocka_unit_test(a_location_keeps_only_the_path_of_its_file),
        cmocka_unit_test(a_thread_loses_hosts_and_arguments),
        cmocka_unit_test(a_message_keeps_its_words),
        cmocka_unit_test(redacting_twice_changes_nothing),
        cmocka_unit_test(a_command_line_gives_its_program),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fr_arena_free(&arena);
    return failures;
}
