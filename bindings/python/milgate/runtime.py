"""Runs a model: on the Neural Engine, or on the CPU evaluator.

with Model("model.mil") as model:
    print(model.device, model.run({"x": x})["y"])
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._device import Device, LoadedProgram, RunError, TracedValue, has_ane, numpy_type
from ._features import cast, input_tensor, output_value
from ._interface import Interface, Stage, listed, read_interface
from .options import Options
from .ports import Ports, Shapes
from .program import Source, load
from .result import CheckError
from .state import State

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

__all__ = ["Device", "Model", "RunError", "State", "TracedValue", "has_ane"]

Tensors = dict[str, NDArray[Any]]


class Model:
    """A program or a pipeline that is ready to run.

    With no `device`, it takes the Neural Engine if there is one. Raises CheckError unless the
    program passes the check for this Mac's chip, or for the CPU, unless it is valid MIL.
    The device "sim" is the CPU with the arithmetic measured of the `target` among the options.
    On the CPU a run uses `threads`, by default one for each core. Results do not depend on it.
    `function_name` takes the place of the model's default function.
    """

    def __init__(
        self,
        source: Source,
        device: Device | None = None,
        *,
        function_name: str | None = None,
        threads: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        if options and device != "sim":
            raise TypeError(f"{next(iter(options))} goes with the device 'sim'")
        if threads is not None and threads < 1:
            raise ValueError(f"threads takes a number from 1 up, not {threads}")
        if device is not None and device not in get_args(Device):
            raise ValueError(f"there is no device {device!r}; there are 'ane', 'cpu' and 'sim'")
        self.program = load(source)
        self.device: Device = device or ("ane" if has_ane() else "cpu")
        self.function_name: str | None = function_name or getattr(source, "function_name", None)
        self._lock = threading.RLock()
        self._interfaces: dict[str | None, Interface] = {}
        self._loaded: dict[int, LoadedProgram] = {}
        programs = self.program.stages
        for position in self._positions_to_load():
            self._loaded[position] = LoadedProgram(
                programs[position], self.device, threads, options
            )

    def _positions_to_load(self) -> list[int]:
        function, program = self.function_name, self.program
        # A lone program needs no default function, since `run` may name any.
        if function is None and len(program.stages) == 1:
            function = next(iter(program.functions), None)
        try:
            return [stage.position for stage in read_interface(program._handle, function).stages]
        except ValueError:
            if not (result := program.check(route="none")):
                raise CheckError(result) from None
            raise

    def __repr__(self) -> str:
        function = f" {self.function_name}" if self.function_name else ""
        closed = "" if self._loaded else ", closed"
        return f"<{type(self).__name__}{function} on {self.device}{closed}>"

    def ports(self, function: str | None = None, shapes: Shapes | None = None) -> Ports:
        """What `predict` takes and gives."""
        return self.program.ports(function or self.function_name, shapes)

    def run(
        self, inputs: Mapping[str, ArrayLike] | None = None, function: str | None = None
    ) -> Tensors:
        """Runs a function, by default the model's own, and gives its outputs by name.

        An input that is left out keeps its last value. A state starts as zeros, may be given
        like an input, and is among the outputs. A wrong name or shape raises ValueError.
        """
        if not isinstance(inputs, Mapping | None):
            raise TypeError('inputs go by name, as in run({"x": x})')
        given = {name: np.asarray(each) for name, each in (inputs or {}).items()}
        with self._lock:
            interface = self._interface(function)
            interface.require_inputs(given)
            values = self._run_stages(interface, given, lambda _, taken: taken)
        if len(interface.stages) == 1:
            return values
        names = [*(each.value for each in interface.outputs.values()), *interface.names_of("state")]
        return {name: values[name] for name in names}

    def trace(
        self, inputs: Mapping[str, ArrayLike] | None = None, function: str | None = None
    ) -> list[TracedValue]:
        """Runs as `run` does, and gives the range of each value, in the order computed."""
        if self.device == "ane":
            raise ValueError("the ANE shows only a function's outputs; trace on 'cpu' or 'sim'")
        values: list[TracedValue] = []
        with self._lock, ExitStack() as tracers:
            for loaded in self._loaded.values():
                tracers.enter_context(loaded.tracing(values))
            self.run(inputs, function)
        return values

    @overload
    def predict(self, data: Mapping[str, Any], state: State | None = None) -> dict[str, Any]: ...
    @overload
    def predict(self, data: list[Any], state: None = None) -> list[dict[str, Any]]: ...
    def predict(self, data: Any, state: State | None = None) -> Any:
        """As coremltools' MLModel.predict, with the same kinds of value and of exception."""
        if isinstance(data, Mapping):
            return self._predict(data, state)
        if not isinstance(data, list) or not all(isinstance(each, Mapping) for each in data):
            raise TypeError('"data" must be a dict such as {"x": x}, or a list of such dicts')
        if state is not None:
            raise ValueError("a state serves one prediction at a time, and this is a list")
        return [self._predict(each, None) for each in data]

    def make_state(self) -> State:
        """A new state of zeros, to give to `predict`."""
        arrays = {}
        for port in self.ports().inputs.values():
            if port.is_state and port.dtype:
                if None in port.shape:
                    raise RunError(f"state `{port.name}` has no fixed shape")
                arrays[port.name] = np.zeros([n or 0 for n in port.shape], numpy_type(port.dtype))
        return State(arrays)

    def close(self) -> None:
        """Gives the model back at once: a Mac can keep only about 100 loaded."""
        with self._lock:
            while self._loaded:
                self._loaded.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _interface(self, function: str | None) -> Interface:
        if not self._loaded:
            raise ValueError("the model is closed")
        function = self.function_name if function is None else function
        if function not in self._interfaces:
            self._interfaces[function] = read_interface(self.program._handle, function)
        return self._interfaces[function]

    def _run_stages(
        self, interface: Interface, given: Tensors, prepare: Callable[[Stage, Tensors], Tensors]
    ) -> Tensors:
        """Gives what the stages yield. Each takes its inputs by name, through `prepare`."""
        yielded: Tensors = {}
        for stage in interface.stages:
            values = given | yielded
            taken = {name: values[name] for name in stage.inputs if name in values}
            try:
                yielded |= self._loaded[stage.position].run(stage.function, prepare(stage, taken))
            except (ValueError, RunError) as error:
                if len(interface.stages) == 1:
                    raise
                raise type(error)(f"in stage `{stage.name}`, {error}") from None
        return yielded

    def _predict(self, data: Mapping[str, Any], state: State | None) -> dict[str, Any]:
        with self._lock:
            interface = self._interface(None)
            given = _input_tensors(interface, data) | _state_tensors(interface, state)
            try:
                values = self._run_stages(interface, given, self._completed)
            except ValueError as error:  # Core ML's complaints are RuntimeErrors
                raise RunError(str(error)) from None
        outputs = {name: output_value(f, values[f.value]) for name, f in interface.outputs.items()}
        if state is not None:
            state._arrays.update((name, values[name]) for name in interface.names_of("state"))
        return outputs

    def _completed(self, stage: Stage, given: Tensors) -> Tensors:
        """Every input of the stage in its own type, so that none keeps an earlier run's value."""
        for name in stage.inputs:
            if name not in given and name not in stage.defaults:
                raise RunError(f"input `{name}` is required, but is not given")
        shapes = {name: array.shape for name, array in given.items() if array.ndim}
        inputs = {}
        for port in self._loaded[stage.position].select(stage.function, shapes):
            array = given.get(port.name)
            if array is None:
                array = np.full(port.shape, stage.defaults[port.name])
            elif not array.ndim and math.prod(port.shape) == 1:
                array = array.reshape(port.shape)
            inputs[port.name] = cast(port.name, array, port.dtype)
        return inputs


def _input_tensors(interface: Interface, data: Mapping[str, Any]) -> Tensors:
    names = interface.names_of("array", "image")
    for name in data:
        if name not in names:
            raise KeyError(
                f"{name!r} does not match any of the model input name(s), which are {listed(names)}"
            )
    # coremltools asks for each image before it looks for anything else that is missing.
    wanted = dict.fromkeys([*interface.names_of("image"), *data])
    return {name: input_tensor(interface.inputs[name], data.get(name)) for name in wanted}


def _state_tensors(interface: Interface, state: State | None) -> Tensors:
    names = interface.names_of("state")
    if state is None:
        if names:
            raise RunError(
                f"the model has the state `{names[0]}`: pass `state=`, made by `make_state()`"
            )
        return {}
    if not isinstance(state, State):
        raise TypeError(f"`state` must come from `make_state()`, not be a {type(state).__name__}")
    return {name: state._array(name) for name in names}
