"""With `--staged` or `--since`, a change fails only for what it did, and is told where."""

import pytest

from tests.code.pinned import FILE, ID, NET, change, with_a_pinned_note
from tests.support import Project

MODES = pytest.mark.parametrize("mode", [{"staged": True}, {"since": "HEAD"}], ids=str)


@pytest.fixture
def net(project):
    return with_a_pinned_note(project)


def judged(project, mode):
    project.git("add", "-A")
    return [(one.kind, one.severity) for one in project.api.check(**mode).findings]


def annotations(project, *flags, code=1):
    return project.run("check", "--format", "github", *flags, code=code).stdout.splitlines()[:-1]


@MODES
def test_what_was_stale_before_is_a_notice_and_what_is_newly_stale_fails(net, mode):
    change(net)
    net.commit()
    net.code("src/other.py", "x = 1\n")
    assert judged(net, mode) == [("stale_note", "info")]
    assert not net.api.check().passed
    change(net, "30", "45")
    assert judged(net, mode) == [("stale_note", "info")]
    change(net, "grace=5", "grace=9")
    assert judged(net, mode) == [("stale_note", "error"), ("stale_note", "info")]


@MODES
def test_a_stale_note_may_be_moved_but_none_may_be_added(net, mode):
    change(net)
    net.code("src/old.py", "x = 1\n")
    net.note("old", "See `src/old.py`.")
    net.commit()
    net.git("rm", "-q", "src/old.py")
    net.commit()
    net.git("mv", f".pensieve/{ID}", ".pensieve/knowledge/timeouts")
    assert {severity for _, severity in judged(net, mode)} == {"info"}
    net.note("new", "Look in `src/old.py`.")
    assert ("code_drift", "error") in judged(net, mode)


def test_a_branch_answers_for_its_own_commits_and_not_for_a_merge_of_main(net):
    net.git("switch", "-qc", "topic")
    net.code("src/other.py", "x = 1\n")
    net.commit()
    net.git("switch", "-q", "main")
    change(net)
    net.commit()
    net.git("switch", "-q", "topic")
    net.git("merge", "--no-commit", "main")
    assert net.api.check(staged=True).passed
    net.commit()
    assert net.api.check(since="main").passed
    change(net, "grace=5", "grace=9")
    net.commit()
    net.commit()
    assert not net.api.check(since="main").passed


@MODES
def test_a_model_fails_for_a_changed_source_and_not_for_new_evidence(project, mode):
    project.note("heat", "The kiln is fired at 1200 degrees.")
    project.api.models.create("kiln", "How is the kiln fired?", wait=True)
    project.commit()
    project.note("gas", "The kiln is fired with gas.")
    assert judged(project, mode) == [("stale_model", "info")]
    assert not project.api.check().passed
    project.commit()
    project.replace("heat.md", "1200", "1250")
    assert ("stale_model", "error") in judged(project, mode)
    project.commit()
    assert {severity for _, severity in judged(project, mode)} == {"info"}


@MODES
def test_a_typo_in_a_page_that_links_to_a_models_source_stops_nothing(project, mode):
    project.write("config.toml", 'include = ["README.md", "docs"]\n')
    project.code("docs/kiln.md", "# Kiln\n\nThe kiln is fired at 1200 degrees.\n")
    project.code("README.md", "# Studio\n\nRead [the guide](docs/kiln.md) befor you start.\n")
    project.commit()
    project.api.models.create("kiln", "How is the kiln fired?", wait=True)
    project.commit()
    project.replace("../README.md", "befor", "before")
    assert "error" not in dict(judged(project, mode)).values()


def test_each_sentence_in_doubt_is_quoted_on_the_changed_line(project):
    project.code("src/net.py", NET)
    project.commit()
    body = (
        "It dials the host (`src/net.py::connect`).\n\n"
        "## Limits\n\nIt waits 600 seconds (`src/net.py::connect`).\n\nThat is ten minutes."
    )
    project.api.notes.add("knowledge", "Connecting", body, long_term=True)
    project.commit()
    change(project, "def connect(host):\n", "def connect(host):\n    # Dial.\n")
    change(project, "host, timeout", "host, timeout / 2")
    first, second = annotations(project, "--since", "HEAD")
    for line in (first, second):
        assert line.startswith("::error file=src/net.py,line=7,title=stale_note::.pensieve/")
    assert "It dials" in first
    assert "That is ten minutes." in first + second
    assert "It waits 600" in second
    assert "It dials" not in second


