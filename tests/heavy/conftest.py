"""Tests on stock models, which `./dev test --heavy` converts."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def stock_models(optimised):
    """Holds NAME.mlpackage, and in NAME/ its inputs and PyTorch's out.npy."""
    if "MILGATE_MODELS" in os.environ:
        return Path(os.environ["MILGATE_MODELS"]).resolve()
    if not (optimised.build / "models" / "minilm.done").exists():
        pytest.skip("`./dev test --heavy` converts the stock models; MILGATE_MODELS names them")
    return optimised.build / "models"
