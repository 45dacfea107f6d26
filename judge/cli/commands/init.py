"""The `judge init` command."""

import shlex
from pathlib import Path

import click

from judge.api.workspace import copy_examples
from judge.cli import console
from judge.text import visible


@click.command("init")
@click.argument(
    "folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default="."
)
def command(folder: Path) -> None:
    """Start a workspace with the example problems. Nothing that exists is changed.

    \b
    Examples:
      judge init
      judge init contest
    """
    added, kept = copy_examples(folder)
    place = "this folder" if folder == Path() else visible(str(folder))
    lines = [f"Added {', '.join(added)} to {place}."] if added else []
    lines += [f"Left as they were: {', '.join(kept)}."] if kept else []
    program = shlex.join(console.program_words())
    steps = [f"cd {shlex.quote(str(folder))}"] * (folder != Path())
    steps += [f"{program} run tenka", f"{program} new my-problem"]
    wrapped = console.screen().wrap("\n".join(lines))
    console.show_lines([*wrapped, "", "Next:", *(f"  {visible(step)}" for step in steps)])
