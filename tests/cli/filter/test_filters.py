"""Choosing what to see: processes, threads, time, patterns and regrouping."""

from diff_support import cpuprofile
from support import DATA, ROOT, CommandTest, function, totals

CALLS = "main;parse;lex 4\nmain;parse 2\nmain;walk;walk;emit;walk 8\nmain;log;write_[k] 1\n 16\n"

APP, LIBC, KERNEL, JIT = "/opt/app", "/usr/lib/libc.so.6", "[kernel.kallsyms]", "/tmp/perf-10.map"


def sample(comm, ids, seconds, *frames):
    """One sample of a perf script. Frames come outermost first, as a symbol or as (symbol, module)."""
    pairs = [frame if isinstance(frame, tuple) else (frame, APP) for frame in reversed(frames)]
    chain = "".join(f"\t1000 {symbol} ({module})\n" for symbol, module in pairs)
    return f"{comm} {ids} {seconds:.6f}: 1 cycles:\n{chain}\n"


def system(start=100):
    return (sample("server", "10/10", start, "main", "accept")
            + sample("io pool 1", "10/11", start + 1, "run", ("read", LIBC), ("memcpy", LIBC), ("fault", KERNEL))
            + sample("io pool 2", "10/12", start + 2, "run", "parse")
            + sample("cron", "20/20", start + 3, "main")
            + sample("swapper", "0/0", start + 4, ("do_idle", KERNEL), ("default_idle", KERNEL)))


class Patterns(CommandTest):
    def test_each_filter(self):
        cases = [
            (["--focus", "^lex$"], {"main;parse;lex": 4}),
            (["--focus", "pars", "--focus", "^write$"], {"main;parse;lex": 4, "main;parse": 2, "main;log;write_[k]": 1}),
            (["--ignore", "walk|log"], {"main;parse;lex": 4, "main;parse": 2, "": 16}),
            (["--focus", "parse", "--ignore", "lex"], {"main;parse": 2}),
            (["--focus", "parse", "--hide", "parse"], {"main;lex": 4, "main": 2}),
            (["--hide", "."], {"": 31}),
            (["--focus", "walk", "--fold-recursion"], {"main;walk;emit;walk": 8}),
            (["--focus", "walk", "--fold-recursion", "--hide", "emit"], {"main;walk": 8}),
        ]
        for args, expected in cases:
            with self.subTest(args=args):
                self.assertEqual(self.stacks(*args, stdin=CALLS), expected)

    def test_patterns_see_the_shown_name(self):
        capture = sample("a", "1/1", 1, "_ZN5Table4findEi") + sample("a", "1/1", 2, "other")
        self.assertEqual(self.stacks("--focus", "^Table::find$", stdin=capture), {"a;Table::find": 1})

    def test_hide_a_module(self):
        self.assertEqual(self.stacks("--focus", "read", "--hide-module", "^libc", stdin=system()), {"io_pool_1;run;fault": 1})

    def test_fractions_survive(self):
        self.assertEqual(self.stacks("--hide", "b|c", stdin="a;b 0.25\na;c 0.125\n"), {"a": 0.375})

    def test_a_very_deep_stack(self):
        capture = "main;" + ";".join(["walk"] * 500_000) + " 3\n"
        self.assertEqual(self.stacks("--fold-recursion", stdin=capture), {"main;walk": 3})

    def test_a_report_records_its_filters(self):
        self.run_program("--focus", "parse", "--fold-recursion", "--hide", "/home/ann/x", "-o", "r.html", stdin=CALLS)
        text = self.text("top", "r.html")
        for note in ("--focus parse", "--fold-recursion", "--hide ~/x"):
            self.assertIn(note, text)
        self.assertEqual(totals(self.json("r.html")), {"samples": 6})

    def test_refusals(self):
        cases = [
            (["--focus", "nothing"], "--focus 'nothing' matches no function; the costliest are: walk, lex"),
            (["--focus", "lex", "--ignore", "main"], "--ignore 'main' drops every stack"),
            (["--hide", "f("], "--hide: 'f(' is not a regular expression"),
            (["--focus", ""], "the pattern is empty"),
            (["--group-by", "colour"], "module"),
            (["--time", "1s.."], "--time needs the time of each sample"),
            (["--time", "5"], "expected FROM..TO"),
            (["--time", "1..5"], "with units"),
            (["--time", "2s..1s"], "does not end after it starts"),
        ]
        for args, message in cases:
            with self.subTest(args=args):
                self.assertIn(message, self.refused(*args, stdin=CALLS))
        self.assertIn("no frame names a module", self.refused("--group-by", "module", stdin="a;b 1\n"))


