"""perf script text, from real recordings and written out."""

import collections
import gzip
import random

from support import DATA, CommandTest, function, parse_folded, totals

PERF = DATA / "perf"


def sample(*frames, comm="app", ids="  7", time=1.0, period=100, event="cycles"):
    chain = "".join(f"\t{0x1000 + depth:16x} {frame}\n" for depth, frame in enumerate(frames))
    return f"{comm} {ids:>5} {time:12.6f}: {period:10} {event}: \n{chain}\n"


WORK = sample("work+0x1 (/bin/app)", "main+0x2 (/bin/app)")


class RealCaptures(CommandTest):
    def test_figures_are_those_of_perf_report(self):
        for name, total, leaf, own in [
            ("c-basic", 507014024, "checksum", 150300600),
            ("c-srcline", 507014024, "checksum", 150300600),
            ("cpp-dwarf-inline", 559118232, "spin_plain", 148296592),
            ("forks-task-mmap-events", 202404808, "burn", 122244488),
            ("node", 406813624, "fibonacci", 144288576),
            ("rust", 308617232, "count_words", 56112224),
            ("system-wide-idle", 1015075250, "pv_native_safe_halt", 894472250),
        ]:
            with self.subTest(name):
                report = self.json(PERF / f"{name}.perf.gz")
                self.assertEqual(totals(report), {"cpu-clock": total})
                self.assertEqual(function(report, leaf)["self"]["cpu-clock"], own)
                self.assertEqual(report["warnings"], [])

    def test_each_event_is_a_metric_and_processor_time_is_shown(self):
        capture = PERF / "c-two-events.perf.gz"
        report = self.json(capture)
        self.assertEqual([(m["name"], m["unit"], m["total"]) for m in report["metrics"]],
                         [("page-faults", "count", 7657), ("cpu-clock", "nanoseconds", 294589176)])
        self.assertEqual(sum(self.stacks(capture).values()), 294589176)
        self.assertEqual(sum(self.stacks(capture, "--metric", "page-faults").values()), 7657)
        self.assertEqual(sum(parse_folded(self.text("collapse", capture)).values()), 7657)
        self.assertEqual(totals(self.json(capture, "--event-filter", "cpu-clock")), {"cpu-clock": 294589176})
        self.assertIn("page-faults, cpu-clock", self.refused(capture, "--event-filter", "cycles"))

    def test_idle_time_is_counted_apart(self):
        self.assertEqual(self.json(PERF / "system-wide-idle.perf.gz")["metrics"][0]["idle"], 894472250)
        top = self.text("top", PERF / "system-wide-idle.perf.gz")
        self.assertIn("busy 11.9%", top)
        self.assertNotIn("safe_halt", top)

    def test_output_does_not_depend_on_the_thread_count(self):
        text = gzip.decompress((PERF / "node.perf.gz").read_bytes()) * 8
        self.assertGreater(len(text), 2_000_000)
        self.assertEqual(len({self.run_program("--jobs", jobs, stdin=text).stdout for jobs in "1238"}), 1)


class Repeats(CommandTest):
    """Runs of lines are compared with earlier ones, and must give what reading each line gives."""

    def test_chains_that_share_pieces(self):
        rng = random.Random(1)
        names = ["walk", "walk_all", "walk_allx", "a->b", "visit_" + "x" * 90, "visit_" + "x" * 89 + "y"]
        pieces = [[rng.choice(names) for _ in range(rng.randrange(1, 9))] for _ in range(12)]
        text, stacks = [], collections.Counter()
        for _ in range(6000):
            chain = [name for _ in range(rng.randrange(1, 6)) for name in rng.choice(pieces)]
            text.append("app     7     1.000000:          1 cycles: \n")
            for name in chain:
                text.append(f"\t{0x1000:16x} {name} (/x)\n")
                text += rng.choices(["", "  a.c:3\n", "\t            no frame, but just as long\n"], [300, 3, 1])
            text.append("\n")
            stacks[";".join(["app", *reversed(chain)]).replace("->", ";")] += 1
        text = "".join(text)
        self.assertGreater(len(text), 4_000_000)
        self.write("a.perf", text)
        for jobs in "13":
            self.assertEqual(self.stacks("--jobs", jobs, stdin=text), stacks)
            self.assertEqual(self.stacks("--jobs", jobs, "a.perf"), stacks)
        first_junk = text[:text.index("no frame")].count("\n") + 1
        self.assertIn(first_junk, [warning["line"] for warning in self.json(stdin=text)["warnings"][:2]])

    def test_a_file_is_cut_between_samples_of_any_length(self):
        deep = sample(*["recurse (/bin/app)"] * 3000)
        self.write("a.perf", (WORK * 700 + deep) * 30 + "log line\n")
        for jobs in "14":
            report = self.json("--jobs", jobs, "a.perf")
            self.assertEqual(function(report, "recurse")["self"], {"cycles": 3000})
            self.assertEqual(function(report, "work")["self"], {"cycles": 2_100_000})
            self.assertEqual([warning["line"] for warning in report["warnings"]], [30 * (2800 + 3002) + 1])

    def test_a_chain_longer_than_what_is_remembered(self):
        for frames in (["f (/x)"] * 20_000, [f"f{i} (/x)" for i in range(20_000)]):
            text = "app     7     1.000000: 1 cycles: \n" + "".join(f"\t{0x1000:16x} {frame}\n" for frame in frames) + "\n"
            (stack, weight), = self.stacks(stdin=text * 2).items()
            self.assertEqual((stack.split(";")[1:], weight), ([frame.split()[0] for frame in reversed(frames)], 2))


