import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_includes_point_only_upward():
    layers = re.findall(
        r"`src/(\w+)/`", (ROOT / "docs" / "architecture.md").read_text().split("## Decisions")[0]
    )
    assert {folder.name for folder in (ROOT / "src").iterdir()} <= set(layers)
    for path in (ROOT / "src").rglob("*.[ch]"):
        own = layers.index(path.relative_to(ROOT / "src").parts[0])
        for included in re.findall(r'#include "(\w+)/', path.read_text()):
            assert layers.index(included) <= own, path
