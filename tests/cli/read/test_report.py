"""A report is also a capture."""

import base64
import json
import re
import zlib

from support import DATA, ROOT, CommandTest, totals

FROZEN = DATA / "reports" / "version-1"
PROFILE = re.compile(r'(?<=id="profile">)[^<]*')


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def section(name, content, required):
    stored = zlib.compress(content)
    return varint(len(name)) + name + varint(required) + varint(len(content)) + varint(len(stored)) + stored


def unpacked(html):
    """All that a report holds, as bytes."""
    packed = base64.b64decode(PROFILE.search(html)[0])
    found = [html.encode()]
    for start in re.finditer(b"\x78[\x01\x5e\x9c\xda]", packed):
        try:
            found.append(zlib.decompressobj().decompress(packed[start.start():]))
        except zlib.error:
            pass
    return b"".join(found)


class ReadingBack(CommandTest):
    def edited(self, edit):
        html = self.text(stdin="a;b 1\n")
        return PROFILE.sub(lambda found: base64.b64encode(edit(base64.b64decode(found[0]))).decode(), html)

    def test_a_report_of_a_report_is_the_same_file(self):
        for capture in ("perf/c-two-events.perf.gz", "perf/system-wide-idle.perf.gz", "heaptrack/nim.zst", "cpuprofile/orders.cpuprofile"):
            with self.subTest(capture):
                self.run_program(DATA / capture, "--title", "T", "--notes", "*n*", "--label", "k=v", "-o", "a.html")
                self.assertEqual(self.run_program("a.html").stdout, (self.dir / "a.html").read_bytes())

    def test_a_diff_reads_back_as_a_diff_and_as_its_head(self):
        base, head = (sorted((ROOT / "examples" / "captures" / side).iterdir()) for side in ("base", "head"))
        again = [self.write(f"again/{path.name}", path.read_bytes()) for path in base]
        self.run_program("diff", "--base", *base, *again, "--head", *head, "-o", "diff.html")
        self.assertEqual(self.run_program("diff", "diff.html").stdout, (self.dir / "diff.html").read_bytes())
        self.assertEqual(self.stacks("diff.html"), self.stacks(*head))

    def test_a_diff_as_its_head_drops_the_warnings_of_its_base(self):
        self.write("base", "a;b 1\na;c 2\njunk\n")
        self.run_program("diff", "base", "-", "-o", "diff.html", stdin="a;b 1\n")
        self.assertEqual((len(self.json("diff", "diff.html")["warnings"]), self.json("diff.html")["warnings"]), (1, []))

    def test_json_names_the_report_and_what_it_came_from(self):
        self.run_program("-o", "a.html", stdin="a;b 1\n")
        (capture,) = self.json("a.html")["captures"]
        self.assertEqual((capture["file"], capture["format"], capture["original"]), ("a.html", "report", {"file": "stdin", "format": "folded"}))

    def test_later_releases_may_add_optional_sections_only(self):
        optional = self.edited(lambda packed: packed[:5] + section(b"future", b"x", 0) + packed[5:])
        self.assertEqual(self.stacks(stdin=optional), {"a;b": 1})
        required = self.edited(lambda packed: packed[:5] + section(b"future", b"x", 1) + packed[5:])
        self.assertIn("newer flamereport", self.refused(stdin=required))
        self.assertIn("format version 3", self.refused(stdin=self.edited(lambda packed: b"FLRP\x03" + packed[5:])))

    def test_a_cut_report_is_refused(self):
        self.assertIn("cut short", self.refused(stdin=self.edited(lambda packed: packed[:-20])))


class Frozen(CommandTest):
    """These files were written by the first release. They are never to be made anew."""

    def expected(self, name):
        return json.loads((FROZEN / "expected.json").read_text())[name]

    def test_each_opens_whole(self):
        for name in ("single", "memory", "diff"):
            with self.subTest(name):
                path, expected = FROZEN / f"{name}.html.gz", self.expected(name)
                report = self.json(path)
                self.assertEqual(totals(report), expected["totals"])
                self.assertEqual(report["labels"], expected["labels"])
                self.assertEqual([capture["original"] for capture in report["captures"]], expected["captures"])
                self.assertIn(expected["tree"], self.text("info", path))

    def test_threads_and_times_are_there(self):
        stacks = self.stacks(FROZEN / "single.html.gz", "--metric", "cpu-clock", "--time", "..100ms", "--process", "basic")
        self.assertEqual(sum(stacks.values()), self.expected("single")["first 100 ms"])

    def test_the_heap_chart_and_sizes_are_carried_on(self):
        packed = base64.b64decode(PROFILE.search(self.text(FROZEN / "memory.html.gz"))[0])
        self.assertIn(b"\x04heap\x00", packed)
        self.assertIn(b"\x05sizes\x00", packed)

    def test_the_diff_has_both_sides(self):
        diff = self.json("diff", FROZEN / "diff.html.gz")
        self.assertEqual((diff["verdict"], diff["findings"][0]["name"]), ("regression", self.expected("diff")["culprit"]))


