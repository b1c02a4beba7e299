"""The commands as a Typer application: help, shell completion and usage errors."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from pensieve import __version__
from pensieve.cli import commands, spec
from pensieve.cli.spec import Arg, Param

Execute = Callable[[Callable[..., Any], dict[str, Any]], int]
_SETTINGS: dict[str, Any] = {
    "context_settings": {"help_option_names": ["-h", "--help"]},
    "no_args_is_help": True,
    "rich_markup_mode": None,
    "pretty_exceptions_enable": False,
}


class _Sections(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the commands under their headings, and only then the options."""
        for heading, names in commands.SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{name:11}", self.commands[name].get_short_help_str(64)) for name in names]
                )
        super().format_options(ctx, formatter)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List nothing more."""


def build(execute: Execute) -> typer.Typer:
    app = typer.Typer(cls=_Sections, **_SETTINGS)
    before: dict[str, Any] = {}

    def show_version(asked: bool) -> None:
        if asked:
            print(f"pensieve {__version__}")
            raise typer.Exit

    @app.callback()
    def pensieve(
        dir: Annotated[
            str | None,
            typer.Option(
                "--dir",
                metavar="PATH",
                help="The bank. Default: PENSIEVE_DIR, else the nearest .pensieve/.",
            ),
        ] = None,
        version: Annotated[
            bool,
            typer.Option(
                "--version", help="Show the version and exit.", callback=show_version, is_eager=True
            ),
        ] = False,
    ) -> None:
        """A project's memory: a bank of markdown notes in .pensieve/, tied to the code that they
        cite. Start with `pensieve init`."""
        before["dir"] = dir

    def register(group: typer.Typer, label: str, function: Callable[..., Any]) -> None:
        def command(**values: Any) -> None:
            given = {key: value for key, value in values.items() if value is not None}
            raise typer.Exit(execute(function, before | given))

        parameters = [_parameter(param) for param in (*spec.params(function), spec.JSON)]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(label, help=inspect.getdoc(function), hidden=label in commands.HIDDEN)(
            command
        )

    for name, entry in commands.ALL.items():
        if isinstance(entry, str):
            register(app, name, commands.function(name))
            continue
        group = typer.Typer(help=entry[0], **_SETTINGS)
        for subcommand in entry[1].split():
            register(group, subcommand, commands.function(name, subcommand))
        app.add_typer(group, name=name)
    return app


def _parameter(param: Param) -> inspect.Parameter:
    marker = param.marker
    shown = bool(param.default) and not param.required
    if isinstance(marker, Arg):
        info = typer.Argument(help=marker.help, metavar=marker.metavar, show_default=shown)
    else:
        info = typer.Option(
            marker.flag,
            help=marker.help,
            metavar=marker.metavar,
            hidden=marker.hidden,
            show_default=shown,
        )
    kind, default = (list[str], None) if param.repeats else (param.annotation, param.default)
    if param.required:
        default = inspect.Parameter.empty
    annotation = Annotated[kind, info]  # type: ignore[valid-type]
    return inspect.Parameter(
        param.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
