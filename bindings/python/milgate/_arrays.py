"""NumPy arrays as the library's mil_array."""

from __future__ import annotations

from collections.abc import Mapping
from ctypes import POINTER, Array, Structure, c_char_p, c_int64, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from ._native import encode


class NativeArray(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("dims", POINTER(c_int64)),
        ("rank", c_size_t),
        ("data", c_void_p),
    )


class NativeArrays:
    """Arrays as the library takes them, with the memory that they point to."""

    def __init__(self, given: Mapping[str, ArrayLike] | None) -> None:
        if not isinstance(given, Mapping | None):
            raise TypeError('arrays go by name, as in {"x": x}')
        self._dense = {name: np.asarray(each) for name, each in (given or {}).items()}
        self.native: Array[NativeArray] = (NativeArray * len(self._dense))()
        for index, (name, array) in enumerate(self._dense.items()):
            if array.dtype.kind not in "biuf" or array.itemsize > 8:
                raise TypeError(f"`{name}` must hold numbers, not {array.dtype}")
            dense = self._dense[name] = np.require(array, array.dtype.newbyteorder("="), ("C", "A"))
            spelled = encode(dense.dtype.name.replace("float", "fp"))
            dims = (c_int64 * dense.ndim)(*dense.shape)
            self.native[index] = NativeArray(
                encode(name), spelled, dims, dense.ndim, dense.ctypes.data
            )
