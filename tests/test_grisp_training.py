"""Real models, really trained: `make test-grisp`. It takes some minutes."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kgagents as kga
from kgagents.grisp.folders import load, read_manifest
from kgagents.grisp.model import Model
from kgagents.grisp.skeletons import Placeholder, read_skeleton, spelt

pytestmark = pytest.mark.grisp
PROGRAM = Path(sys.executable).with_name("kgagents")
T5, CAUSAL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M-Instruct"
NAMES = "Anna Boris Clara David Elena Felix Greta Hugo Irene Jonas Karin Louis Maria Nils".split()
FORMS = {"How old is {}?": "age", "Where does {} live?": "home"}


def pairs(names):
    return [
        {"question": form.format(name), "sparql": f"SELECT ?x {{ :{name} :{verb} ?x }}"}
        for name in names
        for form, verb in FORMS.items()
    ]


@pytest.fixture(autouse=True)
def people(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    facts = [f":{name} a :Person ; :age {n} ; :home :Town{n} ." for n, name in enumerate(NAMES)]
    Path("people.ttl").write_text("\n".join(["@prefix : <https://example.org/> .", *facts]))
    for name, own in {"pairs": pairs(NAMES[2:]), "test": pairs(NAMES[:2])}.items():
        Path(f"{name}.jsonl").write_text("".join(json.dumps(pair) + "\n" for pair in own))


def test_a_killed_training_resumes_and_learns():
    from distributed import Client

    command = [PROGRAM, "grisp", "train", "people.ttl", "pairs.jsonl", "--out", "model"]
    command += ["--hold-out", "test.jsonl", "--steps", "48", "--batch-size", "8"]
    with subprocess.Popen(command) as first:
        while not Path("model/step-000018").exists():  # killed while it writes this checkpoint
            assert first.poll() is None
            time.sleep(0.01)
        first.kill()
    before = read_manifest(Path("model")).curve
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    after = read_manifest(Path("model")).curve
    assert before and after[: len(before)] == before and after[-1].step == 48
    assert after[-1].validation_loss < after[0].validation_loss and "Kept step" in done.stdout
    assert {path.suffix for path in Path("model").glob("step-*/*")} == {".json", ".safetensors"}

    with Client(n_workers=1, dashboard_address=None, host="127.0.0.1") as client:
        run = kga.benchmark(
            "people.ttl", "test.jsonl", out="run", model="grisp:model", cluster=client
        )
    assert run.counts == {"correct": 4}
    asking = [PROGRAM, "ask", "people.ttl", "Where does Boris live?", "--model", "grisp:model"]
    assert "Town1" in subprocess.run(asking, capture_output=True, text=True, check=True).stdout


def test_a_resumed_training_ends_as_an_unbroken_one():
    from kgagents.api.training import trained
    from kgagents.knowledge.graph import opened_of

    def interrupt(check):
        if check.step == 2:
            raise KeyboardInterrupt

    graph, options = kga.open("people.ttl"), {"steps": 4, "batch_size": 4}
    with pytest.raises(KeyboardInterrupt):
        trained(opened_of(graph), "pairs.jsonl", "broken", None, options, interrupt)
    resumed, whole = (
        kga.train_grisp(graph, "pairs.jsonl", out=out, **options) for out in ("broken", "whole")
    )
    assert list(resumed.validation_loss) == pytest.approx(list(whole.validation_loss), rel=1e-3)


def test_a_causal_model_learns_too():
    graph = kga.open("people.ttl")
    options = {"base": CAUSAL, "steps": 24, "batch_size": 8, "learning_rate": 3e-4}
    kga.train_grisp(graph, "pairs.jsonl", out="model", hold_out="test.jsonl", **options)
    assert kga.ask(graph, "How old is Boris?", model="grisp:model").rows == [("1",)]
    prompt, model = "query: How old is Anna?", load(Path("model").resolve())
    (best, log), *_ = model.write(prompt, 2)[0]
    assert model.weigh(prompt, [best, "none"])[0][0] == pytest.approx(log, abs=0.1)


@pytest.mark.parametrize("base", [T5, CAUSAL])
def test_no_character_is_lost_in_the_tokenizer(base):
    model = Model(base)
    for name in [
        "Łódź ~ {a} <b> ^ `c` \\ 50%",
        "東京 ½ ﬁ e\u0301",
        "a  b </s> <|im_end|> ▁",
        "x , y",
    ]:
        skeleton = ("ASK", "{", Placeholder(name), "?a", "?b", "}")
        assert read_skeleton(model.tokens.decode(model.tokens.encode(spelt(skeleton)))) == skeleton


def test_a_folder_without_safetensors_is_refused():
    Model(T5).network.config.save_pretrained("pickled")
    Path("pickled/pytorch_model.bin").touch()
    with pytest.raises(kga.ModelError, match="safetensors"):
        kga.train_grisp(kga.open("people.ttl"), "pairs.jsonl", out="model", base="pickled")
