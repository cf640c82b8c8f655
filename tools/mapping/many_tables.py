"""Map many linked tables of 2,000 rows in a process of its own, and print its time and memory.

python tools/mapping/many_tables.py TABLES [derived]
"""

import random
import sys
import tempfile
from pathlib import Path

import pandas as pd
from compare import ONTOLOGY, PROGRAM, measured

from kgagents.query.wording import plural, singular
from kgagents.text.lexicon import sense
from kgagents.text.words import word_ranks

ROWS = 2000
VALUES = {"name": "string", "price": "decimal", "quantity": "integer", "created": "date"}


def write_case(folder: Path, size: int) -> None:
    words = (word for word in word_ranks() if len(word) > 4 and sense(word) == "artifact")
    nouns, dice = list(dict.fromkeys(map(singular, words)))[:size], random.Random(0)
    lines = [
        f":{name} a owl:DatatypeProperty ; rdfs:range xsd:{kind} ." for name, kind in VALUES.items()
    ]
    for place, noun in enumerate(nouns):
        table = pd.DataFrame({"id": range(1, ROWS + 1)})
        table["name"] = [f"{noun} {dice.getrandbits(40):x}" for _ in range(ROWS)]
        table["price"] = [dice.randrange(10**5) / 100 for _ in range(ROWS)]
        table["quantity"] = [dice.randrange(1, 500) for _ in range(ROWS)]
        table["created"] = pd.date_range("2010-01-01", periods=ROWS)
        lines.append(f":{noun.title()} a owl:Class .")
        for other in dice.sample(nouns[:place], min(2, place)):
            table[f"{other}_id"] = [dice.randrange(1, ROWS + 1) for _ in range(ROWS)]
            lines.append(f":{other} a owl:ObjectProperty ; rdfs:range :{other.title()} .")
        table.to_csv(folder / f"{plural(noun)}.csv", index=False)
    (folder / "ontology.ttl").write_text(ONTOLOGY + "\n".join(lines))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_case(Path(scratch), int(sys.argv[1]))
        given = [] if sys.argv[2:] else ["--ontology", "ontology.ttl"]
        cpu, wall, memory = measured([PROGRAM, "map", ".", "--model", "", *given], Path(scratch))
        print(
            f"{sys.argv[1]} tables: {cpu:.1f} s of CPU, {wall:.1f} s of wall time, {memory:,.0f} MB"
        )
