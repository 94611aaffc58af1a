import fcntl
import pickle

import numpy as np
import pytest
from eval.cases import arithmetic, compression, formulas, movement  # noqa: F401
from eval.harness import GENERATORS, TESTS, run_oracle


@pytest.fixture(scope="session")
def pytorch_groups(tmp_path_factory, worker_id):
    """The cases that PyTorch makes, by the name of their generator. Workers share them."""
    folder = tmp_path_factory.getbasetemp()
    with open((folder if worker_id == "master" else folder.parent) / "layers", "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not file.seek(0, 2):
            file.write(run_oracle(TESTS / "eval" / "cases" / "layers.py"))
        file.seek(0)
        return pickle.load(file)


@pytest.fixture(scope="session")
def numpy_groups():
    with np.errstate(all="ignore"):
        return {name: list(make(np.random.default_rng(0))) for name, make in GENERATORS.items()}


@pytest.fixture
def groups(pytorch_groups, numpy_groups):
    return pytorch_groups | numpy_groups


@pytest.fixture
def group(request, numpy_groups):
    """The cases of the generator named. Only those of layers.py start PyTorch."""
    name = request.param
    return numpy_groups.get(name) or request.getfixturevalue("pytorch_groups")[name]
