"""Public functions, called with the wrong kind of thing."""

import pickle

import pandas as pd
import pytest

import kgagents as kga

FRAME = pd.DataFrame({"name": ["Juno"]})


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("graph") / "probes.nt"
    path.write_text("<urn:juno> <urn:visits> <urn:jupiter> .")
    return kga.open(path)


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("config", lambda graph: kga.ask(graph, "Who?", config=["a.yaml"])),
        ("config", lambda graph: kga.open("space.ttl", config=5)),
        ("out", lambda graph: kga.benchmark(graph, [{"question": "?", "answer": 1}], out=None)),
        ("a", lambda graph: kga.compare(FRAME, FRAME)),
        ("runs", lambda graph: kga.blind(None, out="verdicts.jsonl")),
        ("columns", lambda graph: kga.link_table(graph, FRAME, columns=0)),
        ("questions", lambda graph: kga.forget(graph, [3])),
        ("pins", lambda graph: kga.map_tables(FRAME, "space.ttl", pins=["name"])),
        ("gold", lambda graph: kga.map_tables(FRAME, "space.ttl", gold=graph)),
        ("repeats", lambda graph: kga.benchmark_mappings("cases", out="runs", repeats="3")),
    ],
)
def test_a_mistaken_argument_is_named(graph, name, call):
    with pytest.raises(kga.InputError, match=f"as `{name}`. Give "):
        call(graph)


def test_a_mistyped_option_of_a_task_gets_the_nearest(graph):
    with pytest.raises(kga.ConfigError, match="mean 'columns'"):
        kga.link_table(graph, FRAME, column="name")
    with pytest.raises(kga.ConfigError, match="mean 'doubt_threshold'"):
        kga.link_text(graph, "Juno", doubt_treshold=0.5)


def test_a_public_function_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(kga.ask)) is kga.ask
