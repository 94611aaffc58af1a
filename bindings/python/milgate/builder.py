"""Makes a program, one op at a time.

b = milgate.Builder("kernel.mil")
x = b.input("x", (1, 64, 1, 32))
b.output(y=b.softmax(x * 0.5, axis=1))
milgate.assert_passes(b.finish())
"""

from __future__ import annotations

import ctypes
import operator
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_int64, c_size_t, c_void_p
from functools import partial
from itertools import count, takewhile
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import Handle, StrPath, TemporaryFolder, declare, decode, encode
from .program import Program, free_program
from .value import FLOAT_NAMES, DType, Operand, Value, dtype_name


class _Dims(ctypes.Structure):
    _fields_ = (("sizes", POINTER(c_int64)), ("rank", c_size_t))


class _InputDims(ctypes.Structure):
    _fields_ = (("input", c_char_p), ("dims", _Dims))


class _Arg(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("var", c_void_p))


_new = declare("builder_new", c_void_p, c_char_p)
_free = declare("builder_free", None, c_void_p)
_finish = declare("builder_finish", c_void_p, c_void_p)
_error = declare("builder_error", c_char_p, c_void_p)
_clear_error = declare("builder_clear_error", None, c_void_p)
_info = declare("build_info", c_bool, c_void_p, c_char_p, c_char_p)
_function = declare("build_function", c_bool, c_void_p, c_char_p, c_char_p)
_input = declare("build_input", c_void_p, c_void_p, c_char_p, c_char_p, _Dims)
_state = declare("build_state", c_void_p, c_void_p, c_char_p, c_char_p, _Dims)
_output = declare("build_output", c_bool, c_void_p, c_char_p, c_void_p)
_shapes = declare("build_shapes", c_bool, c_void_p, POINTER(_InputDims), c_size_t)
_literal = declare("build_literal", c_void_p, c_void_p, c_char_p, _Dims, c_void_p)
_string = declare("build_string", c_void_p, c_void_p, c_char_p)
_weight = declare("build_weight", c_void_p, c_void_p, c_char_p, c_char_p, _Dims, c_char_p, c_void_p)
_quantized = declare(
    "build_quantized", c_void_p, c_void_p, c_char_p, c_char_p, _Dims, c_char_p, c_void_p, c_int64
)
_dequantized = declare("build_dequantized", c_void_p, *[c_void_p] * 4)
_op = declare("build_op", c_void_p, c_void_p, c_char_p, POINTER(_Arg), c_size_t)
_op_name = declare("builder_op_name", c_char_p, c_size_t)
_several = declare("build_several", c_void_p, c_void_p, POINTER(c_void_p), c_size_t)
_next = declare("var_next", c_void_p, c_void_p)
_dtype = declare("var_dtype", c_char_p, c_void_p)
_var_dims = declare("var_dims", _Dims, c_void_p)

# A larger array of floats, given to an op, goes to the weight file.
_MOST_INLINE_FLOATS = 32
_WHOLE_BYTE_INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32")
_PACKED_INTEGERS = ("int4", "uint1", "uint2", "uint3", "uint4", "uint6")


class BuildError(ValueError):
    """A call was mistaken. The builder is as it was before the call."""


