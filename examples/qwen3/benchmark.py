"""Times prefill and decoding at the sizes of Qwen3-0.6B, on random weights."""

from __future__ import annotations

import argparse
import math
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from decoder import Decoder
from numpy.typing import NDArray
from qwen3_kernels import EMBEDDINGS, Config, Weights

QWEN3_0_6B = Config(
    model_type="qwen3",
    num_hidden_layers=28,
    hidden_size=1024,
    num_attention_heads=16,
    num_key_value_heads=8,
    head_dim=128,
    rms_norm_eps=1e-6,
    rope_theta=1e6,
    tie_word_embeddings=True,
)
VOCABULARY = 151936
MATRICES = {
    "self_attn.q_proj": (2048, 1024),
    "self_attn.k_proj": (1024, 1024),
    "self_attn.v_proj": (1024, 1024),
    "self_attn.o_proj": (1024, 2048),
    "mlp.gate_proj": (3072, 1024),
    "mlp.up_proj": (3072, 1024),
    "mlp.down_proj": (1024, 3072),
}
GAINS = {
    "input_layernorm": 1024,
    "post_attention_layernorm": 1024,
    "self_attn.q_norm": 128,
    "self_attn.k_norm": 128,
}


def random_weights() -> Weights:
    """Layers share their arrays here, but each kernel gets a copy of its own."""
    noise = np.random.default_rng(0).normal(0, 0.02, 1_000_003).astype(np.float16)
    layer: dict[str, NDArray[np.float16]]
    layer = {name: np.resize(noise, shape) for name, shape in MATRICES.items()}
    layer |= {name: np.ones(size, np.float16) for name, size in GAINS.items()}
    return {
        EMBEDDINGS: np.resize(noise, (VOCABULARY, QWEN3_0_6B.hidden_size)),
        "model.norm.weight": layer["input_layernorm"],
        **{
            f"model.layers.{index}.{name}.weight": array
            for index in range(QWEN3_0_6B.num_hidden_layers)
            for name, array in layer.items()
        },
    }


@contextmanager
def timed(label: str, tokens: int = 0) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    rates = f"; {tokens / wall:.1f} tokens/s, or {tokens / cpu:.1f} by CPU time" if tokens else ""
    print(f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU time{rates}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--context", type=int, default=512)
    parser.add_argument("--device", choices=("ane", "cpu"))
    options = parser.parse_args()
    weights, prompt, steps = random_weights(), range(64), 32
    with tempfile.TemporaryDirectory(prefix="qwen3-") as folder:
        with timed("build, check and load"):
            decoder = Decoder(QWEN3_0_6B, weights, Path(folder), options.context, options.device)
        print(f"device {decoder.device}, context {decoder.context}")
        tokens = decoder.generate(prompt)
        with timed(f"prefill of {len(prompt)}", len(prompt)):
            next(tokens)
        with timed(f"{steps} decoding steps", steps):
            for _ in range(steps):
                next(tokens)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak memory: {math.ceil(peak / 2 ** (20 if sys.platform == 'darwin' else 10))} MiB")


if __name__ == "__main__":
    main()
