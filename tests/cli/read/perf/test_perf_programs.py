"""Real programs, recorded by the real perf and read without it."""

import collections
import json
import shutil
import subprocess

from support import DATA, ENVIRONMENT, CommandTest, function, parse_folded

SOURCES = DATA / "perfdata"
FRAME_POINTERS = ["-O2", "-g", "-fno-omit-frame-pointer"]
DWARF = "--call-graph=dwarf"


def share(stacks, *parts):
    return sum(count for stack, count in stacks.items() if any(part in stack for part in parts)) / sum(stacks.values())


class RecordedTest(CommandTest):
    def run_program(self, *args, env=None, **options):
        return super().run_program(*args, env={"PATH": "/nonexistent", "HOME": str(self.dir), **(env or {})}, **options)

    def tool(self, *words):
        return subprocess.run(words, cwd=self.dir, check=True, stdout=subprocess.PIPE).stdout

    def build(self, source, *flags, compiler="cc", name="app"):
        if not (self.dir / source).exists():
            shutil.copy(SOURCES / source, self.dir)
        self.tool(compiler, source, *flags, "-o", name)

    def perf(self, *arguments):
        done = subprocess.run(["perf", *arguments], cwd=self.dir, env={**ENVIRONMENT, "HOME": str(self.dir)}, capture_output=True, check=False)
        if done.returncode != 0 and any(sign in done.stderr for sign in (b"perf_event_paranoid", b"perf_event_open")):
            self.skipTest("the kernel does not allow perf_event_open here")
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def record(self, *command, options=("-g",), name="perf.data", cached=False):
        written = self.perf("record", "-q", "--no-bpf-event", *([] if cached else ["-N"]), "-e", "cpu-clock", "-F", "4999", *options,
                            "-o", name, "--", *(command or ["./app"]))
        return self.write("piped.data", written) if name == "-" else self.dir / name

    def advice(self, *args, **options):
        return " ".join(entry["message"] for entry in self.json(*args, **options)["advice"])


class SameAsPerfTest(RecordedTest):
    def collapsed(self, *args, **options):
        """perf 6.1 calls some stubs that lead to other libraries _init or @plt, and cannot always name the vDSO's functions."""
        stacks = collections.Counter()
        for stack, count in parse_folded(self.text("collapse", *args, **options)).items():
            stacks[tuple("stub" if name == "_init" or name.endswith("@plt") else "vdso" if "vdso" in name else name
                         for name in stack.split(";"))] += count
        return stacks

    def self_costs(self, stacks):
        costs = collections.Counter()
        for stack, count in stacks.items():
            costs[stack[-1]] += count
        return costs

    def check(self, path, seen, whole_stacks=True):
        text = self.perf("script", "-i", path)
        ours, theirs = self.collapsed(path), self.collapsed(stdin=text)
        self.assertEqual(self.self_costs(ours), self.self_costs(theirs))
        self.assertTrue(any(seen in name for name in self.self_costs(ours)), ours)
        if whole_stacks:
            self.assertEqual(ours, theirs)
        verdict = json.loads(self.text("diff", self.write("text", text), path, "--format", "json"))
        self.assertEqual((verdict["findings"], verdict["renames"]), ([], []))

    def test_c(self):
        self.build("ledger.c", *FRAME_POINTERS)
        self.check(self.record(), "audit")

    def test_cxx(self):
        self.build("ledger.cc", *FRAME_POINTERS, compiler="c++")
        self.check(self.record(), "books::post")

    def test_rust(self):
        self.build("ledger.rs", "-O", "-g", "-Cforce-frame-pointers=yes", compiler="rustc")
        self.check(self.record(), "ledger::audit")

    def test_node(self):
        path = self.record("node", "--perf-basic-prof-only-functions", "--interpreted-frames-native-stack", SOURCES / "ledger.js")
        self.check(path, "audit", whole_stacks=False)

    def test_threads_forks_and_execs_in_every_form(self):
        self.build("ledger.c", *FRAME_POINTERS, name="child")
        self.build("family.c", *FRAME_POINTERS, "-pthread")
        for options, name in ((("-g", "-z", "-e", "page-faults"), "perf.data"), (("-g",), "-"), ((), "perf.data")):
            with self.subTest(options=options, name=name):
                self.check(self.record("./app", "./child", options=options, name=name), "audit")

    def test_the_whole_system(self):
        """Other programs come and go meanwhile, so only this one's stacks are compared."""
        self.build("ledger.c", *FRAME_POINTERS, name="wide-ledger")
        path = self.record("./wide-ledger", options=("-g", "-a", "-F", "499"))
        ours, theirs = ({stack: count for stack, count in stacks.items() if stack[0] == "wide-ledger"}
                        for stacks in (self.collapsed(path), self.collapsed(stdin=self.perf("script", "-i", path, "-c", "wide-ledger"))))
        self.assertEqual(ours, theirs)
        self.assertTrue(any("audit" in stack for stack in ours), ours)

    def test_an_unwound_stack(self):
        self.build("ledger.c", "-O2", "-g")
        self.check(self.record(options=[DWARF]), "stir", whole_stacks=False)


