"""Lists of paths."""

import pytest
from ci.samples import NEAR_MISSES, PASSING, SAVED_AS, write

NAMES = ["b c.mil", "café.mil", "a.mil"]


def listed(milgate, folder, content, *flags):
    write(folder, {"list.txt": content, **dict.fromkeys(NAMES, PASSING)})
    files = milgate.check("--files-from", "list.txt", *flags, cwd=folder)
    assert {file["verdict"] for file in files} == {"pass"}
    return [file["path"] for file in files]


@pytest.mark.parametrize("form", SAVED_AS)
def test_any_way_of_saving_gives_the_same_paths_in_order(milgate, tmp_path, form):
    assert listed(milgate, tmp_path, SAVED_AS[form]("\n".join(NAMES) + "\n")) == NAMES


def test_comments_and_gits_quoting(milgate, tmp_path):
    content = '# kernels\n"b c.mil"\n"caf\\303\\251.mil"\n  # more\na.mil\n'
    assert listed(milgate, tmp_path, content) == NAMES


def test_lists_that_were_joined_and_single_quotes(milgate, tmp_path):
    content = "\ufeff'b c.mil'\r\n\ufeffcafé.mil\r\n\ufeff\r\na.mil"
    assert listed(milgate, tmp_path, content) == NAMES


def test_a_first_path_may_start_as_a_program_does(milgate, tmp_path):
    write(tmp_path, {"program(1).mil": PASSING})
    assert listed(milgate, tmp_path, "program(1).mil\n") == ["program(1).mil"]


@pytest.mark.parametrize(("line", "advice"), [(".\\a.mil", "by `/`"), ("“a.mil”", "typographic")])
def test_a_path_in_a_foreign_spelling_gets_advice(milgate, tmp_path, line, advice):
    assert advice in milgate("check", "--files-from", "-", stdin=line, cwd=tmp_path).stdout


def test_a_file_that_really_has_an_odd_name_wins(milgate, tmp_path):
    odd = ["#1.mil", " a.mil", '"a.mil"']
    write(tmp_path, dict.fromkeys(odd, PASSING))
    assert listed(milgate, tmp_path, "\n".join(odd)) == odd


def test_operands_come_first_and_folders_are_searched(milgate, tmp_path):
    write(tmp_path, {"more/k.mil": PASSING})
    assert listed(milgate, tmp_path, "more\n", "a.mil") == ["a.mil", "more/k.mil"]


@pytest.mark.parametrize("what", NEAR_MISSES)
def test_a_near_miss_is_named(milgate, what):
    done = milgate("check", "--files-from", "-", stdin=NEAR_MISSES[what])
    assert (done.returncode, done.stdout) == (2, "")
    assert what in done.stderr


@pytest.mark.parametrize(
    ("flags", "stdin", "message"),
    [
        (("--files-from", "-"), "\n# none\n", "lists no path"),
        (("--files-from", "-", "-"), "a.mil\n", "stdin can be read only once"),
        (("--files-from", "gone.txt"), "", "cannot read `gone.txt`"),
        (("-j", "0", "-"), "", "--jobs takes a number from 1 up"),
    ],
)
def test_wrong_usage(milgate, flags, stdin, message):
    done = milgate("check", *flags, stdin=stdin)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
