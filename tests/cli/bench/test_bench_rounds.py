"""Rounds, failures and signals, with no profiler."""

import itertools
import signal
import socket
import sys

from bench.bench_support import LEAST_ROUNDS, QUICK, BenchTest, is_alive

NOTE_SIDE = 'basename "$PWD" >>"$NOTES"'
# One child in a session of its own, and one that is deaf to SIGTERM.
LEAVE_CHILDREN = 'setsid sleep 900 & echo $! >>"$NOTES"; (trap "" TERM; exec sleep 900) & echo $! >>"$NOTES"'

# It holds the port until the other side has tried it too, if the two run at once.
SERVER = """import os, socket, sys, time
try:
    server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
except OSError:
    open(os.environ["NOTES"], "w").write("clash")
    raise
pinned = os.environ["CORES"] != str(len(os.sched_getaffinity(0)))
for _ in range(6000 if pinned else 0 if os.environ["CORES"] != "1" else 50):
    time.sleep(0 if os.path.getsize(os.environ["NOTES"]) else 0.01)
"""

# Notes the physical pages of a table in its own file. The kernel shows them to an administrator alone.
NOTE_PAGES = """#include <stdio.h>
#include <stdlib.h>
static const volatile char table[64][4096] __attribute__((section(".text.table"))) = {{1}};
int main(void) {
    FILE *pages = fopen("/proc/self/pagemap", "r"), *notes = fopen(getenv("NOTES"), "a");
    setbuf(pages, NULL);
    for (unsigned long i = 0, entry; i < 64; i++) {
        fseek(pages, (unsigned long)table[i] / 4096 * 8 + (table[i][1] & 0), SEEK_SET);
        fprintf(notes, "%lu ", fread(&entry, 8, 1, pages) ? entry << 9 >> 9 : 0);
    }
    fputs("\\n", notes);
}
"""


