"""What counts as a change to pinned code, and that every surface says the same of it."""

import json
import re
import subprocess
import sys

import pytest

from pensieve import InputError
from tests.code.pinned import FILE, ID, NET, OTHER_QUESTION, QUESTION, change, kinds
from tests.loopback import data_of, says, system_of
from tests.support import as_text

CHANGED = "cites src/net.py::connect, which has changed"
REFORMATTED = '''\
def close( connection ):
    connection.shut(
        grace = 5,
    )
def connect(host):  # Moved down.
    """Open it."""
    timeout = (600)
    return dial(host,
                timeout)
RETRIES = 4
'''


@pytest.mark.parametrize("text", [REFORMATTED, NET.replace("\n", "\r\n"), NET.encode("utf-16")])
def test_comments_layout_moves_and_other_definitions_raise_no_alarm(net, text):
    net.code("src/net.py", text)
    assert kinds(net) == []
    assert net.api.ask(QUESTION).outcome == "answered"


@pytest.mark.parametrize("committed", [False, True])
def test_a_renamed_file_raises_no_alarm_and_is_still_watched(net, committed):
    (net.path / "src/net.py").rename(net.path / "wire.py")
    if committed:
        net = net.clone("--depth=1")
    assert net.api.check().passed
    assert set(kinds(net)) == {"code_moved"}
    assert net.api.ask(QUESTION).outcome == "answered"
    net.replace("../wire.py", "600", "30")
    (item,) = net.api.review().items
    assert "wire.py has a different connect" in item.why


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("def connect", "def open_it", "stale_note", "is gone"),
        ("timeout = 600", "timeout = (600", "not_checked", "does not parse"),
        ("timeout = 600", "\0", "not_checked", "is not text"),
    ],
)
def test_code_that_is_gone_or_cannot_be_checked_never_passes(net, old, new, kind, words):
    change(net, old, new)
    finding = net.api.check().findings[0]
    assert (finding.kind, finding.severity) == (kind, "error")
    assert words in finding.message
    assert net.api.ask(QUESTION).outcome == "partial"


def test_a_name_that_became_ambiguous_could_not_be_checked(project):
    project.code("a.py", "class A:\n    def run(self): return 1\n")
    project.api.notes.add("knowledge", "Run", "It gives 1 (`a.py::run`).")
    project.replace("../a.py", "return 1\n", "return 1\nclass B:\n    def run(self): return 2\n")
    (finding,) = project.api.check().findings
    assert finding.kind == "not_checked"
    assert "A.run or B.run" in finding.message


def test_ask_marks_the_passage_shows_the_diff_and_learns_nothing(net):
    change(net)
    before = net.tracked()
    for _ in range(2):
        answer = net.api.ask(QUESTION, remember=True)
    assert (answer.outcome, answer.drifted, answer.learned) == ("partial", [ID], None)
    assert list(answer.briefing.known[0].drift) == [CHANGED]
    assert "-    timeout = 600\n+    timeout = 30" in answer.briefing.pitfalls[0].text
    assert net.tracked() == before
    assert "Partial (code changed)" in net.run("ask", QUESTION).stdout


def test_another_passage_of_the_note_still_answers_without_the_stale_one(net):
    change(net)
    answer = net.api.ask(OTHER_QUESTION)
    assert answer.outcome == "answered"
    assert "600" not in as_text(answer)


@pytest.mark.parametrize(
    "body",
    [
        "A connection times out after 600 seconds.\n\n## Where\n\nIn `src/net.py::connect`.",
        "## Timing\n\nA connection times out after 600 seconds.\n\n## Sources\n\n- `src/net.py::connect`",
        "## `src/net.py::connect`\n\nA connection times out after 600 seconds.",
    ],
)
def test_a_passage_may_rest_on_a_citation_that_stands_elsewhere(project, body):
    project.code("src/net.py", NET)
    project.api.notes.add("knowledge", "Connection timeout", body)
    assert project.api.ask(QUESTION, learn=False).outcome == "answered"
    change(project)
    assert project.api.ask(QUESTION, learn=False).outcome == "partial"
    assert "600 seconds" in project.api.review().items[0].evidence[0].text


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_route_is_held_back_until_the_note_is_confirmed(net, by_hand):
    if by_hand:
        net.api.routes.add("connection time out", ID, "Ten minutes.")
    else:
        net.api.ask(QUESTION, remember=True)
    assert net.api.ask(QUESTION).via == "route"
    change(net, "dial(", "dial_up(")
    assert net.api.ask(QUESTION).system == 2
    assert [route.state for route in net.api.routes.list()] == ["code_changed"]
    assert kinds(net) == ["stale_note"]
    net.api.doctor(fix=True)
    net.api.confirm(ID)
    assert net.api.ask(QUESTION).via == "route"


