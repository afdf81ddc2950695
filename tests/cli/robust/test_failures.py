"""When the world fails the program: a clear message, no temporary file left, and the old output intact."""

import os
import resource
import signal
import subprocess

from robust_support import EVERY_OUTPUT, OUTPUTS, ProcessTest, folded, limited
from support import PROGRAM

OLD = b"the output of an earlier run"
# Its text outputs are larger than any pipe holds.
STACKS = [(["main", f"module_{i % 97}", f"work_{i * 7919:x}_{'x' * 40}"], i + 1) for i in range(20000)]


def without_privileges():
    if os.geteuid() == 0:
        os.setgid(65534)
        os.setuid(65534)


class Failures(ProcessTest):
    def setUp(self):
        super().setUp()
        self.write("in.folded", folded(STACKS))
        for name in OUTPUTS:
            self.write(name, OLD)
        self.files = sorted(os.listdir(self.dir))

    def assert_untouched(self):
        self.assertEqual(sorted(os.listdir(self.dir)), self.files)
        for name in OUTPUTS:
            self.assertEqual((self.dir / name).read_bytes(), OLD, name)

    def test_full_disk(self):
        for form in "html", "svg", "md", "json", "folded", "pprof":
            with self.subTest(form):
                message = self.refused("in.folded", "-o", "out.md", "-o", "/dev/full", "--format", form)
                self.assertIn("/dev/full: cannot write it: No space left on device", message)
                self.assert_untouched()

    def test_full_disk_behind_standard_output(self):
        for command in ["in.folded"], ["top", "in.folded"], ["info", "in.folded"], ["collapse", "in.folded"], ["--help"]:
            with self.subTest(command), open("/dev/full", "wb") as full:
                self.assertIn("cannot write", self.finish(self.start(*command, stdout=full), 2))

    def test_file_size_limit(self):
        for name in OUTPUTS:
            with self.subTest(name):
                process = self.start("in.folded", "-o", name, preexec_fn=limited(resource.RLIMIT_FSIZE, 100))
                self.assertIn(f"{name}: cannot write it: File too large", self.finish(process, 2))
                self.assert_untouched()

    def test_a_late_failure_keeps_the_outputs_before_it(self):
        process = self.start("in.folded", "-o", "out.md", "-o", "out.json",
                             preexec_fn=limited(resource.RLIMIT_FSIZE, 200_000))
        self.assertIn("out.json: cannot write it", self.finish(process, 2))
        self.assert_untouched()

    def test_a_failed_rename_takes_back_the_outputs_before_it(self):
        process = self.start("-o", "out.md", "-o", "new.svg", "-o", "late.json", stdin=subprocess.PIPE)
        # It reads only once its outputs are open, and the input is larger than any pipe holds.
        process.stdin.write(folded(STACKS).encode())
        process.stdin.flush()
        (self.dir / "late.json").mkdir()
        self.assertIn("late.json: cannot write it", self.finish(process, 2))
        (self.dir / "late.json").rmdir()
        self.assert_untouched()

    def test_a_descriptor_is_written_where_it_stands(self):
        (self.dir / "link.md").symlink_to("/dev/stderr")
        for path in "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2", "/proc/thread-self/fd/2", "link.md":
            with self.subTest(path), self.write("log", "earlier\n").open("ab") as log:
                subprocess.run([PROGRAM, "in.folded", "--format", "md", "-o", path], cwd=self.dir, stderr=log, check=True)
                self.assertRegex((self.dir / "log").read_text(), "^earlier\n(?s:.*)module_")

    def test_closed_pipe(self):
        process = self.start("in.folded", "-o", "out.md", "-o", "-", "--format", "json")
        self.assertEqual(process.stdout.read(1), b"{")
        process.stdout.close()
        self.assertEqual(process.wait(300), 2)
        self.assertIn(b"standard output: cannot write it: Broken pipe", process.stderr.read())
        self.assert_untouched()

    def test_closed_standard_streams_do_not_reach_an_output_file(self):
        """A file that is opened while descriptor 1 or 2 is free gets that number."""
        self.write("in.folded", "main;work 3\nno count here\nmain 4\n")
        expected = self.run_program("in.folded", "--format", "folded").stdout
        self.finish(self.start("in.folded", "-o", "out.folded", preexec_fn=lambda: os.close(2)), 0)
        self.assertEqual((self.dir / "out.folded").read_bytes(), expected)
        process = self.start("in.folded", "-o", "out.folded", "-o", "-", "--format", "json", preexec_fn=lambda: os.close(1))
        self.assertIn("standard output: cannot write it", self.finish(process, 2))
        self.assertEqual((self.dir / "out.folded").read_bytes(), expected)

    def interrupt(self, process, number):
        process.send_signal(number)
        self.assertEqual(process.wait(300), -number)
        self.assertIn(b"interrupted; no output file was changed", process.stderr.read())
        self.assert_untouched()

    def test_interrupted_while_reading(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            with self.subTest(number):
                # Tests may run in the background or under nohup, where signals are ignored.
                process = self.start("-", *EVERY_OUTPUT, preexec_fn=lambda n=number: signal.signal(n, signal.SIG_DFL))
                process.stdin.write(folded(STACKS).encode() * 2)
                process.stdin.flush()
                self.assertNotEqual(sorted(os.listdir(self.dir)), self.files)
                self.interrupt(process, number)

    def test_interrupted_while_writing(self):
        process = self.start("in.folded", *EVERY_OUTPUT, "-o", "-", "--format", "json",
                             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.assertEqual(process.stdout.read(1), b"{")
        self.interrupt(process, signal.SIGINT)

    def test_missing_file(self):
        self.assertIn("gone.perf: cannot open it: No such file", self.refused("in.folded", "gone.perf", *EVERY_OUTPUT))
        self.assert_untouched()

    def test_file_without_permission(self):
        (self.dir / "in.folded").chmod(0)
        for path in self.dir, *(self.dir / name for name in OUTPUTS):
            path.chmod(0o777)
        # By its descriptor, since another user may not be let into the directories above the program.
        with open(PROGRAM, "rb") as program:
            process = self.start("in.folded", *EVERY_OUTPUT, preexec_fn=without_privileges, pass_fds=[program.fileno()],
                                 executable=f"/proc/self/fd/{program.fileno()}")
        self.assertIn("in.folded: cannot open it: Permission denied", self.finish(process, 2))
        self.assert_untouched()

    def test_input_that_opens_but_cannot_be_read(self):
        write_only = os.open(self.dir / "in.folded", os.O_WRONLY)
        self.addCleanup(os.close, write_only)
        self.assertIn("stdin: cannot read it", self.finish(self.start("-", *EVERY_OUTPUT, stdin=write_only), 2))
        self.assert_untouched()

    def test_no_descriptors_left(self):
        process = self.start("in.folded", *EVERY_OUTPUT, preexec_fn=limited(resource.RLIMIT_NOFILE, 7))
        self.assertIn("Too many open files", self.finish(process, 2))
        self.assert_untouched()

    def test_bad_input_after_good(self):
        self.assertIn("stdin:1: ", self.refused("in.folded", "-", *EVERY_OUTPUT, stdin="not a capture\n"))
        self.assert_untouched()
