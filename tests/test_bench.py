"""The runner as real processes, with a mock model on loopback that plays back the gold."""

import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import kgagents as kga
from kgagents.bench.runner import pacing

KEY = "sk-not-for-storage"
PROGRAMS = Path(sys.executable).parent
PATIENCE = 120
COUNT = 8


def gold(number):
    return f"SELECT ?name {{ <urn:shelf:{number}> <urn:holds> ?name }}"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, asked = self.server, body["messages"][1]["content"]
        number = int(re.search(r"shelf (\d+)", asked)[1])
        model.asked.append(number)
        model.keys.add(self.headers["Authorization"])
        if number in model.held:
            model.release.wait(PATIENCE)
        tools = [tool["function"] for tool in body["tools"]]
        if tools[0]["name"] == "pick":
            outputs = json.loads(asked)["outputs"]
            best = [int(n) for n, output in outputs.items() if output]
            name, arguments = "pick", {"explanation": "It answers.", "best": best}
        else:
            graph = tools[0]["parameters"]["properties"]["kg"]["enum"][0]
            name, arguments = "answer", {"kg": graph, "sparql": gold(number), "answer": "This."}
        call = {"id": "a", "function": {"name": name, "arguments": json.dumps(arguments)}}
        usage = {"prompt_tokens": 900, "completion_tokens": 100}
        reply = {"choices": [{"message": {"tool_calls": [call]}}], "usage": usage}
        broken = number in model.broken
        content = json.dumps({"error": f"No luck with {KEY}"} if broken else reply).encode()
        self.send_response(500 if broken else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.keys, server.held, server.broken = [], set(), set(), set()
        server.release = threading.Event()
        server.handle_error = lambda *_: None  # A killed client does not read its reply.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.release.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def project(tmp_path, model, monkeypatch):
    """The working folder, with shelves.nt, questions.jsonl and a config for the mock."""
    monkeypatch.chdir(tmp_path)
    numbers = range(COUNT)
    Path("shelves.nt").write_text(
        "".join(f'<urn:shelf:{n}> <urn:holds> "{n}" .\n' for n in numbers)
    )
    lines = [{"id": n, "question": f"What is on shelf {n}?", "sparql": gold(n)} for n in numbers]
    Path("questions.jsonl").write_text("\n".join(map(json.dumps, lines)))
    config = {
        "model": "vllm:mock",
        "model_endpoint": f"http://127.0.0.1:{model.server_port}/v1",
        "model_api_key": KEY,
        "num_retries": 0,
        "brief": False,
        "know_before_answer": False,
        "prices": {"vllm:mock": {"input": 1, "output": 11}},
    }
    Path("config.yaml").write_text(json.dumps(config))


@pytest.fixture
def start():
    """Start programs of this environment, and kill them when the test ends."""
    with ExitStack() as stack:

        def started(command, **options):
            program, *arguments = command.split()
            process = stack.enter_context(
                subprocess.Popen([PROGRAMS / program, *arguments], **options)
            )
            stack.callback(process.kill)
            return process

        yield started


def kgagents(command, stdin=None):
    arguments = [PROGRAMS / "kgagents", *command.split(), "--config", "config.yaml"]
    return subprocess.run(arguments, input=stdin, capture_output=True, text=True, timeout=PATIENCE)


def benchmark(out="run", **options):
    return kga.benchmark("shelves.nt", "questions.jsonl", out=out, config="config.yaml", **options)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_a_killed_run_repeats_only_the_questions_in_flight(model, start):
    model.held = {3, 5}
    command = "bench shelves.nt questions.jsonl --out run --concurrency 2"
    running = start(f"kgagents {command} --config config.yaml")
    until(lambda: model.held <= set(model.asked))
    with pytest.raises(kga.InputError, match="Another run is writing"):
        benchmark()
    running.kill()
    running.wait()
    assert kga.load_results("run").counts == {"correct": 4, "not run": 4}

    model.release.set()
    printed = json.loads(kgagents(f"{command} --json").stdout)
    assert printed["counts"] == {"correct": COUNT}
    assert printed["summary"]["cost"]["mean"] == 0.002
    assert Counter(model.asked) == Counter([*range(COUNT), 3, 5])

    refused = kgagents(f"{command} --set max_steps=7")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "max_steps was 100 and is now 7" in refused.stderr and "Traceback" not in refused.stderr


def test_failures_score_zero_hold_no_key_and_can_be_retried(model):
    model.broken = {1, 2}
    results = benchmark()
    assert results.summary.loc["f1", "mean"] == 0.75
    assert results.table["cause"].dropna().tolist() == ["model error"] * 2
    assert model.keys == {f"Bearer {KEY}"}
    assert not [path for path in Path("run").iterdir() if KEY in path.read_text()]

    model.broken = set()
    assert benchmark().counts == {"correct": 6, "failed": 2}
    assert benchmark(retry_failed=True).counts == {"correct": COUNT}
    assert model.asked == [*range(COUNT), 1, 2]


@pytest.mark.slow
def test_a_changed_graph_is_refused_and_can_be_rescored():
    benchmark(limit=2)
    Path("shelves.nt").write_text('<urn:shelf:0> <urn:holds> "new" .')
    with pytest.raises(kga.ConfigError, match="graphs.shelves.fingerprint was"):
        benchmark()
    assert "1 correct, 1 gold empty" in kgagents("rescore run shelves.nt --out again").stdout


def test_a_cost_budget_covers_every_sitting(model):
    for _ in range(2):
        results = benchmark(max_cost=0.005)
        assert results.counts == {"not run": 5, "correct": 3} and "max_cost" in results.stopped
    assert len(model.asked) == 3


def test_concurrent_questions_share_the_rate_limit(monkeypatch):
    turns, reserve = [], pacing.Throttle.reserve
    monkeypatch.setattr(pacing.Throttle.__init__, "__defaults__", (lambda: 0,))
    monkeypatch.setattr(pacing.Throttle, "reserve", lambda self: turns.append(reserve(self)) or 0)
    benchmark(concurrency=4, rate_limit=30)
    assert sorted(turns) == [2 * n for n in range(COUNT)]


def test_each_database_is_a_graph_of_its_own():
    Path("graphs").mkdir()
    for name in ("attic", "cellar", "unused"):
        Path(f"graphs/{name}.nt").write_text(f'<urn:shelf:1> <urn:holds> "{name}" .')
    questions = [
        {"question": "What is on shelf 1?", "db": name, "split": split, "answer": name}
        for name, split in [("attic", "dev"), ("absent", "train"), ("cellar", "dev")]
    ]
    options = {"out": "run", "config": "config.yaml", "select": {"split": "dev"}}
    results = kga.benchmark("graphs", questions, **options)
    assert results.counts == {"correct": 2} and list(results.graphs) == ["attic", "cellar"]


@pytest.mark.slow
def test_file_answers_a_pipe_and_resumes_a_file(model):
    piped = kgagents("file shelves.nt", '{"question": "On shelf 4?"}\n"On shelf 2?"\n')
    assert [json.loads(line)["rows"] for line in piped.stdout.splitlines()] == [[["4"]], [["2"]]]

    stopped = kgagents("file shelves.nt questions.jsonl --out out.jsonl --max-tokens 2000")
    assert stopped.returncode == 1 and "budget" in stopped.stderr
    kgagents("file shelves.nt questions.jsonl --out out.jsonl --concurrency 3").check_returncode()
    lines = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [line["rows"] for line in lines] == [[[str(n)]] for n in range(COUNT)]
    assert len(model.asked) == 2 + COUNT


@pytest.mark.slow
def test_tune_and_judge(model):
    model.broken = {0}
    benchmark("flaky", limit=2)
    model.broken = set()
    command = "tune shelves.nt questions.jsonl --out search --limit 2 --vary list_k=5,9 --json"
    trials = json.loads(kgagents(command).stdout)["trials"]
    assert [(trial["list_k"], trial["f1"]) for trial in trials] == [(5, 1), (9, 1)]

    best = trials[0]["trial"]
    table = json.loads(kgagents(f"judge flaky search/{best} --out verdicts.jsonl --json").stdout)
    assert [(row["run"], row["wins"], row["ties"]) for row in table] == [
        (best, 1, 1),
        ("flaky", 0, 1),
    ]


@pytest.mark.slow
def test_a_dask_cluster_survives_a_killed_worker(model, start):
    distributed = pytest.importorskip("distributed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Each serves its health pages at the dashboard's address, with or without a dashboard.
    local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    start(f"dask scheduler {local} --port 0 --scheduler-file cluster.json", **quiet)
    joining = f"dask worker {local} --scheduler-file cluster.json --nthreads 1 --no-nanny"
    workers = [start(joining, **quiet) for _ in range(2)]
    with distributed.Client(scheduler_file="cluster.json", set_as_default=False) as client:
        client.wait_for_workers(2, timeout=PATIENCE)
        address = client.scheduler.address

    model.held = {3, 4}
    command = f"kgagents bench shelves.nt questions.jsonl --out run --cluster {address}"
    running = start(f"{command} --config config.yaml --rate-limit 60000", stdout=subprocess.DEVNULL)
    until(lambda: model.held <= set(model.asked) or running.poll() is not None)
    workers[0].kill()
    workers[0].wait()
    model.release.set()
    assert running.wait(PATIENCE) == 0

    assert kga.load_results("run").counts == {"correct": COUNT}
    assert len(Path("run/results.jsonl").read_text().splitlines()) == COUNT
    assert list(Counter(model.asked) - Counter(range(COUNT))) in ([3], [4])
    columns = ["id", "status", "f1", "tokens"]
    assert benchmark("local").table[columns].equals(kga.load_results("run").table[columns])