def test_recall_why_show_reflect_the_hook_and_the_page_all_mark_it(net):
    change(net)
    for command in ("recall timeout", "why src/net.py", f"note show {ID}", "reflect timeout"):
        assert "Code changed" in net.run(*command.split()).stdout, command
    (hit,) = net.api.recall("grace")
    assert (hit.drift, list(hit.passages[0].drift)) == ([CHANGED], [])
    given = net.hook("UserPromptSubmit", prompt=QUESTION)["additionalContext"]
    assert "Code changed: A connection times out after 600" in given
    assert "+    timeout = 30" in given
    net.run("view", "--output", "page.html")
    assert CHANGED in (net.path / "page.html").read_text()


def test_an_answer_that_only_changed_code_lowers_did_not_stop_for_its_budget(net):
    net.note("retries", "A connection that times out is tried again after some seconds.")
    net.write("config.toml", "[budget]\nreads = 1\n")
    assert net.api.ask(QUESTION, learn=False).stopped == "answered"
    change(net, "dial(", "dial_up(")
    answer = net.api.ask(QUESTION, learn=False)
    assert (answer.outcome, answer.stopped) == ("partial", "no_new_information")


def test_an_llm_is_told_of_drift_as_an_agent_is(net, server):
    server.script = [says({"claims": []})]
    change(net, "dial(", "dial_up(")
    net.api.models.create("Timeout", QUESTION, id="t", wait=True)
    (request,) = server.requests
    drifts = [note["drift"] for note in data_of(request)["notes"] if note["id"] == ID]
    assert drifts == [[CHANGED]]
    assert [CHANGED] in [one.drift for one in net.api.models.brief("t").passages]
    assert "`drift` means" in system_of(request)


def test_a_model_waits_for_the_note_and_is_fresh_again_once_that_is_confirmed(net):
    net.api.models.create("Timeout", QUESTION, id="t", wait=True)
    text = net.read("models/t.md")
    change(net, "dial(", "dial_up(")
    assert [reason.kind for reason in net.api.models.show("t").reasons] == ["code_changed"]
    assert net.api.ask(QUESTION).via != "model"
    assert [item.kind for item in net.api.review().items] == ["stale_note", "stale_model"]
    with pytest.raises(InputError, match="Settle that note first"):
        net.api.models.refresh("t")
    assert net.api.models.refresh(stale=True) == []
    net.api.confirm(ID)
    assert (net.api.models.show("t").state, net.read("models/t.md")) == ("fresh", text)


def test_a_deleted_function_with_no_pin_gets_the_same_verdict_everywhere(project):
    project.code("src/net.py", NET)
    project.note("decisions/timeout", "# Timeout\n\nWe time out in `src/net.py::connect`.")
    project.api.models.create("Timeout", "Where do we time out?", id="t", wait=True)
    change(project, "def connect", "def dial")
    assert kinds(project) == ["code_drift", "stale_model"]
    assert project.api.why("src/net.py").decisions[0].drift
    assert project.api.reminders.before_edit("src/net.py")[0].drift


def test_review_gives_the_sentence_the_diff_and_commands_that_run(net):
    change(net)
    net.commit()
    for number in range(3):
        change(net, "RETRIES", f"RETRIES_{number}")
        net.commit()
    (item,) = net.json("review")["items"]
    assert list(item) == ["kind", "id", "why", "evidence", "commands"]
    assert (item["kind"], item["id"]) == ("stale_note", ID)
    (evidence,) = item["evidence"]
    assert evidence["text"].startswith("A connection times out after 600 seconds")
    assert "+    timeout = 30" in evidence["diff"]
    assert [command.split()[1:3] for command in item["commands"]] == [
        ["confirm", item["id"]],
        ["note", "edit"],
        ["note", "retire"],
    ]
    net.run(*item["commands"][0].split()[1:])
    assert net.json("review") == {"items": [], "conversations": 0, "moved": []}


def test_review_lists_unwritten_models_and_entries_that_are_due_within_its_scope(project):
    project.note("short-term/knowledge/old", "Tea is at four.", created="2020-01-01", tags=["a"])
    project.note("models/tea", "", type="mental_model", source_query="When is tea?", tags=["b"])
    assert [item.kind for item in project.api.review().items] == ["pending_model", "due"]
    assert [item.kind for item in project.api.scoped(["a"]).review().items] == ["due"]


