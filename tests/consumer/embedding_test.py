"""A program gets its kernels' current bytes, however and wherever it is compiled and linked."""

import shutil

from programs import BUILD, ProgramTest, glsl

MAIN = """#include <cstdint>
#include <cstdio>
#include "kernels.base.hpp"
int main() {
  for (std::uint32_t word : kernels::library().kernels[0].spirv) std::printf("%u ", word);
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.22)
project(consumer CXX)
find_package(shadergen REQUIRED)
shadergen_add_kernels(kernels SPECS k.comp NO_RUNTIME OPTIONS --emit cpp,spv)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
"""


class Embedding(ProgramTest):
    def setUp(self):
        super().setUp()
        # Long enough to take several assembler statements.
        self.write("k.comp", glsl("".join(f"y[{i}] += {i};" for i in range(400))))
        self.write("main.cpp", MAIN)

    def build(self, *flags):
        self.shadergen("build", "k.comp", "-o", "out", "--emit", "cpp,spv", *flags)

    def expect_bytes(self, program, folder="out"):
        words = memoryview((self.folder / folder / "spv/k.spv").read_bytes()).cast("I")
        self.assertEqual([int(word) for word in self.call(self.folder / program).stdout.split()],
                         words.tolist())

    def test_a_compiler_with_no_assembler_needs_no_flag(self):
        self.build()
        # Like MSVC, it then defines neither __GNUC__ nor __clang__.
        self.call("c++", "-std=c++20", "-U__GNUC__", "-Wall", "-Wextra", "-Wconversion",
                  "-Wpedantic", "-Werror", "-S", "out/kernels.cpp")
        self.assertNotIn("#APP", (self.folder / "kernels.s").read_text())
        self.call("c++", "-std=c++20", "-Iout", "main.cpp", "kernels.s")
        self.expect_bytes("a.out")

    def test_d7_old_bytes_in_the_working_folder_are_not_taken(self):
        for body, flags in (("y[0] = 1;", []), ("y[0] = 2;", ["--bin-file"])):
            self.build(*flags)
            for old in self.folder.glob("out/*.bin"):
                shutil.copy(old, self.folder)
            self.write("k.comp", glsl(body))
            self.build(*flags)
            self.call("c++", "-std=c++20", "-Iout", "main.cpp", "out/kernels.cpp")
            self.expect_bytes("a.out")

    def test_d8_an_lto_archive_links_in_another_folder(self):
        self.build()
        self.write("elsewhere/empty", "")
        for compiler, archiver in ((["g++", "-flto", "-flto-partition=max"], "gcc-ar"),
                                   (["clang++-19", "-flto", "-fuse-ld=lld"], "llvm-ar-19"),
                                   (["clang++-19", "-flto=thin", "-fuse-ld=lld"], "llvm-ar-19")):
            self.call(*compiler[:2], "-std=c++20", "-O2", "-Wall", "-Wpedantic", "-Werror", "-Iout",
                      "-ffile-prefix-map=out=gone", "-c", "main.cpp", "out/kernels.cpp")
            self.call(archiver, "rcs", "kernels.a", "kernels.o")
            self.call(*compiler, "../main.o", "../kernels.a", cwd="elsewhere")
            self.expect_bytes("elsewhere/a.out")

    def test_d8_cmake_with_lto(self):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        self.write("CMakeLists.txt", PROJECT)
        for compiler, setting in (
                ("g++", "CMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"),
                ("clang++-19", "CMAKE_CXX_FLAGS=-flto=thin -fwhole-program-vtables -fuse-ld=lld")):
            self.call("cmake", "-B", compiler, "-G", "Ninja", f"-DCMAKE_CXX_COMPILER={compiler}",
                      f"-D{setting}", f"-DCMAKE_PREFIX_PATH={self.folder}/prefix")
            self.call("cmake", "--build", compiler)
            self.expect_bytes(f"{compiler}/app", f"{compiler}/kernels.shadergen")
