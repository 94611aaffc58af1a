"""What a stateful model keeps from one prediction to the next."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._device import RunError
from ._features import cast, to_array, without_halves
from ._interface import listed


class State:
    """Stands in for coremltools' MLState. `make_state` makes one.

    It serves any function or model whose states it has by name and shape.
    """

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays

    def __copy__(self) -> State:
        return State(dict(self._arrays))  # an array is replaced, and never changed

    def read_state(self, name: str) -> NDArray[Any]:
        """A copy of its value, with fp16 as float32."""
        return np.array(without_halves(self._array(name)))

    def write_state(self, name: str, value: Any) -> None:
        """Copies the value, which must have the state's shape."""
        held, given = self._array(name), to_array(name, value)
        if given.shape != held.shape:
            raise RunError(
                f"state `{name}` has the shape {list(held.shape)}, not {list(given.shape)}"
            )
        self._arrays[name] = np.array(cast(name, given, held.dtype))

    def __repr__(self) -> str:
        held = (f"{name} {list(array.shape)}" for name, array in self._arrays.items())
        return f"<State: {', '.join(held) or 'empty'}>"

    def _array(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise RunError(f"there is no state `{name}`; this one has {listed(self._arrays)}")
        return self._arrays[name]
