"""`cmake --install` of the development build, and C programs against the result."""

import re
import shlex
import sys
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"
SHARED = "libmilgate.dylib" if sys.platform == "darwin" else "libmilgate.so"


@pytest.fixture
def prefix(optimised, run, tmp_path):
    """An installation that has since been moved."""
    run("cmake", "--install", optimised.build, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


def library_folder(prefix):
    return next(prefix.rglob("libmilgate.a")).parent


def test_the_command_and_its_documents_are_installed(prefix, run, blocked):
    assert "ane/scatter" in run(prefix / "bin/milgate", "check", blocked, status=1)
    for kind, path in {
        "man": "man/man1/milgate.1",
        "bash": "bash-completion/completions/milgate",
        "zsh": "zsh/site-functions/_milgate",
        "fish": "fish/vendor_completions.d/milgate.fish",
    }.items():
        assert (prefix / "share" / path).read_text() == run(
            prefix / "bin/milgate", "generate", kind
        )


@pytest.mark.parametrize("library", ["libmilgate.a", SHARED])
def test_the_libraries_export_exactly_what_the_headers_declare(prefix, run, library):
    headers = "".join(path.read_text() for path in (prefix / "include/milgate").iterdir())
    declared = set(re.findall(r"^MIL_API [^(]*?(\w+)\(", headers, re.MULTILINE))
    table = "-D" if library.endswith(".so") else "-g"
    listing = run("nm", table, "--defined-only", library_folder(prefix) / library)
    assert "mil_check" in declared
    assert set(re.findall(r"^[0-9a-f]+ [A-Z] _?(\S+)$", listing, re.MULTILINE)) == declared


def test_a_program_builds_through_cmake(prefix, run, blocked, tmp_path):
    run("cmake", "-S", CONSUMER, "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    assert run(tmp_path / "out/with_shared", blocked) == "blocked\n"
    (library_folder(prefix) / SHARED).resolve().unlink()
    assert run(tmp_path / "out/with_static", blocked) == "blocked\n"


@pytest.mark.parametrize("static", [False, True])
def test_a_program_builds_through_pkg_config(prefix, run, blocked, tmp_path, static):
    folder = library_folder(prefix)
    (folder / (SHARED if static else "libmilgate.a")).unlink()
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * static, "milgate"]
    flags = shlex.split(run(*query, PKG_CONFIG_PATH=folder / "pkgconfig"))
    run("cc", CONSUMER / "main.c", *flags, f"-Wl,-rpath,{folder}", "-o", "program")
    assert run(tmp_path / "program", blocked) == "blocked\n"
