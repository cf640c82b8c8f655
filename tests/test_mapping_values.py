"""Cells whose meaning depends on their column, their format, their unit or their property."""

import datetime
import json
import re
import shutil
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import kgagents as kga

RANGES = {
    "string": "name hangar postcode region",
    "integer": "crew budget minMass maxMass",
    "decimal": "heightInMetres priceInEuros",
    "gYear": "foundingYear",
    "date": "openingDate",
    "dateTime": "lastLaunch",
    "time": "closingTime",
    "duration": "countdown",
}
ONTOLOGY = """@prefix : <http://o.test/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Site a owl:Class . :Pad a owl:Class . :pad rdfs:domain :Site ; rdfs:range :Pad .
:email a owl:ObjectProperty ; rdfs:domain :Site .
""" + "".join(
    f":{name} rdfs:domain :Site ; rdfs:range xsd:{datatype} .\n"
    for datatype, names in RANGES.items()
    for name in names.split()
)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("o.ttl").write_text(ONTOLOGY)


def mapped(ontology="o.ttl", options=None, **texts):
    for name, text in texts.items():
        Path(f"{name}.csv").write_text(text, "utf-8")
    files = [f"{name}.csv" for name in texts]
    return kga.map_tables(files, ontology, embedding_model="", **options or {})


def values(run, name):
    """Return the objects of a property, by their subjects' order, with short datatypes."""
    text = (run.folder / "knowledge_graph.nt").read_text("utf-8")
    found = re.findall(rf"/{name}> (.*) \.\n", text)
    return [
        re.sub(r'"|<http://www.w3[^#]*#|<https://example.org/resource/|[<>]', "", o) for o in found
    ]


def told(run):
    return "\n".join(finding for findings in run.checks.findings for finding in findings)


def test_commas_are_read_by_the_range_and_the_keys_and_stay_so_next_month():
    sites = (
        'id,name,hangar,budget,pads\na,Kourou,"101,102","101,102","12,204"\nb,Wallops,305,305,7\n'
    )
    run = mapped(sites=sites, pads="id\n7\n12\n204\n")
    assert run.passed and values(run, "hangar") == ["101,102", "305"]
    assert values(run, "budget") == ["101102^^integer", "305^^integer"]
    assert values(run, "pad") == ["Pad/12", "Pad/204", "Pad/7"] and "read_as" not in told(run)
    later = mapped(None, {"mapping": run}, sites=sites, pads="id\n7\n12\n204\n")
    assert all(values(later, name) == values(run, name) for name in ("hangar", "budget", "pad"))


def test_commas_that_nothing_settles_are_for_review():
    sites = 'name,hangars\nKourou,"101,102"\nWallops,305\n'
    assert "sites.hangars has commas" in mapped(None, sites=sites).to_review[0]
    run = mapped(None, {"read_as": {"hangars": "list"}}, sites=sites)
    assert values(run, "hangars") == ["101", "102", "305"] and not run.to_review
    with pytest.raises(kga.InputError, match="mean 'hangars'"):
        mapped(None, {"read_as": {"hangar": "list"}}, sites=sites)


def test_moments_of_any_spelling_and_an_odd_cell():
    run = mapped(
        sites="""id,founding year,opening date,last launch,closing time,countdown,crew
a,-38,-0012-11-29,2024-01-31 09:05:01.5+01,9:05,1 days 02:00:00,3
b,800,13/02/1965,2024-02-01 10:00 UTC,6:30 PM,37:30:00,unknown
c,1964,not yet,2024-02-02,23:59:59,PT5M,4
d,1945,30/02/1965,NA,,,5
e,1945,14/02/1965,,,,
f,1945,15/02/1965,,,,
g,1945,16/02/1965,,,,
h,1945,17/02/1965,,,,
i,1945,18/02/1965,,,,
j,1945,19/02/1965,,,,
"""
    )
    assert values(run, "foundingYear")[:3] == ["-0038^^gYear", "0800^^gYear", "1964^^gYear"]
    assert values(run, "openingDate")[:3] == [
        f"{day}^^date" for day in ("-0012-11-29", "1965-02-13", "1965-02-14")
    ]
    assert values(run, "lastLaunch") == [
        f"2024-{moment}^^dateTime"
        for moment in ("01-31T09:05:01.5+01:00", "02-01T10:00:00Z", "02-02T00:00:00")
    ]
    assert values(run, "closingTime") == ["09:05:00^^time", "18:30:00^^time", "23:59:59^^time"]
    assert values(run, "countdown") == ["P1DT2H^^duration", "PT37H30M^^duration", "PT5M^^duration"]
    assert values(run, "crew") == ["3^^integer", "4^^integer", "5^^integer"]
    assert run.passed and "no date are left out (2): not yet (row 3), 30/02/1965 (row 4)" in told(
        run
    )
    assert "unknown (row 2)" in "".join(run.to_review)


