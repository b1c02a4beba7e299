from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pensieve.text import asked_time

TODAY = date(2026, 5, 13)  # A Wednesday.


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what broke yesterday?", "2026-05-12", "2026-05-12"),
        ("what broke in March?", "2026-03-01", "2026-03-31"),
        ("what broke in October?", "2025-10-01", "2025-10-31"),
        ("what broke in February 2024?", "2024-02-01", "2024-02-29"),
        ("what broke in 2025?", "2025-01-01", "2025-12-31"),
        ("what broke last week?", "2026-05-04", "2026-05-10"),
        ("what broke last month?", "2026-04-01", "2026-04-30"),
        ("what broke in the past 3 days?", "2026-05-10", "2026-05-13"),
        ("what broke last quarter?", "2026-01-01", "2026-03-31"),
        ("what broke in the last quarter of last year?", "2025-10-01", "2025-12-31"),
        ("what broke from November to January?", "2025-11-01", "2026-01-31"),
        ("what broke from March 3 to 9?", "2026-03-03", "2026-03-09"),
        ("what broke since April?", "2026-04-01", "2026-05-13"),
        ("what broke before 2026?", "0001-01-01", "2025-12-31"),
        ("三月份出了什么事", "2026-03-01", "2026-03-31"),
        ("去年上半年呢", "2025-01-01", "2025-06-30"),
        ("上周五做了什么", "2026-05-08", "2026-05-08"),
        ("最近两周有什么投诉", "2026-04-29", "2026-05-13"),
        ("3月5日到20日", "2026-03-05", "2026-03-20"),
        ("2025年一月到三月", "2025-01-01", "2025-03-31"),
    ],
)
def test_a_named_period(text, first, last):
    assert asked_time.named_in(text, TODAY).period.latest(TODAY).days == (first, last)


@pytest.mark.parametrize(
    "text",
    [
        "what may break?",
        "What does April like?",
        "Who is in May's team?",
        "Is port 2024 open?",
        "What is new in 2024.1?",
        "试用期是三个月吗",
        "Does a token expire in 30 days?",
        "本周期的任务",
    ],
)
def test_a_look_alike_is_no_period(text):
    assert asked_time.named_in(text, TODAY) is None


def test_without_a_clock_only_written_dates_count():
    assert asked_time.named_in("what broke yesterday?", None) is None
    assert asked_time.named_in("what broke in March?", None).period.holds("2019-03-09")


@pytest.mark.parametrize(
    ("text", "is_past"),
    [
        ("Where did Lee use to live?", True),
        ("What was the limit before?", True),
        ("她以前住哪儿？", True),
        ("What must I do before deploying?", False),
        ("Which key is used to sign releases?", False),
    ],
)
def test_asking_for_the_past(text, is_past):
    assert asked_time.asks_for_the_past(text) == is_past


_PIECES = """
    between from to and since before 29 31 0 999 2025 years ago last year February Q4
    去年 2月 29日 到 之前 上周
""".split()


@given(st.lists(st.sampled_from(_PIECES), max_size=6), st.sampled_from(["", " "]))
@example(["去年", "2月", "29日"], "")
def test_any_mix_of_such_words_gives_an_ordered_period_or_none(pieces, gap):
    if named := asked_time.named_in(gap.join(pieces), TODAY):
        first, last = named.period.latest(TODAY).when_written_up().days
        assert first <= last
