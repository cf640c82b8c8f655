"""The cache, as several processes and a changing source see it."""

import ctypes
import gc
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import kgagents as kga
from kgagents.cli.main import app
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


@pytest.mark.parametrize("imports", ["", "<urn:o> owl:imports <more.ttl> ."])
def test_entities_are_indexed_while_the_store_is_loaded(tmp_path, monkeypatch, imports):
    monkeypatch.setattr("kgagents.graph.connection.LARGE_BYTES", 0)
    monkeypatch.setattr("kgagents.graph.connection.LONG_BYTES", 0)
    (tmp_path / "more.ttl").write_text("<urn:juice> a <urn:Probe> .")
    (tmp_path / "probes.ttl").write_text(f"""@prefix owl: <http://www.w3.org/2002/07/owl#> .
        <urn:juno> a <urn:Probe> . <urn:Craft> a owl:Class . {imports}""")
    graph = kga.open(tmp_path / "probes.ttl", entities="fuzzy")
    assert graph.query("ASK { <urn:juno> a ?class }").answer[0]
    if not imports:  # which only the store can follow
        monkeypatch.setattr("kgagents.index.search.write_catalog", None)
    assert (
        list(graph.search("ju", index="entities").label) == ["juno", "juice"][: 1 + bool(imports)]
    )
    assert graph.search("craft", index="entities").empty


def without_privileges():
    """Root writes whatever the permissions say, unless it gives that up, as a container may."""
    if os.getuid() == 0:
        drop_from_bounding_set, override_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="It drops a capability of Linux.")
def test_a_read_only_cache(source, tmp_path):
    question = "Which missions visited Saturn?"
    with kga.open(source, entities="fuzzy") as graph, kga.federate({"m": source}) as federation:
        expected = [len(kga.ask(one, question).rows) for one in (graph, federation)]
    script = f"""import kgagents as kga, os, pytest
assert not os.access(os.environ["KGAGENTS_INDEX_DIR"], os.W_OK)
both = kga.open({source!r}, entities="fuzzy"), kga.federate({{"m": {source!r}}})
print([len(kga.ask(one, {question!r}).rows) for one in both])
with pytest.raises(kga.GraphError, match="KGAGENTS_INDEX_DIR"):
    kga.open({source!r}, refresh=True)"""
    subprocess.run(["chmod", "-R", "a-w", tmp_path / "cache"], check=True)
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=without_privileges)
    subprocess.run(["chmod", "-R", "u+w", tmp_path / "cache"], check=True)
    assert done.stdout == f"{expected}\n" == "[4, 4]\n", done.stderr


def test_listing_and_pruning(tmp_path, monkeypatch):
    def cache(*arguments):
        return CliRunner().invoke(app, ["cache", *arguments], catch_exceptions=False).stdout

    def states():
        return sorted((one["name"][:4], one["state"]) for one in json.loads(cache("--json")))

    monkeypatch.setenv("KGAGENTS_INDEX_DIR", str(tmp_path / "cache"))
    graphs = []
    for name, value in [("left", 1), ("left", 2), ("open", 3)]:
        (tmp_path / f"{name}.nt").write_text(f"<urn:a> <urn:b> {value} .")
        graphs.append(kga.open(tmp_path / f"{name}.nt"))
    kga.teach(graphs[1], [("What is there?", "SELECT ?o { ?s ?p ?o }")])
    del graphs[:2]
    gc.collect()
    assert states() == [("left", "kept"), ("left", "replaced"), ("open", "in use")]
    assert "3 entries" in cache() and "Removed 1 entry" in cache("prune")
    assert "Removed 1 entry" in cache("prune", "--days", "0")
    assert states() == [("open", "in use")] and graphs[0].query("ASK { ?s ?p 3 }").answer[0]
    assert kga.forget(kga.open(tmp_path / "left.nt")) == 1


def test_odd_values_are_told_at_every_opening(tmp_path, caplog):
    (tmp_path / "odd.ttl").write_text("<urn:a> <urn:serial> 1, 99999999999999999999 .")
    for _ in range(2):
        kga.open(tmp_path / "odd.ttl")
    assert caplog.text.count("<urn:serial> has 1 value beyond the store's 64-bit") == 2
