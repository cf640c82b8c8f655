"""Preparing graphs: small local ones in the shape of the big public ones, and an endpoint."""

import json
import re

import pandas as pd
import pytest
from servers import mock_server
from typer.testing import CliRunner

import kgagents as kga
from kgagents.agent.context.prompts import system_prompt
from kgagents.agent.tools.views import View
from kgagents.agent.tools.workspace import Workspace
from kgagents.agent.work.conclusions import QuestionTask
from kgagents.cli.main import app
from kgagents.core.config import load_config
from kgagents.core.files import asset
from kgagents.core.settings import GraphConfig
from kgagents.graph.responses import results_json
from kgagents.knowledge.graph import opened_of
from kgagents.knowledge.prepared import INDICES, resolved
from kgagents.llm.scripted import calling
from kgagents.llm.tools import call_tool

FUZZY = dict.fromkeys(INDICES, "fuzzy")
WD = "http://www.wikidata.org/entity/"
SHAPED = {
    "wikidata": """
wd:P31 rdfs:label "instance of"@en ; wikibase:claim p:P31 ; wikibase:directClaim wdt:P31 .
wd:P397 rdfs:label "parent body"@en ; skos:altLabel "orbits"@en ; wikibase:claim p:P397 .
wd:P580 rdfs:label "start time"@en ; wikibase:claim p:P580 .
wd:Q1 rdfs:label "moon"@en ; wdt:P279 wd:Q2 . wd:Q2 rdfs:label "celestial body"@en .
wd:Q3 rdfs:label "Earth"@en, "Erde"@de ; wdt:P31 wd:Q2 ; wikibase:sitelinks 9 ; a wikibase:Item .
wd:Q4 rdfs:label "Luna"@mul, "Mond"@de ; schema:description "satellite of Earth"@en ;
  wdt:P31 wd:Q1 ; wdt:P397 wd:Q3 ; p:P397 wds:Q4-a ; a wikibase:Item .
[] schema:about wd:Q4 ; wikibase:sitelinks 5 .
wds:Q4-a a wikibase:Statement ; ps:P397 wd:Q3 ; pq:P580 "long ago" .""",
    "dbpedia": """
dbr:Io_\\(moon\\) a dbo:Satellite ; rdfs:label "Io"@en, "Ио"@ru ; dbo:discoverer dbr:Galileo ;
  dbp:wikiPageUsesTemplate dbt:Io .
dbr:Galileo a dbo:Person ; foaf:name "Galileo Galilei"@en .""",
    "dblp": """
<https://dblp.org/rec/x/1> a dblp:Publication ; dblp:title "On Moons." ;
  rdfs:label "A. Quill: On Moons. (1999)" ; dblp:authoredBy <https://dblp.org/pid/0/1> .
<https://dblp.org/pid/0/1> a dblp:Person ; dblp:primaryCreatorName "Ada Quill" ;
  dblp:creatorName "Ada B. Quill" .""",
}


def shaped(preset, folder):
    prefixes = json.loads(asset(f"presets/{preset}/info.json"))["prefixes"] | {
        "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
        "skos": "http://www.w3.org/2004/02/skos/core#",
        "foaf": "http://xmlns.com/foaf/0.1/",
        "schema": "http://schema.org/",
    }
    path = folder / f"{preset}.ttl"
    declared = "".join(f"@prefix {name}: <{space}> .\n" for name, space in prefixes.items())
    path.write_text(declared + SHAPED[preset], encoding="utf-8")
    return path


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def told(kg, tool, **arguments):
    graph = opened_of(kg)
    task = QuestionTask(Workspace({graph.name: View(graph, graph.config)}), graph.config, ["?"])
    return call_tool(task.tools, calling(tool, **arguments).calls[0]).text


def data_of(folder, index="entities"):
    lines = (folder / index / "data.jsonl").read_text(encoding="utf-8").splitlines()
    return {one["identifier"]: one["fields"] for one in map(json.loads, lines)}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return shaped("wikidata", tmp_path_factory.mktemp("source"))


