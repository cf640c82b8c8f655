"""The planner on whole questions: on the demo graph, and on small graphs of other shapes."""

import random
from statistics import fmean

import pytest
from servers import oxigraph_server

from kgagents.core.files import demo_folder
from kgagents.core.settings import Config, GraphConfig
from kgagents.knowledge.opened import open_graph
from kgagents.planner.asking import ask_planner
from kgagents.planner.ground import drawing
from kgagents.planner.planning import propose
from kgagents.planner.rank.examples import remember
from kgagents.scoring.metrics import row_scores
from kgagents.scoring.questions import read_questions

DEMO = str(demo_folder() / "missions.ttl")
QUESTIONS = read_questions(demo_folder() / "questions.jsonl")
BY_SPELLING = dict.fromkeys(["entities", "properties", "classes", "literals"], "fuzzy")


def opened(source, **options):
    return open_graph(GraphConfig(source=str(source), **options), Config())


def written(tmp_path, turtle):
    prefixes = (
        "@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."
    )
    (tmp_path / "graph.ttl").write_text(prefixes + turtle)
    return opened(tmp_path / "graph.ttl")


def short(answer):
    return {tuple(value and value.rpartition("/")[2] for value in row) for row in answer.rows}


def accuracy(graph, questions=QUESTIONS[::2]):
    return fmean(row_scores(ask_planner(graph, q.text).rows, q.answers).accuracy for q in questions)


@pytest.fixture(scope="module")
def demo():
    return opened(DEMO)


def test_the_demo_questions(demo):
    assert accuracy(demo, QUESTIONS) >= 0.9


def test_on_an_endpoint(tmp_path):
    with oxigraph_server(tmp_path / "store", DEMO) as url:
        assert accuracy(opened(url), QUESTIONS[::5]) >= 0.85


def test_without_an_embedder():
    graph = opened(DEMO, **BY_SPELLING)
    assert graph.embedder is None and accuracy(graph) >= 0.8


def test_on_a_sample_of_the_graph(monkeypatch):
    monkeypatch.setattr(drawing, "MAX_TRIPLES", 2000)
    assert accuracy(opened(DEMO)) >= 0.85


@pytest.mark.parametrize(
    "question, where",
    [
        (
            "Which rovers weigh more than 0.5 tonnes?",
            "?x a space:Rover ; space:mass ?m FILTER(?m > 500)",
        ),
        (
            "Which missions were launched in the 1950s?",
            "?x space:launchDate ?d FILTER(YEAR(?d) < 1960)",
        ),
        (
            "Which missions were launched in August 1977?",
            "?x space:launchDate ?d FILTER(YEAR(?d) = 1977 && MONTH(?d) = 8)",
        ),
        (
            "Which rockets are taller than average?",
            "?x space:height ?h { SELECT (AVG(?g) AS ?a) { [] space:height ?g } } FILTER(?h > ?a)",
        ),
        (
            "Which agencies have no rovers?",
            "?x a space:Agency MINUS { [] a space:Rover ; space:agency ?x }",
        ),
        (
            "Which missions have the same rocket as Cassini?",
            "?x space:rocket/^space:rocket id:Cassini FILTER(?x != id:Cassini)",
        ),
        ("Which Japanese missions visited Pluto?", "FILTER(false)"),
        ("What orbits Jupiter?", "?x space:orbits id:Jupiter"),
        ("Which is heavier, Curiosity or Spirit?", "BIND(id:Curiosity AS ?x)"),
        ("In which year was Juno launched?", "BIND(2011 AS ?x)"),
        ("What is the second largest planet?", "BIND(id:Saturn AS ?x)"),
        ("Which missions visited the largest planet?", "?x space:target id:Jupiter"),
        ("Which instruments does the heaviest rover carry?", "?x space:carriedBy id:Perseverance"),
        ("Which rocket launched Voyger 2?", "id:Voyager_2 space:rocket ?x"),
        (
            "Which missions have a name that starts with 'Voy'?",
            "?x a space:Mission ; rdfs:label ?name FILTER(STRSTARTS(?name, 'Voy'))",
        ),
    ],
)
def test_constructions(demo, question, where):
    expected = demo.run(f"SELECT ?x {{ {where} }}").lexical_rows()
    assert {*ask_planner(demo, question).rows} == {*expected}


