"""Whole programs: control flow, states, lists, weights, and what goes wrong while running."""

import struct

import numpy as np
import pytest
from eval.harness import program, run

X = np.array([1, -2, 3], np.float16)
V = "tensor<fp16, [3]>"
LIST = f"list<{V}, ?>"


def counting_loop(limit, body="", carried=None):
    """`carried` is the type, first value and next value of a second variable, `y`."""
    kind, first, following = carried or ("int32", "zero", "j")
    return [
        "int32 zero = const()[val = int32(0)]",
        f"int32 n, {kind} y = while_loop(loop_vars = (zero, {first}))"
        f" (int32 i, {kind} u) {{ bool go = less(x = i, y = {limit}); }} -> (go)"
        f" (int32 j, {kind} v) {{ int32 k = add(x = j, y = int32(1)); {body} }}"
        f" -> (k, {following})",
    ]


@pytest.mark.parametrize("choice", [True, False])
def test_cond_runs_one_branch(milgate, tmp_path, choice):
    statements = [
        f"{V} a = abs(x = x)",
        f"{V} y = cond(pred = p) {{ {V} b = add(x = a, y = a); }} -> (b) {{}} -> (a)",
    ]
    done = run(milgate, tmp_path, program(statements, f"bool p, {V} x"), {"x": X, "p": choice})
    assert done.arrays["y"].tolist() == (abs(X) * (1 + choice)).tolist()


@pytest.mark.parametrize("turns", [0, 1, 4])
def test_a_loop_reads_outer_values_and_grows_its_own(milgate, tmp_path, turns):
    grown = "tensor<fp16, [?]>"
    body = f"{grown} w = concat(values = (v, a), axis = int32(0), interleave = bool(false));"
    statements = [f"{V} a = abs(x = x)", *counting_loop("m", body, (grown, "x", "w"))]
    text = program(statements, f"int32 m, {V} x", "n, y")
    done = run(milgate, tmp_path, text, {"x": X, "m": np.int32(turns)})
    assert done.arrays["n"] == turns
    assert done.arrays["y"].tolist() == [*X, *np.tile(abs(X), turns)]


def test_an_endless_loop_is_stopped(optimised, tmp_path):
    loop = "bool y = while_loop(loop_vars = p) (bool a) {} -> (a) (bool b) {} -> (b)"
    done = run(optimised, tmp_path, program([loop], "bool p"), {"p": True})
    assert done.returncode == 2
    assert "`while_loop` on line 4: the run is stopped after 1000000 turns" in done.stderr


MAKE_LIST = (
    f"{LIST} empty = make_list(init_length = int32(1), dynamic_length = bool(true),"
    ' elem_shape = int32(3), dtype = string("fp16"))'
)


def test_lists_keep_their_earlier_versions(milgate, tmp_path):
    body = (
        f'fp16 f = cast(x = j, dtype = string("fp16")); {V} item = mul(x = x, y = f);'
        f"{LIST} w = list_write(ls = v, index = j, value = item);"
    )
    statements = [
        MAKE_LIST,
        *counting_loop("int32(20)", body, (LIST, "empty", "w")),
        "tensor<int32, [2]> at = const()[val = tensor<int32, [2]>([19, 2])]",
        "tensor<fp16, [2, 3]> picked = list_gather(ls = y, indices = at)",
        "tensor<int32, [2]> to = const()[val = tensor<int32, [2]>([2, 30])]",
        f"{LIST} moved = list_scatter(ls = y, indices = to, value = picked)",
        f"{V} new = list_read(ls = moved, index = int32(2))",
        f"{V} old = list_read(ls = y, index = int32(2))",
        "int32 length = list_length(ls = moved)",
    ]
    done = run(
        milgate, tmp_path, program(statements, f"{V} x", "picked, new, old, length"), {"x": X}
    )
    assert {name: array.tolist() for name, array in done.arrays.items()} == {
        "picked": [(19 * X).tolist(), (2 * X).tolist()],
        "new": (19 * X).tolist(),
        "old": (2 * X).tolist(),
        "length": 31,
    }, done.stderr


