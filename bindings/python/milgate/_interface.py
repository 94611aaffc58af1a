"""A model as a caller of Core ML sees it: mil_program_interface."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from ctypes import c_char_p, c_void_p
from dataclasses import dataclass
from typing import Any, Literal

from ._native import Handle, declare, encode, take_string

Kind = Literal["array", "image", "state", "label", "probabilities"]
ColorLayout = Literal["RGB", "BGR", "GRAYSCALE", "GRAYSCALE_FLOAT16"]

_interface = declare("program_interface", c_void_p, c_void_p, c_char_p)


@dataclass(frozen=True)
class Feature:
    """An input or output. It is passed as the `value` of that name in the stage of that index."""

    name: str
    kind: Kind
    dtype: str | None
    stage: int
    value: str
    color_layout: ColorLayout | None = None
    classes: tuple[str | int, ...] | None = None


@dataclass(frozen=True)
class Stage:
    """`position` is its index among a Program's `stages`, not all of which need run."""

    name: str | None
    position: int
    function: str
    inputs: tuple[str, ...]
    defaults: Mapping[str, float]


@dataclass(frozen=True)
class Interface:
    stages: tuple[Stage, ...]
    inputs: Mapping[str, Feature]
    outputs: Mapping[str, Feature]

    def names_of(self, *kinds: Kind) -> list[str]:
        """Of the inputs of these kinds."""
        return [name for name, feature in self.inputs.items() if feature.kind in kinds]

    def require_inputs(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.inputs:
                raise ValueError(f"the model has no input `{name}`; it takes {listed(self.inputs)}")


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none"


def read_interface(program: Handle, function: str | None) -> Interface:
    """Raises ValueError for a wrong function, or a model that is not whole."""
    if not (text := _interface(program, None if function is None else encode(function))):
        raise MemoryError("milgate ran out of memory")
    found = json.loads(take_string(text))
    if "error" in found:
        raise ValueError(found["error"])
    stages = tuple(map(_stage, found["stages"]))
    return Interface(stages, _features(found["inputs"]), _features(found["outputs"]))


def _stage(found: Any) -> Stage:
    # JSON spells infinities and NaN as strings.
    defaults = {name: float(number) for name, number in found["defaults"].items()}
    return Stage(**{**found, "inputs": tuple(found["inputs"]), "defaults": defaults})


def _features(found: Any) -> dict[str, Feature]:
    for each in found:
        if "classes" in each:
            each["classes"] = tuple(each["classes"])
    return {each["name"]: Feature(**each) for each in found}
