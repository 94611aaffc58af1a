"""A program's syntax tree, with every name resolved. It is a copy: changing it changes nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import EllipsisType
from typing import Any

Dim = int | None | EllipsisType
"""A size, None for `?`, or `...` for any number of axes."""


@dataclass(frozen=True)
class Type:
    kind: str  # "tensor", "list", "state" and so on; a scalar is a tensor of rank 0
    text: str
    dtype: str | None = None
    shape: tuple[Dim, ...] | None = None
    members: tuple[Type, ...] = ()  # of a list, tuple, dict or state

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Blob:
    """A place in a weight file."""

    path: str
    offset: int


@dataclass(frozen=True)
class Constant:
    type: Type
    value: Any  # a scalar, nested lists (a dict is a list of pairs), or a Blob


@dataclass(eq=False)
class Variable:
    name: str
    type: Type | None  # None if its declaration is faulty
    operation: Operation | None = field(default=None, repr=False)  # None for an input

    @property
    def value(self) -> Any:
        """The value that a `const` gives it, or None."""
        is_constant = self.operation and self.operation.op == "const"
        constant = self.operation.attributes.get("val") if self.operation and is_constant else None
        return constant.value if constant else None


Operand = Variable | Constant


@dataclass(eq=False)
class Operation:
    op: str
    results: tuple[Variable, ...]
    arguments: Mapping[str, tuple[Operand, ...]] = field(repr=False)
    attributes: Mapping[str, Constant] = field(repr=False)
    blocks: tuple[Block, ...] = field(repr=False)
    line: int
    column: int

    def __getitem__(self, parameter: str) -> Operand:
        """The only operand of an argument."""
        (operand,) = self.arguments[parameter]
        return operand


@dataclass(eq=False)
class Block:
    inputs: tuple[Variable, ...]
    operations: tuple[Operation, ...] = field(repr=False)
    outputs: tuple[Variable, ...]
    attributes: Mapping[str, Constant] = field(repr=False)

    def walk(self) -> Iterator[Operation]:
        """Every operation in the order of the text, those of nested blocks included."""
        for operation in self.operations:
            yield operation
            for block in operation.blocks:
                yield from block.walk()


@dataclass(eq=False)
class Function(Block):
    name: str
    opset: str
    enumerated_shapes: tuple[Mapping[str, tuple[int, ...]], ...]


@dataclass(eq=False)
class Tree:
    version: str
    attributes: Mapping[str, Constant] = field(repr=False)
    functions: Mapping[str, Function]

    def walk(self) -> Iterator[Operation]:
        """Every operation of every function."""
        for function in self.functions.values():
            yield from function.walk()


def read_tree(node: Any) -> Tree:
    """From what `milgate show --format json` prints."""
    functions = {each["name"]: _function(each) for each in node["functions"]}
    return Tree(node["program_version"], _attributes(node), functions)


def _function(node: Any) -> Function:
    enumerated = node.get("flexible_shapes", {}).get("enumerated", ())
    shapes = tuple({name: tuple(shape) for name, shape in each.items()} for each in enumerated)
    body = vars(_Scope().block(node))
    return Function(**body, name=node["name"], opset=node["opset"], enumerated_shapes=shapes)


class _Scope:
    def __init__(self, outer: _Scope | None = None) -> None:
        self.outer = outer
        self.variables: dict[str, Variable] = {}

    def find(self, name: str) -> Variable:
        if name in self.variables:
            return self.variables[name]
        return self.outer.find(name) if self.outer else Variable(name, None)

    def define(self, nodes: Any) -> tuple[Variable, ...]:
        defined = tuple(Variable(n["name"], n["type"] and _type(n["type"])) for n in nodes)
        self.variables.update((variable.name, variable) for variable in defined)
        return defined

    def block(self, node: Any) -> Block:
        inputs = self.define(node["inputs"])
        operations = tuple(map(self.operation, node["operations"]))
        return Block(inputs, operations, tuple(map(self.find, node["outputs"])), _attributes(node))

    def operation(self, node: Any) -> Operation:
        arguments = {
            name: tuple(self.find(o) if isinstance(o, str) else _constant(o) for o in operands)
            for name, operands in node["arguments"].items()
        }
        blocks = tuple(_Scope(self).block(block) for block in node["blocks"])
        results = self.define(node["results"])
        operation = Operation(
            node["op"], results, arguments, _attributes(node), blocks, node["line"], node["column"]
        )
        for result in results:
            result.operation = operation
        return operation


def _type(node: Any) -> Type:
    shape = node.get("shape")
    dims = None if shape is None else tuple(... if dim == "..." else dim for dim in shape)
    members = tuple(map(_type, node.get("members", ())))
    return Type(node["kind"], node["text"], node.get("dtype"), dims, members)


def _attributes(node: Any) -> dict[str, Constant]:
    return {name: _constant(value) for name, value in node["attributes"].items()}


def _constant(node: Any) -> Constant:
    kind = _type(node["type"]) if node["type"] else Type("unknown", "?")
    if "blob" in node:
        return Constant(kind, Blob(node["blob"]["path"], node["blob"]["offset"]))
    is_float = (kind.dtype or "").startswith(("fp", "bf"))
    return Constant(kind, _floats(node.get("value")) if is_float else node.get("value"))


def _floats(value: Any) -> Any:
    """JSON spells infinities and NaN as strings, and whole numbers as integers."""
    if isinstance(value, list):
        return list(map(_floats, value))
    return None if value is None else float(value)
