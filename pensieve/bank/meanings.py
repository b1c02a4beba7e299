"""The one table of what each doubt means: its name, its effect, its remedy and its wording.

`deps/` raises the doubts. The table is here because the settings and a hit's label read it too.
"""

from collections.abc import Iterable

from pensieve.record import Record

# What an anchor can find.
HOLDS, MOVED, CHANGED, GONE, RETIRED = "holds", "moved", "changed", "gone", "retired"
UNCHECKED = "unchecked"  # Its target cannot be read.
ABSENT = "absent"  # This checkout has left its target out.
DAMAGED = "damaged"  # Its target can be read, but its own record cannot.
UNSURE = "unsure"  # It may have changed.
REPLACED, FORGOTTEN = "replaced", "forgotten"

# What a doubt does to the anchor's owner.
WITHHOLDS = "withholds"  # No view has it, so it is neither served nor counted.
OUTDATES = "outdates"  # A note is marked, a route is not served, a mark lapses, a model is stale.
FAILS = "fails"  # The owner still passes as current, but `check` fails.
WARNS = "warns"  # It is shown with the owner, which is still used.
INFORMS = "informs"  # Only `check` mentions it.

# What settles a doubt. `deps/remedies.py` turns these into commands.
CONFIRM = "confirm"  # A reader may say that the owner still holds, or else rewrites it.
REWRITE = "rewrite"
OVERWRITE = "overwrite"  # The model is written again, once a person has saved their words.
SETTLE_NOTE = "settle the note"  # The doubt comes from a note beneath it, and goes with that one's.
JUDGE = "judge"  # A reader compares the facts.
CONSOLIDATE, SWEEP, FOLLOW = "consolidate", "sweep", "follow"
NOTHING = "nothing"

# The names that code tests for.
STALE_NOTE, NEW_EVIDENCE, SOURCE_CHANGED = "stale_note", "new_evidence", "source_changed"
REWORDED, OVERTAKEN, UNCONFIRMED = "reworded", "overtaken", "unconfirmed"
NOT_CHECKED = "not_checked"


class Wording(Record):
    """How each surface speaks of a doubt. The defaults fit any kind of anchor."""

    label: str = "In doubt"  # On a passage, a title or a card.
    heading: str = "Doubt"  # On a line that gives its message.
    topic: str = "in doubt"  # After a note's id in `review`.
    cause: str = "what {owner} rests on has changed"  # Why a route is not learned, or not served.
    warning: str = "This may no longer be true."  # Above an answer.
    outcome: str = "Partial: check this before you rely on it."  # Below it.
    advice: str = "Check the marked passages. `{command}` settles them."
    of_some: str = "What {notes} rested on has changed."
    tally: tuple[str, str] = ("note is in doubt", "notes are in doubt")
    mending: str = "Correct it with `{command}`."  # If it cannot be confirmed.


class Meaning(Record):
    name: str  # As results give it: the kind of a finding or a reason, or the state of a route.
    effect: str
    remedy: str
    wording: Wording = Wording()
    hint: str = ""  # What `check` says once, however many such doubts fail it.
    step: str = ""  # What it says after each of them.


_CODE = Wording(
    label="Code changed",
    heading="Code drift",
    topic="its code changed",
    cause="the code that {owner} cites has changed",
    warning="The code has changed since this was written, so it may no longer be true.",
    outcome="Partial (code changed): check this against the code before you rely on it.",
    advice="Check the marked passages against the code. `{command}` settles them.",
    of_some="The code cited in {notes} has changed.",
    tally=("note cites code that has changed", "notes cite code that has changed"),
    mending="Correct the citation with `{command}`, "
    "or end its line with {waiver} if it is meant as it stands.",
)
_REVIEW = "`{command}` shows each change, and how to settle it."
_RUN = "Run `{command}`."
FOLLOWS = "`{command}` rewrites the citation."
_KEEP = "Move it into a keep block, or run `{command}`."
_WAIVE = "if a line is right as it stands, end it with {waiver}"
_UNJUDGED = Wording(
    cause="no reader has judged the facts that came after {owner}",
    advice="Later facts may have changed this, and no reader has judged them: `{command}`",
)
_DIFFER = Wording(advice="{target} is newer than {owner}, and they differ. Check which holds.")
_MAY = Wording(advice="{target} is newer than {owner}, and they may differ. Check which holds.")
_ENDED = Wording(cause="a later note has replaced {owner}")
_UNWRITTEN = Wording(cause="{owner} is a model that is stale, or that no reader has written")
_BETTER = Wording(cause="another note now answers it better")

