import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pensieve import InputError
from pensieve.answer.routes import table
from pensieve.answer.routes.table import Route
from pensieve.text.escape import one_line
from tests.support import as_text

QUESTION = "Which module owns the cursor?"
CURSOR = "knowledge/cursor/content.md"


@pytest.fixture
def bank(project):
    project.note(
        "knowledge/cursor/content",
        "# Cursor ownership\n\n## Summary\n\nThe brush module owns the cursor.",
        tags=["ui"],
    )
    project.note(
        "paging", "# Database pagination\n\nPaginate database results with a keyset cursor."
    )
    project.note("retry", "# Retries\n\nRetries of uploads happen three times.")
    return project


def test_one_off_then_learned_then_system_1(bank):
    before = bank.tracked()
    first = bank.api.ask(QUESTION)
    assert (first.system, first.learned, bank.tracked()) == (2, None, before)
    assert bank.api.ask("What module owns the cursor?").learned == "route"
    bank.drop_state()
    third = bank.api.ask(QUESTION)
    assert (third.system, third.via, third.sources) == (1, "route", ["knowledge/cursor"])
    assert vars(third.spent) == {"reads": 1, "searches": 0, "calls": 1, "llm_calls": 0}
    assert third.briefing.known == first.briefing.known
    assert bank.api.ask("Who owns the cursor?").system == 1
    assert bank.api.ask(QUESTION, slow=True).system == 2


def test_no_learn_leaves_no_trace_and_a_secret_is_never_learned(bank):
    before = bank.tracked()
    for _ in range(3):
        bank.api.ask(QUESTION, learn=False)
        bank.api.ask("Who feeds the parrot?")
        bank.api.ask(f"brush module owns the cursor, AKIA{'A1' * 8}", remember=True)
    assert bank.api.ask(QUESTION).learned is None
    assert bank.tracked() == before


def test_an_edited_entry_is_never_served_in_its_old_words(bank):
    bank.api.ask(QUESTION, remember=True)
    bank.replace(CURSOR, "brush", "canvas")
    bank.drop_state()
    assert "brush" not in as_text([bank.api.routes.list(), bank.hook("SessionStart")])
    answer = bank.api.ask(QUESTION)
    assert (answer.system, answer.learned) == (2, "route")
    assert "brush" not in as_text(answer) + bank.read("MEMORY.md")
    assert bank.api.ask(QUESTION).system == 1


@pytest.mark.parametrize("how", ["deleted", "retired", "superseded", "out of scope"])
def test_a_route_to_an_entry_that_cannot_be_used_falls_through(bank, how):
    bank.api.ask(QUESTION, remember=True)
    if how == "deleted":
        (bank.root / CURSOR).unlink()
    elif how == "retired":
        bank.api.notes.retire("cursor")
    elif how == "superseded":
        bank.note("new", "Text.", supersedes="cursor")
    answer = bank.api.scoped(["other"] if how == "out of scope" else []).ask(QUESTION)
    assert answer.system == 2
    assert "brush" not in as_text(answer)


@pytest.mark.parametrize(
    "question",
    [
        "How do I paginate database results with a cursor?",
        "What colour is the cursor?",
        "What is a precursor?",
    ],
)
def test_a_route_does_not_hijack_another_question(bank, question):
    bank.api.routes.add("cursor, 光标", "cursor", "Ask the brush.")
    bank.api.ask(QUESTION, slow=True, remember=True)
    assert bank.api.ask("光标").system == 1
    assert bank.api.ask(question).system == 2


def test_the_most_specific_row_wins(bank):
    bank.api.routes.add("cursor", "cursor")
    bank.api.routes.add("keyset cursor", "paging")
    assert bank.api.ask("What is the keyset cursor?").sources == ["paging"]


def test_a_users_row_is_shown_beside_the_current_conclusion(bank):
    bank.write(
        "MEMORY.md",
        "| 关键词 | 条目 | 一句话 |\n|---|---|---|\n| 光标，cursor | [[cursor|it]] | Ask the pen team. |\n",
    )
    known = bank.api.ask(QUESTION).briefing.known
    assert [(line.label, line.text) for line in known] == [
        (None, "The brush module owns the cursor."),
        ("MEMORY.md says", "Ask the pen team."),
    ]


@pytest.mark.parametrize("edited", [False, True])
def test_a_slow_note_is_created_used_and_upgraded(bank, edited):
    question, name = "Why do upload retries cause a storm?", "slow_upload-retries-cause-storm.md"
    assert [bank.api.ask(question).learned for _ in range(2)] == [None, "slow"]
    labels = (
        "type: slow",
        "**Known clues**",
        "**Knowledge gaps**",
        "**Exploration directions**",
        "**Upgrade conditions**",
    )
    assert all(label in bank.read(name) for label in labels)
    assert "| [slow] upload retries cause storm |" in bank.read("MEMORY.md")
    if edited:
        bank.replace(name, "**Knowledge gaps**", "- It began in June.\n\n**Knowledge gaps**")
    bank.replace("retry.md", "three", "four")
    used = bank.api.ask(question)
    assert (used.via, used.outcome) == ("slow", "partial")
    assert "three" not in as_text(used)
    assert ("It began in June." in as_text(used)) == edited
    bank.note(
        "storm", "# Upload retry storm\n\nUpload retries cause a storm because they have no jitter."
    )
    assert bank.api.ask(question).learned == "route"
    assert "[slow]" not in bank.read("MEMORY.md")
    assert (bank.root / name).exists() == edited
    assert bank.api.ask(question).system == 1


