"""`check --since` and `--staged` against maxims and pitfalls, and `why` on a definition."""

import pytest

from tests.code.pinned import ID, change, kinds


def findings(project, **options):
    return [(f.kind, f.id, f.path, f.line) for f in project.api.check(**options).findings]


@pytest.fixture
def ruled(net):
    net.note("maxims/no-shell", "Never start a shell.", paths=["src/**"], forbid=["shell=True"])
    net.code("src/run me é.py", "import os\n\nold(shell=True)\n")
    net.commit()
    return net


@pytest.mark.parametrize("options", [{"since": "HEAD"}, {"staged": True}])
def test_forbidden_text_fails_on_the_added_line_and_only_there(ruled, options):
    ruled.replace("../src/run me é.py", "os\n", "os\nnew(shell=True)\n")
    ruled.code("tools/x.py", "run(shell=True)\n")
    ruled.git("add", "-A")
    assert findings(ruled, **options) == [("rule_broken", "maxims/no-shell", "src/run me é.py", 2)]
    assert not ruled.api.check(**options).passed
    assert "says pensieve:ignore" in ruled.api.check(**options).hints[0]


def test_a_new_file_counts_and_a_renamed_one_adds_nothing(ruled):
    ruled.git("mv", "src/run me é.py", "src/moved.py")
    ruled.code("src/new.py", "a = 1\nrun(shell=True)\n")
    assert findings(ruled, since="HEAD") == [("rule_broken", "maxims/no-shell", "src/new.py", 2)]
    printed = ruled.run("check", "--since", "HEAD", "--format", "github", code=1).stdout
    assert "::error file=src/new.py,line=2,title=rule_broken::" in printed


def test_a_maxim_is_annotated_on_a_changed_line_without_failing(ruled):
    ruled.replace("../src/run me é.py", "os\n", "os\nok(shell=True)  # pensieve:ignore\n")
    assert findings(ruled, since="HEAD") == [
        ("rule_applies", "maxims/no-shell", "src/run me é.py", 2)
    ]
    assert ruled.api.check(since="HEAD").passed


def test_a_proposed_maxim_forbids_nothing(project):
    project.note("maxims/no-eval", "Never eval.", forbid="eval(", status="proposed")
    project.commit()
    project.code("a.py", "eval(x)\n")
    assert kinds(project, since="HEAD") == []
    project.replace("maxims/no-eval.md", "proposed", "active")
    assert kinds(project, since="HEAD") == ["rule_broken"]


def test_a_pitfall_about_one_definition_is_annotated_only_inside_it(net):
    net.note("knowledge/trap", "# Trap\n\n## Pitfalls\n\n- `src/net.py::close` blocks the caller.")
    net.commit()
    change(net, "RETRIES = 3", "RETRIES = 4")
    assert kinds(net, since="HEAD") == []
    change(net, "grace=5", "grace=9")
    assert findings(net, since="HEAD") == [
        ("stale_note", ID, ".pensieve/knowledge/connection-timeout/content.md", 21),
        ("code_changed", "knowledge/trap", ".pensieve/knowledge/trap.md", 5),
        ("rule_applies", "knowledge/trap", "src/net.py", 10),
    ]


def test_a_bare_path_gets_a_notice_unless_a_pin_knows_better(net):
    net.api.notes.add("knowledge", "Layout", "Sockets are in `src/net.py`.")
    net.api.notes.add("knowledge", "Dialling", "`src/net.py` dials, in `src/net.py::connect`.")
    net.commit()
    change(net, "RETRIES = 3", "RETRIES = 4")
    assert [found[:2] for found in findings(net, since="HEAD")] == [
        ("code_changed", "knowledge/layout")
    ]


def test_a_removed_file_that_an_included_doc_names_does_not_fail_the_gate(project):
    project.code("src/x.js", "")
    project.code("PLAN.md", "# Plan\n\nDelete file `src/x.js`.\n\nThe parser is `src/x.js`.\n")
    project.write("config.toml", 'include = ["PLAN.md"]\n')
    project.commit()
    (project.path / "src/x.js").unlink()
    report = project.api.check()
    assert ([(one.kind, one.line) for one in report.findings], report.passed) == (
        [("code_drift", 3), ("code_drift", 5)],
        True,
    )


def test_why_takes_a_definition_and_several_paths_and_says_nothing_twice(net):
    net.code("src/pool.py", "class Pool:\n    def get(self): ...\n")
    pitfalls = "- `src/pool.py::Pool.get` blocks.\n- Never share a pool between threads."
    net.note(
        "knowledge/pool", f"# Pool\n\n## Summary\n\nSee `src/pool.py`.\n\n## Pitfalls\n\n{pitfalls}"
    )
    (mention,) = net.api.why("src/net.py::close").notes
    assert "grace" in mention.text
    assert "600" not in mention.text
    for symbol in ("Pool", "Pool.get", "get"):
        assert len(net.api.why(f"src/pool.py::{symbol}").pitfalls) == 1
    printed = net.run("why", "src/pool.py", "src/pool.py::Pool.get", "src/net.py").stdout
    assert printed.count("blocks") == printed.count("600 seconds") == 1


def test_an_uncited_pitfall_concerns_only_the_definitions_that_its_note_cites(net):
    body = "It shuts in `src/net.py::close`.\n\n## Pitfalls\n\n- Never shut twice."
    net.api.notes.add("knowledge", "Shutting", body)
    net.note("CHANGELOG", "- Added `src/net.py`.")
    net.commit()
    change(net, "RETRIES = 3", "RETRIES = 4")
    assert kinds(net, since="HEAD") == []
    change(net, "grace=5", "grace=9")
    assert ("rule_applies", "knowledge/shutting", "src/net.py", 10) in findings(net, since="HEAD")


def broken_in(project, **options):
    return [path for kind, _, path, _ in findings(project, **options) if kind == "rule_broken"]


def test_forbidden_text_cannot_come_in_by_a_move_or_in_a_file_that_git_calls_binary(ruled):
    ruled.code("tools/x.py", "run(shell=True)\n")
    ruled.code(".gitattributes", "*.gen.py -diff\n")
    ruled.commit()
    ruled.git("mv", "tools/x.py", "src/x.py")
    ruled.code("src/a.gen.py", "a(shell=True)\n")
    ruled.code("src/wide.py", "b(shell=True)\n".encode("utf-16"))
    ruled.git("add", "-A")
    assert broken_in(ruled, staged=True) == ["src/a.gen.py", "src/wide.py", "src/x.py"]


def test_lines_that_only_moved_or_that_another_branch_wrote_are_not_added(ruled):
    ruled.git("checkout", "-q", "-b", "other")
    ruled.git("rm", "-q", "src/run me é.py")
    ruled.code("src/theirs.py", "theirs(shell=True)\n")
    ruled.commit()
    ruled.git("checkout", "-q", "main")
    assert broken_in(ruled, since="other") == []
    (ruled.path / "src/run me é.py").rename(ruled.path / "src/moved.py")
    assert broken_in(ruled, since="HEAD") == []
    ruled.commit()
    ruled.git("merge", "--no-commit", "other", check=False)
    assert broken_in(ruled, staged=True) == []