ACCUMULATOR = program(
    [
        f"{V} y = read_state(input = s)",
        f"{V} sum = add(x = y, y = x)",
        "write_state(input = s, data = sum)",
    ],
    f"state<{V}> s, {V} x",
)


def test_a_state_starts_as_zeros_or_as_given_and_is_written_out(milgate, tmp_path):
    done = run(milgate, tmp_path, ACCUMULATOR, {"x": X}, ["--device", "cpu", "--repeat", "3"])
    assert (done.arrays["y"].tolist(), done.arrays["s"].tolist()) == ([2, -4, 6], [3, -6, 9])
    done = run(milgate, tmp_path, ACCUMULATOR, {"x": X, "s": abs(X)})
    assert done.arrays["s"].tolist() == [2, 0, 6]


def test_buffers_pass_as_tensors(milgate, tmp_path):
    buffer = "tensor_buffer<fp16, shape=[3], strides=[1], interleave_factors=[1]>"
    layout = "interleave_factors = tensor<uint8, [1]>([1]), strides = tensor<int64, [1]>([1])"
    statements = [
        f"{V} a = tensor_buffer_to_tensor<ios17>(input = x)",
        f"{V} b = abs(x = a)",
        f"{buffer} y = tensor_to_tensor_buffer<ios17>(input = b, {layout})",
    ]
    done = run(milgate, tmp_path, program(statements, f"{buffer} x"), {"x": X})
    assert done.arrays["y"].tolist() == [1, 2, 3]


def test_random_ops_have_their_distributions(milgate, tmp_path):
    many, shape = "tensor<fp32, [20000]>", "shape = tensor<int32, [1]>([20000])"
    uniform = f"random_uniform({shape}, low = fp32(2), high = fp32(6), seed = int32(SEED))"
    statements = [
        *(
            f"{many} u{i} = {uniform}".replace("SEED", seed)
            for i, seed in enumerate(["7", "7", "-1", "-1"])
        ),
        f"{many} n = random_normal({shape}, mean = fp32(5), stddev = fp32(2))",
        f"{many} b = random_bernoulli({shape}, prob = fp32(0.25))",
        f"{many} c = random_categorical(x = x, size = int32(20000))",
    ]
    text = program(statements, "tensor<fp32, [3]> x", "u0, u1, u2, u3, n, b, c")
    shares = np.array([0.125, 0.5, 0.375], np.float32)
    y = run(milgate, tmp_path, text, {"x": np.log(shares)}).arrays
    assert (y["u0"] == y["u1"]).all() and (y["u2"] != y["u3"]).any()
    quantiles = [0.023, 0.159, 0.5, 0.841, 0.977]
    assert np.quantile(y["n"], quantiles) == pytest.approx([1, 3, 5, 7, 9], abs=0.1)
    assert np.quantile(y["u2"], [0, 0.25, 1]) == pytest.approx([2, 3, 6], abs=0.05)
    assert np.bincount(y["b"].astype(int)) / 20000 == pytest.approx([0.75, 0.25], abs=0.02)
    assert np.bincount(y["c"].astype(int)) / 20000 == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize(
    ("kind", "code", "data", "expected"),
    [
        ("fp16", 1, X.tobytes(), X.tolist()),
        ("int4", 8, bytes([0x8F, 0x07]), [-1, -8, 7]),
        ("uint3", 12, bytes([0b11_010_001, 0b1]), [1, 2, 7]),
        ("uint6", 13, bytes([0b11_000001, 0b0010_1111, 0b10]), [1, 63, 34]),
    ],
)
def test_weights_are_read_from_their_file(milgate, tmp_path, kind, code, data, expected):
    spare_bits = -3 * int(kind[-1]) % 8 if "int" in kind else 0
    record = struct.pack("<IIQQQ32x", 0xDEADBEEF, code, len(data), 128, spare_bits)
    (tmp_path / "w.bin").write_bytes(struct.pack("<II56x", 1, 2) + record + data)
    blob = 'BLOBFILE(path = string("@model_path/w.bin"), offset = uint64(64))'
    text = program([f"tensor<{kind}, [3]> y = const()[val = tensor<{kind}, [3]>({blob})]"])
    assert run(milgate, tmp_path, text).arrays["y"].tolist() == expected
    (tmp_path / "w.bin").unlink()
    done = run(milgate, tmp_path, text, flags=["--device", "cpu", "--no-weights"])
    assert done.returncode == 1
    assert "w.bin" in done.stderr


