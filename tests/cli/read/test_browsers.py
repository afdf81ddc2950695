"""Chrome's traces and the Firefox Profiler's files."""

import gzip
import json
import re
import subprocess

from support import DATA, CommandTest, function, totals

CHROME = DATA / "browser" / "chrome.json.gz"
FIREFOX = DATA / "browser" / "firefox.json.gz"


def names(report):
    return {row["name"] for row in report["functions"]}


class RecordedPage(CommandTest):
    def test_chrome(self):
        report = self.json(CHROME)
        self.assertEqual((report["captures"][0]["format"], report["warnings"]), ("chrome", []))
        self.assertEqual(totals(report), {"samples": 10300})
        self.assertEqual(function(report, "get weight")["self"], {"samples": 42})

    def test_firefox(self):
        report = self.json(FIREFOX)
        self.assertEqual((report["captures"][0]["format"], report["warnings"]), ("firefox", []))
        self.assertEqual(totals(report), {"samples": 1264})
        self.assertEqual(function(report, "get weight")["category"], "application")

    def test_a_worker_is_a_thread(self):
        for capture, thread in ((CHROME, "DedicatedWorker thread"), (FIREFOX, "DOM Worker")):
            self.assertEqual(names(self.json(capture, "--thread", thread)) & {"countStock", "get weight"}, {"countStock"})

    def test_source_maps_apply(self):
        for capture in (CHROME, FIREFOX):
            report = self.json(capture, "--source-root", DATA / "maps")
            self.assertEqual(function(report, "rankItems")["line"], 24)
            self.assertLessEqual({"Basket", "serveOrder", "slugOf"}, names(report))

    def test_addresses_stay_private(self):
        for capture in (CHROME, FIREFOX):
            text = gzip.decompress(capture.read_bytes()).replace(b"file:///srv/shop", b"https://intranet.invalid/ann")
            self.assertIn(b"SECRET", text)
            self.run_program("-o", "report.html", stdin=text)
            for form in ("json", "folded"):
                self.assertNotRegex(self.text("report.html", "--format", form), "SECRET|intranet|Secret basket")
            self.assertIn("intranet", self.text("--keep-metadata", "--format", "json", stdin=text))

    def test_keys_and_events_in_any_order(self):
        def reverse(value):
            if isinstance(value, dict):
                return {key: reverse(item) for key, item in reversed(value.items())}
            return [reverse(item) for item in value] if isinstance(value, list) else value
        for capture in (CHROME, FIREFOX):
            document = reverse(json.loads(gzip.decompress(capture.read_bytes())))
            document.get("traceEvents", []).reverse()
            for options in ((), ("--time", "..300ms")):
                self.assertEqual(self.stacks(*options, stdin=json.dumps(document, indent=1)), self.stacks(capture, *options))


def node(number, name, **fields):
    return {"id": number, "callFrame": {"functionName": name}, **fields}


def start(number, tid=1, **data):
    return {"ph": "P", "name": "Profile", "id": number, "pid": 1, "tid": tid, "ts": 1000, "args": {"data": data}}


def chunk(number, samples, nodes=(), pid=1):
    data = {"cpuProfile": {"nodes": nodes, "samples": samples}, "timeDeltas": [1000] * len(samples)}
    return {"ph": "P", "name": "ProfileChunk", "id": number, "pid": pid, "tid": 99, "ts": 2000, "args": {"data": data}}


class Chrome(CommandTest):
    EVENTS = [start("0x1"), chunk("0x1", [1], [node(1, "a")]), chunk("0x1", [2, 2], [node(2, "b", parent=1)])]

    def test_an_id_is_a_profile_only_within_its_process(self):
        events = [*self.EVENTS, chunk("0x1", [1], [node(1, "other")], pid=2)]
        self.assertEqual(self.stacks(stdin=json.dumps(events)), {"a": 1, "a;b": 2, "other": 1})

    def test_a_whole_profile_in_one_event(self):
        profile = {"nodes": [node(1, "(root)", children=[2]), node(2, "a")], "samples": [2, 2], "timeDeltas": [1, 1]}
        event = {"ph": "I", "name": "CpuProfile", "pid": 1, "tid": 1, "args": {"data": {"cpuProfile": profile}}}
        self.assertEqual(self.stacks(stdin=json.dumps([event, event])), {"a": 4})

    def test_other_events_may_use_the_same_keys_otherwise(self):
        odd = {"ph": "X", "name": 7, "pid": "gpu", "tid": None, "ts": -1.5, "id": {},
               "args": {"name": [], "data": {"startTime": "soon", "lines": "x", "source": 3}}}
        events = [odd, {**odd, "args": {"data": [1]}}, {**odd, "args": "__stripped__"}, *self.EVENTS]
        self.assertEqual(self.stacks(stdin=json.dumps(events)), {"a": 1, "a;b": 2})

    def test_a_thread_that_is_sampled_twice_counts_once(self):
        for first, second in (("Internal", "SelfProfiling"), ("Internal", "Inspector"), ("Inspector", "SelfProfiling")):
            events = [start("0x2", source=second), chunk("0x2", [1], [node(1, "a")]), start("0x1", source=first), *self.EVENTS[1:]]
            report = self.json(stdin=json.dumps(events))
            self.assertEqual((totals(report), len(report["warnings"])), ({"samples": 3}, 1))

    def test_a_lost_chunk_costs_its_own_samples(self):
        events = [start("0x1"), chunk("0x1", [1, 2], [node(2, "b", parent=1)])]
        self.assertEqual(self.stacks(stdin=json.dumps(events)), {"[unknown];b": 1})
        self.assertEqual(len(self.json(stdin=json.dumps(events))["warnings"]), 2)

    def test_a_cut_keeps_the_whole_events(self):
        report = self.json(stdin=json.dumps(self.EVENTS)[:-5])
        self.assertEqual(totals(report), {"samples": 1})
        self.assertIn("cut short", report["warnings"][0]["message"])

    def test_a_trace_without_samples_is_refused(self):
        self.assertIn("no samples", self.refused(stdin='{"traceEvents":[{"ph":"X","name":"Layout"}]}'))

    def test_the_number_of_profiles_has_a_limit(self):
        self.assertIn("10,000 CPU profiles", self.refused(stdin=json.dumps([start(i) for i in range(10_001)])))


