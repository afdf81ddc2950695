"""perf.data that is written record by record, and read with no perf on the PATH."""

import os
import random
import struct
import subprocess

from perf_records import (KERNEL, READ, REGS_USER, ROUND, STACK_USER, USER, USUAL, attributes, comm, compressed, counted, fork,
                          jit_lines, jit_load, jit_move, jitdump, kernel_mmap, lost, mmap, padded, record, recording, sample,
                          stamped, words)
from support import CommandTest, function, parse_folded, totals

TEXT = 0xFFFFFFFF81000000


class RecordsTest(CommandTest):
    def run_program(self, *args, env=None, **options):
        (self.dir / "root").mkdir(exist_ok=True)
        return super().run_program(*args, "--sysroot", "root", env={"PATH": "/nonexistent", "HOME": str(self.dir), **(env or {})}, **options)

    def saved(self, *records, **options):
        return self.write("perf.data", recording(records, **options))

    def messages(self, path, level):
        return " ".join(entry["message"] for entry in self.json(path)[level])


class StreamTest(RecordsTest):
    RECORDS = [comm(7, "app"), mmap(7, 0x1000, 0x1000, "/opt/a"), *(sample(7, 10 + n, 0x1100, period=n) for n in range(1, 21))]

    def test_every_form_gives_the_same(self):
        forms = {"file": recording(self.RECORDS), "pipe": recording(self.RECORDS, pipe=True),
                 "-z": recording(compressed(self.RECORDS)), "aligned -z": recording(compressed(self.RECORDS, 37, aligned=True), pipe=True)}
        for form, data in forms.items():
            with self.subTest(form):
                self.assertEqual(self.stacks(self.write("perf.data", data)), {"app;[a]": 210})
                self.assertEqual(self.json(stdin=data)["warnings"], [])

    def test_the_pipe_form_needs_no_temporary_file(self):
        self.assertEqual(self.stacks(stdin=recording(self.RECORDS, pipe=True), env={"TMPDIR": "absent"}), {"app;[a]": 210})

    def test_a_record_may_come_a_round_late(self):
        path = self.saved(comm(7, "sh"), sample(7, 10, period=1), sample(7, 30, 0x1100, period=2), ROUND,
                          comm(7, "app", time=20), mmap(7, 0x1000, 0x1000, "/opt/a", time=21), ROUND, ROUND)
        self.assertEqual(self.stacks(path), {"sh": 1, "app;[a]": 2})

    def test_a_cut_or_unfinished_file_gives_what_it_has(self):
        whole = recording(self.RECORDS)
        end = whole.index(self.RECORDS[-1]) + 10
        unfinished = whole[:48] + words(0) + whole[56:end]
        for data, warning in ((whole[:end], "cut short"), (unfinished, "never finished")):
            report = self.json(stdin=data)
            self.assertEqual((totals(report), report["captures"][0]["cut_short"]), ({"cpu-clock": 190}, True))
            self.assertIn(warning, report["warnings"][0]["message"])

    def test_damage_is_refused(self):
        self.assertIn("damaged", self.refused(self.saved(*self.RECORDS, b"some output of the program\n")))
        self.assertIn("damaged", self.refused(self.saved(*self.RECORDS, record(81, b"no zstd stream"))))

    def test_losses_warn(self):
        path = self.saved(*self.RECORDS, lost(5), record(9, words(0)), sample(7, 50, event=8), events={"a": attributes(), "b": attributes()})
        self.assertRegex(self.messages(path, "warnings"), r"2 samples .* left out")
        self.assertRegex(self.messages(path, "warnings"), r"lost .*\b5 of 25")

    def test_too_many_events_are_refused(self):
        self.assertIn("more than 1,024 events", self.refused(self.saved(events={f"e{n}": attributes() for n in range(1025)})))

    def test_the_command_line_and_the_host_are_private(self):
        line = ["/usr/bin/perf", "record", "-F", "99", "-g", "./app", "--key=hunter2"]
        features = {3: counted("build-7.example"), 11: struct.pack("<I", len(line)) + b"".join(map(counted, line))}
        path = self.saved(*self.RECORDS, features=features)
        (capture,) = self.json(path)["captures"]
        self.assertEqual((capture["command"], capture["host"]), ("app", None))
        (capture,) = self.json(path, "--keep-metadata")["captures"]
        self.assertEqual((capture["command"], capture["host"]), (" ".join(line), "build-7.example"))


