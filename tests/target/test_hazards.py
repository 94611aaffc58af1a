"""The rules for idioms that fail in fp16: each spelling draws one, and each safe form none."""

import pytest

TYPES = {
    "F": "fp16",
    "T": "tensor<fp16, [2, 4]>",
    "S": "tensor<fp16, [2, 1]>",
    "W": "tensor<fp32, [2, 4]>",
    "V": "tensor<fp32, [2, 1]>",
    "B": "tensor<bool, [2, 4]>",
}
ROW = "axes = tensor<int32, [1]>([-1]), keep_dims = bool(true)"
WIDEN, NARROW = 'cast(dtype = string("fp32"), x = {})', 'cast(dtype = string("fp16"), x = {})'


@pytest.fixture
def found(milgate, tmp_path):
    """The findings of one rule. A statement starts with a key of TYPES, and the last gives `y`."""

    def check(rule, statements, route="direct"):
        body = "".join(f"{TYPES[each[0]]}{each[1:]};\n" for each in statements)
        inputs = f"{TYPES['T']} x, {TYPES['T']} m"
        path = tmp_path / "k.mil"
        path.write_text(f"program(1.3) {{ func main<ios18>({inputs}) {{\n{body}}} -> (y); }}")
        (file,) = milgate.check("--route", route, path)
        assert file["verdict"] != "invalid", file["diagnostics"]
        return [each for each in file["diagnostics"] if each["rule"] == f"numeric/{rule}"]

    return check


MEAN = f"S v = reduce_mean({ROW}, x = q)"
SHIFT = "S e = add(x = fp16(0.001), y = v)"
INVERSE_ROOT = "S r = rsqrt(epsilon = fp16(0.001), x = v)"
SCALE = "T y = mul(x = x, y = r)"


def norm_of(name):
    return [
        f"T q = mul(x = {name}, y = {name})",
        MEAN,
        INVERSE_ROOT,
        f"T y = mul(x = {name}, y = r)",
    ]


MEAN_SQUARES = {
    "pow": ["T q = pow(x = x, y = fp16(2))", MEAN],
    "mul": ["T q = mul(x = x, y = x)", MEAN],
    "square": ["T q = square(x = x)", MEAN],
    "sum": [
        "T q = square(x = x)",
        f"S s = reduce_sum({ROW}, x = q)",
        "S v = real_div(x = s, y = fp16(4))",
    ],
    "sum_square": [f"S s = reduce_sum_square({ROW}, x = x)", "S v = mul(x = fp16(0.25), y = s)"],
    "wide mean": [
        "T q = square(x = x)",
        "W w = " + WIDEN.format("q"),
        f"V s = reduce_mean({ROW}, x = w)",
        "S v = " + NARROW.format("s"),
    ],
    "scaled too little": ["T u = mul(x = x, y = fp16(0.5))", "T q = square(x = u)", MEAN],
}
ENDINGS = {
    "rsqrt": [INVERSE_ROOT, SCALE],
    "add": [SHIFT, "S r = rsqrt(epsilon = fp32(1e-12), x = e)", "T y = mul(x = r, y = x)"],
    "pow": [SHIFT, "S r = pow(x = e, y = fp16(-0.5))", SCALE],
    "divide": [SHIFT, "S r = sqrt(x = e)", "T y = real_div(x = x, y = r)"],
    "epsilon last": [
        "S t = sqrt(x = v)",
        "S r = add(x = t, y = fp16(0.001))",
        "T y = real_div(x = x, y = r)",
    ],
    "reciprocal": [SHIFT, "S t = sqrt(x = e)", "S r = real_div(x = fp16(1), y = t)", SCALE],
    "inverse": [SHIFT, "S t = sqrt(x = e)", "S r = inverse(epsilon = fp16(0), x = t)", SCALE],
    "gain first": [INVERSE_ROOT, "S g = mul(x = r, y = fp16(2))", "T y = mul(x = x, y = g)"],
    "tile": [
        INVERSE_ROOT,
        "T t = tile(reps = tensor<int32, [2]>([1, 4]), x = r)",
        "T y = mul(x = x, y = t)",
    ],
}
SPELLINGS = {name: start + ENDINGS["add"] for name, start in MEAN_SQUARES.items()} | {
    f"then {name}": MEAN_SQUARES["pow"] + ending for name, ending in ENDINGS.items()
}


