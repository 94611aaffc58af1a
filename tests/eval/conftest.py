import fcntl
import pickle

import numpy as np
import pytest
from eval.cases import arithmetic, compression, formulas, movement  # noqa: F401
from eval.harness import GENERATORS, TESTS, run_oracle


@pytest.fixture(scope="session")
def groups(tmp_path_factory, worker_id):
    """All cases, by the name of their generator. Workers share those that PyTorch makes."""
    folder = tmp_path_factory.getbasetemp()
    with open((folder if worker_id == "master" else folder.parent) / "layers", "a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not file.seek(0, 2):
            file.write(run_oracle(TESTS / "eval" / "cases" / "layers.py"))
        file.seek(0)
        made = pickle.load(file)
    with np.errstate(all="ignore"):
        return made | {
            name: list(make(np.random.default_rng(0))) for name, make in GENERATORS.items()
        }
