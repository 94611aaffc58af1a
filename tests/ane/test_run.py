import math
import re
import subprocess

import pytest
from ane.backend import (
    TENSOR,
    function,
    load,
    program,
    relu,
    save,
    statement,
    with_weights,
    write,
    write_weights,
)

SHAPE = [1, 2, 1, 3]
X = [-2, -1, 0, 1, 2, 3]


def run(backend, folder, text, inputs, *flags, **options):
    """Each input is the arguments of `save`."""
    for name, tensor in inputs.items():
        flags += ("--input", f"{name}={save(folder / f'{name}.npy', *tensor)}")
    path = write(folder / "k.mil", text)
    return backend("run", path, "--output", folder / "out", *flags, **options)


def outputs(done, folder):
    assert done.returncode == 0, done.stderr
    return {path.stem: load(path) for path in (folder / "out").iterdir()}


@pytest.mark.parametrize("shape", [[5], [3, 33], [2, 3, 5], [2, 3, 2, 40], [2, 2, 3, 2, 3]])
def test_ports_are_bound_by_name_through_padded_rows(device, tmp_path, shape):
    type_ = f"tensor<fp16, {shape}>"
    body = statement(type_, "y", "sub(x = b, y = z)") + statement(type_, "y2", "add(x = y, y = a)")
    text = program(function("main", f"{type_} b, {type_} z, {type_} a", body, "y, y2"))
    b = list(range(math.prod(shape)))
    inputs = {"a": [1000] * len(b), "z": [2 * n for n in b], "b": b}
    done = run(device, tmp_path, text, {name: (shape, data) for name, data in inputs.items()})
    assert outputs(done, tmp_path) == {
        "y": (shape, [-n for n in b]),
        "y2": (shape, [1000 - n for n in b]),
    }
    assert done.stdout == f"y: fp16 {shape}\ny2: fp16 {shape}\n"


def conv3d(depth):
    """Doubles the second of two channels."""
    type_, ones = f"tensor<fp16, [1, 2, {depth}, 1, 2]>", "tensor<int32, [3]>([1, 1, 1])"
    weight = "tensor<fp16, [2, 2, 1, 1, 1]>([[[[[1.0]]], [[[0.0]]]], [[[[0.0]]], [[[2.0]]]]])"
    call = (
        f"conv(dilations = {ones}, groups = int32(1), pad = tensor<int32, [6]>([0, 0, 0, 0, 0, 0]),"
        f' pad_type = string("valid"), strides = {ones}, weight = {weight}, x = x)'
    )
    return program(function("main", f"{type_} x", statement(type_, "y", call), "y"))


@pytest.mark.parametrize("depth", [1, 3])
def test_a_3d_convolution_keeps_its_channels_before_its_depth(device, tmp_path, depth):
    shape, x = [1, 2, depth, 1, 2], list(range(4 * depth))
    done = run(device, tmp_path, conv3d(depth), {"x": (shape, x)})
    expected = x[: 2 * depth] + [2 * n for n in x[2 * depth :]]
    assert outputs(done, tmp_path) == {"y": (shape, expected)}


def test_a_port_whose_extents_do_not_tell_the_order_is_refused(device, tmp_path):
    done = run(device, tmp_path, conv3d(2), {"x": ([1, 2, 2, 1, 2], range(8))})
    assert done.returncode == 5
    assert "axes 1 and 2 of `x` are both 2 long" in done.stderr


@pytest.mark.parametrize("reported", ["fp32", "bf16", "uint32", "int8"])
def test_an_output_of_another_type_arrives_as_declared(optimised_standin, tmp_path, reported):
    done = run(optimised_standin, tmp_path, relu(f"output:{reported}"), {"x": (SHAPE, X)})
    assert outputs(done, tmp_path) == {"y": (SHAPE, [0, 0, 0, 1, 2, 3])}
    assert done.stdout == f"y: fp16 {SHAPE}\n"


