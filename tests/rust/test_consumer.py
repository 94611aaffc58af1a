"""A crate elsewhere, which depends on a git URL and has only cargo and a C compiler."""

import shutil
from pathlib import Path

import pytest
from ane.backend import with_weights, write, write_weights
from rust.cargo import ROOT, run

pytestmark = pytest.mark.heavy

C_COMPILER = ("cc", "ar", "as", "ld")
MANIFEST = """\
[package]
name = "consumer"
edition = "2024"

[dependencies]
milgate = {{ git = "{url}" }}

[build-dependencies]
milgate = {{ git = "{url}" }}
"""


def repository(folder):
    """The checkout as it is now, committed."""
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    run(*git, "init", folder)
    git += [f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all")
    run(*git, "commit", "--no-gpg-sign", "--no-verify", "--message=Snapshot")
    return folder


def tools(folder):
    folder.mkdir()
    rust = Path(run("rustc", "--print", "sysroot").stdout.strip(), "bin")
    for tool in [rust / "cargo", rust / "rustc", *map(Path, map(shutil.which, C_COMPILER))]:
        (folder / tool.name).symlink_to(tool)
    return folder


def test_it_checks_when_it_runs_and_when_it_is_built(tmp_path):
    crate = shutil.copytree(Path(__file__).parent / "consumer", tmp_path / "consumer")
    write(crate / "Cargo.toml", MANIFEST.format(url=repository(tmp_path / "milgate").as_uri()))
    write(crate / "kernels" / "deep" / "add.mil", with_weights("@model_path/w.bin"))
    weights = write_weights(crate / "kernels" / "deep" / "w.bin", 1)
    (crate / "kernels" / ".#add.mil").symlink_to("an editor's lock")
    write(crate / "kernels" / "__MACOSX" / "m.mlmodelc" / "._model.mil", "")
    env = {"PATH": str(tools(tmp_path / "bin")), "CC": "cc"}

    def cargo(*arguments, status=0):
        return run("cargo", *arguments, cwd=crate, env=env, status=status)

    good, bad = (ROOT / "examples" / name for name in ("kv_cache_blended.mil", "kv_cache.mil"))
    assert cargo("run", good, bad).stdout == "true\nfalse\n"
    assert "missing.mil" in cargo("run", "missing.mil", status=1).stderr
    assert "Compiling" not in cargo("build").stderr

    copy = shutil.copy(bad, crate / "kernels" / "CACHE.MIL")
    assert "kernels/CACHE.MIL:6:53: error[ane/scatter]" in cargo("build", status=101).stderr
    copy.unlink()
    cargo("build")
    weights.write_bytes(weights.read_bytes()[:-2])
    assert "error[weights/" in cargo("build", status=101).stderr
