"""Questions about a period or about the past, and facts that come in any order."""

import json
from datetime import date, timedelta

import pytest

from pensieve import InputError
from tests.loopback import data_of, says
from tests.support import as_text

YEAR = date.today().year - 1
FACTS = {
    f"{YEAR}-02-10": "Mo adopted a greyhound.",
    f"{YEAR}-03-04": "Mo gave a talk about grippers.",
    f"{YEAR}-03-20": "Ines repainted the lab.",
    f"{YEAR}-04-02": "Mo gave a talk about wheels.",
}
DOG, GRIPPERS, LAB, WHEELS = FACTS.values()


@pytest.fixture(params=["loose", "consolidated"])
def bank(project, request):
    project.api.retain_many({"text": text, "at": day} for day, text in FACTS.items())
    if request.param == "consolidated":
        project.api.consolidate()
    return project


def known(answer):
    return [line.text.partition(" (")[0] for line in answer.briefing.known]


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("What happened in March?", [LAB, GRIPPERS]),
        ("三月发生了什么？", [LAB, GRIPPERS]),
        ("去年3月发生了什么？", [LAB, GRIPPERS]),
        (f"What happened on 4 March {YEAR}?", [GRIPPERS]),
        ("What happened between February and March last year?", [LAB, GRIPPERS, DOG]),
        (f"What happened in Q2 {YEAR}?", [WHEELS]),
        ("What did Mo do in March?", [GRIPPERS]),
        ("Which talk did Mo give in March?", [GRIPPERS]),
    ],
)
def test_a_period_is_answered_from_that_period(bank, question, wanted):
    answer = bank.api.ask(question)
    assert (known(answer), answer.outcome) == (wanted, "answered")
    assert [hit.text for hit in bank.api.recall(question)][: len(wanted)] == wanted
    reflected = bank.api.reflect(question).text
    listed = sorted((fact for fact in FACTS.values() if fact in reflected), key=reflected.index)
    assert listed[: len(wanted)] == wanted
    assert set(listed) <= {*wanted, LAB}


def test_a_relative_period_counts_from_today_and_is_never_learned(project):
    for days, text in ((1, "The pump failed."), (40, "The valve failed.")):
        project.api.retain(text, at=str(date.today() - timedelta(days=days)))
    for _ in range(3):
        answer = project.api.ask("What happened yesterday?")
        assert (known(answer), answer.learned) == (["The pump failed."], None)


def test_a_fact_that_names_the_period_counts_whatever_its_date(project):
    project.api.retain("The audit is in March.", at=f"{YEAR}-01-05")
    assert known(project.api.ask(f"What happened in March {YEAR}?")) == ["The audit is in March."]


def test_an_empty_period_is_no_answer(bank):
    assert bank.api.ask("What happened in August?").outcome == "unknown"
    answer = bank.api.ask(f"Which talk did Mo give in August {YEAR}?")
    assert answer.outcome == "partial"
    assert f"No fact on this is dated {YEAR}-08-01" in as_text(answer.briefing.explore)


def test_a_long_period_keeps_to_the_budget_and_says_how_to_see_the_rest(project):
    project.api.retain_many(
        {"text": f"Crate {n} arrived.", "at": f"{YEAR}-03-{n:02}"} for n in range(1, 13)
    )
    answer = project.api.ask("What happened in March?")
    assert (answer.outcome, answer.spent.reads) == ("partial", 5)
    assert "has more (7): `pensieve recall" in as_text(answer.briefing.explore)
    assert len(project.api.recall("What happened in March?", 20)) == 12


def test_a_tagged_fact_need_not_name_its_person(project):
    project.api.retain("Mo bought a kayak.", tags=["user:7"], at=f"{YEAR}-03-01")
    project.api.retain("Ran a half marathon.", tags=["user:7"], at=f"{YEAR}-03-09")
    answer = project.api.ask("What did Mo do in March?")
    assert (known(answer), answer.outcome) == (
        ["Mo bought a kayak.", "Ran a half marathon."],
        "partial",
    )


def test_a_period_with_no_facts_lists_its_entries(project):
    project.note(
        "decisions/queue", "# Use a queue\n\nJobs go through a queue.", created=f"{YEAR}-03-09"
    )
    assert project.api.ask("What happened in March last year?").sources == ["decisions/queue"]


@pytest.fixture
def changed(project):
    old = project.api.retain("Ines prefers tea.", tags=["ines"], at=f"{YEAR}-01-10")
    project.api.retain(
        "Ines now prefers coffee.", tags=["ines"], at=f"{YEAR}-06-10", replaces=old.id
    )
    return project.api.scoped(["ines"])


