"""Each rewrite, before against after on the evaluator; and its result passes the gate."""

import os
import re

import numpy as np
import pytest
from fix.rewrite_cases import MAKERS, Case, literal, tensor, values

SEEDS = int(os.environ.get("MILGATE_REWRITE_SEEDS", "8"))
# h15 takes `logical_and`, and a `slice_update` under one release.
FLAGS = {"logical_and": ("--target", "m1")}
DEFAULT_FLAGS = ("--target", "m3", "--os", "26")


def program(*functions):
    return "program(1.3)\n{\n" + "".join(functions) + "}\n"


@pytest.fixture
def evaluate(optimised, tmp_path):
    def evaluate(text, inputs, *outputs, function="main"):
        (tmp_path / "k.mil").write_text(text)
        for name, array in inputs.items():
            np.save(tmp_path / f"{name}.npy", array)
        ports = [f"--input={name}={name}.npy" for name in inputs]
        flags = ["--device=cpu", f"--function={function}", "--output=results"]
        done = optimised("run", "k.mil", *flags, *ports, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr + text[:3000]
        return [np.load(tmp_path / "results" / f"{name}.npy") for name in outputs]

    return evaluate


def mend(milgate, text, *flags):
    done = milgate("check", "--fix", "--format=concise", *flags, "-", stdin=text)
    assert done.returncode == 0, done.stderr
    return done.stdout


def cases_of(name):
    return [MAKERS[name](np.random.default_rng(seed)) for seed in range(SEEDS)]


@pytest.mark.parametrize("name", MAKERS)
def test_the_result_passes_the_gate(milgate, name):
    cases, flags = cases_of(name), FLAGS.get(name, DEFAULT_FLAGS)
    before = program(*(case.function(f"f{i}") for i, case in enumerate(cases)))
    findings = milgate.findings(before, *flags)
    rules = [d["rule"] for d in findings if d.get("fix", {}).get("safe")]
    assert len(set(rules)) == 1
    after = mend(milgate, before, *flags)
    assert rules[0] not in {d["rule"] for d in milgate.findings(after, *flags)}
    assert mend(milgate, after, *flags) == after
    assert not re.search(r"\((begin|shape|axes) = tensor<", after)


@pytest.mark.parametrize("name", MAKERS)
def test_the_numbers_stay(optimised, evaluate, name):
    for case in cases_of(name):
        before = program(case.function("main"))
        after = mend(optimised, before, *FLAGS.get(name, DEFAULT_FLAGS))
        assert after != before
        (expected,), (found,) = (evaluate(text, case.inputs, "out") for text in (before, after))
        assert not np.isnan(expected).any()
        np.testing.assert_allclose(
            found, expected, case.tolerance, case.tolerance, err_msg=after[:3000], strict=True
        )


def rows(indices, inputs=None):
    constants = {"axis": 0, "validate_indices": False} | ({} if inputs else {"indices": indices})
    x = np.zeros((1000, 32), np.float16)
    return Case("gather", {"x": x, **(inputs or {})}, (len(indices), 32), constants)


@pytest.mark.parametrize(
    ("case", "target"),
    [
        (rows([0], {"indices": np.zeros(1, np.int32)}), "m3"),
        (rows([1000]), "m3"),
        (rows(list(range(0, 1000, 2))), "m3"),
        (MAKERS["tan"](np.random.default_rng(0)), "m1"),
    ],
    ids=["run-time indices", "out of range", "too many pieces", "no sine on the chip"],
)
def test_nothing_is_offered_without_a_good_equivalent(milgate, case, target):
    findings = milgate.findings(program(case.function("main")), "--target", target)
    assert any(d["rule"] in ("ane/index-op", "ane/op") for d in findings)
    assert not any("fix" in d for d in findings)


def test_rewrites_beyond_the_budget_of_one_check_follow_in_later_rounds(milgate):
    row = tensor((1, 32))
    chain = "".join(f"{row} v{i + 1} = sinh(x = v{i});\n" for i in range(1200))
    text = program(f"func main<ios18>({row} v0) {{\n{chain}}} -> (v1200);\n")
    assert 100 < sum("fix" in d for d in milgate.findings(text)) < 1000
    assert "sinh(" not in mend(milgate, text)


def test_rewrites_that_are_too_large_do_not_crowd_out_later_ones(milgate):
    large = Case("band_part", {"x": np.zeros((300, 300), np.float16)}, (300, 300))
    large.constants = {"lower": -1, "upper": 0}
    last = MAKERS["softplus"](np.random.default_rng(0)).function("last")
    findings = milgate.findings(program(*(large.function(f"f{i}") for i in range(40)), last))
    assert [d["rule"] for d in findings if "fix" in d] == ["numeric/softplus"]


@pytest.mark.parametrize("seed", range(3))
def test_a_returned_input_goes_through_identity(milgate, evaluate, seed):
    rng = np.random.default_rng(seed)
    x = values(rng, rng.integers(1, 6, 3))
    kind = tensor(x.shape)
    before = program(f"func main<ios18>({kind} x) {{ {kind} x_out = abs(x = x); }} -> (x, x_out);")
    assert mend(milgate, before) == before
    done = milgate("check", "--fix", "--unsafe-fixes", "--route=coreml", "-", stdin=before)
    assert done.returncode == 0
    assert "the caller must read the output under the name `x_out1`" in done.stderr
    expected = evaluate(before, {"x": x}, "x", "x_out")
    np.testing.assert_array_equal(evaluate(done.stdout, {"x": x}, "x_out1", "x_out"), expected)


@pytest.mark.parametrize("seed", range(3))
def test_states_become_ports(milgate, evaluate, seed):
    rng = np.random.default_rng(seed)
    length, width = int(rng.integers(3, 9)), int(rng.integers(1, 40))
    at, cache, row = int(rng.integers(length)), tensor((length, width)), tensor((1, width))
    before = program(f"""func main<ios18>(state<{cache}> kv, state<{row}> bias, {row} x) {{
        {cache} old = read_state(input = kv);
        {cache} new = slice_update(begin = {literal([at, 0])}, end = {literal([at + 1, width])},
            update = x, x = old);
        write_state(data = new, input = kv);
        {cache} stored = read_state(input = kv);
        {cache} twice = add(x = stored, y = stored);
        write_state(data = twice, input = kv);
        {cache} last = read_state(input = kv);
        {row} b = read_state(input = bias);
        {cache} y = add(x = last, y = b);
    }} -> (y);""")
    assert milgate("check", "--fix", "-", stdin=before).stdout == before
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    (output,) = re.findall(r"on each later call pass the last `(\w+)` as `kv`\n", done.stderr)

    x = values(rng, (1, width))
    zeros = {"kv": np.zeros((length, width), np.float16), "bias": np.zeros_like(x)}
    y, kv = evaluate(done.stdout, {"x": x, **zeros}, "y", output)
    np.testing.assert_array_equal(y, evaluate(before, {"x": x}, "y")[0])
    (second,) = evaluate(done.stdout, {"x": x, "kv": kv + 1, "bias": x}, output)
    expected = kv + 1
    expected[at] = x
    np.testing.assert_array_equal(second, expected * 2)


@pytest.mark.parametrize(
    ("low", "high", "sizes"), [(1, 64, [1, 4, 64]), (0, -1, [4]), (4, 9, [4, 9])]
)
def test_ranges_become_enumerated_shapes(milgate, evaluate, low, high, sizes):
    kind, shapes = "tensor<fp16, [?]>", "dict<string, tensor<int32, [?]>>"
    before = program(
        f"func main<ios18>({kind} input) "
        f"[FlexibleShapeInformation = tuple<tuple<string, {shapes}>, "
        "tuple<string, dict<string, list<tensor<int32, [2]>, ?>>>>((("
        f'"DefaultShapes", {{{{"input", [4]}}}}), '
        f'("RangeDims", {{{{"input", [[{low}, {high}]]}}}})))] '
        f"{{ {kind} y = tanh(x = input); }} -> (y);"
    )
    assert milgate("check", "--fix", "-", stdin=before).stdout == before
    done = milgate("check", "--fix", "--unsafe-fixes", "-", stdin=before)
    assert done.returncode == 0, done.stderr
    assert "the caller must pad" in done.stderr
    listed = dict(re.findall(r'\{"(\w{8})", \{\{"input", \[(\d+)\]', done.stdout))
    assert [int(size) for size in listed.values()] == sizes
    assert listed["9e38c1a4"] == "4"  # the key that Apple's compiler gives this shape
    for size in sizes:
        inputs = {"input": values(np.random.default_rng(size), size)}
        expected = evaluate(before, inputs, "y")
        np.testing.assert_array_equal(evaluate(done.stdout, inputs, "y"), expected)
