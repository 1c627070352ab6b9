"""Compares what RADV makes of kernels at the default level with what it makes of them at -O2.

Usage: statistics_bench.py SHADERGEN CHIP ARGUMENT...

The arguments go to `shadergen inspect`, and name the kernels.
"""

import re
import subprocess
import sys
from statistics import geometric_mean

Figures = dict[str, dict[str, float]]
COMPARED = ["Instructions", "Inverse Throughput", "VGPRs", "Subgroups per SIMD"]
NOTABLE = 1.1


def figures_at(level: str) -> Figures:
    program, chip, *arguments = sys.argv[1:]
    text = subprocess.run([program, "inspect", *arguments, level, "--stats", "--gpu", chip],
                          check=True, stdout=subprocess.PIPE, text=True).stdout
    kernels = {}
    for block in text.split("\n\n"):
        rows = re.findall(r"(?m)^    (\S+(?: \S+)*) +(\d+)  ", block.partition("  statistics")[2])
        if rows:
            kernels[block.split()[0]] = {name: float(value) for name, value in rows}
    return kernels


def main() -> None:
    default, optimised = figures_at("-Oauto"), figures_at("-O2")
    names = sorted(default.keys() & optimised.keys())
    print(f"| {len(names)} kernels | geometric mean | 10% more | 10% less | most | least |")
    print("|---|---|---|---|---|---|")
    for figure in COMPARED:
        ratios = {name: max(default[name][figure], 1) / max(optimised[name][figure], 1)
                  for name in names}
        most, least = (pick(ratios, key=ratios.__getitem__) for pick in (max, min))
        print(f"| {figure} | {geometric_mean(ratios.values()):.3f} "
              f"| {sum(ratio > NOTABLE for ratio in ratios.values())} "
              f"| {sum(ratio < 1 / NOTABLE for ratio in ratios.values())} "
              f"| {ratios[most]:.2f} {most} | {ratios[least]:.2f} {least} |")
    for level, kernels in (("the default level", default), ("-O2", optimised)):
        spilling = [name for name in names if kernels[name]["Scratch size"] > 0]
        print(f"\n{len(spilling)} use scratch memory at {level}: {' '.join(spilling[:8])}")


if __name__ == "__main__":
    main()
