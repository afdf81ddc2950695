"""Arguments, outputs, messages and the text commands."""

import json
import os
import pty
import subprocess
import time

from support import DATA, ENVIRONMENT, PROGRAM, CommandTest, totals

TEXT = "main;parse 30\nmain;run;work 70\n"


class Arguments(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.text("--version"), r"^flamereport \d+\.\d+\.\d+\n$")
        self.assertIn("Examples:", self.text("diff", "--help"))

    def test_spellings(self):
        self.write("-odd", TEXT)
        self.write("diff", TEXT)
        for args in (["-oa.json", "./diff"], ["./diff", "--output=a.json"], ["-q", "-o", "a.json", "--", "-odd"], ["-title", "x", "diff", "-o", "a.json"]):
            self.run_program(*args)
            self.assertEqual(totals(json.loads((self.dir / "a.json").read_text())), {"samples": 100})
            (self.dir / "a.json").unlink()

    def test_bad_usage_names_the_cause(self):
        self.write("a", TEXT)
        for args, words in [
            (["a", "--invert"], "--invert: no such option"),
            (["a", "--subtit=x"], "--subtit=x: no such option"),
            (["a", "-subtit"], "-subtit: no such option"),
            (["a", "--budget", "5s"], "--budget belongs to `flamereport bench`"),
            (["--history", "a"], "--history took every capture"),
            (["a", "--title"], "expected TEXT"),
            (["a", "--width", "49"], "from 50 to 1000000"),
            (["a", "--max-memory", "1k"], "raise --max-memory"),
            (["a", "--format", "png"], "html svg md"),
            (["a", "--metric", "cycles"], "use one of: samples"),
            (["a", "-o", "x.png"], "--format"),
            (["a", "--label", "x"], "KEY=VALUE"),
            (["a", "--source-url", "javascript:x"], "http"),
            (["-", "-"], "only once"),
            (["--base", "a", "--head", "a"], "flamereport diff"),
            (["diff", "a", "--base", "a", "--head", "a"], "stands apart"),
            (["a", "a", "--fail-over", "3%"], "flamereport diff"),
            (["diff", "--base", "a"], "BASE HEAD"),
            (["diff", "a"], "only one side"),
            (["collapse", "a", "-o", "x.html"], "only folded"),
            (["missing"], "missing: cannot open it"),
            (["a", "-o", "no/x.html"], "create its directory"),
            (["a", "--from", "perf"], "a:1: no sample"),
        ]:
            with self.subTest(args):
                self.assertIn(words, self.refused(*args))
        self.assertEqual(os.listdir(self.dir), ["a"])

    def test_captures_and_directories_are_summed(self):
        for name in ("a", "parts/b", "parts/c", "parts/.hidden"):
            self.write(name, TEXT)
        self.assertEqual(totals(self.json("a", "parts", "-", stdin=TEXT)), {"samples": 400})
        self.assertEqual([capture["run"] for capture in self.json("--repeats", "a", "parts")["captures"]], [0, 1, 1])

    def test_unlike_captures_get_advice(self):
        self.assertIn("different formats", str(self.json(DATA / "perf" / "rust.perf.gz", "-", stdin=TEXT)["advice"]))


