"""Mapping as a user meets it: messy tables, hand-written mappings and checks that fail."""

import json
import re
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pandas as pd
import pyshacl
import pytest
import rdflib
from browsing import mount
from typer.testing import CliRunner

import kgagents as kga
from kgagents.api.mapping import mapping_request
from kgagents.cli.main import app
from kgagents.core.files import demo_folder
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.mapping.run.pipeline import run_pipeline
from kgagents.ui.mapping import Review

SPACE = demo_folder() / "ontology.ttl"
PROGRAM = Path(sys.executable).with_name("kgagents")
SHOP = """@prefix : <http://shop.test/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Customer a owl:Class ; rdfs:subClassOf [ owl:onProperty :age ; owl:minCardinality 1 ] .
:Address a owl:Class . :Order a owl:Class .
:name a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Customer .
:age rdfs:domain :Customer ; rdfs:range xsd:integer .
:balance rdfs:domain :Customer ; rdfs:range xsd:decimal .
:joined rdfs:domain :Customer ; rdfs:range xsd:date .
:livesAt rdfs:domain :Customer ; rdfs:range :Address .
:postalCode rdfs:domain :Address ; rdfs:range xsd:string .
:country rdfs:domain :Address ; rdfs:range xsd:string .
:placedBy rdfs:domain :Order ; rdfs:range :Customer .
:tier rdfs:domain :Customer ; rdfs:range [ owl:onProperty skos:inScheme ; owl:hasValue :tiers ] .
:gold skos:inScheme :tiers ; skos:notation "G" . :silver skos:inScheme :tiers ; skos:notation "S" .
"""
CUSTOMERS = """\ufeffCustomers, March;;;;;;;;
;;;;;;;;
 id ;Name;Age;Balance (EUR);Joined;Postal code;Country;Tier;Shoe size
a/1;Zoë Ng;41;1.234,50;13/02/2020;01234;NA;G;38

b 2;Al Wu;;7,25;01/03/2021;99999;DE;G;44
"""


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop.ttl").write_text(SHOP)
    (tmp_path / "customers.csv").write_text(CUSTOMERS, "utf-8")
    return {
        "tables": tmp_path / "customers.csv",
        "ontology": tmp_path / "shop.ttl",
        "out": tmp_path,
    }


def lines(run):
    text = (run.folder / "knowledge_graph.nt").read_text("utf-8")
    return re.sub(r"http://shop.test/|https://example.org/resource/|http://[^>]*#", "", text)


def statuses(run):
    return dict(zip(run.checks.check, run.checks.status, strict=True))


def test_a_messy_table_and_next_month(shop):
    run = kga.map_tables(**shop)
    for line in [
        '<Customer/a%2F1> <balance> "1234.50"^^<decimal>',
        '<Customer/a%2F1> <age> "41"^^<integer>',
        '<Customer/b%202> <joined> "2021-03-01"^^<date>',
        '<Address/a%2F1> <postalCode> "01234" .',
        '<Address/a%2F1> <country> "NA" .',
        "<Customer/a%2F1> <livesAt> <Address/a%2F1>",
    ]:
        assert line in lines(run)
    assert lines(run).count("<age>") == 1 and statuses(run)["SHACL"] == "failed"
    assert run.review.term.isna().tolist() == [False] * 9 + [True]
    expected = """final_mapping.yaml temp_mapping.ttl knowledge_graph.nt cqs.txt eval_metrics.json
    sparql_validation.json sparql_validation.txt shacl_shapes.ttl shacl_report.txt reading.json
    tables/customers.csv debug/attempt_1.yaml plan.json trace.json"""
    assert all((run.folder / name).exists() for name in expected.split())

    april = shop["out"] / "april.csv"
    april.write_text(CUSTOMERS.replace("13/02", "03/02").replace(";G;", ";S;"), "utf-8")
    later = kga.map_tables(april, mapping=run.folder, out=shop["out"])
    assert '"2020-02-03"' in lines(later) and "<tier> <silver>" in lines(later)

    edited = run.folder / "final_mapping.yaml"
    edited.write_text(edited.read_text("utf-8").replace(":balance", ":credit"), "utf-8")
    again = kga.map_tables(ontology=shop["ontology"], mapping=edited, out=shop["out"])
    assert lines(again) == "".join(
        sorted(lines(run).replace("<balance>", "<credit>").splitlines(True))
    )
    assert "credit is not in the ontology" in again.checks.findings[1][0]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")
