"""Files as people have them, and files that are something else."""

import gzip
import io
import os
import zipfile

import pytest
from cli.programs import GOOD, T, program

FAULTY = program(
    f'{T} a = relu(x = x)[name = string("naïve 😀"), note = true];',
    f"{T} y = add(x = a, y = missing);",
)
SAME_PLACES = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-unmarked": lambda text: text.encode("utf-16-le"),
}
OTHER_PLACES = {
    "tabs": lambda text: text.replace("    ", "\t"),
    "blank-lines": lambda text: "\n\n" + text.replace("\n", "\n \n\n"),
    "one-line": lambda text: text.replace("\n", " "),
}


def marked(text, found):
    return text.split("\n")[found["line"] - 1][found["column"] - 1 : found["end_column"] - 1]


@pytest.mark.parametrize("variant", SAME_PLACES)
def test_encodings_give_the_same_findings(milgate, variant):
    clean = milgate.findings(FAULTY, "--route=none")
    assert len(clean) == 2
    assert milgate.findings(SAME_PLACES[variant](FAULTY), "--route=none") == clean


@pytest.mark.parametrize("variant", OTHER_PLACES)
def test_layouts_mark_the_same_text(milgate, variant):
    text = OTHER_PLACES[variant](FAULTY)
    assert [marked(text, found) for found in milgate.findings(text, "--route=none")] == [
        "true",
        "missing",
    ]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), *(("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_fmt_keeps_the_encoding(milgate, mark, encoding):
    tidy = program(f'{T} y = relu(x = x)[name = string("naïve 😀")]; // é')
    untidy = mark + tidy.replace("    ", "\t").replace("\n", "\r\n")
    done = milgate("fmt", "-", stdin=untidy.encode(encoding), binary=True)
    assert done.stdout.decode(encoding) == mark + tidy


def test_a_bundle_of_links_in_a_folder_with_any_name(milgate, tmp_path):
    (tmp_path / "blobs").mkdir()
    (tmp_path / "blobs" / "0a1b").write_text(GOOD)
    bundle = tmp_path / "мой model 模型.mlmodelc"
    bundle.mkdir()
    (bundle / "model.mil").symlink_to("../blobs/0a1b")
    (file,) = milgate.check(f"{bundle}/")
    assert (file["path"], file["verdict"]) == (f"{bundle}/", "pass")


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("model.mil", GOOD)
    return content.getvalue()


LISTING = """
main[CoreML8](%x: (1, 32, fp16)(Tensor)) {
  block0() {
    %y: (1, 32, fp16)(Tensor) = relu(x=%x, name="y")
  } -> (%y)
}
"""
NEAR_MISSES = {
    "Git LFS pointer": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    "zip archive": zipped(),
    "gzip archive": gzip.compress(GOOD.encode(), mtime=0),
    "HTML page": b"<!DOCTYPE html>\n<html><title>404</title></html>",
    "empty": b" \n",
    "binary": bytes(range(256)) * 8,
    "JSON": b'{"error": "not found"}',
    "print(program)": LISTING.encode(),
    "code fence": f"Here it is:\n```mil\n{GOOD}```\n".encode(),
    "damaged": GOOD.encode("utf-16")[:-1],
    "placeholder": GOOD.replace("32", "%d").encode(),
    "never filled in": GOOD.replace("32", "{dim}").replace(" {\n", " {{\n").encode(),
    "typographic quotes": program(
        f"{T} y = relu(x = x)[a = string(“a”), b = string(“b”)];"
    ).encode(),
    "file ends": GOOD[:90].encode(),
}


@pytest.mark.parametrize("message", NEAR_MISSES)
def test_a_near_miss_gets_one_message(milgate, message):
    (found,) = milgate.findings(NEAR_MISSES[message])
    assert found["severity"] == "error"
    assert message in found["message"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "no such file"),
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
    ],
)
def test_an_unreadable_path_gets_one_message(milgate, tmp_path, make, message):
    make(tmp_path / "k.mil")
    (file,) = milgate.check(tmp_path / "k.mil")
    assert file["verdict"] == "unreadable"
    assert [message in found["message"] for found in file["diagnostics"]] == [True]
