import json
import shlex

import pytest

from pensieve import InputError
from tests.stored import learned_rows
from tests.support import as_text

QUESTION = "How do I rotate the signing key?"
WEAK = "# Glossary\n\nA signing key is a secret that you rotate from time to time."
GOOD = "# Rotating the signing key\n\nTo rotate the signing key, run `keys rotate --signing`."


@pytest.fixture
def bank(project):
    project.note("glossary", WEAK)
    project.note("office", "# Office\n\nThe plants are watered on Mondays.")
    assert project.api.ask(QUESTION, remember=True).learned == "route"
    return project


def states(bank):
    return [(route.entry, route.state) for route in bank.api.routes.list()]


def test_a_better_note_overtakes_a_route_in_every_clone(bank):
    bank.note("rotation", GOOD)
    for copy in (bank.clone(), bank):
        assert states(copy) == [("glossary", "overtaken")]
        answer = copy.api.ask(QUESTION)
        assert (answer.system, answer.sources[0], answer.learned) == (2, "rotation", "route")
        assert states(copy) == [("rotation", "live")]
        assert copy.api.ask(QUESTION).system == 1


def test_an_unrelated_note_leaves_a_route_alone(bank):
    bank.note("keys", "# Door keys\n\nThe spare key is at the desk.")
    answer = bank.api.ask(QUESTION)
    assert (answer.system, answer.spent.searches) == (1, 0)


def test_a_newer_fact_that_corrects_an_entry_stops_its_route(project):
    question = "What is the maximum payload size?"
    project.note(
        "limits", "# Payload size\n\nThe maximum payload size is 256 KB.", date="2025-01-05"
    )
    project.api.ask(question, remember=True)
    project.api.retain("The maximum payload size is now 1 MB.", at="2026-02-01")
    answer = project.api.ask(question)
    assert answer.system == 2
    assert answer.outcome == "partial"
    assert "1 MB" in answer.briefing.known[0].text
    assert "256 KB" in answer.briefing.known[1].text
    assert "differ" in as_text(answer.briefing.explore)


def test_two_notes_that_tie_are_no_answer_and_teach_no_route(project):
    for name, day in (("north", "Mondays"), ("south", "Fridays")):
        project.note(name, f"# Bin collection\n\nBin collection is on {day} in the {name}.")
    answer = project.api.ask("When is bin collection?", remember=True)
    assert (answer.outcome, answer.learned, len(answer.briefing.known)) == ("partial", None, 2)


def test_a_route_gives_the_briefing_that_it_was_learned_from(project):
    project.note("bins", "# Bin collection\n\nBin collection is on Mondays.")
    project.note("holidays", "# Bin collection at Easter\n\nBin collection then moves by a day.")
    learned = project.api.ask("When is bin collection?", remember=True)
    routed = project.api.ask("When is bin collection?")
    assert (routed.system, routed.spent.reads, routed.spent.searches) == (1, 2, 0)
    assert routed.briefing.known == learned.briefing.known


def test_a_wrong_answer_is_taken_back_until_its_passage_changes(bank):
    answer = bank.api.ask(QUESTION, wrong=True)
    assert answer.outcome == "unknown"
    assert states(bank) == []
    assert bank.clone().api.ask("How to rotate the signing key").outcome == "unknown"
    assert bank.api.ask("What is a signing key?").sources == ["glossary"]
    assert [(mark.entry, mark.lapsed) for mark in bank.api.routes.wrong()] == [("glossary", False)]
    bank.replace("glossary.md", "from time to time", "with `keys rotate`")
    assert bank.api.ask(QUESTION).sources == ["glossary"]
    assert [mark.lapsed for mark in bank.api.routes.wrong()] == [True]


KILN = "How do I fire the kiln?"


def write_model(project, *claims):
    """Write a model of KILN with a claim for each of (text, quote), each in its own section."""
    written = [
        {"text": text, "section": f"Part {at}", "citations": [{"id": "kiln", "quote": quote}]}
        for at, (text, quote) in enumerate(claims)
    ]
    basis = project.api.models.brief("m").basis
    project.api.models.submit("m", {"basis": basis, "claims": written})


