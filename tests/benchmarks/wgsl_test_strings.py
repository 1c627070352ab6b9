"""Writes the WGSL programs that C++ test files hold as string literals, one file each.

    wgsl_test_strings.py OUT_FOLDER TEST.cc...

A program is the first argument of a call or the whole of an initializer. Those that a test puts
together from pieces are left out.
"""

import re
import sys
from pathlib import Path

LITERAL = r'R"\((?:(?!\)").)*\)"|"(?:[^"\\\n]|\\.)*"'
PROGRAM = re.compile(
    rf"\b(?:(?:src|source)\s*=|(?:EXPECT|EXPECT_ERROR|EXPECT_SUCCESS|ExpectError|ExpectSuccess"
    rf"|parser|Run|RunTest)\()\s*((?:(?:{LITERAL})\s*)+)[;,)]",
    re.DOTALL,
)


def text_of(literal: str) -> str:
    if literal.startswith("R"):
        return literal[3:-2]
    return literal[1:-1].replace("\\n", "\n").replace('\\"', '"')


def main() -> None:
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for path in map(Path, sys.argv[2:]):
        code = path.read_text(encoding="utf-8")
        for found in PROGRAM.finditer(code):
            line = code.count("\n", 0, found.start()) + 1
            text = "".join(map(text_of, re.findall(LITERAL, found[1], re.DOTALL)))
            (out / f"{path.stem}_{line}.wgsl").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
