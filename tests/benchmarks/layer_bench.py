"""Runs a sample of ggml's test-backend-ops with and without `shadergen sanitize`, and compares
their verdicts and times."""

import argparse
import csv
import math
import random
import re
import resource
import subprocess
import sys
import time
from collections import defaultdict

# Lavapipe takes from ten seconds to minutes to compile each of these kernels.
SLOW_TO_COMPILE = (
    r"=iq|fp4|^MUL_MAT_ID.type_a=q|"
    r"^FLASH_ATTN_EXT(?!.hsk=64,hsv=64,nh=4,nr23=.1,1.,kv=113,nb=[13],mask=1,"
    r"sinks=0,max_bias=0.0+,logit_softcap=0.0+,prec=f32,type_K=f16,type_V=f16)")


def rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in text.splitlines() if line.startswith('"')))


def size(case: str) -> int:
    """A rough measure, by which to leave out the cases that would take minutes on a CPU."""
    numbers = [int(word) for word in re.findall(r"(?<![\w.])\d+(?![\w.])", case)]
    return math.prod(sorted(numbers)[-3:])


def sample(program: list[str], seed: int, only: str, without: str, most: int) -> list[str]:
    """Of each op, up to `most` of the cases that the device supports."""
    listing = subprocess.run([*program, "support"], check=True, capture_output=True, text=True)
    by_op = defaultdict(list)
    for row in rows(listing.stdout):
        case = f"{row['op_name']}({row['op_params']})"
        if row["supported"] == "1" and re.match(only, case) and not re.search(without, case):
            by_op[row["op_name"]].append(case)
    chooser = random.Random(seed)
    chosen = []
    for cases in by_op.values():
        small = [case for case in cases if size(case) <= 1 << 18] or [min(cases, key=size)]
        chosen += chooser.sample(small, min(most, len(small)))
    print(f"{len(chosen)} cases of {len(by_op)} ops", flush=True)
    return chosen


def timed(label: str, command: list[str]) -> tuple[dict[tuple[str, str], str], str]:
    def cpu_time() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    wall, cpu = time.monotonic(), cpu_time()
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    verdicts = {(row["op_name"], row["op_params"]): row["error_message"]
                for row in rows(done.stdout)}
    print(f"{label}: {time.monotonic() - wall:.1f} s, {cpu_time() - cpu:.1f} s of CPU time, "
          f"{len(verdicts)} verdicts, {sum(map(bool, verdicts.values()))} failed", flush=True)
    return verdicts, done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shadergen")
    parser.add_argument("test_backend_ops")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", default="", help="a regular expression for a case's start")
    parser.add_argument("--without", default=SLOW_TO_COMPILE, help="one for cases to leave out")
    parser.add_argument("--per-op", type=int, default=3)
    options, flags = parser.parse_known_args()
    program = [options.test_backend_ops, "-b", "Vulkan0", "--output", "csv"]
    cases = sample(program, options.seed, options.cases, options.without, options.per_op)
    program += ["-o", ",".join(cases)]
    # First, so that the driver's cache of pipelines can only favour the other run.
    checked, report = timed("sanitized", [options.shadergen, "sanitize", *flags, "--", *program])
    alone, _ = timed("alone", program)
    print(report, end="")
    differing = sorted({case for case, _ in alone.items() ^ checked.items()})
    for case in differing:
        print("the verdicts differ:", *case)
    sys.exit(1 if differing or not alone else 0)


if __name__ == "__main__":
    main()
