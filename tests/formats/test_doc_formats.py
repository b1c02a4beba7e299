"""reStructuredText, MDX, and what site generators and note apps add to markdown."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pensieve import InputError
from pensieve.formats import mdx, rst
from pensieve.formats.parse import parse
from pensieve.record import values_of
from tests.support import ids

RST = """\
.. _kiln:

==========
Kiln guide
==========

|build|

.. |build| image:: build.svg

.. toctree::
   :hidden:

   glazes

Firing
------

Call :func:`~kiln.oven.fire` with ``cone=6``, as `the chart
<https://example.org/chart>`_ says::

    fire(cone=6)

.. warning:: Never open a hot kiln.

   The pots crack.

Cones
-----

====  =======
Cone  Degrees
====  =======
6     1222
====  =======

.. envvar:: KILN_PORT

   Where the controller listens. See :doc:`glazes`.
"""

MDX = """\
import Tabs from '@theme/Tabs';
export const Box = () => (
  <div />
);

# Kiln guide

{/* A remark
for editors. */}

<Tabs>
  <TabItem
    value="gas" label="Gas">
    Open the <Term id="v">valve</Term> with `<Lever>`.

    ```js
    import kiln from 'kiln';
    ```
  </TabItem>
</Tabs>

<Callout type="warning">
    Never open a hot kiln.
