"""Limits, and a machine that fails."""

import json
import os
import re
import resource
import signal
import subprocess
import sys
import time

import pytest
from cli.programs import GOOD, INVALID, T, program

DEEP = 100_000
OVER_A_LIMIT = {
    "literal": program(f"{T} y = relu(x = x)[a = tensor<fp16, [...]>({'[' * DEEP}{']' * DEEP})];"),
    "type": program(inputs=f"{'tuple<' * DEEP}fp16{'>' * DEEP} y"),
    "blocks": program("f() {" * DEEP + "} -> ();" * DEEP),
    "attributes": program(inputs="tensor<fp16, [], [a = " * DEEP),
    "attribute list": program(f"f()[{', '.join(f'a{i} = int32(1)' for i in range(1001))}];"),
    "rank": program(inputs=f"tensor<fp16, [{', '.join('1' * 33)}]> y"),
    "name": program(inputs=f"fp16 {'y' * 5000}"),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (64 << 20, 64 << 20))


@pytest.mark.parametrize("kind", OVER_A_LIMIT)
def test_a_limit_is_named(milgate, kind):
    (file,) = milgate.check("-", stdin=OVER_A_LIMIT[kind])
    assert file["verdict"] == "unreadable"
    assert [found["rule"] for found in file["diagnostics"]] == ["input/limit"]


def test_a_file_over_the_limit_is_not_read(milgate, tmp_path):
    with (tmp_path / "huge.mil").open("wb") as sparse:
        sparse.truncate(3 << 30)
    (found,) = milgate.check(tmp_path / "huge.mil")[0]["diagnostics"]
    assert "larger than 2047 MiB" in found["message"]


def test_output_is_capped_and_says_by_how_much(milgate):
    text = program(*(f"{T} y{i} = relu(x = unknown{i});" for i in range(1500)), outputs="y0")
    (file,) = milgate.check("--route=none", "-", stdin=text)
    assert (len(file["diagnostics"]), file["omitted"]) == (1000, 500)
    assert "1500 errors (500 not shown)" in milgate("check", "-", stdin=text).stdout


def test_the_report_on_eligibility_is_capped(milgate):
    function = GOOD[GOOD.index("    func") : GOOD.rindex("}")]
    text = GOOD.replace(function, "".join(function.replace("main", f"f{i}") for i in range(1003)))
    (file,) = milgate.check("--route=coreml", "-", stdin=text)
    assert (len(file["eligibility"]), file["eligibility_omitted"]) == (1000, 3)


def test_the_parameters_of_an_op_are_capped(milgate):
    text = program(f"{T} y = relu({', '.join(f'a{i} = x' for i in range(150))});")
    assert "and 51 more parameters" in milgate("ops", "relu", "--in", "-", stdin=text).stdout


@pytest.mark.parametrize("form", ["table", "csv", "markdown", "html"])
def test_the_names_in_a_survey_are_capped(milgate, form):
    text = program(*(f"{T} y{i} = op{i:04}(x = x);" for i in range(1007)), outputs="y0")
    shown = re.sub(
        r'data-tags="[^"]*"', "", milgate("classify", "--format", form, "-", stdin=text).stdout
    )
    assert ("op0999" in shown, "op1000" in shown, "and 7 more" in shown) == (True, False, True)


def test_a_huge_shape_over_a_tiny_literal_allocates_nothing(optimised):
    for sizes in ("2147483647, 2147483647", ", ".join(["4294967295"] * 8), "9" * 30):
        kind = f"tensor<fp16, [{sizes}]>"
        done = subprocess.run(
            [optimised.path, "check", "-"],
            input=program(f"{kind} y = const()[val = {kind}([1])];").encode(),
            preexec_fn=cap_memory if sys.platform == "linux" else None,
            capture_output=True,
            check=False,
        )
        assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
