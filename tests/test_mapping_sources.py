"""Databases and JSON as sources, with no ontology; and mappings that were written elsewhere."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from glob import glob

import duckdb
import pytest
import sqlalchemy
from servers import free_port, running

import kgagents as kga

SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, zip TEXT, vip BOOLEAN);
CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT, price DECIMAL(8, 2), stock INTEGER);
CREATE TABLE purchase (id INTEGER PRIMARY KEY, day DATE, payer INTEGER REFERENCES customer (id));
CREATE TABLE line (purchase INTEGER REFERENCES purchase (id), item INTEGER REFERENCES product (id));
INSERT INTO customer VALUES (1, 'Ada', '10115', true), (2, 'Bo', '20095', false);
INSERT INTO product VALUES (1, 'Kettle', 19.5, 2), (2, 'Total', 4.25, 1);
INSERT INTO purchase VALUES (1, '2024-02-01', 2), (2, '2024-03-05', 2);
INSERT INTO line VALUES (1, 2), (2, 1);
"""


def lines(run):
    text = (run.folder / "knowledge_graph.nt").read_text("utf-8")
    return set(
        re.sub(
            r"https://example.org/resource/(terms/)?|http://[^>]*#|urn:| \.$", "", text, flags=re.M
        ).splitlines()
    )


def assert_is_shop(run):
    assert run.passed and not run.to_review
    assert lines(run) >= {
        '<Customer/1> <zip> "10115"',
        '<Customer/1> <vip> "true"^^<boolean>',
        '<Product/2> <price> "4.25"^^<decimal>',
        '<Product/1> <stock> "2"^^<integer>',
        '<Purchase/1> <day> "2024-02-01"^^<date>',
        "<Purchase/1> <payer> <Customer/2>",
        "<Purchase/1> <item> <Product/2>",
    }


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop #1.sqlite")) as connection:
        connection.executescript(SHOP)
    return tmp_path / "shop #1.sqlite"


def test_two_lines_lead_from_a_database_to_an_answer(sqlite, tmp_path):
    run = kga.map_tables(sqlite, out=tmp_path)
    assert_is_shop(run)
    assert kga.ask(run.graph, "What is the price of the Kettle?").rows == [("19.5",)]
    assert lines(kga.map_tables(sqlite, mapping=run, out=tmp_path)) == lines(run)
    renamed = run.rerun({"customer.zip": "my:postcode"})
    assert "my:postcode a owl:Datatype" in (renamed.folder / "ontology.ttl").read_text()
    edited = kga.map_tables(sqlite, run.folder / "ontology.ttl", out=tmp_path)
    assert lines(edited) >= {"<Purchase/1> <payer> <Customer/2>", '<Product/1> <label> "Kettle"'}


def test_a_duckdb_file_and_a_connection(sqlite, tmp_path):
    with duckdb.connect(tmp_path / "shop.db") as connection:
        connection.execute(SHOP)
    assert_is_shop(kga.map_tables(tmp_path / "shop.db", out=tmp_path))
    with sqlalchemy.create_engine(f"sqlite:///{sqlite}").connect() as connection:
        assert_is_shop(kga.map_tables(connection, out=tmp_path))
    (tmp_path / "other.sqlite").write_text("No database at all, but long enough to be read.")
    with pytest.raises(kga.InputError, match="not a database"):
        kga.map_tables(tmp_path / "other.sqlite", out=tmp_path)


