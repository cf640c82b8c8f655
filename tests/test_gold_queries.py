"""Gold queries of public benchmarks can be read, raise no false alarm, and fit the brief."""

import json
import os
import re
from pathlib import Path

import pytest
from services import service

import kgagents as kga
from kgagents.agent.context.brief import write_brief
from kgagents.agent.tools.views import View
from kgagents.core.settings import Config, GraphConfig
from kgagents.knowledge.opened import INDICES, open_graph
from kgagents.query.checker import check
from kgagents.query.findings import says_nothing
from kgagents.query.reading import read_sparql

DATA = Path(os.environ.get("BENCHMARK_DATA", Path(__file__).parents[2] / "shared" / "data"))
GRAPHS = sorted(DATA.glob("qa/*/graph.*"))
pytestmark = pytest.mark.skipif(not GRAPHS, reason=f"The benchmarks are not in {DATA}.")


@pytest.mark.slow
@pytest.mark.parametrize("path", GRAPHS, ids=lambda path: path.parent.name)
def test_gold_queries(path):
    graph = open_graph(GraphConfig(source=str(path), **dict.fromkeys(INDICES)), Config())
    files = path.parent.glob("*.jsonl")
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    every = sorted({json.loads(line)["sparql"] for line in lines} - {None})
    queries = every[:: len(every) // 60 + 1]
    faulted = 0
    for sparql in queries:
        assert read_sparql(sparql, graph.label), sparql
        findings = check(sparql, graph.check_context)
        faulted += bool(findings)
        for finding in findings:
            if finding.kind != "unknown_iri":  # a gold query may count what is not there
                assert says_nothing(graph.run(sparql)), (sparql, finding)
                continue
            name = re.match("`(.*?)`", finding.message)[1]
            anywhere = f"{{ {name} ?p ?o }} UNION {{ ?s {name} ?o }} UNION {{ ?s ?p {name} }}"
            assert not graph.run(f"ASK {{ {anywhere} }}").boolean
    print(f"{path.parent.name}: {len(queries)} queries, {faulted} with a finding")


@pytest.mark.slow
def test_the_brief_shows_what_the_gold_query_needs():
    graph = open_graph(GraphConfig(source=str(DATA / "qa/ck25/graph.ttl")), Config())
    lengths = []
    for line in (DATA / "qa/ck25/test.jsonl").read_text(encoding="utf-8").splitlines()[::2]:
        record, view = json.loads(line), View(graph, Config())
        lengths.append(len(write_brief([view], record["question"]).text))
        assert not view.unseen(record["sparql"]), record["id"]
    print(f"{len(lengths)} briefs of {min(lengths):,} to {max(lengths):,} characters")


@pytest.mark.parametrize(("mode", "calls"), [("auto", 1), ("tools", 4)])
def test_a_large_schema_fits_a_small_window(mode, calls):
    graph = kga.open(DATA / "qa/ck25/graph.ttl")
    search = [[("search_entity", {"kg": graph.name, "query": word})] for word in "abc"]
    with service("vllm", *search[: calls - 1], *["No."] * 3, window=4096) as mock:
        kga.ask(graph, "Which suppliers are late most often?", model_mode=mode, **mock.settings)
    assert mock.refused == [] and len(mock.served) >= calls
