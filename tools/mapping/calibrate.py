"""Fit the confidence of the mapping planner's choices, and write assets/mapping/confidence.json.

    python tools/mapping/calibrate.py [report]

Each graph of the planner's corpus, which a language model wrote, is flattened into a table for each
class. Its ontology is read off its triples, loses some terms and gains those of other graphs. Names
of tables and columns are damaged in the ways that people's are. Each fifth of the graphs is
held out to report the calibration, and the weights that ship are fitted on all. With `report`,
nothing is written.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyoxigraph
from cases import abbreviated
from sklearn.linear_model import LogisticRegression

from kgagents.core.settings import Config
from kgagents.graph.profile import is_vocabulary
from kgagents.graph.terms import OWL, RDFS, TYPE, local_name, name_from_iri
from kgagents.mapping.plan.ontology import LABEL, read_ontology
from kgagents.mapping.plan.options import Scout, Steering
from kgagents.mapping.plan.proposals import Planning
from kgagents.mapping.tables.database import database
from kgagents.mapping.tables.overlaps import find_inclusions
from kgagents.mapping.tables.profiles import profile_table
from kgagents.mapping.tables.tables import Readings, load_tables
from kgagents.text.embedding import optional_embedder
from kgagents.text.lexicon import related
from kgagents.text.matcher import Matcher

ROOT = Path(__file__).parents[2]
Things = dict[str, dict[str, list]]


def read(path: Path) -> Things:
    things: Things = defaultdict(lambda: defaultdict(list))
    for quad in pyoxigraph.parse(path=path):
        if isinstance(quad.subject, pyoxigraph.NamedNode):
            things[quad.subject.value][quad.predicate.value].append(quad.object)
    return {name: own for name, own in things.items() if TYPE in own}


def kind_of(things: Things, name: str) -> str | None:
    kind = things[name][TYPE][0].value if name in things else None
    return None if kind is None or is_vocabulary(kind) else kind


def axioms(things: Things) -> set[tuple[str, str, str]]:
    found = {(LABEL, TYPE, OWL + "AnnotationProperty")}
    for name, own in things.items():
        for key, values in own.items() if (kind := kind_of(things, name)) else ():
            found.add((kind, TYPE, OWL + "Class"))
            end = getattr(values[0], "datatype", None)
            if not is_vocabulary(key) and (
                end := end.value if end else kind_of(things, values[0].value)
            ):
                sort = "DatatypeProperty" if hasattr(values[0], "datatype") else "ObjectProperty"
                found |= {
                    (key, TYPE, OWL + sort),
                    (key, RDFS + "domain", kind),
                    (key, RDFS + "range", end),
                }
    return found


def damaged(term: str, dice: random.Random, number: int) -> str:
    words = name_from_iri(term).lower().split()
    synonyms = sorted(word for word, way in related(words[-1]).items() if way == "synonym")
    ways = [
        (words, 40),
        ([abbreviated(" ".join(words))], 15),
        ([dice.choice(words)], 10),
        ([*words[:-1], dice.choice(synonyms or words[-1:])], 25),
        ([f"c{number}"], 10),
    ]
    return "_".join(dice.choices(*zip(*ways, strict=True))[0])


def flattened(things: Things, dice: random.Random) -> tuple[dict[str, pd.DataFrame], dict]:
    def cell(value: pyoxigraph.NamedNode) -> str:
        labels = things.get(value.value, {}).get(LABEL)
        return (
            labels[0].value
            if labels
            else local_name(value.value)
            if value.value in things
            else value.value
        )

    tables, gold = {}, {}
    kinds = Counter(filter(None, (kind_of(things, name) for name in things)))
    for number, (kind, _) in enumerate(kinds.most_common(dice.choice([1, 2, 4]))):
        rows = [
            {LABEL: cell(pyoxigraph.NamedNode(name))}
            | {
                key: "; ".join(map(cell, values))
                for key, values in own.items()
                if not is_vocabulary(key)
            }
            for name, own in things.items()
            if kind_of(things, name) == kind
        ]
        frame, table = (
            pd.DataFrame(rows[:60]).iloc[:, :10],
            f"{damaged(kind, dice, number)}_{number}",
        )
        names = {
            key: damaged("urn:name" if key == LABEL else key, dice, at)
            for at, key in enumerate(frame)
        }
        tables[table] = frame.rename(columns=names)
        gold |= {(table, ""): kind} | {(table, name): key for key, name in names.items()}
    return tables, gold


def lessons(
    things: Things, others: list[Things], matcher: Matcher, dice: random.Random
) -> Iterator[tuple]:
    own = axioms(things)
    lost = {name for name, _, _ in sorted(own) if name != LABEL and dice.random() < 0.07}
    every = {one for one in own.union(*map(axioms, others)) if lost.isdisjoint(one)}
    store = pyoxigraph.Store()
    store.extend(pyoxigraph.Quad(*map(pyoxigraph.NamedNode, one)) for one in every)
    if not any(kind == OWL + "Class" for _, _, kind in own & every):
        return
    scout, (frames, gold) = (
        Scout(read_ontology(store, {}), matcher, Steering()),
        flattened(things, dice),
    )
    with database() as db:
        tables = load_tables(db, frames, Readings())
        profiles = {name: profile_table(db, table) for name, table in tables.items()}
        _, choices = Planning(scout, profiles, find_inclusions(db, tables, profiles)).aligned(
            "urn:", None
        )
    roots = {}
    for choice, signs in choices:
        wanted = gold.get((choice.table, choice.column), "")
        said = {
            local_name(term).lower()
            for term in (choice.terms if choice.column else choice.terms[:1])
        }
        is_right = local_name(wanted).lower() in said or (
            wanted == LABEL and bool(said & {"name", "title"})
        )
        is_right = is_right or (not choice.column and wanted in choice.terms)
        roots.setdefault(choice.table, (signs, is_right))
        if signs:
            yield (
                "column" if choice.column else "table",
                dict(signs),
                is_right and roots[choice.table][1],
                roots[choice.table][0],
            )


def fitted(rows: list[tuple]) -> dict:
    """Fit tables first, since a table's chance is one of the signs of its columns."""
    weights: dict = {"biases": {}}
    for part in ("table", "column"):
        own = [
            (with_table(weights, signs, table), is_right)
            for of, signs, is_right, table in rows
            if of == part
        ]
        frame = pd.DataFrame([signs for signs, _ in own], dtype=float).fillna(0)
        model = LogisticRegression(C=10, max_iter=1000).fit(
            frame, [is_right for _, is_right in own]
        )
        weights[part] = dict(zip(frame, model.coef_[0].round(2).tolist(), strict=True))
        weights["biases"][part] = round(float(model.intercept_[0]), 2)
    return weights


