"""The manual's examples print what they show, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES = [
    *MANUAL,
    ROOT / "CHANGELOG.md",
    *(ROOT / f"{folder}/README.md" for folder in ("corpus", "probes", "examples/rules")),
]
FENCED = re.compile(r"^```([\w,]*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
WRITES_NEXT_WORD = {">", "-o", "--output", "--stage-only", "--write-baseline"}


def sessions(page):
    """Each console block, as pairs of a command and the output shown for it."""
    return [
        re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block.replace("\\\n", ""), re.MULTILINE)
        for language, block in FENCED.findall(page.read_text())
        if language == "console"
    ]


def can_run(command, folder):
    """Whether it is milgate, reading only the examples and what earlier commands wrote."""
    words = shlex.split(command)
    paths = [
        word.split("=")[-1]
        for before, word in pairwise(words)
        if before not in WRITES_NEXT_WORD
        and re.search(r"\.(mil|ml\w+|npy|jpg|png|tsv|json|safetensors)$|^/|/$", word)
    ]
    return words[0] == "milgate" and all(
        path.startswith("examples/") or (folder / path).exists() for path in paths
    )


def pattern(shown):
    """`…` stands for any lines if it is alone on a line, and otherwise for part of a line."""
    return "".join(
        r"(?:.*\n)*?" if line.strip() == "…" else ".*".join(map(re.escape, line.split("…"))) + "\n"
        for line in shown.splitlines()
    )


@pytest.mark.parametrize(
    "page", [page for page in MANUAL if sessions(page)], ids=lambda page: page.name
)
def test_commands_print_what_the_page_shows(optimised, page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = {**os.environ, "PATH": f"{optimised.build}:{os.environ['PATH']}", "LC_ALL": "C"}
    ran = 0
    for session in sessions(page):
        for written, shown in session:
            command = written.replace("./dev run", "milgate")
            if not can_run(command, tmp_path):
                break
            printed = subprocess.run(
                ["sh", "-c", f"exec 2>&1; {command}"],
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                encoding="utf-8",
                timeout=120,
                check=False,
            ).stdout
            assert re.fullmatch(pattern(shown), printed), f"$ {written}\n{printed}"
            ran += 1
    if not ran:
        pytest.skip("its examples need files that are not in the checkout")


def test_the_mended_example_passes(optimised):
    assert optimised.check(ROOT / "examples" / "kv_cache_blended.mil")[0]["diagnostics"] == []


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in set(re.findall(r"\]\((?!https?:)([\w./#-]+)\)", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
