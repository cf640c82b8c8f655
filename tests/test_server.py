"""A real `kgagents serve`: its routes, its limits, and its page in a browser."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest
from playwright.sync_api import expect
from servers import mock_server
from services import service
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from kgagents.core.files import demo_folder

TOKEN = {"Authorization": "Bearer hunter22"}
SATURN = {"input": "Which missions visited Saturn?", "knowledge_graphs": ["missions"]}
BY_MODEL = SATURN | {"model": "looper"}


@contextmanager
def served(folder, settings, **config):
    (folder / "config.json").write_text(json.dumps(config | {"server": settings}))
    command = [Path(sys.executable).with_name("kgagents"), "serve", demo_folder() / "missions.ttl"]
    command += ["--port", "0", "--config", folder / "config.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def model():
    """It transcribes, and as a chat model it searches for ever, once its gate is open."""
    gate = threading.Event()

    def reply(request):
        if "audio" in request.path:
            return 200, {"Content-Type": "application/json"}, '{"text": "What orbits Mars?"}'
        gate.wait(60)
        arguments = json.dumps({"kg": "missions", "query": f"probe {len(server.requests)}"})
        call = {"id": "a", "function": {"name": "search_entity", "arguments": arguments}}
        body = {"choices": [{"message": {"tool_calls": [call]}}]}
        return 200, {"Content-Type": "application/json"}, json.dumps(body)

    with mock_server(reply) as server:
        server.gate, server.base = gate, f"http://{server.host}/v1"
        yield server
        gate.set()


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    folder = tmp_path_factory.mktemp("server")
    settings = {
        "token": "hunter22",
        "models": ["looper"],
        "max_connections": 2,
        "share": "shares",
        "log_outputs": "outputs.jsonl",
        "log_file": "server.log",
        "datasets": {"https://example.org/space/": "missions"},
        "allowed_origins": ["https://friend.example"],
        "speech_to_text": {"model": "ears", "model_endpoint": model.base},
    }
    config = {"model_endpoint": model.base, "brief": False, "max_steps": 100_000}
    with (
        served(folder, settings, **config) as url,
        httpx2.Client(base_url=url, headers=TOKEN, timeout=60) as http,
    ):

        def live(**options):
            return connect(f"ws{url[4:]}/live", **{"additional_headers": TOKEN} | options)

        yield SimpleNamespace(url=url, http=http, live=live, folder=folder)


def until(holds):
    for _ in range(1200):
        if holds():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def is_idle(server, model):
    """A run that was not stopped would go on calling the model."""
    count = len(model.requests)
    answered = server.http.post("/run", json=SATURN).status_code == 200
    time.sleep(0.3)
    return answered and len(model.requests) == count


def events(socket, asked):
    socket.send(json.dumps(asked))
    while True:
        yield (event := json.loads(socket.recv(60)))
        if event.get("type", "output") == "output":
            return
        socket.send("{}")


@pytest.mark.parametrize(
    ("task", "given", "expected"),
    [
        ("sparql-qa", SATURN["input"], "Cassini"),
        ("cea", {"header": ["probe"], "data": [["Juno"]]}, "id/Juno"),
        ("entity-linking", {"data": "Cassini reached Saturn."}, "id/Saturn"),
        ("sparql-to-question", "SELECT ?m { ?m space:target id:Titan }", "Titan"),
    ],
)
def test_run_does_a_task_and_logs_it(server, task, given, expected):
    record = server.http.post("/run", json=SATURN | {"task": task, "input": given}).json()
    assert (record["task"], record["error"]) == (task, None)
    assert expected in json.dumps(record["output"])
    logged = (server.folder / "outputs.jsonl").read_text().splitlines()[-1]
    assert json.loads(logged)["output"] == record["output"]


def test_strangers_are_refused_and_no_secret_is_told(server):
    assert httpx2.get(f"{server.url}/config").status_code == 401
    assert (
        server.http.get("/config", headers={"Origin": "https://other.example"}).status_code == 403
    )
    friendly = server.http.get("/config", headers={"Origin": "https://friend.example"})
    assert friendly.headers["access-control-allow-origin"] == "https://friend.example"
    for options in ({"origin": "https://other.example"}, {"additional_headers": {}}):
        with pytest.raises(InvalidStatus), server.live(**options):
            pass
    assert server.http.post("/run", json=SATURN | {"input": "x" * 11 * 2**20}).status_code == 413
    log = (server.folder / "server.log").read_text()
    assert "/config" in log and "hunter" not in log + friendly.text


def test_text2sparql(server):
    asked = {"dataset": "https://example.org/space/", "question": SATURN["input"]}
    assert "Saturn" in server.http.get("/text2sparql", params=asked).json()["query"]
    assert server.http.get("/text2sparql", params=asked | {"dataset": "x"}).status_code == 404
    assert server.http.get("/text2sparql", params={"dataset": "missions"}).status_code == 422


def test_live_streams_follows_up_and_survives_bad_requests(server):
    with server.live() as socket:
        *steps, first = events(socket, SATURN)
        assert [step["type"] for step in steps[:2]] == ["input", "tool"]
        socket.send("{}")
        assert "no graph" in list(events(socket, SATURN | {"knowledge_graphs": ["x"]}))[-1]["error"]
        assert "error" in list(events(socket, "nonsense"))[-1]
        later = SATURN | {"input": "Only those launched after 1990", "past": first}
        assert list(events(socket, later))[-1]["output"]["size"] == 1


def test_cancelling_or_leaving_stops_a_run(server, model):
    model.gate.set()
    with server.live() as socket:
        assert "model" in (event["type"] for event in events(socket, BY_MODEL))
        socket.send('{"cancel": true}')
        assert json.loads(socket.recv(60)) == {"cancelled": True}
        until(lambda: is_idle(server, model))
    with server.live() as socket:
        assert "model" in (event["type"] for event in events(socket, BY_MODEL))
    until(lambda: is_idle(server, model))
    with pytest.raises(httpx2.TimeoutException):
        server.http.post("/run", json=BY_MODEL, timeout=0.5)
    until(lambda: is_idle(server, model))


def test_a_full_server_says_so(server, model):
    model.gate.clear()
    count = len(model.requests)
    for _ in range(2):
        with pytest.raises(httpx2.TimeoutException):
            server.http.post("/run", json=BY_MODEL, timeout=1)
    until(lambda: len(model.requests) == count + 2)
    assert server.http.post("/run", json=SATURN).status_code == 503
    with server.live() as socket, pytest.raises(ConnectionClosed, match="1013"):
        assert "busy" in list(events(socket, SATURN))[-1]["error"]
        socket.recv(60)
    model.gate.set()
    until(lambda: is_idle(server, model))


def test_limits_of_time_and_rate(tmp_path, model):
    model.gate.clear()
    settings = {"max_time": 0.5, "grace_time": 0, "max_idle_time": 0.2, "rate_limit": 1}
    with served(tmp_path, settings, model="looper", model_endpoint=model.base, brief=False) as url:
        statuses = [httpx2.post(f"{url}/run", json=SATURN, timeout=60).status_code for _ in "ab"]
        assert statuses == [504, 429]
        with connect(f"ws{url[4:]}/live") as socket, pytest.raises(ConnectionClosed, match="1013"):
            assert "idle" in socket.recv(60)
            socket.recv(60)
        assert httpx2.post(f"{url}/save", json={}).status_code == 404
    model.gate.set()


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", full_page=True)


def test_the_page(page, server, model):
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    page.goto(server.url)
    page.get_by_label("Token").fill("hunter22")
    press("Unlock")
    page.get_by_label("Input").fill(SATURN["input"])
    page.get_by_label("Input").press("Enter")
    expect(page.locator("td")).to_have_count(4)
    page.get_by_text("Best reading").click()
    expect(page.locator(".kga-body")).to_contain_text("SELECT")
    page.get_by_label("Input").fill("Only those launched after 1990")
    press("Follow up")
    expect(page.locator("article").last.locator("td")).to_have_text(["Cassini"])

    press("Share")
    expect(page.get_by_label("Link")).to_be_visible()
    photograph(page, "page_asking")
    page.goto(page.get_by_label("Link").input_value())
    page.reload()
    expect(page.locator("td")).to_have_text(["Cassini"])

    page.get_by_label("Task").select_option("cea")
    page.get_by_label("Input").fill("probe\ttarget\nCassini\tSaturn\n<b>\tMars\n")
    press("Link")
    expect(page.locator("table")).to_contain_text("id:Cassini")
    page.get_by_label("Task").select_option("entity-linking")
    page.get_by_label("Input").fill("🚀 Voyager 2 flew past <b>Neptune</b>.")
    press("Link")
    expect(page.locator("mark")).to_have_text(["Voyager 2", "Neptune"])
    photograph(page, "page_linking")

    page.get_by_label("Task").select_option("sparql-qa")
    press("Dictate")
    press("Done speaking")
    expect(page.get_by_label("Input")).to_have_value("What orbits Mars?")
    model.gate.clear()
    page.get_by_label("Who answers").select_option("looper")
    press("Ask")
    expect(page.locator(".kga-step").first).to_be_visible()
    press("Stop")
    expect(page.locator("article")).to_contain_text("Stopped.")
    model.gate.set()


def test_the_page_shows_a_slow_model_writing_and_can_stop_it(page, tmp_path):
    words = "<b>Saturn</b> was visited by Pioneer 11, both Voyagers and Cassini. " * 200
    with (
        service("vllm", words, words, pause=0.02) as slow,
        served(tmp_path, {}, **slow.settings) as url,
    ):
        with connect(f"ws{url[4:]}/live") as socket:
            asked = {"input": "Why is Saturn so odd?", "knowledge_graphs": ["missions"]}
            told = next(
                one for one in events(socket, asked | {"progress": True}) if "writing" in one
            )
        assert told["type"] == "writing" and told["writing"]["latest"] in words[:1000]
        page.goto(url)
        page.get_by_label("Input").fill(asked["input"])
        page.get_by_label("Input").press("Enter")
        line = re.compile(r"Writing, [\d,]{3,} characters: ….*<b>")
        expect(page.locator(".kga-live")).to_have_attribute("data-writing", line)
        photograph(page, "page_writing")
        page.get_by_role("button", name="Stop", exact=True).click()
        expect(page.locator("article")).to_contain_text("Stopped.")
