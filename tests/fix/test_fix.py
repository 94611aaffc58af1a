"""`check --fix` and `--diff`: what is changed, how it is written, and what never happens."""

import csv
import shutil
import subprocess
from collections import Counter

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
        ("gelu(x = x)", 'gelu(x = x, mode = string("EXACT"))'),
        ('mb.gelu(mode = "EXACT", x = x)', 'gelu(mode = string("EXACT"), x = x)'),
    ],
)
def test_safe_fixes(milgate, bare, typed):
    assert fixed(milgate, program(f"{ROW} y = {bare};")) == program(f"{ROW} y = {typed};")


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


@pytest.mark.parametrize("number", ["100000.0", "1e-12"])
def test_a_number_that_its_type_cannot_hold_is_a_guess(milgate, number):
    text = program(f"{ROW} y = mul(x = x, y = {number});")
    assert fixed(milgate, text) == text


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
    assert "-:4: unsafe fix for mil/unknown-op: did you mean `relu`?" in done.stderr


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


def test_renaming_a_truth_value_is_a_guess(milgate):
    text = program("bool true = const()[val = bool(false)];", "bool y = identity(x = true);")
    assert fixed(milgate, text) == text
    assert fixed(milgate, text, "--unsafe-fixes") == text.replace("true", "true_0")


def test_a_rewrite_keeps_comments_layout_and_line_ends(milgate):
    text = program(
        "// before",
        f"{ROW} y_1 = relu(x = x); "
        f'{ROW} y = tan(x = /* within */ y_1)[name = string("n")]; // after',
    ).replace("\n", "\r\n")
    result = milgate("check", "--fix", "--target", "m3", "-", stdin=text, binary=True).stdout
    assert result.decode() == program(
        "// before",
        f"{ROW} y_1 = relu(x = x); /* within */",
        f'{ROW} y_2 = sin(x = y_1)[name = string("y_2")]; '
        f'{ROW} y_3 = cos(x = y_1)[name = string("y_3")]; '
        f'{ROW} y = real_div(x = y_2, y = y_3)[name = string("n")]; // after',
    ).replace("\n", "\r\n")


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
    for arguments in (["--unsafe-fixes", "-"], ["--fix", "-", "k.mil"], ["--diff", "absent.mil"]):
        done = milgate("check", *arguments, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr


def test_a_package_is_checked_but_not_changed(milgate, shared_data, tmp_path):
    original = min((shared_data / "packages").rglob("*.mlpackage"))
    copy = shutil.copytree(original, tmp_path / original.name)
    done = milgate("check", *ALL, copy)
    assert "a package has no text to fix" in done.stderr
    assert done.stdout == milgate("check", copy).stdout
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
    assert len(mended) >= 19, mended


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


def test_each_stage_of_a_pipeline_is_fixed(milgate, tmp_path):
    def text(axis):
        return program(f"{ROW} y = softmax(axis = {axis}, x = x);")

    stages = [tmp_path / "p.mlmodelc" / f"model{i}" / "model.mil" for i in range(2)]
    for stage in stages:
        stage.parent.mkdir(parents=True)
        stage.write_text(text("1"))
    assert milgate("check", "--fix", tmp_path / "p.mlmodelc").returncode == 0
    assert [stage.read_text() for stage in stages] == [text("int32(1)")] * 2
