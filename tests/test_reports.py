"""Reports: the notebooks run by Papermill, and the page in a browser with no network."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect
from sample_runs import sample_run

import kgagents as kga
from kgagents.core.files import demo_folder

MARKUP = "</script><img src=x onerror='throw 1'>"
DEMO = ["-p", "graph", demo_folder() / "missions.ttl", "-p", "limit", "3"]
DEMO += ["-p", "questions", demo_folder() / "questions.jsonl"]


def run(folder, program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished


def test_the_notebooks_do_the_work_and_report_on_it(tmp_path):
    run(tmp_path, "kgagents", "notebooks")
    run(tmp_path, "papermill", "benchmark.ipynb", "out.ipynb", *DEMO)
    assert "3 questions on missions" in (tmp_path / "results/benchmark/report.html").read_text()
    assert kga.load_results(tmp_path / "results/benchmark").table.f1.mean() > 0.5

    both = ["-p", "models", "planner", "-p", "runs", "results/benchmark"]
    run(tmp_path, "papermill", "comparison.ipynb", "out.ipynb", *DEMO, *both)
    assert "do not tell" in (tmp_path / "results/comparison/report.html").read_text()

    space = ["-p", "space", "{entities: [keyword, fuzzy]}"]
    run(tmp_path, "papermill", "search.ipynb", "out.ipynb", *DEMO, *space)
    assert "The best of 2 trials" in (tmp_path / "results/search/report.html").read_text()

    assert run(tmp_path, "kgagents", "report", "results/search", "--out", "a.html").stderr == ""
    assert (tmp_path / "a.html").read_text() == (
        tmp_path / "results/search/report.html"
    ).read_text()
    cells = json.loads((tmp_path / "a.ipynb").read_text())["cells"]
    assert "The best of 2 trials" in str([cell.get("outputs") for cell in cells])


@pytest.fixture
def opened(page, tmp_path):
    def show(*runs):
        kga.Report(*runs).save(tmp_path / "report.html")
        page.context.set_offline(True)
        page.goto((tmp_path / "report.html").as_uri())
        return page.locator(".kga-row")

    return show


def test_a_reader_filters_sorts_and_opens_a_question(page, opened):
    rows = opened(sample_run("run", [1, 0, 0.5] * 40, calls=2, wording=MARKUP))
    assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 3
    expect(rows).to_have_count(50)
    page.click("text=Show more")
    expect(rows).to_have_count(100)

    page.click("#questions th >> text=F1")
    expect(rows.first).to_contain_text("0.00 wrong")
    page.click("#questions th >> text=F1")
    expect(rows.first).to_contain_text("1.00 correct")
    page.click("#failures >> text=extra rows")
    expect(page.get_by_role("status")).to_have_text("40 of 120 questions")
    page.fill("input[type=search]", "118")
    expect(rows.locator("button")).to_have_text([f"{MARKUP} 118"])

    rows.first.click()
    ours, gold = page.locator(".kga-side").nth(0), page.locator(".kga-side").nth(1)
    expect(ours).to_contain_text("SELECT ?ours")
    expect(ours.locator("td")).to_have_text(MARKUP)
    expect(gold).to_contain_text("First 1 of 30 rows")
    page.click(".kga-step >> nth=0")
    expect(page.locator(".kga-body")).to_have_text(f"{MARKUP} 118")
    rows.first.click()
    expect(ours).to_have_count(0)


def test_a_comparison_lists_where_runs_differ(page, opened):
    rows = opened(sample_run("a", [1, 0, 1]), sample_run("b", [1, 1, 1], calls=1))
    page.get_by_label("Outcome").select_option("runs differ")
    expect(rows.locator("button")).to_have_text(["Question 1"])
    rows.first.click()
    expect(page.locator(".kga-side > .kga-caption")).to_contain_text(["a", "b", "Gold"])
    expect(page.locator(".kga-trace")).to_have_count(2)


def test_recorded_grasp_traces_open_in_the_viewer(page, opened):
    files = sorted(Path(__file__).parents[2].glob("shared/data/grasp-runs/*/*/outputs/*.jsonl"))
    if not files:
        pytest.skip("The recorded GRASP runs are not in ../shared/data.")
    for file in files:
        opened(file).first.click()
        page.click("text=Expand all")
        expect(page.locator("[data-kind=model] .kga-body").first).to_be_visible()


def test_a_person_judges_blind_and_the_report_counts_it(page, tmp_path):
    runs = [sample_run("a", [1, 0], wording=MARKUP), sample_run("b", [0, 1], wording=MARKUP)]
    widget = kga.blind(runs, out=tmp_path / "verdicts.jsonl")

    def send(message):
        widget._handle_custom_msg(message, [])
        return widget._shown

    page.expose_function("send", send)
    page.add_script_tag(content=widget._esm.replace("export default", "window.widget ="))
    page.evaluate(
        """shown => {
          let changed;
          const model = {
            get: () => shown,
            on: (_, listener) => (changed = listener),
            send: async (message) => ((shown = await send(message)), changed()),
          };
          widget.render({ model, el: document.body });
        }""",
        widget._shown,
    )
    page.click("text=B is best")
    expect(page.locator(".kga-lead")).to_have_text(f"{MARKUP} 1")
    page.click("text=Previous")
    expect(page.get_by_text("B is best")).to_have_attribute("aria-pressed", "true")
    assert sorted(widget.tally.wins) == [0, 1]
    assert "person" in kga.Report(*runs, verdicts=tmp_path / "verdicts.jsonl")["Verdicts"].body
