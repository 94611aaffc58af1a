"""Has coremltools build and save one model for an opset, with a function for each draw."""

import os

import coremltools as ct
from coremltools.converters.mil.backend.mil.load import MILProtoExporter
from coremltools.converters.mil.mil import Program
from oracle.cases import CASES
from oracle.draw import Draw, build, definition

TARGETS = {15: ct.target.iOS15, 16: ct.target.iOS16, 17: ct.target.iOS17, 18: ct.target.iOS18}
DRAWS = int(os.environ.get("MILGATE_ORACLE_DRAWS", "8"))


def ops_defined_in(opset):
    """Those with a new definition there; the rest are drawn under an earlier opset."""
    now, before = TARGETS[opset], TARGETS.get(opset - 1)
    return [op for op in CASES if definition(op, now) not in (None, definition(op, before))]


def draw_functions(opset, symbolic):
    for op in ops_defined_in(opset):
        for number in range(DRAWS // 2 if symbolic else DRAWS):
            draw = Draw(op, opset, (number, symbolic))
            try:
                yield f"{op}_{number}", build(draw, CASES[op](draw), TARGETS[opset], symbolic)
            except (ValueError, TypeError, AssertionError, IndexError):
                continue  # coremltools refuses the draw; the tests see that enough are left


def save(folder, opset, symbolic):
    """Returns the model's path."""
    program = Program()
    # Adding them one by one would validate the whole program each time.
    program.functions.update(draw_functions(opset, symbolic))
    (folder / "weights").mkdir()
    exporter = MILProtoExporter(program, str(folder / "weights"), TARGETS[opset])
    model = ct.proto.Model_pb2.Model(
        specificationVersion=TARGETS[opset], mlProgram=exporter.export()
    )
    path = folder / "model.mlmodel"
    path.write_bytes(model.SerializeToString())
    return path