class Builder:
    """Every op of MIL is a method: `b.conv(x, weight, strides=[2, 2])`.

    `path` is the .mil file to write, or a folder for model.mil. Without one, the files are
    temporary, and last as long as the program.
    """

    def __init__(self, path: StrPath | None = None, *, info: Mapping[str, str] | None = None):
        self._folder: TemporaryFolder | None = None
        if path is None:
            self._folder = TemporaryFolder()
            path = self._folder.path
        self._lock = threading.Lock()
        self._handle = Handle(_new(encode(path)), _free, self._folder)
        for key, value in (info or {}).items():
            self._call(_info, encode(key), encode(value))

    def function(self, name: str, opset: str = "ios18") -> None:
        """Starts the function that later calls add to. Without this call, it is `main`."""
        self._call(_function, encode(name), encode(opset))

    def input(self, name: str, shape: Iterable[int | None], dtype: DType = "fp16") -> Value:
        """A size of None is `?`, which `enumerate_shapes` gives its choices."""
        return self._value(_input, encode(name), encode(dtype_name(dtype)), _dims(shape))

    def state(self, name: str, shape: Iterable[int], dtype: DType = "fp16") -> Value:
        """An input that lasts from run to run, for `read_state` and `write_state`."""
        return self._value(_state, encode(name), encode(dtype_name(dtype)), _dims(shape))

    def output(self, /, **outputs: Operand) -> None:
        """Adds outputs, by name."""
        for name, value in outputs.items():
            self._call(_output, encode(name), self._operand(value)._pointer)

    def enumerate_shapes(self, *choices: Mapping[str, Iterable[int]]) -> None:
        """Each choice maps every input that has a `?` to a shape. The first is the default."""
        for choice in choices:
            shapes = [_InputDims(encode(name), _dims(shape)) for name, shape in choice.items()]
            self._call(_shapes, (_InputDims * len(shapes))(*shapes), len(shapes))

    def constant(self, value: ArrayLike, dtype: DType | None = None) -> Value:
        """A constant in the text. Without a dtype, it takes the one that each op wants of it."""
        array = _numbers(value)
        loose = {"b": "bool", "i": "int", "u": "int"}.get(array.dtype.kind, "float")
        dtype = loose if dtype is None else dtype_name(dtype)
        elements = np.asarray(array, np.float64, order="C")
        return self._value(_literal, encode(dtype), _dims(array.shape), elements.ctypes)

    def weight(
        self,
        value: ArrayLike,
        dtype: DType | None = None,
        *,
        name: str | None = None,
        bf16: bool = False,
    ) -> Value:
        """Writes an array to the weight file at once, and keeps no copy. It serves every function.

        Floats become fp16, unless `dtype` is given. `bf16` says that 16-bit integers are the bits
        of bf16 numbers, for which NumPy has no type.
        """
        array = _numbers(value, bf16=bf16)
        dtype = None if dtype is None else dtype_name(dtype)
        if dtype and not bf16:
            array = _converted(array, dtype)
        held = "bf16" if bf16 else dtype_name(array.dtype)
        dtype = dtype or ("fp16" if held in FLOAT_NAMES.values() else held)
        return self._stored(_weight, name, dtype, array, held)

    def quantized(
        self,
        value: ArrayLike,
        dtype: DType = "int4",
        *,
        block_size: int | None = None,
        name: str | None = None,
        bf16: bool = False,
    ) -> Value:
        """Like `weight`, for floats of the shape [K, C, …], stored as int4 or int8 with scales.

        There is one scale for each of the K output channels; or with `block_size`, one for each
        run of so many of the C input channels. The result serves as an fp16 weight.
        """
        if block_size is not None and not 0 < block_size < 2**63:
            raise BuildError(f"a block cannot have {block_size} channels")
        array = _numbers(value, bf16=bf16)
        held = "bf16" if bf16 else dtype_name(array.dtype)
        return self._stored(_quantized, name, dtype_name(dtype), array, held, block_size or 0)

    def dequantized(self, codes: Value, scales: Operand, offsets: Operand | None = None) -> Value:
        """The weight (codes - offsets) * scales, from codes such as `b.weight(array, "int4")`.

        Each size of the scales divides that of the codes, and missing last axes count as 1.
        """
        if not isinstance(codes, Value):
            raise TypeError(f"the codes are a Value from `weight`, not {type(codes).__name__}")
        return self._value(_dequantized, *self._pointers(codes, scales, offsets))

    def op(self, op: str, /, *operands: Operand | None, **arguments: Operand | None) -> Any:
        """Appends an op. Gives a Value, or a tuple of them for an op that may yield several."""
        names = [None] * len(operands) + [encode(name) for name in arguments]
        pointers = self._pointers(*operands, *arguments.values())
        args = (_Arg * len(names))(*map(_Arg, names, pointers))
        results = [self._value(_op, encode(op), args, len(args))]
        while pointer := _next(results[-1]._pointer):
            results.append(self._wrap(pointer))
        return tuple(results) if len(results) > 1 or op == "split" else results[0]

    def __getattr__(self, op: str) -> Callable[..., Any]:
        if op.startswith("_"):
            raise AttributeError(op)
        method = partial(self.op, op)
        method.__doc__ = f"Appends `{op}`. `milgate ops {op}` lists its arguments."
        return method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *map(decode, takewhile(bool, map(_op_name, count())))]

    def finish(self) -> Program:
        """Leaves out the ops that no output needs, writes the files, and gives the program."""
        return Program(Handle(self._call(_finish), free_program, self._folder))

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self._lock:
            if outcome := function(self._handle, *arguments):
                return outcome
            message = decode(_error(self._handle))
            _clear_error(self._handle)
        raise MemoryError(message) if message == "out of memory" else BuildError(message)

    def _value(self, function: Callable[..., Any], *arguments: Any) -> Value:
        return self._wrap(self._call(function, *arguments))

    def _stored(
        self,
        function: Callable[..., Any],
        name: str | None,
        dtype: str,
        array: NDArray[Any],
        held: str,
        *more: int,
    ) -> Value:
        array = np.asarray(array, array.dtype.newbyteorder("<"), order="C")
        label = encode(name) if name else None
        return self._value(
            function, label, encode(dtype), _dims(array.shape), encode(held), array.ctypes, *more
        )

    def _wrap(self, pointer: int) -> Value:
        dtype, dims = _dtype(pointer), _var_dims(pointer)
        shape = tuple(None if size < 0 else size for size in dims.sizes[: dims.rank])
        return Value(self, pointer, dtype and decode(dtype), shape)

    def _pointers(self, *operands: Operand | None) -> list[int | None]:
        """For the arguments of one call, whose arrays of floats follow its first Value of them."""
        dtypes = (each.dtype for each in operands if isinstance(each, Value))
        floats = next((dtype for dtype in dtypes if dtype in ("fp16", "fp32")), "fp16")
        return [None if each is None else self._operand(each, floats)._pointer for each in operands]

    def _operand(self, operand: Operand, floats: str = "fp16") -> Value:
        if isinstance(operand, Value):
            return operand
        if isinstance(operand, str):
            return self._value(_string, encode(operand))
        if isinstance(operand, type | np.dtype):
            return self._operand(dtype_name(cast(DType, operand)))
        if isinstance(operand, Sequence) and any(
            isinstance(each, Value | np.ndarray) for each in operand
        ):
            members = (c_void_p * len(operand))(*self._pointers(*operand))
            return self._value(_several, members, len(members))
        array = _numbers(operand)
        if array.dtype.name in FLOAT_NAMES and array.size > _MOST_INLINE_FLOATS:
            return self.weight(array, floats)
        return self.constant(array if array.size else array.astype(int))


