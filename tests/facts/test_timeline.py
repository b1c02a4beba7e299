import pytest

from tests.support import as_text


@pytest.fixture(params=["loose", "consolidated"])
def ask(project, request):
    """Retain facts a month apart, and ask. Consolidation must not change the answer."""

    def answer(question, *facts):
        dated = enumerate(facts, 1)
        project.api.retain_many({"text": text, "at": f"2026-{at:02}-01"} for at, text in dated)
        if request.param == "consolidated":
            project.api.consolidate()
        return project.api.ask(question, learn=False)

    return answer


def known(answer):
    return [line.text.partition(" (")[0] for line in answer.briefing.known]


def test_values_stand_side_by_side_until_a_reader_has_judged_them(ask):
    oslo, rome = "Lee lives in Oslo.", "Lee lives in Rome."
    answer = ask("Where does Lee live?", oslo, rome, oslo)
    assert (known(answer), answer.outcome) == ([oslo, rome], "partial")


@pytest.mark.parametrize(
    ("question", "wanted", "newer"),
    [
        ("Where does Dana live?", "Dana lives in Denver.", "Dana moved to the Enterprise plan."),
        ("What does Dana use?", "Dana uses Vim.", "Dana switched to decaf."),
    ],
)
def test_a_newer_change_of_something_else_comes_second(ask, question, wanted, newer):
    answer = ask(question, wanted, newer)
    assert (known(answer), answer.outcome) == ([wanted, newer], "partial")


def test_nothing_later_is_set_beside_an_event(project, ask):
    talk = "Mo gave a talk about grippers."
    project.api.retain(talk, type="experience", at="2025-12-01")
    answer = ask("What was Mo's talk about?", "Mo changed the editor theme.")
    assert (known(answer), answer.outcome) == ([talk], "answered")


def test_a_later_fact_in_other_words_leaves_the_answer_open(ask):
    answer = ask(
        "What is Ravi's phone number?",
        "Ravi's phone number is 555-0142.",
        "Ravi can be had on 555-0187.",
    )
    assert answer.outcome == "partial"


@pytest.mark.parametrize("home", ["住在徐汇。", "晓雨住在徐汇。", "她住在徐汇，离公司很近。"])
def test_a_one_character_verb_finds_its_fact(project, home):
    for text in (home, "晓雨可能想养一只狗。", "周末常去游泳。"):
        project.api.retain(text, tags=["user:7"])
    assert known(project.api.scoped(["user:7"]).ask("晓雨住在哪里？"))[0] == home


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        (
            "What does the script back up?",
            "The script backs up MySQL.",
            "The script backs up Redis.",
        ),
        ("What does Dana use?", "Dana uses Vim.", "Dana uses Firefox."),
        ("Is ticket 4411 open?", "Ticket 4411 is open.", "Ticket 4411 is closed."),
        ("Does Priya own billing?", "Priya owns billing.", "Priya gave billing to Marco."),
    ],
)
def test_what_may_have_changed_is_shown_newest_first_and_unmarked(ask, question, old, new):
    assert known(ask(question, old, new)) == [new, old]


def test_a_change_in_chinese(ask):
    answer = ask("李娜住在哪里？", "李娜住在北京。", "李娜从北京搬到了上海。")
    assert known(answer) == ["李娜从北京搬到了上海。", "此前：李娜住在北京。"]


@pytest.mark.parametrize(
    "fact",
    [
        "Alice's sister lives in Lisbon.",
        "The sister of Alice lives in Lisbon.",
        "Alice has a brother who lives in Lisbon.",
        "Alice used to live in Lisbon.",
        "Alice plays chess.",
        "Bob lives in Lisbon.",
    ],
)
def test_a_fact_about_something_else_is_no_answer(ask, fact):
    assert ask("Where does Alice live?", fact).outcome != "answered"


@pytest.mark.parametrize(
    ("question", "wanted", "newer"),
    [
        ("Where does Alice live?", "Alice lives in Lisbon.", "Alice's sister lives in Rome."),
        ("where does alice live", "Alice lives in Lisbon.", "Bob lives in Rome."),
        ("Where does Alice Kim live?", "Alice Kim lives in Lisbon.", "Alice Wong lives in Rome."),
        ("Is ticket 4411 open?", "Ticket 4411 is open.", "Ticket 4412 is closed."),
        ("What is the test quota?", "The test quota is 5 GB.", "The live quota is 9 GB."),
    ],
)
def test_a_newer_fact_about_another_subject_does_not_lead(ask, question, wanted, newer):
    assert known(ask(question, wanted, newer)) == [wanted]


def test_a_newer_fact_stands_before_the_entry_that_it_contradicts(project, ask):
    project.note("limits", "# API limits\n\nThe payload limit is 256 KB.", created="2025-01-01")
    answer = ask("What is the payload limit?", "The maximum payload size is now 1 MB.")
    assert known(answer) == [
        "The maximum payload size is now 1 MB.",
        "The payload limit is 256 KB.",
    ]
    assert "they differ" in as_text(answer.briefing.explore)
    assert answer.outcome == "partial"


def test_the_time_of_day_counts(project):
    project.api.retain("The limit is 20 MB.", at="2026-03-01 17:00")
    project.api.retain("The limit is 10 MB.", at="2026-03-01 9:00 am")
    answer = project.api.ask("What is the limit?")
    assert known(answer) == ["The limit is 20 MB.", "The limit is 10 MB."]


def test_a_vague_verb_is_answered_only_by_a_fact_that_has_it(project):
    project.api.retain("Dana works from home.")
    assert project.api.ask("Where does Dana work?").outcome == "answered"
    assert project.api.ask("What does Dana like?").outcome != "answered"


def test_the_past_of_an_unrelated_change_is_not_shown(ask):
    facts = ["Dana drinks tea.", "Dana lives in Denver.", "Dana switched from tea to coffee."]
    assert known(ask("Where does Dana live?", *facts)) == facts[1:]


@pytest.mark.parametrize("subject", ["the kiosk", "it"])
def test_a_newer_fact_on_the_subject_alone_does_not_lead_the_answer(ask, subject):
    slack = "The kiosk now prefers Slack for alerts."
    answer = ask(f"What does {subject} prefer for alerts?", slack, "The kiosk has two screens.")
    assert known(answer)[0] == slack


def test_a_subject_that_is_the_whole_question_is_its_topic(ask):
    facts = "The deadline is Friday.", "The deadline slipped to Monday."
    assert known(ask("When is the deadline?", *facts)) == list(facts[::-1])
