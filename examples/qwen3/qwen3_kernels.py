"""Qwen3 as MIL: a program for each layer, and one for the head.

Llama is the same but for the norms of queries and keys, so its small models serve too.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from milgate import Builder, Program, Value, nn
from numpy.typing import NDArray

Weights = Mapping[str, NDArray[np.float16]]

# The positions that each function of a layer takes at once.
WIDTHS = {"prefill": 32, "decode": 1}
# The vocabulary is wider than any axis on the ANE, so the head yields it in slices.
VOCABULARY_SLICE = 9496
EMBEDDINGS = "model.embed_tokens.weight"
# With any other value, these kernels would give wrong numbers.
PLAIN_SETTINGS = {
    "attention_bias": False,
    "hidden_act": "silu",
    "mlp_bias": False,
    "quantization_config": None,
    "rope_scaling": None,
    "rope_type": "default",
    "use_sliding_window": False,
}


@dataclass(frozen=True)
class Config:
    """What config.json says, by its own names."""

    model_type: str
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
        given = read_json(path)
        if given.get("model_type") not in ("qwen3", "llama"):
            raise ValueError(f"{path} describes {given.get('model_type')}, not qwen3 or llama")
        given |= given.get("rope_parameters") or {}
        for name, plain in PLAIN_SETTINGS.items():
            if given.get(name) not in (None, plain):
                raise ValueError(
                    f"{path} asks for {name} = {given[name]}, which this example lacks"
                )
        if given["model_type"] == "llama" and given.get("num_attention_heads"):
            given.setdefault(
                "head_dim", given.get("hidden_size", 0) // given["num_attention_heads"]
            )
        if missing := [field.name for field in fields(Config) if given.get(field.name) is None]:
            raise ValueError(f"{path} lacks {', '.join(missing)}")
        return Config(**{field.name: given[field.name] for field in fields(Config)})


def read_json(path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(path.read_bytes())}
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error


def build_layer(path: Path, config: Config, weights: Weights, index: int, context: int) -> Program:
    """The new positions attend to the cache and to each other. The host keeps the cache."""
    b = Builder(path)
    size, heads, groups = config.head_dim, config.num_attention_heads, config.num_key_value_heads

    @cache
    def w(part: str) -> Value:
        name = f"model.layers.{index}.{part}.weight"
        return b.weight(weights[name], name=name)

    def norm(x: Value, part: str, axis: int = 1) -> Value:
        return nn.rms_norm(x, w(part), axis=axis, epsilon=config.rms_norm_eps)

    for function, width in WIDTHS.items():
        b.function(function)
        x = b.input("x", (1, config.hidden_size, 1, width))
        cos, sin = (b.input(name, (1, 1, size, width)) for name in ("cos", "sin"))
        keys, values = (b.input(name, (1, groups, size, context)) for name in ("keys", "values"))
        mask = b.input("mask", (1, 1, width, context + width))

        h = norm(x, "input_layernorm")
        q = nn.split_heads(nn.linear(h, w("self_attn.q_proj")), heads)
        k = nn.split_heads(nn.linear(h, w("self_attn.k_proj")), groups)
        v = nn.split_heads(nn.linear(h, w("self_attn.v_proj")), groups)
        if config.model_type == "qwen3":
            q, k = norm(q, "self_attn.q_norm", axis=2), norm(k, "self_attn.k_norm", axis=2)
        q, k = nn.rotary(q, cos, sin), nn.rotary(k, cos, sin)
        h = nn.attention(q, b.concat([keys, k], axis=3), b.concat([values, v], axis=3), mask)
        x += nn.linear(nn.merge_heads(h), w("self_attn.o_proj"))

        h = norm(x, "post_attention_layernorm")
        x += nn.swiglu(h, w("mlp.gate_proj"), w("mlp.up_proj"), w("mlp.down_proj"))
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