def _dims(shape: Iterable[int | None]) -> _Dims:
    if not isinstance(shape, Iterable):
        raise TypeError(f"a shape is a sequence of sizes, such as (1, 64), not {shape!r}")
    sizes = [-1 if size is None else operator.index(size) for size in shape]
    if any(abs(size) >= 2**63 for size in sizes):
        raise BuildError(f"the shape {sizes} does not fit 64 bits")
    return _Dims((c_int64 * len(sizes))(*sizes), len(sizes))


def _converted(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    """The conversions that the library, which rounds to fp16 and packs bytes, leaves to us."""
    is_whole = array.dtype.kind in "biu"
    if dtype == "fp32" or (dtype == "fp16" and is_whole):
        with np.errstate(over="ignore"):
            converted = array.astype(np.float32, copy=False)
        lost = converted is not array and (np.isinf(converted) & ~np.isinf(array)).any()
    elif is_whole and dtype in _WHOLE_BYTE_INTEGERS + _PACKED_INTEGERS:
        converted = array.astype("int8" if dtype in _PACKED_INTEGERS else dtype, copy=False)
        lost = converted is not array and (converted != array).any()
    else:
        return array
    if lost:
        raise BuildError(f"a weight has values beyond the range of {dtype}")
    return converted


def _numbers(value: object, *, bf16: bool = False) -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" and array.dtype.name != "bfloat16":
        elements = f" of {array.dtype}" if array.ndim else ""
        raise TypeError(f"expected real numbers, not {type(value).__name__}{elements}")
    if bf16 and (array.dtype.kind not in "iu" or array.itemsize != 2):
        raise TypeError(f"the bits of bf16 numbers are uint16, not {array.dtype}")
    return array
