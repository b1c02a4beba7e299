"""The audience check stands before every diff."""

import pytest

from tests.support import as_text

PEM = 'KEY = """\n-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nAAAA\nBBBB\n{}\nCCCC\n-----END RSA PRIVATE KEY-----"""\n'


def page(project, output="page.html"):
    project.run("view", "--output", output)
    return (project.path / output).read_text()


@pytest.mark.parametrize(
    ("citation", "text"),
    [
        ("a.py::KEY", PEM),
        ("a.py::PASSWORD", 'PASSWORD = (\n    "{}"\n)\n'),
        ("Dockerfile::DB_PASSWORD", "FROM a\nENV DB_PASSWORD {}\n"),
        ("a.sql::app", "CREATE USER app WITH PASSWORD '{}';\n"),
        ("a.sh::dump", "dump() {{\n  mysqldump -uroot -p{} shop\n}}\n"),
        ("a.yml::db", "db:\n  password:\n    {}\n"),
        ("a.yml::env[0].value", "env:\n  - name: DB_PASSWORD\n    value: {}\n"),
    ],
)
@pytest.mark.parametrize("shallow", [False, True])
def test_a_diff_with_a_credential_is_withheld_whole(project, citation, text, shallow):
    path = citation.partition("::")[0]
    project.code(path, text.format("Hunter2024aa"))
    note = project.api.notes.add("knowledge", "Login", f"The login is kept in `{citation}`.")
    project.commit()
    project.code(path, text.format("Hunter2025bb"))
    project = project.clone("--depth=1") if shallow else project
    asked = project.api.ask("Where is the login kept?")
    for shown in (as_text(asked), page(project), as_text(project.api.review())):
        assert "withheld, since" in shown
        assert "Hunter202" not in shown
    assert "Hunter202" not in as_text(project.api.confirm(note.id))


@pytest.mark.parametrize("output", ["page.html", "../page.html"])
def test_a_page_holds_no_text_of_an_untracked_file(project, output):
    project.commit()
    project.code("local.py", "HOST = 'one'\n")
    project.api.notes.add("knowledge", "Host", "It is set in `local.py::HOST`.")
    project.code("local.py", "HOST = 'skunkworks'\n")
    assert "skunkworks" not in page(project, output)
    assert "skunkworks" in as_text(project.api.review())
    project.git("add", "local.py")
    assert "skunkworks" in page(project, output)


@pytest.mark.parametrize(
    "line", ["The password: {}", "**Password:** `{}`", "```\nDB_PASS={}\n```", "# The token is {}"]
)
def test_a_page_holds_no_credential_of_a_note(project, line):
    secret = line.format("Zx81kqPw7hhT2")
    project.note("knowledge/login", f"{secret}\n\nAsk Zembla. See [[facts/login]].")
    project.note("facts/login", secret, type="world", aliases=["password: Zx81kqPw7hhT2"])
    shown = page(project)
    assert "zx81kq" not in shown.lower()
    assert "Ask Zembla." in shown


def test_only_a_page_that_git_ignores_holds_an_ignored_note(project):
    project.code(".gitignore", "private.md\nmine.html\n")
    project.commit()
    project.note("knowledge/private", "We may move to Zembla.")
    assert "Zembla" not in page(project, "../page.html")
    assert "Zembla" in page(project, "mine.html")
