"""The explorer in a real browser, on a file, an endpoint and a federation, and with a model."""

import json
import re
from pathlib import Path

import nbformat
import pyoxigraph
import pytest
from browsing import answering, ask, button, exported, mount, photograph
from playwright.sync_api import expect
from servers import mock_server
from services import service

import kgagents as kga
from kgagents.core.files import demo_folder

MARKUP = "<img src=x onerror='throw 1'>"
EXTRA = f"""
@prefix : <urn:extra:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:odd rdfs:label {json.dumps("=Odd " + MARKUP)} .
:ada rdfs:label "Ada Quill" ; :knows :bo ; :admires :bo ; :story "{"long " * 200}ending" ;
  :home [ :town "Bath" ; :spot [ :floor 7 ] ] .
:bo rdfs:label "Bo" .
"""
TOUR = Path(__file__).parents[1] / "nbs/tutorials/01_tour.ipynb"
FLYBYS = "SELECT ?m { ?m a space:Flyby ; space:target id:Saturn }"


@pytest.fixture(scope="module")
def model():
    with service("vllm") as mock:
        yield mock


@pytest.fixture(scope="module")
def kg(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("explorer")
    (folder / "extra.ttl").write_text(EXTRA)
    config = model.settings | {"model": None, "brief": False}
    files = [demo_folder() / "missions.ttl", folder / "extra.ttl"]
    return kga.open(files, name="missions", examples_file=f"{folder}/taught.json", config=config)


@pytest.fixture
def explorer(page, kg, request):
    shown = mount(page, widget := kga.explore(kg, models="vllm:m"))
    shown.get_by_label("Who answers").select_option("")
    shown.widget = widget
    yield shown
    photograph(shown, request.node.name)


def run(explorer, sparql):
    explorer.get_by_role("tab", name="SPARQL").click()
    explorer.get_by_role("textbox", name="SPARQL").fill(sparql)
    explorer.get_by_role("textbox", name="SPARQL").press("Control+Enter")
    return explorer.get_by_role("tabpanel", name="SPARQL")


def test_readings_are_picked_confirmed_and_taken_back(explorer, kg):
    ask(explorer, "Which rockets are from Japan?").get_by_text("3 rows").wait_for()
    turn = ask(explorer, "How tall are they?")
    expect(turn).to_contain_text("↳ How tall are they?Read as The height of the rockets")
    turn.get_by_role("button", name="each with its height").click()
    expect(turn).to_contain_text("Read as The rockets whose")  # drawing it moves the buttons
    button(turn, "Confirm").click()
    expect(turn).to_contain_text("Confirmed ✓")

    def again():
        return kga.ask(kg, "Which rockets are from Japan?").follow_up("How tall are they?")

    assert again().sparql == explorer.widget.answer.sparql and len(again().rows[0]) == 2
    button(turn, "Undo").click()
    expect(button(turn, "Confirm")).to_be_visible()
    assert len(again().rows[0]) == 1
    turn.locator(".kga-other", has_text="first answer").get_by_role("button").click()
    expect(turn).to_contain_text("Read as The height of the rockets")
    button(turn, "Copy code").click()
    expect(turn.locator(".kga-code")).to_contain_text("answer.follow_up('How tall are they?')")


def test_a_conversation_goes_on_with_another_model(explorer, model):
    ask(explorer, "Which missions visited Jupiter?").get_by_text("11 rows").wait_for()
    model.lines[:] = answering(FLYBYS)
    turn = ask(explorer, "And the flybys of Saturn?", "vllm:m")
    expect(turn.locator("td")).to_have_count(3)
    assert "Earlier question: Which missions visited Jupiter?" in json.dumps(model.served[-1])
    model.lines[:] = answering(FLYBYS, text="The same.")
    expect(ask(explorer, "Are you sure?")).to_contain_text("The same.")
    assert "tool_calls" in json.dumps(model.served[-1]["messages"])  # it holds its own turns

    turn = ask(explorer, "Only those launched after 1975", "")
    expect(turn.locator("td")).to_have_text([re.compile("Voyager")] * 2)
    assert not model.refused


def test_charts_keep_their_figures(explorer):
    explorer.get_by_role("button", name="Which").first.click()  # a suggestion
    expect(explorer.locator(".kga-turn")).to_contain_text("Read as")
    turn = ask(explorer, "How many missions did each agency launch?")
    expect(turn.locator(".kga-bars")).to_contain_text("NASA 82")
    photograph(explorer, "chart")
    values = '("a" 19999999) ("b" 9007199254740993) ("c" 1428.571428571428571428) ("d" 0.00012)'
    pane = run(explorer, f"SELECT ?key ?n {{ VALUES (?key ?n) {{ {values} }} }}")
    expect(pane.locator(".kga-bars")).to_have_text(
        "b 9,007,199,254,740,993a 19,999,999c ≈1428.57d 0.00012"
    )


def test_an_entitys_page_hides_nothing(explorer):
    search, heading = explorer.get_by_label("Search the graph"), explorer.locator(".kga-heading")
    search.fill("ada quil")
    expect(explorer.locator(".kga-item").first).to_contain_text("Ada Quill")
    search.press("ArrowDown")
    explorer.page.keyboard.press("Enter")
    expect(explorer.locator(".kga-edge title")).to_have_text(["admires", "knows", "home"])
    expect(explorer.locator(".kga-facts")).not_to_contain_text("ending")
    button(explorer, "Show all 1,006 characters").click()
    expect(explorer.locator(".kga-facts")).to_contain_text("ending")
    photograph(explorer, "entity")
    for name, value in [("home", "Bath"), ("spot", "7")]:
        explorer.locator(".kga-facts tr", has_text=name).first.get_by_role("button").click()
        expect(explorer.locator(".kga-facts")).to_contain_text(value)

    search.fill("mars")
    explorer.locator(".kga-item[title=Mars]").first.click()
    expect(heading).to_have_text("Mars")
    left = explorer.get_by_text("Not drawn").first
    count = int(re.search(r"\d+", left.text_content())[0])
    button(explorer, "Draw more").click()
    expect(left).to_contain_text(f"Not drawn: {count - 12} more neighbours of Mars.")
    explorer.locator(".kga-neighbours g", has_text="Sun").press("Enter")
    expect(explorer.get_by_text("neighbours of Sun")).to_be_visible()


def test_classes_and_the_overview(explorer):
    explorer.locator(".kga-item", has_text="rocket").filter(has_text="39").click()
    expect(explorer.locator(".kga-shape")).to_contain_text("first flight year")
    button(explorer, "Overview").click()
    expect(explorer.locator(".kga-diagram")).to_be_visible()
    expect(explorer.locator("img")).to_be_hidden()


def test_sparql_with_findings_pages_and_export(explorer):
    pane = run(explorer, "SELECT * { ?mission space:targt ?body }")
    expect(pane.locator(".kga-findings")).to_contain_text("space:target")
    run(explorer, "SELECT ?name { <urn:extra:odd> ?p ?name }")
    expect(pane.locator("td")).to_have_text(f"=Odd {MARKUP}")
    assert "\n'=Odd" in exported(pane)
    run(explorer, "SELECT ?s ?o ?b { ?s space:target ?o . ?b ?p ?c } LIMIT 20000")
    button(pane, "Last").click()
    expect(pane).to_contain_text("19,991–20,000 of 20,000 rows")


def test_on_a_federation(page):
    with kga.federate() as federation:
        explorer = mount(page, kga.explore(federation))
        turn = ask(explorer, "Which missions visited a moon of Saturn?")
        expect(turn).to_contain_text(re.compile("From (missions, bodies|bodies, missions)"))
        turn = ask(explorer, "Only those launched before 1980")
        expect(turn.locator("td")).to_have_text(["Voyager 1"])
        button(turn, "Voyager 1").click()
        button(explorer.locator(".kga-facts"), "Titan").click()
        expect(explorer.locator(".kga-facts")).to_contain_text("Saturn")  # another member's


def test_on_an_endpoint(page):
    store = pyoxigraph.Store()
    store.load(EXTRA, pyoxigraph.RdfFormat.TURTLE)

    def reply(request):
        found = store.query(request.fields["query"][0])
        return 200, {}, found.serialize(format=pyoxigraph.QueryResultsFormat.JSON).decode()

    with mock_server(reply) as endpoint:
        explorer = mount(page, kga.explore(kga.open(endpoint.url)))
        button(ask(explorer, "Who admires Bo?"), "Ada Quill").click()
        explorer.locator(".kga-facts tr", has_text="home").get_by_role("button").click()
        expect(explorer.locator(".kga-facts")).to_contain_text("Bath")


def test_the_tour_runs_whatever_was_confirmed(kg, monkeypatch):
    def toured():
        space = {}
        for cell in nbformat.read(TOUR, 4).cells:
            exec(cell.source * (cell.cell_type == "code"), space)
        return space

    monkeypatch.setattr(kga, "demo", lambda: kg)
    shown = toured()
    assert list(shown["later"].table.iloc[:, 0]) == ["Cassini"] and not shown["unknown"].sparql
    for answer in (shown["answer"], shown["later"]):
        answer.alternatives[-1].confirm()
    nothing = "SELECT ?x { ?x a <urn:nothing> }"
    others = ["How many missions did ESA launch?", "Who composed the Goldberg Variations?"]
    kga.teach(kg, [(question, nothing) for question in others])
    assert toured()["answer"].rows != shown["answer"].rows
    kga.forget(kg)