@pytest.mark.parametrize("is_prepared", [False, True])
def test_wikidata_typing_variants_and_statements(is_prepared, source, tmp_path):
    if is_prepared:
        kg = kga.prepare(source, tmp_path, **FUZZY)
    else:
        kg = kga.open(source, preset="wikidata", **FUZZY)
    assert kg.shape("celestial body").attrs["instances"] == 2
    assert "satellite of Earth" in told(kg, "search_entity", query="Luna")
    assert "Q4-a" not in told(kg, "search_entity", query="Q4 a")
    found = told(kg, "search_property", query="orbits")
    assert found.startswith("1. parent body (wdt:P397); variants p:P397, ps:P397, pq:P397")
    assert "pq:P580" in told(kg, "search_property_of_entity", entity="wds:Q4-a", query="start")
    assert "start time [qualifier] (pq:P580)" in told(kg, "list", subject="wds:Q4-a")
    links = kga.link_table(kg, pd.DataFrame({"moon": ["Luna"], "of": ["Earht"]}))
    assert list(links.entity) == [WD + "Q4", WD + "Q3"]
    assert kga.link_text(kg, "Luna, Earth", instructions="Only moons").entity.tolist() == [
        WD + "Q4"
    ]
    assert kga.ask(kg, "What is the parent body of Luna?").rows == [(WD + "Q3",)]


@pytest.mark.parametrize(
    ("preset", "text", "label"), [("dbpedia", "Io", "Io"), ("dblp", "Ada B. Quill", "Ada Quill")]
)
def test_other_presets_are_recognised(preset, text, label, tmp_path):
    kg = kga.prepare(shaped(preset, tmp_path), tmp_path / "out", **FUZZY)
    assert json.loads((tmp_path / "out/info.json").read_text())["preset"] == preset
    assert kg.search(text, index="entities").label[0] == label
    assert not any("Template" in name for name in data_of(tmp_path / "out"))


def test_another_wikibase_is_probed(source, tmp_path):
    other = tmp_path / "other.ttl"
    other.write_text(source.read_text().replace("www.wikidata.org", "base.example.org"))
    run("setup", other, "--out", tmp_path, "--phase", "shapes")
    info = json.loads((tmp_path / "info.json").read_text())
    assert info["type_property"] == "wdt:P31" and "preset" not in info


def test_a_download_is_paged_and_resumed(source, tmp_path):
    local, offsets, failing = opened_of(kga.open(source)), [], {2}

    def answer(request):
        [query] = request.fields["query"]
        if offset := re.search(r"OFFSET (\d+)$", query):
            offsets.append(int(offset[1]))
            if offsets[-1] in failing:
                return 404, {}, "gone"
            query = query.replace("LIMIT 3 ", "LIMIT 2 ")  # a cap that the server keeps quiet about
        return 200, {}, json.dumps(results_json(local.run(query)))

    with mock_server(answer) as server:
        run("setup", server.url, "--out", tmp_path / "remote")
        fetch = ("data", tmp_path / "remote", "entities", "--page-size", 3, "--header", "X-Key:k")
        with pytest.raises(kga.EndpointError, match="first 2 rows are kept"):
            run(*fetch)
        assert not (tmp_path / "remote/entities/data.jsonl").exists()
        failing.clear()
        run(*fetch)
        assert offsets == [0, 2, 2, 3] and server.requests[-1].headers["X-Key"] == "k"
    run("setup", source, "--out", tmp_path / "local")
    run("data", tmp_path / "local", "entities")
    assert data_of(tmp_path / "remote") == data_of(tmp_path / "local") != {}
    assert not list(tmp_path.glob("remote/entities/download*"))


def test_languages_merge_and_a_results_file_loads(source, tmp_path):
    for language in ("en", "de"):
        run("setup", source, "--out", tmp_path / language)
        run("data", tmp_path / language, "entities", "--replace", f"lang:{language}")
    run("merge", tmp_path / "en", tmp_path / "de", "--index", "entities", "--out", tmp_path / "a/b")
    assert kga.open(tmp_path / "a/b", **FUZZY).search("Erde").label[0] == "Earth"

    query = "SELECT ?value ?id { ?id skos:altLabel ?value }"
    (tmp_path / "r.json").write_text(
        json.dumps(results_json(opened_of(kga.open(source)).run(query)))
    )
    run("data", tmp_path / "en", "properties", "--data-file", tmp_path / "r.json")
    fields = data_of(tmp_path / "en", "properties")[WD + "P397"]
    assert [field["value"] for field in fields] == ["orbits", "wd:P397"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?id { ?id ?p ?o }", "needs the columns"),
        ("SELECT ?id ?value { ?id ?value '{word}' }", "--replace word:VALUE"),
        ("SELECT * { VALUES (?id ?value) { (<urn:a> 1) (<urn:b> 2) (<urn:a> 3) } }", "adjacent"),
    ],
)
def test_a_faulty_index_query_is_explained(query, message, source, tmp_path):
    (tmp_path / "info.json").write_text(json.dumps({"source": str(source)}))
    (tmp_path / "q.sparql").write_text(query)
    with pytest.raises(kga.InputError, match=message):
        run("data", tmp_path, "entities", "--index-sparql", tmp_path / "q.sparql")


