"""Where a mended model goes, and in which form."""

import shutil

import numpy as np
import pytest
from eval.harness import program
from mend.programs import FIX, agrees, counts, mend, write_loud_product, write_masked
from model.packages import MODEL, files_of, load_errors, main_block, pack, rebuilt, spec_of
from model.protobuf_models import save
from prediction.test_models import classifier
from verify.programs import NORM, V, fp16

FORMS = ["m.mil", "m.mlmodelc", "m.mlpackage", f"m.mlpackage/{MODEL}"]


def masked_as(milgate, folder, form):
    if form == "m.mil":
        return write_masked(folder, form)
    write_masked(folder / "m.mlmodelc")
    if "package" in form:
        pack(milgate, folder / "m.mlmodelc", folder / "m.mlpackage")
    return folder / form


@pytest.mark.parametrize("output", ["out.mil", "out.mlmodelc", "out.mlpackage"])
@pytest.mark.parametrize("form", FORMS)
def test_any_form_becomes_any_other(milgate, tmp_path, form, output):
    source = masked_as(milgate, tmp_path / "in", form)
    before = files_of(tmp_path / "in")
    for _ in range(2):
        account = mend(milgate, source, tmp_path / output)
    assert "numeric/infinite-mask" in counts(account["fixed"])
    assert files_of(tmp_path / "in") == before
    assert agrees(milgate, tmp_path / output, source)
    shutil.rmtree(tmp_path / "in")
    assert load_errors(milgate, tmp_path / output) == []
    assert {p.name for p in tmp_path.iterdir()} - {"out.weights.bin"} == {output}
    if output.endswith("package"):
        assert rebuilt(tmp_path / output)[0].functions["main"].find_ops(op_type="softmax")


@pytest.mark.parametrize("form", FORMS[:2])
def test_in_place_the_old_weights_keep_their_offsets(milgate, tmp_path, form):
    source = masked_as(milgate, tmp_path, form)
    folder = source if source.is_dir() else tmp_path
    sharer = shutil.copy(next(folder.glob("*.mil")), folder / "sharer.txt")
    old = (folder / "weights/weight.bin").read_bytes()
    mend(milgate, source, None, x=np.ones((16, 16)))
    new = (folder / "weights/weight.bin").read_bytes()
    assert len(new) > len(old) and new[64 : len(old)] == old[64:]
    assert agrees(milgate, source, sharer)


