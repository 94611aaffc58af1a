"""Writes src/declarations.rs from the headers in include/milgate. It needs cc and rustfmt."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from pycparser import CParser, c_ast

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OUTPUT = HERE / "src" / "declarations.rs"
PREAMBLE = """\
// Written by ../declare.py from the headers in include/milgate.
#![allow(non_camel_case_types)]

use std::ffi::*;
"""
# The standard headers are not read, since each system's have extensions of their own.
STANDARD_TYPES = {
    "bool": "bool",
    "size_t": "usize",
    **{f"int{bits}_t": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}_t": f"u{bits}" for bits in (8, 16, 32, 64)},
}
TYPES = STANDARD_TYPES | {
    "char": "c_char",
    "double": "f64",
    "float": "f32",
    "int": "c_int",
    "unsigned": "c_uint",
    "void": "c_void",
}
KEYWORDS = {"box", "fn", "in", "match", "ref", "type", "use"}


def parse_headers() -> list[c_ast.Node]:
    read: dict[str, str] = {}

    def inline(name: str) -> str:
        if name in read or not name.startswith("milgate/"):
            return ""
        read[name] = (ROOT / "include" / name).read_text()
        return re.sub(r"#include <(.*)>", lambda include: inline(include[1]), read[name])

    headers = sorted((ROOT / "include" / "milgate").glob("*.h"))
    text = "".join(inline(f"milgate/{header.name}") for header in headers)
    command = ["cc", "-E", "-P", "-undef", "-x", "c", "-"]
    text = subprocess.check_output(command, input=text, text=True)
    standard = "".join(f"typedef int {name};" for name in STANDARD_TYPES)
    return list(CParser().parse(standard + text).ext[len(STANDARD_TYPES) :])


class Declarations:
    def __init__(self) -> None:
        self.function_types: set[str] = set()

    def type(self, node: c_ast.Node) -> str:
        match node:
            case c_ast.TypeDecl(type=c_ast.IdentifierType(names=[name])):
                return name if name.startswith("mil_") else TYPES[name]
            case c_ast.ArrayDecl(dim=c_ast.Constant(value=length)):
                return f"[{self.type(node.type)}; {length}]"
            case c_ast.FuncDecl():
                return f'unsafe extern "C" fn{self.signature(node)}'
            case c_ast.PtrDecl(type=target):
                name = self.type(target)
                if isinstance(target, c_ast.FuncDecl) or name in self.function_types:
                    return f"Option<{name}>"
                return f"*{'const' if 'const' in target.quals else 'mut'} {name}"
        raise ValueError(f"no Rust type for {node}")

    def field(self, node: c_ast.Node) -> str:
        return f"{'r#' * (node.name in KEYWORDS)}{node.name}: {self.type(node.type)}"

    def signature(self, node: c_ast.Node) -> str:
        parameters = [item for item in node.args.params if item.name]
        if any(isinstance(item.type, c_ast.ArrayDecl) for item in parameters):
            raise ValueError(f"write an array parameter as a pointer: {node}")
        result = self.type(node.type)
        arrow = "" if result == "c_void" else f" -> {result}"
        return f"({', '.join(map(self.field, parameters))}){arrow}"

    def typedef(self, name: str, node: c_ast.Node) -> Iterator[str]:
        match node:
            case c_ast.TypeDecl(type=c_ast.Struct(decls=None)):
                yield f"#[repr(C)] pub struct {name} {{ opaque: [*mut u8; 0] }}"
            case c_ast.TypeDecl(type=c_ast.Struct(decls=fields)):
                body = ", ".join(f"pub {self.field(field)}" for field in fields)
                yield f"#[repr(C)] #[derive(Clone, Copy, Debug)] pub struct {name} {{ {body} }}"
            case c_ast.TypeDecl(type=c_ast.Enum(values=values)):
                yield f"pub type {name} = c_uint;"
                number = -1
                for item in values.enumerators:
                    number = int(item.value.value, 0) if item.value else number + 1
                    yield f"pub const {item.name}: {name} = {number};"
            case _:
                if isinstance(node, c_ast.FuncDecl):
                    self.function_types.add(name)
                yield f"pub type {name} = {self.type(node)};"


def declarations() -> str:
    writer = Declarations()
    types, functions = [], []
    for node in parse_headers():
        if isinstance(node, c_ast.Typedef):
            types.append("\n".join(writer.typedef(node.name, node.type)))
        elif not isinstance(node, c_ast.FuncDef):  # an inline function has no symbol
            functions.append(f"pub fn {node.name}{writer.signature(node.type)};")
    text = "\n\n".join([PREAMBLE, *types, "\n".join(['unsafe extern "C" {', *functions, "}"])])
    return subprocess.check_output(["rustfmt", "--edition=2024"], input=text, text=True, cwd=HERE)


if __name__ == "__main__":
    OUTPUT.write_text(declarations())