class FrozenVersion2(CommandTest):
    FOLDER = DATA / "reports" / "version-2"

    def test_a_kept_report_has_its_history_and_functions(self):
        kept = self.FOLDER / "kept.html.gz"
        points = self.json("trend", kept)["points"]
        self.assertEqual([(point["labels"]["commit"], point["total"]) for point in points], [("aaa111", 553), ("bbb222", 553), ("ccc333", 553)])
        self.assertEqual(self.stacks(kept), self.stacks(DATA / "cpuprofile" / "orders.cpuprofile"))
        self.assertEqual(self.json(kept)["functions"], self.json(DATA / "cpuprofile" / "orders.cpuprofile")["functions"])

    def test_a_diff_has_its_filter_and_basis(self):
        diff = self.json("diff", self.FOLDER / "filtered.html.gz")
        self.assertEqual((diff["basis"], diff["filters"], diff["base"]["total"], diff["head"]["total"]),
                         ("share", [{"message": "--ignore wrap_lines"}], 2178056208, 2291760612))

    def test_a_benchmark_has_its_pairs_and_clocks(self):
        diff = self.json("diff", self.FOLDER / "bench.html.gz")
        self.assertEqual([(total["name"], total["base"]) for total in diff["totals"]],
                         [("cpu", 3119231), ("elapsed", 58278255), ("peak_memory", 1631467)])
        self.assertEqual((diff["verdict"], diff["findings"][0]["name"]), ("regression", "(whole program)"))

    def test_a_heap_has_its_metrics(self):
        self.assertEqual(totals(self.json(self.FOLDER / "memory.html.gz")), totals(self.json(DATA / "heaptrack" / "cpp.zst")))


class Privacy(CommandTest):
    TEXT = ("# hostname : db7.corp\n# cmdline : /usr/bin/perf record -g -- /home/ada/app --key=hunter2\n"
            "app     7     1.000000: 1 cycles: \n\t1 JS:*f /home/ada/src/a.js:1:2 (/tmp/perf-7.map)\n\t2 main (/home/ada/app)\n\n")
    SECRETS = (b"db7.corp", b"hunter2", b"/home/ada")

    def test_packed_data_holds_no_secret_unless_asked(self):
        kept = self.text("--keep-metadata", stdin=self.TEXT)
        for secret in self.SECRETS:
            self.assertIn(secret, unpacked(kept))
            self.assertNotIn(secret, unpacked(self.text(stdin=self.TEXT)))
            self.assertNotIn(secret, unpacked(self.text(stdin=kept)))
        self.assertEqual(self.json(stdin=self.TEXT)["captures"][0]["command"], "app")

    def test_source_links_are_relative_to_the_checkout(self):
        html = self.text("--source-url", "https://example.com/r/blob/main", "--source-root", "/home/ada/", stdin=self.TEXT)
        self.assertIn(b'"sourceUrl": "https://example.com/r/blob/main/"', unpacked(html))
        self.assertGreater(unpacked(html).count(b"src/a.js"), unpacked(self.text(stdin=self.TEXT)).count(b"src/a.js"))

    def test_secrets_in_less_usual_places(self):
        paths = ["../../home/ada/a.c", "webpack:///home/ada/a.js", "//home/ada/a", "/host/home/ada/a", "file://db7.corp/home/ada/a.js",
                 "http://db7.corp/@fs/home/ada/a.js", "process 4:\"KEY='a hunter2' python x.py\""]
        profiles = [{"type": "sampled", "name": name, "unit": "none", "samples": [[0]], "weights": [1]}
                    for name in ("CPU profile for etl hunter2", "Program: /home/ada/etl.py --key=hunter2")]
        for text in ("".join(f"{path};f 1\n" for path in paths), json.dumps({"shared": {"frames": [{"name": "f"}]}, "profiles": profiles})):
            for secret in self.SECRETS:
                self.assertNotIn(secret, unpacked(self.text(stdin=text)))
