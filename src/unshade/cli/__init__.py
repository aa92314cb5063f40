"""The `unshade` command. Each subcommand is a module here, imported only when it is named."""

import sys
import warnings
from importlib import import_module

import click
from PIL import Image

from unshade.cli.report import INTERRUPTED, MISUSED, say
from unshade.errors import UnshadeError

SUBCOMMANDS = ("mask", "read", "serve", "teach")


def main() -> None:
    # This process is ours: unshade checks its own pixel limit, and reports each fault once.
    Image.MAX_IMAGE_PIXELS = None
    warnings.filterwarnings("ignore", module="PIL|pikepdf")
    name, program = "remove", "unshade"
    if len(sys.argv) > 1 and sys.argv[1] in SUBCOMMANDS:
        name = sys.argv.pop(1)
        program += f" {name}"
    command = getattr(import_module(f"unshade.cli.{name}"), name)
    try:
        command.main(prog_name=program, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(MISUSED)
    except UnshadeError as error:
        say(str(error))
        sys.exit(MISUSED)
    except click.Abort:
        say("interrupted: run the same command again to carry on")
        sys.exit(INTERRUPTED)
