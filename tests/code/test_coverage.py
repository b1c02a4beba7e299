"""A pin covers all that sets the cited value in its file, and any citation of a name gets one."""

import re

import pytest

from tests.code.pinned import FILE, ID, QUESTION, change, kinds

POST = (
    "BASE = 5\nTIMEOUT = BASE * 2\nOTHER = 1\n\n\ndef post(url):\n    return send(url, TIMEOUT)\n"
)
BRANCHED = "if PROD:\n    T = 10\nelse:\n    T = 30\n"
CASE = "case $MODE in\n  prod) T=10 ;;\n  *) T=30 ;;\nesac\n"
IFDEF = "#ifdef PROD\n#define T 10\n#else\n#define T 30\n#endif\n"
SWAP = None


def cite(project, path, symbol, text):
    project.code(path, text)
    note = project.api.notes.add("knowledge", "Limit", f"It is 10 (`{path}::{symbol}`).")
    assert (len(note.pinned), note.unresolved) == (1, [])
    return note


def edited(text, edit):
    if edit is SWAP:
        return re.sub("10|30", lambda number: "30" if number[0] == "10" else "10", text)
    assert edit[0] in text
    return text.replace(*edit)


@pytest.mark.parametrize(
    ("path", "symbol", "text", "edit"),
    [
        ("a.py", "post", POST, ("* 2", "* 3")),
        ("a.py", "post", POST, ("= 5", "= 6")),
        ("a.py", "TIMEOUT", POST, ("= 5", "= 6")),
        ("a.py", "f", "T = 10\ndef f(T=T): return T\n", ("10", "30")),
        ("a.py", "B.f", "class A:\n T = 10\nclass B(A):\n def f(self): self.T\n", ("10", "30")),
        ("a.py", "T", BRANCHED, SWAP),
        ("a.py", "T", BRANCHED, ("if ", "if not ")),
        ("a.py", "T", "PROD = True\n" + BRANCHED, ("True", "False")),
        ("a.py", "T", "if PROD:\n    T = 10\n", ("if ", "if not ")),
        ("a.py", "T", "T = 30\nT = 10\n", SWAP),
        ("a.py", "T", "match m:\n case 1: pass\n case _: T = 10\n", ("1:", "2:")),
        ("a.py", "f", "if A:\n def f(): 10\nelse:\n def f(): 30\n", ("if ", "if not ")),
        ("a.py", "f", "def f(): 30\ndef f(): 10\n", SWAP),
        ("a.sh", "T", CASE, SWAP),
        ("a.sh", "T", CASE, ("prod", "dev")),
        ("a.sh", "T", 'T=30\n[ -n "$CI" ] && T=10\n', ("-n", "-z")),
        ("a.sh", "T", "T=10\nsetup() {\n  :\n}\n", (":", "T=30")),
        ("a.yml", "t", "t: 10\n---\nt: 30\n", SWAP),
        ("a.h", "T", IFDEF, SWAP),
        ("a.h", "T", IFDEF, ("ifdef", "ifndef")),
        ("a.rb", "T", "T = 10 if prod\n", ("if", "unless")),
        ("a.js", "T", "let T;\nif (prod) T = 10; else T = 30;\n", ("(prod", "(!prod")),
        ("a.js", "T", "let T = 10;\n", (";", "; T += 20;")),
        ("A.java", "T", "class A { static final int T; static { T = 10; } }", ("10", "30")),
        ("A.java", "T", "class A { static int T; static { int t = 10; T = t; } }", ("10", "30")),
        ("A.java", "M", "class A { static Map M = m(); static { M.put(1, 10); } }", ("10", "30")),
        ("A.java", "t", "class A { final int t; A() { this.t = 10; } }", ("10", "30")),
        ("A.java", "T", "class A { static int T; void f() { T = 10; } }", ("10", "30")),
        ("A.cs", "T", "class A { static int T; static A() { T = 10; } }", ("10", "30")),
        ("a.go", "T", "package a\nvar T int\nfunc init() { T = 10 }\n", ("10", "30")),
        ("a.py", "L", 'L = {"timeout": 10}\n', ("}", '}\nL["timeout"] = 30')),
        ("a.py", "L", 'L = {"timeout": 10}\n', ("}", "}\nL.update(timeout=30)")),
        ("a.py", "L", 'L = {"timeout": 10}\n', ("}", '}\ndel L["timeout"]')),
        ("a.py", "T", "T = 10\ndef f():\n    global T\n    T = 20\n", ("20", "30")),
        ("a.py", "T", "T = 10\n", ("10", "10\nfrom local import T")),
        ("a.py", "f", "class S:\n t = 10\ns = S()\ndef f(): return s.t\n", ("10", "30")),
        ("a.js", "L.wait", 'const L = {wait: 1};\nL["wait"] = 10;\n', ("10", "30")),
        ("a.c", "f", "enum { A = 10, B };\nint f() { return B; }\n", ("10", "30")),
        ("a.cpp", "f", "constexpr int T{10};\nint f() { return T; }\n", ("10", "30")),
        ("A.cs", "T", "class A {\n#if P\nint T = 1;\n#else\nint T = 2;\n#endif\n}", ("P", "!P")),
        ("A.cs", "T", "class A {\n#if P\nint T = 1;\n#else\nint T = 2;\n#endif\n}", ("2", "3")),
        ("a.rb", "L", "L = [10]\n", ("]", "]\nL << 30")),
        ("a.rs", "Slow", "enum Kind { Fast = 9, Slow }", ("9", "29")),
        ("a.rs", "Slow", "enum Kind { Fast, Slow }", ("Fast", "Idle, Fast")),
        ("a.rs", "f", 'const T: u8 = 10;\nfn f() { println!("{T}"); }', ("10", "30")),
        ("a.c", "f", "#define B 10\n#define T (B + 1)\nint f() { return T; }\n", ("10", "30")),
        ("a.py", "T", 'T = r"\\\\"\n', ("\\\\", "")),
        ("a.go", "f", "package a\nfunc f() { a <- b }\n", ("<- ", "< -")),
        ("Net.kt", "TIMEOUT", "object Net {\n    const val TIMEOUT = 10\n}\n", ("10", "30")),
        ("Net.kt", "post", "val T = 10\nfun post(\n  a: A\n) {\n  send(T)\n}\n", ("10", "30")),
        ("Net.swift", "Net.post", "struct Net {\n  func post() {\n    go(10)\n  }\n}", ("10", "3")),
        ("net.php", "post", "<?php\nfunction post()\n{\n    return 10;\n}\n", ("10", "30")),
        ("a.sql", "recent", "CREATE VIEW recent AS\nSELECT *\nFROM t LIMIT 10;\n", ("10", "30")),
        ("a.tf", "var.wait", 'variable "wait" {\n  default = 10\n}\nx = var.wait\n', ("10", "30")),
        ("Makefile", "TIMEOUT", "TIMEOUT := 10\n", ("10", "30")),
        ("Makefile", "test", "T = 10\ntest:\n\tpytest --timeout $(T)\n", ("10", "30")),
        ("Dockerfile", "TIMEOUT", "FROM a\nENV TIMEOUT \\\n10\n", ("10", "30")),
        ("app.properties", "net.timeout", "net.timeout=10\n", ("10", "30")),
        ("a.kt", "post", "fun post() {\n  a()\n// b()\n/*\nc\n*/\n  go(10)\n}\n", ("10", "30")),
        ("a.kt", "SQL", 'val SQL = """\nLIMIT 10\n"""\n', ("10", "30")),
        ("a.lua", "post", "function post()\n  a()\n-- b()\n  go(10)\nend\n", ("10", "30")),
        ("a.swift", "post", "func post() {\n#if DEBUG\ngo(10)\n#endif\n}\n", ("10", "30")),
        ("Makefile", "test", "test:\n\ta\nifdef CI\n\tb\nelse\n\tc 10\nendif\n", ("10", "30")),
        ("Makefile", "run", "define run\npytest 10\nendef\n", ("10", "30")),
        ("a.tf", "policy", "policy = <<EOT\nwait 10\nEOT\n", ("10", "30")),
        ("app.ini", "db", "[db]\nhost = a\n\nwait = 10\n[web]\n", ("10", "30")),
        (
            "a.sh",
            "a.b",
            "a.b() {\n  while c; do case $1 in\n  d) e 10 ;;\n  esac done\n}",
            ("10", "3"),
        ),
        ("a.sh", "f", "f() { while a; do if [[ b ]] then c 10; fi done }", ("10", "30")),
        (".env", "TIMEOUT", "TIMEOUT=10\n", ("10", "30")),
    ],
)
def test_a_change_to_what_sets_the_value_is_flagged(project, path, symbol, text, edit):
    note = cite(project, path, symbol, text)
    project.code(path, edited(text, edit))
    assert set(kinds(project)) == {"stale_note"}
    project.api.confirm(note.id)
    assert kinds(project) == []


