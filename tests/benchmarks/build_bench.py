"""Times shadergen beside ExecuTorch's generator and glslc, on one corpus, in one run."""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str | Path]


def execute(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=cwd)


def seconds(action: Callable[[], object], runs: int = 1,
            prepare: Callable[[], object] = lambda: None) -> float:
    """The median over `runs`."""
    times = []
    for _ in range(runs):
        prepare()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def row(work: str, peer: float, ours: float, unit: str = "s") -> None:
    print(f"| {work} | {peer:.4g} {unit} | {ours:.3g} {unit} | {peer / ours:.1f}x |", flush=True)


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments = arguments
        self.folder = folder
        self.corpus = Path(shutil.copytree(arguments.corpus, folder / "corpus"))
        self.edits = 0

    def remove(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)

    def generate(self, command: Command, name: str) -> None:
        execute(*command, "-i", self.corpus, "-o", self.folder / name, "--optimize",
                "-t", self.folder / name / "cache", "-c", self.arguments.glslc)

    def peer(self) -> None:
        self.generate(list(shlex.split(self.arguments.generator)), "peer")

    def drop_in(self, *flags: str) -> None:
        self.generate([self.arguments.shadergen, "executorch", *flags], "drop")

    def build(self, *flags: str, source: Path | None = None) -> None:
        execute(self.arguments.shadergen, "build", source or self.corpus, "-o", self.folder / "out",
                "--cache-dir", self.folder / "cache", *flags)

    def compile(self, source: str) -> None:
        execute(*shlex.split(self.arguments.cxx), "-c", self.folder / source,
                "-I", (self.folder / source).parent, "-o", self.folder / "object.o")

    def edit(self) -> None:
        """Changes the code of one template, so that no cache can know it."""
        self.edits += 1
        path = self.corpus / self.arguments.edit
        text, _, rest = path.read_text().rpartition("}")
        path.write_text(f"{text}  if (gl_WorkGroupID.z == {self.edits}) memoryBarrier();\n}}{rest}")

    def batched_glslc(self, level: str) -> None:
        """One process a core, and one more for each other Vulkan version."""
        cores = len(os.sched_getaffinity(0))
        by_version: dict[int, list[Path]] = {}
        for module in sorted((self.folder / "peer").glob("*.spv")):
            with module.open("rb") as file:
                minor = {3: 1, 5: 2, 6: 3}[file.read(6)[5]]
            by_version.setdefault(minor, []).append(module.with_suffix(".glsl"))
        (self.folder / "glslc").mkdir(exist_ok=True)

        def run(minor: int, files: list[Path]) -> None:
            execute(self.arguments.glslc, "-c", level, "-fshader-stage=compute",
                    f"--target-env=vulkan1.{minor}", *files, cwd=self.folder / "glslc")

        with ThreadPoolExecutor(cores) as pool:
            jobs = [pool.submit(run, minor, files[part::parts])
                    for minor, files in sorted(by_version.items())
                    for parts in [cores if len(files) > 100 else 1] for part in range(parts)]
        for job in jobs:
            job.result()

    def modules(self, name: str) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in (self.folder / name).glob("*.spv")}

    def against_peers(self) -> None:
        print("| work | peer | shadergen | ratio |\n|---|---|---|---|")
        peer_cold = seconds(self.peer)
        peer_object = seconds(lambda: self.compile("peer/spv.cpp"))
        cold = seconds(self.build, 3, lambda: self.remove("out", "cache"))
        our_object = seconds(lambda: self.compile("out/kernels.cpp"), 5)
        row("cold, specs to object file", peer_cold + peer_object, cold + our_object)
        row("cold, against the generator", peer_cold, cold)
        glslc = seconds(lambda: self.batched_glslc("-O"), 3)
        row("cold, against batched `glslc -O`", glslc, cold)
        row("cold, against batched `glslc -O0`",
            seconds(lambda: self.batched_glslc("-O0"), 3), cold)
        row("cold at `-O2`, against batched `glslc -O`", glslc,
            seconds(lambda: self.build("-O2"), 3, lambda: self.remove("out", "cache")))
        self.build()
        row("cold, `shadergen executorch --optimize`", peer_cold,
            seconds(self.drop_in, 3, lambda: self.remove("drop")))
        if self.modules("drop") != self.modules("peer"):
            raise SystemExit("the drop-in's modules differ from the generator's")
        peer_idle = seconds(self.peer)
        row("nothing changed", peer_idle, seconds(self.build, 11))
        row("nothing changed, drop-in", peer_idle, seconds(self.drop_in, 11))
        row("empty output folder, warm cache", peer_cold,
            seconds(self.build, 5, lambda: self.remove("out")))
        peer_edit = seconds(self.peer, 1, self.edit) + peer_object
        row("one template edited, to object file", peer_edit,
            seconds(self.build, 5, self.edit) + our_object)
        row("the same with `--bin-file`, as under CMake", peer_edit,
            seconds(lambda: self.build("--bin-file"), 5, self.edit)
            + seconds(lambda: self.compile("out/kernels.cpp"), 5))
        row("the same, drop-in", peer_edit,
            seconds(self.drop_in, 3, self.edit) + seconds(lambda: self.compile("drop/spv.cpp")))
        row("the same, drop-in with `--incbin`", peer_edit,
            seconds(lambda: self.drop_in("--incbin"), 3, self.edit)
            + seconds(lambda: self.compile("drop/spv.cpp")))
        self.build("--compress", "--bin-file")
        row("embedded size with `--compress`", sum(map(len, self.modules("peer").values())) / 1e6,
            next((self.folder / "out").glob("*.bin")).stat().st_size / 1e6, "MB")
        one = self.arguments.shader
        row("one plain shader, cold, against `glslc -O`",
            seconds(lambda: execute(self.arguments.glslc, "-O", "--target-env=vulkan1.1", one,
                                    "-o", self.folder / "one.spv"), 21),
            seconds(lambda: self.build(source=one), 21, lambda: self.remove("out", "cache")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of ExecuTorch-style shaders and specs")
    parser.add_argument("--shadergen", type=Path, default="build/bin/shadergen")
    parser.add_argument("--generator", required=True, help="the command of gen_vulkan_spv.py")
    parser.add_argument("--glslc", required=True, help="of the shaderc that shadergen links")
    parser.add_argument("--cxx", required=True, help="a compiler, with the flags for spv.cpp")
    parser.add_argument("--edit", required=True, help="the template to edit, within the corpus")
    parser.add_argument("--shader", type=Path, required=True, help="one plain .comp file")
    with tempfile.TemporaryDirectory() as folder:
        Bench(parser.parse_args(), Path(folder)).against_peers()


if __name__ == "__main__":
    main()
