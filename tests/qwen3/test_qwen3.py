"""examples/qwen3 against transformers.

MILGATE_QWEN3 names another model for these tests: a folder, such as the real one, or `full` for
random weights at the real size.
"""

import fcntl
import json
import os
import subprocess
import sys
from argparse import ArgumentTypeError
from pathlib import Path

import huggingface_hub
import milgate
import numpy as np
import pytest
from ane.backend import ON_MAC
from eval.harness import TESTS, copy_module_with_standin, run_oracle
from safetensors.numpy import save_file

EXAMPLE = TESTS.parent / "examples" / "qwen3"
sys.path.append(str(EXAMPLE))

from benchmark import QWEN3_0_6B, random_weights  # noqa: E402
from decoder import CHIPS, Decoder  # noqa: E402
from generate import fetch_weights, readable  # noqa: E402
from qwen3_kernels import Config, build_head, build_layer  # noqa: E402

MODELS = os.environ.get("MILGATE_QWEN3", "tiny:tiny-llama").split(":")


@pytest.fixture(scope="session", params=MODELS)
def reference(request, tmp_path_factory, worker_id):
    """A model's folder, and what transformers computes from it in fp32. Workers share them."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared if worker_id == "master" else shared.parent
    out = shared / "qwen3" / f"{MODELS.index(request.param)}.npz"
    with open(shared / "qwen3.lock", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not out.exists():
            out.parent.mkdir(exist_ok=True)
            run_oracle(TESTS / "qwen3" / "reference.py", out.parent, *MODELS)
    found = dict(np.load(out))
    return found | {"folder": Path(found["folder"].item())}


def generate(*arguments, module=TESTS.parent / "bindings" / "python"):
    return subprocess.run(
        [sys.executable, EXAMPLE / "generate.py", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(module)},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.heavy
def test_logits_agree_over_prefill_and_cached_steps(reference, ane_lock, tmp_path):
    folder, tokens = reference["folder"], reference["tokens"].tolist()
    config = Config.read(folder / "config.json")
    decoder = Decoder(config, milgate.Checkpoint(folder), tmp_path, context=len(tokens))
    # The tiny model's prompt takes a whole prefill and part of a second, on a cache in use.
    prompt_length, errors = len(tokens) - len(reference["new"]), []
    for end in range(prompt_length, len(tokens) + 1):
        logits, expected = decoder.feed(tokens[decoder.length : end]), reference["logits"][end - 1]
        errors.append(abs(logits - expected).max() / abs(expected).max())
    print(f"largest error: {max(errors):.5f} of the largest logit, in {len(errors)} steps")
    assert len(errors) > 5
    assert max(errors) < 10 * np.finfo(np.float16).eps
    with pytest.raises(ValueError, match="the context takes"):
        decoder.feed([0])


@pytest.mark.heavy
def test_the_greedy_text_is_that_of_transformers(reference, ane_lock, tmp_path, optimised):
    flags = ["--model", reference["folder"], "--tokens", len(reference["new"]), "--context", 128]
    done = generate(reference["prompt"], *flags, "--kernels", tmp_path / "kept")
    assert done.stdout == f"{reference['text']}\n", done.stderr
    device = "Neural Engine" if milgate.runtime.has_ane() else "CPU evaluator"
    assert f"running on the {device}" in done.stderr
    assert {file["verdict"] for file in optimised.check(tmp_path / "kept")} == {"pass"}


@pytest.mark.skipif(ON_MAC, reason="needs the stand-in, which a Mac does without")
@pytest.mark.heavy
def test_the_kernels_go_to_an_ane_where_there_is_one(reference, tmp_path, optimised):
    """The stand-in compiles and loads them, but has too few ops to run them."""
    copy_module_with_standin(optimised, tmp_path)
    done = generate(reference["prompt"], "--model", reference["folder"], module=tmp_path)
    assert "running on the Neural Engine" in done.stderr


def test_kernels_of_the_real_size_have_no_ane_finding(tmp_path):
    weights = random_weights()
    layer = build_layer(tmp_path / "layer", QWEN3_0_6B, weights, 0, context=512)
    for program in (layer, build_head(tmp_path / "head", QWEN3_0_6B, weights)):
        for target in (None, *CHIPS):
            for release in (None, 15, 26, 27):
                result = program.check(target=target, os=release)
                assert result.verdict == "pass"
                assert [found for found in result.diagnostics if found.rule[:4] == "ane/"] == []


REAL_CONFIG = {**vars(QWEN3_0_6B), "model_type": "qwen3", "rope_scaling": None}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"model_type": "gemma"}, "describes gemma, not qwen3"),
        ({"hidden_act": "gelu"}, "asks for hidden_act"),
        ({"head_dim": None}, "lacks head_dim"),
        ({"rope_scaling": {"rope_type": "yarn"}}, "asks for rope_scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, "asks for rope_type"),
        ({"attention_bias": True}, "asks for attention_bias"),
    ],
)
def test_a_model_that_would_come_out_wrong_is_refused(tmp_path, change, reason):
    (tmp_path / "config.json").write_text(json.dumps(REAL_CONFIG))
    assert Config.read(tmp_path / "config.json") == QWEN3_0_6B
    (tmp_path / "config.json").write_text(json.dumps(REAL_CONFIG | change))
    with pytest.raises(ValueError, match=reason):
        Config.read(tmp_path / "config.json")


def test_a_model_in_shards_is_fetched_by_name(tmp_path, monkeypatch):
    def download(model, name):
        if name not in ("model.safetensors.index.json", *shards.values()):
            raise OSError("404")
        asked.add((model, name))
        return tmp_path / name

    shards, asked = {"a": "1.safetensors", "b": "2.safetensors"}, set()
    for tensor, name in shards.items():
        save_file({tensor: np.ones(2, np.float32)}, tmp_path / name)
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert list(fetch_weights("some/model")) == ["a", "b"]
    assert asked > {("some/model", name) for name in shards.values()}


@pytest.mark.parametrize("prompt", ["", os.fsdecode(b"\xff")], ids=["empty", "binary"])
def test_a_prompt_must_be_text(prompt):
    with pytest.raises(ArgumentTypeError, match="must be UTF-8, and not empty"):
        readable(prompt)


@pytest.mark.heavy
def test_a_mistake_is_one_line(reference, ane_lock):
    done = generate(reference["prompt"], "--model", reference["folder"], "--context", 4)
    assert done.returncode == 1
    assert done.stderr.startswith("error: the prompt has ")
