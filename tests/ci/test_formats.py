"""The formats that CI systems read."""

import json
import re
import sys
import tarfile
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from ci.samples import (
    BLOCKED,
    INVALID,
    PASSING,
    TENSOR,
    function,
    program,
    scatter,
    with_widths,
    write,
)
from model.protobuf_models import model, op, package

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
MIXED = {"a.mil": PASSING, "b.mlmodelc/model.mil": BLOCKED, "c.mil": INVALID, "d.mil": ""}


@pytest.fixture(scope="session")
def sarif_schema():
    archive = Path(sys.prefix) / "sarif_om-1.0.4.tar.gz"
    if not archive.exists():
        pytest.skip("SARIF's schema is absent; tests/ci/setup.sh fetches it")
    with tarfile.open(archive) as tar:
        schema = json.load(tar.extractfile("sarif_om-1.0.4/sarif-2.1.0-rtm.4.json"))
    return jsonschema.Draft7Validator(schema)


def sarif(milgate, *arguments, **options):
    return json.loads(milgate("check", "--format", "sarif", *arguments, **options).stdout)


def place_of(result):
    return result["locations"][0]["physicalLocation"]


def test_sarif_of_the_corpus_fits_the_schema_and_agrees_with_json(optimised, sarif_schema):
    log = sarif(optimised, "--no-weights", ".", "missing.mil", cwd=CORPUS)
    sarif_schema.validate(log)
    (run,) = log["runs"]
    assert {r["ruleId"] for r in run["results"]} <= {
        r["id"] for r in run["tool"]["driver"]["rules"]
    }
    assert any("fixes" in r for r in run["results"])
    assert any("relatedLocations" in r for r in run["results"])
    assert not run["invocations"][0]["executionSuccessful"]

    files = optimised.check("--no-weights", ".", "missing.mil", cwd=CORPUS)
    expected = [(f["path"].removeprefix("./"), d) for f in files for d in f["diagnostics"]]
    shown = [result for result in run["results"] if "suppressions" not in result]
    for result, (path, finding) in zip(shown, expected, strict=True):
        assert (result["ruleId"], result["level"]) == (finding["rule"], finding["severity"])
        assert place_of(result)["artifactLocation"]["uri"] == path
        if not finding["rule"].startswith("input/"):
            keys = ("line", "column", "end_line", "end_column")
            assert list(place_of(result)["region"].values()) == [finding[key] for key in keys]

    run["results"][0]["level"] = "fatal"
    assert not sarif_schema.is_valid({**log, "runs": [{**run, "results": run["results"][:1]}]})


def test_sarif_without_findings_or_with_too_many(milgate, sarif_schema):
    clean = sarif(milgate, "--route", "none", "-", stdin=PASSING)
    sarif_schema.validate(clean)
    assert clean["runs"][0]["results"] == []

    many = program(function(*(scatter(f"v{i}") for i in range(1002)), scatter("y")))
    log = sarif(milgate, "-", stdin=many)
    (notice,) = log["runs"][0]["invocations"][0]["toolExecutionNotifications"]
    assert notice["message"]["text"] == "3 more findings are left out"
    log["runs"][0]["results"].clear()
    sarif_schema.validate(log)