@pytest.mark.parametrize(
    "question",
    [
        "Who composed the Goldberg Variations?",
        "Which missions visited Krypton?",
        "What is the budget of NASA?",
        "Hello",
    ],
)
def test_what_the_graph_cannot_answer_gets_no_answer(demo, question):
    answer = ask_planner(demo, question)
    assert answer.sparql is None and answer.rows == [] and answer.text


def test_ignored_words_are_shown_and_lower_the_confidence(demo):
    plain, padded = (
        ask_planner(demo, f"Which rovers went to Mars{end}?") for end in ("", " secretly")
    )
    assert "secretly" in padded.text and (padded.confidence or 0) < plain.confidence


def test_a_graph_with_no_types_or_labels(tmp_path):
    graph = written(
        tmp_path,
        """
        :Alien :directedBy :Ridley_Scott ; :releaseYear 1979 .
        :Gladiator :directedBy :Ridley_Scott ; :releaseYear 2000 .
        :Jaws :directedBy :Steven_Spielberg ; :releaseYear 1975 .
        :Ridley_Scott :bornIn :England .""",
    )
    assert short(ask_planner(graph, "Who directed Jaws?")) == {("Steven_Spielberg",)}
    assert short(ask_planner(graph, "How many films did Ridley Scott direct?")) == {("2",)}
    assert short(ask_planner(graph, "Where was the director of Alien born?")) == {("England",)}


def test_a_relation_among_equals_is_read_the_right_way_round(tmp_path):
    graph = written(
        tmp_path,
        """
        :Ann a :Person . :Bob a :Person ; :parent :Ann . :Cy a :Person ; :parent :Bob .
        :Dee a :Person ; :parent :Bob .""",
    )
    assert short(ask_planner(graph, "Who is the parent of Bob?")) == {("Ann",)}
    assert short(ask_planner(graph, "Who are Bob's children?")) == {("Cy",), ("Dee",)}
    assert short(ask_planner(graph, "Who are Ann's grandchildren?")) == {("Cy",), ("Dee",)}
    assert short(ask_planner(graph, "How many children does Dee have?")) == {("0",)}
    assert short(ask_planner(graph, "Which people have no parent?")) == {("Ann",)}
    assert short(ask_planner(graph, "Who are the direct or indirect parents of Cy?")) == {
        ("Ann",),
        ("Bob",),
    }
    oldest = ask_planner(graph, "Who is the oldest person?")
    assert oldest.sparql is None or "guess" in oldest.text


def test_blank_nodes_and_ties(tmp_path):
    graph = written(
        tmp_path,
        """
        :a a :Lamp ; rdfs:label "Arc" ; :price [ :amount 40 ; :currency "EUR" ] .
        :b a :Lamp ; rdfs:label "Bulb" ; :price [ :amount 5 ; :currency "EUR" ] .
        :c a :Lamp ; rdfs:label "Cone" ; :price [ :amount 5 ; :currency "EUR" ] .""",
    )
    assert short(ask_planner(graph, "What is the price of Arc?")) == {("40",)}
    assert short(ask_planner(graph, "What is the cheapest lamp?")) == {("b",), ("c",)}


def test_rows_of_tables_are_given_by_name(tmp_path):
    rows = [(1, "Ada", 36), (2, "Bo", 20)]
    graph = written(
        tmp_path,
        "".join(
            f"<http://db/pilot/pid={n}> a <http://db/pilot> ; <http://db/pilot#pid> {n} ; "
            f"<http://db/pilot#pilotname> '{name}' ; <http://db/pilot#age> '{age}' ."
            for n, name, age in rows
        ),
    )
    assert ask_planner(graph, "Which pilots are older than 30?").rows == [("Ada",)]


def test_a_confirmed_pair_outlives_the_cache(tmp_path):
    graph = written(tmp_path, ":a :p 1 .")
    remember(graph, [("What is the magic number?", "SELECT ?n { ?s ?p ?n }")])
    (tmp_path / "graph.ttl").write_text("<urn:a> <urn:p> 2 .")
    again = open_graph(graph.options, Config(), refresh=True)
    assert ask_planner(again, "what is the magic number").rows == [("2",)]


