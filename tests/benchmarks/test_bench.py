"""Times `shadergen test` against one `shadergen run` for each case, and as the cases grow.

Usage: test_bench.py SHADERGEN
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

SHADER = """#version 450
#extension GL_EXT_shader_16bit_storage : require
$T = "float" if DTYPE == "float" else "float16_t"
layout(local_size_x = ${THREADS}) in;
layout(binding = 0) readonly buffer X { ${T} x[]; };
layout(binding = 1) readonly buffer G { ${T} gain[]; };
layout(binding = 2) writeonly buffer Y { ${T} y[]; };
layout(push_constant) uniform P { uint COLS; };
void main() {
  const uint r = gl_GlobalInvocationID.y;
  for (uint k = 0; k < ${ITEMS}; ++k) {
    const uint c = gl_GlobalInvocationID.x * ${ITEMS} + k;
    if (c < COLS) y[r * COLS + c] = ${T}(float(x[r * COLS + c]) * float(gain[r]));
  }
}
"""
DTYPES = {"float": "f4", "half": "f2"}
THREADS, ITEMS, ROWS, COLUMNS = [16, 32, 64, 128], [1, 2, 4], 3, [1, 7, 63, 256, 1000]


def write_spec(columns: list[int]) -> None:
    test = {"cases": {"ROWS": ROWS, "COLS": columns}, "threads": ["ceil_div(COLS, ITEMS)", "ROWS"],
            "inputs": {"x": ["ROWS", "COLS"], "gain": "ROWS"}, "outputs": {"y": ["ROWS", "COLS"]},
            "expect": {"y[r, c]": "x[r, c] * gain[r]"}}
    axes = {"DTYPE": list(DTYPES), "THREADS": THREADS, "ITEMS": ITEMS}
    Path("scale.yaml").write_text(json.dumps({"scale": {"forall": axes, "test": test}}))


def run_commands(program: str) -> list[list[str]]:
    """It writes their files, which is not timed."""
    commands = []
    for name, dtype in DTYPES.items():
        for columns in COLUMNS:
            x = np.random.default_rng(1).uniform(-1, 1, (ROWS, columns)).astype(dtype)
            gain = x[:, 0]
            flags = ["--set", f"COLS={columns}"]
            for flag, key, array in (("--bind", "x", x), ("--bind", "gain", gain),
                                     ("--expect", "y", x * gain[:, None].astype("f8"))):
                np.save(f"{key}_{name}_{columns}.npy", array)
                flags += [flag, f"{key}={key}_{name}_{columns}.npy"]
            commands += [[program, "run", "scale.yaml", "--kernel", f"scale_{name}_{size}_{items}",
                          "--threads", f"{-(-columns // items)},{ROWS}", *flags]
                         for size in THREADS for items in ITEMS]
    return commands


def seconds_of(commands: list[list[str]]) -> float:
    start = time.perf_counter()
    for command in commands:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    suite = [[program, "test", "scale.yaml"]]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["XDG_CACHE_HOME"] = scratch  # for the driver's cache
        Path("scale.glsl").write_text(SHADER)
        write_spec(COLUMNS)
        runs = run_commands(program)
        print(f"the suite, with the driver's cache empty: {seconds_of(suite):.2f} s")
        together = median(seconds_of(suite) for _ in range(5))
        apart = min(seconds_of(runs) for _ in range(2))
        print(f"{len(runs)} cases: the suite {together:.2f} s, a run for each {apart:.2f} s, "
              f"{apart / together:.0f} times as long")
        for times in (10, 100):
            write_spec(COLUMNS * times)
            seconds = median(seconds_of(suite) for _ in range(3))
            cases = len(runs) * times
            print(f"{cases} cases: {seconds:.2f} s, "
                  f"{(seconds - together) / (cases - len(runs)) * 1e3:.2f} ms for each one more")


if __name__ == "__main__":
    main()
