"""Runs the ten reference kernels through `shadergen run` alone, and compares with NumPy.

Usage: reference_numpy.py SHADERGEN REFERENCE_FOLDER
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]
RANDOM = np.random.default_rng(1)


@dataclass
class Case:
    kernel: str
    threads: str
    inputs: dict[str, Array]
    output: str
    expected: Array  # in the output's type
    fields: dict[str, object] = field(default_factory=dict)


def floats(*shape: int) -> Array:
    return RANDOM.uniform(-1, 1, shape).astype(np.float32)


def windows(padded: Array, height: int, width: int) -> Array:
    """With a stride of 2, as [n, c, y, x, row, column]."""
    every: Array = sliding_window_view(padded.astype(np.float64), (1, 1, height, width))
    return every[:, :, ::2, ::2, 0, 0]


def convolutions() -> Iterator[Case]:
    x, weights, bias = floats(2, 3, 9, 7), floats(5, 3, 3, 2), floats(5)
    border = ((0, 0), (0, 0), (1, 1), (1, 1))

    def result(padded: Array) -> Array:
        y = np.einsum("ncyxij,ocij->noyx", windows(padded, 3, 2), weights)
        return np.asarray(y + bias[:, None, None], np.float32)

    sizes = {"batch": 2, "in_ch": 3, "out_ch": 5, "H": 9, "W": 7, "kH": 3, "kW": 2}
    sizes |= {"stride": 2, "pad": 1, "outH": 5, "outW": 4, "has_bias": 1}
    for circular, padded in enumerate((np.pad(x, border), np.pad(x, border, "wrap"))):
        inputs = {"x": x, "wt": weights, "bs": bias}
        yield Case(
            "conv2d_nchw", "200", inputs, "outp", result(padded), {**sizes, "circular": circular}
        )

    sizes = {"in_channels": 3, "out_channels": 5, "height": 9, "width": 7, "out_height": 5}
    sizes |= {"out_width": 4, "kernel_h": 3, "kernel_w": 2, "stride": 2, "pad": 1}
    inputs = {"input": x[0], "weight": weights, "bias": bias}
    expected = result(np.pad(x, border))[0]
    yield Case("conv2d_naive", "20,5", inputs, "output", expected, {**sizes, "WORKGROUP_SIZE": 8})


def as_texture(x: Array) -> Array:
    """From NCHW to [depth, height, width, 4], with four channels in a texel."""
    x = np.pad(x, ((0, 0), (0, -x.shape[1] % 4), (0, 0), (0, 0)))
    return x.reshape(-1, 4, *x.shape[2:]).transpose(0, 2, 3, 1)


def paddings() -> Iterator[Case]:
    fields: dict[str, object] = {"out_sizes": "6,7,11,2", "in_sizes": "5,4,6,2", "fill_value": 1.5}
    fields |= {"pad_left": 1, "pad_top": 2, "pad_front": 3, "local_size_x": 4}
    for name, dtype in (("float", "f4"), ("half", "f2")):
        x = floats(2, 6, 4, 5).astype(dtype)
        y = np.pad(x, ((0, 0), (3, 2), (2, 1), (1, 0)), constant_values=1.5)
        yield Case(
            f"pad_channel_{name}", "6,7,6", {"t_in": as_texture(x)}, "t_out", as_texture(y), fields
        )


def packings() -> Iterator[Case]:
    x = floats(6, 12, 4)
    blocks = np.pad(x, ((0, 2), (0, 0), (0, 0))).reshape(2, 4, 12, 4)
    for suffix, order in (("", (0, 2, 1, 3)), ("_transposed", (0, 2, 3, 1))):
        y = blocks.transpose(order).reshape(2, 48, 4)
        yield Case(
            f"pack_image4x4{suffix}", "24", {"uInBuffer": x}, "uOutput", y, {"size": "6,7,2,3"}
        )


def poolings() -> Iterator[Case]:
    for channels in (8, 3):
        x = floats(2, channels, 9, 7)
        taps = windows(np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)), constant_values=np.nan), 3, 3)
        for name, y in (("max", np.nanmax(taps, (4, 5))), ("avg", np.nanmean(taps, (4, 5)))):
            yield Case(f"pool_{name}_c{channels}", str(y.size), {"0": x}, "1", y.astype(np.float32))


def check(program: str, reference: str, case: Case, folder: Path) -> None:
    command = [program, "run", reference, "--kernel", case.kernel, "--threads", case.threads]
    poison = np.full_like(case.expected, 99)
    for name, array in {**case.inputs, case.output: poison}.items():
        np.save(folder / f"{name}.npy", array)
        command += ["--bind", f"{name}={folder / name}.npy"]
    for name, value in case.fields.items():
        command += ["--set", f"{name}={value}"]
    np.save(folder / "expected.npy", case.expected)
    command += ["--expect", f"{case.output}={folder / 'expected.npy'}", "--validate"]
    subprocess.run([*command, "--save", f"{case.output}={folder / 'saved.npy'}"], check=True)
    saved = np.load(folder / "saved.npy")
    assert (saved.dtype, saved.shape) == (case.expected.dtype, case.expected.shape)
    np.testing.assert_allclose(saved, case.expected, rtol=0, atol=1e-5)


def main() -> None:
    program, reference = sys.argv[1:]
    cases = [*convolutions(), *paddings(), *packings(), *poolings()]
    listed = subprocess.check_output([program, "list", reference], text=True).split()
    assert {case.kernel for case in cases} == set(listed)
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            check(program, reference, case, Path(folder))


if __name__ == "__main__":
    main()
