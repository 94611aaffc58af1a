"""Walking trees as they are on real disks."""

import json
import os
import pty
import subprocess

import pytest
from ci.samples import BLOCKED, PASSING, write


def found(milgate, folder, *arguments):
    done = milgate("classify", "--paths", *(arguments or ["."]), cwd=folder)
    assert done.returncode == 0
    return [path.removeprefix("./") for path in done.stdout.splitlines()]


def test_order_litter_and_bundles(milgate, tmp_path):
    wanted = ["B.MIL", "a/deep/k.mil", "a-b/k.mil", "a.mil", "folder.mil/k.mil"]
    litter = ["._a.mil", "._m.mlmodelc", "__MACOSX/m.mlmodelc/._model.mil", ".git/k.mil", "k.txt"]
    bundle = ["m.mlmodelc/model.mil", "m.mlmodelc/other/k.mil"]
    write(tmp_path, dict.fromkeys(litter + bundle + wanted, PASSING))
    assert found(milgate, tmp_path) == [*wanted, "m.mlmodelc"]


def test_a_frameworks_links_add_nothing(milgate, tmp_path):
    write(tmp_path, {"Versions/A/Resources/m.mlmodelc/model.mil": PASSING})
    (tmp_path / "Versions/Current").symlink_to("A")
    (tmp_path / "Resources").symlink_to("Versions/Current/Resources")
    (tmp_path / "alias.mlmodelc").symlink_to("Resources/m.mlmodelc")
    assert found(milgate, tmp_path) == ["Versions/A/Resources/m.mlmodelc"]


def test_links_out_of_the_tree_are_followed_but_loops_are_not(milgate, tmp_path):
    write(tmp_path, dict.fromkeys(["tree/a/k.mil", "store/k.mil", "beside.mil"], PASSING))
    links = {
        "self": "self",
        "here": ".",
        "a/up": "..",
        "out": "..",
        "gone": "x",
        "models": "../store",
    }
    for name, target in links.items():
        (tmp_path / "tree" / name).symlink_to(target)
    assert found(milgate, tmp_path, "tree") == ["tree/a/k.mil", "tree/models/k.mil"]


def test_a_program_named_twice_counts_once(milgate, tmp_path):
    write(tmp_path, {"m.mlmodelc/model.mil": PASSING, "k.mil": PASSING})
    paths = found(milgate, tmp_path, "m.mlmodelc/", "m.mlmodelc/model.mil", ".", "k.mil")
    assert paths == ["m.mlmodelc/", "k.mil"]


def test_what_cannot_be_read_is_a_row(milgate, tmp_path):
    write(
        tmp_path, {"cut.mil": BLOCKED[:90], "empty.mil": "", "old.mlmodelc/model.espresso.net": ""}
    )
    (tmp_path / "gone.mil").symlink_to("nowhere")
    (tmp_path / "gone.mlmodelc").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.mil")
    done = milgate("classify", "--format", "json", ".", "missing", cwd=tmp_path)
    assert done.returncode == 0
    report = json.loads(done.stdout)
    assert report["summary"] == {"pass": 0, "blocked": 0, "invalid": 1, "unreadable": 6}
    assert all(file["reason"] and file["blockers"] for file in report["files"])


def bar_by_length(folder):
    """Even root cannot open a folder whose path is too long."""
    descriptor = os.open(folder, os.O_RDONLY)
    for _ in range(17):
        os.mkdir("d" * 250, dir_fd=descriptor)
        inner = os.open("d" * 250, os.O_RDONLY, dir_fd=descriptor)
        os.close(descriptor)
        descriptor = inner
    os.close(descriptor)


def bar_by_mode(folder):
    if os.geteuid() == 0:
        pytest.skip("root may read any folder")
    (folder / "private").mkdir(mode=0)


@pytest.mark.parametrize("bar", [bar_by_length, bar_by_mode])
def test_a_closed_folder_is_set_apart_by_classify_and_fails_a_check(milgate, tmp_path, bar):
    bar(write(tmp_path, {"k.mil": PASSING}))
    done = milgate("classify", "--format", "json", ".", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, len(report["files"]), len(report["not_searched"])) == (0, 1, 1)
    assert "1 folder could not be searched" in done.stderr
    assert [file["verdict"] for file in milgate.check(".", cwd=tmp_path)] == ["pass", "unreadable"]


def test_exclude_applies_to_searches_only(milgate, tmp_path):
    names = [
        "build/k.mil",
        "a/build/k.mil",
        "a/k.bad.mil",
        "a/old/k.mil",
        "old/k.mil",
        "rebuild/k.mil",
    ]
    write(tmp_path, dict.fromkeys(names, PASSING))
    flags = ("--exclude", "build/,*.bad.mil", "--exclude", "./a/old")
    assert found(milgate, tmp_path, ".", *flags) == ["old/k.mil", "rebuild/k.mil"]
    assert found(milgate, tmp_path, "a/k.bad.mil", *flags) == ["a/k.bad.mil"]


def test_a_wide_tree_is_the_same_on_any_number_of_threads(milgate, tmp_path):
    names = sorted(f"tree/{a}/{b}/k.mil" for a in range(12) for b in range(12))
    write(tmp_path, dict.fromkeys([*names, "store/k.mil"], PASSING))
    for name in names:
        (tmp_path / name).with_name("link").symlink_to(tmp_path / "store")
    expected = [names[0], "tree/0/0/link/k.mil", *names[1:]]
    for jobs in (1, 8):
        assert found(milgate, tmp_path, "tree", "-j", jobs) == expected


def test_progress_shows_on_a_terminal_only_and_is_cleared(milgate, tmp_path):
    write(tmp_path, {"k.mil": PASSING})
    piped = milgate("classify", tmp_path)
    assert piped.stderr == ""
    screen, terminal = pty.openpty()
    done = subprocess.run(
        [milgate.path, "classify", tmp_path],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={"TERM": "xterm"},
        check=True,
    )
    shown = b""
    os.write(terminal, b"end")
    while not shown.endswith(b"end"):
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert shown == b"\rclassifying: 1 of 1\x1b[K\r\x1b[Kend"
    assert done.stdout.decode() == piped.stdout
