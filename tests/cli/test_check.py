import os
import pty
import re
import subprocess

import pytest
from cli.programs import BLOCKED, GOOD, INVALID, WARNED, T, program


@pytest.mark.parametrize(
    ("text", "flags", "status", "verdict"),
    [
        (GOOD, [], 0, "pass"),
        (BLOCKED, [], 1, "blocked"),
        (BLOCKED, ["--route", "coreml"], 0, "pass"),
        (BLOCKED, ["--route=none"], 0, "pass"),
        (BLOCKED, ["--ignore", "ane/state"], 0, "pass"),
        (BLOCKED, ["--ignore", "perf/,ane/"], 0, "pass"),
        (INVALID, [], 1, "invalid"),
        (INVALID, ["--ignore", "syntax/"], 1, "invalid"),
        (WARNED, [], 0, "pass"),
        (WARNED, ["--strict"], 1, "pass"),
        ("", ["--ignore", "input/"], 2, "unreadable"),
    ],
)
def test_status_and_verdict(milgate, text, flags, status, verdict):
    assert milgate("check", *flags, "-", stdin=text).returncode == status
    assert milgate.check(*flags, "-", stdin=text)[0]["verdict"] == verdict


def test_the_full_format_shows_place_reason_and_way_out(milgate):
    assert milgate(
        "check", "--route=none", "-", stdin=program(f"{T} y = relu(x = x_in);")
    ).stdout == (
        "error[mil/undefined-name]: `x_in` is not defined in `main`\n"
        "  --> -:3:48 in main\n"
        "   |\n"
        " 3 |    tensor<fp16, [1, 32]> y = relu(x = x_in);\n"
        "   |                                       ^^^^\n"
        "   = help: did you mean `x`?\n"
        "\n"
        "1 program checked (route: none): invalid; 1 error\n"
    )


def test_columns_count_characters(milgate):
    text = program(f'{T} y = relu(x = x)[a = string("ééé"), b = 1];')
    (found,) = milgate.findings(text)
    line = text.split("\n")[found["line"] - 1]
    assert line[found["column"] - 1 : found["end_column"] - 1] == "1"


def test_a_long_line_is_windowed(milgate):
    padding = ", ".join(f'a{i} = string("é")' for i in range(500))
    text = program(f"{T} y = relu(x = x)[{padding}, b = true, {padding.replace('a', 'c')}];")
    code, marks = milgate("check", "-", stdin=text).stdout.split("\n")[3:5]
    assert len(code) < 100
    assert code[marks.index("^") :].startswith("true")


def test_repeats_are_folded_for_people_only(milgate):
    text = program(*(f"{T} y{i} = softmax(axis = -1, x = x);" for i in range(28)), outputs="y0")
    full = milgate("check", "--route=none", "-", stdin=text).stdout
    assert full.count("error[") == 1
    assert "and 27 more like this, on lines 4, 5, 6, 7" in full
    assert milgate("check", "--format=concise", "-", stdin=text).stdout.count("error[") == 28


def test_names_and_strings_are_not_banned_ops(milgate):
    text = program(
        f'{T} scatter = relu(x = slice_update)[name = string("RangeDims state<>")];',
        inputs=f"{T} slice_update",
        outputs="scatter",
    )
    assert milgate.findings(text) == []


def test_folders_are_searched_in_order_and_a_bundle_counts_once(milgate, tmp_path):
    for name in ("b.mil", "a/K.MIL", "c.mlmodelc/model.mil", "notes.txt", "._b.mil"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(GOOD)
    found = [file["path"] for file in milgate.check(".", cwd=tmp_path)]
    assert found == ["./a/K.MIL", "./b.mil", "./c.mlmodelc"]
    assert milgate.check("c.mlmodelc/", cwd=tmp_path)[0]["path"] == "c.mlmodelc/"


def test_a_folder_without_programs_is_no_pass(milgate, tmp_path):
    done = milgate("check", tmp_path)
    assert done.returncode == 2
    assert done.stdout.count("error[input/no-program]") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "--fromat", "json", "-"], "did you mean `--format`?"),
        (["check", "-strict", "-"], "did you mean `--strict`?"),
        (["chekc"], "did you mean `check`?"),
        (["check", "--format", "xml", "-"], "--format takes full, concise"),
        (["check", "--route", "ane", "-"], "direct, coreml or none"),
        (["check", "--ignore", "ane/scater", "-"], "did you mean `ane/scatter`?"),
        (["check", "--route"], "needs a value"),
        (["check", "--strict=1", "-"], "takes no value"),
        (["check", "-j0", "-"], "from 1 up"),
        (["check"], "needs a path"),
        ([], "usage:"),
    ],
)
def test_wrong_usage(milgate, arguments, message):
    done = milgate(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_every_command_has_help(milgate):
    commands = re.findall(r"^  (\w+)  ", milgate("--help").stdout, re.MULTILINE)
    assert {"check", "fmt", "show"} <= set(commands)
    for command in commands:
        assert milgate(command, "--help").stdout.startswith(f"usage: milgate {command} ")
    assert re.fullmatch(r"milgate \d+\.\d+\.\d+\n", milgate("--version").stdout)


def on_a_terminal(milgate, **variables):
    reader, writer = pty.openpty()
    command = [milgate.path, "check", "-"]
    subprocess.run(command, input=INVALID.encode(), stdout=writer, env=variables, check=False)
    output = os.read(reader, 65536)
    os.close(reader)
    os.close(writer)
    return output


def test_colour_is_for_terminals_that_want_it(milgate):
    assert b"\033[" in on_a_terminal(milgate, TERM="xterm")
    assert b"\033[" not in on_a_terminal(milgate, TERM="xterm", NO_COLOR="1")
    assert "\033[" not in milgate("check", "-", stdin=INVALID).stdout


def test_a_path_cannot_open_a_workflow_command(milgate, tmp_path):
    (tmp_path / "::error::k.mil").write_text(INVALID)
    done = milgate("check", "--format=concise", "::error::k.mil", cwd=tmp_path)
    assert done.stdout.startswith("./::error::k.mil:3:")
