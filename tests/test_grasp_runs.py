"""GRASP's recorded runs, which lie beside the repository in ../shared/data."""

import json
import os
import re
from functools import cache
from pathlib import Path

import pytest

import kgagents as kga
from kgagents.knowledge.graph import opened_of
from kgagents.scoring.metrics import assignment_f1
from kgagents.ui.markup import trace_html

DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
RUNS = DATA / "grasp-runs"
if not RUNS.is_dir():
    pytest.skip(f"The recorded runs are not in {RUNS}.", allow_module_level=True)

# The README's table: folder, run, scored, mean F1, how many score 1, how many score 0.
TABLE = re.findall(
    r"^\| `(\S+)` \| `(\S+)` \| (\d+) \| ([\d.]+) \| (\d+) \| (\d+) \|",
    (RUNS / "README.md").read_text(encoding="utf-8"),
    re.MULTILINE,
)
PUBLISHED = {RUNS / row[0] / "outputs" / f"{row[1]}.jsonl": row[2:] for row in TABLE}
load = cache(kga.load_results)
every_run = pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)


def test_all_four_runs_are_covered():
    assert sorted(PUBLISHED) == sorted(RUNS.glob("*/*/outputs/*.jsonl")) and len(PUBLISHED) == 4


@every_run
def test_means_are_the_published_ones(path):
    results = load(path)
    scores = results.table["assignment_f1_as_grasp"].dropna()
    mean = results.summary.loc["assignment_f1_as_grasp", "mean"]
    found = (len(scores), f"{mean:.4f}", sum(scores == 1), sum(scores == 0))
    assert tuple(map(str, found)) == PUBLISHED[path]
    assert results.summary.loc["assignment_f1", "mean"] == pytest.approx(scores.sum() / 25)
    assert results.table["cause"].isna().tolist() == (results.table["status"] == "correct").tolist()


@every_run
def test_every_message_reaches_the_viewer(path):
    for line in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        trace = load(path).records[line["id"]].trace
        for role, kinds in [
            ("assistant", {"model"}),
            ("tool", {"tool"}),
            ("user", {"input", "feedback", "notice"}),
        ]:
            said = [m.get("content") or "" for m in line["messages"] if m["role"] == role]
            assert [step.text for step in trace if step.kind in kinds] == said
        page = trace_html(trace)
        assert all(step.title in page for step in trace)


@pytest.fixture(scope="module")
def graph():
    with kga.open(DATA / "qa" / "ck25" / "graph.ttl") as opened:
        yield opened


def cause_of_difference(run, sparql, gold, published):
    """Return the cause whose removal gives exactly the published score, if there is one."""

    def restores(found, expected):
        return assignment_f1(found, expected) == pytest.approx(published)

    # SPARQL defines a cast to xsd:integer, but none to xsd:int.
    if (standard := gold.replace("xsd:int(", "xsd:integer(")) != gold:
        return restores(run(sparql), run(standard)) and "non-standard cast in the gold"
    # SPARQL does not define < on IRIs, so the filter drops every row.
    if (standard := re.sub(r"(\?\w+) < (\?\w+)", r"STR(\1) < STR(\2)", sparql)) != sparql:
        return restores(run(standard), run(gold)) and "IRIs compared with <"
    # Without an order, any rows up to the limit are a right result.
    if "ORDER BY" not in sparql and (limit := re.search(r"LIMIT \d+$", sparql)):
        unlimited, names = sparql[: limit.start()], run(sparql).variables
        ordered = (run(f"{unlimited} ORDER BY ?{name} {limit[0]}") for name in names)
        return any(restores(found, run(gold)) for found in ordered) and "LIMIT without ORDER BY"
    return None


@pytest.mark.parametrize(
    "name, causes",
    [
        (
            "gpt-41.search_extended_with_feedback",
            ["non-standard cast in the gold", "IRIs compared with <"],
        ),
        (
            "gpt-41-mini.search_extended",
            ["non-standard cast in the gold", "LIMIT without ORDER BY"],
        ),
    ],
)
def test_running_the_queries_again_gives_the_same_scores(name, causes, graph, tmp_path):
    recorded = load(RUNS / "ck25" / "text2sparql2025" / "outputs" / f"{name}.jsonl")
    rescored = kga.rescore(recorded, graph, out=tmp_path)
    assert len(rescored) == 25
    found = []
    for record in rescored.records.values():
        published = recorded.records[record.id].scores["assignment_f1"]
        if record.scores.get("assignment_f1") != pytest.approx(published):
            queries = record.predicted.sparql, record.gold.sparql
            found.append(cause_of_difference(opened_of(graph).run, *queries, published))
    assert found == causes
