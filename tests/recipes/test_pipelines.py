"""The commands of the example pipelines, run as written on a repository with a planted regression."""

import re

import yaml

from harness import EXAMPLES, VERSION, RecipeTest, folded
from hosts import TOKEN, GitLab
from runner import Runner
from support import ROOT


def from_checkout(script):
    """Takes the installed recipes from examples/, and shortens a benchmark."""
    script = script.replace("flamereport bench", "flamereport bench --budget 3s")
    return re.sub(r"/usr(?:/local)?/share/flamereport/(\S+)", lambda found: str(next(EXAMPLES.rglob(found[1]))), script)


class PipelineTest(RecipeTest):
    def setUp(self):
        super().setUp()
        self.repository = self.make_repository()

    def switch_to(self, branch):
        self.shell(f"git clean -qfdx && git checkout -q {branch}", cwd=self.repository)

    def commit_of(self, ref):
        return self.call("git", "rev-parse", ref, cwd=self.repository).stdout.strip()

    def clone(self, *options):
        self.call("git", "clone", "-q", *options, f"file://{self.repository}", "clone")
        return self.dir / "clone"


class BenchActionTest(PipelineTest):
    """On a checkout as actions/checkout leaves it: one commit deep, with a token in its configuration."""

    def setUp(self):
        super().setUp()
        self.shell("git checkout -qb merge unstable && git merge -q --no-ff -m Merge feature", cwd=self.repository)
        self.runner = Runner(self, self.clone("--depth=1"))
        self.runner.start_job(GITHUB_SHA=self.commit_of("merge"))

    def test_a_checkout_and_one_step_find_the_regression(self):
        self.need_perf()
        self.runner.run_workflow(EXAMPLES / "github" / "bench.yml", options="--budget=3s")
        self.assert_blames_checksum(self.runner.github.comments[0]["body"])

    def test_the_users_code_sees_no_token_and_its_failure_is_no_verdict(self):
        included = self.write("git-credentials-1.config", f"[http]\nextraheader = {TOKEN}\n")
        self.shell(f"""git config http.https://github.example/.extraheader 'AUTHORIZATION: basic {TOKEN}'
                       git config 'includeIf.gitdir:{self.runner.workspace}/.git.path' {included}""",
                   cwd=self.runner.workspace)
        self.runner.env.update(GITHUB_TOKEN=TOKEN)
        look = f"{{ env; git -C {self.runner.workspace} config --list; }} >> {self.dir}/seen"
        self.runner.run_action({"build": look, "command": f"{look}; echo ::error::planted; exit 3"}, code=2)
        self.assertIn("planted", self.runner.log)
        seen = (self.dir / "seen").read_text()
        self.assertIn("remote.origin.url", seen)
        self.assertNotRegex(seen, f"{TOKEN}|extraheader|GITHUB_ENV|GITHUB_OUTPUT")
        self.assertEqual(self.runner.github.comments, [])

    def test_build_and_command_run_in_bash_and_stop_at_a_line_that_fails(self):
        lines = "[[ -n $BASH ]] && echo reached$((1 + 1))\n(exit 7)\ntrue\n"
        for inputs in ({"build": lines, "command": "true"}, {"command": lines}):
            self.runner.log = ""
            self.runner.run_action(inputs, code=2)
            self.assertRegex(self.runner.log, "(?s)reached2.*exit status 7")

    def test_a_gate_in_bytes_has_heaptrack_record_the_command_itself(self):
        source = "void *malloc(); void *remember() { return malloc(SIZE); } int main() { return !remember(); }"
        build = f'echo "{source}" | cc -w -g -DSIZE="$(git diff --quiet HEAD {self.commit_of("merge")} && echo 3 || echo 1)000000" -xc -'
        self.runner.run_action({"build": build, "command": "./a.out --size=1\n", "fail-over": "1MiB", "options": "--budget=1ms"},
                               code=1)
        self.assertIn("`remember`", self.runner.summary)

    def test_pull_request_target_is_refused_before_anything_runs(self):
        self.runner.env.update(GITHUB_EVENT_NAME="pull_request_target")
        self.runner.run_action({"command": f"touch {self.dir}/ran"}, code=2)
        self.assertIn("use pull_request", self.runner.log)
        self.assertFalse((self.dir / "ran").exists())

    def test_kernel_settings_change_only_on_a_hosted_runner(self):
        self.write("bin/sudo", f'#!/bin/sh\necho "$@" >> {self.dir}/sudo.log\n').chmod(0o755)
        self.runner.env["PATH"] = f"{self.dir}/bin:{self.runner.env['PATH']}"
        self.runner.run_action({"command": "false"}, code=2)
        self.assertFalse((self.dir / "sudo.log").exists())
        self.runner.env.update(RUNNER_ENVIRONMENT="github-hosted")
        self.runner.run_action({"command": "false"}, code=2)
        self.assertIn("kernel.perf_event_paranoid=1", (self.dir / "sudo.log").read_text())

    def test_pushes_are_compared_with_their_parent_and_kept(self):
        for commit in ("feature", "merge"):
            self.runner.start_job(self.commit_of(commit), event={"before": "0" * 40})
            outputs = self.runner.run_action({"command": "node bench.js", "options": "--budget=1s"})
        points = self.json("trend", outputs["report"])["points"]
        self.assertEqual([point["labels"]["commit"] for point in points], [self.commit_of("feature"), self.commit_of("merge")])


