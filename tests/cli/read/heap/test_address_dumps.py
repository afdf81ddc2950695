"""jemalloc and gperftools dumps, as far as they can be read without the recorded program."""

import os

from heap_support import messages, self_costs
from support import DATA, CommandTest, totals

SAMPLED = DATA / "jemalloc" / "pool-sampled.heap"
SYMBOLIZED = DATA / "jemalloc" / "pool-sampled-symbolized.heap"
GPERFTOOLS = DATA / "gperftools" / "pool.0001.heap"


def memory_map(path="/absent/app"):
    return f"MAPPED_LIBRARIES:\n1000-2000 r-xp 00004000 00:00 7  {path}\n"


class Jemalloc(CommandTest):
    def test_unsampled_as_jeprof_does(self):
        for path in SAMPLED, SYMBOLIZED:
            report = self.json(path)
            self.assertEqual(totals(report), {"inuse_objects": 2331, "inuse_space": 5580730})
            self.assertEqual(report["warnings"], [])

    def test_symbolized_names_without_the_allocator(self):
        costs = self_costs(self.json(SYMBOLIZED), "inuse_space")
        self.assertAlmostEqual(costs["xalloc"], 4914149, delta=3)
        self.assertEqual([name for name in costs if "malloc" in name], [])

    def test_symbols_alone(self):
        self.assertIn("append the dump", self.refused(stdin=SYMBOLIZED.read_text().split("heap_v2")[0]))

    def test_inlined_chains(self):
        text = ("--- symbol\nbinary=a\n0x10 je_prof_backtrace\n0x1f operator new(unsigned long)\n"
                "0x2f outer<00000000000000aa>--It::operator----inner<00000000000000bb>\n---\n--- heap\n"
                "heap_v2/1\n@ 0x10 0x20 0x30\n  t*: 1: 64 [0: 0]\nMAPPED_LIBRARIES:\n")
        self.assertEqual(self.stacks(stdin=text), {"outer;It::operator--;inner": 64})

    def test_missing_program_gives_offsets_and_advice(self):
        report = self.json(SAMPLED, "--sysroot", self.dir)
        self.assertAlmostEqual(self_costs(report, "inuse_space")["pool+0x1167"], 4914149, delta=3)
        self.assertRegex(messages(report, "advice"), "/opt/app/pool.*--binary")

    def test_paths_that_are_no_regular_elf_file(self):
        os.mkfifo(self.dir / "fifo")
        for path in self.dir / "fifo", self.dir, self.write("text", "\x7fELF" + "x" * 200):
            text = "heap_v2/1\n@ 0x1011\n  t*: 1: 8 [0: 0]\n" + memory_map(path)
            self.assertEqual(self.stacks(stdin=text), {f"{path.name}+0x4010": 8})

    def test_half_a_path_is_not_believed(self):
        report = self.json(stdin="heap_v2/1\n@ 0x1011\n  t*: 1: 8 [0: 0]\n" + memory_map()[:-2])
        self.assertEqual(self_costs(report, "inuse_space"), {"0x1011": 8})
        self.assertIn("inside its memory map", messages(report, "warnings"))

    def test_damage(self):
        good = "@ 0x1011\n  t*: 1: 8 [0: 0]\n"
        for lines, cause in {"@ 0x1021\n": "no counts", "@ 0x10zz\n  t*: 1: 5 [0: 0]\n": "other than addresses",
                             "  t*: 1: 5 [0: 0]\n": "no stack", "oops\n": "not jemalloc's"}.items():
            report = self.json(stdin=f"heap_v2/1\n{good}{lines}{good}{memory_map()}")
            self.assertEqual(totals(report)["inuse_space"], 16)
            self.assertIn(cause, messages(report, "warnings"))
        self.assertIn("header is missing", self.refused(stdin=good + memory_map()))
        self.assertIn("sampling rate", self.refused(stdin=f"heap_v2/x\n{good}"))
        self.assertIn("no stack", self.refused(stdin="heap_v2/1\n  t*: 0: 0 [0: 0]\n" + memory_map()))
        self.assertIn("before its memory map", messages(self.json(stdin=f"heap_v2/1\n{good}@ 0x10"), "warnings"))


class Gperftools(CommandTest):
    def test_recording(self):
        report = self.json(GPERFTOOLS)
        self.assertEqual(totals(report), {"alloc_objects": 4605, "alloc_space": 22044160, "inuse_objects": 2605,
                                          "inuse_space": 5660160})
        self.assertEqual(report["warnings"], [])

    def test_sampled(self):
        text = "heap profile: 10: 1000 [10: 1000] @ heap_v2/100\n10: 1000 [10: 1000] @ 0x1011\n" + memory_map()
        # Each block is sampled with probability 1 - 1/e.
        self.assertEqual(totals(self.json(stdin=text)), {"inuse_objects": 15, "inuse_space": 1581})

    def test_go_names_its_own_frames(self):
        text = ("heap profile: 10: 1000 [20: 2000] @ heap/200\n10: 1000 [20: 2000] @ 0x11 0x21 0x31\n"
                "#\t0x20\tmain.(*T).fill+0x44\t\t/src/main.go:12\n#\t0x30\tmain.main+0x1c\t/src/main.go:30\n\n"
                "# runtime.MemStats\n# Alloc = 1\n")
        self.assertEqual(self.stacks(stdin=text), {"main.main;main.(*T).fill": 1581})
        self.assertEqual(self.json(stdin=text)["warnings"], [])

    def test_stacks_that_fall_short_of_the_header(self):
        text = "heap profile: 2: 16 [2: 16] @ heapprofile\n1: 8 [1: 8] @ 0x1011\n" + memory_map()
        self.assertIn("some are missing", messages(self.json(stdin=text), "warnings"))

    def test_missing_header(self):
        self.assertIn("header is missing", self.refused(stdin=GPERFTOOLS.read_text().split("\n", 1)[1]))
