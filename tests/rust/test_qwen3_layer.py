"""The crate's example of a Qwen3 layer."""

from pathlib import Path

import numpy as np
import pytest
from eval.harness import run_oracle
from rust.cargo import example, run

pytestmark = pytest.mark.heavy

TOKENS = [5, 900, 17, 17, 9599, 0, 42]


def layer(*arguments):
    return np.loadtxt(run(example("qwen3_layer"), *arguments).stdout.splitlines())


def test_it_agrees_with_transformers(tmp_path, ane_lock):
    run_oracle(Path(__file__).with_name("qwen3_layer.py"), tmp_path, *TOKENS)
    expected = np.load(tmp_path / "y.npy")
    error = np.linalg.norm(layer(tmp_path, *TOKENS) - expected) / np.linalg.norm(expected)
    print(f"relative error: {error:.5f}")
    assert error < 5 * np.finfo(np.float16).eps
    assert "no token 9600" in run(example("qwen3_layer"), tmp_path, 9600, status=1).stderr


def test_it_needs_no_model(ane_lock):
    y = layer()
    assert y.shape == (4, 64)
    assert np.isfinite(y).all()