@pytest.fixture
def postgres():
    places = os.pathsep.join([os.environ["PATH"], *glob("/usr/lib/postgresql/*/bin")])
    if not (server := shutil.which("postgres", path=places)):
        pytest.skip("This test needs PostgreSQL's server.")
    user = {"user": "nobody"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory(dir="/tmp" if user else None) as folder:  # where it may go
        os.chmod(folder, 0o777)
        with open(f"{folder}/word", "w") as file:
            file.write("s3cret")
        start = [
            server.removesuffix("postgres") + "initdb",
            "-NU",
            "ada",
            "-A",
            "scram-sha-256",
            "--pwfile=word",
            "data",
        ]
        subprocess.run(start, cwd=folder, check=True, capture_output=True, **user)
        port = free_port()
        with running(
            [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""],
            port,
            cwd=folder,
            **user,
        ) as process:
            url = f"postgresql://ada:s3cret@127.0.0.1:{port}/postgres"
            engine = sqlalchemy.create_engine(
                url.replace(":", "+psycopg:", 1), poolclass=sqlalchemy.NullPool
            )
            for _ in range(100):
                with suppress(sqlalchemy.exc.OperationalError), engine.begin() as connection:
                    connection.exec_driver_sql(SHOP)
                    break
                time.sleep(0.1)
            yield url
            process.terminate()
            process.wait(30)


def test_a_real_postgresql_whose_password_goes_nowhere(postgres, tmp_path):
    run = kga.map_tables(postgres, out=tmp_path)
    assert_is_shop(run)
    run.report()
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    with pytest.raises(kga.InputError, match="password authentication failed") as raised:
        kga.map_tables(postgres.replace("s3cret", "wr0ng"), out=tmp_path)
    assert "wr0ng" not in str(raised.value) and raised.value.__suppress_context__


HERBERT, EDITIONS = {"id": "fh", "name": "Frank Herbert"}, [{"year": 1965}, {"year": 1984}]
BOOKS = [
    {"id": 7, "title": "Dune", "tags": ["sand", "spice"], "author": HERBERT, "editions": EDITIONS},
    {"id": 8, "title": "Chapterhouse", "tags": [], "author": HERBERT},
]


def test_json_and_json_lines_become_linked_tables(tmp_path):
    (tmp_path / "books.json").write_text(json.dumps({"books": BOOKS}))
    (tmp_path / "books.jsonl").write_text("\n".join(map(json.dumps, BOOKS)) + "\n\n")
    whole, by_line = (
        kga.map_tables(tmp_path / name, out=tmp_path) for name in ("books.json", "books.jsonl")
    )
    assert whole.passed and lines(whole) == lines(by_line)
    assert lines(whole) >= {
        '<Book/7> <tags> "spice"',
        "<Book/8> <author> <Author/fh>",
        "<Book/7> <editions> <Edition/2>",
        '<Edition/2> <year> "1984"^^<integer>',
    }
    (tmp_path / "books.jsonl").write_text("{}\n{")
    with pytest.raises(kga.InputError, match="line 2: not valid JSON"):
        kga.map_tables(tmp_path / "books.jsonl", out=tmp_path)


def applied(folder, name, text, tables=None):
    (folder / name).write_text(text)
    return lines(kga.map_tables(tables, mapping=folder / name, out=folder))


R2RML = """@prefix rr: <http://www.w3.org/ns/r2rml#> .
<#Product> rr:logicalTable [ rr:tableName "\\"PRODUCT\\"" ] ;
  rr:subjectMap [ rr:template "urn:p{\\"id\\"}" ] ;
  rr:predicateObjectMap [ rr:predicate <urn:stock> ; rr:objectMap [ rr:column "STOCK" ] ] .
<#Dear> rr:logicalTable [
    rr:sqlQuery "SELECT id, price * 2 AS twice FROM product WHERE price > 5;" ] ;
  rr:subjectMap [ rr:template "urn:p{id}" ] ;
  rr:predicateObjectMap [ rr:predicate <urn:twice> ; rr:objectMap [ rr:column "twice" ] ] ."""


def test_r2rml_has_natural_datatypes_and_queries_that_read_no_file(sqlite, tmp_path):
    assert applied(tmp_path, "shop.ttl", R2RML, sqlite) == {
        '<p1> <stock> "2"^^<integer>',
        '<p2> <stock> "1"^^<integer>',
        '<p1> <twice> "39.0"^^<decimal>',
    }
    (tmp_path / "private.csv").write_text("id,price\n1,9\n")
    with pytest.raises(kga.InputError, match="cannot run here"):
        applied(
            tmp_path,
            "shop.ttl",
            R2RML.replace("FROM product", f"FROM '{tmp_path}/private.csv'"),
            sqlite,
        )


YARRRML = """
mappings:
  book:
    sources: [[books.json~jsonpath, "$[*]"]]
    s: urn:b$(id)
    po:
      - [urn:tag, "$(tags[*])"]
      - p: urn:by
        i: urn:wrote
        o:
          mapping: author
          condition: {function: equal, parameters: [[str1, $(author.id)], [str2, $(id)]]}
      - p: urn:loud
        o: {function: grel:toUpperCase(grel:valueParameter = $(title))}
      - p: a
        o: urn:Classic
        condition:
          function: equal
          parameters: [[grel:valueParameter, $(title)], [grel:valueParameter2, Dune]]
  author:
    sources: [[books.json~jsonpath, "$[*].author"]]
    s: urn:$(id)
    po:
      - p: urn:word
        o:
          function: grel:string_split
          parameters:
            - [grel:p_string_sep, " "]
            - parameter: grel:valueParameter
              value: {function: grel:toLowerCase, parameters: [[grel:valueParameter, $(name)]]}
  late:
    sources: [[books.json~jsonpath, "$[*]"]]
    s: urn:late:$(author.name)
    condition:
      function: grel:string_startsWith
      parameters: [[grel:valueParameter, $(title)], [grel:string_sub, Ch]]
    po: [{p: urn:is, i: urn:was, o: urn:b$(id)~iri}]
"""


def test_yarrrml_with_json_inverses_conditions_and_functions(tmp_path):
    (tmp_path / "books.json").write_text(json.dumps(BOOKS))
    assert applied(tmp_path, "books.yml", YARRRML) == {
        *('<b7> <tag> "sand"', '<b7> <tag> "spice"', "<b7> <type> <Classic>"),
        *("<b7> <by> <fh>", "<b8> <by> <fh>", "<fh> <wrote> <b7>", "<fh> <wrote> <b8>"),
        *('<b7> <loud> "DUNE"', '<b8> <loud> "CHAPTERHOUSE"'),
        *('<fh> <word> "frank"', '<fh> <word> "herbert"'),
        *("<late:Frank%20Herbert> <is> <b8>", "<b8> <was> <late:Frank%20Herbert>"),
    }
    for old, new, message in [
        ("toUpperCase", "phonetic", "`phonetic` is not"),
        ("tags", "tgas", "has 'tgas"),
    ]:
        with pytest.raises(kga.InputError, match=message):
            applied(tmp_path, "books.yml", YARRRML.replace(old, new))