@pytest.fixture
def with_a_model(project):
    project.note("kiln", "# Kiln\n\nLoad it cold. Heat it slowly. Open it when cool.")
    project.note("models/m", "", type="mental_model", source_query=KILN)
    write_model(project, ("Load it cold.", "Load it cold"), ("Open it.", "Open it"))
    assert project.api.ask(KILN).via == "model"
    return project


@pytest.mark.parametrize(
    "corrected",
    [
        [("Load it cold.", "Load it cold"), ("Open it when cool.", "Open it when cool")],
        [("Load it cold.", "Load it cold")],
        [("Heat it slowly.", "Heat it slowly"), ("Open it.", "Open it")],
    ],
)
def test_a_model_that_was_marked_wrong_is_served_once_any_claim_changes(with_a_model, corrected):
    assert with_a_model.api.ask(KILN, wrong=True).via != "model"
    write_model(with_a_model, ("Load it cold.", "Load it cold"), ("Open it.", "Open it"))
    assert with_a_model.api.ask(KILN, learn=False).via != "model"
    write_model(with_a_model, *corrected)
    assert with_a_model.api.ask(KILN).via == "model"
    assert [mark.lapsed for mark in with_a_model.api.routes.wrong()] == [True]


def test_a_stored_mark_that_hashes_a_models_first_claim_still_holds(with_a_model):
    mark = {"question": KILN, "entry": "models/m", "passage": "420e22a6a92e"}
    with_a_model.write("wrong-answers.jsonl", json.dumps(mark))
    assert with_a_model.api.ask(KILN).via != "model"
    assert [mark.lapsed for mark in with_a_model.api.routes.wrong()] == [False]


def test_a_mark_can_be_listed_and_removed(bank):
    bank.run("ask", QUESTION, "--wrong", code=0)
    assert QUESTION in bank.run("route", "wrong").stdout
    bank.run("route", "wrong", "--remove", QUESTION)
    assert bank.api.routes.wrong() == []
    assert bank.api.ask(QUESTION).sources == ["glossary"]
    with pytest.raises(InputError, match="none to mark wrong"):
        bank.api.ask("Who feeds the parrot?", wrong=True)


def test_marks_from_two_branches_merge(bank):
    bank.write(".gitignore", ".state/\n")
    bank.commit()
    for branch, question in (("one", QUESTION), ("two", "When are the plants watered?")):
        bank.git("checkout", "-qb", branch, "main")
        bank.api.ask(question, wrong=True)
        bank.commit()
    bank.git("merge", "--no-edit", "one")
    assert {mark.entry for mark in bank.api.routes.wrong()} == {"glossary", "office"}


@pytest.mark.parametrize("question", [QUESTION, "The signing key, how do I rotate it?"])
def test_the_undo_that_a_briefing_offers_removes_the_route_and_keeps_the_answer(project, question):
    project.note("rotation", GOOD)
    project.run("ask", question)
    printed = project.run("ask", question).stdout
    project.run(*shlex.split(printed.rstrip().split("`")[-2])[1:])
    answer = project.api.ask(question)
    assert (answer.outcome, answer.learned, states(project)) == ("answered", None, [])


@pytest.mark.parametrize("by", ["route", "model"])
def test_after_is_not_before(project, by):
    project.note("before", "# Before a deploy\n\nBefore a deploy, freeze the queue.")
    project.note("after", "# After a deploy\n\nAfter a deploy, watch the error rate.")
    if by == "route":
        project.api.ask("What do I do before a deploy?", right=".pensieve/before.md:3")
    else:
        project.run("model", "create", "m", "--query", "What do I do before a deploy?", "--wait")
    assert project.api.ask("What do I do before a deploy?").via == by
    answer = project.api.ask("What do I do after a deploy?")
    assert answer.system == 2
    assert "error rate" in as_text(answer.briefing.known)