def test_a_removed_definition_is_annotated_where_it_stood(net):
    net.code("src/net.py", "import os\n" + NET.partition("\n\ndef close")[0])
    [line] = annotations(net, "--since", "HEAD")
    assert line.startswith("::error file=src/net.py,line=7,")
    net.commit()
    [line] = annotations(net, "--since", "HEAD", code=0)
    assert line.startswith(f"::notice file=.pensieve/{FILE},")


@pytest.mark.parametrize(
    "setting",
    [
        "color.diff=always",
        "color.grep=always",
        "diff.autoRefreshIndex=false",
        "diff.noprefix=true",
        "diff.orderFile=missing",
        "diff.renames=copies",
        "grep.lineNumber=true",
        "i18n.logOutputEncoding=UTF-16",
        "GIT_DIFF_OPTS=-u10",
    ],
)
def test_personal_git_settings_change_nothing(net, setting):
    net.note("maxims/no-eval", "# No eval\n\nNever.", forbid=["eval("])
    net.code("src/old.py", "eval(a)\nb = 1\n")
    touched = net.code("src/touched.py", "c = 1\n")
    net.commit()
    net.git("mv", "src/net.py", "src/sockets.py")
    net.code("src/old.py", "eval(a)\nb = 2\n")
    touched.unlink()
    touched.write_text("c = 1\n")
    name, value = setting.split("=")
    env = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": name, "GIT_CONFIG_VALUE_0": value}
    found = net.json("check", "--since", "HEAD", env=env if "." in name else {name: value})
    assert "code_moved" in [one["kind"] for one in found["findings"]]
    assert found == net.json("check", "--since", "HEAD")


def test_code_outside_a_sparse_checkout_is_read_from_git(net):
    net.git("sparse-checkout", "set", "--cone", ".pensieve")
    assert not (net.path / "src").exists()
    assert net.api.check().findings == net.api.check(staged=True).findings == []
    net.git("sparse-checkout", "disable")
    change(net)
    net.commit()
    net.git("sparse-checkout", "set", "--cone", ".pensieve")
    assert [one.kind for one in net.api.check().findings] == ["stale_note"]


def test_code_that_a_sparse_and_partial_clone_lacks_is_a_notice(net):
    net.git("config", "uploadpack.allowFilter", "true")
    clone = net.clone("--filter=blob:none", "--sparse")
    clone.git("sparse-checkout", "set", "--cone", ".pensieve")
    assert "src/net.py is not checked out" in clone.run("check").stdout


def test_pins_in_a_submodule(project, tmp_path):
    library = Project(tmp_path / "library")
    library.code("net.py", NET)
    library.commit()
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "src")
    project.api.notes.add("knowledge", "Timeout", "It is 600 seconds (`src/net.py::connect`).")
    assert "src/net.py is not checked out" in project.clone().run("check").stdout
    change(project)
    project.git("-C", "src", "commit", "-qam", "change")
    assert not project.api.check(since="HEAD").passed
    project.commit()
    assert project.api.check(since="HEAD").passed


def test_since_in_a_partial_clone_fetches_nothing_and_passes_nothing_unseen(net):
    net.code("src/other.py", "x = 1\n")
    net.note("aside", "One.")
    net.commit()
    net.code("src/other.py", "x = 2\n")
    net.note("aside", "Two.")
    change(net)
    net.commit()
    net.code("src/other.py", "x = 3\n")
    net.note("aside", "Three.")
    net.git("config", "uploadpack.allowFilter", "true")
    clone = net.clone("--filter=blob:none")
    packs = sorted((clone.path / ".git/objects/pack").iterdir())
    assert "partial clone" in clone.run("check", "--since", "HEAD~1").stderr
    assert "stale_note" in clone.run("check", "--since", "HEAD~2", code=1).stdout
    assert sorted((clone.path / ".git/objects/pack").iterdir()) == packs
