"""The formats that we read, as other and newer programs write them."""

import json

from support import CommandTest, function, totals


def speedscope(names, samples):
    return json.dumps({"shared": {"frames": [{"name": name} for name in names]},
                       "profiles": [{"type": "sampled", "unit": "none", "samples": samples,
                                     "weights": [1] * len(samples)}]})


def xtree(*figures):
    return "desc: xtree.produce_report\ncmd: ./app\ntime_unit: ms\n" + "".join(
        f"#---\nsnapshot={i}\n#---\ntime=10\nmem_heap_B={size}\nheap_tree=detailed\n"
        f"n1: {size} {name} : what it is\n n0: {size} 0x1000: keep (a.c:3)\n" for i, (name, size) in enumerate(figures))


class Bpftrace(CommandTest):
    def test_keys_as_records_and_tuples(self):
        for start, middle, end in [("{ .k = ", ", .u = ", ", .c = (sd-pam) }"), ("(", ", ", ", (sd-pam))")]:
            text = f"@[{start}\n    vfs_read+1\n{middle}\n    main+2\n{end}]: 3\n"
            with self.subTest(text):
                self.assertEqual(list(self.stacks(stdin=text).values()), [3])
                self.assertRegex(next(iter(self.stacks(stdin=text))), r"^\(sd-pam\)+;main;vfs_read$")

    def test_a_key_may_end_in_its_stack(self):
        self.assertEqual(self.stacks(stdin="@[{ .c = app, .u = \n    main+2\n }]: 3\n"), {"app;main": 3})

    def test_lines_with_and_without_offsets(self):
        text = "@[\n    [inlined] inner@/src/@a/a.c:6\n    read@@GLIBC_2.2+4@io.c:8\n]: 3\n"
        self.assertEqual(self.stacks("--srcline", stdin=text), {"read@@GLIBC_2.2:io.c:8;inner:/src/@a/a.c:6": 3})

    def test_raw_addresses_are_unknown(self):
        self.assertEqual(self.stacks(stdin="@[\nffffffff81e00080\n401000\n]: 3\n"), {"[unknown];[unknown]": 3})


class Folded(CommandTest):
    def test_log_lines_that_end_in_a_number_are_no_stacks(self):
        for line in ["+ ./bench key 4000", "+ sh -c 'a; b' 4000", "./bench --workers 4000", "Elapsed: 4000",
                     "Listening on port 4000", "[INFO] workers 4000", "10:15:30 workers 4000",
                     "+zsh:3> ./bench key 4000", "exit status 2"]:
            with self.subTest(line):
                report = self.json(stdin=f"{line}\nmain;a 5\nmain;b 6\n")
                self.assertEqual(totals(report), {"samples": 11})
                self.assertEqual([warning["line"] for warning in report["warnings"]], [1])

    def test_a_lone_frame_may_have_blanks(self):
        for name in ["GC Thread#0", "(garbage collector)", "<module> (a.py:1)", "block in run - a.rb:3",
                     "non-virtual thunk to A::f", "[not walkable at all]", 'process 4:"python3"']:
            with self.subTest(name):
                self.assertEqual(self.stacks(stdin=f"{name} 4\nmain;a 5\n"), {name: 4, "main;a": 5})

    def test_a_command_line_is_no_log_line(self):
        for command in "C:/Python/python.exe a.py", "gunicorn: master [app]", "python3 a.py --at 10:15:30 x":
            self.assertEqual(totals(self.json(stdin=f'process 41:"{command}";work (a.py:3) 50\n')), {"samples": 50})

    def test_the_classes_of_scala_and_clojure_are_not_the_kernels(self):
        for name in "scala.collection.immutable.$colon$colon", "a.Order_Bean", "clojure.core$map$fn__59":
            report = self.json(stdin=f"java/lang/Thread.run;a/B.get_[i];{name}_[i] 1\njava/lang/Thread.run;{name}_[k] 2\n")
            self.assertEqual([row["self"]["samples"] for row in report["functions"] if row["name"] == name], [3])

    def test_an_allocated_class_is_neither_inlined_nor_the_kernels(self):
        report = self.json(stdin="java/lang/Thread.run;a/B.get_[i];a.B_[i] 1\njava/lang/Thread.run;a.B_[k] 2\n"
                                 "java/lang/Thread.run;do_page_fault_[k] 4\n")
        self.assertEqual(function(report, "a.B")["self"], {"samples": 3})
        self.assertEqual([function(report, name)["kind"] for name in ("a.B", "a/B.get", "do_page_fault")],
                         ["unknown", "inlined", "kernel"])

    def test_what_runs_only_below_a_system_call_is_the_kernels(self):
        report = self.json(stdin="main;load;entry_SYSCALL_64;vfs_read;copy 1\nmain;copy 1\n")
        self.assertEqual([function(report, name)["category"] for name in ("load", "vfs_read", "copy")],
                         ["application", "kernel", "application"])


class Others(CommandTest):
    def test_dotnet_traces_last_frame_takes_no_cost(self):
        data = speedscope(["Shop!Main()", "CPU_TIME"], [[0, 1], [0, 1]])
        self.assertEqual(self.stacks(stdin=data), {"Shop!Main()": 2})

    def test_a_speedscope_sample_with_a_missing_frame_is_left_out(self):
        report = self.json(stdin=speedscope(["main"], [[0], [0], [0, 7, 0]]))
        self.assertEqual(totals(report), {"samples": 2})
        self.assertIn("left out 1 of its 3", report["warnings"][0]["message"])

    def test_a_dhat_stack_with_a_missing_frame_is_left_out(self):
        points = [{"tb": 8, "tbk": 1, "fs": [frame]} for frame in (1, 1, 9)]
        report = self.json(stdin=json.dumps({"dhatFileVersion": 2, "pps": points, "ftbl": ["[root]", "0x1: f (a.c:1)"]}))
        self.assertEqual(totals(report)["allocated"], 16)
        self.assertEqual(len(report["warnings"]), 1)

    def test_each_snapshot_of_an_xtree_is_a_metric(self):
        text = xtree(("curB", 10), ("curBk", 1), ("totB", 900), ("totBk", 7), ("totFdB", 890))
        self.assertEqual(totals(self.json(stdin=text)), {"allocations": 7, "allocated": 900, "leaked": 10})
        self.assertEqual(self.stacks(stdin=text), {"keep": 900})
