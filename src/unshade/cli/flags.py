"""The flags that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from unshade.options import Look, Options, Subject

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}


def together(*decorators: Decorator) -> Decorator:
    """Return one decorator that adds these flags, in this order."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _gather(command: Command) -> Command:
    @wraps(command)
    def with_options(no_guard: bool, **flags: Any) -> None:
        if no_guard and flags["guard"]:
            raise click.UsageError("--guard and --no-guard contradict each other")
        flags["guard"] = flags["guard"] or not no_guard
        given = {
            field.name: flags.pop(field.name) for field in fields(Options) if field.name in flags
        }
        command(options=Options(**given), **flags)

    return with_options


# These two hand the command one argument, `options`.
detection_flags = together(
    click.option(
        "--subject",
        type=click.Choice(get_args(Subject)),
        default=Options.subject,
        help="What the photos show.",
    ),
    click.option("--guard", type=Path, metavar="FILE", help="A guard from unshade teach."),
    click.option("--no-guard", is_flag=True, help="Let lettering be taken for shadow."),
    _gather,
)
removal_flags = together(
    click.option(
        "--look",
        type=click.Choice(get_args(Look)),
        default=Options.look,
        help="As if evenly lit, or white paper and dark ink.",
    ),
    click.option(
        "--strength", default=Options.strength, metavar="X", help="From 0 (no change) to 1."
    ),
    detection_flags,
)
password_flag = click.option(
    "--password",
    default="",
    envvar="UNSHADE_PASSWORD",
    show_envvar=True,
    show_default=False,
    metavar="P",
    help="For encrypted PDFs.",
)
lang_flag = click.option(
    "--lang", metavar="L", help="Tesseract's languages, such as deu or eng+fra.  [default: eng]"
)
jobs_flag = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"
)
