"""Reading and writing pprof. Go's own pprof is the judge of what we write."""

import gzip
import re
import subprocess

from support import DATA, CommandTest, function, totals

GO_CPU = DATA / "pprof" / "go-cpu.pb.gz"
GO_HEAP = DATA / "pprof" / "go-heap.pb.gz"
ORDERS = DATA / "cpuprofile" / "orders.cpuprofile"


def varint(number):
    number %= 2**64
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """Each field is (number, value). A value is a number or bytes."""
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


STRINGS = ["", "a", "b", "count", "main", "work", "inlined", "pprof::base", "true", "/lib/libx.so", "_ZN2ns1fEi"]
TYPES = [(1, message((1, 1), (2, 3))), (1, message((1, 2), (2, 3)))]
TABLES = [
    (3, message((1, 5), (2, 0x1000), (4, 0x200), (5, 9))),
    (4, message((1, 100), (4, message((1, 10))))),
    (4, message((1, 2**40), (4, message((1, 30))), (4, message((1, 20))))),
    (4, message((1, 7), (2, 5), (3, 0x1010))),
    (4, message((1, 8), (4, message((1, 40))))),
    *[(5, message((1, number), (2, name))) for number, name in ((10, 4), (20, 5), (30, 6), (40, 10))],
    *[(6, text.encode()) for text in STRINGS],
]


def sample(locations, values, *more):
    return (2, message(*[(1, number) for number in locations], (2, b"".join(map(varint, values))), *more))


def profile(*fields):
    return message(*TYPES, *fields, *TABLES)


def costs(report):
    return sorted((row["name"], sorted(row["self"].items()), sorted(row["total"].items()))
                  for row in report["functions"])


def typed(types, rows, period=None):
    """A profile of `main`, `work` and `inlined`. `types` are "name/unit", and `period` is (type, number)."""
    texts = [part for spelling in [*types, *(period or ())[:1]] for part in spelling.split("/")]
    pairs = [message((1, len(STRINGS) + i), (2, len(STRINGS) + i + 1)) for i in range(0, len(texts), 2)]
    return message(*[(1, pair) for pair in pairs[:len(types)]], *[sample(*row) for row in rows], *TABLES,
                   *[(6, text.encode()) for text in texts], *([(11, pairs[-1]), (12, period[1])] if period else []))


STACKS = [[100], [2**40, 100], [7, 100], [8, 100]]


