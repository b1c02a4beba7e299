import pytest

from tests.code.pinned import with_a_pinned_note


@pytest.fixture
def net(project):
    return with_a_pinned_note(project)
