"""Who is blamed, the bases, the gate, and what makes a verdict inconclusive."""

import json
import random

from diff_support import STEADY, STEADY_TOTAL, DiffTest, cpuprofile, dhat, folded
from support import ROOT, function

MIB = 2**20


class Blame(DiffTest):
    def test_the_example_regresses(self):
        examples = ROOT / "examples" / "captures"
        diff = self.json("diff", examples / "base", examples / "head")
        self.assert_found(diff, "regression", "wrap_lines")
        self.assert_found(self.json("diff", examples / "head", examples / "base"), "improvement", "wrap_lines")
        self.assert_found(self.json("diff", examples / "head", examples / "head"), "unchanged")

    def test_one_function_once(self):
        diff = self.diff({"main;ingest;decode": 200}, {"main;ingest;decode": 900})
        self.assert_found(diff, "regression", "decode")
        (finding,) = diff["findings"]
        self.assertEqual((finding["status"], finding["delta"], finding["path"]), ("changed", 700, ["main", "ingest", "decode"]))
        self.assertAlmostEqual(finding["change"], 700 / (STEADY_TOTAL + 200))
        self.assertLess(finding["low"], finding["change"])
        self.assertLess(finding["change"], finding["high"])
        self.assertRegex(diff["headline"], r"^Slower by 10.0% \(\d.\d to \d\d.\d\): `decode`, called from `ingest`$")
        self.assertEqual(function(diff, "ingest")["head"], {"self": 0, "total": 900})

    def test_a_win_is_no_loss_elsewhere(self):
        self.assert_found(self.diff({"main;hot": 30000}, {"main;hot": 3000}), "improvement", "hot")
        self.assert_found(self.diff("m;a 9000\nm;b 1000\n", "m;a 3000\nm;b 1000\n"), "improvement", "a")

    def test_mixed(self):
        diff = self.diff({"main;a": 300, "main;b": 900}, {"main;a": 1200, "main;b": 300})
        self.assert_found(diff, "mixed", "a", "b")

    def test_new_and_removed_code_is_named_at_its_top(self):
        added = {"main;audit": 20, "main;audit;scan": 600, "main;audit;report": 30}
        self.assertEqual([(f["name"], f["status"]) for f in self.diff({}, added)["findings"]], [("audit", "new")])
        self.assertEqual([(f["name"], f["status"]) for f in self.diff(added, {})["findings"]], [("audit", "removed")])

    def test_many_changes_are_not_mains(self):
        base = {f"main;part{i % 5};f{i}": 300 + 10 * i for i in range(30)}
        diff = self.diff(folded(base), folded({stack: count * (1.8 if i % 3 == 0 else 1) for i, (stack, count) in enumerate(base.items())}))
        self.assertEqual({finding["name"] for finding in diff["findings"]}, {f"f{i}" for i in range(0, 30, 3)})

    def test_the_path_is_that_of_the_stack_that_changed(self):
        steady = {"main;walk;visit": 2500}
        diff = self.diff({**steady, "main;walk;walk;visit": 100}, {**steady, "main;walk;walk;visit": 2100})
        self.assertEqual(diff["findings"][0]["path"], ["main", "walk", "walk", "visit"])

    def test_a_caller_that_uses_all_its_helpers_more(self):
        def run(*costs):
            base = {f"main;f{i};{helper}": 100 for i in range(10) for helper in "abcd"}
            return folded({**base, **{f"main;f0;{helper}": cost for helper, cost in zip("abcd", costs)}})
        self.assert_found(self.diff(run(100, 100, 100, 100), run(260, 340, 270, 250)), "regression", "f0")

    def test_a_function_that_is_called_more_is_blamed_once(self):
        base = {"main;proxy": 40, "main;proxy;load": 320}
        self.assertEqual(len(self.diff(base, {stack: 3 * count for stack, count in base.items()})["findings"]), 1)

    def test_lines_tell_which_inlined_function_changed(self):
        def run(inlined):
            url = "file:///app/a.js"
            host, callee = ("table", url, 50, 0), ("split", url, 10, 0)
            work = {((f"f{i}", url, 100 + i, 0),): 500 for i in range(8)}
            profile = json.loads(cpuprofile({**work, (host,): 30 + inlined, (host, callee): 40}))
            ticks = {"table": {53: 30, 12: inlined}, "split": {12: 40}}
            for node in profile["nodes"]:
                lines = ticks.get(node["callFrame"]["functionName"], {})
                node["positionTicks"] = [{"line": line, "ticks": count} for line, count in lines.items()]
            return json.dumps(profile)
        diff = self.diff(run(10), run(400))
        self.assert_found(diff, "regression", "split")
        self.assertEqual(diff["findings"][0]["path"], ["table", "split"])

    def test_a_change_spread_over_callees_is_their_callers(self):
        base = {f"main;render;part_{name}": 40 for name in "abcdefghijklmnop"}
        self.assert_found(self.diff(base, {stack: 70 for stack in base}), "regression", "render")

    def test_separate_changes_are_not_their_callers(self):
        base = {f"main;{name}": 100 for name in "abcdef"}
        self.assert_found(self.diff(base, {stack: 900 for stack in base}), "regression", *"abcdef")

    def test_a_helper_used_more_by_one_caller(self):
        others = {"main;index;hash": 500, "main;bloom": 30}
        diff = self.diff({**others, "main;bloom;hash": 100}, {**others, "main;bloom;hash": 700})
        self.assert_found(diff, "regression", "bloom")
        self.assertEqual(diff["findings"][0]["callee"], "hash")
        self.assertIn("`bloom`, in its calls to `hash`", diff["headline"])

    def test_a_helper_under_one_large_caller(self):
        diff = self.diff({"main;index;hash": 500, "main;work;hash": 100}, {"main;index;hash": 500, "main;work;hash": 700})
        self.assertIn("`hash`, only when called from `work`", diff["headline"])

    def test_a_helper_slower_for_all_callers(self):
        base = {f"main;{caller};hash": 200 for caller in "xyz"}
        diff = self.diff(base, {stack: 500 for stack in base})
        self.assert_found(diff, "regression", "hash")
        self.assertEqual((diff["findings"][0]["delta"], diff["findings"][0]["caller"]), (900, None))

    def test_recursion_counts_once(self):
        stacks = ["main;walk", "main;walk;walk;walk", "main;walk;visit;walk"]
        diff = self.diff(dict.fromkeys(stacks, 100), dict.fromkeys(stacks, 400))
        self.assertEqual([(f["name"], f["delta"]) for f in diff["findings"]], [("walk", 900)])

    def test_a_very_deep_stack(self):
        deep = "main;" + ";".join(f"f{i}" for i in range(50000))
        self.assert_found(self.diff({deep: 100}, {deep: 900}), "regression", "f49999")

    def test_a_search_that_cannot_finish_does_not_say_unchanged(self):
        def run(each):
            def node(id_, children, hits):
                frame = {"functionName": f"f{id_}", "url": "file:///app/a.js", "lineNumber": id_, "columnNumber": 0}
                return {"id": id_, "callFrame": frame, "children": children, "hitCount": hits}
            steady = [node(i, [], 30000) for i in range(2, 10)]
            chain = [node(i, [i + 1] if i < 12000 else [], each) for i in range(10, 12001)]
            return json.dumps({"nodes": [node(1, list(range(2, 11)), 0), *steady, *chain], "startTime": 0, "endTime": 10**8})
        diff = self.diff(run(20), run(22))
        self.assert_found(diff, "inconclusive")
        self.assertIn("too many deep stacks", diff["headline"])

    def test_interrupts_are_not_blamed(self):
        stack = "main;work;steady_a;asm_sysvec_apic_timer_interrupt_[k];tick_[k]"
        self.assert_found(self.diff({stack: 5}, {stack: 600}), "unchanged")
        self.assert_found(self.diff({"main;check_interrupt": 5}, {"main;check_interrupt": 600}), "regression", "check_interrupt")


