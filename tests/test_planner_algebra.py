"""Each plan's SPARQL gives what evaluating the plan in Python gives."""

import random
from functools import cache
from pathlib import Path

import pytest

from kgagents.core.settings import Config, GraphConfig
from kgagents.knowledge.opened import open_graph
from kgagents.planner.ground.grounding import ground
from kgagents.planner.ground.question import parse_question
from kgagents.planner.operators.plan import Writer
from kgagents.planner.rank.weights import shipped_model
from kgagents.planner.search.readings import searched
from kgagents.planner.train.lessons import folder_lessons, keys_of
from kgagents.query.compiler import compile_query
from kgagents.scoring.metrics import row_keys

CORPUS = Path(__file__).parent.parent / "nbs/planner/train/corpus"
BY_SPELLING = dict.fromkeys(["entities", "properties", "classes", "literals"], "fuzzy")


@cache
def opened(name):
    lessons = list(folder_lessons(CORPUS / name, "questions.jsonl", "corpus"))
    return open_graph(GraphConfig(source=lessons[0].source, **BY_SPELLING), Config()), lessons


def disagreements(name, seed):
    """Yield the plans that differ, of those that shaken weights find for a random question."""
    (graph, lessons), rng = opened(name), random.Random(seed)
    weights = {key: value + rng.gauss(0, 0.3) for key, value in shipped_model().scorer.items()}
    grounding = ground(graph, parse_question(rng.choice(lessons).question.text))
    scene, readings = searched(grounding, weights)
    for reading in rng.sample(readings, min(len(readings), 8)):
        sparql = compile_query(reading.plan.query(Writer(scene.world)), graph.prefixes)
        is_nameless = any(str(value).startswith("_:") for row in reading.rows for value in row)
        if not is_nameless and keys_of(reading.rows) != row_keys(graph.run(sparql).lexical_rows()):
            yield f"{reading.plan.reading(scene.atlas)}\n{sparql}"


# The seeds are fixed, since Hypothesis's own vary with the modules that a process has loaded.
# One in some hundreds rewards a step that takes no word, which gives plans too long to run.
@pytest.mark.parametrize("name", ["clan", "shop", "terms", "sandwiches", "flights", "series"])
def test_sparql_agrees_with_python(name):
    assert not [plan for seed in range(12) for plan in disagreements(name, seed)]