class EventsTest(RecordsTest):
    def test_each_event_is_a_metric_and_a_tracepoint_counts_its_samples(self):
        events = {"sched:sched_switch": attributes(kind=2), "cycles:Pu": attributes(kind=0), "dummy:u": attributes(config=9)}
        path = self.saved(sample(7, 1, period=50), sample(7, 2, event=1, period=300), sample(7, 3, period=50), events=events)
        self.assertEqual({(metric["name"], metric["unit"], metric["total"]) for metric in self.json(path)["metrics"]},
                         {("sched:sched_switch", "samples", 2), ("cycles", "count", 300)})
        self.assertEqual(totals(self.json(path, "--event-filter", "cycles")), {"cycles": 300})

    def test_a_group_that_its_leader_samples_weighs_how_far_each_counter_moved(self):
        group = attributes(sample_type=USUAL | READ, read_format=4 | 8)
        path = self.saved(comm(7, "a"), comm(8, "b"), sample(7, 1, values=words(2, 100, 1, 5, 2)), sample(8, 2, values=words(2, 130, 1, 5, 2)),
                          events={"cycles": group, "page-faults": group})
        self.assertEqual(self.stacks(path, "--metric", "cycles"), {"a": 100, "b": 30})
        self.assertEqual(self.stacks(path, "--metric", "page-faults"), {"a": 5})


class MappingsTest(RecordsTest):
    def test_a_child_keeps_its_parent_s_name_and_mappings_until_it_has_its_own(self):
        path = self.saved(comm(7, "sh"), mmap(7, 0x1000, 0x1000, "/opt/sh"), fork(8, 7, time=1), fork(7, 7, tid=9, time=1),
                          sample(8, 2, 0x1100, period=1), comm(8, "cc", time=3), mmap(8, 0x1000, 0x1000, "/opt/cc", time=3),
                          sample(8, 4, 0x1100, period=2), sample(7, 5, 0x1100, period=4), comm(7, "pool", tid=9, time=6),
                          sample(7, 7, 0x1100, tid=9, period=8), sample(5, 8, 0x1100, period=16), sample(0, 9, period=32))
        self.assertEqual(parse_folded(self.text("collapse", path, "--show-idle")),
                         {"sh;[sh]": 5, "cc;[cc]": 2, "pool;[sh]": 8, ":5;[unknown]": 16, "swapper": 32})

    def test_random_mappings_and_forks_agree_with_a_plain_table(self):
        rng = random.Random(1)
        pages, records, wanted = {1: {}}, [comm(1, "p")], {}
        for time in range(1, 4000):
            pid, page, choice = rng.choice(list(pages)), rng.randrange(1, 200), rng.random()
            if choice < 0.01:
                pages[time + 1] = dict(pages[pid])
                records.append(fork(time + 1, pid, time=time))
            elif choice < 0.4:
                size = rng.choice((1, 2, 5, 40))
                pages[pid].update(dict.fromkeys(range(page, page + size), f"m{time}"))
                records.append(mmap(pid, page << 12, size << 12, f"/opt/m{time}", time=time))
            else:
                stack = f"p;[{pages[pid].get(page, 'unknown')}]"
                wanted[stack] = wanted.get(stack, 0) + time
                records.append(sample(pid, time, (page << 12) + rng.choice((0, 4095)), period=time))
        self.assertEqual(self.stacks(self.saved(*records)), wanted)

    def test_only_regular_files_are_opened(self):
        (self.dir / "root/tmp").mkdir(parents=True)
        for name in ("root/app", "root/tmp/perf-7.map", "root/jit-7.dump"):
            os.mkfifo(self.dir / name)  # opening one would block
        path = self.saved(comm(7, "a"), mmap(7, 0x1000, 0x1000, "/app"), mmap(7, 0x2000, 0x1000, "//anon"),
                          mmap(7, 0x3000, 0x1000, "/jit-7.dump"), sample(7, 1, 0x1100, 0x2100))
        self.assertEqual(self.stacks(path), {"a;[perf-7.map];[app]": 1})
        self.assertIn("no names for frames in /app: not found", self.messages(path, "advice"))


