"""Compiles the generator's own sources for other systems, with this machine's libraries' headers.

`./run test-platforms` installs the compilers. Nothing is linked, as the libraries are for Linux.
"""

import json
import os
import re
import shlex
from pathlib import Path

from programs import BUILD, ROOT, ProgramTest

HEADERS = {"cereal": "cereal", "cli11": "CLI", "fmt": "fmt", "glslang": "glslang",
           "json": "nlohmann", "mimalloc": "mimalloc.h", "shaderc": "shaderc",
           "spirv_cross": "spirv_cross", "spirv_tools": "spirv-tools", "xxhash": "xxhash.h",
           "yaml": "yaml-cpp", "zstd": "zstd.h", "VULKAN": "vulkan"}
NEIGHBOURS = {"VULKAN": ["vk_video"], "zstd": ["zstd_errors.h"]}
LIBRARIES = ["fmt", "glslang", "mimalloc", "shaderc", "spirv-cross-core", "spirv-cross-glsl",
             "spirv-cross-hlsl", "spirv-cross-msl", "SPIRV-Tools", "SPIRV-Tools-opt", "xxhash",
             "yaml-cpp", "zstd"]


class Generator(ProgramTest):
    def make_prefix(self, preferred):
        """One with no CMake packages, like the Vulkan SDK's, and with empty libraries."""
        cache = (BUILD / "CMakeCache.txt").read_text()
        for library in LIBRARIES:
            self.write(f"prefix/lib/lib{library}.a", "")
        (self.folder / "prefix/include").mkdir()
        for name, header in HEADERS.items():
            folder = Path(re.search(f"^SHADERGEN_{name}_INCLUDE_DIR:PATH=(.*)", cache, re.M)[1])
            if preferred and (preferred / header).exists():
                folder = preferred
            for entry in [header, *NEIGHBOURS.get(name, [])]:
                (self.folder / "prefix/include" / entry).symlink_to(folder / entry)

    def compile(self, platform, flags, preferred=None):
        """Gives the units' text, which names the files in them."""
        self.make_prefix(preferred)
        self.call("cmake", "-S", ROOT, "-B", "build", "-G", "Ninja",
                  "--toolchain", ROOT / f"tests/platforms/toolchains/{platform}.cmake",
                  f"-DCMAKE_FIND_ROOT_PATH={self.folder}/prefix", "-DCMAKE_PREFIX_PATH=/",
                  *(f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY"
                    for kind in ("INCLUDE", "LIBRARY", "PACKAGE")),
                  "-DSHADERGEN_BUILD_TOOL=ON", "-DSHADERGEN_BUILD_OPS=OFF", "-DSHADERGEN_WERROR=ON",
                  "-DSHADERGEN_MIMALLOC=ON", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_BUILD_TYPE=None")
        self.call("cmake", "-DLIST=source_list.txt", "-DOUTPUT=source_hash.hpp",
                  "-P", ROOT / "tool/cache/source_hash.cmake", cwd="build/tool/cache")
        commands = json.loads((self.folder / "build/compile_commands.json").read_text())
        units = [unit for unit in commands
                 if "/runtime/" not in unit["file"] and not unit["file"].endswith(".rc")]
        for unit in units:
            with self.subTest(unit["file"]):
                self.call(*shlex.split(unit["command"]), *flags, cwd="build")
        return "".join(Path(unit["file"]).read_text() for unit in units)

    def test_macos(self):
        # With these, libc++'s iterators are no pointers, as MSVC's are not. The other libraries are
        # the newest, as Homebrew's and vcpkg's are.
        flags = ["-D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_ARRAY",
                 "-D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_STRING_VIEW"]
        units = self.compile("macos", flags, Path(os.environ["SHADERGEN_NEWEST_HEADERS"]))
        self.assertIn("platform/posix/macos.cpp", units)
        self.assertIn("cli/main.cpp", units)

    def test_windows(self):
        # MSVC has none of the extensions that -Wpedantic names.
        units = self.compile("windows", ["-fsyntax-only", "-Wpedantic"])
        self.assertIn("platform/windows/process.cpp", units)
        self.assertIn("cli/main.cpp", units)
