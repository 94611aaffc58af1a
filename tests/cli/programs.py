"""Small programs that the tests of the command share."""

T = "tensor<fp16, [1, 32]>"


def program(*statements, inputs=f"{T} x", outputs="y"):
    body = "".join(f"            {statement}\n" for statement in statements)
    function = f"    func main<ios18>({inputs}) {{\n{body}        }} -> ({outputs});\n"
    return f"program(1.3) {{\n{function}}}\n"


GOOD = program(f"{T} y = relu(x = x);")
BLOCKED = program(f"{T} y = read_state(input = s);", inputs=f"state<{T}> s")
INVALID = program(f"{T} y = softmax(axis = -1, x = x);")
WARNED = program(f"{T} y = add(x = x, y = fp16(1e9));")
