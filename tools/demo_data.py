"""Build data/missions.ttl from the tables and the ontology, and answer data/questions.jsonl."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, RdfFormat, Store

import kgagents
from kgagents.federation.federation import parts_of
from kgagents.federation.queries.placement import Placer, members_of
from kgagents.query.compiler import compile_query
from kgagents.query.parsing import parse_query

DATA = Path(__file__).resolve().parents[1] / "data"
HEADER = """# Built by tools/demo_data.py from ontology.ttl and tables/. Edit those, not this file.

@prefix id: <https://example.org/space/id/> .
"""

LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
SHARD_HEADER = """# Illustrative, and built by tools/demo_data.py.
@prefix id: <https://example.org/space/id/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix space: <https://example.org/space/ontology#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
SHARDS = {
    "missions": ["missions", "instruments"],
    "bodies": ["bodies"],
    "agencies": ["agencies", "countries"],
    "launchers": ["rockets", "launch_sites"],
}
CLASSES = {
    "missions": "space:Mission",
    "bodies": "space:CelestialBody",
    "agencies": "space:Agency",
    "rockets": "space:Rocket",
    "launch_sites": "space:LaunchSite",
    "instruments": "space:Instrument",
    "countries": "space:Country",
}

# Each column's property, and the form of its values in `term`.
COLUMNS = {
    "name": ("rdfs:label", "text"),
    "aliases": ("skos:altLabel", "text"),
    "agencies": ("space:agency", "link"),
    "targets": ("space:target", "link"),
    "rocket": ("space:rocket", "link"),
    "launch_site": ("space:launchSite", "link"),
    "mission": ("space:carriedBy", "link"),
    "orbits": ("space:orbits", "link"),
    "country": ("space:country", "link"),
    "launch_date": ("space:launchDate", "date"),
    "end_date": ("space:endDate", "date"),
    "mass_kg": ("space:mass", "decimal"),
    "status": ("space:status", "text"),
    "radius_km": ("space:radius", "decimal"),
    "discovered": ("space:discoveryYear", "integer"),
    "founded": ("space:foundingYear", "integer"),
    "height_m": ("space:height", "decimal"),
    "first_flight": ("space:firstFlightYear", "integer"),
    "latitude": ("space:latitude", "decimal"),
    "longitude": ("space:longitude", "decimal"),
    "type": ("space:instrumentType", "text"),
}


def term(value: str, form: str) -> str:
    """Return one value of a table in Turtle."""
    match form:
        case "link":
            plain = unicodedata.normalize("NFKD", value).encode("ascii", "ignore").decode()
            return "id:" + re.sub(r"[^\w-]+", "_", plain.replace("'", ""))
        case "date":
            return f'"{value}"^^xsd:date'
        case "decimal":
            return str(float(value))
        case "integer":
            return str(int(value))
    return json.dumps(value, ensure_ascii=False)


def description(row: dict[str, str], table: str) -> str:
    """Return the Turtle of one row. Both classes are stated, so queries need no inference."""
    classes = [CLASSES[table]]
    if "kind" in row:
        classes.append("space:" + row["kind"].title().replace(" ", ""))
    lines = [f"{term(row['name'], 'link')} a {', '.join(classes)}"]
    for column, cell in row.items():
        if cell and column != "kind":
            name, form = COLUMNS[column]
            lines.append(f"{name} {', '.join(term(value, form) for value in cell.split(';'))}")
    return " ;\n    ".join(lines) + " .\n"


def descriptions(table: str) -> list[str]:
    """Return the Turtle of each row of a table."""
    with (DATA / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return [description(row, table) for row in csv.DictReader(file)]


def graph_text() -> str:
    """Return the ontology and every table as one Turtle document."""
    parts = [HEADER + (DATA / "ontology.ttl").read_text(encoding="utf-8")]
    for table in CLASSES:
        parts += [f"# From tables/{table}.csv\n", *descriptions(table)]
    return "\n".join(parts)


def shard_texts() -> dict[str, str]:
    """Return the members of the demo federation: some tables each, with their terms' labels."""
    ontology = Store()
    ontology.load(path=DATA / "ontology.ttl", format=RdfFormat.TURTLE)
    labels = {
        f"space:{quad.subject.value.partition('#')[2]}": quad.object.value
        for quad in ontology.quads_for_pattern(None, NamedNode(LABEL), None)
    }
    texts = {}
    for name, tables in SHARDS.items():
        body = "\n".join(part for table in tables for part in descriptions(table))
        terms = sorted(set(re.findall(r"space:\w+", body)))
        named = "".join(f"{term} rdfs:label {json.dumps(labels[term])} .\n" for term in terms)
        texts[f"shards/{name}.ttl"] = f"{SHARD_HEADER}\n{named}\n{body}"
    return texts


def answered(store: Store) -> Iterator[dict[str, object]]:
    """Yield each question with the rows that its query returns."""
    for line in (DATA / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        question = json.loads(line)
        result = store.query(question["sparql"])
        rows: set[tuple[str, ...]]
        if isinstance(result, QueryBoolean):
            columns, rows = [], {(str(bool(result)).lower(),)}
        else:
            assert isinstance(result, QuerySolutions)
            columns = [variable.value for variable in result.variables]
            rows = {tuple(cell.value if cell else "" for cell in row) for row in result}
        yield question | {"answers": sorted(rows), "info": question["info"] | {"columns": columns}}


def federated_text(questions: str) -> str:
    """Return the questions whose queries need several shards, each placed on them."""
    with kgagents.federate(DATA / "shards") as federation:
        catalogue = parts_of(federation).catalogue
        placer, lines = Placer(catalogue, list(SHARDS)), []
        for question in map(json.loads, questions.splitlines()):
            query = placer.place(parse_query(question["sparql"]))
            if len(members_of(query, catalogue)) > 1:
                sparql = compile_query(query, catalogue.prefixes(list(SHARDS)))
                sparql = re.sub(r"127\.0\.0\.1:\d+", "demo.invalid", sparql)
                lines.append(json.dumps(question | {"sparql": sparql}) + "\n")
    return "".join(lines)


def built_files() -> dict[str, str]:
    """Return the text that each built file should have, by name."""
    turtle = graph_text()
    store = Store()
    store.load(turtle, RdfFormat.TURTLE)
    questions = "".join(json.dumps(question) + "\n" for question in answered(store))
    built = {"missions.ttl": turtle, "questions.jsonl": questions, **shard_texts()}
    return built | {"federated.jsonl": federated_text(questions)}


if __name__ == "__main__":
    for file_name, text in built_files().items():
        (DATA / file_name).write_text(text, encoding="utf-8")