STRINGS = ["main", "copy(char*)", "draw", "https://shop.invalid/app.js", "0x1a2b", "git:example.invalid/a:src/c.cc:9f"]
WANTED = {"main": 1, "main;copy": 3, "main;draw": 2, "main;[libc.so.6]": 1}


def processed(version):
    """One profile, in the layout of that version of the processed form."""
    libs = [{"name": "shop", "path": "/bin/shop"}, {"name": "libc.so.6", "path": ""}]
    tables = {"stackTable": {"frame": [0, 1, 2, 3], "prefix": [None, 0, 0, 0]},
              "frameTable": {"func": [0, 1, 2, 3], "line": [None, 12, 8, None]},
              "funcTable": {"name": [0, 1, 2, 4], "isJS": [False, False, True, False], "resource": [0, 0, -1, 1],
                            "fileName": [None, 5, 3, None], "lineNumber": [None, None, 7, None]},
              "resourceTable": {"lib": [0, 1], "type": [1, 1]}}
    samples = {"stack": [0, 1, 2, 3], "weight": [1, 3, 2, 1], "time": [0, 1000, 2000, 3000]}
    thread = {"name": "GeckoMain", "processName": "shop", "pid": "41.1", "tid": 41, "samples": samples}
    profile = {"meta": {"preprocessedProfileVersion": version, "startTime": 1.7e12}, "threads": [thread], "shared": {}}
    (profile if version >= 41 else thread)["libs"] = libs
    (profile["shared"] if version >= 56 else thread)["stringArray"] = STRINGS
    (profile["shared"] if version >= 60 else thread).update(tables)
    if version >= 50:
        del samples["time"]
        samples["timeDeltas"] = [0, 1000, 1000, 1000]
    if version >= 58:
        del tables["funcTable"]["fileName"]
        tables["funcTable"]["source"] = [None, 0, 1, None]
        profile["shared"]["sources"] = {"filename": [5, 3]}
    if version >= 66:
        del tables["stackTable"]["prefix"]
        tables["stackTable"]["prefixOffset"] = [0, 1, 2, 3]
    if version >= 70:
        del tables["resourceTable"]["lib"]
        tables["frameTable"]["lib"] = [0, 0, -1, 1]
    return profile


def raw(locations, samples, categories=()):
    """Stack n is the first n + 1 frames. A location may be a pair, with its category."""
    frames = [[i, place[1]] if isinstance(place, tuple) else [i] for i, place in enumerate(locations)]
    thread = {"name": "GeckoMain", "samples": {"schema": {"stack": 0, "time": 1, "threadCPUDelta": 2}, "data": samples},
              "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[i - 1 if i else None, i] for i in range(len(frames))]},
              "frameTable": {"schema": {"location": 0, "category": 1}, "data": frames},
              "stringTable": [place[0] if isinstance(place, tuple) else place for place in locations]}
    return json.dumps({"meta": {"stackwalk": 1, "toolkit": "gtk", "categories": [{"name": name} for name in categories]},
                       "libs": [{"start": 4096, "end": 8192, "name": "libxul.so"}], "threads": [thread]})


