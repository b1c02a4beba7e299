"""What words alone may claim, how short an unsure briefing is, and `ask --right`."""

import json
import re
import shlex
import string

import pytest

from pensieve import InputError
from pensieve.text import phrases
from tests.code import pinned
from tests.support import as_text

QUESTION = "How do I make the kiln stop by itself?"
FILLER = "The kiln has a panel with several dials, and each of them is described below. " * 4
MANUAL = f"""\
# Kiln manual

## Panel

{FILLER}

## Timer

Set the timer dial, and the kiln cuts its power when the time is up.

## Door

Never open the door of the kiln, and stop anyone who tries. {FILLER}

## Shelves

{FILLER}

## Cleaning

{FILLER}
"""
TIMER = "docs/kiln.md:9"


@pytest.fixture
def studio(project):
    project.code("docs/kiln.md", MANUAL)
    project.code(
        "docs/wheel.md",
        "# Wheel\n\n## Pedal\n\nLift the pedal to stop.\n\n## Bat\n\nIt is round.\n",
    )
    project.write("config.toml", 'include = ["docs/*.md"]\n')
    project.commit()
    return project


def test_an_unsure_briefing_is_short_is_never_learned_and_ends_with_the_command(studio):
    for _ in range(3):
        answer = studio.api.ask(QUESTION)
    assert (answer.outcome, answer.system, answer.learned) == ("partial", 2, None)
    assert sum(len(line.text) for line in answer.briefing.known) < 1100
    assert studio.hook("UserPromptSubmit", prompt=QUESTION) == {}
    printed = studio.run("ask", QUESTION).stdout
    assert printed.count("docs/kiln.md") == 2  # Once for its passages, and once in the command.
    assert printed.count("Kiln manual ›") <= 2
    assert "do not mention" not in printed
    studio.run(*shlex.split(printed.rstrip().split("`")[-2])[1:])
    assert studio.api.ask(QUESTION).outcome == "answered"


@pytest.mark.parametrize(
    "place", [TIMER, "docs/kiln.md:7", "repo:docs/kiln:9", "./docs/kiln.md:10"]
)
def test_a_confirmed_passage_is_answered_in_every_clone_and_by_the_hook(studio, place):
    assert studio.json("ask", QUESTION, "--right", place)["learned"] == "route"
    clone = studio.clone()
    answer = clone.api.ask("how can I make the kiln stop by itself")
    assert (answer.outcome, answer.via) == ("answered", "route")
    assert [line.line for line in answer.briefing.known] == [9]
    assert "timer dial" in clone.hook("UserPromptSubmit", prompt=QUESTION)["additionalContext"]
    assert clone.api.review().items == []


def test_it_holds_through_other_edits_and_until_its_passage_changes(studio):
    studio.api.ask(QUESTION, right=TIMER)
    studio.replace("../docs/kiln.md", "## Panel", "A foreword.\n\n## Panel")
    assert studio.api.ask(QUESTION).outcome == "answered"
    studio.replace(
        "../docs/kiln.md", "time is up.", "time is up. That dial is gone from new kilns."
    )
    assert studio.api.ask(QUESTION).outcome == "partial"


def test_it_stands_until_another_passage_is_confirmed(studio):
    studio.api.ask(QUESTION, right=TIMER)
    studio.api.notes.add("knowledge", "Make the kiln stop by itself", "Fit a sitter cone.")
    answer = studio.api.ask(QUESTION)
    assert (answer.outcome, answer.sources[0]) == ("answered", "repo:docs/kiln")
    other = studio.api.ask(QUESTION, slow=True, learn=False).briefing.known[0]
    studio.api.ask(QUESTION, right=f"{other.path}:{other.line}")
    assert "sitter cone" in studio.api.ask(QUESTION).briefing.known[0].text
    assert len(studio.api.routes.list()) == 1


def test_a_row_with_a_longer_seal_is_still_confirmed(studio):
    studio.api.ask(QUESTION, right=TIMER)
    (seal,) = re.findall(r"\(confirmed \w+", (studio.root / "MEMORY.md").read_text())
    studio.replace("MEMORY.md", seal, f"{seal}0a1b2c3d")
    answer = studio.api.ask(QUESTION)
    assert (answer.outcome, answer.via) == ("answered", "route")


