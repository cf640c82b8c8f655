"""Print how often the planner can express, and finds, a plan with the gold answer.

    python tools/planner_reach.py DATA

*Recall* is such a plan among the search's first 24. *Reach* also counts those that a wider search
finds when it is held to the gold query's terms, so it is a lower bound on what the algebra can do.
"""

import random
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

import pandas as pd

import kgagents as kga
from kgagents.knowledge.graph import opened_of
from kgagents.planner.ground.grounding import ground
from kgagents.planner.ground.question import parse_question
from kgagents.planner.rank.weights import shipped_model
from kgagents.planner.search.readings import searched
from kgagents.planner.train.contests import has_rows
from kgagents.planner.train.lessons import Lesson, folder_lessons, gold_of, guided
from kgagents.scoring.questions import read_questions

MOST = 200


def lessons(data: Path) -> list[Lesson]:
    sets = [
        [
            lesson
            for folder in sorted((data / "qa").glob(name))
            for lesson in folder_lessons(folder, "test.jsonl", name)
        ]
        for name in ("wild-*", "overnight-*", "metaqa")
    ]
    tables = data / "wikitablequestions"
    sets.append(
        [
            Lesson(tables.name, str(next(tables.glob(f"graphs/{one.fields['db']}.*"))), one)
            for one in read_questions(tables / "questions.jsonl")
        ]
    )
    return [one for own in sets for one in random.Random(0).sample(own, min(MOST, len(own)))]


def measure(own: list[Lesson]) -> list[dict[str, object]]:
    graph, weights, rows = opened_of(kga.open(own[0].source)), shipped_model().scorer, []
    for family, _, question in own:
        if (gold := gold_of(graph, question)).keys is None:
            continue
        grounding = ground(graph, parse_question(question.text))
        marks = [has_rows(one, gold) for one in searched(grounding, weights)[1]]
        held = guided(grounding, gold) if gold.terms else grounding
        reach = any(marks) or any(has_rows(o, gold) for o in searched(held, weights, effort=3)[1])
        kind = question.fields.get("kind")
        rows.append({"set": family, "kind": kind, "reach": reach, "recall": any(marks[:24])})
    return rows


if __name__ == "__main__":
    ordered = sorted(lessons(Path(sys.argv[1])), key=lambda one: one.source)
    groups = [list(own) for _, own in groupby(ordered, lambda one: one.source)]
    with ProcessPoolExecutor(2) as pool:
        table = pd.DataFrame([row for rows in pool.map(measure, groups) for row in rows])
    print(table.groupby("set")[["reach", "recall"]].mean().round(3))
    print(table[table.set == "wild-*"].groupby("kind").recall.mean().round(2))