class Housekeeping(DiffTest):
    def test_a_slow_import_is_no_regression(self):
        work = {f"<module> (app.py:9);f{i} (app.py:{20 + i})": 500 for i in range(8)}
        loading = "<module> (app.py:1);_find_and_load (<frozen importlib._bootstrap>:1176);<module> (/usr/lib/python3.11/enum.py:1)"
        self.assert_found(self.diff(folded({**work, loading: 10}), folded({**work, loading: 250})), "unchanged")

    def test_a_cold_disk_is_no_regression(self):
        def run(reading):
            loader = ("Module._load", "node:internal/modules/cjs/loader", 900, 0)
            work = {(loader, (f"f{i}", "file:///app/a.js", i, 0)): 500 for i in range(8)}
            return cpuprofile({**work, (loader, ("readFileSync", "node:fs", 440, 0), ("readFileUtf8", "", -1, -1)): reading})
        self.assert_found(self.diff(run(10), run(350)), "unchanged")

    def test_a_jar_from_a_cold_disk_is_no_regression(self):
        def run(reading):
            return folded({**{f"Main.main_[j];Main.f{i}_[j]": 500 for i in range(8)},
                           "Main.main_[j];java/lang/ClassLoader.loadClass_[j];java/util/zip/Inflater.inflate_[j]": reading})
        self.assert_found(self.diff(run(80), run(500)), "unchanged")

    def test_a_start_that_was_slow_throughout_puts_only_a_gate_in_doubt(self):
        def run(slowness, new_import=0):
            loader = "<module> (app.py:1);_find_and_load (<frozen importlib._bootstrap>:1176)"
            start = {f"{loader};<module> (/usr/lib/python3.11/m{i}.py:1)": 10 * slowness for i in range(12)}
            work = {f"<module> (app.py:9);f{i} (app.py:{20 + i})": 200 for i in range(6)}
            imported = {f"{loader};<module> (pandas/__init__.py:1)": new_import} if new_import else {}
            return folded({**start, **work, **imported, "<module> (app.py:4);read_config (app.py:6)": 5 * slowness})
        diff = self.diff(run(1), run(12))
        self.assert_found(diff, "unchanged")
        self.assertLess(diff["detectable"], 0.1)
        self.assertAlmostEqual(diff["scale"], 1, places=2)
        self.assertIn("Loading code changed by +", self.text(*self.sides(run(1), run(12)), "--format", "text"))
        self.assert_found(self.diff(run(1), run(12), "--fail-over", "5%"), "inconclusive")
        self.assertEqual(self.diff(run(1), run(1, new_import=900))["verdict"], "regression")

    def test_a_benchmark_of_loading_is_not_called_unchanged(self):
        def run(each):
            loader = "<module> (app.py:1);_find_and_load (<frozen importlib._bootstrap>:1176)"
            return folded({f"{loader};<module> (/usr/lib/python3.11/m{i}.py:1)": each for i in range(12)})
        self.assert_found(self.diff(run(100), run(170)), "inconclusive")

    def test_the_collector_needs_a_larger_change(self):
        def run(collected):
            work = {((f"f{i}", "file:///app/a.js", i, 0),): 1000 for i in range(6)}
            return cpuprofile({**work, (("(garbage collector)", "", -1, -1),): collected})
        diff = self.diff(run(20), run(380))
        self.assert_found(diff, "unchanged")
        self.assert_found(self.diff(run(20), run(900)), "regression", "(garbage collector)")


