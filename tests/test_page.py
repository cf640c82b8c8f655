"""The page of a real `kgagents serve`, in a browser, with two graphs, a federation and a model."""

import json
import re
import signal
from types import SimpleNamespace

import pytest
from browsing import answering, ask, button, exported, photograph
from playwright.sync_api import expect
from servers import mock_server, served
from services import service

from kgagents.core.files import demo_folder

TOKEN = "0123 sécret ✓"
SATURN = "Which missions visited Saturn?"
PROBES = """@prefix : <urn:probes:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Saturn a :Planet ; rdfs:label "Saturn" .
:Kronos a :Mission ; :target :Saturn ; :mass 10 .
:Rhea_Lander a :Mission ; :target :Saturn ; :mass 0 .
:Hyperion a :Mission ; :target :Saturn ; :mass 0 ."""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "probes.ttl").write_text(PROBES)
    heard = 200, {"Content-Type": "application/json"}, '{"text": "orbits Mars?"}'
    with service("vllm") as model, mock_server(lambda _: heard) as ears:
        settings = {
            "models": ["vllm:m"],
            "share": "shares",
            "max_request_mb": 0.1,
            "federations": {"shards": str(demo_folder() / "shards")},
            "speech_to_text": {"model": "ears", "model_endpoint": f"http://{ears.host}/v1"},
        }
        arguments = ["--set", f"server.token={TOKEN} "]
        config = model.settings | {"model": None, "brief": False}
        config["knowledge_graphs"] = [{"source": "probes.ttl"}]
        with served(folder, settings, *arguments, **config) as (url, process):
            yield SimpleNamespace(url=url, process=process, model=model, folder=folder)


def unlock(page, token=TOKEN):
    page.get_by_label("Token").fill(token)
    button(page, "Unlock").click()


@pytest.fixture
def main(page, server, request):
    page.goto(server.url)
    unlock(page, f" {TOKEN} ")
    yield page.locator("main")
    photograph(page, request.node.name)


def test_a_conversation_is_kept_and_shared(main, page, server):
    ask(main, SATURN).get_by_text("4 rows").wait_for()
    turn = ask(main, "Only those launched after 1990")
    expect(turn.locator("td")).to_have_text(["Cassini"])
    button(turn, "Cassini").click()
    expect(page.locator("dialog .kga-facts")).to_contain_text("Titan")
    photograph(page, "page_entity")
    button(page, "Close").click()
    button(main, "Share").click()
    expect(main.get_by_label("Link")).to_be_visible()
    first = main.get_by_label("Link").input_value()

    turn = ask(main, "Which rockets are from Japan?")
    turn.get_by_role("button", name="The missions whose rocket").click()
    expect(turn).to_contain_text("10 rows")
    expect(ask(main, "How many are there?").locator("td")).to_have_text("10")
    button(main, "Share").click()
    expect(main.get_by_label("Link")).to_be_visible()
    second = main.get_by_label("Link").input_value()

    page.goto(f"{server.url}/docs")
    page.goto(first)
    expect(main.locator(".kga-asked")).to_have_text([SATURN, "↳ Only those launched after 1990"])
    page.evaluate("link => { location = link }", second)
    expect(main.locator(".kga-turn").nth(2)).to_contain_text("10 rows")
    expect(main.locator(".kga-turn")).to_have_count(4)

    shares = (server.folder / "shares").rename(server.folder / "away")
    (server.folder / "shares").write_text("in the way")
    button(main, "Share").click()
    expect(main.get_by_role("alert")).to_contain_text("No link was made")
    expect(main.get_by_role("alert")).to_be_in_viewport()
    (server.folder / "shares").unlink()
    shares.rename(server.folder / "shares")


def test_tables_are_paged_and_exported(main):
    turn = ask(main, "List the missions")
    button(turn, "Last").click()
    expect(turn).to_contain_text("151–153 of 153 rows")
    assert exported(turn).count("https://") == 153

    main.get_by_label("Task").select_option("cea")
    main.get_by_label("Question").fill("probe\ttarget\n" + "Cassini\tSaturn\n" * 30 + "<b>\tMars")
    button(main, "Link").click()
    turn = main.locator(".kga-turn").nth(1)
    button(turn, "Last").click()
    expect(turn.locator("tr").last).to_have_text(re.compile(r"^31targetMarsMars\d+%$"))
    assert "31,target,Mars,https://example.org/space/id/Mars,Mars," in exported(turn)

    main.get_by_label("Task").select_option("entity-linking")
    main.get_by_label("Question").fill("🚀 Voyager 2 flew past <b>Neptune</b>.")
    button(main, "Link").click()
    expect(main.locator("mark")).to_have_text(["Voyager 2", "Neptune"])
    photograph(main, "page_linking")
    main.get_by_label("Question").evaluate("box => { box.value = 'word '.repeat(22000) }")
    button(main, "Link").click()
    expect(main.get_by_role("alert")).to_contain_text("0.105 MB, and this server takes 0.1 MB")