class KernelTest(RecordsTest):
    SYMBOLS = (f"{TEXT:x} T _stext\n{TEXT:x} T _text\n{TEXT + 0x100:x} T do_syscall_64\n{TEXT + 0x200:x} t alias\n"
               f"{TEXT + 0x200:x} T vfs_read\nffffffffc0000000 t ext4_read\t[ext4]\n")

    def test_symbols_modules_and_bpf_programs(self):
        self.write("root/proc/kallsyms", self.SYMBOLS)
        program = stamped(17, struct.pack("<QIHH", 0xFFFFFFFFA0000000, 64, 1, 0) + padded("bpf_prog_1"), 0)
        path = self.saved(comm(7, "a"), kernel_mmap(TEXT, 0x1000), kernel_mmap(0xFFFFFFFFC0000000, 0x1000, "/lib/ext4.ko"), program,
                          sample(7, 1, KERNEL, 0xFFFFFFFFA0000010, 0xFFFFFFFFC0000010, TEXT + 0x210, TEXT + 0x110, USER, 0x10))
        self.assertEqual(self.text("collapse", path, "--kernel"), "a;[unknown];do_syscall_64_[k];vfs_read_[k];ext4_read_[k];bpf_prog_1_[k] 1\n")
        self.assertEqual(function(self.json(path), "ext4_read")["module"], "[ext4]")

    def test_perf_s_copy_of_the_symbols_serves_after_a_reboot(self):
        moved = TEXT + 0x7000000
        path = self.saved(comm(7, "a"), kernel_mmap(moved, 0x1000), sample(7, 1, KERNEL, moved + 0x110),
                          build_ids={"[kernel.kallsyms]": b"\xab" * 20})
        self.assertIn("no names for the kernel's functions", self.messages(path, "advice"))
        self.write(f".debug/.build-id/ab/{'ab' * 19}/kallsyms", self.SYMBOLS)
        self.assertEqual(self.stacks(path), {"a;do_syscall_64": 1})


class JitTest(RecordsTest):
    START = [comm(7, "a"), mmap(7, 0x1000, 0x8000, "//anon")]

    def test_a_map_is_found_where_it_was_or_beside_the_recording_or_is_given(self):
        path = self.saved(*self.START, sample(7, 1, 0x1010))
        self.assertEqual(self.stacks(path, "--perf-map", self.write("saved/perf-1.map", "1000 20 given\n")), {"a;given": 1})
        self.write("perf-7.map", "1000 20 beside\n")
        self.assertEqual(self.stacks(path), {"a;beside": 1})
        self.write("root/tmp/perf-7.map", "1000 20 outer->inner\n")
        self.assertEqual(self.stacks(path), {"a;outer;inner": 1})

    def test_a_dump_names_the_code_that_was_there_at_the_time(self):
        self.write("root/jit-7.dump", jitdump(jit_lines(10, 0x1000, "a.lua", {0x1000: 3, 0x1010: 4}), jit_load(10, 0x1000, 0x20, 1, "first"),
                                              jit_move(20, 0x2000, 0x20, 1), jit_load(30, 0x1000, 0x20, 2, "second"))
                   + b"cut")
        records = [*self.START, mmap(7, 0x9000, 0x1000, "/jit-7.dump"), sample(7, 5, 0x1010, period=1), sample(7, 15, 0x1008, period=2),
                   sample(7, 25, 0x2010, period=4), sample(7, 35, 0x1010, period=8)]
        self.assertEqual(self.stacks(self.saved(*records, events={"cpu-clock": attributes(timed=True)}), "--srcline"),
                         {"a;[perf-7.map]": 1, "a;first:a.lua:3": 2, "a;first:a.lua:4": 4, "a;second": 8})
        self.assertEqual(self.stacks(self.saved(*records)), {"a;second": 11, "a;first": 4})


