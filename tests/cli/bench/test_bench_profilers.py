"""Each profiler on a real program. A busy machine can hide any change from four rounds, so most of these look at
what was recorded, and the one that wants a verdict lets the rounds go on until it has one."""

import json
import os
import sys

from bench.bench_support import LEAST_ROUNDS, QUICK, BenchTest, is_alive
from support import DATA, PROGRAM

THREADED = """#include <pthread.h>
#define SPIN(name, n) void name(void) { for (volatile int i = 0; i < n; i++); }
SPIN(receive, 4000000) SPIN(parse, 4000000) SPIN(reply, 4000000) SPIN(checksum, %d)
void *work(void *unused) { receive(); parse(); checksum(); reply(); return unused; }
int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
"""

SPIN = "{ let s = 1; for (let i = 0; i < 1e7; i++) s = (s * 31 + i) | 0; return s; }"
WITH_WORKER = f"""import {{ Worker, isMainThread, parentPort }} from "node:worker_threads";
function inMain() {SPIN}
function inWorker() {SPIN}
if (isMainThread) {{
  const worker = new Worker(new URL(import.meta.url)).on("message", () => worker.terminate());
  console.log("OUTPUT", inMain());
}} else parentPort.postMessage(inWorker()), setInterval(() => {{}}, 1000);
"""
NODE_SERVER = f"""function serve() {SPIN}
setInterval(() => {{}}, 1000);
setTimeout(() => setTimeout(() => require("fs").writeFileSync("served", String(serve())), 1), 1);
"""

GO_TEST = """package shop
import ("os"; "testing")
func TestNote(t *testing.T) {
    notes, _ := os.OpenFile(%s, os.O_APPEND|os.O_WRONLY, 0)
    notes.WriteString("ran\\n")
}
"""

# Waits for its compiler to leave its core, if there is another, and notes whether it did.
WATCHES_COMPILER = """import java.nio.file.*;
public class Main {
    static String cores(String thread) throws Exception {
        try (var tasks = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
            for (Path task : tasks) {
                String status = Files.readString(task.resolve("status"));
                if (status.contains(thread)) return status.split("Cpus_allowed_list:")[1].lines().findFirst().get();
            }
        }
        throw new Exception("no thread " + thread);
    }
    public static void main(String[] args) throws Exception {
        boolean recorded = String.valueOf(System.getenv("JAVA_TOOL_OPTIONS")).contains("FlightRecording");
        for (int i = 0; recorded && i < Integer.parseInt(args[0]) && cores("C1 Comp").equals(cores("java")); i++) Thread.sleep(20);
        if (recorded) Files.writeString(Path.of(System.getenv("NOTES")), cores("C1 Comp").equals(cores("java")) ? "shared\\n" : "apart\\n",
                                        StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        for (long until = System.nanoTime() + 100_000_000; System.nanoTime() < until;) String.valueOf(Math.random());
    }
}
"""

# py-spy is not among Debian's packages. This one checks what it is given, and writes what py-spy would.
PY_SPY = """for word; do [ "$last" != --output ] || output=$word; last=$word; done
%s
cp "$CAPTURE" "$output"
touch seen"""
NOTE_IDLE_CHILD = """until for child in $(grep -ls "^PPid:.$last$" /proc/[0-9]*/status | cut -d/ -f3); do
    grep -qs 'posix[.]read' "/proc/$child/cmdline" && echo "$child"
done | grep . >>"$NOTES"; do sleep 0.02; done"""
UNTIL_SEEN = """import os, time
warming_up = not os.path.exists("warm")
open("warm", "w")
time.sleep(0.3 if warming_up else 0)
while not warming_up and not os.path.exists("seen"): time.sleep(0.01)
warming_up or os.remove("seen")"""


