from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve.bank.folder import Bank
from pensieve.deps import open_view
from pensieve.formats.claims import citations
from pensieve.formats.claims.cited_text import Citation, Claim
from pensieve.text import date_rules

WEDNESDAY = date(2026, 3, 4)


def fact(text, at=WEDNESDAY, kind="world"):
    return citations.plain(text)._replace(meta={"type": kind, "at": at})


def passes(when, *facts):
    shown = dict(zip("abc", facts, strict=False))
    cited = tuple(Citation(name, content.body) for name, content in shown.items())
    return not citations.check([Claim(f"It is {when}.", cited)], shown).faults


@pytest.mark.parametrize(
    ("phrase", "days"),
    [
        ("Yesterday", "03-03"),
        ("the day before yesterday", "03-02"),
        ("three days ago", "03-01"),
        ("twenty-one days from now", "03-25"),
        ("in two\nweeks", "03-18"),
        ("a week ago", "02-25"),
        ("next Friday", "03-06 03-13"),
        ("last Monday", "02-23 03-02"),
        ("this coming Friday", "03-06"),
        ("on Friday", "02-27 03-06"),
        ("on Friday next week", "03-13"),
        ("last weekend", "02-28 03-01"),
        ("on the 20th", "02-20 03-20"),
        ("on the 31st at noon", "01-31 03-31"),
        ("on the 20th of next month", "04-20"),
        ("on the 20th of June", "06-20"),
        ("on Friday, 19 June", "06-19"),
        ("昨天", "03-03"),
        ("上周末", "02-28 03-01"),
        ("两三天前", ""),
        ("明晚", "03-05"),
        ("大前天", "03-01"),
        ("十二天前", "02-20"),
        ("两周后", "03-18"),
        ("下周五", "03-13"),
        ("上上个星期天", "02-22"),
        ("下个月２０号", "04-20"),
        ("20号", "02-20 03-20"),
        ("6月20号", "06-20"),
        *[(span, "") for span in ("last month", "next week", "in two months", "上个月")],
        *[(other, "") for other in ("on the 3rd floor", "every Friday", "1.5 days ago")],
        *[(other, "") for other in ("the last Friday of May", "on the 30th of last month")],
        *[(other, "") for other in ("每周五", "每月20号", "3号楼", "以前天天")],
    ],
)
def test_a_phrase_supports_its_days_and_no_others(phrase, days):
    source = fact(f"Dana: {phrase}.")
    around = [WEDNESDAY + timedelta(days=count) for count in range(-40, 120) if count]
    assert [f"{day:%m-%d}" for day in around if passes(day, source)] == days.split()


@pytest.mark.parametrize(
    ("phrase", "right", "wrong"),
    [
        ("yesterday", "March 3rd|3 March 2026|20260303|3月3日", "March 2|2025-03-03"),
        ("last month", "February 2026|2026-02|2026年2月|2月", "January 2026|February 2025"),
        ("last year", "2025|2025年", "2024|March 2025|2025-03-04"),
        ("明年", "2027年", "2028年|2027年3月"),
        ("三个月前", "December 2025|2025", "December 2026"),
        ("half a year ago", "2026", "2025"),
        ("2025年前", "2025", "1"),
        ("last week", "February 2026", "January 2026"),
        ("next May", "May 2026|May 2027", "May 2028"),
        ("this may fail", "2026", "May 2026"),
        ("in May last year", "May 2025", "May 2026"),
        ("on 5 May last year", "2025-05-05|May 5", "2026-05-05"),
        ("去年5月5日", "2025-05-05", "2026-05-05"),
        ("去年五月", "2025年5月", "2025年6月"),
        ("three days ago", "March 1|3 days ago", "June 3|March 3"),
        ("on the 20th", "March 20|on the 20th", "June 20"),
        ("last year, and again on June 9", "2026-06-09", "2025-06-09"),
    ],
)
def test_a_date_may_take_any_form_but_be_no_more_exact_than_the_phrase(phrase, right, wrong):
    source = fact(f"Dana: {phrase}.")
    stated = f"{right}|{wrong}".split("|")
    assert [when for when in stated if passes(when, source)] == right.split("|")


def test_a_phrase_counts_from_the_date_of_its_own_fact():
    facts = fact("She left yesterday.", "2026-01-01T23:30:00-08:00"), fact("She has a dog.")
    assert passes("2025-12-31", *facts)
    assert not passes("2026-03-03", *facts)


@pytest.mark.parametrize("change", [{"kind": "observation"}, {"at": None}, {"at": "2026-13-40"}])
def test_only_a_dated_fact_is_counted_from(change):
    assert not passes("2026-03-03", fact("She left yesterday.", **change))


def test_a_retained_fact_supports_the_date_that_it_implies(project):
    project.api.retain("Dana moved to Oslo yesterday.", at="2026-03-04")
    with open_view(Bank(project.root)) as view:
        (source,) = [view.content(note) for note in view.notes(["world"])]
    assert passes("2026-03-03", source)
    assert not passes("2026-03-02", source)


PIECES = (
    "in |9999 |0|years |days |ago |next |May |on the |31st|Friday|万|十|年|月|天|号|前|下|周".split(
        "|"
    )
)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8), st.dates())
def test_any_text_can_be_read_on_any_day(pieces, today):
    date_rules.relative_in_fact("".join(pieces), today)