@pytest.mark.parametrize(("number", "status"), [(255, 0), (256, 5), (-1, 5), (0.5, 5)])
def test_an_integer_output_is_converted_exactly_or_not_at_all(
    optimised_standin, tmp_path, number, status
):
    call = 'cast(dtype = string("uint8"), x = x)'
    body = statement(TENSOR.replace("fp16", "uint8"), "y", call, "standin:output:fp16")
    text = program(function("main", f"{TENSOR} x", body, "y"))
    done = run(optimised_standin, tmp_path, text, {"x": (SHAPE, [number] * 6)})
    assert done.returncode == status
    if status:
        assert "holds fp16, with a number that is no uint8" in done.stderr
    else:
        assert (tmp_path / "out" / "y.npy").read_bytes().endswith(b"\n" + b"\xff" * 6)


def test_an_input_that_the_compiler_pruned(standin, tmp_path):
    text = relu().replace(" x)", f" x, {TENSOR} unused)", 1)
    done = run(standin, tmp_path, text, {"unused": (SHAPE, X[::-1]), "x": (SHAPE, X)})
    assert outputs(done, tmp_path) == {"y": (SHAPE, [0, 0, 0, 1, 2, 3])}


def test_any_function_of_several(device, tmp_path):
    text = program(
        *(
            function(name, f"{TENSOR} x", statement(TENSOR, "y", call), "y")
            for name, call in [("step", "relu(x = x)"), ("step_two", "mul(x = x, y = x)")]
        )
    )
    for name, expected in [("step", [0, 0, 0, 1, 2, 3]), ("step_two", [4, 1, 0, 1, 4, 9])]:
        done = run(device, tmp_path, text, {"x": (SHAPE, X)}, "--function", name)
        assert outputs(done, tmp_path) == {"y": (SHAPE, expected)}
    done = run(device, tmp_path, text, {"x": (SHAPE, X)})
    assert done.returncode == 2
    assert "no function `main`; the program has `step` and `step_two`" in done.stderr


def flexible(name, call, label=None):
    shapes = "dict<string, tensor<int32, [?]>>"
    attribute = (
        f"[FlexibleShapeInformation = tuple<tuple<string, {shapes}>, "
        f'tuple<string, dict<string, {shapes}>>>((("DefaultShapes", {{{{"x", [1, 2, 1, 3]}}}}), '
        '("EnumeratedShapes", {{"a", {{"x", [1, 2, 1, 3]}}}, {"b", {{"x", [1, 3, 1, 2]}}}, '
        '{"c", {{"x", [1, 1, 1, 2]}}}})))]'
    )
    type_ = "tensor<fp16, [1, ?, 1, ?]>"
    return function(name, f"{type_} x", statement(type_, "y", call, label), "y", attribute)


@pytest.mark.parametrize("shape", [[1, 2, 1, 3], [1, 3, 1, 2], [1, 1, 1, 2]])
def test_the_inputs_choose_among_enumerated_shapes(device, tmp_path, shape):
    x = X[: math.prod(shape)]
    done = run(device, tmp_path, program(flexible("main", "add(x = x, y = x)")), {"x": (shape, x)})
    assert outputs(done, tmp_path) == {"y": (shape, [2 * n for n in x])}


def test_variants_that_are_named_after_their_functions_are_told_apart(standin, tmp_path):
    """Only the stand-in is known to name them so."""
    text = program(flexible("main_other", "relu(x = x)"), flexible("main", "add(x = x, y = x)"))
    done = run(standin, tmp_path, text, {"x": ([1, 3, 1, 2], X)})
    assert outputs(done, tmp_path) == {"y": ([1, 3, 1, 2], [2 * n for n in X])}


def test_variants_are_never_guessed(standin, tmp_path):
    inputs = {"x": ([1, 3, 1, 2], X)}
    opaque = flexible("main", "identity(x = x)", "standin:names:opaque")
    assert outputs(run(standin, tmp_path, program(opaque), inputs), tmp_path) == {"y": inputs["x"]}

    done = run(standin, tmp_path, program(opaque, flexible("twin", "relu(x = x)")), inputs)
    assert done.returncode == 5
    assert "both fit `main`" in done.stderr

    text = program(flexible("main", "relu(x = x)", "standin:names:default-only"))
    done = run(standin, tmp_path, text, inputs)
    assert done.returncode == 5
    assert "[1, 1, 2, 1, 3], not those of [1, 3, 1, 2]" in done.stderr


def test_changed_weights_never_meet_a_stale_binary(device, tmp_path):
    for value in [10, 20]:
        write_weights(tmp_path / "w.bin", value)
        text = "// a comment\n" + with_weights("@model_path/../w.bin")
        done = run(device, tmp_path / "model", text, {"x": (SHAPE, X)})
        assert outputs(done, tmp_path / "model") == {"y": (SHAPE, [n + value for n in X])}


