"""The displays in a real browser, with no kernel and no network."""

from dataclasses import asdict
from types import SimpleNamespace

from playwright.sync_api import expect

from kgagents.core.files import asset
from kgagents.core.trace import Step, Usage
from kgagents.ui.displays import answer_html
from kgagents.ui.markup import trace_html

MARKUP = '</script><!--<script><img src=x onerror="document.title=1">'
QUERY = 'PREFIX : <https://example.org/>\nSELECT ?m { ?m :mass ?kg FILTER(?kg < 5) } # "light'
STEPS = [
    Step("input", "Question", "Which missions are light?"),
    Step("model", "Reply", usage=Usage(1900, 40), seconds=1.25),
    Step("tool", "execute", sparql=QUERY, error="Too slow."),
]


def draw(page, steps):
    viewer = asset("ui/elements.js") + asset("ui/viewer.js")
    script = f"steps => {{ {viewer}; draw(document.body.firstChild, steps) }}"
    page.evaluate(script, [asdict(step) for step in steps])


def test_viewer_works_by_keyboard(page):
    page.set_content(trace_html(STEPS))
    expect(page.locator(".kga-totals")).to_have_text(
        "3 steps · 1.3 s · 1 model call · 1,940 tokens · 1 error"
    )
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.locator(".kga-sparql").text_content() == QUERY
    expect(page.locator(".kga-word")).to_have_text(["PREFIX", "SELECT", "FILTER"])


def test_open_steps_stay_open_as_more_arrive(page):
    page.set_content("<div></div>")
    draw(page, STEPS[:2])
    page.get_by_text("Reply").click()
    draw(page, STEPS)
    expect(page.locator("details")).to_have_count(3)
    expect(page.locator("details[open] > summary")).to_be_focused()
    draw(page, STEPS[2:])  # another trace starts afresh
    expect(page.locator(".kga-title")).to_have_text(["execute"])


def test_an_answer_shows_markup_as_text_and_links_only_to_the_web(page):
    values = [MARKUP, "javascript:alert(1)", "https://example.org/a?b=1&c=2"]
    fields = {
        "sparql": QUERY,
        "rows": [(value,) for value in values],
        "_columns": {MARKUP: values},
        "reading": MARKUP,
        "text": MARKUP,
        "confidence": 0.9,
        "findings": [MARKUP],
    }
    other = SimpleNamespace(**fields)
    page.set_content(answer_html(SimpleNamespace(**fields, alternatives=[other], trace=STEPS)))
    expect(page.locator("td")).to_have_text(values * 2)
    assert {link.get_attribute("href") for link in page.locator("a").all()} == {values[2]}
    assert page.locator(".kga-sparql").first.text_content() == QUERY
    expect(page.locator(".kga-step")).to_have_count(3)
    expect(page.locator("img")).to_have_count(0)


def test_markup_in_a_step_stays_text(page):
    data = {
        "arguments": {MARKUP: [MARKUP]},
        "reasoning": MARKUP,
        "findings": [MARKUP],
        "table": {"columns": [MARKUP], "rows": [[MARKUP]]},
    }
    page.set_content(trace_html([Step("tool", MARKUP, MARKUP, MARKUP, data, error=MARKUP)]))
    page.get_by_role("button", name="Expand all").click()
    assert page.locator(".kga-body").text_content().count("</script>") == 9
    expect(page.locator("img")).to_have_count(0)
