"""Conditions on the things of an invented world, each with the things that meet it."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

import operator
from collections import Counter

from planner.phrases import (
    COMPARISONS,
    DEGREES,
    NATIONALITIES,
    SPELLED,
    VERBS,
    Condition,
    Speaker,
    Unsayable,
    conjugate,
    indefinite,
    plural,
)
from planner.worlds import Attribute, Kind, Relation


class Describer(Speaker):
    def linked(
        self, relation: Relation, forward: bool, other: str, many: bool, negated: bool = False
    ) -> tuple[list[str], list[str]]:
        """Return the ways to say, after a noun and in a question, that something is related to `other`."""
        after, asked = [], []
        be, have, do = ("are", "have", "do") if many else ("is", "has", "does")
        no = self.pick([" not", " not", "n't"]) * negated
        for verb in map(conjugate, relation.verbs):
            if verb.object_acts != forward:
                forms = [verb.base if many else verb.third, verb.past, f"{have} {verb.participle}"]
                forms = (
                    [
                        f"{do}{no} {verb.base}",
                        f"did{no} {verb.base}",
                        f"{have} never {verb.participle}",
                    ]
                    if negated
                    else forms
                )
                asked += [f"{form}{verb.particle} {other}" for form in forms]
                after += [
                    f"{self.pick(['that', 'which'])} {form}{verb.particle} {other}"
                    for form in forms[:2]
                ]
            else:
                never = " not" * negated
                asked += [
                    f"{aux} {other}{never} {verb.base}{verb.particle}" for aux in ("does", "did")
                ]
                after += [
                    f"{self.pick(['that ', ' '])}{other} {form}{verb.particle}".strip()
                    for form in ([f"did not {verb.base}"] if negated else [verb.third, verb.past])
                ]
                if not verb.particle:
                    asked.append(
                        f"{self.pick([be, 'were' if many else 'was'])}{no} {verb.participle} by {other}"
                    )
                    after += [f"{'not ' * negated}{verb.participle} by {other}"] * 2
        for preposition in relation.prepositions if forward else ():
            after += [f"{f'that {be}{no} ' * negated}{preposition} {other}"] * 2
            asked.append(f"{be}{no} {preposition} {other}")
        if forward and relation.nouns and other.split()[0][0].isupper():
            noun = self.pick(relation.nouns)
            after += [f"whose {noun} is{no} {other}", *[f"with {noun} {other}"] * (not negated)]
            asked += [f"{have} {other} as {noun}"] * (not negated and self.rng.random() < 0.4)
        if not forward and relation.nouns and other[0].isupper() and not negated:
            noun = self.pick(relation.nouns)
            asked.append(
                f"{be} {self.pick(['the ', ' '])}{plural(noun) if many else noun} of {other}"
            )
        if not forward and relation.prepositions and relation.subject is not relation.object:
            asked.append(f"{do}{no} have {other}" if negated else f"{have} {other}")
            after.append(f"{'without' if negated else 'with'} {other}")
        return after, asked

    def related(self, kind: Kind, many: bool, depth: int) -> Condition:
        relation, forward, other, pairs = self.relation(kind)
        among, chance = {b for _, b in pairs}, self.rng.random() if depth else 1

        def holders(things: set[str]) -> set[str]:
            return {a for a, b in pairs if b in things}

        if chance < 0.12:
            first, second = self.entity(other, among), self.entity(other, among)
            is_both = chance < 0.06 and holders(first.things) & holders(second.things)
            text = (
                f"{self.pick(['both ', 'both ', ' '])}{first.text} and {second.text}"
                if is_both
                else f"{self.pick(['either ', ' ', ' '])}{first.text} or {second.text}"
            )
            things = (operator.and_ if is_both else operator.or_)(
                holders(first.things), holders(second.things)
            )
            return Condition(things, *self.linked(relation, forward, text.strip(), many))
        below = [k for k in self.world.kinds if k.parent is other]
        if chance < 0.135 and len(below) > 1:
            first, second = self.rng.sample(below, 2)
            text = f"both {indefinite(first.nouns[0])} and {indefinite(second.nouns[0])}"
            return Condition(
                holders({*first.members}) & holders({*second.members}),
                *self.linked(relation, forward, text, many),
            )
        if chance < 0.145:
            first, second = self.entity(other, among), self.entity(other, among)
            things = set(kind.members) - holders(first.things | second.things)
            return Condition(
                things,
                *self.linked(relation, forward, f"neither {first.text} nor {second.text}", many),
            )
        if chance < 0.16:
            first, second = self.entity(other, among), self.entity(other, among)
            things = (
                holders(first.things) - holders(second.things)
                if holders(first.things) & holders(second.things)
                else self.pick([])
            )
            return Condition(
                things, *self.linked(relation, forward, f"{first.text} but not {second.text}", many)
            )
        if chance < 0.21:
            target = self.entity(other, among)
            return Condition(
                set(kind.members) - holders(target.things),
                *self.linked(relation, forward, target.text, many, True),
            )
        if forward and relation.nouns and 0.21 <= chance < (0.45 if other is kind.root else 0.24):
            return self.possessed(kind, relation, many)
        if chance < 0.28:
            other, is_any = self.narrowed(other), self.rng.random() < 0.5
            text = f"{'any' if is_any else 'no'} {self.noun(other, self.rng.random() < 0.6)}"
            return Condition(
                set(kind.members) - holders(set(other.members)),
                *self.linked(relation, forward, text, many, is_any),
            )
        if chance < 0.36:
            test, size = self.pick([operator.gt, operator.ge]), self.rng.randint(1, 4)
            text = f"{COMPARISONS[test][0]} {self.pick([str(size), SPELLED[size]])} {self.noun(other, size > 1)}"
            things = {a for a, count in Counter(a for a, _ in pairs).items() if test(count, size)}
            return Condition(things, *self.linked(relation, forward, text, many))
        target = self.target(other, among, depth)
        is_modifier = (
            forward
            and target.text in self.world.names.values()
            and other.naming in ("listed", "org", "place")
            and other is not kind.root
        )
        before = (NATIONALITIES.get(target.text, target.text),) * (
            is_modifier
            and sum(r.subject is kind.root and r.object is other for r in self.world.relations) == 1
        )
        return Condition(
            holders(target.things),
            *self.linked(relation, forward, target.text, many),
            before if other.naming == "listed" or self.rng.random() < 0.3 else (),
        )

    def possessed(self, kind: Kind, relation: Relation, many: bool) -> Condition:
        """Return a condition such as "with no mentor", which names a relation by its noun."""
        sizes, noun = Counter(a for a, _ in relation.pairs), self.pick(relation.nouns)
        have, do = ("have", "do") if many else ("has", "does")
        options = [
            (set(kind.members) - {*sizes}, f"no {noun}"),
            (set(sizes), indefinite(noun)),
            ({thing for thing, size in sizes.items() if size > 1}, f"more than one {noun}"),
        ]
        things, text = self.pick(option for option in options if option[0])
        is_none = text.startswith("no ")
        after = [f"with {text}", f"that {have} {text}", f"without {indefinite(noun)}" * is_none]
        asked = [f"{have} {text}"] * 2 + [f"{do} not have {indefinite(noun)}"] * is_none
        return Condition(things, after, asked)

    def reached(self, kind: Kind) -> tuple[Kind, str, list[tuple[str, str]]]:
        """Return a kind two or three relations away, the preposition for it, and the pairs."""
        ends = [{r.subject, r.object} for r in self.world.relations]
        passed, pairs = [kind.root], [(thing, thing) for thing in kind.members]
        for _ in range(self.pick([2, 2, 3])):
            onward = (r for r in self.world.relations if r.subject is passed[-1])
            relation = self.pick(r for r in onward if r.object not in passed)
            far = relation.object
            if relation.iri in self.used or sum(ends.count({k, far}) for k in passed) > 1:
                raise Unsayable
            self.used.add(relation.iri)
            passed.append(far)
            pairs = [(a, c) for a, b in pairs for d, c in relation.pairs if b == d]
        return far, self.pick(relation.prepositions[:1]), pairs

    def remote(self, kind: Kind, many: bool) -> Condition:
        far, preposition, pairs = self.reached(kind)
        goal = self.entity(far, {b for _, b in pairs})
        said = f"{preposition} {goal.text}"
        return Condition(
            {a for a, b in pairs if b in goal.things}, [said], [f"{'are' if many else 'is'} {said}"]
        )

    def compared(self, attribute: Attribute, many: bool) -> Condition:
        values, noun, rng = attribute.values, self.pick(attribute.nouns), self.rng
        be, have = ("are", "have") if many else ("is", "has")
        test, thing, chance = self.pick(COMPARISONS), self.pick(values), rng.random()
        bound = float(f"{values[thing]:.2g}")
        text, unit = self.pick([f"{bound:.10g}", f"{bound:,.10g}"]), f" {attribute.unit}".rstrip()
        adjectives = [
            DEGREES[a.lstrip("-")][0].replace("_", " ")
            for a in attribute.words
            if (a[0] != "-") == (test is operator.gt)
        ]
        if chance < 0.25 and test in (operator.gt, operator.lt):
            is_mean = chance < 0.1
            bound = sum(values.values()) / len(values) if is_mean else values[thing]
            text, unit = (
                self.pick(["average", "the average"])
                if is_mean
                else self.name(thing, attribute.owner),
                "",
            )
            had = [f"a {'higher' if test is operator.gt else 'lower'} {noun} than {text}"] + [
                f"{indefinite(noun)} {COMPARISONS[test][2]} {text}"
            ] * is_mean
        elif chance < 0.35:
            top = float(f"{bound * 1.6:.2g}")
            had = f"{indefinite(noun)} between {text} and {top:.10g}{unit}"
            return Condition(
                {t for t, v in values.items() if bound <= v <= top},
                [f"with {had}"],
                [f"{have} {had}"],
            )
        else:
            sign = self.pick(COMPARISONS[test])
            had = [
                f"{indefinite(noun)} {'of ' * (' ' in sign)}{sign} {text}{self.pick([unit, ' ']).rstrip()}"
            ]
            had += [f"{sign} {text}{unit}"] * (
                bool(unit) and (not attribute.words or attribute.unit in " ".join(attribute.nouns))
            )
        been = (
            [f"{adjective} than {text}{unit}" for adjective in adjectives]
            * 2
            * (test in (operator.gt, operator.lt))
        )
        done = [
            f"{verb}{'s' * (not many)} {COMPARISONS[test][0]} {text}{unit}"
            for verb in [VERBS.get(noun)]
            if verb
        ] * 3
        after = (
            [f"with {form}" for form in had]
            + been
            + [f"that {form}" for form in [f"{have} {had[0]}", *done]]
        )
        asked = [f"{have} {form}" for form in had] + [f"{be} {form}" for form in been] + done
        return Condition({t for t, v in values.items() if test(v, bound)}, after, asked)

    def dated(self, attribute: Attribute, many: bool) -> Condition:
        years = {thing: int(str(value)[:4]) for thing, value in attribute.values.items()}
        year = self.pick(years.values())
        decade = year // 10 * 10
        text, low, high = self.pick([
            (f"in {year}", year, year), (f"after {year}", year + 1, 9999), (f"before {year}", 0, year - 1),
            (f"since {year}", year, 9999), (f"between {year - 4} and {year + 5}", year - 4, year + 5), (f"in the {decade}s", decade, decade + 9),
        ])  # fmt: skip
        said = f"{self.pick(attribute.words)} {text}"
        after = [
            said,
            said,
            f"that {'were' if many else 'was'} {said}",
            f"from {year}" * (low == high),
        ]
        return Condition(
            {t for t, y in years.items() if low <= y <= high},
            after,
            [f"{'were' if many else 'was'} {said}"],
        )

    def condition(self, kind: Kind, many: bool, depth: int) -> Condition:
        if self.rng.random() < 0.15:
            return self.remote(kind, many)
        if self.rng.random() < 0.58:
            return self.related(kind, many, depth)
        before, attribute = set(self.used), self.attribute(kind)
        if attribute.iri in before:
            raise Unsayable
        if attribute.type in ("number", "year", "date"):
            return (self.compared if attribute.type == "number" else self.dated)(attribute, many)
        be, have = ("are", "have") if many else ("is", "has")
        noun, value = self.pick(attribute.nouns), self.pick(map(str, attribute.values.values()))
        things = {thing for thing, other in attribute.values.items() if str(other) == value}
        if attribute.type == "flag":
            said = f"{'not ' * (value == 'False')}{noun}"
            return Condition(
                things, [f"that {be} {said}"], [f"{be} {said}"], (said,) * (" " not in said)
            )
        shown, is_category = self.pick([value, value, f"'{value}'"]), attribute.type == "category"
        after = [f"with {noun} {shown}", f"whose {noun} is {shown}", f"with the {noun} {shown}"]
        return Condition(
            things,
            after,
            [f"{have} the {noun} {shown}", f"{be} {value}" * is_category],
            (value,) * is_category,
        )
