"""heaptrack dumps: stored recordings with heaptrack_print's figures, and written ones for each rule."""

import gzip
import random

from heap_support import MIB, Dump, messages, self_costs
from support import DATA, CommandTest, function, totals

STORED = DATA / "heaptrack"


class Recordings(CommandTest):
    def test_figures_are_those_of_heaptrack_print(self):
        for name, wanted in {"cpp.zst": (10598, 5302, 4182896, 106096), "cpp.gz": (25739, 6176, 4182896, 406096),
                             "nim.zst": (15897, 1711, 269310, 124096)}.items():
            with self.subTest(name):
                report = self.json(STORED / name)
                found = totals(report)
                self.assertEqual(tuple(found[m] for m in ("allocations", "temporary", "peak", "leaked")), wanted)
                self.assertEqual(report["warnings"], [])

    def test_operator_new_gives_its_cost_to_its_caller(self):
        report = self.json(STORED / "cpp.zst")
        self.assertEqual(function(report, "build_peak")["self"]["peak"], 4000000)
        self.assertEqual([row for row in report["functions"] if row["name"].startswith("operator new")], [])

    def test_peak_is_shown_first(self):
        self.assertEqual(sum(self.stacks(STORED / "cpp.zst").values()), 4182896)

    def test_raw_file_is_refused_with_the_command(self):
        self.assertRegex(self.refused(STORED / "cpp.raw.zst"), r"cpp\.raw\.zst:\d+: .*raw.*heaptrack --interpret")

    def test_compressed_file_cut_anywhere(self):
        whole = (STORED / "cpp.gz").read_bytes()
        counts = []
        for size in (len(whole) // 3, len(whole) // 2, len(whole) - 100):
            report = self.json(self.write("cut.gz", whole[:size]))
            self.assertIn("still allocated", messages(report, "warnings"))
            counts.append(totals(report)["allocations"])
        self.assertTrue(0 < counts[0] < counts[1] < counts[2] < 25739, counts)

    def test_file_copied_too_early(self):
        for content in (b"", gzip.compress(b"v 10400 3\n")[:10], b"v 10400 3\nX ./server\n"):
            self.assertIn("flushed", self.refused(self.write("heaptrack.server.7.gz", content)))


class Counting(CommandTest):
    def read(self, text, *args):
        return self.json(*args, stdin=text)

    def test_many_stacks_on_any_number_of_threads(self):
        dump = Dump()
        for outer in range(400):
            for inner in range(400):
                dump.allocate(f"o{outer};i{inner}", 1 + inner)
        path = self.write("many.gz", gzip.compress(dump.finished().encode(), 1))
        wanted = {f"o{outer};i{inner}": 1 + inner for outer in range(400) for inner in range(400)}
        for jobs in "1", "4":
            self.assertTrue(self.stacks(path, "--jobs", jobs) == wanted)

    def test_agrees_with_a_plain_simulation(self):
        rng = random.Random(4)
        dump, live, last = Dump(), [], None
        wanted = {metric: {} for metric in ("allocations", "temporary", "allocated", "peak", "leaked")}

        def charge(metric, name, amount):
            wanted[metric][name] = wanted[metric].get(name, 0) + amount

        for step in range(30000):
            if live and rng.random() < (0.45 if step < 20000 else 0.55):
                block = live.pop(rng.choice([-1, rng.randrange(len(live))]))
                dump.free(f"main;{block[0]}", block[1])
                charge("leaked", block[0], -block[1])
                charge("temporary", block[0], block == last)
                last = None
            else:
                last = (f"f{rng.randrange(9)}", rng.randrange(1, 700))
                live.append(last)
                dump.allocate(f"main;{last[0]}", last[1])
                for metric, amount in ("allocations", 1), ("allocated", last[1]), ("leaked", last[1]):
                    charge(metric, last[0], amount)
                if sum(wanted["leaked"].values()) > sum(wanted["peak"].values()):
                    wanted["peak"] = dict(wanted["leaked"])
        # Lines that end in CRLF are read by other code.
        for text in dump.finished(), dump.finished().replace("\n", "\r\n"):
            report = self.read(text)
            self.assertEqual({metric: self_costs(report, metric) for metric in wanted}, wanted)

    def test_peak_is_the_first_moment_at_the_maximum(self):
        dump = Dump().allocate("a", 100).free("a", 100).allocate("b", 100)
        self.assertEqual(self_costs(self.read(dump.finished()), "peak"), {"a": 100})

    def test_older_file_versions(self):
        for version in 1, 2:
            dump = Dump(version).allocate("main;add item", 16, 2)
            self.assertEqual(self.stacks(stdin=dump.finished()), {"main;add item": 32})
        pointers = "v 10000\nX ./a\ns a\ns main\ni 1 1 2\nt 1 0\n+ 10 1 a0\n+ 20 1 b0\n- b0\n- c0\n+ 8 1 b0\n- a0\n"
        self.assertEqual(totals(self.read(pointers)),
                         {"allocations": 3, "temporary": 1, "allocated": 56, "peak": 48, "leaked": 8})

    def test_inlined_frames_run_outermost_first(self):
        text = "v 10400 2\ns app\ns inner\ns a.c\ns middle\ns outer\ni 1 1 2 3 1 4 3 2 5 3 3\nt 1 0\na 8 1\n+ 0\n"
        self.assertEqual(self.stacks(stdin=text), {"outer;middle;inner": 8})

    def test_half_a_last_line_is_not_read(self):
        dump = Dump()
        for size in range(1, 20):
            dump.allocate("main", size)
        report = self.read(dump.running() + "- 1")
        self.assertEqual(totals(report)["leaked"], 190)
        self.assertIn("still allocated", messages(report, "warnings"))

    def test_command_line_may_hold_line_breaks_and_stays_private(self):
        text = Dump(command="python3 -c import os\ni = 'secret'\nprint(i)").allocate("main", 8).finished()
        report = self.read(text)
        self.assertEqual(report["warnings"], [])
        self.assertNotIn("secret", str(report))

    def test_advice_when_most_memory_is_not_tracked(self):
        small, large = (Dump().allocate("main", size).add("R 20000").finished() for size in (1000, 300 * MIB))
        self.assertIn("-d:useMalloc", messages(self.read(small), "advice"))
        self.assertNotIn("-d:useMalloc", messages(self.read(large), "advice"))


class Malformed(CommandTest):
    def with_line(self, line):
        dump = Dump().allocate("main;a", 100).allocate("main;b", 10).free("main;b", 10).add(line)
        return len(dump.lines), self.write("bad", dump.allocate("main;a", 100, 9).finished())

    def test_bad_events_are_skipped_with_a_warning(self):
        for line, cause in {"- 2": "without its allocation", "+ ff": "out of range", "- 3": "out of range",
                            "+ 1g": "damaged", "+": "damaged", "+ 1 1": "damaged", "c x": "damaged",
                            "+ 10000000000000001": "damaged", "hello": "not heaptrack's"}.items():
            with self.subTest(line):
                number, path = self.with_line(line)
                report = self.json(path)
                self.assertEqual(self_costs(report, "leaked"), {"a": 1000})
                self.assertEqual([warning["line"] for warning in report["warnings"]], [number])
                self.assertIn(cause, messages(report, "warnings"))

    def test_bad_definitions_are_errors(self):
        for line, cause in {"t 99 0": "ip 99", "t 1 99": "trace 99", "t 1 5": "trace 5", "t 1": "t IP PARENT",
                            "a 8 99": "trace 99", "i 1 1 99": "string 99", "+ 3": "entry 3", "s zz x": "s LENGTH",
                            "a ffffffffffffffff 1": "this large", "v 10400 3": "second dump"}.items():
            with self.subTest(line):
                number, path = self.with_line(line)
                self.assertRegex(self.refused(path), f"bad:{number}: .*{cause}")

    def test_the_first_fault_is_named_on_any_number_of_threads(self):
        dump = Dump().allocate("main", 8).add("+ 0\n- 0\n" * 150000 + "t 99 0")
        text = dump.add("+ 0\n- 0\n" * 200000).finished()
        packed = bytearray(gzip.compress(text.encode()))
        packed[-6] ^= 1  # in the checksum
        path, number = self.write("bad.gz", bytes(packed)), text.split("\n").index("t 99 0") + 1
        for jobs in "1", "2", "2", "2", "4", "4":
            self.assertRegex(self.refused(path, "--jobs", jobs), f"bad.gz:{number}: ip 99")

    def test_missing_header(self):
        text = Dump().allocate("main", 8, 5).finished().split("\n", 1)[1]
        self.assertIn("header is missing", self.refused(stdin=text))

    def test_newer_version(self):
        self.assertIn("version 4", self.refused(stdin=Dump(4).allocate("main", 8).finished()))

    def test_log_lines_above(self):
        report = self.json(stdin="starting application\n" + Dump().allocate("main", 8).finished())
        self.assertEqual(totals(report)["leaked"], 8)
        self.assertIn("above the header", messages(report, "warnings"))


class Suppressions(CommandTest):
    def leaks(self, *args):
        dump = Dump().add("S leak:^embed*ed$")
        for stack in "main;tzset_internal;a", "main;embedded;b", "main;listed;c", "main;d":
            dump.allocate(stack, 10)
        report = self.json(*args, stdin=dump.finished())
        self.assertEqual(totals(report)["peak"], 40)
        return "".join(sorted(self_costs(report, "leaked"))), messages(report, "advice")

    def test_built_in_and_embedded(self):
        leaks, advice = self.leaks()
        self.assertEqual(leaks, "cd")
        self.assertIn("20 B", advice)
        self.assertEqual(self.leaks("--no-suppressions")[0], "abcd")

    def test_embedded_with_its_length(self):
        self.assertEqual(totals(self.json(STORED / "cpp-suppressions.zst"))["leaked"], 6096)

    def test_file(self):
        path = self.write("leaks.supp", "\ufeff# known\r\n\r\n  leak:list \r\nrace:main\r\n")
        leaks, advice = self.leaks("--suppressions", path)
        self.assertEqual(leaks, "d")
        self.assertIn("ignored 1 line", advice)
        self.assertEqual(self.leaks("--suppressions", path, "--no-suppressions")[0], "abd")
        self.assertEqual(self.leaks("--suppressions", self.write("module.supp", "leak:/opt/server"))[0], "")

    def test_file_past_the_limit(self):
        path = self.write("huge.supp", "#" * (16 * MIB + 1))
        self.assertIn("at most 16 MiB", self.refused("--suppressions", path, STORED / "cpp.zst"))

    def test_missing_file(self):
        self.assertIn("absent.supp", self.refused("--suppressions", "absent.supp", STORED / "cpp.zst"))


class Growth(CommandTest):
    def test_only_what_keeps_growing(self):
        dump, vector = Dump(), 1024
        dump.allocate("main;doubling", vector)
        for tick in range(1, 6001):
            dump.allocate("main;steady", 100)
            dump.allocate("main;warm_up", 1000, tick < 1000).allocate("main;cache", 1000, tick < 2200)
            dump.allocate("main;once", MIB, tick == 3000)
            dump.allocate("main;batch", 5000).free("main;batch", 5000, 170 * (tick % 170 == 0))
            if tick % 60 == 0:
                dump.allocate(f"main;route{tick};recursive", 600)
            if tick * 50 > vector:
                dump.allocate("main;doubling", 2 * vector).free("main;doubling", vector)
                vector *= 2
            dump.clock(10 * tick)
        for tick in range(6001, 6301):
            dump.free("main;steady", 100, 20).clock(10 * tick)
        report = self.json(stdin=dump.finished())
        growth = self_costs(report, "growth")
        self.assertEqual(set(growth), {"steady", "doubling", "recursive"})
        self.assertAlmostEqual(growth["steady"], 600000, delta=12000)
        self.assertAlmostEqual(growth["recursive"], 60000, delta=3000)
        self.assertNotIn("steady", self_costs(report, "leaked"))

    def test_none_from_a_short_run(self):
        dump = Dump()
        for tick in range(1, 50):
            dump.allocate("main", 100).clock(10 * tick)
        self.assertNotIn("growth", totals(self.json(stdin=dump.finished())))


class CommonTime(CommandTest):
    def server(self, name, seconds, size=1000):
        """The resident size stands for all that differs between two real runs."""
        dump = Dump().add(f"R {ord(name[0]):x}")
        for tick in range(1, seconds * 10 + 1):
            dump.allocate("main;handle", size).clock(100 * tick)
        return self.write(name, dump.running())

    def compare(self, *args, **options):
        diff = self.json("diff", "--metric", "leaked", *args, **options)
        return diff["base"]["total"], diff["head"]["total"], messages(diff, "advice")

    def test_longer_dump_is_shortened(self):
        short, long = self.server("a", 10), self.server("b", 30, 2000)
        self.assertEqual(self.compare(short, long)[:2], (100000, 200000))
        base, head, advice = self.compare(long, short)
        self.assertEqual((base, head), (200000, 100000))
        self.assertIn("first 10", advice)
        self.assertEqual(self.compare(short, long, "--whole-dumps")[:2], (100000, 600000))

    def test_two_copies_of_one_recording_are_compared_whole(self):
        base, head, advice = self.compare(self.server("a1", 10), self.server("a2", 30))
        self.assertEqual((base, head), (100000, 300000))
        self.assertIn("one recording", advice)

    def test_dump_that_ends_before_the_first_clock(self):
        early = self.write("early", Dump().allocate("main;start", 10).running())
        base, head, advice = self.compare(early, self.server("b", 30))
        self.assertEqual((base, head), (10, 300000))
        self.assertIn("share no time", advice)

    def test_stored_report(self):
        short, long = self.server("a", 10), self.server("b", 30)
        self.run_program(short, "-o", "short.html")
        self.run_program(long, "-o", "long.html")
        self.assertEqual(self.compare("short.html", long)[:2], (100000, 100000))
        diff = self.json("diff", short, "long.html", "--metric", "leaked")
        self.assertEqual(diff["verdict"], "inconclusive")
        self.assertIn("--whole-dumps", diff["headline"])
        self.assertNotIn("compared over", messages(diff, "advice"))
        self.run_program("diff", short, "long.html", "-o", "diff.html")
        self.assertEqual(self.json("diff", "diff.html")["verdict"], "inconclusive")

    def test_a_stored_copy_of_one_recording(self):
        self.run_program(self.server("a1", 10), "-o", "early.html")
        self.assertEqual(self.compare("early.html", self.server("a2", 30))[:2], (100000, 300000))

    def test_only_the_longer_dump_has_to_be_a_file(self):
        short, long = self.server("a", 10), self.server("b", 30)
        self.assertEqual(self.compare(long, "-", stdin=short.read_bytes())[:2], (100000, 100000))
        self.assertEqual(self.json("diff", short, "-", stdin=long.read_bytes())["verdict"], "inconclusive")