class PprofFactsTest(CommandTest):
    def counts(self, *args):
        return [metric["samples"] for metric in self.json(stdin=typed(*args))["metrics"]]

    def test_a_period_counts_only_if_it_can_be_one(self):
        rows = [(stack, [ticks * 10_000]) for stack, ticks in zip(STACKS, (3, 5, 8, 1))]
        self.assertEqual(self.counts(["wall/microseconds"], rows, ("wall/microseconds", 10_000)), [17])
        self.assertEqual(self.counts(["wall/microseconds"], rows, ("wall/nanoseconds", 10_000_000)), [17])
        self.assertIn(self.counts(["wall/microseconds"], rows, ("wall/microseconds", 1)), ([None], [17]))

    def test_records_that_repeat_a_stack_are_single_samples(self):
        rows = [(STACKS[i % 2], [10_000_000 + i]) for i in range(30)]
        self.assertEqual(self.counts(["wall/nanoseconds"], rows), [30])
        self.assertEqual(self.counts(["wall/nanoseconds"], rows[:2]), [None])

    def test_scaled_contentions(self):
        types, period = ["contentions/count", "delay/nanoseconds"], ("contentions/count", 1)
        for rate in (1, 100):
            rows = [(stack, [events * rate, 12345]) for stack, events in zip(STACKS, (9, 9, 8, 4))]
            self.assertEqual(self.counts(types, rows, period), [30, 30])

    def test_units_of_one_dimension_add_up_in_any_order(self):
        coarse = self.write("a.pb", typed(["wall/milliseconds"], [([100], [3])]))
        fine = self.write("b.pb", typed(["wall/microseconds"], [([100], [500])]))
        self.run_program(coarse, "-o", report := coarse.with_suffix(".html"))
        for files in [(coarse, fine), (fine, coarse), (fine, report)]:
            self.assertEqual([(m["unit"], m["total"]) for m in self.json(*files)["metrics"]], [("microseconds", 3500)])
        self.assertEqual(self.json("diff", coarse, fine)["base"]["total"], 3000)

    def test_long_units_and_capitals_add_up(self):
        files = [self.write(f"{unit}.pb", typed([f"wall/{unit}"], [([100], [2])])) for unit in ("hours", "minutes", "Seconds")]
        self.assertEqual([(m["unit"], m["total"]) for m in self.json(*files)["metrics"]], [("Seconds", 7322)])

    def test_a_change_of_the_heap_keeps_both_directions(self):
        data = typed(["inuse_objects/count", "inuse_space/bytes"], [(STACKS[0], [2, 64]), (STACKS[1], [-1, -16])])
        self.assertEqual(totals(self.json(stdin=data)), {"inuse_objects": 2, "inuse_objects_lost": 1,
                                                         "inuse_space": 64, "inuse_space_lost": 16})

    def test_a_dangling_reference_costs_little(self):
        good = [sample([100], [1, 1])] * 2
        report = self.json(stdin=profile(*good, sample([9], [1, 1])))
        self.assertEqual(totals(report)["b"], 2)
        self.assertIn("left out 1 of its 3", report["warnings"][0]["message"])
        nameless = profile(*good, sample([1, 100], [1, 1]), (4, message((1, 1), (4, message((1, 9))))))
        self.assertEqual(self.stacks(stdin=nameless), {"main": 2, "main;[unknown]": 1})
        self.assertIn("shown as unknown", self.json(stdin=nameless)["warnings"][0]["message"])

    def test_a_missing_string_costs_only_what_it_names(self):
        good = [sample([100], [1, 1])] * 2
        mapped = [(3, message((1, 6), (5, 99))), (4, message((1, 1), (2, 6), (4, message((1, 10)))))]
        for fields in ([sample([100], [0, 0], (3, message((1, 99))))], mapped, [(13, 99)], [(14, 99)], [(11, message((1, 99)))]):
            with self.subTest(fields):
                report = self.json(stdin=profile(*good, *fields))
                self.assertEqual(totals(report)["b"], 2)
                self.assertIn("a string that is not there", report["warnings"][0]["message"])

    def test_a_lone_type_that_can_fall_keeps_both_directions(self):
        for name, unit in ("inuse_space", "bytes"), ("goroutine", "count"):
            report = self.json(stdin=typed([f"{name}/{unit}"], [([100], [2]), ([8, 100], [-1])]))
            self.assertEqual(totals(report), {f"{name}": 2, f"{name}_lost": 1})

    def test_functions_without_ids_go_by_their_locations(self):
        tables = [(4, message((1, number), (4, message((1, number))))) for number in (7, 9)]
        tables += [(5, message((2, name))) for name in (4, 5)] + [(6, text.encode()) for text in STRINGS]
        self.assertEqual(self.stacks(stdin=message(*TYPES, sample([9, 7], [1, 3]), *tables)), {"main;work": 3})

    def test_lines_are_kept_without_splitting_a_function(self):
        self.assertGreater(sum("main.fib:" in stack.split(";")[-1] for stack in self.stacks(GO_CPU, "--srcline")),
                           sum(stack.endswith("main.fib") for stack in self.stacks(GO_CPU)))


