"""A Flight Recorder file to HTML, against the JDK's own tool."""

import subprocess

from measure import ROOT, Command, megabytes_of, race

SETTINGS = "-XX:StartFlightRecording=filename=once.jfr,settings=profile,jdk.ExecutionSample#period=1ms"
SHOP = ROOT / "tests/data/jfr/Shop.java"
COMPILE_FOR_A_WHILE = """class Compile { public static void main(String[] arguments) {
    for (long end = System.nanoTime() + 20_000_000_000L; System.nanoTime() < end;)
        javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, "-d", "classes", arguments[0]);
} }"""


def race_recording(bench, what, copies, *program):
    subprocess.run(["java", SETTINGS, *program], cwd=bench.scratch, capture_output=True, check=True)
    path = bench.scratch / "java.jfr"
    with path.open("wb") as out:
        out.writelines([(bench.scratch / "once.jfr").read_bytes()] * copies)
    ours, theirs = race(bench.rounds, bench.ours(path), Command(["jfr", "print", "--events", "jdk.ExecutionSample", path]))
    bench.table.ratio(f"jfr print / ours to HTML, on {megabytes_of(path):.0f} MB in {what}", theirs, ours, at_least=10)
    bench.table.row("  memory, MB", ours.megabytes, at_most=100)


def jfr(bench):
    """Compiling gives deep stacks, and running a source file compiles it first. Chunks may be joined into one file."""
    race_recording(bench, "60 chunks", 60, SHOP)
    (bench.scratch / "Compile.java").write_text(COMPILE_FOR_A_WHILE)
    race_recording(bench, "one of 20 s", 1, "Compile.java", SHOP)


PARTS = [jfr]
