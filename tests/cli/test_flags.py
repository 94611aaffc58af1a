"""The command line. Every flag of every command has an effect, or is refused."""

import json
import re
import shutil
from pathlib import Path

import pytest
from ci.samples import (
    BLOCKED,
    INVALID,
    LACKS_WEIGHTS,
    PASSING,
    TENSOR,
    convolution,
    function,
    program,
    write,
)

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = {
    "in/passing.mil": PASSING,
    "in/blocked.mil": BLOCKED,
    "in/invalid.mil": INVALID,
    "in/doubtful.mil": convolution(14),
    "in/warned.mil": program(function(f"{TENSOR} y = mul(x = x, y = fp16(1e9));")),
    "in/state.mil": program(
        function(f"{TENSOR} y = read_state(input = s);", inputs=f"state<{TENSOR}> s")
    ),
    "in/inferred.mil": program(function(f"{TENSOR} y = softsign(x = x);")),
    "in/weighted.mil": LACKS_WEIGHTS,
    "in/cut.mil": (ROOT / "examples/rules/ane/max-crossings.bad.mil").read_text(),
    "in/fixable.mil": program(function(f"{TENSOR} y = mul(x = x, y = 2);")),
}
FILES = {
    **PROGRAMS,
    "other.mil": PASSING,
    "list.txt": "other.mil\nabsent.mil\n",
    "faulty.rc": "no such key\n",
    "known.json": json.dumps(
        {
            "version": 2,
            "accepted": [{"path": "in/blocked.mil", "rule": "mil/float-range", "severity": "note"}],
        }
    ),
}
# Each flag of a command is tried in each of its modes. PROGRAM stands for each program in turn.
MODES = [
    "check in",
    "check in --route none",
    "check in --baseline known.json",
    "classify in",
    "classify in --route none",
    "classify in --paths --verdict pass",
    "plan in",
    "ops relu",
    "ops relu --in in",
    "ops relu --in in --verdict pass",
    "explain",
    "targets",
    "fmt in",
    "show PROGRAM",
    "show PROGRAM --format dot",
    "show PROGRAM --format dot --route none",
    "ports PROGRAM",
    "check in --diff",
    "compile PROGRAM --stage-only staged",
]
# These need a device or weights, and their flags are tried in tests/ane, eval, model and lsp.
ELSEWHERE = {"run", "verify", "audit", "weights", "lsp", "pack"}
# What these flags ask for holds in these modes without them.
IMPLIED = {"check in --diff": {"fix", "no-baseline"}, "show PROGRAM": {"no-weights"}}
VALUES = {
    "route": ["coreml", "none"],
    "target": ["m1", "m3"],
    "os": ["15", "26", "27"],
    "evidence": ["faulty.rc"],
    "min-ane": ["100"],
    "max-crossings": ["0"],
    "ignore": ["mil/,ane/"],
    "format": ["json", "markdown"],
    "baseline": ["absent.json", "known.json"],
    "write-baseline": ["new.json"],
    "files-from": ["list.txt"],
    "exclude": ["*.mil"],
    "config": ["faulty.rc"],
    "jobs": ["1"],
    "verdict": ["invalid"],
    "blocker": ["ane/"],
    "feature": ["state"],
    "op": ["relu"],
    "timeout": ["5"],
    "output": ["out.mil"],
    "input": ["x=absent.npy"],
    "stage-only": ["in"],
    "in": ["other.mil"],
}
# What some flags need in order to show.
COMPANIONS = {
    "os": ["--target", "m4"],
    "min-ane": ["--route", "coreml"],
    "max-crossings": ["--route", "coreml"],
}
SETTINGS = {
    "force-exclude": "exclude = in\n",
    "no-config": "no such key\n",
    "no-baseline": "baseline = known.json\n",
}


def flags_of(milgate, command):
    """Each flag's name, and whether it takes a value."""
    text = milgate(command, "--help").stdout.split("\noptions:\n")[1]
    return dict(re.findall(r"^  (?:-., )?--([a-z-]+)( [A-Z]\S*)?", text, re.MULTILINE))


def outcome(milgate, folder, words, settings):
    shutil.rmtree(folder, ignore_errors=True)
    write(folder, {**FILES, ".milgaterc": settings})
    done = milgate(*words, cwd=folder)
    return done.returncode, done.stdout, done.stderr


def has_effect(milgate, folder, mode, flag, takes_value):
    settings = SETTINGS.get(flag, "")
    trials = [[value] for value in VALUES[flag]] if takes_value else [[]]
    for path in PROGRAMS if "PROGRAM" in mode else [""]:
        for more in ([], COMPANIONS.get(flag, [])):
            words = [*mode.replace("PROGRAM", path).split(), *more]
            without = outcome(milgate, folder, words, settings)
            for value in trials:
                if outcome(milgate, folder, [*words, f"--{flag}", *value], settings) != without:
                    return True
    return False


