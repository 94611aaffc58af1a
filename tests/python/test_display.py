"""What a notebook shows."""

import xml.etree.ElementTree as tree

import milgate
import numpy as np
import pytest
from milgate.numerics import verify

ROW = "tensor<fp16, [1, 64, 64, 64]>"
PATH = '<img src="x" onerror="alert(1)">&$a$.mil'


def program(*calls):
    """Each call takes the result of the one before as `x`."""
    body = "".join(
        f"{ROW} v{i + 1} = {call.replace('(', f'(x = v{i}', 1)};\n" for i, call in enumerate(calls)
    )
    return f"program(1.3) {{\nfunc main<ios18>({ROW} v0) {{\n{body}}} -> (v{len(calls)});\n}}\n"


CUMSUM = "cumsum(, axis = int32(3), exclusive = bool(false), reverse = bool(false))"
HEAVY = "softmax(, axis = int32(1))"


def shown(thing):
    """The display's text. It must be one well-formed element, which styles only itself."""
    root = tree.fromstring(thing._repr_html_())
    tags = {"div", "span", "b", "ul", "li", "table", "tr", "th", "td", "details", "summary", "pre"}
    for element in root.iter():
        assert element.tag in tags
        assert set(element.attrib) <= {"style", "title", "class"}
    for report in root.findall("details"):
        root.remove(report)
    return "".join(root.itertext())


def test_a_result_has_its_verdict_and_findings():
    result = milgate.check_text(program("sinh()", "sinh()", "relu()"), PATH, target="m1")
    text = shown(result)
    assert text.startswith(f"blocked {PATH}2 errors")
    assert text.count(result.errors[0].message.replace("`", "")) == 1
    assert "line 3 in main, and 1 more" in text
    assert repr(result) == f"<Result {PATH!r}: blocked, 2 errors, 0 warnings>"


def test_a_pass_says_what_it_rests_on_and_is_not_shown_as_one_if_it_is_not_ok():
    text = program("sinh()")
    assert "1 finding silenced" in shown(milgate.check_text(text, target="m1", ignore="ane/"))
    strict = milgate.check_text(text, target="m1", route="coreml", strict=True)
    assert strict.verdict == "pass"
    assert shown(strict).startswith("fail")


def test_text_from_the_program_is_escaped():
    result = milgate.check_text(program('gelu(, mode = string("`</div><b>`"))'))
    assert "</div><b>" in shown(result)


def test_a_plan_has_its_share_and_obstacles():
    result = milgate.plan(milgate.parse(program(*[HEAVY] * 40, CUMSUM), PATH), target="m1")
    (plan,) = result.plans
    for text in shown(result), shown(plan):
        assert f"{plan.eligible_percent:.1f}% of the work is eligible" in text
        assert "cumsum1no" in text
    assert str(plan) in repr(result)
    assert shown(milgate.plan("absent.mlpackage")).startswith("unreadable")


@pytest.mark.parametrize(("x", "verdict", "error"), [(2, "pass", "0%"), (300, "fail", "infinite")])
def test_a_verification_has_its_errors(x, verdict, error):
    source = milgate.parse(program("square()"), PATH)
    found = verify(source, {"v0": np.full((1, 64, 64, 64), x)}, target="m1")
    assert shown(found).startswith(f"{verdict} {PATH}largest error {error}, tolerance 2%")
    assert all(each.rule in shown(found) for each in found.diagnostics)
    assert repr(found).endswith(f"{verdict}, largest error {error}, tolerance 2%>")
    assert str(found) == found.render()


def test_a_mending_has_its_before_and_after():
    mending = milgate.fix(milgate.parse(program("sinh()", "sinh()"), PATH), target="m1", run=False)
    assert shown(mending).startswith(f"pass {PATH}2 findings fixed, 0 left")
    assert "Fixed2 ane/op" in shown(mending)
    assert "eligible share 0.0% → 100%" in repr(mending)


def test_ports_are_a_table():
    ports = milgate.parse(program("relu()")).ports()
    assert "inputv0array fp16 [1, 64, 64, 64]" in shown(ports)


def test_the_size_is_bounded():
    text = program(*[*[HEAVY] * 8, CUMSUM] * 300).replace("64, 64]", "1024, 1024]")
    source = milgate.parse(text, "k" * 100_000)
    planned = milgate.plan(source, target="m1,m2,m3,m4,m5,a14,a15,a16")
    assert len(planned.plans[0].segments) > 100
    assert "more segments" in shown(planned)
    for result in source.check(target="m1"), planned:
        assert len(result._repr_html_()) < 100_000
