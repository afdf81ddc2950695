"""The maps that DTrace, bpftrace and bcc print."""

from support import DATA, ROOT, CommandTest, function, parse_folded, totals

DTRACE = (DATA / "dtrace" / "keys.txt").read_text()
DTRACE_STACKS = {
    "mail_queue;mailq`main;mailq`Spool::flush;libc.so.1`__write;unix`sys_syscall;genunix`fop_write": 12,
    "java;libjvm.so`JavaMain;Shop.total;Item.price_[i];0xfb4021c8": 5,
    "unix`0xfffffffffb800c86;unix`cpu_idle": 3,
}
BPFTRACE = DATA / "bpftrace"


def messages(report):
    return [warning["message"] for warning in report["warnings"]]


class DTraceTest(CommandTest):
    def collapsed(self, text):
        return parse_folded(self.text("collapse", stdin=text))

    def test_keys_and_both_stacks(self):
        self.assertEqual(self.collapsed(DTRACE), DTRACE_STACKS)
        report = self.json(stdin=DTRACE)
        self.assertEqual((report["captures"][0]["format"], report["warnings"]), ("dtrace", []))
        self.assertEqual(function(report, "Spool::flush")["module"], "mailq")

    def test_as_people_save_it(self):
        self.assertEqual(self.collapsed(DTRACE.replace("\n", "\r\n").rstrip()), DTRACE_STACKS)
        self.assertEqual(self.collapsed("a`leaf+0x1\na`main\n4\n"), {"a`main;a`leaf": 4})

    def test_a_key_after_the_stack_shares_the_total_s_line(self):
        self.assertEqual(self.collapsed("              a`f+0x1\n  bash            9\n"), {"bash;a`f": 9})

    def test_text_folded_from_dtrace_is_folded(self):
        self.assertEqual(self.json(stdin="a`main;a`f 4\n 3\n")["captures"][0]["format"], "folded")
        self.assertIn("no DTrace stack", self.refused("--from", "dtrace", stdin="main;f 4\n 3\n"))

    def test_what_is_skipped_warns(self):
        histogram = "\n    a`g\n    value  ------------- Distribution ------------- count\n    1 |@@@ 3\n"
        for tail, cause in (("    a`g\n", "cut short"), ("    a`g\n    -4\n", "0 or more"), (histogram, "histogram"),
                            ("dtrace: 9 aggregation drops on CPU 1\n", "dropped")):
            with self.subTest(cause):
                report = self.json(stdin=DTRACE + tail)
                self.assertEqual(totals(report), {"samples": 20})
                (message,) = messages(report)
                self.assertIn(cause, message)


class BpftraceTest(CommandTest):
    def test_real_kernel_and_user_stacks(self):
        report = self.json(BPFTRACE / "copy.txt")
        self.assertEqual((report["captures"][0]["format"], report["warnings"]), ("bpftrace", []))
        self.assertEqual(totals(report), {"samples": 49})
        self.assertIn("copy;__libc_start_call_main;main;__libc_read;entry_SYSCALL_64_after_hwframe;do_syscall_64;"
                      "ksys_read;vfs_read;read_zero", self.stacks(BPFTRACE / "copy.txt"))

    def test_real_perf_mode_with_several_maps(self):
        report = self.json(BPFTRACE / "copy-perf-mode.txt")
        self.assertEqual((totals(report), report["warnings"]), ({"samples": 29, "@kernel": 29}, []))
        checksum = function(report, "checksum")
        self.assertEqual((checksum["module"], checksum["self"]["samples"]), ("copy", 17))

    def test_frames_with_source_positions(self):
        text = "@[\n    [inlined] add+4@/src/a@b/x.c:3\n    operator+(int)+12@/src/x.c:9\n    puts@plt+0\n]: 2\n"
        self.assertEqual(self.stacks(stdin=text), {"puts@plt;operator+;add": 2})
        self.assertEqual(function(self.json(stdin=text), "add")["file"], "/src/a@b/x.c")

    def test_empty_stacks_count(self):
        report = self.json(stdin="@[, , sh]: 3\n@[]: 2\n")
        self.assertEqual(totals(report), {"samples": 5})
        self.assertEqual(function(report, "sh")["self"], {"samples": 3})

    def test_what_is_skipped_warns(self):
        cases = {"@start[4711]: 99\n": "no stack", "@[\n    g+1\n": "cut short", "Lost 3 events\n": "lost",
                 "@[\n    g+1\n]: -4\n": "0 or more", "@[\n    g+1\n]:\n[1]  3 |@@|\n": "count()",
                 "@[\n    g+1\n@[]: 0\n": "stack above", "hello\n": "part of no map"}
        for tail, cause in cases.items():
            with self.subTest(cause):
                report = self.json(stdin="@[\n    f+1\n]: 2\n" + tail)
                self.assertEqual(totals(report), {"samples": 2})
                (message,) = messages(report)
                self.assertIn(cause, message)