def test_right_and_wrong_undo_each_other(studio):
    studio.api.ask(QUESTION, right=TIMER)
    assert "timer dial" not in as_text(studio.api.ask(QUESTION, wrong=True).briefing)
    assert studio.api.ask(QUESTION, right=TIMER).outcome == "answered"
    assert (studio.api.routes.wrong(), studio.api.check().findings) == ([], [])


def test_a_confirmed_route_waits_while_its_pinned_code_has_changed(project):
    pinned.with_a_pinned_note(project)
    question, place = "When do we give up on a host?", f".pensieve/{pinned.FILE}:16"
    assert project.api.ask(question, right=place).outcome == "answered"
    pinned.change(project, "dial(", "ring(")
    assert project.api.ask(question).outcome != "answered"
    with pytest.raises(InputError, match="Settle it first"):
        project.api.ask(question, right=place)
    project.api.confirm(pinned.ID)
    assert project.api.ask(question).outcome == "answered"


@pytest.mark.parametrize(
    ("place", "error"),
    [
        ("docs/kiln.md", "takes PATH:LINE"),
        ("docs/kiln.md:900", "has no line 900"),
        ("src/kiln.py:3", "write it down"),
        (".pensieve/private.md:1", "git ignores"),
    ],
)
def test_a_place_that_cannot_be_confirmed_changes_nothing(studio, place, error):
    studio.code(".gitignore", "private.md\n")
    studio.note("private", "Use the master switch.")
    before = studio.tracked()
    with pytest.raises(InputError, match=error):
        studio.api.ask(QUESTION, right=place)
    assert studio.tracked() == before


def test_right_keeps_to_the_scope(project):
    project.note("kiln", "Set the timer.", tags=["a"])
    with pytest.raises(InputError, match="in this scope"):
        project.api.scoped(["b"]).ask(QUESTION, right=".pensieve/kiln.md:5")
    project.api.scoped(["a"]).ask(QUESTION, right=".pensieve/kiln.md:5")
    assert project.api.scoped(["b"]).routes.list() == []


def test_a_route_that_would_not_be_learned_today_is_partial_until_confirmed(studio):
    first = studio.api.ask(QUESTION, learn=False).briefing.known[0]
    row = f"| {QUESTION[:-1]} | `{first.source}` | {first.text[:40]}… |"
    block = f"<!-- pensieve:routes:start -->\n{row}\n<!-- pensieve:routes:end -->\n"
    studio.write("MEMORY.md", block)
    answer = studio.api.ask(QUESTION)
    assert (answer.outcome, answer.via, studio.read("MEMORY.md")) == ("partial", "route", block)
    assert "--right" in answer.briefing.explore[-1].text
    assert studio.hook("UserPromptSubmit", prompt=QUESTION) == {}
    assert studio.api.check().passed
    studio.api.ask(QUESTION, right=f"{first.path}:{first.line}")
    assert [(route.state, route.confirmed) for route in studio.api.routes.list()] == [
        ("live", True)
    ]


def test_an_unknown_question_gets_one_line_or_the_commits_that_match(studio):
    assert len(studio.run("ask", "Who won the chess match?").stdout.splitlines()) == 1
    for subject in ("Stop retrying glaze uploads after a 413", "Tidy the glaze list"):
        studio.git("commit", "-q", "--allow-empty", "-m", subject)
    before = studio.tracked()
    for _ in range(2):
        answer = studio.api.ask("Why are glaze uploads not retried?")
    (commit,) = [line.text for line in answer.briefing.explore if line.label == "Commit"]
    assert "Stop retrying glaze uploads" in commit
    assert (answer.spent.searches, studio.tracked()) == (2, before)
    strict = studio.api.scoped(["a"], match="any_strict").ask("Why are glaze uploads not retried?")
    assert "413" not in as_text(strict)


