"""Times each dialect and subcommand on 1 to 10,000 variants, and a corpus on 1 to all cores."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

GLSL = ("#version 450\nlayout(local_size_x = 64) in;\n"
        "layout(binding = 0) buffer Y { float y[]; };\nvoid main() {\n%s\n}\n")
WGSL = ("@group(0) @binding(0) var<storage, read_write> y: array<f32>;\n"
        "@compute @workgroup_size(64) fn main() {\n%s\n}\n")
DOLLAR = "$for i in range(8):\n  y[${i}] += y[${i + 1}] * ${N};"
BRACES = "{%% for i in range(%s8) %%}y[{{ i }}] += y[{{ i + 1 }}] * {{ N }};\n{%% endfor %%}"
TEMPLATES = {"dollar": ("k.glsl", GLSL % DOLLAR), "plain": ("k.glsl", GLSL % "y[0] = N;"),
             "jinja2": ("k.glsl", GLSL % (BRACES % "")),
             "tera": ("k.wgsl", WGSL % (BRACES % "end="))}
BUILD = ["build", "-o", "out"]
WORK = {"list": ["list"], "expand": ["expand"], "cold build": BUILD, "nothing changed": BUILD,
        "every emitter, warm": [*BUILD, "--emit", "cpp,spv,source,json,msl,hlsl"],
        "inspect, warm": ["inspect", "--cache-dir", "out/.shadergen-cache"]}


def measure(command: list[str], folder: str) -> str:
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return f"{time.perf_counter() - start:.3f} s, {usage.ru_maxrss // 1024} MB"


def by_variants(shadergen: str) -> None:
    print(f"| dialect | variants | {' | '.join(WORK)} |")
    for dialect, (name, text) in TEMPLATES.items():
        defines = ", defines: [N]" if dialect == "plain" else ""
        for count in (1, 1000, 10000):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, name).write_text(text)
                Path(folder, "k.yaml").write_text(
                    f"k: {{dialect: {dialect}, forall: {{N: [{{RANGE: [1, {count}]}}]}}{defines}}}")
                cells = [measure([shadergen, *words, "k.yaml"], folder) for words in WORK.values()]
            print(f"| {dialect}, {name[2:]} | {count} | {' | '.join(cells)} |", flush=True)


def by_cores(shadergen: str, corpus: Path) -> None:
    jobs = len(os.sched_getaffinity(0))
    while jobs > 0:
        with tempfile.TemporaryDirectory() as folder:
            cell = measure([shadergen, *BUILD, str(corpus.resolve()), f"-j{jobs}"], folder)
        print(f"| {jobs} | {cell} |", flush=True)
        jobs //= 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shadergen", type=Path, default="build/bin/shadergen")
    parser.add_argument("--corpus", type=Path, help="time this on each number of cores instead")
    arguments = parser.parse_args()
    if arguments.corpus:
        by_cores(str(arguments.shadergen.resolve()), arguments.corpus)
    else:
        by_variants(str(arguments.shadergen.resolve()))


if __name__ == "__main__":
    main()
