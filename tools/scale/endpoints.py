"""Measure `ask` on a large endpoint with no preparation, beside the same graph as a local file.

    python tools/scale/endpoints.py WORK virtuoso TRIPLES [INI]
    python tools/scale/endpoints.py WORK wikibase TRIPLES

INI is Debian's virtuoso.ini, of which only the paths and ports are changed. The Wikibase is a mock,
and has about four times TRIPLES. What is loaded is kept in WORK.
"""

import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from library import TERMS, name, node, questions, sizes, write_library

import kgagents as kga
from kgagents.graph.terms import TYPE
from kgagents.knowledge.graph import opened_of

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from servers import free_port, running  # noqa: E402
from wikibase import wikidata, write_wikibase  # noqa: E402

NAMES = 200
LOADING = """ld_dir('{folder}', '{file}', 'urn:library'); rdf_loader_run(); \
DB.DBA.RDF_OBJ_FT_RULE_ADD(null, null, 'All'); DB.DBA.VT_INC_INDEX_DB_DBA_RDF_OBJ(); checkpoint;"""
Served = tuple[str, Path, dict[str, str]]


@contextmanager
def virtuoso(
    library: Path, ini: str = "/etc/virtuoso-opensource-7/virtuoso.ini"
) -> Iterator[Served]:
    folder, sql, http = library.with_suffix(".virtuoso"), free_port(), free_port()
    folder.mkdir(exist_ok=True)
    settings = Path(ini).read_text().replace("/var/lib/virtuoso-opensource-7/db", str(folder))
    settings = re.sub(r"(?m)^(DirsAllowed.*)", rf"\1, {library.parent}", settings)
    for usual, port in (("1111", sql), ("8890", http)):
        settings = re.sub(rf"(?m)^(ServerPort\s*=\s*){usual}", rf"\g<1>127.0.0.1:{port}", settings)
    (folder / "virtuoso.ini").write_text(settings)
    (folder / "virtuoso.lck").unlink(missing_ok=True)
    url = f"http://127.0.0.1:{http}/sparql"
    with running(["virtuoso-t", "+foreground", "+configfile", "virtuoso.ini"], http, cwd=folder):
        while httpx2.get(url, params={"query": "ASK {}"}, timeout=120).status_code != 200:
            time.sleep(1)
        if not (folder / "loaded").exists():
            load = LOADING.format(folder=library.parent, file=library.name)
            client = ["isql-vt", f"127.0.0.1:{sql}", "dba", "dba", f"exec={load}"]
            said = subprocess.run(client, text=True, check=True, capture_output=True)
            assert "Error" not in said.stdout + said.stderr, said
            (folder / "loaded").touch()
        yield url, library, {}


@contextmanager
def wikibase(library: Path) -> Iterator[Served]:
    path = library.with_name(f"items-{library.name}")
    new = write_wikibase(library, path, [f"{TERMS}worksFor"])
    with wikidata(path, library.with_suffix(".items")) as server:
        yield server.url, path, new


def f1(found: set, gold: set) -> float:
    return 2 * len(found & gold) / (len(found) + len(gold))


def rounded(rows: list[tuple]) -> set:
    def cell(value: str) -> object:
        with suppress(ValueError):
            return round(float(value), 3)
        return value

    return {tuple(map(cell, row)) for row in rows}


def asked(source: object, triples: int, new: dict[str, str]) -> None:
    started, runs = time.perf_counter(), []
    graph, before = kga.open(source), 0
    backend = opened_of(graph).connection.backend
    for case in questions(triples):
        answer = kga.ask(graph, case["question"])
        seconds, requests = time.perf_counter() - started, getattr(backend, "requests", 0) - before
        gold = re.sub(
            r"(?<=[ /]):(\w+)", rf"<{TERMS}\1>", case["sparql"].replace(" a ", f" <{TYPE}> ")
        )
        gold = re.sub(r"<(\S+?)>", lambda old: f"<{new.get(old[1], old[1])}>", gold)
        expected = opened_of(graph).run(gold).lexical_rows()
        assert expected, f"The graph is not whole: {gold}"
        score = f1(rounded(answer.rows), rounded(expected))
        print(f"{score:.2f} {seconds:5.1f} s {requests:3} {case['question']}", file=sys.stderr)
        runs.append((seconds, requests, score))
        started, before = time.perf_counter(), getattr(backend, "requests", 0)
    seconds, requests, scores = zip(*runs, strict=True)
    counts, dice = sizes(triples), random.Random(2)
    kinds = dice.choices(list(counts), list(counts.values()), k=NAMES)
    things = [(kind, dice.randrange(counts[kind])) for kind in kinds]
    found = sum(
        new.get(iri := node(*one)[1:-1], iri) in {*graph.search(name(*one), index="entities").iri}
        for one in things
    )
    print(
        f"{source}: F1 {statistics.mean(scores):.3f}; {found} of {NAMES} names in the first ten; "
        f"first {seconds[0]:.1f} s and {requests[0]} requests; later, a median of "
        f"{statistics.median(seconds[1:]):.2f} s and {statistics.median(requests[1:])} requests"
    )


def main(work: str, server: str, triples: str, *ini: str) -> None:
    Path(work).mkdir(parents=True, exist_ok=True)
    library = write_library(Path(work).resolve() / f"library-{triples}.nt", int(triples))
    with {"virtuoso": virtuoso, "wikibase": wikibase}[server](library, *ini) as (url, path, new):
        with tempfile.TemporaryDirectory() as os.environ["KGAGENTS_INDEX_DIR"]:
            asked(url, int(triples), new)
    os.environ["KGAGENTS_INDEX_DIR"] = str(Path(work, "cache"))
    asked(path, int(triples), new)


if __name__ == "__main__":
    main(*sys.argv[1:])
