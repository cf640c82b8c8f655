"""An invented bibliography of any size and one shape, with questions whose answers are known."""

import random
from collections.abc import Iterator
from pathlib import Path

from kgagents.graph.terms import RDFS, TYPE, XSD

BASE = "http://example.org/library/"
TERMS = f"{BASE}terms#"
TRIPLES_A_PERSON = 26.35  # with two articles, and a share of the rarer things
_SYLLABLES = [a + b + c for a in "bdfghklmnprstvz" for b in "aeiou" for c in ("", "l", "n", "r")]
# How many there are of each class, for one person, and how many words name one.
_CLASSES = {
    "City": (0.005, 1),
    "Institute": (0.02, 2),
    "Journal": (0.01, 2),
    "Person": (1, 2),
    "Article": (2, 4),
}
_LANGUAGES = ("English", "German", "French", "Spanish", "Japanese")


def sizes(triples: int) -> dict[str, int]:
    people = triples / TRIPLES_A_PERSON
    return {kind: max(2, round(share * people)) for kind, (share, _) in _CLASSES.items()}


def name(kind: str, number: int) -> str:
    dice = random.Random(f"{kind}{number}")
    words = (
        "".join(dice.choices(_SYLLABLES, k=dice.randint(2, 3))) for _ in range(_CLASSES[kind][1])
    )
    return " ".join(words).title()


def node(kind: str, number: int) -> str:
    return f"<{BASE}{kind.lower()}/{number}>"


def _facts(kind: str, counts: dict[str, int], dice: random.Random) -> Iterator[tuple[str, str]]:
    def some(target: str, amount: int = 1) -> list[str]:
        return [node(target, number) for number in dice.sample(range(counts[target]), amount)]

    def integer(low: int, high: int) -> str:
        return f'"{dice.randint(low, high)}"^^<{XSD}integer>'

    if kind == "City":
        yield "population", integer(10_000, 9_000_000)
    elif kind == "Institute":
        yield "locatedIn", some("City")[0]
        yield "foundingYear", integer(1800, 2020)
    elif kind == "Journal":
        yield "publisher", some("Institute")[0]
    elif kind == "Person":
        day = f"{dice.randint(1940, 2000)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
        yield "birthDate", f'"{day}"^^<{XSD}date>'
        yield "birthPlace", some("City")[0]
        yield "worksFor", some("Institute")[0]
        yield "email", f'"{dice.getrandbits(40):x}@example.org"'
    else:
        yield from (("author", person) for person in some("Person", 2))
        yield from (("cites", article) for article in some("Article", 2))
        yield "publishedIn", some("Journal")[0]
        yield "year", integer(1970, 2025)
        yield "pages", integer(2, 400)
        yield "language", f'"{dice.choice(_LANGUAGES)}"'


def write_library(path: Path, triples: int) -> Path:
    """Write about so many triples as N-Triples, unless the file is there."""
    if not path.exists():
        counts, dice, draft = sizes(triples), random.Random(0), path.with_suffix(".draft")
        with draft.open("w", encoding="utf-8") as file:
            for kind, count in counts.items():
                for number in range(count):
                    subject = node(kind, number)
                    file.write(f"{subject} <{TYPE}> <{TERMS}{kind}> .\n")
                    file.write(f'{subject} <{RDFS}label> "{name(kind, number)}" .\n')
                    for term, value in _facts(kind, counts, dice):
                        file.write(f"{subject} <{TERMS}{term}> {value} .\n")
        draft.replace(path)
    return path


# A wording, the class that it names one of, and the gold. `$` is that thing.
_NAMING = [
    ("Where was $ born?", "Person", "?x { $ :birthPlace ?x }"),
    ("Who are the authors of $?", "Article", "?x { $ :author ?x }"),
    ("Who works for $?", "Institute", "?x { ?x :worksFor $ }"),
    ("In which city is $ located?", "Institute", "?x { $ :locatedIn ?x }"),
    ("How many articles were published in $?", "Journal", "(COUNT(*) AS ?n) { ?x :publishedIn $ }"),
    ("Which institutes do the authors of $ work for?", "Article", "?x { $ :author/:worksFor ?x }"),
    (
        "Which articles published in $ have more than 300 pages?",
        "Journal",
        "?x { ?x :publishedIn $ ; :pages ?n FILTER(?n > 300) }",
    ),
    (
        "What is the average number of pages of articles published in $?",
        "Journal",
        "(AVG(?n) AS ?mean) { ?x :publishedIn $ ; :pages ?n }",
    ),
]
# These read a whole class, so no system can answer them in constant time.
_SWEEPING = [
    ("How many journals are there?", "(COUNT(*) AS ?n) { ?x a :Journal }"),
    (
        "Which city has the largest population?",
        "?x { ?x :population ?n } ORDER BY DESC(?n) LIMIT 1",
    ),
    ("How many articles are in German?", '(COUNT(*) AS ?n) { ?x :language "German" }'),
    ("What is the average number of pages of an article?", "(AVG(?n) AS ?mean) { ?x :pages ?n }"),
]


def questions(triples: int, each: int = 3) -> list[dict[str, str]]:
    """Return questions on the library of that size; `kind` says whether they name a thing."""
    counts, dice = sizes(triples), random.Random(1)
    found = [
        ("naming", text.replace("$", name(kind, number)), gold.replace("$", node(kind, number)))
        for text, kind, gold in _NAMING
        for number in dice.sample(range(counts[kind]), min(each, counts[kind]))
    ]
    found += [("sweeping", text, gold) for text, gold in _SWEEPING]
    return [
        {"kind": kind, "question": text, "sparql": f"PREFIX : <{TERMS}> SELECT DISTINCT {gold}"}
        for kind, text, gold in found
    ]