def test_other_types_and_scalar_parameters(standin, tmp_path):
    wide = "tensor<fp32, [1, 2, 1, 3]>"
    body = statement("fp32", "k", 'cast(dtype = string("fp32"), x = n)')
    body += statement(wide, "y", "mul(x = x, y = k)")
    text = program(function("main", f"int32 n, {wide} x", body, "y"))
    inputs = {"x": (SHAPE, X, "<f4"), "n": ([], [70000], "<i4")}
    done = run(standin, tmp_path, text, inputs, "--ignore", "ane/")
    assert outputs(done, tmp_path) == {"y": (SHAPE, [70000 * n for n in X])}


def test_repeat_reports_latency(standin, tmp_path):
    done = run(standin, tmp_path, relu(), {"x": (SHAPE, X)}, "--repeat", "7")
    times = re.search(r"7 runs: median (\S+) ms, fastest (\S+) ms, slowest (\S+) ms", done.stdout)
    median, fastest, slowest = map(float, times.groups())
    assert fastest <= median <= slowest
    assert standin.calls() == ["compile", "load", *["run"] * 7, "unload", "purge"]


@pytest.mark.parametrize(
    ("inputs", "flags", "words"),
    [
        ({"z": (SHAPE, X)}, [], "`main` has no input `z`; it takes `x`"),
        ({}, [], "input `x` is missing; give it as --input x=FILE.npy, holding fp16 [1, 2, 1, 3]"),
        ({"x": (SHAPE, [1e6] * 6, "<f4")}, [], "input `x` is fp16, which has no 1000000"),
        ({"x": ([2, 3], X)}, [], "input `x` has the shape [2, 3], but must be [1, 2, 1, 3]"),
        ({"x": (SHAPE, X[:5])}, [], "its shape needs 12 bytes of data, but it has 10"),
        ({"x": (SHAPE, X)}, ["--input", "x=x.npy"], "input `x` is given twice"),
        ({}, ["--input", "x.npy"], "--input takes NAME=FILE"),
        ({}, ["--repeat", "0"], "--repeat takes a number"),
    ],
)
def test_a_wrong_input_is_named_on_any_machine(milgate, tmp_path, inputs, flags, words):
    done = run(milgate, tmp_path, relu(), inputs, *flags, cwd=tmp_path)
    assert done.returncode == 2
    assert words in done.stderr.replace(f"{tmp_path}/", "")


def test_a_shape_that_is_not_enumerated(milgate, tmp_path):
    done = run(
        milgate, tmp_path, program(flexible("main", "relu(x = x)")), {"x": ([1, 6, 1, 1], X)}
    )
    assert done.returncode == 2
    assert (
        "`main` does not take `x [1, 6, 1, 1]`; its enumerated shapes are `x [1, 2, 1, 3]`, "
        "`x [1, 3, 1, 2]` and `x [1, 1, 1, 2]`"
    ) in done.stderr


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("attributes:nil", 5, "no NSDictionary under `ANEFModelDescription`"),
        ("attributes:no-symbols", 5, "names nothing in `kANEFModelOutputSymbolsArrayKey`"),
        ("port:nameless", 5, "`LiveInputList` has no entry for `x`"),
        ("port:image", 5, "port `x`: it is an image"),
        ("port:interleaved", 5, "has an `Interleave` of 4"),
        ("port:fp32", 5, "holds fp32, but is declared as fp16"),
        ("port:overlapping", 5, "strides that do not fit"),
        ("port:huge", 5, "strides that do not fit"),
        ("port:narrow", 5, "[1, 1, 2, 1, 1], not those of [1, 2, 1, 3]"),
        ("port:mistyped", 5, "no usable `RowStride`"),
        ("run:inference", 4, "more than 127 inputs and outputs"),
        ("run:other-status", 5, "a status that is not on record"),
        ("run:nil", 5, "gave no error"),
    ],
)
def test_surprises_are_named_and_the_model_unloaded(standin, tmp_path, fault, status, words):
    done = run(standin, tmp_path, relu(fault), {"x": (SHAPE, X)})
    assert (done.returncode, done.stdout) == (status, "")
    assert words in done.stderr
    assert standin.calls()[-2:] == ["unload", "purge"]
    assert not (tmp_path / "out").exists()


