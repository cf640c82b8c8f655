"""Input past a limit that the manual states. Other limits are tested in their notebooks."""

import json

import pandas as pd
import pytest
from servers import mock_server, results

import kgagents as kga
from kgagents.agent.context.brief import MAX_BRIEF_TOKENS, write_brief
from kgagents.agent.tasks.sparql_qa import answered
from kgagents.agent.tools import search as searching
from kgagents.agent.tools.views import View
from kgagents.agent.work.dialogue import ask_agent
from kgagents.agent.work.notes import AddNote, Notebook
from kgagents.core.files import demo_folder, stamped
from kgagents.core.settings import Config, GraphConfig
from kgagents.graph import shacl
from kgagents.graph.endpoint import Endpoint
from kgagents.graph.responses import results_json
from kgagents.index import uses
from kgagents.knowledge.graph import opened_of
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.llm.window import tokens
from kgagents.server.records import output_record

SPACE = demo_folder() / "ontology.ttl"
WORDS = dict.fromkeys(("entities", "properties", "classes", "literals"), "keyword")


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "probes.nt"
    notes = (
        f'<urn:juno> <urn:note> "short {"x" * 194}" .\n<urn:juno> <urn:note> "long {"x" * 196}" .'
    )
    path.write_text(
        f"<urn:juno> <urn:visits> <urn:jupiter> .\n<urn:dawn> <urn:visits> <urn:ceres> .\n{notes}"
    )
    return kga.open(path, examples_file=str(path.with_name("taught.json")), **WORDS)


def frame(rows, columns):
    return pd.DataFrame("a", range(rows), [f"c{n}" for n in range(columns)])


PAST = {
    "2,000,000 characters": lambda graph: graph.query("ASK {}" + " " * 2_000_000),
    "1,000,000 cells": lambda graph: kga.link_table(graph, frame(1001, 1000)),
    "200,000 characters": lambda graph: kga.link_text(graph, "a" * 200_001),
    "10,000 questions": lambda graph: kga.generate_questions(graph, 10_001),
    "20,000 members": lambda _: kga.federate({f"m{n}": "a.ttl" for n in range(20_001)}),
    "limit is 1,000": lambda _: kga.map_tables(frame(1, 1001), SPACE),
    "limit is 200": lambda _: kga.map_tables(frame(1, 1), SPACE, questions=["Who?"] * 201),
}


@pytest.mark.parametrize("limit", PAST)
def test_input_past_a_limit_is_refused_with_that_limit(graph, limit):
    with pytest.raises(kga.Error, match=limit):
        PAST[limit](graph)


def test_a_long_literal_is_not_indexed_but_can_be_queried(graph):
    assert len(graph.search("short", index="literals")) == 1
    assert graph.search("long", index="literals").empty
    assert len(graph.query("SELECT ?note { ?s <urn:note> ?note }")) == 2


def test_a_full_list_of_examples_stays_as_it_is(graph):
    examples = [{"question": f"Is it {n}?", "sparql": "ASK {}"} for n in range(10_000)]
    with open(opened_of(graph).options.examples_file, "w") as file:
        json.dump(stamped("examples", 1, {"examples": examples}), file)
    with pytest.raises(kga.InputError, match="10,000 examples"):
        kga.teach(graph, [("One more?", "ASK {}")])
    assert kga.forget(graph) == 10_000


def test_a_long_note_is_sent_back(tmp_path):
    with pytest.raises(kga.InputError, match="512 characters"):
        Notebook(tmp_path, []).edit(AddNote(note="x" * 513))


def test_too_wide_a_restriction_searches_the_whole_index(graph, monkeypatch):
    monkeypatch.setattr(searching, "MAX_CANDIDATES", 1)
    given = {"kg": "probes", "property": "<urn:visits>", "query": "juno"}
    model = ScriptedModel(
        calling("search_object_of_property", **given), calling("cancel", explanation="Done")
    )
    ask_agent([opened_of(graph)], "Who?", config=Config(brief=False), model=model)
    told = model.requests[1].turns[-1].text
    assert "whole index was searched" in told and "urn:juno" in told


def test_too_large_a_graph_for_pyshacl_is_written_but_does_not_pass(tmp_path, monkeypatch):
    monkeypatch.setattr(shacl, "MAX_PYSHACL_TRIPLES", 1)
    (tmp_path / "shapes.ttl").write_text("[] <http://www.w3.org/ns/shacl#targetClass> <urn:A> .")
    rockets = {"rockets": pd.DataFrame({"name": ["Vega"], "height": [30.1]})}
    run = kga.map_tables(rockets, SPACE, shapes=tmp_path / "shapes.ttl", out=tmp_path)
    check = run.checks.set_index("check").loc["SHACL"]
    assert check.status == "not run" and "at most 1 triples" in check.summary
    assert not run.passed and (run.folder / "knowledge_graph.nt").stat().st_size


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sparql_result_max_rows": 100}, "over 100 rows"),
        ({"sparql_max_memory_mb": 8}, "over 1 MB"),
    ],
)
def test_an_endpoint_that_sends_too_much_is_stopped(settings, message):
    with mock_server() as server:
        remote = Endpoint(server.url, GraphConfig(), Config(**settings))
        server.replies = [(200, {}, results(range(30_000)))]
        with pytest.raises(kga.QueryError, match=message):
            remote.run("SELECT ?s { ?s ?p ?o }")
        assert len(remote.run("SELECT ?s { ?s ?p ?o }").rows) == 1


def test_an_endpoint_past_the_rows_of_an_index_gets_a_warning(graph, monkeypatch, caplog):
    def answer(request):
        return 200, {}, json.dumps(results_json(opened_of(graph).run(request.fields["query"][0])))

    monkeypatch.setattr(uses, "MAX_ENDPOINT_ROWS", 1)
    with mock_server(answer) as server:
        kga.open(server.url, **WORDS).search("short", index="literals")
    assert "are indexed, so searches may miss things" in caplog.text


def test_a_served_result_is_cut_and_has_its_true_size(graph):
    many = f"SELECT ?n {{ VALUES ?n {{ {' '.join(map(str, range(1001)))} }} }}"
    model = ScriptedModel(calling("answer", kg="probes", sparql=many, answer="Many"))
    answer = ask_agent([opened_of(graph)], "Which?", config=Config(brief=False), model=model)
    output = output_record(answered(answer))["output"]
    assert (len(output["rows"]), output["size"]) == (1000, 1001)


def test_the_brief_of_a_wide_schema_stops_growing(tmp_path):
    path, long = tmp_path / "wide.ttl", "long" * 20
    facts = (
        f"<urn:e{c}> a <urn:C{c}>; <urn:{long}{c}x{p}> {p} ." for c in range(30) for p in range(15)
    )
    path.write_text("\n".join(facts))
    view = View(opened_of(kga.open(path, **WORDS)), Config())
    assert 3000 < tokens(write_brief([view], "Who?").text) < MAX_BRIEF_TOKENS