class Fields(CommandTest):
    """What `perf script -F` adds around the usual fields changes nothing."""

    EXTRAS = [" ABI:2    AX:0x1    IP:0x401000 ", " ilen: 3 insn: 48 89 e5", f"{0x10a3c2f48:16x}", f"{0:16x} 4K 2M",
              " N/A", " \t IPC: 0.50 (1/2) ", " 0x401000(/bin/app)/0x401020(/bin/app)/P/-/-/0/ ",
              " f(int, int)+0x1(/bin/app)/main+0x2(/bin/app)/M/-/-/3/COND/- ",
              " 0x401000 (/bin/app)/0x401020 (/bin/app)/M/X/A/0//-  0x401030 (/bin/app)/0x401040 (/bin/app)/PN/-/-/1//- ",
              "\t\tmovq 8(%rbp), %rax", "\t\tcallq *8(%rax)"]

    def assert_clean(self, text, stacks):
        self.assertEqual(self.stacks(stdin=text), stacks)
        self.assertEqual(self.json(stdin=text)["warnings"], [])

    def test_fields_after_the_frames(self):
        flat = f"{'app':>16}     7     1.000000:        100 cycles:  {0x1000:16x} work+0x1 (/bin/app)"
        for extra in self.EXTRAS:
            with self.subTest(extra):
                self.assert_clean((WORK[:-1] + extra + "\n") * 2, {"app;main;work": 200})
                self.assert_clean((flat + extra + "\n") * 2, {"app;work": 200})
                self.assert_clean((flat + "\n  a.c:3" + extra + "\n") * 2, {"app;work": 200})

    def test_named_branches_start_their_line(self):
        for branch in ("f(int, int)+0x1 (/bin/app)/main+0x2 (/bin/app)/P/-/-/3/COND/- ", "face/main+0x2/P/-/-/3/COND/- "):
            self.assert_clean((WORK[:-1] + branch + "\n") * 2, {"app;main;work": 200})

    def test_times_between_samples_are_no_timeline(self):
        report = self.json(stdin="".join(sample("a (/x)", time=0.001 + i % 2 * 1e-6) for i in range(200)))
        self.assertIn("--deltatime", str(report["advice"]))
        joined = "".join(sample("a (/x)", time=1 + i % 50) for i in range(200))
        self.assertNotIn("--deltatime", str(self.json(stdin=joined)["advice"]))

    def test_lines_of_their_own(self):
        for lines in ["app     7     1.000000: PERF_RECORD_NAMESPACES 7/7 - nr_namespaces: 7\n\t\t[0/net: 7/0xf0000000, 1/uts: 7/0xeffffffe, \n"
                      "\t\t 4/user: 7/0xeffffffd]\n",
                      f"{'BPF output:':>17} 0000: 68 69 00 00 00 00 00 00  hi......\n{'':17} 0008: 00 00 00 00              ....\n"
                      f"{'BPF string:':>17} \"hi\"\n",
                      "|12       key = 7;\n", "app     7     1.000000: \tmetric:    0.50  insn per cycle\n",
                      "\n\twork+12:\n\t0000000000401000\tinsn: 48 89 e5 \t# PRED\n\t... not reaching sample ...\n"]:
            with self.subTest(lines):
                self.assert_clean((WORK + lines) * 2, {"app;main;work": 200})

    def test_fields_in_the_header(self):
        for text in [sample("work (/bin/app)", ids="    7 [001] K     2026-03-01 10:15:30.123456"),
                     sample("work (/bin/app)", comm="VM: 4100 VCPU:001 app"),
                     sample("work+0x1 (/bin/app+0x1001)"),
                     "app     7 2026-03-01 10:15:30.123456        100 cycles: \n\t1000 work (/bin/app)\n\n"]:
            with self.subTest(text):
                self.assert_clean(text, {"app;work": 100})
                self.assertEqual(self.json(stdin=text)["functions"][-1]["module"] or "app", "app")

    def test_the_cores_of_a_hybrid_processor_are_one_metric(self):
        for core, atom in [("cpu_core/cycles:Pu/", "cpu_atom/cycles:Pu/"), ("cpu_core/cycles/P", "cpu_atom/cycles/P")]:
            report = self.json(stdin=sample("a (/x)", event=core) + sample("a (/x)", event=atom))
            self.assertEqual(totals(report), {"cycles": 200})
            self.assertNotIn("added up", str(report["advice"]))

    def test_chains_that_lead_nowhere_name_their_cause(self):
        broken = sample("work (/bin/app)", "[unknown] ([unknown])")
        self.assertIn("frame pointers", str(self.json(stdin=broken * 60 + WORK * 60)["advice"]))
        self.assertNotIn("frame pointers", str(self.json(stdin=broken + WORK * 120)["advice"]))

    def test_lost_records_are_counted(self):
        text = WORK * 3 + "app     7     1.000000: PERF_RECORD_LOST lost 9\n" + WORK * 3
        self.assertIn("(9 of 15)", self.json(stdin=text)["warnings"][0]["message"])

    def test_source_lines_stay_in_one_function(self):
        text = sample("work (/bin/app)\n  a.c:9") + sample("work (/bin/app)\n  /usr/include/c++/12/vector:70")
        text += sample("work (/bin/app)\n  a.c:4")
        work = function(self.json(stdin=text), "work")
        self.assertEqual((work["self"]["cycles"], work["file"], work["line"]), (300, "a.c", 4))
        self.assertEqual(work["category"], "application")
        self.assertEqual(parse_folded(self.text("collapse", stdin=text)), {"app;work": 300})


