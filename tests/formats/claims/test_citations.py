import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.bank.folder import Bank
from pensieve.deps import open_view
from pensieve.formats.claims import citations
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.formats.claims.specifics import unsupported


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("The limit is 1,000 a day.", "at most 1000 each day"),
        ("Files over 50MB fail.", "files over 50 MB"),
        ("It shipped in 2.8.", "shipped in v2.8."),
        ("It shipped in v2.8.", "shipped in release 2.8"),
        ("It waits 5 seconds.", "timeout=5.0"),
        ("It is tried 8 times.", "It is tried eight times."),
        ("There are twenty-five seats.", "25 seats"),
        ("It holds 200.", "It holds two hundred."),
        ("One of the two is kept.", "Either is kept."),
        ("团队有 12 人，预算 30000 元。", "团队有十二人，预算三万元"),
        ("限额是５００次。", "限额是500次"),
        ("Calls start at 9:00.", "not before 9am"),
        ("1. Stop it.\n2. Start it.", "Stop it, then start it."),
        ("It ends on 3 May 2031.", "Ends: 2031-05-03"),
        ("It ends on 2026-05-03.", "It ends on May 3rd."),
        ("It ended in May 2031.", "2031年5月3日结束"),
        ("She moved on 2026-03-12.", "She moved."),
        ("On 2026-03-12: she moved.", "She moved."),
        ("She moved on March 12, 2026.", "She moved."),
        ("她在2026年3月搬家。", "她搬家了。"),
        ("She moved in 2026.", "She moved."),
        ("Call `Client.close()` on the `Client`s.", "httpx.Client.close ends it"),
        ("Use UUID4s, not `max_age`.", "uuid4, and max\\_age"),
        ("Run `tool sync --frozen`.", "Run tool sync with --frozen."),
        ("It is read-only and/or cached, e.g. in the U.S.", "It is cached."),
        ("It is an S3-backed store.", "kept on S3"),
        ("See `notes/adr-0007`.", "Anything."),
        ("She is only on WeChat.", "她只用微信联系。"),
        ("He pays by PayPal, and watches YouTube.", "Он платит через Пэйпал и смотрит Ютуб."),
    ],
)
def test_a_specific_may_be_written_another_way(claim, passage):
    assert unsupported(claim, passage, ids="notes/adr-0007", days="2026-03-12") == []


@pytest.mark.parametrize(
    ("claim", "passage", "missing"),
    [
        ("The limit is 10.", "The limit is 100.", ["10"]),
        ("It waits 5 seconds.", "It waits 5.5 seconds.", ["5"]),
        ("It needs 3.1.", "It needs 3.10.", ["3.1"]),
        ("It broke in 3.2.1.", "It broke in 3.1.2.", ["3.2.1"]),
        ("It is tried five times.", "It is tried 3 times.", ["five"]),
        ("限额是500次。", "限额是100次", ["500"]),
        ("It has 12 seats.", "It has seats.", ["12"]),
        ("It has 12 seats.", "It has seats. (2025-12-12)", ["12"]),
        ("It has 7 seats.", "It has seats.", ["7"]),
        ("She moved on 2026-12-03.", "She moved.", ["2026-12-03"]),
        ("She moved in April 2026.", "She moved.", ["April 2026"]),
        ("She moved in 2025.", "She moved.", ["2025"]),
        ("Set `retries`.", "Set the timeout.", ["retries"]),
        ("Set max_age.", "Set max_age_days.", ["max_age"]),
        ("Pass --force.", "Pass --force-all.", ["--force"]),
        ("Edit conf/app.yaml.", "Edit conf/app.toml.", ["conf/app.yaml"]),
        ("Call getUser on RetryPolicy.", "Call it.", ["getUser", "RetryPolicy"]),
        ("Call `RetryPolicy`.", "她只用微信联系。", ["RetryPolicy"]),
        ("Call RetryPolicy.next or getUser.", "她只用微信联系。", ["RetryPolicy.next", "getUser"]),
        ("她用 RetryPolicy 重试。", "她只用微信联系。", ["RetryPolicy"]),
        ("It is signed with sha256.", "It is signed with sha1, 256 times.", ["sha256"]),
        ("Run:\n```sh\ntool purge\n```", "Run tool clean.", ["purge"]),
    ],
)
def test_a_specific_that_the_passage_lacks_is_named(claim, passage, missing):
    assert unsupported(claim, passage, ids="notes/adr-0007", days="2026-03-12") == missing


