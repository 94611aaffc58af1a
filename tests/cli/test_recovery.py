"""One mistake gives one error, on its own line."""

import re

from cli.programs import T, program

TOKEN = re.compile(r'"[^"]*"|->|[\w.@-]+|\S')
STATEMENTS = [
    'tensor<int32, [2]> order = const()[name = string("order"), val = tensor<int32, [2]>([0, 1])];',
    f'{T} a = transpose(perm = order, x = x)[name = string("a")];',
    f"{T} b = add(x = a, y = fp16(0.5));",
    f"{T} y = mul(x = b, y = a);",
]


def test_dropping_or_doubling_any_token_of_a_statement(milgate, tmp_path):
    lines = {}
    for index, statement in enumerate(STATEMENTS):
        for token in TOKEN.finditer(statement):
            for name, text in (("dropped", ""), ("doubled", f"{token[0]} {token[0]}")):
                edited = statement[: token.start()] + text + statement[token.end() :]
                path = tmp_path / f"{index}-{token.start()}-{name}.mil"
                path.write_text(program(*STATEMENTS[:index], edited, *STATEMENTS[index + 1 :]))
                lines[str(path)] = index + 3
    for file in milgate.check("--route=none", tmp_path):
        assert [found["line"] for found in file["diagnostics"]] == [lines[file["path"]]], file
