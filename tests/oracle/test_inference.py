"""milgate infers what coremltools does, on programs that coremltools makes from seeded draws."""

import random
import re
from collections import Counter

import pytest
from coremltools.converters.mil.backend.mil.load import BlobWriter
from ops.alter import survey
from oracle.models import DRAWS, TARGETS, ops_defined_in, save

EXTREMES = [0, 1, -1, -2, 2, 33, 65, 2**31 - 1, -(2**31)]
SIZES = ["0", "1", "?", "...", "1, 1", "2147483648", "9223372036854775807"]
SHAPES = ["[]", "[0]", "[?]", str([1] * 31), str([2] * 32)]


@pytest.fixture(scope="module", params=[(o, s) for o in TARGETS for s in (False, True)], ids=str)
def model(request, optimised, tmp_path_factory):
    opset, symbolic = request.param
    if BlobWriter is None:
        pytest.skip("coremltools has no weight writer for this platform")
    path = save(tmp_path_factory.mktemp("model"), opset, symbolic)
    shown = optimised("show", path)
    assert shown.returncode == 0, shown.stderr
    return opset, symbolic, path, shown.stdout


def test_coremltools_takes_most_draws_of_every_op(model):
    opset, symbolic, _, text = model
    drawn = Counter(re.findall(r"func (\w+)_\d+<", text))
    least = 1 if symbolic else DRAWS * 3 // 4
    assert [op for op in ops_defined_in(opset) if drawn[op] < least] == []


def test_every_program_is_accepted(model, milgate):
    _, _, path, text = model
    lines = text.split("\n")
    (file,) = milgate.check("--route", "none", path)
    assert [(d["message"], lines[d["line"] - 1]) for d in file["diagnostics"]] == []


def test_every_altered_size_is_refused_on_its_line_alone(model, optimised, tmp_path):
    _, symbolic, _, text = model
    sites, missed, undue = survey(optimised, tmp_path, text)
    lines = text.split("\n")
    assert sites
    # Beside a `?`, coremltools reads reshape's 0, which copies a size, as a size of 0.
    missed = [s for s in missed if not symbolic or lines[s.line - 1][s.start : s.end] != "0"]
    assert [lines[site.line - 1] for site in missed] == []
    assert undue == []


class Garbler(random.Random):
    """Spoils sizes, constants and operands, and leaves the syntax alone."""

    names = ()

    def replace(self, pattern, choices, text):
        def pick(found):
            return str(self.choice(choices)) if self.random() < 0.15 else found[0]

        return re.sub(pattern, pick, text)

    def garble(self, line):
        if line.lstrip().startswith("func "):
            self.names = re.findall(r"in\d+", line) or ["missing"]
            line = self.replace(r"(?<=[\[ ])\d+(?=[,\]])", SIZES, line)
            return self.replace(r"\[[\d, ]*\]", SHAPES, line)
        head, opening, literal = line.rpartition("(")
        if "const()" not in line:
            line = self.replace(r"\w+ = \w+, ", [""], line)
            return self.replace(r"(?<== )\w+(?=[,)])", self.names, line)
        self.names += re.findall(r"(\w+) = const", line)
        if "BLOBFILE" in line:
            return line
        if "int32" in head:
            return head + opening + self.replace(r"-?\d+", EXTREMES, literal)
        return head + opening + self.replace(r"-?0x[\w.+-]+", ["inf", "nan", "0", "-1"], literal)


def test_absurd_arguments_do_no_harm(model, milgate):
    for seed in range(DRAWS // 2):
        text = "\n".join(map(Garbler(seed).garble, model[3].split("\n")))
        found = milgate.findings(text, "--route", "none", "--no-weights")
        assert any(d["rule"].startswith(("mil/argument", "mil/result")) for d in found)
