"""Invent small graphs from `domains.yaml`, each in a style of modelling chosen at random."""

import random
import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from rdflib import RDF, RDFS, XSD, BNode, Graph, Literal, Namespace, URIRef

DOMAINS = yaml.safe_load(Path(__file__).with_name("domains.yaml").read_text(encoding="utf-8"))
GIVEN = """Ada Boris Clara Dmitri Elena Farid Greta Hugo Ines Jonas Keiko Liam Mira Nils Olga Pablo
Rosa Samir Tilda Umar Vera Wim Yara Zeno Mark Grace""".split()
ADJECTIVES = """Silent Golden Broken Hidden Northern Crimson Distant Gentle Wild Hollow Bright Quiet
Frozen Little Burning Last""".split()
NOUNS = """Harbor Garden Mirror Winter Lantern Meadow Echo Orchard Bridge Ember Willow Compass Tide
Feather Canyon Night""".split()
SYLLABLES = "ka lor min zu ver tal os bri nek dal fen ru sim gor pa wex thi mon".split()


def words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()


def fields(line: str, size: int) -> list[list[str]]:
    parts = (line + "|" * size).split("|")[:size]
    return [[item.strip() for item in part.split(",") if item.strip()] for part in parts]


@dataclass(eq=False)
class Kind:
    nouns: list[str]
    members: list[str]
    naming: str
    parent: "Kind | None" = None

    @property
    def root(self) -> "Kind":
        return self.parent.root if self.parent else self


@dataclass(eq=False)
class Relation:
    iri: str
    subject: Kind
    object: Kind
    nouns: list[str]
    verbs: list[str]
    prepositions: list[str]
    pairs: list[tuple[str, str]]


@dataclass(eq=False)
class Attribute:
    iri: str
    owner: Kind
    type: str
    nouns: list[str]
    words: list[str]
    unit: str
    values: dict[str, object]


@dataclass
class World:
    """A graph, with the facts in it and the words for them."""

    topics: list[str]
    graph: Graph = field(default_factory=Graph)
    names: dict[str, str] = field(default_factory=dict)
    kinds: list[Kind] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    is_named_by_property: bool = False


def invent_name(naming: str, rng: random.Random) -> str:
    coined = "".join(rng.sample(SYLLABLES, rng.choice([2, 3]))).title()
    title = f"{rng.choice(ADJECTIVES)} {rng.choice(NOUNS)}"
    return {
        "person": f"{rng.choice(GIVEN)} {coined}",
        "place": coined,
        "org": f"{coined} {rng.choice(['House', 'United', 'Partners', 'Brothers', 'Royal'])}",
        "title": rng.choice([title, title, f"The {title}", f"{rng.choice(NOUNS)} of {coined}"]),
        "code": f"{rng.choice('BKTX')}{rng.choice('RMQ')}-{rng.randint(100, 999)}",
    }[naming]