def faults(project, text, *cited):
    with open_view(Bank(project.root)) as view:
        shown = {note.id: view.content(note) for note in view.notes()}
    claim = Claim(text, tuple(Citation(*citation) for citation in cited))
    return [fault.reason for fault in citations.check([claim], shown).faults]


LIMITS = """# Limits of API v7

## Uploads on port 8443

An upload may be 20 MB at most.

## Exports

An export may hold 900 rows.

## Restart

Restart it like this:

```sh
relayctl restart --wait 30
```
"""
UPLOAD, EXPORT = ("limits", "An upload may be"), ("limits", "An export may hold")


def test_a_number_must_be_in_a_passage_that_is_quoted_not_just_in_its_note(project):
    project.note("limits", LIMITS)
    assert faults(project, "Uploads stop at 900 MB.", UPLOAD) == [
        "The passages that it quotes from do not hold “900”."
    ]
    assert faults(project, "The limits are 20 MB and 900 rows.", UPLOAD, EXPORT) == []


def test_a_line_that_is_copied_is_its_own_quote(project):
    project.note("limits", LIMITS)
    copied = "Restart it like this:\n```sh\nrelayctl restart --wait 30\n```"
    assert faults(project, copied, ("limits", "Restart it like this")) == []
    assert faults(project, copied.replace("30", "3"), ("limits", "Restart it like this"))


def test_a_heading_supports_what_stands_under_it(project):
    project.note("limits", LIMITS)
    assert faults(project, "In v7, uploads on 8443 stop at 20 MB.", UPLOAD) == []
    assert faults(project, "Exports use 8443.", EXPORT)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a", "---\ntitle: Plan 9 for db_main\ndate: 4 May 2022\n---\n"),
        ("a", "---\ncreated: 2022-05-04T10:11:12Z\n---\n# Plan 9\n"),
        ("a", "Plan 9\n======\n\n**Date:** 2022-05-04\n"),
        ("2022-05-04-plan-9", ""),
    ],
)
def test_the_title_and_the_date_that_an_engine_is_shown_pass(project, name, header):
    project.write(f"{name}.md", f"{header}\nFirst things first.\n\nWe chose the queue.\n")
    with open_view(Bank(project.root)) as view:
        (note,) = view.notes()
    assert note.date == "2022-05-04"
    assert faults(project, f"{note.title}: a queue, {note.date}.", (name, "We chose the")) == []


def test_every_failing_citation_is_named(project):
    project.note("limits", LIMITS)
    (reason,) = faults(project, "Big.", ("gone", "An upload"), UPLOAD, ("limits", "No such words"))
    assert reason == (
        "gone is not among the notes that can be cited. Only those that were shown can: search for it. "
        "limits does not say “No such words”."
    )


def test_a_quote_without_the_notes_emphasis_is_stored_as_the_note_has_it():
    shown = {"a": citations.plain("Mind: the **read** timeout isn’t `None` here.")}
    claim = Claim("It is set.", (Citation("a", "the read timeout isn't None here"),))
    (kept,) = citations.check([claim], shown).claims
    assert kept.citations[0].quote == "the **read** timeout isn’t `None` here"


PIECES = "2026 -03 -12 1, 000 . 5 : 00 v May 年 月 十 ` ``` _ -- / a Bc five ５ ٣ \\".split()


@given(st.lists(st.sampled_from([*PIECES, " ", "\n"]) | st.text(max_size=2), max_size=12))
def test_a_text_supports_itself(pieces):
    text = "".join(["Start ", *pieces])
    assert unsupported(text, text) == []
