import json

import pytest
from cli.programs import GOOD, INVALID, T, program

import corpus

SQUASHED = f"program(1.3){{func main<ios18>({T} x){{{T} y=relu(x=x);}}->(y);}}\n"


def test_fmt_rewrites_in_place_and_check_only_reports(milgate, tmp_path):
    path = tmp_path / "k.mil"
    path.write_text(SQUASHED)
    path.chmod(0o640)
    done = milgate("fmt", "--check", path)
    assert (done.returncode, done.stdout) == (1, f"would reformat {path}\n")
    assert path.read_text() == SQUASHED
    assert milgate("fmt", path).returncode == 0
    assert path.read_text() == GOOD
    assert path.stat().st_mode & 0o777 == 0o640
    assert milgate("fmt", "--check", tmp_path).returncode == 0
    assert list(tmp_path.iterdir()) == [path]


def test_fmt_writes_through_a_link(milgate, tmp_path):
    (tmp_path / "blob").write_text(SQUASHED)
    (tmp_path / "k.mil").symlink_to("blob")
    milgate("fmt", tmp_path / "k.mil")
    assert (tmp_path / "k.mil").is_symlink()
    assert (tmp_path / "blob").read_text() == GOOD


def test_fmt_leaves_a_file_with_syntax_errors(milgate, tmp_path):
    path = tmp_path / "k.mil"
    path.write_text(" " + INVALID)
    done = milgate("fmt", path)
    assert done.returncode == 1
    assert "syntax/bare-literal" in done.stderr
    assert path.read_text() == " " + INVALID
    assert milgate("fmt", "-", stdin=INVALID).stdout == ""


@pytest.mark.parametrize("name", ["comments", "blocks", "types", "values"])
def test_fmt_restores_the_layout(milgate, name):
    text = (corpus.CORPUS / "language" / f"{name}.mil").read_text()
    flattened = "\n".join(line.lstrip() for line in text.split("\n"))
    assert milgate("fmt", "-", stdin=flattened).stdout == text


def test_show_sorts_rounds_and_drops_comments(milgate):
    written = program(f"{T} y = add(y = tensor<fp16, []>(0.1), x = (x))[]; // sum")
    assert milgate("show", "-", stdin=written).stdout == program(
        f"{T} y = add(x = x, y = fp16(0x1.998p-4));"
    )


def test_show_gives_the_tree_with_flexible_shapes_decoded(milgate):
    done = milgate("show", "--format=json", corpus.CORPUS / "language" / "flexible-shapes.mil")
    listed, ranged, _ = json.loads(done.stdout)["functions"]
    assert listed["flexible_shapes"]["enumerated"] == [{"x": [1, 8]}, {"x": [1, 16]}]
    assert ranged["flexible_shapes"]["default"] == {"x": [1, 8]}
    assert ranged["flexible_shapes"]["ranges"] == {"x": [[1, 1], [0, 64]]}
    (op,) = ranged["operations"]
    assert (op["op"], op["arguments"]) == ("relu", {"x": ["x"]})
    assert op["results"][0]["type"]["shape"] == [1, None]
