"""The tutorial's project, copied out of the checkout."""

import re
import shutil

from programs import BUILD, ROOT, ProgramTest


class TutorialTest(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/tutorial", self.folder / "app")

    def install(self):
        """Gives a prefix that is not the one it was installed to."""
        self.call("cmake", "--install", BUILD, "--prefix", "installed")
        return (self.folder / "installed").rename(self.folder / "prefix")

    def rewrite(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        self.write(name, text.replace(old, new))

    def cmake(self, *arguments):
        self.call("cmake", "-S", "app", "-B", "build", "-G", "Ninja", *arguments)
        self.call("cmake", "--build", "build")

    def expect_run(self, program, amount=0.5):
        self.assertEqual([float(word) for word in self.call(self.folder / program).stdout.split()],
                         [2 + amount, 4 + amount, 6 + amount])

    def expect_nothing_from_the_checkout(self, prefix):
        libraries = self.call("ldd", prefix / "bin/shadergen").stdout
        for path in re.findall(r"=> (\S+)", libraries):
            self.assertRegex(path, f"^({re.escape(str(prefix))}|/lib|/usr/lib)")
        for path in [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]:
            self.assertNotIn(str(ROOT), path.read_text(), path)
