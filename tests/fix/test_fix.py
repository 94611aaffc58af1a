"""`check --fix` and `--diff`: what is changed, how it is written, and what never happens."""

import csv
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress

import pytest

ROW = "tensor<fp16, [1, 32]>"
ALL = ("--fix", "--unsafe-fixes")


def program(*statements, inputs=f"{ROW} x", outputs="y", head="program(1.3)", opset="ios18"):
    body = "".join(f"        {statement}\n" for statement in statements)
    return f"{head}\n{{\n    func main<{opset}>({inputs}) {{\n{body}    }} -> ({outputs});\n}}\n"


def fixed(milgate, text, *flags):
    return milgate("check", "--fix", *flags, "-", stdin=text).stdout


def errors(report):
    return Counter(d["rule"] for d in report["diagnostics"] if d["severity"] == "error")


BROKEN = program(f"{ROW} y = softmax(axis = -1, x = x); // größe", opset="CoreML8")
MENDED = program(f"{ROW} y = softmax(axis = int32(-1), x = x); // größe")


@pytest.mark.parametrize(
    ("bare", "typed"),
    [
        ("softmax(axis = -1, x = x)", "softmax(axis = int32(-1), x = x)"),
        ("mul(x = x, y = 0.5)", "mul(x = x, y = fp16(0.5))"),
        ("mul(x = 2, y = x)", "mul(x = fp16(2), y = x)"),
        ("log(epsilon = 0.001, x = x)", "log(epsilon = fp16(0.001), x = x)"),
        ("reshape(shape = [1, 32], x = x)", "reshape(shape = tensor<int32, [2]>([1, 32]), x = x)"),
        (
            "cumsum(axis = int32(0), x = x)",
            "cumsum(axis = int32(0), x = x, exclusive = bool(false), reverse = bool(false))",
        ),
        ('mb.gelu(mode = "EXACT", x = x)', 'gelu(mode = string("EXACT"), x = x)'),
    ],
)
def test_safe_fixes(milgate, bare, typed):
    result = fixed(milgate, program(f"{ROW} y = {bare};"), "--route", "none")
    assert result == program(f"{ROW} y = {typed};")


@pytest.mark.parametrize("dtype", ["fp16", "fp32", "int32"])
def test_a_bare_number_takes_the_type_of_its_partner(milgate, dtype):
    def text(two, three):
        return program(
            f"{dtype} c = const()[val = {three}];",
            f"{dtype} y = add(x = x, y = {two});",
            inputs=f"{dtype} x",
        )

    helps = [d["help"] for d in milgate.findings(text(2, 3), "--route", "none")]
    assert helps == [f"write `{dtype}(3)`", f"write `{dtype}(2)`"]
    assert fixed(milgate, text(2, 3), "--route", "none") == text(f"{dtype}(2)", f"{dtype}(3)")


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        ("mul(x = x, y = 100000.0)", "100000.0 is infinite"),
        ("mul(x = x, y = 100000)", "100000 is infinite"),
        ("mul(x = x, y = -1e-12)", "-1e-12 is 0"),
        ("rsqrt(epsilon = 1e-12, x = x)", "1e-12 is 0"),
        ("mul(x = x, y = [[1e-12]])", "1e-12 is 0"),
        ("softmax(axis = 3000000000, x = x)", "cannot hold 3000000000"),
    ],
)
def test_a_number_that_its_type_cannot_hold_has_no_fix(milgate, call, fault):
    text = program(f"{ROW} y = {call};")
    (finding,) = milgate.findings(text)
    assert "fix" not in finding
    assert fault in finding["help"]
    assert fixed(milgate, text, "--unsafe-fixes") == text


@pytest.mark.parametrize(
    "call", ["unheard_of(x = x, y = 1e-12)", "relu(x = x)[scale = 1e-12]", "mul(y = (1.0, 1e-12))"]
)
def test_a_guessed_type_is_one_that_holds_the_number(milgate, call):
    findings = milgate.findings(program(f"{ROW} y = {call};"))
    (finding,) = (d for d in findings if d["rule"] == "syntax/bare-literal")
    assert not finding["fix"]["safe"]
    assert "fp32" in finding["help"]
    assert "fp32" in finding["fix"]["edits"][0]["replacement"]


def test_a_flat_list_gets_its_brackets(milgate):
    def text(literal):
        kind = "tensor<int32, [2, 1, 3]>"
        return program(f"{kind} y = const()[val = {kind}({literal})];")

    assert fixed(milgate, text("[1, 2, 3, 4, 5, 6]")) == text("[[[1, 2, 3]], [[4, 5, 6]]]")
    assert fixed(milgate, text("[1, 2, 3, 4, 5]")) == text("[1, 2, 3, 4, 5]")


