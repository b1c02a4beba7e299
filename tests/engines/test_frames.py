import pytest

from pensieve.bank.claims import Citation, Claim
from pensieve.engines.merging import fold


def folded(*texts):
    claims = [
        Claim(text, (Citation(str(at), text),), date=f"2026-0{at}-01")
        for at, text in enumerate(texts, 1)
    ]
    return fold(claims, frozenset())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Alice prefers email for updates.", "Alice prefers Slack for updates."),
        ("Alice prefers tea.", "Alice now prefers coffee."),
        ("Alice prefers tea.", "Alice prefers coffee over tea."),
        ("Alice drinks tea.", "Alice switched from tea to coffee."),
        ("Alice lives in Leeds.", "Alice has moved to Berlin."),
        ("Alice works at Northwind.", "Alice works at Contoso."),
        ("Alice eats meat.", "Alice no longer eats meat."),
        ("The API timeout is 30 seconds.", "The API timeout is 60 seconds."),
        ("The release day is Tuesday.", "The release day is Friday."),
        ("小王住在上海。", "小王搬到了北京。"),
        ("小王喜欢喝茶。", "小王现在喜欢喝咖啡。"),
    ],
)
def test_a_change_of_state_is_dated(old, new):
    ((now, was),) = folded(old, new)
    assert (now.text, now.changed, was.text, was.until) == (new, True, old, "2026-02-01")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Alice likes hiking.", "Alice likes chess."),
        ("Alice prefers email for invoices.", "Alice now prefers Slack for incidents."),
        ("Alice lives in Leeds.", "Bob lives in Berlin."),
        ("Alice manages Bob.", "Bob manages Alice."),
        ("Port 80 is open.", "Port 443 is open."),
        ("Bob closed ticket 12.", "Bob closed ticket 13."),
        ("Back up before the deploy.", "Back up after the deploy."),
        ("The billing service is slow.", "The billing service is critical."),
        ("Alice has a dog.", "Alice does not have a cat."),
    ],
)
def test_things_that_can_both_be_true_stand_side_by_side(one, other):
    assert [[claim.text for claim in thread] for thread in folded(one, other)] == [[other], [one]]


def test_repeats_are_counted_under_the_first_wording():
    ((only,),) = folded("Alice prefers tea.", "alice really prefers tea", "Alice still likes tea!")
    assert (only.text, only.proof, only.date) == ("Alice prefers tea.", 3, "2026-01-01")


def test_a_change_back():
    ((now, *past),) = folded(
        "Alice prefers tea.", "Alice now prefers coffee.", "Alice likes tea again."
    )
    assert now.date == "2026-03-01" and [claim.until for claim in past] == [
        "2026-03-01",
        "2026-02-01",
    ]
