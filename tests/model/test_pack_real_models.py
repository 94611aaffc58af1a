"""Published packages and Apple's own texts, written again."""

import json

import pytest
from model.packages import (
    MODEL,
    WEIGHTS,
    files_of,
    names,
    pack,
    rebuilt,
    revise,
    spec_of,
)


@pytest.fixture(scope="module")
def packages(shared_data):
    found = sorted(shared_data.rglob("*.mlpackage"))
    assert found
    return found


def test_a_package_is_copied_byte_for_byte(milgate, packages, tmp_path):
    for package in packages:
        assert files_of(pack(milgate, package, tmp_path / "m.mlpackage")) == files_of(package)


def test_a_package_that_is_encoded_from_its_text_is_equal(milgate, packages, tmp_path):
    for package in packages:
        output = revise(milgate, package, tmp_path / "m.mlpackage")
        assert spec_of(output) == spec_of(package), package
        assert files_of(output) | {MODEL: b""} == files_of(package) | {MODEL: b""}


def test_its_text_alone_gives_the_ops_that_coremltools_wrote(milgate, packages, tmp_path):
    for package in packages:
        theirs = spec_of(package)
        if b"while_loop" in theirs.SerializeToString():
            continue  # its text has numbered the names that several blocks declare
        text = tmp_path / "model.mil"
        text.write_text(milgate("show", package).stdout)
        ours = spec_of(pack(milgate, text, tmp_path / "m.mlpackage", "--no-weights"))
        for function in theirs.mlProgram.functions.values():
            function.inputs.sort(key=lambda variable: variable.name)
        for spec in (ours, theirs):
            for value in spec.mlProgram.attributes.values():
                value.immediateValue.dictionary.values.sort(key=str)
        assert ours.mlProgram == theirs.mlProgram, package


def test_a_packed_bundle_shows_as_its_text(milgate, shared_data, tmp_path):
    bundles = sorted(path.parent for path in shared_data.rglob("*.mlmodelc/model.mil"))
    assert bundles
    for bundle in bundles:
        output = pack(milgate, bundle, tmp_path / "m.mlpackage", "--no-weights")
        assert milgate("show", output).stdout.strip() == (bundle / "model.mil").read_text().strip()
        assert files_of(output / WEIGHTS) == files_of(bundle / "weights")


def test_apples_texts_pack_and_show_the_same(optimised, shared_data, tmp_path):
    texts = sorted(shared_data.glob("apple/**/*.mil"))
    assert texts
    for text in texts:
        output = pack(optimised, text, tmp_path / "m.mlpackage", "--no-weights")
        assert optimised("show", output).stdout == optimised("show", text).stdout, text


def test_coremltools_rebuilds_packed_bundles(optimised, shared_data, tmp_path):
    bundles = sorted(path.parents[1] for path in shared_data.rglob("*.mlmodelc/weights/*.bin"))
    assert bundles
    for bundle in bundles:
        (program,) = rebuilt(pack(optimised, bundle, tmp_path / "m.mlpackage"))
        outputs = json.loads((bundle / "metadata.json").read_text())[0]["outputSchema"]
        assert names(program.functions["main"].outputs) == [port["name"] for port in outputs]


def test_a_bundle_gets_the_description_of_its_package(milgate, packages, tmp_path):
    pairs = [p for p in packages if p.with_suffix(".mlmodelc").exists()]
    assert pairs
    for package in pairs:
        bundle = package.with_suffix(".mlmodelc")
        ours = spec_of(pack(milgate, bundle, tmp_path / "m.mlpackage", "--no-weights"))
        theirs = spec_of(package)
        assert ours.specificationVersion == theirs.specificationVersion
        assert ours.description.input == theirs.description.input
        assert names(ours.description.output) == names(theirs.description.output)
        (said,) = json.loads((bundle / "metadata.json").read_text())
        assert dict(ours.description.metadata.userDefined) == said["userDefinedMetadata"]
        assert ours.description.metadata.author == said.get("author", "")
