"""Times our WGSL compiler, naga and Tint on the files named on stdin that naga takes.

    wgsl_speed.py WGSL_BENCH LIBWGPU_NATIVE FOLDER_OF_THE_WEBGPU_PACKAGE < PATHS

Each figure is the median over the files of each one's fastest of five runs. The peers are reached
through createShaderModule, so what that takes for an empty text is taken off their figures.
"""

import ctypes
import re
import statistics
import subprocess
import sys
import time
from ctypes import c_char_p, c_size_t, c_uint32, c_void_p
from pathlib import Path

RUNS = 5
# From webgpu.h and wgpu.h of wgpu-native 27.
SHADER_F16, SUBGROUP = 0x0A, 0x30021
SOURCE_WGSL = 2
FILTER_VALIDATION = 1
NO_ERROR = 1
SPONTANEOUS = 3

# A status, then an adapter, a device or an error's type.
Callback = ctypes.CFUNCTYPE(None, c_uint32, c_void_p)


class CallbackInfo(ctypes.Structure):
    _fields_ = (
        ("next", c_void_p),
        ("mode", c_uint32),
        ("callback", Callback),
        ("user", c_void_p * 2),
    )


class DeviceDescriptor(ctypes.Structure):
    _fields_ = (
        ("next_and_label", c_void_p * 3),
        ("feature_count", c_size_t),
        ("features", ctypes.POINTER(c_uint32)),
        ("rest", c_void_p * 16),
    )


class Source(ctypes.Structure):
    _fields_ = (("next", c_void_p), ("type", c_uint32), ("code", c_char_p), ("length", c_size_t))


class Naga:
    def __init__(self, library: str) -> None:
        self.api = ctypes.CDLL(library)
        self.api.wgpuCreateInstance.restype = c_void_p
        self.api.wgpuDeviceCreateShaderModule.restype = c_void_p
        instance = c_void_p(self.api.wgpuCreateInstance(None))
        adapter = self.answer("wgpuInstanceRequestAdapter", instance, None)
        wanted = DeviceDescriptor(feature_count=2, features=(c_uint32 * 2)(SHADER_F16, SUBGROUP))
        self.device = self.answer("wgpuAdapterRequestDevice", adapter, ctypes.byref(wanted))

    def answer(self, function: str, *arguments: object) -> c_void_p:
        """wgpu-native calls back before it returns."""
        answers: list[int] = []
        callback = Callback(lambda _status, value: answers.append(value))
        self.api[function](*arguments, CallbackInfo(mode=SPONTANEOUS, callback=callback))
        return c_void_p(answers[0])

    def milliseconds(self, code: bytes) -> float | None:
        """None for a text that naga refuses."""
        source = Source(type=SOURCE_WGSL, code=code, length=len(code))
        descriptor = (c_void_p * 3)(ctypes.addressof(source))
        self.api.wgpuDevicePushErrorScope(self.device, FILTER_VALIDATION)
        times = []
        for _ in range(RUNS):
            start = time.perf_counter()
            module = self.api.wgpuDeviceCreateShaderModule(self.device, descriptor)
            times.append(time.perf_counter() - start)
            self.api.wgpuShaderModuleRelease(c_void_p(module))
        error = self.answer("wgpuDevicePopErrorScope", self.device).value or 0
        return 1000 * min(times) if error & 0xFFFFFFFF == NO_ERROR else None


def figures(command: list[str], paths: list[str]) -> list[float]:
    output = subprocess.check_output(command, input="\n".join(paths) + "\n", text=True)
    return [float(number) for number in re.findall(r"([\d.]+) ms", output)]


def main() -> None:
    bench, library, webgpu = sys.argv[1:]
    naga = Naga(library)
    all_paths = sys.stdin.read().splitlines()
    taken = {p: t for p in all_paths if (t := naga.milliseconds(Path(p).read_bytes())) is not None}
    naga_ms = statistics.median(taken.values()) - (naga.milliseconds(b" ") or 0)
    dawn = str(Path(__file__).with_name("wgsl_dawn_verdicts.mjs"))
    tint_ms, tint_empty = figures(["node", dawn, webgpu, "time"], list(taken))
    tint_ms -= tint_empty
    check_ms, spirv_ms = figures([bench, "time"], list(taken))
    print(f"{len(taken)} of {len(all_paths)} files; naga {naga_ms:.3f} ms, Tint {tint_ms:.3f} ms")
    for what, ours in (("parse and check", check_ms), ("to SPIR-V", spirv_ms)):
        print(f"{what}: {ours:.3f} ms; naga {naga_ms / ours:.1f}x, Tint {tint_ms / ours:.1f}x")


if __name__ == "__main__":
    main()
