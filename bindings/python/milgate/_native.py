"""libmilgate through ctypes. Each module declares the functions that it calls."""

from __future__ import annotations

import ctypes
import os
import shutil
import sys
import tempfile
import weakref
from collections.abc import Callable
from ctypes import c_char_p, c_void_p
from pathlib import Path
from typing import Any

StrPath = str | os.PathLike[str]

# Of mil_eval_status. mil_ane_status shares the first two.
BAD_REQUEST, NO_RESOURCE, INVALID = 1, 2, 3


def _find_library() -> Path:
    name = "libmilgate.dylib" if sys.platform == "darwin" else "libmilgate.so"
    # An editable install spreads the package over two folders.
    folders = [Path(folder) for folder in sys.modules[__name__.rpartition(".")[0]].__path__]
    remedy = "install milgate again"
    here = Path(__file__).resolve().parent
    if here.parts[-3:-1] == ("bindings", "python"):
        folders.append(here.parents[2] / "build")
        remedy = (
            f"run `pip install .`, or `cmake -B build && cmake --build build`, in {here.parents[2]}"
        )
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise ImportError(f"{name} is missing: {remedy}")


_library = ctypes.CDLL(str(_find_library()))


def declare(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    """The C function mil_NAME."""
    function = _library[f"mil_{name}"]
    function.restype = result
    function.argtypes = parameters
    return function


class Handle:
    """Owns an object of the library, and stands for its pointer in calls.

    `needs` are the handles that must outlive it.
    """

    def __init__(self, pointer: int | None, free: Callable[..., Any], *needs: object) -> None:
        if not pointer:
            raise MemoryError("milgate ran out of memory")
        self._as_parameter_ = c_void_p(pointer)
        weakref.finalize(self, lambda _: free(pointer), needs)

    def __reduce__(self) -> str:
        raise TypeError("an object of libmilgate cannot be copied or pickled")


class TemporaryFolder:
    """Removed once nothing refers to it, which TemporaryDirectory would warn of."""

    def __init__(self) -> None:
        self.path = tempfile.mkdtemp(prefix="milgate-")
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)


def encode(text: StrPath) -> bytes:
    """For a `const char *`, which would end silently at a NUL."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL character")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


_string_free = declare("string_free", None, c_void_p)


def take_string(pointer: int) -> str:
    """Copies a `char *` that the library returned, and frees it."""
    try:
        return decode(ctypes.string_at(pointer))
    finally:
        _string_free(pointer)


version: str = decode(declare("version", c_char_p)())