class Firefox(CommandTest):
    def test_each_layout_of_the_processed_form(self):
        for version in (24, 41, 50, 56, 58, 60, 66, 70):
            with self.subTest(version):
                text = json.dumps(processed(version))
                self.assertEqual(self.stacks(stdin=text), WANTED)
                self.assertEqual(self.stacks("--time", "1.5s..2.5s", "--thread", "shop", stdin=text), {"main;draw": 2})
                report = self.json(stdin=text)
                self.assertEqual(function(report, "copy")["file"], "src/c.cc")
                self.assertEqual(function(report, "draw")["line"], 7)

    def test_samply_s_addresses_are_named_from_the_recorded_build(self):
        self.write("shop.c", "int weigh(int x) {\n  return x * 3;\n}\nint main(void) { return weigh(0); }\n")
        for flag, base in (("-pie", 0), ("-no-pie", 0x400000)):
            subprocess.run(["cc", "-g", "-fPIE", flag, "-Wl,--build-id=0x0123456789abcdef",
                            f"-Wl,-Ttext-segment={base:#x}", "shop.c", "-o", "shop"], cwd=self.dir, check=True)
            symbols = subprocess.run(["nm", "shop"], cwd=self.dir, check=True, capture_output=True, text=True).stdout
            address = int(re.search(r"(\w+) T weigh", symbols)[1], 16) - base
            for code_id, wanted in (("0123456789abcdef", "main;weigh"), ("0123456789abcdee", "main;[shop]")):
                profile = processed(60)
                profile["shared"]["stringArray"] = [*STRINGS[:4], hex(address), STRINGS[5]]
                profile["libs"][1] = {"name": "shop", "path": str(self.dir / "shop"), "codeId": code_id}
                self.assertIn(wanted, self.stacks(stdin=json.dumps(profile)))

    def test_raw_locations(self):
        text = raw(["(root)", "Reflow https://shop.invalid/cart?id=7", "0x1010", "run() (in libxul.so) + 12",
                    "https://shop.invalid/app.js[3]", "f (loader.js -> https://shop.invalid/a (1).js:4:9)[3]", "0x9999"],
                   [[6, 0]])
        self.assertEqual(self.stacks(stdin=text), {"Reflow;[libxul.so];run;(anonymous);f": 1})
        self.assertRegex(function(self.json(stdin=text), "f")["file"], r"^https://.*/a \(1\)\.js$")
        self.assertIn(";0x10;", self.text("--addrs", "--format", "folded", stdin=text))

    def test_labels_lose_what_they_are_about(self):
        text = raw(["Load C:\\Users\\ann\\a.txt", "Open /srv/secret.db", "Extension notes@shop.invalid call", "get Node.parent"], [[3, 0]])
        self.assertEqual(self.stacks(stdin=text), {"Load;Open;Extension;get Node.parent": 1})

    def test_places_from_the_profiler_s_own_source_maps_are_kept(self):
        profile = processed(64)
        shared = profile["shared"]
        shared["stringArray"] = [*STRINGS, "src/draw.ts"]
        shared["sources"]["filename"].append(6)
        shared["sourceLocationTable"] = {"source": [2, 2], "line": [40, 44], "column": [1, 1]}
        shared["funcTable"]["originalLocation"] = [None, None, 0, None]
        shared["frameTable"]["originalLocation"] = [None, None, 1, None]
        draw = function(self.json(stdin=json.dumps(profile)), "draw")
        self.assertEqual((draw["file"], draw["line"]), ("src/draw.ts", 40))

    def test_older_devtools_wrap_the_profile(self):
        inner = json.loads(raw(["f (app.js:1:1)"], [[0, 0]]))
        text = json.dumps({"label": "a", "frames": [], "profile": {**inner, "processes": [inner]}, "fileType": "Recorded"})
        self.assertEqual(self.stacks(stdin=text), {"f": 2})

    def test_waiting_is_idle(self):
        text = raw([("work", 1), ("Wait", 0), "0x1010"], [[0, 0, 5], [1, 1, 5], [2, 2, 5], [0, 3, 0]], ["Idle", "Other"])
        self.assertEqual(self.stacks(stdin=text),
                         {"work": 1, "work;Wait": 1, "work;Wait;[libxul.so];(idle)": 1, "work;(idle)": 1})
        self.assertIn("busy 25", self.text("info", stdin=text))

    def test_other_weights(self):
        for kind, wanted in (("tracing-ms", {"time": 7_500_000}), ("bytes", {"bytes": 7.5})):
            profile = processed(60)
            profile["threads"][0]["samples"].update(weightType=kind, weight=[1, 3, 2.5, 1])
            self.assertEqual(totals(self.json(stdin=json.dumps(profile))), wanted)

    def test_a_dangling_index_costs_its_own_samples(self):
        for table, column, row, value in (("stackTable", "prefix", 2, 2), ("stackTable", "frame", 2, 9),
                                          ("frameTable", "func", 2, 9), ("funcTable", "name", 2, 99)):
            profile = processed(60)
            profile["shared"][table][column][row] = value
            report = self.json(stdin=json.dumps(profile))
            self.assertEqual((totals(report), len(report["warnings"])), ({"samples": 5}, 1))

    def test_a_thread_of_differences_is_skipped(self):
        profile = processed(60)
        profile["threads"].append({"samples": {"stack": [0, 1], "weight": [-1, 1]}})
        self.assertEqual(self.stacks(stdin=json.dumps(profile)), WANTED)

    def test_the_nesting_of_processes_has_a_limit(self):
        self.assertIn("limit of 8", self.refused(stdin='{"meta":{"stackwalk":1},' + '"processes":[{' * 9))
