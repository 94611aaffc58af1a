"""cmake/download.cmake, in a project of its own. Local files stand in for the makers' sites."""

import hashlib
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.fixture
def header(tmp_path):
    path = tmp_path / "site/thing-1.0/src/thing.h"
    path.parent.mkdir(parents=True)
    path.write_text("int thing;\n")
    return path


@pytest.fixture
def download(run, tmp_path):
    """Gives what CMake printed. What it downloaded is linked as `got`."""
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")

    def download(arguments, *definitions, status=0):
        (tmp_path / "CMakeLists.txt").write_text(f"""
            cmake_minimum_required(VERSION 3.20)
            project(small NONE)
            include("{ROOT}/cmake/download.cmake")
            milgate_download(thing {arguments})
            if(thing_FAILURE)
              message(FATAL_ERROR "${{thing_FAILURE}}")
            endif()
            file(CREATE_LINK ${{thing_SOURCE_DIR}} "{tmp_path}/got" SYMBOLIC)
        """)
        printed = run("cmake", "-B", "out", "-G", "Ninja", *definitions, status=status)
        return " ".join(printed.split())

    return download


@pytest.mark.parametrize("kind", ["gztar", "xztar"])
def test_an_archive_is_unpacked_and_kept(download, header, tmp_path, kind):
    archive = Path(shutil.make_archive(tmp_path / "thing", kind, tmp_path / "site", "thing-1.0"))
    arguments = f"URL {archive.as_uri()} SHA256 {sha256(archive)}"
    download(arguments)
    archive.unlink()
    download(arguments)
    assert (tmp_path / "got/src/thing.h").read_text() == header.read_text()


def test_files_come_from_the_address_that_the_user_gives(download, header, tmp_path):
    arguments = f"URL file:///absent FILES src/thing.h SHA256 {sha256(header)}"
    assert "could not download it (file:///absent/src/thing.h" in download(arguments, status=1)
    download(arguments, f"-DMILGATE_THING_URL={header.parents[1].as_uri()}")
    assert (tmp_path / "got/src/thing.h").read_text() == header.read_text()


def test_a_wrong_checksum_stops_the_build_each_time(download, header):
    header.with_name("other.h").write_text("int other;\n")
    files = f"FILES thing.h other.h SHA256 {sha256(header)} {sha256(header)}"
    for _ in range(2):
        message = download(f"URL {header.parent.as_uri()} {files} APT jansson", status=1)
        assert "other.h was downloaded, but its SHA-256 is not the pinned one" in message


@pytest.mark.heavy
@pytest.mark.skipif(not Path("/etc/debian_version").exists(), reason="it needs apt")
def test_apt_supplies_what_the_makers_do_not(download, tmp_path):
    assert "the distribution's jansson_" in download("URL file:///absent SHA256 0 APT jansson")
    assert (tmp_path / "got/src/jansson.h").exists()
