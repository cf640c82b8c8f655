"""Measure the mapping engine beside morph-kgc and pyshacl, on this machine and in one run.

    compare.py triples --morph PYTHON [CASES]   the same triples, for the demo and each case?
    compare.py speed --morph PYTHON             a million rows of ten columns
    compare.py shacl                            derived shapes against pyshacl

PYTHON is the interpreter of an environment with morph-kgc, which needs an older pyoxigraph.
"""

import argparse
import os
import re
import shutil
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import duckdb
import pyoxigraph

import kgagents as kga
from kgagents.core.files import demo_folder

PROGRAM = Path(sys.executable).with_name("kgagents")
SETTINGS = "[CONFIGURATION]\noutput_file=morph.nt\n[Source]\nmappings=final_mapping.yaml\n"
ONTOLOGY = """@prefix : <https://example.org/shop#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:Product a owl:Class .
"""
COLUMNS = {
    "id": ("string", "'p' || n"),
    "name": ("string", "'Product ' || hash(n) % 1000003"),
    "description": ("string", """'A "fine" thing, número ' || n"""),
    "colour": ("string", "['red', 'green', 'blue'][n % 3 + 1]"),
    "price": ("decimal", "(hash(n + 1) % 100000 / 100)::DECIMAL(9, 2)"),
    "weight": ("decimal", "CASE WHEN n % 10 > 0 THEN (n % 977 / 10)::DECIMAL(9, 1) END"),
    "stock": ("nonNegativeInteger", "CASE WHEN n % 100 = 99 THEN {odd} ELSE n % 500 END"),
    "releaseDate": ("date", "DATE '2000-01-01' + (n % 9000)::INT"),
    "postalCode": ("string", "lpad((n % 99991)::VARCHAR, 5, '0')"),
    "available": ("boolean", "n % 2 = 0"),
}


def measured(command: list[object], folder: Path) -> tuple[float, float, float]:
    """Run a command, and return its CPU seconds, wall seconds and largest process in MB."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed in {folder}: {' '.join(map(str, command))}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024


def run_morph(python: str, folder: Path) -> tuple[float, float, float]:
    (folder / "morph.ini").write_text(SETTINGS)
    return measured([python, "-m", "morph_kgc", "morph.ini"], folder)


def as_uri(term: object) -> object:
    is_iri = isinstance(term, pyoxigraph.NamedNode)
    return quote(term.value, safe=string.punctuation) if is_iri else term


def triples(arguments: argparse.Namespace, scratch: Path) -> bool:
    inputs = {"demo": (demo_folder() / "tables", demo_folder() / "ontology.ttl")}
    for ontology in sorted(Path(arguments.cases).glob("*/ontology.ttl")) if arguments.cases else ():
        inputs[ontology.parent.name] = ontology.parent, ontology
    differing = 0
    for name, (tables, ontology) in inputs.items():
        run = kga.map_tables(tables, ontology, out=scratch, model=False)
        if not run.plan.entities:
            print(f"{name}: nothing is mapped")
            continue
        folder = run.folder
        run_morph(arguments.morph, folder)
        files = (folder / "knowledge_graph.nt", folder / "morph.nt")
        ours, theirs = (set(pyoxigraph.parse(path=path)) for path in files)
        # morph-kgc also encodes the letters outside ASCII, which R2RML keeps.
        encoded = {tuple(map(as_uri, quad.triple)) for quad in ours}
        count = len(encoded ^ {tuple(map(as_uri, quad.triple)) for quad in theirs})
        apart = f"{len(ours - theirs)} in their letters' encoding" * (not count and ours != theirs)
        print(f"{name}: {len(ours):,} triples, {apart or count} differ", flush=True)
        differing += count
    return not differing


def write_products(scratch: Path, rows: int, odd: int) -> None:
    """Write a table and its ontology. One stock in a hundred is `odd`."""
    cells = ", ".join(f"{sql.format(odd=odd)} AS {name}" for name, (_, sql) in COLUMNS.items())
    query = f"SELECT {cells} FROM range({rows}) numbers(n)"
    duckdb.sql(query).write_csv(str(scratch / "products.csv"))
    lines = [
        f":{name} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :Product ; "
        f"rdfs:range xsd:{datatype} .\n"
        for name, (datatype, _) in COLUMNS.items()
    ]
    (scratch / "shop.ttl").write_text(ONTOLOGY + "".join(lines))


def fingerprint(path: Path) -> tuple[int, int]:
    with path.open("rb") as lines:
        hashes = [hash(line.rstrip()) for line in lines if line.strip()]
    return len(hashes), sum(hashes)


def speed(arguments: argparse.Namespace, scratch: Path) -> bool:
    write_products(scratch, arguments.rows or 1_000_000, 0)
    start = [PROGRAM, "map", "products.csv", "--model", ""]
    figures = {"plan, apply and check": measured([*start, "--ontology", "shop.ttl"], scratch)}
    (folder,) = (scratch / "runs").iterdir()
    ours = fingerprint(folder / "knowledge_graph.nt")
    (folder / "knowledge_graph.nt").unlink()
    figures["apply"] = measured([*start, "--mapping", folder, "--out", "again"], scratch)
    if arguments.morph:
        figures["morph-kgc"] = run_morph(arguments.morph, folder)
    for name, (cpu, wall, memory) in figures.items():
        print(f"{name}: {cpu:.1f} s of CPU, {wall:.1f} s of wall time, {memory:,.0f} MB")
    is_same = not arguments.morph or ours == fingerprint(folder / "morph.nt")
    print(f"{ours[0]:,} triples" + f", the same: {is_same}" * bool(arguments.morph))
    return is_same


def shacl(arguments: argparse.Namespace, scratch: Path) -> bool:
    write_products(scratch, arguments.rows or 20_000, -1)
    given = {"tables": scratch / "products.csv", "ontology": scratch / "shop.ttl", "out": scratch}
    planned = kga.map_tables(**given, model=False)
    found = {}
    for name, shapes in {"derived": None, "pyshacl": planned.folder / "shacl_shapes.ttl"}.items():
        started = time.process_time()
        run = kga.map_tables(**given, mapping=planned, shapes=shapes)
        cpu, step = time.process_time() - started, next(s for s in run.trace if "SHACL" in s.title)
        report = (run.folder / "shacl_report.txt").read_text()
        found[name] = step.text.split()[1], set(re.findall(r"Product/p\d+", report))
        print(f"{name}: the check took {step.seconds:.2f} s, the whole run {cpu:.1f} s of CPU")
        print(f"  {run.metrics['L1_triples']:,} triples. {step.text}")
    (count, listed), (their_count, their_nodes) = found.values()
    return count == their_count and listed <= their_nodes


def interpreter(name: str) -> str:
    """Return a path that works from any folder. Resolving its links would leave its environment."""
    return os.path.abspath(found) if (found := shutil.which(name)) else name


def main() -> None:
    jobs = {"triples": triples, "speed": speed, "shacl": shacl}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("job", choices=jobs)
    parser.add_argument("cases", nargs="?")
    parser.add_argument("--morph", type=interpreter)
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_intermixed_args()
    if arguments.job == "triples" and not arguments.morph:
        parser.error("triples needs --morph")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if jobs[arguments.job](arguments, Path(scratch)) else "The results differ.")


if __name__ == "__main__":
    main()