</Callout>
"""


def passages(name, text):
    return [values_of(passage)[:4] for passage in parse(name, text).content.passages]


def test_restructured_text():
    firing = "Call `fire` with `cone=6`, as [the chart](https://example.org/chart) says:"
    port = "Where the controller listens. See [glazes](glazes.rst)."
    assert parse("a.rst", RST).note.title == "Kiln guide"
    assert passages("a.rst", RST) == [
        (f"{firing}\n\n```\nfire(cone=6)\n```", 19, ("Firing",), ""),
        ("Never open a hot kiln.\n\nThe pots crack.", 24, ("Firing",), "pitfall"),
        ("| Cone | Degrees |\n|---|---|\n| 6 | 1222 |", 33, ("Cones",), ""),
        (port, 39, ("Cones", "`KILN_PORT`"), ""),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "+---+-----+\n| a | b   |\n+===+=====+\n| 1 | two |\n|   | too |\n+---+-----+\n",
        ".. list-table::\n\n   * - a\n     - b\n   * - 1\n     - two\n       too\n",
        '.. csv-table::\n   :header: a, b\n\n   1, "two too"\n',
    ],
)
def test_tables_of_restructured_text(table):
    assert passages("a.rst", table)[0][0] == "| a | b |\n|---|---|\n| 1 | two too |"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run:\n\n::\n\n    fire\n\nWait.", "Run:\n\n```\nfire\n```\n\nWait."),
        ("Run:\n\n>>> fire()\n1\n\nWait.", "Run:\n\n```pycon\n>>> fire()\n1\n```\n\nWait."),
        (".. code-block:: sh\n   :linenos:\n\n   fire", "```sh\nfire\n```"),
        (".. [1] The chart.", "[1] The chart."),
        (".. topic:: Cones\n\n   Use six.", "**Cones**\n\nUse six."),
        (".. tabs::\n\n   .. tab:: Gas\n\n      Light it.", "Light it."),
        ("See Cones_, not id_.\n\n.. _cones: c.html", "See [Cones](c.html), not id_."),
        ("See `the chart`_.\n\n.. _The chart: c.html", "See [the chart](c.html)."),
        (
            "+-----+---+\n| a   | b |\n+=====+===+\n| x|y | 2 |\n+-----+---+",
            "| a | b |\n|---|---|\n| x\\|y | 2 |",
        ),
        (
            "====  ====\n名称  温度\n====  ====\n陶器  1222\n====  ====",
            "| 名称 | 温度 |\n|---|---|\n| 陶器 | 1222 |",
        ),
    ],
)
def test_restructured_text_is_quoted_as_markdown(text, expected):
    assert [passage[0] for passage in passages("a.rst", text)] == [expected]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rst", ".. warning::\n\n   Hot."),
        ("a.rst", ".. warning:: Hot."),
        ("a.rst", "\n.. admonition:: Mind\n   :class: danger\n\n   Hot."),
        ("a.md", "⚠️ Hot."),
    ],
)
def test_a_warning_is_a_pitfall_up_to_its_end(name, text):
    hot, cold = parse(name, f"{text}\n\nCold.").content.passages
    assert hot.text.endswith("Hot.")
    assert (hot.role, cold.text, cold.role) == ("pitfall", "Cold.", "")


def test_long_code_is_cut_into_fenced_pieces_that_keep_their_lines():
    code = [f"fire(step={at}, slowly=True)" for at in range(100)]
    found = passages("a.md", "\n".join(["```python", *code, "```"]))
    pieces = [text.split("\n") for text, *_ in found]
    assert len(pieces) > 1
    assert {(piece[0], piece[-1]) for piece in pieces} == {("```python", "```")}
    assert [line for piece in pieces for line in piece[1:-1]] == code
    assert [code[line - 1] for _, line, *_ in found] == [piece[1] for piece in pieces]


@pytest.mark.parametrize("name", ["a.mdx", "a.md"])
def test_mdx(name):
    gas = "Open the valve with `<Lever>`.\n\n```js\nimport kiln from 'kiln';\n```"
    assert passages(name, MDX) == [
        (gas, 14, ("Gas",), ""),
        ("Never open a hot kiln.", 23, (), "pitfall"),
    ]


@given(st.lists(st.sampled_from([*RST.split("\n"), *MDX.split("\n"), "::", "- a", ">>> a", "`"])))
def test_conversion_keeps_every_line_in_place(lines):
    text = "\n".join([*lines, "", "", "Last."])
    assert rst.as_markdown(text).count("\n") == text.count("\n")
    assert mdx.as_markdown(text).count("\n") == text.count("\n")


@pytest.mark.parametrize(("name", "text"), [("a.rst", RST), ("a.mdx", MDX), ("a.md", MDX)])
def test_the_page_shows_them_rendered(project, name, text):
    project.write(name, text)
    project.run("view", "--output", "page.html")
    page = (project.path / "page.html").read_text(encoding="utf-8")
    assert 'class=\\"callout warning\\"' in page
    assert "toctree" not in page
    assert "@theme" not in page


@pytest.mark.parametrize(
    "callout",
    [
        "!!! warning\n\n    Hot.",
        "> [!CAUTION]\n> Hot.",
        "> **Warning**\n> Hot.",
        "::: danger\nHot.\n:::",
        ":::warning\nHot.\n:::",
        "```{admonition}\n:class: warning\nHot.\n```",
        '{{% alert color="warning" %}}\nHot.\n{{% /alert %}}',
    ],
)
def test_a_callout_that_warns_is_a_pitfall(callout):
    found = parse("a.md", f"{callout}\n\nCold.\n").content.passages
    assert [(passage.text, passage.role) for passage in found] == [
        ("Hot.", "pitfall"),
        ("Cold.", ""),
    ]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("20220510-use-queue.md", "A."),
        ("daily.journal.2022.05.10.md", "A."),
        ("journals/2022_05_10.md", "A."),
        ("blog/2022/05/10/queue.md", "A."),
        ("a.md", "---\ncreated: 1652184000000\n---\nA."),
        ("a.md", "---\ndate: 2022-05-10 23:00:00 -0800\n---\nA."),
        ("a.md", "+++\npublishDate = 2022-05-10T09:00:00Z\n+++\nA."),
        ("a.md", '---\ndate: "[[2022-05-10]]"\n---\nA.'),
        ("a.md", "# A\n\n- Status: accepted\n- Deciders: ops\n- Date: 2022-05-10"),
        ("a.md", "# A\n\n日期：2022年5月10日"),
        ("a.rst", "A\n=\n\n:Date: 2022-05-10\n"),
    ],
)
def test_dates(path, text):
    assert parse(path, text).note.date == "2022-05-10"


@pytest.mark.parametrize(
    "header",
    [
        '+++\n[taxonomies]\ntags = ["a", "b"]\n+++',
        "---\ntags:\n  - a\n  - label: b\n    permalink: /b\n---",
    ],
)
def test_tags(header):
    assert parse("a.md", f"{header}\nA.").note.tags == ("a", "b")


@pytest.mark.parametrize("header", ["---\ntitle: A\n\ntags: [a]", "+++\ntags = ['a']"])
def test_a_note_whose_tags_are_in_unclosed_frontmatter_is_not_taken_for_untagged(project, header):
    project.write("a.md", f"{header}\n\nThe kiln is hot.")
    assert ids(project.api.recall("kiln")) == ["a"]
    assert ids(project.api.scoped(["b"]).recall("kiln")) == []


def test_doctor_names_tags_with_no_commas(project):
    project.write("a.md", "---\ntags: billing urgent\n---\nA.")
    project.write("b.md", "---\ntags: [on call]\n---\nB.")
    found = project.api.doctor().findings
    assert [(finding.kind, finding.id) for finding in found] == [("ambiguous_tags", "a")]


def test_an_alias_or_a_title_finds_its_note(project):
    project.note("p1", "# The Editor's Plan\n\nShip in spring.", aliases=["Bluebird"])
    project.note("one", "See [[bluebird]] and ![[pic.png]].")
    project.note("two", "See [[The Editor's Plan#Dates|the plan]].")
    project.note("three", "See [[the plan|p1]].", desc="", created=1652184000000)
    assert "p1" in ids(project.api.recall("Bluebird"))
    assert project.api.doctor().findings == []
    assert ids(project.api.notes.show("p1").backlinks) == ["one", "three", "two"]
    with pytest.raises(InputError, match="Did you mean p1"):
        project.api.notes.retire("Bluebird")


def test_a_path_means_that_file_alone(project):
    project.note("guide/authentication/cli", "Log in.")
    project.note("guide/index", "Start.")
    project.note("guide/deep/index", "[CLI](../reference/cli.md), and [home](/index.md).")
    assert ids(project.api.notes.show("guide/deep/index").links) == ["guide/index"]
    assert [finding.message for finding in project.api.doctor().findings] == [
        "links to guide/reference/cli, which does not exist."
    ]


@pytest.mark.parametrize(
    "aside",
    [
        "> ## Warning\n> The pots are hot.",
        "> ## Warning\n>\n> > The pots are hot.",
        "> [!NOTE]\n> ## Warning\n> The pots are hot.",
        "::: details\n## Warning\nThe pots are hot.\n:::",
        "!!! note\n    ## Warning\n    The pots are hot.",
        "{{< note >}}\n## Warning\nThe pots are hot.\n{{< /note >}}",
        "<Callout>\n## Warning\nThe pots are hot.\n</Callout>",
    ],
)
def test_a_heading_in_an_aside_ends_with_it(aside):
    text = f"# Kiln\n\n## Firing\n\n{aside}\n\nLet it cool.\n\n### Cones\n\nUse cone 6.\n"
    found = parse("knowledge/kiln.mdx", text).content.passages
    assert [(passage.text, passage.headings, passage.role) for passage in found] == [
        ("The pots are hot.", ("Firing", "Warning"), "pitfall"),
        ("Let it cool.", ("Firing",), ""),
        ("Use cone 6.", ("Firing", "Cones"), ""),
    ]


def test_a_heading_in_one_tab_is_not_above_the_next():
    text = (
        '# Kiln\n\n=== "Gas"\n    ## Burners\n    Light them.\n\n=== "Electric"\n    Plug it in.\n'
    )
    last = parse("knowledge/kiln.md", text).content.passages[-1]
    assert (last.text, last.headings) == ("Plug it in.", ("Electric",))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('A.\n\n!!! bug "Mind"\n    Hot.', [("A.", 1), ("**Mind** Hot.", 3)]),
        ("A.\n\n!!! bug\n\n\n  Hot.\n\n\n  Still.", [("A.", 1), ("Hot.\n\nStill.", 6)]),
        ("::: bug\n::: tip\nIn.\n:::\nHot.\n:::\nOut.", [("In.\n\nHot.", 3), ("Out.", 7)]),
        ("::: bug\n~~~\n:::\n~~~\n:::\nOut.", [("```\n:::\n```", 2), ("Out.", 6)]),
        ("- ::: bug\n  Never closed.\n\nOut.", [("Never closed.", 2), ("Out.", 4)]),
        ("(a/b c)=\n```{toctree}\nx\n```\n:::{image} a.png\nb\n:::\nA.", [("A.", 8)]),
        ("````{note}\n:name: n\n```\nx\n```\n````", [("```\nx\n```", 3)]),
        ("A.\n{% include b %}\n\n    {{< /tabs >}}", [("A.", 1)]),
        ("<div>\n::: tip\nA.\n:::\n{{< b >}}\n</div>", [("A.", 1)]),
    ],
)
def test_site_syntax_leaves_the_text_at_its_lines(text, expected):
    assert [passage[:2] for passage in passages("a.md", text)] == expected


def test_boxes_that_are_never_closed_lose_no_text():
    assert passages("a.md", "::: tip\n" * 500 + "\nLast.")[-1][0].endswith("Last.")
