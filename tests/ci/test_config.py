"""`.milgaterc`."""

import pytest
from ci.samples import BLOCKED, NEAR_MISSES, SAVED_AS, write


def check(milgate, folder, config, *flags):
    write(folder, {".milgaterc": config, "k.mil": BLOCKED})
    return milgate("check", "k.mil", *flags, cwd=folder)


@pytest.mark.parametrize(
    "line",
    [
        "route = coreml",
        "route\t=\t'coreml'  # through Core ML",
        'route: "coreml"',
        "route = coreml\nstrict = False",
        "route = none\n\ufeffroute = coreml",
        "--route coreml",
        "--route=coreml",
        "version = 1\nroute=none\nroute=coreml",
    ],
)
def test_spellings_of_a_setting(milgate, tmp_path, line):
    done = check(milgate, tmp_path, line)
    assert done.returncode == 0, done.stderr
    assert "(route: coreml)" in done.stdout


@pytest.mark.parametrize("form", SAVED_AS)
def test_any_way_of_saving_gives_the_same_settings(milgate, tmp_path, form):
    config = SAVED_AS[form]("# réglages\nroute = coreml\nformat = concise\nstrict\n")
    done = check(milgate, tmp_path, config)
    assert done.returncode == 1, done.stderr
    assert "k.mil:4:42: warning[ane/scatter]" in done.stdout


def test_the_nearest_file_above_the_working_folder_counts(milgate, tmp_path):
    write(
        tmp_path, {".milgaterc": "route=none", "a/.milgaterc": "route=coreml", "a/b/k.mil": BLOCKED}
    )
    assert milgate.check("k.mil", cwd=tmp_path / "a/b")[0]["route"] == "coreml"
    assert milgate.check("a/b/k.mil", cwd=tmp_path)[0]["route"] == "none"
    assert milgate.check("a", "--config", "a/.milgaterc", cwd=tmp_path)[0]["route"] == "coreml"
    assert milgate.check("a", "--no-config", cwd=tmp_path)[0]["route"] == "direct"


def test_flags_win_but_ignore_adds_up(milgate, tmp_path):
    assert check(milgate, tmp_path, "route = none", "--route", "direct").returncode == 1
    done = check(milgate, tmp_path, 'ignore = ["host/", "ane/scatter"]', "--ignore", "perf/")
    assert done.returncode == 0
    assert "silenced" in done.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rout = none", "unknown key `rout`; did you mean `route`?"),
        ("no_weights", "did you mean `no-weights`?"),
        ("colour = on", "unknown key `colour`; the keys are route, "),
        ("route = fast", "not `fast`"),
        ("route =", "`route` needs a value"),
        ("strict = maybe", "expected true or false"),
        ("ignore = ane/scater", "did you mean `ane/scatter`?"),
        ("jobs = many", "jobs takes a number from 1 up"),
        ("format = xml", "format takes full, "),
        ("version = 2", "has version 2"),
        ("version = one", "not `one`"),
        ("[milgate]", "no sections"),
        ('{"route": "none"}', "this is JSON"),
        ("route = “none”", "typographic quotes"),
        ("--route none --strict", "one option on each line"),
        ("ignore = [", "write a list on one line"),
        ("route = none // why", "a comment starts with `#`"),
        ("= none", "expected `key = value`"),
        ("\x1b[2J = 1", "`\\x1b[2J`"),
    ],
)
def test_a_fault_is_reported_with_its_line(milgate, tmp_path, line, message):
    done = check(milgate, tmp_path, f"# ours\r\n\r\n{line}\r\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert ".milgaterc:3: " in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("what", NEAR_MISSES)
def test_a_near_miss_is_named(milgate, tmp_path, what):
    done = check(milgate, tmp_path, NEAR_MISSES[what])
    assert done.returncode == 2
    assert what in done.stderr


def test_a_file_that_cannot_be_read_is_not_passed_over(milgate, tmp_path):
    (write(tmp_path, {"k.mil": BLOCKED}) / ".milgaterc").symlink_to("gone")
    done = milgate("check", "k.mil", cwd=tmp_path)
    assert done.returncode == 2
    assert ".milgaterc: no such file" in done.stderr
