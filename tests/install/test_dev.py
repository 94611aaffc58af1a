"""The `./dev` script, around a project of one file so that it builds at once."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def dev(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(small C)\nadd_executable(milgate main.c)\n"
    )
    (tmp_path / "main.c").write_text("int main(void) { return 7; }\n")
    return shutil.copy(ROOT / "dev", tmp_path)


@pytest.fixture
def shell(dev, run, tmp_path):
    """Calls the functions that the tasks share."""

    def shell(commands, **options):
        folders = [Path(sys.executable).parent, ROOT / "build/uv/bin"]
        path = os.pathsep.join(map(str, [*folders, os.environ["PATH"]]))
        script = f"source scripts/common.sh; {commands}"
        return run("bash", "-c", script, PATH=path, MILGATE_VENV=tmp_path / "venv", **options)

    return shell


def test_run_recovers_from_a_failed_configure(dev, run):
    assert "broken" in run(dev, "run", CC="false", status=1)
    run(dev, "run", status=7)


def test_run_recovers_from_a_failure_of_plain_cmake(dev, run):
    run("cmake", "-B", "build", CC="false", status=1)
    run(dev, "run", status=7)


def test_a_working_build_is_set_up_again_after_a_failure(dev, run, shell):
    run(dev, "run", status=7)
    shell("configure build -DOTHER=ON", CC="false", status=1)
    run(dev, "run", status=7)


def test_an_environment_of_an_unsupported_python_is_remade(shell, run, tmp_path):
    environment = tmp_path / "venv"
    (environment / "bin").mkdir(parents=True)
    (environment / "pyvenv.cfg").touch()
    (environment / "bin/python").write_text("#!/bin/sh\necho 14\n")
    (environment / "bin/python").chmod(0o755)
    assert "dev: making" in shell("need_python")
    minor = run(environment / "bin/python", "-c", "import sys; print(sys.version_info.minor)")
    assert 11 <= int(minor) <= 13
    assert shell("need_python") == ""


def test_a_folder_that_is_no_environment_is_kept(shell, tmp_path):
    (tmp_path / "venv").mkdir()
    (tmp_path / "venv/notes.txt").touch()
    assert "is not a Python environment" in shell("need_python", status=1)
    assert (tmp_path / "venv/notes.txt").exists()
