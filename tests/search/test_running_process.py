"""A process that keeps the marks of other scopes' files sees each change, as a new one would."""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pensieve.search import index
from tests.support import Project

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports changes at once")


def fact(project, name, tag, text):
    return project.note(f"facts/{name}", text, type="world", tags=[tag], at="2026-01-01")


def said(pensieve):
    return sorted(one.text for one in pensieve.facts().facts)


def settle(pensieve):
    """Let the files age past the clock's tick, so that their marks are trusted and kept."""
    time.sleep(0.03)
    pensieve.facts()
    pensieve.facts()


def spy_on_stat(monkeypatch):
    """Return a list that gains each path that is looked at from now on."""
    looked_at = []
    for name, look in (("stat", os.stat), ("lstat", os.lstat)):
        monkeypatch.setattr(
            os, name, lambda path, look=look, **given: looked_at.append(path) or look(path, **given)
        )
    return looked_at


@pytest.fixture
def lee(project, monkeypatch):
    """Lee's scope in a bank of many people."""
    monkeypatch.setattr(index, "_FEW_PATHS", 0)
    fact(project, "cat", "lee", "Has a cat.")
    fact(project, "dog", "mia", "Has a dog.")
    for number in range(60):
        fact(project, f"other-{number}", f"user{number % 6}", f"Has a cat and {number} fish.")
    scoped = project.api.scoped(["lee"])
    settle(scoped)
    return scoped


@on_linux
def test_the_files_of_other_scopes_are_not_looked_at(lee, monkeypatch):
    looked_at = spy_on_stat(monkeypatch)
    lee.retain("Has a kite.")
    assert said(lee) == ["Has a cat.", "Has a kite."]
    assert lee.ask("Has Lee a kite?", learn=False).briefing.known
    assert any("facts/cat.md" in str(path) for path in looked_at)
    assert not any("other-" in str(path) for path in looked_at)


def test_a_fact_that_is_edited_retagged_or_deleted_is_seen_at_once(project, lee):
    fact(project, "cat", "lee", "Has a rat.")
    assert said(lee) == ["Has a rat."]
    settle(lee)
    fact(project, "dog", "lee", "Has a dog.")
    assert said(lee) == ["Has a dog.", "Has a rat."]
    settle(lee)
    fact(project, "cat", "mia", "Has a rat.")
    assert said(lee) == ["Has a dog."]
    settle(lee)
    (project.root / "facts/dog.md").unlink()
    assert said(lee) == []


def test_what_git_or_another_process_has_just_written_is_seen(project, lee):
    project.commit()
    project.git("checkout", "-qb", "other")
    fact(project, "dog", "lee", "Has a dog.")
    project.run("retain", "Has a kite.", "--tag", "lee")
    assert said(lee) == ["Has a cat.", "Has a dog.", "Has a kite."]
    project.commit()
    for branch, number in (("main", 1), ("other", 3), ("main", 1)):
        settle(lee)
        project.git("checkout", "-q", branch)
        assert len(said(lee)) == number


def test_a_command_sees_the_end_of_a_fact_that_only_a_running_process_had_indexed(project, lee):
    path = fact(project, "kite", "lee", "Has a kite.")
    settle(lee)
    path.unlink()
    assert "kite" not in project.run("facts", "--tag", "lee").stdout


@pytest.mark.parametrize("folder", ["facts", "."])
def test_a_folder_that_is_swapped_for_another_is_read_anew(project, lee, tmp_path, folder):
    other = Project(tmp_path / "other")
    shutil.copytree(project.root / "facts", other.root / "facts")
    fact(other, "dog", "lee", "Has a dog.")
    (project.root / folder).rename(tmp_path / "old")
    (other.root / folder).rename(project.root / folder)
    assert said(lee) == ["Has a cat.", "Has a dog."]
    settle(lee)
    fact(project, "other-1", "lee", "Has a kite.")
    assert "Has a kite." in said(lee)


