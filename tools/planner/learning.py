"""Collect the planner's candidates for questions with known answers, and fit its weights."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from planner.corpus import Lesson
from planner.questions import Asked
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kgagents.core.errors import QueryError
from kgagents.core.settings import Config, GraphConfig
from kgagents.graph.terms import Result, local_name
from kgagents.knowledge.opened import open_graph
from kgagents.planner.building import build_query, can_tie
from kgagents.planner.cues import parse_question
from kgagents.planner.enumerating import enumerate_plans
from kgagents.planner.grounding import Grounding, Weights, ground, weigh
from kgagents.planner.mentions import Features
from kgagents.planner.plans import ROWS
from kgagents.planner.ranking import Trial, answer_key, tried
from kgagents.planner.trust import REFUSE_BELOW, chance, evidence, share_evidence
from kgagents.query import ir
from kgagents.query.compiler import compile_query
from kgagents.scoring.metrics import row_keys

HINT = "hint"
COMPLEXITY = ("length", "columns", "scopes", "choices", "no", "share", "log share", "certain")


class Option(NamedTuple):
    """A candidate. One that is right by luck, using the wrong terms, is `right` but not `apt`."""

    features: Features
    tree: Features
    evidence: Features
    answer: int | None
    right: bool
    apt: float
    sparql: str


class Case(NamedTuple):
    """The candidates for a question: those `found`, and those found only with a hint or earlier."""

    family: str
    group: str
    asked: Asked
    found: list[Option]
    extra: list[Option]


class Classroom:
    """Runs the planner on one lesson, and marks what it finds."""

    def __init__(self, lesson: Lesson, results: dict[str, Result | None]) -> None:
        self.lesson, self.results = lesson, results
        self.graph = open_graph(GraphConfig(source=str(lesson.path)), Config())

    def run(self, sparql: str) -> Result | None:
        if sparql not in self.results:
            try:
                self.results[sparql] = self.graph.connection.backend.run(sparql, timeout=1)
            except QueryError:
                self.results[sparql] = None
        return self.results[sparql]

    def keys(self, asked: Asked, result: Result | None) -> set[tuple[str, ...]]:
        names, rows = self.lesson.names, result.lexical_rows() if result else []
        wants_names = "name" in asked.text.lower() or "title" in asked.text.lower()
        if names and not wants_names:
            if rows and not {*names.values()}.isdisjoint(rows[0]):
                return set()
            rows = [[names.get(value, value) for value in row] for row in rows]
        return row_keys(rows)

    def aptness(self, asked: Asked, trial: Trial) -> float:
        """Return the share of the known query's terms that a trial uses, less for any others."""
        plan = trial.draft.plan
        terms = {p.mention.term.value for p in plan.placed} | {
            node.step.property.path[0] for node in plan.nodes if node.step
        }
        attributes = {
            found.path[0] for node in range(len(plan.nodes)) if (found := plan.attribute(node))
        }
        if (
            plan.ranking
            and not plan.ranking.measure.function
            and (key := plan.attribute(plan.ranking.measure.node))
        ):
            terms.add(local_name(key.path[0]))
        is_vague = any(measure.node == ROWS for measure in (*plan.columns, *plan.measures))
        wanted = {
            t
            for t in asked.terms
            if ":" not in t
            or (t in self.graph.schema.properties and "#ref-" not in t)
            or "/id/" in t
        }
        return max(
            0.1,
            (len(terms & wanted) / len(wanted) if wanted else 1.0)
            - 0.05 * len(attributes - wanted)
            - 0.02 * is_vague,
        )

    def option(self, grounding: Grounding, asked: Asked, trial: Trial, sparql: str) -> Option:
        plan, gold, keys = (
            trial.draft.plan,
            row_keys(asked.rows or ()),
            self.keys(asked, trial.result),
        )
        if can_tie(plan) and asked.rows and (keys <= gold or trial.result.boolean is False):
            tied = compile_query(build_query(grounding.atlas, plan, ties=True), self.graph.prefixes)
            keys = (
                self.keys(asked, self.run(tied)) if len(gold) > 1 or not trial.result.rows else keys
            )
        apt = self.aptness(asked, trial)
        right = asked.rows is not None and keys == gold
        features, trail = trial.draft.features, trial.draft.trail
        tree = trial.draft._replace(
            trail=trail[: next(n for n, f in enumerate(trail) if "tree" in f)]
        ).features
        for found in (features, tree):
            found.pop(HINT, None)
        key = answer_key(trial)
        return Option(
            features,
            tree,
            evidence(grounding, trial),
            key and hash(key),
            right,
            apt * right,
            sparql,
        )

    def options(
        self, grounding: Grounding, asked: Asked, weights: Weights, width: int
    ) -> list[Option]:
        texts: list[str] = []

        def run(query: ir.Query) -> Result | None:
            try:
                texts.append(compile_query(query, self.graph.prefixes))
            except QueryError as error:
                warnings.warn(f"A plan for {asked.text!r} is invalid: {error}", stacklevel=1)
                return None
            return self.run(texts[-1])

        drafts = enumerate_plans(grounding, weights, width)[:24]
        return [
            self.option(grounding, asked, trial, texts[-1])
            for trial in tried(grounding, drafts, weights, run)
        ]

    def case(self, asked: Asked, weights: Weights) -> Case:
        grounding = ground(self.graph, parse_question(asked.text))
        found, extra = self.options(grounding, asked, weights, 12), []
        if asked.rows is not None and not any(option.apt > 0.7 for option in found):
            # The search missed it. Look again, with flatter scores that favour the known terms.
            for mention in grounding.mentions:
                if mention.term.value in asked.terms or (
                    mention.of_property and mention.of_property.path[0] in asked.terms
                ):
                    mention.features[HINT] = 1.0
            flatter = {name: value * 0.6 for name, value in weights.items()}
            extra = self.options(grounding, asked, {**flatter, HINT: 1.0}, 16)
        return Case(self.lesson.family, self.lesson.group, asked, found, extra)