class Threads(CommandTest):
    def roots(self, *args, depth=1, stdin=None):
        return {";".join(stack.split(";")[:depth]) for stack in self.stacks(*args, stdin=stdin or system())}

    def test_a_process_brings_all_its_threads(self):
        for choice in ("10", "^server$"):
            self.assertEqual(self.roots("--process", choice), {"server", "io_pool_1", "io_pool_2"})
        self.assertEqual(self.roots("--process", "20", "--process", "swap"), {"cron", "swapper"})

    def test_a_thread_by_id_or_either_spelling(self):
        for choice in ("12", "io pool 2", "io_pool_2"):
            self.assertEqual(self.roots("--thread", choice), {"io_pool_2"})

    def test_folded_roots(self):
        capture = 'nginx-7/8;a 1\nnginx-7/9;b 2\nprocess 41:"python3 x.py";thread (42): loader;c 4\nsh;nginx 8\n'
        cases = [("--process", "^nginx$", 3), ("--process", "7", 3), ("--thread", "9", 2), ("--process", "41", 4),
                 ("--process", "^python3$", 4), ("--thread", "^loader$", 4), ("--thread", "42", 4), ("--process", "^sh", 8)]
        for option, choice, total in cases:
            with self.subTest(option=option, choice=choice):
                self.assertEqual(totals(self.json(option, choice, stdin=capture)), {"samples": total})

    def test_apart_grouped_and_merged(self):
        self.assertEqual(self.roots("--process", "10", "--threads", "apart", depth=2),
                         {"server;thread (10): server", "server;thread (11): io pool 1", "server;thread (12): io pool 2"})
        self.assertEqual(self.roots("--process", "10", "--threads", "grouped", depth=2),
                         {"server;thread: server", "server;thread: io pool *"})
        self.assertEqual(self.roots("--process", "10", "--threads", "merged", depth=2), {"server;main", "server;run"})

    def test_a_report_can_be_regrouped(self):
        self.run_program("--threads", "apart", "-o", "r.html", stdin=system())
        for mode in ("apart", "grouped", "merged"):
            self.assertEqual(self.stacks("r.html", "--threads", mode), self.stacks("--threads", mode, stdin=system()))

    def test_threads_that_are_frames(self):
        capture = "[pool-1 tid=5];run 1\n[pool-2 tid=6];run 2\n[C2 tid=7];run 4\n"
        self.assertEqual(self.stacks("--threads", "grouped", stdin=capture), {"thread: pool-*;run": 3, "thread: C2;run": 4})
        self.assertEqual(self.stacks("--threads", "merged", stdin=capture), {"run": 7})

    def test_a_miss_lists_what_there_is(self):
        self.assertIn("its processes are: server (10), swapper (0), cron (20)", self.refused("--process", "x", stdin=system()))
        self.assertIn("its threads are: cron (20)\n", self.refused("--process", "20", "--thread", "io", stdin=system()))

    def test_idle_stays_idle(self):
        for args in (["--hide", "swapper"], ["--hide-module", "kernel"], ["--group-by", "module"], ["--threads", "grouped"],
                     ["--merge-variants"]):
            with self.subTest(args=args):
                self.assertIn("busy 80", self.text("top", *args, stdin=system()))


