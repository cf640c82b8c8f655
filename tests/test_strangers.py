"""Federations of members from different publishers, which share codes and names but no IRIs."""

import pickle
import shutil
from pathlib import Path

import pytest

import kgagents as kga

# Name, code, capital, population in millions
COUNTRIES = [
    ("Germany", "DE", "Berlin", 84),
    ("France", "FR", "Paris", 68),
    ("Italy", "IT", "Rome", 59),
    ("Japan", "JP", "Tokyo", 124),
    ("India", "IN", "New Delhi", 1430),
    ("Kenya", "KE", "Nairobi", 55),
    ("Brazil", "BR", "Brasilia", 211),
]
BIRDS = "Heron Kestrel Osprey Plover Swift Tern Wren Avocet Bittern Curlew Dunlin Egret".split()
HEAD = (
    "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix {0}: <https://{0}.example/> ."
)
QUESTION = "Which satellites belong to a country with a population over 1000?"
INDIAN = {"https://orbit.example/Swift", "https://orbit.example/Egret"}
PAIR = ("https://orbit.example/registeredIn", "https://atlas.example/iso")


def members(folder, said=lambda name, code: f'"{code.lower()}"', kinds=7):
    atlas = [
        f'''atlas:c{code} a atlas:Country ; rdfs:label "{name}"@en, "{name}"@de ;
        atlas:iso "{code}"@en ; atlas:capital "{capital}" ; atlas:population {people} .'''
        for name, code, capital, people in COUNTRIES
    ]
    homes = COUNTRIES[:kinds] * 4 if kinds == 7 else [COUNTRIES[4], COUNTRIES[0]] * 6
    orbit = [
        f'''orbit:{bird} a orbit:Satellite ; rdfs:label "{bird}" ; orbit:mass {100 + 10 * at} ;
        orbit:registeredIn {said(*homes[at][:2])} .'''
        for at, bird in enumerate(BIRDS)
    ]
    for name, lines in {"atlas": atlas, "orbit": orbit}.items():
        (folder / f"{name}.ttl").write_text("\n".join([HEAD.format(name), *lines]))
    return {name: folder / f"{name}.ttl" for name in ("atlas", "orbit")}


def things(answer):
    return {row[0] for row in answer.rows}


@pytest.mark.parametrize(
    ("said", "key"),
    [
        (lambda name, code: f'"{code.lower()}"', "iso"),
        (lambda name, code: f'"{code}"^^<http://www.w3.org/2001/XMLSchema#token>', "iso"),
        (lambda name, code: f'"{name.upper()}"', "label"),
    ],
)
def test_codes_and_names_join_however_they_are_written(tmp_path, said, key):
    with kga.federate(members(tmp_path, said)) as federation:
        [link] = federation.links.itertuples()
        assert link.property == PAIR[0] and link.key.endswith(key) and "7 of 7" in link.evidence
        answer = kga.ask(federation, QUESTION)
        assert things(answer) == INDIAN and sorted(answer.endpoints) == ["atlas", "orbit"]
        total = kga.ask(
            federation,
            "What is the total mass of satellites whose country has the capital Tokyo?",
        )
        assert total.rows == [("330",)]


def test_a_sampled_member_is_asked_for_the_codes(tmp_path):
    with kga.federate(members(tmp_path), config={"member_sample_triples": 40}) as federation:
        assert federation.members.sampled.all() and list(federation.links.key) == [PAIR[1]]
        assert kga.ask(federation, "How many satellites are there?").rows == [("12",)]


def test_a_missing_link_is_said_and_can_be_declared(tmp_path):
    given = members(tmp_path, kinds=2)  # two codes prove nothing
    with kga.federate(given) as federation:
        answer = kga.ask(federation, QUESTION)
        assert federation.links.empty and answer.sparql is None
        assert "Nothing links" in answer.text and "joins=" in answer.text
        assert kga.ask(federation, "What is the capital of Kenya?").rows == [("Nairobi",)]
    catalogue = tmp_path / "catalogue.yaml"
    catalogue.write_text(
        "atlas: atlas.ttl\norbit: orbit.ttl\njoins: [[atlas:iso, orbit:registeredIn]]"
    )
    for federation in (kga.federate(given, joins=[PAIR]), kga.federate(catalogue)):
        with federation:
            federation.refresh("atlas")
            assert list(federation.links.declared) == [True]
            assert len(kga.ask(federation, QUESTION).rows) == 6
    with kga.federate(catalogue) as federation, pickle.loads(pickle.dumps(federation)) as copy:
        assert list(copy.links.declared) == [True]


def test_a_wrong_declaration_is_refused(tmp_path):
    with pytest.raises(kga.InputError, match="Did you mean 'atlas:iso'"):
        kga.federate(members(tmp_path), joins=[(PAIR[0], "atlas:isso")])
    with pytest.raises(kga.InputError, match='0 of 7 values match: "br" is not "Berlin"'):
        kga.federate(members(tmp_path), joins=[(PAIR[0], "atlas:capital")])


@pytest.mark.parametrize("pair", [PAIR[::-1], ("orbit", "atlas")])
def test_a_found_link_can_be_forbidden(tmp_path, pair):
    with kga.federate(members(tmp_path), forbidden_joins=[pair]) as federation:
        assert federation.links.empty and kga.ask(federation, QUESTION).sparql is None


def test_a_confirmed_answer_outlives_the_members_addresses(tmp_path):
    given, asked = members(tmp_path), "Which satellites belong to the country with the capital {}?"
    with kga.federate(given) as federation:
        kga.ask(federation, asked.format("New Delhi")).confirm()
    with kga.federate(given) as federation:
        again = kga.ask(federation, asked.format("New Delhi"), num_examples=0)
        assert things(again) == INDIAN and again.confidence == 1
        other = kga.ask(federation, asked.format("Nairobi"))
        assert things(other) == {"https://orbit.example/Tern"} and "confirmed" in other.text
        count = again.follow_up("How many are there?")
        assert count.rows == [(str(len(INDIAN)),)] and "confirmed" not in count.text
        count.confirm()
        assert "confirmed" in again.follow_up("How many are there?").text
        assert things(again.follow_up("What about Nairobi?")) == things(other)
        assert kga.forget(federation) == 2
        assert "confirmed" not in kga.ask(federation, asked.format("Nairobi")).text


def test_a_mapping_run_is_a_member_without_its_rules_and_shapes(tmp_path):
    run = shutil.copytree(Path(__file__).parent / "stored/0.1.0/mapped", tmp_path / "mapped")
    size = kga.open(run).query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").n[0]
    for listed in ({"mapped": run, **members(tmp_path)}, tmp_path):
        with kga.federate(listed) as federation:
            sizes = federation.members.set_index("name").triples
            assert sorted(sizes.index) == ["atlas", "mapped", "orbit"] and sizes["mapped"] == size