def chance(weights: dict, part: str, signs: dict) -> float:
    total = sum(weight * signs.get(name, 0) for name, weight in weights[part].items())
    return 1 / (1 + np.exp(-total - weights["biases"][part]))


def with_table(weights: dict, signs: dict, table: dict) -> dict:
    return (
        signs | {"table": chance(weights, "table", table)} if "table" in signs and table else signs
    )


def main(*, writes: bool) -> None:
    graphs = [read(path) for path in sorted(ROOT.glob("nbs/planner/train/corpus/*/graph.ttl"))]
    matcher, dice = Matcher(optional_embedder(Config().embedding_model)), random.Random(0)
    by_graph = [
        [
            one
            for size in (0, 3, 10)
            for one in lessons(things, dice.sample(graphs, size), matcher, dice)
        ]
        for things in graphs
    ]
    results = []
    for fold in range(5):
        weights = fitted(
            [row for at, rows in enumerate(by_graph) if at % 5 != fold for row in rows]
        )
        results += [
            (part, chance(weights, part, with_table(weights, signs, table)), is_right)
            for rows in by_graph[fold::5]
            for part, signs, is_right, table in rows
        ]
    frame = pd.DataFrame(results, columns=["part", "confidence", "right"])
    bins = frame.groupby(
        ["part", pd.cut(frame.confidence, [0, 0.2, 0.4, 0.6, 0.8, 0.9, 1])], observed=True
    )
    print(
        bins.agg(
            count=("right", "size"), said=("confidence", "mean"), right=("right", "mean")
        ).round(2)
    )
    if not writes:
        return
    weights = fitted([row for rows in by_graph for row in rows])
    (ROOT / "kgagents/assets/mapping/confidence.json").write_text(
        json.dumps(weights, indent=1) + "\n"
    )


if __name__ == "__main__":
    main(writes=sys.argv[1:] != ["report"])
