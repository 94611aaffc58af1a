"""Drives the server with pygls, whose types also check every answer against the protocol."""

import asyncio
import random

import pytest
from evidence.tables import row, table
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

ROW = "tensor<fp16, [1, 32]>"
CAPABILITIES = get_converter().structure(
    {
        "textDocument": {
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
            "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
            "hover": {"contentFormat": ["markdown"]},
            "rename": {"prepareSupport": True},
            "signatureHelp": {
                "signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}
            },
            "completion": {"completionItemKind": {"valueSet": list(range(1, 26))}},
            "codeAction": {
                "isPreferredSupport": True,
                "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
            },
        }
    },
    lsp.ClientCapabilities,
)


def program(*statements, outputs="y", opset="ios18"):
    body = "".join(f"            {statement}\n" for statement in statements)
    head = f"program(1.3)\n{{\n    func main<{opset}>({ROW} x) {{\n"
    return f"{head}{body}        }} -> ({outputs});\n}}"


def position(text, offset):
    lines = text[:offset].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lsp.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


class Editor:
    """One open document. A `|` in its text marks the cursor."""

    def __init__(self, command, path):
        self.loop = asyncio.new_event_loop()
        self.client = LanguageClient("tests", "1")
        self.published = asyncio.Queue()
        self.path = path
        self.id = lsp.TextDocumentIdentifier(path.as_uri())
        self.version = 0

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def collect(params):
            self.published.put_nowait(params)

        self.wait(lambda: self.client.start_io(str(command), "lsp"))
        self.ask("initialize", lsp.InitializeParams(CAPABILITIES))
        self.tell("initialized", lsp.InitializedParams())

    def wait(self, start):
        async def bounded():
            return await asyncio.wait_for(start(), 120)

        return self.loop.run_until_complete(bounded())

    def ask(self, method, params):
        return self.wait(lambda: self.client.protocol.send_request_async(method, params))

    def tell(self, method, params):
        async def notify():
            self.client.protocol.notify(method, params)

        self.wait(notify)

    def diagnostics(self):
        published = self.wait(self.published.get)
        assert (published.uri, published.version) == (self.id.uri, self.version)
        return list(published.diagnostics)

    def open(self, text):
        self.text = text.replace("|", "")
        self.cursor = position(self.text, max(text.find("|"), 0))
        item = lsp.TextDocumentItem(self.id.uri, "mil", self.version, self.text)
        self.tell(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.DidOpenTextDocumentParams(item))
        return self.diagnostics()

    def type(self, start, end, text):
        span = lsp.Range(position(self.text, start), position(self.text, end))
        self.text = self.text[:start] + text + self.text[end:]
        self.version += 1
        versioned = lsp.VersionedTextDocumentIdentifier(self.version, self.id.uri)
        change = lsp.TextDocumentContentChangePartial(span, text)
        self.tell(
            lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.DidChangeTextDocumentParams(versioned, [change])
        )
        return self.diagnostics()

    def at(self, name, **more):
        method = f"textDocument/{name}"
        return self.ask(method, lsp.METHOD_TO_TYPES[method][2](text_document=self.id, **more))

    def here(self, name, **more):
        return self.at(name, position=self.cursor, **more)

    def completions(self, text):
        self.open(text)
        return {item.label: item for item in self.here("completion").items}

    def actions(self, only=None):
        context = lsp.CodeActionContext([], only)
        return self.at("codeAction", range=lsp.Range(self.cursor, self.cursor), context=context)

    def edited(self, edits):
        edits = edits.changes[self.id.uri] if isinstance(edits, lsp.WorkspaceEdit) else edits
        document = TextDocument(self.id.uri, self.text)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            document.apply_change(lsp.TextDocumentContentChangePartial(edit.range, edit.new_text))
        return document.source

    def covered(self, span):
        marks = [lsp.TextEdit(lsp.Range(end, end), "|") for end in (span.start, span.end)]
        return self.edited(marks).split("|")[1]

    def close(self):
        process = self.client._server
        self.ask("shutdown", None)
        self.tell("exit", None)
        assert self.wait(process.wait) == 0
        self.wait(self.client.stop)
        self.loop.close()


@pytest.fixture
def editor(milgate, tmp_path):
    (tmp_path / "my modèls").mkdir()
    editor = Editor(milgate.path, tmp_path / "my modèls" / "k.mil")
    yield editor
    editor.close()