class Moves(DiffTest):
    def test_inlining(self):
        apart = {"main;parse": 200, "main;parse;peek": 400, "main;parse;next": 300, "main;parse;next;fill": 500}
        inlined = {"main;parse": 900, "main;parse;fill": 500}
        self.assert_found(self.diff(apart, inlined), "unchanged")
        self.assert_found(self.diff(inlined, apart), "unchanged")

    def test_many_small_functions_inlined_at_once(self):
        apart = {"main;parse": 100, **{f"main;parse;a{i % 7};b;c;leaf{i}": 6 for i in range(200)}}
        self.assert_found(self.diff(apart, {"main;parse": 1300}), "unchanged")
        self.assert_found(self.diff({"main;parse": 1300}, apart), "unchanged")
        self.assert_found(self.diff(apart, {"main;parse": 3300}), "regression", "parse")

    def test_a_large_callers_noise_explains_no_callee(self):
        steady = {stack: 4 * count for stack, count in STEADY.items()}
        diff = self.diff({**steady, "main;exec": 14000, "main;exec;hook": 35}, {**steady, "main;exec": 13600, "main;exec;hook": 400})
        self.assert_found(diff, "regression", "hook")

    def test_a_callee_that_a_jit_takes_in_is_no_gain(self):
        def run(caller, callee):
            describe = ("describe", "file:///app/a.js", 50, 0)
            work = {((f"f{i}", "file:///app/a.js", i, 0),): 3000 for i in range(6)}
            return cpuprofile({**work, (describe,): caller, (describe, ("label", "file:///app/a.js", 60, 0)): callee})
        def runs(side, caller, callee):
            return [self.write(f"{side}{i}", run(caller + 40 * i, callee + 5 * i)) for i in range(4)]
        base = runs("base", 6000, 900)
        self.assert_found(self.json("diff", "--base", *base, "--head", *runs("head", 6400, 500)), "unchanged")
        small = runs("small", 600, 900)
        self.assert_found(self.json("diff", "--base", *small, "--head", *runs("head", 1000, 500)), "unchanged")
        self.assert_found(self.json("diff", "--base", *base, "--head", *runs("head", 6000, 500)), "improvement", "label")

    def test_a_jvm_books_an_instruction_to_another_library_frame(self):
        def run(begin, finish, under="Main.group"):
            work = {f"Main.main_[j];Main.f{i}_[j]": 300 for i in range(6)}
            collect = "java/util/stream/Pipeline.collect_[i]"
            return folded({**work, f"Main.main_[j];Main.group_[j];{collect};java/util/stream/Sink.begin_[i]": begin,
                           f"Main.main_[j];{under}_[j];java/util/TreeMap.replaceAll_[i];java/util/stream/Sum.finish_[i]": finish})
        self.assert_found(self.diff(run(130, 50), run(2, 178)), "unchanged")
        self.assertEqual(self.diff(run(130, 50, "Main.other"), run(2, 178, "Main.other"))["verdict"], "mixed")

    def test_a_library_frame_that_vanishes_from_a_changed_jit_function_is_no_gain(self):
        def run(book, init):
            work = {f"Main.main_[j];Main.f{i}_[j]": 500 for i in range(6)}
            inlined = {"Main.main_[j];Main.book_[j];java/util/A.a_[i];java/util/B.b_[i];java/util/BitSet.<init>_[i];java/util/BitSet.initWords_[i]": init} if init else {}
            return folded({**work, **inlined, "Main.main_[j];Main.book_[j]": book, "Main.main_[j];Main.book_[j];java/util/BitSet.<init>_[i]": 10})
        self.assert_found(self.diff(run(100, 90), run(900, 0)), "regression", "Main.book")

    def test_inlining_hides_no_regression(self):
        diff = self.diff({"main;parse": 200, "main;parse;peek": 400}, {"main;parse": 1400})
        self.assertEqual([(f["name"], f["delta"]) for f in diff["findings"]], [("parse", 800)])

    def test_a_new_wrapper(self):
        wrapped = {stack.replace("main;", "main;traced;"): count for stack, count in STEADY.items()}
        self.assert_found(self.diff(folded(STEADY), folded(wrapped)), "unchanged")

    def test_a_function_that_gets_a_new_caller_and_grows(self):
        for after in "main;retry;crunch", "main;sort;crunch":
            diff = self.diff({"main;sort": 300, "main;crunch": 1000}, {"main;sort": 300, after: 2500})
            self.assertEqual([(finding["name"], finding["delta"]) for finding in diff["findings"]], [("crunch", 1500)])

    def test_a_new_wrapper_is_not_blamed_for_what_it_wraps(self):
        wrapped = {stack.replace("main;", "main;traced;"): count for stack, count in {**STEADY, "main;lex": 1800}.items()}
        self.assert_found(self.diff(folded({**STEADY, "main;lex": 600}), folded(wrapped)), "regression", "lex")

    def test_a_name_that_got_a_word(self):
        for name in "load_everything", "loadEverything":
            self.assert_found(self.diff({"main;load": 600}, {f"main;{name}": 1500}), "regression", name)

    def test_a_renamed_class_keeps_its_methods(self):
        costs = {"lex": 300, "render": 600, "layout": 900}
        diff = self.diff({f"main;Parser::{name}": cost for name, cost in costs.items()},
                         {f"main;Reader::{name}": cost for name, cost in {**costs, "lex": 900}.items()})
        self.assert_found(diff, "regression", "Reader::lex")
        self.assertEqual({(pair["base"][8:], pair["head"][8:]) for pair in diff["renames"]}, {(name, name) for name in costs})

    def test_a_number_that_shifts_with_every_edit_is_no_new_function(self):
        for name in "main::__ANON__[lib/a.pl:%d]", "camlShop.total_%d":
            diff = self.diff({f"main;{name % 12}": 600, f"main;{name % 12};stamp": 300}, {f"main;{name % 19}": 600, f"main;{name % 19};stamp": 2400})
            self.assert_found(diff, "regression", "stamp")

    def test_renames(self):
        diff = self.diff({"main;parse": 300, "main;parse;cell": 900}, {"main;parse_row": 310, "main;parse_row;field": 880})
        self.assert_found(diff, "unchanged")
        self.assertEqual(diff["renames"], [{"base": "parse", "head": "parse_row"}, {"base": "cell", "head": "field"}])

    def test_names_tell_which_became_which(self):
        diff = self.diff({"main;render_v1": 300, "main;encode_v1": 900}, {"main;render_v2": 900, "main;encode_v2": 900})
        self.assertEqual([(f["name"], f["delta"]) for f in diff["findings"]], [("render_v2", 600)])

    def test_a_shared_class_is_no_like_name(self):
        diff = self.diff({"main;org.example.shop.Basket.sum": 300}, {"main;org.example.shop.Basket.log": 1200})
        self.assertEqual((diff["verdict"], diff["renames"]), ("mixed", []))

    def test_a_side_that_alone_shows_inlined_frames(self):
        def perf(stacks):
            def frames(stack):
                return "".join(f"\t1000 {name[:-1]}+0x1 (inlined)\n" if name[-1] == "*" else f"\t1000 {name}+0x1 (/bin/app)\n"
                               for name in reversed(stack.split(";")))
            return "".join(f"app 7 1.000: 1000000 cpu-clock:\n{frames(stack)}\n" * count for stack, count in {**STEADY, **stacks}.items())
        plain = perf({"main;parse": 900})
        inlined = {"main;parse": 20, **{f"main;parse;a*;b*;c*;leaf{i}*": 22 for i in range(40)}}
        self.assert_found(self.diff(plain, perf(inlined)), "unchanged")
        self.assert_found(self.diff(plain, perf({**inlined, "main;parse;slow*": 900})), "regression", "parse")

    def test_a_renamed_caller_hides_no_regression(self):
        diff = self.diff({"main;old;a": 600, "main;old;b": 200}, {"main;new;a": 600, "main;new;b": 800})
        self.assert_found(diff, "regression", "b")
        self.assertEqual(diff["renames"], [{"base": "old", "head": "new"}])

    def test_another_cost_or_place_is_no_rename(self):
        self.assert_found(self.diff({"main;old": 300}, {"main;new": 1200}), "mixed", "new", "old")
        self.assertEqual(self.diff({"main;x;old": 600, "main;y": 600}, {"main;x": 9, "main;y": 600, "main;work;new": 600})["renames"], [])

    def test_jit_code_booked_under_another_name(self):
        def frames(*names):
            return ";".join(f"JS:*{name} /app/a.js:{len(name)}:1" for name in names)
        steady = {frames("main", "pack", "crc"): 700, frames("main", "index", "stem"): 400}
        base = {**steady, frames("main", "index", "insert"): 600}
        head = {**steady, frames("main", "index", "insert"): 100, frames("main", "index", "crc"): 510}
        self.assert_found(self.diff(base, head), "unchanged")


