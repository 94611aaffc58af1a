"""The HTML page, in a real browser."""

import pytest
from ci.samples import BLOCKED, HOSTILE_NAME, INVALID, PASSING, function, program, relu, write
from classify.browser import OUTSIDE_REFERENCE, visit

FILES = {
    "k9.mil": program(function(*(relu(f"v{i}") for i in range(9)), relu("y"))),
    "k10.mil": program(function(relu("a"), relu("y"))),
    "wrong.mil": INVALID,
    HOSTILE_NAME: BLOCKED,
    "<img src=x onerror=document.title=1>.mil": PASSING,
}
K9, K10, WRONG, HOSTILE, IMAGE = FILES

# Appended to the page: uses it as a reader would, and leaves what it saw in the body.
VISIT = """<script>{
const all = selector => [...document.querySelectorAll(selector)];
const paths = () => all('.path').filter(c => c.checkVisibility()).map(c => c.innerText);
const click = element => (element.click(), paths());
const heading = title => all('th button').find(button => button.textContent === title);
const bar = tag => document.querySelector(`[data-tag="${tag}"]`);
const type = text => {
  all('input')[0].value = text;
  all('input')[0].dispatchEvent(new Event('input'));
  return paths();
};
const width = tag => bar(tag).querySelector('i').getBoundingClientRect().width;
const seen = {
  first: paths(), title: document.title, images: document.images.length,
  bars: Math.round(width('verdict:pass') / width('verdict:blocked')),
  byOps: click(heading('ops')), byOpsAgain: click(heading('ops')), byPath: click(heading('path')),
  blocked: click(bar('verdict:blocked')), orInvalid: click(bar('verdict:invalid')),
  andRelu: click(bar('ops:relu')), counter: all('output')[0].value,
};
all('[aria-pressed=true]').forEach(click);
seen.typed = type('SCATTER é');
const findings = all('tbody:not([hidden]) pre')[0];
seen.closed = !findings.checkVisibility();
click(findings.previousElementSibling);
seen.findings = findings.checkVisibility() && findings.innerText;
document.body.dataset.seen = JSON.stringify(seen);
}</script>"""


@pytest.fixture
def page(optimised, tmp_path):
    return optimised("classify", "--format", "html", *FILES, cwd=write(tmp_path, FILES)).stdout


def test_the_page_refers_to_nothing_outside_itself(page):
    assert not OUTSIDE_REFERENCE.search(page)


@pytest.mark.heavy
def test_in_chromium(page, tmp_path):
    seen = visit(page, VISIT, tmp_path)
    assert (seen["first"], seen["title"], seen["images"]) == (list(FILES), "milgate classify", 0)
    assert seen["bars"] == 3
    assert seen["byOps"][:2] == [K9, K10]
    assert seen["byOpsAgain"][-2:] == [K10, K9]
    assert seen["byPath"] == [IMAGE, HOSTILE, K9, K10, WRONG]
    assert (seen["blocked"], seen["orInvalid"]) == ([HOSTILE], [HOSTILE, WRONG])
    assert (seen["andRelu"], seen["counter"]) == ([WRONG], "1 of 5 rows")
    assert (seen["typed"], seen["closed"]) == ([HOSTILE], True)
    assert seen["findings"].startswith("error[ane/scatter]")
    assert f"--> {HOSTILE}:4:42" in seen["findings"]
