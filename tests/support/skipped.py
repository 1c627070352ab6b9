"""Lists the tests that CTest skipped in whole or in part, with their reasons."""

import argparse
import re
import sys
from xml.etree import ElementTree

# As GoogleTest, unittest -v, `shadergen test` and shadergen_skipped_test print it.
REASON = re.compile(r"(?:: Skipped\n|\.\.\. skipped |^skipped [^:\n]*: |^Skipped: )(.*)", re.M)
# What lavapipe lacks, and what nothing installs. Any other reason means that a test has stopped.
EXCUSED = re.compile("BFloat16|pipelineExecutableInfo|rustc")


def skips_in(results):
    for case in ElementTree.parse(results).iter("testcase"):
        reasons = REASON.findall(case.findtext("system-out", ""))
        if not reasons and case.find("skipped") is not None:
            reasons = ["no reason was given"]
        for reason in dict.fromkeys(reasons):
            yield case.get("name"), re.sub(r"""^(['"])(.*)\1$""", r"\2", reason)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="from ctest --output-junit")
    parser.add_argument("--require-all", action="store_true",
                        help="fail for any reason but rustc or a feature that lavapipe lacks")
    arguments = parser.parse_args()
    skips = sorted(skips_in(arguments.results))
    if arguments.require_all:
        skips = [(test, reason) for test, reason in skips if not EXCUSED.search(reason)]
    for test, reason in skips:
        print(f"{test}: {reason}")
    if arguments.require_all and skips:
        sys.exit("These tests must run.")


if __name__ == "__main__":
    main()
