import os
import sys
import unicodedata

import pytest

from pensieve import InputError, Pensieve
from pensieve.bank import files
from pensieve.formats.parse import parse
from tests.support import ids

CLEAN = "---\ntitle: Café cursor\ntags: [a, b]\ncreated: 2026-03-24\n---\n\n## Summary\n\nThe brush owns the 光标.\n"
SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "nfd": unicodedata.normalize("NFD", CLEAN),
    "no-break spaces": CLEAN.replace("## Summary", "##\xa0Summary").replace(
        "owns the", "owns\xa0the"
    ),
    "blank line first": "\n" + CLEAN,
    "spaces after the dashes": CLEAN.replace("---\n", "--- \n"),
    "capital key": CLEAN.replace("tags:", "Tags:"),
    "bare tags": CLEAN.replace("[a, b]", "a, b"),
    "hash tags": CLEAN.replace("[a, b]", "#a #b"),
    "block tags": CLEAN.replace(" [a, b]", "\n- a\n- b"),
    "tab-indented tags": CLEAN.replace(" [a, b]", "\n\t- a\n\t- b"),
    "chinese comma": CLEAN.replace("a, b", "a，b"),
    "spelled date": CLEAN.replace("2026-03-24", "March 24, 2026"),
    "invalid yaml": CLEAN.replace("title:", "description: Trigger words: commit\ntitle:"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_note_reads_the_same_however_it_was_saved(project, form):
    project.write("知识 库/my note.MD", SAVED_AS[form])
    (hit,) = project.api.scoped(["a", "b"], match="exact").recall("光标")
    assert (hit.id, hit.title, hit.date, hit.text) == (
        "知识 库/my note",
        "Café cursor",
        "2026-03-24",
        "The brush owns the 光标.",
    )


@pytest.mark.parametrize(
    "header",
    [
        "---\ntags: [a, b\n---",
        "---\ntags: {a: b}\n---",
        "---\ntags: [user: a]\n---",
        "---\ntags: [a]\ntags: [b]\n---",
        "tags: [b]\n---",
        '+++\ntags = ["b"\n+++',
        "---\n<<<<<<< ours\ntags: [a]\n=======\ntags: [b]\n>>>>>>> theirs\n---",
    ],
)
def test_unreadable_tags_do_not_count_as_none(project, header, caplog):
    project.write("note.md", f"{header}\n\nA widget.\n")
    assert ids(project.api.recall("widget")) == ["note"]
    assert project.api.scoped(["a"]).recall("widget") == []
    assert "tags cannot be read, and are left out" in caplog.text
    assert "note" in [finding.id for finding in project.api.doctor().findings]


@pytest.mark.parametrize(
    ("header", "tags"),
    [
        ("tags:\n- #billing", ("billing",)),
        ("tags:\n  - #billing\n  - #账单 #tax  # why\ntitle: T", ("billing", "tax", "账单")),
        ("tags:\n  - a\n  - #billing", ("a", "billing")),
        ("taxonomies:\n  tags:\n    - #billing", ("billing",)),
        ("title: a: b\ntags:\n  - #billing", ("billing",)),
        ("tags:\n  - #💰", ("💰",)),
        ("tags: [a, #billing]", ("a", "billing")),
        ("tags: [a, #billing\n  c]", None),
        ("tags: [\n  #billing\n]", None),
        ("tags:\n  #billing", None),
        ("tags:\n#billing", None),
        ("tags:\n  - a #billing", None),
        ("tags:\n  - # billing", None),
        ("tags: a #billing", None),
        ("tags: [] #billing", None),
        ("+++\ntags = [\n  #billing\n]", None),
        ('+++\n[taxonomies]\ntags = ["a",#billing\n]', None),
        ("+++\ntaxonomies.tags = [] #billing", None),
        # Real comments, and `#` within a tag.
        ("tags: [a]  # see #12\n#title: old\nx: y #z", ("a",)),
        ("tags:\n  - a\n  # - old\n  #- older", ("a",)),
        ('tags: ["#a", C#, "b #c"]', ("C#", "a", "b #c")),
        ('+++\ntags = ["#a"] # why\n#draft = true', ("a",)),
        ("tags:\n  -\n", ()),
    ],
)
def test_a_tag_that_looks_like_a_comment_is_not_lost(project, header, tags):
    text = f"{header}\n+++" if header.startswith("+++") else f"---\n{header}\n---"
    project.write("note.md", f"{text}\nA widget.\n")
    assert parse("note.md", f"{text}\n").note.tags == tags
    assert ids(project.api.scoped(["other"]).recall("widget")) == (["note"] if tags == () else [])


LEGACY = {
    "gbk": "部署之前先运行数据库迁移，否则服务无法启动。",
    "cp1252": "Exécutez la migration de la base de données avant le déploiement.",
    "shift_jis": "デプロイの前にデータベースの移行を実行してください。",
    "big5": "部署之前先執行資料庫遷移，否則服務無法啟動。",
    "cp1251": "Перед развёртыванием выполните миграцию базы данных.",
}


@pytest.mark.parametrize(
    ("encoding", "bom", "text"),
    [
        *((encoding, "", text) for encoding, text in LEGACY.items()),
        *(
            (encoding, bom, LEGACY["gbk"])
            for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
            for bom in ("", "\ufeff")
        ),
    ],
)
def test_a_note_is_read_in_its_encoding_and_an_edit_keeps_its_bytes(project, encoding, bom, text):
    raw = f"{bom}---\r\nstatus: active\r\n---\r\n# Widget\r\n\r\n{text}\r\n"
    project.write("note.md", raw.encode(encoding))
    assert [hit.text for hit in project.api.recall("widget")] == [text]
    project.api.notes.retire("note")
    edited = (project.root / "note.md").read_bytes()
    assert edited == raw.replace("active", "archived").encode(encoding)


def test_an_edit_is_refused_if_the_encoding_lacks_a_character():
    stored = files.decode(LEGACY["cp1252"].encode("cp1252"), "note")
    assert stored.encode(f"{stored.raw} Voilà.").endswith(b" Voil\xe0.")
    with pytest.raises(InputError, match="cannot hold '光'"):
        stored.encode(f"{stored.raw} 光")


def test_an_edit_is_refused_if_it_would_change_other_bytes():
    second_form_of_a_sign = b"\x87\x90"
    stored = files.decode(LEGACY["shift_jis"].encode("cp932") * 3 + second_form_of_a_sign, "note")
    assert stored.raw.endswith("≒")
    with pytest.raises(InputError, match="would change its other text"):
        stored.encode(f"{stored.raw}.")


def test_utf8_needs_no_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    assert files.decode(CLEAN.encode("utf-8-sig"), "note").raw == CLEAN


def test_tags_are_text_whatever_yaml_would_make_of_them():
    assert parse("n.md", "---\ntags: [no, 1.10, 010]\n---\n").note.tags == ("010", "1.10", "no")


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        pytest.param(bytes(range(255, 0, -1)) + b"widget", "no known encoding", id="no text"),
        pytest.param(b"\xef\xbb\xbfcaf\xe9 widget", "no known encoding", id="damaged UTF-8"),
        pytest.param(b"\x01\x02\x03\x04\0widget", "NUL bytes", id="binary"),
        pytest.param("widget " * 400_000, "larger than 2 MiB", id="large"),
        pytest.param(
            f"---\na: {'x' * 300_000}\n---\nwidget", "larger than 256 KiB", id="large header"
        ),
        pytest.param(f"---\n{BOMB}---\nwidget", "aliases expand", id="alias bomb"),
        pytest.param("---\na: &a [*a]\n---\nwidget", "aliases expand", id="alias loop"),
        pytest.param(f"---\na: {'[' * 500}{']' * 500}\n---\nwidget", "nests too deep", id="deep"),
    ],
)
def test_one_bad_note_is_named_and_stops_no_other(project, content, reason):
    project.write("bad.md", content)
    project.note("good", "A widget.")
    for _ in range(2):
        done = project.run("recall", "widget")
        assert "`good`" in done.stdout
        assert "`bad`" not in done.stdout
        assert "bad.md" in done.stderr
        assert reason in done.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks and FIFOs")
