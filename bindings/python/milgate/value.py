"""What a builder's calls give, with the operators of a NumPy array."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NoReturn, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from .builder import Builder

Operand: TypeAlias = "Value | ArrayLike | DType | Sequence[Value | ArrayLike]"
Index: TypeAlias = SupportsIndex | slice | EllipsisType | None
DType: TypeAlias = str | type[np.generic] | np.dtype[Any]

FLOAT_NAMES = {"float16": "fp16", "float32": "fp32", "float64": "fp64", "bfloat16": "bf16"}


def dtype_name(dtype: DType) -> str:
    """As MIL spells it."""
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    return FLOAT_NAMES.get(name, name)


def _binary(op: str, *, reflected: bool = False) -> Callable[[Value, Operand], Value]:
    def apply(self: Value, other: Operand) -> Value:
        if op == "real_div" and "int" in str(self.dtype):
            raise TypeError(
                "MIL's `/` of integers drops the fraction: write `//`, or `astype` first"
            )
        x, y = (other, self) if reflected else (self, other)
        result: Value = self.builder.op(op, x=x, y=y)
        return result

    return apply


def _spread(items: tuple[Any, ...]) -> list[Any]:
    """Of f(1, 2) and f((1, 2)) alike."""
    return list(items[0] if len(items) == 1 and np.ndim(items[0]) else items)


class Value:
    """An input, a result or a constant. `dtype` is None for what is not a tensor."""

    __array_ufunc__ = None  # so that `array * value` comes here

    def __init__(
        self, builder: Builder, pointer: int, dtype: str | None, shape: tuple[int | None, ...]
    ) -> None:
        self.builder = builder
        self._pointer = pointer
        self.dtype = dtype
        self.shape = shape

    def __repr__(self) -> str:
        return f"<Value {self.dtype} {self.shape}>"

    def __bool__(self) -> NoReturn:
        raise TypeError("a Value is not known until the program runs; `select` chooses by one")

    def __iter__(self) -> NoReturn:
        raise TypeError("a Value cannot be iterated; `split` gives its parts")

    __add__, __radd__ = _binary("add"), _binary("add", reflected=True)
    __sub__, __rsub__ = _binary("sub"), _binary("sub", reflected=True)
    __mul__, __rmul__ = _binary("mul"), _binary("mul", reflected=True)
    __truediv__, __rtruediv__ = _binary("real_div"), _binary("real_div", reflected=True)
    __floordiv__, __rfloordiv__ = _binary("floor_div"), _binary("floor_div", reflected=True)
    __pow__, __rpow__ = _binary("pow"), _binary("pow", reflected=True)
    __mod__, __rmod__ = _binary("mod"), _binary("mod", reflected=True)
    __matmul__, __rmatmul__ = _binary("matmul"), _binary("matmul", reflected=True)
    __lt__, __le__ = _binary("less"), _binary("less_equal")
    __gt__, __ge__ = _binary("greater"), _binary("greater_equal")
    __and__ = __rand__ = _binary("logical_and")
    __or__ = __ror__ = _binary("logical_or")
    __xor__ = __rxor__ = _binary("logical_xor")

    # As in NumPy. Were these to compare identity, `select(x == 0, …)` would silently get False.
    def __eq__(self, other: Any) -> Any:
        return NotImplemented if other is None else self._apply("equal", y=other)

    def __ne__(self, other: Any) -> Any:
        return NotImplemented if other is None else self._apply("not_equal", y=other)

    __hash__ = object.__hash__

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def T(self) -> Value:
        return self.transpose()

    def __pos__(self) -> Value:
        return self

    def __neg__(self) -> Value:
        return self._apply("mul", y=-1)

    def __abs__(self) -> Value:
        return self._apply("abs")

    def __invert__(self) -> Value:
        return self._apply("logical_not")

    def reshape(self, *shape: int | None | Sequence[int | None]) -> Value:
        """One size may be -1 or None, as in the `shape` of a value with a `?`."""
        sizes = [-1 if size is None else size for size in _spread(shape)]
        return self._apply("reshape", shape=sizes)

    def transpose(self, *axes: int | Sequence[int]) -> Value:
        return self._apply("transpose", perm=_spread(axes) or range(len(self.shape))[::-1])

    def astype(self, dtype: DType) -> Value:
        return self._apply("cast", dtype=dtype_name(dtype))

    def __getitem__(self, key: Index | tuple[Index, ...]) -> Value:
        indices = self._without_ellipsis(key if isinstance(key, tuple) else (key,))
        result = self._sliced([index for index in indices if index is not None])
        kept = [index for index in indices if index is None or isinstance(index, slice)]
        new_axes = [axis for axis, index in enumerate(kept) if index is None]
        return result._apply("expand_dims", axes=new_axes) if new_axes else result

    def _without_ellipsis(self, key: tuple[Index, ...]) -> list[SupportsIndex | slice | None]:
        given = [index for index in key if index is not ...]
        unnamed = self.ndim - sum(index is not None for index in given)
        if unnamed < 0 or len(key) > len(given) + 1:
            raise IndexError(f"too many indices for the shape {self.shape}")
        gap = next((i for i, index in enumerate(key) if index is ...), len(key))
        return [*given[:gap], *[slice(None)] * unnamed, *given[gap:]]

    def _sliced(self, indices: list[SupportsIndex | slice]) -> Value:
        if all(isinstance(index, slice) and index == slice(None) for index in indices):
            return self
        axes = [_slice_axis(index, size) for index, size in zip(indices, self.shape, strict=True)]
        names = ("begin", "end", "stride", "begin_mask", "end_mask", "squeeze_mask")
        return self._apply(
            "slice_by_index", **{n: [a[i] for a in axes] for i, n in enumerate(names)}
        )

    def _apply(self, op: str, **arguments: Operand) -> Value:
        result: Value = self.builder.op(op, x=self, **arguments)
        return result


def _slice_axis(
    index: SupportsIndex | slice, size: int | None
) -> tuple[int, int, int, bool, bool, bool]:
    if isinstance(index, bool) or not isinstance(index, slice | SupportsIndex):
        raise TypeError(f"an index is an integer, a slice, None or ..., not {index!r}")
    if not isinstance(index, slice):
        position = operator.index(index)
        if size is not None and not -size <= position < size:
            raise IndexError(f"index {position} is outside an axis of {size}")
        position = position % size if size else position
        return position, position + 1, 1, False, False, True
    if size is None:
        open_ends = index.start is None, index.stop is None
        stride = 1 if index.step is None else index.step
        return index.start or 0, index.stop or 0, stride, *open_ends, False
    begin, end, stride = index.indices(size)
    if not range(begin, end, stride):
        return 0, 0, 1, False, False, False
    # Going down, an end of -1 means "past the first", which MIL would read as the last.
    return begin, max(end, 0), stride, False, end < 0, False