class Time(CommandTest):
    def test_ranges(self):
        for span, roots in (("500ms..2.5s", {"io_pool_1", "io_pool_2"}), ("..0.5s", {"server"}), ("0.04m..", {"cron", "swapper"})):
            with self.subTest(span=span):
                self.assertEqual({stack.split(";")[0] for stack in self.stacks("--time", span, stdin=system())}, roots)

    def test_each_run_starts_at_its_own_first_sample(self):
        runs = [self.write("a.perf", system(100)), self.write("b.perf", system(9000))]
        self.assertEqual(self.stacks("--repeats", *runs, "--time", "..500ms"), {"server;main;accept": 1})

    def test_times_outlive_another_filter(self):
        self.run_program("--hide", "accept", "-o", "r.html", stdin=system())
        self.assertEqual(self.stacks("r.html", "--time", "..500ms"), {"server;main": 1})

    def test_past_the_end(self):
        self.assertIn("whose samples span 4", self.refused("--time", "1h..", stdin=system()))


class Regrouping(CommandTest):
    def test_variants(self):
        capture = ("main (a.py:1);f (a.py:5) 1\nmain (a.py:2);f (a.py:6) 2\nmain (a.py:2);f (b.py:6) 4\n"
                   "JS:~g /a.js:1:1;JS:~ /a.js:2:1 8\nJS:*g /a.js:1:1;JS:* /a.js:2:1 16\nJS:*g /a.js:1:1;JS:* /a.js:3:1 32\n"
                   "h.isra.0 64\nh.cold 128\n")
        report = self.json("--merge-variants", stdin=capture)
        self.assertCountEqual([(row["name"], row["total"]["samples"]) for row in report["functions"]],
                              [("main (a.py)", 7), ("f (a.py)", 3), ("f (b.py)", 4), ("g", 56), ("(anonymous)", 24),
                               ("(anonymous)", 32), ("h", 192)])

    def test_by_module(self):
        self.assertEqual(self.stacks("--focus", "read", "--group-by", "module", stdin=system()), {"io_pool_1;app;libc.so.6;(kernel)": 1})

    def test_by_package(self):
        capture = sample("node", "10/10", 1, ("JS:*a /app/a.js:1:1", JIT), ("JS:*b /app/b.js:1:1", JIT),
                         ("JS:*c /app/node_modules/@s/p/c.js:1:1", JIT), ("JS:*d node:fs:1:1", JIT))
        self.assertEqual(self.stacks("--group-by", "package", stdin=capture), {"node;(application);@s/p;node": 1})
        self.assertEqual(self.stacks("--group-by", "module", stdin=capture), {"node;a.js;b.js;c.js;node:fs": 1})
        names = ["main.(*T).Run", "net/http.Get", "java/util/HashMap.get", "com.shop.Cart.add", "<a::B as core::D>::f",
                 "void std::sort<int>(int)", "get (requests/api.py:3)", "f.part.0"]
        self.assertEqual(self.stacks("--group-by", "package", stdin=";".join(names) + " 1\n"),
                         {"main.*;net/http.*;java/util/*;com.shop.*;a::*;std::*;requests;(other)": 1})

    def test_every_metric_keeps_its_total(self):
        for capture in (DATA / "heaptrack" / "cpp.zst", DATA / "pprof" / "go-heap.pb.gz", DATA / "cpuprofile" / "orders.cpuprofile"):
            for args in (["--group-by", "package"], ["--hide", "a", "--merge-variants", "--fold-recursion", "--threads", "apart"]):
                with self.subTest(capture=capture.name, args=args):
                    self.assertEqual(totals(self.json(capture, *args)), totals(self.json(capture)))