def test_what_pandas_holds_and_a_cell_that_the_mapping_never_met():
    frame = pd.DataFrame({"name": ["Kourou"], "wait": [pd.Timedelta(hours=26)], "crew": [3]})
    run = kga.map_tables(frame.assign(at=pd.Timestamp("2024-01-31 09:05", tz="Europe/Paris")))
    assert values(run, "wait") + values(run, "at") == [
        "P1DT2H^^duration",
        "2024-01-31T08:05:00Z^^dateTime",
    ]
    later = kga.map_tables(frame.assign(at=None, crew="many"), mapping=run)
    assert "no integer are in the graph (1), such as many" in later.to_review[0]


def test_a_workbook_is_read_as_it_is_seen():
    book = openpyxl.Workbook()
    for row in [
        ["Launch sites"],
        ["Name", "Region", "Postcode", "Opening date", "Countdown", "Mass", None],
        [None, None, None, None, None, "min", "max"],
        ["Andøya", "North", 8480, datetime.date(1862, 8, 18), datetime.timedelta(hours=37.5), 1, 9],
        ["Esrange", None, 98128, datetime.date(1966, 9, 24), "#REF!", 2, 8],
    ]:
        book.active.append(row)
    for cells in ("A1:G1", "A2:A3", "F2:G2", "B4:B5"):
        book.active.merge_cells(cells)
    book.active["C4"].number_format = "00000"
    book.save("sites.xlsx")
    run = kga.map_tables("sites.xlsx", "o.ttl", embedding_model="")
    assert values(run, "region") == ["North"] * 2 and values(run, "postcode") == ["08480", "98128"]
    assert values(run, "openingDate")[0] == "1862-08-18^^date"
    assert values(run, "countdown") == ["PT37H30M^^duration"]
    assert values(run, "minMass") + values(run, "maxMass") == [
        f"{n}^^integer" for n in (1, 2, 9, 8)
    ]
    assert "E5 (#REF!)" in run.to_review[0] and "(Launch sites) is no data" in told(run)


def test_keys_that_differ_in_their_zeros_are_one_row():
    for pads, pad in (("001\n039", "39"), ("1\n39", "039")):
        run = mapped(sites=f"name,pad\nKourou,{pad}\nWallops,{pad}\n", pads=f"id\n{pads}\n")
        assert run.passed and set(values(run, "pad")) == {f"Pad/{pads.split()[1]}"}
        assert "to join pads.id" in told(run)
    later = mapped(None, {"mapping": run}, sites="name,pad\nKourou,001\n", pads="id\n1\n")
    assert values(later, "pad") == ["Pad/1"]


@pytest.mark.parametrize(
    "column",
    ["height (ft)\na,100\nb,10", "height\n,ft\na,100\nb,10", "height\na,100 ft\nb,3.048 m"],
)
def test_units_are_converted_once(column):
    run = mapped(
        options={"pins": {column.split("\n")[0]: "heightInMetres"}}, sites=f"id,{column}\n"
    )
    again = kga.map_tables(run.folder / "tables/sites.csv", mapping=run)
    for one in (run, again):
        assert values(one, "heightInMetres") == ["30.48^^decimal", "3.048^^decimal"]


def test_another_currency_fails():
    run = mapped(options={"pins": {"price": "priceInEuros"}}, sites="id,price\na,$5\nb,$7.50\n")
    assert not run.passed and "sites.price is in $, but its property in EUR" in told(run)


