"""Binary perf recordings, through the real perf and through stand-ins that fail, and --perf-map."""

import gzip
import struct
import subprocess
import sys

from support import CommandTest, totals

PIPE_HEADER = b"2ELIFREP" + struct.pack(">Q", 16) + bytes(100)  # of a big-endian machine, which is left to perf
SAMPLE = "app 1/1 1.000000: 5 cpu-clock:\n\t10 work (/bin/app)\n\n"
SPIN = """
volatile long sum;
__attribute__((noinline)) void spin(void) { for (long i = 0; i < 100000000; i++) sum += i; }
int main(void) { spin(); return 0; }
"""


class RealPerfTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("spin.c", SPIN)
        subprocess.run(["cc", "-O0", "-o", "spin", "spin.c"], cwd=self.dir, check=True)

    def record(self, *arguments, stdout=subprocess.PIPE):
        done = subprocess.run(["perf", "record", "-N", "-e", "cpu-clock:u", "-F", "999", "-g", *arguments],
                              cwd=self.dir, stdout=stdout, stderr=subprocess.PIPE, check=False)
        if done.returncode != 0 and any(sign in done.stderr for sign in (b"perf_event_paranoid", b"perf_event_open")):
            self.skipTest("the kernel does not allow perf_event_open here")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def test_a_recording_reads_as_its_text_does_however_it_arrives(self):
        self.record("-o", "-odd $(name).data", "./spin")
        path = self.dir / "-odd $(name).data"
        text = subprocess.run(["perf", "script", "-i", path], capture_output=True, check=True).stdout
        printed, wanted = self.stacks(stdin=text), self.stacks(path)
        # A stray sample in the C library may have inlined functions, which perf's text lacks.
        self.assertEqual(*({stack: cost for stack, cost in stacks.items() if stack.endswith(";main;spin")} for stacks in (wanted, printed)))
        self.assertEqual(sum(wanted.values()), sum(printed.values()))
        self.assertEqual(self.stacks(stdin=path.read_bytes()), wanted)
        self.assertEqual(self.stacks(self.write("packed", gzip.compress(path.read_bytes()))), wanted)
        report = self.json(path)
        self.assertEqual((report["captures"][0]["format"], report["warnings"]), ("perf", []))
        self.assertGreater(max(row["self"]["cpu-clock"] for row in report["functions"] if row["name"] == "spin"),
                           totals(report)["cpu-clock"] / 2)
        self.assertIn("cut short", self.refused(stdin=path.read_bytes()[:200]))

    def test_a_recording_written_to_a_pipe(self):
        recording = self.record("-o", "-", "./spin")
        self.assertEqual(self.json(stdin=recording)["warnings"], [])
        self.assertTrue(any(stack.endswith(";main;spin") for stack in self.stacks(stdin=recording)))

    def test_damage_by_redirection_is_named(self):
        with open(self.dir / "perf.data", "wb") as output:
            self.record("sh", "-c", "./spin; seq 1000", stdout=output)
        self.assertIn("perf record ... > perf.data", self.refused("perf.data"))


class StandInPerfTest(CommandTest):
    def perf(self, program):
        self.write("bin/perf", f"#!{sys.executable}\nimport os, sys\n{program}\n").chmod(0o755)
        self.write("in.data", PIPE_HEADER)
        return {"PATH": str(self.dir / "bin")}

    def test_missing_perf(self):
        message = self.refused(self.write("in.data", PIPE_HEADER), env={"PATH": str(self.dir)})
        self.assertRegex(message, "in.data: .*not on the PATH.*perf script")

    def test_a_failure_after_some_output_is_refused_with_perf_s_words(self):
        env = self.perf(f"print({SAMPLE!r}); sys.exit('bad\\n\\x1b[2Jthing')")
        self.assertIn('"perf script" failed (bad ?[2Jthing)', self.refused("in.data", env=env))

    def test_perf_s_words_for_damage_are_explained(self):
        env = self.perf("sys.exit('0x108 [0xa30]: failed to process type: 959842872')")
        self.assertIn("perf record ... > perf.data", self.refused("in.data", env=env))

    def test_a_crash_is_refused(self):
        env = self.perf(f"print({SAMPLE!r}, flush=True); os.kill(os.getpid(), 15)")
        self.assertIn("signal 15", self.refused("in.data", env=env))

    def test_a_flood_of_messages_blocks_nothing_and_lost_samples_warn(self):
        env = self.perf(f"sys.stderr.write('x ' * 2_000_000 + 'Processed 9 events and lost 2 chunks!'); print({SAMPLE!r})")
        report = self.json("in.data", env=env)
        self.assertEqual(totals(report), {"cpu-clock": 5})
        self.assertIn("lost samples", report["warnings"][0]["message"])

    def test_an_unfinished_recording_is_named(self):
        header = b"PERFILE2" + struct.pack("<6Q", 104, 144, 104, 144, 248, 0) + bytes(300)
        self.assertIn("never finished", self.refused(stdin=header))

    def test_the_temporary_copy_leaves_nothing_behind(self):
        (self.dir / "scratch").mkdir()
        env = self.perf(f"assert len(open(sys.argv[3], 'rb').read()) == {len(PIPE_HEADER)}; print({SAMPLE!r})")
        self.assertEqual(self.stacks(stdin=PIPE_HEADER, env={**env, "TMPDIR": "scratch"}), {"app;work": 5})
        self.assertEqual(list((self.dir / "scratch").iterdir()), [])
        self.assertIn("TMPDIR", self.refused(stdin=PIPE_HEADER, env={**env, "TMPDIR": "absent"}))


class PerfMapTest(CommandTest):
    def leaves(self, addresses, *maps, dso="/tmp/perf-7.map"):
        text = "".join(f"app 7 1.000000: {1 << i} cpu-clock:\n\t{address:x} [unknown] ({dso})\n\n"
                       for i, address in enumerate(addresses))
        stacks = self.stacks(*[part for path in maps for part in ("--perf-map", path)], stdin=text)
        return [stack.split(";")[-1] for i in range(len(addresses)) for stack, bits in stacks.items() if bits >> i & 1]

    def test_later_lines_win_where_they_overlap(self):
        path = self.write("perf-1.map", "1000 100 old\r\n0x1040 0x20 new one\nnot a line\n1200 10 far\n1300")
        self.assertEqual(self.leaves([0xFFF, 0x1000, 0x1040, 0x105F, 0x1060, 0x1100, 0x120F], path),
                         ["[perf-7.map]", "old", "new one", "new one", "old", "[perf-7.map]", "far"])

    def test_the_map_with_the_dso_s_name_is_the_only_one_asked(self):
        maps = self.write("perf-1.map", "1000 20 other\n"), self.write("perf-7.map", "1000 10 own\n")
        self.assertEqual(self.leaves([0x1000, 0x1010], *maps), ["own", "[perf-7.map]"])
        self.assertEqual(self.leaves([0x1010], *maps, dso="/tmp/perf-9.map"), ["other"])

    def test_a_missing_or_wrong_file_is_refused(self):
        self.assertIn("absent.map: cannot open", self.refused("--perf-map", "absent.map", stdin=SAMPLE))
        self.assertIn("no perf map", self.refused("--perf-map", self.write("x", "hello\n"), stdin=SAMPLE))