def test_search_settings_are_stored_and_overridden(source, tmp_path):
    if not opened_of(kga.open(source)).embedder:
        pytest.skip("The embedding model cannot be had.")
    run("setup", source, "--out", tmp_path)
    embedding = ("index", tmp_path, "classes", "--index-type", "embedding", "--no-exact")
    run(*embedding, "--min-score-percentile", 50, "--emb-batch-size", 1)
    assert 0 < json.loads((tmp_path / "classes/index.json").read_text())["min_score"] < 1
    run(*embedding, "--min-score", 0.99)
    assert kga.open(tmp_path).search("lunar", index="classes").empty
    lenient = kga.open(tmp_path, search={"classes": {"min_score": 0.3}})
    assert lenient.search("lunar", index="classes").label[0] == "moon"
    assert run("index", tmp_path, "shapes", "--max-classes", 1) == "Indexed shapes: 1\n"


def test_a_grasp_setup_loads_as_it_is(source, tmp_path, monkeypatch, caplog):
    def line(identifier, name):
        fields = [{"type": "text", "value": name, "tags": ["main"]}]
        return json.dumps({"identifier": identifier, "fields": fields})

    local = opened_of(kga.open(source))

    def answer(request):
        return 200, {}, json.dumps(results_json(local.run(request.fields["query"][0])))

    with mock_server(answer) as server:
        files = {
            "sky/info.json": json.dumps({"endpoint": server.url, "prefixes": {"wd": WD}, "x": 1}),
            "sky/entities/data.jsonl": line(WD + "Q4", "Selene"),
            "sky/entities/info.sparql": """SELECT ?id ?value ?type { VALUES ?id { {IDS} }
                ?id schema:description ?value BIND("other" AS ?type) }""",
            "sky/indices.yaml": "indices: [{name: poems, type: keyword, description: In verse}]",
            "sky/poems/data.jsonl": line(WD + "Q3", "Pale blue dot"),
            "run.yaml": """{model: env(NO_SUCH_MODEL:gpt-4.1), port: 6789, sparql_read_timeout: 9,
                knowledge_graphs: [{kg: sky, entities: fuzzy, literals: null, shapes: null,
                indices: [poems], info: {params: {timeout: 30s}}}]}""",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setenv("GRASP_INDEX_DIR", str(tmp_path))
        monkeypatch.setenv("GRASP_BASICAUTH_SKY_USER", "ada")
        monkeypatch.setenv("GRASP_BASICAUTH_SKY_PASSWD", "quill")
        kg = kga.open("sky", config=tmp_path / "run.yaml")
        assert "sparql_read_timeout" in caplog.text and "ignored: x" in caplog.text
        assert "satellite of Earth" in told(kg, "search_entity", query="Selene")
        assert "wd:Q3" in told(kg, "search_index", index="poems", query="blue dot")
        assert "no tool" in told(kg, "get_class_shape", iri="wd:Q1")
        graph = opened_of(kg)
        assert "poems: In verse" in system_prompt([View(graph, graph.config)], graph.config)
        assert server.requests[-1].headers["Authorization"] == "Basic YWRhOnF1aWxs"
        assert server.requests[-1].fields["timeout"] == ["30s"]
        (tmp_path / "sky/entities/info.sparql").write_text("broken {IDS}")
        assert "Selene" in told(kg, "search_entity", query="Selene")
    (tmp_path / "run.yaml").write_text("max_stepz: 3")
    with pytest.raises(kga.ConfigError, match="max_steps"):
        load_config(tmp_path / "run.yaml")


def test_a_folder_cannot_allow_hosts(tmp_path):
    info = {"endpoint": "http://127.0.0.1:1", "allow_hosts": ["127.0.0.1"]}
    (tmp_path / "info.json").write_text(json.dumps(info))
    assert resolved(GraphConfig(source=str(tmp_path))).allow_hosts == ()
