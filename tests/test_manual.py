"""The manual agrees with the product: its reference, its links, its examples and its commands.

A Python example is run unless the line before it is an HTML comment that says what it needs.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from kgagents.cli.main import app
from tools.reference import PAGE, reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PROGRAM = get_command(app)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "Run `make reference`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def examples(page):
    """Compile the page's runnable examples, so that a traceback shows the page's own lines."""
    text = page.read_text("utf-8")
    blocks = re.finditer(r"(?<!-->\n)^```python\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    return [compile("\n" * text.count("\n", 0, b.start(1)) + b[1], page, "exec") for b in blocks]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One folder for all pages, so that they share the cache of the demo data."""
    return shutil.copytree(ROOT / "data", tmp_path_factory.mktemp("manual") / "data").parent


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.stem)
def test_the_examples_run(page, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setenv("KGAGENTS_INDEX_DIR", str(folder / "cache"))
    shutil.rmtree("results", ignore_errors=True)  # no page may lean on another's
    names = {"__name__": "manual"}
    for example in examples(page):
        exec(example, names)
    if page.stem == "README":
        for answer in (names["answer"], names["later"]):
            assert answer.rows and not answer.text and not answer.findings


def faults(line):
    """Return the words of a command line that are neither commands nor their flags."""
    command, words = PROGRAM, shlex.split(line, comments=True)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        if words[0] not in command.commands:
            return words[:1]
        command = command.commands[words.pop(0)]
    flags = {"--help", *(flag for one in command.params for flag in one.opts + one.secondary_opts)}
    return [word for word in words if word.startswith("--") and word not in flags]


def test_a_wrong_command_is_noticed():
    assert faults("cache prune --days 7") == []
    assert faults("cache prune --weeks 1") == ["--weeks"] and faults("asks x") == ["asks"]


def test_the_commands_exist():
    for page in PAGES:
        text = page.read_text("utf-8").replace("\\\n", " ")
        scripts = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
        lines = re.findall(r"^(?:\S*/)?kgagents (.*)", scripts, re.MULTILINE)
        for line in lines + re.findall(r"`kgagents ([^`]*)`", text):
            assert not faults(line), f"{page.name}: kgagents {line}"
