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
        "## Status\n\nProposed → Accepted → Superseded",
        "## Status\n\nProposed 2021-01-04, accepted 2021-02-01, deprecated 2023-05-02",
        "## Status\n\nDeprecated\n\nOne of: proposed, accepted, deprecated",
        "## Status\n\n- [ ] Proposed\n- [ ] Accepted\n- [x] Rejected",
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


@pytest.mark.parametrize(
    "status",
    [
        "Proposed, Accepted, Deprecated, Superseded",
        "What is the status, such as proposed, accepted, rejected, deprecated, superseded, etc.?",
        "Deprecated or Accepted",
        "Rejected/Accepted",
        "[Superseded|Proposed|Accepted]",
        "- Proposed\n- Accepted\n- Rejected",
        "- **Proposed**: under discussion\n- **Accepted**: agreed\n- **Superseded**: replaced",
        "Proposed, Accepted, Rejected, Superseded by [ADR-0005](0005-example.md)",
        "提议、已接受、已废弃",
    ],
)
def test_a_list_of_choices_is_no_status(status):
    for path in ("adr/template.md", "adr/0001-queue.md"):
        note = record(f"# Title\n\n## Status\n\n{status}", path)
        assert (note.retired, note.label) == (False, "")


def test_a_template_is_no_evidence_but_a_record_with_its_status_left_open_is():
    text = "# Queue\n\nStatus: proposed, accepted, rejected\n\n## Decision\n\nUse one queue.\n"
    for name, role in (("0000-template", "aside"), ("0001-queue", "decision")):
        assert parse(f"adr/{name}.md", text).content.passages[-1].role == role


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
