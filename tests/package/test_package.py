"""Getting flamereport without this checkout: from what scripts/package made, and from a clone."""

import hashlib
import os
import re
import shutil

from harness import CAPTURE, VERSION, RecipeTest
from runner import Runner
from support import ENVIRONMENT, PROGRAM, ROOT

DIST = PROGRAM.parent / "dist"


class FreshMachineTest(RecipeTest):
    def setUp(self):
        super().setUp()
        self.env["PATH"] = os.pathsep.join(folder for folder in ENVIRONMENT["PATH"].split(os.pathsep)
                                           if not shutil.which("flamereport", path=folder))
        (self.tarball,) = DIST.glob("*.tar.gz")

    def assert_makes_a_report(self, program):
        self.call(program, CAPTURE, "-o", "report.html")
        self.assert_report("report.html", "fibonacci")


class PackageTest(FreshMachineTest):
    def unpack(self):
        (self.dir / "root").mkdir()
        self.call("tar", "-xzf", self.tarball, "--strip-components=1", "-C", "root")
        return self.dir / "root"

    def test_dpkg_installs_the_deb_on_a_system_with_no_other_package(self):
        (package,) = DIST.glob("*.deb")
        self.write("root/var/lib/dpkg/status", "")
        self.call("dpkg", f"--root={self.dir}/root", "--log=/dev/null", "--force-not-root,bad-path", "-i", package)
        self.assert_makes_a_report("root/usr/bin/flamereport")
        for path in ("man/man1/flamereport.1.gz", "zsh/vendor-completions/_flamereport", "flamereport/post-note",
                     "bash-completion/completions/flamereport", "doc/flamereport/THIRD-PARTY-NOTICES"):
            self.assertTrue((self.dir / "root/usr/share" / path).is_file(), path)

    def test_the_tarballs_program_names_no_loader_and_no_library(self):
        program = self.unpack() / "bin" / "flamereport"
        self.assertNotRegex(self.call("readelf", "--program-headers", "--dynamic", program).stdout, "INTERP|NEEDED")
        self.assert_makes_a_report(program)

    def test_it_runs_where_there_is_no_other_file(self):
        self.need_namespaces("--map-root-user")
        shutil.copy(CAPTURE, self.unpack() / "capture")
        self.call("unshare", "--map-root-user", "--root=root", "/bin/flamereport", "/capture", "-o", "/report.html")
        self.assert_report("root/report.html", "fibonacci")

    def test_every_linked_library_has_its_notice(self):
        notices = (self.unpack() / "share/doc/flamereport/THIRD-PARTY-NOTICES").read_text()
        self.assertLessEqual({"glibc", "elfutils", "libiberty", "zlib", "libzstd", "yajl", "cmark-gfm", "libdeflate", "libunistring",
                              "nettle", "xz-utils", "bzip2"}, set(re.findall(r"(?m)^(\S+)\n=+$", notices)))
        self.assertRegex(notices, r"GNU LESSER GENERAL PUBLIC LICENSE\s+Version 3")
        self.assertIn("no package", self.call(ROOT / "scripts" / "notices", self.write("own.a", ""), code=2).stdout)


class ActionInstallTest(FreshMachineTest):
    def run_action(self, content, code=0):
        runner = Runner(self)
        release = f"/tools/flamereport/releases/download/v{VERSION}"
        if content:
            checksum = hashlib.sha256(self.tarball.read_bytes()).hexdigest()
            runner.github.files = {f"{release}/{self.tarball.name}": content,
                                   f"{release}/SHA256SUMS": f"{checksum}  {self.tarball.name}\n".encode()}
        runner.run_action({"base": CAPTURE, "captures": CAPTURE}, code)
        return runner

    def test_it_uses_the_released_binary(self):
        runner = self.run_action(self.tarball.read_bytes())
        self.assertIn("No change", runner.summary)
        self.assertNotIn("built from source", runner.log)

    def test_it_refuses_a_damaged_one(self):
        self.assertIn("does not match its checksum", self.run_action(self.tarball.read_bytes()[:-1], code=2).log)

    def test_it_builds_from_source_when_there_is_none(self):
        runner = self.run_action(None)
        self.assertIn("built from source", runner.log)
        self.assertIn("No change", runner.summary)


class CloneTest(FreshMachineTest):
    def test_the_demo_and_the_installation_work_in_a_fresh_clone(self):
        self.call("git", "clone", "-q", "--depth=1", ROOT.as_uri(), "clone", env={"GIT_CONFIG_GLOBAL": self.trust()})
        self.call("clone/scripts/demo")
        self.assert_report("clone/report.html", "fibonacci")
        self.assertEqual(self.json("diff", "clone/diff.html")["verdict"], "regression")
        self.assertEqual(self.call("git", "-C", "clone", "status", "--porcelain").stdout, "")

        self.call("cmake", "--install", "clone/build", "--prefix", self.dir / "prefix")
        shutil.rmtree(self.dir / "clone")
        self.assert_makes_a_report("prefix/bin/flamereport")

    def trust(self):
        """In a container, the checkout often belongs to another user."""
        return self.write("gitconfig", "[safe]\ndirectory = *\n")
