"""What all JSON formats share: finding the document, limits, and errors with a position."""

import gzip
import json

from support import DATA, CommandTest, totals

ORDERS = (DATA / "cpuprofile" / "orders.cpuprofile").read_text()


def one_node(name='"f"', extra=""):
    return '{"nodes":[{"id":1,"callFrame":{"functionName":%s},"hitCount":1}]%s}' % (name, extra)


class JsonInputTest(CommandTest):
    def test_every_way_of_saving_gives_the_same_stacks(self):
        document = json.loads(ORDERS)
        pretty = json.dumps(document, indent=2)
        variants = {
            "indented": pretty,
            "crlf": pretty.replace("\n", "\r\n"),
            "sorted keys": json.dumps(document, sort_keys=True),
            "reversed keys": json.dumps(dict(reversed(document.items()))),
            "bom": "\ufeff" + ORDERS,
            "utf-16": ORDERS.encode("utf-16"),
            "gzip": gzip.compress(ORDERS.encode()),
            "blank lines": "\n\n  " + ORDERS + "\n\n",
            "inspector reply": json.dumps({"id": 3, "result": {"profile": document}}),
        }
        wanted = self.stacks(stdin=ORDERS)
        for name, content in variants.items():
            with self.subTest(name):
                self.assertEqual(self.stacks(stdin=content), wanted)
                self.assertEqual(self.json(stdin=content)["warnings"], [])

    def test_log_lines_around_the_document_are_skipped_with_a_warning(self):
        above = 'listening on 8080\n{"level":30,"msg":"a \\" {"}\n[info] {unbalanced\n{"cut": "off\n'
        report = self.json(stdin=above + ORDERS + "\nbye\n")
        self.assertEqual(totals(report), {"samples": 622})
        self.assertEqual([warning["line"] for warning in report["warnings"]], [1, 6])

    def test_the_deciding_key_may_lie_beyond_the_head(self):
        document = {"samples": [1] * 200_000, **json.loads(one_node())}
        self.assertEqual(self.stacks(stdin=json.dumps(document)), {"f": 200_000})
        report = self.json(stdin=json.dumps({"notes": ["x" * 90] * 30_000, **json.loads(ORDERS)}, indent=1))
        self.assertEqual((report["captures"][0]["format"], totals(report)), ("cpuprofile", {"samples": 622}))
        for log in ('{"level":30}\n', "listening on a port\n"):
            self.assertEqual(totals(self.json(stdin=log * 50_000 + ORDERS)), {"samples": 622})

    def test_malformed_json_is_refused_with_line_and_byte(self):
        text = '{"nodes": [\n{"id": 1, "callFrame": {}},\n{"id": 2 "callFrame": {}}]}'
        self.assertRegex(self.refused(self.write("bad.json", text)), r"bad\.json:3: byte \d\d: malformed JSON")

    def test_positions_hold_across_chunks(self):
        text = one_node(extra=',"samples":[' + "1,\n" * 100_000 + '"x"]')
        message = self.refused(self.write("late.json", text))
        self.assertIn(f"late.json:100001: byte {len(text) - 2}: expected a whole number", message)
        self.assertIn('after the key "samples", but found a string', message)

    def test_a_large_file_reads_the_same_on_one_thread_and_on_two(self):
        start = one_node(extra=',"notes":"%s","samples":[' % ("x" * 3_000_000))[:-1] + "1,\n" * 1_000_000
        for end, said in (("1]}", ""), ("1]}\n" + " " * 500_000 + "bye", ":1000002: warning: skipped the text below"),
                          ("1", "cut short"), ("1 1]}" + "1," * 500_000, ":1000001: byte 6000")):
            self.write("large.json", start + end)
            one, two = (self.run_program("large.json", "--format", "folded", "-j", jobs, code=None) for jobs in "12")
            self.assertEqual((one.stdout, one.stderr), (two.stdout, two.stderr))
            self.assertIn(said, two.stderr.decode())
            self.assertTrue(said or two.stdout == b"f 1000001\n")

    def test_a_long_list_is_as_strict_as_a_short_one(self):
        def document(item):
            return one_node(extra=',"other":[' + "0,-1.5,null," * 2000 + item + "," + "7," * 2000 + '7],"samples":[' + "1," * 9999 + "1]")
        for item in ("1e5", "[1,2]", '"1,2"', " 3", "true", '{"a":1,"b":2}'):
            self.assertEqual(self.stacks(stdin=document(item)), {"f": 10_000})
        for item in ("01", "1.", "-", "", "nul", "1.2.3", "--1", '{"a":1,2,3}'):
            self.assertRegex(self.refused(stdin=document(item)), r"byte 240\d\d: malformed JSON")

    def test_numbers_in_a_string_are_no_list(self):
        name = "1,2," * 5000
        self.assertEqual(self.stacks(stdin='{"samples":[1,1],' + one_node(f'"{name}"')[1:]), {name: 2})

    def test_numbers_that_are_no_counts_are_refused(self):
        for number, cause in (("-1", "not negative"), ("1.5", "whole number"), ("1e30", "64 bits")):
            with self.subTest(number):
                self.assertIn(cause, self.refused(stdin=one_node(extra=f',"samples":[{number}]')))

    def test_escapes_are_decoded_and_bad_bytes_kept(self):
        self.assertEqual(self.stacks(stdin=one_node(r'"caf\u00e9 \ud83d\ude00 \"q\""')), {'café 😀 "q"': 1})
        self.assertEqual(self.run_program("collapse", stdin=one_node('"a?b"').encode().replace(b"?", b"\xff")).stdout,
                         b"a\xffb 1\n")

    def test_a_string_may_span_many_chunks_up_to_the_limit(self):
        name = "x" * 1_000_000
        self.assertEqual(self.stacks(stdin=one_node(f'"{name}"')), {name: 1})
        self.assertIn("limit of 16 MiB", self.refused(stdin=one_node(extra=',"a":"%s"' % ("x" * (17 << 20)))))

    def test_nesting_has_a_limit(self):
        self.assertEqual(self.stacks(stdin=one_node(extra=',"a":' + "[" * 999 + "]" * 999)), {"f": 1})
        self.assertIn("limit of 1000 levels", self.refused(stdin=one_node(extra=',"a":' + "[" * 5000 + "]" * 5000)))

    def test_a_folded_frame_in_braces_is_no_json(self):
        self.assertEqual(self.stacks(stdin="{main};run 3\n"), {"{main};run": 3})