@pytest.mark.parametrize(
    ("path", "symbol", "text", "edit"),
    [
        ("a.py", "post", POST, ("OTHER = 1", "OTHER = 2")),
        ("a.py", "f", "t = 10\ndef f(t): return t\n", ("10", "30")),
        ("a.py", "f", "t = 10\ndef f(): return g(t=1).t\n", ("10", "30")),
        ("a.py", "T", "T = 1\ndef f():\n    T = 10\nclass A:\n    T = 10\n", ("10", "30")),
        ("a.py", "T", "if A:\n    U = 10\n    T = 1\n", ("10", "30")),
        ("a.py", "T", BRANCHED, ("if PROD", "if (PROD)")),
        ("A.java", "t", "class A { int t = 1; void f() { t = 10; } }", ("10", "30")),
        ("a.py", "t", "class A:\n t: int\n def __init__(self, a): self.t = a\n", ("a)", "a, b)")),
        ("a.py", "log", "log = get()\ndef f(): log.info(10)\n", ("10", "30")),
        ("a.sh", "T", "if a; then T=10; fi\n", ("; ", "\n")),
        ("a.sh", "T", "T=1\nf() { local T; T=10; }\n", ("10", "30")),
        ("a.go", "t", "package a\nvar t = 1\nfunc f() { t := 2; t = 10 }\n", ("10", "30")),
        ("a.h", "T", "#ifndef A_H\n#define A_H\n#define T 10\n#endif\n", ("A_H", "B_H")),
        ("a.rs", "Text", "enum Kind { Fast, Text(String) }", ("Fast", "Idle, Fast")),
        ("a.kt", "A.T", "class A {\n  val T = 1\n  var u = 10\n  fun f() = T + u\n}", ("10", "30")),
        ("a.tf", "wait", "wait = 10\nother = 1\n", ("wait =", "\nwait   =")),
        ("app.ini", "db", "[db]\nhost = a\n[web]\nwait = 10\n", ("10", "30")),
        ("Makefile", "run", "define run\npytest\nendef\n# 10\nT = 10\n", ("10", "30")),
        ("a.kt", "f", 'fun f() {\n  a("(")\n}\n// 10\nfun g() {\n  b(10)\n}\n', ("10", "30")),
        ("Makefile", "lint", "lint:\n\truff\n\ntest:\n\tpytest 10\n", ("10", "30")),
    ],
)
def test_a_change_beside_it_is_not(project, path, symbol, text, edit):
    cite(project, path, symbol, text)
    project.code(path, edited(text, edit))
    assert kinds(project) == []


