import json
import re

import corpus

FILES = sorted(corpus.CORPUS.rglob("*.mil"))
# The host binds ports in the order of their names, so its rules are about names.
FLAGS = ["--no-weights", "--ignore=host/"]


def value_names(node):
    if isinstance(node, dict):
        for variable in [*node.get("inputs", []), *node.get("results", [])]:
            yield variable["name"]
        node = [node.get(key) for key in ("functions", "operations", "blocks", "other_bodies")]
    if isinstance(node, list):
        for child in node:
            yield from value_names(child)


def renamed(text, names):
    """Every use of a name as a value: after its type, as an operand, or as the key of a shape."""
    either = "|".join(map(re.escape, sorted(names)))
    declared = rf"(?<=[>\w] )(?:{either})(?= =|[,)])"
    used = rf"(?:(?<== )|(?<=, )|(?<== \()|(?<=-> \())(?:{either})(?=[,)])"
    key = rf'(?<=\{{")(?:{either})(?=", \[)'
    return re.sub(f"{declared}|{used}|{key}", lambda name: f"z{name[0][::-1]}", text)


def test_renaming_values_changes_no_finding(optimised):
    compared = 0
    for path in FILES:
        tree = optimised("show", "--format=json", path).stdout
        names = set(value_names(json.loads(tree))) if tree else set()
        if not names:
            continue
        text = optimised("show", path).stdout
        assert renamed(text, names) != text
        for route in ("--route=direct", "--route=coreml"):
            before, after = (
                sorted(
                    (found["rule"], found["severity"], found["line"])
                    for found in optimised.findings(version, route, *FLAGS)
                )
                for version in (text, renamed(text, names))
            )
            assert before == after, path
            compared += len(before)
    assert compared > 50
