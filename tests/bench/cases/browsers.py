"""The browsers' formats against Node's JSON.parse, and what a source map adds."""

import json
import random

import inputs
from measure import Command, make_apart, megabytes_of, race

PARSE = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"
SCRIPT = "https://shop.invalid/app.js"


def call_tree(stacks):
    """Gives each node's (parent, function), with None for no parent, and each stack's leaf."""
    nodes, leaves = {}, []
    for stack in inputs.stacks(stacks):
        node = None
        for function in stack:
            node = nodes.setdefault((node, function), len(nodes))
        leaves.append(node)
    return list(nodes), leaves


def dump(document, path):
    path.write_text(json.dumps(document, separators=(",", ":")))


def write_chrome(path):
    """As in DevTools' traces, most of the bytes are other events."""
    rng = random.Random(1)
    nodes, leaves = call_tree(3000)
    common = {"cat": "disabled-by-default-v8.cpu_profiler", "id": "0x1", "ph": "P", "pid": 7, "tid": 7}
    events = [{"args": {"data": {"startTime": 1}}, "name": "Profile", "ts": 1, **common}]
    written = 0
    for number, leaf in enumerate(leaves):
        fresh = [{"callFrame": {"codeType": "JS", "columnNumber": 9, "functionName": f"step{function}",
                                "lineNumber": function * 9, "scriptId": 3, "url": SCRIPT}, "id": written + i + 1,
                  **({} if parent is None else {"parent": parent + 1})}
                 for i, (parent, function) in enumerate(nodes[written:leaf + 1])]
        written += len(fresh)
        chosen = rng.choices(leaves[max(0, number - 5):number + 1], k=100)
        data = {"cpuProfile": {"nodes": fresh, "samples": [node + 1 for node in chosen]},
                "lines": [nodes[node][1] * 9 + rng.randrange(1, 4) for node in chosen],
                "timeDeltas": [rng.randrange(150, 250) for _ in chosen]}
        events.append({"args": {"data": data}, "name": "ProfileChunk", "ts": 20_000 * number, **common})
        events += [{"args": {"data": {"frame": "5E6F7A8B9C0D1E2F3A4B5C6D7E8F9A0B", "type": "mousemove"}},
                    "cat": "devtools.timeline", "dur": rng.randrange(900), "name": "EventDispatch", "ph": "X", "pid": 7,
                    "tdur": rng.randrange(900), "tid": 7, "ts": 20_000 * number + i, "tts": number} for i in range(70)]
    dump({"traceEvents": events}, path)


def write_firefox(path):
    """The processed form with no markers, as samply writes it: nearly all of it is read."""
    rng = random.Random(1)
    nodes, leaves = call_tree(6000)
    functions, samples = range(inputs.FUNCTIONS), range(100_000)
    threads = [{"name": f"worker {number}", "pid": "7", "tid": number,
                "frameTable": {"func": [*functions], "address": [i * 512 for i in functions],
                               "line": [i % 900 for i in functions], "category": [0 for _ in functions]},
                "funcTable": {"name": [*functions], "resource": [0 for _ in functions], "isJS": [False for _ in functions]},
                "resourceTable": {"lib": [0], "type": [1]},
                "stackTable": {"prefix": [parent for parent, _ in nodes], "frame": [function for _, function in nodes]},
                "samples": {"stack": [leaves[i * len(leaves) // len(samples)] for i in samples],
                            "time": [round(i + rng.random() / 9, 6) for i in samples], "weight": [1 for _ in samples],
                            "threadCPUDelta": [rng.randrange(900, 1100) for _ in samples]},
                "stringArray": [inputs.name(i) for i in functions]} for number in range(8)]
    dump({"meta": {"preprocessedProfileVersion": 49, "startTime": 1.7e12}, "libs": [{"name": "shop"}], "threads": threads}, path)


def write_gecko(path):
    """Firefox's raw form, likewise with no markers."""
    def table(schema, rows):
        return {"schema": {name: place for place, name in enumerate(schema.split())}, "data": list(rows)}
    rng = random.Random(1)
    nodes, leaves = call_tree(6000)
    functions, samples = range(inputs.FUNCTIONS), range(100_000)
    threads = [{"name": f"worker {number}", "pid": 7, "tid": number,
                "samples": table("stack time eventDelay threadCPUDelta",
                                 ([leaves[i * len(leaves) // len(samples)], round(i + rng.random() / 9, 6), 0,
                                   rng.randrange(900, 1100)] for i in samples)),
                "stackTable": table("prefix frame", nodes),
                "frameTable": table("location relevantForJS innerWindowID implementation line column category",
                                    ([i, False, 0, None, i % 900, 5, 0] for i in functions)),
                "stringTable": [f"step{i} ({SCRIPT}:{i * 9}:9)" for i in functions]} for number in range(8)]
    dump({"libs": [], "meta": {"stackwalk": 1, "toolkit": "gtk", "startTime": 1.7e12}, "threads": threads}, path)


def formats(bench):
    for name, write in (("chrome", write_chrome), ("firefox", write_firefox), ("gecko", write_gecko)):
        path = bench.scratch / f"{name}.json"
        make_apart(write, path)
        ours, node = race(bench.rounds, bench.ours(path), Command(["node", "-e", PARSE, path]))
        bench.table.ratio(f"{megabytes_of(path):.0f} MB of {name} to HTML / Node's JSON.parse", ours, node, at_most=1)
        bench.table.row("  memory, ours / Node's", ours.megabytes / node.megabytes, at_most=1,
                        detail=f"{ours.megabytes:.0f} MB / {node.megabytes:.0f} MB")


def write_bundle(directory):
    """A minified script, a map that is nearly all mappings, which cost most, and a profile of 2,000 functions."""
    body = "b=a+b;" * 150
    count = 8000
    size = len(f"function f(a){{{body}}}")
    # The keyword, the name, the parameter, then each a and b of the body. The last step leads to the next function.
    segments = "SAASC,EAAE,GAAG," + "EAAE,EAAE,EAAE," * 150 + "CACA"
    (directory / "app.js").write_text(f"function f(a){{{body}}}" * count)
    dump({"version": 3, "sources": ["app.ts"], "names": [f"step{i}" for i in range(count + 1)],
          "mappings": "AAAA," + ",".join([segments] * count), "sourcesContent": ["// code\n" * 200_000]},
         directory / "app.js.map")
    nodes = [{"id": i, "hitCount": 1, "callFrame": {"functionName": "f", "url": f"{directory}/app.js", "lineNumber": 0,
                                                    "columnNumber": i * 4 * size + len("function f")}} for i in range(2000)]
    dump({"nodes": nodes}, directory / "app.cpuprofile")


def source_map(bench):
    make_apart(write_bundle, bench.scratch)
    profile = bench.scratch / "app.cpuprofile"
    bare, mapped = race(bench.rounds, bench.ours(profile, "--source-root", "/nowhere"),
                        bench.ours(profile, "--source-root", bench.scratch))
    names = bench.scratch / "names.folded"
    race(1, bench.ours(profile, "--source-root", bench.scratch, output=names))
    if "step5 " not in names.read_text():
        raise SystemExit("the source map was not used")
    bench.table.row(f"a source map of {megabytes_of(bench.scratch / 'app.js.map'):.0f} MB adds, s", mapped.time - bare.time,
                    at_most=0.5)


PARTS = [formats, source_map]