class Arm64Test(RecordsTest):
    SOURCE = """
    __attribute__((noinline)) long leaf(long n) { return n * n + 1; }
    __attribute__((noinline)) long middle(long n) { return leaf(n) + 1; }
    long _start(long n) { return middle(n) + 1; }
    """

    def setUp(self):
        super().setUp()
        self.write("root/app.c", self.SOURCE)
        subprocess.run(["clang", "--target=aarch64-linux-gnu", "-O1", "-g", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer",
                        "-fasynchronous-unwind-tables", "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,--image-base=0x200000,-z,max-page-size=4",
                        "-Wl,-Map=map", "app.c", "-o", "app"], cwd=self.dir / "root", check=True)
        code = (self.dir / "root/app").read_bytes()
        starts = {line.split()[-1]: int(line.split()[0], 16) for line in (self.dir / "root/map").read_text().splitlines()[1:]}
        self.leaf = starts["leaf"]
        self.in_middle, self.in_start = (next(at + 4 for at in range(starts[name], starts[name] + 64, 4) if code[at - 0x200000 + 3] >> 2 == 0x25)
                                         for name in ("middle", "_start"))

    def read(self, one_sample, **event):
        return self.stacks(self.saved(comm(7, "a"), mmap(7, 0x200000, 0x1000, "/app"), one_sample, machine="aarch64",
                                      events={"cpu-clock": attributes(**event)}))

    def test_the_skipped_caller_comes_from_the_call_or_from_the_link_register(self):
        self.assertEqual(self.read(sample(7, 1, self.leaf, self.in_start)), {"a;_start;middle;leaf": 1})
        event = {"sample_type": USUAL | REGS_USER, "registers": 1 << 30}
        signed = self.in_middle | 0x5A << 48
        self.assertEqual(self.read(sample(7, 1, self.leaf, self.in_start, tail=words(2, signed)), **event), {"a;_start;middle;leaf": 1})
        # Once `middle` has made its call, the register is stale.
        self.assertEqual(self.read(sample(7, 1, self.in_middle, self.in_start, tail=words(2, self.in_middle)), **event), {"a;_start;middle": 1})

    def test_a_copied_stack_is_unwound(self):
        registers = words(2, *[0] * 29, 0x8000, self.in_middle, 0x8000, self.leaf)
        stack = words(32, 0x8010, self.in_start, 0, 0, 32)
        self.assertEqual(self.read(sample(7, 1, tail=registers + stack), sample_type=USUAL | REGS_USER | STACK_USER, registers=2**33 - 1),
                         {"a;_start;middle;leaf": 1})

    def test_a_32_bit_stack_is_not_unwound_and_says_so(self):
        registers = words(1, *[0] * 29, 0x8000, self.in_middle, 0x8000, self.leaf)
        event = attributes(sample_type=USUAL | REGS_USER | STACK_USER, registers=2**33 - 1)
        report = self.json(self.saved(comm(7, "a"), mmap(7, 0x200000, 0x1000, "/app"), sample(7, 1, tail=registers + words(8, 0, 8)),
                                      machine="aarch64", events={"cpu-clock": event}))
        self.assertIn("32-bit code", report["warnings"][0]["message"])
