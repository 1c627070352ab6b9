"""Projects that use an installed shadergen."""

import re
import time

from programs import ROOT
from tutorial import TutorialTest


class Installed(TutorialTest):
    def test_the_tutorial_shows_the_examples_files(self):
        shown = re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)^```",
                           (ROOT / "docs/tutorial.md").read_text(), re.M | re.S)
        self.assertEqual(len(shown), 5)
        for name, text in shown:
            self.assertEqual(text, (self.folder / "app" / name).read_text())

    def test_cmake(self):
        prefix = self.install()
        self.expect_nothing_from_the_checkout(prefix)
        self.cmake(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.expect_run("build/tutorial")
        self.assertRegex(self.call("ctest", "--test-dir", "build").stdout,
                         r"kernels.scale \.+ +Passed(.|\n)*kernels.shift \.+ +Passed")
        self.rewrite("app/shaders/scale.glsl", "i < count", "i + 1 < count")
        self.assertIn("1 tests failed out of 2",
                      self.call("ctest", "--test-dir", "build", status=8).stdout)
        self.write("app/shaders/kernels.yaml", "scale: [")
        self.assertIn("kernels.specs (Failed)",
                      self.call("ctest", "--test-dir", "build", status=8).stdout)

    def test_make(self):
        env = {"PKG_CONFIG_PATH": str(next(self.install().rglob("pkgconfig")))}
        self.call("make", "-j2", cwd="app", env=env)
        self.expect_run("app/tutorial")
        self.rewrite("app/shaders/kernels.yaml", "0.5", "0.25")
        time.sleep(0.02)
        self.assertNotIn("main.cpp", self.call("make", "-j2", cwd="app", env=env).stdout)
        self.expect_run("app/tutorial", 0.25)