def test_derived_shapes_find_what_pyshacl_finds(shop):
    (shop["out"] / "bad.yml").write_text("""
    prefixes: {ex: "http://shop.test/"}
    mappings:
      customer:
        sources: [customers.csv~csv]
        s: ex:$(id)
        po:
          - [a, ex:Customer]
          - [ex:name, [$(Name), $(Country), ex:$(Tier)~iri]]
          - [ex:balance, $(Balance (EUR)), xsd:decimal]
          - [ex:joined, $(Joined), xsd:date]
          - [ex:age, $(Age)]
          - [ex:country, $(Country), en~lang]
          - [ex:livesAt, [ex:$(id)~iri, $(Country)]]
          - [ex:tier, [ex:gold, ex:bronze]]
    """)
    run = kga.map_tables(**shop, mapping=shop["out"] / "bad.yml")
    files = [str(run.folder / name) for name in ("knowledge_graph.nt", "shacl_shapes.ttl")]
    _, results, _ = pyshacl.validate(files[0], shacl_graph=files[1], inference="none")
    nodes = [results.value(r, rdflib.SH.focusNode) for r in results.objects(None, rdflib.SH.result)]
    report = (run.folder / "shacl_report.txt").read_text("utf-8")
    assert sorted(re.findall(r"(?m)^\t<([^>]*)>", report)) == sorted(map(str, nodes))
    assert report.count("which fails") == 10


def test_loops_run_on_a_sample_and_the_last_checks_on_all_rows(tmp_path):
    rockets = pd.DataFrame({"id": range(300), "height": [*map(str, range(299)), "tall"]})
    run = kga.map_tables(
        {"rockets": rockets}, SPACE, out=tmp_path, mapping_sample_rows=20,
        questions=["What is the height of each rocket?", "Which agency flew each rocket?", "Why?"],
        asks=['ASK { ?rocket space:height 298.0 }', "SELECT * {}", "ASK { SERVICE <urn:x> {} }"],
    )  # fmt: skip
    assert "Rows: 300. It uses a sample of about 20 a table." in [step.text for step in run.trace]
    assert "tall (row 300)" in run.to_review[0] and run.metrics["L1_triples"] == 599
    probes = json.loads((run.folder / "sparql_validation.json").read_text())
    assert [probe["passed"] for probe in probes] == [True, False, None, True, None, None]
    assert "no space:Agency" in probes[1]["diagnosis"]


def scripted(model, tables, ontology, **options):
    roles = {"questions": {"model": "planner"}}
    request = mapping_request(tables, ontology, model="x:y", mapping_roles=roles, **options)
    return run_pipeline(replace(request, connect=lambda _: model))


