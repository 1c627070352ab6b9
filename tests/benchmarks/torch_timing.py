"""Times PyTorch as shadergen::measure times a recording."""

import statistics
from collections.abc import Callable
from importlib import import_module
from typing import Any

LAYOUTS = ("contiguous_format", "channels_last")
RUNS = 11
RUN_MICROSECONDS = 2000
MOST_REPEATS = 100


def load_torch() -> Any:
    torch: Any = import_module("torch")
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    return torch


def versions() -> str:
    torch = load_torch()
    return f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}"


def measure(work: Callable[[], object]) -> float:
    """The median microseconds of `work` in a CUDA graph."""
    torch = load_torch()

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
