import os
import signal
import subprocess
import threading
import time

import pytest

from pensieve.bank.folder import Bank
from pensieve.engines.choice import Choice
from pensieve.models import operations, pacing
from tests.fake_api import HANG, Failure, quoting
from tests.support import until

QUERY = "What does Alice prefer?"


@pytest.fixture
def bank(project):
    project.api.retain("Alice prefers tea.", tags=["alice"])
    project.api.models.create(
        "M", QUERY, tags=["alice"], refresh_after_consolidation=True, wait=True, engine="extractive"
    )
    project.api.consolidate(engine="extractive")
    return project


def content(bank):
    return bank.api.models.show("m").content


def test_create_returns_at_once_and_a_detached_worker_fills_it_in(bank, server):
    release = threading.Event()
    server.script = [lambda request: release.wait(60) and quoting(request)]
    created = bank.json("model", "create", "New", "--query", QUERY)
    assert (created["id"], created["state"]) == ("new", "pending")
    release.set()
    until(lambda: bank.api.models.show("new").state == "fresh")
    assert bank.json("ops", "wait", created["operation"]["id"])["operations"][0]["status"] == "done"


def test_a_model_has_one_waiting_operation_which_can_be_cancelled_and_retried(bank):
    with Bank(bank.root).lock("worker"):
        first, second = (bank.api.models.refresh("m", force=True)[0] for _ in range(2))
        assert first.id == second.id
        bank.run("ops", "wait", "--timeout", "0.1", code=3)
        assert bank.json("ops", "cancel", first.id)["status"] == "cancelled"
    assert bank.run("ops", "retry", first.id, "--wait").stderr == "Refreshing m…\n"
    assert bank.api.operations.list()[-1].status == "done"
    bank.run("ops", "cancel", first.id, code=2)


def test_a_cancelled_refresh_writes_nothing(bank, server):
    before = bank.tracked()
    server.script = [
        lambda request: (
            bank.api.operations.cancel(bank.api.operations.list()[-1].id) and quoting(request)
        )
    ]
    assert bank.api.models.refresh("m", force=True, wait=True)[0].status == "cancelled"
    assert bank.tracked() == before


def test_a_killed_worker_leaves_the_old_text_and_its_operation_is_picked_up(bank, server):
    before, server.script = bank.tracked(), [HANG, quoting]
    queued = operations.enqueue(Bank(bank.root), "m", Choice("anthropic", True), force=True)
    worker = bank.start("worker")
    until(lambda: server.requests)
    worker.kill()
    worker.wait()
    assert bank.tracked() == before
    (done,) = bank.api.operations.wait(queued.id)
    assert (done.status, done.attempts) == ("done", 2)
    assert "worker died" in done.message


def test_an_operation_that_keeps_killing_its_worker_is_given_up(bank, server):
    before, opened = bank.tracked(), Bank(bank.root)
    orphan = operations.enqueue(opened, "m", Choice("anthropic", True), force=True)
    operations.move(opened, orphan.id, ("queued",), status="running", attempts=3)
    assert "died 3 times" in bank.run("ops", "wait", orphan.id, code=3).stderr
    assert (server.requests, bank.tracked()) == ([], before)


def test_an_orphan_and_a_later_refresh_of_its_model_call_the_llm_once(bank, server):
    bank.note("new", "Alice prefers window seats.", tags=["alice"])
    opened, choice = Bank(bank.root), Choice("anthropic", True)
    orphan = operations.enqueue(opened, "m", choice)
    operations.move(opened, orphan.id, ("queued",), status="running", attempts=1)
    later = operations.enqueue(opened, "m", choice)
    done = bank.api.operations.wait(orphan.id, later.id)
    assert [operation.status for operation in done] == ["done", "done"]
    assert len(server.requests) == 1


def test_consolidate_refreshes_with_no_watcher(bank):
    bank.api.models.create("Manual", QUERY, tags=["alice"], wait=True)
    bank.api.retain("Alice likes chess.", tags=["alice"])
    assert bank.api.consolidate(refresh=False).operations == []
    bank.run("consolidate")
    until(lambda: "chess" in content(bank))
    bank.api.operations.wait()
    assert bank.api.models.show("manual").state == "stale"


