"""Builds project/ with each of toolchains/, and runs what this machine can.

`./run test-platforms` installs the compilers.
"""

import os
import signal
from pathlib import Path

from programs import SHADERGEN, ProgramTest

HERE = Path(__file__).resolve().parent
TILED = "tiled 7230203 y@0 local_size_x=1 local_size_y=1 TILE=4 GAIN=3f800000 NEGATE=0\n"
TABLES = "layouts 7230203 params@0 lamps@1 narrow@2 seen@3\n" + 2 * TILED + "3\n"
APP = "k A=0.1 B=1000 C=-2.5e-30\ntiled: 'TILE' is i32, which cannot hold 1.5\n"


class RuntimeAndGeneratedCode(ProgramTest):
    def build(self, platform):
        # The folder that holds Vulkan's headers may also hold this machine's C library.
        (self.folder / "include").mkdir()
        for name in ("vulkan", "vk_video"):
            (self.folder / "include" / name).symlink_to(
                Path(os.environ["SHADERGEN_VULKAN_HEADERS"]) / name)
        self.call("cmake", "-S", HERE / "project", "-B", "build", "-G", "Ninja",
                  "--toolchain", HERE / f"toolchains/{platform}.cmake",
                  f"-DSHADERGEN_EXECUTABLE={SHADERGEN}",
                  f"-DSHADERGEN_VULKAN_INCLUDE_DIR={self.folder}/include")
        self.assertNotRegex((self.folder / "build/CMakeCache.txt").read_text(), "shaderc|SPIRV")
        self.call("cmake", "--build", "build")

    def expect_runs(self, *emulator):
        self.assertEqual(self.call(*emulator, "build/tables").stdout, TABLES)
        self.assertEqual(self.call(*emulator, "build/app").stdout, APP)

    def expect_texts(self, program, present, absent):
        """For a program that cannot run here."""
        contents = (self.folder / "build" / program).read_bytes()
        self.assertEqual([text for text in present + absent if text.encode() in contents], present)

    def test_aarch64(self):
        self.build("aarch64")
        self.expect_runs("qemu-aarch64")

    def test_i386(self):
        self.build("i386")
        self.expect_runs("qemu-i386")

    def test_libcxx16(self):
        self.build("libcxx16")
        self.expect_runs()
        self.assertEqual(self.call("build/app", "on a device").stdout, APP + "9 3 6 ")
        missed = self.call("build/tables", "scale_int", status=-signal.SIGABRT)
        self.assertIn("no kernel 'scale_int'; there are: scale_float", missed.stderr)

    def test_macos(self):
        self.build("macos")
        self.expect_texts(
            "app", ["libvulkan.1.dylib", "libMoltenVK.dylib", "MoltenVK.framework", "brew install"],
            ["libvulkan.so", "apt install"])
        # The system's own libc++ has no std::to_chars for floats before macOS 13.3.
        archive = "build/shadergen/runtime/libshadergen_runtime.a"
        self.assertNotRegex(self.call("llvm-nm-19", "-uC", archive).stdout, "(to|from)_chars")

    def test_windows(self):
        self.build("windows")
        self.expect_texts("app.exe", ["vulkan-1.dll"], ["libvulkan.so", "apt install"])
