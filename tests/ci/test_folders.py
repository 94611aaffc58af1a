"""What a search meets in real folders, beside the programs."""

import pytest
from ci.samples import BLOCKED, PASSING, write
from model.protobuf_models import model, op, package


def test_an_editors_lock_file_is_skipped(milgate, tmp_path):
    write(tmp_path, {"k.mil": PASSING, "m.mlmodelc/model.mil": PASSING})
    for lock in (".#k.mil", "m.mlmodelc/.#model.mil"):
        (tmp_path / lock).symlink_to("user@host.1234:5678")
    assert [f["verdict"] for f in milgate.check(".", cwd=tmp_path)] == ["pass", "pass"]


@pytest.mark.parametrize("path", [".", "m.mlmodelc", "m.mlmodelc/"])
def test_a_bundle_nested_in_its_own_name_is_found(milgate, tmp_path, path):
    write(tmp_path, {"m.mlmodelc/m.mlmodelc/model.mil": BLOCKED, "m.mlmodelc/__MACOSX/._m": "\0"})
    (found,) = milgate.check(path, cwd=tmp_path)
    assert (found["verdict"], found.get("stage")) == ("blocked", None)


def test_a_package_nested_in_its_own_name_is_found(milgate, tmp_path):
    inner = package(tmp_path / "m.mlpackage", model([op("relu", "y", x="x")]))
    assert milgate("show", inner.parent).stdout == milgate("show", inner).stdout != ""


@pytest.mark.parametrize("path", [".", "m.aimodel"])
@pytest.mark.parametrize("file", ["m.aimodel", "m.aimodel/main.mlirb"])
def test_a_core_ai_model_gets_one_message(milgate, tmp_path, file, path):
    write(tmp_path, {file: "\0"})
    (found,) = milgate.check(path, cwd=tmp_path)
    (finding,) = found["diagnostics"]
    assert (found["verdict"], "Core AI" in finding["message"]) == ("unreadable", True)


@pytest.mark.parametrize("command", ["classify", "show", "run", "plan", "verify", "weights list"])
def test_every_command_names_a_core_ai_model(milgate, tmp_path, command):
    write(tmp_path, {"m.aimodel/main.mlirb": "\0"})
    done = milgate(*command.split(), "m.aimodel", cwd=tmp_path)
    assert (done.stdout + done.stderr).count("Core AI") == 1
    assert done.returncode == (0 if command == "classify" else 2)


def test_a_core_ai_model_among_programs_is_named_and_fails_nothing(milgate, tmp_path):
    write(tmp_path, {"m.aimodel/main.mlirb": "\0", "k.mil": PASSING})
    done = milgate("check", ".", cwd=tmp_path)
    assert (done.returncode, "m.aimodel`: a model of Core AI" in done.stderr) == (0, True)