def test_links_out_of_the_project_loops_and_pipes_are_not_followed(project, tmp_path, caplog):
    (tmp_path / "outside.md").write_text("An outside widget.")
    project.code("inside.md", "An inside widget.")
    for name, target in {
        "out.md": tmp_path / "outside.md",
        "away": tmp_path,
        "in.md": "../inside.md",
        "up": ".",
        "self.md": "self.md",
    }.items():
        (project.root / name).symlink_to(target)
    os.mkfifo(project.root / "pipe.md")
    assert ids(project.api.recall("widget")) == ["in"]
    assert all(name in caplog.text for name in ("out.md", "away", "up", "self.md", "pipe.md"))


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
@pytest.mark.parametrize("name", ["MEMORY.md", "facts", ".state"])
def test_nothing_is_written_through_a_link_that_leaves_the_project(project, tmp_path, name):
    outside = tmp_path / "outside"
    outside.mkdir()
    project.note("widget", "# Widget\n\nThe widget is blue.")
    (project.root / name).symlink_to(outside / name if "." in name[1:] else outside)
    project.run("ask", "Is the widget blue?", "--remember")
    project.start("retain", "A fact about gadgets.").wait()
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "header", "id", "type"),
    [
        ("knowledge/x/content.md", "id: content", "knowledge/x", "knowledge"),
        ("short-term/decisions/x.md", "", "decisions/x", "decision"),
        ("maxims/x.md", "type: pipeline", "maxims/x", "pipeline"),
        ("anything/x.md", "type: feedback", "anything/x", "knowledge"),
        ("routing_x.md", "", "routing_x", "slow"),
        ("models/x.md", "source_query: why", "models/x", "mental_model"),
        ("models/user.md", "title: The User table", "models/user", "knowledge"),
    ],
)
def test_ids_and_types(path, header, id, type):
    note = parse(path, f"---\n{header}\n---\nText.").note
    assert (note.id, note.type) == (id, type)