@pytest.mark.slow
def test_any_string_of_words_ends_in_candidates_or_a_refusal(demo):
    words = """which how many not no or and both than average most top 3 1977 2.5 second each same
        as sorted by between missions rovers moons agency mass radius name type Mars Juno NASA
        year failed orbits is of the 'a"b\\' } # , ? heaviest
        older 0 -5 1e99 99999999999999999999 Ünï 火星 those only""".split()
    rng, last = random.Random(0), None
    for _ in range(60):
        question = " ".join(rng.choices(words, k=rng.randint(1, 10)))
        proposal = propose(demo, question, limit=2, after=last if rng.random() < 0.3 else None)
        assert proposal.refusal or proposal.candidates, question
        for last in proposal.candidates:
            assert 0 <= last.confidence <= 1 and last.reading


@pytest.mark.parametrize("most", [10, drawing.MAX_TRIPLES])
def test_a_graph_with_a_typing_of_its_own(tmp_path, monkeypatch, most):
    monkeypatch.setattr(drawing, "MAX_TRIPLES", most * 100)
    filler = " ".join(f":n{n} :P9 {n} ." for n in range(1000))
    (tmp_path / "items.ttl").write_text(
        f"""@prefix : <http://example.org/> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Q1 rdfs:label "settlement" . :Q2 rdfs:label "city"; :P279 :Q1 .
        :Q3 rdfs:label "village"; :P279 :Q1 . :Q4 rdfs:label "country" .
        :P5 rdfs:label "population" .
        :Q10 :P31 :Q2; rdfs:label "Lyon"; :P5 520000 .
        :Q11 :P31 :Q2; rdfs:label "Metz"; :P5 120000 .
        :Q12 :P31 :Q3; rdfs:label "Eze"; :P5 2200 .
        :Q13 :P31 :Q4; rdfs:label "France"; :P5 68000000 .
        {filler}"""
    )
    graph = opened(tmp_path / "items.ttl", type_property=":P31", subclass_property=":P279")
    assert ask_planner(graph, "How many settlements are there?").rows == [("3",)]
    largest = ask_planner(graph, "Which settlement has the largest population?")
    assert largest.rows == [("http://example.org/Q10",)] and "settlement" in largest.reading


EVENTS = """:a a :MusicEvent; :startDate "2024-03-02"; :weight 5 .
:b a :MusicEvent; :startDate "2025-01-09"; :weight 40 .
:c a :ComedyEvent; :startDate "2025-03-02"; :weight 7 ."""


def test_a_noun_that_several_classes_share(tmp_path):
    answer = ask_planner(written(tmp_path, EVENTS), "How many events started in March 2025?")
    assert answer.rows == [("1",)] and "start date is in 2025-03" in answer.reading
    assert ask_planner(written(tmp_path, EVENTS), "How many events are there?").rows == [("3",)]


def test_a_doubt_is_told_and_outlives_a_follow_up(tmp_path):
    heavy = ask_planner(written(tmp_path, EVENTS), "Which events weigh more than 20 pounds?")
    for answer in (heavy, heavy.follow_up("How many are there?")):
        assert answer.confidence <= heavy.confidence
        assert "No unit is known for weight" in answer.text


def test_a_template_never_moves_one_end_of_a_range(tmp_path):
    graph, within = written(tmp_path, EVENTS), "FILTER(?d >= '2025-01-01' && ?d < '2026-01-01')"
    counting = f"SELECT (COUNT(?e) AS ?n) {{ ?e :startDate ?d {within} }}"
    remember(graph, [("How many events are in 2025?", counting)])
    assert ask_planner(graph, "How many events are in 2024?").rows == [("1",)]


def test_a_named_thing_with_one_number_is_no_quantity(tmp_path):
    graph = written(
        tmp_path,
        """:f a :Country; rdfs:label "France"; :capital :p; :area [ rdfs:label "5 ha"; :value 5 ] .
        :i a :Country; rdfs:label "Italy"; :capital :r; :area [ rdfs:label "3 ha"; :value 3 ] .
        :p a :City; rdfs:label "Paris"; :population 21 .
        :r a :City; rdfs:label "Rome"; :population 28 .""",
    )
    assert ask_planner(graph, "What is the capital of Italy?").rows == [("http://example.org/r",)]
    largest = ask_planner(graph, "Which country has the largest area?")
    assert largest.rows == [("http://example.org/f",)]


