"""Adds 1 to declared result dimensions in a program that has a statement a line."""

import re
from collections import Counter
from dataclasses import dataclass

STATEMENT = re.compile(r"\s+(?P<results>[^=(]+) = (?P<op>\w+)\((?P<rest>.*)")
DIMS = re.compile(r"(?<!list<)tensor<\w+, \[([^\]]*)\]> ")
NAME = re.compile(r"[A-Za-z_][\w@]*")


@dataclass(frozen=True)
class Site:
    line: int  # from 1
    op: str
    start: int
    end: int


def sites_in(number, statement):
    for dims in DIMS.finditer(statement.string, 0, statement.end("results")):
        for size in re.compile(r"\d+").finditer(statement.string, *dims.span(1)):
            yield Site(number, statement["op"], *size.span())


def rounds(lines):
    """Every declared size once, in groups that can be altered together: no two sites of a group
    are on one line, or on lines where one uses the other's result."""
    groups, groups_of = [], {}
    for number, line in enumerate(lines, 1):
        statement = STATEMENT.match(line)
        if line.lstrip().startswith("func "):
            groups_of = {}
        if not statement:
            continue
        operands = NAME.findall(statement["rest"].split(")[")[0])
        taken = set().union(*(groups_of.get(name, ()) for name in operands))
        own, index = set(), 0
        for site in sites_in(number, statement):
            while index in taken or index in own:
                index += 1
            own.add(index)
            groups.extend([] for _ in range(index + 1 - len(groups)))
            groups[index].append(site)
        groups_of.update(dict.fromkeys(re.findall(r"> ([\w@]+)", statement["results"]), own))
    # Beyond a thousand findings of a rule, milgate only counts them.
    return [group[i : i + 900] for group in groups for i in range(0, len(group), 900)]


def altered(lines, sites):
    lines = list(lines)
    for site in sites:
        line = lines[site.line - 1]
        size = int(line[site.start : site.end]) + 1
        lines[site.line - 1] = f"{line[: site.start]}{size}{line[site.end :]}"
    return "\n".join(lines)


def error_lines(milgate, folder, programs):
    """For each program, the line of each of its errors."""
    paths = [folder / f"altered{number}.mil" for number in range(len(programs))]
    for path, program in zip(paths, programs, strict=True):
        path.write_text(program)
    files = milgate.check("--route", "none", "--no-weights", *paths) if paths else []
    found = {file["path"]: file["diagnostics"] for file in files}
    for path in paths:
        path.unlink()
    return [Counter(d["line"] for d in found[str(p)] if d["severity"] == "error") for p in paths]


def survey(milgate, folder, text):
    """Returns all sites, those that drew no error, and the lines of errors that were not due."""
    lines = text.split("\n")
    groups = rounds(lines)
    outcomes = error_lines(milgate, folder, [altered(lines, sites) for sites in groups])
    missed, undue = [], []
    for sites, found in zip(groups, outcomes, strict=True):
        missed += [site for site in sites if site.line not in found]
        undue += [lines[n - 1] for n in found - Counter(site.line for site in sites)]
    # One alteration can hide another that depends on it from afar, through a shape or a block.
    alone = error_lines(milgate, folder, [altered(lines, [site]) for site in missed])
    missed = [site for site, found in zip(missed, alone, strict=True) if found != {site.line: 1}]
    return [site for sites in groups for site in sites], missed, undue
