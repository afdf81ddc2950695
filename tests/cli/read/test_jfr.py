"""Flight Recorder files: the JDK's own against its `jfr` tool, and async-profiler's kinds from jfr_writer."""

import gzip
import json
import struct
import subprocess
from collections import Counter

from read.jfr_writer import IDS, MAIN, WORK, Chunk, allocations_and_locks, cpu_and_wall, framed, java, native, stack, varint
from support import DATA, CommandTest, function, totals

SHOP = DATA / "jfr" / "shop.jfr.gz"


class JdkTest(CommandTest):
    def test_every_stack_and_weight_is_what_the_jdk_s_tool_prints(self):
        path = self.write("shop.jfr", gzip.decompress(SHOP.read_bytes()))
        printed = subprocess.run(["jfr", "print", "--json", "--stack-depth", "99", path], capture_output=True, check=True).stdout
        samples, allocated, waited_s = Counter(), 0, 0
        for event in json.loads(printed)["recording"]["events"]:
            values = event["values"]
            allocated += values.get("weight", 0)
            waited_s += float(values.get("duration", "PT0S")[2:-1])
            if event["type"] == "jdk.ExecutionSample":
                methods = [frame["method"] for frame in reversed(values["stackTrace"]["frames"])]
                samples[";".join(f"{name_of(method['type']['name'])}.{method['name']}" for method in methods)] += 1
        self.assertEqual(self.stacks(SHOP), samples)
        report = self.json(SHOP)
        self.assertEqual((totals(report)["allocated"], report["warnings"]), (allocated, []))
        self.assertAlmostEqual(totals(report)["lock"], waited_s * 1e9, delta=100)
        self.assertIn("Shop.pack;long[] ", self.text(SHOP, "--metric", "allocated", "--format", "folded"))
        self.assertNotIn("Shop.main", self.text(SHOP, "--thread", "clerk", "--format", "folded"))

    def test_the_environment_properties_and_arguments_stay_out(self):
        subprocess.run(["javac", "-d", self.dir, DATA / "jfr" / "Shop.java"], check=True)
        subprocess.run(["java", "-Dkey=SECRET1", "-XX:StartFlightRecording=filename=all.jfr,settings=profile", "Shop", "SECRET2"],
                       cwd=self.dir, env={"KEY": "SECRET3", "PATH": "/usr/bin:/bin"}, capture_output=True, check=True)
        for number in b"123":
            self.assertIn(b"SECRET%c" % number, (self.dir / "all.jfr").read_bytes())
        self.run_program("all.jfr", "--keep-metadata", "-o", "out.html")
        unpacked = self.text("out.html", "--keep-metadata", "--format", "json")
        self.assertIn("Shop.pack", unpacked)
        self.assertNotIn("SECRET", unpacked)

    def test_a_cut_keeps_the_chunks_before_it(self):
        whole = gzip.decompress(SHOP.read_bytes())
        (first_size,) = struct.unpack_from(">Q", whole, 8)
        first = totals(self.json(stdin=whole[:first_size]))["samples"]
        self.assertLess(first, totals(self.json(SHOP))["samples"])
        for size in (first_size + 3, first_size + 500, len(whole) - 1):
            cut = self.json(stdin=whole[:size])
            self.assertGreaterEqual(totals(cut)["samples"], first)
            self.assertIn("cut short", cut["warnings"][0]["message"])
        self.assertIn("cut short before the names of its methods", self.refused(stdin=whole[:500]))


def name_of(class_name):
    name, mark, _ = class_name.replace("/", ".").partition("$$Lambda")
    return name + mark