class LinesTest(RecordedTest):
    def check(self, *args):
        stacks = self.stacks("perf.data", "--srcline", *args)
        stacks = {stack.replace(f"{self.dir}/ledger.c:", ""): count for stack, count in stacks.items()}
        inlined, copying = share(stacks, ";main:30;audit:14;stir:7", ";main:30;audit:14;stir:8"), share(stacks, ";main:30;post:20;")
        self.assertGreater(min(inlined, copying), 0.05, stacks)
        self.assertGreater(inlined + copying, 0.8, stacks)

    def test_every_compiler_and_form_of_dwarf(self):
        for compiler, *flags in (("gcc", "-gdwarf-5"), ("gcc", "-gdwarf-4", "-no-pie", "-gz"), ("gcc", "-gsplit-dwarf", "-fno-plt"),
                                 ("gcc", "-flto", "-static"), ("clang", "-gdwarf-5", "-momit-leaf-frame-pointer"),
                                 ("clang", "-gdwarf-4", "-fuse-ld=lld")):
            with self.subTest(compiler=compiler, flags=flags):
                self.build("ledger.c", *FRAME_POINTERS, *flags, compiler=compiler)
                self.record()
                self.check()
                row = function(self.json("perf.data"), "stir")
                self.assertEqual((row["file"].rpartition("/")[2], row["line"], row["kind"]), ("ledger.c", 5, "inlined"))

    def test_a_debug_file_beside_the_program_or_given(self):
        self.build("ledger.c", *FRAME_POINTERS)
        self.tool("objcopy", "--only-keep-debug", "app", "app.debug")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
        self.record()
        self.check()
        (self.dir / "app.debug").rename(self.dir / "kept")
        self.assertEqual(share(self.stacks("perf.data"), "audit"), 0)
        self.check("--binary", "kept")
        (self.dir / "app").unlink()
        self.assertGreater(share(self.stacks("perf.data", "--binary", "kept"), "audit;stir"), 0.05)

    def test_go(self):
        self.tool("go", "build", "-o", "app", SOURCES / "ledger.go")
        for options in ("-g", DWARF):
            stacks = self.stacks(self.record(options=[options]))
            self.assertGreater(share(stacks, "runtime.main;main.main;main.review;main.audit"), 0.8, stacks)
            self.assertGreater(share(stacks, "main.audit;main.stir"), 0.1, stacks)

    def test_node_s_dump(self):
        path = self.record("node", "--perf-prof", SOURCES / "ledger.js", options=["-g", "-k", "mono"])
        self.assertGreater(function(self.json(path), "audit")["self"]["cpu-clock"], 0)


class SymbolsTest(RecordedTest):
    def test_a_label_inside_a_function_takes_none_of_its_cost(self):
        self.write("label.c", 'int main(void) { __asm__("inner_label:"); for (volatile int i = 0; i < 30000000; i++); }')
        self.build("label.c")
        self.assertGreater(share(self.stacks(self.record()), ";main"), 0.5)
        self.assertNotIn("inner_label", self.text("collapse", "perf.data"))


