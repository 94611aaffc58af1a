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


def program(*functions):
    return "program(1.3)\n{\n" + "".join(functions) + "}\n"


def program_of(*cases):
    """One function, in which the names of each case end in its number."""
    ports = ", ".join(port for i, case in enumerate(cases) for port in case.ports(str(i)))
    lines = "\n".join(line for i, case in enumerate(cases) for line in case.statements(str(i)))
    outputs = ", ".join(f"out{i}" for i in range(len(cases)))
    return program(f"func main<ios18>({ports}) {{\n{lines}\n}} -> ({outputs});\n")
