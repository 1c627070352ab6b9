#!/usr/bin/env python3
"""Runs the network that network_bench saved in PyTorch, and compares the results and the times."""

import argparse
import json
import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from torch_timing import LAYOUTS, load_torch, measure, versions

torch = load_torch()
# Of a result in f16 from that in f32, as a relative L2 difference.
MOST_ERROR = 5e-3


def read_halves(path: Path) -> Any:
    return torch.frombuffer(bytearray(path.read_bytes()), dtype=torch.float16).cuda()


def module_of(saved: dict[str, Any], values: Any, layout: str, fused: bool) -> tuple[Any, Any]:
    """The network and its input. `values` holds the input, then each layer's weights and bias."""
    taken = 0

    def take(shape: list[int]) -> Any:
        nonlocal taken
        taken += math.prod(shape)
        tensor = values[taken - math.prod(shape):taken].view(shape)
        return tensor.clone(memory_format=getattr(torch, layout if len(shape) == 4 else LAYOUTS[0]))

    def convolve(layer: dict[str, Any], x: Any, weights: Any, bias: Any, added: Any) -> Any:
        _, stride, padding = layer["window"]
        settings = ((stride,) * 2, (padding,) * 2, (1, 1), layer["groups"])
        if fused and layer["activation"] == "relu":
            if added is None:
                return torch.cudnn_convolution_relu(x, weights, bias, *settings)
            return torch.cudnn_convolution_add_relu(x, weights, added, 1, bias, *settings)
        y = torch.conv2d(x, weights, bias, *settings)
        if added is not None:
            y += added
        if layer["activation"] == "relu6":
            return y.clamp_(0, 6)
        return y.relu_() if layer["activation"] == "relu" else y

    layers = saved["layers"]
    last_use = {layer[key]: index for index, layer in enumerate(layers)
                for key in ("input", "residual") if key in layer}
    image = take(saved["input"])
    module = torch.nn.Module()
    module.parts = torch.nn.ModuleList(
        torch.nn.ParameterList(
            [take(layer["weights"]), take(layer["weights"][:1])] if "weights" in layer else [])
        for layer in layers).requires_grad_(False)

    def forward(self: Any, x: Any) -> Any:
        tensors = {0: x}
        for index, (layer, part) in enumerate(zip(layers, self.parts)):
            x = tensors[layer["input"]]
            if layer["op"] == "conv":
                x = convolve(layer, x, part[0], part[1], tensors.get(layer.get("residual", -1)))
            elif layer["op"] == "max":
                x = torch.nn.functional.max_pool2d(x, *layer["window"])
            else:
                x = torch.nn.functional.adaptive_avg_pool2d(x, 1)
            # Memory that is used again is likelier to be in the cache.
            tensors = {key: kept for key, kept in tensors.items() if last_use[key] > index}
            tensors[index + 1] = x
        return x

    # torch.compile makes constants of a module's parameters, and looks for `forward` in its class.
    module.__class__ = type("Network", (torch.nn.Module,), {"forward": forward})
    return module.eval(), image


def peers_of(saved: dict[str, Any], values: Any, mode: str) -> dict[str, Callable[[], Any]]:
    peers: dict[str, Callable[[], Any]] = {}
    for layout in LAYOUTS:
        for fused in (False, True):
            name = f"PyTorch, {layout}{', fused by cuDNN' if fused else ''}"
            peers[name] = partial(*module_of(saved, values, layout, fused))
    module, image = module_of(saved, values, "channels_last", False)
    options = {"freezing": True, "max_autotune": mode == "max-autotune"}
    compiled = torch.compile(module, fullgraph=True, dynamic=False, options=options)
    start = time.monotonic()
    compiled(image)
    print(f"torch.compile took {time.monotonic() - start:.0f} s to its first result")
    peers[f"torch.compile, {mode}"] = partial(compiled, image)
    return peers


def report(folder: Path, saved: dict[str, Any], values: Any,
           peers: dict[str, Callable[[], Any]]) -> None:
    torch.backends.cudnn.allow_tf32 = False
    module, image = module_of(saved, values.float(), LAYOUTS[0], False)
    expected = module(image).flatten()

    def show(name: str, microseconds: float, result: Any) -> float:
        error = float((result.flatten().float() - expected).norm() / expected.norm())
        print(f"| {name} | {microseconds:,.0f} | {error:.1e} |")
        return error

    print(f"{saved['name']} at batch {saved['input'][0]}; {saved['device']}; {versions()}")
    print("| | microseconds | error |\n|---|--:|--:|")
    errors = [show("shadergen, chained", saved["microseconds"], read_halves(folder / "output.bin")),
              show("shadergen, with barriers", saved["with_barriers"],
                   read_halves(folder / "output_with_barriers.bin"))]
    # The device's clock has dropped while the processor compiled.
    deadline = time.monotonic() + 0.5
    while time.monotonic() < deadline:
        module(image).sum().item()
    for name, work in peers.items():
        show(name, measure(work), work())
    if not all(error <= MOST_ERROR for error in errors):
        raise SystemExit("error: the results differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="that network_bench wrote")
    parser.add_argument("--compile", default="default", choices=["default", "max-autotune"])
    options = parser.parse_args()
    saved = json.loads((options.folder / "network.json").read_text())
    values = read_halves(options.folder / "values.bin")
    report(options.folder, saved, values, peers_of(saved, values, options.compile))


if __name__ == "__main__":
    main()
