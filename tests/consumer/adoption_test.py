"""Packages, other build systems and cross builds. `./run test-adoption` installs their tools."""

import os
import shutil

from programs import BUILD, ROOT
from tutorial import TutorialTest

AARCH64 = ROOT / "tests/platforms/toolchains/aarch64.cmake"
TABLES = """#include <iostream>
#include <kernels.hpp>
#include <shadergen/runtime.hpp>
int main(int argc, char**) {
  if (argc > 1) shadergen::Device{};  // so that the runtime is linked
  const auto kernel = kernels::scale::named("scale_half");
  std::cout << kernel.name() << ' ' << std::hex << kernel.spirv()[0];
}
"""
COMPILER = """#include <shadergen/compiler.hpp>
#include <shadergen/ops.hpp>
int main() { return shadergen::compile({.inputs = {"shaders"}}).kernel("shift").spirv().empty(); }
"""


class Packages(TutorialTest):
    def pack(self, generator, pattern):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", "packed")
        return next((self.folder / "packed").glob(pattern))

    def use(self, prefix):
        shutil.rmtree(self.folder / "packed")
        self.expect_nothing_from_the_checkout(prefix)
        self.expect_notices(prefix)
        self.cmake(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.expect_run("build/tutorial")

    def expect_notices(self, prefix):
        shared = {path.name.split(".")[0] for path in prefix.glob("lib*/**/shadergen/*.so.*")}
        self.assertTrue(shared)
        for name in [*shared, "cereal", "cli11", "fmt", "glslang", "libc", "nlohmann-json",
                     "shaderc", "spirv-cross", "spirv-tools", "vulkan-headers"]:
            files = (prefix / "share/doc/shadergen/licenses" / name).glob("*")
            self.assertRegex("".join(file.read_text() for file in files), "(?i)copyright", name)
        self.assertIn("TERMS AND CONDITIONS",
                      (prefix / "share/doc/shadergen/licenses/spirv-cross/Apache-2.0").read_text())

    def test_deb(self):
        self.call("dpkg-deb", "--extract", self.pack("DEB", "*.deb"), "root")
        self.use(self.folder / "root/usr")

    def test_tar(self):
        self.call("tar", "xf", self.pack("TGZ", "*.tar.gz"))
        self.use(next(self.folder.glob("shadergen-*")))

    def test_the_compiler_and_the_ops_as_libraries(self):
        self.rewrite("app/CMakeLists.txt", "REQUIRED", "REQUIRED COMPONENTS compiler ops")
        self.rewrite("app/CMakeLists.txt", "PRIVATE kernels",
                     "PRIVATE shadergen::compiler shadergen::ops")
        self.write("app/main.cpp", COMPILER)
        self.cmake(f"-DCMAKE_PREFIX_PATH={self.install()};{os.environ['SHADERGEN_PREFIX_PATH']}")
        self.call(self.folder / "build/tutorial", cwd="app")


class BuildSystems(TutorialTest):
    def test_meson(self):
        env = {"PKG_CONFIG_PATH": str(next(self.install().rglob("pkgconfig")))}
        self.call("meson", "setup", "build", "app", env=env)
        self.call("ninja", "-C", "build")
        self.expect_run("build/tutorial")
        self.rewrite("app/shaders/shift.wgsl", "+=", "-=")
        self.assertNotIn("main.cpp", self.call("ninja", "-C", "build").stdout)
        self.expect_run("build/tutorial", -0.5)

    def native_rules(self):
        """Bazel 4 would download repositories that only give other names to its built-in rules."""
        for language, rules in (("cc", "binary library toolchain toolchain_suite"),
                                ("java", "binary import library runtime toolchain")):
            self.write(f"rules_{language}/WORKSPACE", "")
            self.write(f"rules_{language}/{language}/BUILD", "")
            self.write(f"rules_{language}/{language}/defs.bzl", "".join(
                f"def {language}_{rule}(**given):\n    native.{language}_{rule}(**given)\n"
                for rule in rules.split()))
            yield f"--override_repository=rules_{language}={self.folder}/rules_{language}"

    def test_bazel_takes_another_checkouts_results_from_its_cache(self):
        self.install().rename(self.folder / "app/shadergen")
        shutil.copytree(self.folder / "app", self.folder / "other", symlinks=True)
        offline = ["--experimental_repository_disable_download", *self.native_rules()]
        for checkout in ("app", "other"):
            self.call("bazel", "--batch", f"--output_user_root={self.folder}/bazel", "build",
                      f"--disk_cache={self.folder}/cache", "--execution_log_json_file=log.json",
                      *offline, "//:tutorial", cwd=checkout)
            self.expect_run(f"{checkout}/bazel-bin/tutorial")
        log = (self.folder / "other/log.json").read_text()
        self.assertIn('"mnemonic": "Shadergen"', log)
        self.assertNotIn('"remoteCacheHit": false', log)


class FromSource(TutorialTest):
    def fetch_from_a_repository(self):
        names = self.call("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").stdout
        for name in filter(lambda name: (ROOT / name).exists(), names.splitlines()):
            (self.folder / "repo" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, self.folder / "repo" / name)
        for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "copy"]):
            self.call("git", "-c", "user.name=test", "-c", "user.email=", *words, cwd="repo")
        self.rewrite("app/CMakeLists.txt", "find_package(shadergen REQUIRED)", f"""
include(FetchContent)
FetchContent_Declare(shadergen GIT_REPOSITORY file://{self.folder}/repo GIT_TAG main)
FetchContent_MakeAvailable(shadergen)""")

    def cross_build(self, *arguments):
        self.write("app/main.cpp", TABLES)
        self.cmake(f"--toolchain={AARCH64}", *arguments)
        self.assertEqual(self.call("qemu-aarch64", "build/tutorial").stdout, "scale_half 7230203")

    def test_fetch_content(self):
        self.fetch_from_a_repository()
        self.cmake()
        self.expect_run("build/tutorial")

    def test_a_cross_build_makes_the_generator_for_the_host(self):
        self.fetch_from_a_repository()
        self.cross_build("-DSHADERGEN_EXECUTABLE=OFF",
                         "-DSHADERGEN_HOST_ARGS=-DCMAKE_BUILD_TYPE=None")

    def test_a_cross_build_uses_the_hosts_package(self):
        self.cross_build(f"-DCMAKE_PREFIX_PATH={self.install()}")