def test_a_fact_with_no_heading_does_not_pass_for_mentioning_none(project):
    project.api.retain("The upload worker retries failed chunks.")
    question = "Which upload worker retries failed chunks given None?"
    assert project.api.ask(question, remember=True).learned == "slow"


def test_a_slow_note_in_chinese_with_labels_in_one_paragraph(bank):
    bank.write(
        "slow_x.md",
        "---\ntype: slow\n---\n**已知线索**：只在周一出现。\n**知识空白**：原因不明。\n",
    )
    bank.write("MEMORY.md", "| 重试风暴 | slow_x.md | [slow] 见过两次 |\n")
    lines = bank.api.ask("重试风暴是什么原因？").briefing
    assert (lines.known[0].text, lines.explore[0].text) == ("只在周一出现。", "原因不明。")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_users_own_lines_are_kept_byte_for_byte(bank, encoding):
    own = "# Me \r\n\r\n| a|b |c|\r\n|-|-|-|\r\n|paging |  paging|x|\r\n- [Retries](retry.md) — 三".encode(
        encoding
    )
    bank.write("MEMORY.md", own)
    assert bank.api.ask(QUESTION, remember=True).learned == "route"
    assert bank.tracked()["MEMORY.md"].startswith(own)
    assert [route.entry for route in bank.api.routes.list()] == [
        "paging",
        "retry",
        "knowledge/cursor",
    ]


def test_the_least_used_learned_rows_make_room(bank):
    bank.write("MEMORY.md", "A line of mine.\n" * 192)
    assert bank.api.ask(QUESTION, remember=True).learned == "route"
    assert bank.api.ask("How does keyset paging work?", remember=True).learned == "route"
    bank.api.ask(QUESTION)
    bank.api.routes.add("uploads", "retry")
    assert [route.entry for route in bank.api.routes.list()] == ["knowledge/cursor", "retry"]
    assert bank.read("MEMORY.md").count("\n") < 200
    bank.write("MEMORY.md", "A line of mine.\n" * 250)
    assert "no room" in bank.run("ask", QUESTION, "--remember").stderr
    assert bank.read("MEMORY.md") == "A line of mine.\n" * 250


def test_routes_by_hand(bank):
    bank.run("route", "slow", "retry storm", "--clue", "Seen twice.")
    assert "Seen twice." in bank.run("ask", "What about the retry storm?").stdout
    bank.run("route", "add", "cursor", "cursor")
    assert len(bank.json("route", "remove", "cursor")["removed"]) == 1
    assert [route["slow"] for route in bank.json("route", "list")["routes"]] == [True]
    with pytest.raises(InputError, match="Did you mean knowledge/cursor"):
        bank.api.routes.add("x", "curso")


@given(st.text(), st.text(), st.text())
@example("", "", "[SLOW\\]")
def test_a_row_stays_in_its_cells_and_other_bytes_stay(before, after, text):
    raw = f"{before}\n{table.START}\n{table.HEADER[0]}\n{table.HEADER[1]}\n{table.END}\n{after}"
    route = Route(
        ("key|word",), "a/b", one_line(f"{text} | `x` [slow] [[a|b]] {table.END}"), learned=True
    )
    updated = table.with_learned(raw, route)
    (found,) = [other for other in table.parse(updated) if other.learned]
    assert found._replace(line=0) == route
    assert table.without(updated, {found.line}) == raw


def test_a_fast_answer_names_a_word_that_its_entry_lacks(bank):
    bank.api.routes.add("brush module", "cursor", "Ask the brush.")
    answer = bank.api.ask("Does the brush module own the cursor on Android?")
    assert answer.system == 1
    assert "“Android”" in answer.briefing.explore[0].text


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([f"{QUESTION} " * 7, "--slow"], "the question has more than 160 characters"),
        (["How often do retries of uploads happen?", "--include-retired"], "retry is retired"),
        ([QUESTION, "--slow"], "the question has a confirmed route"),
    ],
)
def test_remember_says_why_a_sure_answer_was_not_learned(bank, arguments, reason):
    bank.api.ask(QUESTION, right=".pensieve/paging.md:3")
    bank.api.notes.retire("retry")
    before = bank.tracked()
    done = bank.run("ask", *arguments, "--remember")
    assert "_Answered" in done.stdout
    assert f"Nothing was learned: {reason}" in done.stderr
    assert bank.tracked() == before
