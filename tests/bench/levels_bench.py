"""Times kernels at -O1 and -O2. Each line of stdin is the arguments of a `shadergen run`."""

import re
import shlex
import subprocess
import sys


def median_time(shadergen: str, line: str, level: str) -> tuple[str, float]:
    printed = subprocess.run([shadergen, "run", *shlex.split(line), level], check=True,
                             capture_output=True, text=True).stdout
    found = re.search(r"(\S+): median ([\d.]+) (us|ms|s)", printed)
    if found is None:
        raise SystemExit(f"no time in: {printed}")
    return found[1], float(found[2]) * {"us": 1, "ms": 1e3, "s": 1e6}[found[3]]


def main() -> None:
    print("| kernel | -O1, us | -O2, us | ratio |")
    for line in sys.stdin:
        # In turn, and the best of each, so that a busy moment does not count against one level.
        runs = [median_time(sys.argv[1], line, level) for level in ("-O1", "-O2") * 3]
        (name, ours), (_, full) = min(runs[0::2]), min(runs[1::2])
        print(f"| {name} | {ours:.1f} | {full:.1f} | {ours / full:.2f} |", flush=True)


if __name__ == "__main__":
    main()