# By the kind of anchor, and what it found. First those of a note. See deps/citations.py.
_OF_A_NOTE = {
    ("definition", MOVED): Meaning("code_moved", INFORMS, FOLLOW, _CODE, step=FOLLOWS),
    ("definition", CHANGED): Meaning(STALE_NOTE, OUTDATES, CONFIRM, _CODE, _REVIEW),
    ("definition", GONE): Meaning(STALE_NOTE, OUTDATES, REWRITE, _CODE, _REVIEW),
    ("definition", DAMAGED): Meaning(NOT_CHECKED, OUTDATES, CONFIRM, _CODE, step=_RUN),
    ("definition", UNCHECKED): Meaning(NOT_CHECKED, OUTDATES, REWRITE, _CODE),
    ("definition", ABSENT): Meaning(NOT_CHECKED, WARNS, NOTHING, _CODE),
    ("file", GONE): Meaning("code_drift", OUTDATES, REWRITE, _CODE, _WAIVE),
    ("file", UNSURE): Meaning("code_drift", WARNS, REWRITE, _CODE),
    ("commit", CHANGED): Meaning("code_changed", INFORMS, NOTHING, _CODE),
    # Of an observation. See deps/withholding.py.
    ("facts", CHANGED): Meaning("broken_citation", WITHHOLDS, CONSOLIDATE, step=_RUN),
    # Of a model's or an observation's claim. See deps/sources.py.
    ("footnote", CHANGED): Meaning("broken_citation", FAILS, REWRITE),
    # Of a model's claim. See models/anchors.py.
    ("wording", CHANGED): Meaning("broken_citation", FAILS, OVERWRITE, step=_KEEP),
    ("claim", CHANGED): Meaning("broken_citation", OUTDATES, REWRITE),
    # Of a model, a slow note or a route. See deps/forgotten.py.
    ("quote", FORGOTTEN): Meaning("came_back", WITHHOLDS, SWEEP),
}
MEANINGS = _OF_A_NOTE | {
    # Of an answer. See deps/notes.py, deps/ended.py, facts/anchors.py and facts/corrections.py.
    ("note", REPLACED): Meaning("replaced", OUTDATES, NOTHING, _ENDED),
    ("statements", REPLACED): Meaning("replaced", OUTDATES, NOTHING, _ENDED),
    ("sitting", UNSURE): Meaning("facts", WARNS, JUDGE, _UNJUDGED),
    ("agreement", CHANGED): Meaning("differs", OUTDATES, REWRITE, _DIFFER),
    ("agreement", UNSURE): Meaning("differs", WARNS, REWRITE, _MAY),
    # Of a route or a mark. See deps/passages.py, and answer/ask/standing.py.
    ("name", GONE): Meaning("gone", OUTDATES, REWRITE, Wording(cause="{owner} is gone")),
    ("name", RETIRED): Meaning("retired", OUTDATES, REWRITE, Wording(cause="{owner} is retired")),
    ("excerpt", CHANGED): Meaning(
        REWORDED, OUTDATES, REWRITE, Wording(cause="{owner} has changed")
    ),
    ("answer", CHANGED): Meaning(OVERTAKEN, OUTDATES, NOTHING, _BETTER),  # It is learned afresh.
    ("answer", UNSURE): Meaning(UNCONFIRMED, WARNS, CONFIRM),
    ("destination", CHANGED): Meaning("stale", OUTDATES, NOTHING, _UNWRITTEN),
    ("destination", UNSURE): Meaning("unjudged", OUTDATES, JUDGE),
    ("destination", REPLACED): Meaning("past", WARNS, NOTHING),  # `ask` goes on to what holds now.
    # Of a reader's word on a note. See deps/shown.py.
    ("shown", CHANGED): Meaning("unseen", OUTDATES, NOTHING),
    ("shown", GONE): Meaning("unseen", OUTDATES, NOTHING),
    # Of a route or a model. It is worded as the doubt beneath it.
    ("cited code", CHANGED): Meaning("code_changed", OUTDATES, SETTLE_NOTE),
    # Of a model. See deps/sources.py and deps/searches.py.
    ("settings", CHANGED): Meaning("definition_changed", OUTDATES, REWRITE),
    ("source", CHANGED): Meaning(SOURCE_CHANGED, OUTDATES, CONFIRM),
    ("source", GONE): Meaning("source_removed", OUTDATES, REWRITE),
    ("model", CHANGED): Meaning("upstream_stale", OUTDATES, REWRITE),
    ("model", UNSURE): Meaning("upstream_stale", OUTDATES, REWRITE),  # Unchanged, but stale itself.
    ("code quote", CHANGED): Meaning("code_changed", OUTDATES, REWRITE),
    ("search", CHANGED): Meaning(NEW_EVIDENCE, OUTDATES, CONFIRM),
    ("search", UNCHECKED): Meaning(NEW_EVIDENCE, OUTDATES, REWRITE),  # Beyond the reader's scope.
    ("timeline", CHANGED): Meaning(SOURCE_CHANGED, OUTDATES, CONFIRM),  # See facts/anchors.py.
    ("timeline", REPLACED): Meaning(SOURCE_CHANGED, OUTDATES, CONFIRM),
    # Of an observation. See facts/observations.py.
    ("histories", CHANGED): Meaning("rejudged", OUTDATES, CONSOLIDATE),
    ("histories", UNSURE): Meaning("guessed", WARNS, CONSOLIDATE),  # By an earlier release's rules.
}
# The doubts that `check` reports by name, and that a project may switch off.
IGNORABLE = sorted({meaning.name for meaning in _OF_A_NOTE.values()} - {NOT_CHECKED})


class Worded(str):
    """A text that tells of a doubt, such as its message or its owner's id.

    Public results hold plain texts. This kind brings its wording along, for whatever prints it.
    """

    wording = Wording()

    @classmethod
    def of(cls, text: str, wording: Wording) -> "Worded":
        worded = cls(text)
        worded.wording = wording
        return worded


def wording_of(texts: Iterable[str]) -> Wording:
    """Return the wording that these texts share, or else the one that fits any doubt."""
    found = {text.wording for text in texts if isinstance(text, Worded)}
    return found.pop() if len(found) == 1 else Wording()
