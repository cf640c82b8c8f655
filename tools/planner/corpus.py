"""The training set: Spider's train databases, as tables and as graphs, and invented worlds."""

import gzip
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from planner.questions import Asked, ask_about, ask_in_vain
from planner.worlds import DOMAINS, invent_world
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from kgagents.graph.terms import RDFS, TYPE, local_name

MAX_BYTES = 150_000
BASE = "https://example.org/remodelled/"


class Lesson(NamedTuple):
    """Questions about one graph. Where `names` has an IRI, the answers give it by that name."""

    family: str
    group: str
    path: Path
    questions: list[Asked]
    names: dict[str, str] = {}


def spider_lessons(
    spider: Path, split: str = "train", max_bytes: int = MAX_BYTES
) -> Iterator[Lesson]:
    asked = defaultdict(list)
    for record in map(
        json.loads, (spider / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    ):
        if record["spider_split"] == split and record["answer"] is not None:
            kept = [record["answer_vars"].index(name) for name in record["asked_vars"]]
            rows = [tuple(row[n] or "" for n in kept) for row in record["answer"]]
            sorted_by = re.findall(r"ORDER BY \w+ \( \?T\d+_(\w+) \)$", record["sparql"].strip())
            terms = frozenset(re.findall(r"<(http[^>]*)>", record["sparql"]) + sorted_by)
            asked[record["db"]].append(Asked(record["question"], rows, terms))
    for name, questions in sorted(asked.items()):
        if (path := spider / "graphs" / f"{name}.nt.gz").stat().st_size <= max_bytes:
            yield Lesson("tables", name, path, questions)


def _link_name(column: str, target: str) -> str:
    own = re.sub(r"_?(id|code|name|no|num|number)$", "", column.removeprefix("ref-"))
    return own if len(own) > 4 else target.removesuffix("s")


def remodelled(lesson: Lesson, folder: Path, rng: random.Random) -> Lesson:
    """Return a database as people model graphs: labels, categories as things, no join tables."""
    tables, rows = defaultdict(list), defaultdict(dict)
    for quad in parse(gzip.decompress(lesson.path.read_bytes()), RdfFormat.N_TRIPLES):
        if quad.predicate.value == TYPE:
            tables[local_name(quad.object.value)].append(quad.subject)
        else:
            rows[quad.subject][local_name(quad.predicate.value)] = quad.object
    table_of = {row: table for table, members in tables.items() for row in members}
    triples, names = [], {}

    def add(subject: NamedNode, name: str, value: NamedNode | Literal) -> None:
        triples.append(Triple(subject, NamedNode(name if ":" in name else BASE + name), value))

    for table, members in sorted(tables.items()):
        columns = sorted({column for row in members for column in rows[row]})
        noun = re.sub(r"(?<=ss|us)es$|(?<![su])s$", "", re.sub(r"ies$", "y", table))
        links = [column for column in columns if column.startswith("ref-")]
        plain = [
            column for column in columns if column not in links and f"ref-{column}" not in links
        ]
        values = {c: [rows[row][c] for row in members if c in rows[row]] for c in plain}
        texts = [
            c for c in plain if all(v.value[:1].isalpha() and len(v.value) > 2 for v in values[c])
        ]
        label = next(
            (
                c
                for c in texts
                if re.fullmatch(rf"({table[0]}\w*?_?)?(name|title)|{noun}|{table}", c)
                and not re.search("first|last|^[fl]name", c)
                and len({*values[c]}) > 0.8 * len(members)
            ),
            None,
        )
        things = [
            c
            for c in texts
            if c != label and len({*values[c]}) < 0.7 * len(members) and rng.random() < 0.6
        ]
        for row in members:
            ends = [(c, rows[row][c]) for c in links if rows[row].get(c) in table_of]
            if len(links) == len(ends) == 2 and not plain:
                add(ends[0][1], table, ends[1][1])
                continue
            add(row, TYPE, NamedNode(BASE + noun.title()))
            for column, target in ends:
                add(row, _link_name(column, table_of[target]), target)
            for column, value in ((c, rows[row][c]) for c in plain if c in rows[row]):
                thing = (
                    NamedNode(f"{BASE}{column}/{value.value.encode().hex()}")
                    if column in things
                    else row
                )
                if column in (label, *things):
                    names[thing.value] = value.value
                    add(thing, RDFS + "label", value)
                if column in things:
                    add(thing, TYPE, NamedNode(BASE + column.title()))
                if column != label:
                    add(row, column, thing if column in things else value)
    path = folder / f"remodelled-{lesson.group}.nt"
    _keep(path, serialize(triples, format=RdfFormat.N_TRIPLES))
    questions = [
        asked._replace(
            terms=frozenset(
                BASE + local_name(t) if "#" in t else t
                for t in asked.terms
                if "#" in t or ":" not in t
            )
        )
        for asked in lesson.questions
    ]
    return Lesson(
        "remodelled", lesson.group, path, rng.sample(questions, len(questions) // 3), names
    )


def _keep(path: Path, content: bytes) -> None:
    """Leave a file that is already there, so that its store need not be built again."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def invented_lessons(folder: Path, styles: int = 6, size: int = 48) -> Iterator[Lesson]:
    for domain in DOMAINS:
        for style in range(styles):
            rng = random.Random(f"{domain}{style}")
            world, path = invent_world(domain, rng), folder / f"{domain}-{style}.nt"
            _keep(path, world.graph.serialize(format="nt", encoding="utf-8"))
            questions = [ask_about(world, rng) for _ in range(size)]
            yield Lesson(
                "invented",
                domain,
                path,
                questions + [ask_in_vain(world, rng) for _ in range(size // 5)],
            )


def all_lessons(spider: Path, folder: Path) -> list[Lesson]:
    tables = list(spider_lessons(spider))
    graphs = [remodelled(lesson, folder, random.Random(lesson.group)) for lesson in tables]
    for lesson, other in zip(tables, tables[31:] + tables[:31], strict=True):
        nouns = {local_name(term) for asked in lesson.questions for term in asked.terms}
        strange = [
            a for a in other.questions if a.rows and nouns.isdisjoint(map(local_name, a.terms))
        ]
        lesson.questions.extend(
            Asked(asked.text, None) for asked in strange[:: len(strange) // 2 + 1]
        )
    return [*tables, *graphs, *invented_lessons(folder)]
