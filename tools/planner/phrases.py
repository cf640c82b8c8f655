"""Noun phrases about an invented world, each with the things that it is true of."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

import operator
import random
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from planner.worlds import Attribute, Kind, Relation, World

from kgagents.planner.english import ENGLISH

DEGREES = {line.split()[0]: line.split()[1:3] for line in ENGLISH["scales"]}
DEGREES |= {
    word: [f"more {word}", f"most {word}"]
    for word in "dangerous difficult popular famous stable efficient".split()
}
NATIONALITIES = {
    line.split(":")[1].title(): line.split(":")[0].split()[0].title()
    for line in ENGLISH["countries"].split(", ")
}
CATEGORIES = ("genre", "breed", "vehicle model", "form", "course")
VERBS = dict.fromkeys(["price", "cost", "fare"], "cost") | dict.fromkeys(
    ["weight", "mass"], "weigh"
)
VERBS |= {"salary": "earn", "duration": "last", "runtime": "run", "capacity": "hold"}
COMPARISONS = {
    operator.gt: ["more than", "over", "above", "greater than"],
    operator.lt: ["less than", "under", "below"],
    operator.ge: ["at least"],
    operator.le: ["at most", "no more than"],
}
PADDING = "registered official professional current individual regular known".split()
SPELLED = ENGLISH["numbers"].split()


Option = TypeVar("Option")


class Unsayable(Exception):
    """The choices made so far lead to no sentence."""


class Phrase(NamedTuple):
    text: str
    things: set[str]


class Condition(NamedTuple):
    """Ways to say a condition: after a noun, as the rest of a "which" question, before a noun."""

    things: set[str]
    after: list[str]
    asked: list[str]
    before: tuple[str, ...] = ()


def plural(noun: str) -> str:
    if noun == "person":
        return "people"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch", "sh")) else "s")


def indefinite(text: str) -> str:
    return f"{'an' if text[0].lower() in 'aeiou' else 'a'} {text}"


class Verb(NamedTuple):
    base: str
    third: str
    past: str
    participle: str
    particle: str
    object_acts: bool


def conjugate(entry: str) -> Verb:
    forms, _, particle = entry.lstrip("^").partition(" ")
    base, *others = forms.split("/")
    regular = base[:-1] + "ied" if base[-2:] == "dy" else base.removesuffix("e") + "ed"
    return Verb(
        base, plural(base), *(others or [regular] * 2), f" {particle}".rstrip(), entry[0] == "^"
    )


class Speaker:
    """Makes phrases at random, and notes in `used` the IRIs that they rest on.

    Phrases and conditions nest, so it works only as part of a `Describer`.
    """

    def __init__(self, world: World, rng: random.Random) -> None:
        self.world, self.rng = world, rng
        self.used: set[str] = set()

    def pick(self, options: Iterable[Option]) -> Option:
        if not (options := [option for option in options if option]):
            raise Unsayable
        return self.rng.choice(options)

    def noun(self, kind: Kind, many: bool = True) -> str:
        noun = self.pick(kind.nouns)
        padding = (
            self.pick(self.world.topics * 3 + PADDING) + " " if self.rng.random() < 0.13 else ""
        )
        return padding + (plural(noun) if many else noun)

    def name(self, thing: str, kind: Kind) -> str:
        self.used.add(thing)
        name, chance = self.world.names[thing], self.rng.random()
        last = name.split()[-1]
        if (
            chance < 0.1
            and kind.naming == "person"
            and sum(last in n for n in self.world.names.values()) == 1
        ):
            return self.pick([last, last, f"Dr. {last}", f"Mr {last}"])
        if 0.1 < chance < 0.14 and len(last) > 6:
            return name[:-3] + name[-2:]
        if 0.14 < chance < 0.26:
            noun = self.noun(kind, False)
            return self.pick(
                [
                    f"the {noun} {name}",
                    f"the {name} {noun}",
                    f"the {noun} called {name}",
                    f"{noun} '{name}'",
                ]
            )
        return name.lower() if chance > 0.94 else name

    def entity(self, kind: Kind, among: Iterable[str] | None = None) -> Phrase:
        thing = self.pick(sorted(among) if among and self.rng.random() < 0.95 else kind.members)
        return Phrase(self.name(thing, kind), {thing})

    def attribute(self, kind: Kind, *types: str) -> Attribute:
        found = self.pick(
            a
            for a in self.world.attributes
            if a.owner is kind.root and (not types or a.type in types)
        )
        self.used.add(found.iri)
        return found

    def relation(self, kind: Kind) -> tuple[Relation, bool, Kind, list[tuple[str, str]]]:
        """Return a relation of a kind, whether that is its subject, the other kind, and the pairs."""
        ends = [(r, True) for r in self.world.relations if r.subject is kind.root]
        relation, forward = self.pick(
            ends + [(r, False) for r in self.world.relations if r.object is kind.root]
        )
        if relation.iri in self.used:
            raise Unsayable
        self.used.add(relation.iri)
        pairs = [pair if forward else pair[::-1] for pair in relation.pairs]
        return relation, forward, relation.object if forward else relation.subject, pairs

    def narrowed(self, kind: Kind) -> Kind:
        below = [other for other in self.world.kinds if other.root is kind]
        return self.pick(below) if self.rng.random() < 0.3 else kind

    def category(self, kind: Kind, many: bool) -> Phrase | None:
        """Return a category's name as the noun for its members, as in "comedies"."""
        for relation in self.world.relations:
            if (
                relation.subject is kind
                and relation.object.naming == "listed"
                and relation.iri not in self.used
            ):
                thing = self.pick(relation.object.members)
                if (name := self.world.names[thing]) not in NATIONALITIES and relation.object.nouns[
                    0
                ] in CATEGORIES:
                    self.used |= {thing, relation.iri}
                    name = self.pick([name, name.lower()])
                    return Phrase(
                        plural(name) if many else name, {a for a, b in relation.pairs if b == thing}
                    )
        return None

    def described(self, kind: Kind, many: bool, depth: int = 0, conditions: int = 1) -> Phrase:
        text, things = self.noun(kind, many), set(kind.members)
        joint = ""
        if self.rng.random() < 0.3 and (category := self.category(kind, many)):
            text, things = category
        for _ in range(conditions):
            condition = self.condition(kind, many, depth)
            things &= condition.things
            if condition.before and (self.rng.random() < 0.6 or not condition.after):
                text = f"{self.pick(condition.before)} {text}"
            else:
                text, joint = (
                    f"{text}{joint} {self.pick(condition.after)}",
                    self.pick([" ", " and"]).rstrip(),
                )
        return Phrase(text, things)

    def extreme(self, kind: Kind, things: set[str], noun: str, size: int = 1) -> Phrase:
        attribute = self.attribute(kind, "number", "number", "year", "date")
        rises = self.rng.random() < 0.65
        if attribute.type != "number":
            adjective = self.pick(
                ["newest", "most recent", "latest", "last"]
                if rises
                else ["oldest", "earliest", "first"]
            )
            forms = [
                f"{adjective} {noun}",
                f"{noun} {attribute.words[0]} {'last' if rises else 'first'}",
            ]
        else:
            degree = self.pick(
                ["highest", "largest", "greatest"] if rises else ["lowest", "smallest"]
            )
            forms = [f"{noun} with the {degree} {self.pick(attribute.nouns)}"]
            forms += [
                f"{DEGREES[a.lstrip('-')][1].replace('_', ' ')} {noun}"
                for a in attribute.words
                if (a[0] != "-") == rises
            ] * 2
        ranked = sorted(
            (t for t in sorted(things) if t in attribute.values),
            key=attribute.values.get,
            reverse=rises,
        )
        if (
            len(ranked) <= size
            or attribute.values[ranked[size]] == attribute.values[ranked[size - 1]]
        ):
            raise Unsayable
        return Phrase(self.pick(forms), set(ranked[:size]))

    def role(self, kind: Kind) -> Phrase:
        """Return a phrase such as "the director of X"."""
        relation, forward, other, pairs = self.relation(kind)
        if forward or not relation.nouns:
            raise Unsayable
        owner, noun = self.entity(other, {b for _, b in pairs}), self.pick(relation.nouns)
        if other is kind.root and self.rng.random() < 0.25:
            twice = {a for a, b in pairs for c, d in pairs if b == c and d in owner.things}
            return Phrase(
                self.pick(
                    [
                        f"the {noun} of {owner.text}'s {noun}",
                        f"the {noun} of the {noun} of {owner.text}",
                    ]
                ),
                twice,
            )
        text = self.pick([f"the {noun} of {owner.text}"] * 2 + [f"{owner.text}'s {noun}"])
        return Phrase(text, {a for a, b in pairs if b in owner.things})

    def target(self, kind: Kind, among: set[str], depth: int) -> Phrase:
        chance = self.rng.random() if depth else 1
        if chance < 0.3:
            many = self.rng.random() < 0.5
            found = self.described(self.narrowed(kind), many, depth - 1)
            return Phrase(found.text if many else indefinite(found.text), found.things)
        if chance < 0.36:
            found = self.extreme(kind, set(kind.members), self.noun(kind, False))
            return Phrase(f"the {found.text}", found.things)
        return self.role(kind) if chance < 0.44 else self.entity(kind, among)
