"""Writes milgate's diagnostics into corpus files; corpus/README.md describes the format."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
EXPECTATION = "//~"
FLAGS = "// flags:"


def without_expectations(text: str) -> list[str]:
    return [line for line in text.split("\n") if not line.lstrip().startswith(EXPECTATION)]


def flags_of(lines: list[str]) -> list[str]:
    for line in lines:
        if line.startswith(FLAGS):
            return shlex.split(line.removeprefix(FLAGS))
    return ["--route", "none"]


def annotate(milgate: Path, path: Path) -> str:
    """Return the file's text with the diagnostics that this build gives."""
    lines = without_expectations(path.read_text(encoding="utf-8"))
    done = subprocess.run(
        [
            str(milgate),
            "check",
            "--format=json",
            "--ignore=syntax/extension",
            *flags_of(lines),
            "-",
        ],
        input="\n".join(lines).encode(),
        cwd=path.parent,
        capture_output=True,
        check=False,
    )
    if done.stderr or done.returncode not in (0, 1, 2):
        raise RuntimeError(f"{path}: exit {done.returncode}: {done.stderr.decode()}")
    for found in reversed(json.loads(done.stdout)["files"][0]["diagnostics"]):
        subject = lines[found["line"] - 1]
        lead = subject[: len(subject) - len(subject.lstrip())] + EXPECTATION
        notes = [
            f"{lead} {found['column']}: {found['severity']}[{found['rule']}]: {found['message']}"
        ]
        if found["help"]:
            notes.append(f"{lead} help: {found['help']}")
        lines[found["line"] : found["line"]] = notes
    return "\n".join(lines)


def main() -> None:
    milgate, *names = sys.argv[1:]
    for path in [Path(name).resolve() for name in names] or sorted(CORPUS.rglob("*.mil")):
        recorded = annotate(Path(milgate).resolve(), path)
        if recorded != path.read_text(encoding="utf-8"):
            temporary = path.with_suffix(".recording")
            temporary.write_text(recorded, encoding="utf-8")
            temporary.replace(path)
            print(f"recorded {path}")


if __name__ == "__main__":
    main()
