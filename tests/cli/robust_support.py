"""Captures of every format that hold given stacks, for the tests that try one thing on them all."""

import json
import resource
import subprocess

from support import ENVIRONMENT, PROGRAM, CommandTest

OUTPUTS = ["out.html", "out.svg", "out.md", "out.json", "out.folded", "out.pb.gz"]
EVERY_OUTPUT = [word for name in OUTPUTS for word in ("-o", name)]
# A sanitizer reserves terabytes of address space.
SANITIZED = any(name in PROGRAM.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def limited(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


class ProcessTest(CommandTest):
    def start(self, *args, **options):
        """For a test that needs the process while it runs, or in other circumstances."""
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([PROGRAM, *args], cwd=self.dir, env=ENVIRONMENT, **{**streams, **options})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, code):
        """Gives its standard error."""
        message = process.communicate(timeout=300)[1].decode()
        self.assertEqual(process.returncode, code, message[-2000:])
        return message


class Capped(ProcessTest):
    def capped(self, *args, code=0):
        """Gives standard error."""
        if SANITIZED:
            return self.finish(self.start(*args, "--max-memory", "2GB"), code)
        return self.finish(self.start(*args, preexec_fn=limited(resource.RLIMIT_AS, 2 * 10**9)), code)

    def refuses(self, content, cause, *args):
        self.write("in", content)
        self.assertRegex(self.capped("in", "-o", "refused.json", *args, code=2), rf"^in(:\d+)?: .*({cause})")
        self.assertFalse((self.dir / "refused.json").exists())

    def read(self, content):
        self.write("in", content)
        self.capped("in", "-o", "out.json")
        return json.loads((self.dir / "out.json").read_text())


def as_json(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def counted(content):
    return varint(len(content)) + content


def call_frame(name):
    return {"functionName": name, "scriptId": "1", "url": "", "lineNumber": 1, "columnNumber": 1}


def numbered(stacks):
    """Gives the distinct names, and the stacks as positions among them."""
    positions = {}
    stacks = [([positions.setdefault(name, len(positions)) for name in stack], weight) for stack, weight in stacks]
    return list(positions), stacks


# Each of these takes [(names from the root to the leaf, weight)].


def folded(stacks):
    return "".join(f"{';'.join(stack)} {weight}\n" for stack, weight in stacks)


def perf(stacks):
    return "".join(f"app 7/7 1.000001: {weight} cycles:\n" + "".join(f"\t4010 {name}+0x1 (/bin/app)\n" for name in stack[::-1]) + "\n"
                   for stack, weight in stacks)


def dtrace(stacks):
    return "".join("\n" + "".join(f"      app`{name}+0x1\n" for name in stack[::-1]) + f"      {weight}\n"
                   for stack, weight in stacks)


def bpftrace(stacks):
    return "".join("@[\n" + "".join(f"    {name}+1\n" for name in stack[::-1]) + f"]: {weight}\n" for stack, weight in stacks)


def heaptrack(stacks):
    names, stacks = numbered(stacks)
    lines = ["v 10400 3", "s 3 app"]
    for i, name in enumerate(names):
        lines += [f"s {len(name.encode(errors='surrogateescape')):x} {name}", f"i {i + 1:x} 1 {i + 2:x}"]
    traces = 0
    for i, (stack, weight) in enumerate(stacks):
        lines += [f"t {name + 1:x} {traces + depth if depth else 0:x}" for depth, name in enumerate(stack)]
        traces += len(stack)
        lines += [f"a {weight:x} {traces:x}", f"+ {i:x}"]
    return "\n".join([*lines, "c 10", f"# strings: {len(names) + 1}", f"# ips: {len(names)}", ""])


def massif(stacks):
    total = sum(weight for _, weight in stacks)
    lines = ["desc: (none)", "cmd: app", "time_unit: i", "#-----------", "snapshot=0", "#-----------", "time=1",
             f"mem_heap_B={total}", "mem_heap_extra_B=0", "mem_stacks_B=0", "heap_tree=peak",
             f"n{len(stacks)}: {total} (heap allocation functions) malloc/new/new[], --alloc-fns, etc."]
    for stack, weight in stacks:
        lines += [f"{' ' * depth}n{int(depth < len(stack))}: {weight} 0x10: {name} (a.c:1)"
                  for depth, name in enumerate(stack[::-1], 1)]
    return "\n".join([*lines, ""])


def dhat(stacks):
    names, stacks = numbered(stacks)
    points = [{"tb": weight, "tbk": 1, "gb": weight, "gbk": 1, "eb": 0, "ebk": 0, "fs": [name + 1 for name in stack[::-1]]}
              for stack, weight in stacks]
    return as_json({"dhatFileVersion": 2, "mode": "heap", "bklt": True, "pps": points,
                    "ftbl": ["[root]"] + [f"0x10: {name} (a.c:1)" for name in names]})


def addresses(stack):
    return " ".join(f"0x{16 * name + 17:x}" for name in stack[::-1])


def symbol_section(names):
    lines = "".join(f"0x{16 * i + 16:016x} {name}\n" for i, name in enumerate(names))
    return f"--- symbol\nbinary=app\n{lines}---\n--- heap\n"


def jemalloc(stacks):
    names, stacks = numbered(stacks)
    records = "".join(f"@ {addresses(stack)}\n  t*: 1: {weight} [0: 0]\n" for stack, weight in stacks)
    total = min(sum(weight for _, weight in stacks), 2**64 - 1)
    return f"{symbol_section(names)}heap_v2/0\n  t*: {len(stacks)}: {total} [0: 0]\n{records}\nMAPPED_LIBRARIES:\n"


def gperftools(stacks):
    records = "".join(f"1: {weight} [1: {weight}] @ {addresses(stack)}\n" for stack, weight in numbered(stacks)[1])
    total = f"{len(stacks)}: {min(sum(weight for _, weight in stacks), 2**64 - 1)}"
    return f"heap profile: {total} [{total}] @ heapprofile\n{records}\nMAPPED_LIBRARIES:\n"


def cpuprofile(stacks):
    nodes = [{"id": 1, "callFrame": call_frame("(root)"), "children": []}]
    for stack, weight in stacks:
        parent = nodes[0]
        for name in stack:
            nodes.append({"id": len(nodes) + 1, "callFrame": call_frame(name), "children": []})
            parent["children"].append(len(nodes))
            parent = nodes[-1]
        parent["hitCount"] = weight
    return as_json({"nodes": nodes, "startTime": 0, "endTime": 1000})


def heapprofile(stacks):
    def opening(name, size):
        return f'{{"callFrame":{as_json(call_frame(name))},"selfSize":{size},"children":['

    chains = ("".join(opening(name, 0) for name in stack[:-1]) + opening(stack[-1], weight) + "]}" * len(stack)
              for stack, weight in stacks)
    return '{"head":' + opening("(root)", 0) + ",".join(chains) + ']},"samples":[]}'


def speedscope(stacks):
    names, stacks = numbered(stacks)
    profile = {"type": "sampled", "name": "t", "unit": "none", "startValue": 0, "endValue": 1,
               "samples": [stack for stack, _ in stacks], "weights": [weight for _, weight in stacks]}
    return as_json({"$schema": "https://www.speedscope.app/file-format-schema.json", "profiles": [profile],
                    "shared": {"frames": [{"name": name} for name in names]}})


def pprof(stacks):
    names, stacks = numbered(stacks)
    parts = [b"\x0a" + counted(b"\x08\x01\x10\x02")]
    parts += [b"\x12" + counted(b"\x0a" + counted(b"".join(varint(name + 1) for name in stack[::-1])) + b"\x10" + varint(weight))
              for stack, weight in stacks]
    for i in range(len(names)):
        number = b"\x08" + varint(i + 1)
        parts += [b"\x22" + counted(number + b"\x22" + counted(number)), b"\x2a" + counted(number + b"\x10" + varint(i + 3))]
    return b"".join(parts + [b"\x32" + counted(text.encode(errors="surrogateescape")) for text in ["", "samples", "count", *names]])


FORMATS = [folded, perf, dtrace, bpftrace, heaptrack, massif, dhat, jemalloc, gperftools, cpuprofile, heapprofile,
           speedscope, pprof]


def capture(form, stacks):
    """A name may hold bytes that are not UTF-8, as lone surrogates."""
    content = form(stacks)
    return content if isinstance(content, bytes) else content.encode(errors="surrogateescape")