def test_texts_that_share_weights_are_mended_in_turn(milgate, tmp_path):
    for name in "abc":
        write_masked(tmp_path, f"{name}.mil")
    done = milgate("check", ".", *FIX, "--strict", "-j3", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stderr.count("fixed 1 finding") == 3


def test_a_bundle_keeps_its_other_files(milgate, tmp_path):
    source = masked_as(milgate, tmp_path, "m.mlmodelc")
    (source / "analytics").mkdir()
    (source / "analytics/coremldata.bin").write_bytes(b"\1\2")
    mend(milgate, source, tmp_path / "out.mlmodelc")
    old, new = files_of(source), files_of(tmp_path / "out.mlmodelc")
    assert old.keys() == new.keys()
    assert [name for name in sorted(old) if old[name] != new[name]] == [
        "model.mil",
        "weights/weight.bin",
    ]


def test_a_copy_beside_the_text_shares_its_weights(milgate, tmp_path):
    mend(milgate, write_loud_product(tmp_path), tmp_path / "out.mil")
    assert sorted(files_of(tmp_path)) == ["model.mil", "out.mil", "weights/weight.bin"]


def stage(milgate, folder, x, y):
    text = program([f"{fp16(2)} {y} = softplus(x = {x})"], f"{fp16(2)} {x}", y)
    (folder / "stage.mil").write_text(text)
    return spec_of(pack(milgate, folder / "stage.mil", folder / "stage.mlpackage"))


def test_each_stage_of_a_pipeline_is_mended(milgate, tmp_path):
    stages = [stage(milgate, tmp_path, "x", "h"), stage(milgate, tmp_path, "h", "y")]
    spec = type(stages[0])(specificationVersion=9, pipeline={"models": stages})
    spec.description.input.extend(stages[0].description.input)
    spec.description.output.extend(stages[1].description.output)
    source, x = save(tmp_path, spec), np.array([1, 20], np.float16)
    account = mend(milgate, source, tmp_path / "out.mlpackage", x=x)
    assert counts(account["fixed"]) == {"numeric/softplus": 2}
    assert account["after"]["error"] < 1e-3 < 0.9 < account["before"]["error"]
    assert spec_of(tmp_path / "out.mlpackage").description == spec.description
    assert agrees(milgate, tmp_path / "out.mlpackage", source, x=x)
    done = milgate("check", source, "--fix", "-o", tmp_path / "out.mil")
    assert done.returncode == 2 and "several stages" in done.stderr


def test_a_model_with_nothing_to_mend_is_copied(milgate, tmp_path):
    spec = classifier(["cat", "dog", "horse"])
    account = mend(milgate, save(tmp_path, spec), tmp_path / "out.mlpackage")
    assert account["fixed"] == [] and account["before"] == account["after"]
    assert spec_of(tmp_path / "out.mlpackage") == spec


def test_the_diff_of_a_package_is_of_its_text(milgate, tmp_path):
    source = masked_as(milgate, tmp_path, "m.mlpackage")
    done = milgate("check", source, "--diff", "--unsafe-fixes")
    removed = [line[1:] for line in done.stdout.splitlines()[2:] if line.startswith("-")]
    assert done.returncode == 1 and done.stdout.startswith(f"--- {source}\n")
    assert removed and set(removed) <= set(milgate("show", source).stdout.splitlines())


def test_stdin_can_go_to_an_output(milgate, tmp_path):
    done = milgate("check", "-", "--fix", "-o", "out.mlpackage", stdin=NORM, cwd=tmp_path)
    assert done.returncode == 0 and "route: coreml" in done.stdout
    assert "reduce_max" in milgate("show", tmp_path / "out.mlpackage").stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m.mlpackage --fix --input x=x.npy", "not changed in place"),
        ("m.mlpackage --fix -o m.mlpackage", "m.mlpackage"),
        ("m.mlpackage --fix -o m.mlpackage/a.mil", "would alter the original"),
        ("m.mlmodelc --fix -o m.mlmodelc/a.mlmodelc", "would alter the original"),
        ("m.mlpackage --fix -o out", "must end in .mlpackage, .mlmodelc or .mil"),
        ("m.mlpackage --fix -o out.mlmodel", "keeps an ML Program in a .mlpackage"),
        ("m.mlpackage --fix -o no/out.mil", "no such folder"),
        ("m.mlpackage --fix -o notes.mil", "cannot write `notes.mil`"),
        ("m.mlpackage -o out.mil", "goes with --fix"),
        ("m.mlpackage --fix --diff -o out.mil", "does not go with --diff"),
        (". --fix -o out.mil", "goes with one model"),
        ("absent.mlpackage --fix -o out.mil", "input/"),
        ("bad.mil --fix -o out.mlpackage", "there is no op `rms_norm`"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(milgate, tmp_path, line, message):
    masked_as(milgate, tmp_path, "m.mlpackage")
    np.save(tmp_path / "x.npy", np.ones((16, 16)))
    (tmp_path / "notes.mil").write_text("not a model\n")
    (tmp_path / "bad.mil").write_text(program([f"{V} y = rms_norm(x = x)"], f"{V} x"))
    before = files_of(tmp_path)
    done = milgate("check", *line.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert files_of(tmp_path) == before


def test_a_bundle_of_links_is_mended_into_a_copy(milgate, tmp_path):
    """As in a download cache."""
    (tmp_path / "blob").write_text(NORM)
    (tmp_path / "m.mlmodelc").mkdir()
    (tmp_path / "m.mlmodelc/model.mil").symlink_to(tmp_path / "blob")
    assert mend(milgate, tmp_path / "m.mlmodelc", tmp_path / "out.mlmodelc")["fixed"]
    assert (tmp_path / "blob").read_text() == NORM


def test_a_package_without_its_weights_is_mended_when_asked(milgate, tmp_path):
    write_loud_product(tmp_path)
    source = pack(milgate, tmp_path / "model.mil", tmp_path / "m.mlpackage")
    next(source.rglob("weight.bin")).unlink()
    account = mend(milgate, source, tmp_path / "out.mlpackage", "--no-weights")
    assert "numeric/rms-overflow" in counts(account["fixed"])
    assert "The error was not measured: the weights may not be opened." in account["notes"]


@pytest.mark.parametrize("form", FORMS[1:3])
def test_a_folder_nested_in_its_own_name_is_written_flat(milgate, tmp_path, form):
    flat = masked_as(milgate, tmp_path / "flat", form)
    shutil.copytree(flat, tmp_path / form / form)
    outputs = [tmp_path / f"{name}{flat.suffix}" for name in "ab"]
    mend(milgate, flat, outputs[0])
    mend(milgate, tmp_path / form, outputs[1])
    assert files_of(outputs[0]) == files_of(outputs[1])


@pytest.mark.parametrize("is_link", [False, True])
def test_a_bundle_that_holds_the_weights_of_the_input_stays(milgate, tmp_path, is_link):
    owner = masked_as(milgate, tmp_path, "m.mlmodelc")
    text = (owner / "model.mil").read_text()
    if is_link:
        (tmp_path / "weights").symlink_to(owner / "weights")
    else:
        text = text.replace("@model_path/", "@model_path/m.mlmodelc/")
    (tmp_path / "k.mil").write_text(text)
    before = files_of(owner)
    done = milgate("check", tmp_path / "k.mil", *FIX, "--output", owner)
    assert done.returncode == 2 and "which is an input" in done.stderr
    assert files_of(owner) == before


def test_a_name_that_is_no_identifier_is_not_respelled(milgate, tmp_path):
    spec = spec_of(source := masked_as(milgate, tmp_path, "m.mlpackage"))
    functions = spec.mlProgram.functions
    functions["large-one"].CopyFrom(functions["main"])
    save(source, spec, MODEL)
    done = milgate("check", source, *FIX, "--output", tmp_path / "out.mlpackage")
    assert done.returncode == 2 and '"large-one" is not an identifier' in done.stderr
    assert not (tmp_path / "out.mlpackage").exists()


def ranged_package(milgate, folder, inputs):
    """For iOS 17, where only one input may have enumerated shapes."""
    kind = "tensor<fp16, [?, 64]>"
    defaults = ", ".join(f'{{"{name}", [16, 64]}}' for name in inputs)
    ranges = ", ".join(f'{{"{name}", [[1, 128], [64, 64]]}}' for name in inputs)
    (folder / "m.mil").write_text(
        f"program(1.0) {{ func main<ios17>({', '.join(f'{kind} {name}' for name in inputs)}) "
        "[FlexibleShapeInformation = tuple<tuple<tensor<string, []>, dict<tensor<string, []>, "
        "tensor<int32, [?]>>>, tuple<tensor<string, []>, dict<tensor<string, []>, "
        f'list<tensor<int32, [2]>, ?>>>>((("DefaultShapes", {{{defaults}}}), '
        f'("RangeDims", {{{ranges}}})))] {{\n'
        f"{kind} y = mul(x = {inputs[0]}, y = {inputs[-1]});\n}} -> (y); }}"
    )
    return pack(milgate, folder / "m.mil", folder / "m.mlpackage")


@pytest.mark.parametrize(("inputs", "specification"), [("a", 8), ("ab", 9)])
def test_the_ranges_of_a_package_become_shapes(milgate, tmp_path, inputs, specification):
    output = tmp_path / "out.mlpackage"
    account = mend(milgate, ranged_package(milgate, tmp_path, inputs), output)
    assert (counts(account["fixed"]), account["left"]) == ({"ane/range-dims": 1}, [])
    spec = spec_of(output)
    assert all(port.type.multiArrayType.enumeratedShapes.shapes for port in spec.description.input)
    assert spec.specificationVersion == specification
    assert any("iOS 18" in change for change in account["interface_changes"]) == (specification > 8)


def test_no_fix_needs_a_newer_system_than_the_one_named(milgate, tmp_path):
    source, output = ranged_package(milgate, tmp_path, "ab"), tmp_path / "out.mlpackage"
    assert mend(milgate, source, output, "--os", "ios17")["ok"]
    assert spec_of(output) == spec_of(source)


def test_a_package_that_returns_an_undefined_name_is_reported(milgate, tmp_path):
    spec = spec_of(source := masked_as(milgate, tmp_path, "m.mlpackage"))
    main_block(spec).outputs.append("nowhere")
    save(source, spec, MODEL)
    done = milgate("check", source, *FIX, "--output", tmp_path / "out.mlpackage")
    assert done.returncode in (1, 2) and "nowhere" in done.stdout + done.stderr


@pytest.mark.parametrize("is_compiled", [False, True])
def test_new_ports_are_said_to_outdate_a_compiled_bundle(milgate, tmp_path, is_compiled):
    wide, source = "tensor<fp32, [1, 32]>", tmp_path / "m.mlmodelc"
    source.mkdir()
    narrow = 'tensor<fp16, [1, 32]> h = cast(x = x, dtype = string("fp16"))'
    body = [narrow, "tensor<fp16, [1, 32]> y = relu(x = h)"]
    (source / "model.mil").write_text(program(body, f"{wide} x"))
    if is_compiled:
        (source / "coremldata.bin").touch()
    changes = mend(milgate, source, tmp_path / "out.mlmodelc")["interface_changes"]
    assert ["coremldata.bin" in change for change in changes] == [False] + [True] * is_compiled
