"""Write docs/cli.md from the declarations that `--help` is made of."""

import inspect

from pensieve.cli import commands, spec

FILTER = ("--tag", "--match", "--where")
INTRODUCTION = """\
# CLI reference

`pensieve COMMAND --help` explains each option. Every command takes `--json`, and `--dir PATH` for the bank. FILTER
stands for `--tag`, `--match` and `--where`, which [choose a scope](concepts.md#scope). `pensieve
--install-completion` sets up your shell, and `--version` prints the version. `make generated` writes this page.
"""


def page():
    parts = [INTRODUCTION]
    for heading, entries in commands.SECTIONS.items():
        items = (_item(name, run) for name, run in _commands_in(entries))
        parts += [f"## {heading}\n", "".join(items)]
    return "\n".join(parts)


def _commands_in(entries):
    """Yield the name and the function of each command, with subcommands spelled out."""
    for name, entry in entries.items():
        if isinstance(entry, str):
            yield name, commands.function(name)
            continue
        for subcommand in entry[1].split():
            yield f"{name} {subcommand}", commands.function(name, subcommand)


def _item(name, run):
    """Return a command's list item: its usage, what it does, and its flags."""
    arguments = [param for param in spec.params(run) if isinstance(param.marker, spec.Arg)]
    usage = " ".join([name, *map(_usage, arguments)])
    summary = " ".join(inspect.getdoc(run).split("\n\n")[0].split())
    flags = " ".join(_flags(run))
    return f"- **`{usage}`** {summary}\n" + (f"  `{flags}`\n" if flags else "")


def _usage(argument):
    written = argument.marker.metavar + ("..." if argument.repeats else "")
    return written if argument.required else f"[{written}]"


def _flags(run):
    markers = [param.marker for param in spec.params(run)]
    flags = [one.flag for one in markers if isinstance(one, spec.Opt) and not one.hidden]
    if not set(FILTER) <= set(flags):
        return flags
    return [*(flag for flag in flags if flag not in FILTER), "FILTER"]
