"""The HTML page, in a real browser."""

import pytest
from classify.browser import OUTSIDE_REFERENCE, visit
from verify.programs import LOUD, NORM, verify

VISIT = """<script>{
const all = selector => [...document.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
const [figure] = all('figure'), [parting] = all('.parting');
figure.dispatchEvent(new PointerEvent('pointermove', {clientX: box(parting).left}));
const seen = {
  heading: all('h1')[0].innerText, findings: all('pre')[0].innerText,
  curves: all('.curve').map(curve => curve.points.length),
  above: all('svg').slice(0, 2).map(svg => [...svg.querySelectorAll('.past')]
    .filter(dot => box(dot).top < box(svg.querySelector('.bound')).top).length),
  caption: all('figcaption')[0].innerText,
};
document.body.dataset.seen = JSON.stringify(seen);
}</script>"""


@pytest.fixture
def page(optimised, tmp_path):
    return verify(optimised, tmp_path, NORM, {"x": LOUD}, "--format", "html").stdout


def test_the_page_refers_to_nothing_outside_itself(page):
    assert not OUTSIDE_REFERENCE.search(page)


@pytest.mark.heavy
def test_in_chromium(page, tmp_path):
    seen = visit(page, VISIT, tmp_path)
    assert seen["heading"].startswith("fail the numbers of model.mil do not survive")
    assert seen["findings"].startswith("error[numeric/overflow]")
    assert (seen["curves"], seen["above"]) == ([5, 5], [2, 2])
    assert seen["caption"] == "line 4: y_squares = pow(…) reaches 3.60e+5, and is not finite"
