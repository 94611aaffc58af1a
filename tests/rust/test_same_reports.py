"""Cargo's build makes its own scanner and parser, and has other libraries. It must say the same."""

import json
import random
import re

import pytest
from rust.cargo import ROOT, example, run

pytestmark = pytest.mark.heavy

CORPUS = sorted((ROOT / "corpus").rglob("*.mil"))
PIECE = re.compile(rb"\s+|\w+|.", re.DOTALL)
ODD_PIECES = [
    b"/*",
    b"*/",
    b"//",
    b'"',
    b"\\",
    b"\0",
    b"\xe2\x80\x9c",
    b"\xff",
    b"0X1.p-",
    b"1E+",
    b"...",
    b"-nan",
]


def assert_same_reports(milgate, paths):
    lint = run(example("lint"), "json", *paths, status=None)
    assert lint.returncode in (0, 1, 2), lint.stderr
    decoder, found, at = json.JSONDecoder(), {}, 0
    while (at := lint.stdout.find("{", at)) >= 0:
        report, at = decoder.raw_decode(lint.stdout, at)
        found.setdefault(report["files"][0]["path"], []).extend(report["files"])
    for expected in milgate.check(*paths):
        if expected["verdict"] == "unreadable":
            assert f"`{expected['path']}`: {expected['diagnostics'][0]['message']}" in lint.stderr
        else:
            assert found[expected["path"]].pop(0) == expected


def damaged(text, generator):
    pieces = PIECE.findall(text)
    for _ in range(generator.randint(1, 8)):
        at = generator.randrange(len(pieces))
        new = generator.choice([[], [generator.choice(pieces)], [generator.choice(ODD_PIECES)]])
        pieces[at : at + generator.randint(0, 2)] = new
    return b"".join(pieces)[: generator.choice([None, None, None, generator.randrange(len(text))])]


def test_the_corpus_and_the_examples_of_rules(optimised):
    assert_same_reports(optimised, CORPUS + sorted((ROOT / "examples" / "rules").rglob("*.mil")))


def test_damaged_programs(optimised, tmp_path):
    generator = random.Random(0)
    texts = [re.sub(rb"//.*\n", b"\n", path.read_bytes()) for path in CORPUS]
    texts = [damaged(text, generator) for text in texts for _ in range(25)]
    texts += [b"program(1.3) { func f<ios18>(" + b"tuple<" * depth for depth in range(500, 520)]
    for index, text in enumerate(texts):
        (tmp_path / f"{index}.mil").write_bytes(text)
    assert_same_reports(optimised, sorted(tmp_path.iterdir()))


def test_packages_whole_and_damaged(optimised, tmp_path):
    generator, paths = random.Random(0), []
    for index, source in enumerate(sorted((ROOT / "examples").rglob("*.good.mil"))):
        package = tmp_path / f"{index}.mlpackage"
        if optimised("pack", source, "--output", package).returncode == 0:
            model = bytearray(next(package.rglob("model.mlmodel")).read_bytes())
            model[generator.randrange(len(model))] = generator.randrange(256)
            package.with_suffix(".mlmodel").write_bytes(model)
            paths += [package, package.with_suffix(".mlmodel")]
    assert len(paths) > 100
    assert_same_reports(optimised, paths)


def test_real_models(optimised, shared_data):
    kinds = (".mil", ".mlmodel", ".mlmodelc", ".mlpackage")
    assert_same_reports(
        optimised,
        sorted(
            path
            for path in shared_data.rglob("*")
            if path.suffix in kinds and not {parent.suffix for parent in path.parents} & set(kinds)
        ),
    )
