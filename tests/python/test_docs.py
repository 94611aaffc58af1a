"""The examples of docs/python.md, run in order as in one notebook."""

import re
from pathlib import Path

import coremltools as ct
import milgate
import numpy as np
from PIL import Image
from python.converted import counter, dense, pets

PAGE = Path(__file__).resolve().parents[2] / "docs" / "python.md"


def test_every_example_runs_and_prints_what_the_page_shows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in "predict", "make_state":  # so that the page's patch is undone
        monkeypatch.setattr(ct.models.MLModel, name, getattr(ct.models.MLModel, name))
    for name, make in {"Model": dense, "Pets": pets, "Counter": counter}.items():
        make().save(f"{name}.mlpackage")
    Image.new("RGB", (40, 30), "red").save("photo.jpg")
    b = milgate.Builder(".")
    b.output(y=b.relu(b.input("x", (1, 64, 1, 32)) + np.ones((1, 64, 1, 32), np.float16)))
    b.finish()
    Path("model.mil").rename("kernel.mil")

    blocks = re.findall(r"^```(\w*)\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE)
    assert {language for language, _ in blocks} == {"python", ""}
    names, printed = {}, ""
    for language, block in blocks:
        if language:
            capsys.readouterr()
            exec(block, names)
            for test in re.findall(r"^def (test_\w+)", block, re.MULTILINE):
                names[test]()
            printed = capsys.readouterr().out
        else:
            assert printed == block
