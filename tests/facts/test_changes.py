import pytest

from pensieve.facts import corrections
from pensieve.formats.statement import Statement
from pensieve.history.histories import fold


def said(*texts, **fields):
    numbered = enumerate(texts, 1)
    return [Statement(text, str(at), f"2026-0{at}-01", **fields) for at, text in numbered]


def folded(*texts):
    return [thread.claims for thread in fold(said(*texts))]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        # It names the old value.
        ("Alice drinks tea.", "Alice switched from tea to coffee."),
        ("Alice drinks tea.", "Alice now drinks coffee instead of tea."),
        ("Alice lives in Leeds.", "Alice has moved from Leeds to Berlin."),
        ("We use MySQL.", "We migrated from MySQL to Postgres."),
        ("The API listens on port 8140.", "The API moved from port 8140 to 8265."),
        ("Harborline is on the Team plan.", "Harborline upgraded from Team to Enterprise."),
        ("小王住在上海。", "小王从上海搬到了北京。"),
        # It denies the same words.
        ("Alice eats meat.", "Alice no longer eats meat."),
        ("Alice eats meat.", "Alice doesn't eat meat."),
        ("小王吃肉。", "小王不再吃肉了。"),
    ],
)
def test_a_statement_may_say_that_it_replaces_another(old, new):
    ((now, was),) = folded(old, new)
    assert (now.text, now.changed) == (new, True)
    assert (was.text, was.until) == (old, "2026-02-01")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        # Only the value differs, and a reader must say whether both hold.
        ("Dana's allergy is Penicillin.", "Dana's allergy is Latex."),
        ("Dana takes insulin at 8:00.", "Dana takes insulin at 20:00."),
        ("Alice lives in Leeds.", "Alice lives in New York."),
        ("Alice prefers email for updates.", "Alice prefers Slack for updates."),
        ("The API timeout is 30 seconds.", "The API timeout is 60 seconds."),
        ("小王住在上海。", "小王住在北京。"),
        # "Now" does not say what has ended, if anything has.
        ("Alice prefers tea.", "Alice now prefers coffee."),
        ("The limit is 256 KB.", "The limit is now 1 MB."),
        ("Lee works at Acme.", "Lee now works at night."),
        ("小王住在上海。", "小王现在住在北京。"),
        ("Dana speaks French.", "Dana now speaks Spanish."),
        # Several values can hold at once.
        ("Alice likes hiking.", "Alice likes chess."),
        ("The script works for Postgres.", "The script works for Redis."),
        ("The billing service is slow.", "The billing service is critical."),
        ("One of the maintainers is Dana.", "One of the maintainers is Lee."),
        ("The gym is closed Monday.", "The gym is closed Friday."),
        ("Dana has 2 cats.", "Dana has 3 dogs."),
        # It announces a change, but not of this.
        ("Dana lives in Denver.", "Dana moved to the Enterprise plan."),
        ("Dana uses Vim.", "Dana switched to decaf."),
        ("Dana likes Paris.", "Dana moved from Paris to Rome."),
        ("Dana uses Vim.", "Dana uses Emacs instead of Vim for mail."),
        ("Dana drinks tea.", "Dana might switch to coffee instead of tea."),
        ("Alice prefers email for invoices.", "Alice now prefers Slack for incidents."),
        # It is about someone or something else.
        ("Alice lives in Leeds.", "Bob lives in Berlin."),
        ("Dana drinks tea.", "Dana's son switched from tea to coffee."),
        ("Port 80 is open.", "Port 443 is open."),
        ("The ticket 4411 needs review.", "The ticket 4412 needs review."),
        ("The shop sells 2 kg bags.", "The shop sells 5 kg bags."),
        ("The plan for 5 users costs $10.", "The plan for 50 users costs $10."),
        ("会议室3可以容纳十人。", "会议室4可以容纳十人。"),
        # It denies something else.
        ("Alice has a dog.", "Alice does not have a cat."),
        ("Bob manages Alice.", "Alice does not manage Bob."),
        ("Deploy before noon.", "Do not deploy after noon."),
        # It states no present state.
        ("Bob closed ticket 12.", "Bob closed ticket 13."),
        ("Is Dana in Oslo?", "Is Dana not in Oslo?"),
    ],
)
def test_things_that_can_both_be_true_stand_side_by_side(one, other):
    assert [[claim.text for claim in claims] for claims in folded(one, other)] == [[other], [one]]


def test_repeats_are_counted_under_the_first_wording():
    ((only,),) = folded("Alice likes tea.", "alice really likes tea", "Alice still likes tea!")
    assert (only.text, only.proof, only.date) == ("Alice likes tea.", 3, "2026-01-01")


def test_a_value_that_comes_back_ends_nothing_by_itself():
    again, cola = folded("Al drinks tea.", "Al switched from tea to cola.", "Al drinks tea.")
    assert [(claim.text, claim.date) for claim in again] == [("Al drinks tea.", "2026-03-01")]
    assert [claim.until for claim in cola] == ["", "2026-02-01"]


def test_a_change_that_could_mean_either_ends_neither():
    threads = folded("Al drinks tea.", "Al sells tea.", "Al switched from tea to cola.")
    assert list(map(len, threads)) == [1, 1, 1]


def test_what_happened_is_neither_ended_nor_merged():
    events = said("The job takes 5 minutes.", "The job no longer takes 5 minutes.", event=True)
    assert len(fold(events)) == 2
    assert len(fold(said("The job fails.", "The job fails.", event=True))) == 2
    assert len(fold(said("Dana sprained her ankle.", "Dana sprained her ankle."))) == 2


def test_the_caller_may_say_what_is_replaced():
    old, new = said("Lee is on billing.", "Search has a new member.")
    (thread,) = fold([new._replace(replaces=(old.source,)), old])
    assert [claim.until for claim in thread.claims] == ["", "2026-02-01"]


def test_only_amounts_are_quantities():
    text = "Since 2024 port 80 of v2 takes 256 KB for $5."
    assert corrections.amounts(text) == {"256 kb", "$5"}
