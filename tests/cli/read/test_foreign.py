"""Files that are no capture we read are refused by name."""

import bz2
import io
import lzma
import tarfile
import zipfile

from support import PROGRAM, CommandTest


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("a.folded", "a;b 1\n" * 9)
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        member = tarfile.TarInfo("a.folded")
        member.size = 54
        archive.addfile(member, io.BytesIO(b"a;b 1\n" * 9))
    return [("unzip", zipped.getvalue()), ("tar -xf", tarred.getvalue()),
            ("xz -dc", lzma.compress(b"a 1\n")), ("bzip2 -dc", bz2.compress(b"a 1\n"))]


CASES = [
    ("mojo2austin", b"MOJ\3\1austin\0"),
    ("pprof -proto", bytes(8) + b"\3" + bytes(31)),
    ("dotnet-trace convert", b"Nettrace\x14\0\0\0"),
    ("Java heap dump", b"JAVA PROFILE 1.0.2\0"),
    ("Go execution trace", b"go 1.22 trace\0\0\0"),
    ("?debug=", "goroutine profile: total 4\n1 @ 0x1 0x2\n"),
    ("?debug=", "goroutine 1 [running]:\nmain.main()\n\t/src/m.go:9 +0x1d\n"),
    ("cProfile", b"\xfb)\x03\xfa\x04a.py"),
    ("--heap-prof", '{"snapshot":{"meta":{"node_fields":["type"]}},\n"nodes":[1,2],"samples":[]}'),
    ("V8 log", "v8-version,11,3,244,8,-node.16,0\ntick,0x1,5,0,0x0,6\n"),
    ("V8 log", '{"code":[{"name":"a","timestamp":0}],"ticks":[]}'),
    ("callgrind", "# callgrind format\nversion: 1\nevents: Ir\nfn=main\n16 20\n"),
    ("callgrind", "version: 1\ncreator: xdebug 3\n\nevents: Time Memory\n\nfl=(1) a.php\nfn=(1) f\n2 30 0\n"),
    ("perf report", "# Samples: 3K of event 'cpu-clock'\n#\n# Overhead  Command\n    9.1%  app\n"),
    ("git lfs pull", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"),
    ("stackcollapse-sample", "Analysis of sampling app (pid 1) every 1 millisecond\n\nCall graph:\n    25 Thread_1\n"),
    ("-f json", '{"type": "attached_probes", "data": {"probes": 1}}\n'),
    ("with -f", "    waker:           dd 41\n    f\n    --               --\n    g\n    target:          sh 7\n        3\n"),
    ("memleak", "[10:00:00] Top 10 stacks with outstanding allocations:\n\t80 bytes in 5 allocations from stack\n\t\tmain+0x6d [a]\n"),
    ("-o collapsed", "--- Execution profile ---\nTotal samples       : 100\n"),
    ("pprof printed", "File: a\nType: cpu\nShowing nodes accounting for 1s, 100% of 1s total\n"),
    ("Prometheus", "# HELP requests All of them\n# TYPE requests counter\nrequests 3\n"),
    ("perf stat", "\n Performance counter stats for 'app':\n\n  12 page-faults # 1.2\n"),
    ("ftrace", "# tracer: nop\n#\n  bash-41 [000] .... 123.456789: sched_switch: prev_pid=41\n"),
    ("gprof", "Flat profile:\n\nEach sample counts as 0.01 seconds.\n"),
    ("stackcollapse-jstack", "2026-03-01 10:15:30\nFull thread dump OpenJDK 64-Bit Server VM:\n"),
    ("stackcollapse-gdb", "Thread 1:\n#0  f () at a.c:3\n#1  0x0000000000401136 in main () at a.c:9\n"),
    ("GHC", "\tSun Mar  1 10:15 2026 Time and Allocation Profiling Report  (Final)\n\n\t   kiln +RTS -p -RTS\n"),
    ("SystemTap", " 0xffffffff81000010 : idle+0xb/0x10 [kernel]\n\t24\n"),
    ("disassembly", "\nkiln:     file format elf64-x86-64\n\n\nDisassembly of section .init:\n\n0000000000001000 <_init>:\n"),
    ("list of symbols", "0000000000001139 T main\n                 U puts\n0000000000001150 t glaze\n"),
    ("Android", b"SLOW\xf3\0 \0"),
    ("a table", "Process, Stack, Weight\na.exe, main/glaze, 1\na.exe, main/fire, 2\n"),
    ("a table", "name\tcalls\tself\nmain\t1\t20\nwork\t9\t70\n"),
    ("SVG", '<?xml version="1.0" standalone="no"?>\n<svg version="1.1">\n</svg>\n'),
    ("web page", "<!DOCTYPE html>\n<title>Sign in</title>\n"),
    ("JSON, but not", '{\n "nodes": [{"id": 1}],\n "size": 3\n}\n'),
    ("JSON, but not", '{"level":30}\n{"level":40}\n'),
    ("JSON, but not", "{}"),
    *archives(),
]


class ForeignTest(CommandTest):
    def test_logs_and_lists_of_figures_pass_for_no_capture(self):
        for text in ["0.512: [GC (Allocation Failure) 512K->64K(2M), 0.01 secs]\n" * 3,
                     "cpu  41 0 7 900\ncpu0 41 0 7 900\n",
                     'requests{code="200"} 12\nrequests{code="500"} 3\n',
                     '10.1.2.3 - - [01/Mar/2026:10:15:30 +0000] "GET /a;id=7 HTTP/1.1" 200 2320\n' * 3,
                     "\0\1kiln`glaze\n12\n" * 3,
                     "VmPeak: 1200\nVmSize: 1100\n",
                     "a.exe,main,1 2\nb.exe,main,3 4\n"]:
            with self.subTest(text):
                self.assertIn("no known format", self.refused(stdin=text))

    def test_each_is_named(self):
        for words, content in CASES:
            with self.subTest(words):
                message = self.refused(self.write("input", content))
                self.assertIn("input: this is ", message)
                self.assertIn(words, message)

    def test_a_program_is_named(self):
        self.assertIn("perf record", self.refused(PROGRAM))

    def test_folded_text_that_looks_alike_is_read(self):
        for text in ("MOJO;run 1\n", "<svg>;draw 1\n", '{"level":30}\na;b 1\n', "<module>;events: x 1\n"):
            with self.subTest(text):
                self.assertEqual(self.json(stdin=text)["captures"][0]["format"], "folded")