def test_a_safe_fix_may_uncover_an_error_elsewhere_but_not_in_its_own_statement(milgate):
    wrong = "tensor<fp16, [7]> y = softmax(axis = int32(1), x = x);"
    assert fixed(milgate, program(wrong, opset="CoreML8")) == program(wrong)
    bare = program(wrong.replace("int32(1)", "1"))
    done = milgate("check", "--fix", "-", stdin=bare)
    assert done.stdout == bare
    assert "left out 1 fix that would bring another error" in done.stderr
    assert fixed(milgate, bare, "--unsafe-fixes") == program(wrong.replace("[7]", "[1, 32]"))


def test_an_infinite_mask_is_guessed_to_be_a_large_one(milgate):
    text = program(f"{ROW} y = mul(x = x, y = fp16(-inf));")
    assert fixed(milgate, text) == text
    assert fixed(milgate, text, "--unsafe-fixes") == text.replace("-inf", "-10000.0")


def test_guesses_wait_to_be_asked_for(milgate):
    text = program(f"{ROW} y = rleu(x = x);")
    done = milgate("check", "--fix", "-", stdin=text)
    assert (done.returncode, done.stdout) == (1, text)
    assert "--unsafe-fixes would try 1 more" in done.stderr
    done = milgate("check", *ALL, "-", stdin=text)
    assert (done.returncode, done.stdout) == (0, text.replace("rleu", "relu"))


def test_what_changed_is_counted_by_rule_for_each_file(milgate, tmp_path):
    guesses = [f"{ROW} {name} = rleu(x = x);" for name in "abc"]
    (tmp_path / "a.mil").write_text(program(*guesses, f"{ROW} y = clip(alpha=0, beta=6, x=x);"))
    (tmp_path / "b.mil").write_text(BROKEN)
    done = milgate("check", *ALL, "--format", "json", "a.mil", "b.mil", cwd=tmp_path)
    assert done.stderr.splitlines() == [
        "milgate: a.mil: fixed 5 findings: 3 mil/unknown-op, 2 syntax/bare-literal",
        "milgate: a.mil:4: unsafe fix for mil/unknown-op, here and 2 more times: "
        "assumes that `relu` is meant, not `rleu`",
        "milgate: b.mil: fixed 2 findings: 1 mil/unknown-opset, 1 syntax/bare-literal",
    ]


def test_a_guess_that_adds_an_error_is_not_kept_but_its_neighbours_are(milgate):
    def text(name):
        return program(
            f"{ROW} a = {name}(x = x);",
            f"{ROW} b = relu(x = flags);",
            f"{ROW} y = {name}(x = x);",
            inputs=f"bool flag, {ROW} x",
        )

    assert all("fix" in d for d in milgate.findings(text("rleu"), "--route", "none"))
    assert fixed(milgate, text("rleu"), "--unsafe-fixes") == text("relu")


def test_a_corrected_shape_is_carried_through_to_the_output(milgate):
    chain = [f"{ROW} v{i + 1} = relu(x = v{i});" for i in range(5)]
    right = program(*chain, inputs=f"{ROW} v0", outputs="v5")
    wrong = right.replace("        tensor<fp16, [1, 32]>", "        tensor<fp16, [1, 64]>")
    assert fixed(milgate, wrong, "--unsafe-fixes") == right


def test_more_findings_than_a_check_keeps_are_all_fixed(milgate):
    def text(axis):
        chain = (f"{ROW} v{i + 1} = softmax(axis = {axis}, x = v{i});" for i in range(2500))
        return program(*chain, inputs=f"{ROW} v0", outputs="v2500")

    assert fixed(milgate, text("1"), "--route", "none") == text("int32(1)")


def test_a_silenced_finding_is_left_alone(milgate):
    text = program(f"{ROW} y = softplus(x = x);")
    assert fixed(milgate, text) != text
    assert fixed(milgate, text, "--ignore", "numeric/") == text


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_a_file_keeps_its_encoding_mode_and_link(milgate, tmp_path, mark, encoding):
    real, link = tmp_path / "real.mil", tmp_path / "link.mil"
    real.write_bytes((mark + BROKEN).encode(encoding))
    real.chmod(0o640)
    link.symlink_to(real)
    before = real.stat().st_ino
    done = milgate("check", "--fix", link)
    assert done.returncode == 0
    assert "fixed 2 findings" in done.stderr
    assert real.read_bytes() == (mark + MENDED).encode(encoding)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert real.stat().st_ino != before
    assert len(list(tmp_path.iterdir())) == 2


