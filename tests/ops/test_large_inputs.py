"""What many ops share is not spelt out, or read again, for each of them."""

FLAGS = ("--route", "none")


def program(inputs, statements):
    return f"program(1.3) {{ func main<ios18>({inputs}) {{ {statements} }} -> (y); }}"


def test_a_huge_type_is_abridged(milgate):
    wide = "tuple<" + ", ".join(["fp16"] * 5000) + ">"
    (found,) = milgate.findings(program(f"{wide} x", "fp16 y = relu(x = x);"), *FLAGS)
    assert found["message"] == "`x` of `relu` must be a tensor, but is `tuple<…>`"


def test_a_long_list_of_split_sizes_is_read_in_full(milgate):
    count = 3000
    results = ", ".join(f"tensor<fp16, [1]> y{i}" for i in range(count - 1))
    sizes = f"tensor<int32, [{count}]>([{', '.join(['1'] * count)}])"
    split = (
        f"{results}, tensor<fp16, [2]> y = split(axis = int32(0), split_sizes = {sizes}, x = x);"
    )
    (found,) = milgate.findings(program(f"tensor<fp16, [{count}]> x", split), *FLAGS)
    assert found["message"].startswith("`y` is declared `tensor<fp16, [2]>`")
