"""Refs, directories and checkouts."""

from bench.bench_support import LEAST_ROUNDS, QUICK, BenchTest
from support import PROGRAM

NOTE_VERSION = 'echo "$(basename "$PWD") $(cat version)" >>"$NOTES"'


class SidesTest(BenchTest):
    def setUp(self):
        """`feature` left `unstable` at version 1. `unstable` went on to 2, and `feature` to 3."""
        super().setUp()
        self.repository = self.write("repository/version", "1").parent
        self.write("repository/inner/version", "inner")
        self.git("""git init -qb unstable && git add . && git commit -qm 1 && git tag v1 && git branch feature
                    echo 2 >version && git commit -qam 2 && git checkout -q feature && echo 3 >version && git commit -qam 3""")

    def git(self, script, cwd=None):
        return self.shell(script, cwd=cwd or self.repository).stdout

    def compare(self, *sides, script=NOTE_VERSION, cwd=None, **options):
        return self.totals_only(script, sides=sides, cwd=cwd or self.repository, **options)

    def snapshot(self):
        return {path: path.read_bytes() for path in self.repository.rglob("*") if path.is_file()}

    def test_two_refs_are_checked_out_and_the_repository_is_left_as_it_was(self):
        before = self.snapshot()
        self.compare("unstable", "HEAD", script=f'{NOTE_VERSION}; git describe --tags --abbrev=0 >>"$NOTES"; git config a.b c',
                     env={"GIT_INDEX_FILE": str(self.repository / ".git/index")})
        self.assertEqual(set(self.noted()), {"base 2", "head 3", "v1"})
        self.assertEqual(self.snapshot(), before)
        self.assertIn(self.git("git rev-parse HEAD").strip(), self.output.read_text())

    def test_three_dots_mean_the_merge_base(self):
        self.compare("unstable...HEAD")
        self.assertEqual(set(self.noted()), {"base 1", "head 3"})

    def test_commands_run_in_the_subdirectory_at_paths_of_one_length(self):
        self.compare("unstable", "HEAD", script='echo "$(cat version) ${#PWD}" >>"$NOTES"', cwd=self.repository / "inner")
        self.assertEqual(len(set(self.noted())), 1)
        self.assertRegex(self.noted()[0], "^inner ")

    def test_a_dirty_tree_is_left_out_of_head_and_measured_as_a_directory(self):
        self.write("repository/version", "4")
        before = self.snapshot()
        self.assertIn("HEAD leaves out your uncommitted changes; commit them, or give . as head", self.compare("unstable", "HEAD"))
        self.assertIn("uncommitted", str(self.diff["warnings"]))
        self.assertNotIn("uncommitted", self.compare("unstable", "."))
        self.assertNotIn("uncommitted", self.compare("unstable...."))
        self.assertEqual(set(self.noted()), {"base 1", "base 2", "head 3", "repository 4"})
        self.assertEqual(self.snapshot(), before)

    def test_submodules_are_at_each_side_s_commit(self):
        self.git("git init -q library && cd library && echo old >version && git add . && git commit -qm old", cwd=self.dir)
        self.git("""git -c protocol.file.allow=always submodule -q add ../library lib && git commit -qm lib
                    (cd lib && echo new >version && git commit -qam new) && git commit -qam newer""")
        before = self.snapshot()
        self.compare("HEAD~1", "HEAD", script=f"cd lib && {NOTE_VERSION}")
        self.assertEqual(set(self.noted()), {"lib old", "lib new"})
        self.assertEqual(self.snapshot(), before)

    def test_a_shallow_clone_says_what_to_fetch_and_then_works(self):
        self.git(f"git clone -q --depth=1 file://{self.repository} clone", cwd=self.dir)
        clone = self.dir / "clone"
        self.assertIn("git fetch --depth=1 origin unstable", self.compare("unstable", "HEAD", cwd=clone, code=2))
        self.assertIn("git fetch --unshallow origin unstable", self.compare("origin/unstable...HEAD", cwd=clone, code=2))
        self.git("git fetch -q --depth=1 origin unstable", cwd=clone)
        self.assertIn("git fetch --unshallow", self.compare("FETCH_HEAD...HEAD", cwd=clone, code=2))
        self.compare("FETCH_HEAD", "HEAD", cwd=clone)
        self.assertEqual(set(self.noted()), {"base 2", "head 3"})

    def test_a_benchmark_that_base_lacks(self):
        self.git("echo true >new.sh && git add . && git commit -qm new")
        said = self.compare("unstable", "HEAD", script="sh new.sh", code=2)
        self.assertIn("failed on base (unstable)", said)
        self.assertIn("base lacks new.sh, which head has", said)
        for build, hint in (("sh new.sh", "base lacks new.sh"), ("test $(cat version) = 3", "it works on head")):
            self.assertIn(hint, self.compare("unstable", "HEAD", "--build", build, code=2))

    def test_a_forgotten_build(self):
        self.git("echo made >.gitignore && git add . && git commit -qm ignore && echo true >made")
        self.assertIn("lacks made: commit that, or make it with --build", self.compare("HEAD", ".", script="sh made", code=2))
        self.assertIn("a checkout lacks what git ignores", self.compare("HEAD", ".", script="test -e ma''de", code=2))

    def test_a_side_that_runs_the_working_trees_version_of_a_file_gets_no_verdict(self):
        spin = "for (const until = Date.now() + %d; Date.now() < until;);"
        library = self.write("repository/library.cjs", spin % 50)
        driver = self.write("repository/driver.cjs", "require(require('path').resolve(process.argv[2]));" + spin % 20)
        self.git("git add . && git commit -qm spin")
        self.write(library, spin % 60)
        self.write(driver, driver.read_text() + "// changed")
        def bench(*words, code=0):
            return self.bench(*QUICK, "HEAD", ".", "--", "node", *words, cwd=self.repository, code=code)
        bench(driver, library.name)
        for words in [library], [driver.name, f"{self.repository}/./{library.name}"]:
            self.assertIn(f"base (HEAD) ran {library}, and not its own", bench(*words, code=2))

    def test_a_file_on_standard_input_goes_to_every_run(self):
        self.write("repository/input", "line\n")
        self.git(f"""'{PROGRAM}' bench {" ".join(QUICK)} --profiler none . . -o out.md -- sh -c 'cat >>"$NOTES"' <input""")
        self.assertEqual(self.noted(), ["line"] * 2 * (LEAST_ROUNDS + 1))

    def test_a_checkout_in_memory_gets_its_program_in_new_pages_each_round(self):
        self.git("printf '#!/bin/sh\\n%s\\n' 'stat -c %i run >>\"$NOTES\"' >run && chmod +x run && git add run && git commit -qm run")
        self.bench(*QUICK, "--profiler", "none", "HEAD", "HEAD", "--", "./run", cwd=self.repository, env={"TMPDIR": "/dev/shm"})
        self.assertGreater(len(set(self.noted())), 2)

    def test_names_that_are_refused(self):
        (self.repository / "unstable").mkdir()
        for sides, message in ((("unstable", "HEAD"), "both a directory and a git ref; write ./unstable"),
                               (("nothing", "HEAD"), "nothing is neither a directory nor a commit"),
                               (("v1..HEAD",), "with three dots"), (("HEAD",), "only one side")):
            self.assertIn(message, self.compare(*sides, code=2))
        self.assertEqual(self.noted(), [])
