"""Cuts MIL files into seeds for the fuzzers: a small program for each statement.

fuzz_seeds.py OUT FOLDER...: a run takes time in proportion to its input, and one mutation in a long
program seldom meets the statement that it matters to.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LONGEST_SOURCE = 32 << 10
WORD = re.compile(r"\w+")
FUNCTION = re.compile(r"^(func \w+<\w+>)\(([^\n]*?)\) \{\n(.*?)^\} ->", re.MULTILINE | re.DOTALL)
STATEMENT = re.compile(r"^[^=\n]* (\w+) = .*;$", re.MULTILINE)


def texts_under(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):  # unlike rglob, it passes over what cannot be listed
        for path in (Path(parent, name) for name in names if name.endswith(".mil")):
            if os.path.isfile(path) and path.stat().st_size <= LONGEST_SOURCE:
                yield path.read_bytes().decode("latin-1")


def compact(text: str) -> str:
    lines = (line.strip() for line in text.split("\n"))
    return "".join(f"{line}\n" for line in lines if not line.startswith("//") or "milgate:" in line)


def slices(text: str) -> Iterator[str]:
    for head, inputs, body in FUNCTION.findall(text):
        statements = [(found[1], found[0]) for found in STATEMENT.finditer(body)]
        for end, (result, _) in enumerate(statements):
            needed, kept = {result}, ""
            for name, statement in reversed(statements[: end + 1]):
                if name in needed:
                    needed.update(WORD.findall(statement))
                    kept = f"{statement}\n{kept}"
            declared = re.findall(r"(?:^|, )(.+? (\w+))(?=, \w+[< ]|$)", inputs)
            used = ", ".join(declaration for declaration, name in declared if name in needed)
            yield f"program(1.3) {{\n{head}({used}) {{\n{kept}}} -> ({result});\n}}\n"


def main(out: Path, *folders: Path) -> None:
    for text in (compact(text) for folder in folders for text in texts_under(folder)):
        for seed in (text, *slices(text)):
            content = seed.encode("latin-1")
            (out / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
