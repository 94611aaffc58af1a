"""`check --fix` on Hugging Face models, as coremltools converts them by default."""

import os
import subprocess
import sys

import numpy as np
import pytest
from heavy.test_stock_models import arguments
from model.packages import names, rebuilt, spec_of

MODELS = ["minilm", "resnet", "smollm", "t5", "whisper"]


def mend_command(folder, name, target, output, has_inputs):
    given = arguments(folder, name)
    flags = ["--target", target, "--fix", "--unsafe-fixes", "--output", output]
    return ["check", *(given if has_inputs else given[:1]), *flags]


@pytest.mark.parametrize("has_inputs", [True, False], ids=["inputs", "made-up"])
@pytest.mark.parametrize("target", ["m4", "m1"])
@pytest.mark.parametrize("name", MODELS)
def test_a_stock_model_is_mended(optimised, stock_models, tmp_path, name, target, has_inputs):
    original, *inputs = arguments(stock_models, name)
    mended = tmp_path / "mended.mlpackage"
    done = optimised(*mend_command(stock_models, name, target, mended, has_inputs), timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr

    before, after = spec_of(original).description, spec_of(mended).description
    outputs = names(after.output)
    assert after.input == before.input
    assert outputs == ["out"] or (target, outputs) == (
        "m1",
        [f"out_{i}" for i in range(len(outputs))],
    )
    assert optimised("check", mended, "--target", target, "--min-ane", "99").returncode == 0

    flags = ["--device", "sim", "--target", target, "--output", tmp_path]
    assert optimised("run", mended, *inputs, *flags, timeout=600).returncode == 0
    expected = np.load(stock_models / name / "out.npy")
    found = np.concatenate([np.load(tmp_path / f"{each}.npy") for each in outputs], axis=-1)
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected)

    if has_inputs:
        done = optimised(
            "verify", mended, *inputs, "--against", original, "--target", target, timeout=600
        )
        assert done.returncode == 0, done.stdout
        assert rebuilt(mended)[0].functions["main"].outputs


def test_mending_needs_less_memory_than_the_model(optimised, stock_models, tmp_path):
    words = mend_command(stock_models, "smollm", "m1", tmp_path / "out.mlpackage", True)
    # A process of its own, since a child of this one would start out with its memory.
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    printed = subprocess.check_output([sys.executable, "-c", measure, optimised.path, *words])
    peak = int(printed) * (1 if sys.platform == "darwin" else 1024)
    assert peak < sum(map(os.path.getsize, (stock_models / "smollm.mlpackage").rglob("*")))