def collect(lesson: Lesson, weights: Weights, results: dict[str, Result | None]) -> list[Case]:
    """Return the candidates for a lesson's questions; `results` keeps those of the queries run."""
    classroom = Classroom(lesson, results)
    try:
        return [classroom.case(asked, weights) for asked in lesson.questions]
    finally:
        classroom.graph.connection.backend.close()


def merged(case: Case, earlier: Case | None) -> Case:
    """Return a case that also has the candidates of an earlier round."""
    return case._replace(extra=[*earlier.extra, *earlier.found, *case.extra]) if earlier else case


def _lists(case: Case) -> Iterable[tuple[list[Features], list[bool], float]]:
    options = list({option.sparql: option for option in (*case.extra, *case.found)}.values())
    best = max((option.apt for option in options), default=0.0)
    is_vague = not case.asked.rows or case.asked.rows[0] in (("true",), ("false",), ("0",))
    if best < (0.9 if is_vague else 0.4):
        return
    options = [o for o in options if not o.right or o.apt >= best - 0.01 or is_vague]
    good = [option.apt >= best - 0.01 for option in options]
    yield [option.features for option in options], good, 1.0
    # The trees are ranked before any operator is known, so they get a list of their own.
    trees: dict[frozenset, bool] = {}
    for option, is_good in zip(options, good, strict=True):
        key = frozenset(option.tree.items())
        trees[key] = trees.get(key, False) or is_good
    yield [dict(key) for key in trees], list(trees.values()), 0.3


def fit_weights(
    cases: Sequence[Case], prior: Weights, stiffness: float = 1.0, tight: float = 3.0
) -> dict[str, float]:
    """Return the weights that make right candidates likeliest, held near `prior` by `stiffness`."""
    lists = [(case, *found) for case in cases for found in _lists(case) if not all(found[1])]
    groups = {(name, case.group) for case, rows, _, _ in lists for row in rows for name in row}
    spread = Counter(name for name, _ in groups)
    # A feature that only one or two domains have says more about them than about English.
    names = {name for name, count in spread.items() if count >= 3} | {*prior}
    vectorizer = DictVectorizer().fit([dict.fromkeys(names, 1.0)])
    matrix = vectorizer.transform(row for _, rows, _, _ in lists for row in rows)
    good = np.concatenate([marks for _, _, marks, _ in lists])
    sizes, worth = np.array([len(row[1]) for row in lists]), np.array([row[3] for row in lists])
    starts = np.cumsum(sizes) - sizes
    centre = np.array([prior.get(name, 0.0) for name in vectorizer.feature_names_])

    # Most features without a prior are rare combinations, which are held more tightly.
    stiffness = stiffness * np.where(centre, 1.0, tight)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ weights
        masses = np.exp(
            np.maximum(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes), -60)
        )
        whole, right = np.add.reduceat(masses, starts), np.add.reduceat(masses * good, starts)
        slopes = masses * (np.repeat(worth / whole, sizes) - good * np.repeat(worth / right, sizes))
        change = weights - centre
        return worth @ np.log(
            whole / right
        ) + stiffness * change @ change / 2, matrix.T @ slopes + stiffness * change

    # Where the prior is firm, the data may weaken a weight but not turn it round.
    bounds = [
        (w / 4, None) if w >= 0.5 else (None, w / 4) if w <= -0.5 else (None, None) for w in centre
    ]
    # Spider has no empty answers. Users do, and must not get a near answer in place of one.
    for name in ("result:empty", "result:zero"):
        bounds[vectorizer.vocabulary_[name]] = (prior[name], 0)
    fitted = minimize(loss, centre, jac=True, bounds=bounds, options={"maxiter": 80}).x
    pairs = zip(vectorizer.feature_names_, fitted.tolist(), strict=True)
    return {name: round(value, 2) for name, value in pairs if abs(value) >= 0.02}


