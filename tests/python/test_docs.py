"""The examples of each page, run in order as in one notebook."""

import json
import re
import struct
from pathlib import Path

import coremltools as ct
import milgate
import numpy as np
from PIL import Image
from python.converted import counter, dense, pets

DOCS = Path(__file__).resolve().parents[2] / "docs"


def blocks_of(page):
    """Pairs of a language and its code."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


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

    blocks = blocks_of("python.md")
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


def test_the_builders_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    weight = {"dtype": "BF16", "shape": [2, 1024], "data_offsets": [0, 4096]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": weight}).encode()
    Path("Qwen3-0.6B").mkdir()
    content = struct.pack("<Q", len(header)) + header + bytes(4096)
    Path("Qwen3-0.6B/model.safetensors").write_bytes(content)

    names = {}
    for language, block in blocks_of("builder.md"):
        if language == "python":
            exec(block, names)
    assert names["query"].shape == (1, 2, 1, 32)
    assert milgate.check("kernel.mil")
