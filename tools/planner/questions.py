"""Questions about an invented world, with their answers."""

# Sentence templates read best unbroken.
# ruff: noqa: E501

import random
from typing import NamedTuple

from planner.forms import Asker
from planner.phrases import (
    DEGREES,
    Unsayable,
    plural,
)
from planner.worlds import DOMAINS, Kind, World, fields


class Asked(NamedTuple):
    """A question. `rows` is `None` if the graph cannot answer it; `terms` are IRIs that it uses."""

    text: str
    rows: list[tuple[str, ...]] | None
    terms: frozenset[str] = frozenset()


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
