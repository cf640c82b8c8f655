"""A researcher's own system, predictions, metrics, tools and model get what ours get."""

import json
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
import rdflib
from servers import mock_server, results
from SPARQLWrapper import DIGEST, SPARQLWrapper
from typer.testing import CliRunner

import kgagents as kga
from kgagents.cli.main import app
from kgagents.core.files import demo_folder
from kgagents.llm.scripted import ScriptedModel, calling

GRAPH = demo_folder() / "missions.ttl"
SATURN = "SELECT ?m { ?m space:target id:Saturn }"
MARS = SATURN.replace("Saturn", "Mars")
QUESTIONS = [
    {"id": "1", "question": "Which missions visited Saturn?", "sparql": SATURN},
    {"id": "2", "question": "Which missions visited Mars?", "sparql": MARS},
    {"id": "3", "question": "Who composed Tosca?", "answers": []},
]
METHOD = f"""
def answer(graph, question):
    return {SATURN!r}

def spare(found, gold):
    return len(set(found) - set(gold))

def ringed() -> str:
    'Name the planet with rings.'
    return "id:Saturn"

class Model:
    def chat(self, messages, tools):
        if messages[-1]["role"] != "tool":
            return {{"tool_calls": [{{"function": {{"name": "ringed", "arguments": {{}}}}}}]}}
        return "SELECT ?m {{ ?m space:target %s }}" % messages[-1]["content"].split()[0]
"""


@pytest.fixture(scope="module")
def kg():
    return kga.demo()