def test_a_symptom_comes_with_its_fix(project):
    body = (
        "# Editor freezes\n\n## Symptom\n\nThe editor freezes on save.\n\n"
        "## Root cause\n\nA lock is held twice.\n\n## Fix\n\nDelete `editor.lock`."
    )
    project.note("knowledge/freeze", body)
    answer = project.api.ask("The editor freezes on save. What do I do?")
    assert answer.outcome == "answered"
    assert [line.text for line in answer.briefing.path] == ["Delete `editor.lock`."]


def test_how_long_needs_no_such_word_in_the_note(project):
    project.note("knowledge/snapshots", "Snapshots are kept for thirty days.")
    assert project.api.ask("How long are snapshots kept?", remember=True).learned == "route"


def test_a_backtick_in_a_file_name_makes_no_dead_route(project):
    project.note("knowledge/the `tea` rule", "Tea is served at four.")
    assert project.api.ask("When is tea served?", remember=True).learned == "route"
    assert project.api.ask("When is tea served?").via == "route"


@pytest.mark.parametrize(("written", "typed"), [("Łódź", "Lodz"), ("Søren", "Soren")])
def test_letters_with_a_stroke_are_found_without_it(project, written, typed):
    project.note("trip", f"We wrote to {written} in May.")
    assert [hit.id for hit in project.api.recall(typed)] == ["trip"]


def test_the_hooks_find_a_pytest_warning(project):
    warning = "pytest.PytestRemovedIn10Warning: Passing a generator to parametrize is deprecated"
    project.api.notes.add("knowledge", "Collection stops", f"`{warning}` means: pass a list.")
    output = (
        f"Exit code 2\nE   {warning}\nE   Test: a\n== summary ==\n!! Interrupted !!\n== 0.1s =="
    )
    assert "pass a list" in as_text(project.api.reminders.on_failure(output))


def test_a_chinese_briefing_has_no_english_boilerplate(project):
    project.note(
        "kiln", "# 窑炉\n\n## 面板\n\n窑炉的面板有很多旋钮。\n\n## 定时\n\n定时器到点后断电。"
    )
    printed = project.run("ask", "窑炉的面板坏了找谁维修").stdout
    assert "## 最接近的段落" in printed
    assert not {"Passages", "Explore", "Partial", "passage", "reads"} & set(printed.split())


def test_every_language_has_every_phrase_with_the_same_blanks():
    def blanks(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    languages = json.loads(phrases.Path(phrases.__file__).with_suffix(".json").read_bytes())
    for translated in languages.values():
        is_chinese = translated is languages["chinese"]  # It also has those that go into files.
        assert translated.keys() >= languages["japanese"].keys()
        assert is_chinese or translated.keys() == languages["japanese"].keys()
        assert all(blanks(english) == blanks(text) for english, text in translated.items())


def test_a_fact_that_waits_for_a_reader_is_not_offered_for_confirming(project):
    lee = project.api.scoped(["user:lee"])
    lee.retain("Lee's employer is Acme.", at="2026-01-01")
    lee.retain("Lee joined Globex.", at="2026-02-01")
    answer = lee.ask("Who is Lee's employer?", learn=False)
    advice = " ".join(line.text for line in answer.briefing.explore)
    assert answer.outcome == "partial"
    assert "consolidate --brief" in advice
    assert "--right" not in advice


@pytest.mark.parametrize(
    ("later", "reason"),
    [
        ("Lee joined Globex.", r"no reader has judged .* `pensieve consolidate --brief`"),
        ("Lee's employer is no longer Acme.", "a later note has replaced that passage"),
    ],
)
def test_a_fact_that_may_have_ended_is_refused_with_the_reason(project, later, reason):
    fact = project.api.retain("Lee's employer is Acme.", at="2026-01-01")
    project.api.retain(later, at="2026-02-01")
    with pytest.raises(InputError, match=reason):
        project.api.ask("Who is Lee's employer?", right=f".pensieve/{fact.id}.md:8")


@pytest.mark.parametrize(
    ("question", "error"),
    [("Who is it?", "no word that names a subject"), ("kiln " * 90, "more than 400 characters")],
)
def test_a_question_that_makes_no_route_is_refused(studio, question, error):
    with pytest.raises(InputError, match=error):
        studio.api.ask(question, right=TIMER)
