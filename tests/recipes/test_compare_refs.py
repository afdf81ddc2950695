"""examples/compare-refs, with the real perf, on a throwaway repository."""

from harness import EXAMPLES, RecipeTest


class CompareRefsTest(RecipeTest):
    def setUp(self):
        super().setUp()
        self.repository = self.make_repository()
        self.temp = self.dir / "temporary files"
        self.temp.mkdir()

    def compare(self, *arguments, code, cwd=None):
        log = self.call(EXAMPLES / "compare-refs", *arguments, code=code, cwd=cwd or self.repository,
                        env={"TMPDIR": self.temp}).stdout
        self.assertEqual(len(self.call("git", "worktree", "list", cwd=self.repository).stdout.splitlines()), 1)
        self.assertEqual(list(self.temp.iterdir()), [])
        return log

    def test_it_finds_the_planted_regression_and_passes_on_the_gate(self):
        self.need_perf()
        self.compare("--build", "make", "--runs", "4", "--out", self.dir / "out", "unstable", "feature",
                     "--fail-over", "10%", "-o", self.dir / "diff.json", "--", "./bench", code=1)
        self.assert_blames_checksum((self.dir / "out" / "summary.md").read_text())
        diff = self.json("diff", "out/diff.html")
        self.assertEqual((diff["verdict"], diff["findings"][0]["name"]), ("regression", "checksum"))
        self.assertEqual([len(diff[side]["captures"]) for side in ("base", "head")], [4, 4])
        self.assertEqual(self.call("git", "status", "--porcelain", cwd=self.repository).stdout, "")

    def test_the_sides_take_turns_in_the_directory_it_was_started_in(self):
        self.need_perf()
        self.shell("mkdir sub && touch sub/file && git add . && git commit -qm Sub", cwd=self.repository)
        self.compare("--build", "make -C ..", "--runs", "2", "HEAD", "HEAD", "--", "sh", "-c",
                     'pwd >> "$0"; exec ../bench', self.dir / "order", code=0, cwd=self.repository / "sub")
        order = [line.split("/")[-2:] for line in (self.dir / "order").read_text().splitlines()]
        self.assertEqual(order, [[side, "sub"] for side in ("base", "head", "head", "base")])
        self.assertTrue((self.repository / "sub" / "diff.html").exists())

    def test_a_failing_command_is_shown_and_is_no_gate_failure(self):
        self.need_perf()
        log = self.compare("unstable", "feature", "--", "sh", "-c", "echo out of cheese; exit 1", code=2)
        self.assertRegex(log, "(?s)out of cheese.*failed: Recording run 1 of 5 of unstable")

    def test_mistakes_are_named_before_anything_is_recorded(self):
        for arguments, words in (
            ([], "usage:"),
            (["unstable", "feature", "./bench"], "expected -- and the command"),
            (["unstable", "nothing", "--", "./bench"], "nothing: no such commit"),
            (["--runs", "0", "unstable", "feature", "--", "./bench"], "--runs 0: expected"),
            (["--runs"], "--runs: expected a value"),
            (["unstable", "feature", "--fail-ovr", "3%", "--", "./bench"], "--fail-ovr: no such option"),
            (["--build", "echo no compiler; false", "unstable", "feature", "--", "./bench"], "no compiler"),
        ):
            with self.subTest(arguments):
                log = self.compare(*arguments, code=2)
                self.assertIn(words, log)
                self.assertNotIn("Recording run", log)
