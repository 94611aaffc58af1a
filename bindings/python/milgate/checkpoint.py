"""A model's tensors, read from safetensors one at a time."""

from __future__ import annotations

import ctypes
import errno
import os
from collections.abc import Iterator, Mapping
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray

from ._native import Handle, StrPath, declare, decode, encode

_open = declare("checkpoint_open", c_void_p, c_char_p)
_error = declare("checkpoint_error", c_char_p, c_void_p)
_free = declare("checkpoint_free", None, c_void_p)
_count = declare("checkpoint_count", c_size_t, c_void_p)
_at = declare("checkpoint_at", c_void_p, c_void_p, c_size_t)
_find = declare("checkpoint_find", c_void_p, c_void_p, c_char_p)
_name = declare("checkpoint_tensor_name", c_char_p, c_void_p)
_type = declare("checkpoint_tensor_type", c_char_p, c_void_p)
_shape = declare("checkpoint_tensor_shape", POINTER(c_int64), c_void_p, POINTER(c_size_t))
_read = declare("checkpoint_tensor_read_fp16", c_int, c_void_p, c_void_p, c_size_t, c_void_p)


class Checkpoint(Mapping[str, NDArray[np.float16]]):
    """A .safetensors file, an index of shards, or a model's folder.

    Each look-up reads that tensor from disk and rounds it to fp16; nothing is kept.
    """

    def __init__(self, path: StrPath) -> None:
        self._handle = Handle(_open(encode(path)), _free)
        if reason := _error(self._handle):
            raise ValueError(decode(reason))

    def __len__(self) -> int:
        return int(_count(self._handle))

    def __iter__(self) -> Iterator[str]:
        return (decode(_name(_at(self._handle, i))) for i in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(_find(self._handle, encode(name)))

    def __getitem__(self, name: str) -> NDArray[np.float16]:
        if name not in self:
            raise KeyError(name)
        tensor = _find(self._handle, encode(name))
        rank, overflows = c_size_t(), c_size_t()
        sizes = _shape(tensor, rank)
        array = np.empty(sizes[: rank.value], np.float16)
        error = _read(tensor, array.ctypes, array.size, ctypes.byref(overflows))
        if error == errno.EINVAL:
            raise TypeError(f"{name} is {decode(_type(tensor))}, which does not convert to fp16")
        if error:
            raise OSError(error, f"cannot read {name}: {os.strerror(error)}")
        if overflows.value:
            raise OverflowError(f"{overflows.value} of the values of {name} are beyond fp16")
        return array