class Layouts(CommandTest):
    def test_a_sleeping_thread_is_not_charged_for_the_gap(self):
        text = sample("a (/x)", time=1) + sample("b (/x)", time=60) + sample("a (/x)", time=61)
        self.assertEqual(self.stacks(stdin=text), {"app;a": 200, "app;b": 100})

    def test_without_periods_samples_are_counted_and_never_added_to_nanoseconds(self):
        self.write("a", "app     7     1.000000: cpu-clock: \n\t1 main (/x)\n\n" * 3)
        self.write("b", sample("main (/x)", event="cpu-clock"))
        self.assertEqual(totals(self.json("a")), {"cpu-clock": 3})
        self.assertEqual(totals(self.json("a", "b")), {"cpu-clock (samples)": 3, "cpu-clock (nanoseconds)": 100})

    def test_events_that_share_a_name_can_be_kept_apart(self):
        text = sample("a (/x)", event="cycles:u") + sample("b (/x)", event="cycles:k")
        self.assertIn("cycles:u and cycles:k are added up", self.json(stdin=text)["advice"][0]["message"])
        self.assertEqual(self.stacks("--event-filter", "cycles:k", stdin=text), {"app;b": 100})

    def test_a_count_of_samples_survives_pprof(self):
        self.run_program("-o", "a.pb.gz", stdin="app     7     1.000000: cpu-clock: \n\t1 main (/x)\n\n")
        self.assertIn(("cpu-clock", "samples"), [(m["name"], m["unit"]) for m in self.json("a.pb.gz")["metrics"]])

    def test_no_header_fields(self):
        self.assertEqual(self.stacks(stdin="\n\t 11ea add\n\t 1202 main\n\n\n\t 1202 main\n\n"), {"main;add": 1, "main": 1})
        flat = "     55bf95c371e6 add (/x)\n     55bf95c371e7 add (/x)\n     55bf95c371e8 face (/x)\n"
        self.assertEqual(self.stacks(stdin=flat), {"add": 2, "face": 1})

    def test_no_call_chains_get_advice(self):
        line = "             app     7     1.000000:        100 cycles:            4456eb work+0xb (/bin/app)\n"
        report = self.json(stdin=line * 200)
        self.assertEqual(function(report, "work")["self"], {"cycles": 20000})
        self.assertIn("perf record -g", report["advice"][0]["message"])

    def test_pasted_text_without_tabs(self):
        for indent in ("", " ", "    "):
            text = "".join(indent + line.strip() + "\n" if line.startswith("\t") else line for line in WORK.splitlines(True))
            self.assertEqual(self.stacks(stdin=text * 2), {"app;main;work": 200})

    def test_inlined_frames_join_their_function(self):
        text = sample("hash+0x1 (inlined)", "main+0x2 (/bin/app)") + sample("hash+0x5 (/bin/app)", "main+0x9 (/bin/app)")
        found = function(self.json(stdin=text), "hash")
        self.assertEqual((found["module"], found["self"]), ("app", {"cycles": 200}))

    def test_the_recorded_program_is_named(self):
        for command, program in [("-F 99 -g ./app -k 1", "app"), ("-agF99 --call-graph dwarf -e cycles node a.js", "node"), ("-g -p 7", None),
                                 ("-g npm start -- --token=x", "npm"), ("-g -- ./app -- x", "app")]:
            report = self.json(stdin=f"# cmdline : /usr/bin/perf record {command} \n{WORK}")
            self.assertEqual(report["captures"][0]["command"], program)

    def test_advice_on_missing_names(self):
        for dso, hint in (("/bin/app", "debug symbols"), ("/tmp/perf-7.map", "--perf-basic-prof")):
            (advice,) = self.json(stdin=sample(f"[unknown] ({dso})", "main (/bin/app)") * 200)["advice"]
            self.assertIn(hint, advice["message"])
        (advice,) = self.json(stdin=sample("Builtins_LdarHandler (/node)", "Builtins_InterpreterEntryTrampoline (/node)") * 200)["advice"]
        self.assertIn("--interpreted-frames-native-stack", advice["message"])
        self.assertIn("only 1 sample ", self.json(stdin=WORK)["advice"][0]["message"])
        self.assertEqual(self.json(stdin=WORK * 200)["advice"], [])


