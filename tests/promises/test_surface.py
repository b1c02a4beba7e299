"""What a program may rely on. A line of surface.txt is never removed; `make generated` adds new ones."""

import inspect
import json
from pathlib import Path

import pensieve
from pensieve.cli import commands, spec
from pensieve.integrations.mcp.server import TOOLS
from tests.cli.tour import EVERY, TOUR
from tests.support import UPDATE

PINNED = Path(__file__).with_name("surface.txt")
FREE_FORM = ("types", "structured")


def command_lines():
    for words in (words for words in EVERY if words[0] not in commands.HIDDEN):
        declared = [*spec.params(commands.function(*words)), spec.JSON]
        arguments = [param for param in declared if isinstance(param.marker, spec.Arg)]
        yield f"command {' '.join(words)}"
        yield from (
            f"argument {' '.join(words)} {at} {param.marker.metavar}"
            for at, param in enumerate(arguments, 1)
        )
        options = (param.marker.flag for param in declared if param not in arguments)
        yield from (
            f"flag {' '.join(words)} {flag}" for option in options for flag in option.split("/")
        )


def keys(value, path=""):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from () if key in FREE_FORM else keys(item, f"{path}.{key}")
    for item in value if isinstance(value, list) else ():
        yield from keys(item, f"{path}[]")


def json_lines(project):
    project.commit()
    for line in TOUR:
        name = " ".join(line[:2] if tuple(line[:2]) in EVERY else line[:1])
        yield from (f"json {name} {key}" for key in keys(project.json(*line)))
    project.replace("pipelines/deploy.md", "We deploy", "We release")
    project.write("invalid.md", "---\na: b: c\n---\n")
    project.api.retain("Northwind likes graphs.", tags=["customer:northwind"])
    for line, code in (
        (["check"], 1),
        (["doctor", "--dry-run"], 1),
        (["model", "show", "releasing"], 0),
        (["sync"], 0),
    ):
        yield from (
            f"json {' '.join(line[: 1 + (line[0] == 'model')])} {key}"
            for key in keys(project.json(*line, code=code))
        )
    basis = project.json("consolidate", "--brief")["basis"]
    verdicts = json.dumps({"basis": basis, "verdicts": []})
    submitted = project.json("consolidate", "--submit", "-", "--no-refresh", stdin=verdicts)
    yield from (f"json consolidate {key}" for key in keys(submitted))
    # Only a model that a reader wrote has previous claims to show.
    project.replace("models/releasing.md", "engine: extractive", "engine: agent")
    brief = project.json("model", "brief", "releasing")
    yield from (f"json model brief {key}" for key in keys(brief))


def python_lines(api):
    yield from (f"python pensieve.{name}" for name in pensieve.__all__)
    for prefix, owner in {
        "": api,
        **{
            f"{name}.": getattr(api, name)
            for name in ("models", "notes", "routes", "operations", "reminders", "banks")
        },
    }.items():
        for name in (name for name in dir(owner) if not name.startswith("_")):
            yield f"python Pensieve.{prefix}{name}"
            member = getattr(owner, name)
            for at, parameter in enumerate(
                inspect.signature(member).parameters.values() if callable(member) else ()
            ):
                place = "keyword" if parameter.kind >= parameter.KEYWORD_ONLY else at + 1
                yield f"python Pensieve.{prefix}{name} {place} {parameter.name}"


def mcp_lines():
    for tool in TOOLS:
        yield f"mcp {tool.name}"
        for parameter in tool.parameters:
            yield f"mcp {tool.name} {parameter.name}"
            if parameter.default is not parameter.empty:
                yield f"mcp {tool.name} {parameter.name} optional"


def test_the_public_surface_is_pinned(project):
    project.use_example(models=True)
    current = {*command_lines(), *json_lines(project), *python_lines(project.api), *mcp_lines()}
    pinned = set(PINNED.read_text().splitlines())
    assert pinned - current == set(), "a released name is gone"
    if UPDATE:
        PINNED.write_text("".join(f"{line}\n" for line in sorted(current)))
    else:
        assert current - pinned == set(), (
            "new public names: if they are meant, run `make generated`"
        )


def test_exit_codes():
    assert (pensieve.InputError.exit_code, pensieve.WorkError.exit_code) == (2, 3)