def problems(diagnostics):
    return [d for d in diagnostics if d.severity != lsp.DiagnosticSeverity.Information]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_positions_count_utf16_units(editor, line_end, mark):
    text = mark + program(f"/* {'é😀' * 300} */ {ROW} y = rleu(x = x);")
    for layout in (text.replace("\n", line_end), text.replace("\n", " ")):
        (found,) = problems(editor.open(layout))
        start = layout.index("rleu")
        assert found.range == lsp.Range(position(layout, start), position(layout, start + 4))
        assert (found.code, found.severity) == ("mil/unknown-op", lsp.DiagnosticSeverity.Error)
        assert "did you mean `relu`?" in found.message
        assert problems(editor.type(start, start + 4, "relu")) == []


def test_every_keystroke_of_a_statement_is_answered(editor):
    statement = f'{ROW} y = gelu(mode = string("EXACT"), x = x);'
    editor.open(program("@").replace("@", ""))
    start = editor.text.index("{\n            ") + 14
    for typed, character in enumerate(statement):
        found = editor.type(start + typed, start + typed, character)
        assert bool(found) == (character != ";")
        editor.cursor = position(editor.text, start + typed + 1)
        for name in ("completion", "hover", "signatureHelp", "definition", "documentHighlight"):
            editor.here(name)
        editor.at("documentSymbol")


def test_random_edits_leave_the_server_with_the_same_text(editor):
    rng = random.Random(1)
    head = "/* "
    editor.open(head + " */" + program(f"{ROW} y = rleu(x = x);"))
    for _ in range(60):
        last = editor.text.index(" */")
        start = rng.randint(len(head), last)
        end = min(last, start + rng.choice([0, 0, 3, 200]))
        if "\r\n" in (editor.text[start - 1 : start + 1], editor.text[end - 1 : end + 1]):
            continue
        noise = "".join(rng.choices(["a", "é", "😀", "\n", "\r\n", "\r"], k=rng.randint(0, 150)))
        (found,) = problems(editor.type(start, end, noise))
        assert found.range.start == position(editor.text, editor.text.index("rleu"))


def test_closing_clears_the_diagnostics(editor):
    assert editor.open("") == []
    assert editor.open("program(")
    editor.tell(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.DidCloseTextDocumentParams(editor.id))
    assert editor.diagnostics() == []


def test_the_nearest_milgaterc_is_followed(editor):
    def configure(text):
        config.write_text(text)
        event = lsp.FileEvent(config.as_uri(), lsp.FileChangeType.Changed)
        params = lsp.DidChangeWatchedFilesParams([event])
        editor.tell(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, params)
        return editor.diagnostics()

    config = editor.path.parent / ".milgaterc"
    assert [d.severity for d in editor.open(program(f"{ROW} y = sin(x = x);"))] == [2]
    assert [d.severity for d in configure("target = m1\n")] == [1]
    assert configure("target = m3\n") == []
    assert ".milgaterc:1" in configure("target = m0\n")[0].message


def test_the_users_evidence_is_followed(editor):
    records = editor.path.parent / "mac.tsv"
    records.write_text(table(row("relu", "refused")))
    (editor.path.parent / ".milgaterc").write_text("target = m4\nevidence = mac.tsv\n")
    (found,) = editor.open(program(f"{ROW} y = re|lu(x = x);"))
    assert f"by your evidence: {records}:3" in found.message
    assert "h16/M4: refused (your evidence)" in editor.here("hover").contents.value
    records.write_text(table(row("relu", "maybe")))
    event = lsp.FileEvent(records.as_uri(), lsp.FileChangeType.Changed)
    editor.tell(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lsp.DidChangeWatchedFilesParams([event]))
    assert f"{records}:3: `outcome` is" in editor.diagnostics()[0].message


def test_ops_are_completed_for_the_opset(editor):
    found = editor.completions(program(f"{ROW} y = co|"))
    assert found["conv"].detail.startswith("conv(x, weight")
    assert editor.edited([found["conv"].text_edit]) == program(f"{ROW} y = conv")
    assert "slice_update" in found
    assert "slice_update" not in editor.completions(program(f"{ROW} y = |", opset="ios17"))


