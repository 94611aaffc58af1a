"""Says what is wrong with a MIL program, and what the Apple Neural Engine will refuse.

result = milgate.check("model.mlpackage", target="m1")
print(result.verdict, result.render())
"""

from . import nn
from ._native import version as __version__
from .builder import Builder, BuildError
from .checkpoint import Checkpoint
from .coreml import MLModel, patch_coremltools
from .mending import Figures, Mending, MendingEntry, fix
from .options import Options
from .planning import Plan, PlannedOp, PlanResult, Segment, plan
from .ports import Port, Ports
from .program import Program, assert_passes, check, check_text, load, parse
from .result import CheckError, Diagnostic, Edit, Fix, Reservations, Result, Severity, Verdict
from .value import Value

__all__ = [
    "BuildError",
    "Builder",
    "CheckError",
    "Checkpoint",
    "Diagnostic",
    "Edit",
    "Figures",
    "Fix",
    "MLModel",
    "Mending",
    "MendingEntry",
    "Options",
    "Plan",
    "PlanResult",
    "PlannedOp",
    "Port",
    "Ports",
    "Program",
    "Reservations",
    "Result",
    "Segment",
    "Severity",
    "Value",
    "Verdict",
    "__version__",
    "assert_passes",
    "check",
    "check_text",
    "fix",
    "load",
    "nn",
    "parse",
    "patch_coremltools",
    "plan",
]
