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


class Rebuilds(ProgramTest):
    def edit(self, name, text):
        # File dates tick coarsely.
        time.sleep(0.02)
        self.write(name, text)
        time.sleep(0.02)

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
            self.shadergen("build", "k.comp", "-o", "out")
            self.call("ccache", "c++", "-c", "out/kernels.cpp", "-o", "k.o",
                      env={"CCACHE_DIR": f"{self.folder}/ccache", "CCACHE_SLOPPINESS": "incbin"})
            objects.add((self.folder / "k.o").read_bytes())
            # Older versions of ccache decline the file. The others, and sccache, go by this.
            preprocessed.add(self.call("c++", "-E", "out/kernels.cpp").stdout)
        self.assertEqual((len(objects), len(preprocessed)), (2, 2))
