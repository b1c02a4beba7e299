"""The server follows the client's roots from one checkout of the repository to another."""

import asyncio
import os

import pytest

from tests.support import COMMAND, Project, as_text

mcp = pytest.importorskip("mcp")
NOTE = {"type": "knowledge", "title": "Timeout", "body": "It waits 30 s: `net.py::TIMEOUT`."}
ADDED = "short-term/knowledge/timeout/content.md"


@pytest.fixture
def checkouts(project):
    project.code("net.py", "TIMEOUT = 10\n")
    project.note("retries", "# Retries\n\nA request is tried three times.")
    project.commit()
    project.git("worktree", "add", "-b", "feature", "../work tree")
    worktree = Project(project.path.with_name("work tree"))
    worktree.code("net.py", "TIMEOUT = 30\n")
    return project, worktree


def called(project, *steps, mode="auto", flags=()):
    """The result of each step, which is the client's roots, a tool and its arguments."""
    folders = []

    async def list_roots(_):
        return mcp.types.ListRootsResult(roots=[{"uri": folder.as_uri()} for folder in folders])

    async def run():
        server = mcp.StdioServerParameters(
            command=COMMAND[0],
            args=[*COMMAND[1:], "mcp", *flags],
            cwd=project.path,
            env=dict(os.environ),
        )
        results = []
        async with mcp.Client(server, list_roots_callback=list_roots, mode=mode) as client:
            for folders[:], name, arguments in steps:
                results.append(await client.call_tool(name, arguments))
        assert not any(result.is_error for result in results), results
        return [result.structured_content or result.content[0].text for result in results]

    return asyncio.run(run())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_note_is_written_and_pinned_where_the_roots_have_moved(checkouts, mode):
    main, worktree = checkouts
    _, added, why, back = called(
        main,
        ([main.path], "list_notes", {}),
        ([worktree.path], "add_note", NOTE),
        ([worktree.path], "why", {"path": "net.py"}),
        ([main.path], "list_notes", {}),
        mode=mode,
    )
    assert added["pinned"]
    assert (ADDED in worktree.tracked(), ADDED in main.tracked()) == (True, False)
    assert worktree.api.check().passed
    assert ("Timeout" in as_text(why), "Timeout" in as_text(back)) == (True, False)


def test_the_servers_scope_goes_along(checkouts):
    main, worktree = checkouts
    called(main, ([worktree.path], "add_note", NOTE), flags=["--tag", "team:net"])
    assert worktree.api.notes.show("timeout").tags == ["team:net"]


def test_a_root_in_another_repository_is_passed_over(checkouts, tmp_path):
    main, worktree = checkouts
    other = Project(tmp_path / "other")
    other.commit()
    fact = {"text": "The office is in Leeds."}
    called(main, ([other.path, worktree.root], "add_note", NOTE), ([other.path], "retain", fact))
    assert ADDED in worktree.tracked()
    assert (len(main.api.recall("Leeds")), other.tracked()) == (1, {})


def test_a_worktree_without_the_bank_gets_a_warning(checkouts):
    main, worktree = checkouts
    worktree.git("rm", "-rq", ".pensieve")
    (added,) = called(main, ([worktree.path], "add_note", NOTE))
    assert "has no bank" in added["warnings"][0]
    assert ADDED in main.tracked()
