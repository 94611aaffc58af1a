import milgate
import pytest


@pytest.fixture
def b(tmp_path):
    return milgate.Builder(tmp_path)
