"""The commands of the example pipelines, run as written on a repository with a planted regression."""

import re

import yaml

from harness import EXAMPLES, VERSION, RecipeTest
from hosts import TOKEN, GitLab
from runner import Runner
from support import ROOT


def from_checkout(script):
    """Takes the installed recipes from examples/."""
    return re.sub(r"/usr(?:/local)?/share/flamereport/(\S+)", lambda found: str(next(EXAMPLES.rglob(found[1]))), script)


class PipelineTest(RecipeTest):
    def setUp(self):
        super().setUp()
        self.repository = self.make_repository()

    def switch_to(self, branch):
        self.shell(f"git clean -qfdx && git checkout -q {branch}", cwd=self.repository)


class GitHubTest(PipelineTest):
    def test_both_commits_in_one_job(self):
        self.need_perf()
        runner = Runner(self, self.repository)
        runner.run_workflow(EXAMPLES / "github" / "alternate.yml")
        self.assert_blames_checksum(runner.github.comments[0]["body"])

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
                        CI_MERGE_REQUEST_IID="7", CI_MERGE_REQUEST_DIFF_BASE_SHA="unstable")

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
        self.run_job("alternate.yml")
        self.assert_blames_checksum(self.gitlab.notes[0]["body"])
        self.assertIn("/jobs/5/artifacts/file/diff.html)", self.gitlab.notes[0]["body"])

    def test_a_baseline_that_is_missing_and_then_kept(self):
        self.run_job("baseline.yml")
        self.assertIn("| Function | Self |", self.gitlab.notes[0]["body"])
        self.switch_to("unstable")
        self.gitlab.baseline = self.run_job("baseline.yml", CI_MERGE_REQUEST_IID="")
        self.switch_to("feature")
        self.run_job("baseline.yml")
        (note,) = self.gitlab.notes
        self.assert_blames_checksum(note["body"])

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
    def run_stages(self, name, stages=slice(None)):
        scripts = re.findall(r"(?s)sh '''(.*?)'''", (EXAMPLES / "jenkins" / name).read_text())
        for script in scripts[stages]:
            self.call("sh", "-ec", from_checkout(script), cwd=self.repository,
                      env={"CHANGE_TARGET": "unstable", "BUILD_URL": "https://jenkins.example/job/5/"})
        return (self.repository / "summary.md").read_text()

    def test_both_commits_in_one_job(self):
        self.need_perf()
        self.call("git", "update-ref", "refs/remotes/origin/unstable", "unstable", cwd=self.repository)
        self.assert_blames_checksum(self.run_stages("alternate.Jenkinsfile"))

    def test_a_baseline_that_is_missing_and_then_kept(self):
        self.switch_to("unstable")
        self.run_stages("baseline.Jenkinsfile", slice(1))
        baseline = (self.repository / "report.html").read_bytes()
        self.switch_to("feature")
        self.assertIn("| Function | Self |", self.run_stages("baseline.Jenkinsfile"))
        self.write("repository/baseline/report.html", baseline)
        self.assert_blames_checksum(self.run_stages("baseline.Jenkinsfile", slice(1, None)))
