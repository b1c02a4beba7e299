"""Keys of TOML, JSON and YAML files."""

import pytest

from pensieve.code.definitions import AMBIGUOUS, MISSING, UNPARSABLE, Unresolved, outline

SAMPLES = {
    "a.toml": """\
[project]
requires-python = ">=3.11"  # Why.
tags = [
  "a]",
]

[[tool.rule]]
name = "one"
[[tool.rule]]
name = '''
[two]'''
"a.b/c" = {d = 1}
"caf\\u00e9" = 2
""",
    "a.json": """\
{
  // A comment.
  "options": {"url": "http://a/*b*/", /* c */
    "paths": {"@/*": ["src",],},
  },
  "a.b": {"c": 1}
}
""",
    "a.yml": """\
on:
  push: {branches: [main]}

# Why.
base: &base
  image: !Ref one
jobs:
  - <<: *base
    run: |
      make
  - run: test
---
kind: Service
""",
}


def digest(path, text):
    return outline(path, text).find("a").digest


@pytest.mark.parametrize(
    ("path", "symbol", "name", "spans"),
    [
        ("a.toml", "requires-python", "project.requires-python", [(2, 2)]),
        ("a.toml", "project", "project", [(1, 5)]),
        ("a.toml", "project.tags.0", "project.tags.0", [(3, 5)]),
        ("a.toml", "tool.rule[1].name", "tool.rule.1.name", [(10, 11)]),
        ("a.toml", '"a.b/c".d', "tool.rule.1.a.b/c.d", [(12, 12)]),
        ("a.toml", "café", "tool.rule.1.café", [(13, 13)]),
        ("a.json", "options", "options", [(3, 5)]),
        ("a.json", "paths.@/*.0", "options.paths.@/*.0", [(4, 4)]),
        ("a.json", "a.b::c", "a.b.c", [(6, 6)]),
        ("a.yml", "on", "on", [(1, 2)]),
        ("a.yml", "jobs.0.image", "jobs.0.image", [(6, 6)]),
        ("a.yml", "jobs.0.run", "jobs.0.run", [(9, 10)]),
        ("a.yml", "kind", "kind", [(13, 13)]),
    ],
)
def test_a_key_is_found(path, symbol, name, spans):
    found = outline(path, SAMPLES[path]).find(symbol)
    assert (found.name, list(found.spans)) == (name, spans)


def test_ambiguous_and_missing_keys():
    keys = outline("a.yml", SAMPLES["a.yml"])
    assert keys.find("run") == Unresolved(AMBIGUOUS, ("jobs.0.run", "jobs.1.run"))
    assert keys.find("jobs.2") == Unresolved(MISSING)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.toml", "[a]\nc = [1, true]\nb = 'x'"),
        ("a.json", '{"a": {"b": "\\u0078", "c": [1, true]}}'),
        ("a.yml", "z: &z {b: 'x'}\na:\n  <<: *z\n  c:\n  - 1\n  - True"),
    ],
)
def test_the_stored_digest_is_of_the_value_alone(path, text):
    assert digest(path, text) == "a89bc9ca1ec9"


@pytest.mark.parametrize(
    ("one", "other"),
    [("3.10", "3.1"), ("1", "'1'"), ("[b, c]", "[c, b]"), ("!Ref b", "!Sub b"), ("[]", "{}")],
)
def test_another_value_has_another_digest(one, other):
    assert digest("a.yml", f"a: {one}") != digest("a.yml", f"a: {other}")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.toml", "a = "),
        ("a.json", '{"a": 1 2}'),
        ("a.json", '{"a": 1} /* b'),
        ("a.yml", "a: [b"),
        ("a.yml", "a: &a [*a]"),
        ("a.toml", "a = " + "[" * 50_000 + "]" * 50_000),
        ("a.json", "[" * 50_000 + "]" * 50_000),
        ("a.yml", "a: " + "[" * 50_000 + "]" * 50_000),
    ],
    ids=lambda value: value[:12],
)
def test_unparsable(path, text):
    assert outline(path, text).find("a") == Unresolved(UNPARSABLE)


def test_aliases_are_never_expanded():
    levels = [f"k{n + 1}: &k{n + 1} [*k{n}, *k{n}, *k{n}]" for n in range(60)]
    keys = outline("a.yml", "\n".join(["k0: &k0 x", *levels]))
    assert keys.find("k60.2.1").digest == keys.find("k58").digest
    assert len(keys.names()) < 300
