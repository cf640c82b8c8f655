"""Measure the server under load, and the explorer's search.

python tools/serving.py load            20 clients for a minute, on the demo graph
python tools/serving.py search GRAPH    names of the graph's entities, typed letter by letter
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import psutil

import kgagents as kga
from kgagents.core.files import demo_folder
from kgagents.explorer.session import Session
from kgagents.explorer.sources import source_of

CLIENTS, SECONDS = 20, 60


def megabytes(process: psutil.Process) -> int:
    return sum(one.memory_info().rss for one in [process, *process.children()]) // 2**20


def hammer(url: str, expected: dict[str, list], seconds: float) -> Counter[str]:
    def client(seed: int) -> Counter[str]:
        outcomes, end, draw = Counter[str](), time.monotonic() + seconds, random.Random(seed)
        with httpx2.Client(base_url=url, timeout=120) as http:
            while time.monotonic() < end:
                question = draw.choice(list(expected))
                reply = http.post(
                    "/run", json={"input": question, "knowledge_graphs": ["missions"]}
                )
                if reply.status_code == 200:
                    is_same = sorted(map(str, reply.json()["output"]["rows"])) == expected[question]
                    outcomes["right" if is_same else "wrong"] += 1
                else:
                    outcomes[str(reply.status_code)] += 1
                    time.sleep(0.1)
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as pool:
        return sum(pool.map(client, range(CLIENTS)), Counter())


def load() -> None:
    """An answer is right if it has the gold rows; the questions are those that get them alone."""
    graph, expected = kga.demo(), {}
    for line in map(json.loads, (demo_folder() / "questions.jsonl").read_text().splitlines()):
        rows = sorted(str(list(row)) for row in kga.ask(graph, line["question"], model=False).rows)
        if rows == sorted(map(str, line["answers"])):
            expected[line["question"]] = rows
    command = [Path(sys.executable).with_name("kgagents"), "serve", demo_folder() / "missions.ttl"]
    command += ["--port", "0", "--model", "", "--set", "server={rate_limit: 6000}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            url, process = server.stdout.readline().decode().strip(), psutil.Process(server.pid)
            hammer(url, expected, 10)
            print(f"After warming up: {megabytes(process)} MB")
            print(dict(hammer(url, expected, SECONDS)))
            time.sleep(3)
            print(f"After the load: {megabytes(process)} MB")
        finally:
            server.kill()


def search(source: str) -> None:
    graph = kga.open(source)
    session = Session(source_of(graph), "kg", [], print)
    session.search("warm")
    names = graph.query("SELECT DISTINCT ?name { ?thing rdfs:label ?name }").name.tolist()
    times = []
    for name in random.Random(0).sample(sorted(names), 50):
        for size in range(1, len(name) + 1):
            started = time.perf_counter()
            json.dumps(session.search(name[:size]))
            times.append(1000 * (time.perf_counter() - started))
    middle, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{len(times)} searches: median {middle:.0f} ms, 95th percentile {high:.0f} ms")


if __name__ == "__main__":
    {"load": load, "search": search}[sys.argv[1]](*sys.argv[2:])
