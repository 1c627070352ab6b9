#!/usr/bin/env python3
"""Times PyTorch on kernel_bench's workloads, and makes the tables and the chart of the docs."""

import argparse
import json
import statistics
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

Row = dict[str, Any]

RUNS = 11
RUN_MICROSECONDS = 2000
MOST_REPEATS = 100


def measure(torch: Any, work: Callable[[], object]) -> float:
    """As shadergen::measure does, with a CUDA graph in place of a recording."""

    def median_microseconds(repeats: int, runs: int) -> float:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(repeats):
                work()
        times: list[float] = []
        for _ in range(runs):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            # The first replay keeps the device busy while the timed one is launched.
            graph.replay()
            start.record()
            graph.replay()
            end.record()
            end.synchronize()
            times.append(start.elapsed_time(end) * 1000 / repeats)
        return statistics.median(times)

    for _ in range(3):
        work()
    repeats = int(RUN_MICROSECONDS / median_microseconds(1, 1))
    return median_microseconds(max(1, min(repeats, MOST_REPEATS)), RUNS)


def cudnn_time(torch: Any, conv: Any, x: Any) -> float:
    """The convolution alone, with no bias and with zero padding, in the faster layout."""
    return min(
        measure(torch, partial(torch.nn.functional.conv2d, x.contiguous(memory_format=layout),
                               conv.weight.contiguous(memory_format=layout), None, conv.stride,
                               conv.padding))
        for layout in (torch.contiguous_format, torch.channels_last)
    )


def torch_times(torch: Any, row: Row) -> dict[str, float]:
    functional = torch.nn.functional

    def tensor(shape: list[int]) -> Any:
        return torch.rand(shape, device="cuda") * 2 - 1

    if row["op"] == "conv":
        mode = "circular" if row["circular"] else "zeros"
        conv = torch.nn.Conv2d(row["input"][1], row["channels"], *row["window"], padding_mode=mode)
        x = tensor(row["input"])
        convolutions = {}
        for name, dtype in (("f32", torch.float32), ("f16", torch.float16)):
            conv.to("cuda", dtype)
            convolutions[f"torch_{name}"] = measure(torch, partial(conv, x.to(dtype)))
            convolutions[f"cudnn_{name}"] = cudnn_time(torch, conv, x.to(dtype))
        return convolutions
    source = tensor([row["bytes"] // 8])
    times = {"copy": measure(torch, partial(torch.empty_like(source).copy_, source))}
    if row["op"] == "image":
        return times
    x = tensor(row["input"])
    if row["op"] == "pad":
        work = partial(functional.pad, x, row["margins"], value=0.5)
    elif row["op"] == "max":
        work = partial(functional.max_pool2d, x, *row["window"])
    else:
        work = partial(functional.avg_pool2d, x, *row["window"], False, row["count_include_pad"])
    return times | {"torch_f32": measure(torch, work)}


def add_torch_times(rows: list[Row]) -> None:
    torch: Any = import_module("torch")
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    for row in rows:
        row |= torch_times(torch, row)
        row["torch"] = f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}"


CONV = ("conv",)
POOL_AND_PAD = ("max", "average", "pad")
IMAGE = ("image",)
# What is compared, on which ops, their column and ours.
COMPARISONS = [
    ("conv2d f32 against PyTorch's `Conv2d`, TF32 off", CONV, "torch_f32", "f32"),
    ("conv2d f32 against cuDNN alone, TF32 off", CONV, "cudnn_f32", "f32"),
    ("conv2d f16 against PyTorch's `Conv2d`", CONV, "torch_f16", "f16"),
    ("conv2d f16 against cuDNN alone", CONV, "cudnn_f16", "f16"),
    ("portable conv2d f32 against cuDNN alone, TF32 off", CONV, "cudnn_f32", "portable"),
    ("portable conv2d f32 against the naive kernel", CONV, "reference", "portable"),
    ("pooling and buffer pad against PyTorch", POOL_AND_PAD, "torch_f32", "f32"),
    ("pack and texture pad against a copy", IMAGE, "copy", "f32"),
    ("pack and texture pad against the naive kernels", IMAGE, "reference", "f32"),
]
CONV_COLUMNS = {
    "f32": "f32",
    "torch_f32": "PyTorch f32",
    "cudnn_f32": "cuDNN f32",
    "f16": "f16",
    "torch_f16": "PyTorch f16",
    "cudnn_f16": "cuDNN f16",
    "portable": "portable f32",
    "reference": "naive",
}
MEMORY_COLUMNS = {"f32": "f32", "torch_f32": "PyTorch", "reference": "naive", "copy": "copy"}


def table(header: list[str], lines: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *lines])