def test_a_changed_constant_is_named_shown_and_settled_by_an_edit(project):
    note = cite(project, "a.py", "post", POST)
    assert "  - a.py::post reads TIMEOUT " in project.read(note.path)
    project.commit()
    project.replace("../a.py", "* 2", "* 6")
    (shown,) = project.api.review().items[0].evidence
    assert shown.why == "cites a.py::post, whose constant TIMEOUT has changed"
    assert shown.diff == "-TIMEOUT = BASE * 2\n+TIMEOUT = BASE * 6"
    assert project.api.notes.edit(note.id, "It is 30 (`a.py::post`).").drift == []


def test_a_constant_that_leaves_the_file_is_flagged_and_can_be_confirmed(project):
    note = cite(project, "a.py", "post", POST)
    project.replace("../a.py", "TIMEOUT = BASE * 2", "from conf import TIMEOUT")
    assert kinds(project) == ["stale_note"]
    project.api.confirm(note.id)
    assert " reads " not in project.read(note.path)


def test_constants_follow_their_reader_to_a_renamed_file(project):
    cite(project, "a.py", "post", POST)
    project.commit()
    project.git("mv", "a.py", "b.py")
    assert kinds(project) == ["code_moved"]
    project.replace("../b.py", "* 2", "* 6")
    assert kinds(project) == ["stale_note", "code_moved"]