class Bases(DiffTest):
    def test_a_slower_machine_is_cancelled_and_shown(self):
        diff = self.diff(folded(STEADY), folded(STEADY, 1.5))
        self.assert_found(diff, "unchanged")
        self.assertAlmostEqual(diff["scale"], 1 / 1.5)
        self.assertIn("(+50.0%)", diff["remarks"][0])

    def test_a_heap_that_grows_with_every_commit_hides_no_jump(self):
        base, head, *earlier = (self.write(f"heap{i}", dhat({"cache": size * MIB})) for i, size in enumerate((11, 17, 6, 7, 8, 9, 10, 11)))
        self.assert_found(self.json("diff", base, head, "--history", *earlier), "regression", "cache")

    def test_a_slower_main_loop_is_no_gain_in_what_lies_beside_it(self):
        def run(factor):
            return folded({**{f"main;serve;f{i}": 100 * factor for i in range(60)}, "main;load": 350, "main;save": 250})
        self.assertEqual(self.diff(run(1), run(2))["verdict"], "inconclusive")

    def test_the_period_of_a_short_capture_is_seen_in_its_weights(self):
        def run(seed):
            dice = random.Random(seed)
            counts = [sum(dice.random() < 0.15 / (i + 2) for _ in range(1000)) for i in range(40)]
            return folded({f"main;f{i}": 10101 * count for i, count in enumerate(counts) if count})
        self.assertEqual(self.diff(run(1), run(2))["findings"], [])

    def test_a_leaf_that_ends_every_stack_is_not_the_scale(self):
        def run(changed):
            return folded({f"{stack};unheard_of;hook": count for stack, count in {**STEADY, "main;stamp": changed}.items()})
        diff = self.diff(run(400), run(1300))
        self.assertEqual((diff["scale"], [(f["name"], f["delta"]) for f in diff["findings"]]), (1, [("stamp", 900)]))

    def test_a_longer_head_hides_no_change(self):
        for cost, verdict in ((2600, "regression"), (900, "improvement")):
            self.assert_found(self.diff({"main;hot": 1700}, folded({**STEADY, "main;hot": cost}, 2)), verdict, "hot")

    def test_when_most_functions_changed_only_repeated_runs_tell(self):
        def run(times, machine=1):
            return folded({f"main;f{i}": 200 * (times if i < 20 else 1) for i in range(30)}, machine)
        self.assert_found(self.diff(run(1), run(3)), "inconclusive")
        self.assert_found(self.diff(run(3), run(1)), "inconclusive")
        bases, heads = ([self.write(f"{times}-{speed}", run(times, speed)) for speed in (0.98, 1, 1.03)] for times in (1, 3))
        diff = self.json("diff", "--base", *bases, "--head", *heads)
        self.assertEqual((diff["verdict"], {f["name"] for f in diff["findings"]}), ("regression", {f"f{i}" for i in range(20)}))

    def test_a_lone_function_is_not_its_own_scale(self):
        self.assert_found(self.diff("main;all 5000\n", "main;all 15000\n"), "inconclusive")

    def test_absolute_share_and_per(self):
        sides = folded(STEADY), folded(STEADY, 2)
        self.assert_found(self.diff(*sides, "--basis", "share"), "unchanged")
        self.assert_found(self.diff(*sides, "--per", "100,200"), "unchanged")
        for args, change in ((("--basis", "absolute"), 1), (("--per", "100,400"), -0.5)):
            (finding,) = self.diff(*sides, *args)["findings"]
            self.assertAlmostEqual(finding["change"], change)

    def test_repeated_runs_find_an_even_slowdown(self):
        for name, times in {"b1": 1, "b2": 1.01, "b3": 0.99, "h1": 1.2, "h2": 1.21, "h3": 1.19}.items():
            self.write(name, folded(STEADY, times))
        args = "diff", "--base", "b1", "b2", "b3", "--head", "h1", "h2", "h3"
        diff = self.json(*args)
        self.assert_found(diff, "regression", "(whole program)")
        self.assertAlmostEqual(diff["findings"][0]["change"], 0.2, places=2)
        for output in ("html", "svg", "md"):
            self.assertIn("whole program", self.text(*args, "--format", output))

    def test_runs_that_disagree_are_noise(self):
        for name, count in {"b1": 300, "b2": 1500, "b3": 400, "h1": 1400, "h2": 500, "h3": 1600}.items():
            self.write(name, folded({**STEADY, "main;moody": count}))
        self.assert_found(self.json("diff", "--base", "b1", "b2", "b3", "--head", "h1", "h2", "h3"), "unchanged")

    def test_a_mostly_idle_server(self):
        def server(times, idle):
            return cpuprofile({((f"f{i}", "file:///app/a.js", i, 0),): 200 * times for i in range(5)}, idle)
        diff = self.diff(server(1, 19000), server(2, 38000))
        self.assert_found(diff, "unchanged")
        self.assertEqual((diff["base"]["total"], function(diff, "(idle)")["base"]["self"]), (1000, 19000))
        self.assertEqual((diff["base"]["busy"], diff["head"]["busy"]), (0.05, 0.05))
        self.assertIn("the load may differ", diff["remarks"][0])
        self.assert_found(self.diff(server(1, 19000), server(2, 38000), "--basis", "rate"), "unchanged")
        self.assertEqual(self.diff(server(1, 19000), server(3, 17000), "--basis", "rate")["verdict"], "regression")

    def test_samples_that_come_in_clumps(self):
        def run(seed, extra=0):
            dice = random.Random(seed)
            counts = {f"main;f{i}": 12 * sum(dice.random() < 0.1 for _ in range(80)) + 1 for i in range(80)}
            return folded({**counts, "main;a": 100 + extra})
        self.assertLessEqual(sum(bool(self.diff(run(seed), run(seed + 50))["findings"]) for seed in range(8)), 1)
        self.assert_found(self.diff(run(1), run(2, 900)), "regression", "a")

    def test_other_functions_show_that_ones_runs_agree_by_chance(self):
        def sides(clump):
            dice = random.Random(1)
            def run(name, steady):
                counts = {f"main;f{i}": clump * sum(dice.random() < 0.1 for _ in range(600 // clump)) + 1 for i in range(30)}
                return self.write(name, cpuprofile({((stack, "file:///app/a.js", 1, 0),): count
                                                    for stack, count in {**counts, "steady": steady}.items()}))
            return "diff", "--base", *(run(f"b{i}", 30) for i in range(4)), "--head", *(run(f"h{i}", 70) for i in range(4))
        self.assert_found(self.json(*sides(1)), "regression", "steady")
        self.assertEqual(self.json(*sides(12))["findings"], [])

    def test_changes_in_both_directions_are_no_clumps(self):
        base = {f"main;{name}": 400 for name in "abcd"}
        diff = self.diff(base, {"main;a": 900, "main;b": 800, "main;c": 100, "main;d": 150})
        self.assert_found(diff, "mixed", "a", "b", "c", "d")

    def test_a_phase_of_compiled_code_is_no_burst(self):
        def run(extra):
            names = [f"f{i % 8}" for i in range(3200)]
            names[1000:1000] = ["region_of"] * (3 + extra)
            return "".join(f"app 7 {10 + i / 1000:.6f}: 1000000 cpu-clock:\n\t1 {name}+0x1 (/app)\n\t2 main+0x1 (/app)\n\n"
                           for i, name in enumerate(names))
        self.assert_found(self.diff(run(0), run(65)), "regression", "region_of")

    def test_a_small_library_function_under_a_jit(self):
        def run(table):
            work = {((f"f{i}", "file:///app/node_modules/marked/m.js", i, 0),): 120 for i in range(12)}
            return cpuprofile({**work, (("table", "file:///app/node_modules/marked/m.js", 90, 0),): table})
        self.assert_found(self.diff(run(20), run(105)), "regression", "table")

    def test_the_order_of_folded_lines_is_no_burst(self):
        args = self.sides({"main;a": 200}, {"main;a": 900})
        self.assertEqual(self.json(*args, "--flamechart")["findings"], self.json(*args)["findings"])

    def test_rate_needs_durations(self):
        self.assertIn("--per", self.refused(*self.sides({}, {}), "--basis", "rate"))

    def test_periods_are_not_samples(self):
        base, head = ({**STEADY, "main;rare": count, "main;once": 1} for count in (41, 60))
        diff = self.diff(folded(base, 1001001), folded(head, 1001001), "--min-change", "0")
        self.assert_found(diff, "unchanged")
        self.assertEqual(diff["base"]["samples"], STEADY_TOTAL + 42)
        self.assertNotIn("samples", diff["remarks"][0])


class History(DiffTest):
    def with_history(self, points, base, head):
        files = [self.write(f"point{i}", point if isinstance(point, str) else folded({**STEADY, **point}, 1 + i / 50))
                 for i, point in enumerate(points)]
        return self.diff(base, head, "--history", *files)

    def test_a_jumpy_function_is_held_to_a_looser_standard(self):
        sides = {"main;moody": 300}, {"main;moody": 700}
        self.assert_found(self.diff(*sides), "regression", "moody")
        diff = self.with_history([{"main;moody": count} for count in (650, 280, 710, 330, 290, 690, 310, 720)], *sides)
        self.assert_found(diff, "unchanged")
        self.assertEqual(diff["evidence"], "measured")

    def test_a_rename_or_a_new_function_in_it(self):
        points = [{"main;old_name": 600}] * 4 + [{"main;fresh": 600, "main;added": 300}] * 3
        self.assert_found(self.with_history(points, points[-1], {**points[-1], "main;added": 310}), "unchanged")
        self.assert_found(self.with_history(points, points[-1], {**points[-1], "main;fresh": 900}), "regression", "fresh")
        self.assert_found(self.with_history(points, points[-1], {"main;fresh": 600}), "improvement", "added")

    def test_a_fault_that_was_fixed_and_comes_back(self):
        points = [{"main;a": 900}] * 4 + [{"main;a": 300}] * 3
        self.assert_found(self.with_history(points, {"main;a": 305}, {"main;a": 905}), "regression", "a")

    def test_one_earlier_run_does_not_make_base_odd(self):
        self.assert_found(self.with_history([{"main;a": 905}], {"main;a": 300}, {"main;a": 900}), "regression", "a")

    def test_another_programs_history_is_set_aside(self):
        diff = self.with_history([f"x;y {900 + i}\nx;z 500\n" for i in range(3)], {"main;a": 200}, {"main;a": 900})
        self.assert_found(diff, "regression", "a")
        self.assertEqual(diff["evidence"], "assumed")
        self.assertIn("history", " ".join(advice["message"] for advice in diff["advice"]))


class Exact(DiffTest):
    def test_the_minimum_effect(self):
        sides = dhat({"main;a": 100 * MIB, "main;b": 0}), dhat({"main;a": 100 * MIB, "main;b": MIB // 2})
        self.assert_found(self.diff(*sides, "--metric", "leaked"), "unchanged")
        for least in ("0.1%", "100KiB"):
            diff = self.diff(*sides, "--metric", "leaked", "--min-change", least)
            self.assert_found(diff, "regression", "b")
            self.assertEqual((diff["basis"], diff["findings"][0]["low"], diff["findings"][0]["high"]), ("absolute", 0.005, 0.005))

    def test_leaks_side_by_side_keep_their_own_bytes(self):
        diff = self.diff(dhat({"main;a": MIB, "main;b": MIB}), dhat({"main;a": 20 * MIB, "main;b": 3 * MIB}), "--metric", "leaked")
        self.assertEqual([(f["name"], f["delta"]) for f in diff["findings"]], [("a", 19 * MIB), ("b", 2 * MIB)])

    def test_repeated_runs_show_how_far_an_exact_figure_strays(self):
        def diff(*sizes):
            files = [self.write(f"run{i}", dhat({"main;a": int(size * MIB), "main;b": 50 * MIB + i})) for i, size in enumerate(sizes)]
            return self.json("diff", "--base", *files[:3], "--head", *files[3:], "--metric", "leaked")
        self.assertEqual(diff(20, 27, 23, 26, 33, 28)["findings"], [])
        self.assert_found(diff(20, 20.02, 19.99, 21.5, 21.48, 21.51), "regression", "a")

    def test_a_first_leak(self):
        sides = dhat({"main;a": 0}), dhat({"main;a": 12 * MIB})
        diff = self.diff(*sides, "--metric", "leaked", "--fail-over", "10MiB", code=1)
        self.assertEqual((diff["findings"][0]["delta"], diff["findings"][0]["change"], diff["detectable"]), (12 * MIB, None, None))
        self.diff(*sides, "--metric", "leaked", "--fail-over", "13MiB")
        self.diff(*sides, "--metric", "leaked", "--fail-over", "5%", code=1)
        self.assert_found(self.diff(*reversed(sides), "--metric", "leaked"), "improvement", "a")
        self.assert_found(self.diff(sides[0], sides[0], "--metric", "leaked"), "unchanged")

    def test_the_gate_counts_changes_too_small_to_report(self):
        def leaks(large, small):
            return dhat({"steady": 700 * MIB, "large": large * MIB, **{f"small{i}": small * MIB for i in range(4)}})
        gate = "--metric", "leaked", "--fail-over", "5%"
        over = self.diff(leaks(100, 50), leaks(146, 52), *gate, code=1)
        self.assertEqual([(f["name"], f["change"]) for f in over["findings"]], [("large", 0.046), ("(whole program)", 0.008)])
        self.assert_found(self.diff(leaks(100, 50), leaks(154, 48), *gate), "mixed", "large", "(whole program)")
        self.assert_found(self.diff(leaks(100, 50), leaks(120, 49), *gate), "regression", "large")
        self.diff(leaks(100, 50), leaks(170, 50), *gate, "--min-change", "10%", code=1)

    def test_many_small_changes_add_up(self):
        base = {f"root{i}": MIB for i in range(200)}
        diff = self.diff(dhat(base), dhat(dict.fromkeys(base, 2 * MIB)), "--metric", "leaked", "--fail-over", "90%", code=1)
        self.assert_found(diff, "regression", "(whole program)")


class Gate(DiffTest):
    def test_exit_codes(self):
        sides = self.sides({"main;a": 200}, {"main;a": 900})
        done = self.run_program(*sides, "--fail-over", "5%", "-o", "out.json", code=1)
        self.assertTrue((self.dir / "out.json").exists())
        self.assertIn(b"Slower by 10.0%", done.stdout + done.stderr)
        self.assertIn(b"The gate failed", done.stdout + done.stderr)
        self.json(*sides, "--fail-over", "11%")
        self.json("diff", "head", "base", "--fail-over", "0")

    def test_a_gate_finer_than_the_noise(self):
        self.assert_found(self.diff({}, {}, "--fail-over", "5%"), "unchanged")
        diff = self.diff({}, {}, "--fail-over", "0.6%")
        self.assert_found(diff, "inconclusive")
        self.assertRegex(" ".join(diff["remarks"]), r"--fail-inconclusive.*About \d+ such runs a side")
        self.diff({}, {}, "--fail-over", "0.6%", "--fail-inconclusive", code=1)

    def test_a_large_function_can_hide_more_than_the_gate(self):
        sides = {"main;hot": 5000}, {"main;hot": 5800}
        diff = self.diff(*sides)
        self.assert_found(diff, "unchanged")
        self.assertIn("`hot` changed by +6.", diff["advice"][0]["message"])
        self.assert_found(self.diff(*sides, "--fail-over", "5%"), "inconclusive")

    def test_a_small_gain_does_not_settle_a_doubt(self):
        sides = {"main;hot": 5000, "main;a": 300}, {"main;hot": 5700, "main;a": 30}
        self.assert_found(self.diff(*sides), "improvement", "a")
        self.assert_found(self.diff(*sides, "--fail-over", "3%", "--fail-inconclusive", code=1), "inconclusive", "a")

    def test_noise_may_hide_a_change_in_the_total(self):
        roots = {f"root{i}": 300 for i in range(100)}
        diff = self.diff(folded(roots), folded(roots, 1.08), "--basis", "absolute", "--fail-over", "5%")
        self.assert_found(diff, "inconclusive")
        self.assertIn("the whole program", diff["headline"])

    def test_too_few_samples(self):
        self.assert_found(self.diff("m;a 5\nm;b 7\n", "m;a 9\nm;b 4\n"), "inconclusive")

    def test_lost_symbols_are_no_improvement(self):
        diff = self.diff({"main;lib_a": 900, "main;lib_b": 900}, {"main;[unknown]": 1700}, "--fail-over", "1%")
        self.assert_found(diff, "inconclusive")
        self.assertIn("symbols are missing in head", diff["headline"])
        self.assertEqual((diff["base"]["unresolved_leaves"], diff["head"]["unresolved_leaves"]), (0, 0.2))

    def test_different_programs(self):
        self.assertIn("different programs", self.diff("x;a 900\nx;b 300\n", "y;c 2000\ny;d;e 50\n")["advice"][0]["message"])

    def test_no_shared_metric(self):
        self.assertRegex(self.refused(*self.sides({}, dhat({"main": 1}))), "base .* has samples and head .* has .*leaked")

    def test_bad_options(self):
        sides = self.sides({}, {})
        for args in (("--fail-over", "5"), ("--fail-over", "-1%"), ("--fail-over", "1MiB"), ("--min-change", "x"),
                     ("--per", "5"), ("--per", "0,1"), ("--per", "1,1", "--basis", "rate"), ("--report-url", "javascript:1")):
            self.assertIn(args[0], self.refused(*sides, *args))


class Outputs(DiffTest):
    def test_two_counts(self):
        sides = self.sides("m;a 10\nm;f 0xab 4\nm;f 0xcd 6\n", "m;a 30\nm;new 10\n")
        lines = self.text(*sides, "--format", "folded", "-n", "-s").splitlines()
        self.assertEqual(sorted(lines), ["m;a 20 30", "m;f 0x... 20 0", "m;new 0 10"])

    def test_outputs_read_back(self):
        sides = self.sides({"main;a": 200, "main;gone": 300}, {"main;a": 1900})
        self.run_program(*sides, "-o", "d.folded", "-o", "d.html")
        self.assertIn("main;gone 300 0\n", (self.dir / "d.folded").read_text())
        for name in ("d.folded", "d.html"):
            self.assertEqual(self.json("diff", name)["findings"], self.json(*sides)["findings"])