def test_a_models_plan_can_join_split_concatenate_and_choose(shop):
    tables = {
        "people": pd.DataFrame({"n": [1, 2], "a": ["Al", "Bo"], "b": ["Wu", "Ng"], "t": [7, 8]}),
        "sales": pd.DataFrame(
            {"x": ["Bo", "Al"], "y": ["Ng", "Wu"], "ok": ["y", "n"], "z": "DE|FR"}
        ),
    }
    gold = {
        "property": "tier",
        "columns": ["t"],
        "as_iri": True,
        "codes": [{"value": "7", "meaning": "G"}],
    }
    name = {"property": "name", "columns": ["a", "b"], "language": "en"}
    country = {"property": "country", "columns": ["z"], "split": "|", "part": -1}
    entities = [
        {
            "name": "author",
            "table": "people",
            "kind": "Customer",
            "key": ["n"],
            "attributes": [name, gold],
        },
        {"name": "O", "table": "sales", "kind": "Order", "key": ["x", "y"]},
        {"name": "A", "table": "sales", "kind": "Address", "key": ["x"], "attributes": [country]},
    ]
    buyer = {"entity": "author", "columns": ["x", "y"], "matches": ["a", "b"]}
    is_ok = {"columns": ["ok"], "values": ["y"]}
    links = [
        {
            "table": "sales",
            "subject": {"entity": "O"},
            "property": "placedBy",
            "object": buyer,
            "when": is_ok,
        },
        {"table": "sales", "subject": buyer, "property": "livesAt", "object": {"entity": "A"}},
    ]
    drafts = [f"{kind}{n}" for kind in ("Customer", "Order", "Address") for n in ("", "_2")]
    model = ScriptedModel(
        calling("search_terms", texts=["buyer"]),
        calling("set_entities", entities=entities, remove=drafts),
        calling("set_links", links=links),
    )
    run = scripted(model, tables, shop["ontology"], out=shop["out"])
    assert run.passed and lines(run).count("placedBy") == lines(run).count("<tier>") == 1
    for line in (
        "<O/Bo/Ng> <placedBy> <author/2>",
        '"Al Wu"@en',
        '"FR"',
        "<author/1> <livesAt> <A/Al>",
    ):
        assert line in lines(run)
    assert "people.t that have no meaning are left out (1): 8 (row 2)" in run.checks.findings[2][0]
    assert lines(kga.map_tables(tables, mapping=run, out=shop["out"])) == lines(run)


def test_each_loop_has_its_cap_and_a_failure_stays_a_failure(tmp_path):
    def wrong(name):
        attribute = {"property": name, "columns": ["height"]}
        rocket = {"name": "Rocket", "table": "rockets", "kind": "Rocket", "attributes": [attribute]}
        return calling("set_entities", entities=[rocket])

    tables, none = {"rockets": pd.DataFrame({"height": [30.1]})}, calling("set_links", links=[])
    model = ScriptedModel(wrong("mass"), none, wrong("radius"), wrong("latitude"))
    run = scripted(model, tables, SPACE, out=tmp_path, max_logic_retries=1, max_shacl_retries=1)
    assert len(model.requests) == 4 and statuses(run)["Logic"] == "failed"
    assert "+    - ['space:radius'" in (run.folder / "debug/attempt_2.diff").read_text()

    run = scripted(ScriptedModel("No.", none), tables, SPACE, out=tmp_path, max_syntax_retries=0)
    assert statuses(run)["Model"] == "failed" and "height" in lines(run)