class Builder:
    def __init__(self, domain: str, rng: random.Random) -> None:
        self.rng, self.spec = rng, DOMAINS[domain]
        self.world = World(self.spec["topic"])
        self.terms = Namespace(f"https://example.org/{domain}/terms#")
        self.things = Namespace(f"https://example.org/{domain}/id/")
        self.label = rng.choice([RDFS.label] * 4 + [self.terms.name] * 2 + [None])
        self.world.is_named_by_property = self.label == self.terms.name
        self.is_typed, self.is_snake = rng.random() < 0.9, rng.random() < 0.25
        self.has_folders = rng.random() < 0.5
        self.states_parents, self.is_opaque = rng.random() < 0.4, rng.random() < 0.4
        self.kinds: dict[str, Kind] = {}
        self.add = self.world.graph.add

    def build(self) -> World:
        for name, line in self.spec["classes"].items():
            self.kind(name, line)
        for line in self.spec["relations"]:
            self.relation(line)
        for line in self.spec["attributes"]:
            self.attribute(line)
        return self.world

    def term(self, name: str) -> URIRef:
        return self.terms[words(name).replace(" ", "_") if self.is_snake else name]

    def thing(self, name: str, kind: str) -> str:
        is_numbered = self.label and self.is_opaque
        folder = f"{kind.lower()}/" * self.has_folders
        iri = self.things[
            folder + (str(len(self.world.names)) if is_numbered else name.replace(" ", "_"))
        ]
        self.world.names[str(iri)] = name
        if self.label:
            self.add((iri, self.label, Literal(name)))
        return str(iri)

    def kind(self, name: str, line: str) -> None:
        naming, (size,), nouns, children = fields(line, 4)
        names = [item.removeprefix("= ") for item in naming] if naming[0][0] == "=" else []
        while len(names) < int(size):
            if (fresh := invent_name(naming[0], self.rng)) not in [
                *names,
                *self.world.names.values(),
            ]:
                names.append(fresh)
        style = "listed" if naming[0][0] == "=" else naming[0]
        family = {name: Kind([words(name)] * 4 + nouns, [], style)}
        for child in children if self.is_typed else ():
            child, _, parent = child.partition("<")
            family[child] = Kind([words(child)], [], style, family[parent or name])
            self.add((self.terms[child], RDFS.subClassOf, self.terms[parent or name]))
        called = {kind: key for key, kind in family.items()}
        for member in [self.thing(text, name) for text in names]:
            kind = own = self.rng.choice(list(family.values()))
            while kind:
                kind.members.append(member)
                if self.is_typed and (kind is own or self.states_parents):
                    self.add((URIRef(member), RDF.type, self.terms[called[kind]]))
                kind = kind.parent
        self.kinds[name] = family[name]
        self.world.kinds += [kind for kind in family.values() if kind.members]

    def relation(self, line: str) -> None:
        (ends,), names, nouns, verbs, prepositions, many = fields(line, 6)
        (subject, goal), rng = (self.kinds[end] for end in ends.split()), self.rng
        name, pairs = rng.choice(names), []
        for member in subject.members:
            size = rng.choice([0, 1, 1, 2, 2, 3]) if many else rng.random() < 0.93
            weights = [1 / (2 + place) for place in range(len(goal.members))]
            chosen = dict.fromkeys(rng.choices(goal.members, weights, k=size))
            pairs += [(member, other) for other in chosen if other != member]
        link = self.term(name.lstrip("^"))
        is_reified = many and subject is not goal and rng.random() < 0.2
        for pair in pairs:
            first, second = map(URIRef, pair[::-1] if name[0] == "^" else pair)
            if is_reified:
                self.add((first, link, first := BNode()))
                self.add((first, self.term(ends.split()[name[0] != "^"].lower() + "Item"), second))
            else:
                self.add((first, link, second))
        self.world.relations.append(
            Relation(str(link), subject, goal, nouns, verbs, prepositions, pairs)
        )

    def value(self, kind: list[str]) -> object:
        (name, *rest), rng = kind[0].split(), self.rng
        if name in ("category", "flag", "code"):
            options = {"category": [*rest, *kind[1:]], "flag": [True, False]}
            return rng.choice(
                options.get(name) or [f"{rng.choice('ACEZ')}{rng.randint(1000, 9999)}"]
            )
        low, high = map(int, rest)
        if name == "date":
            return f"{rng.randint(low, high)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        return round(rng.uniform(low, high), 2) if name == "float" else rng.randint(low, high)

    def attribute(self, line: str) -> None:
        (owner,), names, kind, nouns, said, unit = fields(line, 6)
        name, sort = self.rng.choice(names), kind[0].split()[0]
        link, is_boxed = self.term(name), sort == "money" and self.rng.random() < 0.4
        members = [member for member in self.kinds[owner].members if self.rng.random() < 0.96]
        values = {member: self.value(kind) for member in members}
        for member, value in values.items():
            literal = (
                Literal(str(value), datatype=XSD.decimal) if sort == "float" else Literal(value)
            )
            literal = Literal(value, datatype=XSD.date) if sort == "date" else literal
            if is_boxed:
                self.add((URIRef(member), link, box := BNode()))
                self.add((box, self.terms.amount, literal))
                self.add((box, self.terms.currency, Literal("EUR")))
            else:
                self.add((URIRef(member), link, literal))
        sort = "number" if sort in ("int", "float", "money") else sort
        self.world.attributes.append(
            Attribute(str(link), self.kinds[owner], sort, nouns, said, "".join(unit), values)
        )


def invent_world(domain: str, rng: random.Random) -> World:
    return Builder(domain, rng).build()