class Diffs(CommandTest):
    def setUp(self):
        super().setUp()
        self.sides = [self.write("base", "app;work;log 100\ncron;job 50\n"), self.write("head", "app;work;log 300\napp;fresh 7\n")]

    def test_both_sides_are_filtered(self):
        report = self.json("diff", *self.sides, "--process", "app", "--hide", "log")
        self.assertEqual((report["base"]["total"], report["head"]["total"]), (100, 307))
        work = function(report, "work")
        self.assertEqual((work["base"]["self"], work["head"]["self"]), (100, 300))

    def test_two_passes_of_focus_do_not_pass_for_one_with_both_patterns(self):
        self.write("all", "main;a;b 1000\nmain;a 2000\nmain;b 4000\nmain 8000\n")
        self.run_program("all", "--focus", "^a$", "-o", "once.html")
        self.run_program("once.html", "--focus", "^b$", "-o", "twice.html")
        self.assertEqual([note["message"] for note in self.json("twice.html")["filters"]], ["--focus ^a$", "--focus ^b$ (in a later pass)"])
        self.assertIn("filtered differently", self.refused("diff", "twice.html", "all", "--focus", "^a$", "--focus", "^b$"))
        self.assertEqual(self.json("diff", "twice.html", "twice.html")["head"]["total"], 1000)
        self.run_program("once.html", "--focus", "^a$", "--hide", "^b$", "-o", "hidden.html")
        self.assertEqual(self.json("diff", "hidden.html", "all", "--focus", "^a$", "--hide", "^b$")["base"]["total"], 3000)

    def findings(self, *args, **options):
        report = self.json("diff", *args, **options)
        return report["verdict"], [(found["name"], found["status"], found["delta"]) for found in report["findings"]]

    def test_a_function_that_one_side_has_is_new_or_removed(self):
        old = "main;a 900\nmain;b 900\n"
        self.write("old", old)
        self.write("new", old + "main;a;fresh;scan 400\nmain;b;fresh;scan 300\nmain;b;fresh;emit 50\n")
        self.assertEqual(self.findings("old", "new", "--focus", "fresh", "--fail-over", "5%", code=1), ("regression", [("fresh", "new", 750)]))
        self.assertEqual(self.findings("new", "old", "--focus", "fresh"), ("improvement", [("fresh", "removed", -750)]))
        self.run_program("diff", "old", "new", "--focus", "fresh", *(f"--output=out.{end}" for end in ("html", "svg", "md", "folded", "pb.gz")))
        for name in "out.html", "out.folded":
            self.assertEqual(self.json("diff", name)["verdict"], "regression")

    def test_ignoring_all_of_one_side(self):
        sides = self.write("old", "main;a 900\n"), self.write("new", "main;a 900\nmain;fresh 200\n")
        self.assertEqual(self.findings(*sides, "--ignore", "^a$"), ("regression", [("fresh", "new", 200)]))

    def test_the_callers_of_a_new_function_are_not_new(self):
        old = "main;a 900\nmain;b 900\nmain;old 50\n"
        sides = self.write("old", old), self.write("new", old + "main;old;fresh 700\n")
        self.assertEqual(self.findings(*sides, "--focus", "^(a|b|fresh)$"), ("regression", [("fresh", "new", 700)]))

    def test_a_run_without_the_function_counts_as_none(self):
        runs = [self.write(f"run{count}", f"main;a 900\nmain;rare {count}\n") for count in (0, 300)]
        base = self.json("diff", "--base", *runs, "--head", *runs, "--focus", "rare")["base"]
        self.assertEqual((base["runs"], base["total"]), (2, 150))

    def test_a_run_without_the_function_has_no_speed(self):
        def run(name, rare):
            return self.write(name, cpuprofile({(("work", "a.js", 1, 0),): 100, (("rare", "a.js", 2, 0),): rare}))
        sides = "--base", run("b1", 900), run("b2", 900), "--head", run("h1", 900), run("h2", 0)
        self.assertEqual(self.findings(*sides, "--focus", "rare")[1], [])

    def test_a_narrow_focus_is_no_idle_program(self):
        examples = ROOT / "examples" / "captures"
        report = self.json("diff", examples / "base", examples / "head", "--focus", "wrap_lines", "--basis", "absolute")
        self.assertEqual((report["verdict"], report["head"]["busy"]), ("regression", None))
        self.assertNotIn("busy", report["headline"])

    def test_a_few_samples_against_none(self):
        self.assertIn("base is empty, and the other side has too few", self.json("diff", *self.sides, "--focus", "fresh")["headline"])

    def test_refusals(self):
        self.assertIn("matches no function", self.refused("diff", *self.sides, "--focus", "absent"))
        self.assertIn("drops every stack of both sides", self.refused("diff", *self.sides, "--ignore", "."))
        self.assertIn("matches nothing in the head; its processes are: app", self.refused("diff", *self.sides, "--process", "cron"))