def test_a_file_without_fixes_is_not_written(milgate, tmp_path):
    path = tmp_path / "k.mil"
    path.write_text(MENDED)
    before = path.stat()
    assert milgate("check", *ALL, path).stderr == ""
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("comment", ["/* why */", "// why\n"])
@pytest.mark.parametrize(
    "text",
    [
        program(f"{ROW} y = mb.@relu(x = x);"),
        program("tensor<fp16, [1, @31]> y = relu(x = x);"),
        program(f"{ROW} y = reshape(shape = [1, @32], x = x);"),
        program("fp16 y = const(val = @fp16(1));"),
        program("tensor<fp16, [2]> y = const()[val = tensor<fp16, [2]>([fp16(@1), fp16(2)])];"),
        program(f"{ROW} y = read_state(input = s);", inputs=f"state<@{ROW}> s"),
    ],
    ids=["prefix", "shape", "list", "attribute", "element", "state"],
)
def test_a_comment_within_what_is_replaced_stays(milgate, text, comment):
    done = milgate("check", *ALL, "-", stdin=text.replace("@", comment))
    assert "fixed 1 finding" in done.stderr
    assert (done.returncode, done.stdout.count(comment)) == (0, 1)


def test_a_fix_that_copies_one_comment_keeps_the_other_too(milgate):
    text = program(f"{ROW} y = reshape(shape = (/* rows */ 1, /* columns */ 32), x = x);")
    result = fixed(milgate, text, "--unsafe-fixes")
    assert "tensor<int32, [2]>" in result
    assert (result.count("/* rows */"), result.count("/* columns */")) == (1, 1)


def test_a_reserved_name_becomes_one_that_later_statements_leave_free(milgate):
    def text(name):
        return program(
            f"{ROW} {name} = relu(x = x);",
            f"{ROW} list_0 = abs(x = x);",
            f"{ROW} y = add(x = {name}, y = list_0);",
        )

    assert fixed(milgate, text("list")) == text("list_1")


@pytest.mark.parametrize(
    "text",
    [
        program(f"{ROW} list = relu(x = x);", outputs="list"),
        program(f"{ROW} y = relu(x = list);", inputs=f"{ROW} list"),
        program(f"{ROW} y = relu(x = x);").replace("main", "list"),
        program(f"{ROW} y = relu(x = x)[list = int32(1)];"),
    ],
    ids=["output", "input", "function", "attribute"],
)
def test_a_reserved_name_that_others_know_is_not_safe_to_change(milgate, text):
    (finding,) = milgate.findings(text)
    assert not finding["fix"]["safe"]
    assert "`list_0`" in finding["fix"]["assumes"]
    assert fixed(milgate, text) == text
    assert fixed(milgate, text, "--unsafe-fixes") == text.replace("list", "list_0")


def test_renaming_a_truth_value_is_a_guess(milgate):
    text = program("bool true = const()[val = bool(false)];", "bool y = identity(x = true);")
    assert fixed(milgate, text) == text
    assert fixed(milgate, text, "--unsafe-fixes") == text.replace("true", "true_0")


def test_a_rewrite_speaks_the_version_of_the_program(milgate):
    text = program(f"{ROW} y = softplus(x = x);", head="program(1.0)", opset="ios15")
    result = fixed(milgate, text)
    assert "tensor<fp16, []>(0x1p+0)" in result
    assert milgate.findings(result) == []


def test_json_carries_a_rewrite_that_works_as_given(milgate):
    text = program(f"{ROW} y = softplus(x = x);")
    (finding,) = milgate.findings(text)
    assert finding["fix"]["safe"]
    lines = text.split("\n")
    for edit in reversed(finding["fix"]["edits"]):
        line = lines[edit["line"] - 1]
        start, end = edit["column"] - 1, edit["end_column"] - 1
        lines[edit["line"] - 1] = line[:start] + edit["replacement"] + line[end:]
    assert "\n".join(lines) == fixed(milgate, text)


SPREAD = program(
    *(
        f"{ROW} v{i + 1} = {'softplus' if i in (0, 1, 8, 16, 29) else 'relu'}(x = v{i});"
        for i in range(30)
    ),
    inputs=f"{ROW} v0",
    outputs="v30, v0",
)


