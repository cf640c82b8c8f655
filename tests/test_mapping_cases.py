"""The engine against the RML test cases, and the scorers against Automap's published graph."""

import csv
from pathlib import Path

import pyoxigraph
import pytest

import kgagents as kga
from kgagents.bench.jobs.mapping import score_graph
from kgagents.core.settings import Config

DATA = Path(__file__).parents[2] / "shared" / "data"
IMDB, RML = DATA / "mapping" / "imdb-diamonds", DATA / "rml-test-cases"
needs_data = pytest.mark.skipif(not RML.is_dir(), reason="The mapping cases are not in ../shared.")


def dataset(path):
    quads = pyoxigraph.parse(path=path, format=pyoxigraph.RdfFormat.N_QUADS, lenient=True)
    canonical = pyoxigraph.Dataset(quads)
    canonical.canonicalize(pyoxigraph.CanonicalizationAlgorithm.UNSTABLE)
    return set(canonical)


def passes(case, out):
    folder = RML / case["id"]
    try:
        made = kga.map_tables(mapping=folder / "mapping.ttl", out=out).folder
    except kga.InputError:
        return case["error_expected"] == "true"
    graph = min(made.glob("knowledge_graph.n?"))  # quads, if there are any
    return case["error_expected"] == "false" and dataset(graph) == dataset(folder / "output.nq")


@needs_data
def test_rml_test_cases(tmp_path):
    cases = list(csv.DictReader((RML / "index.csv").read_text("utf-8").splitlines()))
    failing = [case["id"] for case in cases if not passes(case, tmp_path)]
    # That case names a graph by a literal. It is refused, where the suite expects an empty graph.
    assert len(cases) == 39 and failing == ["RMLTC0007h-CSV"]


@needs_data
def test_automaps_published_scores():
    scores, _ = score_graph(IMDB / "automap_output.nt", IMDB, Config())
    assert (scores["L2_triple_f1"], scores["edge_f1"]) == (0.6379, 0.5625)
    assert (scores["L2_predicate_f1"], scores["L2_class_f1"]) == (0.6207, 0.8)


@needs_data
def test_the_planner_on_imdb(tmp_path):
    (results,) = kga.benchmark_mappings(IMDB, out=tmp_path)
    assert results.table.edge_f1[0] >= 0.7 and results.table.terms_not_in_ontology[0] == 0


@needs_data
def test_a_third_party_mapping_gives_the_graph_of_its_own_engine(tmp_path):
    case = DATA / "mapping" / "gtfs-madrid-full"
    run = kga.map_tables(mapping=case / "gold_mapping.yml", out=tmp_path)
    assert dataset(run.folder / "knowledge_graph.nt") == dataset(case / "gold.nt")
