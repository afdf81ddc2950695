"""Sides that differ in what they measured, or in how much of it."""

import gzip
import json
import re

import robust_support as forms
from support import DATA, CommandTest

FINISHED = DATA / "heaptrack" / "cpp.zst"
CPU = DATA / "cpuprofile" / "orders.cpuprofile"


def dump(**held):
    """A finished heaptrack dump in which main calls each function, which keeps so many bytes. `unknown` has no symbol."""
    lines = ["v 10400 2", "X app", "s /bin/app", "s main", "i 1000 1 2", "t 1 0"]
    for number, (name, size) in enumerate(held.items()):
        symbol = "" if name == "unknown" else f" {number + 3:x}"
        lines += [f"s {name}", f"i {0x1001 + number:x} 1{symbol}", f"t {number + 2:x} 1", f"a {size:x} {number + 2:x}", f"+ {number:x}"]
    return "\n".join([*lines, "c a", "# strings: 0", "# ips: 0", ""])


class Sides(CommandTest):
    def diff(self, base, head, *args, code=0):
        return self.json("diff", self.write("base", base), self.write("head", head), *args, code=code)

    def test_new_code_that_dilutes_unknown_frames_is_a_regression(self):
        base = "main;a 3001\nmain;b 2999\nmain;[unknown] 3002\n"
        self.assertEqual(self.diff(base, base + "main;slow 5000\n", "--fail-over", "5%", code=1)["findings"][0]["name"], "slow")
        leak = self.diff(dump(unknown=70_000), dump(unknown=70_000, leak=50_000_000), "--metric", "leaked", "--fail-over", "10MiB", code=1)
        self.assertEqual(leak["verdict"], "regression")

    def test_what_came_and_what_went_are_both_named(self):
        diff = self.diff(dump(keep=100_000_000, old=1_500_000), dump(keep=100_000_000, fresh=1_900_000), "--metric", "leaked")
        self.assertEqual([(found["name"], found["status"]) for found in diff["findings"]], [("fresh", "new"), ("old", "removed")])

    def test_an_empty_metric_is_not_shared_with_another_kind_of_capture(self):
        self.assertIn("share no metric", self.refused("diff", self.write("base", dump(a=8)), CPU))

    def test_a_comparison_with_an_empty_head_says_how_it_opens(self):
        self.run_program("diff", self.write("base", "main;a 500\nmain;b 300\n"), self.write("head", "main;b 300\n"), "--focus", "^a$", "-o", "d.html")
        self.assertIn("open it with `flamereport diff`", self.refused("d.html"))

    def test_growth_that_was_never_measured_is_not_zero(self):
        steps = "".join(f"+ 0\nc {step * 100:x}\n" for step in range(1, 40))
        long = self.write("long", dump(a=4096).replace("c a\n", steps))
        self.assertIn("not on both sides", self.refused("diff", long, FINISHED, "--metric", "growth"))

    def test_growth_that_had_too_few_clock_readings_is_not_zero(self):
        steps = "".join(f"+ 0\nc {step * 100:x}\n" for step in range(1, 40))
        sides = self.write("often", dump(a=4096).replace("c a\n", steps)), self.write("once", dump(a=4096).replace("c a", "c f3c"))
        self.assertIn("not on both sides", self.refused("diff", *sides, "--metric", "growth"))

    def test_no_leak_is_a_figure_in_every_stored_form(self):
        self.write("base", dump(a=8))
        self.write("fixed", dump(a=8).replace("c a", "- 0\nc a"))
        self.run_program("fixed", "--hide", "x", "-o", "fixed.html", "-o", "fixed.pb.gz")
        for head in "fixed", "fixed.html", "fixed.pb.gz":
            with self.subTest(head):
                self.assertEqual(self.json("diff", "base", head, "--metric", "leaked", "--hide", "x")["verdict"], "improvement")

    def test_a_cut_on_one_side_is_said(self):
        text = gzip.decompress((DATA / "heaptrack" / "cpp.gz").read_bytes())
        diff = self.diff(text, text[:-2000], "--metric", "leaked", "--whole-dumps")
        self.assertIn("still allocated", diff["headline"])
        self.assertIn("Only head was cut short", " ".join(diff["remarks"]))

    def test_a_side_that_did_no_work_is_inconclusive(self):
        nodes = [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]}, {"id": 2, "callFrame": {"functionName": "(idle)"}}]
        diff = self.diff(CPU.read_bytes(), json.dumps({"nodes": nodes, "samples": [2] * 500}))
        self.assertEqual((diff["headline"].partition(";")[0], diff["findings"]), ("Inconclusive: head did no work", []))

    def test_a_run_without_the_metric_is_named(self):
        self.write("a", dump(a=8))
        self.assertIn("orders.cpuprofile` had nothing", " ".join(self.json("diff", "--base", "a", CPU, "--head", "a", "--metric", "leaked")["remarks"]))


class EmptyHeaps(CommandTest):
    LEAKS = [(["main", "serve", "cache_put"], 600_000_000), (["main", "log_line"], 300_000_000)]

    def test_freeing_everything_is_an_improvement(self):
        for form in forms.jemalloc, forms.gperftools, forms.heapprofile:
            with self.subTest(form.__name__):
                self.write("full", form(self.LEAKS))
                self.write("empty", form([]))
                diff = self.json("diff", "full", "empty", "--fail-over", "5%")
                self.assertEqual((diff["verdict"], diff["head"]["total"]), ("improvement", 0))
                self.assertIn("check that the profiler was active", str(diff["advice"]))
                self.assertEqual(self.json("diff", "empty", "full", "--fail-over", "5%", code=1)["verdict"], "regression")
                self.assertEqual(self.json("diff", "empty", "empty")["verdict"], "unchanged")
                self.assertIn("check that", self.refused("empty"))

    def test_the_sites_are_named_and_every_output_is_written(self):
        self.write("full", forms.jemalloc(self.LEAKS))
        self.write("empty", forms.jemalloc([]))
        self.run_program("diff", "empty", "empty", *forms.EVERY_OUTPUT)
        self.run_program("diff", "full", "empty", *forms.EVERY_OUTPUT)
        for sides in ["full", "empty"], ["out.html"], ["full", "out.html"], ["full", "out.pb.gz"]:
            with self.subTest(sides):
                found = [(one["name"], one["status"]) for one in self.json("diff", *sides)["findings"]]
                self.assertEqual(found, [("cache_put", "removed"), ("log_line", "removed")])

    def test_a_dump_that_lost_its_stacks_is_not_empty(self):
        self.write("full", forms.jemalloc(self.LEAKS))
        for text in "heap_v2/1\n  t*: 0: 0 [0: 0]\n", "heap profile: 10: 1000 [20: 2000] @ heap/200\n":
            self.assertRegex(self.refused("diff", "full", self.write("cut", text)), "ends before its memory map|damaged")
