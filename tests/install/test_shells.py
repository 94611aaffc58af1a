"""The man page and the completions, each read by the program that it is for."""

import re
import shlex

import pytest

# zsh completes only in a terminal. This types a line into one, and prints what is offered.
ZSH_DRIVER = r"""
zmodload zsh/zpty
cat >setup.zsh <<'END'
fpath=($PWD $fpath)
autoload -U compinit && compinit -u -C -d $PWD/dump
compadd() {
    [[ ${@[1,(i)(-|--)]} == *-(O|A|D)\ * ]] && { builtin compadd "$@"; return }
    local -a offered
    builtin compadd -A offered "$@"
    print -rl -- $offered >>offered
    builtin compadd "$@"
}
finish() { zle complete-word; exit }
zle -N finish && bindkey '^I' finish
print READY
END
zpty shell zsh -f -i
zpty -w shell 'source setup.zsh'
zpty -r shell line '*READY*'
zpty -w -n shell "$1"$'\t'
zpty -r shell >/dev/null
cat offered
"""


@pytest.fixture(params=["bash", "zsh", "fish"])
def complete(request, optimised, run, tmp_path):
    shell = request.param
    script = tmp_path / "_milgate"
    script.write_text(optimised("generate", shell).stdout)

    def complete(line):
        if shell == "zsh":
            (tmp_path / "offered").write_text("")
            return set(run("zsh", "-f", "-c", ZSH_DRIVER, "zsh", line, TERM="dumb").split())
        if shell == "fish":
            commands = f"source {script}; complete -C '{line}'"
            offers = run("fish", "-c", commands, HOME=tmp_path).splitlines()
            return {offer.split("\t")[0] for offer in offers}
        words = line.split(" ")
        typed = f"COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}"
        commands = f"source {script}; {typed}; _milgate; echo ${{COMPREPLY[@]}}"
        return set(run("bash", "-c", commands).split())

    return complete


def commands_in_help(milgate):
    return re.findall(r"^  (\w+) ", milgate("--help").stdout, re.MULTILINE)


def flags_in_help(milgate, command):
    options = milgate(command, "--help").stdout.rpartition("options:\n")[2]
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", options, re.MULTILINE))


def test_commands_are_completed(complete, optimised):
    assert complete("milgate ") - {"--help", "--version"} == set(commands_in_help(optimised))


def test_each_commands_flags_are_completed(complete, optimised):
    for command in commands_in_help(optimised):
        assert complete(f"milgate {command} --") == flags_in_help(optimised, command)


def test_values_are_completed(complete):
    assert complete("milgate check --route ") == {"direct", "coreml", "none"}
    assert {"m1", "m5"} <= complete("milgate check --target m")
    assert complete("milgate check --format conc") == {"concise"}
    assert complete("milgate check --ignore ane/scatte") == {"ane/scatter"}


def test_the_man_page_has_every_command_and_flag(milgate, run, tmp_path):
    (tmp_path / "milgate.1").write_text(milgate("generate", "man").stdout)
    page = re.sub(".\b", "", run("mandoc", "-W", "error", "-T", "ascii", "milgate.1"))
    sections = dict(re.findall(r"^   milgate (\w+) (.*?)(?=^ {0,3}\w)", page, re.M | re.S))
    assert list(sections) == commands_in_help(milgate)
    for command, section in sections.items():
        assert flags_in_help(milgate, command) - {"--help"} <= set(section.split())


def test_an_unknown_shell_is_refused(milgate):
    done = milgate("generate", "csh")
    assert done.returncode == 2
    assert "one of man, bash, zsh and fish" in done.stderr
