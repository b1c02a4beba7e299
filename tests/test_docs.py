import doctest
import os
import re
import shutil
import subprocess

import pytest
import typer

from pensieve.bank.config import _RULES
from pensieve.cli import typer_app
from pensieve.models.definition import ModelDefinition
from tests import cli_reference
from tests.support import REPO, UPDATE

PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{p.name}" for p in REPO.glob("docs/*.md"))]
needs_a_posix_shell = pytest.mark.skipif(os.name == "nt", reason="the examples use a POSIX shell")


def read(page):
    return (REPO / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", read(page))


def steps(transcript):
    """Each command of a shell transcript, with the output that follows it."""
    return re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", transcript)


def shell(command, folder):
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def follow(transcript, folder):
    """Run a transcript's commands, and compare what they print. `...` stands for any text."""
    assert steps(transcript)
    for command, expected in steps(transcript):
        printed = shell(command, folder).stdout
        matches = doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS)
        assert matches, f"$ {command}\n{printed}"


@pytest.fixture
def relay(project):
    """The example's code and bank in one repository, as the demo has them."""
    shutil.copytree(REPO / "example", project.path, dirs_exist_ok=True)
    project.use_example(models=True).commit()
    return project


def test_the_cli_reference_is_up_to_date():
    if UPDATE:
        (REPO / "docs/cli.md").write_text(cli_reference.page(), encoding="utf-8")
    assert read("docs/cli.md") == cli_reference.page(), "run `make generated`"


def flags_in_help(command, name=""):
    """Yield each visible command of a Typer group, with the flags that its help shows."""
    if not hasattr(command, "commands"):
        shown = [param for param in command.params if not param.hidden]
        spellings = [flag for param in shown for flag in (*param.opts, *param.secondary_opts)]
        yield name, {flag for flag in spellings if flag.startswith("--")}
        return
    for word, subcommand in command.commands.items():
        if not subcommand.hidden:
            yield from flags_in_help(subcommand, f"{name} {word}".strip())


def test_the_cli_reference_names_every_flag_under_its_command():
    page = cli_reference.page().replace("FILTER", " ".join(cli_reference.FILTER))
    sections = dict(re.findall(r"(?m)^- \*\*`([a-z -]*[a-z])(.*(?:\n  .*)?)", page))
    program = typer.main.get_command(typer_app.build(lambda *_: 0))
    in_help = dict(flags_in_help(program))
    assert sections.keys() == in_help.keys()
    for name, flags in in_help.items():
        assert flags - {"--json"} <= set(re.findall(r"--[a-z-]+", sections[name])), name


@needs_a_posix_shell
def test_the_readmes_loop_is_real(relay):
    follow("".join(blocks("README.md", "console")), relay.path)


@needs_a_posix_shell
def test_the_demo_runs_the_readmes_loop_and_then_refreshes_a_model():
    done = shell("sh docs/demo.sh", REPO)
    assert done.returncode == 0, done.stdout
    loop = [command for command, _ in steps("".join(blocks("README.md", "console")))]
    ran = steps(done.stdout)
    assert [command for command, _ in ran[: len(loop)]] == loop
    _, model_diff = ran[-1]
    assert re.findall(r"(?m)^([-+])- .* takes (\d+%)", model_diff) == [("-", "5%"), ("+", "10%")]
    assert len(re.findall(r"(?m)^[-+](?![-+]{2})", model_diff)) == 2


def test_the_example_code_has_every_definition_that_the_example_bank_cites(relay):
    pinned = relay.api.pin()
    assert pinned
    assert [note.id for note in pinned if note.unresolved] == []
    assert relay.api.check().passed


@needs_a_posix_shell
def test_the_team_guide_is_real(tmp_path):
    folder = shutil.copytree(REPO / "example", tmp_path / "relay")
    guide = read("docs/team-guide.md")
    file_to_save = r"(?:`(\S+)`:\n\n```markdown|```console)\n"
    for path, text in re.findall(rf"(?ms){file_to_save}(.*?)^```$", guide):
        if path:
            (folder / path).write_text(text, encoding="utf-8")
        else:
            follow(text, folder)
    assert shell("git log --format=%s", folder).stdout == "Tidy up\nAdd a memory\nStart\n"
    assert shell("pensieve check", folder).returncode == 0


def test_the_assistant_guide_is_real():
    session = "\n".join(blocks("docs/assistant-guide.md", "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, "the guide", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert attempted
    assert not failed


def test_the_python_example_runs(project, monkeypatch):
    monkeypatch.chdir(project.use_example().path)
    (code,) = blocks("docs/api.md", "python")
    exec(code, {})
    assert project.api.models.show("contact").state == "fresh"


def test_every_python_method_is_documented(project):
    bank = project.api
    parts = [bank, bank.models, bank.notes, bank.routes, bank.reminders, bank.operations]
    names = [name for part in parts for name in vars(type(part)) if not name.startswith("_")]
    assert [name for name in names if not re.search(rf"`\.?{name}`", read("docs/api.md"))] == []


def test_every_setting_is_documented():
    assert [key for key in _RULES if f"`{key}`" not in read("docs/configuration.md")] == []
    assert [key for key in ModelDefinition._fields if f"{key}`" not in read("docs/models.md")] == []


def anchors(path):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub("`[^`]*`", "", read(page))
    broken = []
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = (REPO / page).parent / file if file else REPO / page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{file}#{anchor}")
    assert broken == []