class BccTest(CommandTest):
    SEEDS = ROOT / "tests" / "fuzz" / "seeds" / "bcc"
    OFF_CPU = ("Tracing off-CPU time (us) of all threads by user + kernel stack for 5 secs.\n\n"
               "    schedule\n    do_syscall_64\n    poll\n    -                sshd (7)\n        1500\n\n")

    def kernel(self, report):
        return {row["name"] for row in report["functions"] if row["kind"] == "kernel"}

    def test_profile(self):
        capture = self.SEEDS / "profile.txt"
        self.assertEqual(parse_folded(self.text("collapse", capture)),
                         {"kiln_2;Kiln::load;read;ksys_read;ext4_file_read_iter;copy_page": 3,
                          "dd;main;[dd];[Missed Kernel Stack]": 40})
        report = self.json(capture)
        self.assertEqual((report["captures"][0]["format"], report["warnings"], report["metrics"][0]["samples"]), ("bcc", [], 43))
        self.assertEqual(self.kernel(report), {"copy_page", "ext4_file_read_iter", "ksys_read"})
        self.assertEqual(function(report, "read")["module"], "libc.so.6")
        self.assertEqual(totals(self.json(capture, "--process", "4200")), {"samples": 40})

    def test_offcputime_is_in_microseconds(self):
        report = self.json(stdin=self.OFF_CPU)
        self.assertEqual([(m["name"], m["unit"], m["total"]) for m in report["metrics"]], [("offcpu-time", "microseconds", 1500)])
        self.assertEqual(self.kernel(report), {"schedule", "do_syscall_64"})

    def test_stackcount(self):
        capture = self.SEEDS / "stackcount.txt"
        self.assertEqual(parse_folded(self.text("collapse", capture)), {"curl;send;tcp_sendmsg;ip_output": 3, "ip_output": 12})
        report = self.json(capture)
        self.assertEqual((totals(report), self.kernel(report)), ({"calls": 15}, {"ip_output", "tcp_sendmsg"}))

    def test_what_is_lost_warns(self):
        for tail, warning in [("    schedule\n", "cut short"), ("    schedule\n\n", "no count"),
                              ("WARNING: 3 stack traces lost and could not be displayed.\n", "lost some stacks")]:
            with self.subTest(warning):
                report = self.json(stdin=self.OFF_CPU + tail)
                self.assertEqual(totals(report), {"offcpu-time": 1500})
                self.assertIn(warning, messages(report)[0])

    def test_an_old_offcputime_names_no_task(self):
        text = "Tracing off-CPU time (us) of all threads by kernel stack for 5 secs.\n\n    schedule\n    sys_read\n    dd\n        40\n\n"
        self.assertEqual(totals(self.json(stdin=text)), {"offcpu-time": 40})

    def test_a_banner_above_folded_stacks_is_a_log_line(self):
        report = self.json(stdin='Tracing 1 functions for "f"... Hit Ctrl-C to end.\ndd;main;f 3\n')
        self.assertEqual(report["captures"][0]["format"], "folded")
