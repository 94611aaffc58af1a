"""The crate's own tests, and what ties it to the rest of the repository."""

import json
import re
import runpy

import pytest
from ane.backend import ON_MAC
from rust.cargo import ROOT, run

pytestmark = pytest.mark.heavy


def test_cargo_test(ane_lock):
    counts = re.findall(r"test result: ok\. (\d+) passed", run("cargo", "test", "--locked").stdout)
    assert sum(map(int, counts)) > 40


@pytest.mark.skipif(ON_MAC, reason="on a Mac, `cargo test` meets Apple's own libraries")
def test_the_tests_of_devices_with_the_standin_for_an_ane(optimised, tmp_path):
    """The stand-in's platform.c comes first, so the linker passes over the library's."""
    objects = (optimised.build / "tests" / "ane").glob("**/standin/platform.c.o")
    run("ar", "rcs", tmp_path / "libstandin.a", *objects)
    link = ["-L", tmp_path, "-l", "static:+whole-archive=standin"]
    test = ["-p", "milgate", "--test", "api", "--message-format=json"]
    messages = map(
        json.loads, run("cargo", "rustc", "--locked", *test, "--", *link).stdout.splitlines()
    )
    (program,) = filter(None, (message.get("executable") for message in messages))

    log = tmp_path / "standin.log"
    run(program, "running::", env={"STANDIN_LOG": str(log)})
    calls = [line.split()[0] for line in log.read_text().splitlines()]
    assert calls.count("compile") == calls.count("purge") >= 5


def test_the_declarations_are_those_of_the_headers():
    declare = runpy.run_path(ROOT / "bindings" / "rust-sys" / "declare.py")
    assert declare["OUTPUT"].read_text() == declare["declarations"](), f"run {declare['__file__']}"


def test_the_version_is_the_librarys(optimised):
    metadata = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1").stdout)
    assert {package["version"] for package in metadata["packages"]} == {
        optimised("--version").stdout.split()[1]
    }


def test_a_vendored_copy_has_what_the_build_reads():
    listed = set(
        run("cargo", "package", "--list", "--allow-dirty", "-p", "milgate-sys").stdout.split()
    )
    read = ["bindings/rust-sys", "data", "examples/rules", "grammar", "include", "src"]
    assert set(run("git", "ls-files", "--", *read).stdout.split()) <= listed
