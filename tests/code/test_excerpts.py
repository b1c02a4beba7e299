"""The words of a note that `review` puts beside a change."""

import pytest

from tests.code.pinned import NET, change

CONNECT, CLOSE = "`src/net.py::connect`", "`src/net.py::close`"
WAITS = f"| Call | Seconds |\n|---|---|\n| {CONNECT} | 600 |"
TRIES = f"| Call | Tries |\n|---|---|\n| {CONNECT} | 3 |"


def excerpt_of(project, body):
    project.code("src/net.py", NET)
    project.api.notes.add("knowledge", "Limits", body)
    change(project)
    (item,) = project.api.review().items
    return item.evidence[0].text


def test_a_row_comes_under_its_header_without_the_rows_on_other_code(project):
    assert excerpt_of(project, f"{WAITS}\n| {CLOSE} | 5 |") == WAITS


def test_a_row_that_two_tables_have_comes_in_each(project):
    waits, tries = f"{WAITS}\n| Other | 5 |", f"{TRIES}\n| Other | 5 |"
    assert excerpt_of(project, f"{waits}\n\n## Tries\n\n{tries}") == f"{waits}\n\n{tries}"


def test_a_row_of_dashes_does_not_make_a_header_of_the_one_above(project):
    assert excerpt_of(project, f"{WAITS}\n| - | - |\n| {CLOSE} | 5 |") == f"{WAITS}\n| - | - |"


def test_a_table_in_a_list_loses_its_indent(project):
    indented = "\n".join(f"    {line}" for line in WAITS.split("\n"))
    assert excerpt_of(project, f"- Limits\n  - Waits\n\n{indented}").endswith(f"\n\n{WAITS}")


def test_a_passage_whose_heading_has_the_citation_comes_once(project):
    text = "It does two things:\n\n- It dials.\n- It waits 600 seconds."
    assert excerpt_of(project, f"## {CONNECT}\n\n{text}") == text


BY_COLUMN = f"| Limit | {CONNECT} |\n|---|---|\n| Seconds | 600 |"


@pytest.mark.parametrize(
    "table",
    [BY_COLUMN, f"<table><tr><th>Limit<th>{CONNECT}<tr><td>Seconds<td>600</table>"],
)
def test_a_citation_in_a_tables_header_is_watched(project, table):
    assert excerpt_of(project, table) == BY_COLUMN
