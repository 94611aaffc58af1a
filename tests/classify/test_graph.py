"""`show --format dot`."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from ci.samples import HOSTILE_NAME, TENSOR, function, program, relu, scatter, write

BRANCHING = program(
    function(
        "bool always = const()[val = bool(true)];",
        scatter("a"),
        f"{TENSOR} y = cond(pred = always)",
        f"{{ {relu('b', 'a')} }} -> (b) {{ {relu('c')} }} -> (c);",
    )
)


def graph(milgate, text, *flags):
    """Nodes by the name of their value, and edges between those names."""
    done = milgate("show", "--format", "dot", *flags, "-", stdin=text)
    assert done.returncode == 0, done.stderr
    nodes = dict(re.findall(r"^ +(f\w+) \[(.*)\];$", done.stdout, re.MULTILINE))
    names = {
        node: "output" if "shape=house" in text else re.search(r"(?:\\n|\")(\w+): ", text)[1]
        for node, text in nodes.items()
    }
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\w+) -> (\w+)", done.stdout)}
    return {names[node]: text for node, text in nodes.items()}, edges


def test_the_flow_without_small_constants(milgate):
    nodes, edges = graph(milgate, BRANCHING)
    assert set(nodes) == {"x", "a", "b", "c", "y", "output"}
    assert edges == {("x", "a"), ("a", "b"), ("x", "c"), ("b", "y"), ("c", "y"), ("y", "output")}


def test_findings_are_marked_as_the_route_has_them(milgate):
    direct, _ = graph(milgate, BRANCHING)
    assert 'error[ane/scatter]", color="red"' in direct["a"]
    assert "color" not in direct["b"]
    assert 'color="orange"' in graph(milgate, BRANCHING, "--route", "coreml")[0]["a"]
    assert "color" not in graph(milgate, BRANCHING, "--route", "none")[0]["a"]


def test_ops_past_the_cap_on_findings_are_marked_too(milgate):
    nodes, _ = graph(
        milgate, program(function(*(scatter(f"v{i}") for i in range(1100)), relu("y")))
    )
    assert sum("ane/scatter" in text for text in nodes.values()) == 1100


def test_undefined_names_have_no_edge(milgate):
    _, edges = graph(milgate, program(function(relu("a", "missing"))))
    assert edges == set()


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.heavy
def test_graphviz_draws_it(optimised, tmp_path):
    write(tmp_path, {HOSTILE_NAME: BRANCHING})
    text = optimised("show", "--format", "dot", HOSTILE_NAME, cwd=tmp_path).stdout
    done = subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, text=True, check=True)
    assert done.stderr == ""
    labels = [label.text for label in ElementTree.fromstring(done.stdout).findall(".//{*}text")]
    assert {f"{HOSTILE_NAME}: blocked (route: direct)", "error[ane/scatter]"} <= set(labels)