class Damage(CommandTest):
    def test_log_lines_are_skipped_with_their_line_numbers(self):
        lines = (WORK * 2).splitlines(True)
        text = "".join(["[ perf record: Woken up 1 times ]\n", *lines[:6], "Warning: lost chunks\n", *lines[6:]])
        self.assertEqual([warning["line"] for warning in self.json(stdin=text)["warnings"]], [1, 8])
        self.assertEqual(self.stacks(stdin=text), {"app;main;work": 200})

    def test_a_sample_cut_in_a_line_is_left_out_with_a_warning(self):
        for size in range(1, len(WORK) - 2):
            if "\n" in WORK[size - 1:size + 1] and size > WORK.index("\n"):
                continue
            with self.subTest(size):
                report = self.json(stdin=WORK + WORK[:size])
                self.assertEqual(totals(report), {"cycles": 100})
                self.assertTrue(report["captures"][0]["cut_short"])

    def test_a_cut_invents_no_event_or_frame(self):
        for text in ("app     7     1.000000: 1 cyc", "app     7     1.000000: 1 cycles: \n\t4011a0 wo"):
            self.assertIn("middle of a line", self.refused(stdin=text))
        for end in ("f (anonymous namespace)", "f (/a/b (deleted)"):
            self.assertEqual(self.stacks(stdin=WORK + sample(end).rstrip()), {"app;main;work": 100})

    def test_a_missing_last_line_break_loses_nothing(self):
        report = self.json(stdin=(WORK * 200).rstrip("\n"))
        self.assertEqual((totals(report), report["warnings"], report["advice"]), ({"cycles": 20000}, [], []))

    def test_a_cut_between_frames_is_suspected(self):
        report = self.json(stdin=WORK * 200 + "".join(WORK.splitlines(True)[:2]))
        self.assertIn("may have been cut short", report["advice"][0]["message"])


class Collapse(CommandTest):
    TEXT = sample("schedule+0x1 ([kernel.kallsyms])", "[unknown] (/lib/libz.so)", "JS:*f /home/ada/a.js:1:2 (/tmp/perf-5.map)",
                  "_ZN3app3runEi+0x4 (/bin/app)", comm="my app", ids="5/6")

    def collapse(self, *args):
        (stack,) = parse_folded(self.text("collapse", *args, stdin=self.TEXT))
        return stack

    def test_names_pass_untouched(self):
        self.assertEqual(self.collapse(), "my_app;_ZN3app3runEi;JS:*f /home/ada/a.js:1:2;[libz.so];schedule")
        self.assertEqual(list(self.stacks(stdin=self.TEXT)), ["my_app;app::run;f;[libz.so];schedule"])

    def test_flags(self):
        self.assertRegex(self.collapse("--pid"), "^my_app-5;")
        self.assertRegex(self.collapse("--tid"), "^my_app-5/6;")
        self.assertRegex(self.collapse("--kernel"), r":2;.*;schedule_\[k\]$")
        self.assertRegex(self.collapse("--jit"), r":2_\[j\];.*;schedule$")
        self.assertRegex(self.collapse("--all"), r":2_\[j\];.*;schedule_\[k\]$")
        self.assertIn(";[libz.so <1001>];", self.collapse("--addrs"))
        self.assertIn(";checksum:basic.c:9 ", self.text("collapse", "--srcline", PERF / "c-srcline.perf.gz"))
