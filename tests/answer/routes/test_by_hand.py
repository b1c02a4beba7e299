"""Rows, marks and slow notes that a person writes or takes back."""

import pytest

from pensieve import InputError

QUESTION = "Which module owns the cursor?"


@pytest.fixture
def bank(project):
    project.note("cursor", "# Cursor ownership\n\nThe brush module owns the cursor.")
    return project


def test_taking_back_what_is_not_there_names_the_nearest(bank):
    bank.api.ask(QUESTION, wrong=True)
    bank.api.routes.add("pointer", "cursor")
    with pytest.raises(InputError, match=r"Did you mean pointer\?$"):
        bank.api.routes.remove("pointr")
    with pytest.raises(InputError, match=r"Did you mean Which module owns the cursor\?$"):
        bank.api.routes.remove_wrong("Which module owns?")
