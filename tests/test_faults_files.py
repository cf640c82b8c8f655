"""Files as people save them: read as they were meant, or refused with the cause."""

import io

import pandas as pd
import pytest

import kgagents as kga
from kgagents.cli.tasks import read_input
from kgagents.core.config import load_config
from kgagents.core.files import demo_folder, read_json, write_atomically
from kgagents.federation.catalogue.members import read_members
from kgagents.scoring.questions import read_questions


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def test_yaml_keeps_what_only_looks_like_a_truth_value_a_number_or_a_date(saved):
    text = """brief: no
model_kwargs: {top_k: 20, think: false, temperature: 0.20}
knowledge_graphs:
  - &first {kg: 2024-13-45, languages: [no, en], headers: {X-Key: 0123}}
  - {<<: *first, kg: second}
"""
    config = load_config(saved("config.yaml", text.replace("\n", "\r\n"), "utf-8-sig"))
    first, second = config.knowledge_graphs
    assert config.brief is False
    assert config.model_kwargs == {"top_k": 20, "think": False, "temperature": 0.2}
    assert (first.kg, second.kg, second.languages) == ("2024-13-45", "second", ("no", "en"))
    assert first.headers["X-Key"].get_secret_value() == "0123"
    assert [one.kg for one in read_members(saved("c.yaml", "se: a.ttl\nno: b.ttl"))] == ["se", "no"]


def test_a_member_that_is_listed_twice_is_not_lost(saved):
    with pytest.raises(kga.ConfigError, match="line 2.*'moons' twice"):
        kga.federate(saved("catalogue.yaml", "moons: a.ttl\nmoons: b.ttl\n"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("g.ttl", '<urn:a> <urn:b> "é" .', kga.open),
        ("q.csv", "question\nWho is Zoé?", read_questions),
        ("c.yaml", "model: é", load_config),
        ("c.yaml", "é: a.ttl", kga.federate),
    ],
)
def test_text_that_is_not_utf8_is_refused(saved, name, text, read, encoding):
    with pytest.raises(kga.Error, match="Save it as UTF-8"):
        read(saved(name, text, encoding))


@pytest.mark.parametrize("name", ["q.json", "q.jsonl"])
@pytest.mark.parametrize("value", ["[" * 100_000, "1" * 5000], ids=["deep", "long"])
def test_json_past_the_parsers_limits_is_refused(saved, name, value):
    with pytest.raises(kga.InputError, match="too deep"):
        read_questions(saved(name, f'{{"question": {value}}}'))


def test_half_a_character_is_saved_as_json_holds_it(tmp_path):
    write_atomically(tmp_path / "notes.json", '["cut \ud83d"]')
    assert read_json(tmp_path / "notes.json") == ["cut \ud83d"]


def test_an_answer_that_a_spreadsheet_respelt_gets_a_warning(saved, caplog):
    read_questions(saved("q.csv", "question;answer\nWhen?;2003-05-09\nHow heavy?;510.75\n"))
    assert not caplog.text
    read_questions(saved("q.csv", "question;answer\nWhen?;09.05.2003\n"))
    assert "'09.05.2003' of question 1" in caplog.text


def test_a_piped_table_may_have_semicolons_and_a_title(monkeypatch):
    piped = io.BytesIO(b"Probes\r\n\r\nProbe;Target\r\nJuno;Jupiter\r\nDawn;Ceres\r\n")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert read_input("cea", None, "text")["header"] == ["Probe", "Target"]


def test_a_stray_comma_in_one_column_is_not_taken_for_the_header(saved, tmp_path):
    table = saved("missions.csv", "name\nJuno\nCassini, Huygens\nDawn\nGalileo\n")
    with pytest.raises(kga.InputError, match="row 3 has more cells"):
        kga.map_tables(table, demo_folder() / "ontology.ttl", out=tmp_path)


def test_an_empty_file_of_checks_is_refused(saved):
    with pytest.raises(kga.InputError, match="is empty"):
        kga.map_tables(pd.DataFrame(), "space.ttl", asks=saved("asks.txt", "\n"))
