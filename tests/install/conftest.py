import os
import subprocess

import pytest

BLOCKED = """program(1.3) {
    func main<ios18>(tensor<fp16, [4, 32]> x, tensor<int32, [1]> i, tensor<fp16, [1, 32]> row) {
        tensor<fp16, [4, 32]> y = scatter(axis = int32(0), data = x, indices = i,
            mode = string("update"), updates = row, validate_indices = bool(false));
    } -> (y);
}
"""


@pytest.fixture
def blocked(tmp_path):
    path = tmp_path / "blocked.mil"
    path.write_text(BLOCKED)
    return path


@pytest.fixture
def run(tmp_path):
    """Runs a command outside the checkout, requires its status, and gives all that it printed."""

    def run(*command, status=0, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        environment |= {name: str(value) for name, value in variables.items()}
        done = subprocess.run(
            list(map(str, command)),
            cwd=tmp_path,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
            check=False,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run
