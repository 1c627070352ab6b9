#!/usr/bin/env python3
"""Times PyTorch on kernel_bench's workloads, and makes the tables and the chart of the docs."""

import argparse
import json
import statistics
import sys
from functools import partial
from pathlib import Path
from typing import Any

from torch_timing import LAYOUTS, load_torch, measure, versions

Row = dict[str, Any]


def conv_times(torch: Any, row: Row, x: Any) -> dict[str, float]:
    conv = torch.nn.Conv2d(row["input"][1], row["channels"], *row["window"], groups=row["groups"])
    settings = (conv.stride, conv.padding, conv.dilation, conv.groups)

    def unfused(*tensors: Any) -> Any:
        return torch.conv2d(*tensors, *settings).relu_()

    times: dict[str, float] = {}
    for name, dtype in (("f16", torch.float16), ("f32", torch.float32), ("tf32", torch.float32)):
        torch.backends.cudnn.allow_tf32 = name == "tf32"
        bias = conv.bias.to("cuda", dtype)
        alone, with_relu = [], []
        for layout in LAYOUTS:
            pair = [tensor.to("cuda", dtype).contiguous(memory_format=getattr(torch, layout))
                    for tensor in (x, conv.weight)]
            if layout == "contiguous_format":
                times[f"torch_{name}"] = measure(partial(torch.conv2d, *pair, bias, *settings))
            alone.append(measure(partial(torch.conv2d, *pair, None, *settings)))
            with_relu += [measure(partial(unfused, *pair, bias)),
                          measure(partial(torch.cudnn_convolution_relu, *pair, bias, *settings))]
        times |= {f"cudnn_{name}": min(alone), f"cudnn_relu_{name}": min(with_relu)}
    return times


def torch_times(torch: Any, row: Row) -> dict[str, float]:
    functional = torch.nn.functional

    def tensor(shape: list[int]) -> Any:
        return torch.rand(shape, device="cuda") * 2 - 1

    source = tensor([row["elements"] // (4 if row["op"] == "conv" else 2)])  # f16 or f32
    times = {"copy": measure(partial(torch.empty_like(source).copy_, source))}
    if row["op"] == "image":
        return times
    x = tensor(row["input"])
    if row["op"] == "conv":
        return times | conv_times(torch, row, x)
    if row.get("channels_last"):
        x = x.contiguous(memory_format=torch.channels_last)
    if row["op"] == "pad":
        work = partial(functional.pad, x, row["margins"], value=0.5)
    elif row["op"] == "max":
        work = partial(functional.max_pool2d, x, *row["window"])
    else:
        work = partial(functional.avg_pool2d, x, *row["window"], False, row["count_include_pad"])
    return times | {"torch_f32": measure(work)}


def kind_of(row: Row) -> str:
    if row["op"] == "conv":
        return "dense" if row["groups"] == 1 else "grouped"
    return "image" if row["op"] == "image" else "buffer"


# Our column, theirs, and what they are.
CONV_COMPARISONS = [
    ("relu_f16", "cudnn_relu_f16", "NHWC f16 with bias and ReLU", "cuDNN, the same work"),
    ("relu_f16", "cudnn_f16", "", "cuDNN alone"),
    ("chained_f16", "cudnn_relu_f16", "the same, chained", "cuDNN, the same work"),
    ("any_input_f16", "cudnn_relu_f16", "the same, unchained and without `finite_input`",
     "cuDNN, the same work"),
    ("bound_f16", "cudnn_relu_f16", "the bound in f16", "cuDNN, the same work"),
    ("relu_f32", "cudnn_relu_f32", "NHWC f32 with bias and ReLU", "cuDNN, the same work"),
    ("relu_f32", "cudnn_relu_tf32", "", "cuDNN with TF32, the same work"),
    ("relu_f32", "cudnn_f32", "", "cuDNN alone"),
    ("relu_f32", "cudnn_tf32", "", "cuDNN alone with TF32"),
    ("chained_f32", "cudnn_relu_f32", "the same, chained", "cuDNN, the same work"),
    ("chained_f32", "cudnn_relu_tf32", "", "cuDNN with TF32, the same work"),
    ("bound_f32", "cudnn_relu_tf32", "the bound in f32", "cuDNN with TF32, the same work"),
    ("f16", "torch_f16", "NCHW f16 with bias", "PyTorch's `Conv2d`"),
    ("f32", "torch_f32", "NCHW f32 with bias", "PyTorch's `Conv2d`"),
    ("portable", "cudnn_f32", "the same, portable", "cuDNN alone"),
    ("portable", "reference", "", "the naive kernel"),
]
CONV_COLUMNS = {
    "relu_f16": "f16",
    "chained_f16": "chained",
    "bound_f16": "bound",
    "cudnn_relu_f16": "cuDNN",
    "cudnn_f16": "alone",
    "copy": "copy",
    "relu_f32": "f32",
    "chained_f32": "chained",
    "bound_f32": "bound",
    "cudnn_relu_f32": "cuDNN",
    "cudnn_relu_tf32": "with TF32",
    "f16": "NCHW f16",
    "f32": "NCHW f32",
    "portable": "portable",
}
MEMORY_COLUMNS = {"f32": "f32", "torch_f32": "PyTorch", "reference": "naive", "copy": "copy"}


def table(header: list[str], lines: list[list[str]], labels: int = 1) -> str:
    rule = ["---"] * labels + ["--:"] * (len(header) - labels)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *lines])