@pytest.mark.parametrize(
    ("statements", "labels"),
    [
        ([f"{ROW} y = matmul(|"], ["x", "y", "transpose_x", "transpose_y"]),
        ([f"{ROW} y = matmul(x = x, tr|, y = x);"], ["transpose_x", "transpose_y"]),
        ([f"{ROW} y = const()[|"], ["val", "name"]),
        ([f'{ROW} y = pad(mode = string("|'], ["constant", "reflect", "replicate"]),
        ([f"{ROW} y = pad(mode = string(|))"], ['"constant"', '"reflect"', '"replicate"']),
        (
            ['string m = const()[val = string("r|")];', f"{ROW} y = pad(mode = m, x = x);"],
            ["constant", "reflect", "replicate"],
        ),
        ([f"{ROW} y = matmul(transpose_x = |"], ["bool(false)", "bool(true)", "x"]),
        (
            [
                "int32 i = const()[val = int32(1)];",
                f"{ROW} y = relu(x = |",
                f"{ROW} z = abs(x = x);",
            ],
            ["x", "i"],
        ),
        ([f"{ROW} a = relu(x = x", f"{ROW} y = concat(values = (x, |"], ["a", "x"]),
        (
            [f"{ROW} a = cond(pred = x) {{ {ROW} hidden = abs(x = x); }} -> (hidden)"]
            + [f"({ROW} i) {{ {ROW} b = abs(x = i); }} -> (|"],
            ["b", "i", "x"],
        ),
        ([f"{ROW} y = relu(x = x); // y = |"], []),
        ([f'{ROW} y = relu(x = x)[name = string("|")];'], []),
        ([f"{ROW} |"], []),
    ],
)
def test_completion_on_half_written_text(editor, statements, labels):
    assert list(editor.completions(program(*statements))) == labels


def test_a_choice_replaces_only_what_is_between_its_quotes(editor):
    text = program(f'{ROW} y = gelu(mode = string("TA|N), x = x)[name = string("y")];')
    edit = editor.completions(text)["TANH_APPROXIMATION"].text_edit
    assert editor.edited([edit]) == text.replace("TA|N", "TANH_APPROXIMATION")


def test_thousands_of_values_are_narrowed_by_what_is_typed(editor):
    chain = [f"{ROW} v{i} = relu(x = x);" for i in range(3000)]
    found = editor.completions(
        program(f"{ROW} first = abs(x = x);", *chain, f"{ROW} y = abs(x = f|")
    )
    assert list(found) == ["first"]
    assert editor.here("completion").is_incomplete


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (f"{ROW} y = relu(x = |x);", [f"{ROW} x"]),
        (f"{ROW} y = mul(x = x, y = hal|f", ["fp16 half = 0x1p-1"]),
        (f"{ROW} y| = relu(x = x);", [f"{ROW} y = relu(…)"]),
        (f"{ROW} y = s|in(x = x);", ["sin(x)", "h13/M1: refused", "h15/M3: accepted\n"]),
        (f"{ROW} y = gelu(mo|de = ", ["`mode`", "TANH_APPROXIMATION"]),
        (f"{ROW} y = mul(x = x, y = fp16(0x1.8|p-3));", ["0.1875"]),
    ],
)
def test_hover(editor, statement, expected):
    editor.open(program("fp16 half = const()[val = fp16(0x1p-1)];", statement))
    text = editor.here("hover").contents.value
    assert [part for part in expected if part not in text] == []


def test_signature_help_marks_the_argument_at_hand(editor):
    editor.open(program(f"{ROW} y = conv(x = x, pad = |"))
    found = editor.here("signatureHelp")
    (signature,) = found.signatures
    start, end = signature.parameters[found.active_parameter].label
    assert signature.label[start : end + 1] == "pad,"


SCOPES = """program(1.3) {
    func first<ios18>(fp16 «x», bool p) [FlexibleShapeInformation =
        tuple<tuple<string, dict<string, tensor<int32, [?]>>>>(
        (("DefaultShapes", {{"«x»", []}})))] {
        /* 😀 x */ fp16 y = add(x = «x», y = «x»)[name = string("x")];
        fp16 z = cond(pred = p) { fp16 x = abs(x = y); } -> (x) { fp16 n = abs(x = «x»); } -> (n);
    } -> (z, «x»);
    func second<ios18>(fp16 x) { fp16 y = abs(x = x); } -> (y);
}"""