def test_what_to_do_before_does_not_answer_what_to_do_after(project):
    project.note("before", "# Before a deploy\n\nBefore a deploy, freeze the queue.")
    assert project.api.ask("What do I do before a deploy?").outcome == "answered"
    assert project.api.ask("What do I do after a deploy?").outcome == "partial"


def test_a_row_does_not_answer_for_a_word_that_another_note_is_about(project):
    project.note("backups", "# Nightly backups\n\nA cron job makes the nightly backups at 02:00.")
    project.note("restoring", "# Restoring\n\nTo restore, run `db load` on the nightly backups.")
    project.api.routes.add("nightly backups", "backups")
    assert project.api.ask("How do I restore nightly backups?").sources[0] == "restoring"


def test_a_one_liner_is_the_line_that_is_nearest_to_the_question(project):
    body = "```sh\n# As root\nkeys rotate --all\n```"
    project.note("rotation", f"# Rotating the signing key\n\n{body}")
    project.api.ask(QUESTION, remember=True)
    (route,) = project.api.routes.list()
    assert (route.one_liner, route.state) == ("keys rotate --all", "live")


@pytest.mark.parametrize(
    "one_liner",
    ["Rotate the signing key with → `keys rotate`", "Rotating the signing key → `keys rotate`"],
)
def test_a_stored_one_liner_that_joins_a_lead_in_to_code_is_served(project, one_liner):
    body = "For example, rotate the signing key with:\n\n```sh\nkeys rotate\n```"
    project.note("rotation", f"# Rotating the signing key\n\n{body}")
    row = f"| {QUESTION[:-1]} | `rotation` › Rotating the signing key | {one_liner} |"
    project.write("MEMORY.md", learned_rows(row))
    assert project.api.ask(QUESTION).via == "route"
    project.replace("rotation.md", "keys rotate", "keys renew")
    assert states(project) == [("rotation", "reworded")]


def test_what_is_said_to_be_learned_is_served(project):
    project.api.retain("Dana is allergic to cashews.")
    answers = [project.api.ask("What is Dana allergic to?") for _ in range(4)]
    assert [(a.system, a.learned) for a in answers] == [
        (2, None),
        (2, "route"),
        (1, None),
        (1, None),
    ]


@pytest.mark.parametrize("name", ["knowledge/retry", "`knowledge/retry`", "knowledge/retry.md"])
def test_system_2_starts_from_the_notes_that_a_clue_names(project, name):
    project.note("knowledge/retry", "# Backoff\n\nClients come back in step, with no jitter.")
    project.note("other", "# Storm\n\nA storm once closed the office.")
    project.write("slow_x.md", f"---\ntype: slow\n---\n**Known clues**\n\n- See {name} first.\n")
    project.write("MEMORY.md", "| upload storm | slow_x.md | [slow] Seen twice. |\n")
    reads = [step for step in project.api.ask("Why the upload storm?").trace if "read" in step]
    assert reads[:2] == ["read slow_x", "read knowledge/retry"]


def test_a_slow_note_is_labelled_in_the_language_of_its_question(project):
    project.note("retry", "# 上传重试\n\n上传失败后会重试三次。")
    assert project.api.ask("上传重试为什么引发雪崩？", remember=True).learned == "slow"
    (path,) = project.root.glob("slow_*.md")
    assert all(
        label in path.read_text() for label in ("已知线索", "知识缺口", "探索方向", "升级条件")
    )


def test_no_slow_note_is_written_without_a_real_clue(bank):
    assert bank.api.ask("Which plants survive a frost?", remember=True).learned is None
    assert list(bank.root.glob("slow_*")) == []


def test_a_format_1_row_is_served_and_gives_way(project):
    project.note("glossary", WEAK)
    row = f"| rotate signing key | `glossary` | {WEAK.splitlines()[-1]} |"
    project.write("MEMORY.md", learned_rows(row))
    assert project.api.ask(QUESTION).system == 1
    project.note("rotation", GOOD)
    assert project.api.ask(QUESTION).sources[0] == "rotation"