def test_graphs_tasks_and_prose(main):
    tasks = main.get_by_label("Task").locator("option")
    expect(tasks).to_have_count(5)
    ask(main, SATURN).get_by_text("4 rows").wait_for()
    main.get_by_label("probes").check()
    expect(main.get_by_label("missions", exact=True)).not_to_be_checked()
    turn = ask(main, "What is their average mass?")
    expect(turn.locator("td")).to_have_text("≈3.33333")
    expect(ask(main, "List the missions")).to_contain_text("Rhea Lander")  # it has no label

    main.get_by_label("missions", exact=True).check()
    main.get_by_label("Task").select_option("general-qa")
    ask(main, SATURN).get_by_text("4 rows").wait_for()
    turn = ask(main, "Only those launched after 1990")
    expect(turn).to_contain_text("Cassini [1]")
    assert "Earlier question" not in turn.text_content()

    main.get_by_label("shards").check()
    expect(tasks).to_have_text(["Answer with a query"])
    turn = ask(main, "Which missions visited a moon of Saturn?")
    expect(turn).to_contain_text(re.compile("From (missions, bodies|bodies, missions)"))


def test_a_model_answers_from_several_graphs_and_follows_up(main, server):
    model, heavy = server.model, "SELECT ?m { ?m <urn:probes:mass> 10 }"
    model.lines[:] = answering("SELECT ?m { ?m <urn:probes:mass> ?kg }", "probes")
    main.get_by_label("Who answers").select_option("vllm:m")
    main.get_by_label("probes").check()
    expect(main.locator("input:checked")).to_have_count(2)
    expect(ask(main, "Which probes have a mass?").locator("td")).to_have_count(3)
    model.lines[:] = answering(heavy, "probes")
    turn = ask(main, "Only the heavy one")
    button(turn, "Kronos").click()
    expect(main.locator("dialog .kga-facts")).to_contain_text("Saturn")
    assert "Earlier question: Which probes have a mass?" in json.dumps(model.served[-1])


def test_a_slow_model_is_seen_writing_and_typing_goes_on(main, server):
    server.model.lines[:] = ["<b>Saturn</b> was visited by both Voyagers and Cassini. " * 200]
    server.model.pause = 0.02
    turn = ask(main, "Why is Saturn so odd?", "vllm:m")
    line = re.compile(r"Writing, [\d,]{3,} characters: ….*<b>")
    expect(main.locator(".kga-live")).to_have_attribute("data-writing", line)
    button(main, "Stop").click()
    expect(turn).to_contain_text("Stopped.")
    server.model.pause = 0

    server.process.send_signal(signal.SIGSTOP)  # so that the page is still connecting
    try:
        turn = ask(main, SATURN, "")
        button(main, "Stop").click()
        expect(turn).to_contain_text("Stopped.")
        turn = ask(main, SATURN)
        main.get_by_label("Question").fill("Only those")
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(turn.locator("td")).to_have_count(4)
    expect(main.get_by_label("Question")).to_have_value("Only those")


def test_dictation(main):
    main.get_by_label("Question").fill("What")
    button(main, "Dictate").click()
    button(main, "Done speaking").click()
    expect(main.get_by_label("Question")).to_have_value("What orbits Mars?")


def test_a_wrong_or_changed_token_is_named_and_the_api_is_described(page, server):
    page.goto(server.url)
    unlock(page, "wrøng ✗")
    expect(page.get_by_role("alert")).to_have_text("That token is wrong.")
    unlock(page)
    ask(page, SATURN).get_by_text("4 rows").wait_for()
    page.evaluate("sessionStorage.setItem('token', 'what the server had before')")
    expect(ask(page, "How many are there?")).to_contain_text("token has changed")
    unlock(page)
    expect(page.get_by_label("Token")).to_be_hidden()
    page.get_by_label("Question").press("Enter")  # the question is back in its box
    expect(page.locator(".kga-turn").last.locator("td")).to_have_text("4")

    page.get_by_role("link", name="API").click()
    expect(page.locator("main")).to_contain_text("knowledge_graphs array required")
    photograph(page, "page_docs")
