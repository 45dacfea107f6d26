import os
import re
import shlex
from pathlib import Path

import click

from judge.cli import console
from judge.errors import InvalidInput, Place
from judge.formats.starter import starter_files
from judge.formats.workspace import FOLDERS, MARKER, find_root
from judge.text import visible

_MOST_ID_CHARS = 64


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
    if not re.fullmatch(r"[^\W_][\w.+-]*", problem_id) or len(problem_id) > _MOST_ID_CHARS:
        fix = f"use up to {_MOST_ID_CHARS} letters, digits, '-' and '_', such as two-sum"
        raise InvalidInput(f"'{problem_id}' cannot be the id of a problem", fix)
    root = find_root(Path.cwd()) or Path.cwd()
    for taken in (root / name / problem_id for name in FOLDERS):
        if os.path.lexists(taken) and not (taken.is_dir() and not any(taken.iterdir())):
            raise InvalidInput("this exists already", "choose another id", Place(taken))
    title = re.sub(r"[-_]+", " ", problem_id).title()
    files = {root / "problems" / problem_id / n: text for n, text in starter_files(title).items()}
    if not os.path.lexists(root / MARKER):
        files[root / MARKER] = "# Defaults for every problem, such as: limits: {time: 2s}\n"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        console.show(f"made {visible(str(Place(path)))}\n")
    run = shlex.join([*console.program_words(), "run", problem_id])
    console.show("\nIt passes as it stands. Make it yours, and judge each save with:\n")
    console.show(f"  {visible(run)} --watch\n")
    return 0
