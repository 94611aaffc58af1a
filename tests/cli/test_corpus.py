import pytest

import corpus

FILES = sorted(corpus.CORPUS.rglob("*.mil"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(corpus.CORPUS)))
def test_draws_the_recorded_diagnostics(milgate, path):
    assert corpus.annotate(milgate.path, path) == path.read_text(encoding="utf-8")
