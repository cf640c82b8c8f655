"""Questions that count, rank and compare, with their answers."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

from collections import Counter, defaultdict

from planner.lookups import Looker, Said, rows_of
from planner.phrases import (
    DEGREES,
    SPELLED,
    Unsayable,
    conjugate,
    indefinite,
    plural,
)
from planner.worlds import Kind
from rdflib import RDF, URIRef

PER = ["per", "for each", "by"]


class Asker(Looker):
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
