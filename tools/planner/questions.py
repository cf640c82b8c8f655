"""Questions about an invented world, with their answers."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from planner.phrases import (
    DEGREES,
    SPELLED,
    VERBS,
    Phrase,
    Speaker,
    Unsayable,
    conjugate,
    indefinite,
    plural,
)
from planner.worlds import DOMAINS, Kind, World, fields
from rdflib import RDF, URIRef

Rows = list[tuple[object, ...]]
Said = tuple[str, Rows]
REQUESTS = [
    "List",
    "List all",
    "Show me the",
    "Give me all",
    "Find",
    "Name the",
    "What are the",
    "Show all",
    "I need the",
    "Can you list the",
]


class Asked(NamedTuple):
    """A question. `rows` is `None` if the graph cannot answer it; `terms` are IRIs that it uses."""

    text: str
    rows: list[tuple[str, ...]] | None
    terms: frozenset[str] = frozenset()


def rows_of(things: Iterable[object]) -> Rows:
    return [(thing,) for thing in sorted(things)]


class Asker(Speaker):
    def some(self, kind: Kind, least: int = 0) -> Phrase:
        return self.described(kind, True, 1, self.rng.choice([0, 0, 1, 1, 1, 2][2 * least :]))

    def one(self, kind: Kind) -> Phrase:
        chance = self.rng.random()
        if chance < 0.62:
            return self.entity(kind)
        if chance < 0.72:
            return self.role(kind)
        found = self.described(kind, False, 0, chance < 0.88)
        found = self.extreme(kind, found.things, found.text) if chance > 0.8 else found
        return Phrase(f"the {found.text}", found.things)

    def which(self, kind: Kind) -> Said:
        many = self.rng.random() < 0.7
        head, condition = (
            self.described(kind, many, 0, self.rng.random() < 0.25),
            self.condition(kind, many, 2),
        )
        text, things = self.pick(condition.asked), head.things & condition.things
        if self.rng.random() < 0.15:
            second, word = self.condition(kind, many, 0), self.pick(["and", "and", "or"])
            text = f"{text} {word} {self.pick(second.asked)}"
            things = (
                head.things & (condition.things | second.things)
                if word == "or"
                else things & second.things
            )
        if many and self.rng.random() < 0.3:
            return f"How many {head.text} {text}?", [(len(things),)]
        return f"{self.pick(['Which', 'Which', 'What'])} {head.text} {text}?", rows_of(things)

    def who(self, kind: Kind) -> Said:
        condition = self.related(kind.root, False, self.rng.random() < 0.4)
        if kind.naming != "person" and self.rng.random() < 0.7:
            raise Unsayable
        text = self.pick(
            form for form in condition.asked if not form.startswith(("is with", "is of", "is on"))
        )
        if kind.naming != "person" and text.startswith(("has", "is")):
            raise Unsayable
        return f"{'Who' if kind.naming == 'person' else 'What'} {text}?", rows_of(condition.things)

    def listing(self, kind: Kind) -> Said:
        found = self.some(kind, self.rng.random() < 0.8)
        if self.rng.random() < 0.3:
            frame = self.pick(
                [
                    "How many {} are there?",
                    "Count the {}.",
                    "What is the number of {}?",
                    "How many {} do we have?",
                ]
            )
            return frame.format(found.text), [(len(found.things),)]
        if self.world.is_named_by_property and self.rng.random() < 0.3:
            return f"What are the names of the {found.text}?", [
                (self.world.names[t],) for t in found.things
            ]
        order = (
            f" {self.pick(['sorted by', 'ordered by', 'in descending order of'])} {self.attribute(kind, 'number').nouns[0]}"
            if self.rng.random() < 0.1
            else ""
        )
        request = self.pick(REQUESTS) if self.rng.random() < 0.9 else ""
        return f"{request} {found.text}{order}.".strip(), rows_of(found.things)

    def value(self, kind: Kind) -> Said:
        attribute, owner = (
            self.attribute(kind, "number", "year", "date", "category", "code"),
            self.one(kind),
        )
        noun, name = self.pick(attribute.nouns), owner.text
        forms = [
            f"What is the {noun} of {name}?",
            self.pick(
                [
                    f"What's {name}'s {noun}?",
                    f"Tell me the {noun} of {name}.",
                    f"What {noun} does {name} have?",
                    f"{noun} of {name}",
                ]
            ),
        ]
        if attribute.type == "number":
            forms += [
                f"How {word} is {name}?"
                for word in attribute.words[:1]
                if word not in ("good", "populous")
            ]
            forms += [f"How many {attribute.unit} does {name} have?"] * (
                attribute.unit
                in (
                    "pages",
                    "beds",
                    "seats",
                    "credits",
                    "calories",
                    "inhabitants",
                    "visitors",
                    "downloads",
                )
            )
            forms += (
                [f"How much does {name} {VERBS[noun]}?"] * 2
                if VERBS.get(noun) in ("cost", "weigh", "earn")
                else []
            )
        elif attribute.words:
            forms += [f"When was {name} {self.pick(attribute.words)}?"] * 3
            if self.rng.random() < 0.25:
                years = {
                    str(attribute.values[t])[:4] for t in owner.things if t in attribute.values
                }
                return (
                    f"{self.pick(['In which', 'What'])} year was {name} {attribute.words[0]}?",
                    rows_of(years),
                )
        return self.pick(forms), rows_of(
            {attribute.values[t] for t in owner.things if t in attribute.values}
        )

    def role_of(self, kind: Kind) -> Said:
        relation, forward, other, pairs = self.relation(kind)
        if not forward:
            raise Unsayable
        owner = self.one(kind)
        things = {b for a, b in pairs if a in owner.things}
        word, forms = "Who" if other.naming == "person" else "What", []
        for noun in relation.nouns:
            forms += [
                f"{word} are the {plural(noun)} of {owner.text}?"
                if len(things) > 1
                else f"{word} is the {noun} of {owner.text}?",
                f"{word} is {owner.text}'s {noun}?",
            ]
        for preposition in {"in", "from", "at", "on"}.intersection(relation.prepositions[:1]):
            forms += [
                f"Which {self.noun(other, False)} is {owner.text} {preposition}?",
                f"{preposition.title()} which {self.noun(other, False)} is {owner.text}?",
            ]

        return self.pick(forms), rows_of(things)

    def had(self, kind: Kind) -> Said:
        relation, forward, _, pairs = self.relation(kind)
        nouns = plural(self.pick(relation.nouns * forward))
        sizes = Counter(a for a, _ in pairs if a in kind.members)
        most = [thing for thing, size in sizes.items() if size == max(sizes.values()) > 1]
        if most and self.rng.random() < 0.4:
            return f"Which {self.noun(kind, False)} has the most {nouns}?", rows_of(most)
        owner = self.entity(kind, sizes)
        things = {b for a, b in pairs if a in owner.things}
        if self.rng.random() < 0.6:
            return f"How many {nouns} does {owner.text} have?", [(len(things),)]
        return f"What {nouns} does {owner.text} have?", rows_of(things)

    def where(self, kind: Kind) -> Said:
        relation, forward, other, pairs = self.relation(kind)
        places = [
            r
            for r in self.world.relations
            if r.subject is kind.root and r.object.nouns[0] in PLACES
        ]
        if not forward or places != [relation] or not relation.prepositions:
            raise Unsayable
        owner, ending = (
            self.one(kind),
            " from" if relation.prepositions == ["from"] else self.pick([" ", " ", " located"]),
        )
        if self.rng.random() < 0.4:
            owner = self.described(kind, False)
            owner = owner._replace(text=f"the {owner.text}")
        return f"Where is {owner.text}{ending.rstrip()}?", rows_of(
            {b for a, b in pairs if a in owner.things}
        )

    def distant(self, kind: Kind) -> Said:
        """Ask across two relations without naming the thing between them."""
        (far, preposition, pairs), owner = self.reached(kind), self.one(kind)
        noun = self.noun(far, False)
        forms = [
            f"Which {noun} is {owner.text} {preposition}?",
            f"{preposition.title()} what {noun} is {owner.text}?",
        ]
        return self.pick(forms), rows_of({b for a, b in pairs if a in owner.things})

    def best_of_each(self, kind: Kind) -> Said:
        _, forward, other, pairs = self.relation(kind)
        if (
            not forward
            or other is kind.root
            or sum({r.subject, r.object} == {kind.root, other} for r in self.world.relations) > 1
        ):
            raise Unsayable
        attribute, rows = self.attribute(kind, "number"), []
        adjective, key = self.pick(attribute.words), self.noun(other, False)
        for group in sorted({b for _, b in pairs}):
            values = {
                a: attribute.values[a]
                for a, b in pairs
                if b == group and a in kind.members and a in attribute.values
            }
            best = (min if adjective[0] == "-" else max)(values.values(), default=None)
            rows += [(group, thing) for thing, value in values.items() if value == best]
        text = f"the {DEGREES[adjective.lstrip('-')][1].replace('_', ' ')} {self.noun(kind, False)}"
        return self.pick(
            [
                f"What is {text} {self.pick(['in each', 'of each', 'per'])} {key}?",
                f"For each {key}, show {text}.",
            ]
        ), rows

    def types(self, kind: Kind) -> Said:
        thing = self.entity(kind)
        found = self.world.graph.objects(URIRef(*thing.things), RDF.type)
        if not any(other.parent is kind for other in self.world.kinds):
            raise Unsayable
        return f"What {self.pick(['kind', 'type'])} of {kind.nouns[0]} is {thing.text}?", rows_of(
            map(str, found)
        )

    def by_year(self, kind: Kind) -> Said:
        attribute = self.attribute(kind, "date", "year")
        sizes = Counter(
            str(value)[:4] for thing, value in attribute.values.items() if thing in kind.members
        )
        if self.rng.random() < 0.6:
            return (
                f"How many {self.noun(kind)} were {attribute.words[0]} {self.pick(['each', 'per', 'in each'])} year?",
                list(sizes.items()),
            )
        most = [
            value for value, size in sizes.items() if size == max(sizes.values(), default=0) > 1
        ]
        return f"In which year were the most {self.noun(kind)} {attribute.words[0]}?", rows_of(most)

    def contest(self, kind: Kind) -> Said:
        if self.rng.random() < 0.5:
            best = self.extreme(kind, set(kind.members), self.noun(kind, False))
            thing = self.entity(kind, best.things if self.rng.random() < 0.6 else None)
            return f"Is {thing.text} the {best.text}?", [(thing.things == best.things,)]
        attribute, first, second = (
            self.attribute(kind, "number"),
            self.entity(kind),
            self.entity(kind),
        )
        adjective, things = (
            self.pick(attribute.words),
            sorted((first.things | second.things) & {*attribute.values}),
        )
        best = (min if adjective[0] == "-" else max)(
            things if len(things) == 2 else self.pick([]), key=attribute.values.get
        )
        degree = DEGREES[adjective.lstrip("-")][0].replace("_", " ")
        return (
            f"{self.pick(['Which', 'Who' * (kind.naming == 'person')])} is {degree}, {first.text} or {second.text}?",
            [(best,)],
        )

    def by_category(self, kind: Kind) -> Said:
        attribute = self.attribute(kind, "category", "category", "year")
        sizes, noun = (
            Counter(value for thing, value in attribute.values.items() if thing in kind.members),
            attribute.nouns[0],
        )
        if self.rng.random() < 0.5:
            return self.pick(
                [
                    f"How many {self.noun(kind)} are there {self.pick(PER)} {noun}?",
                    f"Count the {self.noun(kind)} by {noun}.",
                ]
            ), list(sizes.items())
        most = [value for value, size in sizes.items() if size == max(sizes.values())]
        return self.pick(
            [
                f"What is the most common {noun} among {self.noun(kind)}?",
                f"Which {noun} has the most {self.noun(kind)}?",
            ]
        ), rows_of(most)

    def superlative(self, kind: Kind) -> Said:
        size = self.pick([1, 1, 1, 2, 3, 5])
        found = self.described(kind, size > 1, 0, self.rng.random() < 0.5)
        best = self.extreme(kind, found.things, found.text, size)
        if size > 1:
            return (
                f"{self.pick(['What are', 'List', 'Show'])} the {self.pick([SPELLED[size], str(size), f'top {size}'])} {best.text}?",
                rows_of(best.things),
            )
        if best.text.startswith(f"{found.text} with the"):
            return (
                f"Which {found.text} has{best.text.removeprefix(found.text + ' with')}?",
                rows_of(best.things),
            )
        if best.text.endswith(found.text) and self.rng.random() < 0.3:
            return (
                f"Which {found.text} is the {best.text.removesuffix(found.text).strip()}?",
                rows_of(best.things),
            )
        return (
            f"{'Who' if kind.naming == 'person' else self.pick(['What', 'Which'])} is the {best.text}?",
            rows_of(best.things),
        )

    def counts(self, kind: Kind) -> Said:
        relation, forward, other, pairs = self.relation(kind)
        counted = self.described(self.narrowed(other), True, 0, self.rng.random() < 0.2)
        sizes = Counter(a for a, b in pairs if a in kind.members and b in counted.things)
        if len(sizes) < 2 or max(sizes.values()) < 2:
            raise Unsayable
        if self.rng.random() < 0.45:
            each = self.pick(
                self.linked(relation, not forward, f"each {self.noun(kind, False)}", True)[1]
            )
            forms = [f"How many {counted.text} {each}?"] * 2 + [
                f"Number of {counted.text} per {self.noun(kind, False)}",
                f"For each {self.noun(kind, False)}, how many {counted.text} are there?",
            ]
            is_plain = (
                sum({r.subject, r.object} == {kind.root, other} for r in self.world.relations) == 1
                and other is not kind.root
            )
            return self.pick(forms if is_plain else forms[:1]), list(sizes.items())
        (first, most), (_, second) = sizes.most_common(2)
        if most == second:
            raise Unsayable
        text = self.pick(
            self.linked(
                relation,
                forward,
                f"the {self.pick(['most', 'most', 'largest number of'])} {counted.text}",
                False,
            )[1]
        )
        return (
            f"{self.pick([f'Which {self.noun(kind, False)}', 'Who' * (kind.root is kind and kind.naming == 'person')])} {text}?",
            [(first,)],
        )

    def aggregate(self, kind: Kind) -> Said:
        attribute, found = self.attribute(kind, "number"), self.some(kind)
        word, function = self.pick(
            [("average", lambda v: sum(v) / len(v))] * 2
            + [("total", sum), ("maximum", max), ("minimum", min), ("highest", max)]
        )
        groups, noun = defaultdict(list), f"{word} {self.pick(attribute.nouns)}"
        pairs, key = [(thing, None) for thing in found.things], ""
        if self.rng.random() < 0.35:
            _, forward, other, pairs = self.relation(kind)
            if (
                not forward
                or sum({r.subject, r.object} == {kind.root, other} for r in self.world.relations)
                > 1
                or other is kind.root
            ):
                raise Unsayable
            key = self.noun(other, False)
        for thing, group in pairs:
            if thing in found.things and thing in attribute.values:
                groups[group].append(attribute.values[thing])
        rows = [(group, function(values))[not key :] for group, values in groups.items()]
        if key and word in ("average", "total") and len(rows) > 1 and self.rng.random() < 0.4:
            return f"Which {key} has the highest {noun} of {found.text}?", [
                max(rows, key=lambda row: row[1])[:1]
            ]
        return (
            f"What is the {noun} of {self.pick(['the ', 'all ', ' '])}{found.text}{f' {self.pick(PER)} {key}' if key else ''}?",
            rows,
        )

    def columns(self, kind: Kind) -> Said:
        found, chance = self.some(kind), self.rng.random()
        first, second = (
            self.attribute(kind, "number", "date", "year", "code", "category") for _ in range(2)
        )
        if first is second or not all(
            t in first.values and t in second.values for t in found.things
        ):
            self.used.discard(second.iri) if first is not second else None
            chance = 1
        if chance < 0.5:
            owner = self.entity(kind) if chance < 0.25 else found
            rows = [(first.values.get(t), second.values.get(t)) for t in owner.things]
            return (
                f"{self.pick(['What are', 'Give me'])} the {first.nouns[0]} and {second.nouns[0]} of {owner.text}?",
                rows,
            )
        frame = self.pick(
            [
                "List the {} with their {}.",
                "Show all {} and their {}.",
                "Give me the {} together with their {}.",
                "Find the {}, along with their {}.",
                "For the {}, list each one and its {}.",
                "Which {} are there, and what is their {}?",
            ]
        )
        if self.rng.random() < 0.4:
            relation, forward, _, pairs = self.relation(kind)
            self.used.discard(first.iri)
            return frame.format(found.text, plural(self.pick(relation.nouns * forward))), [
                p for p in pairs if p[0] in found.things
            ]
        return frame.format(found.text, first.nouns[0]), [
            (t, first.values.get(t)) for t in found.things
        ]

    def whether(self, kind: Kind) -> Said:
        chance = self.rng.random()
        if chance < 0.25:
            found = self.described(kind, chance < 0.12, 1, self.rng.choice([1, 2]))
            return (
                f"{self.pick(['Are there any', 'Do we have', 'Are there'])} {found.text}?"
                if chance < 0.12
                else f"Is there {indefinite(found.text)}?"
            ), [(bool(found.things),)]
        if chance < 0.35 and kind.parent:
            thing = self.entity(kind.root, kind.members if chance < 0.3 else None)
            return f"Is {thing.text} {indefinite(kind.nouns[0])}?", [
                (thing.things <= set(kind.members),)
            ]
        if chance < 0.65:
            condition = self.condition(kind.root, False, 0)
            thing = self.entity(kind.root, condition.things if self.rng.random() < 0.55 else None)
            verb, rest = self.pick(
                f for f in condition.asked if f.startswith(("is ", "was ", "has a"))
            ).split(" ", 1)
            text = (
                f"Does {thing.text} have {rest}?"
                if verb == "has"
                else f"{verb.title()} {thing.text} {rest}?"
            )
            return text, [(thing.things <= condition.things,)]
        relation, _, _, _ = self.relation(kind)
        subject, goal = self.pick(relation.pairs)
        goal = goal if self.rng.random() < 0.55 else self.pick(relation.object.members)
        ends = self.name(subject, relation.subject), self.name(goal, relation.object)
        forms = [f"Is {ends[1]} the {noun} of {ends[0]}?" for noun in relation.nouns[:1]]
        for verb in map(conjugate, relation.verbs):
            forms.append(
                f"{self.pick(['Does', 'Did'])} {ends[verb.object_acts]} {verb.base}{verb.particle} {ends[not verb.object_acts]}?"
            )
        return self.pick(forms), [((subject, goal) in relation.pairs,)]

    def versus(self, kind: Kind) -> Said:
        first, second = self.attribute(kind, "number"), self.attribute(kind, "number")
        if first is second or first.unit != second.unit or not first.unit:
            raise Unsayable
        things = {t for t in kind.members if first.values.get(t, -1) > second.values.get(t, 1e9)}
        forms = [
            f"have {indefinite(first.nouns[0])} greater than their {second.nouns[0]}",
            f"are {DEGREES[first.words[0]][0]} than they are {second.words[0]}",
        ]
        return f"Which {self.noun(kind)} {self.pick(forms)}?", rows_of(things)

    def alike(self, kind: Kind) -> Said:
        relation, forward, _, pairs = self.relation(kind)
        noun, thing = self.pick(relation.nouns * forward), self.entity(kind)
        shared = {b for a, b in pairs if a in thing.things}
        things = {a for a, b in pairs if b in shared and a in kind.members} - thing.things
        return f"Which {self.noun(kind)} have the same {noun} as {thing.text}?", rows_of(things)


VAGUE = (
    "size",
    "value",
    "length",
    "year",
    "location",
    "level",
    "state",
    "owner",
    "creator",
    "origin",
)
STRANGE_NOUNS = (
    "colour wingspan spouse motto voltage nickname religion hobby temperature logo".split()
)
PLACES = "city country province state district campus enclosure museum clinic".split()
SMALL_TALK = [
    "Hi",
    "Thanks a lot",
    "Why is the sky blue?",
    "How do I tie a knot?",
    "Tell me a joke.",
    "Good morning",
    "What is the meaning of life?",
    "Will it rain tomorrow?",
]
PER = ["per", "for each", "by"]
FORMS = {
    Asker.which: 24,
    Asker.who: 9,
    Asker.listing: 13,
    Asker.value: 12,
    Asker.role_of: 9,
    Asker.distant: 5,
    Asker.superlative: 8,
    Asker.counts: 7,
    Asker.aggregate: 6,
    Asker.columns: 5,
    Asker.whether: 9,
    Asker.alike: 1,
    Asker.versus: 1,
    Asker.had: 3,
    Asker.by_year: 1.5,
    Asker.contest: 2,
    Asker.where: 3,
    Asker.best_of_each: 1.5,
    Asker.types: 1,
    Asker.by_category: 2.5,
}


def _text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _padded(text: str, world: World, rng: random.Random) -> str:
    """Now and then add words that a person would say and that ask for nothing."""
    body, chance = text[0].lower() + text[1:], rng.random()
    if chance < 0.04 and text.startswith(("Wh", "How")):
        return f"{rng.choice(['Please tell me', 'I wonder', 'I would like to know', 'Quick question:'])} {body}"
    if chance < 0.12 and text[-1] in "?.":
        place = rng.choice(["catalogue", "collection", "system", "list", "archive", "register"])
        ending = rng.choice(
            [
                f"in our {place}",
                f"in the {rng.choice(world.topics)} {place}",
                "at the moment",
                "so far",
                "these days",
                "on file",
            ]
        )
        return f"{text[:-1]} {ending}{text[-1]}"
    return text.lower() if chance > 0.95 else text


def ask_about(world: World, rng: random.Random) -> Asked:
    """Return a question; now and then, one whose answer is nothing."""
    (form,) = rng.choices(list(FORMS), list(FORMS.values()))
    wants_empty = form in (Asker.which, Asker.listing) and rng.random() < 0.17
    for _ in range(200):
        asker = Asker(world, rng)
        try:
            text, rows = form(asker, asker.narrowed(rng.choice(world.kinds).root))
        except Unsayable:
            continue
        is_empty = not rows or (rows == [(0,)] and rows[0][0] is not False)
        is_clumsy = "'s " in text and any(
            word in text.rpartition("'s ")[0]
            for word in (" that ", " with ", " by ", " of ", " in ")
        )
        if len(text.split()) <= 20 and not is_clumsy and is_empty == wants_empty:
            text = " ".join(_padded(text, world, rng).split())
            return Asked(
                text[0].upper() + text[1:],
                [tuple(map(_text, row)) for row in rows],
                frozenset(asker.used),
            )
    return ask_about(world, rng)


def _misplaced(world: World, kind: Kind, rng: random.Random) -> str | None:
    """Ask for an attribute that only other things have, or for a degree that nothing has."""
    name, attribute = world.names[rng.choice(kind.members)], rng.choice(world.attributes)
    is_behind = any((r.subject, r.object) == (attribute.owner, kind.root) for r in world.relations)
    has_own = any(other.owner is kind.root for other in world.attributes)
    if is_behind and not has_own and kind.naming != "listed":
        return f"What is the {attribute.nouns[0]} of {name}?"
    adjective = rng.choice(["expensive", "heavy", "fast", "deep", "hot"])
    if any(adjective in other.words for other in world.attributes):
        return None
    most = DEGREES[adjective][1].replace("_", " ")
    frames = [f"How {adjective} is {name}?", f"Which is the {most} {kind.nouns[0]}?"]
    return rng.choice(frames + [f"How much does {name} cost?"] * (adjective == "expensive"))


def ask_in_vain(world: World, rng: random.Random) -> Asked:
    """Return a question about a thing or an attribute that the world does not have."""
    asked, kind = ask_about(world, rng), rng.choice(world.kinds)
    named = [
        world.names[t]
        for t in sorted(asked.terms)
        if t in world.names and world.names[t] in asked.text
    ]
    if named and rng.random() < 0.4:
        half = [f"Norwood {named[0].split()[-1]}", f"{named[0].split()[0]} Abbot"] * (
            " " in named[0]
        )
        stranger = rng.choice(
            ["Quentin Abbot", "Marlowe", "Jupp Industries", "Sapphire Road", "ZW-4410", *half]
        )
        return Asked(asked.text.replace(named[0], stranger), None)
    known = " ".join(
        word for item in (*world.attributes, *world.relations, *world.kinds) for word in item.nouns
    )
    lines = [
        (fields(line, 4), key)
        for domain in DOMAINS.values()
        for key in ("attributes", "relations")
        for line in domain[key]
    ]
    nouns = [noun for parts, key in lines for noun in parts[3 if key == "attributes" else 2][:1]]
    nouns = [noun for noun in nouns if " of " not in noun and noun not in VAGUE] + STRANGE_NOUNS * 2
    noun = rng.choice([noun for noun in nouns if not any(word in known for word in noun.split())])
    said = [
        word
        for item in (*world.attributes, *world.relations)
        for word in item.nouns
        if f" {word} " in asked.text and item.iri in asked.terms
    ]
    if said and rng.random() < 0.8:
        return Asked(asked.text.replace(f" {said[0]} ", f" {noun} "), None)
    if rng.random() < 0.1:
        return Asked(rng.choice(SMALL_TALK), None)
    if rng.random() < 0.45 and (misplaced := _misplaced(world, kind, rng)):
        return Asked(misplaced, None)
    name, many = world.names[rng.choice(kind.members)], plural(kind.nouns[0])
    frames = [
        f"What is the {noun} of {name}?",
        f"Which {many} have the highest {noun}?",
        f"What is the average {noun} of the {many}?",
        f"How many {plural(noun)} does {name} have?",
        f"Which {plural(noun)} are there?",
        f"Who is {name}'s {noun}?",
    ]
    return Asked(rng.choice(frames), None)