def choose(case: Case, weights: Weights) -> tuple[Option, Features] | None:
    """Return the candidate that the planner would answer with, and the evidence for it."""
    scored = sorted(
        ((weigh(o.features, weights), o) for o in case.found), key=lambda pair: -pair[0]
    )
    masses, leaders = Counter(), {}
    for score, option in scored:
        masses[option.answer or option.sparql] += math.exp(score - scored[0][0])
        leaders.setdefault(option.answer or option.sparql, option)
    for key, mass in masses.most_common(1):
        return leaders[key], leaders[key].evidence | share_evidence(mass / masses.total())
    return None


def held_out(
    cases: Sequence[Case], prior: Weights, folds: int = 3, **options: float
) -> list[tuple[Option, Features] | None]:
    """Return the choice for each case by weights that never saw its domain."""
    fold = {
        group: number % folds for number, group in enumerate(sorted({case.group for case in cases}))
    }
    fitted = [
        fit_weights([c for c in cases if fold[c.group] != n], prior, **options)
        for n in range(folds)
    ]
    return [choose(case, fitted[fold[case.group]]) for case in cases]


def _logistic(
    rows: Sequence[Features], truths: Sequence[bool], worth: Sequence[float] | None = None
) -> dict[str, float]:
    vectorizer = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=2000).fit(
        vectorizer.fit_transform(rows), truths, worth
    )
    return {
        name: round(value, 3)
        for name, value in zip(vectorizer.feature_names_, model.coef_[0].tolist(), strict=True)
    }


def fit_trust(
    cases: Sequence[Case], choices: Sequence[tuple[Option, Features] | None]
) -> dict[str, dict[str, float]]:
    """Return the logistic models that say if a choice is right, and if the graph has an answer."""
    chosen = [(case, *choice) for case, choice in zip(cases, choices, strict=True) if choice]
    # The questions with no answer are simpler than the others, which must not give them away.
    clear = [
        ({k: v for k, v in features.items() if k not in COMPLEXITY}, option.right)
        for case, option, features in chosen
        if option.right or case.asked.rows is None
    ]
    # Generated questions are easier than those that people write, and would make it overconfident.
    worth = [0.3 if case.family == "invented" else 1.0 for case, _, _ in chosen]
    return {
        "calibration": _logistic(
            [features for _, _, features in chosen],
            [option.right for _, option, _ in chosen],
            worth,
        ),
        "answerability": _logistic(*zip(*clear, strict=True)),
    }


def summary(
    cases: Sequence[Case], choices: Sequence[tuple[Option, Features] | None]
) -> dict[str, dict[str, float]]:
    """Return for each family how often a right candidate was found, and how often it was chosen."""
    table = {}
    for family in dict.fromkeys(case.family for case in cases):
        pairs = [
            (c, choice)
            for c, choice in zip(cases, choices, strict=True)
            if c.family == family and c.asked.rows is not None
        ]
        recall = sum(any(option.right for option in case.found) for case, _ in pairs)
        right = sum(bool(choice and choice[0].right) for _, choice in pairs)
        table[family] = {
            "questions": len(pairs),
            "recall": round(recall / len(pairs), 3),
            "ranking": round(right / recall, 3),
            "accuracy": round(right / len(pairs), 3),
        }
    return table


def trust_summary(
    cases: Sequence[Case],
    choices: Sequence[tuple[Option, Features] | None],
    trust: dict[str, dict[str, float]],
) -> dict[str, object]:
    """Return how often answers are right by their confidence, and which questions are refused."""
    bands, refused = defaultdict(list), defaultdict(list)
    for case, choice in zip(cases, choices, strict=True):
        is_refused = (
            not choice
            or bool(choice[1]["unknown name"])
            or chance(choice[1], trust["answerability"]) < REFUSE_BELOW
        )
        outcome = (
            "no answer"
            if case.asked.rows is None
            else "right"
            if choice and choice[0].right
            else "wrong"
        )
        refused[outcome].append(is_refused)
        if not is_refused:
            bands[min(0.8, math.floor(5 * chance(choice[1], trust["calibration"])) / 5)].append(
                choice[0].right
            )
    return {
        "right, by confidence from": {
            band: (round(fmean(marks), 3), len(marks)) for band, marks in sorted(bands.items())
        },
        "refused": {
            outcome: (round(fmean(marks), 3), len(marks)) for outcome, marks in refused.items()
        },
    }