@pytest.mark.parametrize("statements", SPELLINGS.values(), ids=SPELLINGS)
def test_each_spelling_of_a_norm_is_found(found, statements):
    (finding,) = found("rms-overflow", statements)
    assert "milgate verify" in finding["help"]


PEAK = [
    "T a = abs(x = x)",
    f"S t = reduce_max({ROW}, x = a)",
    "S p = maximum(x = t, y = fp16(0.01))",
]
SAFE_NORMS = {
    "over its peak": [*PEAK, "T u = real_div(x = x, y = p)", *norm_of("u")],
    "times the inverse": [
        *PEAK,
        "S i = inverse(epsilon = fp16(0), x = p)",
        "T u = mul(x = i, y = x)",
        *norm_of("u"),
    ],
    "tanh": ["T u = tanh(x = x)", *norm_of("u")],
    "clipped": ["T u = clip(alpha = fp16(-200), beta = fp16(200), x = x)", *norm_of("u")],
    "scaled enough": ["T u = mul(x = x, y = fp16(0x1p-8))", *norm_of("u")],
    "fp32": [
        "W w = " + WIDEN.format("x"),
        "W q = square(x = w)",
        f"V v = reduce_mean({ROW}, x = q)",
        "V r = rsqrt(epsilon = fp32(1e-6), x = v)",
        "W y = mul(x = w, y = r)",
    ],
    "no norm": ["T q = square(x = x)", MEAN, "S y = sqrt(x = v)"],
}


@pytest.mark.parametrize("statements", SAFE_NORMS.values(), ids=SAFE_NORMS)
def test_a_norm_that_cannot_overflow_is_not(found, statements):
    assert not found("rms-overflow", statements)


def test_the_peak_of_another_tensor_is_no_help(found):
    assert found("rms-overflow", [*PEAK, "T u = real_div(x = m, y = p)", *norm_of("u")])


def test_a_sum_overflows_sooner_than_its_terms(found):
    clip = "T u = clip(alpha = fp16(-200), beta = fp16(200), x = x)"
    total = f"S v = reduce_sum_square({ROW}, x = u)"
    (finding,) = found("rms-overflow", [clip, total, INVERSE_ROOT, SCALE])
    assert "magnitudes of 128" in finding["message"]


@pytest.mark.parametrize("route", ["direct", "coreml"])
def test_norms_are_folded_into_the_first(found, route):
    statements = []
    for x, y in ["xa", "ab", "by"]:
        statements += [
            f"S v{y} = reduce_sum_square({ROW}, x = {x})",
            f"S r{y} = rsqrt(epsilon = fp16(0.001), x = v{y})",
            f"T {y} = mul(x = {x}, y = r{y})",
        ]
    (finding,) = found("rms-overflow", statements, route)
    assert finding["line"] == 2
    assert finding["message"].endswith("as do 2 more ops")


DIVIDE = "T y = real_div(x = m, y = g)"
TINY = "T g = add(x = x, y = fp16(1e-12))"
EPSILONS = {
    "add": ([TINY, DIVIDE], True),
    "rounded already": (["T g = add(x = fp16(0x0p+0), y = x)", DIVIDE], True),
    "cast": (["T g = add(x = x, y = c)", DIVIDE], True),
    "maximum": (["T g = maximum(x = x, y = fp16(1e-8))", DIVIDE], True),
    "clip": (["T g = clip(alpha = fp16(1e-9), beta = fp16(inf), x = x)", DIVIDE], True),
    "root": ([TINY, "T r = sqrt(x = g)", "T y = real_div(x = m, y = r)"], True),
    "log": ([TINY, "T y = log(epsilon = fp32(1e-45), x = g)"], True),
    "parameter": (["T y = rsqrt(epsilon = fp16(1e-12), x = x)"], True),
    "layer_norm": (
        ["T y = layer_norm(axes = tensor<int32, [1]>([1]), epsilon = fp16(1e-12), x = x)"],
        True,
    ),
    "survives": (["T g = add(x = x, y = fp16(6e-8))", DIVIDE], False),
    "guards nothing": ([TINY, "T y = real_div(x = g, y = m)"], False),
    "never zero": (
        [
            "T s = sigmoid(x = x)",
            "T t = add(x = s, y = fp16(1))",
            "T g = add(x = t, y = fp16(1e-12))",
            DIVIDE,
        ],
        False,
    ),
    "has its own": ([TINY, "T y = log(epsilon = fp16(0.001), x = g)"], False),
    "a converter's default": (["T y = log(epsilon = fp16(0x0p+0), x = x)"], False),
    "fp32": (
        [
            "W w = " + WIDEN.format("x"),
            "W g = add(x = w, y = fp32(1e-12))",
            "W y = real_div(x = w, y = g)",
        ],
        False,
    ),
}


