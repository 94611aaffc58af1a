import gc
import json
import struct
import tracemalloc
from pathlib import Path

import milgate
import numpy as np
import pytest
from milgate import Builder, BuildError
from milgate.runtime import Model

X = np.arange(24, dtype=np.float16).reshape(2, 3, 4) / 4 - 2


def evaluated(b, function=None, /, **inputs):
    program = b.finish()
    assert not program.check(route="none").diagnostics
    return Model(program, "cpu").run(inputs, function)


@pytest.mark.parametrize(
    "expression",
    [
        "2 - x * 0.5 + 1",
        "-x / 4 + 3 / (abs(x) + 1)",
        "abs(x) ** 2",
        "x // 2",
        "X[0] * x + [1, 2, 3, 4]",
        "x @ np.eye(4, 9)",
        "np.ones((5, 3)) @ x",
        "x > 0",
        "x == 0",
        "x != X[1]",
        "abs(x) % 2",
        "x.astype(np.float32) * 1e6",
        "1 >= x",
        "x.reshape(6, -1)",
        "x.reshape((4, 6)).transpose()",
        "x.transpose(0, 2, 1)",
        "x[1]",
        "x[-1, :, -1]",
        "x[..., 1:99]",
        "x[:, ::-1]",
        "x[:, -2::-1, 3:0:-2]",
        "x[0, ..., ::3]",
        "x[None]",
        "x[1, None, ..., None, 1:3]",
        "+x[...].T * x.ndim",
        "True ^ (X > 1) & (x > 0)",
        "x.reshape(np.array([6, 4]))",
    ],
)
def test_operators_mean_what_they_do_in_numpy(b, expression):
    y = eval(expression, globals(), {"x": b.input("x", X.shape)})
    expected = eval(expression, globals(), {"x": X})
    assert y.shape == expected.shape
    b.output(y=y)
    np.testing.assert_allclose(evaluated(b, x=X)["y"], expected, rtol=2e-3)


def test_defaults_are_filled_in_and_literals_typed(b):
    x = b.input("x", (1, 3, 8, 8))
    y = b.conv(x, np.ones((4, 3, 3, 3)), strides=[2, 2])
    low, high = b.split(b.gelu(y), num_splits=2, axis=1)
    b.output(y=b.reduce_sum(b.concat([high, b.rsqrt(low)], axis=-1), axes=1) * 2)
    b.output(steps=b.range_1d(0, 1, 0.25), wide=x.astype("fp32") + 1)
    program = b.finish()
    assert not program.check(route="none").diagnostics
    ops = {op.op: op for op in program.tree.walk()}
    assert (ops["conv"]["pad"].value, ops["conv"]["pad_type"].value) == ([0] * 4, "valid")
    assert (ops["gelu"]["mode"].value, ops["concat"]["interleave"].value) == ("EXACT", False)
    assert [ops[op]["y"].type.text for op in ("mul", "add")] == ["fp16", "fp32"]
    assert [v.type.text for v in program.tree.functions["main"].outputs[:2]] == [
        "tensor<fp16, [1, 3, 6]>",
        "tensor<fp16, [4]>",
    ]


def test_a_pad_takes_effect_without_a_pad_type(b):
    x, edges = b.input("x", (1, 1, 8)), [1, 2]
    assert b.conv(x, np.ones((1, 1, 3)), pad=edges).shape == (1, 1, 9)
    assert b.conv_transpose(x, np.ones((1, 1, 3)), pad=edges).shape == (1, 1, 7)
    assert b.max_pool(x, kernel_sizes=[3], pad=edges).shape == (1, 1, 9)


def test_numpys_types_and_a_values_own_shape_serve_as_arguments(b):
    x = b.input("x", (None, 4))
    assert b.cast(x, np.float32).dtype == "fp32"
    assert x.reshape(x.shape).shape == (None, 4)


@pytest.mark.parametrize("dtype", ["int8", "int32", "fp16", "fp32"])
def test_a_weight_of_integers_takes_any_type_that_holds_it(b, dtype):
    weight = b.weight([-128, 3], dtype)
    b.output(y=weight)
    assert (weight.dtype, evaluated(b)["y"].tolist()) == (dtype, [-128, 3])


def test_an_op_takes_a_name(b):
    x = b.input("x", (4,))
    low, high = b.split(b.relu(x, name="layer.0"), num_splits=2, axis=0, name="half")
    b.output(y=low + high)
    names = [
        result.name for op in b.finish().tree.walk() if op.op != "const" for result in op.results
    ]
    assert [name.rsplit("_", 1)[0] for name in names] == ["layer_0", "half", "half", "y"]


