"""Seeded stand-ins for real captures, of about their size and shape."""

import json
import random
import subprocess

FUNCTIONS = 7000


def stacks(count, seed=1):
    """Lists of function numbers, root first. Each keeps much of an earlier stack and then goes its own way."""
    rng = random.Random(seed)
    recent = [[0]]
    for _ in range(count):
        earlier = rng.choice(recent)
        stack = earlier[:max(1, min(100, len(earlier) - int(rng.expovariate(1 / 16))))]
        for _ in range(rng.randrange(2, 32)):
            stack.append((stack[-1] * 31 + 1 + int(rng.random() ** 3 * 6)) % FUNCTIONS)
        recent = [*recent[-2:], stack]
        yield stack


def name(function):
    return f"engine::stage{function % 40}::Worker<Item>::step_{function}"


def write_perf(path, samples=70_000, processes=1, seed=1):
    lines = [[f"\t{0x400000 + function * 512 + offset:16x} {name(function)}+0x{offset:x} (/usr/lib/x86_64-linux-gnu/libpart{function % 9}.so)\n"
              for offset in range(0, 56, 8)] for function in range(FUNCTIONS)]
    with open(path, "w") as out:
        for number, stack in enumerate(stacks(samples, seed)):
            process = number // 50 % processes
            out.write(f"app{process} {1000 + process:5} {100 + number / 1000:12.6f}:    1000000 cpu-clock: \n")
            callees = [number, *reversed(stack)]
            out.write("".join(lines[function][callee % 7] for function, callee in zip(reversed(stack), callees)) + "\n")


def write_folded(path, samples=70_000):
    names = [name(function) for function in range(FUNCTIONS)]
    with open(path, "w") as out:
        for stack in sorted(stacks(samples)):
            out.write(";".join(names[function] for function in stack) + " 1\n")


def write_cpuprofile(path, samples=25_000):
    def node(number, function, url):
        frame = {"functionName": function, "scriptId": "1", "url": url, "lineNumber": 1, "columnNumber": 1}
        return {"id": number, "callFrame": frame, "hitCount": 0, "children": []}

    nodes, known, leaves = [node(1, "(root)", "")], {}, []
    for stack in stacks(samples):
        at = 1
        for function in stack:
            if (at, function) not in known:
                known[at, function] = len(nodes) + 1
                nodes.append(node(len(nodes) + 1, f"step{function}", f"file:///srv/app/lib/part{function % 90}.js"))
                nodes[at - 1]["children"].append(len(nodes))
            at = known[at, function]
        leaves.append(at)
    profile = {"nodes": nodes, "startTime": 0, "endTime": samples * 1000, "samples": leaves, "timeDeltas": [1000] * samples}
    path.write_text(json.dumps(profile, separators=(",", ":")))


def write_heaptrack(path, sites=40_000, allocations=11_000_000):
    rng = random.Random(1)
    lines, known = ["v 10400 2", "X ./app", "I 1000 100000", "s /bin/app"], {}
    for function in range(FUNCTIONS):
        lines += [f"s {name(function)}", f"i {0x400000 + function * 512:x} 1 {function + 2:x}"]
    for stack in stacks(sites):
        at = 0
        for function in stack:
            if (at, function) not in known:
                known[at, function] = len(known) + 1
                lines.append(f"t {function + 1:x} {at:x}")
            at = known[at, function]
        lines.append(f"a {rng.randrange(8, 4096):x} {at:x}")
    with subprocess.Popen(["zstd", "-qfo", path], stdin=subprocess.PIPE, text=True) as packer:
        packer.stdin.write("\n".join(lines) + "\n")
        for step in range(allocations // 1000):
            entries = [f"{int(rng.random() ** 4 * sites):x}\n" for _ in range(1000)]
            packer.stdin.write(f"+ {'+ '.join(entries)}c {step * 10:x}\n- {'- '.join(entries[:0:-1])}")
        packer.stdin.write("# strings: 7001\n# ips: 7000\n")


MAKERS = {
    "node.perf": write_perf,
    "system.perf": lambda path: write_perf(path, samples=40_000, processes=30, seed=2),
    "node.folded": write_folded,
    "node.cpuprofile": write_cpuprofile,
    "alloc.heaptrack.zst": write_heaptrack,
}
