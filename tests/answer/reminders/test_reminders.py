import pytest


def texts(reminders):
    return [reminder.text for reminder in reminders]


def test_an_edit_gets_rules_first_and_nothing_from_other_sections(project):
    project.note(
        "a",
        "## Layout\n\n`m.py` bills.\n\n## Pitfalls\n\n- Never refund twice.\n- `m.py` is cached.",
    )
    project.note("decisions/d", "## Context\n\n`m.py` was slow.\n\n## Choice\n\n`m.py` is in C.")
    project.note("maxims/m", "Keep m.py free of floats.")
    wanted = ["Keep m.py free of floats.", "`m.py` is in C.", "`m.py` is cached."]
    assert texts(project.api.reminders.before_edit("m.py")) == wanted
    why = project.api.why("m.py")
    assert texts(why.decisions + why.pitfalls) == wanted


@pytest.mark.parametrize(
    ("written", "edited", "concerns"),
    [
        ("`m.py`", "src/m.py", True),
        ("`src/m.py::run`", "src/m.py", True),
        ("[it](../../src/m.py)", "src/m.py", True),
        ("`src/pay/`", "src/pay/m.py", True),
        ("the Makefile", "Makefile", True),
        ("`src/m.py`", "m.py", False),
        ("`src/m.py`", "lib/m.py", False),
        ("`test_m.py`", "m.py", False),
        ("`Dockerfile.dev`", "Dockerfile", False),
    ],
)
def test_how_a_file_is_named(project, written, edited, concerns):
    project.note("maxims/m", f"Take care with {written}.")
    assert bool(project.api.reminders.before_edit(edited)) == concerns


@pytest.mark.parametrize(
    ("paths", "covered"),
    [
        (["src/**/*.ts"], True),
        ("docs/*, src/api", True),
        (["./src/"], True),
        (["*.{js,ts}"], True),
        (["src/*.ts"], False),
        (["/a.ts"], False),
        (["src/**", "!src/api/"], False),
        ([5, None, ""], False),
        ({"src": 1}, False),
    ],
)
def test_declared_paths(project, paths, covered):
    project.note("maxims/m", "Think twice.", paths=paths)
    assert bool(project.api.reminders.before_edit("src/api/a.ts")) == covered


def test_declared_paths_keep_to_the_scope(project):
    project.note("maxims/m", "Think twice.", paths=["*.sql"], tags=["a"])
    assert texts(project.api.reminders.before_edit("db/x.sql")) == ["Think twice."]
    assert project.api.scoped(["b"]).reminders.before_edit("db/x.sql") == []


@pytest.mark.parametrize(
    ("noted", "printed", "is_known"),
    [
        ("a.c:12:3: error: frob is gone", "lib/a.c:98:1: error: frob is gone", True),
        ("Error: bad frob at 0x7f00aa", "Error: bad frob at 0xdead01", True),
        ("Error: cannot lock /tmp/a-xk/b", "Error: cannot lock /var/folders/zz/T/q", True),
        ("Error: frob <name> is missing", "Error: frob seven is missing", True),
        ("错误：找不到配置文件", "12:01 错误：找不到配置文件", True),
        ("Error: No module named 'frob'", "Error: No module named 'yaml'", False),
        ("Error: upload got status 401", "Error: upload got status 403", False),
        ("error[E0502]: cannot borrow", "error[E0499]: cannot borrow", False),
        ("KeyError", "KeyError: 'frob'", False),
        ("npm run build", "Error: npm run build exited", False),
    ],
)
def test_when_an_error_is_the_same(project, noted, printed, is_known):
    project.note("n", f"# Trouble\n\nIt stops with `{noted}`.\n\n## Fix\n\nOil it.")
    found = texts(project.api.reminders.on_failure(f"Exit code 1\n{printed}"))
    assert ("Oil it." in found) == is_known


def test_an_error_gets_its_own_fix_and_not_the_next(project):
    section = "## {0}\n\n### Symptom\n\n`Error: the {0} is stuck`\n\n### Fix\n\nFree the {0}.\n\n"
    project.note("n", section.format("valve") + section.format("piston"))
    found = project.api.reminders.on_failure("Error: the valve is stuck")
    assert texts(found)[1:] == ["Free the valve."]


@pytest.mark.parametrize(
    ("prompt", "note"),
    [
        ("{paste}TimeoutError: QueuePool limit reached", "knowledge/connection-pool"),
        ("{paste}How do I run the tests locally?", "knowledge/local-tests"),
        ("{paste}How do I run the tests locally?\n{paste}", "knowledge/local-tests"),
        ("see:\n1. relay/log.py", "maxims/no-payloads-in-logs"),
        ("make next_attempt lazier", "decisions/retry-schedule"),
        ("tidy @relay/log.py.", "maxims/no-payloads-in-logs"),
    ],
)
def test_a_prompt_is_read_for_what_it_names(example, prompt, note):
    paste = '  File "/srv/app/main.py", line 7, in run\n' * 2_000
    assert example.api.reminders.on_prompt(prompt.format(paste=paste))[0].id == note


def test_an_order_that_only_shares_words_with_a_page_gets_nothing(project):
    project.note("ci", "# Jobs\n\nThis job fails if the format of the code is off.")
    assert project.api.reminders.on_prompt("format the code") == []


@pytest.mark.parametrize(
    ("rule", "is_about_the_folder"),
    [
        ("Never edit `vendor/` by hand.", True),
        ("不要修改vendor/目录下的文件。", True),
        ("Never edit `vendor/库/a.py` by hand.", False),
        ("Never edit `vendor/élan.py` by hand.", False),
        ("Never edit `vendor/élan.py`, or anything else in `vendor/`.", True),
    ],
)
def test_a_folders_name_does_not_count_where_it_starts_a_cited_path(
    project, rule, is_about_the_folder
):
    for path in ("vendor/库/a.py", "vendor/élan.py", "vendor/other.py"):
        project.code(path, "x = 1\n")
    project.write("maxims/rule.md", f"# A rule\n\n{rule}\n")
    assert bool(project.api.reminders.before_edit("vendor/other.py")) == is_about_the_folder


def test_two_errors_are_not_alike_for_having_a_traceback(project):
    start = "Traceback (most recent call last):"
    project.note("n", f"It stops with:\n\n```\n{start}\nOSError: the valve is stuck\n```")
    on_failure = project.api.reminders.on_failure
    assert on_failure(f'{start}\n  File "<string>", line 1, in <module>\nKeyError: 3') == []
    assert [one.id for one in on_failure(f"{start}\nOSError: the valve is stuck")] == ["n"]