class ReadPprofTest(CommandTest):
    def test_go_cpu(self):
        report = self.json(GO_CPU)
        self.assertEqual(report["captures"][0]["format"], "pprof")
        self.assertEqual(totals(report), {"samples": 144, "cpu": 1_440_000_000})
        self.assertEqual(function(report, "main.fib")["self"]["cpu"], 350_000_000)
        self.assertEqual(function(report, "main.mix")["total"]["cpu"], 350_000_000)

    def test_go_heap(self):
        self.assertEqual(totals(self.json(GO_HEAP)), {"alloc_objects": 1271731, "alloc_space": 207852650,
                                                      "inuse_objects": 98, "inuse_space": 10273629})

    def test_sample_counts_are_recovered(self):
        counts = {m["name"]: m["samples"] for path in (GO_CPU, GO_HEAP) for m in self.json(path)["metrics"]}
        self.assertEqual(counts["cpu"], 144)
        self.assertEqual(counts["alloc_objects"], counts["alloc_space"])
        self.assertTrue(0 < counts["alloc_space"] < 1271731 / 100)

    def test_the_default_is_the_named_type_or_else_the_last(self):
        one = sample([2**40, 100], [1, 2])
        self.assertEqual(self.stacks(stdin=profile(one)), {"main;work;inlined": 2})
        self.assertEqual(self.stacks(stdin=profile(one, (14, 1))), {"main;work;inlined": 1})

    def test_any_order_and_unknown_fields(self):
        unknown = varint(99 << 3 | 1) + bytes(8) + varint(98 << 3 | 5) + bytes(4)
        data = message(*TABLES, sample([100], [1, 2], (77, b"x")), *TYPES) + unknown
        self.assertEqual(self.stacks(stdin=data), {"main": 2})

    def test_recognised_when_samples_fill_the_head(self):
        data = message(*[sample([100], [1, 1])] * 50_000, *TYPES, *TABLES)
        self.assertEqual(self.stacks(stdin=data), {"main": 50_000})

    def test_addresses_and_mangled_names(self):
        data = profile(sample([7, 8], [1, 1]))
        self.assertEqual(sorted(row["name"] for row in self.json(stdin=data)["functions"]), ["[libx.so]", "ns::f"])

    def test_a_file_of_addresses_gets_advice(self):
        bare = [(4, message((1, number), (2, 5))) for number in range(200, 210)]
        advice = self.json(stdin=profile(sample([200], [1, 1]), *bare))["advice"]
        self.assertTrue(any("pprof -proto PROGRAM" in item["message"] for item in advice))

    def test_a_small_file_cannot_expand_without_end(self):
        bare = [(4, message((1, number), (2, 6))) for number in range(200, 5000)]
        data = profile(sample([100], [1, 1]), (3, message((1, 6), (5, len(STRINGS)))), *bare)
        self.assertIn("limit of 250 times", self.refused(stdin=data + message((6, b"x" * 100_000))))

    def test_a_type_with_negative_values_is_left_out_aloud(self):
        report = self.json(stdin=profile(sample([100], [3, 5]), sample([8], [1, -2])))
        self.assertEqual(totals(report), {"a": 4})
        self.assertIn("sample type b, which has negative values", report["warnings"][0]["message"])
        self.assertIn("flamereport diff", self.refused(stdin=profile(sample([100], [-3, -5]))))

    def test_a_diff_base_file_has_two_sides(self):
        data = profile(sample([100], [3, 5]), sample([100], [-1, -2], (3, message((1, 7), (2, 8)))))
        self.assertEqual(self.stacks(stdin=data), {"main": 5})
        report = self.json("diff", self.write("both.pb", data))
        self.assertEqual((report["base"]["total"], report["head"]["total"]), (2, 5))

    def test_faults_are_refused_with_a_position(self):
        good = sample([100], [1, 1])
        cases = {
            "most samples name a location": profile(sample([9], [1, 1])),
            "most locations name a function": profile(good, *[(4, message((1, 20 + i), (4, message((1, 9)))))
                                                              for i in range(9)]),
            "a second function has the id 10": profile(good, (5, message((1, 10)))),
            "string 99 is used": message((1, message((1, 99))), *TABLES),
            "has 1 values, but there are 2": profile(sample([100], [1])),
            "malformed protobuf": profile(good) + b"\x0f",
            "malformed list": profile((2, message((2, b"\x80")))),
            "field 2 has the wrong type": profile((2, 1)),
            "first string is not empty": profile(good, (6, b"x")),
            "cut short": profile(good)[:-3],
        }
        for cause, data in cases.items():
            with self.subTest(cause):
                self.assertRegex(self.refused(self.write("p.pb", data)), rf"p\.pb: byte \d+: .*{cause}")
        self.assertIn("cut short", self.refused(stdin=GO_CPU.read_bytes()[:2000]))