class ProfilersTest(BenchTest):
    def record(self, *args, **options):
        """Gives what it said, and the names of head's functions."""
        said = self.bench(*QUICK, "-o", "out.html", *args, **options)
        return said, [row["name"] for row in self.json("out.html")["functions"]]

    def fake_py_spy(self, check):
        return {**self.fake_program("py-spy", PY_SPY % check), "CAPTURE": str(DATA / "speedscope" / "etl.speedscope.json")}

    def test_perf_names_the_function_that_slowed_a_threaded_program(self):
        self.need_perf()
        self.sides("main.c", THREADED % 1000000, THREADED % 9000000)
        for mode in ((), ("--together",)):
            said = self.bench(*mode, "--build", "cc -O0 -g -pthread main.c", "--budget", "2m", "--fail-over", "5%", "base", "head",
                              "--", "./a.out", code=1)
            self.assertIn("Recording with perf", said)
            self.assertEqual((self.diff["findings"][0]["name"], self.diff["evidence"]), ("checksum", "measured"))

    def test_perf_needs_no_privilege(self):
        limit = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()
        if self.call(*limit, "perf", "record", "-N", "-e", "cpu-clock:u", "-o", "probe", "true", code=None).returncode != 0:
            self.skipTest("the kernel does not allow an ordinary user perf_event_open here")
        self.sides("main.c", THREADED % 1000000)
        self.call(*limit, PROGRAM, "bench", *QUICK, "-o", "out.html", "--build", "cc -pthread main.c", "base", "head", "--", "./a.out")
        self.assertIn("work;parse", self.text("out.html", "--format", "folded"))

    def test_kept_perf_captures_outlast_their_checkouts(self):
        self.need_perf()
        self.write("main.c", THREADED % 1000000)
        self.shell("git init -q && git add main.c && git commit -qm Start")
        home = {"HOME": str(self.dir), "PERF_BUILDID_DIR": str(self.dir / ".debug")}
        self.bench(*QUICK, "--keep", "kept", "--build", "cc -pthread main.c", "HEAD", "HEAD", "--", "./a.out", env=home)
        self.assertIn("work;parse", self.text("kept/head/001", "--format", "folded", env=home))

    def test_node_is_found_through_npm_with_a_worker_that_is_terminated(self):
        self.sides("package.json", json.dumps({"scripts": {"bench": "node --max-old-space-size=300 bench.mjs"}}))
        self.sides("bench.mjs", WITH_WORKER)
        said, names = self.record("--keep", "kept", "base", "head", "--", "npm", "run", "bench", "--", "SECRET",
                                  env={"npm_config_update_notifier": "false"})
        self.assertIn("Recording with Node's profiler", said)
        self.assertLessEqual({"inMain", "inWorker"}, set(names))
        self.assertNotRegex(said + self.output.read_text() + self.text("out.html", "--keep-metadata", "--format", "json"),
                            "SECRET|OUTPUT")
        runs = sorted((self.dir / "kept").glob("*/*"))
        self.assertEqual([len(list(run.iterdir())) for run in runs], [2] * 2 * LEAST_ROUNDS)
        self.run_program("diff", "--base", *runs[:LEAST_ROUNDS], "--head", *runs[LEAST_ROUNDS:], "-o", "again.md")

    def test_a_node_server_that_a_script_kills_leaves_its_profile(self):
        self.sides("server.cjs", NODE_SERVER)
        script = "rm -f served; node server.cjs & until [ -e served ]; do sleep 0.05; done; kill $!; wait; true"
        self.assertIn("serve", self.record("base", "head", "--", "sh", "-c", script)[1])

    def test_nodes_test_runner(self):
        self.sides("a.test.cjs", f"function inTest() {SPIN}\nrequire('node:test')('a', () => void inTest());")
        self.assertIn("inTest", self.record("base", "head", "--", "node", "--test", "a.test.cjs")[1])

    def test_go_test_does_not_answer_from_its_cache(self):
        self.write("base/go.mod", "module shop\n")
        self.write("base/shop_test.go", GO_TEST % json.dumps(str(self.notes)))
        self.bench(*QUICK, "--profiler", "none", "base", "base", "--", "go", "test", ".", env={"GOCACHE": str(self.dir / "cache")})
        self.assertGreater(len(self.noted()), 2 * LEAST_ROUNDS)

    def test_flight_recorder(self):
        self.call("javac", "-d", "base", DATA / "jfr" / "Shop.java")
        said, names = self.record("base", "base", "--", "java", "-XX:TieredStopAtLevel=1", "Shop", "SECRET")
        self.assertIn("Recording with Java Flight Recorder", said)
        self.assertIn("Shop.price", names)

    def test_a_jvms_compilers_leave_the_core_of_sides_that_run_together(self):
        self.sides("Main.java", WATCHES_COMPILER)
        self.call("javac", "base/Main.java")
        has_other_core = len(os.sched_getaffinity(0)) > 1
        self.record("--together", "base", "base", "--", "java", "-XX:TieredStopAtLevel=1", "Main", str(500 * has_other_core))
        self.assertEqual(self.noted(), ["apart" if has_other_core else "shared"] * 2 * LEAST_ROUNDS)

    def test_py_spy_is_given_the_python_that_a_script_starts(self):
        self.sides("main.py", UNTIL_SEEN)
        env = self.fake_py_spy('readlink "/proc/$last/exe" >>"$NOTES"')
        said, _ = self.record("base", "head", "--", "sh", "-c", f"{sys.executable} -S main.py; true", env=env)
        self.assertIn("Recording with py-spy", said)
        self.assertEqual(["python" in line for line in self.noted()], [True] * 2 * LEAST_ROUNDS)

    def test_py_spy_shares_the_core_of_sides_that_run_together(self):
        self.sides("main.py", UNTIL_SEEN)
        cores = 'echo $(grep -h Cpus_allowed_list /proc/$$/status "/proc/$last/status" | uniq | wc -l) >>"$NOTES"'
        env = self.fake_py_spy(cores)
        self.record("--together", "base", "head", "--", sys.executable, "-S", "main.py", env=env)
        self.assertEqual(self.noted(), ["1"] * 2 * LEAST_ROUNDS)

    def test_under_py_spy_the_side_that_ends_last_still_shares_its_core(self):
        spin = """
began, worked = time.monotonic(), time.process_time()
while time.process_time() < worked + 0.15: pass
warming_up or print(0.15 / (time.monotonic() - began) < 0.8, file=open(os.environ["NOTES"], "a"))"""
        self.sides("main.py", UNTIL_SEEN, UNTIL_SEEN + "\ntime.sleep(0.2)" + spin)
        self.record("--together", "base", "head", "--", sys.executable, "-S", "main.py", env=self.fake_py_spy(""))
        self.assertEqual(self.noted(), ["True"] * LEAST_ROUNDS)

    def test_py_spy_always_has_a_python_to_follow_while_a_script_runs_several(self):
        self.sides("main.py", UNTIL_SEEN)
        env = self.fake_py_spy(NOTE_IDLE_CHILD)
        self.record("base", "head", "--", "sh", "-c", f"{sys.executable} -S -c 'import time; time.sleep(0.2)'; {sys.executable} -S main.py",
                    env=env)
        self.assertEqual([is_alive(pid) for pid in self.noted()], [False] * 2 * LEAST_ROUNDS)

    def test_heaptrack_is_not_set_on_a_script(self):
        self.sides("run", "#!/usr/bin/env bash\n/bin/true\n")
        self.shell("chmod +x */run")
        for command in (("./run",), ("bash", "run"), ("timeout", "60", "/bin/true")):
            self.assertIn("heaptrack cannot follow a script", self.bench("--metric", "leaked", "base", "head", "--", *command, code=2))

    def test_heaptrack_when_the_metric_is_memory(self):
        leaky = "#include <stdlib.h>\nvoid *remember(void) { return malloc(%d); }\nint main(void) { return !remember(); }"
        self.sides("main.c", leaky % 1000000, leaky % 3000000)
        said = self.bench(*QUICK, "--build", "cc -O0 -g main.c", "--metric", "leaked", "--fail-over", "1MiB", "base", "head",
                          "--", "./a.out", code=1)
        self.assertIn("Recording with heaptrack", said)
        self.assertEqual((self.diff["findings"][0]["name"], self.diff["findings"][0]["delta"]), ("remember", 2000000))

    def test_a_profiler_that_is_forbidden_leaves_the_totals_unless_it_was_asked_for(self):
        self.sides("nothing", "")
        env = self.fake_program("perf", "echo Access to performance monitoring is limited; exit 255")
        said = self.bench(*QUICK, "base", "head", "--", "true", env=env)
        self.assertIn("  | Access to performance monitoring is limited", said)
        self.assertRegex(str(self.diff["warnings"]), "only totals were compared.*perf_event_paranoid")
        self.assertGreater(self.total("cpu")["base"], 0)
        self.assertIn("perf recorded nothing", self.bench("--profiler", "perf", "base", "head", "--", "true", env=env, code=2))

    def test_a_profiler_that_is_missing_leaves_the_totals(self):
        self.sides("nothing", "")
        self.bench(*QUICK, "base", "head", "--", "/bin/true", env={"PATH": str(self.temporary)})
        self.assertRegex(str(self.diff["warnings"]), "perf is not on the PATH.*install perf")

    def test_the_profiler_is_blamed_only_for_a_failure_that_comes_every_time(self):
        self.sides("nothing", "")
        command = ("base", "head", "--", "sh", "-c")
        env = self.fake_program("perf", 'while [ "$1" != -- ]; do shift; done; shift; PROFILED=1 exec "$@"')
        self.bench(*QUICK, *command, 'test -z "$PROFILED"', env=env)
        self.assertIn("perf made the command fail", str(self.diff["warnings"]))
        once = 'echo >>"$NOTES"; test "$(wc -l <"$NOTES")" != 3'
        self.assertIn("the command failed on", self.bench(*QUICK, *command, once, env=env, code=2))