def test_a_user_can_define_words(tmp_path):
    (tmp_path / "words.txt").write_text("grandboss: reports_to reports_to")
    (tmp_path / "g.ttl").write_text(
        "@prefix : <http://example.org/> . :Cy :reportsTo :Bob . :Bob :reportsTo :Ann ."
    )
    graph = opened(tmp_path / "g.ttl", definitions_file=str(tmp_path / "words.txt"))
    assert short(ask_planner(graph, "Who is Cy's grandboss?")) == {("Ann",)}


@pytest.mark.parametrize(
    "follow_up, wanted",
    [
        ("Excluding orbiters", "that are not orbiters"),
        ("What is their average mass?", "The average mass of missions"),
        ("With their launch dates", "each with its launch date"),
        ("Which of them is the heaviest?", "highest mass"),
        ("Sort them by mass", "sorted by mass"),
    ],
)
def test_follow_ups(demo, follow_up, wanted):
    reading = ask_planner(demo, "Which missions visited Saturn?").follow_up(follow_up).reading
    assert wanted in reading and "Saturn" in reading


def test_table_rows_stay_rows_beside_a_column_called_label(tmp_path):
    def row(table, number, **cells):
        said = "".join(f" ; <urn:db/{table}#{name}> {cell}" for name, cell in cells.items())
        return f"<urn:db/{table}/id={number}> a <urn:db/{table}>{said} ."

    bands = [row("band", n, name=f'"{name}"', label='"Decca"') for n, name in enumerate("XY")]
    people = [("Ann", "Lee", 0), ("Bo", "Kim", 0), ("Cy", "Roy", 1)]
    singers = [
        row("singer", n, fname=f'"{first}"', lname=f'"{last}"', band=f"<urn:db/band/id={band}>")
        for n, (first, last, band) in enumerate(people)
    ]
    graph = written(tmp_path, "\n".join(bands + singers))
    assert ask_planner(graph, "Which band has the most singers?").rows == [("X",)]
    answer = ask_planner(graph, "What are the full names of the singers?")
    assert {*answer.rows} == {person[:2] for person in people}


STAFF = """:reportsTo rdfs:label "reports to" .
:ann a :Employee ; rdfs:label "Ann Ito" ; :salary 72 .
:cy a :Employee ; rdfs:label "Cy Dunn" ; :salary 64 ; :reportsTo :ann .
:eve a :Employee ; rdfs:label "Eve Holm" ; :salary 81 ; :reportsTo :ann .
:lee1 a :Employee ; rdfs:label "Lee Park" ; :salary 58 ; :reportsTo :cy .
:lee2 a :Employee ; rdfs:label "Lee Park" ; :salary 45 ; :reportsTo :cy ."""


def test_a_word_that_names_both_directions_of_a_relation(tmp_path):
    graph = written(tmp_path, STAFF)
    for question in ("Which employees report to Cy Dunn?", "Who are Cy Dunn's direct reports?"):
        assert short(ask_planner(graph, question)) == {("lee1",), ("lee2",)}
    assert short(ask_planner(graph, "Who does Cy Dunn report to?")) == {("ann",)}


def test_whose_makes_a_name_the_value(tmp_path):
    staff = STAFF.partition("\n")[2].replace("reportsTo", "manager")
    graph = written(tmp_path, staff)
    assert short(ask_planner(graph, "Whose manager is Cy Dunn?")) == {("lee1",), ("lee2",)}
    assert short(ask_planner(graph, "Who is Cy Dunn's manager?")) == {("ann",)}


def test_a_namesake_is_not_passed_over_in_silence(tmp_path):
    graph = written(tmp_path, STAFF)
    answer = ask_planner(graph, "What is Lee Park's salary?")
    assert ("More than one thing is called Lee Park" in answer.text) == (len(answer.rows) == 1)
    assert "More than one" not in ask_planner(graph, "What is Cy Dunn's salary?").text


def test_a_total_over_a_thing_that_has_no_such_value_itself(tmp_path):
    units = """:sales a :Department ; rdfs:label "Sales" .
    :legal a :Department ; rdfs:label "Legal" .
    :ann :department :sales . :cy :department :sales . :eve :department :legal ."""
    graph = written(tmp_path, f"{STAFF}\n{units}")
    answer = ask_planner(graph, "What is the average salary in Sales?")
    assert answer.rows == [("68",)] and "whose department is Sales" in answer.reading
    assert "gives no salary for Sales" in ask_planner(graph, "What is the salary of Sales?").text