def test_iris_keep_letters_and_addresses_unless_an_earlier_release_made_them():
    run = mapped(sites="name,email\nAndøya 1/2,post+a@andoya.test\nEsrange,a@b.test\n")
    assert "/Site/Andøya%201%2F2>" in (run.folder / "knowledge_graph.nt").read_text("utf-8")
    assert values(run, "email")[0] == "mailto:post+a@andoya.test"

    early = shutil.copytree(Path(__file__).parent / "stored/0.1.0/mapped", "early")
    with Path("early/tables/countries.csv").open("a", encoding="utf-8") as table:
        table.write("Türkiye,\n")
    for mapping in (early, "early/temp_mapping.ttl"):
        run = kga.map_tables(mapping=mapping)
        assert "/Country/T%C3%BCrkiye>" in (run.folder / "knowledge_graph.nt").read_text("utf-8")
        assert json.loads((run.folder / "reading.json").read_text())["version"] == 1


def test_json_keeps_dates_and_numbers_as_text():
    sites = [
        {"id": 1.0, "opening date": "13.02.1965", "crew": "3", "budget": 7, "hangar": "1.2.2020"},
        {"id": 2.0, "opening date": "14.02.1965", "crew": "4", "budget": 8, "hangar": "1.3.2020"},
        {"id": 3.0, "budget": "n/a"},
    ]
    Path("sites.json").write_text(json.dumps(sites))
    run = kga.map_tables("sites.json", "o.ttl", embedding_model="")
    assert run.passed and "/Site/1> " in (run.folder / "knowledge_graph.nt").read_text()
    firsts = [values(run, name)[0] for name in ("openingDate", "crew", "budget", "hangar")]
    assert firsts == ["1965-02-13^^date", "3^^integer", "7^^integer", "1.2.2020"]


def test_rows_that_a_property_leads_to_get_its_range():
    more = ":Site rdfs:subClassOf :Place . :Range rdfs:subClassOf :Place ."
    more += " :parentRange a owl:ObjectProperty ."
    Path("o.ttl").write_text(
        f"{ONTOLOGY}{more} :parentRange rdfs:domain :Site ; rdfs:range :Range ."
    )
    run = mapped(
        sites="id,name,parent range\na,Cape,\nb,Pad 39,a\nc,Pad 40,a\nd,Beach,e\ne,Coast,\n"
    )
    assert run.passed and values(run, "parentRange") == ["Site/a", "Site/a", "Site/e"]
    assert len(run.graph.query("SELECT ?x { ?x a <http://o.test/Range> }")) == 2


def test_an_odd_cell_does_not_cost_a_column_of_dates_its_property():
    rows = [f"Site {day},2020-01-0{day}" for day in range(1, 6)]
    for last in ("2020-01-06", "unknown"):
        run = mapped(sites="\n".join(["name,open_day", *rows, f"Site 6,{last}"]))
        assert len(values(run, "openingDate")) == 6 - (last == "unknown")
    assert "unknown (row 6)" in " ".join(run.to_review)


def test_a_name_is_the_key_in_any_column():
    run = mapped(sites="region,crew,hangar,name\nEast,3,A,Cape\nEast,4,A,Kourou\nWest,3,B,Alba\n")
    assert "/Site/Kourou> " in (run.folder / "knowledge_graph.nt").read_text()


def test_a_saved_mapping_says_what_new_rows_lack():
    pads = "id,name\np1,North\np2,South\n"
    saved = mapped(sites="name,crew,pad\nCape,3,p1\nAlba,4,p2\nOban,5,p1\n", pads=pads)
    again = {"mapping": saved.folder}
    run = mapped(options=again, sites="name,crew,pad\nCape,,p1\nAlba,,p2\nOban,,p9\n", pads=pads)
    assert run.passed and run.to_review == [
        "sites.crew is empty, so it makes no triple.",
        "Rows whose ns:pad refers to no row: 1.",
    ]
    run = mapped(options=again, sites="name,crew,pad\nCape,3,p1\nAlba,4,p8\nOban,5,p9\n", pads=pads)
    assert not run.passed and "refers to no row: 2" in str(list(run.checks.findings))
