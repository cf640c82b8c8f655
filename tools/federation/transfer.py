"""Compare the bytes that our answers move with those of the gold federated queries.

    python tools/federation/transfer.py SHARDS QUESTIONS.jsonl

It takes the questions on two or more endpoints whose gold query has a filter and touches a member
that is too large to be sampled whole. The gold runs as written on a plain Oxigraph engine, which
fetches each SERVICE block whole. Our count covers all that `ask` sends and receives, the planner's
trial queries included, after a first `ask` has built what is built once.
"""

import json
import statistics
import sys
from contextlib import closing
from pathlib import Path

import kgagents as kga
from kgagents.federation.federation import OpenFederation, parts_of
from kgagents.graph.gateway import Gateway
from kgagents.graph.guard import guard_services
from kgagents.scoring.metrics import row_scores


def moved(parts: OpenFederation) -> int:
    return sum(client.bytes_moved for client in parts.catalogue.clients.values())


def run_plainly(parts: OpenFederation, sparql: str) -> None:
    catalogue = parts.catalogue
    with closing(Gateway((), parts.config, 120)) as gateway:

        def route(url: str) -> str:
            return gateway.route_to(catalogue.clients[catalogue.names[url]])

        parts.engine.store.collect(guard_services(sparql, ["127.0.0.1"], route), 120)


def main(shards: str, questions: str) -> None:
    federation = kga.federate(shards)
    parts, rows = parts_of(federation), []
    for question in map(json.loads, Path(questions).read_text().splitlines()):
        profiles = [parts.catalogue.profiles[name] for name in question["endpoints"]]
        is_large = not all(profile.is_whole for profile in profiles)
        if not (is_large and len(profiles) > 1 and "filter" in question["forms"]):
            continue
        gold, marks = parts.catalogue.readdressed(question["federated_sparql"]), []
        try:
            kga.ask(federation, question["question"], model=False)
            marks.append(moved(parts))
            run_plainly(parts, gold)
            marks.append(moved(parts))
            expected = parts.run(gold).lexical_rows()
            marks.append(moved(parts))
            answer = kga.ask(federation, question["question"], model=False)
            marks.append(moved(parts))
        except kga.QueryError as error:
            print(question["id"], "left out:", error, flush=True)
            continue
        sizes = [after - before for before, after in zip(marks, marks[1:], strict=False)]
        rows.append((*sizes, row_scores(answer.rows, expected).accuracy))
        print(question["id"], *rows[-1], flush=True)
    right = [row for row in rows if row[3]]
    for title, column, chosen in [("gold, staged", 1, rows), ("ask, if right", 2, right)]:
        ratios = [row[0] / row[column] for row in chosen]
        total = sum(row[0] for row in chosen) / sum(row[column] for row in chosen)
        print(f"{title}: {len(chosen)} questions, median {statistics.median(ratios):.1f} times "
              f"fewer bytes, {total:.1f} in total")  # fmt: skip


if __name__ == "__main__":
    main(*sys.argv[1:])
