"""Folded stacks, and the forms in which any text gets saved."""

import gzip
import json
import subprocess

from support import CommandTest, function, totals

TEXT = "main;parse;lex 12\nmain;parse 3\nmain;run;work (a.py:3) 40\nmain;café 🔥 7\n"
STACKS = {"main;parse;lex": 12, "main;parse": 3, "main;run;work (a.py:3)": 40, "main;café 🔥": 7}


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


class Lines(CommandTest):
    def test_counts_stay_exact(self):
        self.assertEqual(self.text("collapse", stdin="a 0.1\na 0.2\nb 1.5e+06\nc 0\n"), "a 0.3\nb 1500000\n")
        self.assertEqual(self.text("collapse", stdin="a 999999999999999999\na 2\n"), "a 1000000000000000001\n")

    def test_fractions_give_way_to_a_huge_total_with_a_warning(self):
        report = self.json(stdin="a 2.25\nb 9000000000000000000\n")
        self.assertEqual(totals(report), {"samples": 9000000000000000002})
        self.assertIn("rounded", report["warnings"][0]["message"])
        # A weight that would round to 0 keeps one unit.
        report = self.json(stdin="a 0.25\nb 9000000000000000000\n")
        self.assertEqual(totals(report), {"samples": 9000000000000000001})
        self.assertIn("rounded", report["warnings"][0]["message"])

    def test_rounding_loses_no_stack(self):
        for text in "a 0.000000000000000001\nb 19\n", "b 19\na 0.000000000000000001\n", "a 1e-30\nb 1\n":
            self.run_program("--focus", "a", "-o", "tiny.html", stdin=text)
            self.assertGreater(function(self.json("tiny.html"), "a")["self"]["samples"], 0)

    def test_empty_frames_and_stacks(self):
        self.assertEqual(self.stacks(stdin="a;;b; 2\n 3\n# a comment 4\n\na;b 1\n"), {"a;b": 3, "": 3})

    def test_recursion_counts_once_in_a_total(self):
        found = function(self.json(stdin="f;g;f;f 2\nf;g 3\n"), "f")
        self.assertEqual((found["self"], found["total"]), ({"samples": 2}, {"samples": 5}))

    def test_bad_lines_are_skipped_and_counted(self):
        warnings = self.json(stdin="a;b 1\nno count\na -1\n" + "a;b 1\n" * 40 + "junk\n" * 20)["warnings"]
        self.assertEqual([warning["line"] for warning in warnings], [None, 2, 3, *range(44, 52)])
        self.assertIn("22 places", warnings[0]["message"])

    def test_two_counts_only_if_every_line_has_them(self):
        many = "main;phase 2 7\n" * 30000
        self.assertEqual(self.stacks(stdin=many), {"main;phase": 210000})
        self.assertEqual(self.stacks(stdin=many + "main 1\n"), {"main;phase 2": 210000, "main": 1})

    def test_a_cut_does_not_turn_two_counts_into_one(self):
        text = "a;b 30 45\na;c 5 6\na;d 12"
        self.assertEqual(self.stacks(stdin=text), {"a;b": 45, "a;c": 6})
        self.assertIn("cut short", self.json(stdin=text)["warnings"][0]["message"])

    def test_only_a_root_loses_its_process_id(self):
        text = "app-41;sha-1;P256 1\napp-7/8;sha-256;P384 2\nP12;f 3\nP13;f 4\n"
        self.assertEqual(self.stacks("--merge-variants", stdin=text), {"app;sha-1;P256": 1, "app;sha-256;P384": 2, "P;f": 7})

    def test_a_root_that_starts_like_a_comment_reads_back(self):
        self.assertEqual(totals(self.json(stdin=self.text("--reverse", "--format", "folded", stdin="main;#parse 90\nmain 1\n"))), {"samples": 91})

    def test_the_order_of_lines_is_no_time(self):
        self.refused("--time", "..2us", stdin=self.text("--flamechart", stdin=TEXT))

    def test_the_order_of_lines_is_no_time_beside_a_timed_run(self):
        runs = "--repeats", self.write("lines", TEXT), self.write("timed", "app 7 1.000000: 1 cycles:\n\t1 main (/app)\n\n")
        self.assertIn("lines: --time needs", self.refused(*runs, "--flamechart", "--time", "..2us"))
        self.run_program(*runs, "--flamechart", "--hide", "x", "-o", "r.html")
        self.assertIn("lines: --time needs", self.refused("r.html", "--time", "..2us"))

    def test_gprofiler(self):
        header = {"containers": ["web"], "application_metadata_enabled": True,
                  "metadata": {"hostname": "db7.corp"}, "start_time": "2025-01-01T00:00:00", "end_time": "2025-01-01T00:01:00.5"}
        text = f"# {json.dumps(header)}\n1;web;python;main (a.py:1)_[p] 5\n2;;sshd;read_[k] 2\n"
        report = self.json(stdin=text)
        self.assertEqual([row["name"] for row in report["functions"] if row["kind"] == "process"], ["python", "sshd"])
        self.assertEqual(report["captures"][0]["duration_ns"], 60_500_000_000)
        self.assertIsNone(report["captures"][0]["host"])
        self.assertEqual(self.json("--keep-metadata", stdin=text)["captures"][0]["host"], "db7.corp")
        self.assertEqual(self.stacks(stdin=text), {"web;python;main (a.py:1)_[p]": 5, "sshd;read_[k]": 2})
        self.assertIn("1;web;python;", self.text("collapse", stdin=text))

    def test_austin(self):
        (metric,) = self.json(stdin="# austin: 3.6\n# mode: full\n\nP1;T0:1;a.py:f:1 250,0,16\nP1;T0:1;a.py:f:1 150,1,0\n")["metrics"]
        self.assertEqual((metric["unit"], metric["total"], metric["samples"]), ("microseconds", 400, 2))

    def test_a_command_line_in_a_frame_stays_private(self):
        (stack,) = self.stacks(stdin='process 41:"python -c import a; key=hunter2";f (a.py:1) 3\n')
        self.assertNotIn("hunter2", stack)
        self.assertEqual(stack.count(";"), 1)

    def test_a_log_line_may_hold_a_semicolon(self):
        for line in "[10:00:01] INFO ready; port 8080", "Running ./bench --token k; workers 4":
            with self.subTest(line):
                self.assertEqual(self.stacks(stdin=f"{line}\nmain;work 10\nmain; rest 5\n"), {"main;work": 10, "main; rest": 5})

    def test_an_allocated_class_is_known_without_frames_of_the_jdk(self):
        for name in "shop.Order", "int[]", "Main$Node":
            with self.subTest(name):
                report = self.json(stdin=f"Main.main;{name}_[k] 3\nMain.main;{name}_[i] 4\n")
                self.assertEqual([(row["kind"], row["self"]["samples"]) for row in report["functions"] if row["name"] == name],
                                 [("unknown", 7)])

    def test_a_thread_with_a_semicolon_is_one_frame(self):
        names = [row["name"] for row in self.json(stdin="[RS:0;db7:16020 tid=4];[a;b] 3\n[a;b];c 1\n")["functions"]]
        self.assertCountEqual(names, ["[RS:0;host:16020 tid=4]", "[a", "b]", "c"])


