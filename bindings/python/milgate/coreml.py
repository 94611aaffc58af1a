"""Lets tests that were written for coremltools on a Mac run on any machine."""

from __future__ import annotations

import os
import weakref
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from ._native import StrPath
from .options import Options
from .program import load_spec
from .runtime import Device, Model
from .state import State

if TYPE_CHECKING:
    from typing_extensions import Unpack


class MLModel(Model):
    """Stands in for coremltools' MLModel and CompiledMLModel, and takes their arguments.

    `model` is a path, a coremltools model, or a spec with its `weights_dir`. It runs on the CPU
    of any machine, or with a `target`, in that chip's arithmetic. `compute_units`,
    `optimization_hints` and `skip_model_load` change nothing.
    """

    def __init__(
        self,
        model: Any,
        compute_units: object = None,
        *,
        skip_model_load: bool = False,
        weights_dir: StrPath | None = None,
        function_name: str | None = None,
        optimization_hints: object = None,
        device: Device | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        if isinstance(model, str | os.PathLike):
            model = os.path.expanduser(model)
        elif hasattr(model, "SerializeToString"):
            model = load_spec(model, weights_dir)
        device = device or ("sim" if options else "cpu")
        super().__init__(model, device, function_name=function_name, threads=threads, **options)
        self.compute_unit = compute_units
        self._interface(None)  # it needs a function now, since `predict` names none


def patch_coremltools(*, threads: int | None = None, **options: Unpack[Options]) -> ExitStack:
    """From now on, `predict` and `make_state` of every coremltools MLModel run as ours do.

    To undo it, use the result in a `with` statement or call its `close`.
    """
    from unittest import mock  # noqa: PLC0415 - slow to import, and needed only here

    import coremltools  # noqa: PLC0415

    stand_ins: weakref.WeakKeyDictionary[Any, MLModel] = weakref.WeakKeyDictionary()

    def stand_in(model: Any) -> MLModel:
        if model not in stand_ins:
            # It must not refer to `model`, or neither would ever be freed.
            source = model.package_path or model.get_spec()
            name = model.function_name
            stand_ins[model] = MLModel(source, function_name=name, threads=threads, **options)
        return stand_ins[model]

    def predict(model: Any, data: Any, state: State | None = None) -> Any:
        return stand_in(model).predict(data, state)

    def make_state(model: Any) -> State:
        return stand_in(model).make_state()

    patch = ExitStack()
    patch.enter_context(
        mock.patch.multiple(coremltools.models.MLModel, predict=predict, make_state=make_state)
    )
    return patch