@pytest.mark.parametrize(
    "text",
    [
        BROKEN,
        SPREAD,
        SPREAD.replace("\n", "\r\n"),
        SPREAD.replace("\n", " "),
        "\ufeff" + SPREAD.replace("\n", " ", 3),
        BROKEN.rstrip(),
        BROKEN[: BROKEN.rindex("}")],
    ],
    ids=["small", "hunks", "crlf", "one line", "mark", "no line end", "truncated"],
)
def test_patch_makes_of_the_diff_what_fix_writes(milgate, tmp_path, text):
    path = tmp_path / "a b.mil"
    path.write_bytes(text.encode())
    done = milgate("check", "--diff", "--unsafe-fixes", path.name, cwd=tmp_path, binary=True)
    assert done.returncode == 1
    assert path.read_bytes() == text.encode()
    patch = ["patch", "--binary", "-F0", "-p0"]
    said = subprocess.run(patch, input=done.stdout, cwd=tmp_path, check=True, capture_output=True)
    assert b"offset" not in said.stdout
    assert path.read_bytes() == milgate("check", *ALL, "-", stdin=text, binary=True).stdout
    again = milgate("check", "--diff", "--unsafe-fixes", path)
    assert (again.returncode, again.stdout) == (0, "")


def test_wrong_usage(milgate, tmp_path):
    (tmp_path / "k.mil").write_text(MENDED)
    for arguments in (
        ["--unsafe-fixes", "k.mil"],
        ["--fix", "-", "k.mil"],
        ["--diff", "absent.mil"],
        ["--diff", "--format", "json", "k.mil"],
        ["--diff", "--write-baseline", "b.json", "k.mil"],
        ["--fix", "--write-baseline", "b.json", "-"],
    ):
        done = milgate("check", *arguments, cwd=tmp_path, stdin=MENDED)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr


def test_a_package_is_checked_but_not_changed(milgate, shared_data, tmp_path):
    original = min((shared_data / "packages").rglob("*.mlpackage"))
    copy = shutil.copytree(original, tmp_path / original.name)
    done = milgate("check", "--fix", "--unsafe-fixes", copy)
    assert (done.returncode, done.stdout) == (2, milgate("check", copy).stdout)
    assert "`--fix --output NAME.mlpackage` writes its mended copy" in done.stderr
    (tmp_path / "k.mil").write_text(BROKEN)
    done = milgate("check", "--fix", tmp_path)
    assert done.returncode == 0
    assert f"{copy}: a package is not changed in place" in done.stderr
    assert subprocess.run(["diff", "-r", original, copy], check=False).returncode == 0


def test_pitfalls_lose_their_findings(milgate, shared_data, tmp_path):
    folder = shutil.copytree(
        shared_data / "pitfalls", tmp_path / "p", copy_function=shutil.copyfile
    )
    folder.chmod(0o755)
    mended = []
    for row in csv.DictReader((folder / "pitfalls.tsv").open(), delimiter="\t"):
        path, flags = folder / f"{row['case']}.bad.mil", row["flags"].split()
        rules = {
            d["rule"]
            for d in milgate.check(*flags, path)[0]["diagnostics"]
            if (d["severity"], d["line"]) == (row["severity"], int(row["line"]))
        }
        (after,) = milgate.check(*ALL, *flags, path)
        if rules and not errors(after) and not rules & {d["rule"] for d in after["diagnostics"]}:
            mended.append(row["case"])
    print(len(mended), mended)
    assert len(mended) >= 18, mended


@pytest.mark.parametrize("flags", [("--fix",), ALL, (*ALL, "--route", "coreml")], ids=" ".join)
def test_real_programs_gain_no_error_and_are_fixed_at_once(optimised, shared_data, tmp_path, flags):
    for path in shared_data.rglob("*"):
        copy = tmp_path / path.relative_to(shared_data)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".mil":
            shutil.copyfile(path, copy)
        elif path.suffix == ".bin":
            copy.symlink_to(path)
    paths = sorted(tmp_path.rglob("*.mil"))
    listed = {"stdin": "\n".join(map(str, paths))}
    original = [path.read_bytes() for path in paths]
    route = flags[2:]
    before = optimised.check(*route, "--files-from", "-", **listed)
    after = optimised.check(*flags, "--files-from", "-", **listed)
    once = [path.read_bytes() for path in paths]
    assert sum(a != b for a, b in zip(original, once, strict=True)) > 50
    gained = {b["path"]: errors(b) - errors(a) for a, b in zip(before, after, strict=True)}
    assert {path: rules for path, rules in gained.items() if rules} == {}
    assert "fixed" not in optimised("check", *flags, "--files-from", "-", **listed).stderr
    assert [path.read_bytes() for path in paths] == once


