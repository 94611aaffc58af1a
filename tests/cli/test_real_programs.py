import csv


def test_what_apple_wrote_is_valid_and_comes_back_byte_for_byte(milgate, shared_data):
    paths = sorted((shared_data / "apple").rglob("*.mil"))
    assert paths
    assert {file["verdict"] for file in milgate.check("--route=none", "--no-weights", *paths)} == {
        "pass"
    }
    for path in paths:
        text = path.read_text()
        one_line = " ".join(line.strip() for line in text.splitlines())
        assert milgate("fmt", "-", stdin=one_line).stdout == text.rstrip("\n")
        assert milgate("show", path).stdout == text.rstrip("\n") + "\n"


def test_recorded_syntax_faults_are_found_and_compiled_programs_have_none(milgate, shared_data):
    folder = shared_data / "verdicts"
    with (folder / "verdicts.tsv").open(newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    files = milgate.check(
        "--route=none", "--no-weights", *(row["path"] for row in rows), cwd=folder
    )
    for row, file in zip(rows, files, strict=True):
        has_syntax_error = any(found["rule"].startswith("syntax/") for found in file["diagnostics"])
        assert has_syntax_error == row["cause"].startswith("syntax:"), row["path"]
        if row["outcome"] == "compiled":
            assert file["verdict"] == "pass", row["path"]
