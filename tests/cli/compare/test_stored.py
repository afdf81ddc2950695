"""A stored report gives its capture's verdict, or names the option that keeps it from doing so."""

import gzip
import json
import random

from support import DATA, CommandTest, totals

FUNCTIONS = [f"fn{number}" for number in range(12)]
FILTERS = [["--time", "1s.."], ["--time", "..2s"], ["--focus", "fn[0-5]$"], ["--ignore", "fn[12]$"], ["--hide", "fn3"],
           ["--focus", "fn3"], ["--hide-module", "libc"], ["--process", "app"], ["--thread", "11"], ["--threads", "apart"],
           ["--fold-recursion"], ["--merge-variants"], ["--group-by", "module"]]
OTHER_OPTIONS = [["--addrs"], ["--srcline"], ["--keep-metadata"], ["--flamechart"], ["--reverse"]]
DIFF_OPTIONS = [["--basis", "absolute"], ["--basis", "share"], ["--per", "2,3"], ["--min-change", "20%"]]


def perf_script(rng, slower):
    """Three seconds of two processes, in which the function `slower` costs three times as much."""
    weights = [3 if name == slower else 1 for name in FUNCTIONS]
    count = 200 * sum(weights)
    text = []
    for number, name in enumerate(rng.choices(FUNCTIONS, weights, k=count)):
        task = rng.choice(["app 10/10", "app 10/11", "cron 20/20"])
        leaf = rng.choice([[], [f"{name} (/srv/app)"], ["memcpy (/lib/libc.so.6)"], ["[unknown] (/lib/libc.so.6)"]])
        frames = "".join(f"\t{rng.randrange(16, 20):x} {frame}\n" for frame in [*leaf, f"{name} (/srv/app)", "main (/srv/app)"])
        text.append(f"{task} {100 + 3 * number / count:.6f}: 1000000 cpu-clock:\n{frames}\n")
    return "".join(text)


def heaptrack(rng, milliseconds, finished, larger):
    lines = ["v 10400 2", "X app", f"R {rng.getrandbits(12):x}", "s /bin/app", "s main", "i 1000 1 2", "t 1 0"]
    for number, name in enumerate(FUNCTIONS):
        lines += [f"s {name}", f"i {0x1001 + number:x} 1 {number + 3:x}", f"t {number + 2:x} 1",
                  f"a {3000 if name == larger else 1000:x} {number + 2:x}"]
    for time in range(10, milliseconds + 1, 10):
        lines += [*(f"+ {number:x}" for number in range(len(FUNCTIONS))), f"c {time:x}"]
    return "\n".join([*lines, *(["# strings: 14", "# ips: 13"] if finished else []), ""])


def some(rng, options, most):
    return [word for option in rng.sample(options, rng.randint(0, most)) for word in option]


class Stored(CommandTest):
    def hold(self, kept_with, given):
        """Gives whether the report was usable."""
        direct = self.run_program("diff", "base", "head", *given, "--format", "json", code=None)
        if direct.returncode != 0 or self.run_program("base", *kept_with, "-o", "base.html", code=None).returncode != 0:
            return False
        expected = json.loads(direct.stdout)["verdict"]
        self.run_program("diff", "base", "head", *given, "-o", "diff.html")
        self.assertEqual(self.json("diff", "diff.html")["verdict"], expected)

        stored = self.run_program("diff", "base.html", "head", *given, "--format", "json", code=None)
        diff = json.loads(stored.stdout) if stored.returncode == 0 else {"verdict": None, "headline": stored.stderr.decode()}
        if diff["verdict"] != expected:
            self.assertIn(diff["verdict"], (None, "inconclusive"))
            self.assertTrue(any(word in diff["headline"] for word in [*kept_with, *given, "--whole-dumps"] if word[:2] == "--"), diff)
        return diff["verdict"] == expected

    def test_any_options_on_samples(self):
        usable = 0
        for seed in range(60):
            rng = random.Random(seed)
            if seed % 10 == 0:
                self.write("base", perf_script(rng, None))
                self.write("head", perf_script(rng, rng.choice([None, "fn1", "fn3", "fn8"])))
            filters = some(rng, FILTERS, 3)
            kept_with = rng.choice([filters, filters, [], some(rng, FILTERS, 2)]) + some(rng, OTHER_OPTIONS, 1)
            given = filters + some(rng, OTHER_OPTIONS, 1) + some(rng, DIFF_OPTIONS, 1)
            with self.subTest(seed=seed, kept_with=kept_with, given=given):
                usable += self.hold(kept_with, given)
        self.assertGreater(usable, 35)

    def test_any_options_on_dumps(self):
        self.write("fn1.supp", "leak:^fn1$\n")
        self.write("fn2.supp", "leak:^fn2$\n")
        options = [["--suppressions", "fn1.supp"], ["--suppressions", "fn2.supp"], ["--no-suppressions"], ["--ignore", "fn1$"]]
        usable = 0
        for seed in range(60):
            rng = random.Random(seed)
            self.write("base", heaptrack(rng, rng.choice([500, 500, 900]), rng.random() < 0.5, None))
            self.write("head", heaptrack(rng, rng.choice([500, 500, 900]), rng.random() < 0.5, rng.choice([None, "fn1", "fn2"])))
            shaping = some(rng, options, 2)
            kept_with = rng.choice([shaping, shaping, [], some(rng, options, 2)])
            given = [*shaping, "--metric", rng.choice(["leaked", "peak"]), *some(rng, [["--whole-dumps"]], 1)]
            with self.subTest(seed=seed, kept_with=kept_with, given=given):
                usable += self.hold(kept_with, given)
        self.assertGreater(usable, 35)

    def test_the_filters_of_a_version_1_report_are_known(self):
        frozen = DATA / "reports" / "version-1"
        sides = frozen / "filtered.html.gz", frozen / "single.html.gz"
        self.assertIn("--ignore 'nothing' --time '50ms..'", self.refused("diff", *sides))
        diff = self.json("diff", *sides, "--time", "50ms..", "--ignore", "nothing", "--basis", "absolute")
        self.assertEqual(diff["base"]["total"], diff["head"]["total"])


class CountedOnce(CommandTest):
    def test_a_file_under_two_names(self):
        self.write("a", "main;f 10\n")
        (self.dir / "link").symlink_to("a")
        (self.dir / "twin").hardlink_to(self.dir / "a")
        report = self.json("a", "link", "twin", "./a", ".")
        self.assertEqual(totals(report), {"samples": 10})
        self.assertIn("counts only once", report["warnings"][0]["message"])

    def test_a_file_beside_its_packed_copy(self):
        self.write("run/a", "main;f 10\n")
        self.write("run/a.gz", gzip.compress(b"main;f 10\n"))
        self.assertEqual(totals(self.json("run")), {"samples": 10})

    def test_one_file_is_not_repeated_runs_but_may_be_both_sides(self):
        self.write("a", "main;f 1000\n")
        diff = self.json("diff", "--base", "a", "a", "--head", "a")
        self.assertEqual((diff["base"]["runs"], diff["head"]["runs"]), (1, 1))

    def test_a_report_beside_its_capture(self):
        self.write("runs/a.folded", "main;f 10\n")
        self.run_program("runs", "-o", "runs/report.html")
        self.assertRegex(self.refused("runs"), "^runs/report.html: .* count twice")
        (self.dir / "runs/a.folded").rename(self.dir / "runs/b.folded")
        self.assertEqual(totals(self.json("runs")), {"samples": 20})