class RoundsTest(BenchTest):
    def setUp(self):
        super().setUp()
        self.sides("pause", "0", "0.4")

    def test_each_side_is_built_and_warmed_up_once_and_goes_first_equally_often(self):
        said = self.totals_only(NOTE_SIDE, "--build", 'echo built >>"$NOTES"')
        self.assertEqual(self.noted()[:4], ["built", "built", "head", "base"])
        rounds = list(zip(self.noted()[4::2], self.noted()[5::2]))
        self.assertEqual(sorted(rounds), [("base", "head")] * (LEAST_ROUNDS // 2) + [("head", "base")] * (LEAST_ROUNDS // 2))
        self.assertIn("at least 4 rounds, about", said)
        self.assertRegex(said, r"Round 1: processor time [-+]")
        self.assertNotIn("\r", said)
        self.assertEqual([total["name"] for total in self.diff["totals"]], ["cpu", "elapsed", "peak_memory"])

    def test_a_sleep_is_found_and_sized_by_the_clock_long_before_the_budget_ends(self):
        said = self.bench("--budget", "10m", "--profiler", "none", "--fail-over", "5%", "base", "head", "--",
                          "sh", "-c", 'sleep 0.1; sleep "$(cat pause)"', code=1)
        self.assertIn("the answer is clear", said)
        self.assertEqual(self.diff["verdict"], "regression")
        self.assertEqual(self.diff["findings"][-1]["name"], "(whole program)")
        elapsed = self.total("elapsed")
        self.assertAlmostEqual(elapsed["head"] - elapsed["base"], 0.4e9, delta=0.15e9)

    def test_together_shares_one_core_but_no_temporary_directory_and_cannot_see_waiting(self):
        self.totals_only('echo "$(nproc) $(grep Cpus_allowed_list /proc/self/status | cut -f2) $TMPDIR" >>"$NOTES"; sleep 0.2',
                         "--together")
        runs = [line.split() for line in self.noted()[2:]]
        self.assertEqual(len(runs), 2 * LEAST_ROUNDS)
        for one, other in zip(runs[::2], runs[1::2]):
            self.assertEqual((one[0], one[1]), ("1", other[1]))
            self.assertNotEqual(one[2], other[2])
        self.assertIn("cannot see a change in waiting", str(self.diff["warnings"]))
        self.assertIn("pinned to one core", self.output.read_text())
        self.assertNotIn("elapsed", [total["name"] for total in self.diff["totals"]])

    def test_sides_that_want_one_port_take_turns(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        cores = self.call("nproc").stdout.strip()
        self.bench(*QUICK, "--profiler", "none", "--together", "base", "head", "--", sys.executable, "-S", "-c", SERVER,
                   str(port), env={"CORES": cores})
        self.assertEqual(self.noted(), ["clash"])
        self.assertIn("worked alone, so they took turns", str(self.diff["warnings"]))
        self.assertNotIn("pinned", self.output.read_text())

    def test_no_two_runs_have_their_code_in_the_same_pages(self):
        self.sides("main.c", NOTE_PAGES)
        self.shell("git init -q && git add . && git commit -qm Start", cwd=self.dir / "head")
        for temporary in (self.temporary, "/dev/shm"):
            self.notes.write_text("")
            self.bench(*QUICK, "--profiler", "none", "--build", "cc main.c", "HEAD", "HEAD", "--", "./a.out",
                       cwd=self.dir / "head", env={"TMPDIR": str(temporary)})
            runs = [line.split() for line in self.noted()]
            if set(runs[0]) == {"0"}:
                self.skipTest("the kernel hides physical addresses")
            for one, other in itertools.combinations(runs, 2):
                self.assertLess(sum(a == b for a, b in zip(one, other)), 16)

    def test_peak_memory_is_the_command_s_own(self):
        self.sides("size", "1M", "60M")
        self.totals_only('dd if=/dev/zero of=/dev/null count=1 bs="$(cat size)"')
        peak = self.total("peak_memory")
        self.assertGreater(peak["head"], 60 << 20)
        self.assertLess(peak["base"], 40 << 20)

    def test_a_failing_build_shows_its_side_and_last_output(self):
        said = self.totals_only("true", "--quiet", "--build", 'seq 100; printf "::error::no\\tway"; test "$(cat pause)" = 0 || exit 3', code=2)
        self.assertIn("the build failed on head (head): exit status 3", said)
        self.assertIn("  | 100\n  | ::error::no way\n", said)
        self.assertNotIn("| 1\n", said)

    def test_a_command_that_fails_in_any_round_gives_no_verdict(self):
        said = self.totals_only(f'{NOTE_SIDE}; test "$(grep -c base "$NOTES")" != 4 || {{ echo oh; kill -SEGV $$; }}', code=2)
        self.assertIn("the command failed on base (base): signal 11", said)
        self.assertIn("  | oh\n", said)
        self.assertIn("cannot run no-such-program", self.bench("base", "head", "--", "no-such-program", code=2))
        self.assertIn("write -- sh -c", self.bench("base", "head", "--", "cat pause", code=2))

    def test_bad_options_are_refused_before_anything_runs(self):
        self.write("kept/base/001/old", "")
        for option in (("--budget", "30"), ("--profiler", "gprof"), ("--focus", "("), ("--keep", "kept"), ("-o", "no/such.html")):
            self.totals_only(NOTE_SIDE, *option, code=2)
        self.assertEqual(self.noted(), [])

    def test_what_a_command_leaves_behind_is_ended_after_each_run(self):
        self.totals_only('for pid in $(cat "$NOTES"); do ! kill -0 $pid || exit 1; done; setsid sleep 900 & echo $! >>"$NOTES"')
        self.assertEqual([is_alive(pid) for pid in self.noted()], [False] * 2 * (LEAST_ROUNDS + 1))

    def test_ctrl_c_leaves_no_process_no_checkout_and_no_output(self):
        self.shell("git init -q && git add . && git commit -qm Start", cwd=self.dir / "head")
        bench = self.start("-o", "../out.html", "HEAD", "HEAD", "--", "sh", "-c", f"{LEAVE_CHILDREN}; wait", cwd=self.dir / "head")
        self.wait_until(lambda: len(self.noted()) == 2)
        bench.send_signal(signal.SIGINT)
        self.assertEqual(bench.wait(120), -signal.SIGINT)
        self.assertEqual([is_alive(pid) for pid in self.noted()], [False, False])
        self.assertEqual(list(self.temporary.iterdir()) + list(self.dir.glob("*out.html*")), [])

    def test_the_command_ends_even_when_bench_is_killed(self):
        bench = self.start("base", "head", "--", "sh", "-c", 'setsid sleep 900 & echo $! >>"$NOTES"; wait')
        self.wait_until(self.noted)
        bench.kill()
        self.wait_until(lambda: not is_alive(self.noted()[0]))