def indices(*numbers):
    return np.array(numbers, np.int32)


GATHER = "tensor<fp16, [?]> y = gather(x = x, indices = i, validate_indices = bool(CHECK))"
FAULTS = [
    ([GATHER.replace("CHECK", "false")], indices(0, 3), "`indices` holds 3, but axis 0 has size 3"),
    ([GATHER.replace("CHECK", "false")], indices(-4), "`indices` holds -4"),
    ([GATHER.replace("CHECK", "true")], indices(-1), "`indices` holds -1"),
    (["tensor<fp16, [?]> y = reshape(x = x, shape = i)"], indices(4), "has 3 elements"),
    (
        ["tensor<fp16, [6]> y = tile(x = x, reps = i)"],
        indices(3),
        "comes out as `tensor<fp16, [9]>`",
    ),
    (["tensor<fp16, [?]> y = tile(x = x, reps = i)"], indices(2**31 - 1), "more than 2147483647"),
    (
        ["tensor<int32, [3]> y = add(x = i, y = tensor<int32, [3]>([1, 2, 3]))"],
        indices(1, 2),
        "does not broadcast",
    ),
    ([MAKE_LIST, f"{V} y = list_read(ls = empty, index = i)"], indices(0), "has not been written"),
    (
        [
            MAKE_LIST,
            f"{LIST} l = list_write(ls = empty, index = i, value = x)",
            f"{V} y = abs(x = x)",
        ],
        indices(-1),
        "no place -1",
    ),
    (
        [f"{V} y = custom_layer(x = x)"],
        indices(0),
        "`custom_layer` on line 4: this op is not supported",
    ),
    (["bf16 y = const()[val = bf16(1)]"], indices(0), "the type `bf16` is not supported"),
    (['string y = const()[val = string("a")]'], indices(0), "not supported as an input or output"),
]


@pytest.mark.parametrize(("statements", "given", "reason"), FAULTS)
def test_what_cannot_be_evaluated_says_why(milgate, tmp_path, statements, given, reason):
    text = program(statements, f"tensor<int32, [?]> i, {V} x")
    done = run(milgate, tmp_path, text, {"x": X, "i": given})
    assert (done.returncode, done.arrays) == (2, {})
    assert reason in done.stderr


@pytest.mark.parametrize(
    "statement",
    [
        f"{V} y = add(x = x)",
        f"{V} y = abs(x = z)",
        f"{V} y = cond(pred = bool(true))",
        "fp16 y = abs(x = x)",
    ],
)
def test_an_invalid_program_never_runs_however_it_is_silenced(milgate, tmp_path, statement):
    text = program([statement], f"{V} x")
    assert run(milgate, tmp_path, text, {"x": X}).returncode == 1
    done = run(milgate, tmp_path, text, {"x": X}, ["--device", "cpu", "--ignore", "mil/"])
    assert done.returncode == 1
    done = run(milgate, tmp_path, text.replace(";", "; // milgate: ignore mil/", 1), {"x": X})
    assert (done.returncode in (1, 2), done.arrays) == (True, {})
    assert done.stderr.startswith("milgate: ")
