"""Putting the starter problem in a workspace."""

import os
import re
from pathlib import Path

from judge import data, writing
from judge.errors import InvalidInput, Place
from judge.formats.workspace.find import FOLDERS, MARKER, find_root
from judge.formats.workspace.starter import starter_files

_MOST_ID_CHARS = 64


def start_problem(problem_id: str, here: Path) -> list[Path]:
    """Create a starter problem, and return its files. Outside a workspace, `here` becomes one."""
    if not re.fullmatch(r"[^\W_][\w.+-]*", problem_id) or len(problem_id) > _MOST_ID_CHARS:
        fix = f"use up to {_MOST_ID_CHARS} letters, digits, '-' and '_', such as two-sum"
        raise InvalidInput(f"'{problem_id}' cannot be the id of a problem", fix)
    root = find_root(here) or here
    title = re.sub(r"[-_]+", " ", problem_id).title()
    files = {Path("problems", problem_id, n): text for n, text in starter_files(title).items()}
    with writing.locked(root):
        for taken in (root / name / problem_id for name in FOLDERS):
            if os.path.lexists(taken) and not (taken.is_dir() and not any(taken.iterdir())):
                raise InvalidInput("this exists already", "choose another id", Place(taken))
        if not os.path.lexists(root / MARKER):
            files[Path(MARKER)] = "# Defaults for every problem, such as: limits: {time: 2s}\n"
        with writing.adding(root) as staged:
            for path, text in files.items():
                data.write(text.encode(), staged / path)
    return [root / path for path in files]
