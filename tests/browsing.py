"""What the tests in a browser share: a widget without Jupyter, and a user's moves."""

import json
import os
import queue
import tempfile
from pathlib import Path

MOUNT = """async ([script, style, state]) => {
  const listeners = [];
  const model = {
    get: (name) => state[name],
    on: (event, listener) => listeners.push([event, listener]),
    send: (message) => window.toKernel(JSON.stringify(message)),
  };
  document.head.appendChild(document.createElement("style")).textContent = style;
  const module = await import(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  module.default.render({ model, el: document.getElementById("widget") });
  (async () => {
    for (;;) {
      for (const [event, value] of JSON.parse(await window.fromKernel())) {
        if (event.startsWith("change:")) state[event.slice(7)] = value;
        for (const [wanted, listener] of listeners) if (wanted === event) listener(value);
      }
      await new Promise((resume) => setTimeout(resume, 30));
    }
  })().catch(() => {}); // the page has closed
}"""


def mount(page, widget):
    """Show a widget in a bare page, with this process as its kernel."""
    events, state = queue.Queue(), widget.get_state()
    widget.send = lambda message: events.put(["msg:custom", message])
    widget.observe(lambda change: events.put([f"change:{change.name}", change.new]), list(state))
    page.expose_function("toKernel", lambda text: widget._handle_custom_msg(json.loads(text), []))
    page.expose_function(
        "fromKernel", lambda: json.dumps([events.get() for _ in range(events.qsize())])
    )
    page.set_content("<div id='widget'></div>")
    page.evaluate(MOUNT, [state["_esm"], state.get("_css", ""), state])
    return page.locator("#widget")


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).locator("visible=true").last


def ask(place, question, model=None):
    """Type a question and press Enter. Return its turn."""
    turns = place.locator(".kga-turns > .kga-turn")
    if model is not None:
        place.get_by_label("Who answers").select_option(model)
    place.get_by_label("Question").fill(question)
    before = turns.count()
    place.get_by_label("Question").press("Enter")
    return turns.nth(before)


def exported(place):
    """Press Export CSV, and return the text of the file."""
    if os.environ.get("FIREFOX"):  # it tells Playwright of no download
        file = Path(tempfile.gettempdir(), "Downloads", "result.csv")
        file.unlink(missing_ok=True)
        button(place, "Export CSV").click()
        for _ in range(600):
            if not (file.exists() and file.stat().st_size):
                place.page.wait_for_timeout(100)
        return file.read_text("utf-8-sig")
    with place.page.expect_download() as download:
        button(place, "Export CSV").click()
    return Path(download.value.path()).read_text("utf-8-sig")


def photograph(place, name):
    if folder := os.environ.get("SCREENSHOTS"):
        place.screenshot(path=f"{folder}/{name}.png")


def answering(sparql, kg="missions", text="Here they are."):
    """Return the lines in which a mock model answers, and insists if it is doubted."""
    return [[("answer", {"kg": kg, "sparql": sparql, "answer": text})]] * 3
