"""Limits, and a machine that fails."""

import os
import resource
import signal
import subprocess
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


def test_fmt_loses_nothing_when_the_disk_fills(milgate, tmp_path):
    path = tmp_path / "k.mil"
    path.write_text(" " + GOOD)
    done = subprocess.run(
        [milgate.path, "fmt", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 2
    assert b"cannot write" in done.stderr
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, " " + GOOD)]


def test_fmt_loses_nothing_when_interrupted(milgate, tmp_path):
    paths = [tmp_path / f"{i:03}.mil" for i in range(300)]
    for path in paths:
        path.write_text(" " + GOOD)
    with subprocess.Popen([milgate.path, "fmt", tmp_path]) as process:
        while paths[0].read_text() != GOOD and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGINT)
    assert sorted(tmp_path.iterdir()) == paths
    assert {path.read_text() for path in paths} <= {GOOD, " " + GOOD}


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
