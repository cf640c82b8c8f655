"""Do the main jobs under the rules of Windows that can be imposed on another system."""

import os
import subprocess
import sys

import pytest

# Windows neither renames nor removes a file that is open or mapped, or a folder that holds one.
AS_ON_WINDOWS = """
import gc, os, signal, sys, warnings
import psutil

def refuse_if_open(event, arguments):
    if event not in ("os.rename", "os.remove", "shutil.rmtree"):
        return
    with open("/proc/self/maps", encoding="utf-8") as maps:
        held = {line.split(None, 5)[-1].strip() for line in maps}
    held |= {file.path for file in psutil.Process().open_files()}
    for path in arguments[: 2 if event == "os.rename" else 1]:
        place = os.path.abspath(path)
        if not place.endswith(".lock") and "leases" not in place:  # filelock knows each system
            for file in held:
                if file == place or file.startswith(place + os.sep):
                    print(f"{event} of {place}, while {file} is open", file=sys.stderr, flush=True)
                    os._exit(32)

gc.disable()  # a file must not stay open until a collection happens to close it
sys.addaudithook(refuse_if_open)
warnings.filterwarnings("error", category=EncodingWarning, module="kgagents")
del signal.SIGALRM, signal.alarm, os.fork
"""

JOBS = """
import kgagents as kga
from kgagents.core.files import demo_folder
from kgagents.graph import connection

data = demo_folder()
connection.LARGE_BYTES = 0  # so that the copy for DuckDB is written too
kg = kga.open(data / "missions.ttl")
kg.save("copy.ttl")
assert len(kg.search("voyger")) and len(kg.search("weight", index="properties"))
(first, *_) = (data / "questions.jsonl").read_text(encoding="utf-8").splitlines()
with open("one.jsonl", "w", encoding="utf-8") as file:
    file.write(first)
assert len(kga.benchmark(kg, "one.jsonl", out="results").table) == 1
assert kga.ask(kga.federate(data / "shards"), "Which missions visited a moon of Saturn?").rows
assert kga.map_tables(data / "tables", data / "ontology.ttl", out="runs").yarrrml
"""


def python(program, folder, *arguments, **variables):
    return subprocess.run(
        [sys.executable, "-X", "warn_default_encoding", "-c", program, *arguments],
        cwd=folder,
        env=os.environ | {"KGAGENTS_INDEX_DIR": str(folder / "index")} | variables,
        capture_output=True,
    )


needs_maps = pytest.mark.skipif(sys.platform != "linux", reason="It reads Linux's memory maps.")


@needs_maps
def test_the_rule_catches_an_open_file(tmp_path):
    moving = "os.mkdir('a'); file = open('a/b', 'wb'); os.rename('a', 'c')"
    assert python(AS_ON_WINDOWS + moving, tmp_path).returncode == 32


@pytest.mark.slow
@needs_maps
def test_no_job_moves_an_open_file_or_assumes_an_encoding(tmp_path):
    done = python(AS_ON_WINDOWS + JOBS, tmp_path)
    assert done.returncode == 0, done.stderr.decode()


def test_results_are_utf8_in_a_pipe_with_a_narrow_code_page(tmp_path):
    (tmp_path / "cities.nt").write_text('<urn:a> <urn:name> "Łódź 東京" .', encoding="utf-8")
    program, query = "from kgagents.cli.main import main; main()", "SELECT ?o { ?s ?p ?o }"
    done = python(program, tmp_path, "query", "cities.nt", query, PYTHONIOENCODING="cp1252")
    assert "Łódź 東京".encode() in done.stdout, done.stderr.decode()