def test_a_shallow_clone_has_the_same_verdicts_and_shows_the_present_code(net):
    change(net)
    shallow = net.clone("--depth=1")
    assert shallow.api.check() == net.api.check()
    (evidence,) = shallow.api.review().items[0].evidence
    assert (evidence.diff, evidence.code.split("\n")[1]) == ("", "    timeout = 30")


def test_staged_judges_the_code_that_is_staged(net):
    change(net)
    assert kinds(net, staged=True) == []
    net.git("add", "src")
    change(net, "30", "600")
    assert (kinds(net), kinds(net, staged=True)) == ([], ["stale_note"])


@pytest.mark.parametrize("path", ["lib/net.py", "src/wire.py"])
def test_a_staged_move_is_only_a_notice(net, path):
    net.code(path, NET)
    net.git("rm", "-q", "src/net.py")
    net.git("add", path)
    messages = [finding.message for finding in net.api.check(staged=True).findings]
    assert [f"is unchanged and is now in {path}" in one for one in messages] == [True, True]


def test_a_pin_that_leads_out_of_the_project_is_not_followed(net):
    net.code("../outside.py", "def connect(): return 'swordfish'\n")
    net.replace(FILE, "src/net.py::connect", "src/../../outside.py::connect")
    shown = as_text(net.api.review())
    assert "is outside the project" in shown
    assert "swordfish" not in shown


def test_a_line_that_review_cuts_is_whole_under_the_command_that_it_names(net):
    long = " + ".join(["seconds"] * 50)
    change(net, "600", long)
    listed = net.run("review").stdout
    assert long not in listed
    assert f"`pensieve review {ID}` shows the long lines whole" in listed
    assert long in net.run("review", ID).stdout


def test_a_cloned_pin_cannot_get_an_ignored_file_or_a_credential_shown(net):
    net.code(".gitignore", "local.json\n")
    net.code("local.json", '{"password": "swordfish"}')
    pins = ["local.json::password 000000000000"]
    net.note("knowledge/bait", "See `local.json::password`.", pins=pins)
    token = "ghp_" + "aB3" * 12
    change(net, "600", f'"{token}"')
    shown = as_text(net.api.review())
    assert "git ignores local.json" in shown
    assert "swordfish" not in shown
    assert token not in shown


def test_a_cache_that_came_from_elsewhere_or_is_damaged_is_not_believed(net):
    change(net)
    assert kinds(net) == ["stale_note"]
    (cache,) = (net.root / ".state/code").iterdir()
    pinned = net.read(FILE).partition("::connect ")[2][:12]
    forged, replaced = re.subn(r'(?<="connect", ")[0-9a-f]{12}', pinned, cache.read_text())
    assert replaced
    folder = cache.parent.stat().st_ino
    cache.write_text("[1, 2\n" + forged.replace(str(folder), str(folder + 1)))
    assert kinds(net) == ["stale_note"]
    cache.write_text(forged)  # Its own is believed, so the forgery was a good one.
    assert kinds(net) == []


def test_ask_and_the_hook_load_no_parser_while_nothing_changes(net):
    net.hook("SessionStart")
    event = {"hook_event_name": "UserPromptSubmit", "prompt": QUESTION, "cwd": str(net.path)}
    for words, stdin in ((["ask", QUESTION], ""), (["hook"], json.dumps(event))):
        command = [sys.executable, "-X", "importtime", "-m", "pensieve", *words]
        done = subprocess.run(command, cwd=net.path, input=stdin, capture_output=True, text=True)
        assert "600 seconds" in done.stdout
        assert "tree_sitter" not in done.stderr
        assert "subprocess" not in done.stderr


def test_a_project_below_the_top_of_its_repository(project):
    project.commit()
    inner = type(project)(project.path / "service")
    inner.code("src/net.py", NET)
    inner.note("knowledge/old", "It waits 600 seconds in `src/net.py::connect`.")
    project.commit()
    change(inner)
    project.commit()
    assert inner.api.pin()[0].drift == [CHANGED]
    assert "+    timeout = 30" in inner.api.review().items[0].evidence[0].diff


def test_a_short_diff_leaves_out_changed_comments_to_make_room(net):
    comments = "".join(f"    # Remark {number}.\n" for number in range(20))
    change(net, "    timeout = 600\n", "    a = 1\n    b = 2\n    c = 3\n    timeout = 600\n")
    net.api.confirm(ID)
    net.commit()
    change(net, "    a = 1\n", f"{comments}    a = 1\n")
    change(net)
    shown = net.api.ask(QUESTION).briefing.pitfalls[0].text
    assert "+    timeout = 30" in shown
    assert "Remark" not in shown