@pytest.mark.parametrize(
    "question", ["What did she prefer before?", "What did Ines previously prefer?"]
)
def test_a_question_about_the_past_leads_with_it_whatever_was_learned(changed, question):
    assert changed.ask("What does Ines prefer?", remember=True).learned == "route"
    assert known(changed.ask(question)) == ["Was: Ines prefers tea.", "Ines now prefers coffee."]


def test_the_past_in_chinese(project):
    project.api.retain("李娜住在北京。", at=f"{YEAR}-01-10")
    project.api.retain("李娜住在上海。", at=f"{YEAR}-06-10")
    assert known(project.api.ask("李娜以前住在哪里？")) == ["李娜住在北京。", "李娜住在上海。"]


def test_what_held_in_a_period_may_have_been_said_before_it(changed):
    answer = changed.ask(f"What did Ines prefer in March {YEAR}?")
    assert (known(answer)[0], answer.outcome) == ("Was: Ines prefers tea.", "partial")


def test_reflect_takes_since_and_until(bank, server):
    flags = ("--since", f"{YEAR}-03", "--until", f"{YEAR}-03")
    text = bank.json("reflect", "Which talks did Mo give?", *flags, "--engine", "extractive")[
        "text"
    ]
    assert (GRIPPERS in text, WHEELS in text) == (True, False)
    server.script = [says({"claims": []})]
    bank.api.reflect("Which talks did Mo give?", since=f"{YEAR}-04")
    shown = as_text(data_of(server.requests[0]))
    assert (GRIPPERS in shown, WHEELS in shown) == (False, True)
    with pytest.raises(InputError, match="after --until"):
        bank.api.reflect("Anything?", since=f"{YEAR}-04", until=f"{YEAR}-03")


@pytest.mark.parametrize("days", [("2026-06-10", "2026-02-03"), ("2026-02-03", "2026-06-10")])
def test_the_same_words_on_another_date_are_another_occurrence(project, days):
    results = [project.api.retain("Dana sprained her ankle.", at=day) for day in days * 2]
    assert [result.created for result in results] == [True, True, False, False]
    project.api.consolidate()
    lines = project.api.ask("When did Dana sprain her ankle?").briefing.known
    assert [line.text[-11:-1] for line in lines] == ["2026-06-10", "2026-02-03"]


def test_an_import_does_not_bring_back_one_forgotten_occurrence(project):
    records = [{"text": "Dana fainted.", "at": day} for day in ("2026-02-03", "2026-06-10")]
    first, _ = project.api.retain_many(records)
    project.api.forget(first.id)
    assert [result.skipped for result in project.api.retain_many(records)] == [True, False]


@pytest.mark.parametrize("at", ["2025", "2025-03"])
def test_a_date_with_no_day_is_refused(project, at):
    with pytest.raises(InputError, match="names no day"):
        project.api.retain("Dana moved house.", at=at)
    with pytest.raises(InputError, match="names no day"):
        project.api.retain_many([json.loads('{"text": "Dana moved house.", "at": 2025}')])


def test_extraction_is_told_the_date_and_may_count_from_it(project, server):
    said = "She sprained her ankle last Tuesday."
    facts = [
        {"text": f"Dana sprained her ankle on 2026-03-0{day}.", "quote": said} for day in (3, 5)
    ]
    server.script = [says({"facts": facts})]
    stored = project.read(project.api.retain(said, at="2026-03-10", extract=True).path)
    assert data_of(server.requests[0])["date"] == "2026-03-10"
    assert ("on 2026-03-03" in stored, "on 2026-03-05" in stored) == (True, False)


def test_until_may_name_a_short_month(bank):
    text = bank.api.reflect("What happened?", until=f"{YEAR}-02").text
    assert (DOG in text, GRIPPERS in text) == (True, False)


@pytest.mark.parametrize("question", ["What happened to Mo in May?", "Mo 五月发生了什么？"])
def test_what_someone_has_is_part_of_what_happened_to_them(bank, question):
    bank.api.retain("Mo's thesis passed.", at=f"{YEAR}-05-06")
    assert known(bank.api.ask(question)) == ["Mo's thesis passed."]


@pytest.mark.parametrize("written", ["25/03/2026", "3-25-2026", "25.03.2026", "25 March 2026"])
def test_a_question_and_a_flag_read_a_day_alike(project, written):
    fact = project.api.retain("The kiln was relined.", type="experience", at=written)
    assert project.api.ask(f"What happened on {written}?").sources == [fact.id]


@pytest.mark.parametrize("number", ["1.13.2026", "v13.01.2026", "13.01.2026.1", "logs/1/13/2026"])
def test_a_version_or_a_path_in_a_question_is_no_day(project, number):
    project.api.retain("The kiln was relined.", type="experience", at="2026-01-13")
    assert project.api.ask(f"What changed in {number}?").sources == []