class BuildsTest(RecordedTest):
    def rebuild(self):
        (self.dir / "app").rename(self.dir / "recorded")
        source = (self.dir / "ledger.c").read_text().replace("audit", "other")
        self.write("ledger.c", source.replace("unsigned seed = 1;", "unsigned seed = 1 + (unsigned)strlen(from);"))
        self.build("ledger.c", *FRAME_POINTERS)

    def test_another_build_is_not_used_and_the_right_one_is_found_by_its_id(self):
        self.build("ledger.c", *FRAME_POINTERS)
        self.record(cached=True)
        self.rebuild()
        self.assertGreater(share(self.stacks("perf.data"), ";audit"), 0.05)
        shutil.rmtree(self.dir / ".debug")
        self.assertEqual(share(self.stacks("perf.data"), ";audit", ";other"), 0)
        self.assertRegex(self.advice("perf.data"), "app: what was found is another build")
        self.assertGreater(share(self.stacks("perf.data", "--binary", "recorded"), ";audit"), 0.05)
        self.write(f"root{self.dir}/app", (self.dir / "recorded").read_bytes())
        self.assertGreater(share(self.stacks("perf.data", "--sysroot", "root"), ";audit"), 0.05)

    def test_without_build_ids_the_calls_show_another_build(self):
        self.build("ledger.c", *FRAME_POINTERS)
        path = self.record(name="-")
        self.rebuild()
        self.assertEqual(share(self.stacks(path), ";audit", ";other"), 0)
        (self.dir / "app").write_bytes((self.dir / "recorded").read_bytes())
        self.assertGreater(share(self.stacks(path), ";audit"), 0.05)


class ChainsTest(RecordedTest):
    def test_without_frame_pointers_there_is_advice_and_unwinding_helps(self):
        self.build("ledger.cc", "-O2", "-g", "-fomit-frame-pointer", compiler="c++")
        path = self.record()
        for advice in self.advice(path), self.advice(stdin=self.perf("script", "-i", path)):
            self.assertRegex(advice, "without frame pointers.*-fno-omit-frame-pointer.*--call-graph dwarf")
        path = self.record(options=[DWARF, "-F", "999"])
        self.assertGreater(share(self.stacks(path), ";main"), 0.9)
        self.assertNotIn("frame pointers", self.advice(path))

    def test_unwinding_passes_a_signal_and_says_when_the_copy_is_too_short(self):
        self.build("family.c", "-O2", "-g", "-pthread")
        stacks = self.stacks(self.record(options=["--call-graph=dwarf,16384", "-F", "1999"]))
        handled = [stack for stack in stacks if ";handle;spin" in stack]
        self.assertTrue(handled and all(";main;" in stack for stack in handled), stacks)
        self.assertIn("copied too little of the stack", self.advice(self.record(options=["--call-graph=dwarf,16"])))

    def test_a_caller_is_put_back_above_a_library_s_function_and_is_never_made_up(self):
        self.build("family.c", *FRAME_POINTERS, "-pthread")
        stacks = self.stacks(self.record())
        self.assertGreater(share(stacks, ";main;watch_clock;"), 0.05, stacks)
        self.assertEqual(share(stacks, ";main;clock_gettime", ";main;spin", ";main;work", "start_thread;handle", "start_thread;main"), 0, stacks)

    def test_after_a_tail_call_the_caller_is_the_function_that_was_jumped_to(self):
        self.write("tail.c", """
            #define APART __attribute__((noipa))
            APART long leaf(long n) { for (int i = 0; i < 3000; i++) n = n * 31 + i; return n; }
            APART long inner(long n) { for (int i = 0; i < 3000; i++) n = n * 17 + i; return leaf(n) + 1; }
            APART long outer(long n) { return inner(n + 1); }
            int main(void) { long n = 0; for (int i = 0; i < 20000; i++) n = outer(n); return n == 0; }""")
        self.build("tail.c", *FRAME_POINTERS, "-fno-shrink-wrap", compiler="gcc")
        stacks = self.stacks(self.record())
        self.assertGreater(share(stacks, ";main;inner;leaf"), 0.2, stacks)