def test_a_crash_while_running(standin, tmp_path):
    done = run(standin, tmp_path, relu("run:abort"), {"x": (SHAPE, X)})
    assert done.returncode == 5
    assert "crashed while running" in done.stderr


@pytest.mark.parametrize(
    ("machine", "fault"),
    [
        ("short-request", None),
        ("changed-optional", None),
        ("short-rows", None),
        ("", "port:no-symbol"),
    ],
)
def test_fallbacks(standin, tmp_path, machine, fault):
    done = run(standin, tmp_path, relu(fault), {"x": (SHAPE, X)}, env={"STANDIN_MACHINE": machine})
    assert outputs(done, tmp_path) == {"y": (SHAPE, [0, 0, 0, 1, 2, 3])}


def test_no_surface(standin, tmp_path):
    done = run(standin, tmp_path, relu(), {"x": (SHAPE, X)}, env={"STANDIN_MACHINE": "no-surfaces"})
    assert done.returncode == 5
    assert "`IOSurfaceCreate` gave no surface of 16384 bytes" in done.stderr


def test_the_example(device):
    example = device.command.build / "tests" / "ane" / "run_on_ane"
    assert subprocess.check_output([example], text=True).splitlines() == [
        "input a: fp16 1x2x1x2, 8 bytes",
        "input b: fp16 1x2x1x2, 8 bytes",
        "output gap: fp16 1x2x1x2, 8 bytes",
        "gap = 3C00 4000 4200 4400",
    ]


ROW = "tensor<fp16, [1, 1, 1, 32]>"


def accumulator():
    """Adds x to a state, and yields what the state held before."""
    ints, bools = "tensor<int32, [4]>", "tensor<bool, [4]>([false, false, false, false])"
    update = (
        f"slice_update(begin = {ints}([0, 0, 0, 0]), begin_mask = {bools}, end_mask = {bools}, "
        f"end = {ints}([1, 1, 1, 32]), squeeze_mask = {bools}, stride = {ints}([1, 1, 1, 1]), "
        "update = sum, x = held)"
    )
    body = statement(ROW, "held", "read_state(input = total)")
    body += statement(ROW, "sum", "add(x = held, y = x)") + statement(ROW, "next", update)
    body += "write_state(data = next, input = total);\n" + statement(ROW, "y", "relu(x = held)")
    return program(function("main", f"state<{ROW}> total, {ROW} x", body, "y"))


@pytest.mark.parametrize("start", [None, 10])
def test_a_state_lasts_from_run_to_run(optimised_standin, tmp_path, start):
    shape = [1, 1, 1, 32]
    inputs = {"x": (shape, [2] * 32)} | ({"total": (shape, [start] * 32)} if start else {})
    flags = ["--target", "m5", "--os", "26", "--repeat", "3"]
    done = run(optimised_standin, tmp_path, accumulator(), inputs, *flags)
    assert outputs(done, tmp_path) == {
        "y": (shape, [(start or 0) + 4] * 32),
        "total": (shape, [(start or 0) + 6] * 32),
    }


def test_a_state_stops_at_the_gate_where_it_is_refused(optimised_standin, tmp_path):
    done = run(
        optimised_standin,
        tmp_path,
        accumulator(),
        {"x": ([1, 1, 1, 32], [2] * 32)},
        "--target",
        "m1",
    )
    assert done.returncode == 1
    assert "ane/state" in done.stderr


def test_a_pipeline_runs_stage_by_stage(device, tmp_path):
    for index, (x, y, op) in enumerate([("x", "h", "mul"), ("h", "y", "add")]):
        body = statement(TENSOR, y, f"{op}(x = {x}, y = {x})")
        text = program(function("main", f"{TENSOR} {x}", body, y))
        write(tmp_path / "m.mlmodelc" / f"model{index}" / "model.mil", text)
    given = f"x={save(tmp_path / 'x.npy', SHAPE, X)}"
    done = device("run", tmp_path / "m.mlmodelc", "--input", given, "--output", tmp_path / "out")
    assert outputs(done, tmp_path) == {"y": (SHAPE, [2 * x * x for x in X])}
