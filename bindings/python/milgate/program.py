"""Reading and checking programs."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_void_p, string_at
from functools import cached_property
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from ._native import Handle, StrPath, TemporaryFolder, declare, decode, encode, take_string
from .options import Options, native_options
from .ports import Ports, Shapes, ports_of_model, ports_of_program
from .result import CheckError, Result, check_stage
from .tree import Tree, read_tree

if TYPE_CHECKING:
    from typing_extensions import Buffer, Unpack

_load = declare("program_load", c_void_p, c_char_p)
_parse = declare("program_parse", c_void_p, c_char_p, c_char_p, c_size_t)
_set_weights = declare("program_set_weights", c_bool, c_void_p, c_char_p, c_char_p, c_size_t)
_source = declare("program_source", c_void_p, c_void_p, POINTER(c_size_t))
_function = declare("program_function", c_char_p, c_void_p, c_size_t)
_next_stage = declare("program_next_stage", c_void_p, c_void_p)
_print = declare("program_print", c_void_p, c_void_p, c_int)
free_program = declare("program_free", None, c_void_p)

_CANONICAL, _FORMATTED, _JSON = range(3)
_MIL_TEXT = re.compile(r"\s*program\s*\(.*\{", re.DOTALL)


@runtime_checkable
class Model(Protocol):
    """A coremltools MLModel."""

    def get_spec(self) -> Any: ...


class Program:
    """A program that has been read, well formed or not. `load` and `parse` make one."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __repr__(self) -> str:
        count = len(self.stages)
        held = f"{count} stages" if count > 1 else ", ".join(self.functions) or "no function"
        return f"<Program: {held}>"

    @property
    def stages(self) -> tuple[Program, ...]:
        """The program, and those that follow it in a pipeline."""
        stages = [self]
        while pointer := _next_stage(stages[-1]._handle):
            stages.append(Program(Handle(pointer, lambda _: None, self._handle)))
        return tuple(stages)

    @property
    def source(self) -> str:
        """The text that findings refer to. For a package it is what `milgate show` prints."""
        length = c_size_t()
        start = _source(self._handle, byref(length))
        return string_at(start, length.value).decode(errors="surrogateescape")

    @property
    def functions(self) -> tuple[str, ...]:
        names = (_function(self._handle, index) for index in count())
        return tuple(map(decode, takewhile(bool, names)))

    def ports(
        self, function: str | None = None, shapes: Shapes | None = None, *, stage: int | None = None
    ) -> Ports:
        """Of a function, by default the model's own. `shapes` settles the inputs' `?` sizes.

        They are the whole model's, as a caller of Core ML sees them. With `stage`, an index into
        `stages`, they are those of that program's text.

        Raises ValueError for a wrong name or shape, or a program with syntax errors.
        """
        programs = [each._handle for each in self.stages]
        if stage is not None:
            return ports_of_program(programs[stage], function, shapes or {})
        return ports_of_model(programs, function, shapes or {})

    def check(self, **options: Unpack[Options]) -> Result:
        native = native_options(options)
        return Result([check_stage(stage._handle, native) for stage in self.stages])

    # These raise CheckError for a program that is unreadable or has syntax errors.

    @cached_property
    def tree(self) -> Tree:
        return read_tree(json.loads(self._printed(_JSON)))

    def text(self) -> str:
        """As Apple's compiler would write it: `milgate show`."""
        return self._printed(_CANONICAL)

    def formatted(self) -> str:
        """Its own tokens and comments in Apple's layout: `milgate fmt`."""
        return self._printed(_FORMATTED)

    def _printed(self, style: int) -> str:
        if text := _print(self._handle, style):
            return take_string(text)
        result = self.check(route="none", no_weights=True)
        raise MemoryError("milgate ran out of memory") if result else CheckError(result)


class HasProgram(Protocol):
    """Such as a model that is ready to run, or a mended one."""

    @property
    def program(self) -> Program: ...


Source = StrPath | Model | Program | HasProgram


def load(source: Source) -> Program:
    """Reads a .mil file, a .mlmodelc, a .mlpackage, a .mlmodel or a coremltools MLModel.

    Input that is missing or malformed still gives a program, whose check reports the fault.
    """
    if isinstance(source, Program):
        return source
    if isinstance(source, str) and _MIL_TEXT.match(source):
        raise ValueError("expected a path, not MIL text; `parse` and `check_text` read text")
    if isinstance(source, str | os.PathLike):
        return Program(Handle(_load(encode(source)), free_program))
    if isinstance(source, Model):
        return _load_model(source)
    if isinstance(program := getattr(source, "program", None), Program):
        return program
    raise TypeError(f"expected a path, a Program or an MLModel, not {type(source).__name__}")


def _load_model(model: Model) -> Program:
    """Reads what `save` would write. Its files may last only as long as the model does."""
    spec, package = model.get_spec(), getattr(model, "package_path", None)
    # An edit, such as `model.author = …`, changes the spec and leaves the package as it was.
    if package and _has_spec(package, spec):
        return Program(Handle(_load(encode(package)), free_program, model))
    return load_spec(spec, getattr(model, "weights_dir", None), model)


def _has_spec(package: StrPath, spec: Any) -> bool:
    files = Path(package).glob("Data/*/*.mlmodel")
    return any(spec.FromString(file.read_bytes()) == spec for file in files)


def load_spec(spec: Any, weights_dir: StrPath | None, *needs: object) -> Program:
    """Reads the protobuf message that coremltools calls a spec."""
    folder = TemporaryFolder()
    path = Path(folder.path, "model.mlmodel")
    path.write_bytes(spec.SerializeToString())
    if weights_dir:
        Path(folder.path, "weights").symlink_to(Path(weights_dir).resolve())
    return Program(Handle(_load(encode(path)), free_program, folder, *needs))


def parse(
    text: str | bytes, path: StrPath = "<text>", *, weights: Mapping[str, Buffer] | None = None
) -> Program:
    """Reads MIL text. `path` names it in reports, and weight files are sought beside it.

    `weights` holds whole weight files by the paths in the text, to be used in place of any on disk.
    """
    data = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    if not isinstance(data, bytes):
        raise TypeError(f"expected MIL text, not {type(text).__name__}; `load` reads a path")
    # The library borrows them, so what could change is copied.
    files = {
        encode(name): content if isinstance(content, bytes) else memoryview(content).tobytes()
        for name, content in (weights or {}).items()
    }
    handle = Handle(_parse(encode(path), data, len(data)), free_program, files)
    for name, content in files.items():
        if not _set_weights(handle, name, content, len(content)):
            raise MemoryError("milgate ran out of memory")
    return Program(handle)


def check(source: Source, **options: Unpack[Options]) -> Result:
    """Checks whatever `load` reads."""
    return load(source).check(**options)


def check_text(
    text: str | bytes,
    path: StrPath = "<text>",
    *,
    weights: Mapping[str, Buffer] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Checks whatever `parse` reads."""
    return parse(text, path, weights=weights).check(**options)


def assert_passes(source: Source, **options: Unpack[Options]) -> Result:
    """Like `check`, but raises CheckError, an AssertionError, unless the result is ok."""
    __tracebackhide__ = True  # pytest then blames the caller
    result = check(source, **options)
    if not result:
        raise CheckError(result)
    return result