@pytest.mark.parametrize("command", ["check", "classify"])
def test_a_file_beyond_memory_does_not_end_the_run(optimised, tmp_path, command):
    # One fits at a time, and each is too large for malloc to keep once it is freed.
    for name, megabytes in {"a": 33, "b": 33, "c": 300, "d": 33}.items():
        with (tmp_path / f"{name}.mil").open("w") as file:
            file.write(GOOD + " " * (33 << 20))
            file.truncate(megabytes << 20)
    done = subprocess.run(
        [optimised.path, command, "--format=json", "-j2", tmp_path],
        preexec_fn=cap_memory,
        capture_output=True,
        check=False,
    )
    verdicts = [file["verdict"] for file in json.loads(done.stdout)["files"]]
    assert verdicts == ["pass", "pass", "unreadable", "pass"]
    assert command == "classify" or b"not enough memory" in done.stdout


def test_a_closed_pipe_ends_the_run_quietly(milgate):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [milgate.path, "check", "-"],
        input=INVALID.encode(),
        stdout=writer,
        stderr=subprocess.PIPE,
        check=False,
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (2, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
def test_a_report_that_cannot_be_written_is_no_pass(milgate):
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [milgate.path, "check", "-"],
            input=GOOD.encode(),
            stdout=full,
            stderr=subprocess.PIPE,
            check=False,
        )
    assert done.returncode == 2
    assert b"no space left" in done.stderr


REWRITERS = {
    "fmt": (["fmt"], " " + GOOD, GOOD),
    "fix": (["check", "--fix", "-j8"], INVALID, INVALID.replace("-1", "int32(-1)")),
}


@pytest.mark.parametrize("rewriter", REWRITERS)
def test_nothing_is_lost_when_the_disk_fills(milgate, tmp_path, rewriter):
    command, before, _ = REWRITERS[rewriter]
    path = tmp_path / "k.mil"
    path.write_text(before)
    done = subprocess.run(
        [milgate.path, *command, path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 2
    assert b"cannot write" in done.stderr
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, before)]


@pytest.mark.parametrize("rewriter", REWRITERS)
def test_nothing_is_lost_or_left_behind_when_interrupted(milgate, tmp_path, rewriter):
    command, before, after = REWRITERS[rewriter]
    paths = [tmp_path / f"{i:03}.mil" for i in range(300)]
    for path in paths:
        path.write_text(before)
    with subprocess.Popen([milgate.path, *command, tmp_path], stderr=subprocess.DEVNULL) as process:
        while paths[0].read_text() != after and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert process.returncode in (0, -signal.SIGINT)
    assert sorted(tmp_path.iterdir()) == paths
    assert {path.read_text() for path in paths} <= {before, after}


def test_pipes_that_do_not_block(milgate):
    text = program(*(f"{T} y{i} = relu(x = x);" for i in range(5000)), outputs="y0").encode()

    def unblock():
        os.set_blocking(0, False)
        os.set_blocking(1, False)

    with subprocess.Popen(
        [milgate.path, "fmt", "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=unblock,
    ) as process:
        time.sleep(0.05)
        assert process.communicate(text)[0] == text


def test_a_file_that_shrinks_while_it_is_read(milgate, tmp_path):
    path = tmp_path / "k.mil"
    path.write_text(program(*(f"{T} y{i} = relu(x = x);" for i in range(40_000)), outputs="y0"))
    command = [milgate.path, "check", "--format=concise", "--route=none", *[path] * 10]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while process.poll() is None and (size := path.stat().st_size):
            os.truncate(path, max(0, size - 5000))
            time.sleep(0.0002)
        assert process.stderr.read() == b""
    assert process.returncode in (1, 2)


@pytest.mark.parametrize("over_a_page", [0, 1])
def test_a_large_file_ends_where_it_ends(milgate, tmp_path, over_a_page):
    path = tmp_path / "k.mil"
    path.write_text(INVALID.rjust((2 << 20) + over_a_page))
    assert milgate.check(path)[0]["diagnostics"] == milgate.findings(path.read_text())
