"""What no client library would send."""

import json
import re
import shutil
from pathlib import Path

import pytest

DOCUMENT = {"uri": "untitled:1"}
TEXT = "program(1.3) { func main<ios18>(fp16 x) { /* @ */ fp16 y = rleu(x = x); } -> (y); }"


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def message(method, params=None, **more):
    return frame(
        json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    )


START = message("initialize", {"capabilities": {}}, id=1)
OPEN = message("textDocument/didOpen", {"textDocument": {**DOCUMENT, "version": 1, "text": TEXT}})
END = message("shutdown", id="last") + message("exit")


def talk(milgate, stream, status=0):
    done = milgate("lsp", stdin=stream, binary=True)
    assert (done.returncode, done.stderr) == (status, "")
    replies, rest = [], done.stdout
    while rest:
        header = re.match(rb"Content-Length: (\d+)\r\n\r\n", rest)
        end = header.end() + int(header[1])
        replies.append(json.loads(rest[header.end() : end]))
        rest = rest[end:]
    return replies


def ask(method, **params):
    return message(f"textDocument/{method}", {"textDocument": DOCUMENT, **params}, id=2)


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (frame(b"{"), -32700),
        (frame(b""), -32700),
        (frame(b"[" * 100_000), -32700),
        (frame(b"\xff\x00"), -32700),
        (b"Content-Length: -5\r\n\r\n{}", -32700),
        (b"Content-Length: 99999999999999999999999\r\n\r\n{}", -32700),
        (b"Content-Length: 1" + b" " * 5000, -32700),
        (b'Content-Length: 3\r\n\r\n{"longer": "than that"}', -32700),
        (frame(b"[]"), -32600),
        (frame(b'{"id": 2, "method": 7}'), -32600),
        (START, -32600),
        (message("no/such", id=2), -32601),
        (message("textDocument/hover", [1], id=2), -32602),
        (ask("hover", position={"line": -1, "character": "a"}), -32602),
        (ask("codeAction", range=None), -32602),
        (ask("rename", position={"line": 0, "character": 37}, newName=None), -32803),
        (ask("hover", position={"line": 1e30, "character": 2**40}), None),
        (b"junk without a header\x00\r\n\r\n", None),
        (b"Content-Type: text\r\ncontent-length:2\n\n{}", -32600),
        (frame(b'{"id": 9, "result": null}'), None),
        (message("$/cancelRequest", {"id": 5}), None),
        (message("textDocument/didOpen", {"textDocument": {"uri": 3}}), None),
        (
            message("textDocument/didChange", {"textDocument": DOCUMENT, "contentChanges": [1]}),
            None,
        ),
        (message("textDocument/didClose", {"textDocument": {"uri": "other"}}), None),
    ],
    ids=lambda value: "-" if isinstance(value, bytes) else None,
)
def test_the_server_lives_on(milgate, bad, code):
    symbols = message("textDocument/documentSymbol", {"textDocument": DOCUMENT}, id="after")
    replies = talk(milgate, START + OPEN + bad + symbols + END)
    assert [reply["error"]["code"] for reply in replies if "error" in reply] == [code][: bool(code)]
    (answer,) = (reply["result"] for reply in replies if reply.get("id") == "after")
    assert [symbol["name"] for symbol in answer] == ["main", "x", "y"]


@pytest.mark.parametrize("odd", [rb"\ud83d", rb"\udc00", b"\xff"])
def test_a_unit_that_is_no_character_still_counts_as_one(milgate, odd):
    opening = frame(OPEN.split(b"\r\n\r\n")[1].replace(b"@", odd))
    published = talk(milgate, START + opening, status=1)[-1]["params"]["diagnostics"]
    (finding,) = (d for d in published if d["code"] == "mil/unknown-op")
    assert finding["range"]["start"] == {"line": 0, "character": TEXT.index("rleu")}


def test_the_life_cycle(milgate):
    assert talk(milgate, ask("hover") + message("exit"), status=1)[0]["error"]["code"] == -32002
    replies = talk(milgate, START + message("shutdown", id=3) + ask("hover"))
    assert replies[1] == {"jsonrpc": "2.0", "id": 3, "result": None}
    assert replies[2]["error"]["code"] == -32600


def test_a_client_that_declares_nothing_gets_only_the_basics(milgate):
    text = TEXT.replace("rleu(x = x);", 'gelu(x = x, mode = string("")); fp16 y = relu(x = x);')

    def at(method, word):
        position = {"line": 0, "character": text.index(word) + len(word)}
        place = {"position": position, "range": {"start": position, "end": position}}
        return message(f"textDocument/{method}", {"textDocument": DOCUMENT, **place}, id=method)

    opened = {"textDocument": {**DOCUMENT, "version": 1, "text": text}}
    asked = at("hover", "gel") + at("signatureHelp", "gelu(") + at("completion", 'string("')
    replies = talk(
        milgate,
        START + message("textDocument/didOpen", opened) + asked + at("codeAction", "gel") + END,
    )
    results = {reply["id"]: reply["result"] for reply in replies if "id" in reply}
    offered = results[1]["capabilities"]
    assert offered["renameProvider"] is True and "codeActionProvider" not in offered
    assert results["codeAction"] is None
    assert results["hover"]["contents"]["kind"] == "plaintext"
    (signature,) = results["signatureHelp"]["signatures"]
    assert {parameter["label"] for parameter in signature["parameters"]} == {"x", "mode"}
    assert {item["kind"] for item in results["completion"]["items"]} == {12}
    (published,) = (reply["params"] for reply in replies if "method" in reply)
    assert "version" not in published
    (twice,) = (found for found in published["diagnostics"] if "twice" in found["message"])
    assert "relatedInformation" not in twice and "line 1: it is first" in twice["message"]


def test_a_client_that_can_watch_files_is_asked_to(milgate):
    can = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    start = message("initialize", {"capabilities": can}, id=1) + message("initialized", {})
    assert ".milgaterc" in json.dumps(talk(milgate, start + END)[1]["params"]["registrations"])


@pytest.mark.parametrize("settings", ["", "route = coreml\ntarget = m1\nmin-ane = 90\n"])
def test_the_corpus_draws_what_it_draws_from_check(milgate, tmp_path, settings):
    folder = shutil.copytree(Path(__file__).parents[2] / "corpus", tmp_path / "corpus")
    (folder / ".milgaterc").write_text(settings)
    paths = sorted(folder.rglob("*.mil"))
    documents = ({"uri": path.as_uri(), "version": 1, "text": path.read_text()} for path in paths)
    opens = b"".join(message("textDocument/didOpen", {"textDocument": d}) for d in documents)
    can = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
    start = message("initialize", {"capabilities": can}, id=1)
    published = {
        reply["params"]["uri"]: [
            (d["code"], d["severity"], d["range"]["start"]["line"] + 1, d["message"])
            for d in reply["params"]["diagnostics"]
        ]
        for reply in talk(milgate, start + opens + END)
        if "method" in reply
    }
    checked = {
        Path(file["path"]).as_uri(): [
            (
                d["rule"],
                ["error", "warning", "note"].index(d["severity"]) + 1,
                d["line"],
                d["message"] + (f"\nhelp: {d['help']}" if d["help"] else ""),
            )
            for d in file["diagnostics"]
        ]
        for file in milgate.check(*paths, cwd=folder)
    }
    assert sum(map(len, checked.values())) > len(paths)
    assert published == checked