def write_broken(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(BROKEN)
    return paths


def pipeline(folder):
    return write_broken(*(folder / "p.mlmodelc" / f"model{i}" / "model.mil" for i in range(2)))


def test_each_stage_of_a_pipeline_is_fixed(milgate, tmp_path):
    stages = pipeline(tmp_path)
    assert milgate("check", "--fix", tmp_path / "p.mlmodelc").returncode == 0
    assert [stage.read_text() for stage in stages] == [MENDED] * 2


def full_pipe():
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with suppress(BlockingIOError):
        while os.write(writer, b"\n"):
            pass
    os.set_blocking(writer, True)
    return reader, writer


def test_what_is_saved_meanwhile_is_not_overwritten(milgate, tmp_path):
    """Both stages are read at once. A full stderr then holds the command between their writes."""
    first, second = pipeline(tmp_path)
    (other,) = write_broken(tmp_path / "q.mil")
    saved = BROKEN.replace("größe", "GRÖßE")
    reader, writer = full_pipe()
    command = [milgate.path, "check", "--fix", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=writer) as process:
        os.close(writer)
        while first.read_text() != MENDED and process.poll() is None:
            time.sleep(0.01)
        second.write_text(saved)
        with os.fdopen(reader) as stderr:
            said = stderr.read()
    assert process.returncode == 2
    assert f"cannot write `{second}`" in said
    assert f"{second}: fixed" not in said
    assert (second.read_text(), other.read_text()) == (saved, MENDED)
    assert os.listdir(second.parent) == ["model.mil"]


def test_an_excluded_file_of_a_bundle_stays(milgate, tmp_path):
    model, spare = write_broken(*(tmp_path / "m.mlmodelc" / n for n in ("model.mil", "old.mil")))
    milgate("check", "--fix", "--exclude", "old.mil", tmp_path)
    assert (model.read_text(), spare.read_text()) == (MENDED, BROKEN)


def test_a_filter_passes_on_what_it_cannot_read(milgate):
    for data in b"PK\3\4 an archive", b"\xff\xfe\x00\xd8":
        done = milgate("check", "--fix", "-", stdin=data, binary=True)
        assert (done.returncode, done.stdout) == (2, data)


@pytest.mark.parametrize("flag", ["--fix", "--diff"])
def test_control_codes_do_not_reach_a_terminal(milgate, flag):
    main, terminal = os.openpty()
    subprocess.run(
        [milgate.path, "check", flag, "-"],
        input=BROKEN.replace("größe", "\x1b]0;title\a").encode(),
        stdout=terminal,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "NO_COLOR": "1"},
        check=False,
    )
    shown = os.read(main, 1 << 16)
    os.close(main)
    os.close(terminal)
    assert b"]0;title" in shown
    assert b"\x1b" not in shown


def test_two_paths_to_one_file_do_not_collide(milgate, tmp_path):
    (real,) = write_broken(tmp_path / "real.mil")
    for i in range(20):
        (tmp_path / f"{i}.mil").symlink_to(real)
    assert milgate("check", "--fix", "-j8", tmp_path).returncode == 0
    assert real.read_text() == MENDED


def test_a_search_changes_nothing_excluded_or_beyond_a_link(milgate, tmp_path):
    tree = tmp_path / "tree"
    inside, *spared = write_broken(
        tree / "k.mil", tree / "vendor" / "k.mil", tmp_path / "k.mil", tmp_path / "far" / "k.mil"
    )
    (tree / "m.mlmodelc").mkdir()
    for link, target in ("a.mil", "k.mil"), ("m.mlmodelc/model.mil", "k.mil"), ("near", "far"):
        (tree / link).symlink_to(tmp_path / target)
    for flag in "--diff", "--fix":
        done = milgate("check", flag, "--exclude", "vendor", tree)
        assert done.returncode == 1
        assert done.stderr.count("left alone: a link leads out of the folder") == 3
    assert inside.read_text() == MENDED
    assert [path.read_text() for path in spared] == [BROKEN] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_file_that_memory_is_too_short_for_is_kept_whole(optimised, tmp_path):
    def run(path, stdin=None):
        return subprocess.run(
            [optimised.path, "check", "--fix", "-j1", "--format", "passed", path],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20)),
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )

    large = program(f"{ROW} y = concat(values = (x{', 1' * 400_000}));")
    (tmp_path / "a.mil").write_text(large)
    (small,) = write_broken(tmp_path / "b.mil")
    done = run(tmp_path)
    assert done.returncode == 2
    assert "a.mil: not fixed: there is not enough memory" in done.stderr
    assert ((tmp_path / "a.mil").read_text(), small.read_text()) == (large, MENDED)
    done = run("-", large)
    assert (done.returncode, done.stdout) == (2, large)
    assert "not fixed: there is not enough memory" in done.stderr
