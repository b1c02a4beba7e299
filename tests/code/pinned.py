"""A small project with one pinned note, for the tests of pins."""

NET = """\
RETRIES = 3


def connect(host):
    timeout = 600
    return dial(host, timeout)


def close(connection):
    connection.shut(grace=5)
"""
BODY = """\
A connection times out after 600 seconds, as set in `src/net.py::connect`.

## Closing

Closing a socket allows 5 seconds of grace (`src/net.py::close`).
"""
ID = "knowledge/connection-timeout"
FILE = f"{ID}/content.md"
QUESTION = "After how many seconds does a connection time out?"
OTHER_QUESTION = "How much grace does closing a socket allow?"


def with_a_pinned_note(project):
    project.code("src/net.py", NET)
    project.commit()
    project.api.notes.add("knowledge", "Connection timeout", BODY, long_term=True)
    project.commit()
    return project


def change(project, old="600", new="30"):
    project.replace("../src/net.py", old, new)


def kinds(project, **options):
    return [finding.kind for finding in project.api.check(**options).findings]
