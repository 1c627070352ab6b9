"""shadergen.exe as a user runs it, beside a Linux build with the same shader toolchain."""

import os
import re
import shutil
import subprocess
import time
from itertools import takewhile
from pathlib import Path

from programs import ROOT, ProgramTest, glsl

WINDOWS_BUILD = Path(os.environ["SHADERGEN_WINDOWS_BUILD"])
PROGRAM = WINDOWS_BUILD / "bin/shadergen.exe"
STAND_IN = WINDOWS_BUILD / "bin/shadergen-glslc.exe"
CORPORA = [Path(line) for line in os.environ.get("SHADERGEN_CORPORA", "").splitlines()]
AWKWARD = "Mes dépôts 日本語"


def as_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and ".shadergen-cache" not in path.parts}


class WineTest(ProgramTest):
    def windows(self, *arguments, **options):
        return self.call("wine", PROGRAM, *arguments, **options)

    def copy(self, source, name):
        return Path(shutil.copytree(source, self.folder / name))


class SameBytes(WineTest):
    def expect_same_files(self, first, second):
        linux, windows = files_in(self.folder / first), files_in(self.folder / second)
        self.assertEqual(sorted(linux), sorted(windows))
        self.assertEqual([name for name in linux if linux[name] != windows[name]], [])
        modules = sum(name.endswith(".spv") for name in linux)
        self.assertGreater(modules, 0)
        print(f"\n{len(linux)} files are the same, {modules} of them modules", flush=True)

    def compare(self, inputs, *flags):
        """Linux reads them where they are. Windows reads a copy, by a drive and backslashes."""
        for name in ("linux", AWKWARD):
            shutil.rmtree(self.folder / name, ignore_errors=True)
        self.shadergen("build", *inputs, "-o", "linux", *flags)
        copies = [as_windows(self.copy(path, f"{AWKWARD}/{path.name}")) for path in inputs]
        self.windows("build", *copies, "-o", f"{AWKWARD}\\généré", *flags)
        self.expect_same_files("linux", f"{AWKWARD}/généré")

    def test_every_kind_of_output(self):
        for flags in (["--emit", "cpp,c,spv,json,source"],
                      ["--emit", "cpp,spv,json", "-g", "--embed-source", "--compress"],
                      ["--emit", "cpp,spv", "-O2", "--portable"],
                      ["--emit", "c,spv,msl,hlsl", "-Os", "--bin-file", "--only", "scale*"]):
            self.compare([ROOT / "tests/device/shaders"], *flags)

    def test_corpora(self):
        if not CORPORA:
            self.skipTest("no corpus was given")
        for corpus in CORPORA:
            self.compare([corpus], "--emit", "cpp,spv,json,source", *self.supported(corpus))

    def supported(self, corpus):
        """Flags that leave out what Debian's toolchain cannot compile."""
        everything = self.shadergen("list", corpus).stdout.split()
        names = set(everything)
        while True:
            self.write("supported", "\n".join(sorted(names)))
            probe = self.shadergen("build", corpus, "-o", corpus.name, "--only-file", "supported",
                                   status=None)
            if probe.returncode == 0:
                print(f"\n{len(names)} of the {len(everything)} kernels compile", end="")
                return ["--only-file", "supported"]
            notes = "".join(re.findall(r"note: in (?:\d+ )?variant.*\n", probe.stderr))
            failed = names & set(re.findall(r"\w+", notes))
            self.assertTrue(failed, probe.stderr)
            names -= failed

    def test_standard_output_has_no_carriage_returns(self):
        self.copy(ROOT / "examples/tutorial/shaders", "é")
        for command in ("list", "expand", "inspect"):
            printed = subprocess.check_output(["wine", PROGRAM, command, "é"], cwd=self.folder)
            self.assertEqual(printed.decode(), self.shadergen(command, "é").stdout)

    def test_carriage_returns_in_inputs_change_nothing(self):
        shaders = self.copy(ROOT / "examples/tutorial/shaders", "in")
        self.shadergen("build", "in", "-o", "linux", "--emit", "cpp,spv")
        for path in shaders.iterdir():
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        self.windows("build", "in", "-o", "windows", "--emit", "cpp,spv")
        self.expect_same_files("linux", "windows")