class WrittenTest(CommandTest):
    def test_samples_of_the_processor_and_of_the_wall_clock_are_told_apart(self):
        capture = bytes(cpu_and_wall())
        self.assertEqual(totals(self.json(stdin=capture)), {"cpu": 3_000_000, "samples": 4, "wall": 8 * 20_000_000})
        self.assertEqual(self.stacks(stdin=capture), {"shop.Main.main;shop.Cart.total": 3_000_000})
        self.assertEqual(self.stacks("--time", "0.5s..1.5s", stdin=capture), {"shop.Main.main;shop.Cart.total": 1_000_000})
        report = self.json(stdin=capture)
        self.assertEqual([function(report, name)["category"] for name in ("shop.Cart.total", "JVM_Sleep", "schedule")],
                         ["application", "runtime", "kernel"])

    def test_allocations_and_locks_end_in_their_class(self):
        capture, work = bytes(allocations_and_locks()), "shop.Main.main;shop.Cart.total;"
        self.assertEqual(self.stacks(stdin=capture), {work + "int[][]": 4096, work + "java.lang.String[]": 70_000})
        self.assertEqual(totals(self.json(stdin=capture)), {"allocated": 74_096, "lock": 300, "waiting": 4000})
        self.assertEqual(self.stacks("--thread", "kö😀", "--metric", "waiting", stdin=capture),
                         {work + "java.util.concurrent.SynchronousQueue": 4000})

    def test_an_allocation_that_two_kinds_of_event_describe_counts_once(self):
        chunk = allocations_and_locks().add("ObjectAllocationSample", 1, MAIN, WORK, "[B", 75_000)
        self.assertEqual(totals(self.json(stdin=bytes(chunk)))["allocated"], 75_000)

    def test_cpu_time_samples_weigh_their_period(self):
        self.assertEqual(totals(self.json(stdin=bytes(Chunk().add("CPUTimeSample", 1, WORK, MAIN, False, 2_500_000)))), {"cpu": 2_500_000})

    def test_the_first_chunk_s_settings_hold_until_another_recording_starts(self):
        later = bytes(Chunk().add("ExecutionSample", 1, MAIN, WORK, "STATE_DEFAULT").add("WallClockSample", 9, MAIN, WORK, "STATE_SLEEPING", 2))
        first = bytes(Chunk(event="cpu", interval=3, wall=700).add("WallClockSample", 9, MAIN, WORK, "STATE_SLEEPING", 1))
        self.assertEqual(totals(self.json(stdin=first + later + later)), {"cpu": 6, "samples": 2, "wall": 3500})
        other = bytes(Chunk(event="wall", interval=10).add("WallClockSample", 9, MAIN, WORK, "STATE_SLEEPING", 1))
        self.assertEqual(totals(self.json(stdin=first + other + later)), {"samples": 1, "wall": 730})

    def test_datadog_s_events_have_weights(self):
        chunk = Chunk(interval=10)
        chunk.add("ActiveSetting", IDS["datadog.MethodSample"], "interval", "500").add("MethodSample", 1, MAIN, WORK, 3)
        chunk.add("ObjectSample", 1, MAIN, WORK, "[B", 1000, 2.5)
        processor = Chunk(lambda name: name.replace("MethodSample", "ExecutionSample")).add("MethodSample", 1, MAIN, WORK, 4)
        self.assertEqual(totals(self.json(stdin=bytes(chunk) + bytes(processor))), {"samples": 4, "wall": 1500, "allocated": 2500})

    def test_a_time_that_the_jdk_and_datadog_both_sampled_counts_once(self):
        jdk = Chunk().add("ExecutionSample", 1, MAIN, WORK, "STATE_RUNNABLE").add("ExecutionSample", 9, MAIN, WORK, "STATE_RUNNABLE")
        datadog = Chunk(lambda name: name.replace("MethodSample", "ExecutionSample"))
        report = self.json(stdin=bytes(jdk) + bytes(datadog.add("MethodSample", 5, MAIN, WORK, 40).add("MethodSample", 12, MAIN, WORK, 1)))
        self.assertEqual(totals(report), {"samples": 3})
        self.assertIn("both sampled", report["warnings"][0]["message"])

    def test_jdk_9_has_longer_names(self):
        chunk = Chunk(lambda name: name.replace("jdk.", "com.oracle.jdk.")).add("ExecutionSample", 1, MAIN, WORK, "STATE_RUNNABLE")
        self.assertEqual(self.stacks(stdin=bytes(chunk)), {"shop.Main.main;shop.Cart.total": 1})

    def test_a_key_means_something_else_in_each_chunk(self):
        """The lines are varints of every length, in stacks that are passed over to reach the next."""
        lines = [-1, *(1 << shift for shift in range(0, 63, 7))]
        chunks = [Chunk().add("ExecutionSample", 1, MAIN, stack(*(java("A", f"f{number}", line) for line in lines)), "STATE_RUNNABLE")
                  .add("ExecutionSample", 1, MAIN, stack(java("B", f"g{number}")), "STATE_RUNNABLE") for number in range(5)]
        expected = {name: 1 for number in range(5) for name in (";".join([f"A.f{number}"] * len(lines)), f"B.g{number}")}
        for jobs in "12":
            self.assertEqual(self.stacks("--jobs", jobs, stdin=b"".join(map(bytes, chunks))), expected)

    def test_generated_classes_lose_what_differs_in_every_process(self):
        chunk = Chunk()
        for name in ("A$$Lambda$14+0x00007f0c34140208.191505", "A$$Lambda/0x000078f0", "A$$Lambda$3/1234", "B$MH+0x00007f/77", "B$MH/88"):
            chunk.add("ExecutionSample", 1, MAIN, stack(java(name, "run")), "STATE_RUNNABLE")
        self.assertEqual(self.stacks(stdin=bytes(chunk)), {"A$$Lambda.run": 3, "B$MH.run": 2})

    def test_a_stack_that_is_missing_costs_one_sample_and_none_costs_nothing(self):
        chunk = Chunk()
        for trace in (WORK, varint(0), varint(2**63 + 5), stack(java("A", "deep"), truncated=True)):
            chunk.add("ExecutionSample", 1, MAIN, trace, "STATE_RUNNABLE")
        report = self.json(stdin=bytes(chunk))
        self.assertEqual(totals(report), {"samples": 3})
        self.assertIn("1 event was left out", report["warnings"][0]["message"])
        self.assertIn("stackdepth", str(report["advice"]))
        self.assertEqual(self.stacks(stdin=bytes(chunk))["(truncated);A.deep"], 1)

    def test_a_method_that_is_missing_costs_only_its_name(self):
        chunk = Chunk().add("ExecutionSample", 1, MAIN, stack(java("A", "main"), (varint(99), 0, "Native")), "STATE_RUNNABLE")
        self.assertEqual(self.stacks(stdin=bytes(chunk)), {"A.main;[unknown]": 1})

    def test_code_without_a_symbol_shows_as_its_library(self):
        chunk = Chunk().add("ExecutionSample", 1, MAIN, stack(native("", "/usr/lib/libX11.so.6", "Native")), "STATE_RUNNABLE")
        self.assertEqual(self.stacks(stdin=bytes(chunk)), {"[libX11.so.6]": 1})

    def test_a_stray_event_of_type_zero_is_not_the_metadata(self):
        chunk = cpu_and_wall()
        chunk.events += framed(0, b"\1\2\3")
        self.assertEqual(totals(self.json(stdin=bytes(chunk)))["samples"], 4)

    def test_a_damaged_chunk_costs_only_its_own_samples(self):
        good = bytes(cpu_and_wall())
        report = self.json(stdin=good + good[:68] + bytes(len(good) - 68) + good)
        self.assertEqual(totals(report)["samples"], 8)
        self.assertIn(f"the chunk at byte {len(good)} is damaged", report["warnings"][0]["message"])

    def test_what_is_refused(self):
        good = bytes(cpu_and_wall())
        self.assertIn("format version 0.9", self.refused(stdin=good[:4] + b"\0\0\0\x09" + good[8:]))
        self.assertIn("larger than 1 GiB", self.refused(stdin=good[:8] + b"\x7f" + good[9:]))
        self.assertIn("no Flight Recorder file", self.refused("--from", "jfr", stdin="main 1\n"))
