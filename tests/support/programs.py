"""What the tests that run whole programs share. CTest sets the environment."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SHADERGEN_BUILD_DIR", ROOT / "build"))
SHADERGEN = BUILD / "bin" / "shadergen"
STAND_IN = BUILD / "bin" / "shadergen-glslc"


def glsl(body="", prelude=""):
    return (f"#version 450\n{prelude}\n"
            f"layout(binding = 0) buffer Y {{ float y[]; }};\nvoid main() {{ {body} }}\n")


class ProgramTest(unittest.TestCase):
    """Each test has a scratch folder, in which its commands run."""

    maxDiff = None

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="shadergen-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def call(self, *command, status=0, env=None, cwd=".", **options):
        """Runs a command, and fails unless it exits with `status`. None takes any."""
        environment = {name: value for name, value in os.environ.items()
                       if name not in ("SHADERGEN_CACHE_DIR", "MAKEFLAGS")}
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        done = subprocess.run([str(word) for word in command], cwd=self.folder / cwd, check=False,
                              env=environment | (env or {}), encoding="utf-8", **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}\n{done.stderr}")
        return done

    def shadergen(self, *arguments, **options):
        return self.call(SHADERGEN, *arguments, **options)