class GitHubTest(PipelineTest):
    def test_a_kept_baseline(self):
        runner = Runner(self, self.repository)
        for branch, push in (("unstable", runner.github.merged_with), ("feature", None)):
            self.switch_to(branch)
            runner.start_job(push)
            runner.run_workflow(EXAMPLES / "github" / "baseline.yml")
        self.assert_blames_checksum(runner.github.comments[0]["body"])

    def test_the_examples_name_this_version(self):
        pages = [*EXAMPLES.glob("github/*.yml"), ROOT / "README.md", *ROOT.glob("docs/*.md")]
        named = {version for page in pages for version in re.findall(r"/flamereport@v(\S+)", page.read_text())}
        self.assertEqual(named, {VERSION})


class GitLabTest(PipelineTest):
    def setUp(self):
        super().setUp()
        self.gitlab = GitLab(self)
        self.env.update(GITLAB_CI="true", CI_API_V4_URL=f"{self.gitlab.url}/api/v4", FLAMEREPORT_TOKEN=TOKEN,
                        CI_JOB_URL=f"{self.gitlab.url}/jobs/5", CI_MERGE_REQUEST_PROJECT_ID="1",
                        CI_MERGE_REQUEST_IID="7", CI_MERGE_REQUEST_DIFF_BASE_SHA=self.commit_of("unstable"),
                        CI_MERGE_REQUEST_TARGET_BRANCH_NAME="unstable", CI_JOB_NAME="profile",
                        CI_COMMIT_SHA=self.commit_of("feature"))

    def run_job(self, name, **env):
        """Gives the job's artifact. `before_script` only installs."""
        job = yaml.safe_load((EXAMPLES / "gitlab" / name).read_text())["profile"]
        self.shell(from_checkout("\n".join(job["script"] + job["after_script"])), cwd=self.repository, env=env)
        (artifact,) = job["artifacts"]["paths"]
        return (self.repository / artifact).read_bytes()

    def post(self, summary, **env):
        return self.call(EXAMPLES / "gitlab" / "post-note", self.write("summary.md", summary), env=env).stdout

    def test_both_commits_in_one_job(self):
        self.need_perf()
        self.run_job("bench.yml")
        self.assert_blames_checksum(self.gitlab.notes[0]["body"])
        self.assertIn("/jobs/5/artifacts/file/diff.html)", self.gitlab.notes[0]["body"])

    def test_the_label_passes_a_failed_gate_and_no_other_failure(self):
        (script,) = yaml.safe_load((EXAMPLES / "gitlab" / "bench.yml").read_text())["profile"]["script"]
        for status, labels, code in (1, "bug,accept-regression", 0), (1, "not-accept-regression", 1), (2, "accept-regression", 1):
            self.shell(script.replace("flamereport bench", f"sh -c 'exit {status}'"), env={"CI_MERGE_REQUEST_LABELS": labels}, code=code)

    def test_a_baseline_that_is_missing_and_then_kept(self):
        self.run_job("baseline.yml")
        self.assertIn("| With callees |", self.gitlab.notes[0]["body"])
        self.switch_to("unstable")
        self.gitlab.add_pipeline(self.commit_of("unstable"),
                                 self.run_job("baseline.yml", CI_MERGE_REQUEST_IID="", CI_COMMIT_BRANCH="unstable"))
        self.switch_to("feature")
        self.run_job("baseline.yml")
        (note,) = self.gitlab.notes
        self.assert_blames_checksum(note["body"])

    def test_every_job_joins_the_merge_requests_pipeline(self):
        for recipe in EXAMPLES.glob("gitlab/*.yml"):
            first, *_, last = yaml.safe_load(recipe.read_text())["workflow"]["rules"]
            self.assertEqual((first, last), ({"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}, {"when": "always"}))

    def keep_or_compare(self, checksum, *options, code=0, **env):
        (self.dir / "report.html").unlink(missing_ok=True)
        self.call(EXAMPLES / "gitlab" / "keep-or-compare", self.write("run.folded", folded(checksum)), *options,
                  code=code, env=env)
        return (self.dir / "report.html").read_bytes() if (self.dir / "report.html").exists() else None

    def push(self, commit, **env):
        self.gitlab.add_pipeline(commit, self.keep_or_compare(
            5000, CI_MERGE_REQUEST_IID="", CI_COMMIT_BRANCH="unstable", CI_COMMIT_SHA=commit, **env))

    def commits(self):
        return [point["labels"]["commit"] for point in self.json("trend", "report.html")["points"]]

    def test_the_history_outlives_faults_and_pipelines_without_the_job(self):
        self.push("a")
        self.gitlab.add_pipeline("b", None, job="test")
        self.gitlab.refused = ("GET .*/report.html",)
        self.push("c")
        self.assertIsNone(self.gitlab.pipelines[-1]["report"])
        self.gitlab.refused, self.gitlab.failing = (), ["GET .*/pipelines$"]
        self.push("d")
        self.assertEqual(self.commits(), ["a", "d"])
        self.push("e", FLAMEREPORT_NEW_HISTORY="true")
        self.assertEqual(self.commits(), ["e"])

    def test_a_gate_is_off_only_without_a_report_of_the_base_commit_or_with_the_label(self):
        self.keep_or_compare(9000, "--fail-over", "3%")
        self.push("older")
        self.keep_or_compare(9000, "--fail-over", "3%")
        self.push(self.commit_of("unstable"))
        self.keep_or_compare(9000, "--fail-over", "3%", code=1)
        self.keep_or_compare(9000, "--fail-over=3%", CI_MERGE_REQUEST_LABELS="bug,accept-regression")
        self.gitlab.refused = ("GET .*/pipelines$",)
        self.keep_or_compare(5000, "--fail-over=3%", code=1)
        self.keep_or_compare(5000)

    def test_each_title_keeps_its_own_note_past_the_first_page(self):
        plain, titled = "<!-- flamereport -->\n\n", "<!-- flamereport -->\n<!-- flamereport title 1 -->\n\n"
        for _ in range(150):
            self.gitlab.add_note(plain + "A pasted copy", author=1)
        for summary in (titled + "old", plain + "old", plain + "a&b=+%", titled + "new"):
            self.post(summary)
        self.assertEqual([note["body"] for note in self.gitlab.notes[150:]], [titled + "new", plain + "a&b=+%"])

    def test_a_note_that_cannot_be_posted_fails_nothing(self):
        self.assertIn("FLAMEREPORT_TOKEN is not set", self.post("text", FLAMEREPORT_TOKEN=""))
        self.assertIn("the token was refused", self.post("text", FLAMEREPORT_TOKEN="wrong"))
        self.gitlab.refused = ("POST",)
        self.assertIn("GitLab refused it", self.post("text"))


class JenkinsTest(PipelineTest):
    RECORD, KEEP, COMPARE = range(3)

    def run_stages(self, name, *stages, code=0, **env):
        scripts = re.findall(r"(?s)sh '''(.*?)'''", (EXAMPLES / "jenkins" / name).read_text())
        for stage in stages:
            self.call("sh", "-ec", from_checkout(scripts[stage]), cwd=self.repository, code=code,
                      env={"CHANGE_TARGET": "unstable", "BUILD_URL": "https://jenkins.example/job/5/", **env})

    def read(self, name):
        return (self.repository / name).read_text()

    def test_both_commits_in_one_job_that_has_only_the_pull_requests_branch(self):
        self.need_perf()
        self.repository = self.clone("--single-branch")
        self.run_stages("bench.Jenkinsfile", 0, 1)
        self.assert_blames_checksum(self.read("summary.md"))

    def test_a_baseline_that_is_missing_and_then_kept(self):
        self.switch_to("unstable")
        self.run_stages("baseline.Jenkinsfile", self.RECORD, self.KEEP, GIT_COMMIT="a")
        baseline = self.read("report.html")
        self.switch_to("feature")
        self.run_stages("baseline.Jenkinsfile", self.RECORD, self.COMPARE, GATE="--fail-over 3%")
        self.assertIn("| With callees |", self.read("summary.md"))
        self.run_stages("baseline.Jenkinsfile", self.COMPARE, GATE="--fail-over 3%", UNAVAILABLE="true", code=1)
        self.write("repository/kept/report.html", baseline)
        self.run_stages("baseline.Jenkinsfile", self.COMPARE)
        self.assert_blames_checksum(self.read("summary.md"))
        (self.repository / "report.html").unlink()
        self.run_stages("baseline.Jenkinsfile", self.KEEP, UNAVAILABLE="true", code=1)
        self.assertFalse((self.repository / "report.html").exists())
        self.run_stages("baseline.Jenkinsfile", self.KEEP, GIT_COMMIT="b")
        self.assertEqual(len(self.json("trend", self.repository / "report.html")["points"]), 2)
