"""The grammars under their real engines, and the packaged extension."""

import json
import re
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

HERE = Path(__file__).resolve().parent
EDITORS = HERE.parents[1] / "editors"
DTYPES = re.findall(r'"(\w+)" +\{ DTYPE', (HERE.parents[1] / "grammar/mil.re").read_text())

TEXT = f"""program(1.3) {{ /* func
still */ func main<ios18>(state<tensor<fp16, [12, ?]>> cache) {{ // conv(
    fp32 x@2 = conv(pad = fp16_pad, weight = fp32(-0x1.8p-3), x = state)[name = string("// x")];
    bool info_1 = relu<ios17>(x = bool(true), y = fp32(-inf), z = fp32(1e-6), w = BLOBFILE());
    string open = "runs on
    {" ".join(DTYPES)}
"""
# A word, its TextMate scope, and its Vim group.
EXPECTED = [
    ("program", "keyword.control", "milKeyword"),
    ("still ", "comment.block", "milComment"),
    ("main", "entity.name.function", "milFunction"),
    ("ios18", "constant.language.opset", "milOpset"),
    ("tensor", "storage.type", "milType"),
    ("12", "constant.numeric", "milNumber"),
    ("?", "constant.language.dimension", "milDimension"),
    ("// conv(", "comment.line.double-slash", "milComment"),
    ("x@2", "variable.other", ""),
    ("weight", "variable.parameter", "milArgument"),
    ("fp16_pad", "variable.other", ""),
    ("-0x1.8p-3", "constant.numeric", "milNumber"),
    ("// x", "string.quoted.double", "milString"),
    ("info_1", "variable.other", ""),
    ("relu", "support.function", "milOp"),
    ("true", "constant.language.boolean", "milBoolean"),
    ("-inf", "constant.numeric", "milNumber"),
    ("1e-6", "constant.numeric", "milNumber"),
    ("BLOBFILE", "keyword.other.blob", "milKeyword"),
    *((dtype, "support.type.primitive", "milType") for dtype in DTYPES),
]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tokenize(text):
    grammar = EDITORS / "vscode/syntaxes/mil.tmLanguage.json"
    return json.loads(run("node", HERE / "tokenize.js", grammar, input=text))


@pytest.mark.heavy
def test_the_textmate_grammar():
    assert len(DTYPES) == 22
    tokens = tokenize(TEXT)
    for word, scope, _ in EXPECTED:
        assert {found for text, found in tokens if text == word} == {f"{scope}.mil"}, word
    assert [scope for text, scope in tokens if text == "state"] == [
        "storage.type.mil",
        "variable.other.mil",
    ]


@pytest.mark.heavy
def test_the_textmate_grammar_knows_every_word_that_apple_writes(shared_data):
    paths = (shared_data / "apple").rglob("*.mil")
    text = "\n".join(path.read_text() for path in paths if path.stat().st_size < 30_000)
    plain = "".join(word for word, scope in tokenize(text) if scope == "source.mil")
    assert plain
    assert set(plain) <= set(" (){}[]<>,;")


def test_the_vim_syntax(tmp_path):
    (tmp_path / "k.mil").write_text(TEXT)
    places = [
        [number + 1, line.index(word) + 1 + offset]
        for word, _, _ in EXPECTED
        for number, line in [next(pair for pair in enumerate(TEXT.split("\n")) if word in pair[1])]
        for offset in (0, len(word) - 1)
    ]
    groups = f"map({places}, 'synIDattr(synID(v:val[0], v:val[1], 1), \"name\")')"
    (tmp_path / "vimrc").write_text(
        f"set nocompatible runtimepath^={EDITORS / 'vim'}\nfiletype plugin on\nsyntax on\n"
    )
    script = f"call writefile({groups} + [&commentstring], 'groups') | quit"
    run("vim", "-es", "-u", "vimrc", "-i", "NONE", "-n", "k.mil", "-c", script, cwd=tmp_path)
    *found, comment = (tmp_path / "groups").read_text().splitlines()
    assert found == [group for _, _, group in EXPECTED for _ in range(2)]
    assert comment == "// %s"


@pytest.mark.heavy
def test_the_packaged_extension_is_whole_and_starts_the_server(optimised, tmp_path):
    run("bash", EDITORS / "package.sh", tmp_path / "dist")
    version = optimised("--version").stdout.split()[1]
    with zipfile.ZipFile(tmp_path / f"dist/milgate-{version}.vsix") as archive:
        archive.extractall(tmp_path)
    ElementTree.parse(tmp_path / "[Content_Types].xml")
    manifest = ElementTree.parse(tmp_path / "extension.vsixmanifest")
    assert manifest.find(".//{*}Identity").get("Version") == version

    extension = tmp_path / "extension"
    offers = json.loads((extension / "package.json").read_text())["contributes"]
    for name in (offers["grammars"][0]["path"], offers["languages"][0]["configuration"]):
        assert json.loads((extension / name).read_text())
    assert json.loads(run("node", HERE / "activate.js", extension)) == {
        "command": "milgate",
        "args": ["lsp"],
        "documentSelector": [{"language": "mil"}],
    }
