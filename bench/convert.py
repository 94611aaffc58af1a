"""Times `milgate weights convert` against the same conversion with safetensors in Python.

The input has the tensors of Qwen3-0.6B, with random values. Each contender is a process that reads
it from the page cache and writes a weight file, and all must write the same bytes. The time of a
Python contender leaves out starting the interpreter and importing; milgate's leaves out nothing.
"""

import argparse
import filecmp
import importlib
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

HIDDEN, INNER, QUERIES, KEYS, VOCABULARY, LAYERS = 1024, 3072, 2048, 1024, 151_936, 28
BLOCK, SENTINEL, FP16_CODE, VERSION = 64, 0xDEADBEEF, 1, 2
# PyTorch takes part once `./dev test --heavy` has installed it.
PYTHONS = {"numpy": Path(sys.executable), "torch": Path(sys.prefix, "torch", "bin", "python")}


def shapes(layers: int) -> Iterator[tuple[str, tuple[int, ...]]]:
    yield "embed_tokens", (VOCABULARY * layers // LAYERS, HIDDEN)
    for layer in range(layers):
        for name, shape in {
            "input_layernorm": (HIDDEN,),
            "q_proj": (QUERIES, HIDDEN),
            "k_proj": (KEYS, HIDDEN),
            "v_proj": (KEYS, HIDDEN),
            "o_proj": (HIDDEN, QUERIES),
            "post_attention_layernorm": (HIDDEN,),
            "gate_proj": (INNER, HIDDEN),
            "up_proj": (INNER, HIDDEN),
            "down_proj": (HIDDEN, INNER),
        }.items():
            yield f"layers.{layer}.{name}", shape


def teach_numpy_bf16() -> None:
    """Not at the top, since the Python that has PyTorch lacks this module."""
    importlib.import_module("ml_dtypes")


def make_input(path: Path, layers: int) -> None:
    teach_numpy_bf16()
    values = (np.random.default_rng(0).standard_normal(1 << 20) * 0.02).astype("bfloat16")
    tensors = {name: np.resize(values, shape) for name, shape in shapes(layers)}
    safetensors.numpy.save_file(tensors, path)


def start_clock(output: Path) -> float:
    """Frees the last run's pages only now: a virtual machine is slow to regain idle memory."""
    output.unlink(missing_ok=True)
    return time.perf_counter()


def convert_in_python(framework: str, source: Path, output: Path) -> None:
    """Prints the seconds that it took."""
    library = importlib.import_module(framework)
    if framework == "numpy":
        teach_numpy_bf16()
    narrow: Callable[[Any], Any] = {
        "numpy": lambda tensor: tensor.astype(library.float16),
        "torch": lambda tensor: tensor.to(library.float16).numpy(),
    }[framework]
    start = start_clock(output)
    with safetensors.safe_open(source, framework) as model, output.open("wb") as file:
        names = sorted(model.keys())
        file.write(struct.pack("<II56x", len(names), VERSION))
        for name in names:
            halves = narrow(model.get_tensor(name))
            file.write(bytes(-file.tell() % BLOCK))
            data = file.tell() + BLOCK
            file.write(struct.pack("<IIQQ40x", SENTINEL, FP16_CODE, halves.nbytes, data))
            file.write(halves.data)
    print(time.perf_counter() - start)


def run(milgate: str, contender: str, source: Path, output: Path) -> float:
    if contender != "milgate":
        command = [str(PYTHONS[contender]), __file__, "--as", contender, str(source), str(output)]
        return float(subprocess.check_output(command))
    command = [milgate, "weights", "convert", str(source), "--output", str(output)]
    start = start_clock(output)
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(milgate: str, folder: Path, layers: int, repeats: int) -> None:
    source = folder / "model.safetensors"
    make_input(source, layers)
    size = source.stat().st_size
    contenders = ["milgate", *(name for name, python in PYTHONS.items() if python.exists())]
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for name in contenders * repeats:  # in turns, so that a busy moment slows all alike
        times[name].append(run(milgate, name, source, folder / name))

    print(f"bf16 to fp16, {size / 1e6:,.0f} MB, best of {repeats}")
    print(f"{'':22}{'seconds':>8}{'MB/s':>8}{'time':>8}")
    for name in contenders:
        if not filecmp.cmp(folder / "milgate", folder / name, shallow=False):
            sys.exit(f"{name} and milgate wrote different files")
        best = min(times[name])
        label = name if name == "milgate" else f"safetensors + {name}"
        print(f"{label:22}{best:8.2f}{size / best / 1e6:8.0f}{best / min(times['milgate']):7.1f}x")


def main() -> None:
    if sys.argv[1:2] == ["--as"]:
        convert_in_python(sys.argv[2], Path(sys.argv[3]), Path(sys.argv[4]))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("milgate", help="the command to time")
    parser.add_argument("--layers", type=int, default=LAYERS, help="fewer make a smaller model")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(arguments.milgate, Path(folder), arguments.layers, arguments.repeats)


if __name__ == "__main__":
    main()
