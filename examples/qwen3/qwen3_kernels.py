"""Qwen3 as MIL: a program for each layer, and one for the head."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from milgate import Builder, Program, Value, nn
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[np.float16]]

# The positions that each function of a layer takes at once.
WIDTHS = {"prefill": 32, "decode": 1}
# The vocabulary is wider than any axis on the ANE, so the head yields it in slices.
VOCABULARY_SLICE = 9496
EMBEDDINGS = "model.embed_tokens.weight"


@dataclass(frozen=True)
class Config:
    """What config.json says, by its own names."""

    num_hidden_layers: int
    hidden_size: int
    num_attention_heads: int
    num_key_value_heads: int
    head_dim: int
    rms_norm_eps: float
    rope_theta: float
    tie_word_embeddings: bool

    @staticmethod
    def read(path: Path) -> Config:
        given = json.loads(path.read_text())
        if given.get("model_type") != "qwen3":
            raise ValueError(f"{path} describes {given.get('model_type')}, not qwen3")
        given |= given.get("rope_parameters") or {}
        given["rope_scaling"] = given.get("rope_scaling") or given.get("rope_type") not in (
            None,
            "default",
        )
        for name in ("rope_scaling", "attention_bias", "use_sliding_window", "quantization_config"):
            if given.get(name):
                raise ValueError(f"{path} asks for {name}, which this example lacks")
        if missing := [field.name for field in fields(Config) if field.name not in given]:
            raise ValueError(f"{path} lacks {', '.join(missing)}")
        return Config(**{field.name: given[field.name] for field in fields(Config)})


def build_layer(path: Path, config: Config, weights: Weights, index: int, context: int) -> Program:
    """The new positions attend to the cache and to each other. The host keeps the cache."""
    b = Builder(path)
    prefix = f"model.layers.{index}."
    w = {
        name.split(".")[-2]: b.weight(weights[name], name=name)
        for name in weights
        if name.startswith(prefix)
    }
    size, heads, groups = config.head_dim, config.num_attention_heads, config.num_key_value_heads

    def norm(x: Value, name: str, axis: int = 1) -> Value:
        return nn.rms_norm(x, w[name], axis=axis, epsilon=config.rms_norm_eps)

    for function, width in WIDTHS.items():
        b.function(function)
        x = b.input("x", (1, config.hidden_size, 1, width))
        cos, sin = (b.input(name, (1, 1, size, width)) for name in ("cos", "sin"))
        keys, values = (b.input(name, (1, groups, size, context)) for name in ("keys", "values"))
        mask = b.input("mask", (1, 1, width, context + width))

        h = norm(x, "input_layernorm")
        q = nn.split_heads(nn.linear(h, w["q_proj"]), heads)
        k = nn.split_heads(nn.linear(h, w["k_proj"]), groups)
        v = nn.split_heads(nn.linear(h, w["v_proj"]), groups)
        q = nn.rotary(norm(q, "q_norm", axis=2), cos, sin)
        k = nn.rotary(norm(k, "k_norm", axis=2), cos, sin)
        h = nn.attention(q, b.concat([keys, k], axis=3), b.concat([values, v], axis=3), mask)
        x += nn.linear(nn.merge_heads(h), w["o_proj"])

        h = norm(x, "post_attention_layernorm")
        x += nn.swiglu(h, w["gate_proj"], w["up_proj"], w["down_proj"])
        b.output(y=x, new_keys=k, new_values=v)
    return b.finish()


def build_head(path: Path, config: Config, weights: Weights) -> Program:
    """From one position to its logits."""
    b = Builder(path)
    x = b.input("x", (1, config.hidden_size, 1, 1))
    x = nn.rms_norm(x, weights["model.norm.weight"], epsilon=config.rms_norm_eps)
    matrix = weights[EMBEDDINGS if config.tie_word_embeddings else "lm_head.weight"]
    for first in range(0, len(matrix), VOCABULARY_SLICE):
        logits = nn.linear(x, b.weight(matrix[first : first + VOCABULARY_SLICE]))
        b.output(**{f"logits_{first}": logits.reshape(1, 1, 1, -1)})
    return b.finish()
