"""Small made-up captures for the tests of `diff`."""

import json

from support import CommandTest

# What stays the same, so that there is something to take the scale from.
STEADY = {f"main;work;steady_{name}": 500 + 40 * i for i, name in enumerate("abcdefghij")}
STEADY_TOTAL = sum(STEADY.values())


def folded(stacks, times=1):
    return "".join(f"{stack} {round(count * times)}\n" for stack, count in stacks.items())


def cpuprofile(stacks, idle=0):
    """`stacks` maps tuples of (name, url, line, column) to samples, which are spread evenly over time."""
    def node(frame):
        keys = ("functionName", "url", "lineNumber", "columnNumber")
        return {"id": len(nodes) + 1, "callFrame": dict(zip(keys, frame)), "children": []}

    nodes = {}
    nodes[()] = node(("(root)", "", -1, -1))
    samples = []
    for stack, count in {**stacks, (("(idle)", "", -1, -1),): idle}.items():
        for depth in range(1, len(stack) + 1):
            if stack[:depth] not in nodes:
                nodes[stack[:depth]] = node(stack[depth - 1])
                nodes[stack[:depth - 1]]["children"].append(len(nodes))
        samples += [((i + 0.5) / count, nodes[stack]["id"]) for i in range(count)]
    return json.dumps({"nodes": list(nodes.values()), "startTime": 0, "endTime": 1000 * len(samples),
                       "samples": [leaf for _, leaf in sorted(samples)], "timeDeltas": [1000] * len(samples)})


def dhat(sites):
    """`sites` maps "main;f" to the bytes that it leaked. Each also held 1 MiB that it freed."""
    names = sorted({name for stack in sites for name in stack.split(";")})
    points = [{"tb": leaked + 2**20, "tbk": 10, "gb": leaked + 2**20, "gbk": 10, "eb": leaked, "ebk": 1,
               "fs": [names.index(name) + 1 for name in reversed(stack.split(";"))]} for stack, leaked in sites.items()]
    return json.dumps({"dhatFileVersion": 2, "mode": "heap", "bklt": True, "bkacc": False, "cmd": "./app", "pps": points,
                       "ftbl": ["[root]"] + [f"0x{4096 + i:X}: {name} (app.c:1)" for i, name in enumerate(names)]})


class DiffTest(CommandTest):
    def sides(self, base, head):
        """Takes texts, or stacks to put beside the steady ones, and gives the command's first arguments."""
        for name, content in (("base", base), ("head", head)):
            self.write(name, content if isinstance(content, str) else folded({**STEADY, **content}))
        return "diff", "base", "head"

    def diff(self, base, head, *args, **options):
        return self.json(*self.sides(base, head), *args, **options)

    def assert_found(self, diff, verdict, *names):
        self.assertEqual((diff["verdict"], [finding["name"] for finding in diff["findings"]]), (verdict, list(names)))