class SavedForms(CommandTest):
    def test_each_gives_the_clean_result(self):
        data = TEXT.encode()
        stamped = "".join(f"2025-03-01T10:15:30.1234567Z {line}\n" for line in TEXT.splitlines())
        forms = {
            "crlf": data.replace(b"\n", b"\r\n"),
            "cr": data.replace(b"\n", b"\r"),
            "no last line break": data[:-1],
            "blank lines": b"\n \n" + data.replace(b"\n", b"\n\n"),
            "indented": b"".join(b"  " + line for line in data.splitlines(True)),
            "ci log": stamped.encode(),
            "gzip in members": gzip.compress(data[:20]) + gzip.compress(data[20:]),
            "zstd in frames": zstd(data[:20]) + zstd(data[20:]),
            "gzip padded": gzip.compress(data[:20]) + bytes(512) + gzip.compress(data[20:]) + b"\n",
            "packed twice": zstd(gzip.compress(TEXT.encode("utf-16"))),
            **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")},
        }
        for name, form in forms.items():
            with self.subTest(name):
                done = self.run_program("collapse", "-q", stdin=form)
                self.assertEqual((sorted(done.stdout.splitlines()), done.stderr), (sorted(data.splitlines()), b""))

    def test_a_long_log_above_the_data(self):
        self.assertEqual(self.stacks(stdin="building the project...\n" * 20000 + TEXT), STACKS)

    def test_a_cut_stream_gives_its_whole_lines(self):
        data = "".join(f"main;f{number * 7919 % 100003} 1000\n" for number in range(60000)).encode()
        for pack in (gzip.compress, zstd):
            packed = pack(data)
            report = self.json(stdin=packed[:len(packed) * 2 // 3])
            self.assertIn("cut short", report["warnings"][0]["message"])
            self.assertEqual({row["self"]["samples"] for row in report["functions"]}, {0, 1000})

    def test_damaged_gzip_is_refused(self):
        packed = bytearray(gzip.compress(TEXT.encode()))
        packed[-6] ^= 1
        self.assertIn("gzip data is damaged", self.refused(stdin=bytes(packed)))

    def test_text_after_the_compressed_data_gets_a_warning(self):
        report = self.json(stdin=zstd(TEXT.encode()) + b"\0main 5\n")
        self.assertIn("were left out", report["warnings"][0]["message"])
        self.assertFalse(report["captures"][0]["cut_short"])