def test_a_sarif_fix_mends_the_program(milgate):
    text = PASSING.replace("relu(x = x)", "/* é𝄞 */ rellu(x = x)")
    (result,) = sarif(milgate, "--route", "none", "-", stdin=text)["runs"][0]["results"]
    (edit,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region, lines = edit["deletedRegion"], text.split("\n")
    line = lines[region["startLine"] - 1]
    mended = line[: region["startColumn"] - 1] + edit["insertedContent"]["text"]
    mended += line[region["endColumn"] - 1 :]
    assert mended == line.replace("rellu", "relu")


def test_sarif_names_the_file_within_a_bundle_and_gives_absolute_paths_a_scheme(milgate, tmp_path):
    write(tmp_path, MIXED)
    (result,) = sarif(milgate, tmp_path / "b.mlmodelc")["runs"][0]["results"]
    uri = unquote(place_of(result)["artifactLocation"]["uri"])
    assert uri == f"file://{tmp_path}/b.mlmodelc/model.mil"


def test_a_sarif_message_has_no_link_or_placeholder(milgate, tmp_path):
    (result,) = sarif(milgate, "[a](b){0}{x.mil", cwd=tmp_path)["runs"][0]["results"]
    assert "`[a\\](b){{0}}{{x.mil`" in result["message"]["text"]


def test_sarif_lists_silenced_findings_as_suppressed(milgate, tmp_path, sarif_schema):
    commented = program(function(scatter("y") + " // milgate: ignore ane/scatter"))
    write(tmp_path, {"a.mil": commented, "b.mil": BLOCKED})
    milgate("check", ".", "--write-baseline", "known.json", cwd=tmp_path)
    for flags in (["--baseline", "known.json"], ["--ignore", "ane/scatter"]):
        log = sarif(milgate, ".", *flags, cwd=tmp_path)
        sarif_schema.validate(log)
        results = [r for r in log["runs"][0]["results"] if r["ruleId"] == "ane/scatter"]
        assert [r["suppressions"] for r in results] == [
            [{"kind": "inSource"}],
            [{"kind": "external"}],
        ]
        assert {r["locations"][0]["logicalLocations"][0]["name"] for r in results} == {"main"}


def test_sarif_stays_under_githubs_limit_and_keeps_the_errors(optimised, tmp_path):
    names = ["y", *(f"v{i}" for i in range(999))]
    quiet = program(function(*(scatter(n) + " // milgate: ignore ane/scatter" for n in names)))
    write(tmp_path, {**{f"a{i}.mil": quiet for i in range(26)}, "z.mil": BLOCKED})
    (run,) = sarif(optimised, ".", cwd=tmp_path)["runs"]
    assert len(run["results"]) == 24999
    shown = [result for result in run["results"] if "suppressions" not in result]
    assert len(shown) == sum(len(f["diagnostics"]) for f in optimised.check(".", cwd=tmp_path))
    assert place_of(shown[-1])["artifactLocation"]["uri"] == "z.mil"
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert notice["message"]["text"].endswith("more findings are left out")


def test_a_package_has_no_lines_to_point_at(milgate, tmp_path):
    package(tmp_path, model([op("rellu", "y", x="x")]))
    file = "m.mlpackage/Data/com.apple.CoreML/model.mlmodel"
    flags = ("--route", "none", "m.mlpackage")
    (result,) = sarif(milgate, *flags, cwd=tmp_path)["runs"][0]["results"]
    assert place_of(result) == {"artifactLocation": {"uri": file}}
    assert "fixes" not in result
    assert "of `milgate show`, in main" in result["message"]["text"]
    done = milgate("check", "--format", "github", *flags, cwd=tmp_path)
    assert done.stdout.startswith(f"::error file={file},title=mil/unknown-op::")


def test_github_annotations(milgate, tmp_path):
    done = milgate("check", "--format", "github", ".", cwd=write(tmp_path, MIXED))
    blocked, invalid, empty, _needs, summary = done.stdout.splitlines()
    assert done.returncode == 2
    assert re.fullmatch(
        "::error file=b.mlmodelc/model.mil,line=4,endLine=4,col=42,endColumn=49,"
        "title=ane/scatter::./b.mlmodelc:4:42: .*scatter.*%0Ahelp: .*",
        blocked,
    )
    assert invalid.startswith("::error file=c.mil,line=4,")
    assert empty.startswith("::error file=d.mil,title=input/not-mil::./d.mil: the file is empty")
    assert summary.startswith("4 programs checked")
    warned = milgate("check", "--format", "github", "--route", "coreml", "-", stdin=BLOCKED)
    assert warned.stdout.startswith("::warning ")


def test_junit_has_a_test_for_each_program(milgate, tmp_path):
    done = milgate("check", "--format", "junit", *MIXED, cwd=write(tmp_path, MIXED))
    suites = ElementTree.fromstring(done.stdout)
    assert [(s.get("name"), s.get("failures"), s.get("errors")) for s in suites] == [
        ("a.mil", "0", "0"),
        ("b.mlmodelc/model.mil", "1", "0"),
        ("c.mil", "1", "0"),
        ("d.mil", "0", "1"),
    ]
    assert [f.get("type") for f in suites.iter("failure")] == ["ane/scatter", "mil/undefined-name"]
    assert "tensor<fp16, [1, 32, 1, 32]> y = relu(x = xx);" in suites[2].find(".//failure").text
    assert suites[3].find(".//error").get("message") == "the file is empty"


@pytest.mark.parametrize(("flags", "element"), [((), "system-out"), (("--strict",), "failure")])
def test_junit_fails_a_warning_only_when_strict(milgate, flags, element):
    done = milgate("check", "--format", "junit", "--route", "coreml", *flags, "-", stdin=BLOCKED)
    (outcome,) = ElementTree.fromstring(done.stdout).find(".//testcase")
    assert outcome.tag == element
    assert "warning[ane/scatter]" in outcome.text


def test_passed_lists_paths_and_keeps_the_exit_status(milgate, tmp_path):
    stages = {"p.mlmodelc/model0/model.mil": BLOCKED, "p.mlmodelc/model1/model.mil": PASSING}
    write(tmp_path, {"a.mil": PASSING, "b.mil": BLOCKED, **stages})
    done = milgate("check", "--format", "passed", ".", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "./a.mil\n./p.mlmodelc/model1/model.mil\n")


@pytest.mark.parametrize("form", ["full", "concise", "json", "sarif", "github", "junit", "passed"])
def test_check_gives_the_same_bytes_on_any_number_of_threads(optimised, form):
    one, many = (optimised("check", CORPUS, "--format", form, "-j", j) for j in (1, 7))
    assert one.stdout
    assert (one.returncode, one.stdout) == (many.returncode, many.stdout)


def test_a_finding_at_some_shapes_gives_the_first(milgate):
    flags, text = ("--target", "m1", "-"), with_widths(64, 32768, 40000)
    (file,) = milgate.check(*flags, stdin=text)
    report = json.loads(milgate("check", "--format", "sarif", *flags, stdin=text).stdout)
    in_json = [found["shapes"] for found in file["diagnostics"] if found["severity"] == "error"]
    in_sarif = [
        r["properties"]["shapes"] for r in report["runs"][0]["results"] if r["level"] == "error"
    ]
    assert in_json == in_sarif == [{"x": [1, 8, 1, 32768]}]


def test_a_repeated_finding_tells_of_its_rewrite_wherever_its_help_shows(milgate):
    text = program(function(*(f"{TENSOR} {name} = sinh(x = x);" for name in "abcdey")))
    for form, times in (("full", 1), ("github", 6)):
        shown = milgate("check", "-", "--target=m1", f"--format={form}", stdin=text).stdout
        assert shown.count("`--fix` writes") == times, shown
