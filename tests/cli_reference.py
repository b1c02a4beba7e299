"""Write docs/cli.md from the declarations that `--help` is made of."""

import inspect
import textwrap
from collections import Counter

import typer

from pensieve.cli import commands, spec, typer_app

SHARED_FROM = 5  # An option that this many commands have is described once, at the top.
REPEATED_FROM = 3  # This many options that an earlier command has too are only named.
INTRODUCTION = """\
# CLI reference

`make generated` writes this page from the text of `--help`. [Concepts](concepts.md) says which command to use when.
An argument that several subcommands share, such as a model's `ID`, is described under the first.
"""


def page():
    sections = {
        heading: dict(_commands_in(entries)) for heading, entries in commands.SECTIONS.items()
    }
    every = {name: run for section in sections.values() for name, run in section.items()}
    uses = Counter(row for run in every.values() for row in _option_rows(run))
    shared = [row for row, count in uses.items() if count >= SHARED_FROM]
    parts = [
        INTRODUCTION,
        "## Shared options\n",
        "Every command takes `--json`, `--dir` and `-h` or `--help`. The last three here need no command.\n",
        _block(_columns([_row(spec.JSON), *_program_rows()])),
        'A command takes the next options only if it lists them as "Shared".\n',
        _block(_columns(shared)),
    ]
    described = {}
    for heading, section in sections.items():
        parts.append(f"## {heading}\n")
        for name, run in section.items():
            parts.append(_command(name, run, shared, described))
    return "\n".join(parts)


def _commands_in(entries):
    """Yield the name and the function of each command, with subcommands spelled out."""
    for name, entry in entries.items():
        if isinstance(entry, str):
            yield name, commands.function(name)
            continue
        for subcommand in entry[1].split():
            yield f"{name} {subcommand}", commands.function(name, subcommand)


def _command(name, run, shared, described):
    """Return a command's section. `described` gathers the rows of the commands before it."""
    arguments = [param for param in spec.params(run) if isinstance(param.marker, spec.Arg)]
    options = [row for row in _option_rows(run) if row not in shared]
    sibling, repeated = _longest_repeat(options, described)
    own_options = [row for row in options if row not in repeated]
    in_group = _described_in_group(name, described)
    own_arguments = [row for row in map(_row, arguments) if row not in in_group]

    heading = " ".join([name, *map(_usage, arguments)])
    summary = " ".join(inspect.getdoc(run).split())
    if repeated:
        summary += f"\nAs in `{sibling}`: {_flags(repeated)}."
    if taken := [row for row in _option_rows(run) if row in shared]:
        summary += f"\nShared: {_flags(taken)}."
    text = f"### `{heading}`\n\n{summary}\n"
    rows = described[name] = [*own_arguments, *own_options]
    return f"{text}\n{_block(_columns(rows))}" if rows else text


def _described_in_group(name, described):
    """Return the rows of the earlier subcommands of the same command."""
    group = name.split()[0]
    return [row for other, rows in described.items() if other.split()[0] == group for row in rows]


def _longest_repeat(options, described):
    """Return the earlier command that describes most of `options`, and those options."""
    repeats = {name: [row for row in options if row in rows] for name, rows in described.items()}
    name = max(repeats, key=lambda name: len(repeats[name]), default=None)
    return (name, repeats[name]) if name and len(repeats[name]) >= REPEATED_FROM else (None, [])


def _program_rows():
    program = typer.main.get_command(typer_app.build(lambda *_: 0))
    return [
        (f"{param.opts[0]} {param.metavar or ''}".strip(), param.help) for param in program.params
    ]


def _option_rows(run):
    options = [param for param in spec.params(run) if isinstance(param.marker, spec.Opt)]
    return [_row(param) for param in options if not param.marker.hidden]


def _row(param):
    """Return how a parameter is written, and what it means."""
    marker, meaning = param.marker, param.marker.help
    if param.default and not param.required:
        meaning += f" Default: {param.default}."
    if isinstance(marker, spec.Arg):
        return marker.metavar, meaning
    return f"{marker.flag} {marker.metavar or ''}".strip(), meaning


def _usage(argument):
    written = _row(argument)[0] + ("..." if argument.repeats else "")
    return written if argument.required else f"[{written}]"


def _flags(rows):
    return ", ".join(f"`{written.split()[0]}`" for written, _ in rows)


def _columns(rows):
    width = min(max(len(written) for written, _ in rows), 28) + 2
    for written, meaning in rows:
        if len(written) + 2 > width:
            yield written
            written = ""
        yield textwrap.fill(
            meaning, 100, initial_indent=written.ljust(width), subsequent_indent=" " * width
        )


def _block(lines):
    return "\n".join(["```text", *lines, "```\n"])
