"""Times kernels at each level. Each line of stdin is the arguments of a `shadergen run`."""

import re
import shlex
import subprocess
import sys

LEVELS = ("-O2", "-Oauto", "-O0", "-O1")


def median_time(shadergen: str, line: str, level: str) -> tuple[str, float]:
    printed = subprocess.run([shadergen, "run", *shlex.split(line), level, "--unchecked"],
                             check=True, capture_output=True, text=True).stdout
    found = re.search(r"(\S+): median ([\d.]+) (us|ms|s)", printed)
    if found is None:
        raise SystemExit(f"no time in: {printed}")
    return found[1], float(found[2]) * {"us": 1, "ms": 1e3, "s": 1e6}[found[3]]


def main() -> None:
    print(f"| kernel | {LEVELS[0]}, us | {' | '.join(LEVELS[1:])} |")
    for line in sys.stdin:
        # In turn, and the best of each, so that a busy moment does not count against one level.
        runs = [median_time(sys.argv[1], line, level) for level in LEVELS * 2]
        (name, full), *others = (min(runs[i::len(LEVELS)]) for i in range(len(LEVELS)))
        ratios = " | ".join(f"{time / full:.2f}" for _, time in others)
        print(f"| {name} | {full:.1f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