def test_every_command_is_tried(optimised):
    commands = re.findall(r"^  ([a-z]+)  ", optimised("--help").stdout, re.MULTILINE)
    assert set(commands) == {mode.split()[0] for mode in MODES} | ELSEWHERE


@pytest.mark.parametrize("mode", MODES)
def test_no_flag_is_ignored(optimised, tmp_path, mode):
    ignored = [
        flag
        for flag, takes_value in flags_of(optimised, mode.split()[0]).items()
        if (takes_value or f"--{flag}" not in mode.split())
        and flag not in IMPLIED.get(mode, ())
        and not has_effect(optimised, tmp_path / "project", mode, flag, takes_value)
    ]
    # The number of threads never shows in the output.
    is_parallel = mode.split()[0] in ("check", "plan", "classify", "compile") or "--in" in mode
    # A path that is named is never excluded.
    names_one = mode.startswith("compile")
    assert ignored == ["exclude"] * names_one + ["jobs"] * is_parallel


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check in --route none --target m1", "--target has no effect on the route `none`"),
        ("check in --os 15 --route=none", "--os has no effect"),
        ("classify in --route none --min-ane 0", "--min-ane has no effect"),
        ("check in --baseline known.json --write-baseline a", "not go with --write-baseline"),
        ("weights list w.bin --strict", "weights list takes no --strict"),
        ("weights list w.bin -j2", "weights list takes no --jobs"),
        ("weights verify w.bin -j2", "weights verify takes no --jobs"),
        ("weights verify w.bin -o a", "weights verify takes no --output"),
        ("weights convert m -o a --strict", "weights convert takes no --strict"),
        ("weights convert m", "weights convert needs --output"),
        ("classify in --strict", "--strict changes no verdict"),
        ("ops relu -j2", "--jobs goes with --in or --files-from"),
        ("--version --strict", "nothing may follow `--version`"),
        ("check in --stri", "has no option `--stri`; did you mean `--strict`?"),
        ("check in --no", "has no option `--no`"),
        ("check in -x", "has no option `-x`"),
        ("check in -strict", "did you mean `--strict`?"),
        ("check in --strict=yes", "--strict takes no value"),
        ("check in --route", "--route needs a value"),
        ("check in -j", "--jobs needs a value"),
    ],
)
def test_a_refusal_says_why(milgate, tmp_path, line, message):
    done = milgate(*line.split(), cwd=write(tmp_path, FILES))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize(
    "line", ["check other.mil --route none", "classify other.mil", "show other.mil"]
)
def test_settings_that_do_not_apply_are_harmless(milgate, tmp_path, line):
    settings = "target = m1\nos = 15\nmin-ane = 90\nstrict = true\njobs = 2\n"
    done = milgate(*line.split(), cwd=write(tmp_path, {**FILES, ".milgaterc": settings}))
    assert (done.returncode, done.stderr) == (0, "")


def test_a_flag_overrules_a_setting_that_would_void_it(milgate, tmp_path):
    write(tmp_path, {**FILES, ".milgaterc": "route = none\n"})
    assert milgate("check", "in/blocked.mil", cwd=tmp_path).returncode == 0
    assert milgate("check", "in/blocked.mil", "--target", "m1", cwd=tmp_path).returncode == 1


@pytest.mark.parametrize(
    ("line", "same"),
    [
        ("check in --baseline absent.json --no-baseline", "check in"),
        ("check in --no-baseline --baseline known.json", "check in --baseline known.json"),
        ("check in --config faulty.rc --no-config", "check in"),
        ("check in --no-config --config faulty.rc", "check in --config faulty.rc"),
        ("check in --baseline a --write-baseline a", "check in --write-baseline a"),
        ("check in --no-baseline --write-baseline a", "check in --write-baseline a"),
        ("check in --fix --diff --no-baseline", "check in --diff"),
        ("show in/weighted.mil --no-weights", "show in/weighted.mil"),
    ],
)
def test_flags_that_agree_or_overrule_are_honoured(milgate, tmp_path, line, same):
    first, second = (outcome(milgate, tmp_path / "p", text.split(), "") for text in (line, same))
    assert first == second


@pytest.mark.parametrize("env", [{}, {"POSIXLY_CORRECT": "1"}])
def test_flags_and_paths_come_in_any_order(milgate, tmp_path, env):
    write(tmp_path, {"a.mil": BLOCKED, "--b.mil": BLOCKED})
    line = "check a.mil --route=none - -j1 --format json -- --b.mil"
    done = milgate(*line.split(), stdin=BLOCKED, cwd=tmp_path, env=env)
    files = json.loads(done.stdout)["files"]
    assert [(f["path"], f["verdict"]) for f in files] == [
        (path, "pass") for path in ("a.mil", "-", "--b.mil")
    ]
