"""Random arguments for an op, and the coremltools function that applies the op to them."""

import random
from dataclasses import dataclass

import numpy as np
from coremltools.converters.mil import Builder as mb
from coremltools.converters.mil.mil import Function, get_new_symbol, types
from coremltools.converters.mil.mil.ops.registry import SSAOpRegistry

INPUT_DTYPES = ("fp16", "fp32", "int8", "uint8", "int16", "uint16", "int32", "uint32", "bool")


@dataclass
class Input:
    """A function input. Without a dtype, it takes one that coremltools allows there."""

    shape: list
    dtype: str | None = None
    state: bool = False
    name: str = ""


@dataclass
class Const:
    """A constant, typed likewise."""

    value: object
    dtype: str | None = None


def case(ops):
    """Marks a function that draws arguments for these ops."""

    def mark(function):
        function.ops = ops.split()
        return function

    return mark


def ones(*shape, dtype=None):
    return Const(np.ones(shape), dtype)


class Draw(random.Random):
    def __init__(self, op, opset, number):
        super().__init__(f"{op} {opset} {number}")
        self.op, self.opset = op, opset

    def size(self, low=1, high=6):
        return self.randint(low, high)

    def shape(self, low=1, high=5):
        return [self.size() for _ in range(self.randint(low, high))]

    def sizes(self, count, low=1, high=3):
        return [self.size(low, high) for _ in range(count)]

    def flag(self):
        return self.random() < 0.5

    def flags(self, count):
        return [self.random() < 0.3 for _ in range(count)]

    def axis(self, rank):
        return self.randrange(-rank, rank)

    def axes(self, rank, count=None):
        chosen = self.sample(range(rank), count or self.randint(1, rank))
        return [axis - rank * self.flag() for axis in chosen]

    def maybe(self, value):
        return value if self.flag() else None

    def since(self, opset, value):
        return value if self.opset >= opset else None

    def narrowed(self, shape):
        """A shape that broadcasts to the given one."""
        return [self.choice([1, n]) for n in shape[self.randint(0, len(shape)) :]]


def definition(op, target):
    return SSAOpRegistry.core_ops[op].get(target)


class Maker:
    """Turns one draw's Inputs and Consts into coremltools' own."""

    def __init__(self, draw, target, symbolic):
        self.draw, self.symbolic = draw, symbolic
        self.spec = definition(draw.op, target)
        self.chosen, self.placeholders, self.symbols = {}, {}, {}

    def dtype(self, name, given):
        if given:
            return types.string_to_builtin(given)
        wanted = self.spec.input_spec.input_types[name]
        variable = getattr(wanted, "type_domain_id", None)
        domain = self.spec.type_domains[variable] if variable else None
        domain = domain or getattr(wanted, "type_domain", (types.fp16, types.fp32))
        names = sorted(n for n in map(types.builtin_to_string, domain) if n in INPUT_DTYPES)
        return types.string_to_builtin(
            self.chosen.setdefault(variable or name, self.draw.choice(names))
        )

    def dimension(self, size):
        """Equal sizes become the same symbol, so that operands go on fitting each other."""
        if size not in self.symbols:
            hidden = self.symbolic and self.draw.random() < 0.4
            self.symbols[size] = get_new_symbol() if hidden else size
        return self.symbols[size]

    def declare(self, name, value):
        if isinstance(value, tuple):
            for item in value:
                self.declare(name, item)
        elif isinstance(value, Input):
            make = mb.state_tensor_placeholder if value.state else mb.placeholder
            shape = tuple(map(self.dimension, value.shape))
            extra = {} if value.state else {"allow_rank0_input": True}
            value.name = f"in{len(self.placeholders)}"
            self.placeholders[value.name] = make(shape, self.dtype(name, value.dtype), **extra)

    def operand(self, function, name, value):
        if isinstance(value, tuple):
            return [self.operand(function, name, item) for item in value]
        if isinstance(value, Input):
            return function.inputs[value.name]
        if isinstance(value, Const):
            dtype = types.nptype_from_builtin(self.dtype(name, value.dtype))
            array = np.array(value.value, dtype=dtype)
            return array if array.ndim else array[()]
        return value(function.inputs) if hasattr(value, "is_computed") else value


def computed(make):
    """Marks a function of the inputs that makes an operand with other ops."""
    make.is_computed = True
    return make


def build(draw, arguments, target, symbolic):
    maker = Maker(draw, target, symbolic)
    arguments = {name: value for name, value in arguments.items() if value is not None}
    for name, value in arguments.items():
        maker.declare(name, value)
    with Function(maker.placeholders, opset_version=target) as function:
        operands = {name: maker.operand(function, name, v) for name, v in arguments.items()}
        operands.pop("_first", None)  # no argument: ops to put in front
        results = getattr(mb, draw.op)(**operands)
        function.set_outputs(list(results) if isinstance(results, list | tuple) else [results])
    return function