@pytest.fixture(autouse=True)
def method(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.delitem(sys.modules, "method", raising=False)
    Path("method.py").write_text(METHOD)
    Path("questions.jsonl").write_text("\n".join(map(json.dumps, QUESTIONS)))


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 0, done.output
    return done.stdout


def test_a_system_fails_one_question_at_a_time_and_resumes(kg):
    asked = []

    def system(graph, question):
        asked.append(question)
        if "Mars" in question:
            raise kga.ConfigError("No fuel.")
        return SATURN if "Saturn" in question else None

    kga.benchmark(kg, QUESTIONS, out="run", system=system, limit=1)
    run = kga.benchmark(kg, QUESTIONS, out="run", system=system, concurrency=2)
    assert len(asked) == 3 and run.table.status.tolist() == ["correct", "failed", "correct"]
    failed = run.records["2"]
    assert (failed.cause, failed.cause_detail) == ("crash", "ConfigError: No fuel.")
    assert 'raise kga.ConfigError("No fuel.")' in failed.error

    def system(graph, question):  # noqa: F811
        return SATURN

    with pytest.raises(kga.ConfigError, match="system's code was"):
        kga.benchmark(kg, QUESTIONS, out="run", system=system)
    with pytest.raises(kga.InputError, match="as system="):
        kga.benchmark(kg, QUESTIONS, out="other", model=system)
    with pytest.raises(kga.InputError, match="would both answer"):
        kga.benchmark(kg, QUESTIONS, out="other", model="ollama:a", system=system)


def test_a_system_that_asks_a_model_has_its_calls_counted(kg):
    def system(graph, question):
        model = ScriptedModel(calling("answer", sparql=SATURN))
        return kga.ask(graph, question, model=model, run=False)

    run = kga.benchmark(kg, QUESTIONS, out="run", system=system, limit=1)
    assert (run.counts, run.table.model_calls[0]) == ({"correct": 1}, 1)


@pytest.mark.slow
def test_a_system_and_its_metric_on_a_dask_cluster(kg):
    from distributed import Client, LocalCluster

    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        run = kga.benchmark(
            kg, QUESTIONS[:2], out="run", cluster=client, system=lambda graph, _: SATURN,
            metrics={"found": lambda found, gold: len(found)},
        )  # fmt: skip
    assert run.table.found.tolist() == [4, 4] and run.table.f1[0] == 1


def test_a_system_on_a_federation():
    gold = """PREFIX space: <https://example.org/space/ontology#> SELECT ?m {
      SERVICE <http://localhost/missions/sparql> { ?m a space:Mission } }"""
    questions = [{"id": "1", "question": "All missions", "sparql": gold}]
    with kga.federate() as federation:
        for own in ({"system": lambda members, _: gold}, {"predictions": questions}):
            run = kga.benchmark(federation, questions, out=next(iter(own)), **own)
            assert run.records["1"].scores["endpoint_accuracy"] == run.table.f1[0] == 1


def test_a_faulty_metric_leaves_a_gap_that_the_report_names(kg):
    metrics = {"share": lambda found, gold: len(found) / len(gold)}
    run = kga.benchmark(kg, QUESTIONS, out="run", system="method:answer", metrics=metrics)
    assert run.table.share.isna().tolist() == [False, False, True]
    kga.Report(run).save("report.html")
    assert "share failed on 1 question" in Path("report.html").read_text("utf-8")
    with pytest.raises(kga.ConfigError, match="metrics was"):
        kga.benchmark(kg, QUESTIONS, out="run", system="method:answer")
    again = kga.rescore(run, kg, out="again", metrics={"spare": "method:spare"})
    assert again.records["1"].scores["spare"] == 0 < again.records["2"].scores["spare"]


def test_missing_and_unknown_predictions_are_reported(kg, caplog):
    names = kg.query(
        f"SELECT ?name {{ {{ {MARS} }} ?m rdfs:label ?name FILTER(LANG(?name) IN ('en', '')) }}"
    )
    given = pd.DataFrame(
        [
            {"id": 1, "sparql": "SELECT {"},
            {"id": 2, "answers": [*names.name]},
            {"id": 7, "sparql": MARS},
        ]
    )
    run = kga.benchmark(kg, QUESTIONS, out="run", predictions=given)
    assert run.table.f1.tolist() == [0, 1, 0]
    assert [one.cause for one in run.records.values()] == ["query error", None, "no prediction"]
    assert "no prediction (scored 0): 3" in caplog.text and "no question: 7" in caplog.text
    kga.Report(run).save("report.html")
    assert "1 prediction fit no question: 7" in Path("report.html").read_text("utf-8")
    with pytest.raises(kga.ConfigError, match="predictions.content was"):
        kga.benchmark(kg, QUESTIONS, out="run", predictions=given[1:])


def test_the_files_of_text2sparql():
    Path("questions.yml").write_text(f"""
dataset: {{id: "https://example.org/", prefix: space}}
questions:
  - id: 1
    question: {{en: "Who saw env(HOME)?", no: "Hvem?"}}
    features: [SELECT]
    query: {{sparql: "{SATURN}"}}
""")
    replies = [
        {"dataset": "https://example.org/", "question": text, "query": query, "qname": qname}
        for text, query, qname in (("Who?", SATURN, "space:1-en"), ("Hvem?", MARS, "space:1-no"))
    ]
    Path("result.json").write_text(json.dumps(replies))
    for language, status in (("en", "correct"), ("no", "wrong")):
        flags = ("--predictions", "result.json", "--language", language, "--out", language)
        command("bench", GRAPH, "questions.yml", *flags)
        assert kga.load_results(language).counts == {status: 1}
    assert kga.load_results("en").records["1"].question == "Who saw env(HOME)?"


@pytest.mark.slow
def test_own_parts_by_name_in_commands_and_notebooks(monkeypatch):
    monkeypatch.setenv("KGAGENTS_MODEL", "ollama:unused")
    own = ("--system", "method:answer", "--metric", "method:spare")
    command("bench", GRAPH, "questions.jsonl", *own, "--out", "run")
    assert kga.load_results("run").metrics[-1] == "spare"
    chat = ("--model", "python:method:Model", "--tool", "method:ringed", "--json")
    assert len(json.loads(command("ask", GRAPH, "Which missions?", *chat))["rows"]) == 4
    notebook = Path(kga.__file__).parent / "assets/notebooks/benchmark.ipynb"
    given = {"graph": GRAPH, "questions": "questions.jsonl", "out": "run", "system": own[1]}
    given["metrics"] = "{spare: 'method:spare'}"
    flags = [part for name, value in given.items() for part in ("-p", name, value)]
    subprocess.run([sys.executable, "-m", "papermill", notebook, "out.ipynb", *flags], check=True)
    assert "Spare" in Path("run/report.html").read_text("utf-8")


def test_a_chat_model_and_a_tool_of_ones_own(kg):
    sys.path.append(".")
    method = import_module("method")
    answer = kga.ask(kg, "Which missions?", model=method.Model(), tools=[method.ringed])
    assert len(answer.rows) == 4 and "ringed" in [step.title for step in answer.trace]
    run = kga.benchmark(kg, QUESTIONS[:1], out="run", model=method.Model(), tools=[method.ringed])
    assert (run.system, run.counts) == ("Model", {"correct": 1})
    assert kga.explain(kg, "Which?", model=method.Model(), tools=[method.ringed]).trace.model_calls
    with pytest.raises(kga.ConfigError, match="Tools are called by a chat model"):
        kga.ask(kg, "Which missions?", tools=[method.ringed])
    with pytest.raises(kga.ConfigError, match="needs the name 'answer'"):
        kga.ask(kg, "Which missions?", model=method.Model(), tools=[method.answer])


def test_the_parts_of_a_method(kg):
    assert kg.check(SATURN) == []
    assert "space:target" in kg.check(SATURN.replace("target", "targte"))[0]
    assert len(kg.check("SELECT {")) == len(kg.check("DROP ALL")) == 1
    assert all(part in kg.brief("Who visited Saturn?") for part in ("id:Saturn", "Prefixes: "))
    kg.save("copy.ttl")
    assert repr(kga.open("copy.ttl", name="missions")) == repr(kg)
    with pytest.raises(kga.InputError, match=r"\.ttl"):
        kg.save("copy.txt")


def test_not_running_fetches_no_whole_result():
    Path("many.nt").write_text(
        "".join(f"<urn:p{n}> <{rdflib.RDF.type}> <urn:Probe> .\n" for n in range(3000))
    )
    kg = kga.open("many.nt", config={"sparql_result_max_rows": 2000})
    every = "SELECT ?p { ?p a <urn:Probe> }"
    for model in (False, ScriptedModel(calling("answer", sparql=every))):
        answer = kga.ask(kg, "List the probes", model=model, run=False)
        assert "Probe" in answer.sparql and "LIMIT" not in answer.sparql
        assert answer.rows == [] and "not run" in repr(answer)
    with pytest.raises(kga.QueryError, match="over 2,000 rows"):
        kga.ask(kg, "List the probes")


def test_graphs_and_answers_cross_processes(kg):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        answer = pool.submit(kga.ask, kg, QUESTIONS[0]["question"]).result()
    assert "Cassini" in " ".join(answer.table.iloc[:, 0]) and answer.trace.steps
    with pytest.raises(kga.InputError, match="cannot be followed up"):
        answer.follow_up("Only the first")
    first, second = (rdflib.Graph().parse(data=f"<urn:a> <urn:p> {n} .") for n in (1, 2))
    stored = pickle.dumps(kga.open(first))
    kga.open(second)
    with pytest.raises(kga.GraphError, match="changed since it was pickled"):
        pickle.loads(stored)


@pytest.mark.parametrize("scheme", ["Basic", "Digest"])
def test_a_sparqlwrapper_gives_its_credentials_and_default_graphs(scheme):
    def reply(request):
        if not request.headers.get("Authorization", "").startswith(scheme):
            return 401, {"WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth"'}, b""
        return 200, {}, results([])

    with mock_server(reply) as server:
        wrapper = SPARQLWrapper(server.url, defaultGraph="urn:first")
        wrapper.addParameter("default-graph-uri", "urn:second")
        wrapper.setCredentials("ada", "p@ss/word")
        if scheme == "Digest":
            wrapper.setHTTPAuth(DIGEST)
        assert kga.open(wrapper).query("SELECT ?n { ?n ?p ?o }").empty
    sent = parse_qs(urlsplit(server.requests[-1].path).query)
    assert sent["default-graph-uri"] == ["urn:first", "urn:second"]