class Outputs(CommandTest):
    def test_one_read_gives_several(self):
        starts = {"a.html": b"<!", "a.svg": b"<", "a.md": b"<!--", "a.json": b"{", "a.folded": b"main", "a.pb.gz": b"\x1f\x8b"}
        self.run_program(*(f"-o{name}" for name in starts), stdin=TEXT)
        for name, start in starts.items():
            self.assertTrue((self.dir / name).read_bytes().startswith(start), name)

    def test_a_failure_changes_nothing(self):
        self.write("old.html", "old")
        self.write("bad", "no capture\n")
        self.assertRegex(self.refused("bad", "-o", "old.html", "-o", "new.svg"), "^bad:1: .*; expected")
        self.assertEqual(sorted(os.listdir(self.dir)), ["bad", "old.html"])
        self.assertEqual((self.dir / "old.html").read_text(), "old")

    def test_an_input_is_never_an_output(self):
        capture = self.write("in/a.folded", TEXT)
        (self.dir / "link.folded").symlink_to(capture)
        for args in (["in/a.folded", "-o", "in/a.folded"], ["in/a.folded", "-o", "link.folded"], ["in", "-o", "link.folded"]):
            self.assertIn("also an output", self.refused(*args))
        self.assertEqual(capture.read_text(), TEXT)

    def test_a_source_map_is_never_an_output(self):
        kept = self.write("map.json", '{"version": 3, "sources": [], "mappings": ""}')
        self.assertIn("also an output", self.refused("--source-map", "map.json", "-o", "map.json", stdin=TEXT))
        self.assertIn("mappings", kept.read_text())

    def test_a_txt_file_gets_what_the_command_prints(self):
        for command in ("collapse", "info", "top"):
            with self.subTest(command):
                self.run_program(command, "-o", "out.txt", stdin=TEXT)
                self.assertEqual((self.dir / "out.txt").read_text(), self.text(command, stdin=TEXT))

    def test_a_private_method_at_the_root_is_no_comment_in_two_count_text(self):
        self.write("a", " #run;work 30\nmain 10\n")
        self.run_program("diff", "a", "a", "-o", "both.folded")
        self.assertEqual(self.json("diff", "both.folded")["head"]["total"], 40)

    def test_a_trend_shows_a_warning_with_its_line_and_lists_its_filters(self):
        self.write("a", TEXT + "no count\n" + TEXT)
        self.write("b", TEXT)
        for form, warning in ("html", "a:3: "), ("md", "`a`, line 3: "), ("text", "a:3: "):
            with self.subTest(form):
                text = self.text("trend", "a", "b", "--hide", "run", "--format", form)
                self.assertIn(warning, text)
                self.assertIn("--hide run", text)

    def test_a_pipe_and_standard_output_by_name_are_written_directly(self):
        os.mkfifo(self.dir / "pipe")
        reader = os.open(self.dir / "pipe", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        log = self.write("log", "earlier\n")
        with log.open("a") as appended:
            subprocess.run([PROGRAM, "--format", "folded", "-o", "pipe", "-o", "/dev/stdout", "-o", "/dev/fd/1"], cwd=self.dir,
                           input=TEXT.encode(), stdout=appended, stderr=subprocess.DEVNULL, env=ENVIRONMENT, check=True)
        self.assertEqual(os.read(reader, 4096).decode(), TEXT)
        self.assertEqual(log.read_text(), "earlier\n" + 2 * TEXT)

    def test_links_and_permissions_survive(self):
        target = self.write("real.folded", "old")
        target.chmod(0o600)
        (self.dir / "link.folded").symlink_to("real.folded")
        self.run_program("-o", "link.folded", stdin=TEXT)
        self.assertEqual((target.read_text(), target.stat().st_mode & 0o777), (TEXT, 0o600))

    def test_on_a_terminal_the_report_goes_to_a_file_and_slow_work_shows_progress(self):
        terminal, device = pty.openpty()
        with subprocess.Popen([PROGRAM], cwd=self.dir, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=device, stderr=device) as process:
            os.close(device)
            # More than a pipe holds, so the program has started its clock when this returns.
            process.stdin.write(TEXT.encode() * 100000)
            process.stdin.flush()
            time.sleep(1.2)
            process.stdin.write(TEXT.encode() * 20000)
        shown = os.read(terminal, 4096).decode()
        os.close(terminal)
        self.assertRegex(shown, r"(?s)Reading: .* MiB.*Wrote flamereport.html")
        self.assertTrue((self.dir / "flamereport.html").exists())


class TextCommands(CommandTest):
    def test_top(self):
        rows = [line.split() for line in self.text("top", "--limit", "2", stdin=TEXT).splitlines()[3:]]
        self.assertEqual(rows, [["70.0%", "70", "70.0%", "70", "work"], ["30.0%", "30", "30.0%", "30", "parse"]])
        self.assertEqual(self.text("top", "--sort", "total", stdin=TEXT).splitlines()[3].split()[-1], "main")

    def test_info(self):
        text = self.text("info", DATA / "perf" / "forks-task-mmap-events.perf.gz")
        for pattern in (r"format +perf", r"duration +\d+ ms", r"cpu-clock: 202 ms in 101 samples", r"processes +63.4% +forks", r"36.6% +basic"):
            self.assertRegex(text, pattern)


class Context(CommandTest):
    GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_HEAD_REF": "", "GITHUB_REF_NAME": "main", "GITHUB_SHA": "abc",
              "GITHUB_SERVER_URL": "https://example.com", "GITHUB_REPOSITORY": "o/r", "GITHUB_RUN_ID": "7"}

    def test_labels_come_from_ci(self):
        for env, run in [
            (self.GITHUB, "https://example.com/o/r/actions/runs/7"),
            ({"GITLAB_CI": "true", "CI_COMMIT_REF_NAME": "main", "CI_COMMIT_SHA": "abc", "CI_JOB_URL": "https://example.com/j"}, "https://example.com/j"),
            ({"JENKINS_URL": "x", "BRANCH_NAME": "main", "GIT_COMMIT": "abc", "BUILD_URL": "https://example.com/b"}, "https://example.com/b"),
        ]:
            self.assertEqual(self.json(stdin=TEXT, env=env)["labels"], {"branch": "main", "commit": "abc", "run": run})

    def test_a_label_overrides_or_clears(self):
        labels = self.json("--label", "branch=x=y", "--label", "run=", stdin=TEXT, env=self.GITHUB)["labels"]
        self.assertEqual(labels, {"branch": "x=y", "commit": "abc"})

    def test_a_baseline_keeps_its_own(self):
        self.run_program("--label", "branch=unstable", "--title", "Old", "-o", "base.html", stdin=TEXT)
        labels = self.json("diff", "base.html", "-", stdin=TEXT, env=self.GITHUB)["labels"]
        self.assertEqual((labels["base branch"], labels["branch"], labels.get("title")), ("unstable", "main", None))

    def test_a_diff_is_titled_by_what_tells_its_sides_apart(self):
        for name in ("runs/old/a.folded", "runs/new/a.folded", "runs/new/b.folded"):
            self.write(name, TEXT)
        self.assertIn("<title>new/a.folded against old/a.folded", self.text("diff", "runs/old/a.folded", "runs/new/a.folded"))
        self.assertIn("<title>b.folded against a.folded", self.text("diff", "runs/old/a.folded", "runs/new/b.folded"))