def test_the_minimum_interval_holds_automatic_refreshes_only_even_in_a_clone(bank):
    bank.api.models.update("m", min_refresh_interval_seconds=3600)
    bank.api.retain("Alice likes chess.", tags=["alice"])
    for copy in (bank.clone(), bank):
        assert "minimum interval" in copy.api.sync().skipped[0].reason
        assert "chess" not in content(copy)
    assert bank.api.models.refresh("m", wait=True)[0].status == "done"


def test_automatic_work_backs_off_after_a_failure_which_counts_toward_the_cap(bank, server):
    server.script = [Failure(401)]
    bank.note("new", "Alice prefers window seats.", tags=["alice"])
    bank.run("sync", code=3)
    assert "backing off" in bank.api.sync().skipped[0].reason
    assert len(server.requests) == 1
    assert bank.api.usage().automatic_tokens_today > 100


def test_a_failed_consolidation_backs_off_too(project, server):
    project.api.retain("Alice prefers tea.")
    project.api.retain("Alice prefers coffee these days.")
    server.script = [Failure(401)]
    assert "Consolidation failed" in project.run("sync", code=3).stdout
    assert "backing off" in project.api.sync().skipped[0].reason
    assert len(server.requests) == 1


def test_the_back_off_doubles_up_to_a_limit_and_a_success_ends_it():
    failed, fine = {"at": 0.0, "engine_failed": True}, {"at": 0.0, "engine_failed": False}
    assert [pacing.delay([failed] * count, 0).seconds for count in (1, 2, 3, 99)] == [
        60,
        120,
        240,
        21_600,
    ]
    assert pacing.delay([failed, fine], 0) is None
    assert pacing.delay([failed], 100, interval=500).seconds == 400


def test_the_daily_cap_stops_automatic_calls_only(bank, server):
    bank.write("config.toml", "[llm]\ndaily_token_cap = 10\n")
    bank.note("new", "Alice prefers window seats.", tags=["alice"])
    assert "daily_token_cap" in bank.api.sync().operations[0].message
    assert not server.requests
    assert bank.api.models.refresh("m", wait=True)[0].status == "done"


@pytest.fixture
def watching(bank, tmp_path):
    started = []

    def start(*flags):
        log = tmp_path / "watch.log"
        with log.open("w") as stream:
            started.append(
                bank.start(
                    "watch", "--debounce", "0.5", *flags, stderr=stream, stdout=subprocess.DEVNULL
                )
            )
        until(lambda: "Watching" in log.read_text())
        return started[-1], log

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.parametrize("flags", [(), ("--poll",)])
def test_the_watcher_follows_retains_renames_and_branch_switches(bank, watching, flags):
    bank.commit()
    bank.git("switch", "-qc", "other")
    watching(*flags)
    bank.run("retain", "Alice likes chess.", "--tag", "alice")
    until(lambda: "chess" in content(bank))
    bank.note("deep/er/seat", "Alice prefers window seats.", tags=["alice"])
    until(lambda: "window" in content(bank))
    aside = bank.write("deep/er/.seat.swp", bank.read("deep/er/seat.md").replace("window", "aisle"))
    aside.replace(bank.root / "deep/er/seat.md")
    until(lambda: "aisle" in content(bank))
    bank.api.operations.wait()
    bank.commit()
    bank.git("switch", "-q", "main")
    bank.run("retain", "Alice likes sailing.", "--tag", "alice")
    bank.run("consolidate", "--no-refresh")
    until(lambda: "sailing" in content(bank) and "aisle" not in content(bank))


def test_a_burst_causes_at_most_two_refreshes_and_idling_none(bank, watching):
    _, log = watching("--debounce", "2")
    for number in range(200):
        bank.note(f"facts/f{number}", f"Alice visited city{number}.", tags=["alice"])
    until(lambda: "Consolidated 201" in log.read_text() and "Refreshed" in log.read_text())
    assert bank.api.models.show("m").state == "fresh"
    time.sleep(0.5)
    logged = log.read_text()
    time.sleep(3)
    assert log.read_text() == logged
    assert logged.count("Refreshed") <= 2


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_one_watcher_a_bank_which_catches_up_and_stops_cleanly(bank, watching, stop):
    bank.api.retain("Alice likes chess.", tags=["alice"])
    process, log = watching()
    assert "already watching" in bank.run("watch", code=2).stderr
    until(lambda: "chess" in content(bank))
    process.send_signal(stop)
    assert process.wait(30) == 0
    assert log.read_text().endswith("Stopped\n")