def summary(rows: list[Row]) -> str:
    def mean(kind: str, ours: str, theirs: str) -> str:
        ratios = [row[theirs] / row[ours] for row in rows
                  if kind_of(row) == kind and ours in row and theirs in row]
        return f"{statistics.geometric_mean(ratios):.2f}× ({min(ratios):.2f})" if ratios else ""

    lines = [[*names, *(mean(kind, ours, theirs) for kind in ("dense", "grouped"))]
             for ours, theirs, *names in CONV_COMPARISONS]
    return table(["conv2d", "against", "dense", "depthwise and grouped"], lines, labels=2)


def times(rows: list[Row], columns: dict[str, str]) -> str:
    lines = [[row["name"], *(f"{row[c]:,.1f}" if c in row else "" for c in columns)]
             for row in rows]
    return table(["microseconds", *columns.values()], lines)


def chart(rows: list[Row]) -> str:
    """An SVG with a pair of bars for each convolution."""

    def speed(row: Row, name: str) -> float:
        return float(row[f"cudnn_relu_{name.replace('f32', 'tf32')}"] / row[f"relu_{name}"])

    left, top, pitch, width = 290, 56, 26, 420
    series = [("f32", "#1f6fb2"), ("f16", "#e08a1e")]
    most = int(max(speed(row, name) for row in rows for name, _ in series)) + 1
    unit = width / most
    bottom = top + pitch * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + width + 40}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="20" font-size="14">conv2d with bias and ReLU: speed relative to cuDNN '
        "(f32 against TF32)</text>",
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
            length = speed(row, name) * unit
            y = top + line * pitch + place * 10
            parts.append(
                f'<rect x="{left}" y="{y}" width="{length:.0f}" height="9" fill="{colour}"/>'
            )
    for line, row in enumerate(rows):
        y = top + line * pitch + 14
        parts.append(f'<text x="{left - 8}" y="{y}" text-anchor="end">{row["name"]}</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="kernel_bench's output; gets PyTorch's times")
    parser.add_argument("--chart", type=Path, help="where to write the SVG")
    options = parser.parse_args()
    rows: list[Row] = [json.loads(line) for line in options.results.read_text().splitlines()]
    if "torch" not in rows[0]:
        torch = load_torch()
        for row in rows:
            row |= torch_times(torch, row) | {"torch": versions()}
        options.results.write_text("".join(json.dumps(row) + "\n" for row in rows))
    convolutions = [row for row in rows if row["op"] == "conv"]
    others = [row for row in rows if row["op"] != "conv"]
    # PyTorch copies some sizes more slowly than others; the card's bandwidth is the best of them.
    bandwidth = max(row["elements"] / row["copy"] for row in others)
    for row in others:
        row["copy"] = row["elements"] / bandwidth
    sections = [summary(rows), times(convolutions, CONV_COLUMNS), times(others, MEMORY_COLUMNS)]
    sys.stdout.write("\n".join([f"{rows[0]['device']}; {rows[0]['torch']}\n", *sections]))
    if options.chart:
        options.chart.write_text(chart(convolutions))


if __name__ == "__main__":
    main()
