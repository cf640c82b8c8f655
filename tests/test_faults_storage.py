"""What users keep survives a full disk and a kill, and the same call then finishes the work."""

import json
from pathlib import Path

import pandas as pd
import pytest
from breaking import full_disk, killed_while_writing
from starlette.exceptions import HTTPException

import kgagents as kga
from kgagents.agent.work.notes import Notebook, revise_notes
from kgagents.api.stopping import Stoppable
from kgagents.core.settings import Config
from kgagents.knowledge.graph import opened_of
from kgagents.knowledge.proposer import Setting
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.preparing.building import fetch_data, merge_data
from kgagents.server.requests import RunRequest
from kgagents.server.serving import Service
from kgagents.server.sharing import Shared, Shares

PREFIXES = "@prefix : <urn:s:> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
QUERY = "SELECT ?s { ?s a <urn:s:Rocket> }"
LONG = ("And now?", QUERY + " # " + "long " * 2000)
WORDS = dict.fromkeys(("entities", "properties", "classes", "literals"), "keyword")
ROOM = "make room|Make room"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "rockets.ttl"
    rockets = "".join(f':r{n} a :Rocket; rdfs:label "Vega {n}" .\n' for n in range(200))
    path.write_text(f"{PREFIXES}:Rocket a rdfs:Class .\n{rockets}")
    return str(path)


@pytest.fixture
def graph(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with kga.open(source, examples_file="taught.json", **WORDS) as opened:
        yield opened


def drafts():
    return list(Path().rglob("*.tmp"))


def test_taught_examples(graph, source):
    kga.teach(graph, [("Which rockets?", QUERY)])
    kept = Path("taught.json").read_bytes()
    with full_disk(1000), pytest.raises(kga.InputError, match=ROOM):
        kga.teach(graph, [LONG])
    assert not drafts()
    opening = f"teach, graph = kga.teach, kga.open({source!r}, examples_file='taught.json')"
    killed_while_writing(opening, f"teach(graph, [{LONG!r}])", 5000)
    assert drafts() and Path("taught.json").read_bytes() == kept
    assert kga.teach(graph, [LONG]) == 1 and kga.forget(graph) == 2


def test_benchmark_results_their_traces_and_their_report(graph):
    questions = [{"question": f"Is there Vega {n}?", "sparql": "ASK {}"} for n in range(6)]
    model = ScriptedModel(*[calling("answer", kg="rockets", sparql="ASK {}", answer="Yes")] * 7)
    options = {"out": "run", "model": model, "brief": False, "concurrency": 1}
    kga.benchmark(graph, questions, limit=2, **options)
    room = Path("run/results.jsonl").stat().st_size * 7 // 4
    with full_disk(room), pytest.raises(kga.InputError, match=ROOM):
        kga.benchmark(graph, questions, limit=4, **options)
    assert kga.load_results("run").counts == {"correct": 3, "not run": 1}
    results = kga.benchmark(graph, questions, **options)
    assert results.counts == {"correct": 6} and len(model.requests) == 7

    trace = next(iter(results.records.values())).trace
    for name, saving in {"trace.json": trace, "report.html": kga.Report(results)}.items():
        Path(name).write_text("earlier")
        with full_disk(100), pytest.raises(kga.InputError, match=ROOM):
            saving.save(name)
        assert Path(name).read_text() == "earlier" and not drafts()


def test_notes_that_cannot_be_saved_end_the_run(graph):
    notebook = Notebook(Path("notes"), [])
    model = ScriptedModel(calling("add_note", note="Short."), calling("add_note", note="x" * 500))
    with full_disk(100), pytest.raises(kga.Error, match="The earlier notes are saved"):
        revise_notes(Setting([opened_of(graph)], Config(), model, kga.Trace()), notebook, ["A run"])
    assert json.loads(Path("notes/notes.json").read_text()) == ["Short."]


def test_materialising(graph, source):
    rockets = pd.DataFrame({"id": range(3000), "label": [f"Ariane {n}" for n in range(3000)]})
    rockets.to_csv("rockets.csv", index=False)
    call = f"kga.map_tables('rockets.csv', {source!r}, out='killed', mapping_sample_rows=20)"
    # If no test has fetched the embedding model yet, its download would be the write that kills.
    killed_while_writing(f"kga.open({source!r})._opened.embedder", call, 400_000)
    [broken] = Path("killed").iterdir()
    assert drafts() and not (broken / "knowledge_graph.nt").exists()
    with pytest.raises(kga.GraphError, match="did not finish"):
        kga.open(broken)

    with full_disk(400_000), pytest.raises(kga.InputError, match="graph.nt: File too large. Ch"):
        kga.map_tables("rockets.csv", mapping=broken, out="full")
    assert not list(Path("full").iterdir())
    run = kga.map_tables("rockets.csv", mapping=broken, out="whole")
    assert run.passed and run.metrics["L1_triples"] == 6000


def test_prepared_data(graph, source):
    prepared = opened_of(kga.prepare(source, "prepared", **WORDS))
    data = Path("prepared/entities/data.jsonl")
    kept = data.read_bytes()
    opening = "from kgagents.preparing.building import fetch_data; graph = kga.open('prepared')"
    killed_while_writing(opening, "fetch_data(graph._opened, 'entities')", 9000)
    assert drafts() and data.read_bytes() == kept
    with full_disk(9000):
        with pytest.raises(kga.InputError, match=ROOM):
            fetch_data(prepared, "entities")
        with pytest.raises(kga.InputError, match=f"{ROOM}|larger disk"):
            merge_data([Path("prepared")] * 2, "entities", Path("prepared"))
    assert not drafts() and data.read_bytes() == kept
    assert fetch_data(prepared, "entities") == 200


def test_shared_links(tmp_path):
    shares = Shares(str(tmp_path), 0.001)
    state = Shared(task="sparql-qa", selectedKgs=["rockets"], lastInput="x" * 300)
    first = shares.save(state)
    with full_disk(100), pytest.raises(HTTPException, match="507") as refused:
        shares.save(state)
    assert str(tmp_path) not in refused.value.detail and shares.load(first) == state
    second = tmp_path / f"{shares.save(state)}.json"  # the failed one took none of the quota
    second.write_bytes(bytes(second.stat().st_size))
    with pytest.raises(HTTPException, match="410.*Share it again"):
        shares.load(second.stem)


def test_a_server_answers_though_it_cannot_log(graph, caplog):
    service = Service([opened_of(graph)], Config(server={"log_outputs": "outputs.jsonl"}))
    request = RunRequest(task="sparql-to-question", input=QUERY, knowledge_graphs=["rockets"])
    expected = service.run(request, Stoppable(id))["output"]
    with full_disk(Path("outputs.jsonl").stat().st_size):
        assert service.run(request, Stoppable(id))["output"] == expected
    assert "not logged" in caplog.text
