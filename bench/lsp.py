"""Times the language server from an edit of a 1 MB file to its diagnostics: lsp.py MILGATE."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import inputs
import models

ROUNDS = 100
SIZE = 10**6


class Server:
    def __init__(self, milgate: str) -> None:
        self.process = subprocess.Popen(
            [milgate, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def exchange(self, method: str, params: dict[str, Any], **more: int) -> tuple[float, Any]:
        """Sends a message, and times it until the last byte of the next one has come."""
        assert self.process.stdin and self.process.stdout
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        start = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
        length = int(self.process.stdout.readline().split()[1])
        self.process.stdout.readline()
        reply = self.process.stdout.read(length)
        return time.perf_counter() - start, json.loads(reply)


def report(what: str, seconds: list[float]) -> None:
    seconds.sort()
    times = (1000 * seconds[int(share * len(seconds))] for share in (0, 0.5, 0.95))
    print(f"{what:<52}", *(f"{took:6.1f} ms" for took in times))


def type_into(server: Server, uri: str, text: str, what: str) -> None:
    """Breaks a statement in the middle of the text and mends it again, over and over."""
    lines = text.split("\n")
    line = next(i for i in range(len(lines) // 2, len(lines)) if "(x = " in lines[i])
    start = {"line": line, "character": lines[line].index("(x = ")}
    end = {**start, "character": start["character"] + 1}
    document = {"textDocument": {"uri": uri, "version": 1}}
    server.exchange("textDocument/didOpen", {"textDocument": {"uri": uri, "text": text}})
    seconds, counts = [], set()
    for turn in range(ROUNDS):
        change = {"range": {"start": start, "end": end}, "text": "(" if turn % 2 else " "}
        took, reply = server.exchange(
            "textDocument/didChange", {**document, "contentChanges": [change]}
        )
        seconds.append(took)
        counts.add(sum(d["code"].startswith("syntax/") for d in reply["params"]["diagnostics"]))
    if len(counts) != 2:
        raise SystemExit("the diagnostics did not follow the edits")
    report(f"edit to diagnostics, {what}", seconds)

    params = {**document, "position": {**start, "character": start["character"] + 5}}
    seconds = [server.exchange("textDocument/completion", params, id=i)[0] for i in range(ROUNDS)]
    report(f"completion, {what}", seconds)


def main(milgate: str) -> None:
    clean = inputs.made_encoder(round(SIZE * 100 / len(inputs.made_encoder(100))))
    faulty = re.sub(r"add\((x = \w+), y = \w+", r"softplus(\1", clean)
    title = f"Language server, {len(clean) / 1e6:.2f} MB"
    print(f"{title:<52} {'fastest':>9} {'median':>9} {'95th':>9}")
    server = Server(milgate)
    server.exchange("initialize", {"capabilities": {}}, id=0)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / ".milgaterc").write_text("target = m3\n")
        models.write_weights(Path(folder) / "weights" / "weight.bin", clean)
        uri = (Path(folder) / "model.mil").as_uri()
        type_into(server, uri, clean, "an encoder")
        type_into(server, uri, faulty, f"{faulty.count('softplus')} findings with rewrites")
    server.process.communicate()


if __name__ == "__main__":
    main(sys.argv[1])