@pytest.mark.parametrize(("statements", "is_lost"), EPSILONS.values(), ids=EPSILONS)
def test_epsilons(found, statements, is_lost):
    narrowed = "F c = " + NARROW.format("fp32(1e-12)")
    assert len(found("epsilon-zero", [narrowed, *statements])) == is_lost


PADDING = "B c = equal(x = m, y = fp16(0))"
SOFTMAX = "T y = softmax(axis = int32(-1), x = s)"
ADD = ["T s = add(x = x, y = k)", SOFTMAX]
FILL = ["T s = select(a = fp16(-inf), b = x, cond = c)", SOFTMAX]


def constant(rows):
    return f"T k = const()[val = {TYPES['T']}({rows})]"


MASKS = {
    "select": ([PADDING, *FILL], True),
    "added": ([PADDING, "T k = select(a = fp16(0), b = fp16(-inf), cond = c)", *ADD], True),
    "product": (["T i = sub(x = fp16(1), y = m)", "T k = mul(x = i, y = fp16(-inf))", *ADD], True),
    "narrowed": (
        [
            "W w = " + WIDEN.format("m"),
            "W p = mul(x = w, y = fp32(-1e9))",
            "T k = " + NARROW.format("p"),
            *ADD,
        ],
        True,
    ),
    "scaled": (
        [
            PADDING,
            "T k = select(a = fp16(-inf), b = x, cond = c)",
            "T s = mul(x = k, y = fp16(0.5))",
            SOFTMAX,
        ],
        True,
    ),
    "constant row": ([constant("[[0, 0, 0, 0], [-inf, -inf, -inf, -inf]]"), *ADD], True),
    "causal": ([constant("[[0, -inf, -inf, -inf], [-inf, 0, -inf, -inf]]"), *ADD], False),
    "by position": (
        [constant("[[0, 1, 2, 3], [0, 1, 2, 3]]"), "B c = greater(x = k, y = m)", *FILL],
        False,
    ),
    "by position, from a tensor": (
        [
            constant([[float("-inf")] * 4] * 2),
            f"B c = const()[val = {TYPES['B']}({str([[True, False] * 2] * 2).lower()})]",
            "T s = select(a = k, b = x, cond = c)",
            SOFTMAX,
        ],
        False,
    ),
    "lowest, added": ([PADDING, "T k = select(a = fp16(-65504), b = m, cond = c)", *ADD], True),
    "lowest, not added": (
        [PADDING, "T s = select(a = fp16(-65504), b = x, cond = c)", SOFTMAX],
        False,
    ),
    "finite": ([PADDING, "T s = select(a = fp16(-10000), b = x, cond = c)", SOFTMAX], False),
    "floored": (
        [
            PADDING,
            "T k = select(a = fp16(-inf), b = x, cond = c)",
            "T s = maximum(x = k, y = fp16(-10000))",
            SOFTMAX,
        ],
        False,
    ),
    "an input": (["T s = add(x = x, y = m)", SOFTMAX], False),
}


@pytest.mark.parametrize(("statements", "loses_row"), MASKS.values(), ids=MASKS)
def test_masks(found, statements, loses_row):
    assert len(found("infinite-mask", statements)) == loses_row
