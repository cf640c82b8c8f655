"""Nothing in public_surface.txt may disappear, and nothing becomes public unnoticed."""

import pytest

import kgagents as kga
from kgagents.cli.main import app
from tools import public_surface
from tools.public_surface import SNAPSHOT, broken, current, of_function, parsed

PROMISED = parsed(SNAPSHOT.read_text("utf-8"))


@pytest.fixture(scope="module")
def now():
    return current()


def test_every_promise_is_kept(now):
    assert broken(PROMISED, now) == []


def test_what_is_public_is_promised(now):
    new = [name for name in now if name not in PROMISED or now[name] - PROMISED[name]]
    assert new == [], "Make these internal, or promise to keep them with `make surface`."


@pytest.mark.parametrize(
    ("changed", "faults"),
    [
        (lambda a, b=1, c=2, **more: None, []),
        (lambda a: None, ["f(b) is gone"]),
        (lambda a, b: None, ["f(b) has lost: optional"]),
        (lambda a, *, b=1: None, ["f(b) has lost: position 2"]),
        (lambda a, c=2, b=1: None, ["f(b) has lost: position 2"]),
        (lambda a, b=1, *, c: None, ["f(c) is new and required"]),
    ],
)
def test_changes_to_a_signature(changed, faults):
    before = dict(of_function("f", lambda a, b=1: None))
    assert broken(before, dict(of_function("f", changed))) == faults


def test_removals_are_noticed_and_never_written(monkeypatch, tmp_path):
    kept = [one for one in app.registered_commands if one.callback.__name__ != "demo"]
    monkeypatch.setattr(app, "registered_commands", kept)
    monkeypatch.setattr(kga, "__all__", [name for name in kga.__all__ if name != "demo"])
    monkeypatch.delattr(kga.Answer, "findings")
    (copy := tmp_path / "surface.txt").write_bytes(SNAPSHOT.read_bytes())
    monkeypatch.setattr(public_surface, "SNAPSHOT", copy)
    with pytest.raises(SystemExit) as stop:
        public_surface.main()
    gone = ["Answer.findings is gone", "command kgagents demo is gone", "demo is gone"]
    assert str(stop.value).splitlines()[1:] == gone
    assert copy.read_bytes() == SNAPSHOT.read_bytes()
