"""A real `kgagents serve`: its routes and its limits."""

import json
import shutil
import threading
import time
from pathlib import Path
from socket import create_connection
from types import SimpleNamespace

import httpx2
import pytest
from servers import mock_server, served
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

TOKEN = {"Authorization": "Bearer hunter22"}
SATURN = {"input": "Which missions visited Saturn?", "knowledge_graphs": ["missions"]}
BY_MODEL = SATURN | {"model": "looper"}


@pytest.fixture(scope="module")
def model():
    """It searches for ever, once its gate is open."""
    gate = threading.Event()

    def reply(request):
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
    }
    config = {"model_endpoint": model.base, "brief": False, "max_steps": 100_000}
    with (
        served(folder, settings, **config) as (url, _),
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
    config = {"model": "looper", "model_endpoint": model.base, "brief": False}
    with served(tmp_path, settings, **config) as (url, _):
        statuses = [httpx2.post(f"{url}/run", json=SATURN, timeout=60).status_code for _ in "ab"]
        assert statuses == [504, 429]
        with connect(f"ws{url[4:]}/live") as socket, pytest.raises(ConnectionClosed, match="1013"):
            assert "idle" in socket.recv(60)
            socket.recv(60)
        with create_connection(("127.0.0.1", int(url.rpartition(":")[2])), 60) as stalled:
            stalled.sendall(b"POST /run HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
            assert stalled.makefile("rb").read().startswith(b"HTTP/1.1 408")  # and it is closed
        assert httpx2.post(f"{url}/save", json={}).status_code == 404
    model.gate.set()


def test_what_is_not_proper_json_is_refused(server):
    headers = {"Content-Type": "application/json"}
    for given, cause in [("NaN", "NaN"), ('{"data": [[NaN]]}', "NaN"), ('"\\ud83d"', "surrogate")]:
        body = f'{{"input": {given}, "knowledge_graphs": ["missions"]}}'
        reply = server.http.post("/run", content=body, headers=headers)
        assert reply.status_code == 422 and cause in reply.text
        with server.live() as socket:
            socket.send(body)
            assert cause in json.loads(socket.recv(60))["error"]


def test_a_share_of_the_first_release_is_drawn(server):
    stored = next((Path(__file__).parent / "stored/0.1.0/served/shares").glob("*.json"))
    (server.folder / "shares").mkdir(exist_ok=True)
    shutil.copy(stored, server.folder / "shares")
    (turn,) = server.http.get(f"/load/{stored.stem}").json()["turns"]
    rows = turn["view"]["readings"][0]["result"]["page"]["rows"]
    assert rows == [[{"text": "Phobos"}], [{"text": "Deimos"}]] and turn["steps"]
