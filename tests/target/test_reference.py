"""explain, ops and ports, and the pages that are generated from the same tables."""

import csv
import json
from pathlib import Path

import pytest
from target.mil_text import RANGE, ROW, main, tensor

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize(("command", "page"), [("explain", "rules.md"), ("ops", "ops.md")])
def test_the_generated_pages_are_current(milgate, command, page):
    written = (ROOT / "docs" / page).read_text(encoding="utf-8")
    is_current = milgate(command, "--format", "markdown").stdout == written
    assert is_current, f"docs/{page} is out of date: run ./dev docs"


def test_every_rule_of_the_ane_has_evidence_and_examples(optimised):
    families = ("ane/", "numeric/", "perf/", "host/")
    listed = optimised("explain").stdout.splitlines()
    rules = {line.split()[0] for line in listed if line.startswith(families)}
    assert {"ane/scatter", "numeric/softplus", "perf/deep-conv", "host/port-order"} <= rules
    # Only a run can draw these.
    rules -= {
        f"numeric/{name}"
        for name in ("overflow", "measured-overflow", "chip-arithmetic", "not-finite", "precision")
    }
    for rule in rules - {"ane/min-share", "ane/max-crossings", "ane/newer-chip"}:  # about options
        page = optimised("explain", rule).stdout
        assert all(part in page for part in ("Evidence:", "github.com/", "\nBad", "\nGood")), rule


def test_explain_lists_a_family_and_abridges_long_examples(milgate):
    listed = milgate("explain", "perf").stdout.splitlines()
    assert {line.split("/")[0] for line in listed} == {"perf"}
    page = milgate("explain", "ane/chain-depth").stdout
    assert "repeat 2304 times" in page
    assert len(page.splitlines()) < 50


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("explain scatter", "did you mean `ane/scatter`?"),
        ("explain zzzzzzzz", "`milgate explain` lists them"),
        ("explain a b", "takes one rule"),
        ("ops hard_sigmoid", "did you mean `sigmoid_hard`?"),
        ("ops --format xml", "--format takes"),
        ("ports", "takes one path"),
    ],
)
def test_wrong_usage(milgate, arguments, complaint):
    done = milgate(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert complaint in done.stderr


def test_an_op_has_signatures_support_and_a_replacement(milgate):
    page = milgate("ops", "topk").stdout
    assert "from ios15: topk(x, k" in page
    assert "from ios17: topk(x, k" in page
    assert "On the ANE: (no) ? no ? yes" in " ".join(page.split())
    assert "Instead:" in page


def test_the_support_table_agrees_with_the_records(optimised, shared_data):
    path = shared_data.parent / "reference" / "ane-ops.tsv"
    if not path.exists():
        pytest.skip("the records of op support are absent")
    ours = {op["name"]: op for op in json.loads(optimised("ops", "--format=json").stdout)["ops"]}
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    revised = ("logical_and", "topk")  # by later records
    for row in (row for row in rows if not row["op"].startswith(("_", *revised))):
        op = ours[row["op"]]
        for (chip, answer), grade in zip(op["targets"].items(), row["grades"], strict=True):
            assert answer["support"] == row[chip], row["op"]
            assert grade == "C" or not answer["inferred"], row["op"]
        assert set(op["rules"]) >= set(row["rules"].split())
        assert op["coreml_falls_back"] == (bool(row["coreml"]) and "ane/op" in op["rules"])
        assert bool(op["replacement"]) == bool(row["replacement"])


def ports(milgate, text):
    (function,) = json.loads(milgate("ports", "--format=json", "-", stdin=text).stdout)["functions"]
    return [
        [(port["name"], port["row_stride"], port["bytes"]) for port in function[side]]
        for side in ("inputs", "outputs")
    ]


def test_ports_are_padded_and_sorted_as_the_compiler_does(milgate):
    narrow, full = tensor(1, 768, 1, 1), tensor(2, 17, dtype="fp32")
    text = main(
        [f"{narrow} x", f"{ROW} an_unused", f"{full} b", "fp16 scale"],
        [
            f"{narrow} y = mul(x = x, y = scale)",
            f"{narrow} y2 = relu(x = x)",
            f"{full} y_full = relu(x = b)",
        ],
        "y_full, y, y2, y",
    )
    assert ports(milgate, text) == [
        [("b", 128, 256), ("scale", 64, 64), ("x", 64, 49152), ("an_unused", 64, 64)],
        [("y2", 64, 49152), ("y", 64, 49152), ("y_full", 128, 256)],
    ]
    rows = [
        " ".join(line.split()) for line in milgate("ports", "-", stdin=text).stdout.splitlines()
    ]
    assert f"input 2 x {narrow} 64 49152 rows of 2 bytes are padded." in rows
    assert f"input an_unused {ROW} 64 64 unused: the compiler may drop it." in rows


def test_a_flexible_input_has_its_default_size(milgate):
    rows = tensor("?", 32)
    text = main([f"{rows} x"], [f"{rows} y = relu(x = x)"], attributes=RANGE)
    assert ports(milgate, text) == [[("x", 64, 512)], [("y", 64, 512)]]


def test_ports_are_not_guessed_for_an_undefined_output(milgate):
    done = milgate("ports", "-", stdin=main([f"{ROW} x"], [], "missing"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "an output is not defined" in done.stderr


def test_the_folk_rules_block_nothing(milgate):
    files = milgate.check("--no-weights", "--target=m2,m3,m4,m5", ROOT / "corpus" / "folk")
    assert len(files) == 20
    assert {found["severity"] for file in files for found in file["diagnostics"]} == {"note"}


def test_a_long_signature_fits_the_terminal(milgate):
    shown = milgate("ops", "lstm").stdout
    assert max(map(len, shown.splitlines())) <= 100
    assert 'Python\'s default is "sigmoid"' in " ".join(shown.split())
