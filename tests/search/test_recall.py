import pytest

from pensieve.engines import tokens
from tests.support import ids


def test_a_hit_has_its_best_passage_with_heading_and_line(example):
    hit = example.api.recall("Must I renew the lease before each request?")[0]
    assert (hit.id, hit.passages[0].heading) == ("knowledge/duplicate-deliveries", "Fix")
    assert hit.passages[0].text[:10] in example.read(hit.path).split("\n")[hit.line - 1]


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("连接池为什么会耗尽", "knowledge/connection-pool"),
        ("max_connections 是多少", "knowledge/connection-pool"),
        ("renewLease", "knowledge/duplicate-deliveries"),
        ("relay/retry.py", "decisions/retry-schedule"),
        ("413", "knowledge/payload-size"),
        ("autovacum", "knowledge/queue-table-bloat"),
        ('"kafka" AND (NOT* -) ^{a}:', "decisions/postgres-queue"),
    ],
)
def test_queries_of_every_kind(example, query, id):
    assert example.api.recall(query)[0].id == id


def test_models_and_slow_notes_are_not_evidence(example):
    example.api.models.create("Storms", "What is the retry schedule?", wait=True)
    assert {hit.type for hit in example.api.recall("retry storm tenfold schedule", 50)} <= {
        "decision",
        "knowledge",
        "maxim",
        "pipeline",
    }


def test_dates_in_the_question_and_in_flags(project):
    for month in ("01", "03", "07"):
        project.note(f"n{month}", "The outage was short.", created=f"2026-{month}-10")
    assert project.api.recall("the outage in March 2026")[0].id == "n03"
    assert project.api.recall("2026年7月 outage")[0].id == "n07"
    assert ids(project.api.recall("outage", since="2026-02", until="2026-03")) == ["n03"]


def test_types_limits_and_token_budgets(example):
    assert {hit.type for hit in example.api.recall("delivery", types=["maxim"])} == {"maxim"}
    assert len(example.api.recall("delivery")) == 10
    for budget in (5, 100):
        hits = example.api.recall("delivery", max_tokens=budget)
        assert hits
        assert sum(tokens.count(hit.text) for hit in hits) <= budget


def test_a_passage_deep_in_a_long_note_is_found(project):
    project.note("long", "Filler about nothing much.\n\n" * 3000 + "The gasket leaks at dawn.")
    for number in range(60):
        project.note(f"n{number}", "One gasket among other things.")
    text = project.api.recall("gasket leaks at dawn")[0].text
    assert text.endswith("The gasket leaks at dawn.")
    assert len(text) < 500


def test_graph_formats_keep_titles_as_text(project):
    project.note("a", "[[b]]", title='"]; x --> y <script>')
    project.note("b", "Text.")
    mermaid = project.run("graph").stdout
    assert mermaid.count("-->") == 1
    assert "<script>" not in mermaid
    assert '"a" -> "b" [label="related"];' in project.run("graph", "--format", "dot").stdout
    project.note("c", "Text.")
    project.api.recall("text")
    assert 'c<br>c"' in project.read(".state/pensieve-user-data-graph.md")


def test_a_note_that_is_not_yet_in_force_is_labelled(project):
    project.note("decisions/kafka", "# Move to Kafka\n\nIt scales.", status="proposed")
    project.note("decisions/redis", "# Cache in Redis\n\nIt is quick.")
    assert [project.api.recall(word)[0].label for word in ("Kafka", "Redis")] == ["Proposed", None]
    assert "**proposed**" in project.run("recall", "Kafka").stdout