def test_a_write_that_the_kernel_does_not_report_is_never_served_stale(project, lee, tmp_path):
    for name in ("cat", "dog"):
        os.link(project.root / f"facts/{name}.md", tmp_path / name)
    settle(lee)
    (tmp_path / "cat").write_text(project.read("facts/cat.md").replace("cat", "rat"))
    assert said(lee) == ["Has a rat."]
    (tmp_path / "dog").write_text(project.read("facts/dog.md").replace("mia", "lee"))
    project.api.status()
    assert said(lee) == ["Has a dog.", "Has a rat."]


@on_linux
def test_a_change_is_seen_after_the_kernel_has_dropped_events(project, lee):
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    if most > 100_000:
        pytest.skip("the queue is too long to fill")
    for number in range(most + 10):
        os.utime(project.root / f"facts/other-{number % 2}.md")
    fact(project, "dog", "lee", "Has a dog.")
    assert said(lee) == ["Has a cat.", "Has a dog."]


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_take_its_parents_events(project, lee, tmp_path):
    shutil.copytree(project.root / ".state", tmp_path / "before")
    fact(project, "dog", "lee", "Has a dog.")
    if not (child := os.fork()):
        try:
            os._exit(len(said(lee)))
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
    # Undo the child's indexing, so that only the event can tell the parent.
    shutil.copytree(tmp_path / "before", project.root / ".state", dirs_exist_ok=True)
    assert said(lee) == ["Has a cat.", "Has a dog."]


@on_linux
def test_every_file_is_checked_where_the_kernel_cannot_report(project, lee, monkeypatch, tmp_path):
    monkeypatch.setattr("pensieve.search.inotify._LOCAL", ())
    os.link(project.root / "facts/dog.md", tmp_path / "dog")
    settle(lee)
    (tmp_path / "dog").write_text(project.read("facts/dog.md").replace("mia", "lee"))
    assert said(lee) == ["Has a cat.", "Has a dog."]


@on_linux
def test_many_banks_and_clients_share_one_descriptor_and_are_all_spared(lee, tmp_path, monkeypatch):
    banks = [Project(tmp_path / f"bank-{number}") for number in range(12)]
    before = len(os.listdir("/proc/self/fd"))
    for bank in banks:
        fact(bank, "cat", "lee", "Has a cat.")
        fact(bank, "dog", "mia", "Has a dog.")
        settle(bank.api.scoped(["lee"]))
    assert len(os.listdir("/proc/self/fd")) <= before
    looked_at = spy_on_stat(monkeypatch)
    for bank in banks:
        assert said(bank.api.scoped(["lee"])) == ["Has a cat."]
    assert not any("dog" in str(path) for path in looked_at)
    for bank in banks:
        fact(bank, "dog", "lee", "Has a dog.")
    for bank in banks:
        assert said(bank.api.scoped(["lee"])) == ["Has a cat.", "Has a dog."]


@on_linux
def test_what_changes_while_no_watch_is_to_be_had_is_seen(project, lee, monkeypatch):
    with monkeypatch.context() as at_the_limit:
        at_the_limit.setattr("pensieve.search.inotify.Queue.watch", lambda *_: None)
        fact(project, "dog", "lee", "Has a dog.")
        assert said(lee) == ["Has a cat.", "Has a dog."]
        fact(project, "kite", "lee", "Has a kite.")
    assert said(lee) == ["Has a cat.", "Has a dog.", "Has a kite."]


def test_a_folder_that_goes_and_comes_back_is_read_anew(project, lee, tmp_path):
    (project.root / "facts").rename(tmp_path / "away")
    assert said(lee) == []
    (tmp_path / "away/dog.md").write_text((tmp_path / "away/cat.md").read_text() + "\nIt purrs.\n")
    (tmp_path / "away/cat.md").unlink()
    (tmp_path / "away").rename(project.root / "facts")
    assert said(lee) == ["Has a cat.", "It purrs."]
    shutil.rmtree(project.root / "facts")
    fact(project, "dog", "mia", "Has a dog.")
    settle(lee)
    fact(project, "dog", "lee", "Has a dog.")
    assert said(lee) == ["Has a dog."]