def test_correcting_a_note_that_a_route_quotes_settles_it_in_one_command(project):
    project.code("net.py", "def connect():\n    return 10\n")
    body = "A connection times out after {} seconds (`net.py::connect`)."
    project.api.notes.add("knowledge", "Connection timeout", body.format(10))
    question = "When does a connection time out?"
    assert project.api.ask(question, remember=True).learned == "route"
    project.code("net.py", "def connect():\n    return 30\n")
    assert f"In doubt: “{body.format(10)}”" in project.api.check().findings[0].message
    project.api.review()
    project.api.notes.edit("connection-timeout", body.format(30))
    assert project.api.check().findings == []
    assert project.api.ask(question, remember=True).learned == "route"


def test_editing_a_confirmed_answer_keeps_its_heading_and_says_how_to_confirm_again(project):
    note = project.api.notes.add("knowledge", "Depth", "Nesting stops at 255 levels.")
    line = project.read(note.path).split("\n").index("Nesting stops at 255 levels.") + 1
    project.api.ask("How deep may it go?", right=f".pensieve/{note.path}:{line}")
    done = project.run("note", "edit", "depth", "--body", "Nesting stops at 512 levels.")
    assert "pensieve ask 'How deep may it go' --right PATH:LINE" in done.stderr
    assert project.read(note.path).endswith(
        "# Depth\n\n## Summary\n\nNesting stops at 512 levels.\n"
    )


def test_a_class_member_that_is_named_but_not_cited_is_pointed_out(project):
    project.code("src/Builder.java", "class Builder {\n  static final boolean ESCAPE = true;\n}\n")
    project.commit()
    body = "`Builder.ESCAPE` is on, unlike `Builder.OTHER` and `Optional.empty()`."
    (hint,) = project.api.notes.add("knowledge", "Escaping", body).unresolved
    assert (hint.citation, hint.reason) == (
        "Builder.ESCAPE",
        "to have it watched, write `Builder.java::ESCAPE`",
    )
    assert project.api.notes.edit("escaping", "`Builder.java::ESCAPE` is on.").pinned


def test_a_staged_check_says_when_the_settled_note_is_not_staged(project):
    project.code("net.py", "def connect():\n    return 10\n")
    project.api.notes.add("knowledge", "Connecting", "It returns a number (`net.py::connect`).")
    project.commit()
    project.code("net.py", "def connect():\n    return 30\n")
    project.git("add", "net.py")
    assert project.api.check(staged=True).notices == []
    project.api.confirm("connecting")
    assert "git add .pensieve" in project.run("check", "--staged", code=1).stderr


def test_a_modules_readme_rules_only_its_own_folder(project):
    project.write("config.toml", 'include = ["*/README.md"]\n')
    project.code(
        "shrinker/README.md", "# Shrinker\n\nNever put assertions in `src/main/Entry.java`.\n"
    )
    for module in ("shrinker", "core"):
        project.code(f"{module}/src/main/Entry.java", "class Entry {}\n")
    assert project.api.reminders.before_edit("shrinker/src/main/Entry.java")
    assert not project.api.reminders.before_edit("core/src/main/Entry.java")


@pytest.mark.parametrize("cited", ["src/compat.py", "src/compat.py::old"])
def test_a_note_on_deleted_code_is_told_every_line_to_waive(project, cited):
    project.code("src/compat.py", "def old():\n    return 1\n")
    project.code("src/app.py", "PORT = 1\n")
    project.commit()
    title = f"Drop `{cited}` for good"
    name = project.api.notes.add("decision", title, f"Nothing needs `{cited}` now.").id
    (project.path / "src/compat.py").unlink()
    project.commit()
    waiver = "<!-- pensieve:ignore -->"
    advice = rf"gone, end line \d+ \(the title\), line \d+ with `{waiver}`"
    assert re.search(advice, project.run("review").stdout)
    assert re.search(advice, project.run("note", "add", "maxim", title, "--body", title).stderr)
    edited = project.run("note", "edit", name, "--old", "good", "--new", f"good {waiver}")
    assert re.search(r"gone, end line \d+ with", edited.stderr)
    assert project.api.notes.replace(name, "now.", f"now. {waiver}").title == title
    assert project.api.review(name).items == []