class WritePprofTest(CommandTest):
    def go_top(self, path, metric, unit):
        """Go's total, and its {function: (self, total)}."""
        text = subprocess.run(["go", "tool", "pprof", "-top", "-nodefraction=0", f"-sample_index={metric}",
                               f"-unit={unit}", path], cwd=self.dir, capture_output=True, text=True, check=True).stdout
        rows = re.findall(r"^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", text, re.M)
        return int(re.search(r"% of (\d+)\S* total", text)[1]), {name: (int(a), int(b)) for a, b, name in rows}

    def test_go_reads_the_same_figures_from_ours_as_from_its_own(self):
        for source, metric, unit in ((GO_CPU, "cpu", "ns"), (GO_CPU, "samples", "count"),
                                     (GO_HEAP, "alloc_space", "B"), (GO_HEAP, "inuse_objects", "count")):
            with self.subTest(metric):
                self.run_program(source, "-o", "ours.pb.gz")
                total, rows = self.go_top("ours.pb.gz", metric, unit)
                self.assertEqual(total, totals(self.json(source))[metric])
                self.assertGreater(len(rows), 3)
                self.assertEqual((total, rows), self.go_top(source, metric, unit))

    def test_go_reads_other_formats_through_us(self):
        self.run_program(ORDERS, "-o", "node.pb.gz")
        total, rows = self.go_top("node.pb.gz", "samples", "count")
        self.assertEqual((total, rows["handleBatch"]), (622, (4, 488)))
        self.run_program("-o", "empty.pb.gz", stdin="a;b 2\n 3\n")
        self.assertEqual(self.go_top("empty.pb.gz", "samples", "count"), (5, {"a": (0, 2), "b": (2, 2)}))

    def test_round_trip(self):
        for source in (GO_CPU, GO_HEAP, DATA / "bpftrace" / "copy.txt"):
            with self.subTest(source.name):
                self.run_program(source, "-o", "out.pb.gz")
                before, after = self.json(source), self.json("out.pb.gz")
                self.assertEqual(*([(m["name"], m["unit"], m["total"]) for m in r["metrics"]] for r in (after, before)))
                self.assertEqual(costs(after), costs(before))

    def test_threads_and_sample_counts_survive(self):
        text = "".join(f"app 7/{tid} 1.00000{tid}: 250 cpu-clock:\n\t10 {name} (/bin/app)\n\n"
                       for tid, name in ((7, "a"), (8, "b"), (8, "b")))
        self.run_program("-o", "out.pb.gz", stdin=text)
        self.assertEqual(totals(self.json("out.pb.gz")), {"samples": 3, "cpu-clock": 750})
        self.assertEqual(self.stacks("out.pb.gz", "--thread", "8"), {"app;b": 500})

    def test_idle_time_stays_idle(self):
        frames = "".join(f"\tffffffff81000010 {name} ([kernel.kallsyms])\n" for name in ("default_idle", "do_idle"))
        text = f"swapper 0/0 1.000000: 750 cpu-clock:\n{frames}\napp 7/7 1.000001: 250 cpu-clock:\n\t10 a (/app)\n\n"
        self.run_program("-o", "out.pb.gz", stdin=text)
        self.assertEqual([metric["idle"] for metric in self.json("out.pb.gz")["metrics"]], [1, 750])

    def test_fractions_of_samples_survive(self):
        self.run_program("-o", "out.pb.gz", stdin="a 0.25\nb 1.5\n")
        self.assertEqual(self.stacks("out.pb.gz"), {"a": 0.25, "b": 1.5})

    def test_a_diff_is_written_as_its_head(self):
        self.run_program("diff", self.write("base", "a 5\ngone 1\n"), self.write("head", "a 7\n"), "-o", "out.pb.gz")
        self.assertEqual(self.stacks("out.pb.gz"), {"a": 7})
        self.assertNotIn(b"gone", gzip.decompress((self.dir / "out.pb.gz").read_bytes()))

    def test_the_bytes_hold_no_time_and_only_utf8(self):
        first, second = (self.run_program("--format", "pprof", stdin=b"a\xff 1\n").stdout for _ in range(2))
        self.assertEqual(first, second)
        self.assertEqual(first[4:8], bytes(4))
        self.assertIn("a\ufffd".encode(), gzip.decompress(first))

    def test_a_total_beyond_63_bits_is_refused(self):
        self.assertIn("63 bits", self.refused("-o", "out.pb.gz", stdin=f"a {2**63}\n"))
        self.assertFalse((self.dir / "out.pb.gz").exists())
