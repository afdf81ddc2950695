"""What the tests of allocation dumps share: a writer of heaptrack files, and a program to record."""

import os
import subprocess

from support import DATA

MIB = 1 << 20


class Dump:
    """A heaptrack file, written as heaptrack_interpret writes it. Stacks are "outer;inner"."""

    def __init__(self, version=3, command="./server --token secret"):
        self.version = version
        self.lines = [f"v 10400 {version}", f"X {command}", "I 1000 100000"]
        self.ids = {kind: {} for kind in "sita"}
        # heaptrack miscounts temporaries of entry 0, so that is kept out of the way.
        self.entry("start", 0)

    def define(self, kind, key, fields):
        known = self.ids[kind]
        if key not in known:
            known[key] = len(known) + (kind != "a")
            self.lines.append(f"{kind} {fields}")
        return known[key]

    def string(self, text):
        return self.define("s", text, f"{len(text):x} {text}" if self.version >= 3 else text)

    def entry(self, stack, size):
        trace = 0
        for name in stack.split(";"):
            fields = f"{0x1000 + len(self.ids['i']):x} {self.string('/opt/server'):x} {self.string(name):x}"
            ip = self.define("i", name, fields)
            trace = self.define("t", (ip, trace), f"{ip:x} {trace:x}")
        return self.define("a", (size, trace), f"{size:x} {trace:x}")

    def event(self, sign, stack, size, times):
        line = f"{sign} {self.entry(stack, size):x}"
        self.lines += [line] * times
        return self

    def allocate(self, stack, size, times=1):
        return self.event("+", stack, size, times)

    def free(self, stack, size, times=1):
        return self.event("-", stack, size, times)

    def add(self, line):
        self.lines.append(line)
        return self

    def clock(self, milliseconds):
        return self.add(f"c {milliseconds:x}")

    def running(self):
        return "\n".join(self.lines) + "\n"

    def finished(self):
        return f"{self.running()}\n# strings: {len(self.ids['s'])}\n# ips: {len(self.ids['i'])}\n"


def self_costs(report, metric):
    return {row["name"]: row["self"][metric] for row in report["functions"] if row["self"].get(metric)}


def messages(report, kind):
    return "\n".join(item["message"] for item in report[kind])


def run_tool(*args, cwd, env=None):
    done = subprocess.run(args, cwd=cwd, env={**os.environ, **(env or {})}, capture_output=True, timeout=300,
                          check=False, encoding="utf-8", errors="replace")
    if done.returncode != 0:
        raise AssertionError(f"{args} failed:\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def build_leaky(path, *flags):
    """Valgrind 3.19 cannot read every compiler's DWARF 5, so this asks for 4 unless `flags` say otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    run_tool("c++", "-O1", "-gdwarf-4", "-Wl,--build-id", *flags, DATA / "programs" / "leaky.cpp", "-o", path,
             cwd=path.parent)
    return path


def record_with_jemalloc(program, *args, settings="lg_prof_sample:0"):
    """Gives the dump that is written at exit."""
    before = set(program.parent.glob("*.f.heap"))
    run_tool(program, *args, cwd=program.parent,
             env={"LD_PRELOAD": "libjemalloc.so.2", "MALLOC_CONF": f"prof:true,prof_final:true,{settings}"})
    (dump,) = set(program.parent.glob("*.f.heap")) - before
    return dump
