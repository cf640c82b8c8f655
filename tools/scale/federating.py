"""Discovery among invented members: groups of five linked tables, named by English words."""

import os
import random
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from library import name
from measuring import measured, python, released

import kgagents as kga
from kgagents.federation.discovery.choices import discover
from kgagents.federation.federation import parts_of
from kgagents.text.words import FUNCTION_WORDS, word_ranks

GROUP = 5
_ROWS = 8
# The nth word is used in proportion to 1/n, so a common one is in a fixed share of the members.
_WORDS = [word for word in word_ranks() if len(word) > 3 and word not in FUNCTION_WORDS][:3000]
_WEIGHTS = [1 / rank for rank in range(1, len(_WORDS) + 1)]
_FIRST = """import sys, kgagents as kga
from kgagents.federation.federation import parts_of
parts = parts_of(federation := kga.federate(sys.argv[1]))
parts.ranker.relevance("What is there?", parts.config.discovery_signals)"""


def _schema(number: int) -> tuple[str, list[str]]:
    dice = random.Random(number)
    return dice.choice(_WORDS), dice.choices(_WORDS, _WEIGHTS, k=6)


def _triples(number: int) -> Iterator[str]:
    noun, columns = _schema(number)
    yield f"@prefix : <http://example.org/{number}/> ."
    for row in range(_ROWS):
        yield f':{row} a :{noun.title()} ; :name "{name("Person", number * _ROWS + row)}" .'
        yield from (f":{row} :{column} {row * place} ." for place, column in enumerate(columns))
        if number % GROUP:
            target = f"<http://example.org/{number - 1}/{row}>"
            yield f":{row} :{_schema(number - 1)[0]} {target} ."


def write_members(folder: Path, count: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        (folder / f"m{number}.ttl").write_text("\n".join(_triples(number)), encoding="utf-8")
    return folder


def questions(members: int, count: int) -> Iterator[tuple[str, set[str]]]:
    """Yield questions that each need two of the first `members`, with those two."""
    linked = [number for number in range(members) if number % GROUP]
    for turn, number in enumerate(random.Random(0).sample(linked, min(count, len(linked)))):
        (noun, columns), (other, theirs) = _schema(number), _schema(number - 1)
        which = name("Person", number * _ROWS) if turn % 2 else f"with the highest {columns[0]}"
        text = f"What is the {theirs[0]} of the {other} of the {noun} {which}?"
        yield text, {f"m{number}", f"m{number - 1}"}


def compare_profiling(folder: Path, size: int, release: Path) -> pd.DataFrame:
    """Return the cost of opening new members and choosing among them, beside the release's."""
    members = write_members(folder / str(size), size)
    rows = {
        "release 0.1.0": measured(released(release, _FIRST, members), release / "cache"),
        "kgagents": measured(python(_FIRST, members), Path(os.environ["KGAGENTS_INDEX_DIR"])),
    }
    return pd.DataFrame(rows).T


def compare_discovery(folder: Path, sizes: list[int], count: int = 100) -> pd.DataFrame:
    """Return the time and the accuracy of discovery, for the same questions at each size."""
    rows = {}
    for size in sizes:
        with kga.federate(write_members(folder / str(size), size)) as federation:
            parts = parts_of(federation)
            signals, runs = parts.config.discovery_signals, []
            parts.ranker.relevance("What is there?", signals)
            for text, wanted in questions(min(sizes), count):
                parts.ranker._embedder._known.clear()  # or the second size would find them encoded
                started = time.perf_counter()
                choices = discover(parts.catalogue, parts.ranker.relevance(text, signals))
                runs.append((time.perf_counter() - started, set(choices[0].core) == wanted))
        times = pd.DataFrame(runs, columns=["seconds", "right"])
        rows[size] = {
            "median_ms": 1000 * times.seconds.median(),
            "p95_ms": 1000 * times.seconds.quantile(0.95),
            "exact_set": times.right.mean(),
        }
    return pd.DataFrame(rows).T.rename_axis("members")
