"""Mappings that would be false are not made, or do not pass; and people can correct the rest."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from browsing import mount

import kgagents as kga
from kgagents.api.mapping import mapping_request
from kgagents.core.files import demo_folder
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.mapping.run.pipeline import run_pipeline
from kgagents.ui.mapping import Review

SPACE = demo_folder() / "ontology.ttl"
ROCKETS, COUNTRIES, AGENCIES, BODIES = (
    pd.read_csv(demo_folder() / "tables" / f"{name}.csv")
    for name in ("rockets", "countries", "agencies", "bodies")
)
FLEET = {"rockets": ROCKETS, "countries": COUNTRIES}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def count(run, kind):
    return (run.folder / "knowledge_graph.nt").read_text("utf-8").count(f"#{kind}> .")


def findings(run, check):
    return " ".join(run.checks.set_index("check").findings[check])


def test_tables_that_each_count_from_one_are_not_merged():
    old = pd.DataFrame({"id": [1, 2], "name": ["Thor", "Atlas"]})
    new = pd.DataFrame({"id": [1, 2], "name": ["Vega", "Electron"]})
    more = pd.DataFrame({"id": [1, 2], "name": ["Thor", "Atlas"], "height": [19.8, 25.0]})
    assert count(kga.map_tables({"old rockets": old, "new rockets": new}, SPACE), "Rocket") == 4
    assert count(kga.map_tables({"old rockets": old, "tall rockets": more}, SPACE), "Rocket") == 2


@pytest.mark.parametrize(
    "headers", [["designation", "origin", "h", "debut"], ["country name", "b", "c", "d"]]
)
def test_renamed_columns_make_no_rocket_a_country(headers):
    run = kga.map_tables({"t1": ROCKETS.set_axis(headers, axis=1), "countries": COUNTRIES}, SPACE)
    assert count(run, "Country") == 12
    assert count(run, "Rocket") == 39 or not run.passed


@pytest.mark.parametrize(
    ("term", "message"),
    [("space:radius", "where a row is a space:Rocket"), ("space:agency", "such as .* name none")],
)
@pytest.mark.parametrize("others", [{}, {"agencies": AGENCIES, "bodies": BODIES}])
def test_a_pin_that_does_not_fit_says_why(term, message, others):
    with pytest.raises(kga.InputError, match=message):
        kga.map_tables(FLEET | others, SPACE, pins={"rockets.height_m": term})


def test_what_fits_no_term_is_flagged_or_kept():
    table = ROCKETS[["name"]].assign(paint="white", crew_size=3, remarks="none yet")
    dropped = kga.map_tables({"rockets": table}, SPACE)
    assert not dropped.passed and "Only 25% of the cells" in findings(dropped, "Coverage")
    partly = dropped.rerun({"paint": None, "remarks": None})
    assert partly.passed and "passed, with 1 choice to review" in repr(partly)
    assert partly.to_review[0].startswith("rockets.crew_size is not in the graph")
    kept = kga.map_tables({"rockets": table}, SPACE, unmatched="keep")
    assert kept.passed and kept.metrics["L3_cells_reached"] == 1
    assert len(kept.graph.query("SELECT ?r { ?r a space:Rocket ; my:crewSize 3 }")) == 39


def entity(name, table, kind, key, **more):
    labelled = [{"property": "rdfs:label", "columns": ["name"]}]
    return {"name": name, "table": table, "kind": kind, "key": key, "attributes": labelled} | more


def link(subject, name, value, **more):
    return {
        "table": "rockets",
        "subject": {"entity": subject},
        "property": name,
        "object": {"entity": value, **more},
    }


@pytest.mark.parametrize(
    ("entities", "links", "message"),
    [
        (
            [entity("Extra", "rockets", "Country", ["name"])],
            [link("Rocket", "country", "Extra")],
            "39 rows of rockets would make a new country, beside the 12",
        ),
        (
            [entity("Trip", "rockets", "Mission", ["name"], attributes=[])],
            [link("Trip", "rocket", "Rocket")],
            "holds nothing",
        ),
        (
            [],
            [link("Rocket", "country", "Country", columns=["name"])],
            "39 of 39 values of rockets.name refer to no row",
        ),
        (
            [
                entity("Rocket", "rockets", "Rocket", ["n"]),
                entity("Country", "countries", "Country", ["n"], same_as="Rocket"),
            ],
            [],
            "100% of them differ in rdfs:label",
        ),
        ([entity("Rocket", "rockets", "Rocket", ["country"])], [], "same key differ in rdfs:label"),
    ],
)
def test_each_check_on_the_things_can_fail(entities, links, message):
    tables = {name: table.assign(n=range(len(table))) for name, table in FLEET.items()}
    config = {
        "mapping_roles": {"questions": {"model": "planner"}},
        "max_logic_retries": 0,
        "max_shacl_retries": 0,
        "max_question_retries": 0,
    }
    model = ScriptedModel(
        calling("set_entities", entities=entities), calling("set_links", links=links)
    )
    request = mapping_request(tables, SPACE, model="scripted", config=config)
    run = run_pipeline(replace(request, connect=lambda _: model))
    assert run.checks.set_index("check").status["Things"] == "failed" and message in findings(
        run, "Things"
    )


def test_pins_set_keys_patterns_joins_and_outside_terms():
    numbered = COUNTRIES.assign(n=range(12))
    rockets = ROCKETS.assign(country=ROCKETS.country.map(numbered.set_index("name").n))
    pins = {
        "countries@iri": "urn:land:{name}",
        "rockets@key": "name, first_flight",
        "rockets.country@join": "countries.n",
        "countries.n": "schema:position",
    }
    run = kga.map_tables({"rockets": rockets, "countries": numbered}, SPACE, pins=pins)
    query = "SELECT ?r { ?r space:country <urn:land:Japan> . <urn:land:Japan> schema:position ?n }"
    assert run.passed and all(
        re.search(r"/Rocket/.+/\d{4}$", one) for one in run.graph.query(query).r
    )
    assert len(run.graph.query(query)) == (ROCKETS.country == "Japan").sum()
    apart = kga.map_tables(
        FLEET, SPACE, pins={"rockets.country@join": None, "rockets.country": "rdfs:comment"}
    )
    assert (
        not apart.plan.links
        and len(apart.rerun({"rockets.country@join": "?", "rockets.country": "?"}).plan.links) == 1
    )
    with pytest.raises(kga.InputError, match="Did you mean 'space:height'"):
        run.rerun({"rockets.height_m": "space:heigth"})


def test_the_review_searches_all_terms_and_undoes(page):
    run = kga.map_tables(FLEET, SPACE)
    widget, first = Review(run), run.folder
    widget.correct({"rockets.height_m": ""})
    second, sent = run.folder, []
    widget.correct = sent.append
    mount(page, widget)
    page.get_by_label("Term for rockets.height_m").select_option(label="undo the pin")
    page.get_by_label("Term for rockets.first_flight").select_option(label="search all terms…")
    assert page.evaluate(
        "[...document.activeElement.list.options].some((one) => one.value == 'space:latitude')"
    )
    page.keyboard.type("space:founded")
    page.get_by_text("Pin and run again").click()
    page.get_by_text("Undo the last change").click()
    page.get_by_text("Undo the last change").wait_for(state="detached")
    assert sent == [{"rockets.height_m": "?", "rockets.first_flight": "space:founded"}]
    assert run.folder == first != second


def test_a_run_is_one_offline_page(page):
    run = kga.map_tables(
        {"rockets": ROCKETS.assign(**{"<b>paint": "white"}), "countries": COUNTRIES}, SPACE
    )
    page.goto(run.report().as_uri())
    text = page.inner_text("main")
    assert "rockets.<b>paint is not in the graph" in text and "Sample triples" in text
    assert "space:height" in text and page.locator("svg .kga-box").count() == 2
    old = Path(__file__).parent / "stored/0.1.0/mapped"
    subprocess.run(
        [Path(sys.executable).with_name("kgagents"), "report", old, "--out", "old.html"], check=True
    )
    assert "SHACL passed" in Path("old.html").read_text("utf-8")


EVENTS = """@prefix : <urn:events#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Actor rdfs:subClassOf :Entity . :Person rdfs:subClassOf :Actor . :Artwork rdfs:subClassOf :Entity .
:Event rdfs:subClassOf :Entity . :Birth rdfs:subClassOf :Event . :Death rdfs:subClassOf :Event .
:Production rdfs:subClassOf :Event . :TimeSpan rdfs:subClassOf :Entity .
:Place rdfs:subClassOf :Entity .
:wasBorn rdfs:domain :Person ; rdfs:range :Birth . :diedIn rdfs:domain :Person ; rdfs:range :Death .
:broughtIntoLife rdfs:domain :Birth ; rdfs:range :Person .
:wasDeathOf rdfs:domain :Death ; rdfs:range :Person .
:hasTimeSpan rdfs:domain :Event ; rdfs:range :TimeSpan .
:tookPlaceAt rdfs:domain :Event ; rdfs:range :Place .
:wasProducedBy rdfs:domain :Artwork ; rdfs:range :Production .
:carriedOutBy rdfs:domain :Event ; rdfs:range :Actor .
:fallsWithin rdfs:domain :Place ; rdfs:range :Place .
:hasResidence rdfs:domain :Actor ; rdfs:range :Place .
:atSomeTimeWithin rdfs:domain :TimeSpan ; rdfs:range rdfs:Literal . :Entity rdfs:label "entity" ."""


def test_a_column_is_reached_by_a_path_through_events(tmp_path):
    (tmp_path / "events.ttl").write_text(EVENTS)
    people = {
        "name": ["Ada Lovelace", "Alan Turing"],
        "birth date": ["1815-12-10", "1912-06-23"],
        "date of death": ["1852-11-27", "1954-06-07"],
        "birth place": ["London", "Maida Vale"],
    }
    run = kga.map_tables({"persons": pd.DataFrame(people)}, "events.ttl")
    found = run.graph.query(
        """PREFIX : <urn:events#> SELECT ?born ?died ?place { ?who rdfs:label "Alan Turing" ;
        :wasBorn [ :hasTimeSpan/:atSomeTimeWithin ?born ; :tookPlaceAt/rdfs:label ?place ] ;
        :diedIn/:hasTimeSpan/:atSomeTimeWithin ?died }"""
    )
    assert [[str(cell)[:10] for cell in row] for row in found.values] == [
        ["1912-06-23", "1954-06-07", "Maida Vale"]
    ]


def test_an_example_shows_where_columns_with_mute_headers_go(tmp_path):
    (tmp_path / "events.ttl").write_text(EVENTS)
    works = [
        ("The Night Watch", "Rembrandt van Rijn", 1642),
        ("View of Delft", "Johannes Vermeer", 1661),
        ("The Starry Night", "Vincent van Gogh", 1889),
    ]
    made = [
        f''':w{n} a :Artwork ; rdfs:label "{title}" ; :wasProducedBy :p{n} . :p{n} a :Production ;
        :carriedOutBy :a{n} ; :hasTimeSpan :t{n} . :a{n} a :Person ; rdfs:label "{maker}" .
        :t{n} a :TimeSpan ; :atSomeTimeWithin {year} .'''
        for n, (title, maker, year) in enumerate(works)
    ]
    (tmp_path / "example.ttl").write_text("\n".join([*EVENTS.splitlines()[:2], *made]))
    rows = [
        ("The Milkmaid", "Johannes Vermeer", 1658),
        ("The Potato Eaters", "Vincent van Gogh", 1885),
        ("The Merry Family", "Jan Steen", 1668),
    ]
    table = {"t": pd.DataFrame(rows, columns=["f1", "f2", "f3"])}
    assert not kga.map_tables(table, "events.ttl").passed
    found = kga.map_tables(table, "events.ttl", examples="example.ttl").graph.query(
        """PREFIX : <urn:events#> SELECT ?maker ?year {
        [ rdfs:label "The Merry Family" ] :wasProducedBy
        [ :carriedOutBy/rdfs:label ?maker ; :hasTimeSpan/:atSomeTimeWithin ?year ] }"""
    )
    assert found.values.tolist() == [["Jan Steen", 1668]]
