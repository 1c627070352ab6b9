"""`--emit c` gives C, old C++ and Rust the kernels' bytes."""

import shutil

from programs import BUILD, ProgramTest, glsl

STRICT = ["-O2", "-Wall", "-Wextra", "-pedantic-errors", "-Werror", "-Iout"]
MAIN = """#include <stdio.h>
#include "kernels.h"
int main(void) {
  const kernels_kernel* kernel;
  uint64_t at;
  for (kernel = kernels_table; kernel->name; ++kernel) {
    if ((uintptr_t)kernel->data % 4 != 0 || kernel->stage != 0x20) return 1;
    printf("%s\\t", kernel->name);
    for (at = 0; at < kernel->length; ++at) printf("%02x", kernel->data[at]);
    printf("\\n");
  }
  --kernel;
  return kernel->data != z_data || kernel->length != z_len ||
         kernel + 1 != kernels_table + kernels_count;
}
"""
RUST = """extern "C" {
    static z_data: u8;
    static z_len: u64;
}
fn main() {
    let code = unsafe { std::slice::from_raw_parts(&z_data as *const u8, z_len as usize) };
    for byte in code { print!("{:02x}", byte); }
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.22)
project(consumer {language})
find_package(shadergen REQUIRED)
shadergen_has_extension(known GL_EXT_shader_16bit_storage)
shadergen_has_extension(unknown GL_EXT_absent)
if(NOT known OR unknown)
  message(FATAL_ERROR "wrong answers: ${{known}} ${{unknown}}")
endif()
add_custom_command(OUTPUT z.calls
  COMMAND shadergen::glslc --record z.calls --
          $<TARGET_FILE:shadergen::glslc> ${{CMAKE_SOURCE_DIR}}/in/small.comp -o z.spv)
shadergen_add_kernels(kernels SPECS ${{CMAKE_BINARY_DIR}}/z.calls EMIT c
                      SYMBOLS {{}}_data,{{}}_len OPTIONS --emit spv)
add_executable(app main.c)
set_source_files_properties(main.c PROPERTIES LANGUAGE {language})
target_link_libraries(app PRIVATE kernels)
shadergen_add_kernels(objects OBJECT NAME kernels SPECS in EMIT c
                      SYMBOLS {{}}_data,{{}}_len OPTIONS --emit spv)
add_library(engine STATIC $<TARGET_OBJECTS:objects>)
target_include_directories(engine PUBLIC $<TARGET_PROPERTY:objects,INTERFACE_INCLUDE_DIRECTORIES>)
add_executable(engine_app main.c)
target_link_libraries(engine_app PRIVATE engine)
"""


class EmitC(ProgramTest):
    def setUp(self):
        super().setUp()
        # Too long for one literal of MSVC's.
        self.write("in/large.comp", glsl("".join(f"y[{i}] += {i};" for i in range(600))))
        self.write("in/small.comp", glsl("y[0] = 1;"))
        self.write("in/s.yaml", "small: {variants: [z, '3 é-%s{}#$;']}")
        self.write("main.c", MAIN)

    def build(self, *flags, symbols="{}_data,{}_len", **options):
        return self.shadergen("build", "in", "-o", "out", "--emit", "c,spv", "--symbols", symbols,
                              *flags, **options)

    def expect_table(self, program, folder="out"):
        rows = sorted(f"{path.stem}\t{path.read_bytes().hex()}\n"
                      for path in (self.folder / folder).glob("spv/*"))
        self.assertEqual(self.call(self.folder / program).stdout, "".join(rows))

    def test_each_form_compiles_as_c99_and_as_cpp(self):
        for flags in ([], ["--portable"], ["--bin-file"]):
            self.build(*flags)
            for compiler in (["gcc", "-std=c99"], ["clang-19", "-std=c99"],
                             ["g++", "-xc++", "-std=c++98"], ["clang++-19", "-xc++", "-std=c++20"]):
                self.call(*compiler, *STRICT, "main.c", "out/kernels.c")
                self.expect_table("a.out")

    def test_a_shared_library_and_lto(self):
        self.build()
        self.call("gcc", *STRICT, "-shared", "-fPIC", "out/kernels.c", "-o", "libk.so")
        self.call("gcc", *STRICT, "main.c", self.folder / "libk.so", "-Wl,--fatal-warnings")
        self.expect_table("a.out")
        for compiler in (["gcc", "-flto"], ["clang-19", "-flto=thin", "-fuse-ld=lld"]):
            self.call(*compiler, *STRICT, "main.c", "out/kernels.c")
            self.expect_table("a.out")

    def test_rust(self):
        if not shutil.which("rustc"):
            self.skipTest("there is no rustc")
        self.build()
        self.write("main.rs", RUST)
        self.call("gcc", "-c", "-fPIC", "out/kernels.c")
        self.call("rustc", "main.rs", "-Clink-arg=kernels.o")
        self.assertEqual(self.call("./main").stdout,
                         (self.folder / "out/spv/z.spv").read_bytes().hex())

    def test_symbols_are_checked(self):
        for symbols in ("{}", "{}_a,{}_a", "a,b", "{}{},{}_b", "{}-a,{}_b", "{}_a,{}_b,{}_c"):
            self.assertIn("--symbols", self.build(symbols=symbols, status=2).stderr)
        self.shadergen("build", "in", "-o", "out", "--symbols", "{}_a,{}_b", status=2)
        self.assertIn("--compress", self.build("--compress", status=1).stderr)
        for names in ("a, a_n", "main", "uint64_t", "kernels_table"):
            self.write("in/s.yaml", f"small: {{variants: [{names}]}}")
            self.assertIn("which is taken", self.build(symbols="{},{}_n", status=1).stderr)

    def test_cmake_with_a_record(self):
        self.call("cmake", "--install", BUILD, "--prefix", "prefix")
        for language, generator in (("C", "Unix Makefiles"), ("CXX", "Ninja")):
            self.write("CMakeLists.txt", PROJECT.format(language=language))
            self.call("cmake", "-B", language, "-G", generator,
                      f"-DCMAKE_PREFIX_PATH={self.folder}/prefix")
            self.call("cmake", "--build", language, "--target", "engine_app")
            self.expect_table(f"{language}/engine_app", f"{language}/objects.shadergen")
            self.assertFalse((self.folder / language / "libobjects.a").exists())
            self.call("cmake", "--build", language)
            self.expect_table(f"{language}/app", f"{language}/kernels.shadergen")
            self.assertNotIn("Generating", self.call("cmake", "--build", language).stdout)
