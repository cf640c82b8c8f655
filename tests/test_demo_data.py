"""The demo graph matches its tables and obeys its ontology."""

import json
import runpy
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, Store

ROOT = Path(__file__).parents[1]
PREFIXES = {
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "space": "https://example.org/space/ontology#",
}
FAULTS = {
    "two things share an IRI": "?thing rdfs:label ?one, ?other FILTER(?one != ?other)",
    "a term is not declared": """
        { ?thing a ?term } UNION { ?thing ?term ?value }
        FILTER(STRSTARTS(STR(?term), STR(space:)))
        FILTER NOT EXISTS { ?term rdfs:comment ?text }""",
    "a link leaves its range": """
        ?link a owl:ObjectProperty ; rdfs:range ?class . ?thing ?link ?other
        FILTER NOT EXISTS { ?other a ?class }""",
    "a value leaves its range": """
        ?property a owl:DatatypeProperty ; rdfs:range ?type . ?thing ?property ?value
        FILTER(DATATYPE(?value) != ?type)""",
    "a property leaves its domain": """
        ?property rdfs:domain ?domain . ?thing ?property ?value
        FILTER NOT EXISTS { ?domain (owl:unionOf/rdf:rest*/rdf:first)? ?kind . ?thing a ?kind }""",
    "a mission ends before its launch": """
        ?thing space:launchDate ?launch ; space:endDate ?end
        FILTER(!COALESCE(?launch <= ?end, false))""",
    "an active mission has ended": '?thing space:status "active" ; space:endDate ?end',
    "a mission is older than its rocket": """
        ?thing space:launchDate ?launch ; space:rocket/space:firstFlightYear ?year
        FILTER(YEAR(?launch) < ?year)""",
}


def test_built_files_are_in_sync():
    built = runpy.run_path(str(ROOT / "tools/demo_data.py"))["built_files"]()
    for name, text in built.items():
        stored = (ROOT / "data" / name).read_text(encoding="utf-8")
        assert stored.splitlines() == text.splitlines(), "Run python tools/demo_data.py"


@pytest.mark.parametrize("fault", FAULTS)
def test_graph_is_consistent(fault):
    store = Store()
    store.load(path=ROOT / "data/missions.ttl", format=RdfFormat.TURTLE)
    found = store.query(f"SELECT ?thing WHERE {{ {FAULTS[fault]} }}", prefixes=PREFIXES)
    assert [row["thing"].value for row in found] == []


def test_every_question_has_an_answer():
    lines = (ROOT / "data/questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    assert len({question["id"] for question in questions}) == len(questions) >= 40
    assert [each["id"] for each in questions if each["answers"] in ([], [["0"]])] == []
