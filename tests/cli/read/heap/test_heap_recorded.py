"""Records tests/data/programs/leaky.cpp with each real memory profiler, and finds what it plants."""

import re
import shutil

from heap_support import MIB, build_leaky, messages, record_with_jemalloc, run_tool, self_costs
from support import CommandTest, function, totals


class Recorded(CommandTest):
    def setUp(self):
        super().setUp()
        self.program = build_leaky(self.dir / "leaky")

    def heaptrack(self, name, blocks, rounds=0):
        run_tool("heaptrack", "-o", name, self.program, str(blocks), str(rounds), cwd=self.dir,
                 env={"DEBUGINFOD_URLS": ""})
        (dump,) = self.dir.glob(f"{name}.*")
        return dump

    def valgrind(self, tool, *options):
        return run_tool("valgrind", f"--tool={tool}", f"--{tool}-out-file=out", *options, self.program, "3", "0",
                        cwd=self.dir, env={"DEBUGINFOD_URLS": ""})

    def assert_leak(self, report, metric):
        self.assertEqual(function(report, "planted_leak")["total"][metric], 3 * MIB)
        self.assertEqual(self_costs(report, metric)["inlined_leak"], 3 * MIB)
        self.assertEqual(report["warnings"], [])

    def test_heaptrack(self):
        dump = self.heaptrack("run", 3, 150)
        report = self.json(dump)
        self.assert_leak(report, "leaked")
        self.assertEqual(self_costs(report, "peak")["spike"], 32 * MIB)
        self.assertEqual(self_costs(report, "temporary")["scratch"], 1000)
        self.assertEqual(list(self_costs(report, "growth")), ["open_session"])
        self.assertNotIn("open_session", self_costs(report, "leaked"))
        printed = run_tool("heaptrack_print", "-p", "0", "-a", "0", "-T", "0", dump, cwd=self.dir)
        for metric, label in ("allocations", "calls to allocation functions"), ("temporary", "temporary memory allocations"):
            self.assertEqual(totals(report)[metric], int(re.search(rf"{label}: (\d+)", printed)[1]))

    def test_leaks_gate_a_build(self):
        base, same, more, most = (self.heaptrack(f"run{i}", blocks) for i, blocks in enumerate((20, 20, 22, 31)))
        for head, limit, code in (same, "5%", 0), (more, "5%", 1), (more, "10MiB", 0), (most, "10MiB", 1):
            diff = self.json("diff", base, head, "--metric", "leaked", "--fail-over", limit, code=code)
            self.assertEqual(diff["verdict"], "unchanged" if head == same else "regression")
        self.assertIn("planted_leak", diff["findings"][0]["path"])
        self.assertEqual(diff["findings"][0]["delta"], 11 * MIB)

    def test_massif(self):
        self.valgrind("massif")
        report = self.json("out")
        self.assert_leak(report, "peak")
        self.assertEqual(self_costs(report, "peak")["spike"], 32 * MIB)

    def test_dhat(self):
        printed = self.valgrind("dhat").replace(",", "")
        report = self.json("out")
        self.assert_leak(report, "leaked")
        for metric, label in ("allocated", "Total"), ("peak", "At t-gmax"), ("leaked", "At t-end"):
            self.assertEqual(totals(report)[metric], int(re.search(rf"{label}: +(\d+)", printed)[1]))

    def test_jemalloc(self):
        report = self.json(record_with_jemalloc(self.program, "3", "0", settings="lg_prof_sample:0,prof_accum:true"))
        self.assert_leak(report, "inuse_space")
        self.assertEqual(self_costs(report, "alloc_space")["spike"], 32 * MIB)

    def test_two_sampled_dumps_of_one_process(self):
        record_with_jemalloc(self.program, "60", "0", settings="lg_prof_sample:16,lg_prof_interval:23")
        (early,), (late,) = (self.dir.glob(f"*.i{number}.heap") for number in (1, 4))
        diff = self.json("diff", early, late, "--fail-over", "10MiB", code=1)
        self.assertEqual(diff["basis"], "absolute")
        self.assertIn("planted_leak", diff["findings"][0]["path"])

    def test_gperftools(self):
        run_tool(self.program, "3", "0", cwd=self.dir, env={"LD_PRELOAD": "libtcmalloc.so.4", "HEAPPROFILE": "out"})
        report = self.json(max(self.dir.glob("out.*.heap")))
        self.assert_leak(report, "inuse_space")
        self.assertEqual(self_costs(report, "alloc_objects")["scratch"], 1000)


