"""Runs the built program, which is $FLAMEREPORT or build/flamereport, in a directory of each test's own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
PROGRAM = Path(os.environ.get("FLAMEREPORT", ROOT / "build" / "flamereport")).resolve()

# The program labels its reports from these, and the tests may themselves be running in CI.
CI_PREFIXES = ("GITHUB_", "GITLAB_", "CI_", "JENKINS_", "BUILD_", "GIT_", "BRANCH_", "CHANGE_")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith(CI_PREFIXES)}


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.dir = Path(scratch.name)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def run_program(self, *args, stdin=b"", code=0, env=None):
        """Checks the exit code, unless `code` is None, and gives the finished process."""
        done = subprocess.run([PROGRAM, *args], cwd=self.dir, capture_output=True, timeout=300, check=False,
                              input=stdin.encode() if isinstance(stdin, str) else stdin,
                              env={**ENVIRONMENT, **(env or {})})
        if code is not None:
            self.assertEqual(done.returncode, code, done.stderr.decode(errors="replace"))
        return done

    def text(self, *args, **options):
        return self.run_program(*args, **options).stdout.decode()

    def json(self, *args, **options):
        return json.loads(self.text(*args, "--format", "json", **options))

    def stacks(self, *args, **options):
        """The folded output, as {stack: count}."""
        return parse_folded(self.text(*args, "--format", "folded", **options))

    def refused(self, *args, **options):
        """Expects exit 2 and no output, and gives the message."""
        done = self.run_program(*args, code=2, **options)
        self.assertEqual(done.stdout, b"")
        return done.stderr.decode()


def parse_folded(text):
    return {stack: json.loads(count) for stack, _, count in (line.rpartition(" ") for line in text.split("\n") if line)}


def totals(report):
    return {metric["name"]: metric["total"] for metric in report["metrics"]}


def function(report, name):
    (found,) = [row for row in report["functions"] if row["name"] == name]
    return found
