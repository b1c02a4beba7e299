"""At the end of a turn: noticing, without an LLM, that it learned something worth a note."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pensieve.answer.ask import system1
from pensieve.answer.ask.answer import Inquiry
from pensieve.answer.reminders.conversation import Conversation
from pensieve.bank import templates
from pensieve.bank.folder import Bank
from pensieve.bank.gate import is_inside
from pensieve.notes import transcript
from pensieve.notes.transcript import USER, Call, Step, Utterance
from pensieve.search.ranking import confidence
from pensieve.search.view import View
from pensieve.text.sentences import shorten

_REPEATED_FAILURES = 2
_REAL_EXPLORATION = 3  # Reads and searches.

_READING_TOOLS = ("Read", "Grep", "Glob", "WebFetch", "WebSearch")
_DELEGATING_TOOLS = ("Agent", "Task")
_READING_PROGRAMS = "cat fd find grep head less ls rg sed tail tree wc which".split()
_PREPARING_PROGRAMS = "cd echo export set sleep source .".split()
_PENSIEVE = r"\bpensieve(?: +--dir[ =]\S+)? +"
_NOT_RUN = r"(?i)(?!Exit code).*(?:permission|approval|want to proceed|\bhook\b)"
_BYTES_READ = 16 * 1024 * 1024  # From the end, so that a long conversation keeps the deadline.


def nudge(
    bank: Bank, path: Path, conversation: Conversation, is_unknown: Callable[[str], bool]
) -> str:
    """Return a request to write down the transcript's latest lesson, or "". It is made once."""
    if not bank.config.capture_nudge:
        return ""
    steps = transcript.read(path, last_bytes=_BYTES_READ)
    sign = unrecorded(steps, bank.root, is_unknown)
    if sign is None or not conversation.claim_nudge():
        return ""
    return templates.render("claude/nudge.txt", sign=sign).strip()


def is_unknown(view: View, text: str) -> bool:
    """Whether no route, model or passage is relevant to a question, going by words alone."""
    inquiry = Inquiry(view, view.question(text))
    if system1.first_look(inquiry).answer:
        return False
    return not confidence.has_a_relevant(inquiry.ranker.question, inquiry.ranker.by_words())


def unrecorded(steps: Sequence[Step], bank: Path, is_unknown: Callable[[str], bool]) -> str | None:
    """Describe a lesson in the latest turn. Return None if there is none or a note was written.

    `is_unknown` says whether the bank has no answer to a question.
    """
    if any(isinstance(step, Call) and _writes_a_note(step, bank) for step in steps):
        return None
    prompts = [at for at, step in enumerate(steps) if _is_prompt(step)]
    turn = prompts[-1] if prompts else 0
    return _mended(steps, turn) or _turned_down(steps, turn) or _explored(steps, turn, is_unknown)


def _is_prompt(step: Step) -> bool:
    return isinstance(step, Utterance) and step.role == USER and not step.is_refusal


def _writes_a_note(call: Call, bank: Path) -> bool:
    if call.failed:
        return False
    if call.tool in ("Write", "Edit", "MultiEdit"):
        return is_inside(str(call.arguments.get("file_path") or "/"), bank)
    records = re.search(_PENSIEVE + r"(?:note +add|retain|route +slow|capture)\b", call.command)
    if records and "--help" not in call.command:
        return True
    return _is_our_tool(call, "retain") or _is_our_tool(call, "add_note")


def _is_our_tool(call: Call, name: str) -> bool:
    return re.fullmatch(rf"mcp__.*pensieve.*__{name}", call.tool) is not None


def _mended(steps: Sequence[Step], turn: int) -> str | None:
    """Describe a command that passed in this turn after repeated failures, or return None."""
    failures: list[list[str]] = []
    for at, step in enumerate(steps):
        if not isinstance(step, Call) or not (words := _essence(step.command)):
            continue
        if _is_reading(step) or (step.failed and re.match(_NOT_RUN, step.output)):
            continue
        if step.failed:
            failures.append(words)
            continue
        others = [failure for failure in failures if not _is_same_command(failure, words)]
        times, failures = len(failures) - len(others), others
        if times >= _REPEATED_FAILURES and at >= turn:
            return f"`{shorten(' '.join(words), 60)}` failed {times} times before it passed"
    return None


def _essence(command: str) -> list[str]:
    """Return a command line's last program and operands, without options, variables or pipes."""
    for part in reversed(re.split(r"&&|;", command.partition("\n")[0])):
        words = re.split(r"\d?>|[|<]", part)[0].split()
        words = [word for word in words if not word.startswith("-") and "=" not in word]
        if words and words[0] not in _PREPARING_PROGRAMS:
            return words
    return []


def _is_same_command(one: list[str], other: list[str]) -> bool:
    """Whether two commands match: `pytest` and `pytest a.py` do, `make a` and `make b` do not."""
    return one[0] == other[0] and (set(one) <= set(other) or set(other) <= set(one))


def _turned_down(steps: Sequence[Step], turn: int) -> str | None:
    """Return a message if the user refused a tool call in this turn and gave a reason, else None."""
    if any(isinstance(step, Utterance) and step.is_refusal for step in steps[turn:]):
        return "the user turned a step down and said why"
    return None


def _explored(steps: Sequence[Step], turn: int, is_unknown: Callable[[str], bool]) -> str | None:
    """Return a message if `ask` had no answer this turn and the agent then explored, else None."""
    was_unknown = False
    looks = 0
    for step in steps[turn:]:
        if not isinstance(step, Call):
            continue
        if question := _question_asked(step):
            was_unknown = was_unknown or is_unknown(question)
        elif was_unknown and step.tool in _DELEGATING_TOOLS:
            looks += _REAL_EXPLORATION
        elif was_unknown and _is_reading(step):
            looks += 1
    if looks < _REAL_EXPLORATION:
        return None
    return "`pensieve ask` did not know something that you then looked into"


def _question_asked(call: Call) -> str:
    """Return the question of an `ask` call, else "". In a shell, it is the longest argument."""
    if _is_our_tool(call, "ask"):
        return str(call.arguments.get("question") or "")
    asking = re.search(_PENSIEVE + r"ask\b(.*)", call.command)
    with suppress(ValueError):  # A quotation mark is not closed.
        return max(shlex.split(asking[1]), key=len) if asking else ""
    return ""


def _is_reading(call: Call) -> bool:
    words = _essence(call.command)
    if words[:2] in (["git", "log"], ["git", "grep"], ["git", "show"], ["git", "blame"]):
        return True
    return call.tool in _READING_TOOLS or (bool(words) and words[0] in _READING_PROGRAMS)
