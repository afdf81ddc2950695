"""massif and DHAT: stored recordings with Valgrind's own figures, and written ones for each rule."""

import json

from heap_support import messages, self_costs
from support import DATA, CommandTest, function, totals

MASSIF = DATA / "massif" / "store.massif"
DHAT = DATA / "dhat" / "store.dhat.json"


def massif(*snapshots, unit="i"):
    """Each snapshot is (kind, bytes, the lines under the root)."""
    text = f"desc: (none)\ncmd: ./a\ntime_unit: {unit}\n"
    for number, (kind, size, lines) in enumerate(snapshots):
        text += f"#---\nsnapshot={number}\n#---\ntime={number * 1000}\nmem_heap_B={size}\nheap_tree={kind}\n"
        if kind != "empty":
            children = sum(line[1] != " " for line in lines)
            text += "".join(f"{line}\n" for line in [f"n{children}: {size} (heap allocation functions)", *lines])
    return text


def dhat(points, frames, **fields):
    return json.dumps({"dhatFileVersion": 2, "mode": "heap", **fields, "pps": points, "ftbl": ["[root]", *frames]})


class Massif(CommandTest):
    def test_recording(self):
        report = self.json(MASSIF)
        self.assertEqual(totals(report), {"peak": 4182896})
        self.assertEqual(self_costs(report, "peak")["build_peak"], 4000000)
        self.assertEqual(self_costs(report, "peak")["[below massif's threshold]"], 10192)
        self.assertEqual(function(report, "main")["total"]["peak"], 4100000)
        self.assertEqual(report["warnings"], [])

    def test_a_node_weighs_what_its_callers_leave(self):
        text = massif(("peak", 100, [" n2: 100 0x1: f(int) (my (old) dir/a.c:3)", "  n0: 60 0x2: main (in /a b/c)",
                                     "  n0: 30 0x3: ??? (in /lib/libz.so)"]))
        self.assertEqual(self.stacks(stdin=text), {"main;f": 60, "[libz.so];f": 30, "f": 10})

    def test_program_that_never_frees(self):
        report = self.json(stdin=massif(("detailed", 10, [" n0: 10 0x1: f (a.c:1)"]),
                                        ("detailed", 20, [" n0: 20 0x1: f (a.c:1)"]), ("empty", 30, [])))
        self.assertEqual(totals(report), {"peak": 20})
        self.assertIn("largest snapshot with a tree", messages(report, "advice"))

    def test_growth_needs_a_clock_that_tells_time(self):
        snapshots = [("detailed", 500 + 100 * i, [" n0: 500 0x1: flat (a.c:1)", f" n0: {100 * i} 0x2: grows (a.c:2)"])
                     for i in range(61)]
        self.assertEqual(self_costs(self.json(stdin=massif(*snapshots, unit="ms")), "growth"), {"grows": 6000})
        self.assertNotIn("growth", totals(self.json(stdin=massif(*snapshots))))

    def test_cut_inside_a_tree(self):
        text = MASSIF.read_text()
        report = self.json(stdin=text[:text.index("n1: 100000", text.index("heap_tree=peak")) + 7])
        self.assertIn("ends inside a snapshot", messages(report, "warnings"))
        self.assertIn("largest snapshot with a tree", messages(report, "advice"))

    def test_cut_between_snapshots(self):
        text = MASSIF.read_text()
        report = self.json(stdin=text[:text.rindex("snapshot=") - 4])
        self.assertIn("ends inside a snapshot", messages(report, "warnings"))

    def test_damaged_trees(self):
        for lines, cause in (([" n0: 101 0x1: f (a.c:1)"], "does not fit"), ([" n0: many"], "nCHILDREN"),
                             ([" n1: 50 0x1: f (a.c:1)", " n0: 50 0x2: g (a.c:1)"], "does not fit")):
            self.assertRegex(self.refused(self.write("m", massif(("peak", 100, lines)))), rf"m:1\d: .*{cause}")
        self.assertIn("--detailed-freq", self.refused(stdin=massif(("empty", 100, []))))


class Dhat(CommandTest):
    def test_recording(self):
        report = self.json(DHAT)
        self.assertEqual(totals(report),
                         {"allocations": 10598, "allocated": 5447356, "peak": 4182896, "leaked": 106096})
        self.assertEqual(self_costs(report, "leaked"), {"leak_buffers": 100000, "build_tree": 6096})
        self.assertEqual(self_costs(report, "peak")["build_peak"], 4000000)

    def test_suppressions(self):
        report = self.json(DHAT, "--suppressions", self.write("s", "leak:leak_*\n"))
        self.assertEqual(self_costs(report, "leaked"), {"build_tree": 6096})

    def test_rust_crate(self):
        frames = ["0x1: <dhat::Alloc as core::alloc::global::GlobalAlloc>::alloc (src/lib.rs:1176:9)",
                  "0x2: app::load (src/main.rs:12:5)", "0x3: main (???:0:0)"]
        text = dhat([{"tb": 8, "tbk": 1, "gb": 8, "eb": 0, "fs": [1, 2, 3]}], frames, mode="rust-heap")
        self.assertEqual(self.stacks(stdin=text), {"main;app::load": 8})
        self.assertEqual(function(self.json(stdin=text), "app::load")["file"], "src/main.rs")

    def test_modes_that_count_no_heap(self):
        for mode, wanted in ("copy", {"copies": 2, "copied": 8}), ("ad-hoc", {"events": 2, "units": 8}):
            text = dhat([{"tb": 8, "tbk": 2, "fs": [1]}], ["0x1: f (a.c:1)"], mode=mode, bklt=False)
            self.assertEqual(totals(self.json(stdin=text)), wanted)

    def test_damage(self):
        self.assertIn("ftbl", self.refused(stdin=dhat([{"tb": 8, "tbk": 1, "fs": [2]}], ["0x1: f (a.c:1)"])))
        self.assertIn("version 2", self.refused(stdin=dhat([], [], dhatFileVersion=9)))
        self.assertIn("recorded nothing", self.refused(stdin=dhat([], [])))
        self.assertRegex(self.refused(self.write("cut", DHAT.read_bytes()[:9000])), r"cut:\d+: ")