def test_every_op_is_offered_for_completion(b, optimised):
    ops = {op["name"] for op in json.loads(optimised("ops", "--format", "json").stdout)["ops"]}
    assert set(dir(b)) - set(dir(Builder)) - set(vars(b)) == ops


def test_a_list_of_arrays_is_several_operands(b):
    b.output(y=b.concat([np.ones(2), np.zeros(1)], axis=0))
    assert evaluated(b)["y"].tolist() == [1, 1, 0]


def test_a_mistake_is_reported_in_the_checkers_words_and_forgotten(b):
    text = """program(1.3) { func main<ios18>(tensor<fp16, [2, 3]> x) {
        tensor<fp16, [2, 3]> y = matmul(transpose_x = bool(false), transpose_y = bool(false),
            x = x, y = x); } -> (y); }"""
    (finding,) = milgate.check_text(text, route="none").errors
    x = b.input("x", (2, 3))
    with pytest.raises(BuildError) as caught:
        x @ x
    assert f"{finding.message} [{finding.rule}]" in str(caught.value)
    b.output(y=b.relu(x))
    assert [op.op for op in b.finish().tree.walk()] == ["relu"]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("b.swish(x)", "did you mean `silu`"),
        ("b.softmax(x, axes=1)", "did you mean `axis`"),
        ("b.softmax(x, x=x)", "`x` of `softmax` is given twice"),
        ("b.relu(x, x)", "takes at most 1 argument"),
        ("b.input('z', [None])[::0]", "`stride`"),
        ("b.relu(x, name=3)", "the `name` of `relu` must be a string"),
        ("b.relu()", "lacks `x`"),
        ("b.gelu(x, mode='exact!')", 'did you mean "EXACT"'),
        ("b.cond(True)", "mil/nested-block"),
        ("b.call(x)", "no public signature"),
        ("x.astype('int32') * 0.5", "must be int32"),
        ("x * 70000", "70000 cannot be written as fp16"),
        ("x + 1e-12", "1e-12 becomes 0 as fp16"),
        ("b.constant(300, 'int8')", "300 cannot be written as int8"),
        ("b.constant(2**53 + 1, 'int64')", "cannot be written as int64"),
        ("b.constant(0.5, 'int32')", "0.5 cannot be written as int32"),
        ("b.constant(np.empty((2**40, 0)))", "make this a weight"),
        ("b.weight([1e6, 1, -1e6], name='w')", "`w` has 2 values beyond the range of fp16"),
        ("b.weight([1, 2])", "cannot hold int64"),
        ("b.weight([1.5], 'int8')", "from fp64 to int8"),
        ("b.weight([128], 'int8')", "beyond the range of int8"),
        ("b.weight([1e300], 'fp32')", "beyond the range of fp32"),
        ("b.weight([70000], 'fp16')", "beyond the range of fp16"),
        ("b.output(y=b.topk(x))", "`y` must be one value, not a list of 2"),
        ("b.input('x', [1])", "called `x` already"),
        ("b.input('a b', [1])", "is no name"),
        ("b.input('', [1])", "is no name"),
        ("b.input('state', [1])", "reserved word"),
        ("b.input('z', [1], 'half')", "no element type `half`"),
        ("b.input('z', [-2])", "cannot have the size -2"),
        ("b.input('z', [2**64 + 1])", "does not fit"),
        ("b.input('z', [1] * 33)", "at most 32 axes"),
        ("b.output(x=x)", "called `x` already"),
        ("b.finish()", "`main` has no output"),
        ("b.function('f')", "`main` has no output yet"),
        ("b.output(y=x), b.function('main')", "a function `main` already"),
        ("b.output(y=x), b.function('f', 'ios9')", "no opset `ios9`"),
        ("b.output(y=x), b.function('f'), -x", "belongs to `main`"),
        ("b.output(y=x), b.finish(), -x", "finished already"),
        ("x + Builder().constant(1)", "another builder"),
        ("Builder(info={'a': '\"}})]'})", "a string is UTF-8 without"),
        ("b.enumerate_shapes({'x': [2, 3, 4]})", "no input `x` with a `?`"),
        ("b.input('z', [1, None]), b.enumerate_shapes({'z': [2, 3]})", "cannot take the shape"),
        ("b.input('z', [None]), b.enumerate_shapes({})", "1 here, not 0"),
        ("b.input('z', [None]), b.enumerate_shapes({'z': [2]}, {'z': [2]})", "enumerated already"),
    ],
)
def test_mistakes_are_named(b, call, words):
    with pytest.raises(BuildError) as caught:
        eval(call, globals(), {"b": b, "x": b.input("x", X.shape)})
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("call", "error"),
    [("x[2]", IndexError), ("x[0, 0, 0, 0]", IndexError), ("x > 0 or 1", TypeError)]
    + [("x.astype('int32') / 2", TypeError), ("x.builder.input('z', 4)", TypeError)]
    + [
        (call, TypeError)
        for call in (
            "list(x)",
            "x[True]",
            "x[[0]]",
            "x * 1j",
            "x + object()",
            "b.weight(X, bf16=True)",
        )
    ],
)
def test_misuse_raises_what_python_would(b, call, error):
    with pytest.raises(error):
        eval(call, globals(), {"b": b, "x": b.input("x", X.shape)})