def test_pin_adds_the_constants_that_a_note_lacks_as_they_were_when_it_was_written(project):
    note = cite(project, "a.py", "post", POST)
    project.write(note.path, re.sub(r".* reads .*\n", "", project.read(note.path)))
    project.commit()
    project.replace("../a.py", "* 2", "* 6")
    assert kinds(project) == []
    assert project.api.pin()[0].drift == ["cites a.py::post, whose constant TIMEOUT has changed"]


@pytest.mark.parametrize("path", ["Makefile", "Dockerfile"])
def test_deleting_a_file_with_no_suffix_is_flagged(project, path):
    cite(project, path, "TIMEOUT", "ARG TIMEOUT=10\n")
    (project.path / path).unlink()
    assert kinds(project) == ["stale_note"]


def test_a_namespace_is_no_file_but_a_file_that_looks_like_one_is_pointed_out(project):
    project.code("BUILD", "TIMEOUT = 10\n")
    note = project.api.notes.add("knowledge", "Limit", "`Profile::new` reads `BUILD::TIMEOUT`.")
    assert [one.reason for one in note.unresolved] == [
        "to have it watched, write `./BUILD::TIMEOUT`"
    ]
    assert project.api.notes.edit(note.id, "See `./BUILD::TIMEOUT`.").pinned == ["BUILD::TIMEOUT"]


@pytest.mark.parametrize("damaged", [r"\1\3", r"\1g\3", r"\1\2 \3", "::connect"])
def test_a_damaged_hash_is_reported_until_the_note_is_confirmed(net, damaged):
    net.write(FILE, re.sub(r"(::connect \w)(\w)(\w+)", damaged, net.read(FILE)))
    assert kinds(net) == ["not_checked"]
    assert "damaged" in net.api.doctor().findings[0].message
    assert net.api.ask(QUESTION).outcome == "partial"
    net.api.confirm(ID)
    change(net)
    assert kinds(net) == ["stale_note"]


@pytest.mark.parametrize("state", ["uncommitted", "committed", "shallow"])
def test_an_older_twin_is_not_taken_for_a_moved_file(project, state):
    project.code("billing/conf.py", "TIMEOUT = 10\n")
    cite(project, "webhook/conf.py", "TIMEOUT", "TIMEOUT = 10\n")
    project.commit()
    project.git("mv", "webhook/conf.py", "webhook/settings.py")
    project.code("webhook/settings.py", "TIMEOUT = 30\n")
    if state != "uncommitted":
        project = project.clone(*(["--depth=1"] if state == "shallow" else []))
    (finding,) = project.api.check().findings
    assert "webhook/settings.py has a different TIMEOUT" in finding.message


def test_nor_for_a_deleted_one_and_it_does_not_hide_a_real_move(project):
    project.code("billing/conf.py", "TIMEOUT = 10\n")
    cite(project, "webhook/conf.py", "TIMEOUT", "TIMEOUT = 10\n")
    project.commit()
    project.git("rm", "webhook/conf.py")
    assert kinds(project) == ["stale_note"]
    project.code("hooks.py", "TIMEOUT = 10\n")
    assert kinds(project) == ["code_moved"]


def test_a_removed_name_does_not_slide_to_a_namesake(project):
    cite(project, "a.py", "TIMEOUT", "TIMEOUT = 10\nclass Fake:\n    TIMEOUT = 10\n")
    project.code("a.py", "class Fake:\n    TIMEOUT = 10\n")
    (finding,) = project.api.check().findings
    assert "is gone" in finding.message


@pytest.mark.parametrize(
    ("path", "written"),
    [("t.py", "pytest t.py"), ("t.py", "pytest ./t.py"), ("Kiln Tools/t.py", "Kiln Tools/t.py")],
)
def test_a_span_with_a_space_is_read_as_the_file_that_exists(project, path, written):
    project.code(path, "def main(): pass\n")
    note = project.api.notes.add("knowledge", "Run", f"Run `{written}::main`.")
    assert (note.pinned, note.unresolved) == ([f"{path}::main"], [])
    note = project.api.notes.add("knowledge", "Walk", f"Run `{written}::walk`.")
    assert [one.reason for one in note.unresolved] == [f"{path} has no such definition"]
