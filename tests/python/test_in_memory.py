"""Text whose weights are in memory, and its ports and fixes."""

import gc
import json

import milgate
import numpy as np
import pytest
from milgate.runtime import Model

PATH = "@model_path/weights/weight.bin"
WEIGHT = np.arange(64, dtype=np.float16)


@pytest.fixture
def built(tmp_path):
    """A text and the bytes of its weight file, which is still beside tmp_path/model.mil."""
    b = milgate.Builder(tmp_path)
    b.output(y=b.input("x", (1, 64)) + WEIGHT)
    b.finish()
    return (tmp_path / "model.mil").read_text(), (tmp_path / "weights/weight.bin").read_bytes()


@pytest.mark.parametrize("path", [PATH, "weights/weight.bin"])
def test_it_is_checked_and_run(built, path):
    text, weights = built
    changing = bytearray(weights)
    program = milgate.parse(text, weights={path: changing})
    changing[:] = bytes(len(changing))
    del changing
    gc.collect()
    assert program.check().reservations.unchecked_weights == 0
    milgate.assert_passes(program)
    found = Model(program, "cpu").run({"x": np.ones((1, 64))})["y"]
    np.testing.assert_array_equal(found[0], WEIGHT + 1)


@pytest.mark.parametrize(
    ("damage", "rule"),
    [
        (lambda file: file[:-1], "weights/bounds"),
        (lambda file: file[128:], "weights/format"),
        (lambda file: b"", "weights/format"),
        (lambda file: file[:64] + bytes(4) + file[68:], "weights/offset"),
    ],
)
def test_faults_are_found_though_the_file_on_disk_is_sound(built, tmp_path, damage, rule):
    text, weights = built
    result = milgate.check_text(text, tmp_path / "model.mil", weights={PATH: damage(weights)})
    assert [found.rule for found in result.errors] == [rule]


def test_a_wrong_path_names_the_one_that_was_given(built):
    text, weights = built
    (error,) = milgate.check_text(text, weights={"weight.bin": weights}).errors
    assert error.rule == "weights/missing"
    assert "./weight.bin`" in error.help


def flexible(tmp_path):
    b = milgate.Builder(tmp_path)
    x = b.input("x", (2, None))
    b.input("unused", [4], "int32")
    b.enumerate_shapes({"x": (2, 5)}, {"x": (2, 40)})
    b.output(y=b.concat([x, x], axis=1), z=b.read_state(b.state("cache", (3, 32))))
    return b.finish()


def test_ports_are_those_of_the_command(tmp_path, optimised):
    program = flexible(tmp_path)
    (function,) = json.loads(optimised("ports", "--format", "json", tmp_path).stdout)["functions"]
    assert program.functions == ("main",)
    assert program.ports().inputs["cache"].is_state
    cases = [(function, None), *((case, "x") for case in function["shapes"])]
    for listed, name in cases:
        shapes = {port["name"]: port["shape"] for port in listed["inputs"] if port["name"] == name}
        ports = program.ports(shapes=shapes)
        for side in "inputs", "outputs":
            assert listed[side] == [
                {
                    **{key: getattr(port, key) for key in ("name", "type", "dtype", "bytes")},
                    **{"row_bytes": port.row_bytes, "row_stride": port.row_stride},
                    **{"shape": list(port.shape), "used": port.is_used},
                }
                for port in getattr(ports, side).values()
            ]
    assert program.ports("main", {"x": (2, 40)}).outputs["y"].shape == (2, 80)


def test_ports_say_what_is_wrong_with_the_request(tmp_path):
    program = flexible(tmp_path)
    with pytest.raises(ValueError, match="no function `other`"):
        program.ports("other")
    with pytest.raises(ValueError, match=r"\[2, 6\]"):
        program.ports(shapes={"x": (2, 6)})
    with pytest.raises(ValueError, match="syntax/"):
        milgate.parse("program(1.3) { func").ports()
    with pytest.raises(ValueError, match="not defined"):
        milgate.parse("program(1.3) { func main<ios18>(fp16 x) {} -> (y); }").ports()


def kernel(call):
    return (
        "\ufeffprogram(1.3) {\r\n  func main<ios18>(tensor<fp16, [1, 32]> x) {\r\n"
        f"    /* é */ tensor<fp16, [1, 32]> y = {call};\r\n  }} -> (y);\r\n}}\r\n"
    )


@pytest.mark.parametrize(
    ("call", "safe"), [("sinh(x = x)", True), ("mul(x = x, y = 2)", True), ("rleu(x = x)", False)]
)
def test_a_fix_removes_its_finding(call, safe):
    program = milgate.parse(kernel(call))
    (error,) = program.check(target="m1").errors
    assert error.fix.safe == safe
    assert milgate.check_text(error.fix.apply(program.source), target="m1")


def test_text_is_not_taken_for_a_path():
    with pytest.raises(ValueError, match="not MIL text; `parse` and `check_text` read text"):
        milgate.assert_passes("program(1.3)\n{\n}\n")
