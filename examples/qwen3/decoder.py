"""Runs the kernels. The host looks up embeddings, and keeps the KV cache."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import milgate
import numpy as np
from milgate.runtime import Device, Model
from numpy.typing import NDArray
from qwen3_kernels import EMBEDDINGS, WIDTHS, Config, Weights, build_head, build_layer

CHIPS = ("m1", "m2", "m3", "m4", "m5")
# Finite, since the ANE mishandles infinities.
MASKED = -30000


class Decoder:
    """Builds the kernels in `folder`, checks them for every chip, and loads them."""

    def __init__(
        self,
        config: Config,
        weights: Weights,
        folder: Path,
        context: int,
        device: Device | None = None,
    ) -> None:
        def load(program: milgate.Program) -> Model:
            milgate.assert_passes(program, target=CHIPS)
            return Model(program, device)

        self.config, self.context, self.length = config, context, 0
        self.layers = [
            load(build_layer(folder / f"layer_{index}", config, weights, index, context))
            for index in range(config.num_hidden_layers)
        ]
        self.head = load(build_head(folder / "head", config, weights))
        self.device = self.head.device
        self.embeddings = weights[EMBEDDINGS]
        shape = (len(self.layers), 1, config.num_key_value_heads, config.head_dim, context)
        self.keys, self.values = np.zeros(shape, np.float16), np.zeros(shape, np.float16)

    def feed(self, tokens: Sequence[int]) -> NDArray[np.float16]:
        """Appends tokens to the cache, and gives the logits of the next."""
        room = self.context - self.length
        if not 0 < len(tokens) <= room:
            raise ValueError(f"the context takes 1 to {room} more tokens, not {len(tokens)}")
        for first in range(0, len(tokens), WIDTHS["prefill"]):
            last = self._advance(tokens[first : first + WIDTHS["prefill"]])
        logits = np.concatenate([part.ravel() for part in self.head.run({"x": last}).values()])
        if not np.isfinite(logits).all():
            raise OverflowError("the model's activations overflow fp16")
        return logits

    def generate(self, prompt: Sequence[int]) -> Iterator[int]:
        """The likeliest token each time, until the context is full."""
        yield (token := int(self.feed(prompt).argmax()))
        while self.length < self.context:
            yield (token := int(self.feed([token]).argmax()))

    def _advance(self, tokens: Sequence[int]) -> NDArray[np.float16]:
        """Gives the hidden state of the last token. Zeros fill a prefill up, and are dropped."""
        count = len(tokens)
        function = "decode" if count == 1 else "prefill"
        x = np.zeros((1, self.config.hidden_size, 1, WIDTHS[function]), np.float16)
        x[0, :, 0, :count] = self.embeddings[list(tokens)].T
        positions = self._positions(WIDTHS[function])
        slots = np.s_[..., self.length : self.length + count]
        for layer, keys, values in zip(self.layers, self.keys, self.values, strict=True):
            out = layer.run({"x": x, "keys": keys, "values": values, **positions}, function)
            keys[slots], values[slots] = (
                out["new_keys"][..., :count],
                out["new_values"][..., :count],
            )
            x = out["y"]
        self.length += count
        return x[..., count - 1 : count]

    def _positions(self, width: int) -> dict[str, NDArray[np.float16]]:
        """The rotary tables and the mask for the next positions."""
        size = self.config.head_dim
        rates = self.config.rope_theta ** (-np.arange(0, size, 2) / size)
        angles = np.outer(np.tile(rates, 2), self.length + np.arange(width))
        cached = np.tile(np.arange(self.context) < self.length, (width, 1))
        mask = np.where(np.hstack([cached, np.tri(width, dtype=bool)]), 0, MASKED)
        tables = {"cos": np.cos(angles), "sin": np.sin(angles), "mask": mask}
        return {name: table[None, None].astype(np.float16) for name, table in tables.items()}
