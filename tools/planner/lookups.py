"""Questions that list things or look up their values, with their answers."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

from collections import Counter
from collections.abc import Iterable

from planner.conditions import Describer
from planner.phrases import (
    VERBS,
    Phrase,
    Unsayable,
    plural,
)
from planner.worlds import Kind

Rows = list[tuple[object, ...]]
Said = tuple[str, Rows]
PLACES = "city country province state district campus enclosure museum clinic".split()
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


def rows_of(things: Iterable[object]) -> Rows:
    return [(thing,) for thing in sorted(things)]


class Looker(Describer):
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
