"""The `judge new` command."""

import shlex
from pathlib import Path

import click

from judge.api.workspace import start_problem
from judge.cli import console
from judge.errors import Place
from judge.text import visible


@click.command("new")
@click.argument("problem_id", metavar="ID")
def command(problem_id: str) -> int:
    """Start a problem in problems/ID.

    It is a small one that explains the format. Outside a workspace, this makes the current
    folder one.

    \b
    Example:
      judge new two-sum && judge run two-sum
    """
    for path in start_problem(problem_id, Path.cwd()):
        console.show(f"made {visible(str(Place(path)))}\n")
    run = shlex.join([*console.program_words(), "run", problem_id])
    console.show("\nIt passes as it stands. Make it yours, and judge each save with:\n")
    console.show(f"  {visible(run)} --watch\n")
    return 0
