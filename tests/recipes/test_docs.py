"""The commands and links in README.md and docs/.

The ```sh blocks of a page are run, in order, in a directory that has the checkout's examples/ and tests/, and
stand-ins for the reader's programs, ./app and app.js. Of a ```console block, only flamereport's options are checked.
"""

import re
import shutil

from harness import EXAMPLES, WORKLOADS, RecipeTest
from support import PROGRAM, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *EXAMPLES.rglob("README.md")]
BLOCK = re.compile(r"(?ms)^( *)```(\w*)\n(.*?)^\1```$")


def blocks(page, *languages):
    return [text for _, language, text in BLOCK.findall(page.read_text()) if language in languages]


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))}


class DocsTest(RecipeTest):
    def make_desk(self, name):
        desk = self.dir / name
        (desk / "build").mkdir(parents=True)
        (desk / "build" / "flamereport").symlink_to(PROGRAM)
        for folder in ("examples", "tests"):
            (desk / folder).symlink_to(ROOT / folder)
        shutil.copy(WORKLOADS / "bench.js", desk / "app.js")
        self.call("cc", "-g", "-o", desk / "app", WORKLOADS / "bench.c")
        return desk

    def test_the_commands_run(self):
        scripts = {page: "".join(blocks(page, "sh", "bash", "shell")) for page in PAGES}
        self.assertTrue(scripts[ROOT / "docs" / "command.md"])
        for number, (page, script) in enumerate(scripts.items()):
            with self.subTest(page.name):
                if "perf record" in script:
                    self.need_perf()
                if script:
                    self.shell("set -x\n" + script, cwd=self.make_desk(str(number)))

    def test_commands_that_cannot_run_here_use_real_options(self):
        known = set(re.findall(r"--[a-z-]+", (ROOT / "docs" / "command.md").read_text()))
        for page in PAGES:
            text = "".join(blocks(page, "console")).replace("\\\n", " ")
            for arguments in re.findall(r"(?m)(?:^\$|\||&&) (?:\S*/)?flamereport ([^|&\n]*)", text):
                with self.subTest(page=page.name, arguments=arguments):
                    self.assertLessEqual(set(re.findall(r"(?<!\S)--[a-z-]+", arguments)), known)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", re.sub("`[^`\n]*`", "", prose(page))):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors(target))

    def test_the_option_reference_is_the_programs(self):
        page = ROOT / "docs" / "command.md"
        self.call(PROGRAM.parent / "manual", "markdown", page, "renewed.md")
        self.assertEqual(page.read_text(), (self.dir / "renewed.md").read_text(),
                         "run: cmake --build build --target update-docs")

    def test_the_library_page_shows_the_example_that_is_tested(self):
        self.assertEqual(blocks(ROOT / "docs" / "library.md", "c"), [(EXAMPLES / "library" / "compare.c").read_text()])
