"""Times a project's own shader build beside the same build on shadergen, in one run.

Each command is a line for the shell, which goes from sources to object files.
"""

import argparse
import os
import subprocess
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # of the largest process


def measure(command: str, clean: str) -> Cost:
    subprocess.run(clean, shell=True, check=True, stdout=subprocess.DEVNULL)
    start = time.perf_counter()
    with subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"this failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
                usage.ru_maxrss * 1024 / 1e6)


def median(command: str, clean: str, runs: int) -> Cost:
    return sorted(measure(command, clean) for _ in range(runs))[runs // 2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", required=True, help="the project's own build, timed once")
    parser.add_argument("--ours", required=True, action="append", help="a build on shadergen")
    parser.add_argument("--clean", required=True, help="removes the outputs and cache of ours")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()

    print(f"The load was {os.getloadavg()[0]:.2f}.\n")
    print("| build | seconds | CPU seconds | most memory | ratio |\n|---|---|---|---|---|")
    peer = measure(arguments.peer, "true")

    def row(name: str, cost: Cost) -> None:
        print(f"| {name} | {cost.seconds:.4g} | {cost.cpu_seconds:.4g} | {cost.megabytes:.0f} MB "
              f"| {peer.seconds / cost.seconds:.1f}x |", flush=True)

    row("the peer", peer)
    for number, command in enumerate(arguments.ours, 1):
        row(f"ours {number}, cold", median(command, arguments.clean, arguments.runs))
        row(f"ours {number}, nothing changed", median(command, "true", arguments.runs))


if __name__ == "__main__":
    main()