def test_a_stash_and_a_deleted_state_folder_are_seen(project, lee):
    project.commit()
    fact(project, "dog", "lee", "Has a dog.")
    fact(project, "kite", "lee", "Has a kite.")
    settle(lee)
    project.git("stash", "--include-untracked")
    assert said(lee) == ["Has a cat."]
    project.drop_state()
    settle(lee)
    project.git("stash", "pop")
    assert said(lee) == ["Has a cat.", "Has a dog.", "Has a kite."]


@on_linux
def test_a_backup_by_hard_links_costs_one_look(project, lee, tmp_path, monkeypatch):
    shutil.copytree(project.root / "facts", tmp_path / "backup", copy_function=os.link)
    settle(project.api)
    settle(lee)
    looked_at = spy_on_stat(monkeypatch)
    assert said(lee) == ["Has a cat."]
    assert not any("other-" in str(path) for path in looked_at)


def test_after_any_changes_the_scope_has_the_facts_that_the_files_have(project, lee):
    chance, wanted = random.Random(0), {"cat": "Has a cat."}
    for step in range(120):
        name = chance.choice(["cat", "dog", "other-1", "new", "newer", "deep/er"])
        path, text = project.root / f"facts/{name}.md", f"Owns item {step}."
        wanted.pop(name, None)
        if chance.random() < 0.3:
            path.unlink(missing_ok=True)
        elif chance.random() < 0.5:
            fact(project, name, "mia", text)
        else:
            fact(project, name, "lee", text)
            wanted[name] = text
        if chance.random() < 0.2:
            settle(chance.choice([lee, project.api.scoped(["mia"]), project.api]))
        if chance.random() < 0.6:
            assert said(lee) == sorted(wanted.values())


def test_threads_lose_nothing_and_cross_nothing(project, lee):
    api = project.api

    def converse(number):
        scoped = api.scoped([f"guest{number}"])
        texts = [f"Guest {number} holds voucher {number}{turn}." for turn in range(3)]
        for turn, text in enumerate(texts, 1):
            scoped.retain(text)
            assert said(scoped) == texts[:turn]
            known = scoped.ask("Which voucher?", learn=False).briefing.known
            assert {line.text[:7] for line in known} == {f"Guest {number}"}

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(converse, range(8)))


@pytest.mark.parametrize("share", [0, 1], ids=["the bank's table", "its own table"])
def test_other_peoples_facts_do_not_change_an_answer(project, lee, tmp_path, monkeypatch, share):
    monkeypatch.setattr("pensieve.search.moment._SMALL_SHARE", share)
    alone = Project(tmp_path / "alone")
    for bank in (project, alone):
        fact(bank, "cat", "lee", "Has a cat.")
        fact(bank, "fish", "lee", "Feeds the fish daily.")
    there = alone.api.scoped(["lee"])
    for query in ("cat", "fish", "Does the cat eat fish?"):
        assert lee.recall(query) == there.recall(query) != []


def test_a_single_command_loads_nothing_for_a_running_process(project, lee):
    program = (
        "import sys; from pensieve.search import index; index._FEW_PATHS = 0\n"
        "import atexit, runpy; atexit.register(lambda: print(*sys.modules))\n"
        "sys.argv = ['pensieve', 'ask', 'cat', '--tag', 'lee']\n"
        "runpy.run_module('pensieve', run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=project.path, capture_output=True, text=True
    )
    assert "Has a cat." in done.stdout
    assert "pensieve.search.index" in done.stdout
    assert not {"pensieve.search.kept_marks", "pensieve.api.turns"} & set(done.stdout.split())