def test_outputs_may_be_inputs_constants_or_repeated(b):
    x = b.input("identity_0", X.shape)
    y = b.relu(b.relu(x))
    b.output(same=x, relu_0=y, again=y, fixed=b.constant([1, 2], "int32"))
    outputs = evaluated(b, identity_0=X)
    assert (outputs["same"] == X).all() and outputs["fixed"].tolist() == [1, 2]
    assert (outputs["relu_0"] == X.clip(0)).all() and (outputs["again"] == X.clip(0)).all()


def test_functions_share_a_weight_and_have_their_own_shapes(tmp_path):
    b = Builder(tmp_path / "new/folders/k.mil", info={"origin": "é"})
    weight = b.weight(np.arange(64).reshape(4, 16).astype(">f4").T, name="layers.0.w")
    for name, opset in ("prefill", "ios18"), ("step", "ios17"):
        b.function(name, opset)
        b.output(y=b.input("x", (None, 16)) @ weight)
        b.enumerate_shapes({"x": (1, 16)}, {"x": (32, 16)})
    tree = b.finish().tree
    path = tmp_path / "new/folders/k.mil"
    milgate.assert_passes(path, strict=True)
    assert dict(tree.attributes["buildInfo"].value)["origin"] == "é"
    assert tree.functions["step"].opset == "ios17"
    assert {"x": (32, 16)} in tree.functions["step"].enumerated_shapes
    assert (path.parent / "weights/k.mil.bin").stat().st_size == 64 + 64 + 128
    y = Model(path, "cpu").run({"x": np.eye(32, 16)}, "step")["y"]
    assert (y[:16] == np.arange(64).reshape(4, 16).T).all()


def test_bf16_weights_are_rounded_as_numpy_would(b):
    bits = np.arange(2**16, dtype=np.uint16)
    exact = (bits.astype(np.uint32) << 16).view(np.float32)
    fits = np.abs(exact) < 65520
    b.output(y=b.weight(bits[fits], bf16=True))
    assert (evaluated(b)["y"] == exact[fits].astype(np.float16)).all()


def test_a_weight_is_on_disk_at_once_and_never_copied(b, tmp_path):
    array = np.ones((1024, 1024), np.float32)
    tracemalloc.start()
    b.weight(array)
    assert tracemalloc.get_traced_memory()[1] < array.nbytes / 10
    tracemalloc.stop()
    assert sum(file.stat().st_size for file in (tmp_path / "weights").iterdir()) > 2 * array.size


def test_an_unfinished_builder_leaves_the_old_files(tmp_path):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    b = Builder(tmp_path)
    b.output(y=b.weight([1.0]))
    b.finish()
    before = files()
    assert {path.name for path in before} == {"model.mil", "weight.bin"}
    Builder(tmp_path).weight([2.0])
    gc.collect()
    assert files() == before


def test_temporary_files_last_as_long_as_the_program():
    b = Builder()
    b.output(y=b.weight([1.0]))
    program = b.finish()
    del b
    gc.collect()
    path = Path(milgate.assert_passes(program).path)
    del program
    gc.collect()
    assert not path.parent.exists()


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    b = Builder(tmp_path / "file/k.mil")
    b.output(y=b.constant(1))
    with pytest.raises(BuildError, match="cannot make the folder `.*/file`"):
        b.finish()


def test_a_checkpoint_gives_tensors_as_fp16(tmp_path):
    header = json.dumps(
        {
            "w": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]},
            "big": {"dtype": "F32", "shape": [], "data_offsets": [4, 8]},
            "ids": {"dtype": "I32", "shape": [1], "data_offsets": [8, 12]},
        }
    ).encode()
    data = struct.pack("<HHfi", 0x3FC0, 0xC000, 1e9, 7)
    (tmp_path / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)
    tensors = milgate.Checkpoint(tmp_path)
    assert list(tensors) == ["big", "ids", "w"] and "big" in tensors
    assert tensors["w"].dtype == np.float16 and tensors["w"].tolist() == [[1.5, -2]]
    for name, error in {"big": OverflowError, "ids": TypeError, "none": KeyError}.items():
        with pytest.raises(error, match=name):
            tensors[name]
    assert tensors.get(3) is None
    with pytest.raises(ValueError, match="absent"):
        milgate.Checkpoint(tmp_path / "absent")
