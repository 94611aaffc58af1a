import numpy as np
import pytest

pytest.register_assert_rewrite("fix.harness")


@pytest.fixture
def evaluate(optimised, tmp_path):
    """Runs a text on the CPU evaluator, and gives the outputs that are named."""

    def evaluate(text, inputs, *outputs, function="main"):
        (tmp_path / "k.mil").write_text(text)
        for name, array in inputs.items():
            np.save(tmp_path / f"{name}.npy", array.copy())
        ports = [f"--input={name}={name}.npy" for name in inputs]
        flags = ["--device=cpu", f"--function={function}", "--output=results"]
        done = optimised("run", "k.mil", *flags, *ports, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr + text[:3000]
        return [np.load(tmp_path / "results" / f"{name}.npy") for name in outputs]

    return evaluate