class Symbols(CommandTest):
    """The dump is moved away from the program, as when it is copied out of a container."""

    def record(self, *flags):
        self.program = build_leaky(self.dir / "app" / "leaky", *flags)
        record_with_jemalloc(self.program, "3", "0").rename(self.dir / "dump")

    def leak(self, *args):
        report = self.json("dump", *args)
        (name,) = [name for name, size in self_costs(report, "inuse_space").items() if size == 3 * MIB]
        return name, messages(report, "advice")

    def move(self, path, name):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        return shutil.move(path, self.dir / name)

    def test_kinds_of_program(self):
        for flags in ["-no-pie"], ["-gdwarf-5", "-gz"], ["-O2", "-fno-plt"], ["-Wl,-z,noseparate-code"]:
            with self.subTest(flags):
                self.record(*flags)
                self.assertEqual(self.leak()[0], "inlined_leak")
        self.record("-g0")
        self.assertEqual(self.leak()[0], "planted_leak")

    def test_program_elsewhere(self):
        self.record()
        moved = self.move(self.program, "bin/renamed")
        name, advice = self.leak()
        self.assertRegex(name, r"^leaky\+0x[0-9a-f]+$")
        self.assertRegex(advice, "app/leaky.*not found.*--binary")
        self.assertEqual(self.leak("--binary", moved)[0], "inlined_leak")
        moved = self.move(moved, "bin/leaky")
        self.assertEqual(self.leak("--binary", "bin")[0], "inlined_leak")
        moved = self.move(moved, f"root{self.program}")
        self.assertEqual(self.leak("--sysroot", "root")[0], "inlined_leak")
        self.move(moved, "leaky")
        self.assertEqual(self.leak()[0], "inlined_leak")

    def test_rebuilt_program_names_nothing(self):
        self.record()
        recorded = self.move(self.program, "old/leaky")
        build_leaky(self.program, "-fstack-protector-all")
        for args in [], ["--binary", self.program]:
            name, advice = self.leak(*args)
            self.assertRegex(name, r"^leaky\+0x")
            self.assertIn("another build", advice)
        self.assertEqual(self.leak("--binary", self.program, "--binary", recorded)[0], "inlined_leak")

    def test_separate_debug_file(self):
        self.record()
        run_tool("objcopy", "--only-keep-debug", self.program, "symbols", cwd=self.dir)
        run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=symbols", self.program, cwd=self.dir)
        self.assertIn("stripped", self.leak()[1])
        self.assertEqual(self.leak("--binary", "symbols")[0], "inlined_leak")
        debug = self.move(self.dir / "symbols", "app/.debug/symbols")
        self.assertEqual(self.leak()[0], "inlined_leak")

        build_id = re.search(r"Build ID: (\w+)", run_tool("readelf", "-n", self.program, cwd=self.dir))[1]
        debug = self.move(debug, f"root/usr/lib/debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
        self.move(self.program, f"root{self.program}")
        self.assertEqual(self.leak("--sysroot", "root")[0], "inlined_leak")
        self.assertEqual(self.leak("--binary", debug)[0], "inlined_leak")

    def test_debug_file_of_another_build_is_not_used(self):
        self.record()
        other = build_leaky(self.dir / "other", "-fstack-protector-all")
        run_tool("objcopy", "--only-keep-debug", other, "app/symbols", cwd=self.dir)
        run_tool("objcopy", "--strip-all", "--add-gnu-debuglink=app/symbols", self.program, cwd=self.dir)
        self.assertRegex(self.leak("--binary", "app/symbols")[0], r"^leaky\+0x")

    def test_mistyped_paths(self):
        self.assertIn("absent", self.refused("--binary", "absent", "-"))
        self.assertIn("directory", self.refused("--sysroot", self.write("file", ""), "-"))


class ShortMaps(CommandTest):
    def test_pprofs_short_form_of_the_map_places_addresses(self):
        dump = ("heap profile: 1: 64 [1: 64] @ growthz\n1: 64 [1: 64] @ 0x7011 0x1021\n--- Memory map: ---\n\tsource=/none\n"
                "  1000-2000: $source/app\n  7000-8000: /none/libx.so @300\n")
        self.assertEqual(self.stacks(stdin=dump), {"app+0x20;libx.so+0x310": 64})
        self.assertEqual(self.json(stdin=dump)["warnings"], [])
