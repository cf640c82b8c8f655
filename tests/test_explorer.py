"""The explorer in a real JupyterLab, in a browser that reaches nothing else."""

import json
import os
import sys
import threading
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect
from servers import free_port, mock_server, running

MARKUP = "<img src=x onerror='throw 1'>"
SETUP = """
import kgagents as kga
kg = kga.open(["{demo}", "extra.ttl"], config=dict(model_endpoint="{url}", brief=False))
explorer = kga.explore(kg, models=["slow"])
explorer
"""
LAB = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--IdentityProvider.token=test"]
LAB += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
LAB += ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    from kgagents.core.files import demo_folder

    folder, port, release = tmp_path_factory.mktemp("lab"), free_port(), threading.Event()
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    (folder / "extra.ttl").write_text(f"<urn:odd> {label} {json.dumps('=Odd ' + MARKUP)} .")
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(folder / f".{name}") for name in homes}
    command = [Path(sys.executable).with_name("jupyter-lab"), f"--port={port}", *LAB]
    with (
        mock_server(lambda request: (release.wait(120), (500, {}, ""))[1]) as model,
        running(command, port, cwd=folder, env=environment),
        browser.new_context(viewport={"width": 1250, "height": 1100}) as context,
    ):
        setup = SETUP.format(demo=demo_folder() / "missions.ttl", url=model.url)
        cells = [setup.strip(), "print('rows:', len(explorer.answer.rows))"]
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, folder / "test.ipynb")
        page, faults = context.new_page(), []
        page.goto(f"http://127.0.0.1:{port}/doc/tree/test.ipynb?token=test")
        page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.isReady")
        page.on("pageerror", faults.append)
        run_cell(page, 0)
        yield page
        release.set()
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        assert faults == []


def run_cell(page, number):
    page.evaluate("n => { jupyterapp.shell.currentWidget.content.activeCellIndex = n }", number)
    page.evaluate("() => { jupyterapp.commands.execute('notebook:run-cell') }")


@pytest.fixture
def explorer(lab):
    yield lab.locator(".kga-explorer")
    if folder := os.environ.get("SCREENSHOTS"):
        name = os.environ["PYTEST_CURRENT_TEST"].split("::")[1].split()[0]
        lab.locator(".kga-explorer").screenshot(path=f"{folder}/{name}.png")


def button(place, name):
    return place.get_by_role("button", name=name, exact=True).locator("visible=true").last


def ask(explorer, question, model="", key="Enter"):
    explorer.get_by_role("tab", name="Ask").click()
    explorer.get_by_label("Who answers").select_option(model)
    explorer.get_by_label("Question").fill(question)
    explorer.get_by_label("Question").press(key)
    return explorer.locator(".kga-turn").last


def test_a_suggested_question_is_answered(explorer):
    explorer.get_by_label("Who answers").select_option("")
    explorer.get_by_role("button", name="Which").first.click()
    expect(explorer.locator(".kga-turn")).to_contain_text("Read as")


def test_asking_following_up_and_teaching(lab, explorer):
    turn = ask(explorer, "Which missions visited Saturn?")
    expect(turn.locator("td")).to_have_count(4)
    turn.get_by_text("Steps", exact=True).click()
    turn.get_by_text("Best reading").click()
    expect(turn.locator(".kga-body")).to_contain_text("SELECT")

    turn = ask(explorer, "Only those launched after 1990", key="Shift+Enter")
    expect(turn.locator("td")).to_have_text(["Cassini"])
    button(turn, "Confirm").click()
    expect(turn).to_contain_text("Confirmed")
    button(turn, "Copy code").click()
    expect(turn.locator(".kga-code")).to_contain_text(
        "kga.ask(kg, 'Which missions visited Saturn?'"
    )
    run_cell(lab, 1)
    expect(lab.get_by_text("rows: 1")).to_be_visible()


def test_the_kernel_is_free_during_a_run_that_can_be_stopped(lab, explorer):
    turn = ask(explorer, "Which missions visited Mars?", model="slow")
    expect(turn.locator(".kga-step").first).to_be_visible()
    explorer.get_by_label("Search the graph").fill("casini")
    expect(explorer.locator(".kga-item").first).to_contain_text("Cassini")
    button(explorer, "Stop").click()
    expect(turn.get_by_role("alert")).to_have_text("Stopped.")


def test_a_chart_where_one_suits(explorer):
    turn = ask(explorer, "How many missions did each agency launch?")
    expect(turn.locator(".kga-bars")).to_contain_text("NASA")


def test_search_by_keyboard_and_an_entitys_neighbourhood(explorer):
    search = explorer.get_by_label("Search the graph")
    search.fill("voyger 2")
    expect(explorer.locator(".kga-item").first).to_contain_text("Voyager 2")
    search.press("ArrowDown")
    explorer.page.keyboard.press("Enter")
    expect(explorer.locator(".kga-heading")).to_have_text("Voyager 2")
    button(explorer.locator(".kga-facts"), "Neptune").click()
    expect(explorer.locator(".kga-heading")).to_have_text("Neptune")
    explorer.locator(".kga-neighbours g", has_text="Voyager 2").press("Enter")
    expect(explorer.locator(".kga-neighbours")).to_contain_text("NASA")


def test_a_class_shows_its_shape_in_the_dark_theme(lab, explorer):
    lab.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(explorer).to_have_css("background-color", "rgb(17, 17, 17)")
    explorer.get_by_label("Search the graph").fill("")
    explorer.locator(".kga-item", has_text="rocket").filter(has_text="39").click()
    expect(explorer.locator(".kga-shape")).to_contain_text("first flight year")


def test_the_overview_has_the_diagram(explorer):
    button(explorer, "Overview").click()
    expect(explorer.locator(".kga-diagram")).to_be_visible()


def test_sparql_with_findings_pages_and_export(lab, explorer):
    def run(sparql):
        explorer.get_by_role("textbox", name="SPARQL").fill(sparql)
        explorer.get_by_role("textbox", name="SPARQL").press("Control+Enter")

    explorer.get_by_role("tab", name="SPARQL").click()
    pane = explorer.get_by_role("tabpanel", name="SPARQL")
    run("SELECT * { ?mission space:targt ?body }")
    expect(pane.locator(".kga-findings")).to_contain_text("space:target")

    run("SELECT ?name { <urn:odd> ?p ?name }")
    expect(pane.locator("td")).to_have_text(f"=Odd {MARKUP}")
    with lab.expect_download() as download:
        button(pane, "Export CSV").click()
    assert "\n'=Odd" in Path(download.value.path()).read_text()

    run("SELECT ?s ?o ?b { ?s space:target ?o . ?b ?p ?c } LIMIT 100000")
    button(pane, "Last").click()
    expect(pane).to_contain_text("99,991–100,000 of 100,000 rows")
