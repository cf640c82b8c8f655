"""Print the planner's edge F1 on the cases, as tables of docs/benchmarks.md.

    cases.py CASES [plain] [abbreviated] [reworded] [examples] [--only TEXT] [--errors]

`reworded.json` holds headers that a language model wrote without seeing the ontologies. With
`examples`, a museum case is given the gold graphs of the other two.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path
from statistics import fmean

import pandas as pd

import kgagents as kga
from kgagents.bench.jobs.mapping import score_graph
from kgagents.core.settings import Config
from kgagents.text.identifiers import spaced

REWORDED = json.loads(Path(__file__).with_name("reworded.json").read_text("utf-8"))


def abbreviated(header: str) -> str:
    """Shorten long words as database designers do: by their ending, or by their vowels."""

    def short(word: str) -> str:
        bare = word[0] + re.sub("[aeiou]", "", word[1:])
        return word if len(word) < 6 else word[:4] if len(word) % 2 else bare[:5]

    return "_".join(map(short, spaced(header).lower().split()))


def copied(case: Path, way: str, into: Path) -> Path:
    if way not in ("abbreviated", "reworded"):
        return case
    for path in case.glob("*.csv"):
        table = pd.read_csv(path, dtype=str, keep_default_na=False)
        is_reworded = way == "reworded"
        headers = REWORDED[case.name][path.stem] if is_reworded else map(abbreviated, table.columns)
        table.to_csv(into / path.name, header=list(headers), index=False)
    return into


def scored(case: Path, way: str, tells_errors: bool) -> float:
    others = [one / "gold.nt" for one in sorted(case.parent.glob("museum-*")) if one != case]
    with tempfile.TemporaryDirectory() as scratch:
        run = kga.map_tables(
            copied(case, way, Path(scratch)),
            case / "ontology.ttl",
            questions=next(case.glob("cqs.txt"), None),
            examples=others if way == "examples" else None,
            out=scratch,
            model=False,
        )
        scores, items = score_graph(run.folder / "knowledge_graph.nt", case, Config())
    print(
        f"| {case.name} | {way} | {scores['edge_f1']:.3f} | {run.passed} | {len(run.to_review)} |"
    )
    if tells_errors:
        print(items, *(f for f in run.checks.findings[run.checks.status != "passed"]), flush=True)
    return scores["edge_f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("ways", nargs="*", default=["plain", "abbreviated", "reworded", "examples"])
    parser.add_argument("--only", default="")
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()
    print("| Case | Way | Edge F1 | Passed | To review |")
    for way in given.ways:
        cases = [path.parent for path in sorted(given.cases.glob("*/gold.nt"))]
        cases = [one for one in cases if re.search(given.only, one.name)]
        cases = [one for one in cases if way != "examples" or one.name.startswith("museum-")]
        print(f"| Mean | {way} | {fmean(scored(one, way, given.errors) for one in cases):.3f} |")


if __name__ == "__main__":
    main()
