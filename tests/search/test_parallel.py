import sqlite3
import sys
from contextlib import closing

import pytest

from pensieve.search import parallel, rows, schema, update


@pytest.fixture
def jobs(example):
    example.write("binary.md", b"\0")
    paths = sorted(example.root.rglob("*.md"))
    return [rows.FileJob(p.relative_to(example.root).as_posix(), str(p), None) for p in paths]


def test_other_processes_give_the_same_rows_in_the_same_order(jobs, monkeypatch):
    jobs[3] = jobs[3]._replace(known_digest=rows.of_file(jobs[3]).digest)
    expected = list(map(rows.of_file, jobs))
    monkeypatch.setattr(rows, "of_file", lambda _: pytest.fail("the caller did the work"))
    assert list(parallel.read(jobs, 3)) == expected


@pytest.mark.parametrize(
    "program",
    [
        "raise SystemExit(1)",
        "print('a banner from sitecustomize')",
        f"{parallel._START_UP.replace('; serve()', '')}; import pickle; "
        "from pensieve.search import rows; jobs = pickle.load(sys.stdin.buffer); "
        "sys.stdout.buffer.write(b''.join(pickle.dumps(rows.of_file(j)) for j in jobs[:3])[:-50])",
    ],
    ids=["dies at once", "prints something else", "dies halfway"],
)
def test_what_a_process_fails_to_deliver_is_done_by_the_caller(jobs, monkeypatch, program):
    monkeypatch.setattr(parallel, "_START_UP", program)
    assert list(parallel.read(jobs, 2)) == list(map(rows.of_file, jobs))


def test_with_no_interpreter_to_start(jobs, monkeypatch):
    monkeypatch.setattr(sys, "executable", None)
    assert list(parallel.read(jobs, 2)) == list(map(rows.of_file, jobs))


def test_a_package_in_the_working_folder_is_not_run(jobs, tmp_path, monkeypatch):
    (tmp_path / "pensieve").mkdir()
    (tmp_path / "pensieve/__init__.py").write_text("open('ran', 'w').close()")
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert len(list(parallel.read(jobs, 2))) == len(jobs)
    assert not (tmp_path / "ran").exists()


def test_the_index_is_the_same_however_many_cores_made_it(example, monkeypatch):
    def tables():
        example.drop_state()
        example.api.recall("queue")
        with closing(sqlite3.connect(example.root / ".state/index.sqlite")) as db:
            names = ("notes", "problems", "totals", "passages_data", *schema.OF_A_NOTE)
            return [db.execute(f"SELECT * FROM {name}").fetchall() for name in names]

    alone = tables()
    started = []
    read = parallel.read
    monkeypatch.setattr(parallel, "read", lambda *given: started.append(given[1]) or read(*given))
    monkeypatch.setattr(update, "_BYTES_A_PROCESS", 1)
    monkeypatch.setattr(update, "cores", lambda: 2)
    assert tables() == alone
    assert started == [2]
