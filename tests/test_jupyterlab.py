"""The widgets in a real JupyterLab: their keys, a free kernel, and what a saved notebook keeps."""

import os
import sys
import threading
import time
from pathlib import Path

import nbformat
import pytest
from browsing import ask, button, photograph
from playwright.sync_api import expect
from servers import free_port, mock_server, running

from kgagents.core.files import demo_folder

EXPLORING = """import kgagents as kga
kg = kga.open("{demo}/missions.ttl", config=dict(model_endpoint="{url}", brief=False))
explorer = kga.explore(kg, models=["slow"])
explorer"""
MAPPING = 'kga.map_tables("{demo}/tables/rockets.csv", "{demo}/ontology.ttl", out="runs")'
LAB = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=test"]
LAB += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
LAB += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(browser, folder):
    port, release = free_port(), threading.Event()
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / f".{name}") for name in homes}
    command = [Path(sys.executable).with_name("jupyter-lab"), f"--port={port}", *LAB]
    with (
        mock_server(lambda request: (release.wait(120), (500, {}, ""))[1]) as model,
        running(command, port, cwd=folder, env=environment),
        browser.new_context(viewport={"width": 1250, "height": 2600}) as context,
    ):
        cells = [EXPLORING, "print('rows:', len(explorer.answer.rows))", MAPPING, "kg"]
        cells = [cell.format(demo=demo_folder(), url=model.url) for cell in cells]
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, folder / "test.ipynb")
        page, faults = context.new_page(), []
        page.goto(f"http://127.0.0.1:{port}/doc/tree/test.ipynb?token=test")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.isReady")
        page.on("pageerror", lambda fault: faults.append(fault))
        run_cell(page, 0)
        yield page
        release.set()
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
        assert [fault for fault in faults if "blob:" in fault.stack] == []  # a widget's script


def run_cell(page, number):
    page.evaluate("n => { jupyterapp.shell.currentWidget.content.activeCellIndex = n }", number)
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell') }")


@pytest.mark.slow
def test_the_kernel_is_free_during_a_run_that_can_be_stopped(lab):
    explorer = lab.locator(".kga-explorer")
    turn = ask(explorer, "Which missions visited Mars?", "slow")
    expect(turn.locator(".kga-step").first).to_be_visible()
    explorer.get_by_label("Search the graph").fill("casini")
    expect(explorer.locator(".kga-item").first).to_contain_text("Cassini")
    button(explorer, "Stop").click()
    expect(turn.get_by_role("alert")).to_have_text("Stopped.")

    turn = ask(explorer, "Which missions visited Saturn?", "")
    expect(turn.locator("td")).to_have_count(4)
    turn.get_by_text("Steps", exact=True).press("Enter")
    turn.locator("summary", has_text="Best reading").press("Enter")
    expect(turn.locator(".kga-body")).to_contain_text("SELECT")
    run_cell(lab, 1)
    expect(lab.get_by_text("rows: 4")).to_be_visible()
    lab.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(explorer).to_have_css("background-color", "rgb(17, 17, 17)")


def saved_with(lab, folder, place, text):
    for _ in range(100):
        place.press("Control+s")
        time.sleep(0.3)
        if text in (folder / "test.ipynb").read_text("utf-8"):
            return
    pytest.fail(f"{text} was never saved.")


@pytest.mark.slow
def test_a_saved_notebook_shows_what_was_on_screen(lab, folder):
    explorer = lab.locator(".kga-explorer")
    ask(explorer, "How many missions did each agency launch?", "")
    saved_with(lab, folder, explorer.get_by_label("Question"), "Soviet space program")
    run_cell(lab, 2)
    lab.get_by_label("Term for rockets.height_m").select_option(label="leave out")
    button(lab, "Pin and run again").click()
    saved_with(lab, folder, button(lab, "Undo the last change"), "Pinned.")
    run_cell(lab, 3)
    summary = lab.locator(".jp-Cell").last.locator("summary").first
    saved_with(lab, folder, summary, "with their direct instances")
    expect(lab.get_by_text("saved copy").locator("visible=true")).to_have_count(0)
    photograph(lab, "lab_running")

    stranger = nbformat.read(folder / "test.ipynb", 4)
    stranger.cells[1].source += "  # changed elsewhere, so not trusted"
    nbformat.write(stranger, folder / "untrusted.ipynb")
    lab.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    for name, picture in [("test", "svg.kga-diagram"), ("untrusted", "img.kga-undrawn")]:
        lab.evaluate("jupyterapp.shell.currentWidget.dispose()")
        opening = {"path": f"{name}.ipynb", "kernelPreference": {"shouldStart": name == "test"}}
        lab.evaluate("how => { jupyterapp.commands.execute('docmanager:open', how) }", opening)
        notebook = lab.locator(".jp-Notebook")
        for text in ("Cassini", "Soviet space program", "Pinned."):
            expect(notebook.get_by_text(text).locator("visible=true").first).to_be_visible()
        if name == "test":
            expect(notebook.get_by_text("model not found")).to_have_count(2)
        expect(notebook.locator(picture).first).to_be_visible()
        photograph(lab, f"lab_{name}")
        assert "model not found" not in notebook.inner_text()
        assert "https://example.org/space/ontology#Mission" not in notebook.inner_text()
