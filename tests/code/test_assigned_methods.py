"""Methods that are assigned to an object one by one, as in `res.send = function …`."""

import pytest

from tests.code.pinned import kinds

RESPONSE = """\
var LIMIT = 999;
var res = {};

res.status = function (code) {
  res.check(code);
  return code < LIMIT ? res.set(code) : null;
};

res.check = (code) => code > 100;

res.set = res.header = function (code) {
  return code + 1;
};
"""


def pinned(project, path, text):
    project.code(path, text)
    project.api.notes.add("decision", "Codes are checked", f"`{path}::res.status` checks a code.")


@pytest.mark.parametrize("path", ["res.js", "res.ts"])
@pytest.mark.parametrize(
    ("old", "new", "is_stale"),
    [("100", "99", False), ("+ 1", "+ 2", False), ("999", "599", True), ("null", "0", True)],
)
def test_a_method_is_not_pinned_to_its_siblings(project, path, old, new, is_stale):
    pinned(project, path, RESPONSE)
    project.code(path, RESPONSE.replace(old, new))
    assert bool(kinds(project)) == is_stale


def test_a_method_that_reads_its_objects_values_is_pinned_to_them(project):
    text = "var res = { most: 999 };\nres.status = (code) => code < res['most'];\n"
    pinned(project, "res.js", text)
    project.code("res.js", text.replace("999", "599"))
    assert kinds(project)


@pytest.mark.parametrize(
    ("target", "is_stale"), [("res.redirect", False), ("res[verb]", False), ("res['status']", True)]
)
def test_a_sibling_that_calls_a_method_is_no_part_of_it(project, target, is_stale):
    text = f"{RESPONSE}\n{target} = function () {{\n  this.status(302);\n}};\n"
    pinned(project, "res.js", text)
    project.code("res.js", text.replace("302", "307"))
    assert bool(kinds(project)) == is_stale


def test_a_call_of_a_method_is_no_part_of_it(project):
    pinned(project, "res.js", f"{RESPONSE}\nres.status(302);\n")
    project.code("res.js", f"{RESPONSE}\nres.status(307);\n")
    assert kinds(project) == []