class Astrea(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_right = self.path == "/api/shacl/document" and "shop.test" in sent["ontology"]
        self.send_response(200 if is_right else 404)
        self.end_headers()
        self.wfile.write(b"""@prefix sh: <http://www.w3.org/ns/shacl#> .
        [] sh:targetClass <http://shop.test/Address> ; sh:nodeKind sh:BlankNode .""")

    def log_message(self, *_):
        pass


def test_astrea_is_used_only_when_asked_and_never_passes_by_failing(shop):
    with HTTPServer(("127.0.0.1", 0), Astrea) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        run = kga.map_tables(**shop, astrea_url=address)
        down = kga.map_tables(**shop, mapping=run, astrea_url=f"{address}/elsewhere")
        server.shutdown()
    assert "Violations: 2, with shapes from Astrea." in list(run.checks.summary)
    assert statuses(down)["Astrea"] == "not run" and "the ontology" in down.checks.summary[3]


def test_the_command_streams_stages_and_fails_with_its_checks(shop):
    given = [
        "map",
        str(shop["tables"]),
        "--ontology",
        str(shop["ontology"]),
        "--out",
        str(shop["out"]),
    ]
    failed = CliRunner().invoke(app, given)
    assert "did not pass: SHACL" in str(failed.exception) and failed.exit_code == 1
    assert re.search(r"\d s  Profile", failed.stderr) and "Shoe size" in failed.stdout
    passed = CliRunner().invoke(app, [*given, "--pin", "Age=", "--json", "--base-iri", "urn:shop:"])
    assert passed.exit_code == 0
    folder = Path(json.loads(passed.stdout)["folder"])
    assert "<urn:shop:Customer/a%2F1>" in (folder / "knowledge_graph.nt").read_text("utf-8")


def test_the_review_sends_corrections(shop, page):
    mount(page, Review(run := kga.map_tables(**shop)))
    assert page.locator("svg .kga-box").count() == 2 and page.locator("button").is_disabled()
    page.get_by_label("Term for customers.Age").select_option(label="leave out")
    page.locator("button").click()
    page.get_by_text("Pinned.").wait_for()
    assert "/age>" not in (run.folder / "knowledge_graph.nt").read_text("utf-8")


@pytest.mark.slow
def test_a_benchmark_and_its_report(shop, page):
    case = shop["out"] / "cases" / "shop"
    case.mkdir(parents=True)
    graph = kga.map_tables(**shop).folder / "knowledge_graph.nt"
    shutil.copy(graph, case / "gold.nt")
    (case / "automap_output.nt").write_text(
        graph.read_text("utf-8").replace("/age>", "/x>"), "utf-8"
    )
    shutil.copy(shop["ontology"], case / "ontology.ttl")
    shutil.copy(shop["tables"], case)
    out, html = shop["out"] / "results", shop["out"] / "report.html"
    printed = CliRunner().invoke(app, ["bench-map", str(case.parent), "--out", str(out)]).stdout
    assert "Mean edge F1 of planner: 1.0000" in printed
    subprocess.run([PROGRAM, "report", out, "--out", html], check=True, capture_output=True)
    page.goto(html.as_uri())
    assert "0.9\t" in page.inner_text("#automap") and "not comparable" in page.inner_text(
        "#automap"
    )


def test_a_column_can_be_pinned_to_a_comment(tmp_path):
    (tmp_path / "shop.ttl").write_text(SHOP)
    table = pd.DataFrame({"name": ["Ada", "Bo"], "age": [36, 41], "memo": ["Pays late", "New"]})
    pins = {"memo": "rdfs:comment"}
    run = kga.map_tables({"customers": table}, tmp_path / "shop.ttl", pins=pins, out=tmp_path)
    found = kga.open(run.folder).query("SELECT ?memo { ?who ?name 'Ada'; rdfs:comment ?memo }")
    assert run.passed and list(found.memo) == ["Pays late"]


def shop_run(tmp_path, **texts):
    (tmp_path / "shop.ttl").write_text(SHOP)
    for name, text in texts.items():
        (tmp_path / f"{name}.csv").write_text(text)
    tables = [tmp_path / f"{name}.csv" for name in texts]
    run = kga.map_tables(tables, tmp_path / "shop.ttl", out=tmp_path / "runs")
    return run, "\n".join(f"{step.text} {step.error}" for step in run.trace)


def test_a_repeated_key_is_reported(tmp_path):
    rows = "customer id,name,age\n1,Ada,36\n2,Bo,41\n"
    assert "same key" not in shop_run(tmp_path, customers=rows + "2,Bo,41\n")[1]
    assert "same key differ in" in shop_run(tmp_path, customers=rows + "2,Cy,29\n")[1]
    with pytest.raises(kga.GraphError, match="holds mapping runs. Open one"):
        kga.open(tmp_path / "runs")


def test_subtotals_and_a_closing_remark_are_no_things(tmp_path):
    rows = "id,name,age,balance\n1,Ada,36,5\nSubtotal,,,5\n2,Bo,41,6\n3,Cy,9,1\nTotal,,,12\n"
    run, told = shop_run(tmp_path, customers=rows + "Exported on 1 May,,,\n")
    assert len(run.graph.query("SELECT ?x { ?x a <http://shop.test/Customer> }")) == 3
    assert "Subtotal" in told and "Exported on 1 May" in told
