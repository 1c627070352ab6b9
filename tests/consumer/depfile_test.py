"""Ninja and Make, alone and under CMake, rerun the generator exactly when they must."""

import os
import time

from programs import BUILD, SHADERGEN, ProgramTest, glsl

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(shadergen REQUIRED)
shadergen_add_kernels(first SPECS in INCLUDE_DIRS early late NO_RUNTIME)
shadergen_add_kernels(second SPECS in/k.yaml INCLUDE_DIRS late ONLY *_1 COMPRESS NO_RUNTIME)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE first second)
"""
MAIN = """#include <cstdio>
#include <first.hpp>
#include <second.hpp>
int main() {
  std::printf("%zu %zu", first::k::named("k_2").spirv().size(),
              second::library().ops[0].kernels.size());
}
"""
SMALL_PROJECT = """cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(shadergen REQUIRED)
shadergen_add_kernels(kernels SPECS in INCLUDE_DIRS lib OPTIONS --emit cpp,source NO_RUNTIME %s)
"""
# Saves a shader between the generator's end and the build system's look at the dates.
SAVING_GENERATOR = f"""#!/bin/sh
'{SHADERGEN}' "$@" || exit
if [ -e ../saved ]; then cat ../saved >../in/k.comp && rm ../saved; fi
"""


class RebuildTest(ProgramTest):
    def edit(self, name, text):
        # File dates tick coarsely.
        time.sleep(0.02)
        self.write(name, text)
        time.sleep(0.02)


class Rebuilds(RebuildTest):
    def check_path(self, tool, odd, settles=True):
        command = f"{SHADERGEN} build in -o out --stamp stamp --depfile stamp.d && echo RAN"
        self.write("build.ninja", f"rule r\n  command = {command}\n  description = r\n"
                                  "  depfile = stamp.d\nbuild stamp: r\n")
        self.write("Makefile", f"stamp:\n\t@{command}\n-include stamp.d\n")
        self.edit(f"in/{odd}/{odd}.h", "")
        self.edit(f"in/{odd}/k.comp", glsl("", f'#include "{odd}.h"'))
        self.assertIn("RAN", self.call(tool).stdout)
        self.assertEqual("RAN" not in self.call(tool).stdout, settles)
        self.edit(f"in/{odd}/{odd}.h", "// changed")
        self.assertIn("RAN", self.call(tool).stdout)
        os.remove(self.folder / f"in/{odd}/{odd}.h")
        self.edit(f"in/{odd}/k.comp", glsl())
        self.assertIn("RAN", self.call(tool).stdout)

    def test_ninja_and_make_read_odd_paths(self):
        for tool in ("ninja", "make"):
            self.check_path(tool, "a b#c$d:e é")

    def test_make_does_not_link_a_folder_from_a_source_of_its_name(self):
        self.check_path("make", "a")
        self.edit("in.cpp", "")
        self.assertNotIn("in.cpp", self.call("make").stdout)

    def test_a_path_with_no_escape_is_never_stale(self):
        self.check_path("ninja", "a=b;c|d", settles=False)
        self.check_path("make", "a=b;c|d")
        done = self.shadergen("build", "in", "-o", "a=b", "--depfile", "d", status=1)
        self.assertIn("target cannot hold '='", done.stderr)

    def check_cmake(self, generator, program):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        self.write("my é/CMakeLists.txt", PROJECT)
        self.write("my é/main.cpp", MAIN)
        self.write("my é/in/k.yaml", "k: {forall: {N: [1, 2]}}")
        self.write("my é/in/k.glsl", glsl("BODY;", '#define BODY\n$if N == 2:\n  #include "two.h"'))
        self.edit("my é/late/two.h", "")
        self.call("cmake", "-S", "my é", "-B", "b=é", "-G", generator,
                  f"-DCMAKE_PREFIX_PATH={self.folder}/prefix")

        def build():
            log = self.call("cmake", "--build", "b=é").stdout
            return log, self.call(self.folder / "b=é" / program).stdout

        _, first = build()
        self.assertRegex(first, r"^\d+ 1$")
        self.assertNotRegex(build()[0], "Generating|Building")

        self.edit("my é/late/two.h", "#undef BODY\n#define BODY y[0] = 1")
        log, edited = build()
        self.assertNotEqual(edited, first)
        self.assertIn("first.cpp.o", log)
        self.assertNotRegex(log, r"main\.cpp|second\.cpp")

        self.edit("my é/early/two.h", "")
        self.assertEqual(build()[1], first)

        self.edit("my é/in/k.yaml", "k: {forall: {N: [0, 1, 2]}}")
        log, renumbered = build()
        self.assertIn("main.cpp", log)
        self.assertEqual(renumbered, first)
        self.assertNotRegex(build()[0], "Generating|Building")

    def test_cmake_with_ninja(self):
        self.check_cmake("Ninja", "app")

    def test_cmake_with_make(self):
        self.check_cmake("Unix Makefiles", "app")

    def test_cmake_with_several_configurations(self):
        self.check_cmake("Ninja Multi-Config", "Debug/app")

    def test_ccache_sees_an_edit_to_a_shader(self):
        objects, preprocessed = set(), set()
        for body in ("y[0] = 1;", "y[0] = 2;"):
            self.write("k.comp", glsl(body))
            self.shadergen("build", "k.comp", "-o", "out", "--bin-file")
            self.call("ccache", "c++", "-c", "out/kernels.cpp", "-o", "k.o",
                      env={"CCACHE_DIR": f"{self.folder}/ccache", "CCACHE_SLOPPINESS": "incbin"})
            objects.add((self.folder / "k.o").read_bytes())
            # Older versions of ccache decline the file. The others, and sccache, go by this.
            preprocessed.add(self.call("c++", "-E", "out/kernels.cpp").stdout)
        self.assertEqual((len(objects), len(preprocessed)), (2, 2))

    def test_the_depfile_follows_new_empty_folders(self):
        self.write("in/k.comp", glsl("", "#include <h.h>"))
        self.write("late/h.h", "")
        words = ("build", "in", "-I", "early", "-I", "late", "-o", "out", "--depfile", "d")
        self.shadergen(*words)
        for folder in ("in/new", "early"):
            os.mkdir(self.folder / folder)
            self.shadergen(*words)
            self.assertIn(f"\n{folder}/.:\n", (self.folder / "d").read_text())


class UnderCMake(RebuildTest):
    def configure(self, generator, arguments=""):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        self.write("CMakeLists.txt", SMALL_PROJECT % arguments)
        self.write("generator", SAVING_GENERATOR).chmod(0o755)
        self.call("cmake", "-B", "b", "-G", generator, f"-DCMAKE_PREFIX_PATH={self.folder}/prefix",
                  f"-DSHADERGEN_EXECUTABLE={self.folder}/generator")

    def build(self, *arguments):
        """Builds, and checks that a second build has nothing to do."""
        self.call("cmake", "--build", "b", *arguments)
        self.assertNotRegex(self.call("cmake", "--build", "b", *arguments).stdout,
                            "Generating|Building|up to date")

    def check_changes(self, generator):
        out = self.folder / "b/kernels.shadergen"
        for name in ("old", "older", "new"):
            self.write(f"store/{name}/h.h", f"// {name}\n")
        self.write("lib/unused.h", "")
        self.write("links/unused.h", "")
        os.symlink("../store/new", self.folder / "links/current")
        os.symlink("../links/current/h.h", self.folder / "lib/h.h")
        self.write("in/other.comp", glsl("", "#include <h.h>"))
        self.write("in/removed.comp", glsl())
        self.edit("in/k.comp", glsl())
        self.configure(generator)
        self.build()

        with self.subTest("D6: a shader is saved while the generator runs"):
            self.edit("in/k.comp", glsl("y[0] = 1;"))
            self.write("saved", glsl("y[0] = 2;"))
            self.call("cmake", "--build", "b")
            self.build()
            self.assertIn("y[0] = 2;", (out / "source/k.glsl").read_text())
        with self.subTest("D6: a link is pointed at an older file"):
            os.remove(self.folder / "links/current")
            os.symlink("../store/old", self.folder / "links/current")
            self.build()
            self.assertEqual((out / "source/h.h").read_text(), "// old\n")
        with self.subTest("D6: an older file is moved over an include"):
            os.rename(self.folder / "store/older/h.h", self.folder / "store/old/h.h")
            self.build()
            self.assertEqual((out / "source/h.h").read_text(), "// older\n")
        with self.subTest("D9: an output is deleted"):
            for path in (out / "kernels/k.hpp", out / "kernels.cpp", *out.glob("*.bin")):
                path.unlink()
                self.build()
                self.assertTrue(path.exists(), path)
        with self.subTest("D9: a shader is removed"):
            os.remove(self.folder / "in/removed.comp")
            self.build()
            self.assertFalse((out / "kernels/removed.hpp").exists())

    def test_d6_d9_ninja(self):
        self.check_changes("Ninja")

    def test_d6_d9_make(self):
        self.check_changes("Unix Makefiles")

    def test_d6_d9_several_configurations(self):
        self.check_changes("Ninja Multi-Config")

    def test_d9_defines_differ_by_configuration(self):
        self.write("in/k.comp", glsl("y[${D}] = ${E};"))
        self.configure("Ninja Multi-Config",
                       "DEFINES $<$<CONFIG:Debug>:E=7> D=$<CONFIG:Debug> $<$<CONFIG:Release>:E=8>")
        for config, text in (("Debug", "y[1] = 7;"), ("Release", "y[0] = 8;")):
            self.build("--config", config)
            self.assertIn(text,
                          (self.folder / f"b/kernels.{config}.shadergen/source/k.glsl").read_text())