def open_scopes(editor):
    editor.open(SCOPES.replace("y = «x»", "y = |x").replace("«", "").replace("»", ""))


def test_definition_and_references_follow_scopes(editor):
    open_scopes(editor)
    found = editor.here("references", context=lsp.ReferenceContext(True))
    assert editor.edited([lsp.TextEdit(place.range, "«x»") for place in found]) == SCOPES
    assert editor.here("definition") == found[0]
    assert editor.here("references", context=lsp.ReferenceContext(False)) == found[1:]
    assert [mark.range for mark in editor.here("documentHighlight")] == [p.range for p in found]


def test_definition_works_in_a_half_written_statement(editor):
    editor.open(program(f"{ROW} a = abs(x = x);", f"{ROW} y = add(x = a|, y = "))
    assert editor.here("definition").range.start == position(editor.text, editor.text.index("a ="))


def test_rename(editor):
    open_scopes(editor)
    assert editor.covered(editor.here("prepareRename")) == "x"
    assert editor.edited(editor.here("rename", new_name="w")) == SCOPES.replace("«x»", "w")
    for name, reason in [
        ("n", "already"),
        ("tensor", "reserved"),
        ("a b", "cannot"),
        ("", "cannot"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            editor.here("rename", new_name=name)


def test_rename_refuses_while_a_syntax_error_may_hide_a_use(editor):
    editor.open(program(f"{ROW} a| = abs(x = x);", f"{ROW} y = add(x = a,,);"))
    with pytest.raises(JsonRpcException, match="syntax errors"):
        editor.here("rename", new_name="b")


@pytest.mark.parametrize(
    "statements",
    [
        ["a| = abs(x = x)", "y = relu(a)"],
        ["a| = abs(x = x)", "y = concat(values = [a, a])"],
        ["y = relu(x = a)", "a| = abs(x = x)"],
    ],
)
def test_rename_leaves_no_use_behind(editor, statements):
    editor.open(program(*(f"{ROW} {statement};" for statement in statements)))
    with pytest.raises(JsonRpcException, match="hides a use"):
        editor.here("rename", new_name="b")


def test_rename_works_beside_an_error_that_hides_nothing(editor):
    def text(name, cursor=""):
        return program(f"{ROW} {name}{cursor} = abs(x = x);", f"{ROW} y = add(x = {name}, y = 2);")

    editor.open(text("abs", "|"))
    assert editor.edited(editor.here("rename", new_name="b")) == text("b")


def test_symbols(editor):
    open_scopes(editor)
    first, second = editor.at("documentSymbol")
    assert (first.name, editor.covered(second.selection_range)) == ("first", "second")
    assert [(child.name, child.detail) for child in second.children] == [
        ("x", "fp16"),
        ("y", "fp16"),
    ]


def test_formatting(editor):
    options = lsp.FormattingOptions(4, True)
    tidy = program(f"{ROW} y = relu(x = x); // 😀").replace("\n{", " {")
    editor.open(tidy.replace(" = ", "=").replace("    ", ""))
    assert editor.edited(editor.at("formatting", options=options)) == tidy
    for untouched in (tidy, tidy.replace("(x", "((x")):
        editor.open(untouched)
        assert not editor.at("formatting", options=options)


def test_quick_fixes_and_fixing_all(editor, milgate):
    lines = [f"/* 😀 */ {ROW} a = rle|u(x = x);", f"{ROW} b = softmax(axis = 1, x = a);"]
    editor.open(program(*lines, f"{ROW} y = softplus(x = b);"))
    (guess,) = editor.actions()
    assert (guess.title, guess.is_preferred) == ("Change to `relu` (unsafe)", False)
    assert editor.edited(guess.edit) == editor.text.replace("rleu", "relu")
    (everything,) = editor.actions([lsp.CodeActionKind.SourceFixAll])
    assert (
        editor.edited(everything.edit) == milgate("check", "--fix", "-", stdin=editor.text).stdout
    )

    editor.open(program(f"{ROW} y = soft|plus(x = x);"))
    (rewrite,) = editor.actions()
    assert rewrite.is_preferred
    assert editor.open(editor.edited(rewrite.edit)) == []
