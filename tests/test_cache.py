"""The cache, as several processes and a changing source see it."""

import shutil
import signal
import subprocess
import sys

import pytest

import kgagents as kga
from kgagents.core.files import demo_folder


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setenv("KGAGENTS_INDEX_DIR", str(tmp_path / "cache"))
    return shutil.copy(demo_folder() / "missions.ttl", tmp_path)


def python(script, source):
    opening = f"import kgagents as kga; kg = kga.open({source!r}, entities='fuzzy')\n"
    return subprocess.Popen([sys.executable, "-c", opening + script], stdout=subprocess.PIPE)


def best(graph, text):
    return graph.search(text, index="entities").label[0]


def test_two_processes_build_and_use_one_cache(source, tmp_path):
    script = "print(kg.search('casini', index='entities').label[0])"
    processes = [python(script, source) for _ in range(2)]
    assert [process.communicate()[0] for process in processes] == [b"Cassini\n"] * 2
    assert len(list(tmp_path.glob("cache/graphs/*/v*"))) == 1


def test_a_changed_source_is_rebuilt_while_the_old_stays_usable(source):
    before = kga.open(source, entities="fuzzy")
    with open(source, "a") as file:
        file.write('\n<urn:new> rdfs:label "Zephyr" .')
    assert best(kga.open(source, entities="fuzzy"), "zephyr") == "Zephyr"
    assert not before.query("ASK { <urn:new> ?p ?o }").answer[0]


def test_a_damaged_index_is_rebuilt(source, tmp_path):
    best(kga.open(source, entities="fuzzy"), "casini")
    next(tmp_path.glob("cache/**/items.sqlite")).write_bytes(b"")
    assert best(kga.open(source, entities="fuzzy"), "casini") == "Cassini"


def test_an_interrupt_leaves_the_graph_usable(source):
    script = """
import signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.3, print, ["running"], {"flush": True}).start()
    kg.query("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }")
except KeyboardInterrupt:
    print(kg.query("ASK { ?s ?p ?o }").answer[0])
"""
    process = python(script, source)
    assert process.stdout.readline() == b"running\n"
    process.send_signal(signal.SIGINT)
    assert process.communicate()[0] == b"True\n"


def test_a_large_graph_has_its_literals_indexed_beside_its_entities(tmp_path, monkeypatch):
    monkeypatch.setattr("kgagents.graph.connection.LARGE_BYTES", 0)
    monkeypatch.setattr("kgagents.knowledge.opened._WORTH_A_HELPER", 0)
    (tmp_path / "probes.nt").write_text('<urn:juno> <urn:status> "active" .')
    graph = kga.open(tmp_path / "probes.nt", entities="fuzzy", literals="fuzzy")
    assert graph.search("juno", index="entities").iri[0] == "urn:juno"
    monkeypatch.setattr("kgagents.index.search.write_catalog", None)  # nothing is left to build
    assert graph.search("active", index="literals").label[0] == "active"
