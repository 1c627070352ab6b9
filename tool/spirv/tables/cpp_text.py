"""How the generated C++ files are laid out."""

from collections.abc import Iterable
from pathlib import Path

COLUMNS = 100
ROOT = Path(__file__).resolve().parents[3]


def packed(items: Iterable[str], indent: str) -> list[str]:
    """The items, as many to a line as fit."""
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + 1 + len(item) <= COLUMNS:
            lines[-1] += " " + item
        else:
            lines.append(indent + item)
    return lines


def write_cpp(path: str, script: str, source: str, includes: list[str], namespace: str,
              body: list[str]) -> None:
    """Writes the file at `path` in the repository, and credits `source` in its banner."""
    lines = [f"// Made by tool/spirv/tables/{script}. Do not edit.",
             f"// From {source}, copyright The Khronos Group Inc., under the MIT licence.",
             "// clang-format off"]
    if path.endswith(".hpp"):
        lines += ["#pragma once", ""]
    lines += [f"#include {name}" for name in includes]
    lines += ["", f"namespace {namespace} {{", "", *body, f"}}  // namespace {namespace}", ""]
    (ROOT / path).write_text("\n".join(lines), encoding="utf-8", newline="\n")