def summary(rows: list[Row]) -> str:
    def mean(ops: tuple[str, ...], theirs: str, ours: str, tuned: bool) -> str:
        chosen = [row for row in rows if row["op"] in ops and row["tuned"] == tuned]
        ratios = [row[theirs] / row[ours] for row in chosen if theirs in row]
        return f"{statistics.geometric_mean(ratios):.2f}×" if ratios else ""

    lines = [
        [name, *(mean(ops, theirs, ours, tuned) for tuned in (True, False))]
        for name, ops, theirs, ours in COMPARISONS
    ]
    return table(["speed, as a geometric mean", "tuned on", "not tuned on"], lines)


def label(row: Row) -> str:
    return f"{row['name']}{'' if row['tuned'] else ' *'}"


def times(rows: list[Row], columns: dict[str, str]) -> str:
    lines = [[label(row), *(f"{row[c]:,.1f}" if c in row else "" for c in columns)] for row in rows]
    return table(["microseconds", *columns.values()], lines)


def chart(rows: list[Row]) -> str:
    """An SVG with a pair of bars for each convolution."""
    left, top, pitch, width = 270, 56, 26, 420
    series = [("f32", "#1f6fb2"), ("f16", "#e08a1e")]
    most = int(max(row[f"cudnn_{name}"] / row[name] for row in rows for name, _ in series)) + 1
    unit = width / most
    bottom = top + pitch * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 40}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="20" font-size="14">conv2d: speed relative to cuDNN alone on an '
        f"{rows[0]['device']} (* not tuned on)</text>",
    ]
    for tick in range(most + 1):
        x = left + tick * unit
        stroke = "#333" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x:.0f} {top - 4}V{bottom}" stroke="{stroke}"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{tick}×</text>')
    for place, (name, colour) in enumerate(series):
        x = left + place * 60
        parts.append(f'<rect x="{x}" y="32" width="10" height="10" fill="{colour}"/>')
        parts.append(f'<text x="{x + 14}" y="41">{name}</text>')
        for line, row in enumerate(rows):
            length = row[f"cudnn_{name}"] / row[name] * unit
            y = top + line * pitch + place * 10
            parts.append(
                f'<rect x="{left}" y="{y}" width="{length:.0f}" height="9" fill="{colour}"/>'
            )
    for line, row in enumerate(rows):
        y = top + line * pitch + 14
        parts.append(f'<text x="{left - 8}" y="{y}" text-anchor="end">{label(row)}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="kernel_bench's output; gets PyTorch's times")
    parser.add_argument("--chart", type=Path, help="where to write the SVG")
    options = parser.parse_args()
    rows: list[Row] = [json.loads(line) for line in options.results.read_text().splitlines()]
    if "torch" not in rows[0]:
        add_torch_times(rows)
        options.results.write_text("".join(json.dumps(row) + "\n" for row in rows))
    convolutions = [row for row in rows if row["op"] in CONV]
    others = [row for row in rows if row["op"] not in CONV]
    # PyTorch copies some sizes more slowly than others; the card's bandwidth is the best of them.
    bandwidth = max(row["bytes"] / row["copy"] for row in others)
    for row in others:
        row["copy"] = row["bytes"] / bandwidth
    sections = [summary(rows), times(convolutions, CONV_COLUMNS), times(others, MEMORY_COLUMNS)]
    sys.stdout.write("\n".join([f"{rows[0]['device']}; {rows[0]['torch']}\n", *sections]))
    if options.chart:
        options.chart.write_text(chart(convolutions))


if __name__ == "__main__":
    main()
