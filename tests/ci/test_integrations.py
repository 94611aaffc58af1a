"""The GitHub action, the pre-commit hooks, and the examples in docs/ci.md."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
from check_jsonschema.builtin_schemas import get_builtin_schema
from ci.samples import BLOCKED, LACKS_WEIGHTS, PASSING, write
from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[2]
load = YAML(typ="safe").load
ACTION = load(ROOT / "action.yml")


def example(language, containing):
    blocks = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    return next(block for block in blocks if containing in block)


def run_action(milgate, folder, inputs):
    """Runs the action's last step as a runner would, with this build installed."""
    step = ACTION["runs"]["steps"][-1]
    values = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | inputs
    env = {
        name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", text)[1]]
        for name, text in step["env"].items()
    }
    env |= {"GITHUB_ACTION_PATH": str(ROOT), "PATH": f"{milgate.build}:{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]],
        cwd=folder,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_action_and_the_workflow_fit_githubs_schemas():
    jsonschema.validate(ACTION, get_builtin_schema("vendor.github-actions"))
    jsonschema.validate(
        load(example("yaml", "jobs:")), get_builtin_schema("vendor.github-workflows")
    )


def test_our_own_workflows_fit_githubs_schema():
    for name in ("test.yml", "wheels.yml"):
        workflow = load(ROOT / ".github/workflows" / name)
        jsonschema.validate(workflow, get_builtin_schema("vendor.github-workflows"))


def test_the_workflows_check_annotates_fails_and_still_writes_its_reports(optimised, tmp_path):
    steps = load(example("yaml", "jobs:"))["jobs"]["check"]["steps"]
    inputs = next(step["with"] for step in steps if "/milgate@" in step.get("uses", ""))
    assert set(inputs) <= set(ACTION["inputs"])
    write(tmp_path, {"kernels/a b.mil": PASSING, "kernels/k.mil": BLOCKED})
    done = run_action(optimised, tmp_path, inputs)
    assert done.returncode == 1, done.stderr
    assert done.stdout.startswith("::error file=kernels/k.mil,line=4,")
    results = json.loads((tmp_path / inputs["sarif-file"]).read_text())["runs"][0]["results"]
    assert [result["ruleId"] for result in results] == ["ane/scatter"]
    assert (tmp_path / inputs["passed-file"]).read_text() == "kernels/a b.mil\n"


def test_the_action_with_its_defaults_and_with_a_baseline(optimised, tmp_path):
    write(tmp_path, {"k.mil": BLOCKED})
    assert run_action(optimised, tmp_path, {}).returncode == 1
    optimised("check", "--write-baseline", "known.json", ".", cwd=tmp_path)
    inputs = {"options": "--baseline known.json\n-j 1", "passed-file": "passed.txt"}
    assert run_action(optimised, tmp_path, inputs).returncode == 0
    assert (tmp_path / "passed.txt").read_text() == ""


def test_the_actions_inputs_are_not_code(optimised, tmp_path):
    done = run_action(optimised, tmp_path, {"paths": "$(touch a)", "options": "`touch` ;b"})
    assert done.returncode == 2
    assert list(tmp_path.iterdir()) == []


def run_hook(milgate, folder, name, changed):
    """Does with a hook what pre-commit does, given the files of a commit."""
    hook = {hook["id"]: hook for hook in load(ROOT / ".pre-commit-hooks.yaml")}[name]
    (used,) = load(example("yaml", "repos:"))["repos"]
    (use,) = (use for use in used["hooks"] if use["id"] == name)
    names = [
        path
        for path in changed
        if re.search(hook.get("files", ""), path) and not re.search(hook.get("exclude", "^$"), path)
    ]
    assert names or hook.get("always_run")
    names = names if hook.get("pass_filenames", True) else []
    return milgate(*hook["entry"].split()[1:], *use.get("args", []), *names, cwd=folder)


def test_the_hook_agrees_with_a_check_of_the_folder(optimised, tmp_path):
    files = {".milgaterc": "exclude = old", "old/k.mil": BLOCKED, "m.mlmodelc/model.mil": PASSING}
    write(tmp_path, files)
    assert run_hook(optimised, tmp_path, "milgate", files).returncode == 0
    write(tmp_path, {"k.mil": LACKS_WEIGHTS})
    done = run_hook(optimised, tmp_path, "milgate", [])  # a commit that only deletes the weights
    assert (done.returncode, "weights/missing" in done.stdout) == (1, True)


def test_the_hook_that_formats_honours_exclude(optimised, tmp_path):
    untidy = PASSING.replace(" = ", "  =  ")
    files = {".milgaterc": "exclude = old", "old/a/k.mil": untidy, "K.MIL": untidy, "._K.MIL": "\0"}
    write(tmp_path, files)
    assert run_hook(optimised, tmp_path, "milgate-fmt", files).returncode == 0
    assert (tmp_path / "old/a/k.mil").read_text() == untidy != (tmp_path / "K.MIL").read_text()


def test_the_configuration_and_the_baseline_in_the_docs(optimised, tmp_path):
    files = {
        ".milgaterc": example("ini", "version"),
        "milgate-baseline.json": example("json", "accepted"),
    }
    write(tmp_path, {**files, "kernels/decode.mil": BLOCKED, "build/k.mil": ""})
    done = optimised("check", ".", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "1 silenced" in done.stdout