class Paths(WineTest):
    def test_longer_than_max_path(self):
        deep = "/".join([AWKWARD * 6] * 5)
        self.write(f"{deep}/in/h.h", "#define H 1")
        self.write(f"{deep}/in/k.comp", glsl("y[0] = H;", '#include "h.h"'))
        build = ("build", f"{deep}/in", "-o", f"{deep}/out", "--emit", "spv", "--explain")
        self.windows(*build)
        self.assertTrue((self.folder / deep / "out/spv/k.spv").exists())
        self.assertIn("nothing changed", self.windows(*build).stderr)

    def test_a_message_names_the_file_in_utf8(self):
        self.write(f"{AWKWARD}/k.comp", glsl("absent;"))
        self.assertIn(f"{AWKWARD}/k.comp:4:",
                      self.windows("build", f"{AWKWARD}\\k.comp", "-o", "out", status=1).stderr)

    def test_two_spellings_of_a_file_are_one_input(self):
        self.write("in/Scale.comp", glsl())
        self.assertEqual(self.windows("list", "in", "in\\scale.comp").stdout, "Scale\n")

    def test_an_output_may_not_be_named_like_a_device(self):
        self.write("s.yaml", "aux: {source: k.comp}")
        self.write("k.comp", glsl())
        self.assertIn("out/kernels/aux.hpp: error: Windows keeps this name",
                      self.windows("build", "s.yaml", "-o", "out", status=1).stderr)

    def test_ninja_follows_a_depfile_with_a_drive(self):
        (self.folder / "Z:").symlink_to("/")
        shader = self.write(f"{AWKWARD}/k.comp", glsl("y[0] = H;", '#include "sub\\h.h"'))
        header = self.write(f"{AWKWARD}/sub/h.h", "#define H 1")
        self.write("build.ninja", f"""rule kernels
  command = wine {PROGRAM} build '{as_windows(shader)}' -o out --stamp $out --depfile out/d
  depfile = out/d
build out/stamp: kernels
""")
        self.call("ninja")
        self.assertIn(f"  Z:{header}".replace(AWKWARD, AWKWARD.replace(" ", "\\ ")),
                      (self.folder / "out/d").read_text())
        self.assertIn("no work to do", self.call("ninja").stdout)
        time.sleep(0.05)
        header.write_text("#define H 2")
        self.assertNotIn("no work to do", self.call("ninja").stdout)

    def test_builds_share_a_folder_and_a_cache(self):
        self.write("k.comp", glsl("y[0] = N;"))
        command = ["wine", PROGRAM, "build", "k.comp", "-o", "out", "--emit", "cpp,spv"]
        builds = [subprocess.Popen([*command, f"-DN={n}"], cwd=self.folder) for n in range(4)]
        self.assertEqual([build.wait() for build in builds], [0] * 4)
        checks = [self.windows(*command[2:], f"-DN={n}", "--check", status=None) for n in range(4)]
        self.assertEqual(sorted(check.returncode for check in checks), [0, 1, 1, 1])


class Programs(WineTest):
    def test_the_stand_in_records_a_batch_files_calls(self):
        self.write(f"{AWKWARD}/k.comp", glsl("y[0] = N;"))
        calls = [f"@{as_windows(STAND_IN)} k.comp -DN={n} --target-env=vulkan1.1 -o .\\k{n}.spv"
                 for n in (1, 2)]
        self.write(f"{AWKWARD}/make.bat", "\r\n".join([*calls, "@exit 3"]))
        self.call("wine", STAND_IN, "--record", "r.calls", "--", "cmd", "/c", "make.bat",
                  cwd=AWKWARD, status=3)
        self.windows("build", f"{AWKWARD}/r.calls", "-o", AWKWARD, "--emit", "glslc")
        self.shadergen("build", f"{AWKWARD}/k.comp", "-DN=2", "-O0", "-o", "linux", "--emit", "spv")
        self.assertEqual((self.folder / AWKWARD / "k2.spv").read_bytes(),
                         (self.folder / "linux/spv/k.spv").read_bytes())

    def test_kernels_are_tested_on_a_device_and_on_the_sanitizer(self):
        shaders = self.copy(ROOT / "examples/tutorial/shaders", AWKWARD)
        for flags in ([], ["--sanitize"]):
            self.assertIn("7 passed", self.windows("test", AWKWARD, *flags).stdout)
        (shaders / "scale.glsl").write_text(
            (shaders / "scale.glsl").read_text().replace("i < count", "i + 1 < count"))
        self.assertIn(f'"{AWKWARD}"', self.windows("test", AWKWARD, status=1).stderr)

    def test_a_watch_runs_again_on_a_save(self):
        self.write("k.comp", glsl("first_slip;"))
        command = ["wine", PROGRAM, "run", "k.comp", "--groups", "1", "--bind", "y=zeros:f32:1",
                   "--watch"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, encoding="utf-8") as watch:
            try:
                for wanted, saved in (("first_slip", "y[0] = 1;"), ("first run", "second_slip;"),
                                      ("second_slip", "")):
                    run = takewhile(lambda line: "waiting for a change" not in line, watch.stdout)
                    self.assertIn(wanted, "".join(run))
                    self.write("saved", glsl(saved)).replace(self.folder / "k.comp")
            finally:
                watch.kill()

    def test_the_tutorial(self):
        app = self.copy(ROOT / "examples/tutorial", AWKWARD)
        self.call("cmake", "--install", WINDOWS_BUILD, "--prefix", "prefix")
        prefix = self.folder / "prefix"
        generator = self.write("shadergen", f'#!/bin/sh\nexec wine {prefix}/bin/shadergen.exe "$@"')
        generator.chmod(0o755)
        libraries = re.search(r"CMAKE_PREFIX_PATH:\w+=(.*)",
                              (WINDOWS_BUILD / "CMakeCache.txt").read_text())[1]
        self.call("cmake", "-S", app, "-B", app / "build", "-G", "Ninja",
                  "--toolchain", ROOT / "tests/platforms/toolchains/windows.cmake",
                  f"-DCMAKE_PREFIX_PATH={prefix};{libraries}",
                  f"-DSHADERGEN_EXECUTABLE={generator}")
        self.call("cmake", "--build", app / "build")
        self.assertEqual(self.call("wine", app / "build/tutorial.exe").stdout.split(),
                         ["2.5", "4.5", "6.5"])
        self.assertIn("0 tests failed out of 2",
                      self.call("ctest", "--test-dir", app / "build").stdout)
        self.assertIn("no work to do", self.call("cmake", "--build", app / "build").stdout)
