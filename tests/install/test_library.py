"""`cmake --install` of the development build, and C programs against the result."""

import re
import shlex
import sys
from pathlib import Path

import pytest

CONSUMER = Path(__file__).parent / "consumer"
SHARED = "libmilgate.dylib" if sys.platform == "darwin" else "libmilgate.so"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


@pytest.fixture
def prefix(optimised, run, tmp_path):
    """An installation that has since been moved."""
    run("cmake", "--install", optimised.build, "--prefix", tmp_path / "first")
    return (tmp_path / "first").rename(tmp_path / "moved")


def library_folder(prefix):
    return next(prefix.rglob("milgate.pc")).parents[1]


def declared_functions(prefix):
    headers = "".join(path.read_text() for path in (prefix / "include/milgate").iterdir())
    return set(re.findall(r"^MIL_API [^(]*?(\w+)\(", headers, re.MULTILINE))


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
    declared = declared_functions(prefix)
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


def flags_of(run, prefix, *options):
    folder = library_folder(prefix)
    query = ["pkg-config", "--cflags", "--libs", *options, "milgate"]
    return [*shlex.split(run(*query, PKG_CONFIG_PATH=folder / "pkgconfig")), f"-Wl,-rpath,{folder}"]


@pytest.mark.parametrize("static", [False, True])
def test_a_program_builds_through_pkg_config(prefix, run, blocked, tmp_path, static):
    (library_folder(prefix) / (SHARED if static else "libmilgate.a")).unlink()
    run("cc", CONSUMER / "main.c", *flags_of(run, prefix, *["--static"] * static), "-o", "program")
    assert run(tmp_path / "program", blocked) == "blocked\n"


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no static C library")
def test_a_program_links_with_no_shared_library(prefix, run, blocked, tmp_path):
    run("cc", "-static", CONSUMER / "main.c", *flags_of(run, prefix, "--static"), "-o", "program")
    assert run(tmp_path / "program", blocked) == "blocked\n"


@pytest.mark.parametrize(
    ("compiler", "standard", "source"), [("cc", "c11", "a.c"), ("c++", "c++11", "a.cpp")]
)
def test_each_header_compiles_alone(prefix, run, tmp_path, compiler, standard, source):
    for header in (prefix / "include/milgate").iterdir():
        (tmp_path / source).write_text(f"#include <milgate/{header.name}>\n")
        run(compiler, f"-std={standard}", *STRICT, "-fsyntax-only", f"-I{prefix}/include", source)


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_a_cxx_program_links_every_function(prefix, run, tmp_path, standard):
    headers = sorted((prefix / "include/milgate").iterdir())
    (tmp_path / "all.cpp").write_text(
        "".join(f"#include <milgate/{header.name}>\n" for header in headers)
        + "".join(f"auto *use_{name} = &{name};\n" for name in declared_functions(prefix))
    )
    sources = [CONSUMER / "main.cpp", "all.cpp"]
    run("c++", f"-std={standard}", *STRICT, *sources, *flags_of(run, prefix), "-o", "program")
    assert run(tmp_path / "program") == "tensor<fp32, [1, 2]> = 20 300\n"
