"""Times what a kernel author waits for: `run --watch`, a header's compile and a program's start.

Usage: workbench_bench.py SHADERGEN [FOLDER]

FOLDER holds many kernels; without it only the watch is timed. $CXX names the C++ compiler.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

CXX = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2"]
RUNTIME_HEADERS = Path(__file__).resolve().parents[2] / "runtime" / "include"
TEMPLATES = {
    "add.glsl": """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Y { float y[]; };
void main() { y[gl_GlobalInvocationID.x] += ${AMOUNT + 1}; }
""",
    "add.wgsl": """{% set n = AMOUNT %}
@group(0) @binding(0) var<storage, read_write> y: array<f32>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) { y[id.x] += {{ n + 1 }}; }
""",
}


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def time_watch(program: str, name: str) -> None:
    def save() -> None:
        # A new number each time, so that no cache, the driver's included, has the kernel.
        Path(name).write_text(TEMPLATES[name].replace("AMOUNT", str(time.time_ns() % 10**7)))

    def wait_for_result() -> None:
        assert watch.stdout is not None
        assert watch.stdout.readline().startswith("add: ")
        assert watch.stdout.readline().startswith("-- waiting")

    save()
    command = [program, "run", name, "--threads", "1024", "--bind", "y=zeros:f32:1024", "--watch"]
    times = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        try:
            wait_for_result()
            for turn in range(21):
                time.sleep(0.1 + turn * 0.001)
                start = time.perf_counter()
                save()
                wait_for_result()
                times.append((time.perf_counter() - start) * 1e3)
        finally:
            watch.terminate()
    print(f"from saving {name} to its result: median {median(times):.0f} ms, most {max(times):.0f}")


def time_header(what: str, *headers: str) -> None:
    Path("use.cpp").write_text("".join(f'#include "{header}"\n' for header in headers))
    command = [*CXX, "-c", "-Iall", f"-I{RUNTIME_HEADERS}", "use.cpp"]
    print(f"including {what}: {median(seconds_of(command) for _ in range(3)):.2f} s")


def time_library(program: str, folder: str) -> None:
    subprocess.run([program, "build", folder, "-o", "all", "--emit", "cpp,json"], check=True)
    ops = json.loads(Path("all/kernels.json").read_text())["ops"]
    names = [kernel["name"] for op in ops for kernel in op["kernels"]]
    subprocess.run([program, "build", folder, "-o", "one", "--only", names[-1]], check=True)

    largest = str(max(Path("all/kernels").glob("*.hpp"), key=lambda path: path.stat().st_size))
    time_header("the largest op's header", largest)
    time_header("that and the runtime's", largest, "shadergen/runtime.hpp")
    time_header(f"all {len(ops)} ops' headers", "kernels.hpp")

    Path("main.cpp").write_text(
        '#include "kernels.base.hpp"\n'
        f'int main() {{ return kernels::library().kernel("{names[-1]}").spirv[0] != 0x07230203; }}'
    )
    times: dict[str, list[float]] = {"one": [], "all": []}
    for name in times:
        sources = ["main.cpp", f"{name}/kernels.cpp"]
        subprocess.run([*CXX, f"-I{name}", *sources, "-o", f"{name}/main"], check=True)
    for _ in range(1000):
        for name, taken in times.items():
            taken.append(seconds_of([f"{name}/main"]) * 1e6)
    one, many = median(times["one"]), median(times["all"])
    print(f"start, look-up and exit: {one:.0f} us with one kernel, {many:.0f} with {len(names)}")


def main() -> None:
    program, *folders = (os.path.abspath(word) for word in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in TEMPLATES:
            time_watch(program, name)
        for folder in folders:
            time_library(program, folder)


if __name__ == "__main__":
    main()
