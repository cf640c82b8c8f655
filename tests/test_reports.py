"""Reports: the notebooks run by Papermill, and the page in a browser with no network."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect
from sample_runs import sample_run
from servers import oxigraph_server

import kgagents as kga
from kgagents.bench.jobs.mapping import METRICS
from kgagents.core.files import demo_folder
from kgagents.llm.scripted import ScriptedModel, calling
from kgagents.reports.mapping import MappingReport

MARKUP = "</script><img src=x onerror='throw 1'>"
DEMO = ["-p", "graph", demo_folder() / "missions.ttl", "-p", "limit", "3"]
DEMO += ["-p", "questions", demo_folder() / "questions.jsonl"]


def run(folder, program, *arguments):
    command = [Path(sys.executable).with_name(program), *arguments]
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished


@pytest.mark.slow
def test_the_notebooks_do_the_work_and_report_on_it(tmp_path):
    run(tmp_path, "kgagents", "notebooks")
    # The tutorial on experiments runs benchmark.ipynb.
    graph, questions = demo_folder() / "missions.ttl", demo_folder() / "questions.jsonl"
    kga.benchmark(graph, questions, out=tmp_path / "results/benchmark", limit=3)

    both = ["-p", "models", "planner", "-p", "runs", "results/benchmark"]
    run(tmp_path, "papermill", "comparison.ipynb", "out.ipynb", *DEMO, *both)
    assert "do not tell" in (tmp_path / "results/comparison/report.html").read_text()

    space = ["-p", "space", "{entities: [keyword, fuzzy]}"]
    run(tmp_path, "papermill", "search.ipynb", "out.ipynb", *DEMO, *space)
    assert "The best of 2 trials" in (tmp_path / "results/search/report.html").read_text()

    # A report's notebook, here one from plain Papermill, in which the reader has written.
    notebook = nbformat.read(tmp_path / "out.ipynb", 4)
    notebook.cells.insert(4, nbformat.v4.new_code_cell("raise SystemExit('mine')"))
    nbformat.write(notebook, tmp_path / "a.ipynb")
    said = run(tmp_path, "kgagents", "report", "results/search", "--out", "a.html").stderr
    assert said.strip().endswith("Kept 1 cell of yours in a.ipynb, not run again.")
    assert (tmp_path / "a.html").read_text() == (
        tmp_path / "results/search/report.html"
    ).read_text()
    nbformat.validate(again := nbformat.read(tmp_path / "a.ipynb", 4))
    cells = again.cells
    assert len(cells) == len(notebook.cells) and "mine" in cells[4].source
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
    page.get_by_label("Outcome", exact=True).select_option("runs differ")
    expect(rows.locator("button")).to_have_text(["Question 1"])
    rows.first.click()
    expect(page.locator(".kga-side > .kga-caption")).to_contain_text(["a", "b", "Gold"])
    expect(page.locator(".kga-trace")).to_have_count(2)


def choose(page, **filters):
    for name, value in filters.items():
        page.get_by_label(name.capitalize(), exact=True).select_option(value)


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    wide = "[document.documentElement, ...document.querySelectorAll('section > .kga-scroll, "
    wide += "section > div > .kga-scroll')].filter(one => one.scrollWidth > one.clientWidth + 1)"
    return page.evaluate(f"{wide}.map(one => one.innerText.slice(0, 40))") == []


def test_filters_hold_in_one_run_and_stay_in_the_address(page, opened):
    a, b = sample_run("a", [0.5, 0, 1, 1] * 20), sample_run("b", [0, 0.5, 1, 1] * 20 + [0])
    b.records["2"] = replace(b.records["2"], scores={"f1": 1, "accuracy": 0})
    b.records["80"] = replace(b.records["80"], cause="timeout")
    rows, status = opened(a, b), page.get_by_role("status")
    choose(page, outcome="runs differ")
    expect(status).to_have_text("41 of 81 questions")
    expect(rows.nth(2)).to_contain_text("Runs differ in: Execution accuracy")
    page.click("#failures >> text=timeout")
    expect(rows).to_contain_text(["not asked"])
    choose(page, outcome="correct")
    expect(status).to_have_text("0 of 81 questions")
    page.click("#failures [data-cause='extra rows'][data-run=a]")
    choose(page, outcome="wrong")  # which b is, on these questions
    expect(status).to_have_text("0 of 81 questions")

    choose(page, outcome="all misses", cause="", run="")
    expect(status).to_have_text("41 of 81 questions")
    page.click("#questions th >> text=Id")
    page.click("#questions th >> text=Id")
    rows.nth(1).click()
    page.click("nav >> text=Method")
    page.wait_for_url("**#method?*")
    page.reload()
    expect(status).to_have_text("41 of 81 questions")
    expect(rows.nth(1).locator("[aria-expanded=true]")).to_have_text("Question 77")
    expect(page.locator(".kga-side")).to_have_count(3)
    assert fits_a_phone(page)


def test_a_cause_filters_only_its_own_report_in_a_notebook(page):
    one, other = kga.Report(sample_run("a", [0, 0, 1])), kga.Report(sample_run("b", [0, 1, 1, 1]))
    sections = [one["Failures"], one["Questions"], other["Questions"]]
    page.set_content("".join(section._repr_html_() for section in sections))
    page.click("button >> text=wrong entity")
    expect(page.get_by_role("status")).to_have_text(["1 of 3 questions", "4 of 4 questions"])
    assert "#" not in page.url


MISSIONS = "SELECT ?m { ?m space:launchDate ?day }"
BUT_ONE = MISSIONS.replace("}", "FILTER(?m != id:Voyager_2) }")


def test_a_model_on_an_endpoint_beside_the_planner(page, opened, tmp_path):
    questions = [
        {"id": "near", "question": "Which missions have a launch date?", "sparql": BUT_ONE},
        {
            "id": "down",
            "question": "Which moons are there?",
            "sparql": "SELECT * {?m a space:Moon}",
        },
    ]
    prefixes = {
        "space": "https://example.org/space/ontology#",
        "id": "https://example.org/space/id/",
    }
    answer = calling("answer", sparql=MISSIONS, answer="All of them.")
    model = ScriptedModel(answer, kga.ModelError("The model is asleep."))
    plain = {"classes": "keyword", "properties": "keyword", "literals": None, "prefixes": prefixes}
    with oxigraph_server(tmp_path / "store", demo_folder() / "missions.ttl") as url:
        for folder, own in [
            ("model", {"model": model, "entities": "keyword", "concurrency": 1}),
            ("planner", {"model": False, "entities": "fuzzy"}),
        ]:
            kga.benchmark(url, questions, out=tmp_path / folder / "run", **own, **plain)
    rows = opened(tmp_path / "model/run", tmp_path / "planner/run")
    expect(page.locator("main > p")).to_contain_text("model/run, planner/run")
    differing = page.locator("#method > div tr", has_text="graph: entities")
    expect(differing.locator("td")).to_have_text(["graph: entities", '"keyword"', '"fuzzy"'])
    assert "Model calls per question" in page.inner_text("#plots")

    expect(rows.first).to_contain_text("0.997 partial")
    rows.first.click()
    ours = page.locator(".kga-side").first
    expect(ours.locator(".kga-unmatched")).to_have_text("Extra rowsmVoyager 21 row")
    expect(page.locator(".kga-trace").first.locator("[data-kind=model]")).to_have_count(1)
    assert fits_a_phone(page)
    rows.first.click()
    rows.nth(1).click()
    page.click("text=Expand all")
    assert page.locator(".kga-opened").inner_text().count("The model is asleep.") == 1


def test_a_federation_shows_right_answers_from_other_members(page, opened, tmp_path):
    (moons := tmp_path / "moons.ttl").write_text("<urn:Io> a <urn:Moon> .")
    with oxigraph_server(tmp_path / "store", moons) as url:
        members = {"sky": url, "mirror": moons}
        with kga.federate(members) as federation:
            urls = federation.members.url
            queries = [f"SELECT ?m {{ SERVICE <{one}> {{ ?m a <urn:Moon> }} }}" for one in urls]
            own, other = sorted(queries, key=lambda query: url not in query)
            with pytest.raises(kga.QueryError, match="line 2 of"):
                federation.query(own.replace("SERVICE", "\n?a SERVICE"))
            assert list(federation.query(own.replace("?m", "*", 1).replace(" a ", " ?a "))) == [
                "m",
                "a",
            ]
            questions = [{"question": f"Q{n}", "sparql": own} for n in (1, 2)]
            given = [{"id": "1", "sparql": own}, {"id": "2", "sparql": other}]
            run = kga.benchmark(federation, questions, out=tmp_path / "run", predictions=given)
    assert run.counts == {"correct": 2}
    rows = opened(tmp_path / "run")
    assert "It asks mirror where the gold asks sky." in page.inner_text("#failures")
    choose(page, members="other than the gold")
    expect(rows).to_contain_text(["Chosen: mirror"])
    expect(rows.locator("[data-title='Expected members']")).to_have_text("sky")
    choose(page, members="as in the gold")
    expect(rows.locator("button")).to_have_text(["Q1"])
    assert fits_a_phone(page)


def test_mapping_cases_that_fail_are_counted_and_listed(page, tmp_path):
    run = sample_run("planner", [1, 1, 0])
    manifest = replace(run._manifest, task="mapping", metrics=list(METRICS))
    good = dict.fromkeys(METRICS, 1.0)
    outcomes = [  # the last as release 0.1.0 stored it
        (good, {}),
        (good | {"checks_passed": 0.0}, {"failed_checks": ["Shapes: 2 violations"]}),
        ({"edge_f1": 0.0, "L1_success": 0.0}, {}),
    ]
    records = [
        replace(record, scores=scores, fields={"case": record.id, "folder": tmp_path} | fields)
        for record, (scores, fields) in zip(run.records.values(), outcomes, strict=True)
    ]
    MappingReport(kga.Results("planner", tmp_path, manifest, records)).save(tmp_path / "m.html")
    page.goto((tmp_path / "m.html").as_uri())
    expect(page.locator("tr", has_text="passed all checks")).to_contain_text("0.333")
    expect(page.locator("tr", has_text="Datatypes agreeing")).to_contain_text("(2 of 3)")
    expect(page.locator("#cases .kga-status")).to_have_text(["", "failed checks", "no graph"])
    page.click("#errors >> text=failed checks")
    expect(page.get_by_text("Shapes: 2 violations")).to_be_visible()
    assert fits_a_phone(page)


def test_recorded_grasp_traces_open_in_the_viewer(page, opened):
    files = sorted(Path(__file__).parents[2].glob("shared/data/grasp-runs/*/*/outputs/*.jsonl"))
    if not files:
        pytest.skip("The recorded GRASP runs are not in ../shared/data.")
    for file in {file.parents[1]: file for file in files}.values():  # one of each benchmark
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
    lead, status = page.locator(".kga-lead"), page.get_by_role("status")
    page.get_by_text("Next").focus()
    for number in (1, 0):
        page.keyboard.press("Enter")
        expect(lead).to_have_text(f"{MARKUP} {number}")
    page.get_by_text("B is best").hover()
    for count in (1, 2):  # a double click, of which the second lands on the next question
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(lead).to_have_text(f"{MARKUP} 1")
    page.keyboard.press("Enter")
    page.click("text=Previous")
    expect(page.get_by_text("B is best")).to_have_attribute("aria-pressed", "true")
    expect(status).to_contain_text("1 judged")
    assert sorted(widget.tally.wins) == [0, 1]
    assert "person" in kga.Report(*runs, verdicts=tmp_path / "verdicts.jsonl")["Verdicts"].body
    page.click("text=Clear my verdict")
    expect(status).to_contain_text("0 judged")
    assert kga.blind(runs, out=tmp_path / "verdicts.jsonl").tally.empty


def test_verdicts_outlast_new_names_and_a_third_run(tmp_path):
    stored = shutil.copytree(Path(__file__).parent / "stored/0.1.0/runs", tmp_path / "runs")
    old, verdicts = (stored / "planner").rename(stored / "old"), stored / "verdicts.jsonl"
    widget = kga.blind({"x": old, "y": stored / "scripted"}, out=verdicts, judge="ScriptedModel")
    assert widget.tally[["run", "ties", "n"]].values.tolist() == [["x", 1, 2], ["y", 1, 2]]
    third = shutil.copytree(stored / "scripted", stored / "third")
    body = kga.Report(old, stored / "scripted", third, verdicts=verdicts)["Verdicts"].body
    assert "2 verdicts compared only some" in body and ">old<" in body and ">third<" not in body
