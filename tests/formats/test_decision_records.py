import pytest

from pensieve.formats.parse import parse
from tests.support import ids


def record(opening, path="adr/0001-queue.md"):
    return parse(path, f"{opening}\n\n## Decision\n\nUse one queue.\n").note


@pytest.mark.parametrize(
    "opening",
    [
        "# 1. Queue\n\n## Status\n\nSuperceded by [2. Log](0002-log.md)",
        "# Queue\n\n## Status\n\nAccepted\n\nSuperseded by [2. Log](0002-log.md)",
        "# Queue\n\n## Status\n\n~~Accepted~~ Rejected",
        "# Queue\n\n## Status: Withdrawn",
        "# Queue\n\n**Date:** 2022-05-10\n**Status:** Superseded",
        "# Queue\n\n- Deciders: ops\n- Status: accepted, superseded by ADR-0002",
        "# Queue\n\n| | |\n|---|---|\n| Status | Rejected |",
        "# Queue\n\n| Date | Status |\n|---|---|\n| 2022-05-10 | Deprecated |",
        "# Queue\n\n> Superseded by [[0002-log]]",
        "# [Rejected] Queue",
        "---\nstatus: rejected\n---",
        "---\nstatus:\n  - superseded\n---",
        "---\nsuperseded_by: 0002-log\n---",
        "# 队列\n\n## 状态\n\n已废弃",
        "# 队列\n\n- **状态**：被 ADR-0002 取代",
        "# 队列（已否决）",
    ],
)
def test_retired(opening):
    assert record(opening).retired


@pytest.mark.parametrize(
    ("opening", "label"),
    [
        ("## Status\n\nProposed", "Proposed"),
        ("# Queue\n\n状态：提议中", "Proposed"),
        ("---\nstatus: draft\n---", "Draft"),
        ("+++\ndraft = true\n+++", "Draft"),
        ("## Status\n\nProposed 2022-05-01\n\nAccepted 2022-05-10", ""),
        ("## Status\n\nPartly superseded", ""),
        ("## Status\n\nAccepted\n\nSupersedes [0. Cron](0000-cron.md)", ""),
        ("## Status\n\n- [x] Accepted\n- [ ] Rejected", ""),
        ("- Status: [proposed | rejected | superseded by [x](x.md)]", ""),
        ("## Options\n\n### Cron\n\nStatus: rejected", ""),
        ("---\nstatus: active\nsuperseded_by: 0002-log\n---", ""),
    ],
)
def test_current(opening, label):
    note = record(opening)
    assert (note.retired, note.label) == (False, label)


def test_a_manual_may_speak_of_statuses():
    text = "# Payments\n\n## Status\n\n- Rejected: the bank said no.\n- Pending: no word yet.\n"
    note = parse("docs/payments.md", text).note
    assert (note.retired, note.label) == (False, "")


@pytest.mark.parametrize(
    ("status", "retires"),
    [
        ("Accepted\n\nSupercedes [1. Queue](0001-queue.md)", True),
        ("Accepted. Supersedes ADR 1.", True),
        ("已接受，取代 ADR-0001", True),
        ("Proposed\n\nSupersedes [1. Queue](0001-queue.md)", False),
        ("Rejected\n\nSupersedes ADR-1", False),
        ("Accepted\n\nSupersedes ADR-1 in part", False),
        ("Accepted\n\nAmends [1. Queue](0001-queue.md)", False),
    ],
)
def test_only_the_successor_says_so(project, status, retires):
    for folder in ("adr", "web/adr"):
        project.note(f"{folder}/0001-queue", "## Decision\n\nUse one queue.")
    project.note("adr/0002-log", f"## Status\n\n{status}\n\n## Decision\n\nUse a log.")
    listed = ids(project.api.notes.list())
    assert ("adr/0001-queue" not in listed) == retires
    assert "web/adr/0001-queue" in listed
