import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_readme_shows_what_the_command_prints(optimised):
    command, shown = re.search(
        r"```console\n\$ \./dev run (.*?)\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL
    ).groups()
    assert optimised(*command.split(), cwd=ROOT).stdout == shown


def test_the_mended_example_passes(optimised):
    assert optimised.check(ROOT / "examples" / "kv_cache_blended.mil")[0]["diagnostics"] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!https?:)([\w./-]+)(?:#[\w-]+)?\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