def test_the_lead_is_unwrapped_and_code_holds_no_headings():
    parsed = parse(
        "n.md",
        "```sh\n# not a title\n```\n\n# Title\n\nIntro.\n\n## 一句话结论\n\n> 光标归\n> 画笔管理。\n",
    )
    assert (parsed.note.title, parsed.note.lead) == ("Title", "光标归画笔管理。")


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("- Based on: [[target]]", "based-on"),
        ("- 基于：[[decisions/target|alias]]", "based-on"),
        ("- **Leads to:** [[decision/target#part]]", "leads-to"),
        ("- 导致：[[decisions/target.md]]", "leads-to"),
        ("- Related: [[its-own-id]]", "related"),
        ("See [it](../../decisions/target.md#part).", "related"),
    ],
)
def test_link_forms(project, line, kind):
    project.note("short-term/decisions/target", "Text.", id="its-own-id")
    project.note("knowledge/from/content", f"{line}\n- Related: [[none]]\n\n`[[in-code]]`")
    assert [(e.source, e.target, e.kind) for e in project.api.graph().edges] == [
        ("knowledge/from", "decisions/target", kind)
    ]
    assert [finding for finding in project.api.doctor().findings if "link" in finding.kind] == []


def test_retired_notes_are_left_out_until_asked_for(project):
    project.note("archived", "A widget.", status="Archived")
    project.note("adr", "# ADR\n\n## Status\n\nSuperseded by another.\n\n## Decision\n\nA widget.")
    project.note("partly", "# ADR\n\n## Status\n\nPartly superseded\n\n## Decision\n\nA widget.")
    project.note("old", "A widget.")
    new = project.note("new", "A widget.", supersedes="[[old]]")
    project.write("state.md", "A widget.")
    assert set(ids(project.api.recall("widget"))) == {"new", "partly"}
    assert len(Pensieve.open(project.root, include_retired=True).recall("widget")) == 5
    new.unlink()
    assert set(ids(project.api.recall("widget"))) == {"old", "partly"}


def test_included_docs_are_read_and_never_written(project):
    project.write("config.toml", 'include = ["docs/adr/**/*.md", "*.md"]\n')
    assert project.api.recall("widget") == []
    for name in ("docs/adr/deep/one.md", "docs/other.md", "README.md"):
        project.code(name, "A widget.")
    assert set(ids(project.api.recall("widget"))) == {"repo:docs/adr/deep/one", "repo:README"}
    with pytest.raises(InputError, match="only reads"):
        project.api.forget("repo:README")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("format = 2", "format 2"),
        ("engine = ", "not valid TOML"),
        ('\nengine = "gpt"', "config.toml:2: engine must be one of"),
        ('include = ["../x/*.md"]', "inside the project"),
        ('include = ["/etc/*.md"]', "inside the project"),
        ('[semantic]\nmodel = "https://example.invalid/m"', "inside the project"),
        ('[llm]\nmodel = "--flag"', "model's name"),
        ("[disposition]\nempathy = 9", "from 1 to 5"),
        ('[scope]\nmatch = "exact"', "needs at least one tag"),
    ],
)
def test_a_bad_config_names_its_fault(project, config, message):
    project.write("config.toml", config)
    assert message in project.run("status", code=2).stderr


def test_an_unknown_setting_gets_a_hint(project):
    project.write("config.toml", 'engin = "auto"'.encode("utf-16"))
    assert "Did you mean engine?" in project.run("status").stderr


def test_the_bank_is_found_by_flag_then_environment_then_walking_up(project, tmp_path, monkeypatch):
    (project.path / "src/deep").mkdir(parents=True)
    monkeypatch.chdir(project.path / "src/deep")
    assert Pensieve.open().path == project.root
    monkeypatch.setenv("PENSIEVE_DIR", str(tmp_path / "home"))
    assert Pensieve.open().path == tmp_path / "home"
    assert Pensieve.open(project.path).path == project.root


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Don’t run `make --jobs=2` twice; it’s slow.", "cp1252"), ("备份保留三十天。", "gbk")],
)
def test_a_tie_between_encodings_goes_to_the_likelier(project, text, encoding):
    project.write("tie.md", text.encode(encoding))
    assert project.api.notes.show("tie").body == text
