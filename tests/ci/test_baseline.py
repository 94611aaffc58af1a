"""A baseline accepts today's findings, and nothing else."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from ci.samples import (
    BLOCKED,
    LACKS_WEIGHTS,
    NEAR_MISSES,
    PASSING,
    SAVED_AS,
    TENSOR,
    convolution,
    function,
    program,
    relu,
    scatter,
    with_widths,
    write,
)


class Project:
    def __init__(self, milgate, folder):
        self.milgate, self.folder = milgate, folder
        self.baseline = folder / "known.json"

    def accept(self, files, *flags):
        write(self.folder, files)
        return self.milgate(
            "check", "--write-baseline", "known.json", *flags, *files, cwd=self.folder
        )

    def check(self, text, *flags):
        write(self.folder, {"k.mil": text})
        return self.milgate(
            "check",
            "--baseline",
            "known.json",
            "--format",
            "json",
            *flags,
            "k.mil",
            cwd=self.folder,
        )

    def new_errors(self, text):
        done = self.check(text)
        findings = json.loads(done.stdout)["files"][0]["diagnostics"]
        errors = [(d["rule"], d["line"]) for d in findings if d["severity"] == "error"]
        assert done.returncode == bool(errors)
        return errors

    def entries(self):
        return json.loads(self.baseline.read_text())["accepted"]


@pytest.fixture
def project(milgate, tmp_path):
    return Project(milgate, tmp_path)


def test_the_file_as_stored(project):
    assert project.accept({"k.mil": BLOCKED}, "--target", "m1").returncode == 0
    assert project.baseline.read_text() == (
        '{"version": 2, "accepted": [\n{"path": "k.mil", "function": "main", "value": "y", '
        '"rule": "ane/scatter", "severity": "error", "fault": "the ANE has no scatter", '
        '"chips": ["h13"]}\n]}\n'
    )


def test_findings_stay_accepted_when_lines_move(project):
    project.accept({"k.mil": program(function(scatter("a"), scatter("y")))})
    moved = program(
        function(relu("y"), name="first"), function(relu("r"), scatter("y"), scatter("a", "r"))
    )
    assert project.new_errors("\n\n" + moved) == []
    assert project.new_errors(moved.replace("\n", " ")) == []


def test_the_new_finding_is_the_one_reported(project):
    project.accept({"k.mil": BLOCKED})
    assert project.new_errors(program(function(scatter("a"), scatter("y")))) == [("ane/scatter", 4)]
    swapped = program(function(scatter("a"), relu("y")))
    assert project.new_errors(swapped) == [("ane/scatter", 4)]
    other_function = program(function(scatter("y")), function(scatter("y"), name="other"))
    assert project.new_errors(other_function) == [("ane/scatter", 7)]
    write(project.folder, {"copy.mil": BLOCKED})
    assert project.check(BLOCKED, "copy.mil").returncode == 1


def test_an_input_is_known_by_its_name(project):
    project.accept({"k.mil": program(function(relu("y"), inputs=f"state<{TENSOR}> s, {TENSOR} x"))})
    assert ("ane/state", "s") in [(e["rule"], e.get("value")) for e in project.entries()]


def test_a_warning_that_became_an_error_is_new_but_not_the_reverse(project):
    project.accept({"k.mil": BLOCKED}, "--route", "coreml")
    assert project.new_errors(BLOCKED) == [("ane/scatter", 4)]
    project.accept({"k.mil": BLOCKED})
    assert project.check(BLOCKED, "--route", "coreml", "--strict").returncode == 0


def rules_left(project, text, *flags):
    findings = json.loads(project.check(text, *flags).stdout)["files"][0]["diagnostics"]
    return [found["rule"] for found in findings if found["severity"] != "note"]


def test_a_larger_size_is_new_but_not_a_smaller(project):
    project.accept({"k.mil": convolution(40)}, "--target", "m3")
    left = [rules_left(project, convolution(width), "--target", "m3") for width in (39, 40, 41)]
    assert left == [[], [], ["ane/conv-kernel-width"]]


def test_more_chips_are_new_but_not_fewer(project):
    project.accept({"k.mil": convolution(40)}, "--target", "m1,m3")
    left = [rules_left(project, convolution(40), "--target", chips) for chips in ("m1", "m1,m2")]
    assert left == [[], ["ane/conv-kernel-width"]]


@pytest.mark.parametrize(
    ("widths", "is_new"),
    [
        ((64, 128, 40000), False),
        ((64, 32768, 30000), False),
        ((64, 32768, 50000), True),
        ((64, 30000, 32768, 40000), True),
        ((30000, 32768, 40000), True),
    ],
)
def test_more_or_larger_shapes_are_new(project, widths, is_new):
    project.accept({"k.mil": with_widths(64, 32768, 40000)}, "--target", "m1")
    assert ("ane/extent" in rules_left(project, with_widths(*widths), "--target", "m1")) == is_new


def test_another_fault_of_the_same_op_is_new(project):
    project.accept({"k.mil": convolution(40)}, "--target", "m3")
    assert rules_left(project, convolution(40, "fp32"), "--target", "m3") == ["ane/fp32"]
    project.accept({"k.mil": program(function(relu("y", "one")))})
    assert rules_left(project, program(function(relu("y", "other")))) == ["mil/undefined-name"]


def test_an_accepted_error_does_not_hide_its_ops_obstacles(project):
    faulty = convolution(4).replace("conv(", "conv(extra = x, ")
    project.accept({"k.mil": faulty})
    assert rules_left(project, faulty) == []
    assert "ane/fp32" in rules_left(project, faulty.replace("fp16", "fp32"))


def with_eligible_ops(count):
    chain = [relu(f"v{i + 1}", f"v{i}") for i in range(count)]
    last = f"{TENSOR} y = cumsum(axis = int32(3), exclusive = bool(false), reverse = bool(false), "
    return program(function(*chain, f"{last}x = v{count});", inputs=f"{TENSOR} v0"))


def test_a_lower_share_is_new_but_not_a_higher(project):
    flags = ("--route", "coreml", "--target", "m1", "--min-ane", "90")
    project.accept({"k.mil": with_eligible_ops(2)}, *flags)
    left = [rules_left(project, with_eligible_ops(count), *flags) for count in (3, 2, 1)]
    assert left == [[], [], ["ane/min-share"]]


def test_a_finding_that_stands_for_many_ops_accepts_no_more_of_them(project):
    def in_fp32(count):
        chain = [relu(f"v{i + 1}", f"v{i}") for i in range(count)]
        text = program(function(*chain, relu("y", f"v{count}"), inputs=f"{TENSOR} v0"))
        return text.replace("fp16", "fp32")

    project.accept({"k.mil": in_fp32(2)}, "--route", "coreml")
    left = [rules_left(project, in_fp32(count), "--route", "coreml") for count in (1, 3)]
    assert left == [[], ["ane/fp32"]]


def test_a_weight_file_is_known_however_its_program_is_spelled(milgate, project):
    project.accept({"sub/k.mil": LACKS_WEIGHTS})
    done = milgate("check", "--baseline", "../known.json", "k.mil", cwd=project.folder / "sub")
    assert done.returncode == 0


VERSION_1 = """{"version": 1, "accepted": [
{"path": "k.mil", "function": "main", "rule": "host/row-padding", "severity": "note", "count": 2},
{"path": "k.mil", "function": "main", "value": "y", "rule": "ane/conv-kernel-width", "severity": "error"},
{"path": "old.mil", "function": "main", "value": "y", "rule": "ane/scatter", "severity": "error"}
]}
"""  # noqa: E501


def test_version_1_opens_whole_and_keeps_its_entries_when_rewritten(project):
    write(project.folder, {"known.json": VERSION_1, "old.mil": BLOCKED})
    assert project.check(convolution(40), "--target", "m3", "old.mil").returncode == 0
    project.accept({"k.mil": convolution(40)}, "--target", "m3")
    assert json.loads(project.baseline.read_text())["version"] == 2
    assert project.entries()[-1] == json.loads(VERSION_1)["accepted"][-1]
    assert project.check(convolution(40), "--target", "m3", "old.mil").returncode == 0
    assert project.check(convolution(41), "--target", "m3").returncode == 1


def test_version_1_accepts_the_repeats_that_its_finding_stood_for(project):
    entry = with_entry(function="main", value="x", rule="ane/extent")
    write(project.folder, {"known.json": entry})
    chain = program(function(relu("a"), relu("y", "a")))
    assert project.new_errors(chain.replace("1, 32]", "1, 131072]")) == []


def test_version_1_accepts_the_lesser_faults_that_its_finding_stood_for(project):
    write(
        project.folder, {"known.json": with_entry(function="main", value="y", rule="ane/scatter")}
    )
    done = project.check(BLOCKED.replace("fp16", "fp32"))
    assert done.returncode == 0
    assert "accepts 1 finding by version 1" in done.stderr
    project.accept({"k.mil": BLOCKED})
    assert project.new_errors(BLOCKED.replace("fp16", "fp32")) == [("ane/fp32", 4)]


def test_writers_at_the_same_time_keep_all_entries(project):
    shares = [{f"{side}{i}.mil": BLOCKED for i in range(300)} for side in "ab"]
    with ThreadPoolExecutor() as pool:
        assert [done.returncode for done in pool.map(project.accept, shares)] == [0, 0]
    assert len(project.entries()) == 600


def accept_while_saving(project, saved):
    """The program on stdin outgrows a pipe, so the check has begun when its writing ends."""
    command = [project.milgate.path, "check", "--write-baseline", "known.json", "k.mil", "-"]
    write(project.folder, {"k.mil": BLOCKED, "other.mil": BLOCKED})
    with subprocess.Popen(command, cwd=project.folder, stdin=subprocess.PIPE) as check:
        check.stdin.write((PASSING + " " * 2**20).encode())
        project.baseline.write_text(saved)
    return check.returncode


def test_entries_saved_during_the_check_are_kept(project):
    assert accept_while_saving(project, with_entry(path="other.mil")) == 0
    assert [entry["path"] for entry in project.entries()] == ["k.mil", "other.mil"]


@pytest.mark.parametrize("is_baseline", [True, False])
def test_what_was_saved_during_the_check_is_not_overwritten(project, is_baseline):
    saved = with_entry(value="by_hand") if is_baseline else "notes"
    assert accept_while_saving(project, saved) == 2
    assert project.baseline.read_text() == saved


def test_the_cap_on_findings_hides_nothing(project):
    old = [scatter(f"v{i}") for i in range(2500)]
    project.accept({"k.mil": program(function(*old, relu("y")))})
    assert sum(e["rule"] == "ane/scatter" for e in project.entries()) == 2500
    assert project.new_errors(program(function(*old, relu("y")))) == []
    assert project.new_errors(program(function(*old[1:], scatter("y")))) == [("ane/scatter", 2503)]


def test_what_the_parser_left_out_is_never_accepted(project):
    text = program(function(*(relu(f"v{i}", f"missing{i}") for i in range(1003)), relu("y")))
    assert project.accept({"k.mil": text}).returncode == 1
    done = project.check(text)
    assert (done.returncode, json.loads(done.stdout)["files"][0]["omitted"]) == (1, 3)


def test_a_syntax_error_is_never_accepted_and_costs_no_entry(project):
    project.accept({"k.mil": BLOCKED})
    before = project.entries()
    broken = PASSING.replace(";", "", 1)
    assert project.accept({"k.mil": broken}).returncode == 1
    assert project.entries() == before
    assert project.check(broken).returncode == 1


def test_mended_findings_are_mentioned(project):
    project.accept({"k.mil": BLOCKED})
    assert project.check(BLOCKED).stderr == ""
    done = project.check(PASSING)
    assert done.returncode == 0
    assert "accepts 1 finding that this check did not make" in done.stderr
    assert "stale in the baseline: ane/scatter at `y` in `k.mil`" in done.stderr


@pytest.mark.parametrize(
    ("accepted", "checked", "flags"),
    [
        (BLOCKED, BLOCKED, "--route none"),
        (BLOCKED, BLOCKED, "--ignore ane/"),
        (BLOCKED, BLOCKED.replace("scatter(", "scater("), ""),
        (LACKS_WEIGHTS, LACKS_WEIGHTS, "--no-weights"),
    ],
    ids=["route", "ignored", "invalid", "weights"],
)
def test_what_the_check_did_not_look_for_is_not_stale(project, accepted, checked, flags):
    project.accept({"k.mil": accepted})
    assert project.entries()
    assert project.check(checked, *flags.split()).stderr == ""


def test_entries_of_a_deleted_file_are_stale(project):
    project.accept({"k.mil": BLOCKED, "other.mil": BLOCKED})
    assert project.check(BLOCKED).stderr == ""
    (project.folder / "other.mil").unlink()
    assert "ane/scatter at `y` in `other.mil`" in project.check(BLOCKED).stderr


def test_writing_keeps_other_files_while_they_exist(project):
    project.accept({"a.mil": BLOCKED, "b.mil": BLOCKED, "c.mil": BLOCKED})
    (project.folder / "c.mil").unlink()
    project.accept({"a.mil": PASSING, "d.mil": BLOCKED})
    assert [entry["path"] for entry in project.entries()] == ["b.mil", "d.mil"]


def test_any_spelling_of_a_path_from_any_folder(milgate, tmp_path):
    root = write(tmp_path / "old", {"src/m.mlmodelc/model.mil": BLOCKED, "ci/x": ""})
    write(root, {".milgaterc": "baseline = ci/known.json"})
    milgate("check", "--write-baseline", "ci/known.json", ".", cwd=root)
    root = root.rename(tmp_path / "new")
    (tmp_path / "link").symlink_to(root)
    for path in ("m.mlmodelc/", "./m.mlmodelc//model.mil", "../ci/../src", tmp_path / "link/src"):
        assert milgate("check", path, cwd=root / "src").returncode == 0
    assert milgate("check", "--no-baseline", ".", cwd=root).returncode == 1


def test_a_linked_folder_may_lead_elsewhere_on_another_machine(project, tmp_path_factory):
    link = project.folder / "models"
    link.symlink_to(tmp_path_factory.mktemp("store"))
    project.accept({"models/k.mil": BLOCKED})
    assert project.entries()[0]["path"] == "models/k.mil"


def test_the_same_file_on_any_number_of_threads(project):
    files = {f"k{i}.mil": BLOCKED for i in range(40)}
    project.accept(files, "-j", 1)
    first = project.baseline.read_bytes()
    project.accept(dict(reversed(files.items())), "-j", 5)
    assert project.baseline.read_bytes() == first


@pytest.mark.parametrize("form", SAVED_AS)
def test_any_way_of_saving(project, form):
    project.accept({"k.mil": BLOCKED})
    project.baseline.write_bytes(SAVED_AS[form](project.baseline.read_text()))
    assert project.new_errors(BLOCKED) == []


def with_entry(**members):
    entry = {"path": "k.mil", "rule": "ane/scatter", "severity": "error", **members}
    return json.dumps({"version": 1, "accepted": [entry]})


FAULTS = {
    **NEAR_MISSES,
    "the file is empty": "\n",
    "has version 3": '{"version": 3, "other": []}',
    "a report, not a baseline": '{"version": 1, "files": []}',
    "a number `version`": '{"accepted": []}',
    "at line 2": '{"version": 1, "accepted": [\n{"path": ',
    "entry 1 needs a string for `rule`": with_entry(rule=3),
    "entry 1 needs a `severity`": with_entry(severity="fatal"),
    "for `count`": with_entry(count=-1),
    "for `shapes`": with_entry(shapes="many"),
    "for `amount`": with_entry(amount="40"),
    "for `chips`": with_entry(chips=["h13", "z80"]),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_baseline_is_named_and_left_alone(project, fault):
    write(project.folder, {"known.json": FAULTS[fault]})
    before = project.baseline.read_bytes()
    for done in (project.check(BLOCKED), project.accept({"k.mil": BLOCKED})):
        assert (done.returncode, done.stdout) == (2, "")
        assert fault in done.stderr
    assert project.baseline.read_bytes() == before


def test_a_missing_baseline_is_an_error(project):
    done = project.check(BLOCKED)
    assert done.returncode == 2
    assert "`--write-baseline` makes one" in done.stderr
